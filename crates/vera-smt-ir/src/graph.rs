//! Walks over the terms of a problem, never recursively. Terms passed in must be in range.

use crate::{Goal, Node, Op, Problem, Question, Term};

impl Problem {
    /// Whether the goal asks only if its facts contradict each other.
    pub fn claims_falsehood(&self, goal: &Goal) -> bool {
        *self.node(goal.claim) == Node::Bool(false)
    }

    /// Whether any term is a quantifier, beside which Z3 vouches for no model.
    pub fn is_quantified(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Forall { .. }))
    }

    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }

    /// The facts that `goal` may assume.
    pub fn facts_of(&self, goal: &Goal) -> &[Term] {
        &self.facts[..goal.facts as usize]
    }

    /// `roots` and the terms that they are made of, in order. The walk enters no quantifier, and
    /// only the operations that it `enters`.
    pub fn terms_under(
        &self,
        roots: impl Iterator<Item = Term>,
        enters: impl Fn(Op) -> bool,
    ) -> Vec<Term> {
        let mut reached = vec![false; self.nodes.len()];
        roots.for_each(|root| reached[root.index()] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if reached[index]
                && let Node::Apply(op, operands) = node
                && enters(*op)
            {
                operands.iter().for_each(|operand| reached[operand.index()] = true);
            }
        }
        (0..reached.len() as u32).map(Term).filter(|term| reached[term.index()]).collect()
    }
}

impl Term {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Goal {
    /// The term to try if the claim does not follow.
    pub fn opposite(&self) -> Option<Term> {
        match self.question {
            Question::Valid => None,
            Question::ValidOrOpposite { opposite } => Some(opposite),
        }
    }
}

impl Op {
    /// Whether it needs the theory of strings, which equality does not.
    pub fn is_on_strings(self) -> bool {
        matches!(
            self,
            Op::StringLength
                | Op::StringConcat
                | Op::StringSubstring
                | Op::StringCodeAt
                | Op::StringContains
                | Op::StringStartsWith
                | Op::StringEndsWith
                | Op::StringLess
                | Op::StringLessOrEqual
        )
    }
}

impl Node {
    /// The same node over other children.
    pub fn map_children(&self, mut change: impl FnMut(Term) -> Term) -> Node {
        let mut all = |terms: &[Term]| terms.iter().map(|&term| change(term)).collect();
        match self {
            Node::Apply(op, operands) => Node::Apply(*op, all(operands)),
            Node::Forall { variables, triggers, body } => Node::Forall {
                variables: all(variables),
                triggers: triggers.iter().map(|trigger| all(trigger)).collect(),
                body: change(*body),
            },
            Node::Bool(_)
            | Node::Int(_)
            | Node::Float(_)
            | Node::String(_)
            | Node::Variable { .. } => self.clone(),
        }
    }

    /// Every term that this node names, variables and triggers included.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = Term> {
        let (first, groups, last): (&[Term], &[Box<[Term]>], _) = match self {
            Node::Apply(_, operands) => (operands, &[], None),
            Node::Forall { variables, triggers, body } => (variables, triggers, Some(*body)),
            Node::Bool(_)
            | Node::Int(_)
            | Node::Float(_)
            | Node::String(_)
            | Node::Variable { .. } => (&[], &[], None),
        };
        first.iter().chain(groups.iter().flatten()).copied().chain(last)
    }
}
