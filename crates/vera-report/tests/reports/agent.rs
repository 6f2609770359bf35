//! Which edits the gate approves, and what the agent is told.

use std::path::Path;

use serde_json::{Value, json};
use vera_ide::{ClauseKind, EditError};
use vera_report::agent::{Decision, Draft, Force, Operation, Replacement, clause_kind};

use crate::{function, host, to_value};

/// Applies `operation` to the first of `files`. All of them are the workspace.
fn decide(files: &[(&str, &str)], operation: Operation) -> Result<Decision, EditError> {
    let host = host(files);
    let snapshot = host.snapshot();
    let mut speculation = snapshot.speculate().unwrap();
    speculation.set_workspace(files.iter().map(|(name, _)| name.into()).collect());
    let path = snapshot.normalize(files[0].0).unwrap();
    let uri_of = |path: &Path| format!("test:{}", path.file_name().unwrap().display());
    operation.decide(&mut speculation, &path, &uri_of)
}

fn positive(body: &str) -> String {
    function("one", "true", "@Int.result > 0", body)
}

fn propose(body: &str, force: bool) -> Decision {
    let operation =
        Operation::ProposeDraft { draft: Draft::Text(positive(body).into()), force: Force(force) };
    decide(&[("a.vera", &positive("1"))], operation).unwrap()
}

#[test]
fn a_draft_is_approved_only_if_it_keeps_the_proofs() {
    let kept = propose("2", false);
    assert_eq!(*kept.approved_edits[0].text, positive("2"));
    assert_eq!(to_value(&kept.assessment)["ok"], true);

    let broken = propose("0", false);
    assert_eq!(broken.approved_edits, []);
    let assessment = to_value(&broken.assessment);
    assert_eq!((&assessment["ok"], &assessment["diagnostics"]), (&json!(false), &json!(1)));
    let regression = json!({
        "uri": "test:a.vera", "fn": "one", "kind": "ensures", "expr": "@Int.result > 0",
        "line": 3, "column": 3, "line_before": 3, "column_before": 3,
        "status_before": "verified", "status_after": "violated",
    });
    assert_eq!(assessment["proof_delta"]["proof_regressions"], json!([regression]));
}

#[test]
fn a_new_assumption_closes_the_gate() {
    let decision = propose("assume(@Int.0 > 0); @Int.0", false);
    assert_eq!(decision.approved_edits, []);
    assert_eq!(to_value(&decision.assessment)["new_assumptions"][0]["expr"], "assume(@Int.0 > 0)");
}

#[test]
fn force_approves_a_refused_draft_and_hides_nothing() {
    let forced = propose("0", true);
    assert_eq!(*forced.approved_edits[0].text, positive("0"));
    assert_eq!(to_value(&forced.assessment), to_value(&propose("0", false).assessment));
}

#[test]
fn only_the_value_true_forces() {
    let force = |value: Value| serde_json::from_value::<Force>(value).unwrap();
    assert_eq!(force(json!(true)), Force(true));
    for value in [json!(false), json!("true"), json!(1), json!([true]), Value::Null] {
        assert_eq!(force(value), Force(false));
    }
}

#[test]
fn a_draft_that_is_only_tried_is_never_approved() {
    let operation = Operation::TryDraft { draft: Draft::Text(positive("2").into()) };
    let decision = decide(&[("a.vera", &positive("1"))], operation).unwrap();
    assert_eq!(decision.approved_edits, []);
    assert_eq!(to_value(&decision.assessment)["ok"], true);
}

#[test]
fn a_stronger_precondition_is_refused_if_a_caller_in_another_file_breaks() {
    let caller = format!("import a;\n{}", function("caller", "true", "true", "one(3)"));
    let files = [("a.vera", &*positive("1")), ("b.vera", &caller)];
    let strengthen = |function: &str, expression: &str| {
        let (function, expression) = (function.to_owned(), expression.to_owned());
        let kind = clause_kind("requires").unwrap();
        decide(&files, Operation::StrengthenContract { function, kind, expression })
    };
    let met = strengthen("one", "@Int.0 > 2").unwrap();
    assert!(met.approved_edits[0].text.contains("requires(@Int.0 > 2)"));

    let unmet = strengthen("one", "@Int.0 > 3").unwrap();
    assert_eq!(unmet.approved_edits, []);
    let delta = &to_value(&unmet.assessment)["proof_delta"];
    assert_eq!(delta["newly_undischarged"][0]["uri"], "test:b.vera");

    assert_eq!(strengthen("two", "true").err(), Some(EditError::NoSuchFunction("two".into())));
    assert_eq!(clause_kind("ensures").unwrap(), ClauseKind::Ensures);
    assert!(clause_kind("decreases").is_err());
}

#[test]
fn an_effect_reaches_the_callers_and_is_added_once() {
    let add_io = || Operation::AddEffect { function: "one".into(), effect: "IO".into() };
    let caller = format!("import a;\n{}", function("caller", "true", "true", "one(3)"));
    let first = decide(&[("a.vera", &positive("1")), ("b.vera", &caller)], add_io()).unwrap();
    assert_eq!(to_value(&first.assessment)["rewritten"], json!(["one", "b::caller"]));
    assert_eq!(first.approved_edits.len(), 2);

    let again = decide(&[("a.vera", &positive("1").replace("pure", "<IO>"))], add_io()).unwrap();
    assert_eq!(again.approved_edits, []);
    let nothing = json!({
        "ok": true, "passes_gate": true, "diagnostics": 0, "errors": [], "proof_delta": null,
        "rewritten": [],
    });
    assert_eq!(to_value(&again.assessment), nothing);
}

#[test]
fn a_draft_may_be_edits_or_one_function() {
    let file = format!("-- Kept.\n{}", positive("1"));
    let propose = |draft| {
        let decision =
            decide(&[("a.vera", &file)], Operation::ProposeDraft { draft, force: Force(false) })?;
        Ok::<_, EditError>(decision.approved_edits[0].text.to_string())
    };
    let replace =
        |old: &str| Draft::Edits(vec![Replacement { old: old.into(), new: "  2 }".into() }]);
    let expected = format!("-- Kept.\n{}", positive("2"));
    assert_eq!(propose(replace("  1 }")).unwrap(), expected);
    assert_eq!(propose(Draft::Function(positive("2"))).unwrap(), expected);
    assert!(propose(replace("@Int")).is_err(), "it occurs more than once");
    assert!(propose(replace("absent")).is_err());
}

#[test]
fn the_errors_of_a_draft_come_with_their_counterexamples() {
    let assessment = to_value(&propose("@Int.0 * @Int.0", false).assessment);
    assert_eq!(assessment["errors"][0]["error_code"], "E500");
    assert_eq!(assessment["errors"][0]["counterexample"]["inputs"], json!({ "@Int.0": "0" }));
    assert_eq!(assessment["passes_gate"], false);
}
