//! `vera erase`: writes a program as plain Vera, for the reference compiler.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use vera_ide::{ErasedFile, Options};
use vera_report::counted;

use crate::flags::{RootArg, SolverSettings};
use crate::output::Output;
use crate::program::{self, Program};
use crate::replace::{ReplaceError, create, replace};
use crate::snippet::visible;
use crate::{refusal, text};

/// Starts each file that is written. No other file is ever overwritten.
const MARK: &str = "-- Written by `vera erase`. Edit the source, and not this file.\n\n";

#[derive(Args)]
pub(crate) struct EraseArgs {
    /// The program, or - for stdin
    file: PathBuf,
    /// The folder for the program and its imports
    #[arg(short, long = "output", value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    root: RootArg,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum WriteError {
    #[error("{} is there already, and is a source or was not written by `vera erase`", .0.display())]
    Foreign(PathBuf),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Failed(PathBuf, ReplaceError),
}

pub(crate) fn run(args: &EraseArgs, output: &mut Output) -> io::Result<bool> {
    let Some(program) =
        Program::open(&args.file, options(&args.solver, &args.root), false, output)?
    else {
        return Ok(false);
    };
    let Some(files) = erased(&program, false, output)? else { return Ok(false) };
    if let Err(error) = write(&files, &args.output) {
        return text::failure(output, &error.to_string()).map(|()| false);
    }
    let entry = args.output.join(&files[0].name);
    writeln!(
        output.out,
        "Erased: {} ({})",
        visible(&entry.to_string_lossy()),
        counted(files.len(), "file")
    )?;
    Ok(true)
}

pub(crate) fn options(solver: &SolverSettings, root: &RootArg) -> Options {
    let mut options = solver.options();
    (options.root, options.spare_workers) = (root.folder.clone(), false);
    options
}

/// `None` once the user has been told why the program cannot be erased.
pub(crate) fn erased(
    program: &Program,
    as_json: bool,
    output: &mut Output,
) -> io::Result<Option<Vec<ErasedFile>>> {
    let erased = program.host.snapshot().erase(&program.path).map_err(io::Error::other)?;
    program::require_solver()?;
    program::warn_of_cache_and_changes(&program.host, output)?;
    match erased {
        Ok(files) => Ok(Some(files)),
        Err(report) => {
            refusal::invalid_input(output, as_json, &program.names, &report).map(|()| None)
        }
    }
}

/// Writes nothing if any of the files is in the way.
pub(crate) fn write(files: &[ErasedFile], folder: &Path) -> Result<(), WriteError> {
    let old_text = |target: &Path| {
        if target.symlink_metadata().is_err() {
            return Ok(None);
        }
        let is_source = files.iter().any(|it| {
            it.source.canonicalize().is_ok_and(|it| target.canonicalize().ok() == Some(it))
        });
        let old = File::open(target).ok().filter(|_| target.is_file() && !is_source);
        let old = old
            .and_then(|file| vera_ide::read_source(file).ok())
            .filter(|old| old.starts_with(MARK));
        old.map(Some).ok_or_else(|| WriteError::Foreign(target.to_owned()))
    };
    let targets = Vec::from_iter(files.iter().map(|file| folder.join(&file.name)));
    let old_texts = targets.iter().map(|target| old_text(target)).collect::<Result<Vec<_>, _>>()?;
    for ((file, target), old) in files.iter().zip(targets).zip(old_texts) {
        let new = format!("{MARK}{}", file.text.trim_start_matches(MARK));
        let written = old.map_or_else(|| create(&target, &new), |old| replace(&target, &old, &new));
        written.map_err(|cause| WriteError::Failed(target, cause))?;
    }
    Ok(())
}
