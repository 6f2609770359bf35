//! Keeps answers on disk, between runs.
//!
//! Trouble with the store is never the caller's error: it costs one warning and some solving. A
//! damaged file is replaced by one that holds only what this process has read or written.

mod options;
mod privacy;
mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::options::{CacheMode, CacheOptions, UnknownCacheMode};
use self::table::{Table, TableError, WriteBatch};
use crate::digest::{Digest, encode};

/// Writes wait until there are this many entries or bytes, or until the clock's next second.
const MAX_BATCH_ENTRIES: usize = 4096;
const MAX_BATCH_BYTES: usize = 1 << 20;
/// An entry's time of use is only this exact, so that most warm runs write nothing.
const USE_TIME_PRECISION_SECONDS: u64 = 3600;
/// How long reading or writing is left alone after it has failed.
const PAUSE_SECONDS: u64 = 60;
/// How long to wait for another process's transaction. Every thread that needs the store waits too.
const MAX_LOCK_WAIT: Duration = Duration::from_secs(1);

/// Shared by all threads. The file is opened on first use.
///
/// ```
/// use vera_smt::{CacheMode, CacheOptions, Digest, Store};
///
/// let folder = tempfile::tempdir()?;
/// let options = CacheOptions::new(CacheMode::Use, folder.path());
/// let key = Digest::new("square 1", &12);
/// Store::new(options.clone()).put(&key, &144);
/// assert_eq!(Store::new(options).get(&key), Some(144));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Store {
    options: CacheOptions,
    /// Seconds since 1970.
    clock: fn() -> i64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    table: Option<Table>,
    batch: WriteBatch,
    batch_bytes: usize,
    batch_started: Option<i64>,
    /// The first entries read or written. Damage found later must not cost them another run.
    seen: Vec<(Digest, Vec<u8>)>,
    seen_bytes: usize,
    has_written: bool,
    /// Set once a wait for a lock was in vain. Nothing waits again until a write has succeeded.
    is_locked_out: bool,
    read_failed: Option<i64>,
    write_failed: Option<i64>,
    warning: Option<CacheError>,
    warned: bool,
}

/// How an answer compares with the entry that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audit {
    /// Also if there was no entry, or the mode is not [`CacheMode::Verify`].
    Passed,
    /// The entry held another answer.
    Differed,
    /// Z3 contradicts a lane that needs no Z3, which is a bug in that lane.
    LanesDiffered,
    /// Z3 proves a check that a run has failed, which is a bug in whatever made the problem.
    RunDiffered,
}

/// Trouble with the store. It costs time, and never changes an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CacheError {
    /// No folder was named, and the user has no cache directory.
    #[error("there is no folder for the cache; set {}", CacheOptions::FOLDER_VARIABLE)]
    NoFolder,
    /// The folder or its file cannot be read or written.
    #[error("cannot use the cache in {}: {cause}", folder.display())]
    Unusable {
        /// The cache's folder.
        folder: PathBuf,
        /// What the system or SQLite reported.
        cause: String,
    },
    /// Another process held the file's lock for too long.
    #[error("cannot use the cache in {}: another process has locked it", folder.display())]
    Locked {
        /// The cache's folder.
        folder: PathBuf,
    },
    /// The file was damaged, and has been replaced.
    #[error("the cache in {} was damaged and has been emptied: {cause}", folder.display())]
    Damaged {
        /// The cache's folder.
        folder: PathBuf,
        /// How the damage showed.
        cause: String,
    },
}

/// How much a store holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheUsage {
    /// The absolute path of the folder.
    pub folder: PathBuf,
    /// The number of entries in this release's format.
    pub entries: u64,
    /// The size of the files of every format.
    pub bytes: u64,
}

impl Store {
    /// Touches no file until the store is used.
    pub fn new(options: CacheOptions) -> Store {
        Store { options, clock: seconds_now, state: Mutex::default() }
    }

    /// Whether every answer is found anew, and compared with its entry.
    pub fn audits(&self) -> bool {
        self.options.mode == CacheMode::Verify
    }

    /// Whether anything is written.
    pub fn is_on(&self) -> bool {
        self.options.mode != CacheMode::Off
    }

    pub(crate) fn replays(&self) -> bool {
        self.options.mode == CacheMode::Use
    }

    /// The stored answer, if the mode allows replaying one.
    pub fn get<T: DeserializeOwned>(&self, key: &Digest) -> Option<T> {
        match self.options.mode {
            CacheMode::Use => postcard::from_bytes(&self.read(key)?).ok(),
            CacheMode::Verify | CacheMode::Refresh | CacheMode::Off => None,
        }
    }

