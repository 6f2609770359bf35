//! Documents, their URIs, and positions in the client's encoding.

use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde::Deserialize;
use vera_ide::{Encoding, Source};

use crate::rpc::{Error, Result};
use crate::text::Text;

const BYTE_ORDER_MARK: &str = "\u{feff}";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A text that the client has open, or a file on disk.
#[derive(Clone)]
pub(crate) struct Document {
    /// As the client spelled it.
    pub(crate) uri: Uri,
    /// As `vera-ide` spells it.
    pub(crate) path: PathBuf,
    /// `None` if the document is not open.
    pub(crate) version: Option<i32>,
    pub(crate) source: Source,
    pub(crate) encoding: Encoding,
    /// The client's buffer, while that is not valid Unicode. `source` is then a
    /// lossy copy, in which positions are the same.
    units: Option<Arc<[u16]>>,
}

/// Without a range, the whole text.
#[derive(Deserialize)]
pub(crate) struct ContentChange {
    range: Option<lsp::Range>,
    text: Text,
}

impl Document {
    pub(crate) fn opened(
        uri: Uri,
        path: PathBuf,
        version: i32,
        text: Text,
        encoding: Encoding,
    ) -> Self {
        let (source, units) = source_and_units(text);
        Self { uri, path, version: Some(version), source, encoding, units }
    }

    pub(crate) fn on_disk(path: &Path, source: Source, encoding: Encoding) -> Self {
        let (uri, source) = (uri_of(path), source.as_loaded());
        Self { uri, path: path.to_path_buf(), version: None, source, encoding, units: None }
    }

    /// Fails if an edit that is made from [`Document::text`] could replace characters of the buffer.
    pub(crate) fn require_unicode(&self) -> Result<()> {
        match self.units {
            None => Ok(()),
            Some(_) => Err(Error::failed(format!(
                "{} holds a lone surrogate or a byte that is not UTF-8; remove it first",
                self.uri.0
            ))),
        }
    }

    pub(crate) fn text(&self) -> &str {
        self.source.text()
    }

    /// A position past the end of its line, or of the text, means that end.
    pub(crate) fn offset(&self, position: lsp::Position) -> usize {
        self.source.offset(position.line, position.character, self.encoding)
    }

    pub(crate) fn offsets(&self, range: lsp::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub(crate) fn position(&self, offset: usize) -> lsp::Position {
        let (line, character) = self.source.position(offset, self.encoding);
        lsp::Position { line, character }
    }

    pub(crate) fn range(&self, offsets: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(offsets.start), end: self.position(offsets.end) }
    }

    pub(crate) fn edit(&self, offsets: Range<usize>, new_text: String) -> lsp::TextEdit {
        lsp::TextEdit { range: self.range(offsets), new_text }
    }

