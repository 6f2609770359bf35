//! GitHub Actions' workflow commands: one line for each diagnostic, whatever its text holds.

use std::io::{self, Write};

use vera_ide::Location;

use super::Findings;
use super::render::{self, Root};
use super::shared::distinct;
use crate::snippet::visible;
use crate::walk;

pub(super) fn annotations(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    for notice in walk::notices(&findings.left_out) {
        writeln!(out, "::warning title=vera::{}", data(&notice))?;
    }
    let root = Root::new();
    for (file, diagnostic) in distinct(findings, |_, _| true) {
        let location = diagnostic.location.as_ref();
        let path = root.relative(location.map_or(file.names.entry(), |at| &at.file));
        let path = data(&path.to_string_lossy());
        let property = path.replace(':', "%3A").replace(',', "%2C");
        // GitHub annotates only the first ten errors of a step. Of the others the log shows just
        // the message, so that repeats the place and the code.
        let position = location.map(|at| format!(":{}:{}", at.start.line, at.start.column));
        let code = diagnostic.code.map(|code| format!("[{code}] "));
        let heading =
            format!("{path}{}: {}", position.unwrap_or_default(), code.unwrap_or_default());
        writeln!(
            out,
            "::{} file={property}{},title={}::{heading}{}",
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
