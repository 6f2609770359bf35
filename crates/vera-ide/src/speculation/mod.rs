//! Answers "what if?" on a second database, so that the host and its snapshots see nothing.
//!
//! Both databases share one solver, so a proof found for a draft is not sought again.

mod assessment;
mod clauses;
mod delta;
mod effects;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use vera_hir::FileText;

pub use self::assessment::Assessment;
pub use self::clauses::{ClauseKind, EditError};
pub use self::delta::{ProofChange, ProofDelta};
pub use self::effects::EffectEdit;
pub(crate) use self::effects::row_extension;
use crate::db::Database;
use crate::{Cancelled, Host, Snapshot};

/// A new text for a whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// A relative path starts at the working directory.
    pub path: PathBuf,
    /// Takes the place of all that the file holds.
    pub text: Arc<str>,
}

/// The files of a [`Snapshot`], on which edits can be tried. A change to the [`Host`] does not
/// cancel it; only its [`Interrupter`] does.
///
/// ```
/// use vera_ide::{Change, FileEdit, Host, Status};
///
/// let program = |body: &str| {
///     format!("public fn one(-> @Int) requires(true) ensures(@Int.result > 0) effects(pure) {body}")
/// };
/// let mut host = Host::default();
/// let mut change = Change::new();
/// change.set_text("main.vera", program("{ 1 }"));
/// host.apply(change);
///
/// let edit = FileEdit { path: "main.vera".into(), text: program("{ 0 }").into() };
/// let assessment = host.snapshot().speculate()?.assess("main.vera", &[edit])?;
/// assert!(!assessment.is_acceptable());
/// let delta = assessment.delta.unwrap();
/// assert_eq!(delta.regressions().next().unwrap().after.status, Status::Violated);
///
/// assert!(host.snapshot().verify("main.vera")?.is_ok());
/// # Ok::<(), vera_ide::Cancelled>(())
/// ```
pub struct Speculation {
    /// Every file that the host had looked at.
    texts: Vec<(PathBuf, FileText)>,
    /// Taken only by `drop`.
    scratch: Option<Host>,
    spare: Spare,
    workspace: Vec<PathBuf>,
    interrupter: Interrupter,
}

/// Stops a [`Speculation`], a search for files or one for quick fixes from another thread, for good.
#[derive(Clone, Debug, Default)]
pub struct Interrupter(Arc<AtomicBool>);

/// The database of the last speculation, whose memos serve the next.
#[derive(Clone, Default)]
pub(crate) struct Spare(Arc<Mutex<Option<Host>>>);

impl Snapshot {
    /// Quick: no file is analysed or copied.
    pub fn speculate(&self) -> Result<Speculation, Cancelled> {
        Ok(Speculation::new(&self.database()?))
    }
}

impl Speculation {
    pub(crate) fn new(db: &Database) -> Self {
        Self {
            texts: db.files().texts(db),
            scratch: Some(Host::scratch(db, db.spare.exchange(None))),
            spare: db.spare.clone(),
            workspace: Vec::new(),
            interrupter: Interrupter::default(),
        }
    }

    /// Names the files that may import an edited one. At first there are none.
    pub fn set_workspace(&mut self, files: Vec<PathBuf>) {
        self.workspace = files;
    }

    /// A handle that another thread can hold.
    pub fn interrupter(&self) -> Interrupter {
        self.interrupter.clone()
    }

    pub(crate) fn set_interrupter(&mut self, interrupter: Interrupter) {
        self.interrupter = interrupter;
    }

    /// The files with `edits` made, and no earlier ones. The next call of any method cancels it.
    pub fn with_edits(&mut self, edits: &[FileEdit]) -> Result<Snapshot, Cancelled> {
        let scratch = self.scratch.as_mut().filter(|_| !self.interrupter.is_set());
        let scratch = scratch.ok_or(Cancelled)?;
        let edited =
            edits.iter().map(|edit| (edit.path.clone(), FileText::Present(edit.text.clone())));
        scratch.mirror(self.texts.iter().cloned().chain(edited));
        Ok(scratch.snapshot())
    }

    /// The files, other than `path`, that are one of `files` or import one. They are sought in the
    /// workspace and in what it imports.
    fn dependents(
        &self,
        snapshot: &Snapshot,
        path: &Path,
        files: &[PathBuf],
    ) -> Result<Vec<PathBuf>, Cancelled> {
        let mut found = files.to_vec();
        let candidates = self.workspace.iter().map(|candidate| snapshot.normalize(candidate));
        let mut candidates = candidates.collect::<Result<Vec<_>, _>>()?;
        let mut listed: FxHashSet<PathBuf> = candidates.iter().cloned().collect();
        while let Some(candidate) = candidates.pop() {
            if self.interrupter.is_set() {
                return Err(Cancelled);
            }
            let imports = snapshot.imports(&candidate)?;
            if imports.iter().any(|import| files.contains(import)) {
                found.push(candidate);
                for import in imports {
                    if !listed.contains(&import) {
                        listed.insert(import.clone());
                        candidates.push(import);
                    }
                }
            }
        }
        found.retain(|found| found != path);
        found.sort();
        found.dedup();
        Ok(found)
    }
}

impl Drop for Speculation {
    fn drop(&mut self) {
        if let Some(mut scratch) = self.scratch.take() {
            scratch.stop_proofs();
            self.spare.exchange(Some(scratch));
        }
    }
}

impl Interrupter {
    /// Makes the question in hand, and every later one, fail with [`Cancelled`].
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Spare {
    fn exchange(&self, host: Option<Host>) -> Option<Host> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), host)
    }
}
