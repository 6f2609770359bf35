//! Replaces some of the terms in a term.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use vera_smt::{Node, Term};

use super::triggers;
use crate::terms::Terms;

/// Also bounds the depth of the recursion.
const MAX_VISITED_TERMS: usize = 400;

impl Terms {
    /// `root` with each term for which `replacement` has another replaced by that, in which the
    /// same is done again. `None` if that takes too many terms, or if a quantifier in `root` might
    /// capture a variable of a replacement.
    pub(super) fn substitute(
        &mut self,
        root: Term,
        replacement: &dyn Fn(Term) -> Option<Term>,
    ) -> Option<Term> {
        Substitution { terms: self, replacement, done: FxHashMap::default(), introduced: 0 }
            .term(root)
    }

    /// Whether `part` is found in `root`, within the terms that a substitution may visit.
    pub(super) fn mentions(&mut self, root: Term, part: Term) -> bool {
        let is_found = Cell::new(false);
        self.substitute(root, &|term| {
            is_found.set(is_found.get() || term == part);
            None
        });
        is_found.get()
    }
}

struct Substitution<'a> {
    terms: &'a mut Terms,
    replacement: &'a dyn Fn(Term) -> Option<Term>,
    /// A term that is still being worked on is here as itself, which ends any cycle.
    done: FxHashMap<Term, Term>,
    /// The variables that a replacement so far has, and that the term which it replaced had not.
    introduced: u64,
}

impl Substitution<'_> {
    fn term(&mut self, term: Term) -> Option<Term> {
        if let Some(&result) = self.done.get(&term) {
            return Some(result);
        }
        if self.done.len() >= MAX_VISITED_TERMS {
            return None;
        }
        self.done.insert(term, term);
        let quantifier = self.terms.named_quantifiers.get(&term).copied();
        let result = match ((self.replacement)(term), quantifier) {
            (Some(other), _) => {
                let [old, new] = [term, other].map(|it| self.terms.free_variables(it));
                self.introduced |= new & !old;
                self.term(other)?
            }
            // The name serves only as long as the quantifier stays as it is.
            (None, Some(quantifier)) => match self.term(quantifier)? {
                same if same == quantifier => term,
                changed => changed,
            },
            (None, None) => self.children(term)?,
        };
        self.done.insert(term, result);
        Some(result)
    }

    fn children(&mut self, term: Term) -> Option<Term> {
        let node = self.terms.node(term).clone();
        // A quantifier that was closed earlier has its own use for a variable's number.
        if let Node::Forall { variables, .. } = &node
            && variables.iter().any(|&variable| (self.replacement)(variable).is_some())
        {
            return (self.terms.free_variables(term) == 0).then_some(term);
        }
        for child in node.children() {
            self.term(child)?;
        }
        let is_changed = node.children().any(|child| self.done[&child] != child);
        let mut node = node.map_children(|child| self.done[&child]);
        if let Node::Forall { variables, triggers, .. } = &mut node {
            let is_introduced = |&it: &Term| self.terms.free_variables(it) & self.introduced != 0;
            if is_changed && variables.iter().any(is_introduced) {
                return None;
            }
            let is_valid = |trigger: &[Term]| triggers::is_valid(self.terms, variables, trigger);
            *triggers = triggers.iter().filter(|trigger| is_valid(trigger)).cloned().collect();
        }
        Some(self.terms.intern(node))
    }
}
