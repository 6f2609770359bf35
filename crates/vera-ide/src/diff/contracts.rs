//! Compares what the public functions of two versions declare.

use std::ffi::OsString;

use vera_db::{Database, parallel_map};
use vera_diagnostics::diff::{self, BrokenPromise};
use vera_hir::{DataId, EntryKind, FunctionId, Module, Name, outline};
use vera_types::core::{ExprKind, Literal};
use vera_types::meaning::{self, Definition, Detail};
use vera_types::{Effect, Signature, Ty, contract, signature};
use vera_verify::{BrokenClaim, Claim, SignatureChange, compare_contracts};

use super::pairs::Pair;

/// The public functions and types that the new version lacks, and the types that it builds otherwise.
pub(super) fn removals(db: &Database, Pair { old, new }: Pair) -> Vec<BrokenPromise> {
    let mut removed = Vec::new();
    for entry in outline(db, old).entries.iter().filter(|entry| entry.is_public()) {
        let (what, now) = match entry.kind {
            EntryKind::Function => ("function", outline(db, new).function(&entry.name)),
            _ => ("type", outline(db, new).named_type(&entry.name)),
        };
        if !now.is_some_and(|now| now.is_public()) {
            removed.push(diff::removed(db, new, what, &entry.name));
        } else if entry.kind == EntryKind::Data {
            let data = |module| Definition::Data(DataId::new(db, Some(module), entry.name.clone()));
            let [before, after] =
                [old, new].map(|it| meaning::of_definition(db, data(it), Detail::Values));
            if before != after {
                removed.push(diff::changed_constructors(db, new, &entry.name));
            }
        }
    }
    removed
}

/// The functions that are public in both versions.
pub(super) fn functions(db: &Database, modules: Pair) -> impl Iterator<Item = Pair<FunctionId>> {
    meaning::public_functions(db, modules.old).filter_map(move |old| {
        let name = old.name(db);
        outline(db, modules.new).function(name).filter(|entry| entry.is_public())?;
        Some(Pair { old, new: FunctionId::new(db, modules.new, None, name.clone()) })
    })
}

/// What the new signatures and contracts break.
pub(super) fn changes(db: &Database, functions: &[Pair<FunctionId>]) -> Vec<BrokenPromise> {
    for_each_changed(db, functions, |db, Pair { old, new }| {
        let mut broken = match compare(db, Pair { old, new }, |_| true) {
            Ok(claims) => {
                claims.into_iter().map(|it| diff::broken_claim(db, [old, new], it)).collect()
            }
            Err(change) => vec![diff::changed_signature(db, new, &change)],
        };
        let effects = |function| signature(db, function).iter().flat_map(|it| &it.effects.effects);
        let identity = |function, effect: &Effect| {
            Some((meaning::of_effect(db, effect)?, public_names(db, function, effect.args())))
        };
        let allowed = Vec::from_iter(effects(old).filter_map(|it| identity(old, it)));
        for effect in effects(new) {
            if !identity(new, effect).is_some_and(|it| allowed.contains(&it)) {
                broken.push(diff::new_effect(db, new, effect));
            }
        }
        broken
    })
}

/// The part of [`changes`] that is about results. The rest is for callers to judge.
///
/// A contract that had an error promised nothing, so mending it is no change.
pub(crate) fn weakened_results(db: &Database, old: Module, new: Module) -> Vec<BrokenPromise> {
    let mut functions = Vec::from_iter(functions(db, Pair { old, new }));
    functions.retain(|pair| meaning::of_promise(db, pair.old).is_some());
    let mut broken = for_each_changed(db, &functions, |db, Pair { old, new }| {
        match compare(db, Pair { old, new }, Claim::is_about_result) {
            Ok(claims) => {
                claims.into_iter().map(|it| diff::broken_claim(db, [old, new], it)).collect()
            }
            Err(_) if !has_postcondition(db, old) && keeps_result_type(db, old, new) => Vec::new(),
            Err(change) => vec![diff::changed_signature(db, new, &change)],
        }
    });
    // Otherwise a function could be made private, weakened, and made public again.
    for function in meaning::public_functions(db, old).filter(|&it| has_postcondition(db, it)) {
        if outline(db, new).function(function.name(db)).is_some_and(|it| !it.is_public()) {
            broken.push(diff::removed(db, new, "function", function.name(db)));
        }
    }
    broken
}

