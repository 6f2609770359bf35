//! The built-ins, the effects and each function's slots, as plain data.

use rustc_hash::FxHashMap;
use vera_hir::hir::{Store, TypeId, TypeKind};
use vera_hir::{FunctionId, Module};
use vera_types::{Ability, Builtin, BuiltinEffect};

use crate::db::Database;
use crate::verify::qualified_name;
use crate::{BuiltinInfo, EffectInfo, Slot, SlotEnvironment};

pub(crate) fn builtins() -> Vec<BuiltinInfo> {
    let info = |builtin: &Builtin| BuiltinInfo {
        name: builtin.name(),
        module: "core",
        kind: "function",
        since: builtin.since(),
    };
    Builtin::ALL.iter().map(info).collect()
}

pub(crate) fn effects() -> Vec<EffectInfo> {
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

/// One environment for each function of `module`, helpers right after their parent.
pub(crate) fn slot_environments(db: &Database, module: Module) -> Vec<SlotEnvironment> {
    let functions = &vera_types::declarations(db, module).functions;
    functions.iter().filter_map(|&function| slot_environment(db, function)).collect()
}

fn slot_environment(db: &Database, function: FunctionId) -> Option<SlotEnvironment> {
    let params = vera_types::slot_names(db, function)?;
    let mut nearer = FxHashMap::default();
    let slots = params.iter().enumerate().rev().map(|(position, name)| Slot {
        type_name: name.to_string(),
        index: *nearer.entry(name).and_modify(|count| *count += 1).or_insert(0),
        parameter: position + 1,
    });
    let mut slots: Vec<Slot> = slots.collect();
    slots.sort_by(|one, other| one.type_name.cmp(&other.type_name));

    let written = vera_hir::signature(db, function)?;
    let (store, result) = (&written.store, written.result);
    let signature = format!("{} -> {}", spell_all(store, &written.params), spell(store, result));
    Some(SlotEnvironment { function: qualified_name(db, function), signature, slots })
}

/// A type as the reference's listing writes it.
fn spell(store: &Store, ty: TypeId) -> String {
    match &store.types[ty].kind {
        TypeKind::Named { name, args } if args.is_empty() => format!("@{name}"),
        TypeKind::Named { name, args } => format!("@{name}<{}>", spell_all(store, args)),
        TypeKind::Refined { base, .. } => spell(store, *base),
        TypeKind::Fn { .. } | TypeKind::Missing => "@?".to_owned(),
    }
}

fn spell_all(store: &Store, types: &[TypeId]) -> String {
    types.iter().map(|&ty| spell(store, ty)).collect::<Vec<_>>().join(", ")
}
