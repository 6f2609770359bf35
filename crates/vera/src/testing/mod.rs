//! `vera test`.

mod json;
mod text;

use std::io;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use vera_ide::{Attribution, CacheOptions, Options, TestOptions, TestOutcome, TestReport, Testing};

use crate::args::{Format, ImportsArg, RootArg, jobs};
use crate::output::Output;
use crate::program::{Program, require_solver, warn_of_trouble};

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
    format: Format,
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
    /// The solver's budget for one goal, from the environment.
    #[arg(skip)]
    pub(crate) timeout_ms: Option<NonZeroU64>,
    #[arg(skip)]
    pub(crate) cache: CacheOptions,
}

/// The reference takes zero and less, and still runs something.
fn trials(text: &str) -> Result<usize, String> {
    let trials = text.trim().parse::<i64>().ok().filter(|trials| *trials <= MAX_TRIALS);
    let trials = trials.ok_or_else(|| format!("`{text}` is not a whole number up to {MAX_TRIALS}"));
    Ok(trials?.max(1) as usize)
}

pub(crate) fn run(args: &TestArgs, output: &mut Output) -> io::Result<bool> {
    let mut options = Options::default();
    options.timeout_ms = args.timeout_ms.unwrap_or(Options::DEFAULT_TIMEOUT_MS);
    options.cache = args.cache.clone();
    options.jobs = args.jobs.unwrap_or(options.jobs);
    options.root = args.root.folder.clone();
    options.trust_imports = args.imports.are_trusted;
    let as_json = args.format.json;
    let Some(program) = Program::open(&args.file, options, as_json, output)? else {
        return Ok(false);
    };

    let mut wanted = TestOptions::default();
    wanted.function = args.function.clone();
    wanted.trials = args.trials.unwrap_or(wanted.trials);
    (wanted.distrust, wanted.all, wanted.seed) = (args.distrust, args.all, args.seed);
    let testing = program.host.snapshot().test(&program.path, &wanted).map_err(io::Error::other)?;
    require_solver()?;
    warn_of_trouble(&program.host, output)?;

    let names = &program.names;
    match &testing {
        Testing::Refused(report) if as_json => crate::json::errors(&mut output.out, names, report)?,
        Testing::Refused(report) => crate::text::diagnostics(output, names, report.errors())?,
        Testing::Done(report) if as_json => {
            json::write(&mut output.out, names, report, args.distrust)?
        }
        Testing::Done(report) => text::write(&mut output.out, names, report, args.distrust)?,
    }
    Ok(matches!(testing, Testing::Done(report) if report.is_ok()))
}

/// Counts of functions, and then of trials. A refuted function is not also a tested one.
#[derive(Default, Serialize)]
struct Summary {
    verified: usize,
    tested: usize,
    passed: usize,
    /// By a trial, by the verifier, or because no trial finished.
    failed: usize,
    skipped: usize,
    total_trials: usize,
    total_passes: usize,
    total_failures: usize,
    unlisted_errors: usize,
    #[serde(skip)]
    refuted: usize,
    #[serde(skip)]
    unattributed: usize,
    #[serde(skip)]
    exercised: usize,
}

impl Summary {
    fn new(report: &TestReport) -> Self {
        let mut summary = Self { unlisted_errors: report.unlisted_errors, ..Self::default() };
        for function in &report.functions {
            match &function.outcome {
                TestOutcome::Skipped(_) if function.unfinished => summary.failed += 1,
                TestOutcome::Skipped(_) => summary.skipped += 1,
                TestOutcome::Verified => summary.verified += 1,
                TestOutcome::Violated(_) => summary.failed += 1,
                TestOutcome::Ran(trials) => {
                    summary.total_trials += trials.run();
                    summary.total_passes += trials.passed;
                    summary.total_failures += trials.failed;
                    summary.exercised += usize::from(function.proved);
                    if trials.refuting > 0 {
                        summary.refuted += 1;
                        continue;
                    }
                    summary.tested += 1;
                    summary.passed += usize::from(trials.failed == 0);
                    summary.failed += usize::from(trials.failed > 0);
                    let unknown =
                        trials.failures.iter().any(|it| it.attribution == Attribution::Unknown);
                    summary.unattributed += usize::from(function.proved && unknown);
                }
            }
        }
        summary
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
