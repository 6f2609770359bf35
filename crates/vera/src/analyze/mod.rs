//! `vera check` and `vera verify`, on one file or on a project.
//!
//! A run selects its files (`selection`), analyses them all (`session`), and only then renders
//! what it found (`render`), so its output is the same on any number of threads. The flags reach
//! each step as a [`Task`].

mod args;
mod measurements;
mod policy;
mod progress;
mod render;
mod selection;
mod session;
mod watch;

use std::io;
use std::path::Path;

pub(crate) use self::args::{CheckArgs, Task, VerifyArgs};
use self::session::Session;
use crate::formats::refusal;
use crate::output::Output;
use crate::program::{self, is_stdin, source_path};

/// Whether no error was found. Under `--watch` it returns only if watching fails, or if
/// nobody reads the reports any more.
pub(crate) fn run(task: Task, output: &mut Output) -> io::Result<bool> {
    let mut session = Session::new(task);
    let args = task.program();
    let reads_stdin = args.paths.iter().any(|path| is_stdin(path));
    if reads_stdin && args.watch {
        return session.refuse(output, "--watch cannot read stdin");
    }
    if reads_stdin
        && let Err(error) = program::read_stdin(&mut session.host, &source_path(Path::new("-")))
    {
        refusal(args.report_format(), output, "-", &error.to_string())?;
        return Ok(false);
    }
    if args.watch {
        return watch::run(&mut session, output);
    }
    session.report(&session.select(), output)
}
