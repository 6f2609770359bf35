//! Fingerprints of what code means, by which two versions of a program are compared.
//!
//! A fingerprint covers every definition that the code reaches. It holds no path, position or name
//! of a function or type, so it is equal across files, databases and renamings. Each is `None` if
//! something that it covers has an error.

mod writer;

use std::hash::Hash;

use indexmap::IndexSet;
use vera_hir::{
    DataId, Db, EffectId, EntryKind, Fingerprint, FunctionId, Module, RefinementId, outline,
};

use self::writer::{Writer, Written};
use crate::core::{Contract, ExprId};
use crate::{Effect, Ty};

/// Something that code can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Function(FunctionId),
    Data(DataId),
    Refinement(RefinementId),
    Effect(EffectId),
    Ability(EffectId),
}

/// What a fingerprint tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    /// Everything.
    Exact,
    /// Only what decides a value, and not what may stop a run: contracts, invariants, refinements
    /// and `Nat` are left out. Two types then agree if they have the same representation, and two
    /// functions if they give the same result whenever both return.
    Values,
}

/// The fingerprint of a definition.
#[salsa::tracked(returns(copy))]
pub fn of_definition(db: &dyn Db, definition: Definition, detail: Detail) -> Option<Fingerprint> {
    fingerprint(db, detail, |writer| writer.reference(definition))
}

/// The fingerprint of a type.
pub fn of_type(db: &dyn Db, ty: &Ty, detail: Detail) -> Option<Fingerprint> {
    fingerprint(db, detail, |writer| writer.ty(ty))
}

/// The exact fingerprint of an effect.
pub fn of_effect(db: &dyn Db, effect: &Effect) -> Option<Fingerprint> {
    fingerprint(db, Detail::Exact, |writer| writer.effect(effect))
}

/// The exact fingerprint of one expression in a contract.
pub fn of_condition(db: &dyn Db, contract: &Contract, condition: ExprId) -> Option<Fingerprint> {
    let slots = [&contract.params[..], &[contract.result]].concat();
    fingerprint(db, Detail::Exact, |writer| writer.code(&contract.code, &slots, &[condition]))
}

/// The exact fingerprint of all that a caller knows: the signature, `requires` and `ensures`.
pub fn of_promise(db: &dyn Db, function: FunctionId) -> Option<Fingerprint> {
    fingerprint(db, Detail::Exact, |writer| writer.promise(function))
}

/// The same for all the public functions of a module together, with their names.
pub fn of_public_promises(db: &dyn Db, module: Module) -> Option<Fingerprint> {
    fingerprint(db, Detail::Exact, |writer| {
        for function in public_functions(db, module) {
            writer.word(function.name(db));
            writer.promise(function);
        }
    })
}

/// In source order.
pub fn public_functions(db: &dyn Db, module: Module) -> impl Iterator<Item = FunctionId> {
    let entries = outline(db, module).entries.iter();
    let public = entries.filter(|entry| entry.kind == EntryKind::Function && entry.is_public());
    public.map(move |entry| FunctionId::new(db, module, None, entry.name.clone()))
}

/// What a definition refers to directly, in its signature, contract and body.
pub fn references(db: &dyn Db, definition: Definition) -> impl Iterator<Item = Definition> {
    written(db, definition, Detail::Exact).references.iter().copied()
}

/// Numbers the definitions in the order in which they are reached, so a cycle needs no care.
fn fingerprint(
    db: &dyn Db,
    detail: Detail,
    write: impl Fn(&mut Writer<'_>),
) -> Option<Fingerprint> {
    let mut writer = Writer::new(db, detail);
    write(&mut writer);
    let root = writer.finish();
    let (mut has_error, mut has_effect_arguments) = (root.has_error, root.has_effect_arguments);
    let mut reached: IndexSet<Definition> = root.references.into_iter().collect();
    let mut hasher = vera_hir::FingerprintHasher::default();
    (detail, root.fingerprint).hash(&mut hasher);

    let mut next = 0;
    while let Some(&definition) = reached.get_index(next) {
        next += 1;
        let part = written(db, definition, detail);
        has_error |= part.has_error;
        has_effect_arguments |= part.has_effect_arguments;
        let numbers = part.references.iter().map(|&it| reached.insert_full(it).0);
        (part.fingerprint, Vec::from_iter(numbers)).hash(&mut hasher);
    }
    // The exact type in an effect decides which handler takes an operation, and so can change a value.
    if has_effect_arguments && detail == Detail::Values {
        return fingerprint(db, Detail::Exact, write);
    }
    if has_error { None } else { Some(hasher.fingerprint()) }
}

#[salsa::tracked]
fn written(db: &dyn Db, definition: Definition, detail: Detail) -> Written {
    let mut writer = Writer::new(db, detail);
    writer.definition(definition);
    writer.finish()
}
