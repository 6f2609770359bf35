//! What the verifier found in imported modules, kept until the next edit.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vera_diagnostics::{Diagnostic, Policy};
use vera_hir::Module;
use vera_verify::Subject;

use crate::revision_memo::RevisionMemo;

pub(crate) type FindingsMemo = RevisionMemo<FxHashMap<Policy, KnownFindings>>;

/// What has been found under one policy.
#[derive(Default)]
pub(crate) struct KnownFindings {
    pub(crate) modules: FxHashMap<Module, Arc<ModuleFindings>>,
    /// For a generic function, in the program that starts at a module.
    pub(crate) generics: FxHashMap<(Module, Subject), Arc<[Diagnostic]>>,
}

/// What one module has to report to any importer.
#[derive(Default)]
pub(crate) struct ModuleFindings {
    /// Those of the subjects that are not generic functions.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Its generic functions that are not simply proved for every type.
    pub(crate) open_generics: Vec<Subject>,
    /// The generic functions of other modules that it instantiates.
    pub(crate) used_generics: Vec<Subject>,
    /// Whether its file is this very module when a program starts there.
    pub(crate) is_own_entry: bool,
}
