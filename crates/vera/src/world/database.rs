//! `DB`, on SQLite. Each statement is committed as it ends, so an `Ok` is never a write that is lost.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};
use vera_ide::Cells;

const URL_VARIABLE: &str = "VERA_DB_URL";
/// How long a statement waits for another connection's lock.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_RESULT_BYTES: usize = 256 << 20;
/// What a cell costs beyond its text, once it is a value.
const CELL_BYTES: usize = 256;
/// SQLite takes so many steps between two looks at the deadline.
const STEPS_PER_POLL: i32 = 10_000;

#[derive(Debug, thiserror::Error)]
pub(super) enum DatabaseError {
    #[error("cannot open database: {0}")]
    Open(rusqlite::Error),
    #[error("a transaction cannot be left open, because each statement is committed as it ends")]
    Transaction,
    #[error("the rows take more than {} MiB", MAX_RESULT_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}

/// The one connection of a run.
#[derive(Default)]
pub(super) struct Database(Option<Connection>);

pub(super) struct Outcome {
    /// -1 for a statement that is not of a kind to change rows.
    pub(super) changed: i64,
    pub(super) rows: Vec<Cells>,
}

impl Database {
    pub(super) fn run(
        &mut self,
        sql: &str,
        parameters: Cells,
        deadline: Option<Instant>,
    ) -> Result<Outcome, DatabaseError> {
        let connection = match &mut self.0 {
            Some(connection) => connection,
            unopened => unopened.insert(open(deadline).map_err(DatabaseError::Open)?),
        };
        let total_before = connection.total_changes();
        let rows = rows(connection, sql, parameters);
        // What followed would be reported as done, and then be undone if the program never committed.
        if !connection.is_autocommit() {
            connection.execute_batch("ROLLBACK")?;
            return Err(DatabaseError::Transaction);
        }
        let keyword =
            sql.trim_start().split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
        let changes_rows = ["insert", "update", "delete", "replace"]
            .iter()
            .any(|it| keyword.eq_ignore_ascii_case(it));
        let has_changed = changes_rows || connection.total_changes() != total_before;
        let changed =
            if has_changed { connection.changes().try_into().unwrap_or(i64::MAX) } else { -1 };
        Ok(Outcome { changed, rows: rows? })
    }
}

fn open(deadline: Option<Instant>) -> rusqlite::Result<Connection> {
    let url = std::env::var_os(URL_VARIABLE).unwrap_or_default();
    let mut connection = match url.to_str() {
        Some("" | ":memory:" | "sqlite::memory:" | "sqlite://" | "sqlite:///:memory:") => {
            Connection::open_in_memory()
        }
        text => {
            let path =
                text.and_then(|it| it.strip_prefix("sqlite:///").or(it.strip_prefix("sqlite://")));
            Connection::open(path.map_or(PathBuf::from(&url), PathBuf::from))
        }
    }?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if let Some(deadline) = deadline {
        connection.progress_handler(STEPS_PER_POLL, Some(move || Instant::now() >= deadline))?;
    }
    Ok(connection)
}

/// Reads them to the end, since only then is a write committed.
fn rows(
    connection: &Connection,
    sql: &str,
    parameters: Cells,
) -> Result<Vec<Cells>, DatabaseError> {
    let mut statement = connection.prepare_cached(sql)?;
    let columns = statement.column_count();
    let (mut found, mut rows, mut bytes) =
        (statement.query(params_from_iter(parameters))?, Vec::new(), 0);
    while let Some(row) = found.next()? {
        let cells = (0..columns).map(|column| row.get_ref(column).map(text));
        let cells = cells.collect::<rusqlite::Result<Cells>>()?;
        bytes += cells
            .iter()
            .map(|cell| CELL_BYTES + cell.as_ref().map_or(0, String::len))
            .sum::<usize>();
        if bytes > MAX_RESULT_BYTES {
            return Err(DatabaseError::TooLarge);
        }
        rows.push(cells);
    }
    Ok(rows)
}

fn text(cell: ValueRef<'_>) -> Option<String> {
    match cell {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string()),
        ValueRef::Real(number) => Some(vera_ide::float_repr(number)),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Some(String::from_utf8_lossy(bytes).into_owned())
        }
    }
}
