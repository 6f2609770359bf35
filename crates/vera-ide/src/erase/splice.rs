//! Edits that may lie within each other, and may quote the text that others change.

use vera_syntax::TextRange;

/// A part of what an edit puts in place of its range.
pub(super) enum Fragment {
    Text(String),
    /// That part of the source, with the other edits in it made.
    Source(TextRange),
}

impl From<&str> for Fragment {
    fn from(text: &str) -> Self {
        Fragment::Text(text.to_owned())
    }
}

/// Two ranges must be apart, or else one must hold the other. Of two equal ones the first is the outer.
#[derive(Default)]
pub(super) struct Splices(Vec<(TextRange, Vec<Fragment>)>);

impl Splices {
    pub(super) fn replace(
        &mut self,
        range: TextRange,
        fragments: impl IntoIterator<Item = Fragment>,
    ) {
        self.0.push((range, fragments.into_iter().collect()));
    }

    pub(super) fn delete(&mut self, range: TextRange) {
        self.replace(range, []);
    }

    pub(super) fn wrap(&mut self, before: &str, range: TextRange, after: &str) {
        self.replace(range, [before.into(), Fragment::Source(range), after.into()]);
    }

    /// The text of `fragments`.
    pub(super) fn apply(
        mut self,
        source: &str,
        fragments: impl Iterator<Item = Fragment>,
    ) -> String {
        self.0.sort_by_key(|(range, _)| (range.start(), std::cmp::Reverse(range.end())));
        let mut text = String::new();
        fragments.for_each(|fragment| self.write(source, &fragment, &mut Vec::new(), &mut text));
        text
    }

    /// The edits in `open` are being made, and so are not made again within themselves.
    fn write(&self, source: &str, fragment: &Fragment, open: &mut Vec<usize>, text: &mut String) {
        let range = match fragment {
            Fragment::Text(literal) => return text.push_str(literal),
            Fragment::Source(range) => *range,
        };
        let first = self.0.partition_point(|(edited, _)| edited.start() < range.start());
        let edits =
            (first..).zip(&self.0[first..]).take_while(|(_, it)| it.0.start() < range.end());
        let mut done = range.start();
        for (number, (edited, fragments)) in edits {
            if edited.start() < done || edited.end() > range.end() || open.contains(&number) {
                continue;
            }
            text.push_str(&source[TextRange::new(done, edited.start())]);
            open.push(number);
            fragments.iter().for_each(|fragment| self.write(source, fragment, open, text));
            open.pop();
            done = edited.end();
        }
        text.push_str(&source[TextRange::new(done, range.end())]);
    }
}
