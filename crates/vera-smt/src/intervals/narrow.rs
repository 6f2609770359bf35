//! Narrows the range of each term by those of its neighbours.
//!
//! This is trusted: no rule may drop a value that a model of the assumptions gives the term. A term
//! that is no integer, float or Boolean keeps [`Range::ALL`], from which no rule infers anything.

use vera_smt_ir::Abstraction;

use super::floats;
use super::range::Range;
use crate::sorts::TermSorts;
use crate::{Node, Op, Problem, Sort, Term};

/// The assumptions have no model.
pub(super) struct Conflict;

/// A term as a function of others. Of what the abstraction leaves out, only products and floats
/// have rules.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    pub(super) term: Term,
    pub(super) op: Op,
    pub(super) operands: &'a [Term],
}

impl<'a> Rule<'a> {
    pub(super) fn of(problem: &'a Problem, abstraction: &Abstraction, term: Term) -> Option<Self> {
        use Op::*;
        match problem.node(term) {
            Node::Apply(
                op @ (Not | And | Or | Implies | Ite | Equal | Add | Subtract | Multiply | Divide
                | Modulo | Less | LessOrEqual),
                operands,
            ) if !abstraction.is_uninterpreted(term) => Some(Rule { term, op: *op, operands }),
            Node::Apply(op, operands) if *op == Op::Multiply || floats::has_rule(*op) => {
                Some(Rule { term, op: *op, operands })
            }
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Ranges {
    by_term: Vec<Range>,
    changed: bool,
}

impl Ranges {
    pub(super) fn new(problem: &Problem, sorted: &TermSorts) -> Ranges {
        let widest = |(index, node): (u32, &Node)| match node {
            Node::Bool(value) => Range::of((*value).into()),
            Node::Int(value) => Range::of(*value),
            Node::Float(bits) => floats::only(f64::from_bits(*bits)),
            _ if sorted.sort(Term(index)) == Sort::Float => floats::any(),
            _ if sorted.sort(Term(index)) == Sort::Bool => Range::EITHER,
            _ => Range::ALL,
        };
        Ranges { by_term: (0..).zip(&problem.nodes).map(widest).collect(), changed: false }
    }

    pub(super) fn get(&self, term: Term) -> Range {
        self.by_term[term.index()]
    }

    pub(super) fn assume(&mut self, term: Term, range: Range) -> Result<(), Conflict> {
        let known = &mut self.by_term[term.index()];
        let narrowed = known.meet(range).ok_or(Conflict)?;
        self.changed |= narrowed != *known;
        *known = narrowed;
        Ok(())
    }

    /// Applies the rules down and then up, and says whether another round could add anything.
    pub(super) fn round(&mut self, rules: &[Rule]) -> Result<bool, Conflict> {
        self.changed = false;
        rules.iter().rev().try_for_each(|rule| self.narrow_operands(rule))?;
        rules.iter().try_for_each(|rule| self.assume(rule.term, self.evaluate(rule)))?;
        Ok(self.changed)
    }

    pub(super) fn evaluate(&self, rule: &Rule) -> Range {
        let get = |term| self.get(term);
        let all = rule.operands.iter().copied().map(get);
        match (rule.op, rule.operands) {
            (Op::Not, &[a]) => get(a).not(),
            (Op::And, _) => all.fold(Range::TRUE, Range::and),
            (Op::Or, _) => all.fold(Range::FALSE, Range::or),
            (Op::Implies, &[a, b]) => get(a).not().or(get(b)),
            (Op::Ite, &[condition, a, b]) => match get(condition) {
                Range::TRUE => get(a),
                Range::FALSE => get(b),
                _ => get(a).join(get(b)),
            },
            (Op::Equal, &[a, b]) => get(a).equals(get(b)),
            (Op::Less, &[a, b]) => get(a).is_below(get(b), 1),
            (Op::LessOrEqual, &[a, b]) => get(a).is_below(get(b), 0),
            (Op::Add, _) => all.fold(Range::of(0), Range::plus),
            (Op::Subtract, &[a, b]) => get(a).minus(get(b)),
            (Op::Multiply, _) => all.fold(Range::of(1), Range::times),
            (Op::Divide, &[a, b]) => get(a).quotient(get(b)),
            (Op::Modulo, &[a, b]) => get(a).remainder(get(b)),
            (op, &[a]) if floats::has_rule(op) => floats::unary(op, get(a)),
            (op, &[a, b]) if floats::has_rule(op) => floats::binary(op, get(a), get(b)),
            _ => Range::ALL,
        }
    }

    fn narrow_operands(&mut self, rule: &Rule) -> Result<(), Conflict> {
        let own = self.get(rule.term);
        match (rule.op, rule.operands, own) {
            (Op::Not, &[a], _) => self.assume(a, own.not()),
            (Op::And, all, Range::TRUE) | (Op::Or, all, Range::FALSE) => {
                all.iter().try_for_each(|&each| self.assume(each, own))
            }
            (Op::And, all, Range::FALSE) | (Op::Or, all, Range::TRUE) => {
                let mut undecided = all.iter().filter(|&&each| self.get(each) != own.not());
                match (undecided.next(), undecided.next()) {
                    (Some(&only), None) => self.assume(only, own),
                    _ => Ok(()),
                }
            }
            (Op::Implies, &[a, b], Range::TRUE) => self.order(a, b, 0),
            (Op::Implies, &[a, b], Range::FALSE) => self.order(b, a, 1),
            (Op::Ite, &[condition, a, b], _) => {
                for (branch, taken) in [(a, Range::TRUE), (b, Range::FALSE)] {
                    if self.get(condition) == taken {
                        self.assume(branch, own)?;
                    } else if self.get(branch).meet(own).is_none() {
                        self.assume(condition, taken.not())?;
                    }
                }
                Ok(())
            }
            (Op::Equal, &[a, b], Range::TRUE) => {
                self.assume(a, self.get(b))?;
                self.assume(b, self.get(a))
            }
            (Op::Equal, &[a, b], Range::FALSE) => {
                self.assume(a, self.get(a).without(self.get(b)).ok_or(Conflict)?)?;
                self.assume(b, self.get(b).without(self.get(a)).ok_or(Conflict)?)
            }
            (Op::Less, &[a, b], Range::TRUE) | (Op::LessOrEqual, &[b, a], Range::FALSE) => {
                self.order(a, b, 1)
            }
            (Op::LessOrEqual, &[a, b], Range::TRUE) | (Op::Less, &[b, a], Range::FALSE) => {
                self.order(a, b, 0)
            }
            (Op::Add, &[a, b], _) => {
                self.assume(a, own.minus(self.get(b)))?;
                self.assume(b, own.minus(self.get(a)))
            }
            (Op::Subtract, &[a, b], _) => {
                self.assume(a, own.plus(self.get(b)))?;
                self.assume(b, self.get(a).minus(own))
            }
            (op, &[a], _) if floats::has_rule(op) => {
                self.assume(a, floats::operand(op, own, self.get(a)))
            }
            (op, &[a, b], _) if floats::has_rule(op) => {
                let (left, right) = floats::operands(op, own, self.get(a), self.get(b));
                self.assume(a, left)?;
                self.assume(b, right)
            }
            _ => Ok(()),
        }
    }

    /// Assumes that `greater` exceeds `lesser` by `gap` or more.
    fn order(&mut self, lesser: Term, greater: Term, gap: i128) -> Result<(), Conflict> {
        self.assume(lesser, self.get(greater).below(gap))?;
        self.assume(greater, self.get(lesser).above(gap))
    }
}
