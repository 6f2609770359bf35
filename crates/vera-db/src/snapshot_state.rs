//! What the questions to one snapshot share. The files of a snapshot never change, so nothing here
//! can go out of date: it is dropped with the snapshot.
//!
//! These are facts about all that a module imports. A query for one would recurse as deep as the
//! imports go, before their depth is known. Without a memo, each file of a project would compute it
//! again for everything that it reaches. No query may read them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use vera_diagnostics::{Diagnostic, Policy};
use vera_hir::Module;
use vera_verify::Subject;

use crate::cancellation::Interrupter;
use crate::results::{Checked, Record, Verified};
use crate::roots::KnownFolders;

#[derive(Default)]
pub(crate) struct SnapshotState {
    /// Is set when the host is about to write.
    pub(crate) cancellation: Interrupter,
    pub(crate) run: Run,
    /// For a run, what all its files have been prepared for: a check, or proofs under a policy.
    pub(crate) prepared: Mutex<FxHashSet<Option<Policy>>>,
    pub(crate) folders: Mutex<KnownFolders>,
    pub(crate) checked: Mutex<FxHashMap<Module, Arc<Checked>>>,
    /// The modules that, with all they import, give an importer's check nothing to report. Each has
    /// the length of its longest chain of imports.
    pub(crate) silent: Mutex<FxHashMap<Module, usize>>,
    pub(crate) verified: Mutex<FxHashMap<Policy, VerifiedModules>>,
    pub(crate) findings: Mutex<FxHashMap<Policy, KnownFindings>>,
}

type VerifiedModules = FxHashMap<Module, Arc<Record<Verified>>>;

/// Files that are all reported on together. By default there are none.
#[derive(Clone, Default)]
pub(crate) struct Run {
    /// In the order in which they were named.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) named: FxHashSet<PathBuf>,
    /// Whether reports only count their obligations.
    pub(crate) omits_obligations: bool,
}

/// What imports have to report under one policy.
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
    /// Whether its file has a report of its own in this run, with these findings in it.
    pub(crate) has_own_report: bool,
}
