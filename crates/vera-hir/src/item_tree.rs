//! Splits a file into its items, and records where each is.
//!
//! The tree holds offsets, so nearly every edit changes it, and the queries that read it run again:
//! `file_outline`, `function_nodes`, and the lowering of each type and effect. Each of those gives
//! an equal value unless the edit concerns it, and that is where an edit stops spreading. So read
//! the tree only to find the syntax or the position of an item; for names, read the [`Outline`].

use std::sync::Arc;

use vera_syntax::ast::{self, AstNode};
use vera_syntax::{GreenNode, SyntaxNode, SyntaxToken, TextRange, TextSize};

use crate::header::import_path;
use crate::input::unnoted;
use crate::lower::name;
use crate::{Db, Entry, EntryKind, File, Module, Outline, Read, Visibility, file_header};

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct ItemTree {
    pub outline: Arc<Outline>,
    /// The range of each of [`Outline::imports`].
    pub imports: Vec<TextRange>,
    /// The syntax and position of each of [`Outline::entries`].
    pub entries: Vec<LocatedItem>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct LocatedItem {
    pub syntax: ItemSyntax,
    pub offset: TextSize,
    /// What a diagnostic about the declaration points at.
    pub location: TextRange,
}

/// Equal wherever the item moves.
#[derive(Clone, Debug, Eq)]
pub(crate) struct ItemSyntax {
    pub green: GreenNode,
    /// The top-level item that it is, or is part of, has a syntax error.
    pub has_error: bool,
    /// That error may be in the signature or the contract, and not only in the body.
    pub header_has_error: bool,
}

impl PartialEq for ItemSyntax {
    /// An unchanged item shares its tree with the previous parse. Comparing the addresses first
    /// spares rowan a walk of the whole item.
    fn eq(&self, other: &Self) -> bool {
        (self.has_error, self.header_has_error) == (other.has_error, other.header_has_error)
            && (std::ptr::eq(&*self.green, &*other.green) || self.green == other.green)
    }
}

/// What the module's file declares and imports.
pub fn outline(db: &dyn Db, module: Module) -> &Outline {
    file_outline(db, module.file(db))
}

/// What a file declares and imports.
#[salsa::tracked]
pub fn file_outline(db: &dyn Db, file: File) -> Arc<Outline> {
    Read::Outline(file).note(db);
    item_tree(db, file).outline.clone()
}

#[salsa::tracked]
pub(crate) fn item_tree(db: &dyn Db, file: File) -> ItemTree {
    let _span = tracing::debug_span!("item_tree", file = %file.path(db).display()).entered();
    let parse = unnoted::parse(db, file);
    let mut errors: Vec<TextSize> = parse.errors().iter().map(|e| e.range.start()).collect();
    errors.sort();
    let mut collector = Collector { errors, ..Collector::default() };
    for item in parse.tree().items() {
        collector.item(&item);
    }
    let Collector { mut outline, imports, entries, .. } = collector;
    let header = file_header(db, file);
    outline.path.clone_from(&header.path);
    outline.imports.clone_from(&header.imports);
    debug_assert_eq!(entries.len(), outline.entries.len());
    ItemTree { outline: Arc::new(outline), imports, entries }
}

#[derive(Default)]
struct Collector {
    outline: Outline,
    imports: Vec<TextRange>,
    entries: Vec<LocatedItem>,
    /// Where each syntax error starts, in order.
    errors: Vec<TextSize>,
    has_error: bool,
}

impl Collector {
    fn item(&mut self, item: &ast::Item) {
        self.has_error = item.has_error();
        let operations = |ops: &mut dyn Iterator<Item = ast::OpDecl>| {
            ops.map(|operation| name(operation.name())).collect()
        };
        let entry = match item {
            ast::Item::Module(_) => return,
            ast::Item::Import(import) => {
                if import_path(import).is_some() {
                    self.imports.push(import.syntax().text_range());
                }
                return;
            }
            ast::Item::Fn(function) => return self.function(function, None),
            ast::Item::Data(data) => entry(EntryKind::Data, data.name()).map(|entry| Entry {
                visibility: self.visibility(data.visibility()),
                members: data.constructors().map(|each| name(each.name())).collect(),
                ..entry
            }),
            ast::Item::TypeAlias(alias) => entry(EntryKind::Alias, alias.name()),
            ast::Item::Effect(effect) => entry(EntryKind::Effect, effect.name())
                .map(|entry| Entry { members: operations(&mut effect.ops()), ..entry }),
            ast::Item::Ability(ability) => entry(EntryKind::Ability, ability.name())
                .map(|entry| Entry { members: operations(&mut ability.ops()), ..entry }),
        };
        if let Some(entry) = entry {
            self.declare(entry, item.syntax(), self.has_error);
        }
    }

    fn function(&mut self, function: &ast::FnDecl, parent: Option<usize>) {
        let Some(entry) = entry(EntryKind::Function, function.name()) else { return };
        let visibility = self.visibility(function.visibility()).filter(|_| parent.is_none());
        let start = function.syntax().text_range().start();
        let first_error = self.errors.get(self.errors.partition_point(|&error| error < start));
        let header_has_error = self.has_error
            && function.body().is_none_or(|body| {
                first_error.is_some_and(|&error| error <= body.syntax().text_range().start())
            });
        let entry = Entry { visibility, parent, ..entry };
        let position = self.declare(entry, function.syntax(), header_has_error);
        // The helpers of a duplicate cannot be reached.
        if position.is_none() {
            return;
        }
        for helper in function.helpers() {
            self.function(&helper, position);
        }
    }

    /// Returns the position of the entry, unless it is a duplicate.
    fn declare(
        &mut self,
        entry: Entry,
        node: &SyntaxNode,
        header_has_error: bool,
    ) -> Option<usize> {
        self.entries.push(LocatedItem {
            syntax: ItemSyntax {
                green: node.green().to_owned(),
                has_error: self.has_error,
                header_has_error,
            },
            offset: node.text_range().start(),
            location: ast::location(node),
        });
        self.outline.declare(entry)
    }

    /// An item with a syntax error counts as private, so that a lost keyword is not reported twice.
    fn visibility(&self, written: Option<ast::Visibility>) -> Option<Visibility> {
        match written {
            Some(ast::Visibility::Public) => Some(Visibility::Public),
            Some(ast::Visibility::Private) => Some(Visibility::Private),
            None if self.has_error => Some(Visibility::Private),
            None => None,
        }
    }
}

fn entry(kind: EntryKind, name: Option<SyntaxToken>) -> Option<Entry> {
    Some(Entry {
        kind,
        name: name?.text().into(),
        visibility: None,
        parent: None,
        members: Vec::new(),
        duplicate: false,
    })
}
