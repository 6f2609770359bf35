//! Locates and words what parsing, resolution and typing found.

use vera_hir::Module;

use crate::db::Database;
use crate::{BuiltinInfo, Diagnostic, EffectInfo, SlotEnvironment};

/// The errors and warnings of `module` and of everything that it imports, in the order shown.
pub(crate) fn diagnostics(_db: &Database, _module: Module) -> Vec<Diagnostic> {
    Vec::new()
}

/// One environment for each function of `module`, helpers right after their parent.
pub(crate) fn slot_environments(_db: &Database, _module: Module) -> Vec<SlotEnvironment> {
    Vec::new()
}

pub(crate) fn builtins() -> Vec<BuiltinInfo> {
    Vec::new()
}

pub(crate) fn effects() -> Vec<EffectInfo> {
    Vec::new()
}
