//! Gives each term of a goal a value, from a choice for each *unknown*: a constant, a call of an
//! uninterpreted function, or a term that is left abstract.
//!
//! This is trusted: whatever is chosen, the values are those of one model. Every value is a number.
//! A Boolean is 0 or 1, a float is its rank, and a value of an opaque sort is any number. A string or
//! a data value is its position among those that have been met, or for a string any other number.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use vera_smt_ir::float_rank;

use super::constraints::is_left_abstract;
use crate::sorts::TermSorts;
use crate::{Node, Op, Problem, Sort, SortDecl, Term};

pub(super) type Values = SmallVec<[i128; 4]>;

pub(super) struct Assignment<'a> {
    pub(super) problem: &'a Problem,
    pub(super) sorted: &'a TermSorts,
    /// The terms that get a value, in order.
    terms: &'a [Term],
    /// How many of `terms`, from the first, have the value that the choices give them.
    evaluated: usize,
    /// How many times a term has been evaluated.
    steps: usize,
    values: Vec<i128>,
    /// What each unknown gives, unless an earlier one has the same function and arguments.
    choices: Vec<i128>,
    /// For each term, whether it holds an unknown, so that some choice can change it.
    can_change: Vec<bool>,
    /// The first unknown of each function with each list of arguments, in the order of those unknowns.
    first_unknowns: IndexMap<(Op, Values), Term, FxBuildHasher>,
    strings: IndexSet<&'a [u8], FxBuildHasher>,
    /// The constructor and the fields of each data value.
    data: IndexSet<(u32, Values), FxBuildHasher>,
    /// A value of each declared sort.
    defaults: Vec<i128>,
}

