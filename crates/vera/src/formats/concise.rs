//! One line for each finding: `file:line:column: code message`, and the failing input.

use std::io::{self, Write};

use vera_report::Findings;

use super::ci::{self, WorkingDirectory};
use crate::snippet::visible;

pub(crate) fn findings(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let root = WorkingDirectory::new();
    for (file, diagnostic) in findings.distinct(|_, _| true) {
        let location = diagnostic.location.as_ref();
        let path = root.relative(location.map_or(file.names.entry(), |at| &at.file));
        let (line, column) = location.map_or((0, 0), |at| (at.start.line, at.start.column));
        write!(out, "{}:{line}:{column}: ", visible(&path.to_string_lossy()))?;
        write!(out, "{} ", diagnostic.code.unwrap_or("error"))?;
        if !diagnostic.is_error() {
            write!(out, "warning: ")?;
        }
        write!(
            out,
            "{}",
            visible(&Vec::from_iter(diagnostic.description.lines().map(str::trim)).join(" "))
        )?;
        if let Some(inputs) = ci::failing_input(diagnostic) {
            write!(out, " Input: {}", visible(&inputs))?;
        }
        writeln!(out)?;
    }
    Ok(())
}
