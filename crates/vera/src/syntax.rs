//! `vera fmt`, `vera parse` and `vera ast`, which read a file's syntax and nothing else.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use clap::Args;
use vera_ide::{Cancelled, Change, Dump, Host, Options, Report, Snapshot};

use crate::args::Format;
use crate::names::Names;
use crate::output::Output;
use crate::snippet::visible;
use crate::{json, text, walk};

const STDIN: &str = "-";
const STDIN_NAME: &str = "stdin.vera";

#[derive(Args)]
pub(crate) struct FmtArgs {
    /// Programs or folders, or - for stdin
    #[arg(required = true)]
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
    format: Format,
}

/// A file that fails does not stop the others.
pub(crate) fn fmt(args: &FmtArgs, output: &mut Output) -> io::Result<bool> {
    let mut succeeded = true;
    for found in args.paths.iter().flat_map(|path| walk::programs(path)) {
        succeeded &= match found {
            Ok(file) => fmt_file(args, &file, output)?,
            Err(error) => fail(output, &error.to_string())?,
        };
        output.flush()?;
    }
    Ok(succeeded)
}

fn fmt_file(args: &FmtArgs, file: &Path, output: &mut Output) -> io::Result<bool> {
    let writes = args.write && !args.check;
    let name = file.to_string_lossy();
    if writes && (name == STDIN || fs::metadata(file).is_ok_and(|it| !it.is_file())) {
        return fail(output, &format!("cannot write {name}: it is not a regular file"));
    }
    let Some(formatted) = ask(file, false, output, |snapshot, path| snapshot.format(path))? else {
        return Ok(false);
    };
    if args.check && formatted.changed {
        writeln!(output.err, "Would reformat: {}", visible(&name))?;
        return Ok(false);
    } else if args.check {
        writeln!(output.out, "OK: {}", visible(&name))?;
    } else if writes {
        if formatted.changed
            && let Err(cause) = replace(file, &formatted.text)
        {
            return fail(output, &format!("cannot write {name}: {cause}"));
        }
        writeln!(output.out, "Formatted: {}", visible(&name))?;
    } else {
        output.out.write_all(formatted.text.as_bytes())?;
    }
    Ok(true)
}

/// Gives the file, or the one that it links to, all of `text` or none of it.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let target = file.canonicalize()?;
    // A rename asks only for the folder's permission, so the file's own is checked here.
    if fs::metadata(&target)?.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut replacement = AtomicWriteFile::open(target)?;
    replacement.write_all(text.as_bytes())?;
    replacement.commit()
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
    tree.map_or(Ok(false), |tree| output.out.write_all(tree.as_bytes()).map(|()| true))
}

/// `None` once the user has been told why there is no answer.
fn ask<T>(
    file: &Path,
    as_json: bool,
    output: &mut Output,
    question: impl FnOnce(&Snapshot, &Path) -> Result<Result<T, Report>, Cancelled>,
) -> io::Result<Option<T>> {
    let mut host = Host::new(Options::default());
    let mut path = file;
    if file.as_os_str() == STDIN {
        path = Path::new(STDIN_NAME);
        let mut change = Change::new();
        match vera_ide::read_source(io::stdin().lock()) {
            Ok(text) => change.set_text(path, text),
            Err(cause) => {
                let message = format!("cannot read stdin: {cause}");
                match as_json {
                    true => json::unread(&mut output.out, STDIN, &message)?,
                    false => text::failure(output, &message)?,
                }
                return Ok(None);
            }
        };
        host.apply(change);
    }
    let snapshot = host.snapshot();
    let report = match question(&snapshot, path).map_err(io::Error::other)? {
        Ok(answer) => return Ok(Some(answer)),
        Err(report) => report,
    };
    let names = Names::new(file, path, snapshot.normalize(path).map_err(io::Error::other)?);
    match as_json {
        true => json::check(&mut output.out, &names, &report, None)?,
        false => text::diagnostics(output, &names, report.errors())?,
    }
    Ok(None)
}

fn fail(output: &mut Output, message: &str) -> io::Result<bool> {
    text::failure(output, message).map(|()| false)
}
