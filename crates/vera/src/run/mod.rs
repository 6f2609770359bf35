//! `vera run`.

mod report;
mod world;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use vera_ide::{Ending, Options, Returned, Run};

use self::world::System;
use crate::args::{Format, RootArg};
use crate::output::Output;
use crate::program::Program;
use crate::{json, text};

#[derive(Args)]
pub(crate) struct RunArgs {
    /// The program, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    root: RootArg,
    #[command(flatten)]
    format: Format,
    /// The public function to call [default: main, else the first]
    #[arg(long = "fn", value_name = "NAME")]
    function: Option<String>,
    /// The function's arguments, after `--`
    #[arg(value_name = "ARGS", last = true)]
    arguments: Vec<String>,
}

/// Gives the exit code.
pub(crate) fn run(args: RunArgs, output: &mut Output) -> io::Result<u8> {
    let as_json = args.format.json;
    let mut options = Options::default();
    options.root = args.root.folder;
    let opened = Program::open(&args.file, options, as_json, output)?;
    let Some(Program { host, path, names }) = opened else { return Ok(1) };
    let snapshot = host.snapshot();

    let may_diverge =
        snapshot.may_diverge(&path, args.function.as_deref()).map_err(io::Error::other)?;
    let mut world =
        System::new(args.arguments.clone(), may_diverge, (!as_json).then_some(&mut *output));
    let run = snapshot.execute(&path, args.function.as_deref(), &args.arguments, &mut world);
    let printed = world.finish();

    let (function, ending) = match run.map_err(io::Error::other)? {
        Run::Ran { function, ending } => (function, ending),
        Run::Refused(refusal) => {
            match as_json {
                true => json::errors(&mut output.out, &names, &refusal)?,
                false => text::diagnostics(output, &names, refusal.errors())?,
            }
            return Ok(1);
        }
    };
    if as_json {
        report::json(&mut output.out, &names, &function, &ending, &printed)?;
    } else {
        if args.function.is_none() && function != "main" {
            text::note(output, &format!("there is no public `main`, so `{function}` was run"))?;
        }
        match (&ending, printed.last) {
            (_, Some(b'\n')) => {}
            (_, Some(_)) => writeln!(output.out)?,
            (Ending::Returned(value), None) => print_result(&mut output.out, value)?,
            (Ending::Exited(_) | Ending::Trapped(_), None) => {}
        }
        if let Ending::Trapped(trap) = &ending {
            output.out.flush()?;
            report::trap(output, &names, trap)?;
        }
    }
    Ok(match ending {
        Ending::Returned(_) => 0,
        // The system keeps the low byte.
        Ending::Exited(code) => code as u8,
        Ending::Trapped(_) => 1,
    })
}

fn print_result(out: &mut impl Write, value: &Returned) -> io::Result<()> {
    match value {
        Returned::Unit => Ok(()),
        Returned::Bool(value) => writeln!(out, "{}", u8::from(*value)),
        Returned::Int(value) => writeln!(out, "{value}"),
        Returned::Float(text) | Returned::Other(text) => writeln!(out, "{text}"),
        Returned::String(bytes) => writeln!(out, "{}", String::from_utf8_lossy(bytes)),
    }
}
