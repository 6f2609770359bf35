//! Chooses what the decidable abstraction of a problem leaves uninterpreted.
//!
//! What remains is linear arithmetic, data, uninterpreted functions, comparison of floats and
//! equality of strings. Every model of a problem is a model of its abstraction, so a proof carries
//! over; a refutation does only if nothing was left out.

use serde::{Deserialize, Serialize};

use crate::{Effort, Goal, Node, Op, Problem, Term};

/// The result of *screening* a goal: of checking its abstraction in place of the goal itself.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Screening {
    pub claim: Validity,
    /// Asked only if the goal has an opposite, and a model of the goal itself refutes the claim.
    pub opposite: Option<Validity>,
}

impl Screening {
    /// Whether every check that was made had an answer.
    pub fn is_decided(self) -> bool {
        self.claim != Validity::Undecided && self.opposite != Some(Validity::Undecided)
    }
}

/// Whether a formula follows from the facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Validity {
    Valid,
    Invalid,
    /// The check ran out of budget, or the solver gave up.
    Undecided,
}

/// What the abstraction keeps of each term of one problem.
pub struct Abstraction {
    terms: Vec<AbstractTerm>,
    /// How many facts, from the first, have no uninterpreted term in them.
    exact_facts: usize,
    /// The same if optional facts are passed over, as they are for a goal of less than full effort.
    exact_required_facts: usize,
}

#[derive(Clone, Copy)]
struct AbstractTerm {
    /// The value of integer arithmetic on literals.
    constant: Option<i128>,
    uninterpreted: bool,
    /// Nothing at or below the term is uninterpreted.
    exact: bool,
}

impl Abstraction {
    pub fn new(problem: &Problem) -> Abstraction {
        let terms = Vec::with_capacity(problem.nodes.len());
        let mut this = Abstraction { terms, exact_facts: 0, exact_required_facts: 0 };
        for node in &problem.nodes {
            let (constant, uninterpreted) = match node {
                Node::Int(value) => (Some(*value), false),
                Node::Bool(_) | Node::Float(_) | Node::String(_) | Node::Variable { .. } => {
                    (None, false)
                }
                Node::Apply(op, operands) => {
                    (this.fold(*op, operands), !this.interprets(*op, operands))
                }
                Node::Forall { .. } => (None, true),
            };
            let exact = !uninterpreted && node.children().all(|child| this.exact(child));
            this.terms.push(AbstractTerm { constant, uninterpreted, exact });
        }
        this.exact_facts = problem.facts.iter().take_while(|&&fact| this.exact(fact)).count();
        let is_optional = |fact| matches!(problem.node(fact), Node::Apply(Op::Optional { .. }, _));
        this.exact_required_facts =
            problem.facts.iter().take_while(|&&fact| this.exact(fact) || is_optional(fact)).count();
        this
    }

    /// The value of a term that is integer arithmetic on literals.
    pub fn constant(&self, term: Term) -> Option<i128> {
        self.terms[term.index()].constant
    }

    /// Whether the abstraction forgets what the term's own operation means.
    pub fn is_uninterpreted(&self, term: Term) -> bool {
        self.terms[term.index()].uninterpreted
    }

    /// Whether the abstraction of a goal is the goal itself.
    pub fn is_exact(&self, goal: &Goal) -> bool {
        let exact_facts = match goal.effort {
            Effort::Full => self.exact_facts,
            Effort::Minimal | Effort::Quick | Effort::Modest => self.exact_required_facts,
        };
        goal.facts as usize <= exact_facts
            && self.exact(goal.claim)
            && goal.opposite().is_none_or(|opposite| self.exact(opposite))
    }

    fn exact(&self, term: Term) -> bool {
        self.terms[term.index()].exact
    }

    fn fold(&self, op: Op, operands: &[Term]) -> Option<i128> {
        let combine = match op {
            Op::Add => i128::checked_add,
            Op::Subtract => i128::checked_sub,
            Op::Multiply => i128::checked_mul,
            Op::Divide => i128::checked_div_euclid,
            Op::Modulo => i128::checked_rem_euclid,
            _ => return None,
        };
        let mut values = operands.iter().map(|&operand| self.constant(operand));
        let first = values.next()??;
        values.try_fold(first, |left, right| combine(left, right?))
    }

    fn interprets(&self, op: Op, operands: &[Term]) -> bool {
        match op {
            Op::Multiply => operands.iter().filter(|&&it| self.constant(it).is_none()).count() <= 1,
            Op::Divide | Op::Modulo => self.constant(operands[1]).is_some_and(|it| it != 0),
            Op::Function(_)
            | Op::Construct { .. }
            | Op::Is { .. }
            | Op::Field { .. }
            | Op::Not
            | Op::And
            | Op::Or
            | Op::Implies
            | Op::Ite
            | Op::Equal
            | Op::Add
            | Op::Subtract
            | Op::Less
            | Op::LessOrEqual
            | Op::FloatNegate
            | Op::FloatEqual
            | Op::FloatLess
            | Op::FloatLessOrEqual
            | Op::FloatIsNan
            | Op::FloatIsInfinite
            | Op::FloatIsNegative => true,
            // Z3 turns each of these into a large circuit before any limit applies.
            Op::FloatAdd
            | Op::FloatSubtract
            | Op::FloatMultiply
            | Op::FloatDivide
            | Op::FloatSqrt
            | Op::FloatTruncate => false,
            Op::StringLength
            | Op::StringConcat
            | Op::StringSubstring
            | Op::StringCodeAt
            | Op::StringContains
            | Op::StringStartsWith
            | Op::StringEndsWith
            | Op::StringLess
            | Op::StringLessOrEqual => false,
            Op::Optional { .. } => false,
        }
    }
}
