//! `vera fmt`, `vera parse` and `vera ast`, which read a file's syntax and nothing else.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use vera_ide::{Cancelled, Dump, Host, Options, Report, Snapshot};
use vera_report::FileNames;

use crate::flags::JsonFlag;
use crate::output::Output;
use crate::program::{STDIN_NAME, is_stdin, read_stdin};
use crate::replace::replace;
use crate::snippet::visible;
use crate::{refusal, search, text};

#[derive(Args)]
pub(crate) struct FmtArgs {
    /// Programs or folders, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if a file is not in canonical form
    #[arg(long)]
    check: bool,
    /// Rewrite the files in place
    #[arg(long)]
    write: bool,
}

#[derive(Args)]
pub(crate) struct ParseArgs {
    /// The program, or - for stdin
    file: PathBuf,
}

#[derive(Args)]
pub(crate) struct AstArgs {
    #[command(flatten)]
    program: ParseArgs,
    #[command(flatten)]
    format: JsonFlag,
}

/// A file that fails does not stop the others.
pub(crate) fn fmt(args: &FmtArgs, output: &mut Output) -> io::Result<bool> {
    let mut succeeded = true;
    for found in args.paths.iter().map(|path| search::programs(path)) {
        search::warn_of_left_out(output, &found.left_out)?;
        for file in found.files {
            succeeded &= match file {
                Ok(file) => fmt_file(args, &file, output)?,
                Err(error) => fail(output, &error.to_string())?,
            };
            output.flush()?;
        }
    }
    Ok(succeeded)
}

fn fmt_file(args: &FmtArgs, file: &Path, output: &mut Output) -> io::Result<bool> {
    let writes = args.write && !args.check;
    let name = file.to_string_lossy();
    if writes && (is_stdin(file) || fs::metadata(file).is_ok_and(|it| !it.is_file())) {
        return fail(output, &format!("cannot write {name}: it is not a regular file"));
    }
    let format = |snapshot: &Snapshot, path: &Path| {
        let old = snapshot.source(path)?;
        Ok(snapshot.format(path)?.map(|formatted| (old, formatted)))
    };
    let Some((Some(old), formatted)) = ask(file, false, output, format)? else {
        return Ok(false);
    };
    if args.check && formatted.changed {
        writeln!(output.err, "Would reformat: {}", visible(&name))?;
        return Ok(false);
    } else if args.check {
        writeln!(output.out, "OK: {}", visible(&name))?;
    } else if writes {
        if formatted.changed
            && let Err(cause) = replace(file, old.text(), &formatted.text)
        {
            return fail(output, &format!("cannot write {name}: {cause}"));
        }
        writeln!(output.out, "Formatted: {}", visible(&name))?;
    } else {
        output.out.write_all(formatted.text.as_bytes())?;
    }
    Ok(true)
}

pub(crate) fn parse(args: &ParseArgs, output: &mut Output) -> io::Result<bool> {
    dump(&args.file, Dump::Syntax, output)
}

pub(crate) fn ast(args: &AstArgs, output: &mut Output) -> io::Result<bool> {
    dump(&args.program.file, if args.format.json { Dump::AstJson } else { Dump::Ast }, output)
}

fn dump(file: &Path, form: Dump, output: &mut Output) -> io::Result<bool> {
    let as_json = form == Dump::AstJson;
    let tree = ask(file, as_json, output, |snapshot, path| snapshot.dump(path, form))?;
    let Some(tree) = tree else { return Ok(false) };
    output.out.write_all(tree.as_bytes())?;
    Ok(true)
}

/// Reads `file` and asks `question` of it. `None` once the user has been told why there is no answer.
fn ask<T>(
    file: &Path,
    as_json: bool,
    output: &mut Output,
    question: impl FnOnce(&Snapshot, &Path) -> Result<Result<T, Report>, Cancelled>,
) -> io::Result<Option<T>> {
    let mut host = Host::new(Options::default());
    let mut path = file;
    if is_stdin(file) {
        path = Path::new(STDIN_NAME);
        if let Err(error) = read_stdin(&mut host, path) {
            error.report(as_json, output)?;
            return Ok(None);
        }
    }
    let snapshot = host.snapshot();
    let report = match question(&snapshot, path).map_err(io::Error::other)? {
        Ok(answer) => return Ok(Some(answer)),
        Err(report) => report,
    };
    let names = FileNames::new(file, path, snapshot.normalize(path).map_err(io::Error::other)?);
    refusal::invalid_input(output, as_json, &names, &report)?;
    Ok(None)
}

/// Prints `message`, and returns that the command did not succeed.
fn fail(output: &mut Output, message: &str) -> io::Result<bool> {
    text::failure(output, message).map(|()| false)
}
