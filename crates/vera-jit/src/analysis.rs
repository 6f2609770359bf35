//! Finds the ops that can follow an entry, and which registers can be unboxed at each.
//!
//! An unboxed register lives in a variable of Cranelift's. Its place on the machine's stack then holds
//! some stale value, which is dropped when that place is next written, or when a callee exits.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use vera_eval::native::{Address, Kind, Op, Program, Register};
use vera_types::Builtin;

use crate::flow::{Flow, MAX_REGISTERS, Registers, members};
use crate::raw::kind_of;

/// The kind of each register. A dead one is `Any`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kinds([Kind; MAX_REGISTERS as usize]);

impl Kinds {
    /// Those of the first registers. The rest are `Any`.
    pub(crate) fn starting_with(first: &[Kind]) -> Kinds {
        Kinds(std::array::from_fn(|register| first.get(register).copied().unwrap_or(Kind::Any)))
    }

    pub(crate) fn unboxed(self) -> impl Iterator<Item = (Register, Kind)> {
        (0..).zip(self.0).filter(|(_, kind)| *kind != Kind::Any)
    }

    pub(crate) fn only(self, kept: Registers) -> Kinds {
        Kinds(std::array::from_fn(|it| if kept >> it & 1 == 1 { self.0[it] } else { Kind::Any }))
    }

    fn join(self, other: Kinds) -> Kinds {
        Kinds(std::array::from_fn(
            |it| if self.0[it] == other.0[it] { self.0[it] } else { Kind::Any },
        ))
    }
}

impl Index<Register> for Kinds {
    type Output = Kind;

    fn index(&self, register: Register) -> &Kind {
        &self.0[register as usize]
    }
}

impl IndexMut<Register> for Kinds {
    fn index_mut(&mut self, register: Register) -> &mut Kind {
        &mut self.0[register as usize]
    }
}

/// The ops that native code can reach from one entry.
pub(crate) struct Region {
    pub(crate) entry: Address,
    pub(crate) flows: BTreeMap<Address, Flow>,
    /// The registers whose values may be read at or after each op.
    pub(crate) live: FxHashMap<Address, Registers>,
    /// The size of its window. No op of the region touches the stack beyond that.
    pub(crate) registers: u32,
}

impl Region {
    /// `None` if it has more than `max_ops`, or too many registers.
    pub(crate) fn new(program: &Program, entry: Address, max_ops: usize) -> Option<Region> {
        let (mut flows, mut registers, mut pending) = (BTreeMap::new(), 0, vec![entry]);
        while let Some(at) = pending.pop() {
            if flows.contains_key(&at) {
                continue;
            }
            let op = *program.ops.get(at as usize)?;
            let flow = Flow::of(op);
            registers = registers.max(match op {
                Op::Enter { registers } => registers,
                // The function is copied to the register after its arguments.
                Op::Apply { args, count, .. } => flow.extent().max(args + count + 1),
                _ => flow.extent(),
            });
            pending.extend(flow.successors(at));
            flows.insert(at, flow);
            if flows.len() > max_ops || registers > MAX_REGISTERS {
                return None;
            }
        }
        Some(Region { entry, live: liveness(&flows), flows, registers })
    }

    /// The kinds before each op, given those at the entry.
    pub(crate) fn kinds(&self, program: &Program, initial: Kinds) -> FxHashMap<Address, Kinds> {
        let mut known = FxHashMap::<Address, Kinds>::default();
        let mut pending = vec![(self.entry, initial)];
        while let Some((at, incoming)) = pending.pop() {
            let incoming = incoming.only(self.live[&at]);
            let joined = known.get(&at).map_or(incoming, |known| known.join(incoming));
            if known.insert(at, joined) != Some(joined) {
                let (flow, after) = (&self.flows[&at], kinds_after(program, at, joined));
                pending.extend(flow.successors(at).map(|next| (next, after)));
            }
        }
        known
    }
}

fn liveness(flows: &BTreeMap<Address, Flow>) -> FxHashMap<Address, Registers> {
    let mut live = FxHashMap::<Address, Registers>::default();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (&at, flow) in flows.iter().rev() {
            let after =
                flow.successors(at).fold(0, |all, next| all | live.get(&next).unwrap_or(&0));
            let before = after & !flow.written() | flow.read();
            has_changed |= live.insert(at, before) != Some(before);
        }
    }
    live
}

pub(crate) fn kinds_after(program: &Program, at: Address, before: Kinds) -> Kinds {
    let op = program.ops[at as usize];
    let result = match op {
        Op::Int { .. } | Op::IntArithmetic { .. } | Op::NatSubtract { .. } => Kind::Int,
        Op::Builtin { builtin: Builtin::ArrayLength, .. } => Kind::Int,
        Op::FloatArithmetic { .. } => Kind::Float,
        Op::Compare { .. } | Op::Not { .. } => Kind::Bool,
        Op::Constant { constant, .. } => kind_of(&program.constants[constant as usize]),
        Op::Copy { from, .. } | Op::Negate { from, .. } => before[from],
        Op::Index { .. }
        | Op::Field { .. }
        | Op::Captured { .. }
        | Op::Builtin { .. }
        | Op::Perform { .. }
        | Op::Call { .. }
        | Op::Apply { .. } => program.results.get(&at).copied().unwrap_or(Kind::Any),
        _ => Kind::Any,
    };
    let mut after = match op {
        // The callee's window lies over these.
        Op::Call { args, .. } | Op::Apply { args, .. } => before.only(below(args)),
        _ => before,
    };
    members(Flow::of(op).written()).for_each(|register| after[register] = result);
    after
}

pub(crate) fn below(register: Register) -> Registers {
    Registers::MAX.checked_shl(register).map_or(Registers::MAX, |from| !from)
}
