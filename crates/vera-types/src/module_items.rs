//! Lists the items of a module that are checked and verified.

use vera_hir::{Db, Item, Module};

use crate::core::Declarations;
use crate::names;

/// Leaves out duplicates, and items that take the name of a built-in.
#[salsa::tracked]
pub fn declarations(db: &dyn Db, module: Module) -> Declarations {
    let mut declarations = Declarations::default();
    for &item in accepted_items(db, module) {
        for part in item.parts() {
            declarations.refinements.extend(vera_hir::refinements(db, part));
        }
        match item {
            Item::Function(function) => declarations.functions.push(function),
            Item::Data(data) => declarations.data.push(data),
            Item::Alias(_) | Item::Effect(_) | Item::Ability(_) => {}
        }
    }
    declarations
}

/// The items that are checked: not duplicates, nor those that take a built-in's name.
#[salsa::tracked]
pub(crate) fn accepted_items(db: &dyn Db, module: Module) -> Vec<Item> {
    let mut accepted: Vec<Option<Item>> = Vec::new();
    for (entry, _, item) in vera_hir::outline(db, module).items(db, module) {
        let has_parent =
            entry.parent.is_none_or(|parent| matches!(accepted.get(parent), Some(Some(_))));
        accepted.push((has_parent && names::rejection(entry).is_none()).then_some(item));
    }
    accepted.into_iter().flatten().collect()
}
