//! Finds the clauses that a module's private functions need for its claims to be proved.
//!
//! | Step | Modules |
//! |---|---|
//! | Read what the module says and does, as terms over parameters | `program`, `read`, `term`, `print` |
//! | Run it, and keep the arguments and results of each helper | `samples` |
//! | [`propose`] clauses from its claims and its code, and from the numbers in the samples | `templates`, `variants`, `arithmetic` |
//! | [`select`] those that hold of every sample, and among them those that the proof needs | `filter`, `search` |
//!
//! Between the last two steps the caller has the checker type each proposal, as the contract of a function
//! of its own. Nothing here is trusted: the caller verifies what is selected before it offers it.
//!
//! `VERA_LOG=vera_infer=debug` logs the candidates that survive the runs, and each step of the search.

mod arithmetic;
mod filter;
mod measures;
mod print;
mod program;
mod read;
mod samples;
mod search;
mod templates;
mod term;
mod variants;

use itertools::Itertools;
use vera_hir::{FunctionId, Module};
use vera_verify::Db;

pub use crate::measures::{is_measure_proved, measure_falls, measures};
use crate::program::Program;
use crate::samples::Samples;

/// How many clauses are proposed for one function, the likeliest first.
const MAX_PROPOSALS: usize = 1_500;

/// A clause that a function might have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Proposal {
    /// An `ensures`, or else a `requires`.
    pub is_postcondition: bool,
    /// As it would be written in that function's contract. It may not type-check.
    pub condition: String,
    /// Whether it only compares numbers, so that it can share a clause with its like.
    pub is_arithmetic: bool,
}

/// A proposal that has been given to the checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The function that it is for.
    pub function: FunctionId,
    /// A function with the same signature, whose contract is that one clause.
    pub holder: FunctionId,
    /// As in its [`Proposal`].
    pub is_arithmetic: bool,
}

/// The proposals for each helper, or only for those that are `wanted`. Those of one function are in the order
/// in which they would be written. The module must be well typed.
pub fn propose(
    db: &dyn Db,
    module: Module,
    wanted: &dyn Fn(FunctionId) -> bool,
) -> Vec<(FunctionId, Vec<Proposal>)> {
    let _span = tracing::debug_span!("propose").entered();
    let program = Program::read(db, module);
    let (samples, _) = Samples::collect(db, &program);
    let helpers = program.helpers().filter(|it| wanted(it.id) && !samples.of(it.id).is_empty());
    let proposals = helpers.map(|helper| {
        let numbers = arithmetic::relations(&program, helper, samples.of(helper.id));
        let others = templates::clauses(&program, helper);
        let terms = numbers
            .into_iter()
            .map(|it| (it, true))
            .chain(others.into_iter().map(|it| (it, false)));
        let proposals = terms.filter_map(|(term, is_arithmetic)| {
            let is_postcondition = term.reads_result();
            let condition = print::clause(db, helper, &term)
                .filter(|_| is_postcondition || helper.may_be_narrowed)?;
            Some(Proposal { is_postcondition, condition, is_arithmetic })
        });
        (helper.id, proposals.unique_by(|it| it.condition.clone()).take(MAX_PROPOSALS).collect())
    });
    proposals.collect()
}

/// The positions, in order, of the fewest `candidates` that prove the most of the module's goals. The
/// module is as for [`propose`], with the holders added.
pub fn select(db: &dyn Db, module: Module, candidates: &[Candidate]) -> Vec<usize> {
    let _span = tracing::debug_span!("select").entered();
    let holders = candidates.iter().map(|it| it.holder).collect();
    let program = Program::read_without(db, module, &holders);
    let (samples, evaluator) = Samples::collect(db, &program);
    let plausible = filter::plausible(db, evaluator, candidates, &samples);
    search::needed(db, &program, candidates, plausible)
}

/// Whether [`propose`] could have anything for `function`, or for a helper that it calls. It is quick.
pub fn may_help(db: &dyn Db, function: FunctionId) -> bool {
    let program = Program::read(db, function.module(db));
    program
        .helpers()
        .any(|it| !it.has_postcondition && (it.id == function || program.reaches(function, it.id)))
}
