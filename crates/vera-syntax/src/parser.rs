//! The cursor that the grammar drives: tokens, nodes, errors and the depth limit.
//!
//! A syntax error *stalls* the cursor: it shows only `Eof`, so every rule returns at
//! once, silently, with the nodes it has. The nearest rule that knows a safe place to
//! go on from calls [`Parser::recover`]. Rules therefore hold no recovery logic of
//! their own, and one mistake gives one error.

use std::ops::Range;

use rowan::{GreenNode, TextRange, TextSize};

use crate::builder::Builder;
use crate::lexer::{self, first_token};
use crate::{
    Expected, Found, MAX_DEPTH, SyntaxError, SyntaxErrorKind, SyntaxKind as K, SyntaxNode,
};

/// The longest token text that an error quotes.
const MAX_QUOTED_LEN: usize = 40;

/// Later errors of an item are most likely echoes of these.
const MAX_ERRORS_IN_ITEM: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    Stalled,
    /// Stalled until the item ends, because it is too deep.
    Abandoned,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: K,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Token {
    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// Where a node starts.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

pub(crate) struct Parser<'a> {
    /// The source, cut short at the end of the interpolation being parsed.
    text: &'a str,
    /// The string that holds that interpolation.
    string: Option<Token>,
    /// The next token that is not trivia.
    token: Token,
    /// The last token taken.
    previous: Token,
    /// The trivia between the two, kept back so that no node starts or ends with it.
    trivia: Vec<Token>,
    state: State,
    /// Nodes that are open around the cursor.
    depth: usize,
    open_braces: usize,
    errors_in_item: usize,
    /// Whether the item has left the grammar, outside any string.
    derailed: bool,
    builder: Builder<'a>,
    errors: Vec<SyntaxError>,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let start = if text.starts_with(crate::BOM) { crate::BOM.len_utf8() } else { 0 };
        let nothing = Token { kind: K::Eof, start, end: start };
        let mut parser = Self {
            text,
            string: None,
            token: nothing,
            previous: nothing,
            trivia: Vec::new(),
            state: State::Running,
            depth: 0,
            open_braces: 0,
            errors_in_item: 0,
            derailed: false,
            builder: Builder::new(),
            errors: Vec::new(),
        };
        if start > 0 {
            parser.trivia.push(Token { kind: K::Whitespace, start: 0, end: start });
        }
        parser.lex_from(start);
        parser
    }

    pub(crate) fn finish(mut self) -> (GreenNode, Vec<SyntaxError>) {
        self.flush_trivia();
        self.errors.sort_by_key(|error| error.kind.stage());
        (self.builder.finish(), self.errors)
    }

    // Looking at tokens.

    /// The next token's kind, or `Eof` while stalled.
    pub(crate) fn kind(&self) -> K {
        if self.is_stalled() { K::Eof } else { self.token.kind }
    }

    pub(crate) fn at(&self, kind: K) -> bool {
        self.kind() == kind
    }

    pub(crate) fn at_name(&self) -> bool {
        self.at(K::LowerIdent) || self.kind().is_keyword()
    }

    pub(crate) fn is_stalled(&self) -> bool {
        self.state != State::Running
    }

    pub(crate) fn token(&self) -> Token {
        self.token
    }

    pub(crate) fn previous(&self) -> Token {
        self.previous
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> &'a str {
        &self.text[range]
    }

    /// The first token after `token` that is not trivia.
    pub(crate) fn after(&self, token: Token) -> Token {
        let mut start = token.end;
        loop {
            let (kind, len) = first_token(&self.text[start..]);
            if !kind.is_trivia() {
                return Token { kind, start, end: start + len };
            }
            start += len;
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

    // Taking tokens.

    pub(crate) fn bump(&mut self) {
        self.bump_as(self.token.kind, self.token.end - self.token.start);
    }

    /// Takes `len` bytes from the start of the next token as a `kind`, and lexes on from there.
    pub(crate) fn bump_as(&mut self, kind: K, len: usize) {
        if !self.is_stalled() && len > 0 {
            self.push(Token { kind, start: self.token.start, end: self.token.start + len });
            self.lex_from(self.previous.end);
        }
    }

    pub(crate) fn bump_name(&mut self) {
        self.bump_as(K::LowerIdent, self.token.end - self.token.start);
    }

    pub(crate) fn eat(&mut self, kind: K) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Like [`Self::eat`], but also takes `kind` off the front of a longer token. Where that
    /// token has no place, the language reads its prefix: the `>` of `Option<Int>=`.
    pub(crate) fn eat_prefix(&mut self, kind: K) -> bool {
        if self.eat(kind) {
            return true;
        }
        let prefix = self.prefix_len(kind);
        prefix.inspect(|&len| self.bump_as(kind, len)).is_some()
    }

    /// Takes an integer, or the whole part of a float.
    pub(crate) fn eat_integer(&mut self) -> bool {
        let found = matches!(self.kind(), K::Int | K::Float);
        if found {
            self.bump_as(K::Int, lexer::integer_len(self.slice(self.token.range()).as_bytes()));
        }
        found
    }

    pub(crate) fn at_prefix(&self, kind: K) -> bool {
        self.prefix_len(kind).is_some()
    }

    fn prefix_len(&self, kind: K) -> Option<usize> {
        let text = kind.text().filter(|_| !self.is_stalled())?;
        self.slice(self.token.range()).starts_with(text).then_some(text.len())
    }

    pub(crate) fn expect(&mut self, kind: K) {
        if kind == K::LowerIdent && self.at_name() {
            self.stop_at_item(Expected::Token(kind));
            self.bump_name();
        } else if !self.eat_prefix(kind) {
            self.unexpected(Expected::Token(kind));
        }
    }

    /// Adds `token` to the tree without lexing on.
    pub(crate) fn push(&mut self, token: Token) {
        self.flush_trivia();
        match token.kind {
            K::LBrace => self.open_braces += 1,
            K::RBrace => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        self.builder.token(token.kind, self.slice(token.range()));
        self.previous = token;
    }

    pub(crate) fn lex_from(&mut self, mut start: usize) {
        loop {
            let (kind, len) = first_token(&self.text[start..]);
            self.token = Token { kind, start, end: start + len };
            if !kind.is_trivia() {
                return;
            }
            if kind != K::Whitespace && self.string.is_none() {
                self.check_comment(self.token);
            }
            self.trivia.push(self.token);
            start += len;
        }
    }

    fn check_comment(&mut self, comment: Token) {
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
        let start = comment.start + offset;
        self.errors.push(SyntaxError { kind, range: text_range(start..start + 2) });
    }

    fn flush_trivia(&mut self) {
        for token in self.trivia.drain(..) {
            self.builder.token(token.kind, &self.text[token.range()]);
        }
    }

    // Making nodes.

    /// The start of a node that may later wrap what comes next.
    pub(crate) fn mark(&mut self) -> Mark {
        if !self.is_stalled() {
            self.flush_trivia();
        }
        Mark(self.builder.mark())
    }

    /// The node just finished, as a tree of its own, unless stalled.
    pub(crate) fn last_node(&self) -> Option<SyntaxNode> {
        self.builder.last_node().filter(|_| !self.is_stalled()).cloned().map(SyntaxNode::new_root)
    }

    /// Parses a node, unless stalled.
    pub(crate) fn node(&mut self, kind: K, rule: impl FnOnce(&mut Self)) {
        if !self.is_stalled() {
            let mark = self.mark();
            self.wrap(mark, |p| {
                rule(p);
                kind
            });
        }
    }

    /// Parses the rest of a node that starts at `mark`; `rule` says what it turned out to be.
    pub(crate) fn wrap(&mut self, mark: Mark, rule: impl FnOnce(&mut Self) -> K) -> K {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.abandon();
        }
        let kind = rule(self);
        self.depth -= 1;
        // A chain grows upwards, so its depth shows only in the height of what it wraps.
        if self.builder.mark() > mark.0 && self.depth + self.builder.node(mark.0, kind) > MAX_DEPTH
        {
            self.abandon();
        }
        kind
    }

    /// Parses a top-level item. One with an error takes all the text up to the next
    /// item, and ends with an empty `Error` node.
    pub(crate) fn item(&mut self, rule: impl FnOnce(&mut Self) -> K) {
        let mark = self.mark();
        let start = self.token.start;
        self.depth = 1;
        let kind = rule(self);
        if self.errors_in_item > 0 {
            self.skip_until(|p| p.token.start > start && p.at_item_start());
            self.builder.node(self.builder.mark(), K::Error);
        }
        self.builder.node(mark.0, kind);
        self.state = State::Running;
        (self.errors_in_item, self.derailed, self.open_braces) = (0, false, 0);
    }

    /// Runs `rule` on the text in `range` alone. An error in there stalls nothing outside.
    pub(crate) fn interpolation(
        &mut self,
        string: Token,
        range: Range<usize>,
        rule: impl FnOnce(&mut Self),
    ) {
        let outer = (self.text, self.string, self.open_braces);
        (self.text, self.string) = (&self.text[..range.end], Some(string));
        self.lex_from(range.start);
        rule(self);
        if !self.at(K::Eof) {
            self.unexpected(Expected::Token(K::RParen));
        } else if self.trivia.last().is_some_and(|&last| self.is_open_comment(last)) {
            self.unexpected(Expected::Construct("the end of the comment"));
        }
        self.skip_until(|_| false);
        self.flush_trivia();
        if self.state == State::Stalled {
            self.state = State::Running;
        }
        (self.text, self.string, self.open_braces) = outer;
    }

    // Errors.

    /// Records an error that leaves the grammar on course.
    pub(crate) fn report(&mut self, kind: SyntaxErrorKind, range: Range<usize>) {
        if !self.is_stalled() {
            self.errors_in_item += 1;
            if self.errors_in_item <= MAX_ERRORS_IN_ITEM {
                self.errors.push(SyntaxError { kind, range: text_range(range) });
            }
        }
    }

    pub(crate) fn unexpected(&mut self, expected: Expected) {
        let is_clause = matches!(self.token.kind, K::RequiresKw | K::EnsuresKw | K::DecreasesKw);
        let kind = if is_clause {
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

    /// Like [`Self::fail`], but the error points at `culprit`.
    pub(crate) fn fail_at(
        &mut self,
        culprit: Token,
        expected: Expected,
        kind: impl FnOnce(Found) -> SyntaxErrorKind,
    ) {
        if self.is_stalled() {
            return;
        }
        let found = self.found(self.token);
        let at_end = self.token.kind == K::Eof;
        if let Some(string) = self.string {
            self.report(SyntaxErrorKind::BadInterpolation(expected, found), string.range());
        } else if let Found::Character(character) = found {
            self.report(SyntaxErrorKind::UnexpectedCharacter(character), self.token.range());
        } else if at_end && self.ends_in_open_comment()
            || self.derailed && (at_end || self.at_item_start())
        {
            // The error that made the item end early has been reported.
            self.errors_in_item += 1;
        } else {
            let culprit = if culprit.kind == K::Eof { self.previous } else { culprit };
            self.report(kind(found), culprit.range());
        }
        self.derailed |= self.string.is_none();
        self.state = State::Stalled;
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

    fn ends_in_open_comment(&self) -> bool {
        self.errors.last().is_some_and(|error| {
            matches!(
                error.kind,
                SyntaxErrorKind::UnterminatedBlockComment | SyntaxErrorKind::UnterminatedAnnotation
            )
        })
    }

    /// Whether `trivia` is a comment that the end of the text cut short.
    fn is_open_comment(&self, trivia: Token) -> bool {
        let text = self.slice(trivia.range());
        match trivia.kind {
            K::LineComment => true,
            K::BlockComment => lexer::block_comment_len(text.as_bytes()).is_none(),
            K::AnnotationComment => lexer::annotation_len(text).is_none(),
            _ => false,
        }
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

    fn abandon(&mut self) {
        self.report(SyntaxErrorKind::TooDeep, self.previous.range());
        self.state = State::Abandoned;
    }

    /// How many braces are open: names the block that [`Self::recover`] is to stay in.
    pub(crate) fn brace_level(&self) -> usize {
        self.open_braces
    }

    /// If stalled, skips to one of `stops` at brace `level` and runs again. Stays
    /// stalled if the braces close or the item ends first. Says whether it resumed.
    pub(crate) fn recover(&mut self, level: usize, stops: &[K]) -> bool {
        if self.state != State::Stalled {
            return false;
        }
        let at_stop = |p: &Self| p.open_braces == level && stops.contains(&p.token.kind);
        self.skip_until(|p| at_stop(p) || p.open_braces < level || p.at_item_start());
        if at_stop(self) {
            self.state = State::Running;
        }
        !self.is_stalled()
    }

    /// Puts tokens into one flat `Error` node until `stop` holds or the text ends.
    fn skip_until(&mut self, stop: impl Fn(&Self) -> bool) {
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
}

/// Offsets fit, because longer files are refused before parsing.
fn text_range(range: Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(range.start as u32), TextSize::new(range.end as u32))
}
