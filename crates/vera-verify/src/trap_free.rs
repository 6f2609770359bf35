//! Decides whether code always gives a value, on every input that its contract allows.
//!
//! A proof of one check says less: a run may stop at an earlier one. This takes a proof of every check
//! that the code can reach, and of termination. It says nothing of the stack or the memory.

use vera_hir::FunctionId;
use vera_types::core::{Callee, Code, ExprId, ExprKind};
use vera_types::{Builtin, Ty, body, contract, signature};

use crate::encode::Purpose;
use crate::judge::judge;
use crate::obligation::{RaisedCheck, SubjectCheck};
use crate::reachable::{Runnable, reachable};
use crate::solve::{OutcomeReader, Task, obligations, termination};
use crate::{CheckKind, Db, ProofStatus, Subject, premises, replay};

/// Whether each call that meets the precondition returns, and has no effect.
pub(crate) fn always_returns(db: &dyn Db, function: FunctionId) -> bool {
    is_trap_free(db, Subject::of_function(db, function))
}

/// The same for a function, a refinement or an invariant.
#[salsa::tracked(returns(copy))]
pub(crate) fn is_trap_free(db: &dyn Db, subject: Subject) -> bool {
    let Some(reached) = reachable(db, Runnable::of(db, subject)) else { return false };
    // The tests that need no solver come first.
    reached.iter().all(|&it| has_only_listed_failures(db, it))
        && reached.iter().all(|it| passes_own_checks(db, it.subject(db)))
}

#[salsa::tracked(returns(copy))]
fn passes_own_checks(db: &dyn Db, subject: Subject) -> bool {
    let measures_fall = |function| {
        let clauses = contract(db, function).as_ref().map_or(0, |it| it.decreases.len());
        (0..clauses.max(1)).all(|it| termination::clause_holds(db, function, it) == Ok(true))
    };
    proves_all(db, subject, |_| true) && subject.function(db).is_none_or(measures_fall)
}

/// Whether each of the subject's checks that `is_wanted` is proved, from consistent premises.
pub(crate) fn proves_all(
    db: &dyn Db,
    subject: Subject,
    is_wanted: impl Fn(&RaisedCheck) -> bool,
) -> bool {
    let outcomes = OutcomeReader::new(db);
    let checks = obligations(db, Task::of(db, subject, Purpose::Checks)).checks.iter().enumerate();
    let mut wanted = checks.filter(|(_, it)| it.kind != CheckKind::Requires && is_wanted(it));
    let are_proved = wanted.all(|(position, raised)| {
        !replay::small_runs(db, subject).failed.contains_key(&position)
            && judge(&outcomes, SubjectCheck { subject, position, raised }, false)
                == ProofStatus::Verified
    });
    are_proved
        && premises::contradiction(&outcomes, subject).is_none()
        && outcomes.failure().is_none()
}

fn has_only_listed_failures(db: &dyn Db, runnable: Runnable) -> bool {
    let is_pure = match runnable {
        Runnable::Function(function) => {
            signature(db, function).as_ref().is_some_and(|it| it.effects.is_pure())
                && contract(db, function).is_some()
                && body(db, function).is_some()
        }
        Runnable::Invariant(_) | Runnable::Refinement(_) => true,
    };
    let is_listed = |code: &Code| code.exprs.iter().all(|(id, _)| fails_only_at_checks(code, id));
    is_pure && runnable.code(db).into_iter().all(is_listed)
}

/// Whether the expression, apart from its operands, has no effect and stops a run only where an
/// obligation is raised. An `assume` stops none, but what follows it is not really proved.
pub(crate) fn fails_only_at_checks(code: &Code, id: ExprId) -> bool {
    let can_be_shown = |id: &ExprId| {
        let ty = code.exprs[*id].ty.unrefined();
        matches!(ty, Ty::Int | Ty::Nat | Ty::Byte | Ty::Bool | Ty::Float | Ty::String)
    };
    match &code.exprs[id].kind {
        ExprKind::Call { callee, args } => match callee {
            Callee::Function { .. } | Callee::Compare | Callee::Hash => true,
            Callee::Builtin(it) => !matches!(it, Builtin::JsonStringify | Builtin::MdRender),
            Callee::Show => args.iter().all(|(arg, _)| can_be_shown(arg)),
            Callee::Operation { .. }
            | Callee::UserOperation { .. }
            | Callee::AbilityOperation { .. } => false,
        },
        ExprKind::Interpolate(parts) => parts.iter().all(can_be_shown),
        ExprKind::Literal(_)
        | ExprKind::Local(_)
        | ExprKind::Not(_)
        | ExprKind::Negate(_)
        | ExprKind::Arithmetic { .. }
        | ExprKind::Compare { .. }
        | ExprKind::Logic { .. }
        | ExprKind::Index { .. }
        | ExprKind::Array(_)
        | ExprKind::Tuple(_)
        | ExprKind::Construct { .. }
        | ExprKind::Closure(_)
        | ExprKind::If { .. }
        | ExprKind::Match { .. }
        | ExprKind::Block { .. }
        | ExprKind::Assert(_)
        | ExprKind::Quantify { .. }
        | ExprKind::Old(_)
        | ExprKind::New(_) => true,
        ExprKind::Hole
        | ExprKind::Apply { .. }
        | ExprKind::Assume(_)
        | ExprKind::Handle(_)
        | ExprKind::Resume { .. } => false,
    }
}
