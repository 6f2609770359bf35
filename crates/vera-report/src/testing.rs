//! The report of `vera test`: the reference's keys in the reference's order, and ours after them.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use vera_ide::{
    Attribution, FunctionTest, Returned, TestFailure, TestOutcome, TestReport, Testing, Trials,
};

use crate::check::ReportJson;
use crate::diagnostic::DiagnosticJson;
use crate::names::FileNames;
use crate::run::serialize_returned;

/// The verdicts and trials of one program.
#[derive(Serialize)]
pub struct TestReportJson<'a> {
    ok: bool,
    file: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    distrust: bool,
    functions: Vec<FunctionJson<'a>>,
    summary: SummaryJson,
    diagnostics: Vec<DiagnosticJson<'a>>,
}

impl<'a> TestReportJson<'a> {
    /// `distrust` says that proved functions were run too, which adds some keys.
    pub fn new(names: &'a FileNames, report: &'a TestReport, distrust: bool) -> Self {
        let counts = TestSummary::new(report);
        let refuted = if distrust || counts.refuted > 0 { Some(counts.refuted) } else { None };
        let unattributed = if distrust { Some(counts.unattributed) } else { None };
        Self {
            ok: report.is_ok(),
            file: &names.argument,
            distrust,
            functions: report.functions.iter().map(|it| function(names, it, distrust)).collect(),
            summary: SummaryJson { counts, refuted, unattributed },
            diagnostics: report
                .diagnostics
                .iter()
                .map(|it| DiagnosticJson::new(names, it))
                .collect(),
        }
    }
}

/// The report on one of several programs.
#[derive(Serialize)]
#[serde(untagged)]
pub enum TestedFileJson<'a> {
    Done(TestReportJson<'a>),
    Refused(ReportJson<'a>),
}

impl<'a> TestedFileJson<'a> {
    pub fn new(names: &'a FileNames, testing: &'a Testing, distrust: bool) -> Self {
        match testing {
            Testing::Done(report) => Self::Done(TestReportJson::new(names, report, distrust)),
            Testing::Refused(report) => Self::Refused(ReportJson::errors_only(names, report)),
        }
    }
}

/// The report on several programs, or on a folder.
#[derive(Serialize)]
pub struct TestedProjectJson<'a> {
    ok: bool,
    files: Vec<TestedFileJson<'a>>,
}

impl<'a> TestedProjectJson<'a> {
    pub fn new(files: &'a [(FileNames, Testing)], distrust: bool) -> Self {
        let reports = files.iter().map(|(names, it)| TestedFileJson::new(names, it, distrust));
        Self { ok: files.iter().all(|(_, testing)| testing.is_ok()), files: reports.collect() }
    }
}

/// Counts of functions, and then of trials. A refuted function is not also a tested one.
#[derive(Default, Serialize)]
pub struct TestSummary {
    pub verified: usize,
    pub tested: usize,
    pub passed: usize,
    /// By a trial, by the verifier, or because no trial finished.
    pub failed: usize,
    pub skipped: usize,
    pub total_trials: usize,
    pub total_passes: usize,
    pub total_failures: usize,
    pub unlisted_errors: usize,
    /// Proved functions with a trial that contradicts the proof.
    #[serde(skip)]
    pub refuted: usize,
    /// Proved functions with a failure that matches no obligation.
    #[serde(skip)]
    pub unattributed: usize,
    /// Proved functions that were run.
    #[serde(skip)]
    pub exercised: usize,
}

impl TestSummary {
    pub fn new(report: &TestReport) -> Self {
        let mut summary = Self { unlisted_errors: report.unlisted_errors, ..Self::default() };
        for function in &report.functions {
            match &function.outcome {
                TestOutcome::Skipped(_) if function.unfinished => summary.failed += 1,
                TestOutcome::Skipped(_) => summary.skipped += 1,
                TestOutcome::Verified => summary.verified += 1,
                TestOutcome::Violated(_) => summary.failed += 1,
                TestOutcome::Ran(trials) => {
                    summary.total_trials += trials.run();
                    summary.total_passes += trials.passed;
                    summary.total_failures += trials.failed;
                    summary.exercised += usize::from(function.proved);
                    if trials.refuting > 0 {
                        summary.refuted += 1;
                        continue;
                    }
                    summary.tested += 1;
                    summary.passed += usize::from(trials.failed == 0);
                    summary.failed += usize::from(trials.failed > 0);
                    let is_unattributed =
                        trials.failures.iter().any(|it| it.attribution == Attribution::Unknown);
                    summary.unattributed += usize::from(function.proved && is_unattributed);
                }
            }
        }
        summary
    }
}

