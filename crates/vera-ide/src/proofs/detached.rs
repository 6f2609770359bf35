//! Lets a query give up on a slow proof without stopping it.
//!
//! A write waits for every query to end, so none can sit out a long proof. The query unwinds with
//! the proof's ticket instead, leaving no memo, and is asked again once the proof has ended.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::File;
use vera_smt::{Answer, Background, Batch, Budget, Problem, Ticket, Work};
use vera_verify::Subject;

/// How long a proof may run before its query gives up.
const PATIENCE: Duration = Duration::from_millis(50);
/// A write waits this long for a query to notice it.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

type Wanted = FxHashMap<File, FxHashMap<Subject, Ticket>>;

#[derive(Clone)]
pub(crate) struct Detached {
    pub(crate) background: Arc<Background>,
    /// The proof that each subject of each program last waited for. This keeps it running.
    wanted: Arc<Mutex<Wanted>>,
    /// Set on the handles whose queries give up; the others wait for the solver.
    pub(crate) batch: Option<Batch>,
}

impl Detached {
    pub(crate) fn new(background: Arc<Background>) -> Self {
        Self { background, wanted: Arc::default(), batch: None }
    }

    /// Unwinds to [`Detached::attempt`] unless the answer comes soon.
    pub(crate) fn solve(
        &self,
        batch: Batch,
        problem: &Arc<Problem>,
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> (Answer, Work) {
        let ticket = self.background.submit(batch, problem, budget);
        loop {
            if let Some(result) = ticket.result() {
                return result.clone();
            }
            if cancelled() || ticket.running_for().is_none_or(|age| age >= PATIENCE) {
                resume_unwind(Box::new(ticket));
            }
            self.background.wait(POLL_INTERVAL, || ticket.result().is_some());
        }
    }

    /// The result of `work` on `subject`, or the proof that it waits for. Whichever proof the
    /// subject waited for before is let go.
    pub(super) fn attempt<T>(
        &self,
        program: File,
        subject: Subject,
        work: impl FnOnce() -> T,
    ) -> Result<T, Ticket> {
        let result = catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
            *payload.downcast::<Ticket>().unwrap_or_else(|other| resume_unwind(other))
        });
        let mut wanted = self.wanted();
        let wanted = wanted.entry(program).or_default();
        match &result {
            Ok(_) => wanted.remove(&subject),
            Err(ticket) => wanted.insert(subject, ticket.clone()),
        };
        result
    }

    /// Lets go of the proofs of subjects that `program` no longer has.
    pub(super) fn keep_only(&self, program: File, subjects: &FxHashSet<Subject>) {
        if let Some(wanted) = self.wanted().get_mut(&program) {
            wanted.retain(|subject, _| subjects.contains(subject));
        }
    }

    /// Lets go of the proofs of the programs that `is_closed` picks.
    pub(crate) fn release(&self, is_closed: impl Fn(File) -> bool) {
        self.wanted().retain(|&program, _| !is_closed(program));
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.wanted().values().flat_map(|wanted| wanted.values()).any(|it| it.result().is_none())
    }

    fn wanted(&self) -> MutexGuard<'_, Wanted> {
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
