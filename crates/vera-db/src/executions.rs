//! Counts which queries ran, so that tests can show what did not.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use salsa::{Event, EventKind, IngredientIndex};

use crate::sync::lock;

/// How many times each query ran, by the name of its function.
///
/// The names are internals, and change without notice. See [`Options::count_executions`].
///
/// [`Options::count_executions`]: crate::Options::count_executions
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Executions(BTreeMap<String, usize>);

impl Executions {
    /// How many times `query` ran.
    pub fn of(&self, query: &str) -> usize {
        self.0.get(query).copied().unwrap_or(0)
    }

    /// How many times any query ran.
    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// The queries that ran, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().map(|(query, &count)| (query.as_str(), count))
    }
}

#[derive(Default)]
pub(crate) struct ExecutionLog(Arc<Mutex<FxHashMap<IngredientIndex, usize>>>);

impl ExecutionLog {
    pub(crate) fn recorder(&self) -> Box<dyn Fn(Event) + Send + Sync> {
        let counts = Arc::clone(&self.0);
        Box::new(move |event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                let mut counts = lock(&counts);
                *counts.entry(database_key.ingredient_index()).or_default() += 1;
            }
        })
    }

    pub(crate) fn take(&self, db: &dyn salsa::Database) -> Executions {
        let mut by_name = BTreeMap::new();
        for (query, count) in lock(&self.0).drain() {
            *by_name.entry(db.ingredient_debug_name(query).into_owned()).or_default() += count;
        }
        Executions(by_name)
    }
}
