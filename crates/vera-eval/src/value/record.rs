//! Data values and tuples, with the sizes that order them in a `decreases` clause.

use std::cell::Cell;
use std::rc::Rc;

use smallvec::SmallVec;
use vera_hir::Name;

use super::Value;
use crate::OpError;
use crate::heap::{self, Charge};
use crate::meter::Meter;

pub(crate) type Fields = SmallVec<[Value; 2]>;

/// A constructor: its position in its type's declaration, and its name.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub(crate) index: u32,
    pub(crate) name: Name,
}

impl Tag {
    pub(crate) const TUPLE: Tag = Tag::new(0, "Tuple");

    pub(super) const fn new(index: u32, name: &'static str) -> Tag {
        Tag { index, name: Name::new_static(name) }
    }

    pub(crate) fn with(self, fields: impl IntoIterator<Item = Value>) -> Value {
        Value::Data(Record::new(self, fields.into_iter().collect()))
    }
}

/// A constructor and its fields.
#[derive(Clone)]
pub struct Record(Rc<RecordData>);

struct RecordData {
    tag: Tag,
    fields: Fields,
    size: u64,
    /// Zero until it is first needed.
    deep_size: Cell<u64>,
    _charge: Charge,
}

impl Record {
    pub(crate) fn new(tag: Tag, fields: Fields) -> Record {
        let sizes = fields.iter().filter_map(Value::as_record).map(Record::size);
        let size = sizes.fold(1, u64::saturating_add);
        let _charge = Charge::new(fields.len() * size_of::<Value>());
        Record(Rc::new(RecordData { tag, fields, size, deep_size: Cell::new(0), _charge }))
    }

    /// The position of the constructor in its type's declaration; 0 for a tuple.
    #[inline]
    pub fn constructor(&self) -> u32 {
        self.0.tag.index
    }

    /// That of the constructor; `Tuple` for a tuple.
    pub fn name(&self) -> &str {
        &self.0.tag.name
    }

    /// In the order declared.
    #[inline]
    pub fn fields(&self) -> &[Value] {
        &self.0.fields
    }

    /// One, and the sizes of the fields that are data values or tuples.
    pub(crate) fn size(&self) -> u64 {
        self.0.size
    }

    /// Like [`Record::size`], but it also counts what arrays, maps and sets hold.
    pub(crate) fn deep_size(&self, meter: &Meter<'_>) -> Result<u64, OpError> {
        let mut pending = vec![self.clone()];
        while let Some(record) = pending.pop() {
            if record.0.deep_size.get() != 0 {
                continue;
            }
            let mut children = record.children(meter)?;
            if children.iter().all(|child| child.0.deep_size.get() != 0) {
                let weights = children.iter().map(|child| child.0.deep_size.get());
                record.0.deep_size.set(weights.fold(1, u64::saturating_add));
            } else {
                pending.push(record);
                pending.append(&mut children);
            }
        }
        Ok(self.0.deep_size.get())
    }

    /// The nearest records below this one.
    fn children(&self, meter: &Meter<'_>) -> Result<Vec<Record>, OpError> {
        let (mut children, mut pending) = (Vec::new(), self.fields().to_vec());
        while let Some(value) = pending.pop() {
            meter.grow(children.len() * size_of::<Record>())?;
            match value {
                Value::Data(record) | Value::Tuple(record) => children.push(record),
                Value::Array(array) => pending.extend(array.iter()),
                Value::Map(map) | Value::Set(map) => {
                    pending.extend(map.entries().into_iter().flat_map(<[Value; 2]>::from));
                }
                _ => {}
            }
        }
        Ok(children)
    }
}

impl Drop for RecordData {
    fn drop(&mut self) {
        if !self.fields.iter().all(Value::is_scalar) {
            heap::release(std::mem::take(&mut self.fields));
        }
    }
}
