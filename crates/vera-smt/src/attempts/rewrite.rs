//! Copies a problem of one goal, node by node, with changes.

use rustc_hash::FxHashMap;

use crate::{FunctionDecl, FunctionRef, Goal, Node, Op, Problem, Question, Sort, Term};

pub(super) struct Rewriter {
    pub(super) problem: Problem,
    known: FxHashMap<Node, Term>,
}

impl Rewriter {
    /// Starts with the declarations of `source`.
    pub(super) fn new(source: &Problem) -> Rewriter {
        let problem = Problem {
            sorts: source.sorts.clone(),
            functions: source.functions.clone(),
            ..Problem::default()
        };
        Rewriter { problem, known: FxHashMap::default() }
    }

    /// Copies the facts and the goal. `change` gets each term of `source`, and its node over the
    /// copies of its children.
    pub(super) fn rewrite(
        &mut self,
        source: &Problem,
        mut change: impl FnMut(&mut Rewriter, Term, Node) -> Term,
    ) {
        let mut copies: Vec<Term> = Vec::with_capacity(source.nodes.len());
        for (term, node) in (0..).map(Term).zip(&source.nodes) {
            let node = node.map_children(|child| copies[child.index()]);
            copies.push(change(self, term, node));
        }
        let copy = |term: Term| copies[term.index()];
        self.problem.facts.extend(source.facts.iter().copied().map(copy));
        let goal = &source.goals[0];
        let question = match goal.opposite() {
            Some(opposite) => Question::ValidOrOpposite { opposite: copy(opposite) },
            None => Question::Valid,
        };
        let observe = goal.observe.iter().copied().map(copy).collect();
        self.problem.goals = vec![Goal { claim: copy(goal.claim), question, observe, ..*goal }];
    }

    /// The goal sees every fact, also those that were added after it.
    pub(super) fn finish(mut self) -> Problem {
        let truth = self.add(Node::Bool(true));
        self.problem.facts.retain(|&fact| fact != truth);
        self.problem.goals[0].facts = self.problem.facts.len() as u32;
        self.problem
    }

    pub(super) fn declare(&mut self, params: &[Sort], result: Sort) -> Op {
        self.problem.functions.push(FunctionDecl { params: params.to_vec(), result });
        Op::Function(FunctionRef(self.problem.functions.len() as u32 - 1))
    }

    pub(super) fn add(&mut self, node: Node) -> Term {
        *self.known.entry(node).or_insert_with_key(|node| {
            self.problem.nodes.push(node.clone());
            Term(self.problem.nodes.len() as u32 - 1)
        })
    }

    /// Folds `true` away, so that a fact which is left out leaves no quantifier behind.
    pub(super) fn add_simplified(&mut self, node: Node) -> Term {
        let truth = self.add(Node::Bool(true));
        match node {
            Node::Apply(Op::And, operands) => {
                let rest: Box<[Term]> = operands.into_iter().filter(|&it| it != truth).collect();
                match rest[..] {
                    [] => truth,
                    [only] => only,
                    _ => self.add(Node::Apply(Op::And, rest)),
                }
            }
            Node::Apply(Op::Implies, operands) if operands[0] == truth => operands[1],
            Node::Apply(Op::Implies, operands) if [truth, operands[0]].contains(&operands[1]) => {
                truth
            }
            Node::Forall { body, .. } if body == truth => truth,
            other => self.add(other),
        }
    }
}
