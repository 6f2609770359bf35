//! The JSON reports: the reference's keys in the reference's order, and ours after them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::num::NonZeroU64;

use serde::{Serialize, Serializer};
use vera_ide::{
    Diagnostic, Location, Obligation, Options, Related, Report, SlotEnvironment, SolverStats,
};

use crate::analyze::{FileFindings, Findings, Task, shared};
use crate::args::VerifyArgs;
use crate::names::Names;
use crate::walk::{LeftOut, Reason};

/// Keeps many diagnostics on one huge line from multiplying it.
const MAX_SOURCE_LINE_CHARS: usize = 2000;

pub(crate) fn findings(out: &mut impl Write, task: Task, findings: &Findings) -> io::Result<()> {
    let stats = findings.stats.map(StatsJson::from);
    if let Some(file) = findings.single() {
        return write(out, &ReportJson { stats, ..of_file(task, file) });
    }
    let shares = findings.files.iter().zip(shared::by_file(findings, |_, _| true));
    let files = shares.map(|(file, share)| in_project(task, file, &share)).collect();
    let left_out = findings.left_out.iter().map(LeftOutJson::new).collect();
    write(
        out,
        &ProjectJson { ok: findings.is_ok(), files, left_out, modules: findings.modules, stats },
    )
}

pub(crate) fn check(
    out: &mut impl Write,
    names: &Names,
    report: &Report,
    slots: Option<&[SlotEnvironment]>,
) -> io::Result<()> {
    write(out, &checked(names, report, slots))
}

fn of_file<'a>(task: Task, file: &'a FileFindings) -> ReportJson<'a> {
    let FileFindings { names, report, slots, .. } = file;
    match task {
        Task::Check(args) => checked(names, report, args.explain_slots.then_some(slots)),
        Task::Verify(args) => verified(names, report, args),
    }
}

/// Once a file is verified, its entry holds only its `share` of the findings in imports.
fn in_project<'a>(task: Task, file: &'a FileFindings, share: &[&'a Diagnostic]) -> ReportJson<'a> {
    let FileFindings { names, report, .. } = file;
    let mut json = of_file(task, file);
    if report.verification.is_some() {
        let convert = |is_error: bool| {
            let chosen = share.iter().filter(|diagnostic| diagnostic.is_error() == is_error);
            chosen.map(|diagnostic| DiagnosticJson::new(names, diagnostic)).collect()
        };
        json.diagnostics = convert(true);
        json.warnings = Some(convert(false));
        let places = report.errors().flat_map(|error| &error.location);
        let imports = places.filter(|at| names.is_import(at));
        json.failed_imports = imports.map(|at| names.file(at)).collect();
    }
    json
}

fn checked<'a>(
    names: &'a Names,
    report: &'a Report,
    slots: Option<&'a [SlotEnvironment]>,
) -> ReportJson<'a> {
    let slot_environments = slots.map(|slots| slots.iter().map(EnvironmentJson::new).collect());
    ReportJson { slot_environments, ..ReportJson::new(names, report) }
}

fn verified<'a>(names: &'a Names, report: &'a Report, args: &VerifyArgs) -> ReportJson<'a> {
    let mut json = ReportJson::new(names, report);
    if let Some(verification) = &report.verification {
        json.verification = Some(CountsJson {
            tier1_verified: verification.tier1_verified(),
            tier3_runtime: verification.tier3_runtime(),
            total: verification.total(),
            assumptions: verification.assumptions,
            timeout_ms: args.timeout_ms.unwrap_or(Options::DEFAULT_TIMEOUT_MS),
            modules: verification.modules,
        });
        let obligations = verification.obligations.iter();
        json.obligations = Some(obligations.map(|it| ObligationJson::new(names, it)).collect());
        json.reconciliation = (!args.no_reconcile).then_some(ReconciliationJson {
            skipped: "this implementation compiles no module to compare the run-time checks with",
        });
    }
    json
}

/// Only the errors, for a program that cannot be run.
pub(crate) fn errors(out: &mut impl Write, names: &Names, report: &Report) -> io::Result<()> {
    write(out, &ReportJson { warnings: None, ..ReportJson::new(names, report) })
}

/// The report on a program that could not be read at all.
pub(crate) fn unread(out: &mut impl Write, file: &str, message: &str) -> io::Result<()> {
    let diagnostic = DiagnosticJson::error(message, Some(LocationJson::default()));
    let warnings = Some(Vec::new());
    write(out, &ReportJson { file, diagnostics: vec![diagnostic], warnings, ..Default::default() })
}

pub(crate) fn misuse(out: &mut impl Write, message: &str) -> io::Result<()> {
    let diagnostics = vec![DiagnosticJson::error(message, None)];
    write(out, &ReportJson { diagnostics, ..Default::default() })
}

/// Indents by two, and escapes everything but printable ASCII.
pub(crate) fn write(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    let mut rest = text.as_str();
    // Such characters occur only inside strings, and serde has escaped the other controls.
    while let Some(at) = rest.bytes().position(|byte| byte > b'~') {
        let (plain, tail) = rest.split_at(at);
        out.write_all(plain.as_bytes())?;
        let mut chars = tail.chars();
        for unit in chars.next().unwrap_or_default().encode_utf16(&mut [0; 2]) {
            write!(out, "\\u{unit:04x}")?;
        }
        rest = chars.as_str();
    }
    writeln!(out, "{rest}")
}

#[derive(Default, Serialize)]
struct ReportJson<'a> {
    ok: bool,
    file: &'a str,
    diagnostics: Vec<DiagnosticJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warnings: Option<Vec<DiagnosticJson<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slot_environments: Option<Vec<EnvironmentJson<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<CountsJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    obligations: Option<Vec<ObligationJson<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reconciliation: Option<ReconciliationJson>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    failed_imports: BTreeSet<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<StatsJson>,
}

