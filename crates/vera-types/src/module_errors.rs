//! Gathers the errors of a module from the queries that check its parts. Nothing is typed here.

use rustc_hash::FxHashSet;
use vera_hir::{DataId, Db, Item, Module, Part, hir};

use crate::error::{ErrorKind, TypeError};
use crate::infer::{
    checked_body, checked_contract, checked_invariant, checked_predicate, unread_warnings,
};
use crate::items::{checked_ability, checked_data, checked_effect, checked_signature};
use crate::module_items::{accepted_items, declarations};
use crate::recursion::{self, Cycles};
use crate::resolver::{Resolver, checked_alias};
use crate::{Ty, data_def, names};

/// Private names in import lists, and names that two imports supply.
#[salsa::tracked]
pub fn import_errors(db: &dyn Db, module: Module) -> Vec<TypeError> {
    names::import_errors(db, module)
}

/// The other errors and the warnings of one module, phase by phase: declared names, signatures,
/// code, missing measures, circular contracts.
#[salsa::tracked]
pub fn errors(db: &dyn Db, module: Module) -> Vec<TypeError> {
    let items = accepted_items(db, module);
    let mut errors = names::declaration_errors(db, module);
    let mut on_reported_cycle = FxHashSet::default();
    for &item in items {
        let findings = match item {
            Item::Function(id) => checked_signature(db, id).as_ref().map(|it| &it.findings),
            Item::Data(id) => Some(&checked_data(db, id).findings),
            Item::Alias(id) => Some(&checked_alias(db, id).findings),
            Item::Effect(id) => Some(&checked_effect(db, id).findings),
            Item::Ability(id) => Some(&checked_ability(db, id).findings),
        };
        let found = findings.iter().flat_map(|findings| &findings.errors);
        let is_new = |error: &&TypeError| match &error.kind {
            ErrorKind::CyclicAlias(cycle) => {
                let is_new = cycle.first().is_some_and(|first| !on_reported_cycle.contains(first));
                on_reported_cycle.extend(cycle.iter().copied());
                is_new
            }
            _ => true,
        };
        errors.extend(found.filter(is_new).cloned());
    }
    errors.extend(irregular_recursion(db, module));
    for part in items.iter().flat_map(|item| item.parts()) {
        for refinement in vera_hir::refinements(db, part) {
            errors.extend_from_slice(&checked_predicate(db, refinement).findings.errors);
        }
        errors.extend_from_slice(match part {
            Part::Contract(id) => &checked_contract(db, id).findings.errors,
            Part::Body(id) => &checked_body(db, id).findings.errors,
            Part::Data(id) => &checked_invariant(db, id).findings.errors,
            _ => &[],
        });
    }
    for &function in &declarations(db, module).functions {
        errors.extend(unread_warnings(db, function));
    }
    errors.extend(recursion::missing_measures(db, module));
    errors.extend(recursion::circular_contracts(db, module));
    errors
}

/// A type that recurs with ever larger arguments stands for infinitely many types.
fn irregular_recursion(db: &dyn Db, module: Module) -> Vec<TypeError> {
    let declared = &declarations(db, module).data;
    let mut edges = Vec::new();
    for &data in declared {
        for field in data_def(db, data).fields() {
            stored(field).any(&mut |ty| {
                if let Ty::Data(used, _) = ty {
                    edges.push((data, *used));
                }
                false
            });
        }
    }
    let cycles = Cycles::new(edges);
    declared.iter().filter_map(|&data| first_irregular_field(db, module, data, &cycles)).collect()
}

fn first_irregular_field(
    db: &dyn Db,
    module: Module,
    data: DataId,
    cycles: &Cycles<DataId>,
) -> Option<TypeError> {
    let written: &hir::Data = vera_hir::data(db, data)?;
    if written.type_params.is_empty() || written.store.broken || !cycles.together(data, data) {
        return None;
    }
    let is_regular = |used: DataId, position: u32, arg: &Ty| match arg {
        Ty::Param(index, _) => used != data || *index == position,
        _ => !arg.any(&mut |ty| matches!(ty, Ty::Param(..))),
    };
    let mut resolver = Resolver::new(db, module, Part::Data(data), &written.store);
    written.constructors.iter().flat_map(|each| &each.fields).find_map(|&field| {
        let mut occurrence = None;
        stored(&resolver.ty(field)).any(&mut |ty| {
            if let Ty::Data(used, args) = ty
                && cycles.together(data, *used)
                && !(0..).zip(&**args).all(|(position, arg)| is_regular(*used, position, arg))
            {
                occurrence = Some(ty.clone());
            }
            occurrence.is_some()
        });
        let site = Part::Data(data).at(written.store.types[field].node);
        Some(TypeError {
            site,
            kind: ErrorKind::IrregularRecursion { data, occurrence: occurrence? },
        })
    })
}

/// The type without its function types, whose values hold no value of the types that they name.
fn stored(ty: &Ty) -> Ty {
    match ty {
        Ty::Fn(_) => Ty::Unit,
        other => other.map_children(stored),
    }
}
