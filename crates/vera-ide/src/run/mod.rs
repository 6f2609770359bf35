//! Runs a public function of a program, on arguments written as on a command line.

mod arguments;
mod audit;
mod values;

use std::path::Path;

use vera_db::{Cancelled, DbSnapshot, check};
use vera_diagnostics::trap::{Trap, trap};
use vera_diagnostics::{Diagnostic, DiagnosticCode, Report, Returned, Severity, returned};
use vera_eval::{EvalOptions, Evaluator, Invocation, Limits, Resource, Stop, World};
use vera_hir::{Db, EntryKind, FunctionId, Module, Visibility};
use vera_types::Effect;

pub(crate) use self::audit::{audit, execute_audited};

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

pub(crate) fn execute(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
    arguments: &[String],
    world: &mut (dyn World + Send),
) -> Result<Run, Cancelled> {
    execute_with(snapshot, |db| Evaluator::new(db), path, function, arguments, world)
}

fn execute_with(
    snapshot: &DbSnapshot,
    evaluator: fn(&dyn Db) -> Evaluator<'_>,
    path: &Path,
    function: Option<&str>,
    arguments: &[String],
    world: &mut (dyn World + Send),
) -> Result<Run, Cancelled> {
    let mut ran = None;
    let report = snapshot.report(path, |db, module| {
        let mut diagnostics = check::diagnostics(db, module);
        diagnostics.iter_mut().for_each(refuse_hole);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            match entry(db, module, function).and_then(|it| arguments::call(db, it, arguments)) {
                Ok(call) => ran = Some(run(db, evaluator(db), &call, world)),
                Err(message) => diagnostics.push(Diagnostic::plain(message)),
            }
        }
        Report::checked(diagnostics)
    })?;
    Ok(ran.unwrap_or(Run::Refused(report)))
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

fn run(db: &dyn Db, mut evaluator: Evaluator<'_>, call: &Invocation, world: &mut dyn World) -> Run {
    let options = EvalOptions { limits: Limits::PROGRAM, ..EvalOptions::default() };
    let outcome = evaluator.call(call, &options, world);
    let too_long = Stop::Exhausted(Resource::ResultText);
    let ending = match outcome.result.and_then(|value| returned(&value).ok_or(too_long)) {
        Ok(returned) => Ending::Returned(returned),
        Err(Stop::Exited(code)) => Ending::Exited(code),
        Err(stop) => Ending::Trapped(Box::new(trap(db, call, &stop, &outcome.backtrace))),
    };
    Run::Ran { function: call.function.name(db).to_string(), ending }
}
