//! The bindings in scope, and references to them. A lookup takes constant time.

use rustc_hash::FxHashMap;
use vera_hir::{Name, Node, hir};

use super::{Binding, Checker, MAX_HOLE_BINDINGS};
use crate::Ty;
use crate::core::{ExprId, ExprKind, Local, LocalId};
use crate::error::ErrorKind;
use crate::resolver::Binder;

/// How many bindings an error describes, and how many one reference is noted to pass over.
const MAX_NOTED_BINDINGS: usize = 10;

#[derive(Default)]
pub(super) struct Scope {
    /// Each slot's bindings, nearest last, with the type that a reference has.
    slots: FxHashMap<Name, Vec<(LocalId, Ty)>>,
    /// The slot of each binding, nearest last.
    order: Vec<Name>,
    /// For a binding that a reference reaches past, the first such reference and its index.
    pub(super) passed_over: FxHashMap<LocalId, (Node, u32)>,
}

impl Checker<'_> {
    /// Runs `check`, and then forgets what it bound.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.order.len();
        let result = check(self);
        for slot in self.scope.order.drain(outer..) {
            self.scope.slots.get_mut(&slot).and_then(Vec::pop);
        }
        result
    }

    /// A local that no slot reaches.
    pub(super) fn local(&mut self, Binder { ty, slot, site }: Binder) -> LocalId {
        self.code.locals.alloc(Local { ty, slot, site })
    }

    pub(super) fn bind(&mut self, binder: Binder) -> LocalId {
        let ty = binder.ty.clone();
        self.bind_as(binder, ty)
    }

    /// Binds a slot whose references have type `ty`, whatever it declares.
    pub(super) fn bind_as(&mut self, binder: Binder, ty: Ty) -> LocalId {
        let local = self.local(binder);
        self.push_binding(local, ty);
        local
    }

    /// Brings an existing local into scope.
    pub(super) fn rebind(&mut self, local: LocalId) {
        self.push_binding(local, self.code.locals[local].ty.clone());
    }

    fn push_binding(&mut self, local: LocalId, ty: Ty) {
        let slot = &self.code.locals[local].slot;
        self.scope.slots.entry(slot.clone()).or_default().push((local, ty));
        self.scope.order.push(slot.clone());
    }

    pub(super) fn slot(&mut self, node: Node, written: hir::TypeId, index: u32) -> ExprId {
        let slot = self.resolver.slot_name(written);
        let bindings = self.scope.slots.get(&slot).map_or(&[][..], Vec::as_slice);
        let Some((local, ty)) = bindings.iter().nth_back(index as usize).cloned() else {
            let in_scope = bindings.len();
            let nearest = bindings.iter().rev().take(MAX_NOTED_BINDINGS);
            let nearest = nearest.map(|(local, _)| self.code.locals[*local].site).collect();
            return self.reject(node, ErrorKind::UnboundSlot { slot, index, in_scope, nearest });
        };
        let newer = &bindings[bindings.len() - index as usize..];
        for (passed, _) in newer.iter().take(MAX_NOTED_BINDINGS) {
            self.scope.passed_over.entry(*passed).or_insert((node, index));
        }
        if ty.is_zero_size(self.db) {
            self.resolver.report(node, ErrorKind::ZeroSizeSlot(slot));
        }
        self.alloc(node, ExprKind::Local(local), ty)
    }

    pub(super) fn result_slot(&mut self, node: Node, written: hir::TypeId) -> ExprId {
        let written = self.resolver.slot_name(written);
        let Some(result) = self.result else {
            return self.reject(node, ErrorKind::ResultOutsideEnsures(written));
        };
        let Local { ty, slot: actual, .. } = self.code.locals[result].clone();
        if written != actual {
            return self.reject(node, ErrorKind::WrongResultSlot { written, actual });
        }
        self.alloc(node, ExprKind::Local(result), ty)
    }

    pub(super) fn hole(&mut self, node: Node, expected: Option<&Ty>) -> ExprId {
        let mut nearer: FxHashMap<&Name, usize> = FxHashMap::default();
        let bindings = self.scope.order.iter().rev().take(MAX_HOLE_BINDINGS).filter_map(|slot| {
            let index = *nearer.entry(slot).and_modify(|count| *count += 1).or_default();
            let (local, ty) = self.scope.slots.get(slot)?.iter().nth_back(index)?;
            let site = self.code.locals[*local].site;
            Some(Binding { slot: slot.clone(), index, ty: ty.clone(), site })
        });
        let bindings = bindings.collect();
        let id = self.alloc(node, ExprKind::Hole, expected.cloned().unwrap_or(Ty::Unknown));
        self.holes.push((id, bindings));
        self.code.has_hole = true;
        id
    }
}
