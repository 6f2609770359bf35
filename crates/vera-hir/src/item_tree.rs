//! Splits a file into its items. This is the last query that every edit re-runs.

use std::sync::{Arc, Mutex, PoisonError};

use vera_syntax::ast::{self, AstNode};
use vera_syntax::{GreenNode, Parse, SyntaxNode, SyntaxToken, TextRange, TextSize};

use crate::lower::{dotted, name};
use crate::{Db, Entry, EntryKind, File, FileText, Import, Module, Outline, Visibility};

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct ItemTree {
    pub outline: Arc<Outline>,
    /// Beside each of [`Outline::imports`].
    pub imports: Vec<TextRange>,
    /// Beside each of [`Outline::entries`].
    pub entries: Vec<PlacedItem>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PlacedItem {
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
    pub broken: bool,
    /// A function's error may come before its body.
    pub header_broken: bool,
}

impl PartialEq for ItemSyntax {
    /// An unchanged item shares its tree with the parse before, which rowan would still walk.
    fn eq(&self, other: &Self) -> bool {
        (self.broken, self.header_broken) == (other.broken, other.header_broken)
            && (std::ptr::eq(&*self.green, &*other.green) || self.green == other.green)
    }
}

/// The latest text of a file with its tree, from which the next parse takes what has not changed.
#[derive(Debug, Default)]
pub struct LastParse(Mutex<Option<(Arc<str>, Parse)>>);

/// A file that is missing or cannot be read parses as an empty one.
// The tree is lossless, so new text never gives an equal one.
#[salsa::tracked(no_eq)]
pub fn parse(db: &dyn Db, file: File) -> Parse {
    let FileText::Present(text) = file.text(db) else { return vera_syntax::parse("") };
    let mut last = file.last_parse(db).0.lock().unwrap_or_else(PoisonError::into_inner);
    let parse = match last.take() {
        Some((old_text, old)) => vera_syntax::reparse(&old_text, &old, text),
        None => vera_syntax::parse(text),
    };
    *last = Some((Arc::clone(text), parse.clone()));
    parse
}

/// What the module's file declares and imports.
pub fn outline(db: &dyn Db, module: Module) -> &Outline {
    file_outline(db, module.file(db))
}

/// What a file declares and imports.
#[salsa::tracked]
pub fn file_outline(db: &dyn Db, file: File) -> Arc<Outline> {
    item_tree(db, file).outline.clone()
}

#[salsa::tracked]
pub(crate) fn item_tree(db: &dyn Db, file: File) -> ItemTree {
    let parse = parse(db, file);
    let mut errors: Vec<TextSize> = parse.errors().iter().map(|e| e.range.start()).collect();
    errors.sort();
    let mut collector = Collector { errors, ..Collector::default() };
    for item in parse.tree().items() {
        collector.item(&item);
    }
    let Collector { outline, imports, entries, .. } = collector;
    ItemTree { outline: Arc::new(outline), imports, entries }
}

#[derive(Default)]
struct Collector {
    outline: Outline,
    imports: Vec<TextRange>,
    entries: Vec<PlacedItem>,
    /// Where each syntax error starts, in order.
    errors: Vec<TextSize>,
    broken: bool,
}

impl Collector {
    fn item(&mut self, item: &ast::Item) {
        self.broken = item.has_error();
        let operations = |ops: &mut dyn Iterator<Item = ast::OpDecl>| {
            ops.map(|operation| name(operation.name())).collect()
        };
        let entry = match item {
            ast::Item::Module(module) => {
                self.outline.path = module.path().map(|path| dotted(&path));
                return;
            }
            ast::Item::Import(import) => {
                let Some(path) = import.path().filter(|path| path.segments().next().is_some())
                else {
                    return;
                };
                let names = import.list().map(|list| list.names().map(Some).map(name).collect());
                self.outline.imports.push(Import { path: dotted(&path), names });
                self.imports.push(import.syntax().text_range());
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
            self.declare(entry, item.syntax(), self.broken);
        }
    }

    fn function(&mut self, function: &ast::FnDecl, parent: Option<usize>) {
        let Some(entry) = entry(EntryKind::Function, function.name()) else { return };
        let visibility = self.visibility(function.visibility()).filter(|_| parent.is_none());
        let start = function.syntax().text_range().start();
        let first_error = self.errors.get(self.errors.partition_point(|&error| error < start));
        let header_broken = self.broken
            && function.body().is_none_or(|body| {
                first_error.is_some_and(|&error| error <= body.syntax().text_range().start())
            });
        let entry = Entry { visibility, parent, ..entry };
        if let Some(index) = self.declare(entry, function.syntax(), header_broken) {
            for helper in function.helpers() {
                self.function(&helper, Some(index));
            }
        }
    }

    fn declare(&mut self, entry: Entry, node: &SyntaxNode, header_broken: bool) -> Option<usize> {
        self.entries.push(PlacedItem {
            syntax: ItemSyntax {
                green: node.green().to_owned(),
                broken: self.broken,
                header_broken,
            },
            offset: node.text_range().start(),
            location: ast::location(node),
        });
        self.outline.declare(entry)
    }

    /// A syntax error may be why there is none, and that needs no second report.
    fn visibility(&self, written: Option<ast::Visibility>) -> Option<Visibility> {
        match written {
            Some(ast::Visibility::Public) => Some(Visibility::Public),
            Some(ast::Visibility::Private) => Some(Visibility::Private),
            None => self.broken.then_some(Visibility::Private),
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
