//! The fields of a value, from its type, and how they use the type's parameters.

use rustc_hash::FxHashSet;
use vera_hir::{DataId, Db};

use crate::{Effect, Ty, data_def};

impl Ty {
    /// The types of the fields that a value has if this constructor built it. A tuple has one
    /// constructor. Empty for other types, and for a constructor that does not exist.
    pub fn field_types(&self, db: &dyn Db, constructor: u32) -> Vec<Ty> {
        match self.unrefined() {
            Ty::Data(data, args) => {
                let constructor = data_def(db, *data).constructors.get(constructor as usize);
                constructor.map(|found| found.field_types(args)).unwrap_or_default()
            }
            Ty::Tuple(parts) => parts.to_vec(),
            _ => Vec::new(),
        }
    }

    /// The [`Ty::field_types`] of each constructor. `Unit` has one constructor with no fields, and
    /// a type that is neither that, a data type nor a tuple has none.
    pub fn variants(&self, db: &dyn Db) -> Vec<Vec<Ty>> {
        match self.unrefined() {
            Ty::Data(data, args) => {
                let constructors = data_def(db, *data).constructors.iter();
                constructors.map(|constructor| constructor.field_types(args)).collect()
            }
            Ty::Tuple(parts) => vec![parts.to_vec()],
            Ty::Unit => vec![Vec::new()],
            _ => Vec::new(),
        }
    }
}

/// Whether a field names a type parameter in an effect, at any depth. No check at run time stands
/// behind an effect, so the arguments of such a type must be the very same: a function that
/// performs `State<Nat>` passes a handler of `State<Int>`.
#[salsa::tracked(returns(copy))]
pub(crate) fn has_params_in_effects(db: &dyn Db, data: DataId) -> bool {
    any_type_in_fields(db, data, |ty| {
        let Ty::Fn(function) = ty else { return false };
        function.effects.effects.iter().flat_map(Effect::args).any(Ty::is_generic)
    })
}

/// Whether a field has a refinement whose predicate sees a type parameter, at any depth. It may
/// hold at one type argument and not at another, so it is checked again when the value enters
/// another.
#[salsa::tracked(returns(copy))]
pub fn has_params_in_refinements(db: &dyn Db, data: DataId) -> bool {
    any_type_in_fields(
        db,
        data,
        |ty| matches!(ty, Ty::Refined(refined) if refined.args.iter().any(Ty::is_generic)),
    )
}

/// Tests each type that is written in a field of `data`, or of a type that it hands a parameter to.
fn any_type_in_fields(db: &dyn Db, data: DataId, test: impl Fn(&Ty) -> bool) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![data];
    while let Some(data) = pending.pop() {
        let is_new = seen.insert(data);
        if !is_new {
            continue;
        }
        let mut visit = |ty: &Ty| {
            if let Ty::Data(inner, _) = ty
                && ty.is_generic()
            {
                pending.push(*inner);
            }
            test(ty)
        };
        if data_def(db, data).fields().any(|field| field.any(&mut visit)) {
            return true;
        }
    }
    false
}