    /// One edit that makes the text `new`, and leaves alone the lines that both start and end with.
    pub(crate) fn edit_to(&self, new: &str) -> lsp::TextEdit {
        fn common_length<'a>(
            old: impl Iterator<Item = &'a str>,
            new: impl Iterator<Item = &'a str>,
        ) -> usize {
            old.zip(new).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
        }
        let start = common_length(self.text().split_inclusive('\n'), new.split_inclusive('\n'));
        // An editor that loads the file keeps its byte-order mark out of the buffer.
        let has_byte_order_mark =
            self.text().starts_with(BYTE_ORDER_MARK) && new.starts_with(BYTE_ORDER_MARK);
        let start = if has_byte_order_mark && self.version.is_none() {
            start.max(BYTE_ORDER_MARK.len())
        } else {
            start
        };
        let (old, new) = (&self.text()[start..], &new[start..]);
        let kept = common_length(old.split_inclusive('\n').rev(), new.split_inclusive('\n').rev());
        self.edit(start..self.text().len() - kept, new[..new.len() - kept].to_owned())
    }

    pub(crate) fn apply(&mut self, ContentChange { range, text }: ContentChange) {
        let whole = match (range, text) {
            (None, text) => text,
            (Some(range), Text::Unicode(text)) if self.is_on_characters(range) => {
                let (old, cut) = (self.text(), self.offsets(range));
                let (before, after) = (old.get(..cut.start), old.get(cut.end..));
                Text::Unicode(
                    [before.unwrap_or_default(), &text, after.unwrap_or_default()].concat(),
                )
            }
            (Some(range), text) => {
                let mut units = match &self.units {
                    Some(units) => units.to_vec(),
                    None => self.text().encode_utf16().collect(),
                };
                let (start, end) = (self.unit_offset(range.start), self.unit_offset(range.end));
                units.splice(start.min(end)..start.max(end), text.into_units());
                Text::from_units(units)
            }
        };
        (self.source, self.units) = source_and_units(whole);
    }

    /// Whether the buffer is valid Unicode, and stays so when `range` is cut out.
    fn is_on_characters(&self, range: lsp::Range) -> bool {
        let is_split = |position| self.pair_around(position).is_some();
        self.units.is_none() && !is_split(range.start) && !is_split(range.end)
    }

    /// The offset of the surrogate pair that has `position` between its halves.
    fn pair_around(&self, position: lsp::Position) -> Option<usize> {
        let before = lsp::Position { character: position.character.checked_sub(1)?, ..position };
        let offset = self.offset(before);
        let is_pair = self.text().get(offset..)?.chars().next()?.len_utf16() == 2;
        let is_split =
            is_pair && self.encoding == Encoding::Utf16 && self.position(offset) == before;
        if is_split { Some(offset) } else { None }
    }

    /// How many UTF-16 units come before `position`.
    fn unit_offset(&self, position: lsp::Position) -> usize {
        let units_before = |end| self.text().get(..end).unwrap_or_default().encode_utf16().count();
        match self.pair_around(position) {
            Some(pair) => units_before(pair) + 1,
            None => units_before(self.offset(position)),
        }
    }
}

/// The values of [`Document::source`] and [`Document::units`] for `text`.
fn source_and_units(text: Text) -> (Source, Option<Arc<[u16]>>) {
    match text {
        Text::Unicode(text) => (Source::new(text), None),
        Text::Units(units) => (Source::new(String::from_utf16_lossy(&units)), Some(units.into())),
    }
}

/// The path of a `file:` URI on this machine.
pub(crate) fn local_path(uri: &str) -> Option<PathBuf> {
    let (_, rest) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let path = match rest.strip_prefix("//") {
        Some(rest) => rest.strip_prefix("localhost").unwrap_or(rest),
        None => rest,
    };
    if !path.starts_with('/') {
        return None;
    }
    Some(OsString::from_vec(percent_decode_str(path).collect()).into())
}

/// A document that is not a local file gets a folder that cannot exist, so it imports nothing.
pub(crate) fn path_of(uri: &Uri) -> PathBuf {
    local_path(&uri.0).unwrap_or_else(|| {
        let folder = percent_encode(uri.0.as_bytes(), NON_ALPHANUMERIC);
        format!("/dev/null/{folder}/untitled.vera").into()
    })
}

pub(crate) fn uri_of(path: &Path) -> Uri {
    Uri(format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_survives_its_uri() {
        let path = Path::new("/a b/é %41#?/main.vera");
        assert_eq!(local_path(&uri_of(path).0).as_deref(), Some(path));
    }

    #[test]
    fn only_this_machine_has_local_paths() {
        for uri in ["file:///a.vera", "file://localhost/a.vera", "FILE:/a.vera"] {
            assert_eq!(local_path(uri), Some("/a.vera".into()), "{uri}");
        }
        for uri in ["file://other/a.vera", "file://localhost2/a.vera", "untitled:/a.vera", ""] {
            assert_eq!(local_path(uri), None, "{uri}");
        }
    }
}
