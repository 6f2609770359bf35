//! Chooses the functions to test, and decides for each whether it needs to be run.

use vera_diagnostics::DiagnosticCode::{self, E500, E501, E502, E571, E700, E701, E702, E703};
use vera_diagnostics::{
    Diagnostic, Location, Obligation, ObligationKind, Severity, Status, locate, qualified_name,
};
use vera_hir::{FunctionId, Module, Visibility};
use vera_types::core::{Clause, ExprKind, Literal};
use vera_verify::Db;

use crate::options::TestOptions;
use crate::report::{Attribution, FunctionTest, TestFailure, TestOutcome, TestReport};
use crate::trials::{self, UntestedReason};

/// The functions of `module` that `options` asks for, in source order.
pub fn chosen_functions(db: &dyn Db, module: Module, options: &TestOptions) -> Vec<FunctionId> {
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

/// Tests one function, given the `obligations` of its module, and words what fails.
pub fn test_function(
    db: &dyn Db,
    module: Module,
    function: FunctionId,
    obligations: &[Obligation],
    options: &TestOptions,
) -> (FunctionTest, Vec<Diagnostic>) {
    let name = qualified_name(db, function);
    let _span = tracing::debug_span!("test_function", function = name).entered();
    let own = || obligations.iter().filter(|it| belongs(it, &name));
    let is_skipped = !options.all && has_trivial_contract(db, function);
    let violated = own().filter(|it| it.function.as_ref() == Some(&name)).find_map(violation);
    let proved = !is_skipped
        && violated.is_none()
        && own().filter(|it| is_written(it.kind)).all(|it| it.status == Status::Verified);

    let here = || locate(db, function.site());
    let mut diagnostics = Vec::new();
    let mut unfinished = false;
    let outcome = match violated {
        Some(code) => TestOutcome::Violated(code.as_str()),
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
fn explain(untested: UntestedReason) -> (Option<DiagnosticCode>, String) {
    match untested {
        UntestedReason::Unsatisfiable => {
            (None, "precondition is unsatisfiable (no valid inputs)".to_owned())
        }
        UntestedReason::NoInputs => {
            (Some(E701), "cannot generate inputs that it accepts".to_owned())
        }
        UntestedReason::Solver(failure) => {
            (Some(E571), format!("the solver failed: {}", failure.cause))
        }
        UntestedReason::Inconclusive(why) => (Some(E702), format!("no trial finished: {why}")),
    }
}

fn diagnostic(name: &str, failure: &TestFailure, function: Option<Location>) -> Diagnostic {
    let message = &failure.message;
    let (code, description, location) = match &failure.attribution {
        Attribution::Refutes(obligation) => (
            E703,
            format!("Tier 1 proof refuted in '{name}': {message}"),
            Some(obligation.location.clone()),
        ),
        Attribution::NoCheck
        | Attribution::Unproved(_)
        | Attribution::Assumed(..)
        | Attribution::Unknown => {
            (E700, format!("Contract violation in '{name}': {message}"), function)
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
fn violation(obligation: &Obligation) -> Option<DiagnosticCode> {
    let code = match obligation.kind {
        ObligationKind::Ensures => E500,
        ObligationKind::CallPre => E501,
        ObligationKind::NatSub => E502,
        _ => return None,
    };
    if obligation.status == Status::Violated { Some(code) } else { None }
}

/// Whether the author wrote the claim, which an operation's own safety check is not.
fn is_written(kind: ObligationKind) -> bool {
    use ObligationKind::{Assert, CallPre, Decreases, Ensures, Invariant, RefineBind, Requires};
    matches!(kind, Requires | Ensures | Decreases | Assert | CallPre | RefineBind | Invariant)
}

fn has_trivial_contract(db: &dyn Db, function: FunctionId) -> bool {
    vera_types::contract(db, function).as_ref().is_some_and(|contract| {
        let is_true = |clause: &Clause| {
            contract.code.exprs[clause.condition].kind == ExprKind::Literal(Literal::Bool(true))
        };
        contract.decreases.is_empty()
            && contract.requires.iter().chain(&contract.ensures).all(is_true)
    })
}

/// The report on a program. Of the verifier's `obligations`, the violated ones that belong to no
/// tested function are counted, with the `import_errors`.
pub fn report(
    functions: Vec<FunctionTest>,
    diagnostics: Vec<Diagnostic>,
    obligations: &[Obligation],
    import_errors: usize,
) -> TestReport {
    let is_listed =
        |it: &Obligation| functions.iter().any(|listed| it.function.as_ref() == Some(&listed.name));
    let unlisted = obligations.iter().filter(|it| violation(it).is_some() && !is_listed(it));
    TestReport { unlisted_errors: unlisted.count() + import_errors, functions, diagnostics }
}
