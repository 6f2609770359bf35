//! Tests contracts by running functions on generated inputs.
//!
//! Every run has bounded fuel and a simulated world. The report depends on the program and the
//! options alone.

mod attribution;
mod inputs;
mod report;
mod runner;
mod trials;

use std::path::Path;

use vera_hir::{FunctionId, Module, Visibility};
use vera_types::core::{Clause, ExprKind, Literal};
use vera_verify::Db;

pub use self::report::{
    Attribution, FunctionTest, TestFailure, TestOutcome, TestReport, Testing, Trials,
};
use self::trials::Untested;
use crate::db::Database;
use crate::threads::parallel_map;
use crate::verify::{self, locate, qualified_name};
use crate::{
    Cancelled, Diagnostic, Obligation, ObligationKind, Report, Severity, Snapshot, Status, check,
};

/// What [`Snapshot::test`] runs. Start from the default, and set the fields that matter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestOptions {
    /// Test only the function of this name.
    pub function: Option<String>,
    /// How many different inputs to run each function on, if it has so many.
    pub trials: usize,
    /// Run proved functions too.
    pub distrust: bool,
    /// Include private functions, helpers, and functions whose contracts say nothing.
    pub all: bool,
    /// Chooses the inputs: the same seed gives the same report.
    pub seed: u64,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self { function: None, trials: 100, distrust: false, all: false, seed: 0 }
    }
}

impl Snapshot {
    /// Verifies the program that starts at `path` as [`Snapshot::verify`] does, and runs the
    /// functions of that file that are not proved.
    pub fn test(
        &self,
        path: impl AsRef<Path>,
        options: &TestOptions,
    ) -> Result<Testing, Cancelled> {
        let mut done = None;
        let report = self.report(path.as_ref(), |db, module| {
            let report = Report::checked(check::diagnostics(db, module));
            done = report.is_ok().then(|| test(db, module, options));
            report
        })?;
        Ok(done.map_or(Testing::Refused(report), Testing::Done))
    }
}

fn test(db: &Database, module: Module, options: &TestOptions) -> TestReport {
    let (obligations, mut diagnostics) = verify::verify(db, module, None);
    let imports = verify::imports::modules(db, module, None);
    let (policy, named) = Default::default();
    let in_imports = verify::imports::diagnostics(db, module, &imports, &policy, &named);
    let errors_in_imports = in_imports.iter().filter(|it| it.is_error()).count();
    diagnostics.extend(in_imports);
    diagnostics.extend(db.ledger.take_disputes(db));
    diagnostics.retain(Diagnostic::is_error);

    let chosen = chosen(db, module, options);
    let tested = parallel_map(db, &chosen, |db, &function| {
        test_function(db, module, function, &obligations, options)
    });
    let mut functions = Vec::new();
    for result in tested {
        match result {
            Ok((function, found)) => {
                functions.push(function);
                diagnostics.extend(found);
            }
            Err(panic) => diagnostics.push(Diagnostic::internal(&panic)),
        }
    }
    let is_listed =
        |it: &Obligation| functions.iter().any(|listed| it.function.as_ref() == Some(&listed.name));
    let unlisted = obligations.iter().filter(|it| violation(it).is_some() && !is_listed(it));
    TestReport { unlisted_errors: unlisted.count() + errors_in_imports, functions, diagnostics }
}

fn chosen(db: &dyn Db, module: Module, options: &TestOptions) -> Vec<FunctionId> {
    let entries = &vera_hir::outline(db, module).entries;
    let is_public = |function: FunctionId| {
        function.parent(db).is_none()
            && entries.iter().any(|entry| {
                entry.name == *function.name(db) && entry.visibility == Some(Visibility::Public)
            })
    };
    let is_wanted = |function| {
        options.function.as_ref().is_none_or(|name| *name == qualified_name(db, function))
    };
    let functions = vera_types::declarations(db, module).functions.iter().copied();
    functions.filter(|&it| is_wanted(it) && (options.all || is_public(it))).collect()
}

