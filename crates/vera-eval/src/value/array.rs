//! Arrays as views of a buffer that only grows, so that slicing and appending copy nothing.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::{Callable, Value};
use crate::OpError;
use crate::heap::{self, Charge};
use crate::meter::Meter;

/// The most spare places that a buffer makes at once. Memory beyond them is not touched.
const SPARE_PLACES: usize = 256;

/// An immutable sequence.
#[derive(Clone)]
#[repr(transparent)]
pub struct Array(Rc<View>);

/// Its buffer always holds the `len` elements from `start`.
pub(crate) struct View {
    pub(crate) buffer: Rc<Buffer>,
    pub(crate) start: usize,
    pub(crate) len: usize,
}

pub(crate) struct Buffer {
    /// Where the elements lie now, for native code.
    pub(crate) first: Cell<*const Value>,
    /// How many places hold elements.
    pub(crate) used: Cell<usize>,
    /// How many places there are. The spare ones hold units, so native code appends without a call.
    pub(crate) places: Cell<usize>,
    contents: RefCell<Contents>,
}

struct Contents {
    elements: Vec<Value>,
    charge: Charge,
}

impl Array {
    pub(crate) fn new(elements: Vec<Value>) -> Array {
        let (first, len) = (Cell::new(elements.as_ptr()), elements.len());
        let charge = Charge::new(elements.capacity() * size_of::<Value>());
        let contents = RefCell::new(Contents { elements, charge });
        let buffer = Rc::new(Buffer { first, used: len.into(), places: len.into(), contents });
        Array(Rc::new(View { buffer, start: 0, len }))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether it has no element.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        if index >= self.len() {
            return None;
        }
        self.0.buffer.contents.borrow().elements.get(self.0.start + index).cloned()
    }

    /// The elements, without a borrow of the array.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        let array = self.clone();
        (0..self.len()).map(move |index| array.get(index).unwrap_or_default())
    }

    /// `range` lies within the array.
    pub(crate) fn slice(&self, range: Range<usize>) -> Array {
        // Native code relies on this for its reads.
        assert!(range.start <= range.end && range.end <= self.len());
        self.view(self.0.start + range.start, range.len())
    }

    /// Grows the buffer if this view ends where it does; no other view can see the new elements.
    pub(crate) fn extended(
        &self,
        more: impl ExactSizeIterator<Item = Value>,
        meter: &Meter<'_>,
    ) -> Result<Array, OpError> {
        // A buffer that is mostly out of view is left behind, or a queue would never shrink.
        if !self.0.ends_its_buffer() || self.0.start > self.len() {
            meter.reserve(self.len() + more.len(), size_of::<Value>())?;
            return Ok(Array::new(self.iter().chain(more).collect()));
        }
        meter.reserve(more.len(), size_of::<Value>())?;
        // The new elements may be read from this very buffer.
        let added = more.map(|element| self.0.buffer.push(|| element)).count();
        Ok(self.view(self.0.start, self.len() + added))
    }

    pub(crate) fn copied(&self, meter: &Meter<'_>) -> Result<Array, OpError> {
        meter.reserve(self.len(), size_of::<Value>())?;
        Ok(Array::new(self.iter().collect()))
    }

    /// Whether `value` may keep this array's buffer alive. The search gives up once it has cost as much
    /// as a copy of the array.
    pub(crate) fn may_be_held_by(&self, value: &Value) -> bool {
        let (mut budget, mut pending) = (self.len(), vec![value.clone()]);
        while let Some(value) = pending.pop() {
            let count = match &value {
                Value::Array(array) if Rc::ptr_eq(&array.0.buffer, &self.0.buffer) => return true,
                Value::Array(array) => array.0.buffer.used.get(),
                Value::Map(map) | Value::Set(map) => map.len(),
                _ => 1,
            };
            let Some(rest) = budget.checked_sub(count) else { return true };
            budget = rest;
            match &value {
                // A view keeps alive the elements that it does not show.
                Value::Array(array) => pending.extend(array.view(0, count).iter()),
                Value::Map(map) | Value::Set(map) => {
                    pending.extend(map.entries().into_iter().flat_map(<[Value; 2]>::from));
                }
                Value::Data(record) | Value::Tuple(record) => {
                    pending.extend_from_slice(record.fields_at_hand());
                }
                Value::Function(function) => match function.callable() {
                    Callable::Closure { captured, .. } => pending.extend_from_slice(captured),
                    Callable::Table { .. } | Callable::Continuation { .. } => return true,
                },
                _ => {}
            }
        }
        false
    }

    /// Appends in place to an array that is still being built.
    #[inline(always)]
    pub(crate) fn push(&mut self, element: impl FnOnce() -> Value) {
        match Rc::get_mut(&mut self.0).filter(|view| view.ends_its_buffer()) {
            Some(view) => {
                view.buffer.push(element);
                view.len += 1;
            }
            None => {
                self.detach();
                self.0.buffer.push(element);
                *self = self.view(0, self.len() + 1);
            }
        }
    }

    #[cold]
    fn detach(&mut self) {
        *self = Array::new(self.iter().collect());
    }

    fn view(&self, start: usize, len: usize) -> Array {
        Array(Rc::new(View { buffer: Rc::clone(&self.0.buffer), start, len }))
    }
}

impl View {
    #[inline]
    fn ends_its_buffer(&self) -> bool {
        self.start + self.len == self.buffer.used.get()
    }
}

impl Buffer {
    #[inline(always)]
    fn push(&self, element: impl FnOnce() -> Value) {
        let used = self.used.get();
        if used == self.places.get() {
            self.add_places();
        }
        let spare = std::mem::replace(&mut self.contents.borrow_mut().elements[used], element());
        // It is a unit.
        std::mem::forget(spare);
        self.used.set(used + 1);
    }

    #[inline(never)]
    fn add_places(&self) {
        let Contents { elements, charge } = &mut *self.contents.borrow_mut();
        if elements.len() == elements.capacity() {
            elements.reserve(1);
            charge.add((elements.capacity() - elements.len()) * size_of::<Value>());
        }
        elements
            .resize_with(elements.capacity().min(elements.len() + SPARE_PLACES), Value::default);
        self.first.set(elements.as_mut_ptr());
        self.places.set(elements.len());
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        // Without a branch for each element, this pass is several times as quick as the next.
        if self.elements.iter().fold(false, |found, element| found | !element.is_scalar()) {
            heap::release_in_place(&mut self.elements);
        }
        // Only scalars are left, and a second pass over them would cost as much as the first.
        std::mem::take(&mut self.elements).into_iter().for_each(std::mem::forget);
    }
}
