//! The tree that the search builds, and its wording.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::goal::Sequent;
use crate::clauses::Heap;
use crate::formula::{Cell, PredicateCall};
use crate::print::Printer;
use crate::proof::Proof;
use crate::term::{Literal, Var};

/// Grows along each path from the root.
pub(super) type NodeId = usize;

#[derive(Clone)]
pub(super) enum ProofRule {
    Axiom,
    Contradiction,
    Simplify,
    CancelCall(PredicateCall),
    CancelCell(Cell),
    Fold(PredicateCall, usize),
    Unfold(PredicateCall),
    Cases(Literal),
    /// Applies an ancestor to a strictly smaller heap.
    Induction(NodeId),
    /// Applies a sequent that has its own proof.
    Lemma(Rc<Derivation>),
    NamedLemma(String),
    /// The last premise is the goal with predicates exchanged, as the others allow.
    Exchange,
    Generalize,
}

pub(crate) struct Derivation {
    pub(super) id: NodeId,
    pub(super) goal: Sequent,
    pub(super) rule: ProofRule,
    pub(super) premises: Vec<Rc<Derivation>>,
    /// The oldest node that it takes as an induction hypothesis, or else its own.
    pub(super) oldest_hypothesis: NodeId,
}

impl Derivation {
    /// Whether it rests on nothing above it.
    pub(super) fn is_closed(&self) -> bool {
        self.oldest_hypothesis >= self.id
    }

    /// Collects the part of the left side that each finished branch did not use.
    pub(crate) fn leftovers(&self, out: &mut Vec<Heap>) {
        let rest = Heap { pure: Vec::new(), ..self.goal.left.clone() };
        if matches!(self.rule, ProofRule::Axiom) && !rest.is_open && !out.contains(&rest) {
            out.push(rest);
        }
        let lemmas =
            if matches!(self.rule, ProofRule::Exchange) { self.premises.len() - 1 } else { 0 };
        self.premises[lemmas..].iter().for_each(|premise| premise.leftovers(out));
    }

    pub(crate) fn write(&self, printer: &Printer, depth: usize, proof: &mut Proof) {
        Writer { printer, proof, numbers: FxHashMap::default() }.write(self, depth);
    }
}

struct Writer<'a> {
    printer: &'a Printer<'a>,
    proof: &'a mut Proof,
    /// The step at which each node was written.
    numbers: FxHashMap<NodeId, usize>,
}

impl Writer<'_> {
    fn write(&mut self, node: &Derivation, depth: usize) {
        let number = self.proof.steps.len() + 1;
        self.numbers.insert(node.id, number);
        let unwritten = match &node.rule {
            ProofRule::Lemma(lemma) if !self.numbers.contains_key(&lemma.id) => Some(lemma),
            _ => None,
        };
        let reason = self.reason(&node.rule, number + 1);
        self.proof.push(depth, self.sequent(&node.goal), reason);
        let branches = node.premises.len() > 1 || unwritten.is_some();
        for premise in unwritten.into_iter().chain(&node.premises) {
            self.write(premise, depth + usize::from(branches));
        }
    }

    fn sequent(&self, goal: &Sequent) -> String {
        let side = |heap: &Heap| self.printer.formula(&heap.to_formula(Var::is_existential));
        let mut text = format!("{} |- {}", side(&goal.left), side(&goal.right));
        if !goal.absent.is_empty() {
            text += &format!("   [not allocated: {}]", self.printer.terms(&goal.absent));
        }
        text
    }

    fn reason(&self, rule: &ProofRule, next: usize) -> String {
        let step = |id| self.numbers.get(id).copied().unwrap_or(next);
        let printer = self.printer;
        match rule {
            ProofRule::Axiom => "nothing is left to show".into(),
            ProofRule::Contradiction => "the left side has no model".into(),
            ProofRule::Simplify => {
                "use the pure facts, and cancel cells at the same address".into()
            }
            ProofRule::CancelCall(call) => format!("cancel {}", printer.call(call)),
            ProofRule::CancelCell(cell) => format!("cancel {}", printer.cell(cell)),
            ProofRule::Fold(call, rule) => {
                format!("fold {} by its case {}", printer.call(call), rule + 1)
            }
            ProofRule::Unfold(call) => format!("unfold {} on the left", printer.call(call)),
            ProofRule::Cases(literal) => format!("either {} or not", printer.literal(literal)),
            ProofRule::Induction(id) => {
                format!("apply step {} to a smaller heap, by induction", step(id))
            }
            ProofRule::Lemma(lemma) => format!("apply step {} as a lemma", step(&lemma.id)),
            ProofRule::NamedLemma(name) => format!("apply the lemma {name}"),
            ProofRule::Exchange => "exchange predicates for equivalent ones".into(),
            ProofRule::Generalize => "by arithmetic, an instance of the next step".into(),
        }
    }
}
