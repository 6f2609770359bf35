//! Words why a check is not proved, and what would prove it.

use vera_hir::{FunctionId, Site};
use vera_types::core::{ExprKind, Literal};
use vera_verify::{
    Advice, Db, Explanation, MeasureChange, MeasureFault, MissingDefinition, Unknown,
};

use crate::diagnostic::{Diagnostic, Related};
use crate::location::locate;
use crate::text::{one_line, shortened};

/// An arm or a call is cut after this many characters.
const MAX_QUOTED_CHARS: usize = 60;

/// The kind of cause, as a clause. The sentences that follow it give the names.
pub(super) fn summary(explanation: &Explanation) -> Option<&'static str> {
    let is_about_definition =
        explanation.advice.is_some() || explanation.missing_definition.is_some();
    match (&explanation.advice, explanation.unknowns.first()) {
        (Some(Advice::Reveal(_)), _) => Some("a contract does not say enough"),
        _ if is_about_definition => Some("a definition is known only in part"),
        (_, Some(Unknown::Callee(_))) => Some("it does not follow from the contracts in reach"),
        _ => None,
    }
}

/// Adds the part of the claim, the arm or the call where the proof fails.
pub(super) fn locate_cause(
    db: &dyn Db,
    mut diagnostic: Diagnostic,
    explanation: &Explanation,
) -> Diagnostic {
    if let Some(at) = explanation.conjunct.and_then(|site| locate(db, site)) {
        diagnostic.description +=
            &format!(" The first conjunct that fails to follow is `{}`.", one_line(at.text()));
        diagnostic = diagnostic.with_related("The failing conjunct", at);
    }
    let mut point_at = |site: Site, label: &str, sentence: &dyn Fn(String) -> String| {
        let Some(at) = locate(db, site) else { return };
        let code = shortened(one_line(at.text()), MAX_QUOTED_CHARS);
        diagnostic.description += &sentence(format!("`{code}` on line {}", at.start.line));
        diagnostic.related.push(Related { message: label.to_owned(), location: at });
    };
    if let Some(arm) = explanation.arm {
        point_at(arm, "The failing arm", &|arm| {
            format!(" Tried arm by arm, the proof first fails for {arm}.")
        });
    }
    if let Some(fault) = explanation.measure.as_deref() {
        point_at(fault.call, "The call", &|call| {
            format!(" At the call {call}, the measure {}.", measure_change(fault))
        });
    }
    diagnostic
}

fn measure_change(fault: &MeasureFault) -> String {
    match (fault.change, fault.values) {
        (MeasureChange::Rises, Some((before, after))) => format!("rises from {before} to {after}"),
        (MeasureChange::Rises, None) => "may rise".to_owned(),
        (MeasureChange::StaysLevel, Some(_)) => "stays the same".to_owned(),
        (MeasureChange::StaysLevel, None) => "does not rise, but may stay the same".to_owned(),
        (MeasureChange::GoesBelowZero, Some((before, after))) => {
            format!("falls from {before} to {after}, which is below zero")
        }
        (MeasureChange::GoesBelowZero, None) => "falls, but may go below zero".to_owned(),
    }
}

/// Adds what the proof does not know, and the hint that proves the check if one was found.
pub(super) fn advise(
    db: &dyn Db,
    mut diagnostic: Diagnostic,
    explanation: &Explanation,
) -> Diagnostic {
    diagnostic = name_unknowns(db, diagnostic, &explanation.unknowns);
    let is_callee_named = diagnostic.counterexample.is_some();
    let (finding, fix) = match (&explanation.advice, explanation.missing_definition) {
        (Some(advice), _) => tried_advice(db, advice),
        (None, Some(missing)) => missing_definition(db, missing),
        (None, None) => return diagnostic,
    };
    // A counterexample that passes has already said whose contract is too weak.
    if !is_callee_named {
        diagnostic.description += &format!(" {finding}");
    }
    diagnostic.with_fix(fix)
}

