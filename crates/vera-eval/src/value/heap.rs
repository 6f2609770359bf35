//! Counts the bytes that values hold, and drops deep values without deep recursion.

use std::any::Any;
use std::cell::{Cell, RefCell};

/// Roughly what one shared value costs before its contents.
const OVERHEAD: usize = 80;

const MOST_NESTED_DROPS: u32 = 32;

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
    static NESTED_DROPS: Cell<u32> = const { Cell::new(0) };
    static ANY_POSTPONED: Cell<bool> = const { Cell::new(false) };
    static POSTPONED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Of all the values on this thread.
pub(crate) fn live_bytes() -> usize {
    LIVE.get()
}

/// Counts as live until it is dropped.
pub(super) struct Charge(usize);

impl Charge {
    pub(super) fn new(bytes: usize) -> Charge {
        let mut charge = Charge(0);
        charge.add(bytes + OVERHEAD);
        charge
    }

    pub(super) fn add(&mut self, bytes: usize) {
        self.0 += bytes;
        LIVE.set(LIVE.get() + bytes);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - self.0);
    }
}

/// Drops the contents of a value: now, or else when the outermost drop has unwound.
#[inline]
pub(super) fn release<T: 'static>(contents: T) {
    let depth = NESTED_DROPS.get();
    if depth >= MOST_NESTED_DROPS {
        ANY_POSTPONED.set(true);
        _ = POSTPONED.try_with(|postponed| postponed.borrow_mut().push(Box::new(contents)));
        return;
    }
    NESTED_DROPS.set(depth + 1);
    drop(contents);
    if depth == 0 && ANY_POSTPONED.get() {
        while let Ok(Some(next)) = POSTPONED.try_with(|postponed| postponed.borrow_mut().pop()) {
            drop(next);
        }
        ANY_POSTPONED.set(false);
    }
    NESTED_DROPS.set(depth);
}
