//! Builds the terms of a problem, sharing equal ones and folding constants.
//!
//! The folding is trusted: a claim that folds to `true` never reaches the solver.

use rustc_hash::FxHashMap;
use vera_smt::{
    Formula, FormulaWriter, FunctionDecl, FunctionRef, Node, Op, Sort, SortRef, Term,
    write_formulas,
};

use crate::limit::MAX_QUANTIFIER_DEPTH;

pub(crate) const TRUE: Term = Term(0);
pub(crate) const FALSE: Term = Term(1);

pub(crate) struct Terms {
    pub(crate) nodes: Vec<Node>,
    pub(crate) functions: Vec<FunctionDecl>,
    /// For each node, a bit for each quantified variable that is free in it.
    free: Vec<u64>,
    known: FxHashMap<Node, Term>,
    /// The quantifier that each of these symbols stands for.
    pub(crate) named_quantifiers: FxHashMap<Term, Term>,
}

impl Terms {
    pub(crate) fn new() -> Terms {
        let mut terms = Terms {
            nodes: Vec::new(),
            functions: Vec::new(),
            free: Vec::new(),
            known: FxHashMap::default(),
            named_quantifiers: FxHashMap::default(),
        };
        terms.intern(Node::Bool(true));
        terms.intern(Node::Bool(false));
        terms
    }

    pub(crate) fn intern(&mut self, node: Node) -> Term {
        if let Some(&term) = self.known.get(&node) {
            return term;
        }
        let free_in =
            |terms: &[Term]| terms.iter().fold(0, |bits, &term| bits | self.free_variables(term));
        let free = match &node {
            Node::Bool(_) | Node::Int(_) | Node::Float(_) | Node::String(_) => 0,
            Node::Variable { id, .. } => 1 << id,
            Node::Apply(_, args) => free_in(args),
            Node::Forall { variables, body, .. } => {
                self.free_variables(*body) & !free_in(variables)
            }
        };
        let term = Term(self.nodes.len() as u32);
        self.nodes.push(node.clone());
        self.free.push(free);
        self.known.insert(node, term);
        term
    }

