//! Answers a question about one key by following the updates that made a map or set.

use rustc_hash::FxHashSet;
use vera_smt::{Node, Op, Term};

use super::symbols::CollectionType;
use crate::encode::Encoder;
use crate::limit::{Limit, MAX_COLLECTION_VERSIONS};

/// How a map or set was made. The keys are canonical.
#[derive(Clone, Copy)]
pub(in crate::encode) enum CollectionVersion {
    Empty,
    Insert {
        base: Term,
        key: Term,
        value: Option<Term>,
    },
    Remove {
        base: Term,
        key: Term,
    },
    /// One of two branches.
    Either(Term, Term),
}

impl Encoder<'_> {
    /// States what each earlier version of `collection` holds at `key`.
    pub(super) fn trace(&mut self, of: &CollectionType, collection: Term, key: Term) {
        let mut seen = FxHashSet::default();
        let mut pending = vec![collection];
        while let Some(version) = pending.pop() {
            if seen.len() >= MAX_COLLECTION_VERSIONS {
                return self.reach_limit(Limit::CollectionVersions);
            }
            let Some(&source) = self.collections.versions.get(&version) else {
                if !self.is_input(version) {
                    self.require_axioms(of);
                }
                continue;
            };
            let is_new = seen.insert(version);
            if !is_new {
                continue;
            }
            match source {
                CollectionVersion::Empty => {}
                CollectionVersion::Either(first, second) => pending.extend([first, second]),
                CollectionVersion::Insert { base, .. } | CollectionVersion::Remove { base, .. } => {
                    pending.push(base);
                }
            }
            let facts = [
                self.membership(of, version, source, key),
                self.stored_value(of, version, source, key),
            ];
            for fact in facts.into_iter().flatten() {
                self.define(fact);
            }
        }
    }

    /// Whether the term is a parameter or the like, or a field of one. Any other, such as the
    /// result of a call, may be equal to an update that only the solver can find.
    fn is_input(&self, mut term: Term) -> bool {
        loop {
            match self.terms.node(term) {
                Node::Apply(Op::Field { .. }, args) => term = args[0],
                Node::Apply(Op::Function(function), args) => {
                    return args.is_empty() && !self.symbols.values().any(|it| it == function);
                }
                _ => return false,
            }
        }
    }

    /// The fact that says whether `version`, which was made by `source`, has `key`.
    pub(super) fn membership(
        &mut self,
        of: &CollectionType,
        version: Term,
        source: CollectionVersion,
        key: Term,
    ) -> Option<Term> {
        let holds = match source {
            CollectionVersion::Either(..) => return None,
            CollectionVersion::Empty => self.terms.bool(false),
            CollectionVersion::Insert { base, key: changed, .. } => {
                let (here, before) =
                    (self.terms.same(key, changed), self.member_term(of, base, key));
                self.terms.or(here, before)
            }
            CollectionVersion::Remove { base, key: changed } => {
                let (here, before) =
                    (self.terms.same(key, changed), self.member_term(of, base, key));
                let elsewhere = self.terms.not(here);
                self.terms.and(elsewhere, before)
            }
        };
        let member = self.member_term(of, version, key);
        Some(self.terms.same(member, holds))
    }

    /// The fact that gives the value of the map `version` at `key`.
    pub(super) fn stored_value(
        &mut self,
        of: &CollectionType,
        version: Term,
        source: CollectionVersion,
        key: Term,
    ) -> Option<Term> {
        match source {
            CollectionVersion::Empty | CollectionVersion::Either(..) => None,
            CollectionVersion::Insert { base, key: changed, value } => {
                let (here, old) = (self.terms.same(key, changed), self.lookup_term(of, base, key)?);
                let stored = self.terms.ite(here, value?, old);
                let new = self.lookup_term(of, version, key)?;
                Some(self.terms.same(new, stored))
            }
            CollectionVersion::Remove { base, key: changed } => {
                let (here, old) = (self.terms.same(key, changed), self.lookup_term(of, base, key)?);
                let new = self.lookup_term(of, version, key)?;
                let is_kept = self.terms.same(new, old);
                Some(self.terms.or(here, is_kept))
            }
        }
    }
}
