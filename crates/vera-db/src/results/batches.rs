//! Computes the results of many modules in short-lived databases.
//!
//! The memos of a module take a hundred times as much memory as its source, and nobody asks for
//! them once its result is known. So when many modules have no record, each *batch* of them is
//! analysed in a database of its own, which is then dropped. This only saves memory: a module that
//! it leaves without a result is analysed in the host's database when it is asked about.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use vera_diagnostics::{Policy, text_of};
use vera_hir::{Db as _, Module, imported_modules};
use vera_verify::Db as _;

use super::{Recording, checked, verified};
use crate::database::Database;
use crate::sync::lock;
use crate::threads::parallel_map;

/// A larger batch would leave threads idle at the end of a run of small, hard modules.
const MAX_BATCH_MODULES: usize = 32;
/// The host's database analyses as much source as this many batches hold.
const BATCHES_WORTH_KEEPING: usize = 8;
/// Memory grows with the batches in hand. Further threads work inside them.
const MAX_CONCURRENT_BATCHES: usize = 8;

/// What is wanted of some modules.
pub(crate) struct Request<'a> {
    /// Each comes after those of its imports that are listed. Any other import must be well typed.
    pub(crate) modules: &'a [Module],
    /// `None` if they are only to be checked.
    pub(crate) policy: Option<&'a Policy>,
    /// Which of them are to be verified.
    pub(crate) verifies: &'a (dyn Fn(Module) -> bool + Sync),
    /// Whether an error in any one makes the proofs of all needless.
    pub(crate) stops_at_error: bool,
}

/// The batches that a request needs.
pub(crate) struct Plan<'a> {
    request: Request<'a>,
    /// The modules that lack a result, as positions in the request.
    missing: Vec<usize>,
    /// Ranges of `missing`.
    batches: Vec<Range<usize>>,
}

impl<'a> Request<'a> {
    pub(crate) fn to_check(modules: &'a [Module]) -> Self {
        Self { modules, policy: None, verifies: &|_| false, stops_at_error: false }
    }

    pub(crate) fn to_verify(modules: &'a [Module], policy: &'a Policy) -> Self {
        Self { modules, policy: Some(policy), verifies: &|_| true, stops_at_error: false }
    }

    /// Does the work, if there is enough of it to be worth batches.
    pub(crate) fn run(self, db: &Database) {
        if let Some(plan) = self.plan(db) {
            plan.run(db);
        }
    }

    /// `None` if the host's own database can hold what is missing. It then serves later edits too.
    pub(crate) fn plan(self, db: &Database) -> Option<Plan<'a>> {
        let size = |module: Module| text_of(db, module.file(db)).len();
        let is_small = |modules: &[Module]| {
            let bytes: usize = modules.iter().map(|&module| size(module)).sum();
            modules.len() <= 1 || bytes <= BATCHES_WORTH_KEEPING * db.max_batch_bytes()
        };
        // An audit's findings belong to the report of a file, and a batch has none.
        if is_small(self.modules) || db.prover().store().audits() {
            return None;
        }
        let missing = self.missing(db);
        if is_small(&Vec::from_iter(missing.iter().map(|&index| self.modules[index]))) {
            return None;
        }

        let mut batches = Vec::new();
        let (mut start, mut bytes) = (0, 0);
        for (position, &index) in missing.iter().enumerate() {
            bytes += size(self.modules[index]);
            let end = position + 1;
            let is_full = bytes >= db.max_batch_bytes() || end - start == MAX_BATCH_MODULES;
            if is_full || end == missing.len() {
                batches.push(start..end);
                (start, bytes) = (end, 0);
            }
        }
        Some(Plan { request: self, missing, batches })
    }

    /// Recalls what it can, and gives the positions of the other modules.
    fn missing(&self, db: &Database) -> Vec<usize> {
        let recalled = parallel_map(db, self.modules, |db, &module| {
            let checked = checked::recall_checked(db, module)?;
            let lacks_proofs = self.policy_for(module).is_some_and(|policy| {
                !checked.has_errors() && verified::recall_verified(db, module, policy).is_none()
            });
            Some((checked.has_errors(), lacks_proofs))
        });
        let mut ill_typed = FxHashSet::default();
        let mut missing = Vec::new();
        for (index, (&module, recalled)) in self.modules.iter().zip(recalled).enumerate() {
            let recalled = recalled.ok().flatten();
            let has_errors = recalled.is_some_and(|(has_errors, _)| has_errors);
            if has_errors || imports_any(db, module, &ill_typed) {
                ill_typed.insert(module);
            }
            let lacks_result = match recalled {
                Some((_, lacks_proofs)) => lacks_proofs && !self.spares(module, &ill_typed),
                None => true,
            };
            if lacks_result && !db.is_being_edited(module.file(db)) {
                missing.push(index);
            }
        }
        missing
    }

    fn policy_for(&self, module: Module) -> Option<&'a Policy> {
        self.policy.filter(|_| (self.verifies)(module))
    }

    /// Whether an error makes it needless, or unsafe, to verify `module`.
    fn spares(&self, module: Module, ill_typed: &FxHashSet<Module>) -> bool {
        ill_typed.contains(&module) || self.stops_at_error && !ill_typed.is_empty()
    }
}

