//! Asks the solver why a check is not proved. Nothing here changes a status.

use crate::encode::{Diagnosis, Purpose};
use crate::obligation::{Fidelity, RaisedCheck};
use crate::solve::{OutcomeReader, Task, obligations};
use crate::{Advice, CheckKind, Explanation, MissingDefinition, ProofStatus, Subject};

/// The fuels tried before induction is suggested.
const MORE_FUEL: [u32; 2] = [4, 8];

pub(crate) fn explain(
    outcomes: &OutcomeReader,
    subject: Subject,
    position: usize,
    check: &RaisedCheck,
    status: &ProofStatus,
) -> Explanation {
    let db = outcomes.db;
    let is_written = matches!(
        check.kind,
        CheckKind::Ensures
            | CheckKind::CallPre
            | CheckKind::Assert
            | CheckKind::RefineBind
            | CheckKind::Invariant
    );
    let task = |diagnosis: Diagnosis| {
        Task::of(db, subject, Purpose::Explain { check: position, diagnosis })
    };
    let conjunct = || {
        let task = task(Diagnosis::Conjuncts);
        let conjuncts = obligations(db, task).conjuncts.iter();
        conjuncts.copied().find(|&(_, goal)| !outcomes.proves(task, goal)).map(|(site, _)| site)
    };
    let more_fuel = || {
        let starved: Vec<_> = check
            .missing_definitions
            .iter()
            .filter(|missing| matches!(missing, MissingDefinition::OutOfFuel(_)))
            .collect();
        let suffices = |&fuel: &u32| {
            let task = task(Diagnosis::Fuel(fuel));
            obligations(db, task)
                .checks
                .get(position)
                .is_some_and(|check| outcomes.proves(task, check.goal))
        };
        // With several, one hint alone might not do.
        let [MissingDefinition::OutOfFuel(function)] = starved[..] else { return None };
        MORE_FUEL.into_iter().find(suffices).map(|fuel| Advice::MoreFuel(*function, fuel))
    };
    let advice = || more_fuel().or(check.missing_definitions.last().copied().map(Advice::Missing));
    match status {
        // An operation's check draws no warning otherwise, so it gets only advice that is proved.
        ProofStatus::Deferred(_) if !is_written => {
            Explanation { conjunct: None, advice: more_fuel() }
        }
        _ if !is_written => Explanation::default(),
        ProofStatus::Violated(_) => Explanation { conjunct: conjunct(), advice: None },
        ProofStatus::Deferred(_)
            if check.fidelity == Fidelity::Unmodelled && check.missing_definitions.is_empty() =>
        {
            Explanation::default()
        }
        ProofStatus::Deferred(_) => Explanation { conjunct: conjunct(), advice: advice() },
        // Asking again would spend the budget again.
        ProofStatus::GaveUp(_)
        | ProofStatus::SolverFailed(_)
        | ProofStatus::Verified
        | ProofStatus::Vacuous(_) => Explanation::default(),
    }
}
