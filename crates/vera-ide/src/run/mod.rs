//! Runs a public function of a program, on arguments written as on a command line.

mod arguments;
mod audit;
mod handler;
mod options;
mod values;

use std::path::Path;
use std::sync::Arc;

use vera_db::{Cancelled, Database, DbSnapshot, check, recalled_removed_checks};
use vera_diagnostics::trap::{Trap, trap};
use vera_diagnostics::{Diagnostic, DiagnosticCode, Report, Returned, Severity, returned};
use vera_eval::{EvalOptions, Evaluation, Evaluator, Invocation, Limits, Resource, Stop, World};
use vera_hir::{Db, EntryKind, FunctionId, Module, Visibility};
use vera_types::Effect;

pub(crate) use self::audit::{audit, execute_audited};
pub(crate) use self::handler::with_handler;
pub use self::handler::{Handler, HandlerFailure, Request, Response};
pub use self::options::RunOptions;

/// What came of asking to run a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Run {
    /// Nothing ran: the program has errors, or the function or the arguments are wrong.
    Refused(Report),
    /// The function was called.
    Ran {
        /// Its name, which the caller may have left to the default.
        function: String,
        /// How the call ended.
        ending: Ending,
    },
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The function gave this result.
    Returned(Returned),
    /// `IO.exit`.
    Exited(i64),
    /// A check failed, an exception escaped, or a limit was passed.
    Trapped(Box<Trap>),
}

/// A run of so many steps takes less time than the proofs that would speed it up.
const MAX_STEPS_WITHOUT_PROOFS: u64 = 100_000;

pub(crate) fn execute(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
    arguments: &[String],
    options: RunOptions,
    world: &mut (dyn World + Send),
) -> Result<Run, Cancelled> {
    execute_by(snapshot, path, function, arguments, |db, call, limits| {
        let evaluator = || options.evaluator(db, call.function);
        if options.will_verify() {
            let removed = recalled_removed_checks(db, call.function).unwrap_or_default();
            Evaluator::optimizing(db, Arc::new(removed), None).call_or_restart(
                call,
                limits,
                world,
                MAX_STEPS_WITHOUT_PROOFS,
                evaluator,
            )
        } else {
            evaluator().call(call, limits, world)
        }
    })
}

fn execute_by(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
    arguments: &[String],
    evaluate: impl FnOnce(&Database, &Invocation, &EvalOptions<'_>) -> Evaluation + Send,
) -> Result<Run, Cancelled> {
    let ran = with_entry(snapshot, path, function, |db, entry| {
        let call = arguments::call(db, entry, arguments)?;
        let options = EvalOptions { limits: Limits::PROGRAM, ..EvalOptions::default() };
        let ending = ending(db, &call, evaluate(db, &call, &options));
        Ok(Run::Ran { function: entry.name(db).to_string(), ending })
    })?;
    Ok(ran.unwrap_or_else(Run::Refused))
}

/// Gives `work` the function to run, if the program can run. Otherwise the report says why it cannot.
fn with_entry<T: Send>(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
    work: impl FnOnce(&Database, FunctionId) -> Result<T, String> + Send,
) -> Result<Result<T, Report>, Cancelled> {
    let mut done = None;
    let report = snapshot.report(path, |db, module| {
        let mut diagnostics = runnable_diagnostics(db, module);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            match entry(db, module, function).and_then(|entry| work(db, entry)) {
                Ok(result) => done = Some(result),
                Err(message) => diagnostics.push(Diagnostic::plain(message)),
            }
        }
        Report::checked(diagnostics)
    })?;
    Ok(done.ok_or(report))
}

/// The checker's findings, with each hole as an error.
pub(crate) fn runnable_diagnostics(db: &Database, module: Module) -> Vec<Diagnostic> {
    let mut diagnostics = check::diagnostics(db, module);
    diagnostics.iter_mut().for_each(refuse_hole);
    diagnostics
}

pub(crate) fn may_diverge(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
) -> Result<bool, Cancelled> {
    let found = snapshot.run(|db| {
        let entry = entry(db, db.entry_module(db.file(path)), function).ok()?;
        let row = &vera_types::signature(db, entry).as_ref()?.effects;
        Some(row.effects.contains(&Effect::Diverge))
    })?;
    Ok(matches!(found, Ok(Some(true))))
}

fn refuse_hole(diagnostic: &mut Diagnostic) {
    if diagnostic.has_code(DiagnosticCode::W001) {
        diagnostic.severity = Severity::Error;
        diagnostic.code = Some(DiagnosticCode::E614.as_str());
        diagnostic.description.insert_str(0, "A program with a hole cannot run. ");
    }
}

fn entry(db: &dyn Db, module: Module, wanted: Option<&str>) -> Result<FunctionId, String> {
    let entries = &vera_hir::outline(db, module).entries;
    let functions = || entries.iter().filter(|entry| entry.kind == EntryKind::Function);
    let public = || {
        functions().filter(|it| it.parent.is_none() && it.visibility == Some(Visibility::Public))
    };
    let named = public().find(|entry| entry.name == wanted.unwrap_or("main"));
    if let Some(entry) = named.or_else(|| public().next().filter(|_| wanted.is_none())) {
        return Ok(FunctionId::new(db, module, None, entry.name.clone()));
    }
    let Some(wanted) = wanted else {
        return Err("there is no public function to run; declare one with `public fn`".into());
    };
    let problem = if functions().any(|entry| entry.name == wanted) {
        format!("function `{wanted}` is private, so it cannot be run")
    } else {
        format!("there is no function `{wanted}`")
    };
    let names: Vec<&str> = public().map(|entry| entry.name.as_str()).collect();
    Err(if names.is_empty() {
        problem
    } else {
        format!("{problem}; the public ones are {}", names.join(", "))
    })
}

fn ending(db: &dyn Db, call: &Invocation, outcome: Evaluation) -> Ending {
    let too_long = Stop::Exhausted(Resource::ResultText);
    match outcome.result.and_then(|value| returned(&value).ok_or(too_long)) {
        Ok(returned) => Ending::Returned(returned),
        Err(Stop::Exited(code)) => Ending::Exited(code),
        Err(stop) => Ending::Trapped(Box::new(trap(db, call, &stop, &outcome.backtrace))),
    }
}
