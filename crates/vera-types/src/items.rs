//! The types that declarations give: signatures, constructors and operations.

use rustc_hash::FxHashMap;
use vera_hir::{DataId, Db, EffectId, FunctionId, Name, Part, hir, resolve};

use crate::core::{Constructor, DataDef};
use crate::error::ErrorKind;
use crate::resolver::{Binder, Findings, Resolver};
use crate::{Ability, EffectRow, Signature, Ty, is_ghost, prelude};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CheckedSignature {
    /// With an unknown type for each type that has an error.
    pub signature: Signature,
    /// How many of the type parameters belong to enclosing functions.
    pub inherited: usize,
    pub params: Vec<Binder>,
    pub result: Binder,
    /// Each built-in ability that a type parameter must have.
    pub constraints: Vec<(Ability, usize)>,
    pub broken: bool,
    pub findings: Findings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CheckedData {
    pub definition: DataDef,
    pub findings: Findings,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct CheckedInterface {
    /// The type parameters of each signature are those of the effect or ability.
    pub operations: Vec<(Name, Signature)>,
    positions: Positions,
    pub findings: Findings,
}

/// Where each name first stands in a declaration.
type Positions = FxHashMap<Name, u32>;

fn positions<'a>(names: impl Iterator<Item = &'a Name>) -> Positions {
    let mut positions = Positions::default();
    for (position, name) in (0..).zip(names) {
        positions.entry(name.clone()).or_insert(position);
    }
    positions
}

/// `None` if the function no longer exists, or its signature has an error.
#[salsa::tracked]
pub fn signature(db: &dyn Db, function: FunctionId) -> Option<Signature> {
    let checked = checked_signature(db, function).as_ref()?;
    (!checked.findings.has_errors).then(|| checked.signature.clone())
}

/// A field whose type has an error is an unknown type. A type that no longer exists has no
/// constructors.
#[salsa::tracked]
pub fn data_def(db: &dyn Db, data: DataId) -> DataDef {
    checked_data(db, data).definition.clone()
}

/// Indexes [`DataDef::constructors`].
#[salsa::tracked]
pub(crate) fn constructor_positions(db: &dyn Db, data: DataId) -> Positions {
    positions(data_def(db, data).constructors.iter().map(|each| &each.name))
}

/// The name and signature of each operation of a user's effect, in order of declaration.
pub fn effect_operations(db: &dyn Db, effect: EffectId) -> &[(Name, Signature)] {
    &checked_effect(db, effect).operations
}

/// The name of each ability that a type parameter must have, with that parameter's position.
pub fn required_abilities(db: &dyn Db, function: FunctionId) -> Vec<(Name, Option<usize>)> {
    let Some(written) = vera_hir::signature(db, function) else { return Vec::new() };
    let position = |param: &Name| written.type_params.iter().rposition(|name| name == param);
    written.constraints.iter().map(|it| (it.ability.clone(), position(&it.param))).collect()
}

/// The slot name of each parameter.
pub fn slot_names(db: &dyn Db, function: FunctionId) -> Option<Vec<Name>> {
    let checked = checked_signature(db, function).as_ref()?;
    Some(checked.params.iter().map(|param| param.slot.clone()).collect())
}

#[salsa::tracked]
pub(crate) fn checked_signature(db: &dyn Db, function: FunctionId) -> Option<CheckedSignature> {
    let written = vera_hir::signature(db, function)?;
    let module = function.module(db);
    let mut resolver = Resolver::new(db, module, Part::Signature(function), &written.store);
    let type_params = resolver.type_params.clone();
    let inherited = type_params.len().saturating_sub(written.type_params.len());
    let mut constraints = Vec::new();
    for hir::Constraint { node, ability, param } in &written.constraints {
        let builtin = Ability::from_name(ability);
        if builtin.is_none() && resolve::interfaces(db, module, ability).ability.is_none() {
            resolver.report(*node, ErrorKind::UnknownAbility(ability.clone()));
        }
        match written.type_params.iter().rposition(|name| name == param) {
            Some(index) => constraints.extend(builtin.map(|ability| (ability, inherited + index))),
            None => resolver.report(*node, ErrorKind::UnknownConstrainedParam(param.clone())),
        }
    }
    let params: Vec<Binder> = written.params.iter().map(|&param| resolver.binder(param)).collect();
    let result = resolver.binder(written.result);
    let effects = resolver.row(&written.effects);
    if !effects.is_pure() && is_ghost(db, function) {
        resolver.report(function.site().node, ErrorKind::ImpureGhost(function));
    }
    Some(CheckedSignature {
        inherited,
        signature: Signature {
            type_params,
            params: params.iter().map(|param| param.ty.clone()).collect(),
            result: result.ty.clone(),
            effects,
        },
        params,
        result,
        constraints,
        broken: written.store.broken,
        findings: resolver.finish(),
    })
}

#[salsa::tracked]
pub(crate) fn checked_data(db: &dyn Db, data: DataId) -> CheckedData {
    let Some((module, written)) = data.module(db).zip(vera_hir::data(db, data)) else {
        let builtin = prelude::definition(db, data.name(db)).filter(|_| data.module(db).is_none());
        let empty = DataDef { type_params: Vec::new(), constructors: Vec::new() };
        return CheckedData { definition: builtin.unwrap_or(empty), findings: Findings::default() };
    };
    let mut resolver = Resolver::new(db, module, Part::Data(data), &written.store);
    let first = positions(written.constructors.iter().map(|each| &each.name));
    let numbered = (0..).zip(&written.constructors);
    let distinct = numbered.filter(|(position, each)| first[&each.name] == *position);
    let constructors = distinct
        .map(|(_, constructor)| Constructor {
            name: constructor.name.clone(),
            fields: constructor.fields.iter().map(|&field| resolver.ty(field)).collect(),
        })
        .collect();
    let definition = DataDef { type_params: written.type_params.clone(), constructors };
    CheckedData { definition, findings: resolver.finish() }
}

#[salsa::tracked]
pub(crate) fn checked_effect(db: &dyn Db, effect: EffectId) -> CheckedInterface {
    interface(db, effect, Part::Effect(effect), vera_hir::effect(db, effect))
}

#[salsa::tracked]
pub(crate) fn checked_ability(db: &dyn Db, ability: EffectId) -> CheckedInterface {
    interface(db, ability, Part::Ability(ability), vera_hir::ability(db, ability))
}

fn interface(
    db: &dyn Db,
    id: EffectId,
    part: Part,
    written: Option<&hir::Interface>,
) -> CheckedInterface {
    let Some(written) = written else { return CheckedInterface::default() };
    let mut resolver = Resolver::new(db, id.module(db), part, &written.store);
    let operations = written.operations.iter().map(|operation| {
        let params: Vec<Ty> = operation.params.iter().map(|&param| resolver.ty(param)).collect();
        let result = resolver.ty(operation.result);
        let type_params = written.type_params.clone();
        let signature = Signature { type_params, params, result, effects: EffectRow::default() };
        (operation.name.clone(), signature)
    });
    let positions = positions(written.operations.iter().map(|each| &each.name));
    CheckedInterface { operations: operations.collect(), positions, findings: resolver.finish() }
}

impl CheckedInterface {
    pub(crate) fn operation(&self, name: &Name) -> Option<(u32, &Signature)> {
        let position = *self.positions.get(name)?;
        Some((position, &self.operations.get(position as usize)?.1))
    }
}