    /// Stores an answer that any other run would repeat: never a timeout or a crash. It reaches
    /// the disk with the next [`Store::flush`] at the latest, and [`Store::get`] sees it from then.
    pub fn put<T: Serialize + DeserializeOwned + PartialEq>(&self, key: &Digest, new: &T) -> Audit {
        self.put_checked(key, new, |old| old == new)
    }

    /// As [`Store::put`], where an audit asks `agrees` about the entry that `answer` replaces.
    pub fn put_checked<T: Serialize + DeserializeOwned>(
        &self,
        key: &Digest,
        answer: &T,
        agrees: impl FnOnce(&T) -> bool,
    ) -> Audit {
        let old = match self.options.mode {
            CacheMode::Off => return Audit::Passed,
            CacheMode::Use | CacheMode::Refresh => None,
            CacheMode::Verify => self.read(key),
        };
        let value = encode(answer);
        if old.as_ref() == Some(&value) {
            return Audit::Passed;
        }
        self.enqueue(|state| {
            state.batch_bytes += value.len();
            state.batch.entries.push((*key, value));
        });
        let Some(old) = old else { return Audit::Passed };
        let is_same = postcard::from_bytes(&old).is_ok_and(|old| agrees(&old));
        if is_same { Audit::Passed } else { Audit::Differed }
    }

    /// Writes what is waiting. Dropping the store does so too.
    pub fn flush(&self) {
        self.write_batch(&mut self.state());
    }

    /// The first trouble that the store met, once.
    pub fn take_warning(&self) -> Option<CacheError> {
        self.state().warning.take()
    }

    /// Creates nothing, whatever the mode.
    pub fn usage(&self) -> Result<CacheUsage, CacheError> {
        let folder = self.options.resolved_folder().ok_or(CacheError::NoFolder)?;
        let mut entries = 0;
        if Table::path(&folder).exists() {
            entries = self.attempt(&mut self.state(), |table| table.entries())?;
        }
        let files = table::files(&folder).map_err(|error| unusable(&folder, error))?;
        let bytes = files.iter().filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum();
        Ok(CacheUsage { folder, entries, bytes })
    }

    /// Deletes the store's files, of any format version, and leaves all else in the folder.
    pub fn clear(&self) -> Result<PathBuf, CacheError> {
        let folder = self.options.resolved_folder().ok_or(CacheError::NoFolder)?;
        *self.state() = State::default();
        let files = table::files(&folder);
        let removed = files.and_then(|files| files.iter().try_for_each(|it| table::remove(it)));
        removed.map_err(|error| unusable(&folder, error))?;
        Ok(folder)
    }

    fn read(&self, key: &Digest) -> Option<Vec<u8>> {
        let now = (self.clock)();
        let mut state = self.state();
        if is_paused(state.read_failed, now) {
            return None;
        }
        let entry = self.attempt(&mut state, |table| table.read(key)).unwrap_or_else(|error| {
            // Asking again costs no wait, and the lock may be gone by then.
            if !matches!(error, CacheError::Locked { .. }) {
                state.read_failed = Some(now);
            }
            state.warn(error);
            None
        })?;
        state.remember(key, &entry.value);
        drop(state);
        if now.abs_diff(entry.used) >= USE_TIME_PRECISION_SECONDS {
            self.enqueue(|state| state.batch.touched.push(*key));
        }
        Some(entry.value)
    }

    fn enqueue(&self, add: impl FnOnce(&mut State)) {
        let now = (self.clock)();
        let mut state = self.state();
        add(&mut state);
        let started = *state.batch_started.get_or_insert(now);
        if started != now || state.is_batch_full() {
            self.write_batch(&mut state);
        }
    }

    fn write_batch(&self, state: &mut State) {
        if state.batch_started.is_none() {
            return;
        }
        state.batch_started = None;
        let _span =
            tracing::debug_span!("write_store", entries = state.batch.entries.len()).entered();
        let now = (self.clock)();
        let can_wait = !state.is_batch_full();
        let mut batch = std::mem::take(&mut state.batch);
        // In this order each page is visited once. A later entry still replaces an earlier one.
        batch.entries.sort_by_key(|(key, _)| key.0);
        // Once is enough to find damage from before this process, and keeps later writes cheap.
        let mut expected: Vec<Digest> = Vec::new();
        if !state.has_written {
            state.has_written = true;
            expected.extend(state.seen.iter().chain(&batch.entries).map(|(key, _)| *key));
        }
        let write = |table: &mut Table| {
            table.write(&batch, now, self.options.max_bytes)?;
            table.check_present(expected.iter())
        };
        if !is_paused(state.write_failed, now) {
            match self.attempt(state, write) {
                Ok(()) => state.set_locked_out(false),
                Err(error @ CacheError::Locked { .. }) if can_wait => {
                    state.warn(error);
                    state.batch = batch;
                    state.batch_started = Some(now);
                    return;
                }
                Err(error) => {
                    state.write_failed = Some(now);
                    state.warn(error);
                }
            }
        }
        state.batch_bytes = 0;
        batch.entries.iter().for_each(|(key, value)| state.remember(key, value));
    }

