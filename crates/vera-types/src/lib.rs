//! Vera's type checker and typed core.

mod builtins;
pub mod core;
mod ty;

pub use crate::builtins::{Builtin, BuiltinOperation};
pub use crate::ty::{Effect, EffectRow, FnTy, Refined, Ty};
