//! Keeps each proof hint a line comment of its own function.
//!
//! The rules for comments can carry one across a closing brace, or turn it into a block comment.
//! Either would change what is proved, so such hints are pinned to a safe place.

use std::collections::{BTreeMap, VecDeque};

use vera_syntax::ast::{self, HINT_PREFIX};
use vera_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken, TextSize};

/// The hints of each function, by where it starts, and under `None` those outside any.
#[derive(Default)]
pub(crate) struct Hints(BTreeMap<Option<TextSize>, VecDeque<SyntaxToken>>);

impl Hints {
    /// All the hints of each function whose hints differ in `after`, the same file laid out anew.
    pub(crate) fn changed_between(before: &SyntaxNode, after: &SyntaxNode) -> Self {
        let (mut old, new) = (Self::of(before), Self::of(after));
        for (was, is) in owners(before).zip(owners(after)) {
            if old.texts(was).eq(new.texts(is)) {
                old.0.remove(&was);
            }
        }
        old
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, comment: &SyntaxToken) -> bool {
        !self.is_empty() && is_hint(comment) && self.0.contains_key(&owner(comment))
    }

    pub(crate) fn take_inside(&mut self, function: &SyntaxNode) -> VecDeque<SyntaxToken> {
        self.0.remove(&Some(function.text_range().start())).unwrap_or_default()
    }

    /// The next one that lies in no function, if it comes before `end`.
    pub(crate) fn take_outside(&mut self, end: TextSize) -> Option<SyntaxToken> {
        self.0.get_mut(&None)?.pop_front_if(|hint| hint.text_range().start() < end)
    }

    pub(crate) fn of(root: &SyntaxNode) -> Self {
        let mut hints = Self::default();
        for hint in root.descendants_with_tokens().filter_map(|it| it.into_token()).filter(is_hint)
        {
            hints.0.entry(owner(&hint)).or_default().push_back(hint);
        }
        hints
    }

    fn texts(&self, owner: Option<TextSize>) -> impl Iterator<Item = &str> {
        self.0.get(&owner).into_iter().flatten().map(|hint| hint.text().trim_end())
    }
}

fn is_hint(token: &SyntaxToken) -> bool {
    token.kind() == K::LineComment && token.text().starts_with(HINT_PREFIX)
}

fn owner(hint: &SyntaxToken) -> Option<TextSize> {
    let mut functions = hint.parent_ancestors().filter(|node| node.kind() == K::FnDecl);
    let function = functions.find(|it| ast::location(it).contains_range(hint.text_range()))?;
    Some(function.text_range().start())
}

fn owners(root: &SyntaxNode) -> impl Iterator<Item = Option<TextSize>> {
    let functions = root.descendants().filter(|node| node.kind() == K::FnDecl);
    functions.map(|function| Some(function.text_range().start())).chain([None])
}
