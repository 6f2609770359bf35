//! Reads the arguments of a built-in by type, and pays for those that it reads in full.

use std::borrow::Cow;
use std::ops::Range;

use crate::meter::Meter;
use crate::{Array, Decimal, Map, OpError, Record, Text, Value};

/// Roughly how many bytes of values one byte of a document becomes.
pub(super) const TREE_BYTES: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Args<'a> {
    pub(crate) values: &'a [Value],
    pub(crate) meter: &'a Meter<'a>,
}

impl<'a> Args<'a> {
    pub(crate) fn value(self, position: usize) -> Result<&'a Value, OpError> {
        self.values.get(position).ok_or(OpError::IllTyped)
    }

    pub(crate) fn int(self, position: usize) -> Result<i64, OpError> {
        self.value(position)?.as_int().ok_or(OpError::IllTyped)
    }

    pub(crate) fn size(self, position: usize) -> Result<usize, OpError> {
        Ok(usize::try_from(self.int(position)?.max(0)).unwrap_or(usize::MAX))
    }

    /// The second and third arguments, as the ends of a slice of something `length` long.
    pub(crate) fn clamped_range(self, length: usize) -> Result<Range<usize>, OpError> {
        let start = self.size(1)?.min(length);
        Ok(start..self.size(2)?.clamp(start, length))
    }

    pub(crate) fn float(self, position: usize) -> Result<f64, OpError> {
        if let Value::Float(value) = self.value(position)? {
            Ok(*value)
        } else {
            Err(OpError::IllTyped)
        }
    }

    /// A string, for a built-in that reads none of its bytes.
    pub(crate) fn string(self, position: usize) -> Result<&'a Text, OpError> {
        if let Value::String(text) = self.value(position)? {
            Ok(text)
        } else {
            Err(OpError::IllTyped)
        }
    }

    /// The bytes of a string, for a built-in that reads only some and pays for none.
    pub(crate) fn unmetered_text(self, position: usize) -> Result<&'a [u8], OpError> {
        self.string(position)?.read(self.meter)
    }

    /// The bytes of a string, all paid for.
    pub(crate) fn text(self, position: usize) -> Result<&'a [u8], OpError> {
        let text = self.unmetered_text(position)?;
        self.meter.reserve(text.len(), 1)?;
        Ok(text)
    }

    /// A text that is about to be parsed into a tree.
    pub(crate) fn document(self, position: usize) -> Result<&'a [u8], OpError> {
        let text = self.unmetered_text(position)?;
        self.meter.reserve(text.len(), TREE_BYTES)?;
        Ok(text)
    }

    pub(crate) fn str(self, position: usize) -> Result<Cow<'a, str>, OpError> {
        self.text(position).map(String::from_utf8_lossy)
    }

    pub(crate) fn array(self, position: usize) -> Result<&'a Array, OpError> {
        if let Value::Array(array) = self.value(position)? {
            Ok(array)
        } else {
            Err(OpError::IllTyped)
        }
    }

    /// The elements of an `Array<Byte>`.
    pub(crate) fn bytes(self, position: usize) -> Result<Vec<u8>, OpError> {
        let array = self.array(position)?;
        self.meter.reserve(array.len(), 1)?;
        let byte = |value: Value| u8::try_from(value.as_int()?).ok();
        array.iter().map(byte).collect::<Option<_>>().ok_or(OpError::IllTyped)
    }

    /// A map or a set.
    pub(crate) fn map(self, position: usize) -> Result<&'a Map, OpError> {
        match self.value(position)? {
            Value::Map(map) | Value::Set(map) => Ok(map),
            _ => Err(OpError::IllTyped),
        }
    }

    pub(crate) fn record(self, position: usize) -> Result<&'a Record, OpError> {
        self.value(position)?.as_record().ok_or(OpError::IllTyped)
    }

    pub(crate) fn decimal(self, position: usize) -> Result<&'a Decimal, OpError> {
        let Value::Decimal(decimal) = self.value(position)? else { return Err(OpError::IllTyped) };
        self.meter.spend(decimal.bytes())?;
        Ok(decimal)
    }
}