/// A fingerprint holds no name, and a caller cannot put one public type in the place of another.
fn compare(
    db: &Database,
    Pair { old, new }: Pair<FunctionId>,
    is_wanted: fn(Claim) -> bool,
) -> Result<Vec<BrokenClaim>, SignatureChange> {
    let broken = compare_contracts(db, old, new, is_wanted)?;
    let (Some(before), Some(after)) = (signature(db, old), signature(db, new)) else {
        return Err(SignatureChange::Unreadable);
    };
    let differs = |(before, after): (&Ty, &Ty)| {
        public_names(db, old, [before]) != public_names(db, new, [after])
    };
    if let Some(position) = before.params.iter().zip(&after.params).position(differs) {
        return Err(SignatureChange::Parameter(position));
    }
    if differs((&before.result, &after.result)) { Err(SignatureChange::Result) } else { Ok(broken) }
}

/// The public data types in `types`, each with the name of its file unless that is `user`'s own.
fn public_names<'a>(
    db: &Database,
    user: FunctionId,
    types: impl IntoIterator<Item = &'a Ty>,
) -> Vec<(Option<OsString>, Name)> {
    let mut names = Vec::new();
    let mut note = |ty: &Ty| {
        if let Ty::Data(data, _) = ty
            && let Some(module) = data.module(db)
            && outline(db, module).named_type(data.name(db)).is_some_and(|it| it.is_public())
        {
            let file = module.file(db).path(db).file_name().filter(|_| module != user.module(db));
            names.push((file.map(OsString::from), data.name(db).clone()));
        }
        false
    };
    types.into_iter().for_each(|ty| _ = ty.any(&mut note));
    names
}

fn for_each_changed(
    db: &Database,
    functions: &[Pair<FunctionId>],
    compare: impl Fn(&Database, Pair<FunctionId>) -> Vec<BrokenPromise> + Sync,
) -> Vec<BrokenPromise> {
    let compared = parallel_map(db, functions, |db, &pair| {
        let [old, new] = [pair.old, pair.new].map(|function| {
            let Signature { params, result, effects, .. } = signature(db, function).as_ref()?;
            let types =
                params.iter().chain([result]).chain(effects.effects.iter().flat_map(Effect::args));
            Some((meaning::of_promise(db, function)?, public_names(db, function, types)))
        });
        if old.is_some() && old == new { Vec::new() } else { compare(db, pair) }
    });
    let mut broken = Vec::new();
    for (pair, found) in functions.iter().zip(compared) {
        let file = pair.new.module(db).file(db).path(db);
        broken.extend(
            found.unwrap_or_else(|bug| vec![diff::failure(file.clone(), bug.diagnostic())]),
        );
    }
    broken
}

/// Whether it has an `ensures` other than `true`.
fn has_postcondition(db: &Database, function: FunctionId) -> bool {
    let Some(contract) = contract(db, function) else { return false };
    let mut conditions = contract.ensures.iter().map(|it| &contract.code.exprs[it.condition].kind);
    conditions.any(|it| *it != ExprKind::Literal(Literal::Bool(true)))
}

/// Whether the result's type is unchanged, or was one that cannot have ruled out any value.
fn keeps_result_type(db: &Database, old: FunctionId, new: FunctionId) -> bool {
    let (Some(before), Some(after)) = (signature(db, old), signature(db, new)) else {
        return false;
    };
    let mut may_constrain = |ty: &Ty| match ty {
        Ty::Data(data, _) => data.module(db).is_some(),
        other => matches!(other, Ty::Nat | Ty::Refined(_)),
    };
    let exact = |ty| meaning::of_type(db, ty, Detail::Exact);
    !before.result.any(&mut may_constrain) || exact(&before.result) == exact(&after.result)
}
