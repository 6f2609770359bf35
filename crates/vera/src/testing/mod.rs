//! `vera test`: verifies a program, and runs what is not proved on generated inputs.

mod text;

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use vera_ide::{Host, Options, TestOptions, Testing};
use vera_report::{FileNames, TestedFileJson, TestedProjectJson, counted, json};

use crate::flags::{ImportsArg, JsonFlag, RootArg, SolverSettings, jobs};
use crate::output::Output;
use crate::program::{Program, is_stdin, require_solver, warn_of_cache_and_changes};
use crate::{refusal, search};

const MAX_TRIALS: i64 = 1_000_000;

#[derive(Args)]
pub(crate) struct TestArgs {
    /// Programs or folders of them, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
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
    match &args.paths[..] {
        [file] if !file.is_dir() => test_file(args, file, options, output),
        _ => test_project(args, options, output),
    }
}

fn test_file(
    args: &TestArgs,
    file: &Path,
    options: Options,
    output: &mut Output,
) -> io::Result<bool> {
    let Some(program) = Program::open(file, options, args.format.json, output)? else {
        return Ok(false);
    };
    let testing = program
        .host
        .snapshot()
        .test(&program.path, &args.test_options())
        .map_err(io::Error::other)?;
    require_solver()?;
    warn_of_cache_and_changes(&program.host, output)?;
    if args.format.json {
        json::write(
            &mut output.out,
            &TestedFileJson::new(&program.names, &testing, args.distrust),
        )?;
    } else {
        write_text(output, &program.names, &testing, args.distrust)?;
    }
    Ok(testing.is_ok())
}

fn test_project(args: &TestArgs, mut options: Options, output: &mut Output) -> io::Result<bool> {
    let as_json = args.format.json;
    if args.function.is_some() || args.paths.iter().any(|path| is_stdin(path)) {
        refusal::failure(
            output,
            as_json,
            "--fn and stdin go with one program, and not with several",
        )?;
        return Ok(false);
    }
    let Some(files) = search::all_programs(&args.paths, as_json, output)? else { return Ok(false) };
    options.folders = args.paths.iter().filter(|path| path.is_dir()).cloned().collect();
    let host = ManuallyDrop::new(Host::new(options));
    let test_options = args.test_options();
    let tested = host.snapshot().for_run(&files).and_then(|snapshot| {
        snapshot.map_files(&files, |snapshot, file| {
            let names = FileNames::new(file, file, snapshot.normalize(file)?);
            Ok((names, snapshot.test(file, &test_options)?))
        })
    });
    let tested = tested.map_err(io::Error::other)?;
    require_solver()?;
    warn_of_cache_and_changes(&host, output)?;

    let failed = tested.iter().filter(|(_, testing)| !testing.is_ok()).count();
    if as_json {
        json::write(&mut output.out, &TestedProjectJson::new(&tested, args.distrust))?;
        return Ok(failed == 0);
    }
    for (names, testing) in &tested {
        write_text(output, names, testing, args.distrust)?;
    }
    match (failed, counted(tested.len(), "file")) {
        (0, files) => writeln!(output.out, "\nOK: {files}")?,
        (failed, files) => writeln!(output.out, "\nFAILED: {failed} of {files}")?,
    }
    Ok(failed == 0)
}

fn write_text(
    output: &mut Output,
    names: &FileNames,
    testing: &Testing,
    distrust: bool,
) -> io::Result<()> {
    match testing {
        Testing::Refused(report) => refusal::unrunnable(output, false, names, report),
        Testing::Done(report) => text::write(&mut output.out, names, report, distrust),
    }
}

impl TestArgs {
    fn test_options(&self) -> TestOptions {
        let mut options = TestOptions::default();
        options.function = self.function.clone();
        options.trials = self.trials.unwrap_or(options.trials);
        options.distrust = self.distrust;
        options.all = self.all;
        options.seed = self.seed;
        options
    }
}