    /// The terms of the formulas that `write` makes.
    pub(crate) fn write(
        &mut self,
        write: impl for<'w> FnOnce(FormulaWriter<'w>) -> Vec<Formula<'w>>,
    ) -> Vec<Term> {
        write_formulas(|node| self.intern(node), write)
    }

    pub(crate) fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    /// The bound variables that are free in the term, as a set of bits. Bit `n` stands for the
    /// variable of the quantifier at depth `n`.
    pub(crate) fn free_variables(&self, term: Term) -> u64 {
        self.free[term.0 as usize]
    }

    /// The depth of the innermost quantifier whose variable is free in the term.
    pub(crate) fn innermost_quantifier(&self, term: Term) -> Option<u32> {
        self.free_variables(term).checked_ilog2()
    }

    pub(crate) fn declare(&mut self, params: Vec<Sort>, result: Sort) -> FunctionRef {
        self.functions.push(FunctionDecl { params, result });
        FunctionRef(self.functions.len() as u32 - 1)
    }

    /// Applies `op` with no folding.
    pub(crate) fn apply(&mut self, op: Op, args: &[Term]) -> Term {
        self.intern(Node::Apply(op, args.into()))
    }

    pub(crate) fn bool(&self, value: bool) -> Term {
        if value { TRUE } else { FALSE }
    }

    pub(crate) fn int(&mut self, value: impl Into<i128>) -> Term {
        self.intern(Node::Int(value.into()))
    }

    pub(crate) fn float(&mut self, value: f64) -> Term {
        let value = if value.is_nan() { f64::NAN } else { value };
        self.intern(Node::Float(value.to_bits()))
    }

    pub(crate) fn string(&mut self, bytes: &[u8]) -> Term {
        self.intern(Node::String(bytes.into()))
    }

    /// The integer variable of the quantifier at this depth, which must be below 64.
    pub(crate) fn variable(&mut self, depth: u32) -> Term {
        self.intern(Node::Variable { id: depth, sort: Sort::Int })
    }

    pub(crate) fn forall(&mut self, variable: Term, triggers: &[Term], body: Term) -> Term {
        if self.free_variables(body) & self.free_variables(variable) == 0 {
            return body;
        }
        let triggers = triggers.iter().map(|&trigger| Box::from([trigger])).collect();
        self.intern(Node::Forall { variables: Box::new([variable]), triggers, body })
    }

    /// A variable of an [`axiom`](Terms::axiom). Its number is above that of any open quantifier.
    pub(crate) fn axiom_variable(&mut self, position: u32, sort: Sort) -> Term {
        self.intern(Node::Variable { id: MAX_QUANTIFIER_DEPTH + 1 + position, sort })
    }

    /// That `body` holds for all values of the variables. Each trigger is a set of terms that
    /// together mention them all.
    pub(crate) fn axiom(&mut self, variables: &[Term], triggers: &[&[Term]], body: Term) -> Term {
        let triggers = triggers.iter().map(|&trigger| Box::from(trigger)).collect();
        self.intern(Node::Forall { variables: variables.into(), triggers, body })
    }

    pub(crate) fn as_int(&self, term: Term) -> Option<i128> {
        if let Node::Int(value) = self.node(term) { Some(*value) } else { None }
    }

    pub(crate) fn as_float(&self, term: Term) -> Option<f64> {
        if let Node::Float(bits) = self.node(term) { Some(f64::from_bits(*bits)) } else { None }
    }

    pub(crate) fn as_string(&self, term: Term) -> Option<&[u8]> {
        if let Node::String(bytes) = self.node(term) { Some(bytes) } else { None }
    }

    pub(crate) fn as_construction(&self, term: Term) -> Option<(u32, &[Term])> {
        match self.node(term) {
            Node::Apply(Op::Construct { constructor, .. }, fields) => Some((*constructor, fields)),
            _ => None,
        }
    }

    pub(crate) fn is_literal(&self, term: Term) -> bool {
        matches!(self.node(term), Node::Bool(_) | Node::Int(_) | Node::Float(_) | Node::String(_))
    }

    pub(crate) fn not(&mut self, term: Term) -> Term {
        match self.node(term) {
            Node::Bool(value) => self.bool(!value),
            Node::Apply(Op::Not, args) => args[0],
            _ => self.apply(Op::Not, &[term]),
        }
    }

    pub(crate) fn and(&mut self, left: Term, right: Term) -> Term {
        self.all([left, right])
    }

    pub(crate) fn or(&mut self, left: Term, right: Term) -> Term {
        self.any([left, right])
    }

    pub(crate) fn all(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.connective(Op::And, TRUE, FALSE, terms)
    }

    pub(crate) fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.connective(Op::Or, FALSE, TRUE, terms)
    }

    fn connective(
        &mut self,
        op: Op,
        neutral: Term,
        absorbing: Term,
        terms: impl IntoIterator<Item = Term>,
    ) -> Term {
        let mut terms: Vec<Term> = terms.into_iter().filter(|&term| term != neutral).collect();
        terms.dedup();
        match terms[..] {
            _ if terms.contains(&absorbing) => absorbing,
            [] => neutral,
            [only] => only,
            _ => self.apply(op, &terms),
        }
    }

    pub(crate) fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        match (premise, conclusion) {
            (TRUE, _) => conclusion,
            (FALSE, _) | (_, TRUE) => TRUE,
            (_, FALSE) => self.not(premise),
            _ if premise == conclusion => TRUE,
            _ => self.apply(Op::Implies, &[premise, conclusion]),
        }
    }

    pub(crate) fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match (condition, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, TRUE, _) => self.or(condition, otherwise),
            (_, _, FALSE) => self.and(condition, then),
            _ => self.apply(Op::Ite, &[condition, then, otherwise]),
        }
    }

    /// Identity, which is the language's `==` only for types that hold no float.
    pub(crate) fn same(&mut self, left: Term, right: Term) -> Term {
        match (left, right) {
            _ if left == right => TRUE,
            _ if self.is_literal(left) && self.is_literal(right) => FALSE,
            (TRUE, other) | (other, TRUE) => other,
            (FALSE, other) | (other, FALSE) => self.not(other),
            _ => self.apply(Op::Equal, &[left, right]),
        }
    }

    pub(crate) fn add(&mut self, left: Term, right: Term) -> Term {
        match (self.as_int(left), self.as_int(right)) {
            (_, Some(offset)) => self.offset(left, offset),
            (Some(offset), None) => self.offset(right, offset),
            (None, None) => self
                .undo_subtraction(left, right)
                .or(self.undo_subtraction(right, left))
                .unwrap_or_else(|| self.apply(Op::Add, &[left, right])),
        }
    }

    /// `a`, if `difference` is `a - amount`.
    fn undo_subtraction(&self, difference: Term, amount: Term) -> Option<Term> {
        match self.node(difference) {
            Node::Apply(Op::Subtract, args) if args[1] == amount => Some(args[0]),
            _ => None,
        }
    }

    /// Merges offsets, so that a long chain of increments stays one addition.
    pub(crate) fn offset(&mut self, term: Term, offset: i128) -> Term {
        if let Some(sum) = self.as_int(term).and_then(|value| value.checked_add(offset)) {
            return self.int(sum);
        }
        let merged = match self.node(term) {
            Node::Apply(Op::Add, args) => {
                self.as_int(args[1]).and_then(|inner| Some((args[0], inner.checked_add(offset)?)))
            }
            _ => None,
        };
        match merged.unwrap_or((term, offset)) {
            (base, 0) => base,
            (base, offset) => {
                let offset = self.int(offset);
                self.apply(Op::Add, &[base, offset])
            }
        }
    }

    pub(crate) fn subtract(&mut self, left: Term, right: Term) -> Term {
        match self.as_int(right).and_then(i128::checked_neg) {
            Some(offset) => self.offset(left, offset),
            None => self.apply(Op::Subtract, &[left, right]),
        }
    }

    pub(crate) fn negate(&mut self, term: Term) -> Term {
        let zero = self.int(0);
        self.subtract(zero, term)
    }

    pub(crate) fn multiply(&mut self, left: Term, right: Term) -> Term {
        self.integer_op(Op::Multiply, left, right, i128::checked_mul)
    }

    pub(crate) fn euclidean_divide(&mut self, left: Term, right: Term) -> Term {
        self.integer_op(Op::Divide, left, right, i128::checked_div_euclid)
    }

    pub(crate) fn euclidean_modulo(&mut self, left: Term, right: Term) -> Term {
        self.integer_op(Op::Modulo, left, right, i128::checked_rem_euclid)
    }

    fn integer_op(
        &mut self,
        op: Op,
        left: Term,
        right: Term,
        fold: fn(i128, i128) -> Option<i128>,
    ) -> Term {
        match self.as_int(left).zip(self.as_int(right)).and_then(|(a, b)| fold(a, b)) {
            Some(value) => self.int(value),
            None => self.apply(op, &[left, right]),
        }
    }

    pub(crate) fn less(&mut self, left: Term, right: Term) -> Term {
        match self.as_int(left).zip(self.as_int(right)) {
            Some((a, b)) => self.bool(a < b),
            None => self.apply(Op::Less, &[left, right]),
        }
    }

    pub(crate) fn at_most(&mut self, left: Term, right: Term) -> Term {
        match self.as_int(left).zip(self.as_int(right)) {
            Some((a, b)) => self.bool(a <= b),
            None => self.apply(Op::LessOrEqual, &[left, right]),
        }
    }

    pub(crate) fn non_negative(&mut self, term: Term) -> Term {
        let zero = self.int(0);
        self.at_most(zero, term)
    }

    /// `low <= term <= high`.
    pub(crate) fn between(&mut self, low: i64, term: Term, high: i64) -> Term {
        let (low, high) = (self.int(low), self.int(high));
        let bounds = [self.at_most(low, term), self.at_most(term, high)];
        self.all(bounds)
    }

    /// `0 <= index < length`.
    pub(crate) fn in_bounds(&mut self, index: Term, length: Term) -> Term {
        let bounds = [self.non_negative(index), self.less(index, length)];
        self.all(bounds)
    }

    /// Applies a float operation, and computes it here if the operands are constants.
    pub(crate) fn float_op(&mut self, op: Op, args: &[Term]) -> Term {
        let constants: Option<Vec<f64>> = args.iter().map(|&arg| self.as_float(arg)).collect();
        match (op, constants.as_deref()) {
            (Op::FloatAdd, Some(&[a, b])) => self.float(a + b),
            (Op::FloatSubtract, Some(&[a, b])) => self.float(a - b),
            (Op::FloatMultiply, Some(&[a, b])) => self.float(a * b),
            (Op::FloatDivide, Some(&[a, b])) => self.float(a / b),
            (Op::FloatSqrt, Some(&[a])) => self.float(a.sqrt()),
            (Op::FloatNegate, Some(&[a])) => self.float(-a),
            (Op::FloatTruncate, Some(&[a])) => self.float(a.trunc()),
            (Op::FloatEqual, Some(&[a, b])) => self.bool(a == b),
            (Op::FloatLess, Some(&[a, b])) => self.bool(a < b),
            (Op::FloatLessOrEqual, Some(&[a, b])) => self.bool(a <= b),
            (Op::FloatIsNan, Some(&[a])) => self.bool(a.is_nan()),
            (Op::FloatIsInfinite, Some(&[a])) => self.bool(a.is_infinite()),
            _ => self.apply(op, args),
        }
    }

    pub(crate) fn is(&mut self, sort: SortRef, constructor: u32, value: Term) -> Term {
        match self.as_construction(value) {
            Some((built, _)) => self.bool(built == constructor),
            None => self.apply(Op::Is { sort, constructor }, &[value]),
        }
    }

    pub(crate) fn field(&mut self, sort: SortRef, constructor: u32, field: u32, of: Term) -> Term {
        let built = self.as_construction(of).filter(|(built, _)| *built == constructor);
        match built.and_then(|(_, fields)| fields.get(field as usize)) {
            Some(&value) => value,
            None => self.apply(Op::Field { sort, constructor, field }, &[of]),
        }
    }
}
