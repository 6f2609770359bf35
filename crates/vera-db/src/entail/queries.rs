//! The queries from the text of a `.sl` file to its answers.
//!
//! A question holds one claim with the predicates and lemmas that it reaches, and no position. So
//! an edit asks again only about the claims that it can affect.

use std::panic::AssertUnwindSafe;

use vera_diagnostics::text_of;
use vera_hir::File;
use vera_sep::{
    Document, EntailmentAnswer, EntailmentProblem, InputError, Resources, SOURCE_DIGEST,
};
use vera_smt::{Audit, Digest};
use vera_verify::Db;

#[salsa::tracked]
pub(super) fn entailment_document(db: &dyn Db, file: File) -> Result<Document, Vec<InputError>> {
    Document::parse(text_of(db, file))
}

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX)]
pub(super) struct EntailmentQuery {
    problem: EntailmentProblem,
    wants_frame: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Solved {
    pub(super) answer: EntailmentAnswer,
    pub(super) frame: Option<String>,
    /// Whether the store held another answer, which an audit has now replaced.
    pub(super) is_disputed: bool,
}

#[salsa::tracked]
pub(super) fn solve_entailment(db: &dyn Db, query: EntailmentQuery) -> Solved {
    let _span = tracing::debug_span!("solve_entailment").entered();
    let (problem, wants_frame) = (query.problem(db), *query.wants_frame(db));
    let (prover, budget) = (db.prover(), db.settings().budget(db));
    let asked = (SOURCE_DIGEST, budget.timeout_ms(), wants_frame, problem);
    let key = Digest::new("entailment", &asked);
    if let Some((frame, verdict)) = prover.store().get(&key) {
        return Solved {
            answer: EntailmentAnswer { verdict, ever_aborted: false },
            frame,
            is_disputed: false,
        };
    }
    let cancelled =
        || salsa::Cancelled::catch(AssertUnwindSafe(|| db.unwind_if_revision_cancelled())).is_err();
    let resources = Resources { prover, budget, cancelled: &cancelled };
    let (frame, answer) = if wants_frame {
        vera_sep::infer_frame(problem, resources)
    } else {
        (None, vera_sep::solve(problem, resources))
    };
    db.unwind_if_revision_cancelled();
    // No query depends on this one, so a retry that succeeds need not report the read again.
    if answer.ever_aborted {
        db.report_untracked_read();
        return Solved { answer, frame, is_disputed: false };
    }
    let audit = prover.store().put(&key, &(frame.clone(), answer.verdict.clone()));
    Solved { answer, frame, is_disputed: audit == Audit::Differed }
}
