//! A file's text and tree, and the small walks over tokens that every feature needs.

use std::path::Path;

use vera_db::{Cancelled, Database, DbSnapshot};
use vera_diagnostics::text::line_ending;
use vera_diagnostics::{Location, bindings, text_of};
use vera_hir::{Db, File, FunctionId, Module, Site};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange, TextSize};

/// One module, ready for questions. Its tree belongs to one thread.
#[derive(Clone)]
pub(crate) struct ParsedFile<'db> {
    pub(super) db: &'db Database,
    pub(super) module: Module,
    pub(super) text: &'db str,
    pub(super) root: SyntaxNode,
}

impl<'db> ParsedFile<'db> {
    pub(super) fn open(db: &'db Database, path: &Path) -> Self {
        Self::of(db, db.entry_module(db.file(path)))
    }

    pub(super) fn of(db: &'db Database, module: Module) -> Self {
        let file = module.file(db);
        Self { db, module, text: text_of(db, file), root: vera_hir::parse(db, file).syntax() }
    }

    pub(super) fn file(&self) -> File {
        self.module.file(self.db)
    }

    /// `None` past the end of the text, or inside a character.
    pub(super) fn offset(&self, offset: usize) -> Option<TextSize> {
        TextSize::try_from(offset).ok().filter(|_| self.text.is_char_boundary(offset))
    }

    pub(super) fn slice(&self, range: TextRange) -> &'db str {
        self.text.get(std::ops::Range::from(range)).unwrap_or_default()
    }

    /// The token under the cursor, or the name or slot that ends there.
    pub(super) fn token_at(&self, offset: TextSize) -> Option<SyntaxToken> {
        self.root.token_at_offset(offset).max_by_key(|token| match token.kind() {
            K::LowerIdent | K::UpperIdent | K::At => 3,
            K::Int | K::ResultKw => 2,
            K::Whitespace => 0,
            _ => 1,
        })
    }

    pub(super) fn tokens(&self) -> impl Iterator<Item = SyntaxToken> + use<> {
        self.root.descendants_with_tokens().filter_map(SyntaxElement::into_token)
    }

    /// The innermost node around a site of this module.
    pub(super) fn node_of(&self, site: Site) -> Option<SyntaxNode> {
        let (file, node) = bindings::node_at(self.db, site)?;
        if file == self.file() { Some(node) } else { None }
    }

    pub(super) fn location(&self, range: TextRange) -> Location {
        Location::new(self.db, self.file(), range)
    }

    /// What to put before something that follows `sibling`: a new line, if that has its own.
    pub(super) fn separator_after(&self, sibling: TextRange) -> String {
        let margin = indentation(self.text, sibling.start());
        let before = self.slice(TextRange::up_to(sibling.start())).strip_suffix(margin);
        if before.is_some_and(|before| before.ends_with(['\n', '\r'])) {
            [line_ending(self.text), margin].concat()
        } else {
            " ".to_owned()
        }
    }

    /// The innermost named function that `node` is, or is in.
    pub(super) fn function_around(&self, node: &SyntaxNode) -> Option<FunctionId> {
        let lineage: Vec<_> = node.ancestors().filter_map(ast::FnDecl::cast).collect();
        lineage.iter().rev().try_fold(None, |parent, function| {
            let name = vera_hir::Name::from(function.name()?.text());
            Some(Some(FunctionId::new(self.db, self.module, parent, name)))
        })?
    }
}

pub(super) fn parent_kind(token: &SyntaxToken) -> K {
    token.parent().map_or(K::Error, |parent| parent.kind())
}

/// The tokens before `token`, nearest first. Rowan's own walk stops at the empty nodes that a
/// syntax error leaves.
pub(super) fn tokens_before(token: &SyntaxToken) -> impl Iterator<Item = SyntaxToken> + use<> {
    std::iter::successors(previous(token), previous)
}

/// The same, without white space and comments.
pub(super) fn code_before(token: &SyntaxToken) -> impl Iterator<Item = SyntaxToken> + use<> {
    tokens_before(token).filter(|token| !token.kind().is_trivia())
}

fn previous(token: &SyntaxToken) -> Option<SyntaxToken> {
    let mut element = SyntaxElement::Token(token.clone());
    loop {
        let Some(sibling) = element.prev_sibling_or_token() else {
            element = element.parent()?.into();
            continue;
        };
        element = sibling;
        while let Some(last) = element.as_node().and_then(SyntaxNode::last_child_or_token) {
            element = last;
        }
        if let SyntaxElement::Token(token) = element {
            return Some(token);
        }
    }
}

/// The code of `node`, without comments, and with one space for each gap.
pub(super) fn one_line(node: &SyntaxNode) -> String {
    let mut line = String::new();
    for token in node.descendants_with_tokens().filter_map(SyntaxElement::into_token) {
        if !token.kind().is_trivia() {
            line.push_str(token.text());
        } else if !line.ends_with(' ') {
            line.push(' ');
        }
    }
    line.trim().to_owned()
}

/// The white space that opens the line on which `offset` lies.
pub(super) fn indentation(text: &str, offset: TextSize) -> &str {
    let before = text.get(..offset.into()).unwrap_or_default();
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    line.split(|c| c != ' ' && c != '\t').next().unwrap_or_default()
}

/// Asks about one place in a file.
pub(crate) fn at<T: Send>(
    snapshot: &DbSnapshot,
    path: &Path,
    offset: usize,
    ask: impl FnOnce(&ParsedFile<'_>, TextSize) -> Option<T> + Send,
) -> Result<Option<T>, Cancelled> {
    in_file(snapshot, path, |source| ask(source, source.offset(offset)?))
}

/// Asks about a file. A bug in the analysis leaves the question without an answer.
pub(crate) fn in_file<T: Default + Send>(
    snapshot: &DbSnapshot,
    path: &Path,
    ask: impl FnOnce(&ParsedFile<'_>) -> T + Send,
) -> Result<T, Cancelled> {
    Ok(snapshot.run(|db| ask(&ParsedFile::open(db, path)))?.unwrap_or_default())
}

pub(super) fn name_of(declaration: &SyntaxNode) -> Option<SyntaxToken> {
    let mut tokens = declaration.children_with_tokens().filter_map(|child| child.into_token());
    tokens.find(|token| matches!(token.kind(), K::LowerIdent | K::UpperIdent))
}
