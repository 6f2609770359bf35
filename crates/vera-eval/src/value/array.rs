//! Arrays as views of a buffer that only grows, so that slicing and appending copy nothing.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::Value;
use crate::OpError;
use crate::heap::{self, Charge};
use crate::meter::Meter;

/// An immutable sequence.
#[derive(Clone)]
pub struct Array(Rc<View>);

struct View {
    buffer: Rc<RefCell<Buffer>>,
    range: Range<usize>,
}

struct Buffer {
    elements: Vec<Value>,
    charge: Charge,
}

impl Array {
    pub(crate) fn new(elements: Vec<Value>) -> Array {
        let range = 0..elements.len();
        let charge = Charge::new(elements.len() * size_of::<Value>());
        Array(Rc::new(View { buffer: Rc::new(RefCell::new(Buffer { elements, charge })), range }))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.range.len()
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
        let position = self.0.range.start + index;
        self.0.buffer.borrow().elements.get(position).cloned()
    }

    /// The elements, without a borrow of the array.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        let array = self.clone();
        (0..self.len()).map(move |index| array.get(index).unwrap_or_default())
    }

    /// `range` lies within the array.
    pub(crate) fn slice(&self, range: Range<usize>) -> Array {
        debug_assert!(range.start <= range.end && range.end <= self.len());
        let start = self.0.range.start;
        self.view(start + range.start..start + range.end)
    }

    /// Grows the buffer if this view ends where it does; no other view can see the new elements.
    pub(crate) fn extended(
        &self,
        more: impl ExactSizeIterator<Item = Value>,
        meter: &Meter<'_>,
    ) -> Result<Array, OpError> {
        let Range { start, end } = self.0.range;
        let added = more.len();
        // A buffer that is mostly out of view is left behind, or a queue would never shrink.
        if end != self.0.buffer.borrow().elements.len() || start > self.len() {
            meter.reserve(self.len() + added, size_of::<Value>())?;
            return Ok(Array::new(self.iter().chain(more).collect()));
        }
        meter.reserve(added, size_of::<Value>())?;
        // The new elements may be read from this very buffer.
        for element in more {
            self.0.buffer.borrow_mut().elements.push(element);
        }
        self.0.buffer.borrow_mut().charge.add(added * size_of::<Value>());
        Ok(self.view(start..end + added))
    }

    fn view(&self, range: Range<usize>) -> Array {
        Array(Rc::new(View { buffer: Rc::clone(&self.0.buffer), range }))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        heap::release(std::mem::take(&mut self.elements));
    }
}
