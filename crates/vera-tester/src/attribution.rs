//! Finds what the verifier said of a check that failed.

use vera_diagnostics::text::one_line;
use vera_diagnostics::verify::obligation;
use vera_diagnostics::{locate, qualified_name};
use vera_eval::{Evaluation, Rejection, Stop};
use vera_hir::{FunctionId, Module};
use vera_verify::{CheckVerdict, Db, ProofStatus, Subject};

use crate::report::Attribution;
use crate::runner::{Input, Runner};

pub(crate) fn attribute(
    runner: &mut Runner<'_>,
    module: Module,
    input: &Input,
    outcome: &Evaluation,
) -> Attribution {
    let db = runner.db;
    let Err(Stop::Failed(failure)) = &outcome.result else { return Attribution::NoCheck };
    let owner = failure.site.part.function();
    let predicates =
        vera_verify::subjects(db, module).iter().filter(|it| it.function(db).is_none());
    let subjects =
        owner.map(|it| Subject::of_function(db, it)).into_iter().chain(predicates.copied());
    let verdicts = subjects.flat_map(|subject| &vera_verify::report(db, module, subject).verdicts);
    let matching: Vec<&CheckVerdict> = verdicts.filter(|it| it.is_failed_by(failure)).collect();
    let name = owner.map(|function| qualified_name(db, function));
    let located = |verdict: &CheckVerdict| obligation(db, verdict, &name).map(Box::new);

    // One check can raise several obligations, and any of them may be the one that failed.
    if let Some(unproved) = matching.iter().find(|it| it.status != ProofStatus::Verified) {
        return located(unproved).map_or(Attribution::Unknown, Attribution::Unproved);
    }
    match runner.run_checking_assumptions(input).result {
        Err(Stop::Rejected(Rejection::Assumption(site))) => locate(db, site)
            .map_or(Attribution::Unknown, |at| {
                Attribution::Assumed(one_line(at.text()), at.start.line)
            }),
        Err(Stop::Failed(again))
            if again.site == failure.site && is_covered(runner, module, owner, outcome) =>
        {
            let proved = matching.first().and_then(|verdict| located(verdict));
            proved.map_or(Attribution::Unknown, Attribution::Refutes)
        }
        _ => Attribution::Unknown,
    }
}

/// A generic function may be proved only at the types at which the program uses it. A run can
/// reach it at others: from a generic function that is never used, or through an import.
fn is_covered(
    runner: &Runner<'_>,
    module: Module,
    owner: Option<FunctionId>,
    outcome: &Evaluation,
) -> bool {
    let db: &dyn Db = runner.db;
    let is_instantiated = |function| !vera_verify::instantiations(db, module, function).is_empty();
    if !owner.is_some_and(is_instantiated) {
        return true;
    }
    let is_entry_covered = runner.type_args.is_empty() || is_instantiated(runner.function);
    let mut callers = outcome.backtrace.iter().filter_map(|site| site.part.function());
    is_entry_covered && callers.all(|caller| caller.module(db) == module || is_instantiated(caller))
}
