//! The checks that runs of a function can do without, so that a second run proves nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vera_diagnostics::stored::StoredPath;
use vera_eval::{CheckId, RemovedChecks};
use vera_hir::{FunctionId, Module, Node, NotedRead, PartName, Site};
use vera_verify::{Db as _, reached_subjects, removable_checks};

use super::Recording;
use super::records::{Record, RecordKey};
use super::trace::{Trace, neighbour};
use crate::database::{Database, Db};
use crate::threads::parallel_map;

/// The removed checks of one function's runs, with their places named.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Removed(Vec<CheckId<SiteName>>);

/// A [`Site`] in a form that outlives the database. The trace has the part, and so its numbering.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct SiteName {
    path: StoredPath,
    part: PartName,
    node: u32,
}

/// Those in all the code that `entries` reach. Must not be called from a query.
pub fn removed_checks(db: &Database, entries: &[FunctionId]) -> RemovedChecks {
    prove(db, entries).0
}

/// What [`removed_checks_of_run`] would give, if a record has it.
pub fn recalled_removed_checks(db: &Database, entry: FunctionId) -> Option<RemovedChecks> {
    let (record, _) = db.removed_records.recall(db, record_key(db, entry))?;
    Some(record.result.checks(db, entry.module(db)))
}

/// Those in the code that one top-level function reaches. They are kept in a record.
pub fn removed_checks_of_run(db: &Database, entry: FunctionId) -> RemovedChecks {
    if let Some(removed) = recalled_removed_checks(db, entry) {
        return removed;
    }

    let module = entry.module(db);
    let (removed, is_complete) = prove(db, &[entry]);
    if is_complete && db.records(module, Recording::ForTheStore) {
        let reads = named_checks::accumulated::<NotedRead>(db, entry);
        if let Some(trace) = Trace::new(db, module, &reads) {
            let result = Arc::clone(named_checks(db, entry));
            // A name that led to another site would remove a check that is not proved.
            if result.checks(db, module) == removed {
                let record = Record { trace, ..Record::unkept(result) };
                db.removed_records.keep(db, record_key(db, entry), &Arc::new(record));
            }
        }
    }
    removed
}

fn record_key(db: &Database, entry: FunctionId) -> RecordKey {
    let timeout_ms = db.settings().budget(db).timeout_ms();
    RecordKey::new(db, entry.module(db), &format!("removed checks {timeout_ms} {}", entry.name(db)))
}

/// Also says whether every subject was dealt with. A bug in the verifier costs only the one in hand.
fn prove(db: &Database, entries: &[FunctionId]) -> (RemovedChecks, bool) {
    let _span = tracing::debug_span!("removed_checks").entered();
    let subjects = reached_subjects(db, entries);
    let found = parallel_map(db, &subjects, |db, &subject| removable_checks(db, subject).clone());
    let is_complete = found.iter().all(Result::is_ok);
    (found.into_iter().flatten().flatten().collect(), is_complete)
}

#[salsa::tracked]
fn named_checks(db: &dyn Db, entry: FunctionId) -> Arc<Removed> {
    let subjects = reached_subjects(db, &[entry]).into_iter();
    let checks = subjects.flat_map(|subject| removable_checks(db, subject));
    let named = checks.filter_map(|check| check.try_map(|&site| SiteName::of(db, site)));
    let mut named = Vec::from_iter(named);
    // A set's order follows salsa's ids, and `--cache verify` compares two results.
    named.sort_unstable();
    Arc::new(Removed(named))
}

impl Removed {
    fn checks(&self, db: &Database, module: Module) -> RemovedChecks {
        self.0
            .iter()
            .filter_map(|check| check.try_map(|name| Some(name.site(db, module))))
            .collect()
    }
}

impl SiteName {
    /// `None` in a type of the prelude.
    fn of(db: &dyn Db, site: Site) -> Option<Self> {
        let path = StoredPath::new(site.part.module(db)?.file(db).path(db));
        Some(Self { path, part: PartName::of(db, site.part), node: site.node.0 })
    }

    /// The site, in the program that `module` is part of.
    fn site(&self, db: &Database, module: Module) -> Site {
        let home = neighbour(db, module, db.file_named(self.path.as_path()));
        self.part.in_module(db, home).at(Node(self.node))
    }
}
