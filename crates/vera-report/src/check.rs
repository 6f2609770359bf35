//! The reports of `vera check` and `vera verify`: the reference's keys in the reference's order,
//! and ours after them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::num::NonZeroU64;

use serde::Serialize;
use vera_ide::{Diagnostic, LeftOut, Obligation, Report, SlotEnvironment, SolverStats};

use crate::diagnostic::{DiagnosticJson, LocationJson};
use crate::findings::{FileFindings, Findings};
use crate::names::FileNames;

/// What a report says about how a program was verified.
#[derive(Clone, Copy, Debug)]
pub struct VerifyDetails {
    /// The solver's budget for one goal.
    pub timeout_ms: NonZeroU64,
    /// Whether the report has the key `reconciliation`.
    pub with_reconciliation: bool,
}

/// The report on one file. The other commands use it too, when they refuse their input.
#[derive(Default, Serialize)]
pub struct ReportJson<'a> {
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

impl<'a> ReportJson<'a> {
    /// The errors and warnings of `report`.
    pub fn checked(names: &'a FileNames, report: &'a Report) -> Self {
        let warnings = report.warnings().map(|warning| DiagnosticJson::new(names, warning));
        Self { warnings: Some(warnings.collect()), ..Self::errors_only(names, report) }
    }

    /// As [`ReportJson::checked`], with the counts and the obligations if the verifier started.
    pub fn verified(names: &'a FileNames, report: &'a Report, details: VerifyDetails) -> Self {
        let mut json = Self::checked(names, report);
        let Some(verification) = &report.verification else { return json };
        json.verification = Some(CountsJson {
            tier1_verified: verification.tier1_verified(),
            tier3_runtime: verification.tier3_runtime(),
            total: verification.total(),
            assumptions: verification.assumptions,
            timeout_ms: details.timeout_ms,
            modules: verification.modules,
        });
        let obligations = verification.obligations.iter();
        json.obligations = Some(obligations.map(|it| ObligationJson::new(names, it)).collect());
        if details.with_reconciliation {
            json.reconciliation = Some(ReconciliationJson {
                skipped: "this implementation compiles no module to compare the run-time checks with",
            });
        }
        json
    }

    /// For a program that cannot be run or tested.
    pub fn errors_only(names: &'a FileNames, report: &'a Report) -> Self {
        Self {
            ok: report.is_ok(),
            file: &names.argument,
            diagnostics: report.errors().map(|error| DiagnosticJson::new(names, error)).collect(),
            ..Self::default()
        }
    }

    /// For a program that could not be read at all.
    pub fn unreadable(file: &'a str, message: &'a str) -> Self {
        let diagnostics = vec![DiagnosticJson::error(message, Some(LocationJson::default()))];
        Self { file, diagnostics, warnings: Some(Vec::new()), ..Self::default() }
    }

    /// For a failure that no file is to blame for.
    pub fn failure(message: &'a str) -> Self {
        Self { diagnostics: vec![DiagnosticJson::error(message, None)], ..Self::default() }
    }

    /// `details` is `None` if the file was only checked.
    pub fn of_file(
        file: &'a FileFindings,
        details: Option<VerifyDetails>,
        stats: Option<SolverStats>,
    ) -> Self {
        let mut json = match details {
            Some(details) => Self::verified(&file.names, &file.report, details),
            None => Self::checked(&file.names, &file.report),
        };
        if let Some(slots) = &file.slots {
            json.slot_environments = Some(slots.iter().map(EnvironmentJson::new).collect());
        }
        json.stats = stats.map(StatsJson::from);
        json
    }

    /// The entry of a file holds only the diagnostics that are `assigned` to it, and names
    /// the imports that have errors.
    fn in_project(
        file: &'a FileFindings,
        details: Option<VerifyDetails>,
        assigned: &[&'a Diagnostic],
    ) -> Self {
        let FileFindings { names, report, .. } = file;
        let mut json = Self::of_file(file, details, None);
        let convert = |diagnostic: &&'a Diagnostic| DiagnosticJson::new(names, diagnostic);
        json.diagnostics = assigned.iter().filter(|it| it.is_error()).map(convert).collect();
        json.warnings = Some(assigned.iter().filter(|it| !it.is_error()).map(convert).collect());
        let places = report.errors().flat_map(|error| &error.location);
        let imports = places.filter(|at| names.is_import(at));
        json.failed_imports = imports.map(|at| names.file(at)).collect();
        json
    }
}

/// The report on several files, or on a folder.
#[derive(Serialize)]
pub struct ProjectJson<'a> {
    ok: bool,
    files: Vec<ReportJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOutJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    modules: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<StatsJson>,
}

impl<'a> ProjectJson<'a> {
    /// `details` is `None` if the files were only checked.
    pub fn new(findings: &'a Findings, details: Option<VerifyDetails>) -> Self {
        let files = findings.files.iter().zip(findings.assign_to_files(|_, _| true));
        let files = files.map(|(file, assigned)| ReportJson::in_project(file, details, &assigned));
        Self {
            ok: findings.is_ok(),
            files: files.collect(),
            left_out: findings.left_out.iter().map(LeftOutJson::new).collect(),
            modules: findings.modules,
            stats: findings.stats.map(StatsJson::from),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct LeftOutJson<'a> {
    path: Cow<'a, str>,
    reason: &'a str,
}

impl<'a> LeftOutJson<'a> {
    pub(crate) fn new(left_out: &'a LeftOut) -> Self {
        Self { path: left_out.path.to_string_lossy(), reason: left_out.reason.as_str() }
    }
}

/// What was solved, and what was replayed from the cache.
#[derive(Serialize)]
pub struct StatsJson {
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
    fn new(names: &'a FileNames, obligation: &'a Obligation) -> Self {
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
    references: Vec<ReferenceJson<'a>>,
}

#[derive(Serialize)]
struct ReferenceJson<'a> {
    slot: &'a str,
    line: u32,
    column: u32,
    binding: &'a str,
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
        let references = environment.references.iter().map(|reference| ReferenceJson {
            slot: reference.location.text(),
            line: reference.location.start.line,
            column: reference.location.start.column,
            binding: &reference.binding,
        });
        Self {
            function: &environment.function,
            slots: slots.collect(),
            references: references.collect(),
        }
    }
}
