//! `vera serve`: answers HTTP requests with a program's `handle` function.
//!
//! `connections` speaks HTTP on a few asynchronous threads. It hands each whole request to one of the
//! `workers`, which each have an evaluator of their own.

mod connections;
mod workers;

use std::io::{self, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use clap::Args;

use crate::output::Output;
use crate::program::Program;
use crate::run::ExecutionArgs;
use crate::snippet::visible;
use crate::{refusal, text};

/// The exit code after Ctrl-C.
const INTERRUPTED: u8 = 130;

#[derive(Args)]
pub(crate) struct ServeArgs {
    /// The program, which has `public fn handle(@Request -> @Response)`
    file: PathBuf,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8000)]
    port: u16,
    /// How long one request may run
    #[arg(long, value_name = "N", default_value_t = 30_000, value_parser = clap::value_parser!(u32).range(1..))]
    request_timeout_ms: u32,
    #[command(flatten)]
    pub(crate) execution: ExecutionArgs,
}

/// Gives the exit code.
pub(crate) fn run(args: &ServeArgs, output: &mut Output) -> io::Result<u8> {
    let opened = Program::open(&args.file, args.execution.host_options(), false, output)?;
    let Some(Program { host, path, names }) = opened else { return Ok(1) };
    let (snapshot, options) = (host.snapshot(), args.execution.run_options());
    // This also makes the proofs, which each worker then finds remembered.
    if let Err(report) = snapshot.with_handler(&path, options, |_| ()).map_err(io::Error::other)? {
        return refusal::unrunnable(output, false, &names, &report).map(|()| 1);
    }
    let listener = match TcpListener::bind((args.host.as_str(), args.port)) {
        Ok(listener) => listener,
        Err(cause) => {
            let message = format!("cannot listen on {}:{}: {cause}", args.host, args.port);
            return text::failure(output, &message).map(|()| 1);
        }
    };

    let (file, address) = (visible(&names.argument).into_owned(), listener.local_addr()?);
    let timeout = std::time::Duration::from_millis(args.request_timeout_ms.into());
    let jobs = workers::start(&snapshot, &path, options, names, timeout)?;
    connections::serve_until_interrupted(listener, jobs, || {
        writeln!(output.out, "Serving {file} on http://{address} (Ctrl-C to stop)")?;
        output.flush()
    })?;
    writeln!(output.out, "Stopped.")?;
    Ok(INTERRUPTED)
}
