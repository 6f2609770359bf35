//! Descriptions of what the language provides, and of a function's slots.

use rustc_hash::FxHashMap;
use vera_db::Database;
use vera_diagnostics::{CodeInfo, DiagnosticCode, qualified_name};
use vera_hir::hir::{Store, TypeId, TypeKind};
use vera_hir::{FunctionId, Module};
use vera_types::{Ability, BuiltinEffect};

use crate::features::{SlotReference, slot_references};

/// Every built-in effect, then every built-in ability.
pub fn effects() -> Vec<EffectInfo> {
    let effects = BuiltinEffect::ALL.iter().map(|effect| EffectInfo {
        name: effect.name,
        kind: "effect",
        type_params: effect.type_params.to_vec(),
        ops: effect.operations.iter().map(|operation| operation.name()).collect(),
        since: effect.since,
    });
    let abilities = Ability::ALL.map(|ability| EffectInfo {
        name: ability.name(),
        kind: "ability",
        type_params: vec![Ability::TYPE_PARAM],
        ops: vec![ability.operation()],
        since: Ability::SINCE,
    });
    effects.chain(abilities).collect()
}

/// Every diagnostic code, in order.
pub fn error_codes() -> Vec<&'static CodeInfo> {
    DiagnosticCode::ALL.iter().map(|code| code.info()).collect()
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
    /// Each slot that is written in the body, in order.
    pub references: Vec<SlotReference>,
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

/// One environment for each function of `module`, helpers right after their parent.
pub(crate) fn slot_environments(db: &Database, module: Module) -> Vec<SlotEnvironment> {
    let functions = &vera_types::declarations(db, module).functions;
    let mut references = slot_references(db, module);
    let environment = |&function: &FunctionId| {
        slot_environment(db, function, references.remove(&function).unwrap_or_default())
    };
    functions.iter().filter_map(environment).collect()
}

fn slot_environment(
    db: &Database,
    function: FunctionId,
    references: Vec<SlotReference>,
) -> Option<SlotEnvironment> {
    let params = vera_types::slot_names(db, function)?;
    let mut later_counts = FxHashMap::default();
    let slots = params.iter().enumerate().rev().map(|(position, name)| Slot {
        type_name: name.to_string(),
        index: *later_counts.entry(name).and_modify(|count| *count += 1).or_insert(0),
        parameter: position + 1,
    });
    let mut slots: Vec<Slot> = slots.collect();
    slots.sort_by(|one, other| one.type_name.cmp(&other.type_name));

    let written = vera_hir::signature(db, function)?;
    let (store, result) = (&written.store, written.result);
    let signature =
        format!("{} -> {}", types_text(store, &written.params), type_text(store, result));
    Some(SlotEnvironment { function: qualified_name(db, function), signature, slots, references })
}

/// A type as the reference's listing writes it.
fn type_text(store: &Store, ty: TypeId) -> String {
    match &store.types[ty].kind {
        TypeKind::Named { name, args } if args.is_empty() => format!("@{name}"),
        TypeKind::Named { name, args } => format!("@{name}<{}>", types_text(store, args)),
        TypeKind::Refined { base, .. } => type_text(store, *base),
        TypeKind::Fn { .. } | TypeKind::Missing => "@?".to_owned(),
    }
}

fn types_text(store: &Store, types: &[TypeId]) -> String {
    types.iter().map(|&ty| type_text(store, ty)).collect::<Vec<_>>().join(", ")
}
