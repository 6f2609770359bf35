//! What the verifier finds in one module, leaving out its imports.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use vera_diagnostics::stored::{StoredDiagnostic, StoredPath, StoredRange, UnlocatedObligation};
use vera_diagnostics::verify::{denied, diagnostics_of, is_fully_proved, unlocated_obligation};
use vera_diagnostics::{Diagnostic, Location, Obligation, Policy, qualified_name, text_of};
use vera_hir::{File, Fingerprint, FunctionId, FunctionName, Module, NotedRead, Site};
use vera_verify::{Db as _, ProofStatus, Subject, SubjectReport, general_report};

use super::Recording;
use super::records::{Origin, Record, RecordKey};
use super::trace::{ForeignPlace, Trace, neighbour};
use crate::database::{Database, Db};
use crate::progress::map_subjects;
use crate::sync::lock;
use crate::threads::{Panic, parallel_map};

/// The findings on each of the module's subjects, in the program that starts at it.
#[derive(Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Verified {
    pub(crate) subjects: Vec<SubjectFindings>,
    /// Of its public contracts. It tells the gate which importers a change of a definition reaches.
    promises: Option<Fingerprint>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SubjectFindings {
    pub(crate) role: Role,
    pub(crate) function: Option<String>,
    pub(crate) obligations: Vec<UnlocatedObligation<Place>>,
    pub(crate) diagnostics: Vec<StoredDiagnostic>,
    /// An error for each obligation that the policy denies.
    pub(crate) denied: Vec<StoredDiagnostic>,
}

/// Whether a subject's findings hold in other programs too.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// They do.
    Own,
    /// A generic function that is not simply proved, so its findings depend on its instances.
    OpenGeneric(FunctionName),
    /// Another module's generic function, each of whose claims is proved for every type.
    ProvedImport(ImportedGeneric),
    /// Another module's open generic function. Its findings rest on every module that may use it,
    /// so they are left out, and are found when they are asked for.
    OpenImport(ImportedGeneric),
}

/// A generic function of another module.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ImportedGeneric {
    file: StoredPath,
    name: FunctionName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Place {
    Own(StoredRange),
    /// A position in the record's list of foreign places.
    Foreign(u32),
}

/// A result, with the sites of its foreign places.
#[derive(Clone, PartialEq, Eq)]
struct Gathered {
    result: Arc<Verified>,
    foreign_sites: Vec<(File, Site)>,
}

/// Recalls the result of each of `modules`, or computes it. They must be well typed.
///
/// `None` stands for a module with a slow proof, if `db` does not wait for those. Must not be called
/// from a query.
pub(crate) fn verified(
    db: &Database,
    modules: &[(Module, Recording)],
    policy: &Policy,
) -> Vec<Option<Arc<Record<Verified>>>> {
    let mut records = Vec::new();
    let mut missing = Vec::new();
    for &(module, recording) in modules {
        let record = recall_verified(db, module, policy);
        if record.is_none() {
            missing.push((module, recording));
        }
        records.push(record);
    }
    let gaps = records.iter_mut().zip(modules).filter(|(record, _)| record.is_none());
    for ((record, &(module, _)), computed) in gaps.zip(compute(db, &missing, policy)) {
        if let Some(computed) = &computed {
            remember(db, module, policy, computed);
        }
        *record = computed;
    }
    records
}

/// The same, for a handle that waits for every proof.
pub(crate) fn verified_blocking(
    db: &Database,
    modules: &[(Module, Recording)],
    policy: &Policy,
) -> Vec<Arc<Record<Verified>>> {
    // Only an interrupted speculation leaves a gap, which must not pass for a module without errors.
    let cancel = || std::panic::resume_unwind(Box::new(salsa::Cancelled::Local));
    verified(db, modules, policy).into_iter().map(|record| record.unwrap_or_else(cancel)).collect()
}

/// The result, if it is known without any proof. Must not be called from a query.
pub(crate) fn recall_verified(
    db: &Database,
    module: Module,
    policy: &Policy,
) -> Option<Arc<Record<Verified>>> {
    let known = lock(&db.snapshot.verified).get(policy).and_then(|all| all.get(&module).cloned());
    if known.is_some() {
        return known;
    }
    let record = recall(db, module, policy)?;
    remember(db, module, policy, &record);
    Some(record)
}

/// Keeps the result for the other questions of this snapshot.
pub(super) fn remember(
    db: &Database,
    module: Module,
    policy: &Policy,
    record: &Arc<Record<Verified>>,
) {
    let mut known = lock(&db.snapshot.verified);
    known.entry(policy.clone()).or_default().insert(module, Arc::clone(record));
}

pub(super) fn recall(
    db: &Database,
    module: Module,
    policy: &Policy,
) -> Option<Arc<Record<Verified>>> {
    let (record, origin) = db.verified_records.recall(db, key(db, module, policy))?;
    if origin == Origin::Store {
        db.solver_log.note_recalled(module.file(db).path(db), record.functions_with_goals);
    }
    Some(record)
}

