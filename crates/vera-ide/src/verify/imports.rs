//! Verifies the modules that a program imports, since its proofs rest on their contracts.
//!
//! What a module's own subjects have to report is found once, however many programs reach it. Only
//! a generic function is judged again for each program, because its verdicts depend on the types
//! at which that program uses it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{Db as _, Module, imported_modules};
use vera_verify::{Status, Subject, own_subjects};

use super::{diagnostics_of, is_quiet, map_subjects};
use crate::db::Database;
use crate::revision_memo::RevisionMemo;
use crate::{Cancelled, Diagnostic, Snapshot};

/// For each imported module, its subjects that are not simply proved.
pub(crate) type KnownFindings = RevisionMemo<FxHashMap<Module, Arc<[Finding]>>>;

/// A subject that leaves a check open, fails one, or rests on an `assume`.
pub(crate) struct Finding {
    subject: Subject,
    /// `None` for a generic function.
    diagnostics: Option<Vec<Diagnostic>>,
}

impl Snapshot {
    /// How many files [`Snapshot::verify`] covers for all of `paths` together: those files, and
    /// what they import unless that is trusted. A file that several of them reach counts once.
    pub fn count_modules(&self, paths: &[impl AsRef<Path>]) -> Result<usize, Cancelled> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        let count = self.run(|db| {
            let mut seen = FxHashSet::default();
            let mut files = FxHashSet::default();
            for path in &paths {
                let entry = db.entry_module(db.file(path));
                let imports = unseen_imports(db, entry, &mut seen);
                files.extend(imports.iter().chain([&entry]).map(|module| module.file(db)));
            }
            files.len()
        })?;
        Ok(count.unwrap_or(paths.len()))
    }
}

/// The imports that are verified with `entry`, each after those that it imports itself. There are
/// none if imports are trusted, or if `only` one function is verified.
pub(crate) fn modules(db: &Database, entry: Module, only: Option<&str>) -> Vec<Module> {
    match only {
        Some(_) => Vec::new(),
        None => unseen_imports(db, entry, &mut FxHashSet::default()),
    }
}

/// Those of the [`modules`] of `entry` that are not yet in `seen`, to which they are added.
pub(crate) fn unseen_imports(
    db: &Database,
    entry: Module,
    seen: &mut FxHashSet<Module>,
) -> Vec<Module> {
    let mut found = Vec::new();
    if db.trusts_imports() || !seen.insert(entry) {
        return found;
    }
    // `vera_hir::transitive_imports` would keep a list of this length for every file of a project.
    let mut path = vec![(entry, imported_modules(db, entry).iter().flatten())];
    while let Some((module, unfollowed)) = path.last_mut() {
        let Some(&imported) = unfollowed.next() else {
            found.extend((*module != entry).then_some(*module));
            path.pop();
            continue;
        };
        if seen.insert(imported) {
            path.push((imported, imported_modules(db, imported).iter().flatten()));
        }
    }
    found
}

/// The errors and warnings of `imports`, other than those of the subjects of `entry` itself.
pub(crate) fn diagnostics(db: &Database, entry: Module, imports: &[Module]) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    let mut generics = Vec::new();
    for_each_finding(db, entry, imports, |finding| match &finding.diagnostics {
        Some(diagnostics) => all.extend_from_slice(diagnostics),
        None => generics.push(finding.subject),
    });
    for found in map_subjects(db, &generics, |db, &subject| diagnostics_of(db, entry, subject)) {
        all.extend(found.unwrap_or_else(|panic| vec![Diagnostic::internal(&panic)]));
    }
    all
}

/// The errors of one imported subject. An editor shows an import's warnings only in its own file.
pub(crate) fn errors(db: &Database, entry: Module, subject: Subject) -> Vec<Diagnostic> {
    let report = vera_verify::report(db, entry, subject);
    let is_allowed = |status: &Status| matches!(status, Status::Verified | Status::Deferred(_));
    if report.contradiction.is_none() && report.verdicts.iter().all(|it| is_allowed(&it.status)) {
        return Vec::new();
    }
    diagnostics_of(db, entry, subject).into_iter().filter(Diagnostic::is_error).collect()
}

/// The subjects of `imports` that may not be simply proved, other than those of `entry` itself.
pub(super) fn open_subjects(db: &Database, entry: Module, imports: &[Module]) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for_each_finding(db, entry, imports, |finding| subjects.push(finding.subject));
    subjects
}

fn for_each_finding(db: &Database, entry: Module, imports: &[Module], visit: impl FnMut(&Finding)) {
    if imports.is_empty() {
        return;
    }
    let unverified: Vec<Module> = db.findings.with(db, |known| {
        imports.iter().copied().filter(|module| !known.contains_key(module)).collect()
    });
    let verified = verify_modules(db, entry, &unverified);
    let findings: Vec<Arc<[Finding]>> = db.findings.with(db, |known| {
        known.extend(verified);
        let all = imports.iter().filter_map(|module| known.get(module));
        all.filter(|findings| !findings.is_empty()).cloned().collect()
    });
    // A generic function that the entry instantiates is among the entry's own subjects.
    let own: FxHashSet<&Subject> = vera_verify::subjects(db, entry).iter().collect();
    let findings = findings.iter().flat_map(|findings| findings.iter());
    findings.filter(|finding| !own.contains(&finding.subject)).for_each(visit);
}

/// The subjects of all the modules share the threads, since most modules have few.
fn verify_modules(
    db: &Database,
    entry: Module,
    modules: &[Module],
) -> impl Iterator<Item = (Module, Arc<[Finding]>)> + use<> {
    let mut subjects = Vec::new();
    let mut findings: FxHashMap<Module, Vec<Finding>> = FxHashMap::default();
    for &module in modules {
        findings.insert(module, Vec::new());
        subjects.extend(own_subjects(db, module).into_iter().map(|subject| (module, subject)));
    }
    let results = map_subjects(db, &subjects, |db, &(_, subject)| finding(db, entry, subject));
    for ((module, subject), result) in subjects.into_iter().zip(results) {
        let finding = result.unwrap_or_else(|panic| {
            Some(Finding { subject, diagnostics: Some(vec![Diagnostic::internal(&panic)]) })
        });
        findings.entry(module).or_default().extend(finding);
    }
    findings.into_iter().map(|(module, findings)| (module, findings.into()))
}

/// The same for every `entry` that reaches the subject.
fn finding(db: &Database, entry: Module, subject: Subject) -> Option<Finding> {
    if is_quiet(vera_verify::general_report(db, subject)) {
        return None;
    }
    let function = subject.function(db);
    let is_generic = function.is_some_and(|function| vera_verify::is_generic(db, function));
    let diagnostics = (!is_generic).then(|| diagnostics_of(db, entry, subject));
    Some(Finding { subject, diagnostics })
}
