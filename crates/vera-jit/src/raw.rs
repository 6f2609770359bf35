//! Values as native code holds them.

use std::mem::ManuallyDrop;

use vera_eval::Value;
use vera_eval::native::{Kind, layout};

/// The two words of a value.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct RawValue {
    pub(crate) tag: i64,
    pub(crate) payload: i64,
}

impl RawValue {
    /// The tag of no value. Native code returns it when it has exited.
    pub(crate) const EXITED: i64 = -1;

    /// It shares the reference that `value` holds, if any, and so is valid only as long as that is.
    pub(crate) fn of(value: &Value) -> RawValue {
        let words = std::ptr::from_ref(value).cast::<i64>();
        // SAFETY: `Value` is `repr(u64)`, so its first word is the tag.
        let tag = unsafe { words.read() };
        let payload = match *value {
            Value::Unit => 0,
            Value::Bool(value) => value.into(),
            Value::Byte(value) => value.into(),
            // SAFETY: every other variant has one field, which fills the second word.
            _ => unsafe { words.add(1).read() },
        };
        RawValue { tag, payload }
    }

    /// It takes over the reference that `value` holds.
    pub(crate) fn owning(value: Value) -> RawValue {
        RawValue::of(&ManuallyDrop::new(value))
    }

    /// # Safety
    /// The words must be those of a value, and own its reference if it has one.
    pub(crate) unsafe fn into_value(self) -> Value {
        // SAFETY: the caller's promise.
        unsafe { std::mem::transmute::<RawValue, Value>(self) }
    }
}

/// The tag of every value of this kind, if they have one.
pub(crate) fn tag_of(kind: Kind) -> Option<i64> {
    match kind {
        Kind::Int => Some(layout::INT),
        Kind::Float => Some(layout::FLOAT),
        Kind::Bool => Some(layout::BOOL),
        Kind::Any => None,
    }
}

pub(crate) fn kind_of(value: &Value) -> Kind {
    match value {
        Value::Int(_) => Kind::Int,
        Value::Float(_) => Kind::Float,
        Value::Bool(_) => Kind::Bool,
        _ => Kind::Any,
    }
}

/// The value of an unboxed register.
pub(crate) fn scalar(kind: Kind, bits: i64) -> Value {
    match kind {
        Kind::Int => Value::Int(bits),
        Kind::Float => Value::Float(f64::from_bits(bits.cast_unsigned())),
        Kind::Bool => Value::Bool(bits != 0),
        Kind::Any => Value::Unit,
    }
}

/// Whether this build lays out values as [`layout`] says. If not, nothing is compiled.
pub(crate) fn is_layout_known() -> bool {
    let (array, tuple) = (Value::array([Value::Unit, Value::Unit, Value::Unit]), Value::tuple([]));
    let tags = [
        (Value::Unit, layout::UNIT),
        (Value::Bool(true), layout::BOOL),
        (Value::Int(1), layout::INT),
        (Value::Float(1.0), layout::FLOAT),
        (Value::string(""), layout::FIRST_SHARED),
        (array.clone(), layout::ARRAY),
        (tuple, layout::TUPLE),
        (Value::function_table(Vec::new(), Value::Unit), layout::FUNCTION),
    ];
    if size_of::<usize>() != 8
        || cfg!(target_endian = "big")
        || tags.iter().any(|(it, tag)| RawValue::of(it).tag != *tag)
    {
        return false;
    }
    let word = |offset: i32| {
        let address = RawValue::of(&array).payload + i64::from(offset);
        // SAFETY: the payload points to an allocation of two counts and a view, all of whole words.
        unsafe { std::ptr::with_exposed_provenance::<usize>(address as usize).read() }
    };
    // Both `array` and `tags` hold it.
    word(layout::STRONG_COUNT) == 2
        && word(layout::ARRAY_LENGTH) == 3
        && word(layout::ARRAY_START) == 0
}
