//! The declarations of a file, read from its tree alone.

use std::path::PathBuf;

use itertools::Itertools;
use vera_db::Database;
use vera_diagnostics::Location;
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode};

use super::declarations::callable;
use super::names::SymbolKind;
use super::parsed::{ParsedFile, name_of, one_line};

/// A declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// As declared, without its container's.
    pub name: String,
    /// Which kind of declaration it is.
    pub kind: SymbolKind,
    /// A signature, or what an alias stands for.
    pub detail: Option<String>,
    /// The name of the declaration that holds this one.
    pub container: Option<String>,
    /// The whole declaration.
    pub location: Location,
    /// The declared name alone.
    pub name_location: Location,
    /// Its `where` helpers, constructors or operations.
    pub children: Vec<Symbol>,
}

pub(crate) fn document_symbols(source: &ParsedFile<'_>) -> Vec<Symbol> {
    symbols_in(source, &source.root, None)
}

pub(crate) fn workspace_symbols(db: &Database, query: &str, workspace: &[PathBuf]) -> Vec<Symbol> {
    let sources =
        workspace.iter().map(|path| ParsedFile::open(db, path)).unique_by(ParsedFile::file);
    let mut pending: Vec<Symbol> = sources.flat_map(|it| document_symbols(&it)).collect();
    let (query, mut found) = (query.to_ascii_lowercase(), Vec::new());
    while let Some(mut symbol) = pending.pop() {
        pending.append(&mut symbol.children);
        found.extend(rank(&symbol.name.to_ascii_lowercase(), &query).map(|rank| (rank, symbol)));
    }
    found.sort_by_cached_key(|(rank, it)| {
        (*rank, it.location.file.clone(), it.location.range.start)
    });
    found.into_iter().map(|(_, symbol)| symbol).collect()
}

/// Lower is better. `None` unless `name` holds the letters of `query` in order.
fn rank(name: &str, query: &str) -> Option<usize> {
    let mut letters = name.chars();
    let is_scattered = query.chars().all(|wanted| letters.any(|letter| letter == wanted));
    [name == query, name.starts_with(query), name.contains(query), is_scattered]
        .iter()
        .position(|&holds| holds)
}

fn symbols_in(
    source: &ParsedFile<'_>,
    parent: &SyntaxNode,
    container: Option<&str>,
) -> Vec<Symbol> {
    let symbol = |node: SyntaxNode| {
        let kind = match node.kind() {
            K::FnDecl => SymbolKind::Function,
            K::DataDecl => SymbolKind::Data,
            K::Constructor => SymbolKind::Constructor,
            K::TypeAlias => SymbolKind::Alias,
            K::EffectDecl => SymbolKind::Effect,
            K::AbilityDecl => SymbolKind::Ability,
            K::OpDecl => SymbolKind::Operation,
            _ => return None,
        };
        let name = name_of(&node)?;
        let target = || Some(one_line(ast::TypeAlias::cast(node.clone())?.ty()?.syntax()));
        let helpers = node.children().find(|child| child.kind() == K::WhereBlock);
        Some(Symbol {
            name: name.text().to_owned(),
            kind,
            detail: callable(&node).map(|it| it.label).or_else(target),
            container: container.map(str::to_owned),
            location: Location::new(source.db, source.file(), node.text_range()),
            name_location: Location::new(source.db, source.file(), name.text_range()),
            children: symbols_in(source, helpers.as_ref().unwrap_or(&node), Some(name.text())),
        })
    };
    parent.children().filter_map(symbol).collect()
}
