//! What a compiler to machine code needs of the evaluator. `vera-jit` is the one user.
//!
//! Native code works on the machine's own stack of values. It keeps numbers in the processor's
//! registers, and its calls on the real stack. Wherever it cannot go on, it writes both back and leaves
//! the op to the interpreter. So a trap, a backtrace or a limit is always the interpreter's.

pub mod layout;

use vera_types::Ty;

use crate::Value;
pub use crate::machine::{CallFrame, Machine, MachineError, Step};
pub use crate::program::{
    Address, ClosureCode, Op, Operand, Program, Register, TraceKind, UnboundedOp,
};
pub use crate::value::Tag;

/// Runs hot code faster than the interpreter. One serves one [`Evaluator`](crate::Evaluator).
pub trait NativeTier {
    /// Is offered each window as it starts, and each turn of a loop; `at` is the first op of either.
    /// It gives a value if the call in progress has returned that. Otherwise the machine goes on from
    /// wherever it now stands.
    fn run(
        &mut self,
        machine: &mut Machine<'_>,
        at: Address,
    ) -> Result<Option<Value>, MachineError>;
}

/// What a register is expected to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Float,
    Bool,
    /// Any value, which lies on the machine's stack.
    Any,
}

impl Kind {
    pub(crate) fn of(ty: &Ty) -> Kind {
        match ty.unrefined() {
            Ty::Int | Ty::Nat => Kind::Int,
            Ty::Float => Kind::Float,
            Ty::Bool => Kind::Bool,
            _ => Kind::Any,
        }
    }
}
