//! The rule for calls: the recorded types are an instance of the callee's signature.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vera_hir::{FunctionId, Name, Part, Site};

use super::{Validator, Violation, malformed, require, require_complete};
use crate::core::{Callee, ExprId, HandledOperation};
use crate::items::checked_ability;
use crate::{Ability, Effect, EffectRow, FnTy, Signature, Ty, signature};

impl Validator<'_> {
    /// Gives the result type of a call, for which the core records `recorded`.
    pub(super) fn call(
        &mut self,
        callee: &Callee,
        args: &[(ExprId, Ty)],
        recorded: &Ty,
        site: Site,
    ) -> Result<Ty, Violation> {
        args.iter().try_for_each(|(arg, declared)| self.check(*arg, declared))?;
        let declared: Vec<&Ty> = args.iter().map(|(_, declared)| declared).collect();
        let builtin = |signature: &Signature| unnamed_instance(signature, &declared, recorded);
        let instance = match callee {
            Callee::Function { function, type_args } => {
                self.function_instance(*function, type_args, &declared, site)?
            }
            Callee::Builtin(function) => builtin(&function.signature(self.db)),
            Callee::Compare => builtin(&Ability::Ord.signature(self.db)),
            Callee::Hash => builtin(&Ability::Hash.signature(self.db)),
            Callee::Show => builtin(&Ability::Show.signature(self.db)),
            Callee::AbilityOperation { ability, operation } => {
                let found = checked_ability(self.db, *ability).operations.get(*operation as usize);
                builtin(&found.ok_or(malformed("the ability has no such operation", site))?.1)
            }
            Callee::Operation { operation, effect } => {
                self.operation_instance(effect, HandledOperation::Builtin(*operation), site)?
            }
            Callee::UserOperation { effect, operation } => {
                self.operation_instance(effect, HandledOperation::User(*operation), site)?
            }
        };
        require(declared.len() == instance.params.len(), "the arguments do not add up", site)?;
        for ((arg, declared), param) in args.iter().zip(&instance.params) {
            self.require_fit(declared, param, self.code.exprs[*arg].site)?;
        }
        instance.effects.effects.iter().try_for_each(|effect| self.perform(effect, None, site))?;
        Ok(instance.result)
    }

    /// Gives the result type of `apply_fn`.
    pub(super) fn application(
        &mut self,
        function: ExprId,
        args: &[ExprId],
        site: Site,
    ) -> Result<Ty, Violation> {
        let Ty::Fn(function) = self.expr(function)?.unrefined() else {
            return Err(malformed("what is applied is no function", site));
        };
        self.check_all(args, &function.params, site)?;
        function.effects.effects.iter().try_for_each(|effect| self.perform(effect, None, site))?;
        Ok(function.result.clone())
    }

    fn operation_instance(
        &self,
        effect: &Effect,
        operation: HandledOperation,
        site: Site,
    ) -> Result<FnTy, Violation> {
        self.perform(effect, Some(operation), site)?;
        let (params, result) = self.operation_types(effect, operation, site)?;
        Ok(FnTy { params, result, effects: EffectRow::default() })
    }

    fn function_instance(
        &self,
        function: FunctionId,
        type_args: &[Ty],
        declared: &[&Ty],
        site: Site,
    ) -> Result<FnTy, Violation> {
        let signature = signature(self.db, function).as_ref();
        let signature = signature.ok_or(malformed("the callee has no signature", site))?;
        let has_every_argument = type_args.len() == signature.type_params.len();
        require(has_every_argument, "the number of type arguments is wrong", site)?;
        type_args.iter().try_for_each(|argument| require_complete(argument, site))?;

        // The row variables of an enclosing function mean in a helper what they mean around it.
        let parent = function.parent(self.db).map(Part::Signature);
        let inherited = parent.map_or(0, |part| vera_hir::type_params(self.db, part).len());
        let own = signature.type_params.iter().skip(inherited);
        let rows = own.map(|name| (name.clone(), Vec::new())).collect();
        let mut arguments = Arguments { types: type_args.to_vec(), rows };
        for (param, declared) in signature.params.iter().zip(declared) {
            arguments.read_rows(param, declared);
        }
        Ok(arguments.instance_of(signature))
    }
}

/// The instance of a signature for which the core records no type arguments. Each is read from the
/// first place where it shows.
fn unnamed_instance(signature: &Signature, declared: &[&Ty], result: &Ty) -> FnTy {
    fn read(written: &Ty, recorded: &Ty, types: &mut [Option<Ty>]) {
        if let Ty::Param(index, _) = written.unrefined() {
            if let Some(slot @ None) = types.get_mut(*index as usize) {
                *slot = Some(recorded.clone());
            }
            return;
        }
        let parts = written.unrefined().components().zip(recorded.unrefined().components());
        parts.for_each(|(written, recorded)| read(written, recorded, types));
    }
    let mut types = vec![None; signature.type_params.len()];
    for (param, declared) in signature.params.iter().zip(declared) {
        read(param, declared, &mut types);
    }
    read(&signature.result, result, &mut types);
    let types = types.into_iter().map(|ty| ty.unwrap_or(Ty::Never)).collect();
    Arguments { types, rows: FxHashMap::default() }.instance_of(signature)
}

/// What a call gives to the callee's type parameters and row variables.
struct Arguments {
    types: Vec<Ty>,
    rows: FxHashMap<Name, Vec<Effect>>,
}

impl Arguments {
    /// The core records no rows. A variable stands for whatever the recorded parameter types hold
    /// beyond the written ones; any choice is sound, since the instance is then checked.
    fn read_rows(&mut self, written: &Ty, recorded: &Ty) {
        let (written, recorded) = (written.unrefined(), recorded.unrefined());
        if let (Ty::Fn(written), Ty::Fn(recorded)) = (written, recorded) {
            let fixed = written.effects.substitute(&self.types);
            for effect in &written.effects.effects {
                let Effect::Variable(name) = effect else { continue };
                let Some(given) = self.rows.get_mut(name) else { continue };
                let is_given = |each: &&Effect| *each == effect || !fixed.effects.contains(each);
                given.extend(recorded.effects.effects.iter().filter(is_given).cloned());
            }
        }
        for (written, recorded) in written.components().zip(recorded.components()) {
            self.read_rows(written, recorded);
        }
    }

    fn instance_of(&self, signature: &Signature) -> FnTy {
        self.function(&signature.params, &signature.result, &signature.effects)
    }

    fn function(&self, params: &[Ty], result: &Ty, row: &EffectRow) -> FnTy {
        let effects = row.effects.iter().flat_map(|effect| match effect {
            Effect::Variable(name) if self.rows.contains_key(name) => self.rows[name].clone(),
            _ => vec![effect.map_args(|argument| self.ty(argument))],
        });
        FnTy {
            params: params.iter().map(|param| self.ty(param)).collect(),
            result: self.ty(result),
            effects: EffectRow { effects: effects.collect() },
        }
    }

    fn ty(&self, written: &Ty) -> Ty {
        match written {
            _ if self.types.is_empty() => written.clone(),
            Ty::Param(index, _) => self.types.get(*index as usize).unwrap_or(written).clone(),
            Ty::Fn(function) => Ty::Fn(Arc::new(self.function(
                &function.params,
                &function.result,
                &function.effects,
            ))),
            _ => written.map_children(|child| self.ty(child)),
        }
    }
}