    /// Runs `work`, and again on a new file if the old one is damaged or gone.
    fn attempt<T>(
        &self,
        state: &mut State,
        work: impl Fn(&mut Table) -> Result<T, TableError>,
    ) -> Result<T, CacheError> {
        let first = match state.table.as_mut().map(&work) {
            Some(Ok(done)) => return Ok(done),
            Some(Err(error)) => Some(error),
            None => None,
        };
        let folder = self.options.resolved_folder().ok_or(CacheError::NoFolder)?;
        if let Some(error @ (TableError::Unavailable(_) | TableError::Locked)) = first {
            state.table = None;
            return Err(state.give_up(&folder, error));
        }
        // The file that was open may have been deleted or mended since, so only a new connection
        // can show that the one that is there now is damaged.
        let reopened = |state: &mut State| work(self.reopen(state, &folder)?);
        match reopened(state) {
            Ok(done) => return Ok(done),
            Err(error @ (TableError::Unavailable(_) | TableError::Locked)) => {
                return Err(state.give_up(&folder, error));
            }
            Err(TableError::Moved) => {}
            // A file that this user may not write is not theirs to replace, and is likely sound.
            Err(TableError::Damaged(cause)) if privacy::is_read_only(&Table::path(&folder)) => {
                return Err(unusable(&folder, cause));
            }
            Err(TableError::Damaged(cause)) => {
                state.table = None;
                table::discard(&folder).map_err(|error| unusable(&folder, error))?;
                state.warn(CacheError::Damaged { folder: folder.clone(), cause });
                let saved = WriteBatch { entries: state.seen.clone(), touched: Vec::new() };
                let written = self
                    .reopen(state, &folder)
                    .and_then(|table| table.write(&saved, (self.clock)(), self.options.max_bytes));
                written.map_err(|error| state.give_up(&folder, error))?;
            }
        }
        reopened(state).map_err(|error| state.give_up(&folder, error))
    }

    fn reopen<'a>(&self, state: &'a mut State, folder: &Path) -> Result<&'a mut Table, TableError> {
        state.table = None;
        // A folder that the user names may be shared on purpose, so it keeps its permissions.
        if self.options.folder.is_none() {
            privacy::restrict(folder);
            table::files(folder)?.iter().for_each(|file| privacy::restrict(file));
        }
        let max_wait = if state.is_locked_out { Duration::ZERO } else { MAX_LOCK_WAIT };
        Ok(state.table.insert(Table::open(folder, max_wait)?))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Store {
    /// A store that is off.
    fn default() -> Store {
        Store::new(CacheOptions::default())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.flush();
    }
}

impl State {
    fn is_batch_full(&self) -> bool {
        self.batch.entries.len() + self.batch.touched.len() >= MAX_BATCH_ENTRIES
            || self.batch_bytes >= MAX_BATCH_BYTES
    }

    fn set_locked_out(&mut self, is_locked_out: bool) {
        if self.is_locked_out != is_locked_out {
            self.is_locked_out = is_locked_out;
            // A connection is told how long to wait when it is opened.
            self.table = None;
        }
    }

    /// The error to report when no further attempt would help.
    fn give_up(&mut self, folder: &Path, error: TableError) -> CacheError {
        match error {
            TableError::Locked => {
                self.set_locked_out(true);
                CacheError::Locked { folder: folder.to_owned() }
            }
            TableError::Damaged(_) | TableError::Moved | TableError::Unavailable(_) => {
                unusable(folder, error)
            }
        }
    }

    fn remember(&mut self, key: &Digest, value: &[u8]) {
        self.seen_bytes = self.seen_bytes.saturating_add(size_of::<Digest>() + value.len());
        if self.seen_bytes <= MAX_BATCH_BYTES {
            self.seen.push((*key, value.to_vec()));
        }
    }

    fn warn(&mut self, error: CacheError) {
        if !self.warned {
            self.warned = true;
            self.warning = Some(error);
        }
    }
}

fn unusable(folder: &Path, cause: impl ToString) -> CacheError {
    CacheError::Unusable { folder: folder.to_owned(), cause: cause.to_string() }
}

fn is_paused(failed: Option<i64>, now: i64) -> bool {
    failed.is_some_and(|failed| now.abs_diff(failed) < PAUSE_SECONDS)
}

fn seconds_now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().cast_signed()
}
