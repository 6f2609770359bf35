//! Finds what can be verified in a program that has errors.
//!
//! A verdict is given only where mending the errors could not change it: the function holds none,
//! and no chain of calls leads from it to one.

use rustc_hash::{FxHashMap, FxHashSet};
use vera_diagnostics::Report;
use vera_hir::{Db, FunctionId, Item, Module, Part};
use vera_verify::{Subject, SubjectKind};

use crate::database::Database;

/// Nothing, if an error lies outside the module's functions.
pub(super) fn subjects(db: &Database, module: Module, checked: &Report) -> Vec<Subject> {
    let Some(affected) = affected(db, module, checked) else { return Vec::new() };
    // A generic function's verdict depends on its callers as well.
    let is_unaffected = |function: FunctionId| {
        let signature = vera_types::signature(db, function).as_ref();
        !affected.contains(&function) && signature.is_some_and(|it| it.type_params.is_empty())
    };
    let all = vera_verify::subjects(db, module).iter().copied();
    all.filter(|subject| match subject.kind(db) {
        SubjectKind::Function(function, _) => is_unaffected(*function),
        SubjectKind::Refinement(id) => id.site(db).part.function().is_none_or(is_unaffected),
        SubjectKind::Invariant(_) => true,
    })
    .collect()
}

/// The functions that hold an error or reach one. `None` if anything else does.
fn affected(db: &dyn Db, module: Module, checked: &Report) -> Option<FxHashSet<FunctionId>> {
    let mut errors = Vec::new();
    for error in checked.errors() {
        let location = error.location.as_ref().filter(|at| at.file == *module.file(db).path(db))?;
        errors.push(location.range.start);
    }
    errors.sort_unstable();

    let mut is_in_function = vec![false; errors.len()];
    let mut queue = Vec::new();
    for &function in &vera_types::declarations(db, module).functions {
        let (_, range) = vera_hir::locate(db, function.site())?;
        let inside = errors.partition_point(|&error| error < range.start().into())
            ..errors.partition_point(|&error| error <= range.end().into());
        let has_core = vera_types::body(db, function).is_some()
            && vera_types::contract(db, function).is_some();
        if !inside.is_empty() || !has_core {
            queue.push(function);
        }
        is_in_function.get_mut(inside)?.fill(true);
    }
    if is_in_function.contains(&false) {
        return None;
    }

    let mut users: FxHashMap<FunctionId, Vec<Item>> = FxHashMap::default();
    for (_, _, item) in vera_hir::outline(db, module).items(db, module) {
        for callee in item.parts().into_iter().flat_map(|part| callees(db, part)) {
            users.entry(callee).or_default().push(item);
        }
    }
    let mut affected = FxHashSet::default();
    while let Some(function) = queue.pop() {
        affected.insert(function);
        for user in users.remove(&function).unwrap_or_default() {
            let Item::Function(caller) = user else { return None };
            queue.push(caller);
        }
    }
    Some(affected)
}

fn callees(db: &dyn Db, part: Part) -> impl Iterator<Item = FunctionId> {
    vera_types::code_in(db, part).flat_map(|code| code.calls()).map(|call| call.callee)
}
