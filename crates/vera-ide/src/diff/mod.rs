//! Whether a new version of a program keeps every promise of the old one.
//!
//! Both versions are in one database. Only the files that differ, and their importers, are analysed.
//!
//! | Module | Job |
//! |---|---|
//! | `pairs` | Says which old module each new one stands for, and which have changed |
//! | `contracts` | Compares what the public functions declare |
//! | `assumptions`, `proofs` | Compare what lies below those functions, as `reach` finds it |

mod assumptions;
mod contracts;
mod pairs;
mod proofs;
mod reach;

use std::path::PathBuf;

use vera_db::{Cancelled, Database, DbSnapshot, check};
use vera_diagnostics::diff::{self, BrokenPromise};
use vera_diagnostics::{Diagnostic, Report};
use vera_hir::{Db as _, FileText, Module};

pub(crate) use self::contracts::weakened_results;
use self::pairs::{ModulePairs, Pair};
use self::reach::Reach;

/// The two versions of one file. Either may be missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileVersions {
    /// A file of its own, or an [`earlier_path`](crate::earlier_path) that was given a text.
    pub old: PathBuf,
    /// The file as it is now.
    pub new: PathBuf,
}

pub(crate) fn diff(
    snapshot: &DbSnapshot,
    files: &[FileVersions],
) -> Result<Vec<BrokenPromise>, Cancelled> {
    let _span = tracing::debug_span!("diff", files = files.len()).entered();
    let first = files.first().map(|it| it.new.clone()).unwrap_or_default();
    let found = snapshot.run(|db| broken_promises(db, files))?;
    Ok(found.unwrap_or_else(|panic| vec![diff::failure(first, panic.diagnostic())]))
}

fn broken_promises(db: &Database, files: &[FileVersions]) -> Vec<BrokenPromise> {
    let module = |path: &PathBuf| db.entry_module(db.file(path));
    let named =
        Vec::from_iter(files.iter().map(|it| Pair { old: module(&it.old), new: module(&it.new) }));
    let pairs = ModulePairs::new(db, &named);
    let mut changed = named;
    changed.retain(|&pair| pairs.has_changed(pair) && may_promise(db, pair.old));
    check::prepare(db, &Vec::from_iter(changed.iter().flat_map(|pair| [pair.old, pair.new])));

    let (mut broken, mut well_typed) = (Vec::new(), Vec::new());
    for pair in changed {
        let errors = [("new", pair.new), ("old", pair.old)].into_iter();
        match errors.filter_map(|(version, it)| Some((version, first_error(db, it)?))).next() {
            Some((version, error)) => {
                broken.push(diff::not_compared(db, pair.new, version, &error))
            }
            None => well_typed.push(pair),
        }
    }
    broken.extend(well_typed.iter().flat_map(|&pair| contracts::removals(db, pair)));
    let functions = Vec::from_iter(well_typed.iter().flat_map(|&it| contracts::functions(db, it)));
    broken.extend(contracts::changes(db, &functions));

    let reach = Reach::new(db, &functions);
    broken.extend(assumptions::new_assumptions(db, &well_typed, &reach));
    broken.extend(proofs::lost_proofs(db, &well_typed, &pairs, &reach));
    let start = |it: &BrokenPromise| it.diagnostic.location.as_ref().map(|at| at.range.start);
    broken.sort_by(|one, other| (&one.file, start(one)).cmp(&(&other.file, start(other))));
    broken
}

/// False only if the module is known to declare nothing public.
fn may_promise(db: &Database, module: Module) -> bool {
    let file = module.file(db);
    matches!(file.text(db), FileText::Unreadable(_))
        || !vera_hir::parse(db, file).errors().is_empty()
        || vera_hir::outline(db, module).entries.iter().any(|entry| entry.is_public())
}

fn first_error(db: &Database, module: Module) -> Option<Diagnostic> {
    if let FileText::Unreadable(cause) = module.file(db).text(db) {
        return Some(Diagnostic::plain(format!("the file cannot be read: {cause}")));
    }
    Report::checked(check::diagnostics(db, module)).errors().next().cloned()
}
