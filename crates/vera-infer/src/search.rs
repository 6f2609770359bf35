//! Picks the candidates that the module's goals need, and proves each of them in turn.
//!
//! Houdini assumes all the candidates, and drops each that it cannot prove until the rest prove each other.
//! This search comes to the same proofs, but looks only at what is needed. For an open goal it finds the
//! fewest candidates that prove it, and their own goals are then open. A candidate whose goal no others can
//! prove is dropped for good, which opens the goals that rested on it again.

use std::cell::Cell;
use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::FunctionId;
use vera_types::contract;
use vera_types::core::{ExprKind, Literal};
use vera_verify::{Candidates, CheckKind, Db, GoalId, goals_with, is_proved_with};

use crate::Candidate;
use crate::program::Program;

/// How many different questions one search may put. It then keeps what it has proved.
const MAX_PROBES: usize = 1_000;
/// How many arithmetic and other clauses of each function are tried together, in turn. The solver can
/// drown in more than a proof needs.
const TIERS: [[usize; 2]; 4] = [[16, 0], [24, 2], [32, 10], [60, 60]];

/// Positions among the candidates.
type Choice = BTreeSet<usize>;

struct Search<'a> {
    db: &'a dyn Db,
    program: &'a Program,
    candidates: &'a [Candidate],
    /// Those that may still be chosen.
    pool: Choice,
    /// The written goals that no choice proves.
    hopeless: FxHashSet<GoalId>,
    /// Each goal that is proved, with a choice that was enough for it. More clauses do not unprove it.
    proofs: Vec<(GoalId, Choice)>,
    probes: Cell<usize>,
}

pub(crate) fn needed(
    db: &dyn Db,
    program: &Program,
    candidates: &[Candidate],
    plausible: Vec<usize>,
) -> Vec<usize> {
    let _span = tracing::debug_span!("search", plausible = plausible.len()).entered();
    let pool = plausible.into_iter().collect();
    let mut search = Search {
        db,
        program,
        candidates,
        pool,
        hopeless: FxHashSet::default(),
        proofs: Vec::new(),
        probes: Cell::new(0),
    };
    search.pool.iter().for_each(|&it| tracing::debug!(candidate = search.describe(it)));

    let mut chosen = Choice::new();
    while let Some(goal) = search.first_open(&chosen) {
        match (search.support(goal, &chosen), search.owner(goal)) {
            (Some(support), _) => {
                tracing::debug!(?goal.kind, support = ?Vec::from_iter(support.iter().map(|&it| search.describe(it))));
                chosen.extend(support);
                search.proofs.push((goal, search.relevant_to(goal.function, &chosen)));
            }
            (None, Some(owner)) => {
                tracing::debug!(?goal.kind, dropped = search.describe(owner));
                search.pool.remove(&owner);
                chosen.remove(&owner);
            }
            (None, None) => {
                tracing::debug!(?goal.kind, hopeless_in = %goal.function.name(db));
                search.hopeless.insert(goal);
            }
        }
    }
    // Some were chosen for the sake of a candidate that was dropped later, or are made needless by another.
    for position in chosen.clone().into_iter().rev() {
        chosen.remove(&position);
        if search.first_open(&chosen).is_some() {
            chosen.insert(position);
        }
    }
    tracing::debug!(probes = search.probes.get());
    chosen.into_iter().collect()
}

