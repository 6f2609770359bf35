//! How a run ended, for people.

use std::io::{self, Write};

use vera_ide::{Returned, Trap};
use vera_report::FileNames;

use crate::output::Output;
use crate::snippet::visible;
use crate::text;

pub(super) fn result(out: &mut impl Write, value: &Returned) -> io::Result<()> {
    match value {
        Returned::Unit => Ok(()),
        Returned::Bool(value) => writeln!(out, "{}", u8::from(*value)),
        Returned::Int(value) => writeln!(out, "{value}"),
        Returned::Float(text) | Returned::Other(text) => writeln!(out, "{text}"),
        Returned::String(bytes) => writeln!(out, "{}", String::from_utf8_lossy(bytes)),
    }
}

pub(crate) fn trap(output: &mut Output, names: &FileNames, trap: &Trap) -> io::Result<()> {
    let mut lines = trap.description.split('\n');
    text::failure(output, lines.next().unwrap_or_default())?;
    for line in lines {
        writeln!(output.err, "{}", visible(line))?;
    }
    if !trap.frames.is_empty() {
        writeln!(output.err, "Source backtrace:")?;
    }
    for repeats in trap.frames.chunk_by(|left, right| left == right) {
        let Some(frame) = repeats.first() else { continue };
        let (file, line) = (names.file(&frame.at), frame.at.start.line);
        let again = if repeats.len() > 1 { ", repeatedly" } else { "" };
        writeln!(output.err, "  in {}  ({}:{line}){again}", frame.function, visible(&file))?;
    }
    if !trap.fix.is_empty() {
        writeln!(output.err, "Fix:\n  {}", trap.fix)?;
    }
    Ok(())
}
