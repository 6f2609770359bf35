//! Whichever question the solver fails on, the command fails, and the next one asks again.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use vera_ide::{Diagnostic, FileEdit, Host, Options, Status, TestOptions, Testing};
use vera_smt::{Abort, Backend, Budget, Outcome, Problem, Prover, Z3Backend};

use crate::fixture::{LIBRARY, MAIN, Project, function};

/// Aborts the problems that `is_struck` picks by their turn, and counts them all.
struct Faulty {
    is_struck: Box<dyn Fn(usize) -> bool + Send + Sync>,
    abort: Abort,
    asked: Arc<AtomicUsize>,
    z3: Z3Backend,
}

impl Backend for Faulty {
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        match (self.is_struck)(self.asked.fetch_add(1, Ordering::SeqCst)) {
            true => vec![Outcome::Aborted(self.abort.clone()); goals.len()],
            false => self.z3.decide(problem, goals, budget, cancelled),
        }
    }
}

fn crash() -> Abort {
    Abort::Failed("staged".to_owned())
}

/// The project, and the count of the problems that reach its solver.
fn faulty(
    files: &[(&'static str, &str)],
    abort: Abort,
    is_struck: impl Fn(usize) -> bool + Send + Sync + 'static,
) -> (Project, Arc<AtomicUsize>) {
    let asked = Arc::new(AtomicUsize::new(0));
    let z3 = Z3Backend::new(NonZeroUsize::MIN);
    let backend = Faulty { is_struck: Box::new(is_struck), abort, asked: asked.clone(), z3 };
    let mut options = Options::default();
    options.jobs = NonZeroUsize::MIN;
    let host = Host::with_prover(options, Arc::new(Prover::with_backend(backend)));
    (Project::on(host, files), asked)
}

/// Runs a command that succeeds, and then again with each of its problems failing in turn.
#[track_caller]
fn assert_each_failure_shows(
    files: &[(&'static str, &str)],
    problems: usize,
    errors: impl Fn(&Project) -> Vec<Diagnostic>,
) {
    let (sound, asked) = faulty(files, crash(), |_| false);
    assert_eq!(errors(&sound), []);
    let asked = asked.load(Ordering::SeqCst);
    assert!(asked >= problems, "only {asked} problems reach the solver");
    for struck in 0..asked {
        let (mut project, _) = faulty(files, crash(), move |turn| turn == struck);
        let found = errors(&project);
        let names_it =
            |it: &Diagnostic| it.code == Some("E571") && it.description.contains("staged");
        assert!(!found.is_empty() && found.iter().all(names_it), "problem {struck}: {found:?}");
        project.host.retry_timeouts();
        assert_eq!(errors(&project), [], "problem {struck}");
    }
}

fn verify(project: &Project) -> Vec<Diagnostic> {
    project.verify(MAIN).report.errors().cloned().collect()
}

const SUM: &str = "\
public fn sum(@Nat -> @Int) requires(true) ensures(true) decreases(@Nat.0) effects(pure)
{ if @Nat.0 == 0 then { 0 } else { sum(@Nat.0 - 1) + 1 } }
";

/// True, but only a model that no run confirms is found for it.
fn unproved() -> String {
    function("f(@Ordering -> @Int)", "true", "@Int.result > 0", "string_length(show(@Ordering.0))")
}

#[test]
fn a_failure_on_a_measure_is_an_error() {
    assert_each_failure_shows(&[(MAIN, SUM)], 2, verify);
}

#[test]
fn a_failure_on_the_termination_of_a_definition_is_an_error_of_its_user() {
    let text = SUM.to_owned()
        + &function("f(@Nat -> @Int)", "@Nat.0 == 1", "@Int.result == sum(@Nat.0)", "1");
    assert_each_failure_shows(&[(MAIN, &text)], 1, |project| {
        project.host.snapshot().verify_function(MAIN, "f").unwrap().errors().cloned().collect()
    });
}

#[test]
fn a_failure_on_the_premises_is_an_error() {
    let text = function("f(@Int -> @Int)", "@Int.0 * @Int.0 == 49", "true", "0");
    assert_each_failure_shows(&[(MAIN, &text)], 2, verify);
}

#[test]
fn a_failure_in_the_search_for_a_counterexample_is_an_error() {
    assert_each_failure_shows(&[(MAIN, &unproved())], 2, verify);
}

#[test]
fn why_fails_with_the_solver() {
    let text = SUM.to_owned() + &function("f(-> @Int)", "true", "true", "sum(2)");
    assert_each_failure_shows(&[(MAIN, &text)], 2, |project| {
        let why = project.host.snapshot().why(MAIN, "f", &[]).unwrap();
        why.err().map(|report| report.diagnostics).unwrap_or_default()
    });
}

#[test]
fn test_fails_if_the_solver_cannot_give_it_inputs() {
    let text = function("f(@Int -> @Int)", "@Int.0 * 3 == 370368", "@Int.result > 0", "@Int.0");
    let mut options = TestOptions::default();
    options.distrust = true;
    assert_each_failure_shows(&[(MAIN, &text)], 2, |project| {
        match project.host.snapshot().test(MAIN, &options).unwrap() {
            Testing::Done(report) => report.diagnostics,
            refused => panic!("{refused:?}"),
        }
    });
}

#[test]
fn the_gate_refuses_an_edit_whose_caller_fails_both_before_and_after_it() {
    let library = |limit| function("f(@Int -> @Int)", limit, "true", "0");
    let caller = "import library;\n".to_owned()
        + &function("g(@Int -> @Int)", "@Int.0 > 5", "true", "f(@Int.0)");
    let files = [(MAIN, caller.as_str()), (LIBRARY, &library("@Int.0 > 0"))];
    let errors_in_caller = |is_dead| {
        let (project, _) = faulty(&files, crash(), move |_| is_dead);
        let mut speculation = project.host.snapshot().speculate().unwrap();
        speculation.set_workspace(vec![MAIN.into()]);
        let text = library("@Int.0 > 0") + "-- A comment.\n";
        let edit = FileEdit { path: LIBRARY.into(), text: text.into() };
        let errors = speculation.assess(LIBRARY, &[edit]).unwrap().errors;
        errors.iter().filter(|error| error.description.contains("'g'")).count()
    };
    assert_eq!((errors_in_caller(false), errors_in_caller(true)), (0, 1));
}

#[test]
fn a_timeout_of_any_kind_has_a_warning_at_its_place() {
    let body = "[1, 2][@Int.0] + 1 / @Int.1 + (@Nat.0 - @Nat.1) + floor(@Float64.0)";
    let head = "f(@Int, @Int, @Nat, @Nat, @Float64 -> @Nat)";
    let requires = "@Int.0 * 3 == 3 && @Int.1 * 3 == 370368 && @Nat.0 > @Nat.1";
    let text = SUM.to_owned() + &function(head, requires, "@Nat.result >= 1", body);
    for abort in [Abort::Deadline, Abort::MemoryCap] {
        let report = faulty(&[(MAIN, &text)], abort, |_| true).0.verify(MAIN).report;
        let obligations = report.verification.iter().flat_map(|it| &it.obligations);
        let timeouts = Vec::from_iter(obligations.filter(|it| it.status == Status::Timeout));
        let kinds = Vec::from_iter(timeouts.iter().map(|it| it.kind.as_str()));
        for kind in ["decreases", "nat_sub", "div_zero", "index_bounds", "int_overflow"] {
            assert!(kinds.contains(&kind), "no {kind} in {kinds:?}");
        }
        for timeout in timeouts {
            let names_it = |warning: &Diagnostic| {
                warning.location.as_ref() == Some(&timeout.location)
                    && warning.description.contains(&timeout.description)
                    && warning.description.contains("the solver ran out of")
            };
            assert!(report.warnings().any(names_it), "{timeout:?}");
        }
    }
}

#[test]
fn a_deadline_in_the_search_for_a_counterexample_is_a_timeout() {
    let timeouts = |first_struck| {
        let is_struck = move |turn| turn >= first_struck;
        faulty(&[(MAIN, &unproved())], Abort::Deadline, is_struck)
            .0
            .verify(MAIN)
            .count(Status::Timeout)
    };
    assert_eq!((timeouts(1), timeouts(usize::MAX)), (1, 0));
}
