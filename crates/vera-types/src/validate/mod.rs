//! Checks a finished core against the typing rules, as GHC's Core Lint does.
//!
//! The encoder and the evaluator trust the core, so a slip of inference could become a false proof.
//! This module infers nothing and uses none of inference's code: every type is already written in
//! the core, and it only asks whether each is complete, whether each value fits its place, and
//! whether each effect is handled or in the row. Code that fails has no core.
//!
//! To debug a failure, read the E699 of `vera check`: it names the rule and the expression.

mod calls;
mod effects;
mod expressions;
mod types;

use la_arena::ArenaMap;
use vera_hir::{Db, Site};

use self::effects::EffectScope;
use crate::core::{Body, Code, Contract, ExprId, LocalId, Predicate};
use crate::error::BrokenRule;
use crate::{EffectRow, Signature, Ty};

/// A place where the core breaks a typing rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The expression or binding at fault.
    pub site: Site,
    /// What is wrong with it.
    pub rule: BrokenRule,
}

type Validation = Result<(), Violation>;

/// Validates the body of a function that has this signature.
pub fn body(db: &dyn Db, signature: &Signature, body: &Body) -> Validation {
    let mut validator = Validator::new(db, &body.code, signature.effects.clone())?;
    validator.bind_params(&body.params, &signature.params, body.code.exprs[body.root].site)?;
    validator.check(body.root, &signature.result)
}

/// Validates the clauses of a function that has this signature.
pub fn contract(db: &dyn Db, signature: &Signature, contract: &Contract) -> Validation {
    let mut validator = Validator::new(db, &contract.code, EffectRow::default())?;
    let site = contract.code.locals[contract.result].site;
    validator.bind_params(&contract.params, &signature.params, site)?;
    for clause in &contract.requires {
        validator.check(clause.condition, &Ty::Bool)?;
    }
    for &component in contract.decreases.iter().flat_map(|measure| &measure.components) {
        validator.expr(component)?;
    }
    validator.bind(contract.result, &signature.result, site)?;
    validator.cells = signature.effects.clone();
    for clause in &contract.ensures {
        validator.check(clause.condition, &Ty::Bool)?;
    }
    Ok(())
}

/// Validates a refinement's predicate or a data type's invariant.
pub fn predicate(db: &dyn Db, predicate: &Predicate) -> Validation {
    let mut validator = Validator::new(db, &predicate.code, EffectRow::default())?;
    validator.declare(predicate.value);
    validator.check(predicate.condition, &Ty::Bool)
}

struct Validator<'a> {
    db: &'a dyn Db,
    code: &'a Code,
    /// The type of the value that each local has been bound to so far.
    bound: ArenaMap<LocalId, Ty>,
    scope: EffectScope<'a>,
    /// The effects that `old` and `new` may name.
    cells: EffectRow,
}

impl<'a> Validator<'a> {
    fn new(db: &'a dyn Db, code: &'a Code, row: EffectRow) -> Result<Self, Violation> {
        for local in code.locals.values() {
            require_complete(&local.ty, local.site)?;
        }
        let scope = EffectScope::with_row(row);
        Ok(Validator { db, code, bound: ArenaMap::default(), scope, cells: EffectRow::default() })
    }

    /// Validates an expression whose value enters a place of type `expected`.
    fn check(&mut self, id: ExprId, expected: &Ty) -> Validation {
        let found = self.expr(id)?;
        self.require_fit(found, expected, self.code.exprs[id].site)
    }

    fn require_fit(&self, found: &Ty, expected: &Ty, site: Site) -> Validation {
        require_complete(expected, site)?;
        if types::fits(self.db, found, expected) {
            return Ok(());
        }
        let rule = BrokenRule::Mismatch { expected: expected.clone(), found: found.clone() };
        Err(Violation { site, rule })
    }

    /// Brings a local into scope at its declared type.
    fn declare(&mut self, local: LocalId) {
        self.bound.insert(local, self.code.locals[local].ty.clone());
    }

    /// Binds a local to a value of type `value`.
    fn bind(&mut self, local: LocalId, value: &Ty, site: Site) -> Validation {
        self.declare(local);
        self.require_fit(value, &self.code.locals[local].ty, site)
    }

    fn bind_params(&mut self, locals: &[LocalId], types: &[Ty], site: Site) -> Validation {
        require(locals.len() == types.len(), "the number of parameters is wrong", site)?;
        locals.iter().zip(types).try_for_each(|(&local, ty)| self.bind(local, ty, site))
    }
}

fn require_complete(ty: &Ty, site: Site) -> Validation {
    if ty.has_unknown() {
        return Err(Violation { site, rule: BrokenRule::IncompleteType(ty.clone()) });
    }
    Ok(())
}

fn require(holds: bool, fault: &'static str, site: Site) -> Validation {
    if holds { Ok(()) } else { Err(malformed(fault, site)) }
}

fn malformed(fault: &'static str, site: Site) -> Violation {
    Violation { site, rule: BrokenRule::Malformed(fault) }
}
