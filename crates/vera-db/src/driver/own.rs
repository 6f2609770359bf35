//! The part of a report that concerns the file's own subjects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use vera_diagnostics::verify::{denied, locate_report};
use vera_diagnostics::{Diagnostic, Obligation, Policy, Report, Status, Verification};
use vera_hir::{Db as _, Module, imported_modules};
use vera_verify::Subject;

use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::import_order::ImportOrder;
use crate::progress::map_subjects;
use crate::results::batches::Request;
use crate::results::{self, Record, Recording, Role, Verified};
use crate::snapshot::DbSnapshot;

/// The findings on some subjects, located and in order.
#[derive(Default)]
pub(super) struct OwnFindings {
    obligations: Vec<Obligation>,
    /// Those of the obligations that are only counted.
    unlisted: Vec<Status>,
    diagnostics: Vec<Diagnostic>,
    /// An error for each obligation that the policy denies.
    pub(super) denied: Vec<Diagnostic>,
}

impl OwnFindings {
    /// Verifies `subjects` in the program that starts at `module`.
    pub(super) fn of_subjects(
        db: &Database,
        module: Module,
        subjects: &[Subject],
        policy: &Policy,
    ) -> Self {
        let mut all = Self::default();
        for found in Self::of_each(db, module, subjects, policy) {
            all.append(found);
        }
        all
    }

    /// Those of all the subjects of `module`, whose result is `record`.
    pub(super) fn of_record(
        db: &Database,
        module: Module,
        record: &Record<Verified>,
        policy: &Policy,
    ) -> Self {
        let subjects = &record.result.subjects;
        let open = subjects.iter().filter_map(|subject| match &subject.role {
            Role::OpenImport(generic) => {
                Some(Subject::of_function(db, generic.function(db, module)))
            }
            Role::Own | Role::OpenGeneric(_) | Role::ProvedImport(_) => None,
        });
        let mut open = Self::of_each(db, module, &Vec::from_iter(open), policy).into_iter();
        let is_listed = !db.snapshot.run.omits_obligations;
        let locate = if is_listed { Some(record.locator(db, module)) } else { None };

        let mut all = Self::default();
        for subject in subjects {
            if let Role::OpenImport(_) = subject.role {
                all.append(open.next().unwrap_or_default());
                continue;
            }
            all.diagnostics.extend(subject.diagnostics.iter().map(|found| found.restore(db)));
            all.denied.extend(subject.denied.iter().map(|found| found.restore(db)));
            let Some(locate) = &locate else {
                all.unlisted.extend(subject.obligations.iter().map(|it| it.status()));
                continue;
            };
            for obligation in locate(subject) {
                match obligation {
                    Ok(obligation) => all.obligations.push(obligation),
                    Err(error) => all.diagnostics.push(*error),
                }
            }
        }
        all
    }

    /// The counts and obligations, and the diagnostics other than `denied`.
    pub(super) fn take_verification(&mut self) -> (Verification, Vec<Diagnostic>) {
        let obligations = std::mem::take(&mut self.obligations);
        let mut verification = Verification::new(obligations, &self.diagnostics);
        self.unlisted.drain(..).for_each(|status| verification.count_unlisted(status));
        (verification, std::mem::take(&mut self.diagnostics))
    }

    fn of_each(db: &Database, module: Module, subjects: &[Subject], policy: &Policy) -> Vec<Self> {
        let results = map_subjects(db, subjects, |db, &subject| {
            let (obligations, diagnostics) = locate_report(db, module, subject);
            let denied = denied(db, module, subject, policy);
            Self { obligations, diagnostics, denied, unlisted: Vec::new() }
        });
        let failed = |error| Self { diagnostics: vec![error], ..Self::default() };
        results
            .into_iter()
            .map(|it| it.unwrap_or_else(|panic| failed(panic.diagnostic())))
            .collect()
    }

    fn append(&mut self, mut other: Self) {
        self.obligations.append(&mut other.obligations);
        self.diagnostics.append(&mut other.diagnostics);
        self.denied.append(&mut other.denied);
    }
}

/// What the verifier finds in a file's own subjects. Two of them, from two versions of a project, are
/// equal only if the reports have the same errors and obligations, and the public contracts mean the
/// same.
pub struct OwnResult {
    record: Arc<Record<Verified>>,
    quoted_code: Vec<Option<String>>,
}

