//! `vera run`.

mod report;
mod world;

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::Args;
use vera_ide::{Change, Ending, Host, Options, Returned, Run};

use self::world::System;
use crate::analyze::{is_stdin, source_path};
use crate::args::Format;
use crate::names::Names;
use crate::output::Output;
use crate::{json, text};

#[derive(Args)]
pub(crate) struct RunArgs {
    /// The program, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    format: Format,
    /// The public function to call [default: main, else the first]
    #[arg(long = "fn", value_name = "NAME")]
    function: Option<String>,
    /// The function's arguments, after `--`
    #[arg(value_name = "ARGS")]
    arguments: Vec<String>,
}

/// Gives the exit code.
pub(crate) fn run(args: RunArgs, output: &mut Output) -> io::Result<u8> {
    let as_json = args.format.json;
    let path = source_path(&args.file);
    // Never dropped: the process is about to end, which frees the database faster.
    let mut host = ManuallyDrop::new(Host::new(Options::default()));
    if is_stdin(&args.file) {
        let mut change = Change::new();
        match vera_ide::read_source(io::stdin().lock()) {
            Ok(text) => change.set_text(&path, text),
            Err(cause) => {
                let message = format!("cannot read stdin: {cause}");
                match as_json {
                    true => json::unread(&mut output.out, "-", &message)?,
                    false => text::failure(output, &message)?,
                }
                return Ok(1);
            }
        };
        host.apply(change);
    }
    let snapshot = host.snapshot();
    let names = Names::new(&args.file, &path, snapshot.normalize(&path).map_err(io::Error::other)?);

    let mut world = System::new(args.arguments.clone(), (!as_json).then_some(&mut *output));
    let run = snapshot.execute(&path, args.function.as_deref(), &args.arguments, &mut world);
    let printed = world.finish()?;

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
