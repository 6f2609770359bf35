//! Proves a lemma by induction.
//!
//! An ordinary proof says only that no run stops at one check. It may rest on the run having
//! stopped earlier, at an overflow or at a check that is not proved. That is no use as an induction
//! hypothesis, because the run at the smaller argument is never made, and so stops nothing.
//!
//! So induction proves more: that the lemma is *total*. With unbounded integers, every run of it
//! ends and passes every check. That takes the same of all that it calls. A real run does the same
//! steps until it overflows, so an overflow is then the only check at which it can stop.

use vera_smt::Abort;
use vera_types::core::{Callee, Code, ExprKind};
use vera_types::{Builtin, Ty, body, contract, cycle, signature};

use super::{OutcomeReader, Task, obligations, termination};
use crate::encode::{Encoding, Purpose};
use crate::obligation::RaisedCheck;
use crate::reachable::{Runnable, reachable};
use crate::{CheckKind, Db, Dependency, MissingDefinition, Subject};

/// How many measures an induction is tried on.
const MAX_MEASURES: usize = 4;

/// Whether the check is one that its own goal does not prove, and that induction does.
pub(crate) fn needs_and_has_induction(
    outcomes: &OutcomeReader,
    subject: Subject,
    check: &RaisedCheck,
) -> bool {
    let db = outcomes.db;
    let is_recursive = |missing: &_| matches!(missing, MissingDefinition::OutOfFuel(_));
    let is_worth_trying = check.kind != CheckKind::IntOverflow
        && check.missing_definitions.iter().any(is_recursive)
        && is_lemma(db, subject);
    // A reader of its own, since a deadline that the first goal met has no bearing on this proof.
    let checks = Task::of(db, subject, Purpose::Checks);
    if !is_worth_trying || OutcomeReader::new(db).proves(checks, check.goal) {
        return false;
    }
    total_proof(db, subject).inspect_err(|abort| outcomes.note(abort)).is_ok_and(|it| it.is_some())
}

/// The task that proves the subject by induction, if any of its checks needs one.
pub(crate) fn induction(db: &dyn Db, subject: Subject) -> Option<Task> {
    let outcomes = OutcomeReader::new(db);
    let mut checks = obligations(db, Task::of(db, subject, Purpose::Checks)).checks.iter();
    let is_needed = checks.any(|check| needs_and_has_induction(&outcomes, subject, check));
    if is_needed { total_proof(db, subject).ok()? } else { None }
}

/// The goals for the check in the proof by induction, if that is what proves it.
pub(crate) fn goals<'db>(
    db: &'db dyn Db,
    subject: Subject,
    check: Option<&RaisedCheck>,
) -> Option<(&'db Encoding, Vec<Option<usize>>)> {
    let check = check.filter(|it| needs_and_has_induction(&OutcomeReader::new(db), subject, it))?;
    let encoding = obligations(db, total_proof(db, subject).ok()??);
    let same = encoding.checks.iter().filter(|it| it.site == check.site && it.kind == check.kind);
    Some((encoding, same.map(|it| it.goal).collect()))
}

/// The bodies that a proof by induction rests on, unfolded or not.
pub(crate) fn bodies_read(db: &dyn Db, subject: Subject) -> Vec<Dependency> {
    let other_function = |runnable| match runnable {
        Runnable::Function(function) if Some(function) != subject.function(db) => {
            Some(Dependency::Definition(function))
        }
        Runnable::Function(_) | Runnable::Invariant(_) | Runnable::Refinement(_) => None,
    };
    let reached = subject.function(db).and_then(|it| reachable(db, Runnable::Function(it)));
    reached.into_iter().flatten().filter_map(other_function).collect()
}

/// Whether it exists for its contract, and has no recursion of its own to serve as an induction.
fn is_lemma(db: &dyn Db, subject: Subject) -> bool {
    subject.function(db).is_some_and(|function| {
        let has_the_form = signature(db, function)
            .as_ref()
            .is_some_and(|it| it.effects.is_pure() && matches!(it.result, Ty::Unit | Ty::Bool));
        has_the_form && cycle(db, function).is_empty()
    })
}

