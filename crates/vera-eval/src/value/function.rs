//! Function values.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

use super::{Fields, Value};
use crate::heap::{self, Charge};

/// A closure, a continuation, or a table that stands in for a function.
#[derive(Clone)]
#[repr(transparent)]
pub struct Function(Rc<FunctionData>);

#[repr(C)]
pub(crate) struct FunctionData {
    /// What native code reads of a closure: its code, and the `count` values at `captured`. Any
    /// other function has a code that is in no table.
    pub(crate) code: u32,
    pub(crate) count: u32,
    pub(crate) captured: Cell<*const Value>,
    callable: Callable,
    _charge: Charge,
}

/// What equality needs to know of the expression that made a closure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ClosureOrigin {
    /// The number of the written expression.
    pub(crate) site: u32,
    /// The position of the captured history of measures, which is no value of the program's.
    pub(crate) history: Option<u32>,
}

pub(crate) enum Callable {
    /// `code` is a position in the table of closures of the program that made it.
    Closure { code: u32, origin: ClosureOrigin, captured: Fields },
    /// The result for each list of arguments in `cases`, and `otherwise` for any other.
    Table { cases: Vec<(Vec<Value>, Value)>, otherwise: Value },
    /// Only the machine knows what `saved` holds. `size` counts its registers, frames and handlers.
    Continuation { saved: Box<dyn Any>, size: usize },
}

impl Function {
    pub(crate) fn value(callable: Callable) -> Value {
        Value::Function(Function::new(callable))
    }

    fn new(mut callable: Callable) -> Function {
        if let Callable::Closure { captured, .. } = &mut callable {
            // Native code relies on it that values lie in place whenever they fit there.
            captured.shrink_to_fit();
        }
        let held = match &callable {
            Callable::Closure { captured, .. } => captured.len(),
            Callable::Table { cases, .. } => cases.len(),
            Callable::Continuation { size, .. } => *size,
        };
        let _charge = Charge::new(held * size_of::<Value>());
        let (code, count) = match &callable {
            Callable::Closure { code, captured, .. } => (*code, captured.len() as u32),
            Callable::Table { .. } | Callable::Continuation { .. } => (u32::MAX, 0),
        };
        let data =
            Rc::new(FunctionData { code, count, captured: Cell::default(), callable, _charge });
        if let Callable::Closure { captured, .. } = &data.callable {
            data.captured.set(captured.as_ptr());
        }
        Function(data)
    }

    pub(super) fn is_same_object(&self, other: &Function) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn callable(&self) -> &Callable {
        &self.0.callable
    }

    /// Every result of a [`Value::function_table`]; `None` for a function of the program's.
    pub fn results(&self) -> Option<Vec<Value>> {
        let Callable::Table { cases, otherwise } = self.callable() else { return None };
        Some(cases.iter().map(|(_, result)| result).chain([otherwise]).cloned().collect())
    }
}

impl FunctionData {
    /// That of the captured values of every closure with so many. `None` if they do not fit in it.
    pub(crate) fn offset_of_captured(count: usize) -> Option<usize> {
        let (origin, captured) = (ClosureOrigin::default(), Fields::new());
        let fits = count <= captured.inline_size();
        let Function(sample) = Function::new(Callable::Closure { code: 0, origin, captured });
        fits.then(|| sample.captured.get().addr() - Rc::as_ptr(&sample).addr())
    }
}

impl Drop for FunctionData {
    fn drop(&mut self) {
        let empty = Callable::Closure {
            code: 0,
            origin: ClosureOrigin::default(),
            captured: Fields::new(),
        };
        heap::release(std::mem::replace(&mut self.callable, empty));
    }
}
