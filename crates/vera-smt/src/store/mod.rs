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
use self::table::{Batch, Fault, Table};
use crate::{Digest, wire};

/// Writes wait until there are this many entries or bytes, or until the clock's next second.
const BATCH_ENTRIES: usize = 4096;
const BATCH_BYTES: usize = 1 << 20;
/// An entry's time of use is only this exact, so that most warm runs write nothing.
const USE_GRAIN_SECONDS: u64 = 3600;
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
    batch: Batch,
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
    /// Z3 contradicts the interval lane, which is a bug in the lane.
    IntervalsDiffered,
}

/// Trouble with the store. It costs time, and never changes an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CacheError {
    #[error("there is no folder for the cache; set {}", CacheOptions::FOLDER_VARIABLE)]
    NoFolder,
    #[error("cannot use the cache in {}: {cause}", folder.display())]
    Unusable { folder: PathBuf, cause: String },
    #[error("cannot use the cache in {}: another process has locked it", folder.display())]
    Locked { folder: PathBuf },
    #[error("the cache in {} was damaged and has been emptied: {cause}", folder.display())]
    Damaged { folder: PathBuf, cause: String },
}

/// How much a store holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheUsage {
    /// Absolute.
    pub folder: PathBuf,
    /// In this release's format.
    pub entries: u64,
    /// In every format.
    pub bytes: u64,
}

impl Store {
    /// Touches no file until the store is used.
    pub fn new(options: CacheOptions) -> Store {
        Store { options, clock: seconds_now, state: Mutex::default() }
    }

    pub(crate) fn audits(&self) -> bool {
        self.options.mode == CacheMode::Verify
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

    pub(crate) fn put_checked<T: Serialize + DeserializeOwned>(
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
        let value = wire::encode(answer);
        if old.as_ref() == Some(&value) {
            return Audit::Passed;
        }
        self.enqueue(|state| {
            state.batch_bytes += value.len();
            state.batch.entries.push((*key, value));
        });
        match old.is_none_or(|old| postcard::from_bytes(&old).is_ok_and(|old| agrees(&old))) {
            true => Audit::Passed,
            false => Audit::Differed,
        }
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
        if now.abs_diff(entry.used) >= USE_GRAIN_SECONDS {
            self.enqueue(|state| state.batch.touched.push(*key));
        }
        Some(entry.value)
    }

    fn enqueue(&self, add: impl FnOnce(&mut State)) {
        let now = (self.clock)();
        let mut state = self.state();
        add(&mut state);
        if *state.batch_started.get_or_insert(now) != now || state.is_batch_full() {
            self.write_batch(&mut state);
        }
    }

    fn write_batch(&self, state: &mut State) {
        if state.batch_started.take().is_none() {
            return;
        }
        let now = (self.clock)();
        let can_wait = !state.is_batch_full();
        let batch = std::mem::take(&mut state.batch);
        // Once is enough to find damage from before this process, and keeps later writes cheap.
        let mut expected: Vec<Digest> = Vec::new();
        if !std::mem::replace(&mut state.has_written, true) {
            expected.extend(state.seen.iter().chain(&batch.entries).map(|(key, _)| *key));
        }
        let write = |table: &mut Table| {
            table.write(&batch, now, self.options.max_bytes)?;
            table.expect(expected.iter())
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
        work: impl Fn(&mut Table) -> Result<T, Fault>,
    ) -> Result<T, CacheError> {
        let first = match state.table.as_mut().map(&work) {
            Some(Ok(done)) => return Ok(done),
            Some(Err(fault)) => Some(fault),
            None => None,
        };
        let folder = self.options.resolved_folder().ok_or(CacheError::NoFolder)?;
        if let Some(fault @ (Fault::Unavailable(_) | Fault::Locked)) = first {
            state.table = None;
            return Err(state.give_up(&folder, fault));
        }
        // The file that was open may have been deleted or mended since, so only a new connection
        // can condemn the one that is there now.
        let reopened = |state: &mut State| work(self.reopen(state, &folder)?);
        match reopened(state) {
            Ok(done) => return Ok(done),
            Err(fault @ (Fault::Unavailable(_) | Fault::Locked)) => {
                return Err(state.give_up(&folder, fault));
            }
            Err(Fault::Moved) => {}
            // A file that this user may not write is not theirs to replace, and is likely sound.
            Err(Fault::Damaged(cause)) if privacy::is_read_only(&Table::path(&folder)) => {
                return Err(unusable(&folder, cause));
            }
            Err(Fault::Damaged(cause)) => {
                state.table = None;
                table::discard(&folder).map_err(|error| unusable(&folder, error))?;
                state.warn(CacheError::Damaged { folder: folder.clone(), cause });
                let saved = Batch { entries: state.seen.clone(), touched: Vec::new() };
                let written = self
                    .reopen(state, &folder)
                    .and_then(|table| table.write(&saved, (self.clock)(), self.options.max_bytes));
                written.map_err(|fault| state.give_up(&folder, fault))?;
            }
        }
        reopened(state).map_err(|fault| state.give_up(&folder, fault))
    }

    fn reopen<'a>(&self, state: &'a mut State, folder: &Path) -> Result<&'a mut Table, Fault> {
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
        self.batch.entries.len() + self.batch.touched.len() >= BATCH_ENTRIES
            || self.batch_bytes >= BATCH_BYTES
    }

    fn set_locked_out(&mut self, is_locked_out: bool) {
        if self.is_locked_out != is_locked_out {
            self.is_locked_out = is_locked_out;
            // A connection is told how long to wait when it is opened.
            self.table = None;
        }
    }

    /// The error for a fault that no further attempt mends.
    fn give_up(&mut self, folder: &Path, fault: Fault) -> CacheError {
        match fault {
            Fault::Locked => {
                self.set_locked_out(true);
                CacheError::Locked { folder: folder.to_owned() }
            }
            Fault::Damaged(_) | Fault::Moved | Fault::Unavailable(_) => unusable(folder, fault),
        }
    }

    fn remember(&mut self, key: &Digest, value: &[u8]) {
        self.seen_bytes = self.seen_bytes.saturating_add(size_of::<Digest>() + value.len());
        if self.seen_bytes <= BATCH_BYTES {
            self.seen.push((*key, value.to_vec()));
        }
    }

    fn warn(&mut self, error: CacheError) {
        if !std::mem::replace(&mut self.warned, true) {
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
