//! Descriptions of what the language provides, and of a function's slots.

use crate::{CodeInfo, check, codes};

/// Every built-in function, by name.
pub fn builtins() -> Vec<BuiltinInfo> {
    check::builtins()
}

/// Every built-in effect, then every built-in ability.
pub fn effects() -> Vec<EffectInfo> {
    check::effects()
}

/// Every diagnostic code, in order.
pub fn error_codes() -> Vec<&'static CodeInfo> {
    Vec::from_iter(codes::all())
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuiltinInfo {
    pub name: &'static str,
    pub module: &'static str,
    pub kind: &'static str,
    /// The version of the language that added it.
    pub since: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectInfo {
    pub name: &'static str,
    /// `effect` or `ability`.
    pub kind: &'static str,
    pub type_params: Vec<&'static str>,
    pub ops: Vec<&'static str>,
    /// The version of the language that added it.
    pub since: &'static str,
}

/// The slots that a function's parameters bind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlotEnvironment {
    /// `parent.helper` for a `where` helper.
    pub function: String,
    /// What stands between the parentheses, such as `@Int, @Int -> @Int`.
    pub signature: String,
    /// Sorted by type name, then by index.
    pub slots: Vec<Slot>,
}

/// `@Int.1` has the type name `Int` and the index 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    pub type_name: String,
    pub index: usize,
    /// Which parameter it is, counting from 1.
    pub parameter: usize,
}
