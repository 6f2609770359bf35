//! `vera check` and `vera verify`, on one file or on a project.
//!
//! A run first finds everything and then renders it, so its output is the same on any number of
//! threads. Flags reach both halves through [`Task`].

mod github;
mod insight;
mod progress;
mod render;
mod sarif;
mod selection;
pub(crate) mod shared;
mod watch;

use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use vera_ide::{Cancelled, Host, Options, Report, SlotEnvironment, Snapshot, SolverStats};

use self::insight::Insight;
pub(crate) use self::render::refusal;
use self::selection::Selection;
pub(crate) use self::selection::Shard;
use crate::args::{CheckArgs, ProgramArgs, VerifyArgs};
use crate::names::Names;
use crate::output::Output;
use crate::program::{self, is_stdin, source_path};
use crate::walk::{self, LeftOut};

/// The command, with its flags.
#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    Check(&'a CheckArgs),
    Verify(&'a VerifyArgs),
}

/// All that one run found.
pub(crate) struct Findings {
    pub(crate) files: Vec<FileFindings>,
    /// What the search of the folders passed over.
    pub(crate) left_out: Vec<LeftOut>,
    /// Whether the user named one file, whose report then has the reference's shape.
    is_single: bool,
    /// How many modules were verified, if any of them was verified as an import.
    pub(crate) modules: Option<usize>,
    pub(crate) stats: Option<SolverStats>,
}

pub(crate) struct FileFindings {
    pub(crate) names: Names,
    pub(crate) report: Report,
    pub(crate) slots: Vec<SlotEnvironment>,
    insight: Insight,
}

/// Whether no error was found. Under `--watch` it returns only if watching fails, or if
/// nobody reads the reports any more.
pub(crate) fn run(task: Task, output: &mut Output) -> io::Result<bool> {
    let mut session = Session::new(task);
    let args = task.program();
    let reads_stdin = args.paths.iter().any(|path| is_stdin(path));
    if reads_stdin && args.watch {
        return task.refuse(output, "--watch cannot read stdin");
    }
    if reads_stdin
        && let Err(error) = program::read_stdin(&mut session.host, &source_path(Path::new("-")))
    {
        return refusal(args.report_format(), output, "-", &error.to_string()).map(|()| false);
    }
    if args.watch {
        return watch::run(&mut session, output);
    }
    session.report(&session.select(), output)
}

impl<'a> Task<'a> {
    fn program(self) -> &'a ProgramArgs {
        match self {
            Self::Check(args) => &args.program,
            Self::Verify(args) => &args.program,
        }
    }

    fn verifying(self) -> Option<&'a VerifyArgs> {
        match self {
            Self::Check(_) => None,
            Self::Verify(args) => Some(args),
        }
    }

    fn function(self) -> Option<&'a str> {
        self.verifying()?.function.as_deref()
    }

    /// Says why nothing was analysed, and gives the verdict of such a run.
    fn refuse(self, output: &mut Output, message: &str) -> io::Result<bool> {
        refusal(self.program().report_format(), output, "", message).map(|()| false)
    }

    /// The folders on the command line.
    fn folders(self) -> Vec<PathBuf> {
        self.program().paths.iter().filter(|path| selection::is_searched(path)).cloned().collect()
    }

    fn options(self) -> Options {
        let mut options = Options::default();
        options.spare_workers = false;
        options.jobs = self.program().jobs.unwrap_or(options.jobs);
        options.root = self.program().root.folder.clone();
        options.folders = self.folders();
        if let Self::Verify(args) = self {
            options.trust_imports = args.imports.are_trusted;
            options.timeout_ms = args.timeout_ms.unwrap_or(options.timeout_ms);
            options.cache = args.cache.clone();
        }
        options
    }

    fn analyze(self, snapshot: &Snapshot, argument: &Path) -> Result<FileFindings, Cancelled> {
        let path = source_path(argument);
        let insight = self.verifying().map(|args| Insight::gather(args, snapshot, &path));
        let insight = insight.transpose()?.unwrap_or_default();
        let report = match self {
            Self::Check(_) => snapshot.check(&path)?,
            Self::Verify(args) => {
                snapshot.verify_with_policy(&path, self.function(), &args.policy.0)?
            }
        };
        let mut slots = Vec::new();
        if matches!(self, Self::Check(args) if args.explain_slots) && report.is_ok() {
            slots = snapshot.slot_environments(&path)?;
        }
        let names = Names::new(argument, &path, snapshot.normalize(&path)?);
        Ok(FileFindings { names, report, slots, insight })
    }
}

impl Findings {
    pub(crate) fn is_ok(&self) -> bool {
        self.files.iter().all(|file| file.report.is_ok())
    }

    /// The file, if the user named just one.
    pub(crate) fn single(&self) -> Option<&FileFindings> {
        self.files.first().filter(|_| self.is_single)
    }
}

struct Session<'a> {
    task: Task<'a>,
    /// Never dropped: the process is about to end, which frees the database faster.
    host: ManuallyDrop<Host>,
}

impl<'a> Session<'a> {
    fn new(task: Task<'a>) -> Self {
        Self { task, host: ManuallyDrop::new(Host::new(task.options())) }
    }

    fn select(&self) -> Selection {
        Selection::new(self.task, &self.host.snapshot())
    }

    fn report(&self, selection: &Selection, output: &mut Output) -> io::Result<bool> {
        let task = self.task;
        walk::tell(output, &selection.left_out)?;
        if let Some(problem) = &selection.problem {
            return task.refuse(output, problem);
        }
        output.flush()?;
        let paths = Vec::from_iter(selection.files.iter().map(|file| source_path(file)));
        let snapshot = self.host.snapshot().for_run(&paths).map_err(io::Error::other)?;
        let count = selection.files.len();
        let files = progress::show(&snapshot, count, task.program().quiet, |file_done| {
            snapshot.map_files(&selection.files, |snapshot, file| {
                task.analyze(snapshot, file).inspect(|_| file_done())
            })
        });
        let mut files = files.map_err(io::Error::other)?;
        if task.verifying().is_some()
            && let Err(broken) = vera_ide::check_z3()
        {
            return task.refuse(output, &broken.to_string());
        }
        program::warn_of_trouble(&self.host, output)?;
        let stats = Some(self.host.take_solver_stats());
        let stats = stats.filter(|_| task.verifying().is_some_and(|args| args.stats));

        if let Some(name) = task.function() {
            // Every function has a contract, so only a file without this one has no obligation.
            files.retain(|FileFindings { report, .. }| {
                !report.is_ok() || report.verification.iter().any(|it| !it.obligations.is_empty())
            });
            if files.is_empty() && task.program().shard.is_none() {
                return task.refuse(output, &format!("no function is named `{name}`"));
            }
        }
        let left_out = selection.left_out.clone();
        let modules = count_modules(&snapshot, &files).map_err(io::Error::other)?;
        let findings = Findings { files, left_out, modules, is_single: selection.is_single, stats };
        if let Some(folder) = task.verifying().and_then(|args| args.dump_smt2.as_deref())
            && let Err(cause) = insight::dump(folder, &findings)
        {
            let message = format!("cannot write to {}: {cause}", folder.display());
            return task.refuse(output, &message);
        }
        render::findings(task, &findings, output)?;
        Ok(findings.is_ok())
    }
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
    has_imports.then(|| snapshot.count_modules(&programs)).transpose()
}
