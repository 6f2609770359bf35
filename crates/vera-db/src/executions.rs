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
pub struct Executions {
    executed: BTreeMap<String, usize>,
    confirmed: BTreeMap<String, usize>,
}

impl Executions {
    /// How many times `query` ran.
    pub fn of(&self, query: &str) -> usize {
        self.executed.get(query).copied().unwrap_or(0)
    }

    /// How many remembered results of `query` were confirmed to be still right, without running it.
    pub fn confirmations_of(&self, query: &str) -> usize {
        self.confirmed.get(query).copied().unwrap_or(0)
    }

    /// How many remembered results of any query were confirmed.
    pub fn total_confirmations(&self) -> usize {
        self.confirmed.values().sum()
    }

    /// How many times any query ran.
    pub fn total(&self) -> usize {
        self.executed.values().sum()
    }

    /// The queries that ran, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, usize)> {
        self.executed.iter().map(|(query, &count)| (query.as_str(), count))
    }
}

#[derive(Clone, Default)]
pub(crate) struct ExecutionLog(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    executed: FxHashMap<IngredientIndex, usize>,
    confirmed: FxHashMap<IngredientIndex, usize>,
}

impl ExecutionLog {
    pub(crate) fn recorder(&self) -> Box<dyn Fn(Event) + Send + Sync> {
        let counts = Arc::clone(&self.0);
        Box::new(move |event| match event.kind {
            EventKind::WillExecute { database_key } => {
                *lock(&counts).executed.entry(database_key.ingredient_index()).or_default() += 1;
            }
            EventKind::DidValidateMemoizedValue { database_key } => {
                *lock(&counts).confirmed.entry(database_key.ingredient_index()).or_default() += 1;
            }
            _ => {}
        })
    }

    pub(crate) fn take(&self, db: &dyn salsa::Database) -> Executions {
        let by_name = |counts: FxHashMap<IngredientIndex, usize>| {
            let mut named = BTreeMap::new();
            for (query, count) in counts {
                *named.entry(db.ingredient_debug_name(query).into_owned()).or_default() += count;
            }
            named
        };
        let Counts { executed, confirmed } = std::mem::take(&mut *lock(&self.0));
        Executions { executed: by_name(executed), confirmed: by_name(confirmed) }
    }
}
