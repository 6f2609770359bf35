//! The cursor that the grammar drives: tokens, nodes, errors and the depth limit.
//!
//! A syntax error *stalls* the cursor: it shows only `Eof`, so every rule returns at
//! once, silently, with the nodes it has. The nearest rule that knows a safe place to
//! go on from calls [`Parser::recover`]. Rules therefore hold no recovery logic of
//! their own, and one mistake gives one error.

mod recovery;

use std::ops::Range;

use rowan::GreenNode;

use crate::builder::TreeBuilder;
use crate::lexer::{self, first_token};
use crate::reuse::ReusableItems;
use crate::{Expected, MAX_DEPTH, SyntaxError, SyntaxKind as K, SyntaxNode};

#[derive(Clone, Copy, PartialEq, Eq)]
enum ParserState {
    Running,
    Stalled,
    /// Stalled until the item ends, because it is too deep.
    TooDeep,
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
    state: ParserState,
    /// Nodes that are open around the cursor.
    depth: usize,
    open_braces: usize,
    /// The offset that [`Parser::allow_brace`] last noted.
    brace_allowed_at: Option<usize>,
    errors_in_item: usize,
    /// Whether the item has broken a rule of the grammar, outside any string.
    has_grammar_error: bool,
    builder: TreeBuilder<'a>,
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
            state: ParserState::Running,
            depth: 0,
            open_braces: 0,
            brace_allowed_at: None,
            errors_in_item: 0,
            has_grammar_error: false,
            builder: TreeBuilder::new(),
            errors: Vec::new(),
        };
        if start > 0 {
            parser.trivia.push(Token { kind: K::Whitespace, start: 0, end: start });
        }
        parser.lex_from(start);
        parser
    }

    pub(crate) fn finish(mut self) -> (GreenNode, Vec<SyntaxError>) {
        debug_assert_eq!(self.token.kind, K::Eof, "the tree must hold the whole text");
        self.flush_trivia();
        self.errors.sort_by_key(|error| error.kind.order());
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
        self.state != ParserState::Running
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
        let Some(len) = self.prefix_len(kind) else { return false };
        self.bump_as(kind, len);
        true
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
        let text = kind.text()?;
        let is_prefix = !self.is_stalled() && self.slice(self.token.range()).starts_with(text);
        if is_prefix { Some(text.len()) } else { None }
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

    /// Lexes on from the end of a token that went into the tree in pieces.
    pub(crate) fn resume_after(&mut self, token: Token) {
        self.previous = token;
        self.lex_from(token.end);
    }

    fn lex_from(&mut self, mut start: usize) {
        loop {
            let (kind, len) = first_token(&self.text[start..]);
            self.token = Token { kind, start, end: start + len };
            if !kind.is_trivia() {
                return;
            }
            if kind != K::Whitespace {
                self.check_comment(self.token);
            }
            self.trivia.push(self.token);
            start += len;
        }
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
        if self.is_stalled() {
            return None;
        }
        self.builder.last_node().cloned().map(SyntaxNode::new_root)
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
            self.stop_too_deep();
        }
        let kind = rule(self);
        self.depth -= 1;
        let is_empty = self.builder.mark() <= mark.0;
        if !is_empty {
            // A chain grows upwards, so its depth shows only in the height of what it wraps.
            let height = self.builder.node(mark.0, kind);
            if self.depth + height > MAX_DEPTH {
                self.stop_too_deep();
            }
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
        self.state = ParserState::Running;
        (self.errors_in_item, self.has_grammar_error, self.open_braces) = (0, false, 0);
    }

    /// Takes the next declaration from an earlier tree, if it is there, and says whether it was.
    pub(crate) fn reuse_item(&mut self, reusable: &mut ReusableItems<'_>) -> bool {
        let Some(node) = reusable.take(&self.text[self.token.start..]) else { return false };
        let end = self.token.start + usize::from(node.text_len());
        let kind = if self.text[..end].ends_with(';') { K::Semicolon } else { K::RBrace };
        let last_token = Token { kind, start: end - 1, end };
        let next = self.after(last_token);
        if next.kind.is_contract_keyword() || self.slice(next.range()).starts_with("where") {
            return false;
        }
        self.flush_trivia();
        self.builder.item(node);
        self.resume_after(last_token);
        true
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
        } else if self.trivia.last().is_some_and(|last| last.kind == K::LineComment) {
            self.unexpected(Expected::Construct("a line break to end the `--` comment"));
        }
        self.skip_until(|_| false);
        self.flush_trivia();
        if self.state == ParserState::Stalled {
            self.state = ParserState::Running;
        }
        (self.text, self.string, self.open_braces) = outer;
    }
}
