//! Verifies the modules that a program imports, since its proofs rest on their contracts.
//!
//! What a module's own subjects have to report is found once, however many programs reach it. A
//! generic function is the exception: its verdicts depend on the types at which a program uses it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{Db as _, Module, imported_modules};
use vera_verify::{ProofStatus, Subject, own_subjects};

use super::{diagnostics_of, is_quiet, map_subjects, strict};
use crate::db::Database;
use crate::revision_memo::RevisionMemo;
use crate::{Cancelled, Diagnostic, Policy, Snapshot};

/// The files of a run, each of which gets a report of its own.
pub(crate) type NamedFiles = FxHashSet<PathBuf>;

pub(crate) type KnownFindings = RevisionMemo<FxHashMap<Policy, Known>>;

/// What has been found under one policy.
#[derive(Default)]
pub(crate) struct Known {
    modules: FxHashMap<Module, Arc<Findings>>,
    /// For a generic function, in the program that starts at a module.
    generics: FxHashMap<(Module, Subject), Arc<[Diagnostic]>>,
}

/// What one module has to report to any importer.
#[derive(Default)]
struct Findings {
    /// Those of the subjects that are not generic functions.
    diagnostics: Vec<Diagnostic>,
    /// Its generic functions that are not simply proved for every type.
    open_generics: Vec<Subject>,
    /// The generic functions of other modules that it instantiates.
    used_generics: Vec<Subject>,
    /// Whether its file is this very module when a program starts there.
    is_own_entry: bool,
}

