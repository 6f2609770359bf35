//! Asks the solver why a check is not proved. Nothing here changes a status.

use crate::encode::{Means, Purpose};
use crate::obligation::{Check, Fidelity};
use crate::solve::{Inquiry, Task, obligations};
use crate::{Advice, Explanation, Gap, Kind, Status, Subject};

/// The fuels tried before induction is suggested.
const MORE_FUEL: [u32; 2] = [4, 8];

pub(crate) fn explain(
    inquiry: &Inquiry,
    subject: Subject,
    position: usize,
    check: &Check,
    status: &Status,
) -> Explanation {
    let db = inquiry.db;
    let is_written = matches!(
        check.kind,
        Kind::Ensures | Kind::CallPre | Kind::Assert | Kind::RefineBind | Kind::Invariant
    );
    let task = |by: Means| Task::of(db, subject, Purpose::Explain { check: position, by });
    let conjunct = || {
        let task = task(Means::Conjuncts);
        let conjuncts = obligations(db, task).conjuncts.iter();
        conjuncts.copied().find(|&(_, goal)| !inquiry.proves(task, goal)).map(|(site, _)| site)
    };
    let more_fuel = || {
        let starved: Vec<_> =
            check.gaps.iter().filter(|gap| matches!(gap, Gap::OutOfFuel(_))).collect();
        let suffices = |&fuel: &u32| {
            let task = task(Means::Fuel(fuel));
            obligations(db, task)
                .checks
                .get(position)
                .is_some_and(|check| inquiry.proves(task, check.goal))
        };
        // With several, one hint alone might not do.
        let [Gap::OutOfFuel(function)] = starved[..] else { return None };
        MORE_FUEL.into_iter().find(suffices).map(|fuel| Advice::MoreFuel(*function, fuel))
    };
    let advice = || more_fuel().or(check.gaps.last().copied().map(Advice::Mind));
    match status {
        // An operation's check draws no warning otherwise, so it gets only advice that is proved.
        Status::Deferred(_) if !is_written => Explanation { conjunct: None, advice: more_fuel() },
        _ if !is_written => Explanation::default(),
        Status::Violated(_) => Explanation { conjunct: conjunct(), advice: None },
        Status::Deferred(_) if check.fidelity == Fidelity::Unmodelled && check.gaps.is_empty() => {
            Explanation::default()
        }
        Status::Deferred(_) => Explanation { conjunct: conjunct(), advice: advice() },
        // Asking again would spend the budget again.
        Status::GaveUp(_) | Status::SolverFailed(_) | Status::Verified | Status::Vacuous(_) => {
            Explanation::default()
        }
    }
}
