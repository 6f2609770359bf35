//! The core of each part, and what an editor asks about a site.
//!
//! A core is `None` if its part has an error, uses a type or signature that has one, or no longer
//! exists.

use vera_hir::{DataId, Db, FunctionId, Part, RefinementId, Site};

use crate::core::{Body, Code, Contract, ExprId, Predicate};
use crate::infer::{
    Checked, Hole, checked_body, checked_contract, checked_invariant, checked_predicate,
};

/// The clauses of a function.
pub fn contract(db: &dyn Db, function: FunctionId) -> &Option<Contract> {
    &checked_contract(db, function).core
}

/// The body of a function, without its `where` helpers.
pub fn body(db: &dyn Db, function: FunctionId) -> &Option<Body> {
    &checked_body(db, function).core
}

/// The condition of a refinement.
pub fn predicate(db: &dyn Db, refinement: RefinementId) -> &Option<Predicate> {
    &checked_predicate(db, refinement).core
}

/// Also `None` for a type that declares no invariant.
pub fn invariant(db: &dyn Db, data: DataId) -> &Option<Predicate> {
    &checked_invariant(db, data).core
}

/// The expression at a site, even in code with errors. Its kind says what a slot or a name
/// resolved to; one that did not resolve is a hole of unknown type.
pub fn expr_at(db: &dyn Db, site: Site) -> Option<(&Code, ExprId)> {
    typed_code(db, site.part).into_iter().find_map(|(code, _)| {
        // The text of an interpolated string shares its site, and comes before it.
        let (id, _) = code.exprs.iter().rev().find(|(_, expr)| expr.site == site)?;
        Some((code, id))
    })
}

/// The written `?` at a site, with what could fill it.
pub fn hole_at(db: &dyn Db, site: Site) -> Option<&Hole> {
    typed_code(db, site.part).into_iter().flat_map(|(_, holes)| holes).find(|it| it.site == site)
}

/// All the code written in a part, even if it has errors.
pub fn code_in(db: &dyn Db, part: Part) -> impl Iterator<Item = &Code> {
    typed_code(db, part).into_iter().map(|(code, _)| code)
}

/// The code of a part, then that of each refinement written in it.
fn typed_code(db: &dyn Db, part: Part) -> Vec<(&Code, &[Hole])> {
    fn view<T>(checked: &Checked<T>, code: fn(&T) -> &Code) -> (&Code, &[Hole]) {
        (checked.core.as_ref().map_or(&checked.draft, code), &checked.holes)
    }
    let own = match part {
        Part::Body(id) => Some(view(checked_body(db, id), |it| &it.code)),
        Part::Contract(id) => Some(view(checked_contract(db, id), |it| &it.code)),
        Part::Data(id) => Some(view(checked_invariant(db, id), |it| &it.code)),
        _ => None,
    };
    let refinements = vera_hir::refinements(db, part);
    own.into_iter()
        .chain(refinements.map(|id| view(checked_predicate(db, id), |it| &it.code)))
        .collect()
}
