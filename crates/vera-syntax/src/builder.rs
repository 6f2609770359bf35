//! Builds the green tree bottom-up, and knows how tall every subtree is.

use rowan::{GreenNode, GreenToken, NodeOrToken};
use rustc_hash::FxHashMap;

use crate::SyntaxKind;

type Element = NodeOrToken<GreenNode, GreenToken>;

pub(crate) struct TreeBuilder<'a> {
    /// Finished elements that have no parent yet, each with its height.
    elements: Vec<(Element, usize)>,
    /// Keywords and symbols, by kind.
    fixed_tokens: Vec<Option<GreenToken>>,
    /// All other tokens, by kind and text. Equal tokens share one allocation.
    other_tokens: FxHashMap<(SyntaxKind, &'a str), GreenToken>,
}

impl<'a> TreeBuilder<'a> {
    pub(crate) fn new() -> Self {
        Self {
            elements: Vec::new(),
            fixed_tokens: vec![None; SyntaxKind::Whitespace as usize],
            other_tokens: FxHashMap::default(),
        }
    }

    /// The place of the next element, from which a node can later be made.
    pub(crate) fn mark(&self) -> usize {
        self.elements.len()
    }

    pub(crate) fn token(&mut self, kind: SyntaxKind, text: &'a str) {
        let make = || GreenToken::new(kind.into(), text);
        let token = match self.fixed_tokens.get_mut(kind as usize) {
            Some(slot) => slot.get_or_insert_with(make),
            None => self.other_tokens.entry((kind, text)).or_insert_with(make),
        };
        self.elements.push((token.clone().into(), 0));
    }

    /// Makes a node of everything since `mark`, and returns its height.
    pub(crate) fn node(&mut self, mark: usize, kind: SyntaxKind) -> usize {
        let height = 1 + self.elements[mark..].iter().map(|(_, height)| *height).max().unwrap_or(0);
        let node =
            GreenNode::new(kind.into(), self.elements.drain(mark..).map(|(element, _)| element));
        self.elements.push((node.into(), height));
        height
    }

    /// Adds a finished child of the root, whose height nothing asks for.
    pub(crate) fn item(&mut self, node: GreenNode) {
        self.elements.push((node.into(), 0));
    }

    pub(crate) fn last_node(&self) -> Option<&GreenNode> {
        self.elements.last()?.0.as_node()
    }

    pub(crate) fn finish(self) -> GreenNode {
        GreenNode::new(
            SyntaxKind::SourceFile.into(),
            self.elements.into_iter().map(|(element, _)| element),
        )
    }
}
