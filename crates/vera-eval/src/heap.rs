//! Counts the bytes that values hold, and drops deep values without deep recursion.
//!
//! Values never leave their thread, so the count is kept for each thread. `meter` reads it.

use std::any::Any;
use std::cell::{Cell, RefCell};

use crate::Value;

/// Roughly what one shared value costs before its contents.
pub(crate) const OVERHEAD: usize = 80;

/// A drop that would nest deeper is postponed, which bounds the stack that dropping takes.
const MAX_NESTED_DROPS: u32 = 32;

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
    static NESTED_DROPS: Cell<u32> = const { Cell::new(0) };
    static ANY_POSTPONED: Cell<bool> = const { Cell::new(false) };
    static POSTPONED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// The bytes that all the values on this thread hold.
pub(crate) fn live_bytes() -> usize {
    LIVE.get()
}

#[inline(always)]
pub(crate) fn charge(bytes: usize) {
    LIVE.set(LIVE.get() + bytes);
}

#[inline(always)]
pub(crate) fn refund(bytes: usize) {
    LIVE.set(LIVE.get() - bytes);
}

/// A number of bytes that count as live until this is dropped.
pub(crate) struct Charge(usize);

impl Charge {
    pub(crate) fn new(bytes: usize) -> Charge {
        let mut charge = Charge(0);
        charge.add(bytes + OVERHEAD);
        charge
    }

    pub(crate) fn add(&mut self, bytes: usize) {
        self.0 += bytes;
        charge(bytes);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        refund(self.0);
    }
}

/// Drops the contents of a value: now, or else when the outermost drop has unwound.
#[inline]
pub(crate) fn release<T: 'static>(contents: T) {
    if NESTED_DROPS.get() >= MAX_NESTED_DROPS {
        postpone(Box::new(contents));
    } else {
        nested(|| drop(contents));
    }
}

/// The same for values that stay where they are. It leaves units.
#[inline(always)]
pub(crate) fn release_in_place(values: &mut [Value]) {
    if NESTED_DROPS.get() >= MAX_NESTED_DROPS {
        postpone(Box::new(Vec::from_iter(values.iter_mut().map(std::mem::take))));
    } else {
        nested(|| {
            for value in values.iter_mut().filter(|it| !it.is_scalar()) {
                // Most are data, whose drop is inlined here. That of any value is a call and a jump.
                if let Value::Data(record) = std::mem::take(value) {
                    drop(record);
                }
            }
        });
    }
}

#[cold]
fn postpone(contents: Box<dyn Any>) {
    ANY_POSTPONED.set(true);
    _ = POSTPONED.try_with(|postponed| postponed.borrow_mut().push(contents));
}

#[inline(always)]
fn nested(drop_contents: impl FnOnce()) {
    let depth = NESTED_DROPS.get();
    NESTED_DROPS.set(depth + 1);
    drop_contents();
    if depth == 0 && ANY_POSTPONED.get() {
        while let Some(next) = take_postponed() {
            drop(next);
        }
        ANY_POSTPONED.set(false);
    }
    NESTED_DROPS.set(depth);
}

/// `None` also while the thread is ending, when the list may be gone.
fn take_postponed() -> Option<Box<dyn Any>> {
    POSTPONED.try_with(|postponed| postponed.borrow_mut().pop()).ok().flatten()
}
