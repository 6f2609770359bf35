//! Vera's type checker and typed core.
//!
//! Signatures, contracts, bodies and predicates are each checked by a query of their own, which
//! holds no position: moving or reformatting text checks nothing again.

mod builtins;
pub mod core;
mod display;
mod effects;
pub mod error;
mod identity;
mod infer;
mod items;
mod module;
mod names;
mod prelude;
mod queries;
mod recursion;
mod relate;
mod signatures;
mod template;
mod ty;
pub mod validate;
mod walk;
mod written;

pub use crate::builtins::{Builtin, BuiltinOperation};
pub use crate::effects::{Ability, BuiltinEffect, unhandled_operations};
pub use crate::identity::same_effect;
pub use crate::infer::{Binding, Hole, MAX_HOLE_BINDINGS};
pub use crate::items::{data_def, effect_operations, signature, slot_names};
pub use crate::module::{declarations, errors, import_errors};
pub use crate::prelude::{builtin_type_names, prelude_types};
pub use crate::queries::{body, code_in, contract, expr_at, hole_at, invariant, predicate};
pub use crate::recursion::{cycle, share_a_cycle};
pub use crate::relate::interchangeable;
pub use crate::ty::{Effect, EffectRow, FnTy, Refined, Ty};
pub use crate::walk::{MAX_TYPE_DEPTH, MAX_TYPE_SIZE};
