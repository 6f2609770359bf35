//! The test report as JSON: the reference's keys in the reference's order, and ours after them.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::Value;
use vera_ide::{Attribution, FunctionTest, Returned, TestFailure, TestOutcome, TestReport};

use super::{Summary, counted};
use crate::json::DiagnosticJson;
use crate::names::Names;

pub(super) fn write(
    out: &mut impl Write,
    names: &Names,
    report: &TestReport,
    distrust: bool,
) -> io::Result<()> {
    let counts = Summary::new(report);
    let json = ReportJson {
        ok: report.is_ok(),
        file: &names.argument,
        distrust: distrust.then_some(true),
        functions: report.functions.iter().map(|it| function(names, it, distrust)).collect(),
        summary: SummaryJson {
            refuted: (distrust || counts.refuted > 0).then_some(counts.refuted),
            unattributed: distrust.then_some(counts.unattributed),
            counts,
        },
        diagnostics: report.diagnostics.iter().map(|it| DiagnosticJson::new(names, it)).collect(),
    };
    crate::json::write(out, &json)
}

#[derive(Serialize)]
struct ReportJson<'a> {
    ok: bool,
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    distrust: Option<bool>,
    functions: Vec<FunctionJson<'a>>,
    summary: SummaryJson,
    diagnostics: Vec<DiagnosticJson<'a>>,
}

#[derive(Serialize)]
struct SummaryJson {
    #[serde(flatten)]
    counts: Summary,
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

fn function<'a>(names: &'a Names, function: &'a FunctionTest, distrust: bool) -> FunctionJson<'a> {
    let mut json = FunctionJson {
        name: &function.name,
        proved: distrust.then_some(function.proved),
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
            let run = counted(trials.run(), "trial");
            match (trials.refuting, trials.failed) {
                (0, _) if !function.proved => ("tested", "Tier 3 contract (runtime check)".into()),
                (0, 0) => ("tested", format!("Tier 1, the proof held under {run}")),
                (0, count) => {
                    ("tested", format!("Tier 1, {count} of {run} failed, refuting no proof"))
                }
                (count, _) => ("refuted", format!("Tier 1 proof contradicted by {count} of {run}")),
            }
        }
    };
    json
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

fn failure<'a>(names: &'a Names, failure: &'a TestFailure, distrust: bool) -> FailureJson<'a> {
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
    FailureJson {
        args: &failure.inputs,
        status: match failure.trap_kind {
            _ if refuted.is_some() => "refuted",
            "contract_violation" => "fail",
            _ => "error",
        },
        message: &failure.message,
        trap_kind: failure.trap_kind,
        distrust: distrust.then(|| AttributionJson {
            attribution: failure.attribution.describe(),
            refutes: Vec::from_iter(refuted),
        }),
    }
}

fn arguments<S: Serializer>(inputs: &[(String, Returned)], to: S) -> Result<S::Ok, S::Error> {
    let value = |input: &Returned| match input {
        Returned::Unit => Value::Null,
        Returned::Bool(value) => u8::from(*value).into(),
        Returned::Int(value) => (*value).into(),
        // JSON has no NaN or infinity, so those stay text.
        Returned::Float(text) => text.parse().map_or_else(|_| text.as_str().into(), Value::Number),
        Returned::String(bytes) => String::from_utf8_lossy(bytes).into(),
        Returned::Other(text) => text.as_str().into(),
    };
    to.collect_map(inputs.iter().map(|(slot, input)| (slot, value(input))))
}
