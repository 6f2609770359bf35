//! `vera run`: calls one function of a program, with real input and output.

mod execution;
pub(crate) mod text;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use vera_ide::{Ending, Run};
use vera_report::RunJson;

pub(crate) use self::execution::ExecutionArgs;
use crate::flags::JsonFlag;
use crate::output::Output;
use crate::program::Program;
use crate::refusal;
use crate::world::{RealWorld, Services};

#[derive(Args)]
pub(crate) struct RunArgs {
    /// The program, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    pub(crate) execution: ExecutionArgs,
    #[command(flatten)]
    format: JsonFlag,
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
    let opened = Program::open(&args.file, args.execution.host_options(), as_json, output)?;
    let Some(Program { host, path, names }) = opened else { return Ok(1) };
    let snapshot = host.snapshot();

    let may_diverge =
        snapshot.may_diverge(&path, args.function.as_deref()).map_err(io::Error::other)?;
    let live_output = if as_json { None } else { Some(&mut *output) };
    let mut world =
        RealWorld::new(args.arguments.clone(), may_diverge, live_output, Services::default());
    let (function, options) = (args.function.as_deref(), args.execution.run_options());
    let run = snapshot.execute_with(&path, function, &args.arguments, options, &mut world);
    let printed = world.finish();

    let (function, ending) = match run.map_err(io::Error::other)? {
        Run::Ran { function, ending } => (function, ending),
        Run::Refused(report) => {
            refusal::unrunnable(output, as_json, &names, &report)?;
            return Ok(1);
        }
    };
    if as_json {
        let report = RunJson::new(&names, &function, &ending, &printed.stdout, &printed.stderr);
        report.write(&mut output.out)?;
    } else {
        if args.function.is_none() && function != "main" {
            crate::text::note(
                output,
                &format!("there is no public `main`, so `{function}` was run"),
            )?;
        }
        // The result is shown only if the program printed nothing. A last line is completed.
        match (&ending, printed.last_byte) {
            (_, Some(b'\n')) => {}
            (_, Some(_)) => writeln!(output.out)?,
            (Ending::Returned(value), None) => text::result(&mut output.out, value)?,
            (Ending::Exited(_) | Ending::Trapped(_), None) => {}
        }
        if let Ending::Trapped(trap) = &ending {
            output.out.flush()?;
            text::trap(output, &names, trap)?;
        }
    }
    Ok(match ending {
        Ending::Returned(_) => 0,
        // The system keeps the low byte.
        Ending::Exited(code) => code as u8,
        Ending::Trapped(_) => 1,
    })
}
