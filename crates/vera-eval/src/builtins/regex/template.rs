//! Reads a replacement: text, escapes, and groups written as `\1`, `\g<1>` or `\g<name>`.

use std::mem::take;

use super::error::RegexError;
use super::parse::Groups;
use super::scanner::{InputKind, Scanner};

pub(super) enum TemplatePart {
    Text(String),
    Group(usize),
}

pub(super) fn parse(replacement: &str, groups: &Groups) -> Result<Vec<TemplatePart>, RegexError> {
    let mut scanner = Scanner::new(InputKind::Replacement, replacement);
    let (mut pieces, mut text) = (Vec::new(), String::new());
    while let Some(character) = scanner.next() {
        if character != '\\' {
            text.push(character);
        } else if let Some(group) = group(&mut scanner, groups)? {
            pieces.extend([TemplatePart::Text(take(&mut text)), TemplatePart::Group(group)]);
        } else if let Some(character) = scanner.control_or_octal()? {
            text.push(character);
        } else {
            match scanner.escaped()? {
                '\\' => text.push('\\'),
                'a'..='z' | 'A'..='Z' => return Err(scanner.error("unknown escape")),
                other => text.extend(['\\', other]),
            }
        }
    }
    pieces.push(TemplatePart::Text(text));
    Ok(pieces)
}

/// The group that an escape names, if it is of that kind.
fn group(scanner: &mut Scanner<'_>, groups: &Groups) -> Result<Option<usize>, RegexError> {
    let group = if scanner.eat("g<") {
        groups.number_of(scanner.name('>')?)
    } else if let Some(number) = scanner.group_number() {
        Some(number)
    } else {
        return Ok(None);
    };
    match group {
        Some(number) if number <= groups.count => Ok(Some(number)),
        _ => Err(scanner.error("there is no such group")),
    }
}
