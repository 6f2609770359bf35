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
    name: TagName,
}

/// Each record has a copy, so it is a thin pointer.
#[derive(Clone, Debug)]
enum TagName {
    Prelude(&'static &'static str),
    Declared(Rc<Name>),
}

impl Tag {
    pub(crate) const TUPLE: Tag = Tag::of_prelude(0, &"Tuple");

    pub(crate) fn new(index: u32, name: Name) -> Tag {
        Tag { index, name: TagName::Declared(Rc::new(name)) }
    }

    pub(super) const fn of_prelude(index: u32, name: &'static &'static str) -> Tag {
        Tag { index, name: TagName::Prelude(name) }
    }

    pub(crate) fn with(self, fields: impl IntoIterator<Item = Value>) -> Value {
        Value::Data(Record::new(self, fields.into_iter().collect()))
    }
}

/// A constructor and its fields.
#[derive(Clone)]
#[repr(transparent)]
pub struct Record(Rc<RecordData>);

#[derive(Default)]
pub(crate) struct RecordData {
    pub(crate) constructor: u32,
    /// How many fields lie at `first`, for native code. One that is still awaited does not.
    pub(crate) count: u32,
    pub(crate) first: Cell<*const Value>,
    name: TagName,
    /// The fields, unless they are `elsewhere`. Units fill the rest. The record's drop releases them.
    few: ManuallyDrop<[Value; 3]>,
    elsewhere: Option<Box<Storage>>,
    /// Both are zero until they are first needed.
    size: Cell<u64>,
    deep_size: Cell<u64>,
    charge: Charge,
}

/// A call that gives a field, and may have to wait for it.
type Wait = Box<dyn FnOnce() -> Value>;

enum Storage {
    Many(Box<[Value]>),
    Awaited(LazyCell<Value, Wait>),
}

impl Record {
    pub(crate) fn new(tag: Tag, mut fields: Fields) -> Record {
        Record::taking(tag, &mut fields)
    }

    /// Leaves units in `fields`.
    #[inline]
    pub(crate) fn taking(tag: Tag, fields: &mut [Value]) -> Record {
        Record::of(tag, fields.len(), |data| match data.few.get_mut(..fields.len()) {
            Some(few) => few.swap_with_slice(fields),
            None => data.store(Storage::Many(fields.iter_mut().map(take).collect())),
        })
    }

    /// Its fields are units, and may be written through `first` until it is shared.
    #[inline(always)]
    pub(crate) fn blank(tag: Tag, count: usize) -> Record {
        Record::of(tag, count, |data| {
            if count > data.few.len() {
                data.store(Storage::Many(vec![Value::Unit; count].into()));
            }
        })
    }

    /// A `Future` of a `Result`, which is waited for when it is first looked at in any way.
    pub(crate) fn future(wait: Wait) -> Record {
        Record::of(prelude::FUTURE, 0, |data| {
            data.store(Storage::Awaited(LazyCell::new(wait)));
            data.size.set(2);
        })
    }

    #[inline(always)]
    fn of(Tag { index, name }: Tag, count: usize, fill: impl FnOnce(&mut RecordData)) -> Record {
        // Unlike `Rc::new`, this builds the record in its place, and spares a slow copy.
        let mut shared = Rc::<RecordData>::default();
        let Some(data) = Rc::get_mut(&mut shared) else { unreachable!("it is new") };
        (data.constructor, data.count, data.name) = (index, count as u32, name);
        data.first.set(data.few.as_mut_ptr());
        data.charge = Charge::new(count * size_of::<Value>());
        fill(data);
        Record(shared)
    }

    /// The position of the constructor in its type's declaration; 0 for a tuple.
    #[inline]
    pub fn constructor(&self) -> u32 {
        self.0.constructor
    }

    /// That of the constructor; `Tuple` for a tuple.
    pub fn name(&self) -> &str {
        match &self.0.name {
            TagName::Prelude(name) => name,
            TagName::Declared(name) => name,
        }
    }

    /// In the order declared.
    #[inline]
    pub fn fields(&self) -> &[Value] {
        match self.0.elsewhere.as_deref() {
            None => &self.0.few[..self.0.count as usize],
            Some(Storage::Many(fields)) => fields,
            Some(Storage::Awaited(field)) => std::slice::from_ref(LazyCell::force(field)),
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

impl RecordData {
    #[inline(never)]
    fn store(&mut self, mut fields: Storage) {
        if let Storage::Many(fields) = &mut fields {
            self.first.set(fields.as_mut_ptr());
        }
        self.elsewhere = Some(Box::new(fields));
    }
}

impl Drop for RecordData {
    #[inline(always)]
    fn drop(&mut self) {
        match self.elsewhere.as_deref_mut() {
            None => heap::release_in_place(&mut *self.few),
            Some(Storage::Many(fields)) => heap::release_in_place(fields),
            Some(Storage::Awaited(_)) => {}
        }
    }
}

impl Default for TagName {
    fn default() -> Self {
        TagName::Prelude(&"")
    }
}
