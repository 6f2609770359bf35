//! `vera check` and `vera verify`.

use std::io;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use vera_ide::{Change, Host, Options, Snapshot};

use crate::args::{CheckArgs, ProgramArgs, VerifyArgs};
use crate::names::Names;
use crate::output::Output;
use crate::{json, text};

/// Where a program on stdin is taken to be, so that it imports from the working directory.
const STDIN_NAME: &str = "stdin.vera";

pub(crate) fn check(args: &CheckArgs, output: &mut Output) -> io::Result<bool> {
    let Some(program) = Program::open(&args.program, Options::default(), output)? else {
        return Ok(false);
    };
    let report = program.snapshot.check(&program.path).map_err(io::Error::other)?;
    let mut slots = Vec::new();
    if args.explain_slots && report.is_ok() {
        slots = program.snapshot.slot_environments(&program.path).map_err(io::Error::other)?;
    }

    if args.program.format.json {
        let slots = args.explain_slots.then_some(slots.as_slice());
        json::check(&mut output.out, &program.names, &report, slots)?;
    } else {
        text::diagnostics(output, &program.names, report.warnings().chain(report.errors()))?;
        if report.is_ok() && !args.program.quiet {
            text::success(&mut output.out, &program.names, None)?;
        }
        text::slot_environments(&mut output.out, &slots)?;
    }
    Ok(report.is_ok())
}

pub(crate) fn verify(args: &VerifyArgs, output: &mut Output) -> io::Result<bool> {
    let timeout_ms = args.timeout_ms.unwrap_or(Options::DEFAULT_TIMEOUT_MS);
    let mut options = Options::default();
    options.timeout_ms = timeout_ms;
    options.cache = args.cache.clone();
    let Some(program) = Program::open(&args.program, options, output)? else { return Ok(false) };
    let report = program.snapshot.verify(&program.path).map_err(io::Error::other)?;
    let stats = args.stats.then(|| program.host.take_solver_stats());
    if let Some(trouble) = program.host.take_cache_warning() {
        text::warning(output, &trouble.to_string())?;
    }

    if args.program.format.json {
        json::verify(
            &mut output.out,
            &program.names,
            &report,
            timeout_ms,
            !args.no_reconcile,
            stats,
        )?;
    } else {
        // After a type error the reference prints no warning.
        let warnings = report.warnings().filter(|_| report.verification.is_some());
        text::diagnostics(output, &program.names, warnings.chain(report.errors()))?;
        if report.is_ok() && !args.program.quiet {
            text::success(&mut output.out, &program.names, report.verification.as_ref())?;
        }
        if let Some(stats) = stats {
            text::stats(&mut output.out, stats)?;
        }
    }
    Ok(report.is_ok())
}

struct Program {
    /// Never dropped: the process is about to end, which frees the database faster.
    host: ManuallyDrop<Host>,
    snapshot: ManuallyDrop<Snapshot>,
    path: PathBuf,
    names: Names,
}

impl Program {
    /// `None` once the user has been told that stdin cannot be read.
    fn open(
        args: &ProgramArgs,
        mut options: Options,
        output: &mut Output,
    ) -> io::Result<Option<Self>> {
        options.jobs = args.jobs.unwrap_or(options.jobs);
        let mut host = ManuallyDrop::new(Host::new(options));
        let mut path = args.file.clone();
        if path.as_os_str() == "-" {
            let text = match vera_ide::read_source(io::stdin().lock()) {
                Ok(text) => text,
                Err(cause) => {
                    let message = format!("cannot read stdin: {cause}");
                    match args.format.json {
                        true => json::unread(&mut output.out, "-", &message)?,
                        false => text::failure(output, &message)?,
                    }
                    return Ok(None);
                }
            };
            path = std::path::absolute(STDIN_NAME).unwrap_or_else(|_| STDIN_NAME.into());
            let mut change = Change::new();
            change.set_text(&path, text);
            host.apply(change);
        }
        let snapshot = ManuallyDrop::new(host.snapshot());
        let entry = snapshot.normalize(&path).map_err(io::Error::other)?;
        Ok(Some(Self { names: Names::new(&args.file, &path, entry), host, snapshot, path }))
    }
}
