//! Lets a query stop waiting for a slow proof, without stopping the proof.
//!
//! A write waits for every query to end, so a query must not wait long for the solver. It unwinds
//! with the proof's ticket instead, leaving no memo, and is run again once the proof has ended.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::File;
use vera_smt::{Answer, Background, Batch, Budget, Problem, Ticket, Work};
use vera_verify::Subject;

use crate::sync::lock;

/// How long a proof may run before its query stops waiting.
const MAX_WAIT: Duration = Duration::from_millis(50);
/// A write waits this long for a query to notice it.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

type Tickets = FxHashMap<File, FxHashMap<Subject, Ticket>>;

#[derive(Clone)]
pub(crate) struct BackgroundProofs {
    pub(crate) background: Arc<Background>,
    /// The proof that each subject of each program last waited for. This keeps it running.
    tickets: Arc<Mutex<Tickets>>,
    /// Set on the handles whose queries unwind; the others wait for the solver.
    pub(crate) batch: Option<Batch>,
}

impl BackgroundProofs {
    pub(crate) fn new(background: Arc<Background>) -> Self {
        Self { background, tickets: Arc::default(), batch: None }
    }

    /// Unwinds to [`BackgroundProofs::attempt`] unless the answer comes soon.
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
            // A proof that has not started is queued behind others, so its answer is not near.
            let is_answer_near = ticket.running_for().is_some_and(|age| age < MAX_WAIT);
            if cancelled() || !is_answer_near {
                tracing::debug!("leaving a proof to run in the background");
                resume_unwind(Box::new(ticket));
            }
            self.background.wait(POLL_INTERVAL, || ticket.result().is_some());
        }
    }

    /// The result of `work` on `subject`, or the proof that it waits for. Whichever proof the
    /// subject waited for before is let go.
    pub(crate) fn attempt<T>(
        &self,
        program: File,
        subject: Subject,
        work: impl FnOnce() -> T,
    ) -> Result<T, Ticket> {
        let result = catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
            *payload.downcast::<Ticket>().unwrap_or_else(|other| resume_unwind(other))
        });
        let mut tickets = self.tickets();
        let tickets = tickets.entry(program).or_default();
        match &result {
            Ok(_) => tickets.remove(&subject),
            Err(ticket) => tickets.insert(subject, ticket.clone()),
        };
        result
    }

    /// Lets go of the proofs of subjects that `program` no longer has.
    pub(crate) fn keep_only(&self, program: File, subjects: &FxHashSet<Subject>) {
        if let Some(tickets) = self.tickets().get_mut(&program) {
            tickets.retain(|subject, _| subjects.contains(subject));
        }
    }

    /// Lets go of the proofs of the programs that `is_closed` picks.
    pub(crate) fn release(&self, is_closed: impl Fn(File) -> bool) {
        self.tickets().retain(|&program, _| !is_closed(program));
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.tickets().values().flat_map(|tickets| tickets.values()).any(|it| it.result().is_none())
    }

    fn tickets(&self) -> MutexGuard<'_, Tickets> {
        lock(&self.tickets)
    }
}
