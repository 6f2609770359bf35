//! Builds a problem for Z3, sharing equal terms and folding constants.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
pub(crate) use vera_smt::Term as Expr;
use vera_smt::{Effort, FunctionDecl, FunctionRef, Goal, Node, Op, Problem, Question, Sort};

use crate::term::{Literal, Relation, Term, Var};

#[derive(Default)]
pub(crate) struct Builder {
    nodes: IndexSet<Node, FxBuildHasher>,
    functions: Vec<FunctionDecl>,
    /// A variable that is not here becomes a constant on first use.
    pub(crate) values: FxHashMap<Var, Expr>,
}

impl Builder {
    /// Asks whether `formula` is unsatisfiable, and if not for the values of `observe`.
    pub(crate) fn finish(mut self, formula: Expr, observe: Vec<Expr>, effort: Effort) -> Problem {
        let claim = self.not(formula);
        Problem {
            functions: self.functions,
            nodes: self.nodes.into_iter().collect(),
            goals: vec![Goal { facts: 0, claim, question: Question::Valid, effort, observe }],
            ..Problem::default()
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn constant(&mut self, result: Sort) -> Expr {
        self.functions.push(FunctionDecl { params: Vec::new(), result });
        self.apply(Op::Function(FunctionRef(self.functions.len() as u32 - 1)), &[])
    }

    /// For use under [`Builder::exists`].
    pub(crate) fn bound(&mut self, sort: Sort) -> Expr {
        self.node(Node::Variable { id: self.nodes.len() as u32, sort })
    }

    pub(crate) fn exists(&mut self, variables: &[Expr], body: Expr) -> Expr {
        if variables.is_empty() || self.truth(body).is_some() {
            return body;
        }
        let body = self.not(body);
        let never =
            self.node(Node::Forall { variables: variables.into(), triggers: [].into(), body });
        self.not(never)
    }

    pub(crate) fn bool(&mut self, value: bool) -> Expr {
        self.node(Node::Bool(value))
    }

    pub(crate) fn int(&mut self, value: i64) -> Expr {
        self.node(Node::Int(value.into()))
    }

    pub(crate) fn truth(&self, expr: Expr) -> Option<bool> {
        match self.nodes[expr.0 as usize] {
            Node::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn not(&mut self, expr: Expr) -> Expr {
        match &self.nodes[expr.0 as usize] {
            &Node::Bool(value) => self.bool(!value),
            Node::Apply(Op::Not, inner) => inner[0],
            _ => self.apply(Op::Not, &[expr]),
        }
    }

    pub(crate) fn and(&mut self, parts: impl Into<Vec<Expr>>) -> Expr {
        self.connect(Op::And, true, parts.into())
    }

    pub(crate) fn or(&mut self, parts: impl Into<Vec<Expr>>) -> Expr {
        self.connect(Op::Or, false, parts.into())
    }

    pub(crate) fn nand(&mut self, parts: impl Into<Vec<Expr>>) -> Expr {
        let all = self.and(parts);
        self.not(all)
    }

    pub(crate) fn equal(&mut self, a: Expr, b: Expr) -> Expr {
        match (&self.nodes[a.0 as usize], &self.nodes[b.0 as usize]) {
            _ if a == b => self.bool(true),
            (Node::Int(_), Node::Int(_)) => self.bool(false),
            _ => self.apply(Op::Equal, &[a.min(b), a.max(b)]),
        }
    }

    pub(crate) fn term(&mut self, term: &Term) -> Expr {
        let mut summands = Vec::new();
        for &(var, coefficient) in term.parts() {
            let value = self.values.get(&var).copied().unwrap_or_else(|| self.constant(Sort::Int));
            self.values.insert(var, value);
            summands.push(if coefficient == 1 {
                value
            } else {
                let factor = self.int(coefficient);
                self.apply(Op::Multiply, &[factor, value])
            });
        }
        if term.constant != 0 {
            summands.push(self.int(term.constant));
        }
        let sum = summands.into_iter().reduce(|sum, next| self.apply(Op::Add, &[sum, next]));
        sum.unwrap_or_else(|| self.int(0))
    }

    /// Rounds down. The divisor is positive.
    pub(crate) fn quotient(&mut self, term: &Term, divisor: i64) -> Expr {
        let operands = [self.term(term), self.int(divisor)];
        if divisor == 1 { operands[0] } else { self.apply(Op::Divide, &operands) }
    }

    pub(crate) fn literal(&mut self, literal: &Literal) -> Expr {
        if let Some(truth) = literal.truth() {
            return self.bool(truth);
        }
        let (left, right) = match literal.sides() {
            Some((left, Some(right))) => (self.term(&left.into()), self.term(&right.into())),
            _ => (self.term(&literal.term), self.int(0)),
        };
        match literal.relation {
            Relation::AtMost => self.apply(Op::LessOrEqual, &[left, right]),
            Relation::Equal => self.equal(left, right),
            Relation::Unequal => {
                let equal = self.equal(left, right);
                self.not(equal)
            }
        }
    }

    pub(crate) fn literals(&mut self, literals: &[Literal]) -> Expr {
        let parts: Vec<_> = literals.iter().map(|literal| self.literal(literal)).collect();
        self.and(parts)
    }

    fn connect(&mut self, op: Op, unit: bool, mut parts: Vec<Expr>) -> Expr {
        if parts.iter().any(|&part| self.truth(part) == Some(!unit)) {
            return self.bool(!unit);
        }
        parts.retain(|&part| self.truth(part).is_none());
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => self.bool(unit),
            [only] => only,
            _ => self.apply(op, &parts),
        }
    }

    fn apply(&mut self, op: Op, operands: &[Expr]) -> Expr {
        self.node(Node::Apply(op, operands.into()))
    }

    fn node(&mut self, node: Node) -> Expr {
        Expr(self.nodes.insert_full(node).0 as u32)
    }
}
