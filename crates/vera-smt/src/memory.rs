//! Final outcomes of recent problems, in bounded space. An aborted goal is never kept.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Abort, Digest, Model, Outcome, SolverValue};

/// Bytes in each of the two generations.
const MAX_GENERATION_BYTES: usize = 8 << 20;
/// The bytes that an entry takes beside its outcomes.
const ENTRY_OVERHEAD: usize = 96;

/// Entries move to `young` when used; `old` is dropped whenever `young` fills.
#[derive(Default)]
pub(crate) struct MemoryCache {
    young: FxHashMap<Digest, Vec<Option<Outcome>>>,
    young_size: usize,
    old: FxHashMap<Digest, Vec<Option<Outcome>>>,
    /// Never evicted.
    aborted: FxHashSet<Digest>,
}

impl MemoryCache {
    pub(crate) fn recall(&self, key: &Digest) -> Option<Vec<Option<Outcome>>> {
        self.young.get(key).or_else(|| self.old.get(key)).cloned()
    }

    /// Keeps the final outcomes, and says whether any attempt at the problem was ever aborted.
    pub(crate) fn record(&mut self, key: Digest, outcomes: &[Outcome]) -> bool {
        let final_outcomes = final_outcomes(outcomes);
        // Whoever cancels a proof drops its answer, so no later answer has to correct it.
        let is_cancelled = outcomes.contains(&Outcome::Aborted(Abort::Cancelled));
        let is_aborted = final_outcomes.contains(&None);
        if is_aborted && !is_cancelled {
            self.aborted.insert(key);
        }
        let ever_aborted = is_aborted || self.aborted.contains(&key);

        // A problem with an entry is not sort-checked again, and only a final outcome shows that it
        // has passed.
        if final_outcomes.iter().any(Option::is_some) {
            if self.young_size >= MAX_GENERATION_BYTES {
                self.old = std::mem::take(&mut self.young);
                self.young_size = 0;
            }
            let size = ENTRY_OVERHEAD + outcomes.iter().map(outcome_size).sum::<usize>();
            self.old.remove(&key);
            let replaced = self.young.insert(key, final_outcomes);
            if replaced.is_none() {
                self.young_size += size;
            }
        }
        ever_aborted
    }
}

/// The outcomes that another run would repeat.
pub(crate) fn final_outcomes(outcomes: &[Outcome]) -> Vec<Option<Outcome>> {
    outcomes.iter().map(|outcome| Some(outcome).filter(|it| is_final(it)).cloned()).collect()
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

fn value_size(value: &SolverValue) -> usize {
    size_of::<SolverValue>()
        + match value {
            SolverValue::String(bytes) => bytes.len(),
            SolverValue::Data { fields, .. } => fields.iter().map(value_size).sum(),
            _ => 0,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u8) -> Digest {
        Digest([number; 32])
    }

    #[test]
    fn unused_entries_are_evicted_but_an_abort_is_not_forgotten() {
        let mut memory = MemoryCache::default();
        memory.record(key(0), &[Outcome::Proved, Outcome::Aborted(Abort::Deadline)]);
        assert_eq!(memory.recall(&key(0)), Some(vec![Some(Outcome::Proved), None]));
        let large =
            [Outcome::Refuted(Model(vec![SolverValue::String(vec![0; MAX_GENERATION_BYTES / 2])]))];
        for number in 2..8 {
            memory.record(key(1), &[Outcome::Proved]);
            assert!(!memory.record(key(number), &large));
        }
        assert_eq!(memory.recall(&key(0)), None);
        assert!(memory.recall(&key(1)).is_some());
        assert!(memory.record(key(0), &[Outcome::Proved, Outcome::Proved]));
    }
}
