//! Both syntaxes of separation logic give located errors or problems that can be printed and
//! prepared for solving, and nothing that is proved has a countermodel.

use std::cell::Cell;

use vera_sep::{
    Document, EntailmentAnswer, EntailmentProblem, EntailmentVerdict, InputError, InputErrorKind,
    Resources, Script, UnknownReason, find_countermodel, solve,
};
use vera_smt::{Backend, Budget, Outcome, Prover};

/// How many of an input's problems are looked at, counting from the last.
const MAX_PROBLEMS: usize = 3;
/// A search polls for cancellation every so many steps, which unlike the clock ignores the load.
const PROOF_POLLS: u32 = 12;
const COUNTERMODEL_POLLS: u32 = 3;
const STACK_BYTES: usize = 32 << 20;

/// Stands in for Z3, whose answers take far longer than a whole run of a target.
struct Undecided;

impl Backend for Undecided {
    fn decide(
        &self,
        _: &vera_smt::Problem,
        goals: &[usize],
        _: Budget,
        _: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        vec![Outcome::Unknown; goals.len()]
    }
}

pub(crate) fn check_document(text: &str) {
    match Document::parse_query(text) {
        Ok(query) => check_printing("", &query),
        Err(error) => assert_is_located(text, &error),
    }
    let parsed = Document::parse(text);
    match &parsed {
        Ok(document) => check_printing(text, document),
        Err(errors) => errors.iter().for_each(|error| assert_is_located(text, error)),
    }
    if let Some(saved) = crate::as_saved_on_windows(text) {
        let [saved, clean] = [Document::parse(&saved), parsed].map(|it| Some(problems(&it.ok()?)));
        assert_eq!(saved, clean);
    }
}

pub(crate) fn check_script(text: &str) {
    match Script::parse(text) {
        Ok(script) => {
            for (range, problem) in script.problems().take(MAX_PROBLEMS) {
                assert!(text[range].contains("check-sat"));
                assert!(problem.to_string().contains("|-"));
                prepare(&problem);
            }
        }
        Err(error) => assert_is_located(text, &error),
    }
}

pub(crate) fn check_proofs(text: &str) {
    let Ok(document) = Document::parse(text) else { return };
    let audit = || {
        for problem in problems(&document) {
            if let EntailmentVerdict::Valid(proof) = briefly(solve, &problem, PROOF_POLLS) {
                let search = briefly(find_countermodel, &problem, COUNTERMODEL_POLLS);
                assert!(!matches!(search, EntailmentVerdict::Invalid(_)), "{proof:?}\n{search:?}");
            }
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, audit).unwrap();
    });
}

/// Each problem, once printed, reads back among the same predicates with the same connectives.
fn check_printing(predicates: &str, document: &Document) {
    for problem in problems(document) {
        prepare(&problem);
        let printed = problem.to_string();
        let separator = if Document::parse(&format!("{predicates}\n;")).is_ok() { ";" } else { "" };
        match Document::parse(&format!("{predicates}\n{separator} check {printed};")) {
            Ok(again) => assert_eq!(outline(&problems(&again)[0].to_string()), outline(&printed)),
            // An implication is printed with more parentheses, and a term may move to the side on
            // which it no longer fits.
            Err(errors) => assert!(
                matches!(errors[0].kind, InputErrorKind::TooDeep | InputErrorKind::Overflow),
                "{printed}: {errors:?}"
            ),
        }
    }
}

/// Without the terms, whose order follows the first use of each variable.
fn outline(formula: &str) -> String {
    formula.chars().filter(|&c| "|&*!=<>(),.".contains(c)).collect()
}

/// The last first, each without lemmas.
fn problems(document: &Document) -> Vec<EntailmentProblem> {
    let mut problems = Vec::new();
    document.solve_each(|_, problem| {
        problems.push(problem);
        EntailmentAnswer {
            verdict: EntailmentVerdict::Unknown(UnknownReason::Inconclusive),
            ever_aborted: false,
        }
    });
    problems.into_iter().rev().take(MAX_PROBLEMS).collect()
}

/// With no budget, the prover builds its normal forms and then gives up.
fn prepare(problem: &EntailmentProblem) {
    let (prover, budget) = (&Prover::with_backend(Undecided), Budget::from_timeout_ms(0));
    solve(problem, Resources { prover, budget, cancelled: &|| false });
}

fn briefly(
    search: fn(&EntailmentProblem, Resources) -> EntailmentAnswer,
    problem: &EntailmentProblem,
    polls: u32,
) -> EntailmentVerdict {
    let (prover, count) = (&Prover::with_backend(Undecided), Cell::new(0));
    let cancelled = &|| count.replace(count.get() + 1) >= polls;
    search(problem, Resources { prover, budget: Budget::default(), cancelled }).verdict
}

fn assert_is_located(text: &str, error: &InputError) {
    assert!(text.get(error.range.clone()).is_some(), "{error:?}");
}
