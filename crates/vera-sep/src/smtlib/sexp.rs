//! Reads S-expressions.

use std::ops::Range;

use crate::error::{InputError, InputErrorKind};
use crate::formula::MAX_DEPTH;

#[derive(Debug)]
pub(super) struct Sexp<'a> {
    pub(super) range: Range<usize>,
    pub(super) form: Form<'a>,
}

#[derive(Debug)]
pub(super) enum Form<'a> {
    /// Without its bars, if it had any.
    Symbol(&'a str),
    Numeral(&'a str),
    String,
    List(Vec<Sexp<'a>>),
}

impl<'a> Sexp<'a> {
    pub(super) fn error(&self, kind: InputErrorKind) -> InputError {
        kind.at(self.range.clone())
    }

    pub(super) fn symbol(&self) -> Result<&'a str, InputError> {
        match self.form {
            Form::Symbol(text) => Ok(text),
            _ => Err(self.error(InputErrorKind::Expected("a symbol"))),
        }
    }

    pub(super) fn list(&self) -> Result<&[Sexp<'a>], InputError> {
        match &self.form {
            Form::List(items) => Ok(items),
            _ => Err(self.error(InputErrorKind::Expected("a list"))),
        }
    }

    /// A list that starts with a symbol.
    pub(super) fn application(&self) -> Result<(&'a str, &[Sexp<'a>]), InputError> {
        let split = self.list()?.split_first();
        let (head, rest) = split.ok_or_else(|| self.error(InputErrorKind::Expected("a symbol")))?;
        Ok((head.symbol()?, rest))
    }

    pub(super) fn pair(&self) -> Result<(&Sexp<'a>, &Sexp<'a>), InputError> {
        match self.list()? {
            [first, second] => Ok((first, second)),
            _ => Err(self.error(InputErrorKind::Expected("a list of two items"))),
        }
    }
}

pub(super) fn read(source: &str) -> Result<Vec<Sexp<'_>>, InputError> {
    let mut open: Vec<(usize, Vec<Sexp>)> = Vec::new();
    let mut items = Vec::new();
    let mut rest = source.trim_start_matches('\u{feff}').trim_start();
    while let Some(first) = rest.chars().next() {
        let here = source.len() - rest.len();
        let error = |kind: InputErrorKind| kind.at(here..here + 1);
        let mut start = here;
        let (form, length) = match first {
            ';' => (None, rest.find(['\n', '\r']).unwrap_or(rest.len())),
            '(' if open.len() == MAX_DEPTH => return Err(error(InputErrorKind::TooDeep)),
            '(' => {
                open.push((here, std::mem::take(&mut items)));
                (None, 1)
            }
            ')' => {
                let (opened, outer) =
                    open.pop().ok_or_else(|| error(InputErrorKind::Character(')')))?;
                start = opened;
                let list = Form::List(items);
                items = outer;
                (Some(list), 1)
            }
            '|' | '"' => {
                let inside =
                    rest[1..].find(first).ok_or_else(|| error(InputErrorKind::Unclosed))?;
                let symbol = Form::Symbol(&rest[1..=inside]);
                (Some(if first == '|' { symbol } else { Form::String }), inside + 2)
            }
            _ => {
                let ends = |c: char| c.is_whitespace() || "();|\"".contains(c);
                let word = &rest[..rest.find(ends).unwrap_or(rest.len())];
                let is_numeral = word.bytes().all(|byte| byte.is_ascii_digit());
                (
                    Some(if is_numeral { Form::Numeral(word) } else { Form::Symbol(word) }),
                    word.len(),
                )
            }
        };
        items.extend(form.map(|form| Sexp { range: start..here + length, form }));
        rest = rest[length..].trim_start();
    }
    match open.first() {
        Some(&(start, _)) => Err(InputErrorKind::Unclosed.at(start..start + 1)),
        None => Ok(items),
    }
}
