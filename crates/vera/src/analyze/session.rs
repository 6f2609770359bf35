//! Analyses the selected files on one database, which `--watch` keeps from one report to the next.

use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use vera_ide::{Cancelled, Host, Options, Snapshot};
use vera_report::{FileFindings, FileNames, Findings};

use super::args::Task;
use super::measurements::{self, Measurements};
use super::selection::{self, Selection};
use super::{progress, render};
use crate::formats::{self, ReportFormat};
use crate::output::Output;
use crate::program::{self, source_path};
use crate::search;

pub(super) struct Session<'a> {
    pub(super) task: Task<'a>,
    /// Never dropped: the process is about to end, which frees the database faster.
    pub(super) host: ManuallyDrop<Host>,
}

impl<'a> Session<'a> {
    pub(super) fn new(task: Task<'a>) -> Self {
        Self { task, host: ManuallyDrop::new(Host::new(options(task))) }
    }

    pub(super) fn select(&self) -> Selection {
        Selection::new(self.task, &self.host.snapshot())
    }

    /// Says why nothing was analysed, and returns that the run did not succeed.
    pub(super) fn refuse(&self, output: &mut Output, message: &str) -> io::Result<bool> {
        formats::refusal(self.task.program().report_format(), output, "", message)?;
        Ok(false)
    }

    /// Analyses `selection` and prints the report. Returns whether no error was found.
    pub(super) fn report(&self, selection: &Selection, output: &mut Output) -> io::Result<bool> {
        let task = self.task;
        search::warn_of_left_out(output, &selection.left_out)?;
        if let Some(error) = &selection.error {
            return self.refuse(output, error);
        }
        output.flush()?;
        let paths = Vec::from_iter(selection.files.iter().map(|file| source_path(file)));
        let mut snapshot = self.host.snapshot().for_run(&paths).map_err(io::Error::other)?;
        if !lists_obligations(task, selection) {
            snapshot = snapshot.without_obligations();
        }
        let count = selection.files.len();
        let analyzed = progress::show(&snapshot, count, task.program().quiet, |file_done| {
            snapshot.map_files(&selection.files, |snapshot, file| {
                analyze_file(task, snapshot, file).inspect(|_| file_done())
            })
        });
        let mut analyzed = analyzed.map_err(io::Error::other)?;
        if task.verify_args().is_some()
            && let Err(unavailable) = vera_ide::check_z3()
        {
            return self.refuse(output, &unavailable.to_string());
        }
        program::warn_of_cache_and_changes(&self.host, output)?;
        let stats = self.host.take_solver_stats();

        if let Some(name) = task.function() {
            // Every function has a contract, so only a file without this one has no obligation.
            analyzed.retain(|(FileFindings { report, .. }, _)| {
                !report.is_ok() || report.verification.iter().any(|it| !it.obligations.is_empty())
            });
            if analyzed.is_empty() && task.program().shard.is_none() {
                return self.refuse(output, &format!("no function is named `{name}`"));
            }
        }
        let (files, measurements): (Vec<_>, Vec<_>) = analyzed.into_iter().unzip();
        let wants_stats = task.verify_args().is_some_and(|args| args.stats);
        let findings = Findings {
            modules: count_modules(&snapshot, &files).map_err(io::Error::other)?,
            files,
            left_out: selection.left_out.clone(),
            is_single: selection.is_single,
            stats: if wants_stats { Some(stats) } else { None },
        };
        if let Some(folder) = task.verify_args().and_then(|args| args.dump_smt2.as_deref())
            && let Err(cause) = measurements::dump_queries(folder, &findings, &measurements)
        {
            return self.refuse(output, &format!("cannot write to {}: {cause}", folder.display()));
        }
        render::findings(task, &findings, &measurements, output)?;
        Ok(findings.is_ok())
    }
}

/// The folders on the command line.
pub(super) fn folders(task: Task) -> Vec<PathBuf> {
    task.program().paths.iter().filter(|path| selection::is_searched(path)).cloned().collect()
}

/// Whether the output needs more of the obligations than their counts.
fn lists_obligations(task: Task, selection: &Selection) -> bool {
    let is_long_json =
        task.program().report_format() == ReportFormat::Json && !task.is_short(selection.is_single);
    is_long_json || task.verify_args().is_some_and(|args| args.verbose || args.function.is_some())
}

fn options(task: Task) -> Options {
    let mut options = Options::default();
    if let Task::Verify(args) = task {
        options = args.solver.options();
        options.trust_imports = args.imports.are_trusted;
    }
    options.spare_workers = false;
    options.jobs = task.program().jobs.unwrap_or(options.jobs);
    options.root = task.program().root.folder.clone();
    options.folders = folders(task);
    options
}

fn analyze_file(
    task: Task,
    snapshot: &Snapshot,
    argument: &Path,
) -> Result<(FileFindings, Measurements), Cancelled> {
    let _span = tracing::debug_span!("analyze_file", file = %argument.display()).entered();
    let path = source_path(argument);
    let mut measurements = Measurements::default();
    let mut slots = None;
    let report = match task {
        Task::Check(args) => {
            let report = snapshot.check(&path)?;
            if args.explain_slots {
                slots = Some(if report.is_ok() {
                    snapshot.slot_environments(&path)?
                } else {
                    Vec::new()
                });
            }
            report
        }
        Task::Verify(args) => {
            measurements = Measurements::take(args, snapshot, &path)?;
            snapshot.verify_with_policy(&path, task.function(), &args.policy.0)?
        }
    };
    let names = FileNames::new(argument, &path, snapshot.normalize(&path)?);
    Ok((FileFindings { names, report, slots }, measurements))
}

/// See [`Findings::modules`].
fn count_modules(snapshot: &Snapshot, files: &[FileFindings]) -> Result<Option<usize>, Cancelled> {
    let mut programs = Vec::new();
    let mut has_imports = false;
    for FileFindings { names, report, .. } in files {
        if let Some(verification) = &report.verification
            && !selection::is_separation_logic(names.entry())
        {
            programs.push(names.entry());
            has_imports |= verification.modules > 1;
        }
    }
    if has_imports { snapshot.count_modules(&programs).map(Some) } else { Ok(None) }
}
