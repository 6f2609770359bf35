//! Shares out the cells of a heap among the parts of a formula, by backtracking. Existential
//! variables get their values from the cells that they meet.

use super::{Block, CheckerRun, Item, any};
use crate::arith;
use crate::formula::{Cell, Formula};
use crate::term::{Literal, Relation, Term};

/// How many predicates may be unfolded in a row without using a cell.
const MAX_IDLE_UNFOLDINGS: usize = 300;
/// A large heap allows more, because all the leaves of a deep tree may come in a row.
const MAX_IDLE_UNFOLDINGS_PER_CELL: usize = 4;
/// The most cells whose subsets are all tried.
const MAX_SPLIT_CELLS: usize = 12;
/// On a heap of more cells than this, a disjunction is first tried for a single possible case. Each
/// real choice takes a level of recursion, which a long list could not afford for every cell.
const MAX_SMALL_HEAP: usize = 64;

/// What remains to be shown on one branch.
#[derive(Clone, Default)]
struct Agenda<'a> {
    /// Each needs a part of the heap to itself, unless it is marked as a mere condition.
    waiting: Vec<(Item<'a>, bool)>,
    /// Over slots.
    constraints: Vec<Literal>,
    /// Indices into the heap.
    unused: Vec<usize>,
    /// Whether some part takes whatever cells are left.
    has_slack: bool,
    idle: usize,
}

impl<'a> CheckerRun<'a> {
    pub(super) fn search(&mut self, item: Item<'a>, heap: &[Block]) -> Option<bool> {
        let agenda = Agenda { unused: (0..heap.len()).collect(), ..Agenda::default() };
        self.branch(&agenda, heap, |run, agenda| run.add(item, false, agenda))
    }

    /// Goes on with a copy of the agenda after `step`, unless that finds a contradiction.
    fn branch(
        &mut self,
        agenda: &Agenda<'a>,
        heap: &[Block],
        step: impl FnOnce(&mut Self, &mut Agenda<'a>) -> bool,
    ) -> Option<bool> {
        self.attempt(|run| {
            let mut agenda = agenda.clone();
            if step(run, &mut agenda) { run.work_off(agenda, heap) } else { Some(false) }
        })
    }

    /// Takes a formula apart as far as that needs no choice.
    fn add(&mut self, item: Item<'a>, is_condition: bool, agenda: &mut Agenda<'a>) -> bool {
        self.checker.meter.spend(2);
        if !is_condition && item.formula.is_pure() {
            agenda.has_slack = true;
            return self.add(item, true, agenda);
        }
        match item.formula {
            Formula::Pure(literal) => {
                let term = self.resolve(&literal.term, item.frame);
                self.require(Literal::new(literal.relation, term), agenda)
            }
            Formula::Star(parts) => parts.iter().all(|p| self.add(item.with(p), false, agenda)),
            Formula::Exists(_, body) => self.add(item.with(body), is_condition, agenda),
            Formula::And(parts) if parts.iter().filter(|part| !part.is_pure()).count() <= 1 => {
                parts.iter().all(|part| self.add(item.with(part), part.is_pure(), agenda))
            }
            _ => {
                agenda.waiting.push((item, is_condition));
                true
            }
        }
    }

    fn require(&mut self, literal: Literal, agenda: &mut Agenda) -> bool {
        if let Some(truth) = literal.truth() {
            return truth;
        }
        match literal.term.solve_for(|_| literal.relation == Relation::Equal) {
            Some((slot, value)) => self.fill(slot, value),
            None => agenda.constraints.push(literal),
        }
        true
    }

    fn work_off(&mut self, mut agenda: Agenda<'a>, heap: &[Block]) -> Option<bool> {
        let max_idle = MAX_IDLE_UNFOLDINGS.max(MAX_IDLE_UNFOLDINGS_PER_CELL * heap.len());
        loop {
            let size = agenda.waiting.len() + agenda.constraints.len() + agenda.unused.len() / 8;
            if !self.checker.meter.spend(2 + 2 * size) || agenda.idle > max_idle {
                return None;
            }
            if !self.revisit_constraints(&mut agenda) {
                return Some(false);
            }
            let urgency = |&index: &usize| self.urgency(agenda.waiting[index].0);
            let Some(next) = (0..agenda.waiting.len()).max_by_key(urgency) else {
                if !agenda.unused.is_empty() && !agenda.has_slack {
                    return Some(false);
                }
                return arith::is_satisfiable(&agenda.constraints, self.checker.meter);
            };
            let (item, is_condition) = agenda.waiting.remove(next);
            let goes_on = match item.formula {
                Formula::PointsTo(cell) => {
                    let Some(address) = self.resolve(&cell.address, item.frame).as_constant()
                    else {
                        return any(0..agenda.unused.len(), |at| {
                            self.branch(&agenda, heap, |run, agenda| {
                                run.take(cell, item.frame, at, agenda, heap)
                            })
                        });
                    };
                    let at = agenda.unused.iter().position(|&at| heap[at].address == address);
                    at.is_some_and(|at| self.take(cell, item.frame, at, &mut agenda, heap))
                }
                Formula::Call(call) => {
                    let definition = &self.checker.problem.definitions[call.predicate];
                    let frame = self.slots.len();
                    for arg in &call.args {
                        self.slots.push(Some(self.resolve(arg, item.frame)));
                    }
                    self.slots.resize(frame + definition.variables.len(), None);
                    agenda.idle += 1;
                    self.add(Item { formula: &definition.body, frame }, false, &mut agenda)
                }
                Formula::Or(parts) => {
                    let is_large = heap.len() > MAX_SMALL_HEAP;
                    let forced = if is_large { self.only_possible(item, parts) } else { None };
                    let Some(forced) = forced else {
                        return any(parts, |part| {
                            self.branch(&agenda, heap, |run, agenda| {
                                run.add(item.with(part), is_condition, agenda)
                            })
                        });
                    };
                    self.add(item.with(forced), is_condition, &mut agenda)
                }
                _ => {
                    let test = |run: &mut Self| run.on_some_part(item, is_condition, &agenda, heap);
                    return self.for_some_values(item, heap, &test);
                }
            };
            if !goes_on {
                return Some(false);
            }
        }
    }

    /// The case of a disjunction that is left, if the comparisons of all the others are false.
    fn only_possible(&mut self, item: Item<'a>, parts: &'a [Formula]) -> Option<&'a Formula> {
        let mut possible = parts.iter().filter(|part| {
            let add =
                |run: &mut Self| Some(run.add(item.with(part), false, &mut Agenda::default()));
            self.attempt(add) != Some(false)
        });
        let first = possible.next()?;
        let second = possible.next();
        if second.is_none() { Some(first) } else { None }
    }

