//! The one place that decides which checks a run can do without.
//!
//! A check is removable if evaluating it is sure to pass: it is proved, and so is every check that its
//! own code would make, and that code ends. A run without it then does just what a run with it does.
//!
//! A proof assumes the checks that come before it. Each of those is either made or removable in turn, so
//! it does not matter whether a callee or an import is proved. Three things are not made good in that way,
//! and so remove nothing: an `assume`, which is never evaluated; contradictory premises; and a proof of a
//! generic function at only some types.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use vera_eval::{CheckId, RemovedChecks};
use vera_hir::{FunctionId, Site};
use vera_types::core::{Callee, Code, Contract, ExprId, ExprKind, Literal, Statement};
use vera_types::meaning::{self, Definition};
use vera_types::{Ty, contract, invariant};

use crate::encode::Purpose;
use crate::obligation::RaisedCheck;
use crate::reachable::{Runnable, refinements_in, used_by};
use crate::solve::{Task, obligations, termination};
use crate::trap_free::{fails_only_at_checks, is_trap_free, proves_all};
use crate::{CheckKind, CheckTarget, Db, Subject, is_generic};

/// The functions, refinements and invariants that runs of `entries` may come to.
pub fn reached_subjects(db: &dyn Db, entries: &[FunctionId]) -> Vec<Subject> {
    let reached = reached(db, entries.iter().map(|&it| Definition::Function(it)));
    reached.map(|runnable| runnable.subject(db)).collect()
}

/// Those in the subject's own code. It must be well typed, with all that it reaches.
#[salsa::tracked]
pub fn removable_checks(db: &dyn Db, subject: Subject) -> RemovedChecks {
    let _span = tracing::debug_span!("removable_checks", subject = subject.label(db)).entered();
    let mut removable = RemovedChecks::default();
    if reaches_assumption(db, subject) {
        return removable;
    }
    let own = OwnChecks::new(db, subject);
    for code in Runnable::of(db, subject).code(db) {
        let discarded = discarded(code);
        let in_expression = |(id, _)| own.in_expression(code, id, discarded.contains(&id));
        removable.extend(code.exprs.iter().filter_map(in_expression));
    }
    if let Some(function) = subject.function(db)
        && let Some(contract) = contract(db, function)
    {
        removable.extend(own.in_clauses(function, contract));
    }
    removable.extend(own.on_types());
    removable
}

/// Whether the predicate of `refinement` is sure to pass wherever the code of `users` would run it.
pub fn is_proved_everywhere(db: &dyn Db, refinement: Subject, users: &[Subject]) -> bool {
    let proves_its_types = |&user: &Subject| {
        let mentions = reached(db, [definition(Runnable::of(db, user))])
            .any(|it| it.subject(db) == refinement);
        !mentions || !reaches_assumption(db, user) && proves_all(db, user, is_about_a_type)
    };
    is_trap_free(db, refinement) && users.iter().all(proves_its_types)
}

/// Each place in the subject's own code where a value enters a type without a proof that counts.
pub fn unproved_narrowings<'db>(db: &'db dyn Db, subject: Subject) -> Vec<(Site, &'db Ty)> {
    let is_assumed = reaches_assumption(db, subject);
    let narrowing = |check: &'db RaisedCheck| {
        let CheckTarget::Narrowing(_, ty) = &check.target else { return None };
        let is_proved = !is_assumed && proves_all(db, subject, |it| std::ptr::eq(it, check));
        if is_proved { None } else { Some((check.trap_site, ty)) }
    };
    OwnChecks::new(db, subject).raised().iter().filter_map(narrowing).collect()
}

/// The refinements that a value of one of `types` must meet, at any depth. `None` if that is not known.
pub fn refinements_of<'a>(
    db: &dyn Db,
    types: impl IntoIterator<Item = &'a Ty>,
) -> Option<Vec<Subject>> {
    Some(refinements_in(db, types)?.into_iter().map(|it| it.subject(db)).collect())
}

struct OwnChecks<'db> {
    db: &'db dyn Db,
    subject: Subject,
    /// Of every expression in the subject's code.
    sites: FxHashSet<Site>,
}