/// The task that proves the lemma's own checks, if it and all that it can run are total.
#[salsa::tracked(returns(clone))]
fn total_proof(db: &dyn Db, lemma: Subject) -> Result<Option<Task>, Abort> {
    let Some(start) = lemma.function(db).map(Runnable::Function) else { return Ok(None) };
    let Some(reached) = reachable(db, start) else { return Ok(None) };
    if !reached.iter().all(|it| it.code(db).into_iter().all(has_only_checked_failures)) {
        return Ok(None);
    }
    let Some(proof) = proof_of_checks(db, lemma)? else { return Ok(None) };
    for runnable in reached.into_iter().filter(|&runnable| runnable != start) {
        if let Runnable::Function(function) = runnable {
            let is_well_typed = contract(db, function).is_some() && body(db, function).is_some();
            if !is_well_typed || !termination::terminates_unbounded(db, function)? {
                return Ok(None);
            }
        }
        if proof_of_checks(db, runnable.subject(db))?.is_none() {
            return Ok(None);
        }
    }
    Ok(Some(proof))
}

/// A task that proves all of the subject's checks with unbounded integers, if its callees are total.
#[salsa::tracked(returns(clone))]
fn proof_of_checks(db: &dyn Db, subject: Subject) -> Result<Option<Task>, Abort> {
    let outcomes = OutcomeReader::new(db);
    let task = |induction| Task::of(db, subject, Purpose::Totality { induction });
    let is_proof = |&task: &Task| {
        obligations(db, task).checks.iter().all(|check| outcomes.proves(task, check.goal))
    };
    let measures =
        if is_lemma(db, subject) { obligations(db, task(Some(0))).induction_measures } else { 0 };
    let attempts = (0..measures.min(MAX_MEASURES)).map(Some).chain((measures == 0).then_some(None));
    match attempts.map(task).find(is_proof) {
        Some(proof) => Ok(Some(proof)),
        None => outcomes.abort().map_or(Ok(None), Err),
    }
}

/// Whether obligations cover every way in which the code could give no value, and what the solver
/// is told of it stays true with unbounded integers.
fn has_only_checked_failures(code: &Code) -> bool {
    code.exprs.values().all(|expr| match &expr.kind {
        ExprKind::Call { callee, .. } => match callee {
            Callee::Function { .. } | Callee::Compare => true,
            Callee::Builtin(builtin) => extends_to_unbounded_integers(*builtin),
            Callee::Hash
            | Callee::Show
            | Callee::Operation { .. }
            | Callee::UserOperation { .. }
            | Callee::AbilityOperation { .. } => false,
        },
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
        | ExprKind::Quantify { .. } => true,
        ExprKind::Hole
        | ExprKind::Interpolate(_)
        | ExprKind::Apply { .. }
        | ExprKind::Assume(_)
        | ExprKind::Old(_)
        | ExprKind::New(_)
        | ExprKind::Handle(_)
        | ExprKind::Resume { .. } => false,
    })
}

/// Not so for a conversion: the text of an integer is known to have at most 20 bytes, for one.
#[rustfmt::skip]
fn extends_to_unbounded_integers(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        Abs | ByteToInt | Clamp | IntToByte | IntToNat | Max | Min | NatToInt | Sign
        | ArrayAll | ArrayAny | ArrayAppend | ArrayConcat | ArrayFilter | ArrayFind | ArrayFlatten
        | ArrayFold | ArrayLength | ArrayMap | ArrayMapi | ArrayRange | ArrayReverse | ArraySlice
        | MapContains | MapGet | MapInsert | MapKeys | MapNew | MapRemove | MapSize | MapValues
        | SetAdd | SetContains | SetNew | SetRemove | SetSize | SetToArray
        | OptionAndThen | OptionMap | OptionUnwrapOr | ResultMap | ResultUnwrapOr
        | StringCharCode | StringConcat | StringContains | StringEndsWith | StringLength
        | StringReverse | StringSlice | StringStartsWith
        | CharToLower | CharToUpper | IsAlpha | IsAlphanumeric | IsDigit | IsLower | IsUpper
        | IsWhitespace | StringChars | StringFromCharCode | StringLower | StringUpper
        | JsonArrayGet | JsonArrayLength | JsonAsArray | JsonAsObject | JsonGet | JsonGetArray
        | JsonHasField | JsonKeys
    )
}
