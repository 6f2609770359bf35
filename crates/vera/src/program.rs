//! Opens the program that a command is given, from a file or from stdin.

use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use vera_ide::{Change, Host, Options, ReadError};
use vera_report::{FileNames, ReportJson, json};

use crate::output::Output;
use crate::text;

/// Where a program on stdin is taken to be, so that it imports from the working directory.
pub(crate) const STDIN_NAME: &str = "stdin.vera";

#[derive(Debug, thiserror::Error)]
#[error("cannot read stdin: {0}")]
pub(crate) struct StdinError(#[from] ReadError);

pub(crate) struct Program {
    /// Never dropped: the process is about to end, which frees the database faster.
    pub(crate) host: ManuallyDrop<Host>,
    pub(crate) path: PathBuf,
    pub(crate) names: FileNames,
}

impl Program {
    /// `None` once the user has been told that stdin cannot be read.
    pub(crate) fn open(
        file: &Path,
        options: Options,
        as_json: bool,
        output: &mut Output,
    ) -> io::Result<Option<Self>> {
        let path = source_path(file);
        let mut host = ManuallyDrop::new(Host::new(options));
        if is_stdin(file)
            && let Err(error) = read_stdin(&mut host, &path)
        {
            error.report(as_json, output)?;
            return Ok(None);
        }
        let entry = host.snapshot().normalize(&path).map_err(io::Error::other)?;
        Ok(Some(Self { names: FileNames::new(file, &path, entry), host, path }))
    }
}

impl StdinError {
    pub(crate) fn report(&self, as_json: bool, output: &mut Output) -> io::Result<()> {
        if as_json {
            json::write(&mut output.out, &ReportJson::unreadable("-", &self.to_string()))
        } else {
            text::failure(output, &self.to_string())
        }
    }
}

pub(crate) fn is_stdin(argument: &Path) -> bool {
    argument.as_os_str() == "-"
}

/// Where the database finds the text of `argument`.
pub(crate) fn source_path(argument: &Path) -> PathBuf {
    if is_stdin(argument) {
        std::path::absolute(STDIN_NAME).unwrap_or_else(|_| STDIN_NAME.into())
    } else {
        argument.to_owned()
    }
}

/// Makes all of stdin the text of `path`.
pub(crate) fn read_stdin(host: &mut Host, path: &Path) -> Result<(), StdinError> {
    let mut change = Change::new();
    change.set_text(path, vera_ide::read_source(io::stdin().lock())?);
    host.apply(change);
    Ok(())
}

/// Fails if Z3 cannot be used. Call it again before reporting, because a library that is present
/// but does not load is only found out once a worker has started.
pub(crate) fn require_solver() -> io::Result<()> {
    vera_ide::check_z3().map_err(io::Error::other)
}

/// Warns of what happened around an analysis: trouble with the cache, and files that changed.
pub(crate) fn warn_of_cache_and_changes(host: &Host, output: &mut Output) -> io::Result<()> {
    if let Some(trouble) = host.take_cache_warning() {
        text::warning(output, &trouble.to_string())?;
    }
    for file in host.snapshot().outdated_files().map_err(io::Error::other)? {
        let file = file.display();
        text::warning(
            output,
            &format!("{file} changed during the run; the report is on its old text"),
        )?;
    }
    Ok(())
}
