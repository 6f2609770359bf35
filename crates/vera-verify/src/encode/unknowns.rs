//! Finds the callees and built-ins that a claim depends on, and that the proof knows only in part.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::FunctionId;
use vera_smt::{FunctionRef, Node, Op, Term};
use vera_types::{Builtin, Ty};

use super::symbols::Uninterpreted;
use super::{Encoder, Mode, SymbolicValue, lowest_fidelity};
use crate::Unknown;
use crate::obligation::Fidelity;

/// Which call gave each term. Kept only while a claim is being explained.
#[derive(Default)]
pub(super) struct CallResults {
    by_term: FxHashMap<Term, Unknown>,
    /// The calls that the subject's own code makes, in order.
    own_calls: IndexSet<Unknown>,
}

impl Encoder<'_> {
    pub(super) fn note_callee_result(&mut self, callee: FunctionId, result: &SymbolicValue) {
        self.note_result(Unknown::Callee(callee), result);
    }

    pub(super) fn note_builtin_result(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        result: &SymbolicValue,
    ) {
        use Builtin::{ArrayLength, MapSize, SetSize};
        if !self.is_splitting()
            || result.fidelity == Fidelity::Core
            || matches!(builtin, ArrayLength | MapSize | SetSize)
        {
            return;
        }
        // A result is never more believable than the arguments, so it then says nothing of this call.
        let is_unmodelled = result.fidelity == Fidelity::Unmodelled
            && lowest_fidelity(args) != Fidelity::Unmodelled;
        let is_uninterpreted =
            matches!(self.terms.node(result.term), Node::Apply(Op::Function(_), _));
        let is_defined = builtin.facts(self.db).is_some_and(|facts| facts.definition.is_some());
        if is_unmodelled {
            self.note_result(Unknown::UnmodelledBuiltin(builtin), result);
        } else if (is_uninterpreted || is_defined) && args.iter().all(|arg| arg.term != result.term)
        {
            self.note_result(Unknown::PartlyModelledBuiltin(builtin), result);
        }
    }

    fn note_result(&mut self, source: Unknown, result: &SymbolicValue) {
        let is_written = !self.context.in_builtin_definition && !self.builtin_uses.is_in_lemma;
        if !self.is_splitting() || !is_written {
            return;
        }
        // The result of a `Unit` call is the one unit value, which no claim can ask about.
        if result.ty != Ty::Unit {
            self.results.by_term.entry(result.term).or_insert(source);
        }
        if self.context.mode == Mode::Assert {
            self.results.own_calls.insert(source);
        }
    }

    /// The unknowns that `claim` and its path mention, through names and definitions. If there are
    /// none, the claim can still rest on a lemma or on the state that a call leaves, so then they
    /// are those of all the subject's calls so far.
    pub(super) fn unknowns_behind(&self, claim: Term) -> Vec<Unknown> {
        let names: FxHashMap<FunctionRef, Term> = (self.symbols.iter())
            .filter_map(|(symbol, &name)| match symbol.meaning {
                Uninterpreted::Alias(term) => Some((name, term)),
                _ => None,
            })
            .collect();
        let is_unknown = |source: &&Unknown| match source {
            Unknown::Callee(callee) => !self.specification.includes(*callee),
            Unknown::UnmodelledBuiltin(_) | Unknown::PartlyModelledBuiltin(_) => true,
        };
        let mut found: IndexSet<Unknown> = IndexSet::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![self.path.condition, claim];
        while let Some(term) = pending.pop() {
            let is_new = seen.insert(term);
            if !is_new {
                continue;
            }
            found.extend(self.results.by_term.get(&term).filter(is_unknown));
            let node = self.terms.node(term);
            pending.extend(node.children().rev());
            pending.extend(self.conjuncts.definitions.get(&term));
            if let Node::Apply(Op::Function(function), _) = node {
                pending.extend(names.get(function));
            }
        }
        if found.is_empty() {
            found.extend(self.results.own_calls.iter().filter(is_unknown));
        }
        found.into_iter().collect()
    }
}
