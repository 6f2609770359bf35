//! `vera test`: verifies a program, and runs what is not proved on generated inputs.

mod text;

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use vera_ide::{TestOptions, Testing};
use vera_report::{TestReportJson, json};

use crate::flags::{ImportsArg, JsonFlag, RootArg, SolverSettings, jobs};
use crate::output::Output;
use crate::program::{Program, require_solver, warn_of_cache_and_changes};
use crate::refusal;

const MAX_TRIALS: i64 = 1_000_000;

#[derive(Args)]
pub(crate) struct TestArgs {
    /// The program, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    root: RootArg,
    #[command(flatten)]
    imports: ImportsArg,
    #[command(flatten)]
    format: JsonFlag,
    /// Test only this function
    #[arg(long = "fn", value_name = "NAME")]
    function: Option<String>,
    /// How many inputs to run each function on [default: 100]
    #[arg(long, value_name = "N", value_parser = trials, allow_negative_numbers = true)]
    trials: Option<usize>,
    /// Run proved functions too, to test the proofs
    #[arg(long)]
    distrust: bool,
    /// Include private functions, helpers and trivial contracts
    #[arg(long)]
    all: bool,
    /// Chooses the inputs: the same seed gives the same report
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many functions to work on at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = jobs)]
    jobs: Option<NonZeroUsize>,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
}

/// A count below one means one, because the reference accepts it and still runs a trial.
fn trials(text: &str) -> Result<usize, String> {
    let trials = text.trim().parse::<i64>().ok().filter(|trials| *trials <= MAX_TRIALS);
    let trials = trials.ok_or_else(|| format!("`{text}` is not a whole number up to {MAX_TRIALS}"));
    Ok(trials?.max(1) as usize)
}

pub(crate) fn run(args: &TestArgs, output: &mut Output) -> io::Result<bool> {
    let mut options = args.solver.options();
    options.jobs = args.jobs.unwrap_or(options.jobs);
    options.root = args.root.folder.clone();
    options.trust_imports = args.imports.are_trusted;
    let as_json = args.format.json;
    let Some(program) = Program::open(&args.file, options, as_json, output)? else {
        return Ok(false);
    };

    let mut test_options = TestOptions::default();
    test_options.function = args.function.clone();
    test_options.trials = args.trials.unwrap_or(test_options.trials);
    test_options.distrust = args.distrust;
    test_options.all = args.all;
    test_options.seed = args.seed;
    let testing =
        program.host.snapshot().test(&program.path, &test_options).map_err(io::Error::other)?;
    require_solver()?;
    warn_of_cache_and_changes(&program.host, output)?;

    let names = &program.names;
    match &testing {
        Testing::Refused(report) => refusal::unrunnable(output, as_json, names, report)?,
        Testing::Done(report) if as_json => {
            json::write(&mut output.out, &TestReportJson::new(names, report, args.distrust))?
        }
        Testing::Done(report) => text::write(&mut output.out, names, report, args.distrust)?,
    }
    Ok(matches!(testing, Testing::Done(report) if report.is_ok()))
}
