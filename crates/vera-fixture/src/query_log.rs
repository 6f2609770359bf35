//! Records which queries a database executes.

use std::sync::{Arc, Mutex};

use salsa::{Event, EventKind, IngredientIndex};

#[derive(Clone, Default)]
pub(crate) struct QueryLog(Arc<Mutex<Vec<IngredientIndex>>>);

impl QueryLog {
    /// What to give salsa, so that it writes to this log.
    pub(crate) fn listener(&self) -> Box<dyn Fn(Event) + Send + Sync> {
        let log = self.clone();
        Box::new(move |event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                log.0.lock().unwrap().push(database_key.ingredient_index());
            }
        })
    }

    /// Empties the log.
    pub(crate) fn take(&self, db: &dyn salsa::Database) -> Executed {
        let queries = std::mem::take(&mut *self.0.lock().unwrap());
        let name = |query| db.ingredient_debug_name(query).into_owned();
        let mut names: Vec<String> = queries.into_iter().map(name).collect();
        names.sort();
        Executed { names }
    }
}

/// The queries that ran. One whose memo was reused is not among them.
#[derive(Debug)]
pub struct Executed {
    names: Vec<String>,
}

impl Executed {
    /// How often the query of this name ran.
    pub fn count(&self, query: &str) -> usize {
        self.names.iter().filter(|name| *name == query).count()
    }

    /// For each run of a query whose name starts with `prefix`, the rest of that name. Sorted.
    pub fn with_prefix(&self, prefix: &str) -> Vec<String> {
        self.names.iter().filter_map(|name| name.strip_prefix(prefix)).map(str::to_owned).collect()
    }
}
