//! The `vera` command: arguments, text for people, and the real world that a program runs in.
//!
//! Analysis is reached only through `vera-ide`, and the shape of each `--json` report is in
//! `vera-report`. The exit code is 0, 1 or that of `IO.exit`, and under `--json` stdout holds exactly
//! one document.
//!
//! To add a command, write a module with its flags and its code, list it in [`Command`], and call
//! it from [`run`]. To see where a command's time goes, set `VERA_LOG=debug`. `RUST_BACKTRACE=1`
//! shows the panics that are otherwise reported only as diagnostics.

#[allow(unsafe_code, reason = "an allocator is an unsafe trait")]
mod allocator;
mod analyze;
mod args;
mod cache;
mod compile;
mod completions;
mod diff;
mod entail;
mod erase;
mod explain;
mod fix;
mod flags;
mod formats;
mod infer;
mod listings;
mod logging;
mod lsp;
mod mcp;
mod output;
mod program;
mod refusal;
mod replace;
mod run;
mod search;
mod serve;
mod signals;
mod snippet;
mod syntax;
mod testing;
mod text;
mod why;
mod world;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::CommandFactory;

use crate::analyze::Task;
use crate::args::{Cli, Command, Invocation, Misuse};
use crate::formats::ReportFormat;
use crate::output::Output;

fn main() -> ExitCode {
    // A panic in the analysis is reported as a diagnostic, so by default it needs no second report.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        let default_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().name() == Some("main") {
                default_hook(panic);
            }
        }));
    }

    signals::report_file_size_limit();
    let words: Vec<_> = std::env::args_os().collect();
    let mut output = Output::new();
    if let Err(error) = logging::start() {
        _ = text::warning(&mut output, &error.to_string());
        _ = output.flush();
    }
    let mut failure_code = 1;
    let format = args::refusal_format(&words);
    let succeeded = match args::parse(&words) {
        Ok(Invocation::Help(help)) => output.out.write_all(help.as_bytes()).map(|()| true),
        Ok(Invocation::Command { name, command }) => {
            let _span = tracing::debug_span!("command", %name).entered();
            if command.needs_solver() {
                run_with_solver(*command, format, &mut output)
            } else {
                run(*command, &mut output, &mut failure_code)
            }
        }
        Err(misuse) => refuse(&misuse, format, &mut output),
    };
    match succeeded.and_then(|succeeded| output.flush().map(|()| succeeded)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(failure_code),
        Err(error) => {
            _ = writeln!(io::stderr(), "Error: cannot write the output: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Without a solver every check would be left to run time, which must not pass for success.
fn run_with_solver(
    command: Command,
    format: ReportFormat,
    output: &mut Output,
) -> io::Result<bool> {
    let result = program::require_solver().and_then(|()| run(command, output, &mut 1));
    match (result, vera_ide::check_z3()) {
        (Err(_), Err(cause)) => refuse(&Misuse::new(cause.to_string()), format, output),
        (result, _) => result,
    }
}

/// Whether the command succeeded. Only one that runs a program chooses its own `failure_code`.
fn run(command: Command, output: &mut Output, failure_code: &mut u8) -> io::Result<bool> {
    match command {
        Command::Check(args) => return analyze::run(Task::Check(&args), output),
        Command::Verify(args) => return analyze::run(Task::Verify(&args), output),
        Command::Run(args) => {
            *failure_code = run::run(args, output)?;
            return Ok(*failure_code == 0);
        }
        Command::Serve(args) => {
            *failure_code = serve::run(&args, output)?;
            return Ok(false);
        }
        Command::Erase(args) => return erase::run(&args, output),
        Command::Compile(args) => return compile::run(&args, output),
        Command::Diff(args) => return diff::run(&args, output),
        Command::Fix(args) => return fix::run(&args, output),
        Command::Infer(args) => return infer::run(&args, output),
        Command::Mcp(args) => return mcp::serve(&args, output),
        Command::Entail(args) => return entail::run(&args, output),
        Command::Why(args) => return why::run(&args, output),
        Command::Test(args) => return testing::run(&args, output),
        Command::Lsp(args) => return lsp::serve(&args, output),
        Command::Fmt(args) => return syntax::fmt(&args, output),
        Command::Parse(args) => return syntax::parse(&args, output),
        Command::Ast(args) => return syntax::ast(&args, output),
        Command::Cache(args) => return cache::run(&args, output),
        Command::Builtins(args) => listings::builtins(&args, &mut output.out)?,
        Command::Effects(format) => listings::effects(format.json, &mut output.out)?,
        Command::Errors(format) => listings::errors(format.json, &mut output.out)?,
        Command::Explain(args) => explain::run(&args, &mut output.out)?,
        Command::Completions(args) => completions::run(&args, Cli::command(), &mut output.out)?,
        Command::Version => {
            writeln!(output.out, "vera {}", vera_ide::LANGUAGE_VERSION)?;
            // Scripts compare the whole output with the reference's.
            if io::stdout().is_terminal() {
                let version = env!("CARGO_PKG_VERSION");
                writeln!(output.out, "independent Rust implementation {version}")?;
            }
        }
    }
    Ok(true)
}

fn refuse(misuse: &Misuse, format: ReportFormat, output: &mut Output) -> io::Result<bool> {
    formats::refusal(format, output, "", &misuse.message)?;
    if let (ReportFormat::Text, Some(usage)) = (format, &misuse.usage) {
        write!(output.err, "\n{usage}")?;
    }
    Ok(false)
}
