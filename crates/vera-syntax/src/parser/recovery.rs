//! Reports errors, and finds a safe place to go on from after one.

use std::ops::Range;

use rowan::{TextRange, TextSize};

use super::{Parser, ParserState, Token};
use crate::{EscapeError, Expected, Found, SyntaxError, SyntaxErrorKind, SyntaxKind as K, lexer};

/// The longest token text that an error quotes.
const MAX_QUOTED_LEN: usize = 40;

/// Later errors of an item are most likely caused by the earlier ones.
const MAX_ERRORS_IN_ITEM: usize = 8;

impl Parser<'_> {
    /// Records an error, and does not stall.
    pub(crate) fn report(&mut self, kind: SyntaxErrorKind, range: Range<usize>) {
        if !self.is_stalled() {
            self.errors_in_item += 1;
            if self.errors_in_item <= MAX_ERRORS_IN_ITEM {
                self.errors.push(SyntaxError { kind, range: text_range(range) });
            }
        }
    }

    /// Notes that in some context a `{` could come next. A contract keyword in such a place is
    /// reported as `MisplacedContract`.
    pub(crate) fn allow_brace(&mut self) {
        self.brace_allowed_at = Some(self.token.start);
    }

    pub(crate) fn unexpected(&mut self, expected: Expected) {
        let is_clause = self.token.kind.is_contract_keyword();
        let brace_allowed = self.brace_allowed_at == Some(self.token.start)
            || expected == Expected::Token(K::LBrace);
        let kind = if is_clause && brace_allowed {
            SyntaxErrorKind::MisplacedContract
        } else {
            SyntaxErrorKind::Unexpected
        };
        self.fail(expected, |found| kind(expected, found));
    }

    /// Reports the next token and stalls.
    pub(crate) fn fail(&mut self, expected: Expected, kind: impl FnOnce(Found) -> SyntaxErrorKind) {
        self.fail_at(self.token, expected, kind);
    }

    /// Like [`Self::fail`], but the error points at the token `at`.
    pub(crate) fn fail_at(
        &mut self,
        at: Token,
        expected: Expected,
        kind: impl FnOnce(Found) -> SyntaxErrorKind,
    ) {
        if self.is_stalled() {
            return;
        }
        let found = self.found(self.token);

        if let Some(string) = self.string {
            self.report(SyntaxErrorKind::BadInterpolation(expected, found), string.range());
        } else if let Found::Character(character) = found {
            self.report(SyntaxErrorKind::UnexpectedCharacter(character), self.token.range());
        } else if self.follows_from_earlier_error() {
            // The error that made the item end early has been reported.
            self.errors_in_item += 1;
        } else {
            let at = if at.kind == K::Eof { self.previous } else { at };
            self.report(kind(found), at.range());
        }
        self.has_grammar_error |= self.string.is_none();
        self.state = ParserState::Stalled;
    }

    /// Stalls before a new item, whose first word would otherwise pass for a name.
    /// The error is at its second token, the first that cannot continue the old item.
    pub(crate) fn stop_at_item(&mut self, expected: Expected) {
        if self.at_item_start() {
            self.fail_at(self.after(self.token), expected, |_| {
                SyntaxErrorKind::Unexpected(expected, Found::Declaration)
            });
        }
    }

    /// Whether the item ends early here because of an error that has been found before.
    fn follows_from_earlier_error(&self) -> bool {
        if self.token.kind == K::Eof {
            return self.ends_in_open_comment() || self.has_grammar_error;
        }
        self.has_grammar_error && self.at_item_start()
    }

    fn ends_in_open_comment(&self) -> bool {
        self.errors.last().is_some_and(|error| {
            matches!(
                error.kind,
                SyntaxErrorKind::UnterminatedBlockComment | SyntaxErrorKind::UnterminatedAnnotation
            )
        })
    }

    pub(crate) fn found(&self, token: Token) -> Found {
        let text = self.slice(token.range());
        match token.kind {
            K::Eof if self.string.is_some() => Found::EndOfInterpolation,
            K::Eof => Found::EndOfFile,
            K::String => Found::String,
            K::Unknown => text.chars().next().map_or(Found::EndOfFile, Found::Character),
            _ => match text.get(..MAX_QUOTED_LEN) {
                Some(head) => Found::Token(format!("{head}...").into()),
                None => Found::Token(text.into()),
            },
        }
    }

    pub(super) fn stop_too_deep(&mut self) {
        self.report(SyntaxErrorKind::TooDeep, self.previous.range());
        self.state = ParserState::TooDeep;
    }

    /// How many braces are open: names the block that [`Self::recover`] is to stay in.
    pub(crate) fn brace_level(&self) -> usize {
        self.open_braces
    }

    /// If stalled, skips to one of `stops` at brace `level` and runs again. Stays
    /// stalled if the braces close or the item ends first. Says whether it resumed.
    pub(crate) fn recover(&mut self, level: usize, stops: &[K]) -> bool {
        if self.state != ParserState::Stalled {
            return false;
        }
        let at_stop = |p: &Self| p.open_braces == level && stops.contains(&p.token.kind);
        self.skip_until(|p| at_stop(p) || p.open_braces < level || p.at_item_start());
        if at_stop(self) {
            self.state = ParserState::Running;
        }
        !self.is_stalled()
    }

    /// Puts tokens into one flat `Error` node until `stop` holds or the text ends.
    pub(super) fn skip_until(&mut self, stop: impl Fn(&Self) -> bool) {
        let mut mark = None;
        while self.token.kind != K::Eof && !stop(self) {
            self.flush_trivia();
            mark.get_or_insert(self.builder.mark());
            self.push(self.token);
            self.lex_from(self.token.end);
        }
        if let Some(mark) = mark {
            self.builder.node(mark, K::Error);
        }
    }

    /// Whether the next tokens can only be the start of a top-level declaration.
    pub(crate) fn at_item_start(&self) -> bool {
        let next = || self.after(self.token).kind;
        let opens_line = || self.text[..self.token.start].ends_with(['\n', '\r']);
        match self.token.kind {
            _ if self.string.is_some() => false,
            K::PublicKw | K::PrivateKw => matches!(next(), K::FnKw | K::ForallKw | K::DataKw),
            K::DataKw | K::TypeKw | K::EffectKw | K::AbilityKw => next() == K::UpperIdent,
            K::ImportKw | K::ModuleKw => next() == K::LowerIdent,
            // Indented, these are `where` helpers.
            K::FnKw => opens_line() && next() == K::LowerIdent,
            K::ForallKw => opens_line() && next() == K::Lt,
            _ => false,
        }
    }

    pub(super) fn check_comment(&mut self, comment: Token) {
        let text = self.slice(comment.range());
        let (kind, offset) = match comment.kind {
            K::BlockComment if lexer::block_comment_len(text.as_bytes()).is_none() => {
                (SyntaxErrorKind::UnterminatedBlockComment, 0)
            }
            K::AnnotationComment => {
                match lexer::annotation_len(text).map(|len| text[2..len - 2].find("/*")) {
                    None => (SyntaxErrorKind::UnterminatedAnnotation, 0),
                    Some(Some(inner)) => (SyntaxErrorKind::NestedAnnotation, inner + 2),
                    Some(None) => return,
                }
            }
            _ => return,
        };
        if let Some(string) = self.string {
            return self
                .report(SyntaxErrorKind::BadEscape(EscapeError::BrokenComment), string.range());
        }
        let start = comment.start + offset;
        self.errors.push(SyntaxError { kind, range: text_range(start..start + 2) });
    }
}

/// Offsets fit, because longer files are refused before parsing.
fn text_range(range: Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(range.start as u32), TextSize::new(range.end as u32))
}
