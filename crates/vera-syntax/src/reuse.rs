//! The declarations of an earlier tree that a new parse may take over instead of reading again.
//!
//! A declaration with no error ends in `}` or `;`, so its text alone decides its tree, unless a
//! `where` follows. A clause that follows is an error whose wording depends on the declaration.

use rowan::{GreenNode, GreenNodeData, Language};
use rustc_hash::FxHashMap;

use crate::{SyntaxError, SyntaxKind as K, Vera};

/// No more of a declaration than this goes into its key.
const MAX_HEADER_LEN: usize = 128;

#[derive(Default)]
pub(crate) struct ReusableItems<'a> {
    by_header: FxHashMap<&'a [u8], (&'a str, &'a GreenNodeData)>,
}

impl<'a> ReusableItems<'a> {
    /// `root` and `errors` are what parsing `text` gave.
    pub(crate) fn new(text: &'a str, root: &'a GreenNode, errors: &[SyntaxError]) -> Self {
        let mut errors: Vec<usize> = errors.iter().map(|it| it.range.start().into()).collect();
        errors.sort_unstable();
        let mut by_header = FxHashMap::default();
        let mut end = 0;
        for child in root.children() {
            let start = end;
            end += usize::from(child.text_len());
            let next_error = errors.get(errors.partition_point(|&error| error < start));
            if let Some(node) = child.into_node().filter(|node| is_whole_declaration(node))
                && next_error.is_none_or(|&error| error >= end)
                && let Some(text) = text.get(start..end)
            {
                by_header.insert(header(text), (text, node));
            }
        }
        Self { by_header }
    }

    /// The declaration that `rest` starts with. Each is tried once, which keeps a parse linear.
    pub(crate) fn take(&mut self, rest: &str) -> Option<GreenNode> {
        if self.by_header.is_empty() {
            return None;
        }
        let (text, node) = self.by_header.remove(header(rest))?;
        if rest.starts_with(text) { Some(node.to_owned()) } else { None }
    }
}

/// Whether the node is a declaration with no error. `module` and `import` are never reused, since
/// the items before them decide whether they are misplaced.
fn is_whole_declaration(node: &GreenNodeData) -> bool {
    let has_error = node.children().next_back().is_some_and(|last| last.kind() == K::Error.into());
    let kind = Vera::kind_from_raw(node.kind());
    !has_error
        && matches!(kind, K::FnDecl | K::DataDecl | K::TypeAlias | K::EffectDecl | K::AbilityDecl)
}

/// The words up to a declaration's name, which tell it from its neighbours.
fn header(text: &str) -> &[u8] {
    let mut parts =
        text.as_bytes()[..text.len().min(MAX_HEADER_LEN)].split(|it| b"({=".contains(it));
    parts.next().unwrap_or_default()
}
