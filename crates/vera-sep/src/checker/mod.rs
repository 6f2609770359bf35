//! Evaluates a formula on one concrete heap, straight from the definitions as they were written.
//!
//! Shares no rule, summary or normal form with the provers. An answer is exact, or is `None`.

mod count;
mod search;
mod wand;

use crate::arith::Assignment;
use crate::formula::{EntailmentProblem, Formula, Layout};
use crate::meter::Meter;
use crate::term::{Relation, Term, Var};

/// An allocated cell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Block {
    pub(crate) address: i64,
    pub(crate) tag: usize,
    pub(crate) fields: Vec<i64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub(crate) values: Assignment,
    pub(crate) heap: Vec<Block>,
}

/// Whether the addresses are distinct, and none is `nil`.
pub(crate) fn is_heap(blocks: &[Block]) -> bool {
    let mut addresses: Vec<i64> = blocks.iter().map(|block| block.address).chain([0]).collect();
    addresses.sort_unstable();
    addresses.windows(2).all(|pair| pair[0] != pair[1])
}

pub(crate) struct Checker<'a> {
    problem: &'a EntailmentProblem,
    meter: &'a Meter<'a>,
    layouts: Vec<Layout>,
    /// The numbers that formulas compare with, or `None` if they do more than compare for equality.
    constants: Option<Vec<i64>>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(problem: &'a EntailmentProblem, meter: &'a Meter<'a>) -> Checker<'a> {
        let (mut constants, mut only_compares) = (vec![0], true);
        for formula in problem.formulas() {
            formula.walk_terms(&mut |term| constants.extend([term.constant, -term.constant]));
            only_compares &= !formula.contains(&|formula| {
                let computes =
                    |term: &Term| term.as_var().is_none() && term.as_constant().is_none();
                match formula {
                    Formula::Pure(literal) => {
                        literal.relation == Relation::AtMost
                            || literal.term.parts().len() > 1 && literal.sides().is_none()
                    }
                    Formula::PointsTo(cell) => cell.terms().any(computes),
                    Formula::Call(call) => call.args.iter().any(computes),
                    _ => false,
                }
            });
        }
        let constants = if only_compares { Some(constants) } else { None };
        Checker { problem, meter, layouts: problem.layouts(), constants }
    }

    /// Whether the predicate has a definition in the problem.
    pub(crate) fn knows(&self, predicate: usize) -> bool {
        predicate < self.problem.definitions.len()
    }

    /// Whether the state is shown to satisfy the goal's left side and not its right.
    pub(crate) fn confirms(&self, state: &State) -> bool {
        let goal = &self.problem.goal;
        is_heap(&state.heap)
            && self.holds(&goal.right, state) == Some(false)
            && self.holds(&goal.left, state) == Some(true)
    }

    /// As [`Checker::confirms`], for a heap so large that the right side may have too many ways to
    /// share it out. The right side gets only a share of the steps, since it may well be true.
    pub(crate) fn confirms_large(&self, state: &State) -> bool {
        let (goal, meter) = (&self.problem.goal, self.meter);
        let is_miscounted = || count::excludes(self.problem, &goal.right, state, meter);
        let is_false = || self.holds(&goal.right, state) == Some(false);
        is_heap(&state.heap)
            && (meter.share(5, is_miscounted) || meter.share(5, is_false))
            && self.holds(&goal.left, state) == Some(true)
    }

    /// A free variable without a value is `nil`.
    pub(crate) fn holds(&self, formula: &Formula, state: &State) -> Option<bool> {
        let mut count = 0;
        formula.walk_terms(&mut |term| term.vars().for_each(|v| count = count.max(v.index() + 1)));
        let mut run =
            CheckerRun { checker: self, slots: vec![None; count], trail: Vec::new(), depth: 0 };
        for var in formula.free_vars() {
            run.slots[var.index()] = Some(state.values.get(&var).copied().unwrap_or(0).into());
        }
        run.holds(Item { formula, frame: 0 }, &state.heap)
    }
}

/// A formula whose variable `n` lives in the slot `frame + n`.
#[derive(Clone, Copy)]
struct Item<'a> {
    formula: &'a Formula,
    frame: usize,
}

