//! Collects changes to one file that may lie inside each other, as a slot does in a moved argument.

use vera_syntax::{SyntaxKind as K, SyntaxNode, TextRange, TextSize};

use crate::features::edits::TextEdit;
use crate::features::parsed::ParsedFile;
use crate::features::slots::SlotUse;

pub(super) struct Rewrite<'a> {
    source: &'a ParsedFile<'a>,
    changes: Vec<(TextRange, Replacement)>,
}

enum Replacement {
    Text(String),
    /// What another range holds, with the changes inside it made.
    Moved(TextRange),
}

impl<'a> Rewrite<'a> {
    pub(super) fn new(source: &'a ParsedFile<'a>) -> Self {
        Self { source, changes: Vec::new() }
    }

    pub(super) fn replace(&mut self, range: TextRange, text: impl Into<String>) {
        self.changes.push((range, Replacement::Text(text.into())));
    }

    pub(super) fn insert(&mut self, offset: TextSize, text: impl Into<String>) {
        self.replace(TextRange::empty(offset), text);
    }

    pub(super) fn swap(&mut self, one: TextRange, other: TextRange) {
        self.changes.extend([(one, Replacement::Moved(other)), (other, Replacement::Moved(one))]);
    }

    /// Deletes one of `items` with the comma that parts it from a neighbour.
    pub(super) fn remove_item(&mut self, items: &[TextRange], position: usize) {
        let item = items[position];
        let range = match (items.get(position + 1), position.checked_sub(1)) {
            (Some(next), _) => TextRange::new(item.start(), next.start()),
            (None, Some(previous)) => TextRange::new(items[previous].end(), item.end()),
            (None, None) => item,
        };
        self.replace(range, "");
    }

    /// Adds `shift` to the index of `slot`. Each slot may be renumbered only once.
    pub(super) fn renumber(&mut self, slot: &SlotUse, shift: i64) {
        let node = self.source.root.covering_element(slot.range).into_node();
        let index = node.as_ref().and_then(SyntaxNode::last_token).filter(|it| it.kind() == K::Int);
        if let Some(index) = index
            && let Ok(old) = index.text().parse::<i64>()
            && shift != 0
        {
            self.replace(index.text_range(), (old + shift).to_string());
        }
    }

    pub(super) fn finish(mut self) -> Vec<TextEdit> {
        // An insertion precedes what starts there, and an outer change precedes those inside it.
        self.changes
            .sort_by_key(|(at, _)| (at.start(), !at.is_empty(), std::cmp::Reverse(at.end())));
        let edit = |(range, replacement): &(TextRange, Replacement)| {
            TextEdit::new(self.source.location(*range), self.text_of(replacement))
        };
        self.outermost(|_| true).map(edit).collect()
    }

    fn outermost(
        &self,
        is_wanted: impl Fn(TextRange) -> bool,
    ) -> impl Iterator<Item = &(TextRange, Replacement)> {
        let mut done = TextSize::default();
        self.changes.iter().filter(move |(range, _)| {
            let is_outermost = is_wanted(*range) && range.start() >= done;
            if is_outermost {
                done = range.end();
            }
            is_outermost
        })
    }

    fn text_of(&self, replacement: &Replacement) -> String {
        let whole = match replacement {
            Replacement::Text(text) => return text.clone(),
            Replacement::Moved(range) => *range,
        };
        let (mut text, mut done) = (String::new(), whole.start());
        for (range, inner) in self.outermost(|range| range != whole && whole.contains_range(range))
        {
            text += self.source.slice(TextRange::new(done, range.start()));
            text += &self.text_of(inner);
            done = range.end();
        }
        text + self.source.slice(TextRange::new(done, whole.end()))
    }
}
