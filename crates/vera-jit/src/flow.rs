//! What each op reads and writes, and where control goes after it.

use vera_eval::native::{Address, Op, Operand, Register};

/// A set of registers. Code with more than it can hold is left to the interpreter.
pub(crate) type Registers = u128;
pub(crate) const MAX_REGISTERS: u32 = Registers::BITS;

pub(crate) struct Flow {
    /// Each run of registers, by its first and its length.
    pub(crate) reads: [(Register, u32); 2],
    pub(crate) writes: (Register, u32),
    pub(crate) goes_on: bool,
    pub(crate) target: Option<Address>,
    /// Whether the interpreter takes over here, and may go on to read any register.
    pub(crate) reads_all: bool,
}

const NONE: (Register, u32) = (0, 0);

impl Flow {
    pub(crate) fn of(op: Op) -> Flow {
        let one = |register| (register, 1);
        let operand = |it| if let Operand::Register(register) = it { one(register) } else { NONE };
        let step =
            |reads, writes| Flow { reads, writes, goes_on: true, target: None, reads_all: false };
        let branch = |reads, target| Flow { target: Some(target), ..step(reads, NONE) };
        let end = |read| Flow { goes_on: false, ..step([read, NONE], NONE) };
        match op {
            Op::Enter { .. } => step([NONE; 2], NONE),
            Op::Int { to, .. } | Op::Constant { to, .. } | Op::ReadCell { to, .. } => {
                step([NONE; 2], one(to))
            }
            Op::Copy { to, from }
            | Op::Not { to, from }
            | Op::Negate { to, from }
            | Op::Hash { to, from }
            | Op::Show { to, from }
            | Op::Field { to, record: from, .. }
            | Op::Results { to, function: from }
            | Op::Captured { to, closure: from, .. } => step([one(from), NONE], one(to)),
            Op::IntArithmetic { to, left, right, .. } => step([one(left), operand(right)], one(to)),
            Op::NatSubtract { to, left, right }
            | Op::FloatArithmetic { to, left, right, .. }
            | Op::Compare { to, left, right, .. }
            | Op::Index { to, array: left, index: right } => step([one(left), one(right)], one(to)),
            Op::ThreeWay { to, args } => step([(args, 2), NONE], one(to)),
            Op::Unbounded { to, args, count, .. }
            | Op::Join { to, args, count }
            | Op::Array { to, args, count }
            | Op::Tuple { to, args, count }
            | Op::Construct { to, args, count, .. }
            | Op::Closure { to, args, count, .. }
            | Op::Builtin { to, args, count, .. }
            | Op::Perform { to, args, count, .. }
            | Op::Call { to: Some(to), args, count, .. } => step([(args, count), NONE], one(to)),
            Op::Apply { to: Some(to), function, args, count, .. } => {
                step([(args, count), one(function)], one(to))
            }
            Op::Push { array, from } | Op::Unshare { array, added: from } => {
                step([one(array), one(from)], one(array))
            }
            Op::CheckDecreases { history, measure, .. } => {
                step([one(history), one(measure)], one(history))
            }
            Op::RequireNatural { from } => step([one(from), NONE], NONE),
            Op::Iterate { args, count, .. } => step([(args, count), NONE], NONE),

            Op::Jump { target } | Op::Repeat { target } => {
                Flow { goes_on: false, ..branch([NONE; 2], target) }
            }
            Op::JumpUnlessCheckingAssumptions { target } => branch([NONE; 2], target),
            Op::JumpIf { condition: from, target, .. }
            | Op::JumpUnlessTag { record: from, target, .. }
            | Op::JumpIfTyped { function: from, target, .. } => branch([one(from), NONE], target),
            Op::JumpIfInts { left, right, target, .. } => {
                branch([one(left), operand(right)], target)
            }
            Op::Advance { args, target } => {
                Flow { writes: (args, 2), ..branch([one(args), NONE], target) }
            }

            Op::Call { to: None, args, count, .. } => end((args, count)),
            Op::Apply { to: None, function, args, count, .. } => {
                Flow { reads: [(args, count), one(function)], ..end(NONE) }
            }
            Op::Return { from } | Op::FailBinding { from, .. } => end(one(from)),
            Op::FailPrecondition
            | Op::Fail { .. }
            | Op::RejectAssumption
            | Op::Unsupported { .. } => end(NONE),
            Op::Handle { .. }
            | Op::Leave { .. }
            | Op::StartRequest { .. }
            | Op::SetState { .. }
            | Op::ResumeInPlace { .. }
            | Op::Abandon { .. }
            | Op::Resume { .. }
            | Op::Trace { .. }
            | Op::Audit { .. } => Flow { reads_all: true, ..end(NONE) },
        }
    }

    /// One more than the highest register that the op names.
    pub(crate) fn extent(&self) -> u32 {
        self.reads
            .iter()
            .chain([&self.writes])
            .map(|(first, count)| first + count)
            .max()
            .unwrap_or(0)
    }

    pub(crate) fn successors(&self, at: Address) -> impl Iterator<Item = Address> + use<> {
        self.goes_on.then_some(at + 1).into_iter().chain(self.target)
    }

    pub(crate) fn read(&self) -> Registers {
        if self.reads_all { Registers::MAX } else { set(self.reads[0]) | set(self.reads[1]) }
    }

    pub(crate) fn written(&self) -> Registers {
        set(self.writes)
    }
}

fn set((first, count): (Register, u32)) -> Registers {
    (first..first + count).fold(0, |set, register| set | 1 << register)
}

pub(crate) fn members(set: Registers) -> impl Iterator<Item = Register> {
    (0..MAX_REGISTERS - set.leading_zeros()).filter(move |register| set >> register & 1 == 1)
}
