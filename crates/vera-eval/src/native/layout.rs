//! Where native code finds the parts of a value.
//!
//! A value is two words: a tag, and a payload. From [`FIRST_SHARED`] on, the payload points to the
//! allocation of an `Rc`, and offsets count from there. The standard library does not promise that the
//! strong count comes first in that, so a user of these numbers must test them before it relies on them.

use std::mem::offset_of;

use crate::Value;
use crate::value::array::{Buffer, View};
use crate::value::function::FunctionData;
use crate::value::record::RecordData;

pub const VALUE_BYTES: i32 = size_of::<Value>() as i32;
pub const PAYLOAD: i32 = 8;

// The tags are the positions of the variants of `Value`.
pub const UNIT: i64 = 0;
pub const BOOL: i64 = 1;
pub const INT: i64 = 2;
pub const FLOAT: i64 = 4;
pub const FIRST_SHARED: i64 = 5;
pub const ARRAY: i64 = 7;
pub const TUPLE: i64 = 10;
pub const DATA: i64 = 11;
pub const FUNCTION: i64 = 12;

pub const STRONG_COUNT: i32 = 0;

/// An `Rc` holds its two counts, and then its contents.
const fn shared(offset: usize) -> i32 {
    (2 * size_of::<usize>() + offset) as i32
}

/// 32 bits.
pub const RECORD_CONSTRUCTOR: i32 = shared(offset_of!(RecordData, constructor));
pub const RECORD_FIELDS: Slice = Slice {
    count: shared(offset_of!(RecordData, count)),
    first: shared(offset_of!(RecordData, first)),
};

/// 32 bits, and then the 32 of the count of captured values.
pub const CLOSURE_CODE: i32 = shared(offset_of!(FunctionData, code));
pub const CLOSURE_CAPTURED: Slice = Slice {
    count: shared(offset_of!(FunctionData, count)),
    first: shared(offset_of!(FunctionData, captured)),
};

/// Where a closure that captures so many values keeps them, if that is in its own allocation.
pub fn captured_in_place(count: u32) -> Option<i32> {
    FunctionData::offset_of_captured(count as usize).map(shared)
}

pub const ARRAY_LENGTH: i32 = shared(offset_of!(View, len));
/// The position of the array's first element in its buffer.
pub const ARRAY_START: i32 = shared(offset_of!(View, start));
pub const ARRAY_BUFFER: i32 = shared(offset_of!(View, buffer));
pub const BUFFER_FIRST: i32 = shared(offset_of!(Buffer, first));
pub const BUFFER_USED: i32 = shared(offset_of!(Buffer, used));
pub const BUFFER_PLACES: i32 = shared(offset_of!(Buffer, places));

/// The offsets of a count of 32 bits, and of a pointer to so many values.
#[derive(Clone, Copy)]
pub struct Slice {
    pub count: i32,
    pub first: i32,
}
