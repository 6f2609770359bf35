//! The short form of a report, which lists only what there is to mend.

use serde::Serialize;
use vera_ide::{Analysis, Diagnostic, Status};

use crate::check::{LeftOutJson, StatsJson};
use crate::diagnostic::DiagnosticJson;
use crate::findings::Findings;
use crate::names::FileNames;

/// The findings of a run, and its totals. It lists no obligation, and no file without a finding.
#[derive(Serialize)]
pub struct ShortJson<'a> {
    ok: bool,
    files: Vec<FileJson<'a>>,
    summary: SummaryJson,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOutJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    modules: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<StatsJson>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    ok: bool,
    file: &'a str,
    diagnostics: Vec<DiagnosticJson<'a>>,
    warnings: Vec<DiagnosticJson<'a>>,
}

#[derive(Serialize)]
struct SummaryJson {
    files: usize,
    failed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    tier1_verified: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tier3_runtime: Option<usize>,
}

impl<'a> ShortJson<'a> {
    pub fn new(findings: &'a Findings) -> Self {
        let reports = || findings.files.iter().map(|file| &file.report);
        let verified = || reports().flat_map(|report| &report.verification);
        let files = findings.files.iter().zip(findings.assign_to_files(|_, _| true));
        let files = files
            .filter_map(|(file, found)| FileJson::new(&file.names, file.report.is_ok(), &found));
        Self {
            ok: findings.is_ok(),
            files: files.collect(),
            summary: SummaryJson {
                files: findings.files.len(),
                failed: reports().filter(|report| !report.is_ok()).count(),
                tier1_verified: verified().map(|it| it.tier1_verified()).reduce(|sum, it| sum + it),
                tier3_runtime: verified().map(|it| it.tier3_runtime()).reduce(|sum, it| sum + it),
            },
            left_out: findings.left_out.iter().map(LeftOutJson::new).collect(),
            modules: findings.modules,
            stats: findings.stats.map(StatsJson::from),
        }
    }

    /// The same for one file that was verified as in an editor.
    pub fn of_analysis(names: &'a FileNames, analysis: &'a Analysis) -> Self {
        let ok = !analysis.diagnostics.iter().any(Diagnostic::is_error);
        let count = |status| analysis.functions.iter().map(|it| it.count(status)).sum::<usize>();
        Self {
            ok,
            files: Vec::from_iter(FileJson::new(names, ok, &Vec::from_iter(&analysis.diagnostics))),
            summary: SummaryJson {
                files: 1,
                failed: usize::from(!ok),
                tier1_verified: Some(count(Status::Verified)),
                tier3_runtime: Some(count(Status::Tier3) + count(Status::Timeout)),
            },
            left_out: Vec::new(),
            modules: None,
            stats: None,
        }
    }
}

impl<'a> FileJson<'a> {
    /// `None` if there is nothing to say.
    fn new(names: &'a FileNames, ok: bool, found: &[&'a Diagnostic]) -> Option<Self> {
        if found.is_empty() {
            return None;
        }
        let convert = |diagnostic: &&'a Diagnostic| DiagnosticJson::new(names, diagnostic).brief();
        Some(Self {
            ok,
            file: &names.argument,
            diagnostics: found.iter().filter(|it| it.is_error()).map(convert).collect(),
            warnings: found.iter().filter(|it| !it.is_error()).map(convert).collect(),
        })
    }
}