#[derive(Serialize)]
struct ProjectJson<'a> {
    ok: bool,
    files: Vec<ReportJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOutJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    modules: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<StatsJson>,
}

#[derive(Serialize)]
struct LeftOutJson<'a> {
    path: Cow<'a, str>,
    reason: Reason,
}

impl<'a> LeftOutJson<'a> {
    fn new(left_out: &'a LeftOut) -> Self {
        Self { path: left_out.path.to_string_lossy(), reason: left_out.reason }
    }
}

#[derive(Serialize)]
pub(crate) struct StatsJson {
    functions_solved: usize,
    functions_replayed: usize,
    solver_queries: usize,
}

impl From<SolverStats> for StatsJson {
    fn from(stats: SolverStats) -> Self {
        let SolverStats { functions_solved, functions_replayed, solver_queries, .. } = stats;
        Self { functions_solved, functions_replayed, solver_queries }
    }
}

impl<'a> ReportJson<'a> {
    fn new(names: &'a Names, report: &'a Report) -> Self {
        let convert = |diagnostic| DiagnosticJson::new(names, diagnostic);
        Self {
            ok: report.is_ok(),
            file: &names.argument,
            diagnostics: report.errors().map(convert).collect(),
            warnings: Some(report.warnings().map(convert).collect()),
            ..Self::default()
        }
    }
}

#[derive(Default, Serialize)]
pub(crate) struct DiagnosticJson<'a> {
    severity: &'a str,
    description: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<LocationJson<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    source_line: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rationale: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spec_ref: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tier: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<LocationJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<RelatedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterexample: Option<CounterexampleJson<'a>>,
}

impl<'a> DiagnosticJson<'a> {
    pub(crate) fn new(names: &'a Names, diagnostic: &'a Diagnostic) -> Self {
        let location = diagnostic.location.as_ref();
        let related = |related: &'a Related| RelatedJson {
            message: &related.message,
            location: LocationJson::new(names, &related.location),
        };
        Self {
            severity: diagnostic.severity.as_str(),
            description: &diagnostic.description,
            location: Some(location.map(|at| LocationJson::new(names, at)).unwrap_or_default()),
            source_line: location.map(|at| cut(at.source_line())).unwrap_or_default(),
            rationale: diagnostic.rationale.as_deref(),
            fix: diagnostic.fix.as_deref(),
            spec_ref: diagnostic.spec_ref.as_deref(),
            error_code: diagnostic.code,
            tier: diagnostic.tier,
            end: location.map(|at| LocationJson {
                line: at.end.line,
                column: at.end.column,
                file: None,
            }),
            related: diagnostic.related.iter().map(related).collect(),
            counterexample: diagnostic.counterexample.as_ref().map(|found| CounterexampleJson {
                inputs: &found.inputs,
                confirmed: found.confirmed,
                path: found.path.iter().map(related).collect(),
                command: location.and_then(|at| crate::rerun::command(found, &names.file(at))),
            }),
        }
    }

    fn error(description: &'a str, location: Option<LocationJson<'a>>) -> Self {
        Self { severity: "error", description, location, ..Self::default() }
    }
}

fn cut(line: &str) -> Cow<'_, str> {
    match line.char_indices().nth(MAX_SOURCE_LINE_CHARS) {
        Some((end, _)) => format!("{}...", line.split_at(end).0).into(),
        None => line.into(),
    }
}

#[derive(Default, Serialize)]
pub(crate) struct LocationJson<'a> {
    line: u32,
    column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
}

impl<'a> LocationJson<'a> {
    pub(crate) fn new(names: &'a Names, at: &'a Location) -> Self {
        Self { line: at.start.line, column: at.start.column, file: Some(names.file(at)) }
    }
}

#[derive(Serialize)]
struct RelatedJson<'a> {
    message: &'a str,
    location: LocationJson<'a>,
}

#[derive(Serialize)]
struct CounterexampleJson<'a> {
    #[serde(serialize_with = "ordered_object")]
    inputs: &'a [(String, String)],
    confirmed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    path: Vec<RelatedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
}

fn ordered_object<S: Serializer>(pairs: &[(String, String)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

#[derive(Serialize)]
struct CountsJson {
    tier1_verified: usize,
    tier3_runtime: usize,
    total: usize,
    assumptions: usize,
    timeout_ms: NonZeroU64,
    modules: usize,
}

#[derive(Serialize)]
struct ObligationJson<'a> {
    kind: &'a str,
    status: &'a str,
    description: &'a str,
    location: LocationJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<&'a str>,
}

impl<'a> ObligationJson<'a> {
    fn new(names: &'a Names, obligation: &'a Obligation) -> Self {
        Self {
            kind: obligation.kind.as_str(),
            status: obligation.status.as_str(),
            description: &obligation.description,
            location: LocationJson::new(names, &obligation.location),
            error_code: obligation.code,
            function: obligation.function.as_deref(),
        }
    }
}

#[derive(Serialize)]
struct ReconciliationJson {
    skipped: &'static str,
}

#[derive(Serialize)]
struct EnvironmentJson<'a> {
    function: &'a str,
    slots: Vec<SlotJson<'a>>,
}

#[derive(Serialize)]
struct SlotJson<'a> {
    slot: String,
    r#type: &'a str,
    parameter: usize,
}

impl<'a> EnvironmentJson<'a> {
    fn new(environment: &'a SlotEnvironment) -> Self {
        let slots = environment.slots.iter().map(|slot| SlotJson {
            slot: format!("@{}.{}", slot.type_name, slot.index),
            r#type: &slot.type_name,
            parameter: slot.parameter,
        });
        Self { function: &environment.function, slots: slots.collect() }
    }
}
