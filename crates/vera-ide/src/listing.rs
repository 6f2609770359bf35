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

/// A built-in function, as `vera builtins` lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuiltinInfo {
    /// As it is called.
    pub name: &'static str,
    /// Always `core`.
    pub module: &'static str,
    /// Always `function`.
    pub kind: &'static str,
    /// The version of the language that added it.
    pub since: &'static str,
}

/// A built-in effect or ability, as `vera effects` lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectInfo {
    /// As it is written in a row or a constraint.
    pub name: &'static str,
    /// `effect` or `ability`.
    pub kind: &'static str,
    /// The names of its type parameters, such as `T` in `State<T>`.
    pub type_params: Vec<&'static str>,
    /// The names of its operations.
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
    /// As a slot spells it, so an alias is not expanded.
    pub type_name: String,
    /// 0 for the last parameter of that type.
    pub index: usize,
    /// Which parameter it is, counting from 1.
    pub parameter: usize,
}
