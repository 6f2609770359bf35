//! The `vera` command: arguments and rendering. Analysis is reached only through `vera-ide`.
//!
//! The exit code is 0, 1 or that of `IO.exit`, and under `--json` stdout holds exactly one document.

mod analyze;
mod args;
mod cache;
mod completions;
mod entail;
mod explain;
mod json;
mod listings;
mod lsp;
mod names;
mod output;
mod program;
mod replace;
mod rerun;
mod run;
mod signals;
mod snippet;
mod syntax;
mod testing;
mod text;
mod walk;
mod why;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use crate::analyze::Task;
use crate::args::{Command, Invocation, Misuse};
use crate::output::Output;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let mut output = Output::new();
    let mut failure_code = 1;
    let succeeded = match args::parse(&words) {
        Ok(invocation) if invocation.command.needs_solver() => {
            run_with_solver(invocation, args::wants_json(&words), &mut output)
        }
        Ok(invocation) => run(invocation, &mut output, &mut failure_code),
        Err(misuse) => refuse(&misuse, args::wants_json(&words), &mut output),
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
fn run_with_solver(invocation: Invocation, as_json: bool, output: &mut Output) -> io::Result<bool> {
    let result = program::require_solver().and_then(|()| run(invocation, output, &mut 1));
    match (result, vera_ide::check_z3()) {
        (Err(_), Err(cause)) => refuse(&Misuse::new(cause.to_string()), as_json, output),
        (result, _) => result,
    }
}

/// Whether the command succeeded. Only a program that is run chooses its own `failure_code`.
fn run(invocation: Invocation, output: &mut Output, failure_code: &mut u8) -> io::Result<bool> {
    for note in &invocation.notes {
        text::note(output, note)?;
    }
    match invocation.command {
        Command::Check(args) => return analyze::run(Task::Check(&args), output),
        Command::Verify(args) => return analyze::run(Task::Verify(&args), output),
        Command::Run(args) => {
            *failure_code = run::run(args, output)?;
            return Ok(*failure_code == 0);
        }
        Command::Entail(args) => return entail::run(&args, output),
        Command::Why(args) => return why::run(&args, output),
        Command::Test(args) => return testing::run(&args, output),
        Command::Lsp(args) => return lsp::serve(&args, output),
        Command::Fmt(args) => return syntax::fmt(&args, output),
        Command::Parse(args) => return syntax::parse(&args, output),
        Command::Ast(args) => return syntax::ast(&args, output),
        Command::Cache(args) => return cache::run(&args, output),
        Command::Builtins(format) => listings::builtins(format.json, &mut output.out)?,
        Command::Effects(format) => listings::effects(format.json, &mut output.out)?,
        Command::Errors(format) => listings::errors(format.json, &mut output.out)?,
        Command::Explain(args) => explain::run(&args, &mut output.out)?,
        Command::Completions(args) => completions::run(&args, &mut output.out)?,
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

fn refuse(misuse: &Misuse, as_json: bool, output: &mut Output) -> io::Result<bool> {
    match (as_json, &misuse.message) {
        (true, message) => {
            json::misuse(&mut output.out, message.as_deref().unwrap_or("nothing to do"))?;
        }
        (false, Some(message)) => text::failure(output, message)?,
        (false, None) => {}
    }
    if let Some(usage) = &misuse.usage {
        let gap = if misuse.message.is_some() && !as_json { "\n" } else { "" };
        write!(output.err, "{gap}{usage}")?;
    }
    Ok(false)
}
