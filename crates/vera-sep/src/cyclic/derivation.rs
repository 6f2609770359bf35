//! The tree that the search builds, and its wording.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::goal::Goal;
use crate::clauses::Heap;
use crate::formula::{Call, Cell};
use crate::print::Printer;
use crate::proof::Proof;
use crate::term::{Literal, Var};

/// Grows along each path from the root.
pub(super) type NodeId = usize;

#[derive(Clone)]
pub(super) enum Rule {
    Axiom,
    Contradiction,
    Simplify,
    CancelCall(Call),
    CancelCell(Cell),
    Fold(Call, usize),
    Unfold(Call),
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
    pub(super) goal: Goal,
    pub(super) rule: Rule,
    pub(super) premises: Vec<Rc<Derivation>>,
    /// The oldest node that it takes as an induction hypothesis, or else its own.
    pub(super) oldest_hypothesis: NodeId,
}

impl Derivation {
    /// Whether it rests on nothing above it.
    pub(super) fn is_closed(&self) -> bool {
        self.oldest_hypothesis >= self.id
    }

    /// What each finished branch had to spare.
    pub(crate) fn leftovers(&self, out: &mut Vec<Heap>) {
        let rest = Heap { pure: Vec::new(), ..self.goal.left.clone() };
        if matches!(self.rule, Rule::Axiom) && !rest.is_open && !out.contains(&rest) {
            out.push(rest);
        }
        let lemmas = if matches!(self.rule, Rule::Exchange) { self.premises.len() - 1 } else { 0 };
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
            Rule::Lemma(lemma) if !self.numbers.contains_key(&lemma.id) => Some(lemma),
            _ => None,
        };
        let reason = self.reason(&node.rule, number + 1);
        self.proof.push(depth, self.sequent(&node.goal), reason);
        let branches = node.premises.len() > 1 || unwritten.is_some();
        for premise in unwritten.into_iter().chain(&node.premises) {
            self.write(premise, depth + usize::from(branches));
        }
    }

    fn sequent(&self, goal: &Goal) -> String {
        let side = |heap: &Heap| self.printer.formula(&heap.to_formula(Var::is_existential));
        let mut text = format!("{} |- {}", side(&goal.left), side(&goal.right));
        if !goal.absent.is_empty() {
            text += &format!("   [not allocated: {}]", self.printer.terms(&goal.absent));
        }
        text
    }

    fn reason(&self, rule: &Rule, next: usize) -> String {
        let step = |id| self.numbers.get(id).copied().unwrap_or(next);
        let printer = self.printer;
        match rule {
            Rule::Axiom => "nothing is left to show".into(),
            Rule::Contradiction => "the left side has no model".into(),
            Rule::Simplify => "use the pure facts, and cancel cells at the same address".into(),
            Rule::CancelCall(call) => format!("cancel {}", printer.call(call)),
            Rule::CancelCell(cell) => format!("cancel {}", printer.cell(cell)),
            Rule::Fold(call, rule) => {
                format!("fold {} by its case {}", printer.call(call), rule + 1)
            }
            Rule::Unfold(call) => format!("unfold {} on the left", printer.call(call)),
            Rule::Cases(literal) => format!("either {} or not", printer.literal(literal)),
            Rule::Induction(id) => {
                format!("apply step {} to a smaller heap, by induction", step(id))
            }
            Rule::Lemma(lemma) => format!("apply step {} as a lemma", step(&lemma.id)),
            Rule::NamedLemma(name) => format!("apply the lemma {name}"),
            Rule::Exchange => "exchange predicates for equivalent ones".into(),
            Rule::Generalize => "by arithmetic, an instance of the next step".into(),
        }
    }
}
