//! Turns a verdict into the obligation that reports list.

use vera_verify::{CheckKind, CheckTarget, CheckVerdict, Db, ProofStatus};

use super::wording;
use crate::codes::DiagnosticCode;
use crate::location::locate;
use crate::report::{Obligation, ObligationKind, Status};
use crate::text::one_line;

/// `None` if the verdict cannot be located. [`locate_report`](super::locate_report) makes an error
/// of that.
pub fn obligation(
    db: &dyn Db,
    verdict: &CheckVerdict,
    function: &Option<String>,
) -> Option<Obligation> {
    let callee_condition = match verdict.target {
        CheckTarget::Precondition { condition, .. } => locate(db, condition),
        _ => None,
    };
    // As in the reference, only the diagnostic carries E500.
    let code = wording::code(verdict).filter(|&code| code != DiagnosticCode::E500);
    Some(Obligation {
        kind: kind(verdict.kind),
        status: status(&verdict.status),
        description: describe(db, verdict),
        location: locate(db, verdict.site)?,
        code: code.map(DiagnosticCode::as_str),
        function: function.clone(),
        callee_condition,
    })
}

/// The code that the obligation is about, on one line.
pub(super) fn describe(db: &dyn Db, verdict: &CheckVerdict) -> String {
    let site = match verdict.target {
        CheckTarget::BuiltinPrecondition(builtin) => {
            return builtin.domain().precondition().unwrap_or_default().to_owned();
        }
        CheckTarget::Code(site)
        | CheckTarget::Narrowing(site, _)
        | CheckTarget::Precondition { condition: site, .. }
        | CheckTarget::Invariant(_, site) => site,
    };
    let Some(location) = locate(db, site) else { return String::new() };
    let mut text = location.text();
    if verdict.kind == CheckKind::Decreases {
        let components = text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        text = components.unwrap_or(text);
    }
    one_line(text)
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
