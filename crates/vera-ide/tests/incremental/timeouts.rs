use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use vera_ide::{Host, Status};
use vera_smt::{Abort, Backend, Budget, Outcome, Problem, Prover, Z3Backend};

use crate::fixture::{LIBRARY, MAIN, Project, counting, function};

/// Runs out of time for as long as it is told to.
struct Overloaded {
    slow: Arc<AtomicBool>,
    z3: Z3Backend,
}

impl Backend for Overloaded {
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        match self.slow.load(Ordering::SeqCst) {
            true => vec![Outcome::Aborted(Abort::Deadline); goals.len()],
            false => self.z3.decide(problem, goals, budget, cancelled),
        }
    }
}

#[test]
fn a_timeout_is_retried_and_its_dependents_see_the_later_proof() {
    let slow = Arc::new(AtomicBool::new(true));
    let backend = Overloaded { slow: slow.clone(), z3: Z3Backend::new(NonZeroUsize::MIN) };
    let host = Host::with_prover(counting(), Arc::new(Prover::with_backend(backend)));
    let text = function("f(@Int -> @Int)", "true", "@Int.result >= 10", "max(@Int.0, 10)");
    let mut project = Project::on(host, &[(MAIN, &text)]);
    assert_eq!(project.verify(MAIN).count(Status::Timeout), 1);

    project.host.retry_timeouts();
    let again = project.verify(MAIN);
    assert_eq!((again.solved(), again.count(Status::Timeout)), (1, 1));

    slow.store(false, Ordering::SeqCst);
    let proved = project.edit(LIBRARY, "-- An edit that the main file does not read.");
    assert_eq!((proved.count(Status::Timeout), proved.count(Status::Verified)), (0, 2));
    assert_eq!(proved.executions.of("obligations"), 0);
}
