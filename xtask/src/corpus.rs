//! Runs every program of a folder through one database, twice, and compares what it finds with the
//! programs' own annotations.
//!
//! Programs under `test-data/check` and `test-data/run` are only checked, and all others are
//! verified. Annotations are compulsory under `test-data`. Elsewhere a program without any only
//! counts towards the totals.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use vera_ide::{CacheMode, CacheOptions, Cancelled, Change, Host, Options, Report};
use walkdir::WalkDir;

use crate::expectations::{self, Findings};
use crate::{Mismatch, Summary};

/// Why a folder could not be run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no .vera file in {}", .0.display())]
    NoPrograms(PathBuf),
    #[error(transparent)]
    Walk(#[from] walkdir::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("cannot make a folder for the cache: {0}")]
    Scratch(#[from] std::io::Error),
}

/// Without a cache on disk, unless `options` names one.
pub fn run(folder: &Path, options: Options) -> Result<Summary, Error> {
    Ok(cold_and_warm(folder, options)?.0)
}

/// As [`run`], and then in a new database for each other cache mode, on a temporary cache.
pub fn run_in_every_mode(folder: &Path, mut options: Options) -> Result<Summary, Error> {
    let (mut summary, uncached) = cold_and_warm(folder, options.clone())?;
    let scratch = tempfile::tempdir()?;
    for mode in [CacheMode::Refresh, CacheMode::Use, CacheMode::Verify] {
        options.cache = CacheOptions::new(mode, scratch.path());
        let host = Host::new(options.clone());
        let programs = programs(folder, &host)?;
        let (reports, times): (Vec<_>, Vec<_>) = analyze(&host, &programs)?.into_iter().unzip();
        let message = format!("the report under `--cache {}` differs", mode.as_str());
        let pairs = programs.iter().zip(reports.iter().zip(&uncached));
        let differing = pairs.filter(|(_, (cached, uncached))| cached != uncached);
        summary.mismatches.extend(differing.map(|(file, _)| Mismatch::new(file, 0, &message)));
        let trouble = host.take_cache_warning();
        summary.mismatches.extend(trouble.map(|it| Mismatch::new(folder, 0, &it.to_string())));
        summary.modes.push((mode, times.into_iter().sum(), host.take_solver_stats()));
    }
    summary.mismatches.sort();
    Ok(summary)
}

fn cold_and_warm(folder: &Path, mut options: Options) -> Result<(Summary, Vec<Report>), Error> {
    options.count_executions = true;
    let mut host = Host::new(options);
    let programs = programs(folder, &host)?;

    let cold = analyze(&host, &programs)?;
    let cold_queries = host.take_executions().total();
    // An edit and its undoing, so that every memo has to be validated again.
    let mut change = Change::new();
    for program in &programs {
        change.set_text(program, "").clear_text(program);
    }
    host.apply(change);
    let warm = analyze(&host, &programs)?;
    let warm_queries = host.take_executions().total();

    let mut summary = Summary::new(cold_queries, warm_queries);
    let mut findings = Findings::default();
    for ((program, (cold, cold_time)), (warm, warm_time)) in programs.iter().zip(&cold).zip(warm) {
        summary.count(program, cold, *cold_time, warm_time);
        findings.add(program, cold);
        if warm != *cold {
            summary.mismatches.push(Mismatch::new(
                program,
                0,
                "the warm report differs from the cold",
            ));
        }
        for crash in cold.errors().filter(|error| error.code == Some("E699")) {
            summary.mismatches.push(Mismatch::new(program, 0, &crash.description));
        }
    }
    for program in &programs {
        for trap in host.snapshot().audit(program)? {
            let line = trap.location.map_or(0, |location| location.start.line);
            summary.mismatches.push(Mismatch::new(program, line, &trap.description));
        }
        // What cannot be read has no annotation, and its report says why.
        let expected = expectations::parse(&std::fs::read_to_string(program).unwrap_or_default());
        if !expected.is_empty() || is_under(program, "test-data") {
            summary.mismatches.extend(findings.compare(program, &expected));
        }
    }
    summary.mismatches.sort();
    Ok((summary, cold.into_iter().map(|(report, _)| report).collect()))
}

pub(crate) fn programs(folder: &Path, host: &Host) -> Result<Vec<PathBuf>, Error> {
    let snapshot = host.snapshot();
    let mut programs = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() && entry.path().extension().is_some_and(|it| it == "vera") {
            programs.push(snapshot.normalize(entry.path())?);
        }
    }
    if programs.is_empty() { Err(Error::NoPrograms(folder.to_owned())) } else { Ok(programs) }
}

fn analyze(host: &Host, programs: &[PathBuf]) -> Result<Vec<(Report, Duration)>, Cancelled> {
    let snapshot = host.snapshot();
    let timed = |program: &PathBuf| {
        let start = Instant::now();
        let is_only_checked =
            is_under(program, "test-data/check") || is_under(program, "test-data/run");
        let report =
            if is_only_checked { snapshot.check(program)? } else { snapshot.verify(program)? };
        Ok((report, start.elapsed()))
    };
    programs.iter().map(timed).collect()
}

fn is_under(path: &Path, folder: &str) -> bool {
    path.ancestors().any(|ancestor| ancestor.ends_with(folder))
}