impl<'db> OwnChecks<'db> {
    fn new(db: &'db dyn Db, subject: Subject) -> Self {
        let exprs = Runnable::of(db, subject).code(db).into_iter().flat_map(|it| it.exprs.values());
        Self { db, subject, sites: exprs.map(|expr| expr.site).collect() }
    }

    fn raised(&self) -> &'db [RaisedCheck] {
        &obligations(self.db, Task::of(self.db, self.subject, Purpose::Checks)).checks
    }

    /// Whether some obligation names the check, and all that do are proved.
    fn is_proved(&self, names_it: impl Fn(&RaisedCheck) -> bool) -> bool {
        self.raised().iter().any(&names_it) && proves_all(self.db, self.subject, names_it)
    }

    fn is_proved_at(&self, kind: CheckKind, site: Site) -> bool {
        self.is_proved(|check| check.kind == kind && check.site == site)
    }

    fn in_expression(&self, code: &Code, id: ExprId, is_discarded: bool) -> Option<CheckId> {
        let (db, expr) = (self.db, &code.exprs[id]);
        match &expr.kind {
            ExprKind::Assert(_) => {
                let passes = self.is_proved_at(CheckKind::Assert, expr.site)
                    && self.always_passes(code, &[id]);
                passes.then_some(CheckId::Assertion(expr.site))
            }
            ExprKind::Construct { data, .. } if invariant(db, *data).is_some() => {
                let passes = self.is_proved_at(CheckKind::Invariant, expr.site)
                    && is_trap_free(db, Runnable::Invariant(*data).subject(db));
                passes.then_some(CheckId::Invariant(expr.site))
            }
            ExprKind::Call { callee: Callee::Function { function, .. }, .. } => {
                if (is_discarded || expr.ty == Ty::Unit) && self.always_passes(code, &[id]) {
                    return Some(CheckId::LemmaCall(expr.site));
                }
                self.meets_precondition(*function, expr.site)
                    .then_some(CheckId::Precondition(expr.site))
            }
            _ => None,
        }
    }

    fn meets_precondition(&self, callee: FunctionId, call: Site) -> bool {
        let Some(Contract { code, requires, .. }) = contract(self.db, callee) else { return false };
        let clauses = Vec::from_iter(requires.iter().filter(|it| !is_true(code, it.condition)));
        let is_met = |wanted: Site| {
            self.is_proved(|check| {
                check.site == call
                    && matches!(check.target, CheckTarget::Precondition { clause, .. } if clause == wanted)
            })
        };
        !clauses.is_empty()
            && clauses.iter().all(|clause| is_met(clause.site))
            && has_trap_free_precondition(self.db, callee)
    }

    fn in_clauses(&self, function: FunctionId, contract: &Contract) -> Vec<CheckId> {
        let code = &contract.code;
        let ensures = contract.ensures.iter().filter(|clause| {
            !is_true(code, clause.condition)
                && self.is_proved_at(CheckKind::Ensures, clause.site)
                && self.always_passes(code, &[clause.condition])
        });
        let measures = contract.decreases.iter().enumerate().filter(|(position, clause)| {
            termination::clause_holds(self.db, function, *position) == Ok(true)
                && self.always_passes(code, &clause.components)
        });
        let ensures = ensures.map(|clause| CheckId::Postcondition(clause.site));
        ensures.chain(measures.map(|(_, clause)| CheckId::Measure(clause.site))).collect()
    }

    /// One test of a value may answer to obligations at several of its parts. So these checks go only if
    /// all of them are proved. An instance of generic code may have tests that no obligation names.
    fn on_types(&self) -> Vec<CheckId> {
        let db = self.db;
        let checks = Vec::from_iter(self.raised().iter().filter(|it| is_about_a_type(it)));
        let types = checks.iter().filter_map(|check| match &check.target {
            CheckTarget::Narrowing(_, ty) => Some(ty),
            _ => None,
        });
        let are_removable = !checks.is_empty()
            && self.subject.function(db).is_some_and(|function| !is_generic(db, function))
            && proves_all(db, self.subject, is_about_a_type)
            && are_trap_free(db, refinements_in(db, types));
        checks
            .iter()
            .filter(|_| are_removable)
            .map(|check| CheckId::Type(check.trap_site))
            .collect()
    }

    /// Whether evaluating `roots` ends, has no effect, and passes every check within them.
    fn always_passes(&self, code: &Code, roots: &[ExprId]) -> bool {
        let exprs = Vec::from_iter(roots.iter().flat_map(|&root| code.descendants(root)));
        let inside = FxHashSet::from_iter(exprs.iter().map(|&id| code.exprs[id].site));
        let may_be_inside = |check: &RaisedCheck| {
            let sites = [check.site, check.trap_site];
            check.kind != CheckKind::Ensures
                && (sites.iter().any(|it| inside.contains(it))
                    || !sites.iter().any(|it| self.sites.contains(it)))
        };
        exprs.iter().all(|&id| fails_only_at_checks(code, id))
            && are_trap_free(self.db, used_by(self.db, code, &exprs))
            && proves_all(self.db, self.subject, may_be_inside)
    }
}

