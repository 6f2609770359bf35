//! Verifies the modules that a program imports, since its proofs rest on their contracts.
//!
//! What a module's own subjects have to report is found once, however many programs reach it. A
//! generic function is the exception: its verdicts depend on the types at which a program uses it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_diagnostics::verify::{denied, deny_assumptions, diagnostics_of};
use vera_diagnostics::{Diagnostic, Policy};
use vera_hir::{Db as _, FunctionName, Module, imported_modules};
use vera_verify::{ProofStatus, Subject};

use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::progress::map_subjects;
use crate::results::{self, Recording, Role, Verified};
use crate::run;
use crate::snapshot::DbSnapshot;
use crate::snapshot_state::{KnownFindings, ModuleFindings};
use crate::sync::lock;

/// How many files verification covers for all of `paths` together.
pub fn count_modules(
    snapshot: &DbSnapshot,
    paths: &[impl AsRef<Path>],
) -> Result<usize, Cancelled> {
    let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    let count = snapshot.run(|db| {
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

/// The imports of `entry` that are not yet in `seen`, to which they are added. Each comes after
/// those that it imports itself. There are none if imports are trusted.
pub(super) fn unseen_imports(
    db: &Database,
    entry: Module,
    seen: &mut FxHashSet<Module>,
) -> Vec<Module> {
    let mut found = Vec::new();
    if db.trusts_imports() || seen.contains(&entry) {
        return found;
    }
    seen.insert(entry);
    // `vera_hir::transitive_imports` would keep a list of this length for every file of a project.
    let mut path = vec![(entry, imported_modules(db, entry).iter().flatten())];
    while let Some((module, unfollowed)) = path.last_mut() {
        let Some(&imported) = unfollowed.next() else {
            if *module != entry {
                found.push(*module);
            }
            path.pop();
            continue;
        };
        if !seen.contains(&imported) {
            seen.insert(imported);
            path.push((imported, imported_modules(db, imported).iter().flatten()));
        }
    }
    found
}

/// The errors and warnings of `imports`, other than those of the subjects of `entry` itself.
pub(super) fn diagnostics(
    db: &Database,
    entry: Module,
    imports: &[Module],
    policy: &Policy,
) -> Vec<Diagnostic> {
    if imports.is_empty() {
        return Vec::new();
    }
    let findings = findings_of(db, imports, policy);
    let mut all = Vec::new();
    let mut reported_elsewhere = FxHashSet::default();
    for (&module, found) in imports.iter().zip(&findings) {
        let has_findings = !found.diagnostics.is_empty()
            || !found.open_generics.is_empty()
            || !found.used_generics.is_empty();
        if has_findings && found.has_own_report {
            reported_elsewhere.insert(module);
        }
    }
    let mut add = |program: Module, diagnostics: &[Diagnostic]| {
        if reported_elsewhere.contains(&program) {
            all.extend(diagnostics.iter().find(|it| it.is_error()).cloned());
        } else {
            all.extend_from_slice(diagnostics);
        }
    };
    for (&module, found) in imports.iter().zip(&findings) {
        add(module, &found.diagnostics);
    }
    let generics = open_generics(db, entry, imports, &findings, policy);
    for (&(program, _), found) in
        generics.iter().zip(diagnostics_of_generics(db, &generics, policy))
    {
        add(program, &found);
    }
    all
}

/// The errors of one imported subject. An editor shows an import's warnings only in its own file.
pub(super) fn errors(db: &Database, entry: Module, subject: Subject) -> Vec<Diagnostic> {
    let report = vera_verify::report(db, entry, subject);
    let is_allowed =
        |status: &ProofStatus| matches!(status, ProofStatus::Verified | ProofStatus::Deferred(_));
    if report.contradiction.is_none() && report.verdicts.iter().all(|it| is_allowed(&it.status)) {
        return Vec::new();
    }
    diagnostics_of(db, entry, subject).into_iter().filter(Diagnostic::is_error).collect()
}

/// The findings of each of `modules`.
fn findings_of(db: &Database, modules: &[Module], policy: &Policy) -> Vec<Arc<ModuleFindings>> {
    let unverified: Vec<Module> = with_known(db, policy, |known| {
        modules.iter().copied().filter(|module| !known.modules.contains_key(module)).collect()
    });
    let wanted = Vec::from_iter(unverified.iter().map(|&module| (module, Recording::Always)));
    let records = results::verified_blocking(db, &wanted, policy);
    let mut found = Vec::new();
    for (module, record) in unverified.into_iter().zip(records) {
        found.push((module, Arc::new(for_importers(db, module, &record.result, policy))));
    }
    with_known(db, policy, |known| {
        known.modules.extend(found);
        modules.iter().map(|module| Arc::clone(&known.modules[module])).collect()
    })
}

/// The part of a module's result that holds in every program.
fn for_importers(
    db: &Database,
    module: Module,
    result: &Verified,
    policy: &Policy,
) -> ModuleFindings {
    let has_own_report = run::has_own_report(db, module);
    let mut findings = ModuleFindings { has_own_report, ..ModuleFindings::default() };
    for subject in &result.subjects {
        match &subject.role {
            Role::Own => {
                let stored = subject.diagnostics.iter().chain(&subject.denied);
                findings.diagnostics.extend(stored.map(|found| found.restore(db)));
            }
            Role::OpenGeneric(name) => {
                findings.open_generics.push(Subject::of_function(db, name.in_module(db, module)));
            }
            Role::ProvedImport(generic) | Role::OpenImport(generic) => {
                findings.used_generics.push(Subject::of_function(db, generic.function(db, module)));
            }
        }
    }
    deny_assumptions(&mut findings.diagnostics, policy);
    findings
}

/// The open generic functions of `imports` that are not subjects of `entry`, each with a module
/// whose program has all its instances. Where that need not be `entry`, other entries share it.
fn open_generics(
    db: &Database,
    entry: Module,
    imports: &[Module],
    findings: &[Arc<ModuleFindings>],
    policy: &Policy,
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
    let of_entry = findings_of(db, &[entry], policy);
    let own: FxHashSet<&Subject> = of_entry.iter().flat_map(|it| &it.used_generics).collect();
    let mut open = Vec::new();
    for (&home, found) in imports.iter().zip(findings) {
        for generic in found.open_generics.iter().filter(|generic| !own.contains(generic)) {
            open.push((programs.get(generic).copied().unwrap_or(home), *generic));
        }
    }
    open
}

/// The diagnostics of each of `generics`.
fn diagnostics_of_generics(
    db: &Database,
    generics: &[(Module, Subject)],
    policy: &Policy,
) -> Vec<Arc<[Diagnostic]>> {
    let unverified: Vec<(Module, Subject)> = with_known(db, policy, |known| {
        generics.iter().copied().filter(|key| !known.generics.contains_key(key)).collect()
    });
    let results = map_subjects(db, &unverified, |db, &(program, subject)| {
        let recorded = recorded_at_home(db, program, subject, policy);
        let mut diagnostics = recorded.unwrap_or_else(|| {
            let mut found = diagnostics_of(db, program, subject);
            found.extend(denied(db, program, subject, policy));
            found
        });
        deny_assumptions(&mut diagnostics, policy);
        diagnostics
    });
    with_known(db, policy, |known| {
        for (key, result) in unverified.into_iter().zip(results) {
            let found = result.unwrap_or_else(|panic| vec![panic.diagnostic()]);
            known.generics.insert(key, found.into());
        }
        generics.iter().map(|key| Arc::clone(&known.generics[key])).collect()
    })
}

/// The diagnostics of an open generic function, if `program` is the module that declares it.
fn recorded_at_home(
    db: &Database,
    program: Module,
    generic: Subject,
    policy: &Policy,
) -> Option<Vec<Diagnostic>> {
    let function = generic.function(db).filter(|function| function.module(db) == program)?;
    let role = Role::OpenGeneric(FunctionName::of(db, function));
    let record = results::recall_verified(db, program, policy)?;
    let subject = record.result.subjects.iter().find(|subject| subject.role == role)?;
    Some(subject.diagnostics.iter().chain(&subject.denied).map(|it| it.restore(db)).collect())
}

fn with_known<R>(
    db: &Database,
    policy: &Policy,
    access: impl FnOnce(&mut KnownFindings) -> R,
) -> R {
    access(lock(&db.snapshot.findings).entry(policy.clone()).or_default())
}
