//! Lets one problem speak of two versions of a program.
//!
//! Each version has its own ids. Of the definitions that give the same values, the first that is met
//! *represents* the rest, so that they share their sorts and symbols. Contracts, invariants and
//! definitions are still read from each version's own.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vera_hir::{Fingerprint, FunctionId};
use vera_types::meaning::{self, Definition, Detail};
use vera_types::{Refined, Ty};

use crate::Db;

/// By default, everything represents itself.
#[derive(Default)]
pub(crate) struct Representatives(Option<FxHashMap<Fingerprint, Definition>>);

impl Representatives {
    pub(crate) fn for_two_versions() -> Self {
        Self(Some(FxHashMap::default()))
    }

    pub(crate) fn function(&mut self, db: &dyn Db, function: FunctionId) -> FunctionId {
        match self.of(db, Definition::Function(function), Detail::Values) {
            Some(Definition::Function(first)) => first,
            _ => function,
        }
    }

    pub(crate) fn ty(&mut self, db: &dyn Db, ty: Ty) -> Ty {
        if self.0.is_none() {
            return ty;
        }
        match ty.map_children(|child| self.ty(db, child.clone())) {
            Ty::Data(data, args) if data.module(db).is_some() => {
                match self.of(db, Definition::Data(data), Detail::Values) {
                    Some(Definition::Data(first)) => Ty::Data(first, args),
                    _ => Ty::Data(data, args),
                }
            }
            Ty::Refined(refined) => {
                match self.of(db, Definition::Refinement(refined.predicate), Detail::Exact) {
                    Some(Definition::Refinement(predicate)) => {
                        Ty::Refined(Arc::new(Refined { predicate, ..Refined::clone(&refined) }))
                    }
                    _ => Ty::Refined(refined),
                }
            }
            other => other,
        }
    }

    fn of(&mut self, db: &dyn Db, definition: Definition, detail: Detail) -> Option<Definition> {
        let first_met = self.0.as_mut()?;
        let fingerprint = meaning::of_definition(db, definition, detail)?;
        Some(*first_met.entry(fingerprint).or_insert(definition))
    }
}
