//! The library, through its public interface.

mod brute_force;
mod evidence;
mod examples;
mod input;

use std::num::NonZeroUsize;

use vera_sep::{Document, EntailmentProblem, EntailmentVerdict, Resources};
use vera_smt::{Budget, Prover};

/// The clock is far off, so only steps end a search.
const AMPLE: Budget = Budget::from_timeout_ms(120_000);

/// Runs `work` on a stack as large as the library asks for.
fn with_resources<T: Send>(budget: Budget, work: impl FnOnce(Resources) -> T + Send) -> T {
    let prover = Prover::new(NonZeroUsize::MIN);
    std::thread::scope(|scope| {
        let run = || work(Resources { prover: &prover, budget, cancelled: &|| false });
        let thread = std::thread::Builder::new().stack_size(32 << 20);
        thread.spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

/// The problem of a document's last claim, with no lemma.
fn last_problem(document: &Document) -> EntailmentProblem {
    let mut last = None;
    document.solve_each(|_, problem| {
        last = Some(problem);
        vera_sep::EntailmentAnswer {
            verdict: EntailmentVerdict::Unknown(vera_sep::UnknownReason::Inconclusive),
            ever_aborted: false,
        }
    });
    last.unwrap()
}

fn query(text: &str) -> EntailmentProblem {
    last_problem(&Document::parse_query(text).unwrap())
}

fn verdict(problem: &EntailmentProblem) -> EntailmentVerdict {
    with_resources(AMPLE, |resources| vera_sep::solve(problem, resources).verdict)
}
