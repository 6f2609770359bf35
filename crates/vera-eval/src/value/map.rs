//! Persistent maps that remember the order in which their keys were inserted.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rpds::HashTrieMap;

use super::Value;
use super::compare::key_hash;
use crate::OpError;
use crate::heap::{self, Charge};
use crate::meter::Meter;

/// An immutable table, which also serves for sets.
#[derive(Clone, Default)]
#[repr(transparent)]
pub struct Map(Rc<MapData>);

#[derive(Default)]
struct MapData {
    entries: HashTrieMap<MapKey, MapEntry>,
    insertions: u64,
}

/// As keys, the two zeros are one, and so are all NaNs.
struct MapKey {
    hash: u64,
    value: Value,
}

struct MapEntry {
    insertion: u64,
    value: Value,
    _charge: Charge,
}

impl Map {
    pub(super) fn from_entries(entries: impl IntoIterator<Item = (Value, Value)>) -> Map {
        let (mut table, meter) = (MapData::default(), Meter::unlimited());
        for (key, value) in entries {
            if let Ok(key) = MapKey::new(key, &meter) {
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
        entries.sort_unstable_by_key(|(_, entry)| entry.insertion);
        entries.into_iter().map(|(key, entry)| (key.value.clone(), entry.value.clone())).collect()
    }

    pub(crate) fn get(&self, key: &Value, meter: &Meter<'_>) -> Result<Option<Value>, OpError> {
        Ok(self.0.entries.get(&MapKey::new(key.clone(), meter)?).map(|entry| entry.value.clone()))
    }

    pub(crate) fn with(
        &self,
        key: &Value,
        value: Value,
        meter: &Meter<'_>,
    ) -> Result<Map, OpError> {
        let mut table = MapData { entries: self.0.entries.clone(), insertions: self.0.insertions };
        table.insert(MapKey::new(key.clone(), meter)?, value);
        Ok(Map(Rc::new(table)))
    }

    pub(crate) fn without(&self, key: &Value, meter: &Meter<'_>) -> Result<Map, OpError> {
        let entries = self.0.entries.remove(&MapKey::new(key.clone(), meter)?);
        Ok(Map(Rc::new(MapData { entries, insertions: self.0.insertions })))
    }
}

impl MapData {
    /// A key that is already there keeps its place, and its value: `0.0` is not replaced by `-0.0`.
    fn insert(&mut self, mut key: MapKey, value: Value) {
        let mut insertion = self.insertions;
        match self.entries.get_key_value(&key) {
            Some((known, entry)) => (key.value, insertion) = (known.value.clone(), entry.insertion),
            None => self.insertions += 1,
        }
        self.entries.insert_mut(key, MapEntry { insertion, value, _charge: Charge::new(0) });
    }
}

impl Drop for MapEntry {
    fn drop(&mut self) {
        heap::release(std::mem::take(&mut self.value));
    }
}

impl MapKey {
    fn new(value: Value, meter: &Meter<'_>) -> Result<MapKey, OpError> {
        Ok(MapKey { hash: key_hash(&value, meter)?, value })
    }
}

impl PartialEq for MapKey {
    fn eq(&self, other: &MapKey) -> bool {
        self.hash == other.hash && self.value == other.value
    }
}

impl Eq for MapKey {}

impl Hash for MapKey {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}
