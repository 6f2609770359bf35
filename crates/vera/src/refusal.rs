//! Says why a command cannot go on: as text on stderr, or under `--json` as a report on stdout.

use std::io;

use vera_ide::Report;
use vera_report::{FileNames, ReportJson, json};

use crate::output::Output;
use crate::text;

/// For a failure that no file is to blame for.
pub(crate) fn failure(output: &mut Output, as_json: bool, message: &str) -> io::Result<()> {
    if as_json {
        json::write(&mut output.out, &ReportJson::failure(message))
    } else {
        text::failure(output, message)
    }
}

/// For an input that has errors. The JSON report is that of `vera check`.
pub(crate) fn invalid_input(
    output: &mut Output,
    as_json: bool,
    names: &FileNames,
    report: &Report,
) -> io::Result<()> {
    if as_json {
        json::write(&mut output.out, &ReportJson::checked(names, report))
    } else {
        text::diagnostics(output, names, report.errors())
    }
}

/// For a program that cannot be run or tested. As in the reference, the JSON report has no
/// `warnings`.
pub(crate) fn unrunnable(
    output: &mut Output,
    as_json: bool,
    names: &FileNames,
    report: &Report,
) -> io::Result<()> {
    if as_json {
        json::write(&mut output.out, &ReportJson::errors_only(names, report))
    } else {
        text::diagnostics(output, names, report.errors())
    }
}
