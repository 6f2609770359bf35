//! What each built-in function means to the solver.

use vera_hir::Site;
use vera_types::{Builtin, Ty};

use super::data::{NONE, SOME};
use super::symbols::Uninterpreted;
use super::{Encoder, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;
use crate::terms::TRUE;
use crate::theories::{Theory, theory};

impl Encoder<'_> {
    // f(args):  assert args are in the domain of f;  the result is f's value on constants, else
    //           its stated meaning or definition, else an uninterpreted function of the
    //           arguments;  assume the lemmas about f
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
        site: Site,
    ) -> SymbolicValue {
        self.assert_domain(builtin, args, site);
        let result = self.builtin_result(builtin, args, ty);
        self.note_builtin_call(builtin, args);
        self.relate_to_collections(builtin, args, &result);
        result
    }

    fn builtin_result(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> SymbolicValue {
        // Stating an array's meaning takes a quantifier, which a constant can do without.
        if matches!(ty, Ty::Array(_))
            && let Some(constant) = self.evaluate_if_small(builtin, args, ty)
        {
            return constant;
        }
        let Some(stated) = self.meaning(builtin, args, ty) else {
            let evaluated = self.evaluate(builtin, args, ty);
            return evaluated
                .or_else(|| self.defined_result(builtin, args, ty))
                .unwrap_or_else(|| self.opaque(Uninterpreted::Builtin(builtin), args, ty));
        };
        if self.is_constant(stated.term) || stated.fidelity == Fidelity::Core {
            return stated;
        }
        self.evaluate_if_small(builtin, args, ty).unwrap_or(stated)
    }

    /// Evaluates a call of constants, but reports no limit if they are too large. The caller has
    /// another way to state the result, so the limit costs no proof.
    fn evaluate_if_small(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let earlier_limit = self.output.limit;
        let evaluated = self.evaluate(builtin, args, ty);
        self.output.limit = earlier_limit;
        evaluated
    }

    /// The result of a built-in whose meaning the caller goes on to state.
    pub(super) fn modelled_result(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> SymbolicValue {
        let value = self.opaque(Uninterpreted::Builtin(builtin), args, ty);
        SymbolicValue { fidelity: lowest_fidelity(args).limited_to(Fidelity::Modelled), ..value }
    }

    /// `None` for a built-in of which only the result type and its file of facts are known.
    fn meaning(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        match theory(builtin)? {
            Theory::Integers => self.integer_builtin(builtin, args, ty),
            Theory::Floats => self.float_builtin(builtin, args, ty),
            Theory::Strings => self.string_builtin(builtin, args, ty),
            Theory::Arrays => self.array_builtin(builtin, args, ty),
            Theory::Collections => self.collection_builtin(builtin, args, ty),
            Theory::Length => {
                args.first().map(|of| SymbolicValue::new(self.length(of), Ty::Int, of.fidelity))
            }
            Theory::Combinators => self.combinator(builtin, args, ty),
            Theory::Futures if builtin == Builtin::Async => {
                Some(self.construct(ty.clone(), 0, args).limited_to(Fidelity::Modelled))
            }
            Theory::Futures => args.first().and_then(|future| self.content(future, 0)),
            Theory::Joining => self.joined(args),
        }
    }

    /// The one field of a value that is built by `constructor` where execution is.
    pub(super) fn content(
        &mut self,
        value: &SymbolicValue,
        constructor: u32,
    ) -> Option<SymbolicValue> {
        let content = self.fields(value, constructor).pop()?;
        self.assume_type(&content);
        Some(content.limited_to(Fidelity::Modelled))
    }

    /// The functions on `Option` and `Result`.
    fn combinator(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let [wrapped, other] = args else { return None };
        let present = self.is_constructor(wrapped, SOME);
        let on_success = self.under_condition(present, |encoder| {
            let content = encoder.content(wrapped, SOME)?;
            Some(match builtin {
                Builtin::OptionAndThen => encoder.apply(other, &[content], ty),
                Builtin::OptionMap | Builtin::ResultMap => {
                    let mapped = encoder.apply(other, &[content], &Ty::Unknown);
                    encoder.construct(ty.clone(), SOME, &[mapped])
                }
                _ => content,
            })
        })?;
        let on_failure = match builtin {
            Builtin::OptionUnwrapOr | Builtin::ResultUnwrapOr => other.clone(),
            _ => {
                let error = self.fields(wrapped, NONE);
                self.construct(ty.clone(), NONE, &error)
            }
        };
        let [on_success, on_failure] = [on_success, on_failure].map(|value| self.retype(value, ty));
        let chosen = self.select(vec![(present, &on_success), (TRUE, &on_failure)])?;
        Some(chosen.limited_to(lowest_fidelity(args).limited_to(Fidelity::Modelled)))
    }
}
