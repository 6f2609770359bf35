//! Chooses the layout of a run's findings.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use vera_ide::{Diagnostic, Verification};

use super::shared::distinct;
use super::{FileFindings, Findings, Task, github, insight, sarif};
use crate::args::ReportFormat;
use crate::output::Output;
use crate::snippet::visible;
use crate::{json, text};

pub(super) fn findings(task: Task, findings: &Findings, output: &mut Output) -> io::Result<()> {
    if let Some(args) = task.verifying() {
        // Only text leaves room on stdout.
        let is_text = matches!(task.program().report_format(), ReportFormat::Text);
        insight::tables(if is_text { &mut output.out } else { &mut output.err }, args, findings)?;
    }
    match task.program().report_format() {
        ReportFormat::Json => return json::findings(&mut output.out, task, findings),
        ReportFormat::Sarif => return sarif::findings(&mut output.out, findings),
        ReportFormat::Github => {
            github::annotations(&mut output.out, findings)?;
            if !task.program().quiet {
                summary(&mut output.out, findings)?;
            }
        }
        ReportFormat::Text => for_people(task, findings, output)?,
    }
    findings.stats.map_or(Ok(()), |stats| text::stats(&mut output.out, stats))
}

/// Says why nothing was analysed. `file` is empty unless one file is to blame.
pub(crate) fn refusal(
    format: ReportFormat,
    output: &mut Output,
    file: &str,
    message: &str,
) -> io::Result<()> {
    match format {
        ReportFormat::Text => text::failure(output, message),
        ReportFormat::Json if file.is_empty() => json::misuse(&mut output.out, message),
        ReportFormat::Json => json::unread(&mut output.out, file, message),
        ReportFormat::Github => github::refusal(&mut output.out, message),
        ReportFormat::Sarif => sarif::refusal(&mut output.out, message),
    }
}

fn for_people(task: Task, findings: &Findings, output: &mut Output) -> io::Result<()> {
    // After a type error the reference's `verify` prints no warning.
    let is_shown = |file: &FileFindings, diagnostic: &Diagnostic| {
        diagnostic.is_error() || task.verifying().is_none() || file.report.verification.is_some()
    };
    let shown = distinct(findings, is_shown).map(|(file, diagnostic)| (&file.names, diagnostic));
    text::diagnostics_of_files(output, shown)?;

    let (out, quiet) = (&mut output.out, task.program().quiet);
    if let Some(file) = findings.single() {
        if file.report.is_ok() && !quiet {
            text::success(out, &file.names, file.report.verification.as_ref())?;
            modules(out, findings)?;
        }
        return text::slot_environments(out, &file.slots);
    }
    for file in findings.files.iter().filter(|file| !file.slots.is_empty()) {
        writeln!(out, "In {}:", visible(&file.names.argument))?;
        text::slot_environments(out, &file.slots)?;
    }
    if quiet { Ok(()) } else { summary(out, findings) }
}

/// Holds no text of the user's, so it is safe among GitHub's commands.
fn summary(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let reports = || findings.files.iter().map(|file| &file.report);
    let files = match findings.files.len() {
        1 => "1 file".to_owned(),
        count => format!("{count} files"),
    };
    match reports().filter(|report| !report.is_ok()).count() {
        0 => writeln!(out, "OK: {files}")?,
        failed => writeln!(out, "FAILED: {failed} of {files}")?,
    }
    let verified: Vec<&Verification> = reports().flat_map(|it| &it.verification).collect();
    if !verified.is_empty() {
        text::tiers(out, &verified)?;
    }
    modules(out, findings)
}

/// Only after a success, since a module that failed is not a verified one.
fn modules(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    match findings.modules.filter(|_| findings.is_ok()) {
        Some(count) => writeln!(out, "{count} modules verified, imports included"),
        None => Ok(()),
    }
}

/// Names files from the working directory, which in CI is the repository's root.
pub(super) struct Root(Option<PathBuf>);

impl Root {
    pub(super) fn new() -> Self {
        Self(Path::new(".").canonicalize().ok())
    }

    /// A file that lies elsewhere keeps its absolute path.
    pub(super) fn relative<'a>(&self, file: &'a Path) -> &'a Path {
        self.0.as_ref().and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file)
    }
}

/// The description, the counterexample and the fix, as lines of plain text.
pub(super) fn message(diagnostic: &Diagnostic) -> String {
    let mut message = diagnostic.description.clone();
    if let Some(found) = diagnostic.counterexample.as_ref().filter(|it| !it.inputs.is_empty()) {
        let inputs = found.inputs.iter().map(|(slot, value)| format!("{slot} = {value}"));
        message += &format!("\nCounterexample: {}", inputs.collect::<Vec<_>>().join(", "));
    }
    if let Some(fix) = &diagnostic.fix {
        message += &format!("\nFix: {fix}");
    }
    message
}