impl<'a> Assignment<'a> {
    /// Chooses the plainest value for each unknown. `terms` must hold the operands of each, but for
    /// those of an optional fact.
    pub(super) fn new(
        problem: &'a Problem,
        sorted: &'a TermSorts,
        terms: &'a [Term],
    ) -> Assignment<'a> {
        let count = problem.nodes.len();
        let mut this = Assignment {
            problem,
            sorted,
            terms,
            evaluated: 0,
            steps: 0,
            values: vec![0; count],
            choices: vec![0; count],
            can_change: vec![false; count],
            first_unknowns: IndexMap::default(),
            strings: IndexSet::default(),
            data: IndexSet::default(),
            defaults: Vec::new(),
        };
        this.defaults = this.build_defaults();
        for &term in terms {
            let mut operands = problem.node(term).children();
            this.can_change[term.index()] =
                this.is_unknown(term) || operands.any(|operand| this.can_change(operand));
            this.choices[term.index()] = this.default_of(sorted.sort(term));
        }
        this
    }

    pub(super) fn value(&self, term: Term) -> i128 {
        self.values[term.index()]
    }

    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    pub(super) fn can_change(&self, term: Term) -> bool {
        self.can_change[term.index()]
    }

    /// Whether the term is an unknown whatever its operands are.
    pub(super) fn is_unknown(&self, term: Term) -> bool {
        matches!(self.problem.node(term), Node::Apply(Op::Function(_), _))
            || is_left_abstract(self.problem.node(term))
    }

    /// The unknown whose choice decides the value of `unknown`, which must have been evaluated.
    pub(super) fn first_unknown(&self, unknown: Term) -> Term {
        let Node::Apply(op, operands) = self.problem.node(unknown) else { return unknown };
        self.first_unknowns.get(&(*op, self.values_of(operands))).copied().unwrap_or(unknown)
    }

    /// Changes the choice for `unknown`, and returns the one before. `value` must be of its sort.
    pub(super) fn choose(&mut self, unknown: Term, value: i128) -> i128 {
        self.evaluated = self.terms[..self.evaluated].partition_point(|&term| term < unknown);
        let kept = self.first_unknowns.partition_point(|_, &first| first < unknown);
        self.first_unknowns.truncate(kept);
        std::mem::replace(&mut self.choices[unknown.index()], value)
    }

    pub(super) fn default_of(&self, sort: Sort) -> i128 {
        match sort {
            Sort::Declared(sort) => self.defaults[sort.0 as usize],
            Sort::Bool | Sort::Int | Sort::Float | Sort::String => 0,
        }
    }

    pub(super) fn construct(&mut self, constructor: u32, fields: Values) -> i128 {
        self.data.insert_full((constructor, fields)).0 as i128
    }

    /// The constructor and the fields of a data value.
    pub(super) fn parts(&self, value: i128) -> Option<&(u32, Values)> {
        self.data.get_index(usize::try_from(value).ok()?)
    }

    /// Brings every value up to date with the choices. Fails if a number is too large to hold, or
    /// a term is an operation on floats.
    pub(super) fn evaluate_all(&mut self) -> Option<()> {
        self.evaluate_through(Term(u32::MAX))
    }

    /// The same, for the terms up to `last`.
    pub(super) fn evaluate_through(&mut self, last: Term) -> Option<()> {
        while let Some(&term) = self.terms.get(self.evaluated).filter(|&&term| term <= last) {
            self.steps += 1;
            self.values[term.index()] = match self.problem.node(term) {
                Node::Bool(value) => (*value).into(),
                Node::Int(value) => *value,
                Node::Float(bits) => float_rank(*bits).into(),
                Node::String(bytes) => self.strings.insert_full(bytes).0 as i128,
                Node::Apply(op, operands) => self.apply(term, *op, operands)?,
                Node::Forall { .. } => self.choices[term.index()],
                Node::Variable { .. } => return None,
            };
            self.evaluated += 1;
        }
        Some(())
    }

    fn apply(&mut self, term: Term, op: Op, operands: &[Term]) -> Option<i128> {
        let value = |term| self.value(term);
        let mut all = operands.iter().copied().map(value);
        Some(match (op, operands) {
            (Op::Not, &[a]) => 1 - value(a),
            (Op::And, _) => all.all(|it| it == 1).into(),
            (Op::Or, _) => all.any(|it| it == 1).into(),
            (Op::Implies, &[a, b]) | (Op::LessOrEqual, &[a, b]) => (value(a) <= value(b)).into(),
            (Op::Less, &[a, b]) => (value(a) < value(b)).into(),
            (Op::Equal, &[a, b]) => (value(a) == value(b)).into(),
            (Op::Ite, &[condition, a, b]) => value(if value(condition) == 1 { a } else { b }),
            (Op::Add, _) => all.try_fold(0, i128::checked_add)?,
            (Op::Subtract, &[a, b]) => value(a).checked_sub(value(b))?,
            (Op::Multiply, _) => all.try_fold(1, i128::checked_mul)?,
            // SMT-LIB leaves division by zero open, and likewise a field of another constructor.
            (Op::Divide | Op::Modulo, &[_, b]) if value(b) == 0 => self.chosen(term, op, operands),
            (Op::Divide, &[a, b]) => value(a).checked_div_euclid(value(b))?,
            (Op::Modulo, &[a, b]) => value(a).checked_rem_euclid(value(b))?,
            (Op::Construct { constructor, .. }, _) => self.construct(constructor, all.collect()),
            (Op::Is { constructor, .. }, &[a]) => (self.parts(value(a))?.0 == constructor).into(),
            (Op::Field { constructor, field, .. }, &[a]) => match self.parts(value(a))? {
                (built, fields) if *built == constructor => *fields.get(field as usize)?,
                _ => self.chosen(term, op, operands),
            },
            // Z3's lanes, too, leave these out when they seek a model.
            (Op::Optional { .. }, _) => 1,
            _ if self.is_unknown(term) => self.chosen(term, op, operands),
            // Only the operations on floats are left.
            _ => return None,
        })
    }

    fn chosen(&mut self, term: Term, op: Op, operands: &[Term]) -> i128 {
        let first = self.first_unknowns.entry((op, self.values_of(operands))).or_insert(term);
        self.choices[first.index()]
    }

    fn values_of(&self, terms: &[Term]) -> Values {
        terms.iter().map(|&term| self.value(term)).collect()
    }

    /// Each pass gives a value to the sorts with a constructor whose fields all have one. The
    /// problem is well formed, so every sort gets one in the end.
    fn build_defaults(&mut self) -> Vec<i128> {
        let sorts = &self.problem.sorts;
        let opaque = |sort: &SortDecl| matches!(sort, SortDecl::Opaque).then_some(0);
        let mut defaults: Vec<Option<i128>> = sorts.iter().map(opaque).collect();
        for _ in sorts {
            if !defaults.contains(&None) {
                break;
            }
            for (index, sort) in sorts.iter().enumerate() {
                let (SortDecl::Data(constructors), None) = (sort, defaults[index]) else {
                    continue;
                };
                let default = |field: &Sort| match field {
                    Sort::Declared(sort) => defaults[sort.0 as usize],
                    Sort::Bool | Sort::Int | Sort::Float | Sort::String => Some(0),
                };
                let parts = (0..).zip(constructors).find_map(|(constructor, fields)| {
                    Some((constructor, fields.iter().map(default).collect::<Option<Values>>()?))
                });
                defaults[index] = parts.map(|(built, fields)| self.construct(built, fields));
            }
        }
        defaults.into_iter().flatten().collect()
    }
}
