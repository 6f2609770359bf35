//! The built-ins that take a function, turned inside out: each says which call it wants next.

use std::mem::take;

use vera_types::Builtin;

use super::Args;
use crate::meter::Meter;
use crate::value::prelude::{self, option};
use crate::{Array, OpError, Value};

pub(crate) struct Iteration {
    /// Whether the function has been called, so that there is a result to read.
    started: bool,
    state: State,
}

enum State {
    Walk(Walk),
    Sort(Sort),
    /// The function is applied to what the `Some` or `Ok` holds, if it is one.
    Once(Builtin, Value),
}

struct Walk {
    builtin: Builtin,
    array: Array,
    /// How many elements have been handed out.
    position: usize,
    accumulator: Value,
    kept: Vec<Value>,
}

/// A stable merge sort, from the bottom up.
struct Sort {
    from: Vec<Value>,
    into: Vec<Value>,
    width: usize,
    left: std::ops::Range<usize>,
    right: std::ops::Range<usize>,
}

impl Iteration {
    pub(crate) fn is_for(builtin: Builtin) -> bool {
        use Builtin::*;
        matches!(builtin, ArrayAll | ArrayAny | ArrayFilter | ArrayFind | ArrayFold | ArrayMap)
            || matches!(builtin, ArrayMapi | ArraySortBy | OptionAndThen | OptionMap | ResultMap)
    }

    /// `values` are the arguments before the function.
    pub(crate) fn new(
        builtin: Builtin,
        values: &[Value],
        meter: &Meter<'_>,
    ) -> Result<Self, OpError> {
        let args = Args { values, meter };
        let state = match args.value(0)? {
            Value::Array(array) if builtin == Builtin::ArraySortBy => {
                meter.reserve(array.len() * 2, size_of::<Value>())?;
                let from = array.iter().collect();
                State::Sort(Sort { from, into: Vec::new(), width: 1, left: 0..0, right: 0..0 })
            }
            Value::Array(array) => State::Walk(Walk {
                builtin,
                array: array.clone(),
                position: 0,
                accumulator: values.get(1).cloned().unwrap_or_default(),
                kept: Vec::new(),
            }),
            other => State::Once(builtin, other.clone()),
        };
        Ok(Iteration { started: false, state })
    }

    /// Reads the function's last result from the first register. Leaves there the arguments of
    /// the next call, or its own result if it says that it is done.
    pub(crate) fn advance(&mut self, registers: &mut [Value]) -> Result<bool, OpError> {
        let [first, second, ..] = registers else { return Err(OpError::IllTyped) };
        let last = std::mem::replace(&mut self.started, true).then(|| take(first));
        let result = match &mut self.state {
            State::Walk(walk) => walk.advance(last, first, second),
            State::Sort(sort) => sort.advance(last, first, second),
            State::Once(builtin, subject) => match (last, subject.as_record()) {
                (Some(last), _) if *builtin == Builtin::OptionMap => {
                    Some(prelude::SOME.with([last]))
                }
                (Some(last), _) if *builtin == Builtin::ResultMap => Some(prelude::OK.with([last])),
                (Some(last), _) => Some(last),
                (None, Some(record)) if record.constructor() == 0 => {
                    *first = record.fields().first().ok_or(OpError::IllTyped)?.clone();
                    None
                }
                (None, _) => Some(take(subject)),
            },
        };
        Ok(result.map(|result| *first = result).is_some())
    }
}

impl Walk {
    fn advance(
        &mut self,
        last: Option<Value>,
        first: &mut Value,
        second: &mut Value,
    ) -> Option<Value> {
        use Builtin::*;
        let element = || self.array.get(self.position - 1);
        match (self.builtin, last) {
            (ArrayAll, Some(Value::Bool(false))) => return Some(Value::Bool(false)),
            (ArrayAny, Some(Value::Bool(true))) => return Some(Value::Bool(true)),
            (ArrayFind, Some(Value::Bool(true))) => return Some(option(element())),
            (ArrayFilter, Some(Value::Bool(true))) => self.kept.extend(element()),
            (ArrayMap | ArrayMapi, Some(mapped)) => self.kept.push(mapped),
            (ArrayFold, Some(folded)) => self.accumulator = folded,
            _ => {}
        }
        let Some(element) = self.array.get(self.position) else {
            return Some(match self.builtin {
                ArrayAll | ArrayAny => Value::Bool(self.builtin == ArrayAll),
                ArrayFind => option(None),
                ArrayFold => take(&mut self.accumulator),
                _ => Value::array(take(&mut self.kept)),
            });
        };
        (*first, *second) = match self.builtin {
            ArrayFold => (take(&mut self.accumulator), element),
            _ => (element, Value::Int(self.position as i64)),
        };
        self.position += 1;
        None
    }
}

impl Sort {
    fn advance(
        &mut self,
        last: Option<Value>,
        first: &mut Value,
        second: &mut Value,
    ) -> Option<Value> {
        if let Some(order) = last {
            let is_greater =
                order.as_record().is_some_and(|it| it.constructor() == prelude::GREATER.index);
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