impl PartialEq for OwnResult {
    fn eq(&self, other: &Self) -> bool {
        self.record.result == other.record.result && self.quoted_code == other.quoted_code
    }
}

impl OwnResult {
    pub fn count_obligations(&self) -> usize {
        self.record.result.subjects.iter().map(|subject| subject.obligations.len()).sum()
    }

    /// The report on the file at `path`, without the checker's warnings and without its imports.
    /// `snapshot` must hold the files from which this result came.
    pub fn report(&self, snapshot: &DbSnapshot, path: &Path) -> Result<Report, Cancelled> {
        snapshot.report(path, |db, module| {
            let mut findings = OwnFindings::of_record(db, module, &self.record, &Policy::default());
            let (verification, diagnostics) = findings.take_verification();
            Report::verified(diagnostics, verification)
        })
    }
}

/// The result of each of `paths`, from its record if that holds. It waits for no slow proof.
///
/// A file has none if its program has a type error, if it is being edited, or if its result would
/// take long to find or might differ on another run. Nor has it one if it reaches a file that is
/// another module as the start of a program, since no other file's result covers that import.
pub fn own_results(
    snapshot: &DbSnapshot,
    paths: &[PathBuf],
) -> Result<Vec<Option<OwnResult>>, Cancelled> {
    let results = snapshot.run(|db| {
        let (db, policy) = (&db.impatient(), &Policy::default());
        let entries = Vec::from_iter(paths.iter().map(|path| db.entry_module(db.file(path))));
        let mut order = ImportOrder::default();
        let mut wanted = FxHashSet::default();
        for &entry in entries.iter().filter(|entry| !db.is_being_edited(entry.file(db))) {
            order.add(db, entry);
            wanted.insert(entry);
        }
        let covered = covered_by_own_results(db, order.modules());
        wanted.retain(|module| covered.contains(module));
        let verifies = |module| wanted.contains(&module);
        Request { verifies: &verifies, ..Request::to_verify(order.modules(), policy) }.run(db);

        let well_typed = results::well_typed(db, order.modules());
        let is_verified = |module: &&Module| verifies(**module) && well_typed.contains(module);
        let modules = entries.iter().filter(is_verified).map(|&it| (it, Recording::Always));
        let mut records = results::verified(db, &Vec::from_iter(modules), policy).into_iter();
        let result = |entry: &Module| {
            let record = if is_verified(&entry) { records.next()?? } else { return None };
            let is_open = |role: &Role| matches!(role, Role::OpenImport(_));
            if !record.is_kept() || record.result.subjects.iter().any(|it| is_open(&it.role)) {
                return None;
            }
            Some(OwnResult { quoted_code: record.quoted_code(db, *entry), record })
        };
        entries.iter().map(result).collect()
    })?;
    // The caller then verifies each file in the usual way, which reports the bug.
    Ok(results.unwrap_or_else(|_| paths.iter().map(|_| None).collect()))
}

/// The report on the own subjects of each of `modules`, which waits for every proof. They must be
/// well typed, as must their imports. Must not be called from a query.
pub fn own_reports(db: &Database, modules: &[Module]) -> Vec<Report> {
    let policy = &Policy::default();
    let mut order = ImportOrder::default();
    modules.iter().for_each(|&module| _ = order.add(db, module));
    let wanted: FxHashSet<Module> = modules.iter().copied().collect();
    let verifies = |module| wanted.contains(&module);
    Request { verifies: &verifies, ..Request::to_verify(order.modules(), policy) }.run(db);

    let recorded = Vec::from_iter(modules.iter().map(|&it| (it, Recording::ForTheStore)));
    let records = results::verified_blocking(db, &recorded, policy);
    let report = |(&module, record): (&Module, &Arc<Record<Verified>>)| {
        let mut findings = OwnFindings::of_record(db, module, record, policy);
        let (verification, diagnostics) = findings.take_verification();
        Report::verified(diagnostics, verification)
    };
    modules.iter().zip(&records).map(report).collect()
}

/// Those of `modules` that are the same module as the start of a program, as is all that they
/// reach. Each must come after its imports.
fn covered_by_own_results(db: &Database, modules: &[Module]) -> FxHashSet<Module> {
    let mut covered = FxHashSet::default();
    for &module in modules {
        let mut imports = imported_modules(db, module).iter().flatten();
        if imports.all(|it| covered.contains(it)) && db.entry_module(module.file(db)) == module {
            covered.insert(module);
        }
    }
    covered
}
