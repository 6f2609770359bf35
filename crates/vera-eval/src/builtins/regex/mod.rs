//! Regular expressions, with the syntax and the meaning of Python 3.11's `re`.
//!
//! The Rust engines differ from Python in syntax, in classes, in `$`, and in what follows an empty
//! match or an empty iteration of a loop. They also cannot be metered or cancelled. So a pattern is
//! parsed, compiled and matched here, and only the Unicode tables are borrowed.

mod char_set;
mod compile;
mod error;
mod matcher;
mod parse;
mod scanner;
mod template;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::compile::CompiledRegex;
use self::error::RegexError;
use self::matcher::Matcher;
use self::template::TemplatePart;
use super::Args;
use super::strings::{self, append};
use crate::value::prelude::{ERR, OK, option};
use crate::{OpError, Value};

const MAX_CACHED_PROGRAMS: usize = 64;

/// A longer program is not cached, which bounds the memory that no run is charged for.
const MAX_CACHED_INSTRUCTIONS: usize = 4096;

/// Charged whether or not the program is cached, so that fuel does not depend on history.
const FUEL_PER_USE: usize = 200;

thread_local! {
    static CACHE: RefCell<FxHashMap<String, Rc<CompiledRegex>>> = RefCell::default();
}

pub(super) fn is_match(args: Args<'_>) -> Result<Value, OpError> {
    search(args, |program, text| {
        let found = Matcher::new(program, text, args.meter).next_match()?;
        Ok(Value::Bool(found.is_some()))
    })
}

pub(super) fn find(args: Args<'_>) -> Result<Value, OpError> {
    search(args, |program, text| {
        let found = Matcher::new(program, text, args.meter).next_match()?;
        Ok(option(found.map(|range| Value::string(&text[range]))))
    })
}

pub(super) fn find_all(args: Args<'_>) -> Result<Value, OpError> {
    search(args, |program, text| {
        let mut matcher = Matcher::new(program, text, args.meter);
        let mut all = Vec::new();
        while let Some(range) = matcher.next_match()? {
            args.meter.grow(all.len() * size_of::<Value>())?;
            all.push(Value::string(&text[range]));
        }
        Ok(Value::array(all))
    })
}

/// Replaces the first match. A bad replacement is an error even if nothing matches.
pub(super) fn replace(args: Args<'_>) -> Result<Value, OpError> {
    search(args, |program, text| {
        let pieces = template::parse(&args.str(2)?, &program.groups)?;
        let mut matcher = Matcher::new(program, text, args.meter).with_captures();
        let Some(found) = matcher.next_match()? else { return Ok(Value::string(text)) };
        let mut replacement = Vec::new();
        for piece in &pieces {
            let piece = match piece {
                TemplatePart::Text(literal) => literal,
                TemplatePart::Group(0) => &text[found.clone()],
                TemplatePart::Group(group) => matcher.captured(*group).unwrap_or_default(),
            };
            append(&mut replacement, piece.as_bytes(), args.meter)?;
        }
        let (before, after) = (&text[..found.start], &text[found.end..]);
        Ok(strings::concat(&[before.as_bytes(), &replacement, after.as_bytes()], args.meter)?)
    })
}

/// Gives `work` the compiled pattern and the text, and makes a Vera `Result` of its answer.
fn search(
    args: Args<'_>,
    work: impl FnOnce(&CompiledRegex, &str) -> Result<Value, RegexError>,
) -> Result<Value, OpError> {
    args.meter.spend(FUEL_PER_USE)?;
    let (text, pattern) = (args.str(0)?, args.str(1)?);
    let answer = compiled(&pattern).and_then(|program| {
        args.meter.spend(program.instructions.len())?;
        work(&program, &text)
    });
    match answer {
        Ok(value) => Ok(OK.with([value])),
        Err(RegexError::Stopped(error)) => Err(error),
        Err(error) => Ok(ERR.with([Value::string(error.to_string())])),
    }
}

fn compiled(pattern: &str) -> Result<Rc<CompiledRegex>, RegexError> {
    CACHE.with_borrow_mut(|cache| {
        if let Some(program) = cache.get(pattern) {
            return Ok(Rc::clone(program));
        }
        let program = Rc::new(compile::compile(parse::parse(pattern)?)?);
        if cache.len() == MAX_CACHED_PROGRAMS {
            cache.clear();
        }
        if program.instructions.len() <= MAX_CACHED_INSTRUCTIONS {
            cache.insert(pattern.to_owned(), Rc::clone(&program));
        }
        Ok(program)
    })
}
