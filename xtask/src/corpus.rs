//! Runs every program of a folder through one database, twice, and compares what it finds with the
//! programs' own annotations.
//!
//! Programs under `test-data/check` are only checked, and all others are verified. Annotations are
//! compulsory under `test-data`. Elsewhere a program without any only counts towards the totals.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use vera_ide::{Cancelled, Change, Host, Options, Report};
use walkdir::WalkDir;

use crate::expectations::{self, Findings};
use crate::{Mismatch, Summary};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no .vera file in {}", .0.display())]
    NoPrograms(PathBuf),
    #[error(transparent)]
    Walk(#[from] walkdir::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

pub fn run(folder: &Path, mut options: Options) -> Result<Summary, Error> {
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
    for ((program, (cold, cold_time)), (warm, warm_time)) in programs.iter().zip(cold).zip(warm) {
        summary.count(program, &cold, cold_time, warm_time);
        findings.add(program, &cold);
        if warm != cold {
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
        // What cannot be read has no annotation, and its report says why.
        let expected = expectations::parse(&std::fs::read_to_string(program).unwrap_or_default());
        if !expected.is_empty() || is_under(program, "test-data") {
            summary.mismatches.extend(findings.compare(program, &expected));
        }
    }
    summary.mismatches.sort();
    Ok(summary)
}

fn programs(folder: &Path, host: &Host) -> Result<Vec<PathBuf>, Error> {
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
        let report = match is_under(program, "test-data/check") {
            true => snapshot.check(program)?,
            false => snapshot.verify(program)?,
        };
        Ok((report, start.elapsed()))
    };
    programs.iter().map(timed).collect()
}

fn is_under(path: &Path, folder: &str) -> bool {
    path.ancestors().any(|ancestor| ancestor.ends_with(folder))
}
