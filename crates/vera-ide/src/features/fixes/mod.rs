//! Edits that mend an error. Each is tried on a copy of the files, and dropped unless the error is
//! gone and no other has come.

mod all;
mod arms;
mod builder;
mod contracts;
mod effects;
mod imports;
mod requires;
mod spelling;

use std::ops::Range;
use std::path::{Path, PathBuf};

use vera_db::{Cancelled, DbSnapshot, Interrupter};
use vera_diagnostics::Obligation;

pub(crate) use self::all::fix_all;
pub use self::all::{AppliedFix, Fixed};
use self::builder::FixBuilder;
pub use self::builder::{FixKind, QuickFix};
use super::parsed::in_file;
use crate::speculation::ScratchFiles;

pub(crate) fn quick_fixes(
    snapshot: &DbSnapshot,
    path: &Path,
    range: &Range<usize>,
    known: &[Obligation],
    find_workspace: impl FnOnce() -> Result<Vec<PathBuf>, Cancelled>,
    interrupter: &Interrupter,
) -> Result<Vec<QuickFix>, Cancelled> {
    let mut fixes = local_fixes(snapshot, path, range, known, find_workspace, interrupter)?;
    fixes.extend(contracts::find(snapshot, path, range, known, interrupter)?);
    Ok(fixes)
}

/// Those that need no search for a proof.
fn local_fixes(
    snapshot: &DbSnapshot,
    path: &Path,
    range: &Range<usize>,
    known: &[Obligation],
    find_workspace: impl FnOnce() -> Result<Vec<PathBuf>, Cancelled>,
    interrupter: &Interrupter,
) -> Result<Vec<QuickFix>, Cancelled> {
    let (effects, arms, requires) = in_file(snapshot, path, |source| {
        let requires = requires::find(source, range, known);
        (effects::find(source, range), arms::find(source, range), requires)
    })?;
    let (imports, misspellings) = in_file(snapshot, path, |source| {
        (imports::find(source, range), spelling::find(source, range))
    })?;
    let lacks_no_name = imports.is_empty() && misspellings.is_empty();
    if lacks_no_name && effects.is_empty() && arms.is_empty() && requires.is_empty() {
        return Ok(Vec::new());
    }
    let path = &snapshot.normalize(path)?;
    // Only an effect spreads to other files.
    let workspace = &if effects.is_empty() { Vec::new() } else { find_workspace()? };
    let mut speculation = ScratchFiles::new(&snapshot.database()?);
    speculation.set_interrupter(interrupter.clone());
    let mut builder = FixBuilder { snapshot, speculation, path, workspace };
    let mut fixes = Vec::new();
    let mut importable = Vec::new();
    for import in imports {
        importable.extend(import.names.clone());
        fixes.extend(builder.add_import(import)?);
    }
    for misspelling in misspellings {
        // A name that some module has is likelier to lack its import than to be misspelt.
        let is_likely = !importable.contains(&misspelling.name);
        let found = builder.respell(misspelling)?.into_iter();
        fixes.extend(
            found.map(|fix| QuickFix { is_preferred: fix.is_preferred && is_likely, ..fix }),
        );
    }
    for missing in effects {
        fixes.extend(builder.add_effects(missing)?);
    }
    for error in arms {
        fixes.extend(builder.add_arms(error)?);
    }
    for candidates in requires {
        for candidate in candidates {
            if let Some(fix) = builder.add_requires(candidate)? {
                fixes.push(fix);
                break;
            }
        }
    }
    // Two errors can have one cause.
    fixes.dedup_by(|next, first| next.edits == first.edits);
    Ok(fixes)
}
