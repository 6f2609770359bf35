//! The test report for people, in the reference's layout.

use std::io::{self, Write};

use vera_ide::{Attribution, FunctionTest, Returned, TestFailure, TestOutcome, TestReport};
use vera_report::{FileNames, TestSummary, counted};

use crate::snippet::visible;

/// The width of a function's name and the dots after it.
const NAME_COLUMNS: usize = 40;

pub(super) fn write(
    out: &mut impl Write,
    names: &FileNames,
    report: &TestReport,
    distrust: bool,
) -> io::Result<()> {
    let remark = if distrust { " (--distrust: proved functions run too)" } else { "" };
    writeln!(out, "\nTesting: {}{remark}\n", visible(&names.argument))?;
    for function in &report.functions {
        let dots = ".".repeat(NAME_COLUMNS.saturating_sub(function.name.len()).max(1));
        writeln!(out, "  {} {dots} {}", visible(&function.name), visible(&verdict(function)))?;
        if let TestOutcome::Ran(trials) = &function.outcome {
            trials.failures.iter().try_for_each(|it| failure(out, it, distrust))?;
        }
    }
    if !report.diagnostics.is_empty() {
        writeln!(out, "\nDiagnostics:")?;
    }
    for diagnostic in &report.diagnostics {
        let code = diagnostic.code.map(|code| format!("{code}: ")).unwrap_or_default();
        let first_line = diagnostic.description.lines().next().unwrap_or_default();
        let import = diagnostic.location.as_ref().filter(|at| names.is_import(at));
        let place = import.map(|at| format!(" ({}:{})", names.file(at), at.start.line));
        writeln!(out, "  {code}{}{}", visible(first_line), visible(&place.unwrap_or_default()))?;
    }
    totals(out, &TestSummary::new(report), distrust)
}

fn verdict(function: &FunctionTest) -> String {
    match &function.outcome {
        TestOutcome::Verified => "VERIFIED (Tier 1)".to_owned(),
        TestOutcome::Violated(code) => format!("FAILED  (verification error ({code}))"),
        TestOutcome::Skipped(why) if function.unfinished => format!("FAILED  ({why})"),
        TestOutcome::Skipped(why) => format!("SKIPPED ({why})"),
        TestOutcome::Ran(trials) => {
            let (run, passed) = (trials.run(), trials.passed);
            match (trials.refuting, trials.failed) {
                (0, 0) if function.proved => {
                    format!("TESTED  ({passed}/{run} passed, Tier 1 proof held)")
                }
                (0, 0) => format!("TESTED  ({passed}/{run} passed)"),
                (0, failed) => format!("FAILED  ({passed}/{run} passed, {failed} failed)"),
                (count, _) => format!("REFUTED ({count}/{run} trials contradict the Tier 1 proof)"),
            }
        }
    }
}

fn failure(out: &mut impl Write, failure: &TestFailure, distrust: bool) -> io::Result<()> {
    let inputs = failure.inputs.iter().map(|(slot, input)| format!("{slot} = {}", value(input)));
    let inputs = inputs.collect::<Vec<_>>().join(", ");
    let inputs = if inputs.is_empty() { "()" } else { &inputs };
    let mut lines = failure.message.lines();
    writeln!(out, "    {} -> {}", visible(inputs), visible(lines.next().unwrap_or_default()))?;
    lines.try_for_each(|line| writeln!(out, "    {}", visible(line)))?;
    let is_surprising =
        matches!(failure.attribution, Attribution::Assumed(..) | Attribution::Refutes(_));
    match failure.attribution.describe().filter(|_| distrust || is_surprising) {
        Some(attribution) => writeln!(out, "      {}", visible(&attribution)),
        None => Ok(()),
    }
}

/// Spelled as an argument of `vera run`, for the types that it accepts.
fn value(value: &Returned) -> String {
    match value {
        Returned::Unit => "()".to_owned(),
        Returned::Bool(value) => u8::from(*value).to_string(),
        Returned::Int(value) => value.to_string(),
        Returned::Float(text) | Returned::Other(text) => text.clone(),
        Returned::String(bytes) => String::from_utf8_lossy(bytes).into_owned(),
    }
}

fn totals(out: &mut impl Write, summary: &TestSummary, distrust: bool) -> io::Result<()> {
    let TestSummary { verified, tested, passed, skipped, refuted, unlisted_errors, .. } = *summary;
    let failed_trials = tested - passed;
    let failed_otherwise = summary.failed - failed_trials;
    let failures =
        if failed_trials > 0 { format!(", {failed_trials} failed") } else { String::new() };
    let parts = [
        (refuted, format!("{refuted} refuted")),
        (tested, format!("{tested} tested ({passed} passed{failures})")),
        (failed_otherwise, format!("{failed_otherwise} failed")),
        (unlisted_errors, counted(unlisted_errors, "verifier error")),
        (verified, format!("{verified} verified")),
        (skipped, format!("{skipped} skipped")),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|(count, _)| *count > 0).map(|it| it.1).collect();
    let results = if parts.is_empty() { "no testable functions".into() } else { parts.join(", ") };
    writeln!(out, "\nResults: {results}")?;

    let TestSummary { total_trials, total_passes, total_failures, exercised, unattributed, .. } =
        *summary;
    if total_trials > 0 {
        writeln!(
            out,
            "Trials:  {total_trials} run, {total_passes} passed, {total_failures} failed"
        )?;
    }
    if distrust {
        writeln!(
            out,
            "Proofs:  {exercised} exercised, {refuted} refuted, \
             {unattributed} with an unattributed trap, {verified} not exercised"
        )?;
    }
    Ok(())
}
