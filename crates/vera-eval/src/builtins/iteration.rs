//! The higher-order built-ins that are no pass over an array, as state machines.
//!
//! They cannot call their function themselves, since it must run on the machine's stack. So each
//! says which call it wants next, and the compiled loop makes that call.

use std::mem::take;

use vera_types::Builtin;

use super::Args;
use crate::meter::Meter;
use crate::value::prelude;
use crate::{OpError, Value};

pub(crate) struct Iteration {
    /// Whether the function has been called, so that there is a result to read.
    started: bool,
    state: IterationState,
}

enum IterationState {
    MergeSort(MergeSort),
    /// The function is applied to what the `Some` or `Ok` holds, if it is one.
    Once(Builtin, Value),
}

/// A stable merge sort, from the bottom up.
struct MergeSort {
    from: Vec<Value>,
    into: Vec<Value>,
    width: usize,
    left: std::ops::Range<usize>,
    right: std::ops::Range<usize>,
}

impl Iteration {
    /// `values` are the arguments before the function.
    pub(crate) fn new(
        builtin: Builtin,
        values: &[Value],
        meter: &Meter<'_>,
    ) -> Result<Self, OpError> {
        debug_assert!(builtin.is_higher_order());
        let args = Args { values, meter };
        let state = match args.value(0)? {
            Value::Array(array) if builtin == Builtin::ArraySortBy => {
                meter.reserve(array.len() * 2, size_of::<Value>())?;
                let from = array.iter().collect();
                IterationState::MergeSort(MergeSort {
                    from,
                    into: Vec::new(),
                    width: 1,
                    left: 0..0,
                    right: 0..0,
                })
            }
            other => IterationState::Once(builtin, other.clone()),
        };
        Ok(Iteration { started: false, state })
    }

    /// Takes one step, and says whether the built-in is done.
    ///
    /// The first register holds the result of the last call. The step leaves in the registers the
    /// arguments of the next call or, if it is done, the result of the built-in.
    pub(crate) fn advance(&mut self, registers: &mut [Value]) -> Result<bool, OpError> {
        let [first, second, ..] = registers else { return Err(OpError::IllTyped) };
        let last = if self.started { Some(take(first)) } else { None };
        self.started = true;
        let result = match &mut self.state {
            IterationState::MergeSort(sort) => sort.advance(last, first, second),
            IterationState::Once(builtin, subject) => advance_once(*builtin, subject, last, first),
        };
        let Some(result) = result else { return Ok(false) };
        *first = result;
        Ok(true)
    }
}

/// One step of `option_map`, `option_and_then` or `result_map`. Gives the result once it is known.
fn advance_once(
    builtin: Builtin,
    subject: &mut Value,
    last: Option<Value>,
    argument: &mut Value,
) -> Option<Value> {
    if let Some(last) = last {
        return Some(match builtin {
            Builtin::OptionMap => prelude::SOME.with([last]),
            Builtin::ResultMap => prelude::OK.with([last]),
            _ => last,
        });
    }
    match subject.as_record().and_then(prelude::success_value) {
        Some(value) => {
            *argument = value.clone();
            None
        }
        None => Some(take(subject)),
    }
}

impl MergeSort {
    fn advance(
        &mut self,
        last: Option<Value>,
        first: &mut Value,
        second: &mut Value,
    ) -> Option<Value> {
        if let Some(order) = last {
            let is_greater =
                order.as_record().is_some_and(|it| it.constructor() == prelude::GREATER.index());
            let taken = if is_greater { self.right.next() } else { self.left.next() };
            self.into.extend(taken.map(|at| take(&mut self.from[at])));
        }
        while self.left.is_empty() || self.right.is_empty() {
            let rest = self.left.by_ref().chain(self.right.by_ref());
            self.into.extend(rest.map(|at| take(&mut self.from[at])));
            let length = self.from.len();
            if self.into.len() == length {
                if self.width * 2 >= length {
                    return Some(Value::array(take(&mut self.into)));
                }
                (self.from, self.width) = (take(&mut self.into), self.width * 2);
            }
            let start = self.into.len();
            let middle = (start + self.width).min(length);
            (self.left, self.right) = (start..middle, middle..(middle + self.width).min(length));
        }
        (*first, *second) =
            (self.from[self.left.start].clone(), self.from[self.right.start].clone());
        None
    }
}
