//! The store's one SQLite file.
//!
//! The file's name holds the format version, so releases with different formats share a folder
//! without reading or repairing each other's files. Nothing is trusted to SQLite but locking and
//! look-up: a value is returned only if its checksum holds.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, ffi, params};

use super::privacy;
use crate::{Digest, FORMAT_VERSION};

const PREFIX: &str = "outcomes-v";
const SUFFIXES: [&str; 2] = [".sqlite-journal", ".sqlite"];
/// What an entry takes on disk beside its value.
const ENTRY_OVERHEAD: u64 = 80;

/// The rollback journal stays: a write-ahead log maps shared memory, where damage is a crash. No
/// commit waits for the disk, since a power cut can only cause damage, which is found and mended.
const SCHEMA: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA cell_size_check = ON;
    PRAGMA cache_size = -8192;
    CREATE TABLE IF NOT EXISTS entries (
        key BLOB PRIMARY KEY,
        used INTEGER NOT NULL, -- seconds since 1970
        checksum BLOB NOT NULL,
        value BLOB NOT NULL
    ) WITHOUT ROWID;";

#[derive(Debug, thiserror::Error)]
pub(super) enum TableError {
    #[error("{0}")]
    Damaged(String),
    /// The file was deleted or replaced while it was open.
    #[error("it keeps being deleted")]
    Moved,
    #[error("another process has locked it")]
    Locked,
    /// The disk is full, or the folder is unusable.
    #[error("{0}")]
    Unavailable(String),
}

impl From<io::Error> for TableError {
    fn from(error: io::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<rusqlite::Error> for TableError {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        let code = error.sqlite_error().map(|it| (it.code, it.extended_code.get()));
        match code {
            Some((_, ffi::SQLITE_READONLY_DBMOVED)) => Self::Moved,
            Some((DatabaseBusy | DatabaseLocked, _)) => Self::Locked,
            // A damaged header can forbid writing. The store tells that from a read-only file.
            Some((_, ffi::SQLITE_READONLY)) => Self::Damaged(error.to_string()),
            Some((
                CannotOpen
                | DiskFull
                | FileLockingProtocolFailed
                | OutOfMemory
                | PermissionDenied
                | ReadOnly
                | SystemIoFailure,
                _,
            )) => Self::Unavailable(error.to_string()),
            // Our statements are fixed, so any other complaint is about the file.
            _ => Self::Damaged(error.to_string()),
        }
    }
}

pub(super) struct Entry {
    pub(super) value: Vec<u8>,
    pub(super) used: i64,
}

/// What one transaction writes.
#[derive(Default)]
pub(super) struct WriteBatch {
    pub(super) entries: Vec<(Digest, Vec<u8>)>,
    /// Entries that were only used.
    pub(super) touched: Vec<Digest>,
}

pub(super) struct Table(Connection);

impl Table {
    pub(super) fn path(folder: &Path) -> PathBuf {
        folder.join(format!("{PREFIX}{FORMAT_VERSION}.sqlite"))
    }

    /// Each statement waits for another process's transaction for up to `max_wait`.
    pub(super) fn open(folder: &Path, max_wait: Duration) -> Result<Table, TableError> {
        privacy::create(folder, &Table::path(folder))?;
        let connection = Connection::open(Table::path(folder))?;
        connection.busy_timeout(max_wait)?;
        connection.execute_batch(SCHEMA)?;
        Ok(Table(connection))
    }

    pub(super) fn read(&self, key: &Digest) -> Result<Option<Entry>, TableError> {
        let mut select =
            self.0.prepare_cached("SELECT used, checksum, value FROM entries WHERE key = ?")?;
        let row: Option<(i64, [u8; 32], Vec<u8>)> =
            select.query_row([key.0], |row| row.try_into()).optional()?;
        let Some((used, checksum, value)) = row else { return Ok(None) };
        if checksum != key.checksum(&value) {
            return Err(TableError::Damaged("an entry fails its checksum".to_owned()));
        }
        Ok(Some(Entry { value, used }))
    }

