//! Names items in a way that means the same in another database, or in another process.

use serde::{Deserialize, Serialize};

use crate::{AliasId, DataId, Db, EffectId, FunctionId, Module, Name, Part};

/// A function of a known module: the names of the functions around it, and then its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FunctionName {
    parents: Vec<Name>,
    name: Name,
}

/// A [`Part`] of a known module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum PartName {
    Signature(FunctionName),
    Contract(FunctionName),
    Body(FunctionName),
    Data(Name),
    Alias(Name),
    Effect(Name),
    Ability(Name),
    Imports,
    Entries,
}

impl FunctionName {
    /// Leaves out the module.
    pub fn of(db: &dyn Db, function: FunctionId) -> Self {
        let outwards = std::iter::successors(function.parent(db), |parent| parent.parent(db));
        let mut parents: Vec<Name> = outwards.map(|parent| parent.name(db).clone()).collect();
        parents.reverse();
        Self { parents, name: function.name(db).clone() }
    }

    /// The function of this name in `module`, whether or not it is declared there.
    pub fn in_module(&self, db: &dyn Db, module: Module) -> FunctionId {
        let mut parent = None;
        for name in &self.parents {
            parent = Some(FunctionId::new(db, module, parent, name.clone()));
        }
        FunctionId::new(db, module, parent, self.name.clone())
    }
}

impl PartName {
    /// Leaves out the module.
    pub fn of(db: &dyn Db, part: Part) -> Self {
        match part {
            Part::Signature(id) => Self::Signature(FunctionName::of(db, id)),
            Part::Contract(id) => Self::Contract(FunctionName::of(db, id)),
            Part::Body(id) => Self::Body(FunctionName::of(db, id)),
            Part::Data(id) => Self::Data(id.name(db).clone()),
            Part::Alias(id) => Self::Alias(id.name(db).clone()),
            Part::Effect(id) => Self::Effect(id.name(db).clone()),
            Part::Ability(id) => Self::Ability(id.name(db).clone()),
            Part::Imports(_) => Self::Imports,
            Part::Entries(_) => Self::Entries,
        }
    }

    /// The part of this name in `module`, whether or not it is declared there.
    pub fn in_module(&self, db: &dyn Db, module: Module) -> Part {
        match self {
            Self::Signature(function) => Part::Signature(function.in_module(db, module)),
            Self::Contract(function) => Part::Contract(function.in_module(db, module)),
            Self::Body(function) => Part::Body(function.in_module(db, module)),
            Self::Data(name) => Part::Data(DataId::new(db, Some(module), name.clone())),
            Self::Alias(name) => Part::Alias(AliasId::new(db, module, name.clone())),
            Self::Effect(name) => Part::Effect(EffectId::new(db, module, name.clone())),
            Self::Ability(name) => Part::Ability(EffectId::new(db, module, name.clone())),
            Self::Imports => Part::Imports(module),
            Self::Entries => Part::Entries(module),
        }
    }
}
