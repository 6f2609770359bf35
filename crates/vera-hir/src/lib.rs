//! Vera files, items, bodies and name resolution.

mod ids;
mod input;

pub use crate::ids::{DataId, EffectId, FunctionId, Module, Name, RefinementId, Site};
pub use crate::input::{Db, File, FileText};
