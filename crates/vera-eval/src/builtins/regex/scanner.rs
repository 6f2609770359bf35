//! Reads the characters of a pattern or a replacement, and the escapes that both have.

use super::error::RegexError;

#[derive(Clone, Copy)]
pub(super) enum InputKind {
    Pattern,
    Replacement,
}

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    source: InputKind,
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(source: InputKind, text: &'a str) -> Self {
        Scanner { source, whole: text, rest: text }
    }

    /// An error at the next character.
    pub(super) fn error(&self, reason: &'static str) -> RegexError {
        let position = self.whole[..self.whole.len() - self.rest.len()].chars().count();
        match self.source {
            InputKind::Pattern => RegexError::Pattern { reason, position },
            InputKind::Replacement => RegexError::Replacement { reason, position },
        }
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn is_at(&self, prefix: &str) -> bool {
        self.rest.starts_with(prefix)
    }

    pub(super) fn next(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Skips a comment, through an `end` that has no backslash. Says whether there was one.
    pub(super) fn skip_through(&mut self, end: char) -> Result<bool, RegexError> {
        while let Some(character) = self.next() {
            if character == end {
                return Ok(true);
            }
            if character == '\\' {
                self.escaped()?;
            }
        }
        Ok(false)
    }

    /// The character after a backslash.
    pub(super) fn escaped(&mut self) -> Result<char, RegexError> {
        self.next().ok_or_else(|| self.error("a backslash has nothing after it"))
    }

    /// The text before the next `end`, which is skipped too.
    pub(super) fn name(&mut self, end: char) -> Result<&'a str, RegexError> {
        let (name, rest) =
            self.rest.split_once(end).ok_or_else(|| self.error("a name is not closed"))?;
        self.rest = rest;
        Ok(name)
    }

    /// Up to `max_count` digits.
    pub(super) fn digits(&mut self, radix: u32, max_count: usize) -> &'a str {
        let count = self.rest.chars().take(max_count).take_while(|it| it.is_digit(radix)).count();
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        digits
    }

    /// After a backslash, a group's number. Three octal digits, or a leading zero, are not one.
    pub(super) fn group_number(&mut self) -> Option<usize> {
        let mut ahead = *self;
        let octal = ahead.digits(8, 3);
        if octal.len() == 3 || octal.starts_with('0') {
            return None;
        }
        self.digits(10, 2).parse().ok()
    }

    /// After a backslash, a control character or one in octal.
    pub(super) fn control_or_octal(&mut self) -> Result<Option<char>, RegexError> {
        let octal = self.digits(8, 3);
        if !octal.is_empty() {
            let byte = u8::from_str_radix(octal, 8);
            let byte = byte.map_err(|_| self.error("an octal escape is above \\377"))?;
            return Ok(Some(byte.into()));
        }
        let control = match self.peek() {
            Some('a') => '\x07',
            Some('b') => '\x08',
            Some('f') => '\x0c',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('v') => '\x0b',
            _ => return Ok(None),
        };
        self.next();
        Ok(Some(control))
    }
}
