//! Regular expressions, with look-around and back-references, spelled as in Python.

use std::cell::RefCell;
use std::rc::Rc;

use fancy_regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::Args;
use super::strings::append;
use crate::value::prelude::{option, result};
use crate::{Fault, Value};

const MOST_REMEMBERED: usize = 64;

/// Charged whether or not the pattern is remembered, so that fuel does not depend on history.
const FUEL_PER_USE: usize = 200;

thread_local! {
    static COMPILED: RefCell<FxHashMap<String, Rc<Regex>>> = RefCell::default();
}

/// What goes wrong in a search: the program is told, or the run stops.
enum Problem {
    Invalid(String),
    Fault(Fault),
}

impl From<fancy_regex::Error> for Problem {
    fn from(error: fancy_regex::Error) -> Problem {
        Problem::Invalid(error.to_string())
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Problem {
        Problem::Fault(fault)
    }
}

pub(super) fn is_match(args: Args<'_>) -> Result<Value, Fault> {
    search(args, |regex, text| Ok(Value::Bool(regex.is_match(text)?)))
}

pub(super) fn find(args: Args<'_>) -> Result<Value, Fault> {
    search(args, |regex, text| Ok(option(regex.find(text)?.map(|it| Value::string(it.as_str())))))
}

pub(super) fn find_all(args: Args<'_>) -> Result<Value, Fault> {
    search(args, |regex, text| {
        let mut all = Vec::new();
        for found in regex.find_iter(text) {
            args.meter.spend(1)?;
            all.push(Value::string(found?.as_str()));
        }
        Ok(Value::array(all))
    })
}

/// Replaces the first match.
pub(super) fn replace(args: Args<'_>) -> Result<Value, Fault> {
    search(args, |regex, text| {
        let Some(captures) = regex.captures(text)? else { return Ok(Value::string(text)) };
        let matched = captures.get(0).map_or(0..0, |whole| whole.range());
        let mut out = text.as_bytes()[..matched.start].to_vec();
        let template = args.str(2)?;
        let mut rest = &*template;
        while let Some((plain, escape)) = rest.split_once('\\') {
            let (piece, after) = expand(escape, regex, &captures)?;
            out.extend(plain.bytes());
            append(&mut out, piece.as_bytes(), args.meter)?;
            rest = after;
        }
        out.extend(rest.bytes().chain(text[matched.end..].bytes()));
        Ok(Value::string(out))
    })
}

/// What a backslash before `escape` stands for in a replacement, and the text after it.
fn expand<'a>(
    escape: &'a str,
    regex: &Regex,
    captures: &Captures<'a, str>,
) -> Result<(&'a str, &'a str), Problem> {
    let digits = escape.bytes().take(2).take_while(u8::is_ascii_digit).count();
    let named = escape.strip_prefix("g<").and_then(|rest| rest.split_once('>'));
    if let Some((group, rest)) = named.or((digits > 0).then(|| escape.split_at(digits))) {
        let by_name = || regex.capture_names().position(|name| name == Some(group));
        let number = group.parse().ok().or_else(by_name).filter(|&it| it < regex.captures_len());
        let number =
            number.ok_or_else(|| Problem::Invalid(format!("there is no group {group}")))?;
        return Ok((captures.get(number).map_or("", |found| found.as_str()), rest));
    }
    match escape.split_at_checked(1) {
        Some(("n", rest)) => Ok(("\n", rest)),
        Some(("r", rest)) => Ok(("\r", rest)),
        Some(("t", rest)) => Ok(("\t", rest)),
        Some(("\\", rest)) => Ok(("\\", rest)),
        _ if escape.starts_with(|next: char| !next.is_ascii_alphabetic()) => Ok(("\\", escape)),
        _ => Err(Problem::Invalid("the replacement has an unknown escape".into())),
    }
}

fn search(
    args: Args<'_>,
    work: impl FnOnce(&Regex, &str) -> Result<Value, Problem>,
) -> Result<Value, Fault> {
    args.meter.spend(FUEL_PER_USE)?;
    let text = args.str(0)?;
    let regex = compiled(translate(&args.str(1)?, text.ends_with('\n')));
    match regex.and_then(|regex| work(&regex, &text)) {
        Ok(value) => Ok(result(Ok::<_, String>(value))),
        Err(Problem::Invalid(why)) => Ok(result(Err(format!("invalid regex: {why}")))),
        Err(Problem::Fault(fault)) => Err(fault),
    }
}

fn compiled(pattern: String) -> Result<Rc<Regex>, Problem> {
    COMPILED.with_borrow_mut(|known| {
        if let Some(regex) = known.get(&pattern) {
            return Ok(Rc::clone(regex));
        }
        if known.len() == MOST_REMEMBERED {
            known.clear();
        }
        let regex = Rc::new(Regex::new(&pattern)?);
        known.insert(pattern, Rc::clone(&regex));
        Ok(regex)
    })
}

/// In Python `\Z` is the very end, `$` also matches before a last newline, `\<` and `\>` are plain
/// characters, and classes do not nest.
fn translate(pattern: &str, ends_in_newline: bool) -> String {
    let mut out = String::new();
    let mut class_start = None;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match (character, class_start) {
            ('\\', _) => match characters.next() {
                Some('Z') => out.push_str("\\z"),
                Some(plain @ ('<' | '>')) => out.push(plain),
                next => out.extend(['\\'].into_iter().chain(next)),
            },
            ('$', None) if ends_in_newline => out.push_str("(?:$|(?=\\n\\z))"),
            ('[', None) => {
                out.push('[');
                class_start = Some(out.len());
            }
            (']', Some(start)) if !matches!(&out[start..], "" | "^") => {
                out.push(']');
                class_start = None;
            }
            ('[' | ']' | '&' | '~', Some(_)) => out.extend(['\\', character]),
            _ => out.push(character),
        }
    }
    out
}
