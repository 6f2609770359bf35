//! Data values and tuples, with the sizes that order them in a `decreases` clause.

use std::cell::{Cell, LazyCell};
use std::mem::{ManuallyDrop, take};
use std::rc::Rc;

use smallvec::SmallVec;
use vera_hir::Name;

use super::{Value, prelude};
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
#[repr(transparent)]
pub struct Record(Rc<RecordData>);

pub(crate) struct RecordData {
    pub(crate) constructor: u32,
    /// How many fields lie at `first`, for native code. One that is still awaited does not.
    pub(crate) count: u32,
    pub(crate) first: Cell<*const Value>,
    name: Name,
    fields: Storage,
    /// Both are zero until they are first needed.
    size: Cell<u64>,
    deep_size: Cell<u64>,
    _charge: Charge,
}

/// A call that gives a field, and may have to wait for it.
type Wait = Box<dyn FnOnce() -> Value>;

enum Storage {
    /// Units fill the places that are left. The record's drop releases the fields.
    Few(ManuallyDrop<[Value; 3]>),
    Many(Box<[Value]>),
    Awaited(Box<LazyCell<Value, Wait>>),
}

impl Record {
    pub(crate) fn new(tag: Tag, mut fields: Fields) -> Record {
        Record::taking(tag, &mut fields)
    }

    /// Leaves units in `fields`.
    #[inline]
    pub(crate) fn taking(tag: Tag, fields: &mut [Value]) -> Record {
        let few = |fields| Storage::Few(ManuallyDrop::new(fields));
        let storage = match fields {
            [] => few(Default::default()),
            [a] => few([take(a), Value::Unit, Value::Unit]),
            [a, b] => few([take(a), take(b), Value::Unit]),
            [a, b, c] => few([take(a), take(b), take(c)]),
            _ => Storage::Many(fields.iter_mut().map(take).collect()),
        };
        Record::holding(tag, storage, fields.len())
    }

    /// Its fields are units, and may be written through `first` until it is shared.
    #[inline(always)]
    pub(crate) fn blank(tag: Tag, count: usize) -> Record {
        if count <= 3 {
            Record::holding(tag, Storage::Few(Default::default()), count)
        } else {
            Record::holding(tag, Storage::Many(vec![Value::Unit; count].into()), count)
        }
    }

    #[inline(always)]
    fn holding(tag: Tag, storage: Storage, count: usize) -> Record {
        let record = Record::of(tag, storage, count, 0);
        record.0.first.set(record.fields().as_ptr());
        record
    }

    /// A `Future` of a `Result`, which is waited for when it is first looked at in any way.
    pub(crate) fn future(wait: Wait) -> Record {
        Record::of(prelude::FUTURE, Storage::Awaited(Box::new(LazyCell::new(wait))), 0, 2)
    }

    #[inline(always)]
    fn of(Tag { index, name }: Tag, fields: Storage, count: usize, size: u64) -> Record {
        Record(Rc::new(RecordData {
            constructor: index,
            count: count as u32,
            first: Cell::new(std::ptr::null()),
            name,
            fields,
            size: Cell::new(size),
            deep_size: Cell::new(0),
            _charge: Charge::new(count * size_of::<Value>()),
        }))
    }

    /// The position of the constructor in its type's declaration; 0 for a tuple.
    #[inline]
    pub fn constructor(&self) -> u32 {
        self.0.constructor
    }

    /// That of the constructor; `Tuple` for a tuple.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// In the order declared.
    #[inline]
    pub fn fields(&self) -> &[Value] {
        match &self.0.fields {
            Storage::Few(fields) => &fields[..self.0.count as usize],
            Storage::Many(fields) => fields,
            Storage::Awaited(field) => std::slice::from_ref(LazyCell::force(field)),
        }
    }

    /// One, and the sizes of the fields that are data values or tuples.
    pub(crate) fn size(&self) -> u64 {
        let mut pending = Vec::from_iter((self.0.size.get() == 0).then_some(self));
        while let Some(&record) = pending.last() {
            let children = record.fields().iter().filter_map(Value::as_record);
            let waiting = pending.len();
            pending.extend(children.clone().filter(|child| child.0.size.get() == 0));
            if pending.len() == waiting {
                let sizes = children.map(|child| child.0.size.get());
                record.0.size.set(sizes.fold(1, u64::saturating_add));
                pending.pop();
            }
        }
        self.0.size.get()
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
        match &mut self.fields {
            Storage::Few(fields) if fields.iter().all(Value::is_scalar) => {}
            Storage::Few(fields) => heap::release_in_place(&mut **fields),
            Storage::Many(fields) => heap::release_in_place(fields),
            Storage::Awaited(_) => {}
        }
    }
}
