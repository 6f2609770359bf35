//! GitHub Actions' workflow commands: one line for each diagnostic, whatever its text holds.

use std::io::{self, Write};

use vera_ide::Location;

use super::Findings;
use super::render::{self, Root};
use crate::snippet::visible;

pub(super) fn annotations(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let root = Root::new();
    for (file, diagnostic) in render::distinct(findings, |_, _| true) {
        let location = diagnostic.location.as_ref();
        let path = root.relative(location.map_or(file.names.entry(), |at| &at.file));
        let path = data(&path.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
        writeln!(
            out,
            "::{} file={path}{},title={}::{}",
            diagnostic.severity.as_str(),
            location.map(span).unwrap_or_default(),
            diagnostic.code.unwrap_or("vera"),
            data(&render::message(diagnostic)),
        )?;
    }
    Ok(())
}

pub(super) fn refusal(out: &mut impl Write, message: &str) -> io::Result<()> {
    writeln!(out, "::error title=vera::{}", data(message))
}

/// GitHub takes columns only for a span on one line.
fn span(&Location { start, end, .. }: &Location) -> String {
    let lines = format!(",line={},endLine={}", start.line, end.line);
    match start.line == end.line {
        true => format!("{lines},col={},endColumn={}", start.column, end.column),
        false => lines,
    }
}

fn data(text: &str) -> String {
    let lines = text.split('\n').map(|line| visible(line).replace('%', "%25"));
    lines.collect::<Vec<_>>().join("%0A")
}
