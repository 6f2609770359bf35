//! Keeps the records of modules, in memory and in the store.
//!
//! No edit has to remove one, because a record is used only where its trace holds.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vera_diagnostics::stored::StoredPath;
use vera_hir::{Module, text_fingerprint};
use vera_smt::{Audit, Digest};
use vera_verify::Db as _;

use super::trace::{ForeignPlace, Trace, TraceState};
use crate::database::Database;
use crate::sync::lock;

/// Stands for the code that computes a result, and so for the type that it is stored as.
const BUILD_DIGEST: &str = env!("VERA_BUILD_DIGEST");
/// Enough for a module as it is, under a draft, and under the draft before that.
const MAX_RECORDS_PER_MODULE: usize = 3;

/// A module's result, and what it rests on.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record<T> {
    pub(crate) result: Arc<T>,
    /// The result names these by their positions in this list.
    pub(super) places: Vec<ForeignPlace>,
    /// Empty in one that is not kept.
    pub(super) trace: Trace,
    /// How many functions put a goal to the solver, for `--stats`.
    pub(super) functions_with_goals: usize,
}

/// The records of one kind. All the databases of a host share them.
pub(crate) struct Records<T> {
    /// For each module and options, the most recently used first.
    recent: Mutex<FxHashMap<Digest, VecDeque<Arc<Record<T>>>>>,
}

/// A module, with the options that its result depends on.
#[derive(Clone, Copy)]
pub(super) struct RecordKey {
    module: Module,
    digest: Digest,
}

/// Where a record was found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Memory,
    Store,
}

impl RecordKey {
    /// `kind` names the type of the result, and the options.
    pub(super) fn new(db: &Database, module: Module, kind: &str) -> Self {
        Self { module, digest: key_digest(db, module, kind.to_owned()) }
    }

    /// The store has an entry for each text, so an edit that is undone finds its record again.
    fn in_store(self, db: &Database) -> Digest {
        Digest::new("module", &(self.digest, text_fingerprint(db, self.module.file(db))))
    }
}

#[salsa::tracked(returns(copy))]
fn key_digest(db: &dyn vera_hir::Db, module: Module, kind: String) -> Digest {
    let file = StoredPath::new(module.file(db).path(db));
    let root = StoredPath::new(module.root(db));
    let entry_folder = module.entry_folder(db).as_ref().map(StoredPath::new);
    Digest::new(&kind, &(BUILD_DIGEST, file, root, entry_folder))
}

impl<T: Serialize + DeserializeOwned + PartialEq> Records<T> {
    /// A record whose trace holds.
    pub(super) fn recall(&self, db: &Database, key: RecordKey) -> Option<(Arc<Record<T>>, Origin)> {
        let recent = lock(&self.recent).get(&key.digest).cloned().unwrap_or_default();
        let in_memory = recent.into_iter().map(|record| (record, Origin::Memory));
        let read_store = || db.prover().store().get::<Record<T>>(&key.in_store(db));
        let stored = std::iter::once_with(read_store).flatten();
        for (record, origin) in in_memory.chain(stored.map(|it| (Arc::new(it), Origin::Store))) {
            let renewed = match record.trace.state(db, key.module) {
                TraceState::Broken => continue,
                TraceState::Current => None,
                TraceState::Dated => record.renewed(db, key.module),
            };
            let Some(renewed) = renewed else {
                self.make_most_recent(key, &record);
                return Some((record, origin));
            };
            let renewed = Arc::new(renewed);
            self.keep(db, key, &renewed);
            return Some((renewed, origin));
        }
        None
    }

    /// Under `--cache verify`, a stored record that holds and has another result is disputed.
    pub(super) fn keep(&self, db: &Database, key: RecordKey, record: &Arc<Record<T>>) {
        self.make_most_recent(key, record);
        let store = db.prover().store();
        // Text in memory changes with each keystroke, and would fill the store.
        if !store.is_on() || !record.trace.is_from_disk(db) {
            return;
        }
        let agrees = |old: &Record<T>| {
            old.trace.state(db, key.module) == TraceState::Broken
                || old.result == record.result && old.places_now(db, key.module) == record.places
        };
        if store.put_checked(&key.in_store(db), &**record, agrees) != Audit::Passed {
            db.solver_log.dispute_record(key.module);
        }
    }

    fn make_most_recent(&self, key: RecordKey, record: &Arc<Record<T>>) {
        let mut all = lock(&self.recent);
        let recent = all.entry(key.digest).or_default();
        recent.retain(|other| !Arc::ptr_eq(&other.result, &record.result));
        recent.push_front(Arc::clone(record));
        recent.truncate(MAX_RECORDS_PER_MODULE);
    }
}

impl<T> Default for Records<T> {
    fn default() -> Self {
        Self { recent: Mutex::default() }
    }
}

impl<T> Record<T> {
    /// A result that points into no other file, with no trace.
    pub(super) fn unkept(result: Arc<T>) -> Self {
        Self { result, places: Vec::new(), trace: Trace::default(), functions_with_goals: 0 }
    }

    /// Whether another run would repeat it.
    pub(crate) fn is_kept(&self) -> bool {
        self.trace != Trace::default()
    }

    /// The same for the present texts, so that the next process need not parse what has changed.
    fn renewed(&self, db: &Database, module: Module) -> Option<Self> {
        let trace = self.trace.renewed(db)?;
        let places = self.places_now(db, module);
        Some(Self { result: Arc::clone(&self.result), places, trace, ..*self })
    }

    fn places_now(&self, db: &Database, module: Module) -> Vec<ForeignPlace> {
        self.places.iter().map(|place| place.renewed(db, module)).collect()
    }
}
