//! What could be written at the cursor.
//!
//! The text there is usually unfinished, so it is replaced by a stand-in. The parser then says
//! what kind of place it is, and the checker says what is in scope.

mod names;
mod slots;

use std::ops::Range;

use vera_syntax::{SyntaxKind as K, SyntaxToken, TextRange, TextSize};

use super::SymbolKind;
use super::names::after_hint_keyword;
use super::parsed::{Parsed, code_before, parent_kind};

/// Suggestions, best first. They are not filtered by what has been typed of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completions {
    /// The text that a suggestion replaces. It lies on one line, and touches the cursor.
    pub range: Range<usize>,
    /// Empty if nothing suits the place.
    pub items: Vec<Completion>,
}

/// One suggestion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// What to insert.
    pub label: String,
    /// Chooses an editor's icon.
    pub kind: CompletionKind,
    /// A slot's type, or a name's signature.
    pub detail: Option<String>,
    /// Plain text: which binding a slot means, or the comments above a declaration.
    pub documentation: Option<String>,
}

/// What a [`Completion`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CompletionKind {
    /// A reference such as `@Int.0`.
    Slot,
    /// Something declared or built in.
    Name(SymbolKind),
    /// A reserved word.
    Keyword,
}

pub(super) fn completions(source: &Parsed<'_>, offset: TextSize) -> Option<Completions> {
    let (range, items) = suggestions(source, offset)?;
    Some(Completions { range: range.into(), items })
}

fn suggestions(source: &Parsed<'_>, offset: TextSize) -> Option<(TextRange, Vec<Completion>)> {
    let word = word_at(source.text, offset);
    let before = source.slice(TextRange::up_to(word.start()));
    if let Some(left) = source.root.token_at_offset(offset).left_biased() {
        let is_inside = offset < left.text_range().end();
        match left.kind() {
            K::LineComment => {
                after_hint_keyword(before.get(left.text_range().start().into()..)?)
                    .filter(|it| it.is_empty())?;
                return Some((word, names::functions(source, &left.parent()?)));
            }
            K::BlockComment | K::AnnotationComment | K::String if is_inside => return None,
            K::StringFragment => return None,
            K::Unknown if left.text().starts_with('"') => return None,
            _ => {}
        }
    }
    if let Some(hole) = source.root.token_at_offset(offset).find(|it| it.kind() == K::Question) {
        let range = hole.text_range();
        return Some((range, slots::in_scope(source, range, slots::Keep::Fitting)));
    }
    let at = slot_start(before).and_then(|start| source.root.token_at_offset(start).right_biased());
    if let Some(at) = at.filter(reads_a_slot) {
        let typed = at.text_range().cover(word);
        // The whole slot, so that no old index is left behind.
        let written = finished_slot(&at).filter(|&it| !source.slice(it).contains(['\n', '\r']));
        let range = written.map_or(typed, |written| written.cover(typed));
        return Some((range, slots::in_scope(source, range, slots::Keep::All)));
    }
    let is_number = source.slice(word).starts_with(|c: char| c.is_ascii_digit());
    (!is_number).then(|| (word, names::for_word(source, word)))
}

/// Whether the `@` starts a reference, rather than a binding.
fn reads_a_slot(at: &SyntaxToken) -> bool {
    match parent_kind(at) {
        K::SlotRef | K::ResultRef => true,
        K::Error => {
            code_before(at).next().is_none_or(|it| !matches!(it.kind(), K::LetKw | K::WithKw))
        }
        _ => false,
    }
}

fn finished_slot(at: &SyntaxToken) -> Option<TextRange> {
    let slot = at.parent().filter(|it| it.kind() != K::Error)?;
    matches!(slot.last_token()?.kind(), K::Int | K::ResultKw).then(|| slot.text_range())
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The letters and digits on both sides of the cursor. May be empty.
fn word_at(text: &str, offset: TextSize) -> TextRange {
    let (before, after) = text.split_at_checked(offset.into()).unwrap_or_default();
    let rest = TextSize::of(after) - TextSize::of(after.trim_start_matches(is_word));
    TextRange::new(TextSize::of(before.trim_end_matches(is_word)), offset + rest)
}

/// Where the slot starts, if `before` ends in `@`, `@Int.` or `@Map<String, Int>.`.
fn slot_start(before: &str) -> Option<TextSize> {
    let Some(mut head) = before.strip_suffix('.') else {
        return before.strip_suffix('@').map(TextSize::of);
    };
    if head.ends_with('>') {
        let mut depth = 0;
        let opening = head.rfind(|c| {
            depth += i32::from(c == '>') - i32::from(c == '<');
            depth == 0 || c == '\n' || c == '\r'
        });
        head = head.get(..opening?)?;
    }
    head.trim_end_matches(is_word).strip_suffix('@').map(TextSize::of)
}
