//! Counts fuel and memory, so that every bounded run ends, and ends the same way each time.

use std::cell::Cell;

use crate::heap::live_bytes;
use crate::{OpError, Resource};

/// How much fuel is spent between two checks of memory and cancellation.
const FUEL_BETWEEN_POLLS: u64 = 4096;

/// How many bytes can be read or written for one unit of fuel.
const BYTES_PER_FUEL: usize = 64;

/// What one run may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// One for each call and each turn of a loop. Built-ins pay for the size of what they touch.
    pub fuel: u64,
    /// For the registers and frames of the calls that have not returned.
    pub stack_bytes: usize,
    /// For the values that are alive at one time.
    pub memory_bytes: usize,
}

impl Limits {
    /// How deep the blocks and inlines that `md_render` meets may nest, in any run.
    pub const MAX_MARKDOWN_DEPTH: usize = 256;

    /// For a program that a user runs.
    pub const PROGRAM: Limits =
        Limits { fuel: u64::MAX, stack_bytes: 256 << 20, memory_bytes: 2 << 30 };

    /// For one of many trials.
    pub const TRIAL: Limits =
        Limits { fuel: 200_000, stack_bytes: 16 << 20, memory_bytes: 64 << 20 };
}

/// What one run has used of its [`Limits`].
pub(crate) struct Meter<'a> {
    fuel: u64,
    used: Cell<u64>,
    next_poll: Cell<u64>,
    max_live_bytes: usize,
    cancelled: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(limits: Limits, cancelled: &'a dyn Fn() -> bool) -> Self {
        Meter {
            fuel: limits.fuel,
            used: Cell::new(0),
            next_poll: Cell::new(FUEL_BETWEEN_POLLS.min(limits.fuel)),
            max_live_bytes: live_bytes().saturating_add(limits.memory_bytes),
            cancelled,
        }
    }

    pub(crate) fn unlimited() -> Self {
        Meter::new(Limits { memory_bytes: usize::MAX, ..Limits::PROGRAM }, &|| false)
    }

    pub(crate) fn used(&self) -> u64 {
        self.used.get().min(self.fuel)
    }

    #[inline]
    pub(crate) fn spend(&self, fuel: usize) -> Result<(), OpError> {
        self.used.set(self.used.get().saturating_add(fuel as u64));
        if self.used.get() > self.next_poll.get() { self.poll() } else { Ok(()) }
    }

    /// Pays for one pass over so many bytes.
    pub(crate) fn scan(&self, bytes: usize) -> Result<(), OpError> {
        self.spend(bytes / BYTES_PER_FUEL)
    }

    /// Checks that there is room for `count` things of `size` bytes, and pays for writing them.
    pub(crate) fn reserve(&self, count: usize, size: usize) -> Result<(), OpError> {
        let bytes = count.saturating_mul(size);
        if live_bytes().saturating_add(bytes) > self.max_live_bytes {
            return Err(OpError::Exhausted(Resource::Memory));
        }
        self.scan(bytes)
    }

    /// Pays for one more piece of a text that is being built, and is `length` bytes so far.
    pub(crate) fn grow(&self, length: usize) -> Result<(), OpError> {
        if live_bytes().saturating_add(length) > self.max_live_bytes {
            return Err(OpError::Exhausted(Resource::Memory));
        }
        self.spend(1)
    }

    /// Checks the fuel, the memory and cancellation.
    #[cold]
    fn poll(&self) -> Result<(), OpError> {
        self.next_poll.set(self.used.get().saturating_add(FUEL_BETWEEN_POLLS).min(self.fuel));
        if self.used.get() > self.fuel {
            Err(OpError::Exhausted(Resource::Fuel))
        } else if live_bytes() > self.max_live_bytes {
            Err(OpError::Exhausted(Resource::Memory))
        } else {
            self.notice_cancellation()
        }
    }

    /// Waiting costs no fuel, so this is also asked after each operation that reaches the world.
    pub(crate) fn notice_cancellation(&self) -> Result<(), OpError> {
        if (self.cancelled)() { Err(OpError::Cancelled) } else { Ok(()) }
    }
}
