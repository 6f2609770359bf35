//! Types and effects as a user would write them, with aliases expanded.

use vera_hir::{Db, RefinementId, hir};

use crate::{Effect, EffectRow, Ty};

impl Ty {
    /// An unknown type is shown as `?`.
    pub fn display(&self, db: &dyn Db) -> String {
        match self {
            Ty::Int => "Int".into(),
            Ty::Nat => "Nat".into(),
            Ty::Byte => "Byte".into(),
            Ty::Bool => "Bool".into(),
            Ty::Float => "Float64".into(),
            Ty::String => "String".into(),
            Ty::Unit => "Unit".into(),
            Ty::Never => "Never".into(),
            Ty::Decimal => "Decimal".into(),
            Ty::Unknown => "?".into(),
            Ty::Param(_, name) => name.to_string(),
            Ty::Array(_) => applied(db, "Array", self.components()),
            Ty::Set(_) => applied(db, "Set", self.components()),
            Ty::Map(..) => applied(db, "Map", self.components()),
            Ty::Tuple(_) => applied(db, "Tuple", self.components()),
            Ty::Data(data, _) => applied(db, data.name(db), self.components()),
            Ty::Fn(function) => {
                let params = list(db, &function.params);
                let space = if params.is_empty() { "" } else { " " };
                let (result, effects) = (function.result.display(db), function.effects.display(db));
                format!("fn({params}{space}-> {result}) effects({effects})")
            }
            Ty::Refined(refined) => {
                let predicate = predicate_text(db, refined.predicate);
                format!("{{@{} | {predicate}}}", refined.base.display(db))
            }
        }
    }
}

impl Effect {
    /// Its name, with its type arguments.
    pub fn display(&self, db: &dyn Db) -> String {
        applied(db, &self.name(db), self.args())
    }
}

impl EffectRow {
    /// What stands between the parentheses of `effects(...)`.
    pub fn display(&self, db: &dyn Db) -> String {
        if self.is_pure() {
            return "pure".into();
        }
        let mut effects: Vec<String> = self.effects.iter().map(|each| each.display(db)).collect();
        effects.sort();
        format!("<{}>", effects.join(", "))
    }
}

/// `head<args>`, or the head alone.
pub(crate) fn applied<'a>(
    db: &dyn Db,
    head: &str,
    args: impl IntoIterator<Item = &'a Ty>,
) -> String {
    let args = list(db, args);
    if args.is_empty() { head.into() } else { format!("{head}<{args}>") }
}

fn list<'a>(db: &dyn Db, types: impl IntoIterator<Item = &'a Ty>) -> String {
    types.into_iter().map(|ty| ty.display(db)).collect::<Vec<_>>().join(", ")
}

#[salsa::tracked]
pub(crate) fn predicate_text(db: &dyn Db, refinement: RefinementId) -> vera_hir::Name {
    match vera_hir::refinement(db, refinement) {
        Some((_, hir::TypeKind::Refined { text, .. })) => text.clone(),
        _ => "...".into(),
    }
}