    fn revisit_constraints(&mut self, agenda: &mut Agenda) -> bool {
        std::mem::take(&mut agenda.constraints).into_iter().all(|Literal { relation, term }| {
            self.require(Literal::new(relation, self.resolve(&term, 0)), agenda)
        })
    }

    /// What leaves the fewest choices goes first. Cells go before calls, so that recursion ends.
    fn urgency(&self, item: Item) -> (u8, usize) {
        let is_known = |term: &Term| self.resolve(term, item.frame).as_constant().is_some();
        match item.formula {
            Formula::PointsTo(cell) if is_known(&cell.address) => (4, 0),
            Formula::Or(_) => (3, 0),
            Formula::PointsTo(cell) => (2, cell.fields.iter().filter(|f| is_known(f)).count()),
            Formula::Call(call) => {
                let first = usize::from(call.args.first().is_none_or(is_known));
                (1, first * call.args.len() + call.args.iter().filter(|a| is_known(a)).count())
            }
            _ => (0, 0),
        }
    }

    /// Gives the unused cell number `at` to a points-to atom.
    fn take(
        &mut self,
        cell: &Cell,
        frame: usize,
        at: usize,
        agenda: &mut Agenda,
        heap: &[Block],
    ) -> bool {
        let block = &heap[agenda.unused.swap_remove(at)];
        agenda.idle = 0;
        let values = std::iter::once(&block.address).chain(&block.fields);
        cell.layout() == (block.tag, block.fields.len())
            && cell.terms().zip(values).all(|(term, &value)| {
                self.require(Literal::equal(&self.resolve(term, frame), &value.into()), agenda)
            })
    }

    /// Evaluates the item on each subset of the unused cells, and the agenda on the rest.
    fn on_some_part(
        &mut self,
        item: Item<'a>,
        is_condition: bool,
        agenda: &Agenda<'a>,
        heap: &[Block],
    ) -> Option<bool> {
        let mut share = |is_taken: &dyn Fn(usize) -> bool| {
            let (mut part, mut rest) = (Vec::new(), Vec::new());
            for (position, &index) in agenda.unused.iter().enumerate() {
                if is_taken(position) { part.push(heap[index].clone()) } else { rest.push(index) }
            }
            let own = self.holds(item, &part);
            if own == Some(false) {
                return own;
            }
            let others = self.branch(agenda, heap, |_, agenda| {
                agenda.unused = rest;
                true
            });
            if others == Some(true) { own } else { others }
        };
        if is_condition {
            share(&|_| false)
        } else if agenda.waiting.is_empty() && !agenda.has_slack {
            share(&|_| true)
        } else if agenda.unused.len() <= MAX_SPLIT_CELLS {
            any(0..1_u32 << agenda.unused.len(), |subset| share(&|cell| subset >> cell & 1 == 1))
        } else {
            None
        }
    }
}