/// `1 trial`, or `2 trials`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Serialize)]
struct SummaryJson {
    #[serde(flatten)]
    counts: TestSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    refuted: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unattributed: Option<usize>,
}

#[derive(Default, Serialize)]
struct FunctionJson<'a> {
    name: &'a str,
    category: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    proved: Option<bool>,
    reason: String,
    trials_run: usize,
    trials_passed: usize,
    trials_failed: usize,
    failures: Vec<FailureJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trials_inconclusive: Option<usize>,
}

fn function<'a>(
    names: &'a FileNames,
    function: &'a FunctionTest,
    distrust: bool,
) -> FunctionJson<'a> {
    let mut json = FunctionJson {
        name: &function.name,
        proved: if distrust { Some(function.proved) } else { None },
        ..FunctionJson::default()
    };
    (json.category, json.reason) = match &function.outcome {
        TestOutcome::Verified => ("verified", "Tier 1 (proved)".to_owned()),
        TestOutcome::Violated(code) => ("failed", format!("verification error ({code})")),
        TestOutcome::Skipped(why) if function.unfinished => ("failed", why.clone()),
        TestOutcome::Skipped(why) => ("skipped", why.clone()),
        TestOutcome::Ran(trials) => {
            json.trials_run = trials.run();
            (json.trials_passed, json.trials_failed) = (trials.passed, trials.failed);
            json.trials_inconclusive = Some(trials.inconclusive).filter(|count| *count > 0);
            json.failures = trials.failures.iter().map(|it| failure(names, it, distrust)).collect();
            category_and_reason(trials, function.proved)
        }
    };
    json
}

fn category_and_reason(trials: &Trials, is_proved: bool) -> (&'static str, String) {
    let Trials { refuting, failed, .. } = *trials;
    let run = counted(trials.run(), "trial");
    if refuting > 0 {
        ("refuted", format!("Tier 1 proof contradicted by {refuting} of {run}"))
    } else if !is_proved {
        ("tested", "Tier 3 contract (runtime check)".to_owned())
    } else if failed == 0 {
        ("tested", format!("Tier 1, the proof held under {run}"))
    } else {
        ("tested", format!("Tier 1, {failed} of {run} failed, refuting no proof"))
    }
}

#[derive(Serialize)]
struct FailureJson<'a> {
    #[serde(serialize_with = "arguments")]
    args: &'a [(String, Returned)],
    status: &'a str,
    message: &'a str,
    trap_kind: &'a str,
    #[serde(flatten)]
    distrust: Option<AttributionJson<'a>>,
}

#[derive(Serialize)]
struct AttributionJson<'a> {
    attribution: Option<String>,
    refutes: Vec<RefutedJson<'a>>,
}

#[derive(Serialize)]
struct RefutedJson<'a> {
    function: Option<&'a str>,
    kind: &'a str,
    expr: &'a str,
    file: Cow<'a, str>,
    line: u32,
    column: u32,
}

fn failure<'a>(names: &'a FileNames, failure: &'a TestFailure, distrust: bool) -> FailureJson<'a> {
    let refuted = match &failure.attribution {
        Attribution::Refutes(obligation) => Some(RefutedJson {
            function: obligation.function.as_deref(),
            kind: obligation.kind.as_str(),
            expr: &obligation.description,
            file: names.file(&obligation.location),
            line: obligation.location.start.line,
            column: obligation.location.start.column,
        }),
        _ => None,
    };
    let status = if refuted.is_some() {
        "refuted"
    } else if failure.trap_kind == "contract_violation" {
        "fail"
    } else {
        "error"
    };
    let attribution = AttributionJson {
        attribution: failure.attribution.describe(),
        refutes: Vec::from_iter(refuted),
    };
    FailureJson {
        args: &failure.inputs,
        status,
        message: &failure.message,
        trap_kind: failure.trap_kind,
        distrust: if distrust { Some(attribution) } else { None },
    }
}

fn arguments<S: Serializer>(inputs: &[(String, Returned)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(inputs.iter().map(|(slot, input)| (slot, ArgumentJson(input))))
}

struct ArgumentJson<'a>(&'a Returned);

impl Serialize for ArgumentJson<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Returned::Float(text) = self.0 else { return serialize_returned(self.0, to) };
        match text.parse::<serde_json::Number>() {
            Ok(number) => number.serialize(to),
            // JSON has no NaN or infinity, so those stay text.
            Err(_) => to.serialize_str(text),
        }
    }
}
