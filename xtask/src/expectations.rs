//! Inline expectations: trailing comments such as `-- error: E121` or `-- violated: div_zero`.
//!
//! Each annotation must be met by a finding of its own on its line. Each finding must be annotated,
//! except a proof, an overflow check left to run time, and the diagnostic of an obligation, for
//! which the obligation's annotation stands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vera_ide::{Diagnostic, Location, Obligation, ObligationKind, Report, Status};

use crate::Mismatch;

const HEADS: &[&str] =
    &["error", "warning", "verified", "violated", "tier3", "tier3_unguarded", "timeout"];

/// A line number and an annotation's text.
type Key = (u32, String);

/// How many times each annotation is written.
pub(crate) type Expected = BTreeMap<Key, usize>;

pub(crate) fn parse(text: &str) -> Expected {
    let mut expected = Expected::new();
    let lines = text.split("\r\n").flat_map(|part| part.split(['\n', '\r']));
    for (number, line) in (1..).zip(lines) {
        let Some((_, comment)) = line.rsplit_once("-- ") else { continue };
        for (head, rest) in comment.split(';').filter_map(|part| part.trim().split_once(':')) {
            if HEADS.contains(&head) {
                let value = rest.split_whitespace().next().unwrap_or_default();
                *expected.entry((number, format!("{head}: {value}"))).or_default() += 1;
            }
        }
    }
    expected
}

/// What was found in each file, by any program that reaches it.
#[derive(Default)]
pub(crate) struct Findings(BTreeMap<PathBuf, BTreeMap<Key, Found>>);

#[derive(Clone, Default)]
struct Found {
    count: usize,
    /// How many of them need an annotation.
    required: usize,
    description: String,
}

impl Findings {
    pub(crate) fn of(program: &Path, report: &Report) -> Findings {
        let mut findings = Findings(BTreeMap::from([(program.to_owned(), BTreeMap::new())]));
        findings.add(program, report);
        findings
    }

    /// The annotations that these findings meet, in each file that has a finding.
    pub(crate) fn annotated(&self) -> BTreeMap<PathBuf, Expected> {
        let met = |(file, found): (&PathBuf, &BTreeMap<Key, Found>)| {
            let mut expected = parse(&std::fs::read_to_string(file).unwrap_or_default());
            expected.retain(|key, _| found.contains_key(key));
            (file.clone(), expected)
        };
        self.0.iter().map(met).collect()
    }

    pub(crate) fn add(&mut self, program: &Path, report: &Report) {
        let mut found = BTreeMap::<(PathBuf, Key), Found>::new();
        let mut add = |at: Option<&Location>, label, required: bool, description: &str| {
            let (file, line) = at.map_or((program, 0), |at| (&at.file, at.start.line));
            let entry = found.entry((file.to_owned(), (line, label))).or_default();
            entry.count += 1;
            entry.required += usize::from(required);
            description.clone_into(&mut entry.description);
        };

        let mut unpaired = Vec::new();
        for obligation in report.verification.iter().flat_map(|it| &it.obligations) {
            let Obligation { kind, status, .. } = *obligation;
            let is_routine = status == Status::Verified
                || (status, kind) == (Status::Tier3, ObligationKind::IntOverflow);
            let label = format!("{}: {}", status.as_str(), kind.as_str());
            add(Some(&obligation.location), label, !is_routine, &obligation.description);
            if !is_routine {
                unpaired.push(obligation);
            }
        }
        for diagnostic in &report.diagnostics {
            let owner = unpaired.iter().position(|obligation| explains(diagnostic, obligation));
            if let Some(owner) = owner {
                unpaired.remove(owner);
            }
            // Many programs here leave a binding unread on purpose.
            let required = owner.is_none() && diagnostic.code != Some("W006");
            let code = diagnostic.code.unwrap_or("none");
            let label = format!("{}: {code}", diagnostic.severity.as_str());
            add(diagnostic.location.as_ref(), label, required, &diagnostic.description);
        }

        // A module is reported again by each importer, which must not multiply its findings.
        for ((file, key), new) in found {
            let known = self.0.entry(file).or_default().entry(key).or_insert_with(|| new.clone());
            known.count = known.count.max(new.count);
            known.required = known.required.max(new.required);
        }
    }

    pub(crate) fn compare(&self, file: &Path, expected: &Expected) -> Vec<Mismatch> {
        let nothing = BTreeMap::new();
        let findings = self.0.get(file).unwrap_or(&nothing);
        let mut mismatches = Vec::new();
        for (key @ (line, label), &written) in expected {
            let found = findings.get(key).map_or(0, |found| found.count);
            let missing = Mismatch::new(file, *line, &format!("missing `{label}`"));
            mismatches.extend(std::iter::repeat_n(missing, written.saturating_sub(found)));
        }
        for (key @ (line, label), found) in findings {
            let surplus = found.required.saturating_sub(expected.get(key).copied().unwrap_or(0));
            let about = found.description.lines().next().unwrap_or_default();
            let unexpected = Mismatch::new(file, *line, &format!("unexpected `{label}`: {about}"));
            mismatches.extend(std::iter::repeat_n(unexpected, surplus));
        }
        mismatches
    }
}

fn explains(diagnostic: &Diagnostic, obligation: &Obligation) -> bool {
    let code = match (obligation.status, obligation.kind) {
        // As in the reference, this obligation does not carry its diagnostic's code.
        (Status::Violated, ObligationKind::Ensures) => Some("E500"),
        (Status::Violated | Status::Tier3 | Status::Timeout, _) => obligation.code,
        _ => None,
    };
    let is_there = |at: &Location| {
        (&at.file, at.start.line) == (&obligation.location.file, obligation.location.start.line)
    };
    code.is_some() && diagnostic.code == code && diagnostic.location.as_ref().is_some_and(is_there)
}