impl<'a> Item<'a> {
    fn with(self, formula: &'a Formula) -> Item<'a> {
        Item { formula, frame: self.frame }
    }
}

struct CheckerRun<'a> {
    checker: &'a Checker<'a>,
    /// Each is empty, or a term over other slots.
    slots: Vec<Option<Term>>,
    /// The slots that have been filled, in order.
    trail: Vec<usize>,
    depth: usize,
}

const MAX_DEPTH: usize = 1200;

impl<'a> CheckerRun<'a> {
    /// Every free variable of the item has a value.
    fn holds(&mut self, item: Item<'a>, heap: &[Block]) -> Option<bool> {
        self.attempt(|run| match item.formula {
            Formula::Not(inner) => run.holds(item.with(inner), heap).map(|truth| !truth),
            Formula::And(parts) => all(parts, |part| run.holds(item.with(part), heap)),
            Formula::Or(parts) => any(parts, |part| run.holds(item.with(part), heap)),
            Formula::Wand(given, wanted) => run.wand(item.with(given), item.with(wanted), heap),
            Formula::Forall(_, body) => {
                let body = item.with(body);
                let fails = |run: &mut Self| run.holds(body, heap).map(|truth| !truth);
                run.for_some_values(body, heap, &fails).map(|truth| !truth)
            }
            Formula::Pure(_)
            | Formula::PointsTo(_)
            | Formula::Call(_)
            | Formula::Star(_)
            | Formula::Exists(..) => run.search(item, heap),
        })
    }

    /// Tries values for the item's unknowns: every value in sight, and one that is not. Without
    /// arithmetic, no formula can tell the others from that one.
    fn for_some_values(
        &mut self,
        item: Item<'a>,
        heap: &[Block],
        test: &dyn Fn(&mut Self) -> Option<bool>,
    ) -> Option<bool> {
        let unknown = |var: Var| self.resolve(&var.into(), item.frame).vars().next();
        let Some(unknown) = item.formula.free_vars().into_iter().find_map(unknown) else {
            return test(self);
        };
        let found = any(self.values_in_sight(heap), |value| {
            self.attempt(|run| {
                run.fill(unknown, value.into());
                run.for_some_values(item, heap, test)
            })
        });
        found.filter(|&found| found || self.checker.constants.is_some())
    }

    /// The last one is new.
    fn values_in_sight(&self, heap: &[Block]) -> Vec<i64> {
        let mut values = self.checker.constants.clone().unwrap_or_else(|| vec![-1, 0, 1]);
        values.extend(self.slots.iter().flatten().filter_map(Term::as_constant));
        values.extend(heap.iter().flat_map(|block| block.fields.iter().chain([&block.address])));
        self.checker.meter.spend(values.len());
        values.sort_unstable();
        values.dedup();
        values.push(Term::from(values.last().copied().unwrap_or(0)).plus(1).constant);
        values
    }

    /// Runs `work` one level deeper, and then empties the slots that it filled.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Option<bool>) -> Option<bool> {
        if self.depth == MAX_DEPTH || !self.checker.meter.spend(4) {
            return None;
        }
        let (filled, slots) = (self.trail.len(), self.slots.len());
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        for slot in self.trail.drain(filled..) {
            self.slots[slot] = None;
        }
        self.slots.truncate(slots);
        result
    }

    fn fill(&mut self, slot: Var, value: Term) {
        self.slots[slot.index()] = Some(value);
        self.trail.push(slot.index());
    }

    /// The term over empty slots only.
    fn resolve(&self, term: &Term, frame: usize) -> Term {
        let mut term = term.map(|var| {
            let slot = frame + var.index();
            self.slots[slot].clone().unwrap_or_else(|| Var::new(slot).into())
        });
        loop {
            let filled = |var: Var| Some((var, self.slots[var.index()].as_ref()?));
            let Some((var, value)) = term.vars().find_map(filled) else { return term };
            term.substitute(var, value);
        }
    }
}

/// Disjunction over three truth values.
fn any<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Option<bool>,
) -> Option<bool> {
    let mut result = Some(false);
    for item in items {
        match test(item) {
            Some(true) => return Some(true),
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

fn all<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Option<bool>,
) -> Option<bool> {
    any(items, |item| test(item).map(|truth| !truth)).map(|truth| !truth)
}
