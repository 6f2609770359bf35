//! What a corpus run prints: mismatches, totals and the slowest files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use vera_ide::{CacheMode, Report, SolverStats, Status};

const SLOWEST_SHOWN: usize = 5;

/// What came of running a folder. It prints as the report of `cargo xtask corpus`.
#[derive(Debug, Default)]
pub struct Summary {
    /// Empty if all is as annotated.
    pub mismatches: Vec<Mismatch>,
    /// How often each code was reported, with `none` for an error that has no code.
    pub codes: BTreeMap<&'static str, usize>,
    /// How many obligations had each status.
    pub statuses: BTreeMap<Status, usize>,
    /// Programs without an error.
    pub accepted: usize,
    /// Programs with one.
    pub rejected: usize,
    /// Each run with a cache on disk.
    pub modes: Vec<(CacheMode, Duration, SolverStats)>,
    cold: Pass,
    warm: Pass,
    cold_times: Vec<(Duration, PathBuf)>,
}

#[derive(Debug, Default)]
struct Pass {
    time: Duration,
    queries: usize,
}

/// A difference between what was found and what was expected.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mismatch {
    /// The program or module.
    pub file: PathBuf,
    /// 0 if it concerns the whole file.
    pub line: u32,
    /// What is missing or unexpected.
    pub message: String,
}

impl Mismatch {
    pub(crate) fn new(file: &Path, line: u32, message: &str) -> Self {
        Self { file: file.to_owned(), line, message: message.to_owned() }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", short(&self.file), self.line, self.message)
    }
}

/// The path from the current folder, if it is below that.
fn short(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

impl Summary {
    pub(crate) fn new(cold_queries: usize, warm_queries: usize) -> Self {
        let pass = |queries| Pass { time: Duration::ZERO, queries };
        Self { cold: pass(cold_queries), warm: pass(warm_queries), ..Self::default() }
    }

    pub(crate) fn count(
        &mut self,
        program: &Path,
        report: &Report,
        cold: Duration,
        warm: Duration,
    ) {
        *(if report.is_ok() { &mut self.accepted } else { &mut self.rejected }) += 1;
        for diagnostic in &report.diagnostics {
            *self.codes.entry(diagnostic.code.unwrap_or("none")).or_default() += 1;
        }
        for obligation in report.verification.iter().flat_map(|it| &it.obligations) {
            *self.statuses.entry(obligation.status).or_default() += 1;
        }
        self.cold.time += cold;
        self.warm.time += warm;
        self.cold_times.push((cold, program.to_owned()));
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for mismatch in &self.mismatches {
            writeln!(f, "{mismatch}")?;
        }

        writeln!(f, "programs: {} accepted, {} rejected", self.accepted, self.rejected)?;
        writeln!(f, "obligations: {}", self.statuses.values().sum::<usize>())?;
        for (status, count) in &self.statuses {
            writeln!(f, "  {count:>8}  {}", status.as_str())?;
        }
        let diagnostics: usize = self.codes.values().sum();
        writeln!(f, "diagnostics: {diagnostics}, with {} codes", self.codes.len())?;
        for (name, Pass { time, queries }) in [("cold", &self.cold), ("warm", &self.warm)] {
            writeln!(f, "{name}: {time:.2?}, {queries} queries")?;
        }
        for (mode, time, stats) in &self.modes {
            let (solved, replayed) = (stats.functions_solved, stats.functions_replayed);
            writeln!(
                f,
                "cache {}: {time:.2?}, {solved} solved, {replayed} replayed",
                mode.as_str()
            )?;
        }

        writeln!(f, "slowest:")?;
        let mut times: Vec<_> = self.cold_times.iter().collect();
        times.sort();
        for (time, program) in times.iter().rev().take(SLOWEST_SHOWN) {
            writeln!(f, "  {time:>8.1?}  {}", short(program))?;
        }
        writeln!(f, "mismatches: {}", self.mismatches.len())
    }
}
