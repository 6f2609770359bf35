//! What comes with an answer.

use vera_sep::{Document, EntailmentVerdict, Resources, UnknownReason, infer_frame, solve};
use vera_smt::Budget;

use crate::{AMPLE, last_problem, query, verdict, with_resources};

fn frame(text: &str) -> Option<String> {
    with_resources(AMPLE, |resources| infer_frame(&query(text), resources).0)
}

#[test]
fn a_cyclic_proof_names_the_step_that_it_returns_to() {
    let EntailmentVerdict::Valid(proof) = verdict(&query("ls(x, y) * list(y) |- list(x)")) else {
        panic!()
    };
    assert_eq!(proof.steps[0].goal, "ls(x, y) * list(y) |- list(x)");
    assert_eq!(proof.steps[0].reason, "unfold ls(x, y) on the left");
    assert!(proof.to_string().contains("apply step 1 to a smaller heap, by induction"), "{proof}");
}

#[test]
fn a_countermodel_is_a_heap_and_a_picture() {
    let EntailmentVerdict::Invalid(model) = verdict(&query("x |-> x |- ls(x, x)")) else {
        panic!()
    };
    assert_eq!((model.heap_text(), model.variables_text()), ("1 |-> 1".into(), "x = 1".into()));
    assert!(model.to_dot().contains("\"cell 1\":f0 -> \"cell 1\":address;"));
}

#[test]
fn affine_lets_only_the_left_side_have_more() {
    assert_eq!(verdict(&query("x |-> 5 * list(y) |- x |-> 5").affine()).as_str(), "valid");
    assert_eq!(verdict(&query("x |-> 5 |- x |-> 5 * y |-> 3").affine()).as_str(), "invalid");
}

#[test]
fn the_frame_is_what_is_left() {
    assert_eq!(frame("x |-> y * list(y) * tree(t) |- list(x)").unwrap(), "tree(t)");
    assert_eq!(frame("list(x) |- list(x)").unwrap(), "emp");
    assert_eq!(frame("list(x) & x != nil |- exists y. x |-> y").unwrap(), "exists v1. list(v1)");
    assert_eq!(frame("ls(x, y) * list(y) * z |-> x |- list(x)").unwrap(), "z |-> x");
    assert_eq!(frame("list(x) |- exists y. x |-> y"), None);
}

#[test]
fn only_a_proved_lemma_is_handed_on() {
    let last = |lemma: &str| {
        let document = Document::parse(&format!("{lemma} check ls(x, nil) |- list(x)")).unwrap();
        let mut last = None;
        with_resources(AMPLE, |resources| {
            document.solve_each(|_, problem| solve(last.insert(problem), resources))
        });
        last.unwrap()
    };
    assert_eq!(last("lemma wrong: list(x) |- emp;"), last(""));
    let EntailmentVerdict::Valid(proof) = verdict(&last("lemma end: ls(y, nil) |- list(y);"))
    else {
        panic!()
    };
    assert_eq!(proof.steps[0].reason, "apply the lemma end");
}

#[test]
fn a_search_that_is_cut_short_is_unknown() {
    // True, but no cell is ever used, so induction on the heap cannot show it.
    let source = "pred a(n) := n = 0 & emp | a(n - 3); pred b(n) := n = 0 & emp | b(n - 3); check a(n) |- b(n)";
    let problem = last_problem(&Document::parse(source).unwrap());
    let short = with_resources(Budget::from_timeout_ms(20), |resources| solve(&problem, resources));
    assert_eq!(short.verdict.as_str(), "unknown");
    let cancelled =
        with_resources(AMPLE, |it| solve(&problem, Resources { cancelled: &|| true, ..it }));
    assert_eq!(
        (cancelled.verdict, cancelled.ever_aborted),
        (EntailmentVerdict::Unknown(UnknownReason::Timeout), true)
    );
}

#[test]
fn overflow_is_unknown() {
    let problem = query("x = 9223372036854775807 & y = x + x |- y < 0");
    assert_eq!(verdict(&problem), EntailmentVerdict::Unknown(UnknownReason::Overflow));
}
