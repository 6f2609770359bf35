//! What the prover remembers, shown by what did not run.

use std::sync::Mutex;

use vera_smt::*;

use crate::builder::Builder;
use crate::{ONE, shapes, solve_on};

/// Aborts the first goal of its first call.
struct Unlucky {
    inner: Z3Backend,
    abort: Mutex<Option<Abort>>,
}

impl Backend for Unlucky {
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        let mut outcomes = self.inner.decide(problem, goals, budget, cancelled);
        if let Some(abort) = self.abort.lock().unwrap().take() {
            outcomes[0] = Outcome::Aborted(abort);
        }
        outcomes
    }

    fn stats(&self) -> Stats {
        self.inner.stats()
    }
}

#[test]
fn an_answer_is_remembered_by_problem_and_budget() {
    let prover = Prover::new(ONE);
    let solved_after = |n, timeout_ms| {
        let budget = Budget::from_timeout_ms(timeout_ms);
        let answer = prover.solve(&shapes::small_function(n), budget, &|| false);
        assert_eq!(answer, Answer { outcomes: vec![Outcome::Proved; 5], ever_aborted: false });
        prover.stats().problems
    };
    assert_eq!(solved_after(1, 20_000), 1);
    assert_eq!(solved_after(1, 20_000), 1);
    assert_eq!(solved_after(2, 20_000), 2);
    assert_eq!(solved_after(1, u64::MAX), 3);
}

#[test]
fn giving_up_is_remembered() {
    let b = Builder::default();
    b.ask(shapes::cubes(&b), None, Effort::Modest, &[]);
    let prover = Prover::new(ONE);
    for _ in 0..2 {
        assert_eq!(solve_on(&prover, &b.problem()), [Outcome::Unknown]);
        assert_eq!(prover.stats().problems, 1);
    }
}

#[test]
fn only_the_aborted_goal_is_retried_and_a_timeout_or_a_failure_is_never_forgotten() {
    for abort in [Abort::Deadline, Abort::Cancelled, Abort::Failed("staged".to_owned())] {
        let backend = Unlucky { inner: Z3Backend::new(ONE), abort: Some(abort.clone()).into() };
        let prover = Prover::with_backend(backend);
        let solve = |n| prover.solve(&shapes::small_function(n), Budget::default(), &|| false);

        // Whoever cancels a proof drops its answer, so no later answer has to correct it.
        let ever_aborted = abort != Abort::Cancelled;
        let first = solve(1);
        assert_eq!(first.outcomes[..2], [Outcome::Aborted(abort), Outcome::Proved]);
        assert!(first.ever_aborted);
        for _ in 0..2 {
            assert_eq!(solve(1), Answer { outcomes: vec![Outcome::Proved; 5], ever_aborted });
            assert_eq!(prover.stats().warm_goals, 5 + 1);
        }
        assert!(!solve(2).ever_aborted);
    }
}

#[test]
fn a_real_deadline_is_not_remembered() {
    let prover = Prover::new(ONE);
    for attempt in 1..=2 {
        let answer =
            prover.solve(&shapes::small_function(1), Budget::from_timeout_ms(0), &|| false);
        assert_eq!(answer.outcomes, vec![Outcome::Aborted(Abort::Deadline); 5]);
        assert!(answer.ever_aborted);
        assert_eq!(prover.stats().problems, attempt);
    }
}

#[test]
fn an_abort_is_not_stored_and_the_other_goals_are() {
    let folder = tempfile::tempdir().unwrap();
    let run = |mode, abort: Option<Abort>| {
        let backend = Unlucky { inner: Z3Backend::new(ONE), abort: abort.into() };
        let store = Store::new(CacheOptions::new(mode, folder.path()));
        let prover = Prover::with_backend(backend).with_store(store);
        let work = prover.solve_counted(&shapes::small_function(1), Budget::default(), &|| false).1;
        assert_eq!(work.audit, Audit::Passed);
        (work.solved, work.replayed)
    };
    assert_eq!(run(CacheMode::Use, Some(Abort::Deadline)), (5, 0));
    assert_eq!(run(CacheMode::Use, Some(Abort::Failed("staged".to_owned()))), (1, 4));
    assert_eq!(run(CacheMode::Use, None), (1, 4));
    assert_eq!(run(CacheMode::Use, None), (0, 5));
    assert_eq!(run(CacheMode::Verify, Some(Abort::Deadline)), (5, 0));
    assert_eq!(run(CacheMode::Verify, None), (5, 0));
}
