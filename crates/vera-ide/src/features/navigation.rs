//! From a name or a slot to its declaration, and to all its uses.

use std::path::PathBuf;

use vera_db::Database;
use vera_diagnostics::{Location, text_of};
use vera_hir::{Db as _, File, Module};
use vera_syntax::{SyntaxKind as K, SyntaxToken, TextRange, TextSize};

use super::names::{Mention, NameTarget};
use super::parsed::ParsedFile;
use super::slots::{BindingNode, slot_node};
use crate::module_graph;

/// One place where a name or a binding occurs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// The name alone, or the whole slot.
    pub location: Location,
    /// Whether this is the place that introduces it.
    pub is_declaration: bool,
}

pub(super) type FileRange = (File, TextRange);

pub(crate) fn definition(source: &ParsedFile<'_>, offset: TextSize) -> Option<Location> {
    let token = source.token_at(offset)?;
    let place = || source.mention_at(offset)?.definition.place(source.db);
    let named = || place().map(|(file, range)| Location::new(source.db, file, range));
    if slot_node(&token).is_none() {
        return named();
    }
    let bound = || Some(source.slot_around(&token)?.binder.location(source));
    if is_type_argument(&token) { named().or_else(bound) } else { bound().or_else(named) }
}

pub(crate) fn references(
    source: &ParsedFile<'_>,
    offset: TextSize,
    workspace: &[PathBuf],
) -> Option<Vec<Reference>> {
    let (db, token) = (source.db, source.token_at(offset)?);
    let mention = source.mention_at(offset);
    let names_a_users_type = mention.as_ref().is_some_and(|it| !it.definition.is_builtin(db));
    let binder = match source.slot_around(&token) {
        Some(_) if is_type_argument(&token) && names_a_users_type => None,
        Some(slot) => Some(slot.binder),
        None => BindingNode::declared_at(&token).filter(|_| !names_a_users_type),
    };
    let (places, declaration) = match binder {
        Some(binder) => {
            let uses = source.slot_uses(binder.range()).into_iter();
            let uses = uses.filter(|slot| slot.binder == binder).map(|slot| slot.range);
            let ranges = std::iter::once(binder.range()).chain(uses);
            (ranges.map(|it| (source.file(), it)).collect(), Some((source.file(), binder.range())))
        }
        None => {
            let Mention { range, definition } = mention?;
            let modules = modules(source, workspace);
            (occurrences(db, &modules, source.slice(range), &definition), definition.place(db))
        }
    };
    let reference = |place @ (file, range): FileRange| Reference {
        location: Location::new(db, file, range),
        is_declaration: Some(place) == declaration,
    };
    Some(places.into_iter().map(reference).collect())
}

/// Where `name` means `target`, by path and then by position.
pub(super) fn occurrences(
    db: &Database,
    modules: &[Module],
    name: &str,
    target: &NameTarget,
) -> Vec<FileRange> {
    let declaration = target.place(db);
    let is_target = |found: &NameTarget| {
        found == target || declaration.is_some() && found.place(db) == declaration
    };
    let mentions = mentions_of(db, modules, name).into_iter();
    let mut places: Vec<FileRange> = mentions
        .filter(|(_, mention)| is_target(&mention.definition))
        .map(|(module, mention)| (module.file(db), mention.range))
        .collect();
    places.sort_by_key(|&(file, range)| (file.path(db), range.start()));
    places.dedup();
    places
}

/// Every place where `name` means anything.
pub(super) fn mentions_of(db: &Database, modules: &[Module], name: &str) -> Vec<(Module, Mention)> {
    let mut found = Vec::new();
    for &module in modules.iter().filter(|it| text_of(db, it.file(db)).contains(name)) {
        let source = ParsedFile::of(db, module);
        let tokens = source.tokens().filter(|token| token.text().contains(name));
        let mentions = tokens.filter_map(|token| source.mention(&token));
        found.extend(mentions.filter(|it| source.slice(it.range) == name).map(|it| (module, it)));
    }
    found
}

/// Each file as the start of a program, and all that it imports. A file may come more than once,
/// because what its imports find depends on where the program starts.
pub(super) fn modules(source: &ParsedFile<'_>, workspace: &[PathBuf]) -> Vec<Module> {
    let db = source.db;
    let entries = workspace.iter().map(|path| db.entry_module(db.file(path)));
    module_graph::reached(db, std::iter::once(source.module).chain(entries))
}

fn is_type_argument(token: &SyntaxToken) -> bool {
    token.parent_ancestors().any(|node| node.kind() == K::TypeArgs)
}
