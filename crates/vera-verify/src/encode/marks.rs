//! Gives instances to a quantifier whose body has no trigger, as `n % i != 0` has none.
//!
//! Such a quantifier is stated again, to be instantiated on each *marked* number: the ends of its
//! range, the numbers that it or a claim speaks of, and the one that refutes another such quantifier.
//! The mark is a predicate that may be true of every number, so it adds no knowledge.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use vera_smt::{Node, Op, Sort, Term};

use super::Encoder;
use super::optional::Level;
use super::symbols::Uninterpreted;

/// How many numbers of one formula are marked.
const MAX_MARKS: usize = 12;
/// How many applications in a formula are searched for them. No quantifier is entered.
const MAX_SEARCHED_TERMS: usize = 400;
/// Beyond the variables of any other axiom.
const FIRST_VARIABLE: u32 = 24;

/// A quantifier over the indices below `bound`, with formulas in `variable`.
pub(super) struct UnmatchedQuantifier {
    /// The symbol for its truth.
    pub(super) name: Term,
    pub(super) variable: Term,
    pub(super) bound: Term,
    /// What the body adds to an index, to get the number that it speaks of.
    pub(super) start: Term,
    /// True of every index if the quantifier is true.
    pub(super) necessary: Term,
    /// The quantifier is true if this is true of every index.
    pub(super) sufficient: Term,
}

impl Encoder<'_> {
    /// `None` if the quantifier has a useful trigger. An element of an `array_range` is of no use,
    /// since no other code names it. Otherwise the number at the first index: the start of that
    /// range, or zero where the body speaks of the index itself.
    pub(super) fn start_if_unmatched(&mut self, variable: Term, triggers: &[Term]) -> Option<Term> {
        let &[trigger] = triggers else { return triggers.is_empty().then(|| self.terms.int(0)) };
        let Node::Apply(_, operands) = self.terms.node(trigger) else { return None };
        let &[array, index] = &operands[..] else { return None };
        let start = self.range_start(array)?;
        let is_fixed = self.terms.free_variables(start) & self.terms.free_variables(variable) == 0;
        (index == variable && is_fixed).then_some(start)
    }

    // offer name ==> forall x {mark(x)} . necessary(x - start);
    // offer (forall i . mark(start + i) ==> sufficient(i)) ==> name
    pub(super) fn offer_on_marks(&mut self, quantifier: UnmatchedQuantifier) -> Option<()> {
        let UnmatchedQuantifier { name, variable, bound, start, necessary, sufficient } =
            quantifier;
        // The facts of an inner quantifier bind other variables, so none of them captures this one.
        let number = self.terms.axiom_variable(FIRST_VARIABLE + self.facts.depth(), Sort::Int);
        let index = self.terms.subtract(number, start);
        let at_index = |term| (term == variable).then_some(index);
        let at_number = self.terms.substitute(necessary, &at_index)?;
        let trigger = self.mark(number);
        let at_marks = self.terms.forall(number, &[trigger], at_number);

        let value = self.terms.add(start, variable);
        let is_marked = self.mark(value);
        let if_marked = self.terms.implies(is_marked, sufficient);
        let none_refutes = self.terms.forall(variable, &[], if_marked);

        let facts = [self.terms.implies(name, at_marks), self.terms.implies(none_refutes, name)];
        self.offer_axioms(Level::Second, |w| w.terms(facts).into());
        self.has_marks = true;
        let end = self.terms.add(start, bound);
        let last = self.terms.offset(end, -1);
        self.offer_marks([start, last]);
        self.mark_numbers_in(sufficient);
        Some(())
    }

    /// Marks the integer constants of `formula`, and the operands of its products and divisions.
    pub(super) fn mark_numbers_in(&mut self, formula: Term) {
        if !self.has_marks {
            return;
        }
        let mut numbers = IndexSet::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![formula];
        while let Some(term) = pending.pop().filter(|_| seen.len() < MAX_SEARCHED_TERMS) {
            let Node::Apply(op, operands) = self.terms.node(term) else { continue };
            if !seen.insert(term) {
                continue;
            }
            match op {
                Op::Multiply | Op::Divide | Op::Modulo => numbers.extend(operands),
                Op::Function(function) if operands.is_empty() => {
                    let sort = self.terms.functions[function.0 as usize].result;
                    numbers.extend((sort == Sort::Int).then_some(term));
                }
                _ => {}
            }
            // The conclusion of a claim stands last, and is searched first.
            pending.extend(operands);
        }
        numbers.retain(|&number| self.terms.free_variables(number) == 0);
        self.offer_marks(numbers.into_iter().take(MAX_MARKS));
    }

    fn offer_marks(&mut self, numbers: impl IntoIterator<Item = Term>) {
        let marks: Vec<Term> = numbers.into_iter().map(|number| self.mark(number)).collect();
        self.offer_axioms(Level::Second, |w| marks.iter().map(|&mark| w.term(mark)).collect());
    }

    fn mark(&mut self, number: Term) -> Term {
        self.symbol(Uninterpreted::Mark, &[(number, Sort::Int)], Sort::Bool)
    }
}
