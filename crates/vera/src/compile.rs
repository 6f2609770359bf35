//! `vera compile`: verifies and erases a program, and hands it to the reference compiler.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::{Args, ValueEnum};
use serde_json::Value;

use crate::flags::{JsonFlag, RootArg, SolverSettings};
use crate::output::Output;
use crate::program::{self, Program};
use crate::{erase, refusal};

const COMPILER_VARIABLE: &str = "VERA_COMPILER";
const DEFAULT_COMPILER: &str = "vera-ref";
/// Is set for the compiler, so that this program notices if it is made to call itself.
const INNER_VARIABLE: &str = "VERA_IS_COMPILING";

#[derive(Args)]
pub(crate) struct CompileArgs {
    /// The program, or - for stdin
    file: PathBuf,
    /// The file to write, or the folder of a browser bundle [default: beside the program]
    #[arg(short, long = "output", value_name = "PATH")]
    output: Option<PathBuf>,
    /// What to compile for
    #[arg(long, value_enum, default_value = "wasm")]
    target: Target,
    /// The world of a WASI component
    #[arg(long, value_parser = ["cli", "server"])]
    world: Option<String>,
    /// Print the module as text, and write nothing
    #[arg(long)]
    wat: bool,
    #[command(flatten)]
    format: JsonFlag,
    #[command(flatten)]
    root: RootArg,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Target {
    Wasm,
    Browser,
    WasiP2,
}

#[derive(Debug, thiserror::Error)]
enum CompileError {
    #[error(
        "cannot start the reference compiler `{}`: {}. Install it with `python3 -m venv DIR && \
         DIR/bin/pip install veralang==0.2.5`, and then set {COMPILER_VARIABLE} to DIR/bin/vera, or link \
         that as `{DEFAULT_COMPILER}` on the PATH",
        .0.display(), .1
    )]
    Missing(OsString, io::Error),
    #[error(
        "{COMPILER_VARIABLE} or `{DEFAULT_COMPILER}` is this program, and must be the reference compiler"
    )]
    Itself,
    #[error("the reference compiler gave no report: {0}")]
    NoReport(String),
    #[error("the reference compiler refuses the erased program, which `vera erase` shows: {0}")]
    Refused(String),
    #[error(
        "the reference compiler drops a function of the erased program, which `vera erase` shows: {0}"
    )]
    Dropped(String),
    #[error(transparent)]
    Write(#[from] erase::WriteError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(crate) fn run(args: &CompileArgs, output: &mut Output) -> io::Result<bool> {
    match compile(args, output) {
        Ok(succeeded) => Ok(succeeded),
        Err(CompileError::Io(error)) => Err(error),
        Err(error) => {
            refusal::failure(output, args.format.json, &error.to_string()).map(|()| false)
        }
    }
}

fn compile(args: &CompileArgs, output: &mut Output) -> Result<bool, CompileError> {
    if std::env::var_os(INNER_VARIABLE).is_some() {
        return Err(CompileError::Itself);
    }
    let as_json = args.format.json;
    let opened =
        Program::open(&args.file, erase::options(&args.solver, &args.root), as_json, output)?;
    let Some(program) = opened else { return Ok(false) };
    let report = program.host.snapshot().verify(&program.path).map_err(io::Error::other)?;
    program::require_solver()?;
    if !report.is_ok() {
        refusal::invalid_input(output, as_json, &program.names, &report)?;
        return Ok(false);
    }
    let Some(files) = erase::erased(&program, as_json, output)? else { return Ok(false) };
    let folder = tempfile::tempdir()?;
    erase::write(&files, folder.path())?;
    let entry = folder.path().join(&files[0].name);

    // The reference succeeds even if it drops a function, so its report is read before anything is written.
    let mut report = trial(args, &entry)?;
    if as_json {
        report["file"] = program.names.argument.as_str().into();
        vera_report::json::write(&mut output.out, &report)?;
        return Ok(true);
    }
    let mut command = compiler(args, &entry);
    if args.wat {
        command.arg("--wat");
    } else {
        command.arg("-o").arg(destination(args));
    }
    let finished = finish(&mut command)?;
    output.err.write_all(&finished.stderr)?;
    output.out.write_all(&finished.stdout)?;
    Ok(finished.status.success())
}

/// The reference's report on a compilation that writes nothing and loses nothing.
fn trial(args: &CompileArgs, entry: &Path) -> Result<Value, CompileError> {
    let finished = finish(compiler(args, entry).arg("--json"))?;
    let report = serde_json::from_slice::<Value>(&finished.stdout).ok().filter(Value::is_object);
    let report = report.ok_or_else(|| {
        CompileError::NoReport(String::from_utf8_lossy(&finished.stderr).trim().to_owned())
    })?;
    let findings = |key: &str| report[key].as_array().into_iter().flatten();
    let text = |finding: &Value| finding["description"].as_str().unwrap_or_default().to_owned();
    // The codes from E600 on are those of its back end, which warns only of what it leaves out.
    let is_of_back_end =
        |finding: &&Value| finding["error_code"].as_str().is_some_and(|it| it.starts_with("E6"));
    if let Some(dropped) = findings("warnings").find(is_of_back_end) {
        return Err(CompileError::Dropped(text(dropped)));
    }
    if report["ok"] != true {
        return Err(CompileError::Refused(
            findings("diagnostics").next().map(text).unwrap_or_default(),
        ));
    }
    Ok(report)
}

fn compiler(args: &CompileArgs, entry: &Path) -> Command {
    let named = std::env::var_os(COMPILER_VARIABLE).filter(|name| !name.is_empty());
    let mut command = Command::new(named.unwrap_or_else(|| DEFAULT_COMPILER.into()));
    command.env(INNER_VARIABLE, "1").stdin(Stdio::null()).arg("compile").arg(entry);
    if let Some(target) = args.target.to_possible_value() {
        command.args(["--target", target.get_name()]);
    }
    if let Some(world) = &args.world {
        command.args(["--world", world]);
    }
    command
}

fn finish(command: &mut Command) -> Result<std::process::Output, CompileError> {
    command.output().map_err(|cause| CompileError::Missing(command.get_program().to_owned(), cause))
}

fn destination(args: &CompileArgs) -> PathBuf {
    let source =
        if program::is_stdin(&args.file) { Path::new(program::STDIN_NAME) } else { &args.file };
    let path = args.output.clone().unwrap_or_else(|| {
        let mut name = source.file_stem().unwrap_or_default().to_owned();
        name.push(if args.target == Target::Browser { "_browser" } else { ".wasm" });
        source.with_file_name(name)
    });
    // The compiler must not take it for a flag.
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        Path::new(".").join(path)
    } else {
        path
    }
}