impl Snapshot {
    /// The same snapshot, for a run that verifies each of `paths` and shows all their reports.
    ///
    /// Where one of them imports another, the importer's report leaves the verifier's findings to
    /// the import's own. It keeps only the first error, so it still fails. Without this, the reports
    /// of a project grow with the square of its size.
    pub fn for_run(&self, paths: &[impl AsRef<Path>]) -> Result<Self, Cancelled> {
        let named = paths.iter().map(|path| self.normalize(path)).collect::<Result<_, _>>()?;
        Ok(self.with_named_files(named))
    }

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
pub(crate) fn diagnostics(
    db: &Database,
    entry: Module,
    imports: &[Module],
    policy: &Policy,
    named: &NamedFiles,
) -> Vec<Diagnostic> {
    let findings = findings_of(db, imports, policy);
    let mut all = Vec::new();
    let mut reported_elsewhere = FxHashSet::default();
    for (&module, found) in imports.iter().zip(&findings) {
        let has_findings = !found.diagnostics.is_empty()
            || !found.open_generics.is_empty()
            || !found.used_generics.is_empty();
        if has_findings && found.is_own_entry && named.contains(module.file(db).path(db)) {
            reported_elsewhere.insert(module);
        }
    }
    let mut add =
        |program: Module, diagnostics: &[Diagnostic]| match reported_elsewhere.contains(&program) {
            true => all.extend(diagnostics.iter().find(|it| it.is_error()).cloned()),
            false => all.extend_from_slice(diagnostics),
        };
    for (&module, found) in imports.iter().zip(&findings) {
        add(module, &found.diagnostics);
    }
    let generics = open_generics(db, entry, imports, &findings);
    for (&(program, _), found) in generics.iter().zip(judge_generics(db, &generics, policy)) {
        add(program, &found);
    }
    all
}

/// The errors of one imported subject. An editor shows an import's warnings only in its own file.
pub(crate) fn errors(db: &Database, entry: Module, subject: Subject) -> Vec<Diagnostic> {
    let report = vera_verify::report(db, entry, subject);
    let is_allowed =
        |status: &ProofStatus| matches!(status, ProofStatus::Verified | ProofStatus::Deferred(_));
    if report.contradiction.is_none() && report.verdicts.iter().all(|it| is_allowed(&it.status)) {
        return Vec::new();
    }
    diagnostics_of(db, entry, subject).into_iter().filter(Diagnostic::is_error).collect()
}

/// The findings of each of `modules`.
fn findings_of(db: &Database, modules: &[Module], policy: &Policy) -> Vec<Arc<Findings>> {
    let unverified: Vec<Module> = with_known(db, policy, |known| {
        modules.iter().copied().filter(|module| !known.modules.contains_key(module)).collect()
    });
    let verified = verify_modules(db, &unverified, policy);
    with_known(db, policy, |known| {
        known.modules.extend(verified.into_iter().map(|(module, found)| (module, found.into())));
        modules.iter().map(|module| Arc::clone(&known.modules[module])).collect()
    })
}

/// The subjects of all the modules share the threads, since most modules have few.
fn verify_modules(
    db: &Database,
    modules: &[Module],
    policy: &Policy,
) -> FxHashMap<Module, Findings> {
    let mut subjects = Vec::new();
    let mut all = FxHashMap::default();
    for &module in modules {
        subjects.extend(own_subjects(db, module).into_iter().map(|subject| (module, subject)));
        let is_imported = |it: &Subject| it.function(db).is_some_and(|it| it.module(db) != module);
        let used_generics =
            vera_verify::subjects(db, module).iter().copied().filter(is_imported).collect();
        let is_own_entry = db.entry_module(module.file(db)) == module;
        all.insert(module, Findings { used_generics, is_own_entry, ..Findings::default() });
    }
    // `None` for a generic function that has to be judged in each program.
    let results = map_subjects(db, &subjects, |db, &(module, subject)| {
        if is_quiet(vera_verify::general_report(db, subject)) {
            return Some(Vec::new());
        }
        let is_generic = subject.function(db).is_some_and(|it| vera_verify::is_generic(db, it));
        (!is_generic).then(|| judge(db, module, subject, policy))
    });
    for ((module, subject), result) in subjects.into_iter().zip(results) {
        let findings = all.entry(module).or_default();
        match result {
            Ok(Some(diagnostics)) => findings.diagnostics.extend(diagnostics),
            Ok(None) => findings.open_generics.push(subject),
            Err(panic) => findings.diagnostics.push(Diagnostic::internal(&panic)),
        }
    }
    all
}

/// The open generic functions of `imports` that are not subjects of `entry`, each with a module
/// whose program has all its instances. Where that need not be `entry`, other entries share it.
fn open_generics(
    db: &Database,
    entry: Module,
    imports: &[Module],
    findings: &[Arc<Findings>],
) -> Vec<(Module, Subject)> {
    if findings.iter().all(|found| found.open_generics.is_empty()) {
        return Vec::new();
    }
    let mut programs: FxHashMap<Subject, Module> = FxHashMap::default();
    for (&user, found) in imports.iter().zip(findings) {
        for &generic in &found.used_generics {
            programs.entry(generic).and_modify(|program| *program = entry).or_insert(user);
        }
    }
    let own: FxHashSet<&Subject> = vera_verify::subjects(db, entry).iter().collect();
    let mut open = Vec::new();
    for (&home, found) in imports.iter().zip(findings) {
        for generic in found.open_generics.iter().filter(|generic| !own.contains(generic)) {
            open.push((programs.get(generic).copied().unwrap_or(home), *generic));
        }
    }
    open
}

/// The diagnostics of each of `generics`.
fn judge_generics(
    db: &Database,
    generics: &[(Module, Subject)],
    policy: &Policy,
) -> Vec<Arc<[Diagnostic]>> {
    let unjudged: Vec<(Module, Subject)> = with_known(db, policy, |known| {
        generics.iter().copied().filter(|key| !known.generics.contains_key(key)).collect()
    });
    let results =
        map_subjects(db, &unjudged, |db, &(program, subject)| judge(db, program, subject, policy));
    with_known(db, policy, |known| {
        for (key, result) in unjudged.into_iter().zip(results) {
            let found = result.unwrap_or_else(|panic| vec![Diagnostic::internal(&panic)]);
            known.generics.insert(key, found.into());
        }
        generics.iter().map(|key| Arc::clone(&known.generics[key])).collect()
    })
}

fn judge(db: &Database, program: Module, subject: Subject, policy: &Policy) -> Vec<Diagnostic> {
    let mut diagnostics = diagnostics_of(db, program, subject);
    if policy.denies_assumptions() {
        strict::deny_assumptions(&mut diagnostics);
    }
    diagnostics.extend(strict::denied(db, program, subject, policy));
    diagnostics
}

fn with_known<R>(db: &Database, policy: &Policy, access: impl FnOnce(&mut Known) -> R) -> R {
    db.findings.with(db, |all| access(all.entry(policy.clone()).or_default()))
}
