//! Chooses the layout of a run's findings.

use std::io::{self, Write};

use vera_ide::{Diagnostic, Verification};
use vera_report::{
    FileFindings, Findings, ProjectJson, ReportJson, ShortJson, VerifyDetails, counted, json,
};

use super::args::Task;
use super::measurements::{self, Measurements};
use crate::formats::{ReportFormat, concise, github, sarif};
use crate::output::Output;
use crate::snippet::visible;
use crate::text;

pub(super) fn findings(
    task: Task,
    findings: &Findings,
    measurements: &[Measurements],
    output: &mut Output,
) -> io::Result<()> {
    if let Some(args) = task.verify_args() {
        // In the other formats, stdout is read by a program.
        let is_text = matches!(task.program().report_format(), ReportFormat::Text);
        let out: &mut dyn Write = if is_text { &mut output.out } else { &mut output.err };
        measurements::write_tables(out, args, findings, measurements)?;
    }
    match task.program().report_format() {
        ReportFormat::Json => return as_json(&mut output.out, task, findings),
        ReportFormat::Sarif => return sarif::findings(&mut output.out, findings),
        ReportFormat::Github => {
            github::annotations(&mut output.out, findings)?;
            if !task.program().quiet {
                summary(&mut output.out, findings)?;
            }
        }
        ReportFormat::Concise => {
            concise::findings(&mut output.out, findings)?;
            if !task.program().quiet {
                verdict(&mut output.out, findings)?;
            }
        }
        ReportFormat::Text => as_text(task, findings, output)?,
    }
    if let Some(stats) = findings.stats {
        text::stats(&mut output.out, stats)?;
    }
    Ok(())
}

fn as_json(out: &mut impl Write, task: Task, findings: &Findings) -> io::Result<()> {
    let details = task.verify_args().map(|args| VerifyDetails {
        timeout_ms: args.solver.timeout_ms(),
        with_reconciliation: !args.no_reconcile,
    });
    match findings.single() {
        Some(file) => json::write(out, &ReportJson::of_file(file, details, findings.stats)),
        None if task.is_short(false) => json::write(out, &ShortJson::new(findings)),
        None => json::write(out, &ProjectJson::new(findings, details)),
    }
}

fn as_text(task: Task, findings: &Findings, output: &mut Output) -> io::Result<()> {
    // After a type error the reference's `verify` prints no warning.
    let is_shown = |file: &FileFindings, diagnostic: &Diagnostic| {
        diagnostic.is_error() || task.verify_args().is_none() || file.report.verification.is_some()
    };
    let shown = findings.distinct(is_shown).map(|(file, diagnostic)| (&file.names, diagnostic));
    text::diagnostics_of_files(output, shown)?;

    let (out, quiet) = (&mut output.out, task.program().quiet);
    if let Some(file) = findings.single() {
        if file.report.is_ok() && !quiet {
            text::success(out, &file.names, file.report.verification.as_ref())?;
            modules(out, findings)?;
        }
        return text::slot_environments(out, file.slots.as_deref().unwrap_or_default());
    }
    for file in &findings.files {
        let slots = file.slots.as_deref().unwrap_or_default();
        if slots.is_empty() {
            continue;
        }
        writeln!(out, "In {}:", visible(&file.names.argument))?;
        text::slot_environments(out, slots)?;
    }
    if quiet { Ok(()) } else { summary(out, findings) }
}

/// Holds no text of the user's, so it is safe among GitHub's commands.
fn summary(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    verdict(out, findings)?;
    let reports = || findings.files.iter().map(|file| &file.report);
    let verified: Vec<&Verification> = reports().flat_map(|it| &it.verification).collect();
    if !verified.is_empty() {
        text::tiers(out, &verified)?;
    }
    modules(out, findings)
}

fn verdict(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let files = counted(findings.files.len(), "file");
    match findings.files.iter().filter(|file| !file.report.is_ok()).count() {
        0 => writeln!(out, "OK: {files}"),
        failed => writeln!(out, "FAILED: {failed} of {files}"),
    }
}

/// Only after a success, since a module that failed is not a verified one.
fn modules(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    match findings.modules.filter(|_| findings.is_ok()) {
        Some(count) => writeln!(out, "{count} modules verified, imports included"),
        None => Ok(()),
    }
}
