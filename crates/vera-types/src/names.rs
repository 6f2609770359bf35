//! The rules on which names a module may import and declare.

use std::collections::hash_map;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{Db, Entry, EntryKind, Item, Module, Name, Node, Outline, Part, Site};

use crate::error::{Declared, ErrorKind, Reservation, Supplied, TypeError};
use crate::{Ability, BuiltinEffect, prelude};

/// Why a declaration is ignored altogether, if it is.
pub(crate) fn rejection(entry: &Entry) -> Option<ErrorKind> {
    let name = &entry.name;
    let reservation = match entry.kind {
        EntryKind::Function if prelude::is_function_name(name) => Reservation::BuiltinFunction,
        EntryKind::Data | EntryKind::Alias if prelude::is_type_name(name) => {
            Reservation::BuiltinType
        }
        EntryKind::Effect if BuiltinEffect::from_name(name).is_some() => Reservation::BuiltinEffect,
        EntryKind::Ability if Ability::from_name(name).is_some() => Reservation::BuiltinAbility,
        kind => {
            return entry
                .duplicate
                .then(|| ErrorKind::Duplicate(Declared::Item(kind), name.clone()));
        }
    };
    Some(ErrorKind::Reserved(reservation, name.clone()))
}

pub(crate) fn import_errors(db: &dyn Db, module: Module) -> Vec<TypeError> {
    let own = vera_hir::outline(db, module);
    let mut errors = Vec::new();
    // The first module to supply each name, or none once the clash has been reported.
    let mut suppliers: FxHashMap<(Supplied, &Name), Option<(Module, &Name)>> = FxHashMap::default();
    let imports = own.imports.iter().zip(vera_hir::imported_modules(db, module));
    for (index, (import, source)) in (0..).zip(imports) {
        let Some(source) = *source else { continue };
        let outline = vera_hir::outline(db, source);
        let mut report = |error| {
            errors.push(TypeError { site: Part::Imports(module).at(Node(index)), kind: error })
        };
        for name in import.names.iter().flatten() {
            match (outline.function(name).or(outline.named_type(name)), outline.helper_parent(name))
            {
                (Some(entry), _) if !entry.is_public() && entry.kind != EntryKind::Alias => {
                    report(ErrorKind::ImportPrivate {
                        name: name.clone(),
                        path: import.path.clone(),
                    });
                }
                (None, Some(parent)) => {
                    report(ErrorKind::ImportHelper {
                        name: name.clone(),
                        parent: parent.name.clone(),
                    });
                }
                _ => {}
            }
        }
        if own.imports.len() == 1 {
            // Nothing can clash, and the module may have thousands of names.
            break;
        }
        for what in [Supplied::Function, Supplied::Type, Supplied::Constructor] {
            let entries = outline.entries.iter().filter(|entry| {
                entry.is_public() && import.admits(&entry.name) && rejection(entry).is_none()
            });
            for name in entries.flat_map(|entry| supplied(entry, what)) {
                match suppliers.entry((what, name)) {
                    hash_map::Entry::Vacant(vacant) => {
                        vacant.insert(Some((source, &import.path)));
                    }
                    hash_map::Entry::Occupied(_) if declares(own, what, name) => {}
                    hash_map::Entry::Occupied(mut earlier) => {
                        if let Some((_, first)) =
                            earlier.get_mut().take_if(|(first, _)| *first != source)
                        {
                            let (name, first, second) =
                                (name.clone(), first.clone(), import.path.clone());
                            report(ErrorKind::ImportClash { what, name, first, second });
                        }
                    }
                }
            }
        }
    }
    errors
}

fn supplied(entry: &Entry, what: Supplied) -> &[Name] {
    match (what, entry.kind) {
        (Supplied::Function, EntryKind::Function) | (Supplied::Type, EntryKind::Data) => {
            std::slice::from_ref(&entry.name)
        }
        (Supplied::Constructor, EntryKind::Data) => &entry.members,
        _ => &[],
    }
}

fn declares(outline: &Outline, what: Supplied, name: &Name) -> bool {
    match what {
        Supplied::Function => outline.function(name).is_some(),
        Supplied::Type => outline.named_type(name).is_some(),
        Supplied::Constructor => outline.member(EntryKind::Data, name).is_some(),
    }
}