/// The subjects of all the modules share the threads, since most modules have few.
pub(super) fn compute(
    db: &Database,
    modules: &[(Module, Recording)],
    policy: &Policy,
) -> Vec<Option<Arc<Record<Verified>>>> {
    let mut tasks = Vec::new();
    for (index, &(module, _)) in modules.iter().enumerate() {
        tasks.extend(vera_verify::subjects(db, module).iter().map(|&subject| (index, subject)));
    }
    // Once a module has no result in sight, its other subjects would be verified in vain.
    let is_abandoned: Vec<AtomicBool> = modules.iter().map(|_| AtomicBool::new(false)).collect();
    let outcomes = map_subjects(db, &tasks, |db, &(index, subject)| {
        if is_abandoned[index].load(Ordering::Relaxed) {
            return;
        }
        let prove = || _ = findings_in(db, modules[index].0, subject, policy);
        if db.unless_slow(prove).is_none() {
            is_abandoned[index].store(true, Ordering::Relaxed);
        }
    });
    let mut panics: Vec<FxHashMap<Subject, Panic>> = vec![FxHashMap::default(); modules.len()];
    for (&(index, subject), outcome) in tasks.iter().zip(outcomes) {
        if let Err(panic) = outcome {
            panics[index].insert(subject, panic);
        }
    }

    let indices = Vec::from_iter(0..modules.len());
    let records = parallel_map(db, &indices, |db, &index| {
        if is_abandoned[index].load(Ordering::Relaxed) {
            return None;
        }
        let (module, recording) = modules[index];
        Some(record(db, module, recording, policy, &panics[index]))
    });
    let or_error = |record: Result<_, Panic>| record.unwrap_or_else(|it| Some(internal_error(&it)));
    records.into_iter().map(or_error).collect()
}

/// Gathers what has been found for each subject, and keeps it if another run would repeat it.
fn record(
    db: &Database,
    module: Module,
    recording: Recording,
    policy: &Policy,
    panics: &FxHashMap<Subject, Panic>,
) -> Arc<Record<Verified>> {
    let mut trace = None;
    let gathered = if panics.is_empty() && db.records(module, recording) {
        let reads = verified_module::accumulated::<NotedRead>(db, module, policy.clone());
        trace = Trace::new(db, module, &reads);
        verified_module(db, module, policy.clone()).clone()
    } else {
        gather(db, module, policy, panics)
    };
    let sites = gathered.foreign_sites.iter();
    let is_repeatable = trace.is_some();
    let record = Arc::new(Record {
        result: gathered.result,
        places: sites.map(|&(file, site)| ForeignPlace::new(db, file, site)).collect(),
        trace: trace.unwrap_or_default(),
        functions_with_goals: db.count_functions_with_goals(module),
    });
    if is_repeatable {
        db.verified_records.keep(db, key(db, module, policy), &record);
    }
    record
}

/// A result that fails its module, for a bug that no one subject is to blame for.
fn internal_error(panic: &Panic) -> Arc<Record<Verified>> {
    let result = Verified { subjects: vec![SubjectFindings::of_panic(panic)], promises: None };
    Arc::new(Record::unkept(Arc::new(result)))
}

fn key(db: &Database, module: Module, policy: &Policy) -> RecordKey {
    let timeout_ms = db.settings().budget(db).timeout_ms();
    RecordKey::new(db, module, &format!("verified module {timeout_ms} {policy:?}"))
}

#[salsa::tracked]
fn verified_module(db: &dyn Db, module: Module, policy: Policy) -> Gathered {
    gather(db, module, &policy, &FxHashMap::default())
}

fn gather(
    db: &dyn Db,
    module: Module,
    policy: &Policy,
    panics: &FxHashMap<Subject, Panic>,
) -> Gathered {
    let mut places = Places { db, module, foreign: Vec::new(), positions: FxHashMap::default() };
    let mut subjects = Vec::new();
    for &subject in vera_verify::subjects(db, module) {
        subjects.push(match panics.get(&subject) {
            Some(panic) => SubjectFindings::of_panic(panic),
            None => SubjectFindings::new(db, module, subject, policy, &mut places),
        });
    }
    let promises = vera_types::meaning::of_public_promises(db, module);
    Gathered { result: Arc::new(Verified { subjects, promises }), foreign_sites: places.foreign }
}

/// All that takes long to find for one subject. Asking again takes no time.
fn findings_in<'db>(
    db: &'db dyn Db,
    module: Module,
    subject: Subject,
    policy: &Policy,
) -> Option<(&'db SubjectReport, Option<&'db SubjectDiagnostics>)> {
    let general = general_report(db, subject);
    if is_fully_proved(general) {
        return Some((general, None));
    }
    let is_imported = subject.function(db).is_some_and(|it| it.module(db) != module);
    let is_open = general.verdicts.iter().any(|verdict| verdict.status != ProofStatus::Verified);
    if is_imported && is_open {
        return None;
    }
    let report = vera_verify::report(db, module, subject);
    Some((report, Some(subject_diagnostics(db, module, subject, policy.clone()))))
}

