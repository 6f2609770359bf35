//! Checks that a `decreases` measure gets smaller on each recursive call.

use std::cmp::Ordering;
use std::slice;

use num_bigint::Sign;

use super::Machine;
use crate::program::Register;
use crate::{Check, FailedDescent, Map, OpError, Record, Value};

impl Machine<'_> {
    /// The history is a unit at the start of a chain of recursive calls. After that it is the
    /// last measure, or a map of them if there is a `key`.
    #[inline]
    pub(super) fn check_decreases(
        &mut self,
        history: Register,
        key: Option<u32>,
        measure: Register,
        lexicographic: bool,
    ) -> Result<(), OpError> {
        if let (None, &Value::Int(last), &Value::Int(next)) =
            (key, self.get(history), self.get(measure))
            && (0..last).contains(&next)
        {
            self.set(history, Value::Int(next));
            return Ok(());
        }
        let next = self.take(measure);
        let updated = self.updated_history(self.get(history), key, next, lexicographic)?;
        self.set(history, updated);
        Ok(())
    }

    #[inline(never)]
    fn updated_history(
        &self,
        history: &Value,
        key: Option<u32>,
        next: Value,
        lexicographic: bool,
    ) -> Result<Value, OpError> {
        let Some(key) = key.map(|key| Value::Int(key.into())) else {
            self.check_decrease(history, &next, lexicographic)?;
            return Ok(next);
        };
        let history =
            if let Value::Map(history) = history { history.clone() } else { Map::default() };
        self.check_decrease(
            &history.get(&key, self.meter)?.unwrap_or_default(),
            &next,
            lexicographic,
        )?;
        history.with(&key, next, self.meter).map(Value::Map)
    }

    fn check_decrease(
        &self,
        last: &Value,
        next: &Value,
        lexicographic: bool,
    ) -> Result<(), OpError> {
        let (last, next) = match (last, next) {
            (Value::Unit, _) => return Ok(()),
            (Value::Tuple(last), Value::Tuple(next)) if lexicographic => {
                (last.fields(), next.fields())
            }
            _ => (slice::from_ref(last), slice::from_ref(next)),
        };
        let Some(failed) = failed_descent(last, next, |record| Ok(record.size()))? else {
            return Ok(());
        };
        // By size, a child that is held in an array is no smaller than its parent.
        if failed_descent(last, next, |record| record.deep_size(self.meter))?.is_none() {
            return Ok(());
        }
        self.failed_descent.set(Some(failed));
        Err(OpError::Failed(Check::Decreases))
    }
}

/// The first component that differs must be smaller, and not negative. `None` if it is.
fn failed_descent(
    last: &[Value],
    next: &[Value],
    size: impl Fn(&Record) -> Result<u64, OpError>,
) -> Result<Option<FailedDescent>, OpError> {
    let rank = |value: &Value| match value.as_record() {
        Some(record) => size(record).map(i128::from),
        None => value.as_int().map(i128::from).ok_or(OpError::IllTyped),
    };
    let mut change = FailedDescent { before: 0, after: 0 };
    for (last, next) in last.iter().zip(next) {
        if let (Value::BigInt(_), _) | (_, Value::BigInt(_)) = (last, next) {
            let (last, next) = last.as_integer().zip(next.as_integer()).ok_or(OpError::IllTyped)?;
            if next < last && next.sign() != Sign::Minus {
                return Ok(None);
            }
            match (i128::try_from(&*last), i128::try_from(&*next)) {
                (Ok(before), Ok(after)) => change = FailedDescent { before, after },
                _ if next == last => {}
                // The check fails, by numbers that are too large to be reported.
                _ => return Err(OpError::Failed(Check::Decreases)),
            }
            if next == last {
                continue;
            }
            break;
        }
        change = FailedDescent { before: rank(last)?, after: rank(next)? };
        match change.after.cmp(&change.before) {
            Ordering::Less if change.after >= 0 => return Ok(None),
            Ordering::Less | Ordering::Greater => break,
            // Sharing can make values too large to count, and then a decrease cannot be seen.
            Ordering::Equal if change.after == u64::MAX.into() => return Ok(None),
            Ordering::Equal => {}
        }
    }
    Ok(Some(change))
}
