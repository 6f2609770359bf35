//! Which types may stand for which, worked out afresh from the declarations.

use rustc_hash::FxHashSet;
use vera_hir::{DataId, Db};

use crate::fields::has_params_in_effects;
use crate::{Ty, data_def};

/// A data type can recur inside a function type with ever larger arguments, so only this many of
/// its instances are opened. The rest must have arguments that no field could tell apart.
const MAX_OPENED_TYPES: usize = 256;

/// Whether every value of `found` may stand where `expected` is wanted.
///
/// `Nat` and refinements are ignored outside effects, since run-time checks stand behind them.
pub(super) fn fits(db: &dyn Db, found: &Ty, expected: &Ty) -> bool {
    Comparison { db, opened: FxHashSet::default() }.fits(found, expected)
}

struct Comparison<'db> {
    db: &'db dyn Db,
    /// The pairs of data types whose fields are being compared, or have been.
    opened: FxHashSet<(Ty, Ty)>,
}

impl Comparison<'_> {
    fn fits(&mut self, found: &Ty, expected: &Ty) -> bool {
        match (found.unrefined(), expected.unrefined()) {
            (found, expected) if found == expected => true,
            (Ty::Never, _) => true,
            (Ty::Int | Ty::Nat, Ty::Int | Ty::Nat) => true,
            (Ty::Param(found, _), Ty::Param(expected, _)) => found == expected,
            (Ty::Array(found), Ty::Array(expected)) | (Ty::Set(found), Ty::Set(expected)) => {
                self.fits(found, expected)
            }
            (Ty::Map(found_key, found_value), Ty::Map(key, value)) => {
                self.fits(found_key, key) && self.fits(found_value, value)
            }
            (Ty::Tuple(found), Ty::Tuple(expected)) => self.all_fit(found, expected),
            (Ty::Fn(found), Ty::Fn(expected)) => {
                // Arguments travel the other way.
                self.all_fit(&expected.params, &found.params)
                    && self.fits(&found.result, &expected.result)
                    && expected.effects.covers(self.db, &found.effects)
            }
            (Ty::Data(data, found), Ty::Data(other, expected)) => {
                data == other
                    && self.all_fit(found, expected)
                    && self.fields_fit(*data, found, expected)
            }
            _ => false,
        }
    }

    fn all_fit(&mut self, found: &[Ty], expected: &[Ty]) -> bool {
        let mut pairs = found.iter().zip(expected);
        found.len() == expected.len() && pairs.all(|(found, expected)| self.fits(found, expected))
    }

    /// A field may take a type parameter as an argument, or name it in an effect. Then fitting
    /// type arguments do not make a fitting field.
    fn fields_fit(&mut self, data: DataId, found: &[Ty], expected: &[Ty]) -> bool {
        let pair = (Ty::Data(data, found.into()), Ty::Data(data, expected.into()));
        let may_open = self.opened.len() < MAX_OPENED_TYPES
            && pair.0.is_within_limits()
            && pair.1.is_within_limits();
        if !may_open {
            return !has_params_in_effects(self.db, data) && self.all_fit(expected, found);
        }
        let is_new = self.opened.insert(pair);
        if !is_new {
            return true;
        }
        let mut fields = data_def(self.db, data).fields().filter(|field| field.is_generic());
        fields.all(|field| self.fits(&field.substitute(found), &field.substitute(expected)))
    }
}
