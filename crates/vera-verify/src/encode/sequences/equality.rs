//! Sequences with the same elements are the same value.
//!
//! The language cannot compare arrays, so this matters where two of them are put to the same use.
//! Each such pair gets a fact, with a symbol for the index at which they differ, if they do.

use rustc_hash::FxHashSet;
use vera_hir::FunctionId;
use vera_smt::{Formula, FormulaWriter, Node, Op, Sort, Term};

use super::{Sequence, SequenceSymbol};
use crate::encode::Encoder;
use crate::encode::calls::SymbolicCall;
use crate::encode::optional::Level;

/// A sequence is compared with this many of the latest that were put to the same use.
const MAX_PARTNERS: usize = 10;
/// How many pairs one problem compares.
const MAX_COMPARISONS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    /// As the argument at this position of a specification function.
    Argument(FunctionId, usize),
    /// As the array of a fold with this symbol.
    Fold(Op),
    Sum,
}

/// Where one sequence is put to one use.
#[derive(Default)]
pub(super) struct Usage {
    flag: Option<Term>,
    /// The path conditions that are not yet known to imply the flag.
    unstated: Vec<Term>,
}

/// Two sequences that are compared.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) sequence: Sequence,
    pub(super) terms: [Term; 2],
    /// Holds where both are put to their use. Elsewhere the facts about them would only distract.
    in_use: Term,
    level: Level,
}

impl Encoder<'_> {
    // f(a) and f(b):  offer length(a) == length(b) && a[d] == b[d] ==> a == b, for a fresh index d
    pub(in crate::encode) fn compare_arguments(&mut self, call: &SymbolicCall) {
        for (position, arg) in call.args.iter().enumerate() {
            let Some(sequence) = self.sequence(&arg.ty) else { continue };
            for pair in self.new_pairs(Use::Argument(call.function, position), sequence, arg.term) {
                let difference = self.difference(pair, 0);
                self.offer_about(pair, |w, [a, b]| {
                    let (n, d) = (sequence.length(a), w.term(difference));
                    let differ = d.indexes(n) & !sequence.at(a, d).equals(sequence.at(b, d));
                    vec![n.equals(sequence.length(b)).implies(a.equals(b) | differ)]
                });
            }
        }
    }

    /// Notes a use of `term`, and gives the pairs with it that are yet to be compared.
    pub(super) fn new_pairs(&mut self, purpose: Use, sequence: Sequence, term: Term) -> Vec<Pair> {
        if self.terms.free_variables(term) != 0 || self.purpose.seeks_inputs() {
            return Vec::new();
        }
        let earlier = self.sequences.uses.entry((purpose, sequence.sort)).or_default();
        let is_new = !earlier.contains_key(&term);
        let latest = earlier.keys().skip(earlier.len().saturating_sub(MAX_PARTNERS));
        let mut partners: Vec<Term> = latest.copied().filter(|_| is_new).collect();
        earlier.entry(term).or_default().unstated.push(self.path.condition);
        if self.is_constant(term) {
            partners.retain(|&other| !self.is_constant(other));
        }
        partners.truncate(MAX_COMPARISONS - self.sequences.comparisons);
        self.sequences.comparisons += partners.len();

        let is_sum = match purpose {
            Use::Argument(function, _) => self.sequences.summing_functions.contains(&function),
            Use::Fold(_) => false,
            Use::Sum => true,
        };
        let pair = |other: Term| {
            let flags = [other, term].map(|term| self.in_use(purpose, sequence, term));
            // Sums are most often compared between a sequence and one that was made from it.
            let is_likely =
                !is_sum || self.is_made_from(term, other) || self.is_made_from(other, term);
            let level = if is_likely { Level::Second } else { Level::Last };
            Pair { sequence, terms: [other, term], in_use: self.terms.all(flags), level }
        };
        let pairs = partners.into_iter().map(pair).collect();
        if self.sequences.uses[&(purpose, sequence.sort)][&term].flag.is_some() {
            self.in_use(purpose, sequence, term);
        }
        pairs
    }

    /// A symbol that holds on each path so far on which `term` is put to this use. It is made only
    /// for a sequence that has a partner, so that a problem with no pair stays as it is.
    fn in_use(&mut self, purpose: Use, sequence: Sequence, term: Term) -> Term {
        let uses = self.sequences.uses.entry((purpose, sequence.sort)).or_default();
        let usage = uses.entry(term).or_default();
        let flag = *usage.flag.get_or_insert_with(|| {
            let constant = self.terms.declare(Vec::new(), Sort::Bool);
            self.terms.apply(Op::Function(constant), &[])
        });
        for path_condition in std::mem::take(&mut usage.unstated) {
            let outside_quantifiers = self.ground_conjuncts(path_condition);
            self.offer_axioms(Level::Second, |w| {
                vec![w.term(outside_quantifiers).implies(w.term(flag))]
            });
        }
        flag
    }

    /// What a path condition says that does not depend on any quantified variable.
    fn ground_conjuncts(&mut self, condition: Term) -> Term {
        let mut ground = Vec::new();
        let mut pending = vec![condition];
        while let Some(term) = pending.pop() {
            match self.terms.node(term) {
                _ if self.terms.free_variables(term) == 0 => ground.push(term),
                Node::Apply(Op::And, parts) => pending.extend(parts),
                _ => {}
            }
        }
        self.terms.all(ground)
    }

    fn is_made_from(&self, whole: Term, part: Term) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![whole];
        while let Some(term) = pending.pop() {
            // A term refers only to earlier ones.
            let is_new = term >= part && seen.insert(term);
            if is_new {
                pending.extend(self.terms.node(term).children());
            }
        }
        seen.contains(&part)
    }

    /// Offers facts that are true of any two sequences.
    pub(super) fn offer_about(
        &mut self,
        pair: Pair,
        write: impl for<'w> FnOnce(FormulaWriter<'w>, [Formula<'w>; 2]) -> Vec<Formula<'w>>,
    ) {
        self.offer_axioms(pair.level, |w| {
            let facts = write(w, w.terms(pair.terms)).into_iter();
            facts.map(|fact| w.term(pair.in_use).implies(fact)).collect()
        });
    }

    /// The first `N` indices at which two sequences differ. Where they differ at fewer, the rest
    /// are the length of the shorter.
    pub(super) fn differences<const N: usize>(&mut self, pair: Pair) -> [Term; N] {
        let indices = std::array::from_fn(|rank| self.difference(pair, rank as u8));
        let sequence = pair.sequence;
        self.offer_about(pair, |w, [a, b]| {
            let (n, m) = (sequence.length(a), sequence.length(b));
            let end = n.less(m).choose(n, m);
            let mut facts = Vec::new();
            let mut previous = w.int(-1);
            for d in w.terms(indices) {
                let differ = !sequence.at(a, d).equals(sequence.at(b, d));
                facts.push(d.between(previous, end));
                facts.push(d.at_least(0));
                facts.push(d.less(end).implies(previous.less(d) & differ));
                previous = d;
            }
            facts
        });
        indices
    }

    fn difference(&mut self, pair: Pair, rank: u8) -> Term {
        let symbol = SequenceSymbol::Difference(rank);
        let function = self.sequence_symbol(symbol, &[pair.sequence.sort; 2], Sort::Int);
        self.terms.apply(function, &pair.terms)
    }
}