    pub(super) fn write(
        &mut self,
        batch: &WriteBatch,
        now: i64,
        max_bytes: u64,
    ) -> Result<(), TableError> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        {
            let mut insert = transaction.prepare_cached(
                "INSERT OR REPLACE INTO entries (key, used, checksum, value) VALUES (?, ?, ?, ?)",
            )?;
            for (key, value) in &batch.entries {
                insert.execute(params![key.0, now, key.checksum(value), value])?;
            }
            let mut touch =
                transaction.prepare_cached("UPDATE entries SET used = ? WHERE key = ?")?;
            for key in &batch.touched {
                touch.execute(params![now, key.0])?;
            }
        }
        transaction.commit()?;
        if self.bytes()? > max_bytes { self.evict(max_bytes / 2) } else { Ok(()) }
    }

    /// A damaged key can put the tree out of order, where a write hides other entries and nothing
    /// fails. They may also just have been evicted, so a loss only prompts a check of the file.
    pub(super) fn check_present<'a>(
        &self,
        keys: impl Iterator<Item = &'a Digest>,
    ) -> Result<(), TableError> {
        // Outside a transaction, each read would take and release the file's lock.
        let _reading = self.0.unchecked_transaction()?;
        for key in keys {
            if self.read(key)?.is_none() {
                let finding: String =
                    self.0.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
                return if finding == "ok" { Ok(()) } else { Err(TableError::Damaged(finding)) };
            }
        }
        Ok(())
    }

    pub(super) fn entries(&self) -> Result<u64, TableError> {
        self.number("SELECT count(*) FROM entries")
    }

    fn bytes(&self) -> Result<u64, TableError> {
        Ok(self.number("PRAGMA page_count")?.saturating_mul(self.number("PRAGMA page_size")?))
    }

    /// Keeps the most recently used entries that fit in `bytes`. A large value wastes up to a page.
    fn evict(&self, bytes: u64) -> Result<(), TableError> {
        Ok(self.0.execute_batch(&format!(
            "DELETE FROM entries WHERE key IN (
                SELECT key FROM (
                    SELECT key, sum({ENTRY_OVERHEAD} + length(value) + 4096 * (length(value) > 900))
                        OVER (ORDER BY used DESC ROWS UNBOUNDED PRECEDING) AS total
                    FROM entries
                ) WHERE total > {bytes}
            );
            VACUUM;"
        ))?)
    }

    fn number(&self, query: &str) -> Result<u64, TableError> {
        Ok(self.0.query_row(query, [], |row| row.get::<_, i64>(0))?.unsigned_abs())
    }
}

/// Deletes this version's file. A process that has it open finds out when it next writes.
pub(super) fn discard(folder: &Path) -> io::Result<()> {
    let name = |suffix| folder.join(format!("{PREFIX}{FORMAT_VERSION}{suffix}"));
    SUFFIXES.iter().try_for_each(|suffix| remove(&name(suffix)))
}

/// The files of every format version, and nothing else that the folder holds.
pub(super) fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_ours = |name: &str| {
        let rest = name.strip_prefix(PREFIX).unwrap_or_default();
        let version = SUFFIXES.iter().find_map(|suffix| rest.strip_suffix(suffix));
        version.is_some_and(|version| version.parse::<u32>().is_ok())
    };
    let listing = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing?.collect::<io::Result<Vec<_>>>()?,
    };
    let ours = listing.iter().filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    Ok(ours.map(fs::DirEntry::path).collect())
}

pub(super) fn remove(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

#[cfg(test)]
impl Table {
    /// Makes SQLite answer as it does on a full disk.
    pub(super) fn forbid_growth(&self) {
        self.number("PRAGMA max_page_count = 1").unwrap();
    }
}
