//! What the checker finds in one module, leaving out its imports.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use vera_diagnostics::stored::StoredDiagnostic;
use vera_diagnostics::{Diagnostic, check};
use vera_hir::{FileText, FunctionId, Module, NotedRead, imported_modules};

use super::records::{Record, RecordKey};
use super::trace::Trace;
use super::typing::type_functions;
use super::{ImportedGeneric, Recording};
use crate::database::{Database, Db};
use crate::sync::lock;

/// The checker's errors and warnings, by phase.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checked {
    pub(crate) syntax: Vec<StoredDiagnostic>,
    pub(crate) imports: Vec<StoredDiagnostic>,
    pub(crate) types: Vec<StoredDiagnostic>,
    pub(crate) hints: Vec<StoredDiagnostic>,
    /// Whether the file has a text.
    is_readable: bool,
    /// Only a record has this, because only an importer asks for it.
    subjects: Option<SubjectCounts>,
}

/// What an importer may want to know of a module's subjects before they are verified.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct SubjectCounts {
    own: usize,
    used_generics: Vec<ImportedGeneric>,
}

impl Checked {
    /// Whether an `import` of the module is itself an error.
    pub(crate) fn is_unusable(&self) -> bool {
        !self.is_readable || !self.syntax.is_empty()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.is_unusable() || self.after_syntax().any(StoredDiagnostic::is_error)
    }

    /// Whether there is nothing for an importer to report.
    pub(crate) fn is_clean(&self) -> bool {
        !self.is_unusable() && !self.after_syntax().any(StoredDiagnostic::concerns_importers)
    }

    /// The diagnostics of the later phases, in order.
    pub(crate) fn after_syntax(&self) -> impl Iterator<Item = &StoredDiagnostic> {
        self.imports.iter().chain(&self.types).chain(&self.hints)
    }

    /// How many functions and predicates the module declares, if that was recorded.
    pub(crate) fn subject_count(&self) -> Option<usize> {
        self.subjects.as_ref().map(|subjects| subjects.own)
    }
}

/// Recalls the result, or computes it. Must not be called from a query.
pub(crate) fn checked(db: &Database, module: Module, recording: Recording) -> Arc<Checked> {
    recall_checked(db, module).unwrap_or_else(|| {
        let result = compute(db, module, recording);
        lock(&db.snapshot.checked).insert(module, Arc::clone(&result));
        result
    })
}

/// The result, if it is known without any typing. Must not be called from a query.
pub(super) fn recall_checked(db: &Database, module: Module) -> Option<Arc<Checked>> {
    if let Some(known) = lock(&db.snapshot.checked).get(&module) {
        return Some(Arc::clone(known));
    }
    let result = recall(db, module)?;
    lock(&db.snapshot.checked).insert(module, Arc::clone(&result));
    Some(result)
}

/// Those of `modules` that have no error, and import none. Each must come after its imports.
pub(crate) fn well_typed(db: &Database, modules: &[Module]) -> FxHashSet<Module> {
    let mut found = FxHashSet::default();
    for &module in modules {
        if imports_only(db, module, &found) && !checked(db, module, Recording::Always).has_errors()
        {
            found.insert(module);
        }
    }
    found
}

/// Whether all that `module` imports directly is among `modules`.
fn imports_only(db: &Database, module: Module, modules: &FxHashSet<Module>) -> bool {
    let imports = imported_modules(db, module);
    imports.iter().all(|import| import.is_some_and(|import| modules.contains(&import)))
}

/// See [`vera_verify::Db::may_instantiate`].
pub(crate) fn may_instantiate(db: &dyn Db, user: Module, function: FunctionId) -> bool {
    recorded_generics(db, user).as_ref().is_none_or(|used| used.contains(&function))
}

#[salsa::tracked]
fn recorded_generics(db: &dyn Db, module: Module) -> Option<Vec<FunctionId>> {
    let checked = recall(db.database(), module)?;
    let used = checked.subjects.as_ref()?.used_generics.iter();
    Some(used.map(|generic| generic.function(db, module)).collect())
}

pub(super) fn recall(db: &Database, module: Module) -> Option<Arc<Checked>> {
    let (record, _) = db.checked_records.recall(db, key(db, module))?;
    Some(Arc::clone(&record.result))
}

pub(super) fn compute(db: &Database, module: Module, recording: Recording) -> Arc<Checked> {
    type_functions(db, module);
    if !db.records(module, recording) {
        return Arc::clone(module_errors(db, module));
    }
    let result = Arc::clone(checked_module(db, module));
    let reads = checked_module::accumulated::<NotedRead>(db, module);
    if let Some(trace) = Trace::new(db, module, &reads) {
        let record = Record { trace, ..Record::unkept(Arc::clone(&result)) };
        db.checked_records.keep(db, key(db, module), &Arc::new(record));
    }
    result
}

fn key(db: &Database, module: Module) -> RecordKey {
    RecordKey::new(db, module, "checked module")
}

#[salsa::tracked]
fn module_errors(db: &dyn Db, module: Module) -> Arc<Checked> {
    let stored = |found: Vec<Diagnostic>| found.into_iter().map(StoredDiagnostic::from).collect();
    Arc::new(Checked {
        syntax: stored(check::syntax_errors(db, module)),
        imports: stored(check::import_errors(db, module)),
        types: stored(check::type_errors(db, module)),
        hints: stored(check::hint_errors(db, module)),
        is_readable: matches!(module.file(db).text(db), FileText::Present(_)),
        subjects: None,
    })
}

#[salsa::tracked]
fn checked_module(db: &dyn Db, module: Module) -> Arc<Checked> {
    let all = vera_verify::subjects(db, module);
    let functions = all.iter().filter_map(|subject| subject.function(db));
    let imported = functions.filter(|function| function.module(db) != module);
    let used_generics = Vec::from_iter(imported.map(|function| ImportedGeneric::of(db, function)));
    let subjects = SubjectCounts { own: all.len() - used_generics.len(), used_generics };
    Arc::new(Checked { subjects: Some(subjects), ..Checked::clone(module_errors(db, module)) })
}
