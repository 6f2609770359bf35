//! Takes a folder of programs through each phase, on one database.
//!
//! Every query is memoised, so a phase's time holds none of the work of those before it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use vera_ide::{CacheMode, CacheOptions, Cancelled, Change, Host, Options, Report, Snapshot};

use super::Error;
use super::workloads::EDIT_HERE;
use crate::usage::Usage;

pub(super) const HEADINGS: &str =
    "Files | Proved | Parse | Check | Verify | Z3's share | Cached | Edit | Memory";
const EDITS: usize = 9;

/// One row of the table.
pub struct Measurement {
    /// How many programs the folder holds.
    pub files: usize,
    /// In all of them.
    pub obligations: usize,
    /// How many of those.
    pub proved: usize,
    /// Files with an error.
    pub rejected: usize,
    parse: Duration,
    check: Duration,
    verify: Duration,
    /// The workers' part of the processor time of the first three phases.
    z3_share: f64,
    /// All three phases again, in a new database on the cache that they filled.
    cached: Duration,
    /// The median time from one new body to the verdicts of every file. Only for generated ones.
    pub edit: Option<Duration>,
    /// This process's peak, and the largest worker's for each worker.
    peak_bytes: u64,
}

/// The figures on memory hold only for a process that has done nothing else.
pub fn measure(folder: &Path, mut options: Options) -> Result<Measurement, Error> {
    let scratch = tempfile::tempdir()?;
    options.cache = CacheOptions::new(CacheMode::Use, scratch.path());
    let prover = Arc::new(options.prover());
    let host = Host::with_prover(options.clone(), Arc::clone(&prover));
    let files = host.snapshot().sources_under(&[folder.to_owned()])?;

    // A process starts with its parent's peak as its own, so the workers must come first.
    prover.prewarm();
    let before = (Usage::own(), Usage::of_children());
    let (_, parse) = timed(&host, &files, |snapshot, file| snapshot.imports(file).map(drop))?;
    let (_, check) = timed(&host, &files, |snapshot, file| snapshot.check(file))?;
    let (reports, verify) = timed(&host, &files, |snapshot, file| snapshot.verify(file))?;
    let (own, workers) = (Usage::own(), prover.stats().workers_started);
    // A worker's time is counted once it has ended.
    drop((host, prover));
    let children = Usage::of_children();
    let in_z3 = children.processor - before.1.processor;

    let mut host = Host::new(options.clone());
    let (_, cached) = timed(&host, &files, |snapshot, file| snapshot.verify(file))?;
    let verifications = || reports.iter().flat_map(|report: &Report| &report.verification);
    Ok(Measurement {
        files: files.len(),
        obligations: verifications().map(|it| it.obligations.len()).sum(),
        proved: verifications().map(|it| it.tier1_verified()).sum(),
        rejected: reports.iter().filter(|report| !report.is_ok()).count(),
        parse,
        check,
        verify,
        z3_share: in_z3.div_duration_f64(in_z3 + own.processor - before.0.processor),
        cached,
        edit: edit(&mut host, &files)?,
        peak_bytes: own.peak_bytes + children.peak_bytes * workers.min(options.jobs.get() as u64),
    })
}

fn timed<T: Send>(
    host: &Host,
    files: &[PathBuf],
    ask: impl Fn(&Snapshot, &PathBuf) -> Result<T, Cancelled> + Sync,
) -> Result<(Vec<T>, Duration), Cancelled> {
    let start = Instant::now();
    Ok((host.snapshot().map_files(files, ask)?, start.elapsed()))
}

fn edit(host: &mut Host, files: &[PathBuf]) -> Result<Option<Duration>, Cancelled> {
    for file in files {
        let Some(source) = host.snapshot().source(file)?.filter(|it| it.text().contains(EDIT_HERE))
        else {
            continue;
        };
        let mut times = Vec::new();
        for n in 1..=EDITS {
            // Each body is new, so each needs the solver.
            let text = source.text().replacen(EDIT_HERE, &format!(" |> min({n})"), 1);
            let mut change = Change::new();
            change.set_text(file, text);
            let start = Instant::now();
            host.apply(change);
            let (analyses, _) = timed(host, files, |snapshot, file| snapshot.analyze(file, drop))?;
            times.push(start.elapsed());
            if analyses.iter().any(|analysis| !analysis.diagnostics.is_empty()) {
                return Ok(None);
            }
        }
        times.sort();
        return Ok(Some(times[EDITS / 2]));
    }
    Ok(None)
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = |time: Duration| format!("{:.0} ms", time.as_secs_f64() * 1000.0);
        let cells = [
            self.files.to_string(),
            format!("{} of {}", self.proved, self.obligations),
            ms(self.parse),
            ms(self.check),
            ms(self.verify),
            format!("{:.0}%", self.z3_share * 100.0),
            ms(self.cached),
            self.edit.map(ms).unwrap_or_default(),
            format!("{} MB", self.peak_bytes / 1_000_000),
        ];
        f.write_str(&cells.join(" | "))
    }
}
