//! Runs a public function of a program, on arguments written as on a command line.

mod arguments;
mod audit;

pub(crate) mod wording;

use std::path::Path;

use vera_eval::{EvalOptions, Evaluator, Invocation, Limits, Resource, Stop, Value, World};
use vera_hir::{Db, EntryKind, FunctionId, Module, Visibility};
use vera_types::Effect;

use crate::{Cancelled, Diagnostic, Location, Report, Severity, Snapshot, check};

/// A result's Vera text is cut here, since a value that shares its parts can have any length.
const MAX_RESULT_BYTES: usize = 256 << 20;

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

/// A value that has left the evaluator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Returned {
    /// `()`.
    Unit,
    /// `true` or `false`.
    Bool(bool),
    /// Also a `Nat` or a `Byte`.
    Int(i64),
    /// In its shortest form: `3.0`, `1e+22`, `nan`, `-inf`.
    Float(String),
    /// Its bytes, which slicing may have left invalid as UTF-8.
    String(Vec<u8>),
    /// Any other value, as Vera text.
    Other(String),
}

/// Why a run could not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trap {
    /// The reference's `trap_kind`.
    pub kind: &'static str,
    /// The kind of the verifier's obligation, if a check failed.
    pub check: Option<&'static str>,
    /// May have several lines.
    pub description: String,
    /// What to do about it. May be empty.
    pub fix: &'static str,
    /// The check that failed, or else where the run was.
    pub location: Option<Location>,
    /// Innermost first. A tail call leaves none.
    pub frames: Vec<Frame>,
}

/// A call that was in progress at a trap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// Without the name of a helper's parent.
    pub function: String,
    /// The function's whole declaration.
    pub declaration: Location,
    /// Where in it the run was.
    pub at: Location,
}

impl Snapshot {
    /// Checks the program that starts at `path`, and runs `function`: by default a public `main`,
    /// or else the first public function. Effects reach `world`, and nothing else.
    pub fn execute(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
        arguments: &[String],
        world: &mut (dyn World + Send),
    ) -> Result<Run, Cancelled> {
        self.execute_with(|db| Evaluator::new(db), path.as_ref(), function, arguments, world)
    }

    fn execute_with(
        &self,
        evaluator: fn(&dyn Db) -> Evaluator<'_>,
        path: &Path,
        function: Option<&str>,
        arguments: &[String],
        world: &mut (dyn World + Send),
    ) -> Result<Run, Cancelled> {
        let mut ran = None;
        let report = self.report(path, |db, module| {
            let mut diagnostics = check::diagnostics(db, module);
            diagnostics.iter_mut().for_each(refuse_hole);
            if !diagnostics.iter().any(Diagnostic::is_error) {
                match entry(db, module, function).and_then(|it| arguments::call(db, it, arguments))
                {
                    Ok(call) => ran = Some(run(db, evaluator(db), &call, world)),
                    Err(message) => diagnostics.push(Diagnostic::plain(message)),
                }
            }
            Report::checked(diagnostics)
        })?;
        Ok(ran.unwrap_or(Run::Refused(report)))
    }

    /// Whether the function that [`Snapshot::execute`] would run has the effect `Diverge`.
    pub fn may_diverge(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<bool, Cancelled> {
        let path = path.as_ref();
        let found = self.run(|db| {
            let entry = entry(db, db.entry_module(db.file(path)), function).ok()?;
            Some(
                vera_types::signature(db, entry)
                    .as_ref()?
                    .effects
                    .effects
                    .contains(&Effect::Diverge),
            )
        })?;
        Ok(matches!(found, Ok(Some(true))))
    }
}

fn refuse_hole(diagnostic: &mut Diagnostic) {
    if diagnostic.code == Some("W001") {
        (diagnostic.severity, diagnostic.code) = (Severity::Error, Some("E614"));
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
    let problem = match functions().any(|entry| entry.name == wanted) {
        true => format!("function `{wanted}` is private, so it cannot be run"),
        false => format!("there is no function `{wanted}`"),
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
        Err(stop) => Ending::Trapped(Box::new(wording::trap(db, call, &stop, &outcome.backtrace))),
    };
    Run::Ran { function: call.function.name(db).to_string(), ending }
}

/// `None` if the value's text would be longer than [`MAX_RESULT_BYTES`].
pub(crate) fn returned(value: &Value) -> Option<Returned> {
    Some(match value {
        Value::Unit => Returned::Unit,
        Value::Bool(value) => Returned::Bool(*value),
        Value::Int(value) => Returned::Int(*value),
        Value::Byte(value) => Returned::Int((*value).into()),
        Value::Float(_) => Returned::Float(value.to_argument()),
        Value::String(text) => Returned::String(text.as_bytes().to_vec()),
        Value::Decimal(decimal) => Returned::Other(decimal.to_string()),
        // A future is already complete, and stands for its value.
        Value::Data(future) if future.name() == "Future" => {
            future.fields().first().map_or(Some(Returned::Unit), returned)?
        }
        _ => Returned::Other(value.text_within(MAX_RESULT_BYTES).ok()?),
    })
}
