//! Tries hints on a check that is not proved, so that only one that works is offered.

use indexmap::IndexSet;
use vera_hir::FunctionId;
use vera_hir::resolve::{self, Lookup};
use vera_smt::Outcome;
use vera_types::cycle;

use crate::encode::{Diagnosis, MAX_TRIED_HINTS, Purpose, TriedHint, TriedHints, Unfolding};
use crate::obligation::SubjectCheck;
use crate::solve::{LoneGoal, OutcomeReader, Task, obligations, termination};
use crate::{Advice, Dependency, MissingDefinition};

/// The fuels that are tried, in turn.
const MORE_FUEL: [u32; 2] = [4, 8];
/// Unfolding a tree grows exponentially. A hint that adds more terms is not tried.
const MAX_ADDED_TERMS: usize = 5_000;

pub(super) struct HintTrials<'a, 'db> {
    pub(super) outcomes: &'a OutcomeReader<'db>,
    pub(super) check: SubjectCheck<'a>,
}

impl HintTrials<'_, '_> {
    /// A hint that gives the proof more of a definition that it lacks.
    pub(super) fn complete_definition(&self) -> Option<Advice> {
        let mut missing = self.check.raised.missing_definitions.iter().take(MAX_TRIED_HINTS);
        missing.find_map(|&missing| match missing {
            MissingDefinition::OutOfFuel(function) => MORE_FUEL
                .into_iter()
                .find(|&fuel| self.proof_with(&[function], TriedHint::Fuel(fuel)).is_some())
                .map(|fuel| Advice::MoreFuel(function, fuel)),
            // It was missed because it is a specification function, so without the hint it is revealed.
            MissingDefinition::Hidden(function) => self
                .proof_with(&[function], TriedHint::Reveal)
                .map(|_| Advice::StopHiding(function)),
            MissingDefinition::MayNotTerminate(_) => None,
        })
    }

    /// Hints that reveal one of `callees`, or else all of them.
    pub(super) fn reveal(&self, callees: &[FunctionId]) -> Option<Advice> {
        let together = Some(callees).filter(|callees| callees.len() > 1);
        let mut choices = callees.chunks(1).chain(together);
        let enough =
            choices.find(|callees| self.proof_with(callees, TriedHint::Reveal).is_some())?;
        Some(Advice::Reveal(enough.into()))
    }

    /// A hint that hides a definition on which the solver wastes its budget.
    pub(super) fn hide(&self) -> Option<Advice> {
        let db = self.outcomes.db;
        let checks = Task::of(db, self.check.subject, Purpose::Checks);
        let mut unfolded = self.definitions(checks);
        // The hint would apply to the proof of termination too.
        let function = self.check.subject.function(db)?;
        if !cycle(db, function).is_empty() {
            let needed =
                self.definitions(termination::task(db, function, Unfolding::WithRecursive));
            unfolded.retain(|definition| !needed.contains(definition));
        }
        let works = |&hidden: &FunctionId| {
            self.proof_with(&[hidden], TriedHint::Hide)
                .is_some_and(|hinted| self.keeps_proofs(checks, hinted))
        };
        unfolded.into_iter().take(MAX_TRIED_HINTS).find(works).map(Advice::Hide)
    }

    fn definitions(&self, task: Task) -> IndexSet<FunctionId> {
        let dependencies = obligations(self.outcomes.db, task).dependencies.iter();
        let definitions = dependencies.filter_map(|dependency| match dependency {
            Dependency::Definition(function) => Some(*function),
            _ => None,
        });
        definitions.collect()
    }

    /// Whether each check that is proved in the task `plain` is also proved in `hinted`.
    fn keeps_proofs(&self, plain: Task, hinted: Task) -> bool {
        let db = self.outcomes.db;
        let [before, after] = [plain, hinted].map(|task| &obligations(db, task).checks);
        before.len() == after.len()
            && before.iter().zip(after).all(|(before, after)| {
                self.outcomes.proves(hinted, after.goal)
                    || !self.outcomes.proves(plain, before.goal)
            })
    }

    /// The subject's checks with `hint` on each of `functions`, if the check is then proved.
    fn proof_with(&self, functions: &[FunctionId], hint: TriedHint) -> Option<Task> {
        let db = self.outcomes.db;
        let SubjectCheck { subject, position, raised } = self.check;
        if !functions.iter().all(|&function| self.can_be_named(function)) {
            return None;
        }
        let diagnosis = Diagnosis::Hints(TriedHints::new(functions, hint)?);
        let task = Task::of(db, subject, Purpose::Explain { check: position, diagnosis });
        let encoding = obligations(db, task);
        let plain = obligations(db, Task::of(db, subject, Purpose::Checks));
        let check = encoding.checks.get(position).filter(|it| it.in_runs() == raised.in_runs())?;
        let added_terms = encoding.problem.nodes.len().saturating_sub(plain.problem.nodes.len());
        if added_terms > MAX_ADDED_TERMS || encoding.problem == plain.problem {
            return None;
        }
        let is_proved = |goal| *self.outcomes.alone(task, LoneGoal::trial(goal)) == Outcome::Proved;
        let is_contradictory = || encoding.premises.all_facts_goal.is_some_and(is_proved);
        (check.goal.is_none_or(is_proved) && !is_contradictory()).then_some(task)
    }

    /// Whether the function's bare name means it in a hint of the subject's.
    fn can_be_named(&self, function: FunctionId) -> bool {
        let db = self.outcomes.db;
        self.check.subject.function(db).is_some_and(|owner| {
            matches!(
                resolve::function(db, owner.module(db), Some(owner), function.name(db)),
                Lookup::Local(found) | Lookup::Imported(found) if found == function
            )
        })
    }
}
