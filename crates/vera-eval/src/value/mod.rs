//! Immutable values that are cheap to clone. Nothing done to one recurses on the real stack.

mod array;
mod compare;
mod decimal;
mod heap;
mod map;
mod print;
mod record;
mod text;

use std::rc::Rc;

use vera_hir::{DataId, Db};
use vera_types::{Ty, data_def, invariant};

pub use self::array::Array;
pub(crate) use self::compare::{equal, hash, order};
pub use self::decimal::Decimal;
use self::heap::Charge;
pub(crate) use self::heap::live_bytes;
pub use self::map::Map;
pub(crate) use self::print::{float_repr, float_text, show};
pub use self::record::Record;
pub(crate) use self::record::{Fields, Tag, prelude};
pub use self::text::Text;
use crate::machine::Continuation;

/// `Display` writes Vera text. `==` is structural, and takes one NaN to equal another.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unit,
    Bool(bool),
    /// An `Int` or a `Nat`.
    Int(i64),
    Byte(u8),
    Float(f64),
    String(Text),
    Decimal(Rc<Decimal>),
    Array(Array),
    Map(Map),
    /// Each element is a key.
    Set(Map),
    Tuple(Record),
    Data(Record),
    Function(Function),
}

impl Value {
    /// A `String`, which need not be UTF-8.
    pub fn string(bytes: impl Into<Vec<u8>>) -> Value {
        Value::String(Text::new(bytes.into()))
    }

    /// An `Array`.
    pub fn array(elements: impl IntoIterator<Item = Value>) -> Value {
        Value::Array(Array::new(elements.into_iter().collect()))
    }

    /// A `Map`. A repeated key keeps its first place and its last value.
    pub fn map(entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
        Value::Map(Map::from_entries(entries))
    }

    /// A `Set`, in the order in which the elements first come.
    pub fn set(elements: impl IntoIterator<Item = Value>) -> Value {
        Value::Set(Map::from_entries(elements.into_iter().map(|element| (element, Value::Unit))))
    }

    /// A `Tuple`.
    pub fn tuple(parts: impl IntoIterator<Item = Value>) -> Value {
        Value::Tuple(Record::new(Tag::TUPLE, parts.into_iter().collect()))
    }

    /// `None` if the type has no such constructor. The fields are checked when the value is passed.
    pub fn data(
        db: &dyn Db,
        data: DataId,
        constructor: u32,
        fields: impl IntoIterator<Item = Value>,
    ) -> Option<Value> {
        let name = data_def(db, data).constructors.get(constructor as usize)?.name.clone();
        Some(Tag { index: constructor, name }.with(fields))
    }

    /// A pure function that gives the result listed for its arguments, or else `otherwise`.
    pub fn stand_in(cases: Vec<(Vec<Value>, Value)>, otherwise: Value) -> Value {
        Function::value(Callable::StandIn { cases, otherwise })
    }

    /// What a `State` cell holds if it is given nothing. It may break a refinement of `ty`.
    pub(crate) fn zero(db: &dyn Db, ty: &Ty) -> Option<Value> {
        Some(match ty.unrefined() {
            Ty::Int | Ty::Nat => Value::Int(0),
            Ty::Byte => Value::Byte(0),
            Ty::Bool => Value::Bool(false),
            Ty::Float => Value::Float(0.0),
            Ty::String => Value::string(""),
            Ty::Unit => Value::Unit,
            Ty::Array(_) => Value::array([]),
            Ty::Map(..) => Value::map([]),
            Ty::Set(_) => Value::set([]),
            Ty::Data(data, _) if invariant(db, *data).is_none() => {
                let constructors = &data_def(db, *data).constructors;
                let nullary = constructors.iter().position(|it| it.fields.is_empty())?;
                Value::data(db, *data, nullary as u32, [])?
            }
            _ => return None,
        })
    }

    /// Also of a `Byte`.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Value::Int(value) => Some(value),
            Value::Byte(value) => Some(value.into()),
            _ => None,
        }
    }

    /// Of a `String`.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Value::String(text) = self { Some(text.as_bytes()) } else { None }
    }

    /// Of a data value or a tuple.
    #[inline]
    pub fn as_record(&self) -> Option<&Record> {
        if let Value::Data(record) | Value::Tuple(record) = self { Some(record) } else { None }
    }

    /// Whether dropping it does nothing.
    #[inline]
    pub(crate) fn is_scalar(&self) -> bool {
        matches!(
            self,
            Value::Unit | Value::Bool(_) | Value::Int(_) | Value::Byte(_) | Value::Float(_)
        )
    }
}

/// A closure, a continuation, or a table that stands in for a function.
#[derive(Clone)]
pub struct Function(Rc<FunctionData>);

struct FunctionData {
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
    Closure { code: u32, origin: ClosureOrigin, captured: Fields },
    StandIn { cases: Vec<(Vec<Value>, Value)>, otherwise: Value },
    Continuation(Box<Continuation>),
}

impl Function {
    pub(crate) fn value(callable: Callable) -> Value {
        let held = match &callable {
            Callable::Closure { captured, .. } => captured.len(),
            Callable::StandIn { cases, .. } => cases.len(),
            Callable::Continuation(continuation) => continuation.size(),
        };
        let _charge = Charge::new(held * size_of::<Value>());
        Value::Function(Function(Rc::new(FunctionData { callable, _charge })))
    }

    pub(crate) fn callable(&self) -> &Callable {
        &self.0.callable
    }

    /// Every result of a stand-in; `None` for a function of the program's.
    pub fn results(&self) -> Option<Vec<Value>> {
        let Callable::StandIn { cases, otherwise } = self.callable() else { return None };
        Some(cases.iter().map(|(_, result)| result).chain([otherwise]).cloned().collect())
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
