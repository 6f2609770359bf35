//! Persistent maps that remember the order in which their keys arrived.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rpds::HashTrieMap;

use super::Value;
use super::compare::key_hash;
use super::heap::{self, Charge};
use crate::OpError;
use crate::meter::Meter;

/// An immutable table, which also serves for sets.
#[derive(Clone, Default)]
pub struct Map(Rc<Table>);

#[derive(Default)]
struct Table {
    entries: HashTrieMap<Key, Entry>,
    arrivals: u64,
}

/// As keys, the two zeros are one, and so are all NaNs.
struct Key {
    hash: u64,
    value: Value,
}

struct Entry {
    arrival: u64,
    value: Value,
    _charge: Charge,
}

impl Map {
    pub(super) fn from_entries(entries: impl IntoIterator<Item = (Value, Value)>) -> Map {
        let (mut table, meter) = (Table::default(), Meter::unlimited());
        for (key, value) in entries {
            if let Ok(key) = Key::new(key, &meter) {
                table.insert(key, value);
            }
        }
        Map(Rc::new(table))
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.0.entries.size()
    }

    /// Whether it has no key.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Oldest key first.
    pub fn entries(&self) -> Vec<(Value, Value)> {
        let mut entries: Vec<_> = self.0.entries.iter().collect();
        entries.sort_unstable_by_key(|(_, entry)| entry.arrival);
        entries.into_iter().map(|(key, entry)| (key.value.clone(), entry.value.clone())).collect()
    }

    pub(crate) fn get(&self, key: &Value, meter: &Meter<'_>) -> Result<Option<Value>, OpError> {
        Ok(self.0.entries.get(&Key::new(key.clone(), meter)?).map(|entry| entry.value.clone()))
    }

    pub(crate) fn with(
        &self,
        key: &Value,
        value: Value,
        meter: &Meter<'_>,
    ) -> Result<Map, OpError> {
        let mut table = Table { entries: self.0.entries.clone(), arrivals: self.0.arrivals };
        table.insert(Key::new(key.clone(), meter)?, value);
        Ok(Map(Rc::new(table)))
    }

    pub(crate) fn without(&self, key: &Value, meter: &Meter<'_>) -> Result<Map, OpError> {
        let entries = self.0.entries.remove(&Key::new(key.clone(), meter)?);
        Ok(Map(Rc::new(Table { entries, arrivals: self.0.arrivals })))
    }
}

impl Table {
    /// A key that is already there keeps its place and its spelling.
    fn insert(&mut self, mut key: Key, value: Value) {
        let mut arrival = self.arrivals;
        match self.entries.get_key_value(&key) {
            Some((known, entry)) => (key.value, arrival) = (known.value.clone(), entry.arrival),
            None => self.arrivals += 1,
        }
        self.entries.insert_mut(key, Entry { arrival, value, _charge: Charge::new(0) });
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        heap::release(std::mem::take(&mut self.value));
    }
}

impl Key {
    fn new(value: Value, meter: &Meter<'_>) -> Result<Key, OpError> {
        Ok(Key { hash: key_hash(&value, meter)?, value })
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.hash == other.hash && self.value == other.value
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}
