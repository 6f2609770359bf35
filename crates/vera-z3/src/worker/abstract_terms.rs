//! Builds Z3's terms for the decidable abstraction of a problem, with integers for strings and
//! floats.

use rustc_hash::FxHashMap;
use vera_smt_ir::{Abstraction, Goal, Node, Op, Problem, Sort, SortDecl, Term, float_rank};
use z3_sys::Z3_ast;

use super::context::Error;
use super::floats::Ranks;
use super::sort_table::SortTable;
use super::terms::Terms;

/// Z3 walks the whole of each assertion, so a term that is both large and often reached gets a
/// name. Others do not, since a name hides a term from Z3's simplifier.
const MAX_UNNAMED_SIZE: u32 = 64;
const MAX_UNNAMED_PATHS: u32 = 16;

pub(super) struct AbstractTerms<'a> {
    terms: Terms<'a>,
    translation: Translation<'a>,
}

struct Translation<'a> {
    abstraction: Abstraction,
    named: Vec<bool>,
    string_numbers: FxHashMap<&'a [u8], i128>,
    axioms: Vec<Z3_ast>,
}

impl<'a> AbstractTerms<'a> {
    pub(super) fn new(problem: &'a Problem, sort_table: &'a SortTable) -> AbstractTerms<'a> {
        let translation = Translation {
            abstraction: Abstraction::new(problem),
            named: terms_to_name(problem),
            string_numbers: FxHashMap::default(),
            axioms: Vec::new(),
        };
        AbstractTerms { terms: Terms::new(problem, sort_table), translation }
    }

    pub(super) fn get(&mut self, root: Term) -> Result<Z3_ast, Error> {
        let enters = |node: &Node| {
            !matches!(node, Node::Forall { .. } | Node::Apply(Op::Optional { .. }, _))
        };
        self.terms.get_with(root, enters, |terms, term| self.translation.build(terms, term))
    }

    /// Whether the abstraction of `goal` is the goal itself.
    pub(super) fn is_exact(&self, goal: &Goal) -> bool {
        self.translation.abstraction.is_exact(goal)
    }

    pub(super) fn apply(&self, connective: Op, operands: &[Z3_ast]) -> Result<Z3_ast, Error> {
        self.terms.apply(connective, operands)
    }

    /// What the terms built so far rely on: definitions of names, and that ranks are in range.
    /// These rule out no model, so any goal may see all of them.
    pub(super) fn axioms(&self) -> &[Z3_ast] {
        &self.translation.axioms
    }
}

impl<'a> Translation<'a> {
    fn build(&mut self, terms: &Terms<'a>, term: Term) -> Result<Z3_ast, Error> {
        if let Some(value) = self.abstraction.constant(term) {
            return terms.int(value);
        }
        let built = match terms.problem.node(term) {
            Node::Bool(_) | Node::Int(_) | Node::Variable { .. } => terms.build(term)?,
            Node::Float(bits) => terms.int(float_rank(*bits).into())?,
            Node::String(bytes) => {
                let next = self.string_numbers.len() as i128;
                terms.int(*self.string_numbers.entry(bytes).or_insert(next))?
            }
            Node::Forall { .. } => {
                let boolean = terms.sort_table.sort(Sort::Bool)?;
                terms.uninterpreted(format_args!("q{}", term.0), &[], boolean)?
            }
            Node::Apply(Op::Optional { .. }, _) => terms.apply(Op::And, &[])?,
            Node::Apply(op, operands) => {
                let operands = terms.all(operands)?;
                let built = if self.abstraction.is_uninterpreted(term) {
                    uninterpreted(terms, *op, &operands)?
                } else {
                    interpreted(terms, *op, &operands)?
                };
                if gives_unknown_float(terms.problem, *op) {
                    self.axioms.push(Ranks(terms).is_float(built)?);
                }
                built
            }
        };
        if !self.named[term.index()] {
            return Ok(built);
        }
        let name = terms.uninterpreted(format_args!("t{}", term.0), &[], terms.sort_of(built)?)?;
        self.axioms.push(terms.apply(Op::Equal, &[name, built])?);
        Ok(name)
    }
}

fn interpreted(terms: &Terms, op: Op, x: &[Z3_ast]) -> Result<Z3_ast, Error> {
    match op {
        Op::FloatNegate => Ranks(terms).negate(x[0]),
        Op::FloatEqual => Ranks(terms).equal(x[0], x[1]),
        Op::FloatLess => Ranks(terms).less(x[0], x[1]),
        Op::FloatLessOrEqual => Ranks(terms).less_or_equal(x[0], x[1]),
        Op::FloatIsNan => Ranks(terms).is_nan(x[0]),
        Op::FloatIsInfinite => Ranks(terms).is_infinite(x[0]),
        Op::FloatIsNegative => Ranks(terms).is_negative(x[0]),
        _ => terms.apply(op, x),
    }
}

/// An uninterpreted function for each operation and number of operands.
fn uninterpreted(terms: &Terms, op: Op, operands: &[Z3_ast]) -> Result<Z3_ast, Error> {
    let result = match op {
        Op::StringContains
        | Op::StringStartsWith
        | Op::StringEndsWith
        | Op::StringLess
        | Op::StringLessOrEqual => Sort::Bool,
        _ => Sort::Int,
    };
    terms.uninterpreted(format_args!("{op:?}"), operands, terms.sort_table.sort(result)?)
}

fn gives_unknown_float(problem: &Problem, op: Op) -> bool {
    match op {
        Op::Function(function) => problem.functions[function.0 as usize].result == Sort::Float,
        Op::Field { sort, constructor, field } => matches!(
            &problem.sorts[sort.0 as usize],
            SortDecl::Data(all) if all[constructor as usize][field as usize] == Sort::Float
        ),
        Op::FloatAdd
        | Op::FloatSubtract
        | Op::FloatMultiply
        | Op::FloatDivide
        | Op::FloatSqrt
        | Op::FloatTruncate => true,
        _ => false,
    }
}

/// For each term, whether it is to be replaced by a constant that an axiom defines.
fn terms_to_name(problem: &Problem) -> Vec<bool> {
    let mut paths = vec![0_u32; problem.nodes.len()];
    let claims =
        problem.goals.iter().flat_map(|goal| goal.opposite().into_iter().chain([goal.claim]));
    problem.facts.iter().copied().chain(claims).for_each(|root| paths[root.index()] = 1);
    for (index, node) in problem.nodes.iter().enumerate().rev() {
        for child in node.children() {
            paths[child.index()] = paths[child.index()].saturating_add(paths[index]);
        }
    }
    let mut sizes: Vec<u32> = Vec::with_capacity(paths.len());
    let name = |(node, paths): (&Node, u32)| {
        let size = node.children().map(|child| sizes[child.index()]).fold(1, u32::saturating_add);
        let named = paths > MAX_UNNAMED_PATHS && size > MAX_UNNAMED_SIZE;
        sizes.push(if named { 1 } else { size });
        named
    };
    problem.nodes.iter().zip(paths).map(name).collect()
}
