//! Turns a verdict into the obligation that reports list.

use vera_hir::Site;
use vera_verify::{CheckKind, CheckTarget, CheckVerdict, Db, ProofStatus};

use super::wording;
use crate::codes::DiagnosticCode;
use crate::location::locate;
use crate::report::{Obligation, ObligationKind, Status};
use crate::stored::{Description, UnlocatedObligation};

/// `None` if the verdict cannot be located. [`locate_report`](super::locate_report) makes an error
/// of that.
pub fn obligation(
    db: &dyn Db,
    verdict: &CheckVerdict,
    function: &Option<String>,
) -> Option<Obligation> {
    unlocated_obligation(verdict).located(function, |&site| locate(db, site))
}

/// Reads no position, so it stays the same when text moves.
pub fn unlocated_obligation(verdict: &CheckVerdict) -> UnlocatedObligation<Site> {
    let callee_condition = match verdict.target {
        CheckTarget::Precondition { condition, .. } => Some(condition),
        _ => None,
    };
    UnlocatedObligation {
        kind: kind(verdict.kind),
        status: status(&verdict.status),
        // As in the reference, only the diagnostic carries E500.
        code: wording::code(verdict).filter(|&code| code != DiagnosticCode::E500),
        place: verdict.site,
        description: description(verdict),
        callee_condition,
    }
}

/// The code that the obligation is about, on one line.
pub(super) fn describe(db: &dyn Db, verdict: &CheckVerdict) -> String {
    description(verdict).text(|&site| locate(db, site))
}

fn description(verdict: &CheckVerdict) -> Description<Site> {
    let site = match verdict.target {
        CheckTarget::BuiltinPrecondition(builtin) => {
            return Description::Fixed(builtin.domain().precondition().unwrap_or_default().into());
        }
        CheckTarget::Code(site)
        | CheckTarget::Narrowing(site, _)
        | CheckTarget::Precondition { condition: site, .. }
        | CheckTarget::Invariant(_, site) => site,
    };
    if verdict.kind == CheckKind::Decreases {
        Description::Measure(site)
    } else {
        Description::Code(site)
    }
}

pub fn status(outcome: &ProofStatus) -> Status {
    match outcome {
        ProofStatus::Verified => Status::Verified,
        ProofStatus::Vacuous(_) => Status::Tier3Unguarded,
        ProofStatus::Deferred(_) => Status::Tier3,
        ProofStatus::GaveUp(_) | ProofStatus::SolverFailed(_) => Status::Timeout,
        ProofStatus::Violated(_) => Status::Violated,
    }
}

pub(super) fn kind(kind: CheckKind) -> ObligationKind {
    match kind {
        CheckKind::Requires => ObligationKind::Requires,
        CheckKind::Ensures => ObligationKind::Ensures,
        CheckKind::Decreases => ObligationKind::Decreases,
        CheckKind::CallPre => ObligationKind::CallPre,
        CheckKind::Assert => ObligationKind::Assert,
        CheckKind::NatSub => ObligationKind::NatSub,
        CheckKind::IntOverflow => ObligationKind::IntOverflow,
        CheckKind::DivZero => ObligationKind::DivZero,
        CheckKind::IndexBounds => ObligationKind::IndexBounds,
        CheckKind::FloatToIntDomain => ObligationKind::FloatToIntDomain,
        CheckKind::NatBind => ObligationKind::NatBind,
        CheckKind::RefineBind => ObligationKind::RefineBind,
        CheckKind::StateDecl => ObligationKind::StateDecl,
        CheckKind::Invariant => ObligationKind::Invariant,
    }
}