fn name_unknowns(db: &dyn Db, mut diagnostic: Diagnostic, unknowns: &[Unknown]) -> Diagnostic {
    let (mut callees, mut unmodelled, mut partly_modelled) = (Vec::new(), Vec::new(), Vec::new());
    for unknown in unknowns {
        match unknown {
            Unknown::Callee(callee) => callees.push(*callee),
            Unknown::UnmodelledBuiltin(builtin) => unmodelled.push(builtin.name()),
            Unknown::PartlyModelledBuiltin(builtin) => partly_modelled.push(builtin.name()),
        }
    }
    for (builtins, extent) in
        [(unmodelled, "knows little about"), (partly_modelled, "models only in part")]
    {
        if !builtins.is_empty() {
            let names = listed(builtins);
            diagnostic.description +=
                &format!(" It depends on the built-in {names}, which the verifier {extent}.");
        }
    }
    if callees.is_empty() {
        return diagnostic;
    }
    let names = listed_functions(db, &callees);
    diagnostic.description +=
        &format!(" It depends on {names}, of which the proof knows only the contract.");
    for at in callees.iter().filter_map(|callee| locate(db, callee.site())) {
        diagnostic = diagnostic.with_related("The callee", at);
    }
    if callees.len() < unknowns.len() {
        return diagnostic;
    }
    let mut fix = format!("Check that the `ensures` of {names} says all that this claim needs.");
    if callees.iter().any(|&callee| is_helper_that_promises_nothing(db, callee)) {
        fix += " `vera infer` can look for such clauses.";
    }
    diagnostic
        .with_rationale("A call is known only by its callee's contract, which may be too weak.")
        .with_fix(fix)
}

fn is_helper_that_promises_nothing(db: &dyn Db, function: FunctionId) -> bool {
    let entry = vera_hir::outline(db, function.module(db)).function(function.name(db));
    let is_private = function.parent(db).is_some() || entry.is_some_and(|it| !it.is_public());
    is_private
        && vera_types::contract(db, function).as_ref().is_some_and(|contract| {
            let mut conditions =
                contract.ensures.iter().map(|it| &contract.code.exprs[it.condition]);
            conditions.all(|it| it.kind == ExprKind::Literal(Literal::Bool(true)))
        })
}

/// The finding and the fix.
fn tried_advice(db: &dyn Db, advice: &Advice) -> (String, String) {
    const PROVED: &str = "the claim is then proved";
    let adding = |hint: &str| format!("Add the line `--@ {hint}` inside the function; {PROVED}.");
    match advice {
        Advice::MoreFuel(function, fuel) => (
            missing_definition(db, MissingDefinition::OutOfFuel(*function)).0,
            adding(&format!("reveal {} fuel {fuel}", function.name(db))),
        ),
        Advice::StopHiding(function) => (
            missing_definition(db, MissingDefinition::Hidden(*function)).0,
            format!("Remove `--@ hide {}`; {PROVED}.", function.name(db)),
        ),
        Advice::Hide(function) => (
            format!("The budget is spent on the definition of '{}'.", function.name(db)),
            adding(&format!("hide {}", function.name(db))),
        ),
        Advice::Reveal(callees) => {
            let names = listed_functions(db, callees);
            let hints = callees.iter().map(|callee| format!("`--@ reveal {}`", callee.name(db)));
            (
                format!("The contract of {names} is too weak: the claim follows from the body."),
                format!(
                    "Add {} inside the function; {PROVED}. Or say more about the result in the \
                     `ensures` of {names}.",
                    Vec::from_iter(hints).join(" and ")
                ),
            )
        }
    }
}

/// The finding and the fix, where no hint has helped.
fn missing_definition(db: &dyn Db, missing: MissingDefinition) -> (String, String) {
    match missing {
        MissingDefinition::OutOfFuel(function) => (
            format!("The proof ran out of fuel for '{}'.", function.name(db)),
            "If the claim needs induction, prove it in a recursive lemma and call that.".to_owned(),
        ),
        MissingDefinition::Hidden(function) => {
            let name = function.name(db);
            (
                format!("The definition of '{name}' is hidden here."),
                format!("Call a lemma that states what is needed of '{name}'."),
            )
        }
        MissingDefinition::MayNotTerminate(function) => {
            let name = function.name(db);
            (
                format!(
                    "The definition of '{name}' is not used, since it is not proved to terminate."
                ),
                format!("Give '{name}' a `decreases` clause that is proved."),
            )
        }
    }
}

fn listed_functions(db: &dyn Db, functions: &[FunctionId]) -> String {
    listed(functions.iter().map(|function| function.name(db).as_str()).collect())
}

/// As in `'a', 'b' and 'c'`.
fn listed(names: Vec<&str>) -> String {
    match &names[..] {
        [] => String::new(),
        [only] => format!("'{only}'"),
        [others @ .., last] => format!("'{}' and '{last}'", others.join("', '")),
    }
}
