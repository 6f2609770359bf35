//! Vera's type checker, and the typed core that it produces.
//!
//! | Part | Modules |
//! |---|---|
//! | Types and the core | `ty`, [`core`], `type_traversal`, `fields`, `display` |
//! | What every program has | `builtins`, `facts`, `effects`, `prelude`, `template` |
//! | How types relate | `relate`, `identity`, `handlers` |
//! | Declarations | `resolver`, `items`, `names`, `module_items`, `recursion` |
//! | Code | `infer` builds the core, and [`validate`] checks it independently. `ghost` says which integers are unbounded |
//! | Results | `queries`, `module_errors`, [`error`], and [`meaning`] to compare two versions |
//!
//! Signatures, contracts, bodies and predicates are each checked by a query of their own, which
//! holds no position. So moving or reformatting text checks nothing again.
//!
//! To debug a type, hover over the expression in an editor, or put a `?` in its place and run
//! `vera check`. `tests/types/lowering.rs` shows how to assert on a core.

mod builtins;
pub mod core;
mod display;
mod effects;
pub mod error;
mod facts;
mod fields;
mod ghost;
mod handlers;
mod identity;
mod infer;
mod items;
pub mod meaning;
mod module_errors;
mod module_items;
mod names;
mod prelude;
mod queries;
mod recursion;
mod relate;
mod resolver;
mod template;
mod ty;
mod type_traversal;
pub mod validate;

pub use crate::builtins::{Builtin, BuiltinDomain};
pub use crate::effects::{Ability, BuiltinEffect, BuiltinOperation};
pub use crate::facts::{BuiltinFacts, Lemma, LemmaTrigger};
pub use crate::fields::has_params_in_refinements;
pub use crate::ghost::{is_ghost, unbounded_parameters};
pub use crate::handlers::unhandled_operations;
pub use crate::identity::same_effect;
pub use crate::infer::{Binding, Hole, MAX_HOLE_BINDINGS};
pub use crate::items::{data_def, effect_operations, required_abilities, signature, slot_names};
pub use crate::module_errors::{errors, import_errors};
pub use crate::module_items::declarations;
pub use crate::prelude::{builtin_type_names, prelude_tag, prelude_types};
pub use crate::queries::{body, code_in, contract, expr_at, hole_at, invariant, predicate};
pub use crate::recursion::{cycle, share_a_cycle};
pub use crate::relate::interchangeable;
pub use crate::ty::{Effect, EffectRow, FnTy, Refined, Signature, Ty};
pub use crate::type_traversal::{MAX_TYPE_DEPTH, MAX_TYPE_SIZE};