/// Which modules have an error or import one, as far as the batches have got.
#[derive(Default)]
struct Errors {
    ill_typed: FxHashSet<Module>,
    /// How many of the request's modules `ill_typed` accounts for.
    examined: usize,
}

/// Tells the later batches that one has been checked, even if that unwinds.
struct Announcement<'a>(&'a OnceLock<()>);

impl Drop for Announcement<'_> {
    fn drop(&mut self) {
        self.0.get_or_init(|| ());
    }
}

impl Plan<'_> {
    /// The modules that lack a result.
    pub(crate) fn modules(&self) -> impl Iterator<Item = Module> {
        self.missing.iter().map(|&index| self.request.modules[index])
    }

    pub(crate) fn run(&self, db: &Database) {
        let _span = tracing::debug_span!("batches", modules = self.missing.len()).entered();
        db.solver_log.advance_modules(self.missing.len(), 0);
        // A module that is being edited stays in the host's database, but its errors count too.
        for &module in self.request.modules {
            if self.request.policy.is_some() && db.is_being_edited(module.file(db)) {
                checked::checked(db, module, Recording::Always);
            }
        }
        let is_checked: Vec<OnceLock<()>> = self.batches.iter().map(|_| OnceLock::new()).collect();
        let errors = Mutex::default();
        let threads = db.for_solving().jobs();
        let concurrent = threads.min(MAX_CONCURRENT_BATCHES).min(self.batches.len());
        // Threads that share a database wait for each other. That pays only once there are too few
        // batches left to keep them busy.
        let jobs_in = |number: usize| {
            let is_among_last = number + concurrent >= self.batches.len();
            if is_among_last { threads } else { threads.div_ceil(concurrent) }
        };

        // Batches are begun in order, and checking waits for nothing. So no wait lasts for ever.
        let numbers = Vec::from_iter(0..self.batches.len());
        parallel_map(&db.with_jobs(concurrent), &numbers, |db, &number| {
            let announcement = Announcement(&is_checked[number]);
            let positions = &self.missing[self.batches[number].clone()];
            let modules = Vec::from_iter(positions.iter().map(|&it| self.request.modules[it]));
            let batch = Batch::new(db, &modules, jobs_in(number));
            batch.check();
            drop(announcement);

            if let (Some(policy), Some(&last)) = (self.request.policy, positions.last()) {
                is_checked[..number].iter().for_each(|earlier| *earlier.wait());
                batch.verify(&self.to_verify(db, &modules, last, &errors), policy);
            }
            db.solver_log.advance_modules(0, modules.len());
        });
    }

    /// Those of `modules` whose proofs are wanted. All modules up to `last` must have been checked.
    fn to_verify(
        &self,
        db: &Database,
        modules: &[Module],
        last: usize,
        errors: &Mutex<Errors>,
    ) -> Vec<Module> {
        let mut errors = lock(errors);
        while errors.examined <= last {
            let module = self.request.modules[errors.examined];
            errors.examined += 1;
            // There is no result if checking it panicked.
            let has_errors =
                lock(&db.snapshot.checked).get(&module).is_none_or(|it| it.has_errors());
            if has_errors || imports_any(db, module, &errors.ill_typed) {
                errors.ill_typed.insert(module);
            }
        }
        let is_wanted = |&module: &Module| {
            (self.request.verifies)(module) && !self.request.spares(module, &errors.ill_typed)
        };
        modules.iter().copied().filter(is_wanted).collect()
    }
}

/// Some modules of the host's database, and their counterparts in a new one.
struct Batch<'a> {
    host: &'a Database,
    db: Database,
    modules: &'a [Module],
    counterparts: FxHashMap<Module, Module>,
}

impl<'a> Batch<'a> {
    fn new(host: &'a Database, modules: &'a [Module], jobs: usize) -> Self {
        let db = host.for_batch().with_jobs(jobs);
        let counterpart = |&module: &Module| {
            let file = db.file(module.file(host).path(host));
            let (root, entry_folder) = (module.root(host), module.entry_folder(host).clone());
            (module, Module::with_entry_folder(&db, file, root, entry_folder))
        };
        let counterparts = modules.iter().map(counterpart).collect();
        Self { host, db, modules, counterparts }
    }

    fn check(&self) {
        let known = &self.host.snapshot.checked;
        let mut unchecked = self.modules.to_vec();
        unchecked.retain(|module| !lock(known).contains_key(module));
        let counterparts = &self.counterparts;
        parallel_map(&self.db, &unchecked, |db, module| {
            let result = checked::compute(db, counterparts[module], Recording::Always);
            lock(known).insert(*module, result);
        });
    }

    fn verify(&self, modules: &[Module], policy: &Policy) {
        let here = |module: &Module| (self.counterparts[module], Recording::Always);
        let records =
            verified::compute(&self.db, &Vec::from_iter(modules.iter().map(here)), policy);
        for (&module, record) in modules.iter().zip(records) {
            if let Some(record) = record {
                verified::remember(self.host, module, policy, &record);
            }
        }
    }
}

fn imports_any(db: &Database, module: Module, modules: &FxHashSet<Module>) -> bool {
    !modules.is_empty()
        && imported_modules(db, module).iter().flatten().any(|it| modules.contains(it))
}