/// The checks inside a precondition are obligations of its own function, and not of a caller.
#[salsa::tracked(returns(copy))]
fn has_trap_free_precondition(db: &dyn Db, function: FunctionId) -> bool {
    contract(db, function).as_ref().is_some_and(|contract| {
        let conditions = Vec::from_iter(contract.requires.iter().map(|clause| clause.condition));
        OwnChecks::new(db, Subject::of_function(db, function))
            .always_passes(&contract.code, &conditions)
    })
}

/// `None` stands for code that is not known.
fn are_trap_free(db: &dyn Db, used: Option<Vec<Runnable>>) -> bool {
    used.is_some_and(|used| used.iter().all(|it| is_trap_free(db, it.subject(db))))
}

fn is_about_a_type(check: &RaisedCheck) -> bool {
    matches!(check.kind, CheckKind::NatBind | CheckKind::RefineBind | CheckKind::StateDecl)
}

fn is_true(code: &Code, id: ExprId) -> bool {
    code.exprs[id].kind == ExprKind::Literal(Literal::Bool(true))
}

/// The expressions that stand as statements.
fn discarded(code: &Code) -> FxHashSet<ExprId> {
    let statements = code.exprs.values().flat_map(|expr| match &expr.kind {
        ExprKind::Block { statements, .. } => &statements[..],
        _ => &[],
    });
    let value = |statement: &Statement| match statement {
        Statement::Discard(id) => Some(*id),
        Statement::Let { .. } => None,
    };
    statements.filter_map(value).collect()
}

/// A proof may read the definition of any function below it, and with that the assumptions in it.
fn reaches_assumption(db: &dyn Db, subject: Subject) -> bool {
    reached(db, [definition(Runnable::of(db, subject))])
        .any(|it| has_assumption(db, it.subject(db)))
}

#[salsa::tracked(returns(copy))]
fn has_assumption(db: &dyn Db, subject: Subject) -> bool {
    let mut exprs = Runnable::of(db, subject).code(db).into_iter().flat_map(|it| it.exprs.values());
    exprs.any(|expr| matches!(expr.kind, ExprKind::Assume(_)))
}

fn reached(
    db: &dyn Db,
    starts: impl IntoIterator<Item = Definition>,
) -> impl Iterator<Item = Runnable> {
    let mut reached = IndexSet::<Definition>::from_iter(starts);
    let mut next = 0;
    while let Some(&definition) = reached.get_index(next) {
        next += 1;
        reached.extend(meaning::references(db, definition));
    }
    reached.into_iter().filter_map(|definition| match definition {
        Definition::Function(function) => Some(Runnable::Function(function)),
        Definition::Refinement(refinement) => Some(Runnable::Refinement(refinement)),
        Definition::Data(data) => invariant(db, data).as_ref().map(|_| Runnable::Invariant(data)),
        Definition::Effect(_) | Definition::Ability(_) => None,
    })
}

fn definition(runnable: Runnable) -> Definition {
    match runnable {
        Runnable::Function(function) => Definition::Function(function),
        Runnable::Invariant(data) => Definition::Data(data),
        Runnable::Refinement(refinement) => Definition::Refinement(refinement),
    }
}
