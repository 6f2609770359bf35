//! Final outcomes of recent problems, in bounded space. An aborted goal is never kept.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Digest, Model, Outcome, Value};

/// Bytes in each of the two generations.
const GENERATION_SIZE: usize = 8 << 20;

/// Entries move to `young` when used; `old` is dropped whenever `young` fills.
#[derive(Default)]
pub(crate) struct Memory {
    young: FxHashMap<Digest, Vec<Option<Outcome>>>,
    young_size: usize,
    old: FxHashMap<Digest, Vec<Option<Outcome>>>,
    /// Never evicted.
    aborted: FxHashSet<Digest>,
}

impl Memory {
    pub(crate) fn recall(&self, key: &Digest) -> Option<Vec<Option<Outcome>>> {
        self.young.get(key).or_else(|| self.old.get(key)).cloned()
    }

    /// Keeps the final outcomes, and says whether any attempt at the problem was ever aborted.
    pub(crate) fn record(&mut self, key: Digest, outcomes: &[Outcome]) -> bool {
        let finals = finals(outcomes);
        if finals.contains(&None) {
            self.aborted.insert(key);
        }
        let ever_aborted = self.aborted.contains(&key);

        // An entry vouches that its problem is well sorted, which only a final outcome shows.
        if finals.iter().any(Option::is_some) {
            if self.young_size >= GENERATION_SIZE {
                self.old = std::mem::take(&mut self.young);
                self.young_size = 0;
            }
            let size = 96 + outcomes.iter().map(outcome_size).sum::<usize>();
            self.old.remove(&key);
            if self.young.insert(key, finals).is_none() {
                self.young_size += size;
            }
        }
        ever_aborted
    }
}

/// The outcomes that another run would repeat.
pub(crate) fn finals(outcomes: &[Outcome]) -> Vec<Option<Outcome>> {
    outcomes.iter().map(|outcome| is_final(outcome).then(|| outcome.clone())).collect()
}

fn is_final(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Proved
        | Outcome::Refuted(_)
        | Outcome::OppositeProved(_)
        | Outcome::Unknown
        | Outcome::Saturated => true,
        Outcome::Aborted(_) => false,
    }
}

fn outcome_size(outcome: &Outcome) -> usize {
    size_of::<Outcome>()
        + match outcome {
            Outcome::Refuted(Model(values)) | Outcome::OppositeProved(Model(values)) => {
                values.iter().map(value_size).sum()
            }
            Outcome::Proved | Outcome::Unknown | Outcome::Saturated | Outcome::Aborted(_) => 0,
        }
}

fn value_size(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(bytes) => bytes.len(),
            Value::Data { fields, .. } => fields.iter().map(value_size).sum(),
            _ => 0,
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Abort;

    fn key(number: u8) -> Digest {
        Digest([number; 32])
    }

    #[test]
    fn unused_entries_are_evicted_but_an_abort_is_not_forgotten() {
        let mut memory = Memory::default();
        memory.record(key(0), &[Outcome::Proved, Outcome::Aborted(Abort::Deadline)]);
        assert_eq!(memory.recall(&key(0)), Some(vec![Some(Outcome::Proved), None]));
        let large = [Outcome::Refuted(Model(vec![Value::String(vec![0; GENERATION_SIZE / 2])]))];
        for number in 2..8 {
            memory.record(key(1), &[Outcome::Proved]);
            assert!(!memory.record(key(number), &large));
        }
        assert_eq!(memory.recall(&key(0)), None);
        assert!(memory.recall(&key(1)).is_some());
        assert!(memory.record(key(0), &[Outcome::Proved, Outcome::Proved]));
    }
}
