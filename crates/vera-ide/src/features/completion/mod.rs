//! What could be written at the cursor.
//!
//! The text there is usually unfinished, so it is replaced by a placeholder. The parser then says
//! what kind of place it is, and the checker says what is in scope.

mod item;
mod names;
mod slots;

use std::ops::Range;

use vera_syntax::{SyntaxKind as K, SyntaxToken, TextRange, TextSize};

pub use self::item::{Completion, CompletionKind};
use super::names::after_hint_keyword;
use super::parsed::{ParsedFile, code_before, parent_kind};

/// Suggestions, best first. They are not filtered by what has been typed of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completions {
    /// The text that a suggestion replaces. It lies on one line, and touches the cursor.
    pub range: Range<usize>,
    /// Empty if nothing suits the place.
    pub items: Vec<Completion>,
}

pub(crate) fn completions(source: &ParsedFile<'_>, offset: TextSize) -> Option<Completions> {
    let (range, items) = suggestions(source, offset)?;
    Some(Completions { range: range.into(), items })
}

fn suggestions(source: &ParsedFile<'_>, offset: TextSize) -> Option<(TextRange, Vec<Completion>)> {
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
        return Some((range, slots::in_scope(source, range, slots::SlotFilter::Fitting)));
    }
    let at = slot_start(before).and_then(|start| source.root.token_at_offset(start).right_biased());
    if let Some(at) = at.filter(reads_a_slot) {
        let typed = at.text_range().cover(word);
        // The whole slot, so that no old index is left behind.
        let written = finished_slot(&at).filter(|&it| !source.slice(it).contains(['\n', '\r']));
        let range = written.map_or(typed, |written| written.cover(typed));
        return Some((range, slots::in_scope(source, range, slots::SlotFilter::All)));
    }
    let is_number = source.slice(word).starts_with(|c: char| c.is_ascii_digit());
    if is_number { None } else { Some((word, names::for_word(source, word))) }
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
    match slot.last_token()?.kind() {
        K::Int | K::ResultKw => Some(slot.text_range()),
        _ => None,
    }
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
