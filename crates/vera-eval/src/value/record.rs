//! Data values and tuples, with the sizes that order them in a `decreases` clause.

use std::cell::{Cell, LazyCell, OnceCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{Tag, Value, prelude};
use crate::meter::Meter;
use crate::{OpError, heap};

/// So many fields lie in the record itself.
const FEW: usize = 3;

pub(crate) type Fields = SmallVec<[Value; 2]>;

/// A constructor and its fields.
#[derive(Clone)]
#[repr(transparent)]
pub struct Record(Rc<RecordData>);

/// The speed of code that builds trees follows the size of this. What native code reads comes first,
/// beside the count of references.
#[derive(Default)]
#[repr(C)]
pub(crate) struct RecordData {
    pub(crate) constructor: u32,
    /// How many fields lie at `first`, for native code. One that is still awaited does not.
    pub(crate) count: u32,
    pub(crate) first: Cell<*const Value>,
    /// The record's drop releases it.
    storage: ManuallyDrop<Storage>,
    tag: Tag,
    sizes: OnceCell<Box<Sizes>>,
}

/// A call that gives a field, and may have to wait for it.
type Wait = Box<dyn FnOnce() -> Value>;

enum Storage {
    /// Units fill the places that are not fields.
    Few([Value; FEW]),
    Many(Box<[Value]>),
    Awaited(Box<LazyCell<Value, Wait>>),
}

/// Each is zero until it is first needed.
#[derive(Default)]
struct Sizes {
    size: Cell<u64>,
    deep_size: Cell<u64>,
}

impl Record {
    pub(crate) fn new(tag: Tag, mut fields: Fields) -> Record {
        Record::taking(tag, &mut fields)
    }

    /// Leaves units in `fields`.
    #[inline]
    pub(crate) fn taking(tag: Tag, fields: &mut [Value]) -> Record {
        let count = fields.len();
        Record::of(tag, count, |data| data.places()[..count].swap_with_slice(fields))
    }

    /// Its fields are units, for native code to overwrite before the record is shared.
    #[inline(always)]
    pub fn blank(tag: Tag, count: usize) -> Record {
        Record::of(tag, count, |_| {})
    }

    /// A `Future` of a `Result`, which is waited for when it is first looked at in any way.
    pub(crate) fn future(wait: Wait) -> Record {
        Record::of(prelude::FUTURE, 0, |data| {
            *data.storage = Storage::Awaited(Box::new(LazyCell::new(wait)));
            data.sizes().size.set(2);
        })
    }

    #[inline(always)]
    fn of(tag: Tag, count: usize, fill: impl FnOnce(&mut RecordData)) -> Record {
        // Unlike `Rc::new`, this builds the record in its place, and spares a slow copy.
        let mut shared = Rc::<RecordData>::default();
        let Some(data) = Rc::get_mut(&mut shared) else { unreachable!("it is new") };
        (data.constructor, data.count, data.tag) = (tag.index(), count as u32, tag);
        heap::charge(data.bytes());
        if count > FEW {
            data.make_room(count);
        }
        fill(data);
        data.first = Cell::new(data.places().as_mut_ptr());
        Record(shared)
    }

    /// The position of the constructor in its type's declaration; 0 for a tuple.
    #[inline]
    pub fn constructor(&self) -> u32 {
        self.0.constructor
    }

    /// That of the constructor; `Tuple` for a tuple.
    pub fn name(&self) -> &str {
        &self.0.tag.0.name
    }

    /// In the order declared.
    #[inline]
    pub fn fields(&self) -> &[Value] {
        match &*self.0.storage {
            Storage::Few(places) => &places[..self.0.count as usize],
            Storage::Many(fields) => fields,
            Storage::Awaited(field) => std::slice::from_ref(LazyCell::force(field)),
        }
    }

    /// The same, but with none for a `Future` that would have to be waited for.
    pub(super) fn fields_at_hand(&self) -> &[Value] {
        if self.0.count == 0 { &[] } else { self.fields() }
    }

    /// One, and the sizes of the fields that are data values or tuples.
    pub(crate) fn size(&self) -> u64 {
        let mut pending = Vec::from_iter((self.0.sizes().size.get() == 0).then_some(self));
        while let Some(&record) = pending.last() {
            let children = record.fields().iter().filter_map(Value::as_record);
            let waiting = pending.len();
            pending.extend(children.clone().filter(|child| child.0.sizes().size.get() == 0));
            if pending.len() == waiting {
                let sizes = children.map(|child| child.0.sizes().size.get());
                record.0.sizes().size.set(sizes.fold(1, u64::saturating_add));
                pending.pop();
            }
        }
        self.0.sizes().size.get()
    }

    /// Like [`Record::size`], but it also counts what arrays, maps and sets hold.
    pub(crate) fn deep_size(&self, meter: &Meter<'_>) -> Result<u64, OpError> {
        let mut pending = vec![self.clone()];
        while let Some(record) = pending.pop() {
            if record.0.sizes().deep_size.get() != 0 {
                continue;
            }
            let mut children = record.children(meter)?;
            if children.iter().all(|child| child.0.sizes().deep_size.get() != 0) {
                let weights = children.iter().map(|child| child.0.sizes().deep_size.get());
                record.0.sizes().deep_size.set(weights.fold(1, u64::saturating_add));
            } else {
                pending.push(record);
                pending.append(&mut children);
            }
        }
        Ok(self.0.sizes().deep_size.get())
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
    #[cold]
    fn make_room(&mut self, count: usize) {
        *self.storage = Storage::Many(vec![Value::Unit; count].into());
    }

    /// The fields that are at hand, and any units after them.
    #[inline(always)]
    fn places(&mut self) -> &mut [Value] {
        match &mut *self.storage {
            Storage::Few(places) => places,
            Storage::Many(fields) => fields,
            Storage::Awaited(_) => &mut [],
        }
    }

    fn sizes(&self) -> &Sizes {
        self.sizes.get_or_init(Box::default)
    }

    /// What counts as live while the record is.
    fn bytes(&self) -> usize {
        heap::OVERHEAD + self.count as usize * size_of::<Value>()
    }
}

impl Drop for RecordData {
    #[inline(always)]
    fn drop(&mut self) {
        heap::refund(self.bytes());
        match &mut *self.storage {
            Storage::Few(places) => heap::release_in_place(places),
            boxed => boxed.release(),
        }
    }
}

impl Storage {
    #[cold]
    #[inline(never)]
    fn release(&mut self) {
        heap::release(std::mem::take(self));
    }
}

impl Default for Storage {
    fn default() -> Self {
        Storage::Few(Default::default())
    }
}