impl Search<'_> {
    fn describe(&self, position: usize) -> String {
        let Candidate { function, holder, .. } = self.candidates[position];
        let clause =
            contract(self.db, holder).iter().flat_map(|it| it.requires.iter().chain(&it.ensures));
        let places = clause.filter_map(|it| vera_hir::locate(self.db, it.site));
        let texts = places.filter_map(|(file, range)| match file.text(self.db) {
            vera_hir::FileText::Present(text) => Some(text[range].to_owned()),
            _ => None,
        });
        format!("{}: {}", function.name(self.db), texts.max_by_key(String::len).unwrap_or_default())
    }

    /// The candidate that the goal is about, if it is not about what is written.
    fn owner(&self, goal: GoalId) -> Option<usize> {
        let holder = goal.clause.unwrap_or(goal.site).part.function();
        let inner = goal.site.part.function();
        self.candidates.iter().position(|it| [holder, inner].contains(&Some(it.holder)))
    }

    /// Those of `choice` that bear on the goals of `function`.
    fn relevant_to(&self, function: FunctionId, choice: &Choice) -> Choice {
        let calls = |callee| self.program.get(function).is_some_and(|it| it.calls(callee));
        choice
            .iter()
            .copied()
            .filter(|&it| {
                self.candidates[it].function == function || calls(self.candidates[it].function)
            })
            .collect()
    }

    fn interned(&self, function: FunctionId, choice: &Choice) -> Candidates {
        let pair = |position: usize| {
            (self.candidates[position].function, self.candidates[position].holder)
        };
        Candidates::new(
            self.db,
            Vec::from_iter(self.relevant_to(function, choice).into_iter().map(pair)),
        )
    }

    fn proves(&self, goal: GoalId, choice: &Choice) -> bool {
        self.probes.set(self.probes.get() + 1);
        self.probes.get() <= MAX_PROBES
            && is_proved_with(self.db, goal, self.interned(goal.function, choice))
    }

    /// The first goal that `chosen` raises and does not prove, unless it is hopeless.
    fn first_open(&mut self, chosen: &Choice) -> Option<GoalId> {
        let is_affected =
            |id| self.pool.iter().any(|&it| !self.relevant_to(id, &Choice::from([it])).is_empty());
        let functions = self.program.functions().map(|it| it.id).filter(|&it| is_affected(it));
        let mut goals = Vec::from_iter(
            functions.flat_map(|it| goals_with(self.db, it, self.interned(it, chosen))),
        );
        goals.retain(|goal| !self.hopeless.contains(goal));
        // A candidate that must go should go before more is built on it, and the entry to a loop shows that soonest.
        goals.sort_by_key(|&goal| match self.owner(goal) {
            Some(owner) => u8::from(self.candidates[owner].function == goal.function),
            None => 2 + u8::from(goal.kind != CheckKind::Ensures),
        });
        goals.into_iter().find(|&goal| {
            if self.proofs.iter().any(|(proved, by)| *proved == goal && by.is_subset(chosen)) {
                return false;
            }
            let is_proved = self.proves(goal, chosen);
            if is_proved {
                self.proofs.push((goal, self.relevant_to(goal.function, chosen)));
            }
            !is_proved
        })
    }

    /// The fewest more candidates with which `goal` is proved, the likeliest being preferred.
    fn support(&self, goal: GoalId, chosen: &Choice) -> Option<Vec<usize>> {
        let is_known_there = |&position: &usize| {
            let Candidate { function, holder, .. } = self.candidates[position];
            let is_true = |it: &vera_types::core::Contract| {
                it.ensures.iter().all(|clause| {
                    it.code.exprs[clause.condition].kind == ExprKind::Literal(Literal::Bool(true))
                })
            };
            let is_precondition = contract(self.db, holder).as_ref().is_some_and(is_true);
            if is_precondition {
                function == goal.function
            } else {
                self.program.get(goal.function).is_some_and(|it| it.calls(function))
            }
        };
        // A function's own precondition, or another postcondition of its own, would also be a claim that is
        // made before this one and then assumed. It would prove this one only by being stronger.
        let others = Vec::from_iter(self.pool.difference(chosen).copied().filter(is_known_there));
        let kind = |position: usize| {
            let Candidate { function, is_arithmetic, .. } = self.candidates[position];
            (function, usize::from(!is_arithmetic))
        };
        let tier = |sizes: [usize; 2]| {
            let mut counts = FxHashMap::default();
            Vec::from_iter(others.iter().copied().filter(|&it| {
                *counts.entry(kind(it)).and_modify(|count| *count += 1).or_insert(1)
                    <= sizes[kind(it).1]
            }))
        };
        let mut tiers = TIERS.into_iter().map(tier).dedup().filter(|tier| !tier.is_empty());
        let enough =
            tiers.find(|tier| self.proves(goal, &chosen.iter().chain(tier).copied().collect()))?;
        Some(self.least(goal, chosen, &enough))
    }

    /// QuickXplain: the least of `others`, which are enough, that `given` needs, which is not.
    fn least(&self, goal: GoalId, given: &Choice, others: &[usize]) -> Vec<usize> {
        if others.len() == 1 {
            return others.to_vec();
        }
        let (first, second) = others.split_at(others.len() / 2);
        let with = |more: &[usize]| Choice::from_iter(given.iter().chain(more).copied());
        if self.proves(goal, &with(first)) {
            return self.least(goal, given, first);
        }
        let mut needed = self.least(goal, &with(first), second);
        if !self.proves(goal, &with(&needed)) {
            needed.extend(self.least(goal, &with(&needed), first));
        }
        needed
    }
}