fn test_function(
    db: &dyn Db,
    module: Module,
    function: FunctionId,
    obligations: &[Obligation],
    options: &TestOptions,
) -> (FunctionTest, Vec<Diagnostic>) {
    let name = qualified_name(db, function);
    let own = || obligations.iter().filter(|it| belongs(it, &name));
    let is_skipped = !options.all && says_nothing(db, function);
    let violated = own().filter(|it| it.function.as_ref() == Some(&name)).find_map(violation);
    let proved = !is_skipped
        && violated.is_none()
        && own().filter(|it| is_written(it.kind)).all(|it| it.status == Status::Verified);

    let here = || locate(db, function.site());
    let mut diagnostics = Vec::new();
    let mut unfinished = false;
    let outcome = match violated {
        Some(code) => TestOutcome::Violated(code),
        None if is_skipped => TestOutcome::Skipped("trivial contracts only".to_owned()),
        None if proved && !options.distrust => TestOutcome::Verified,
        None => match trials::run(db, module, function, options) {
            Ok(trials) => {
                diagnostics.extend(trials.failures.iter().map(|it| diagnostic(&name, it, here())));
                TestOutcome::Ran(trials)
            }
            Err(untested) => {
                let (code, reason) = explain(untested);
                if code.is_some() {
                    unfinished = true;
                    let description = format!("'{name}' was not tested: {reason}.");
                    diagnostics.push(Diagnostic::new(Severity::Error, code, description, here()));
                }
                TestOutcome::Skipped(reason)
            }
        },
    };
    (FunctionTest { name, proved, unfinished, outcome }, diagnostics)
}

/// The code of the error, unless the verifier has given one already, and the reason.
fn explain(untested: Untested) -> (Option<&'static str>, String) {
    match untested {
        Untested::Unsatisfiable => {
            (None, "precondition is unsatisfiable (no valid inputs)".to_owned())
        }
        Untested::NoInputs => (Some("E701"), "cannot generate inputs that it accepts".to_owned()),
        Untested::Solver(failure) => {
            (Some("E571"), format!("the solver failed: {}", failure.cause))
        }
        Untested::Inconclusive(why) => (Some("E702"), format!("no trial finished: {why}")),
    }
}

fn diagnostic(name: &str, failure: &TestFailure, function: Option<crate::Location>) -> Diagnostic {
    let message = &failure.message;
    let (code, description, location) = match &failure.attribution {
        Attribution::Refutes(obligation) => (
            "E703",
            format!("Tier 1 proof refuted in '{name}': {message}"),
            Some(obligation.location.clone()),
        ),
        Attribution::NoCheck
        | Attribution::Unproved(_)
        | Attribution::Assumed(..)
        | Attribution::Unknown => {
            ("E700", format!("Contract violation in '{name}': {message}"), function)
        }
    };
    Diagnostic::new(Severity::Error, Some(code), description, location)
}

/// Whether the obligation is of the function or of one of its helpers.
fn belongs(obligation: &Obligation, function: &str) -> bool {
    let rest = obligation.function.as_ref().and_then(|owner| owner.strip_prefix(function));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The code of an error that fails a function without a run.
fn violation(obligation: &Obligation) -> Option<&'static str> {
    let code = match obligation.kind {
        ObligationKind::Ensures => "E500",
        ObligationKind::CallPre => "E501",
        ObligationKind::NatSub => "E502",
        _ => return None,
    };
    (obligation.status == Status::Violated).then_some(code)
}

/// Whether the author wrote the claim, which an operation's own safety check is not.
fn is_written(kind: ObligationKind) -> bool {
    use ObligationKind::{Assert, CallPre, Decreases, Ensures, Invariant, RefineBind, Requires};
    matches!(kind, Requires | Ensures | Decreases | Assert | CallPre | RefineBind | Invariant)
}

fn says_nothing(db: &dyn Db, function: FunctionId) -> bool {
    vera_types::contract(db, function).as_ref().is_some_and(|contract| {
        let is_true = |clause: &Clause| {
            contract.code.exprs[clause.condition].kind == ExprKind::Literal(Literal::Bool(true))
        };
        contract.decreases.is_empty()
            && contract.requires.iter().chain(&contract.ensures).all(is_true)
    })
}