#[derive(PartialEq, Eq)]
struct SubjectDiagnostics {
    found: Vec<StoredDiagnostic>,
    denied: Vec<StoredDiagnostic>,
}

#[salsa::tracked]
fn subject_diagnostics(
    db: &dyn Db,
    module: Module,
    subject: Subject,
    policy: Policy,
) -> SubjectDiagnostics {
    let stored = |found: Vec<Diagnostic>| found.into_iter().map(StoredDiagnostic::from).collect();
    SubjectDiagnostics {
        found: stored(diagnostics_of(db, module, subject)),
        denied: stored(denied(db, module, subject, &policy)),
    }
}

impl SubjectFindings {
    fn new(
        db: &dyn Db,
        module: Module,
        subject: Subject,
        policy: &Policy,
        places: &mut Places<'_>,
    ) -> Self {
        let found = findings_in(db, module, subject, policy);
        let diagnostics = found.and_then(|(_, diagnostics)| diagnostics);
        let role = match subject.function(db) {
            Some(function) if found.is_none() => {
                Role::OpenImport(ImportedGeneric::of(db, function))
            }
            Some(function) if function.module(db) != module => {
                Role::ProvedImport(ImportedGeneric::of(db, function))
            }
            Some(function) if diagnostics.is_some() && vera_verify::is_generic(db, function) => {
                Role::OpenGeneric(FunctionName::of(db, function))
            }
            Some(_) | None => Role::Own,
        };
        let verdicts = found.map_or(&[][..], |(report, _)| &report.verdicts);
        let mut findings = Self {
            role,
            function: subject.function(db).map(|function| qualified_name(db, function)),
            obligations: Vec::with_capacity(verdicts.len()),
            diagnostics: diagnostics.map(|it| it.found.clone()).unwrap_or_default(),
            denied: diagnostics.map(|it| it.denied.clone()).unwrap_or_default(),
        };
        for verdict in verdicts {
            match unlocated_obligation(verdict).map(|site| places.of(site)) {
                Some(obligation) => findings.obligations.push(obligation),
                None => {
                    let error = unlocated_obligation(verdict).unlocated_error(&findings.function);
                    findings.diagnostics.push(error.into());
                }
            }
        }
        findings
    }

    fn of_panic(panic: &Panic) -> Self {
        Self {
            role: Role::Own,
            function: None,
            obligations: Vec::new(),
            diagnostics: vec![panic.diagnostic().into()],
            denied: Vec::new(),
        }
    }
}

/// Turns sites into places, without reading a position in any other file.
struct Places<'db> {
    db: &'db dyn Db,
    module: Module,
    foreign: Vec<(File, Site)>,
    positions: FxHashMap<Site, u32>,
}

impl Places<'_> {
    fn of(&mut self, site: Site) -> Option<Place> {
        let home = site.part.module(self.db)?;
        if home == self.module {
            return vera_hir::locate(self.db, site).map(|(_, range)| Place::Own(range.into()));
        }
        let position = self.positions.entry(site).or_insert_with(|| {
            self.foreign.push((home.file(self.db), site));
            self.foreign.len() as u32 - 1
        });
        Some(Place::Foreign(*position))
    }
}

impl ImportedGeneric {
    pub(super) fn of(db: &dyn Db, function: FunctionId) -> Self {
        let file = StoredPath::new(function.module(db).file(db).path(db));
        Self { file, name: FunctionName::of(db, function) }
    }

    /// The function itself, as `user` imports it.
    pub(crate) fn function(&self, db: &dyn Db, user: Module) -> FunctionId {
        self.name.in_module(db, neighbour(db, user, db.file(self.file.as_path())))
    }
}

impl Record<Verified> {
    /// Gives a function that locates the obligations of one of this record's subjects. One that
    /// cannot be located is an internal error.
    pub(crate) fn locator<'a>(
        &self,
        db: &'a Database,
        module: Module,
    ) -> impl Fn(&SubjectFindings) -> Vec<Result<Obligation, Box<Diagnostic>>> + use<'a> {
        let located = |(file, range): (File, StoredRange)| Location::new(db, file, range.into());
        let foreign = self.places.iter().map(|place| place.locate(db, module).map(located));
        let foreign: Vec<Option<Location>> = foreign.collect();
        move |subject| {
            let locate = |place: &Place| match *place {
                Place::Own(range) => Some(located((module.file(db), range))),
                Place::Foreign(position) => foreign.get(position as usize)?.clone(),
            };
            let function = &subject.function;
            let located = |it: &UnlocatedObligation<Place>| {
                it.located(function, locate).ok_or_else(|| it.unlocated_error(function).into())
            };
            subject.obligations.iter().map(located).collect()
        }
    }

    /// The code in other files that the descriptions of its obligations quote.
    pub(crate) fn quoted_code(&self, db: &Database, module: Module) -> Vec<Option<String>> {
        let quote = |place: &ForeignPlace| {
            let (file, range) = place.locate(db, module)?;
            let range = std::ops::Range::from(vera_syntax::TextRange::from(range));
            text_of(db, file).get(range).map(str::to_owned)
        };
        self.places.iter().map(quote).collect()
    }
}
