//! Immutable values that are cheap to clone. Nothing done to one recurses on the real stack.

pub(crate) mod array;
pub(crate) mod big_int;
mod compare;
mod decimal;
mod float;
pub(crate) mod function;
mod map;
pub(crate) mod prelude;
mod print;
pub(crate) mod record;
mod tag;
mod text;

use std::rc::Rc;

use vera_hir::{DataId, Db};
use vera_types::{Ty, data_def, invariant};

pub use self::array::Array;
pub use self::big_int::BigInt;
pub(crate) use self::compare::{equal, hash, order};
pub use self::decimal::Decimal;
pub use self::float::float_repr;
pub(crate) use self::float::{float_text, float_to_int};
pub use self::function::Function;
pub(crate) use self::function::{Callable, ClosureOrigin};

pub use self::map::Map;
pub(crate) use self::print::show;
pub(crate) use self::record::Fields;
pub use self::record::Record;
pub use self::tag::Tag;
pub use self::text::Text;

/// `Display` writes Vera text. `==` is structural, and takes one NaN to equal another.
///
/// Native code reads it as two words, which `native::layout` describes.
#[derive(Clone, Default)]
#[repr(u64)]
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
    /// An `Int` or a `Nat` beyond 64 bits, in ghost code. No other value holds one.
    BigInt(BigInt),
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
        Some(Tag::new(constructor, name).with(fields))
    }

    /// A pure function that gives the result listed for its arguments, or else `otherwise`. It is
    /// how a caller outside the program passes a function.
    pub fn function_table(cases: Vec<(Vec<Value>, Value)>, otherwise: Value) -> Value {
        Function::value(Callable::Table { cases, otherwise })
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

    /// The number that an `Int`, a `Nat` or a `Byte` holds.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Value::Int(value) => Some(value),
            Value::Byte(value) => Some(value.into()),
            _ => None,
        }
    }

    /// The bytes of a `String`.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Value::String(text) = self { Some(text.as_bytes()) } else { None }
    }

    /// The constructor and fields of a data value or a tuple.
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