pub(crate) fn declaration_errors(db: &dyn Db, module: Module) -> Vec<TypeError> {
    let mut names = Names::default();
    for (entry, site, item) in vera_hir::outline(db, module).items(db, module) {
        let needs_visibility = matches!(entry.kind, EntryKind::Function | EntryKind::Data);
        if needs_visibility && entry.parent.is_none() && entry.visibility.is_none() {
            names.report(site, ErrorKind::MissingVisibility(entry.name.clone()));
        }
        match rejection(entry) {
            Some(error) => names.report(site, error),
            None => names.item(db, entry, site, item),
        }
    }
    names.errors
}

#[derive(Default)]
struct Names {
    errors: Vec<TypeError>,
    /// The type that declares each constructor.
    constructors: FxHashMap<Name, Name>,
    ability_operations: FxHashSet<Name>,
}

impl Names {
    fn item(&mut self, db: &dyn Db, entry: &Entry, site: Site, item: Item) {
        if prelude::is_keyword(&entry.name) {
            self.report(site, ErrorKind::Reserved(Reservation::Keyword, entry.name.clone()));
        }
        self.check_prefix(site, &entry.name);
        let Some(&part) = item.parts().first() else { return };
        if vera_hir::store(db, part).is_none_or(|store| store.broken) {
            return;
        }
        let type_params = match item {
            Item::Function(id) => vera_hir::signature(db, id).map(|it| it.type_params.clone()),
            _ => Some(vera_hir::type_params(db, part)),
        };
        self.type_params(site, &type_params.unwrap_or_default());
        match item {
            Item::Data(id) => {
                for constructor in vera_hir::data(db, id).iter().flat_map(|it| &it.constructors) {
                    self.constructor(part.at(constructor.node), &constructor.name, &entry.name);
                }
            }
            Item::Effect(id) => {
                let mut seen = FxHashSet::default();
                for operation in vera_hir::effect(db, id).iter().flat_map(|it| &it.operations) {
                    let is_new = seen.insert(&operation.name);
                    if !is_new {
                        let error =
                            ErrorKind::Duplicate(Declared::Operation, operation.name.clone());
                        self.report(part.at(operation.node), error);
                    }
                }
            }
            Item::Ability(id) => {
                for operation in vera_hir::ability(db, id).iter().flat_map(|it| &it.operations) {
                    self.ability_operation(part.at(operation.node), &operation.name);
                }
            }
            Item::Function(_) | Item::Alias(_) => {}
        }
    }

    fn type_params(&mut self, site: Site, names: &[Name]) {
        let mut seen = FxHashSet::default();
        for name in names {
            self.check_prefix(site, name);
            let is_new = seen.insert(name);
            if !is_new {
                self.report(site, ErrorKind::Duplicate(Declared::TypeParam, name.clone()));
            } else if prelude::is_type_name(name) && prelude::primitive(name).is_none() {
                self.report(site, ErrorKind::Reserved(Reservation::BuiltinType, name.clone()));
            }
        }
    }

    fn constructor(&mut self, site: Site, name: &Name, data: &Name) {
        self.check_prefix(site, name);
        let error = match self.constructors.insert(name.clone(), data.clone()) {
            _ if name == "Tuple" || name == "Future" => {
                ErrorKind::Reserved(Reservation::BuiltinType, name.clone())
            }
            Some(owner) if owner == *data => {
                ErrorKind::Duplicate(Declared::Constructor, name.clone())
            }
            Some(owner) => ErrorKind::SharedConstructor { name: name.clone(), owner },
            None => return,
        };
        self.report(site, error);
    }

    fn ability_operation(&mut self, site: Site, name: &Name) {
        if Ability::from_operation(name).is_some() {
            self.report(
                site,
                ErrorKind::Reserved(Reservation::BuiltinAbilityOperation, name.clone()),
            );
            return;
        }
        let is_new = self.ability_operations.insert(name.clone());
        if !is_new {
            self.report(site, ErrorKind::Duplicate(Declared::Operation, name.clone()));
        }
    }

    fn check_prefix(&mut self, site: Site, name: &Name) {
        if prelude::has_reserved_prefix(name) {
            self.report(site, ErrorKind::Reserved(Reservation::Prefix, name.clone()));
        }
    }

    fn report(&mut self, site: Site, error: ErrorKind) {
        self.errors.push(TypeError { site, kind: error });
    }
}
