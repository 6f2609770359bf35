//! GitHub Actions' workflow commands: one line for each diagnostic, whatever its text holds.

use std::io::{self, Write};

use vera_ide::Location;
use vera_report::Findings;

use super::ci::{self, WorkingDirectory};
use crate::search;
use crate::snippet::visible;

pub(crate) fn annotations(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    for notice in search::notices(&findings.left_out) {
        writeln!(out, "::warning title=vera::{}", escape(&notice))?;
    }
    let root = WorkingDirectory::new();
    for (file, diagnostic) in findings.distinct(|_, _| true) {
        let location = diagnostic.location.as_ref();
        let path = root.relative(location.map_or(file.names.entry(), |at| &at.file));
        let path = escape(&path.to_string_lossy());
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
            escape(&ci::message(diagnostic)),
        )?;
    }
    Ok(())
}

pub(super) fn refusal(out: &mut impl Write, message: &str) -> io::Result<()> {
    writeln!(out, "::error title=vera::{}", escape(message))
}

/// GitHub takes columns only for a span on one line.
fn span(&Location { start, end, .. }: &Location) -> String {
    let lines = format!(",line={},endLine={}", start.line, end.line);
    if start.line == end.line {
        format!("{lines},col={},endColumn={}", start.column, end.column)
    } else {
        lines
    }
}

/// Makes `text` one line of a workflow command.
fn escape(text: &str) -> String {
    let lines = text.split('\n').map(|line| visible(line).replace('%', "%25"));
    lines.collect::<Vec<_>>().join("%0A")
}
