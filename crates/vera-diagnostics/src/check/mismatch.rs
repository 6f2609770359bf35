//! Words a value whose type is not the one that its place needs.

use vera_types::error::{CalleeKind, MismatchContext};

use super::description::{CodedDescription, coded};
use crate::codes::DiagnosticCode::*;

pub(super) fn mismatch(place: &MismatchContext, expected: &str, found: &str) -> CodedDescription {
    let must_be = |code, subject: &str| {
        if expected == found {
            coded(
                code,
                format!(
                    "{subject} must be {expected}, but it is not known to be that very {found}."
                ),
            )
        } else {
            coded(code, format!("{subject} must be {expected}, but it is {found}."))
        }
    };
    match place {
        MismatchContext::Invariant => must_be(E120, "An invariant"),
        MismatchContext::Body(name) => must_be(E121, &format!("The value of the body of '{name}'")),
        MismatchContext::Requires => must_be(E123, "A precondition"),
        MismatchContext::Ensures => must_be(E124, "A postcondition"),
        MismatchContext::Refinement => must_be(E126, "A refinement's predicate"),
        MismatchContext::QuantifierBound => {
            coded(E128, format!("A quantifier's bound must be Int or Nat, but it is {found}."))
        }
        MismatchContext::LeftOperand(op) => {
            must_be(E144, &format!("The left side of `{}`", op.symbol()))
        }
        MismatchContext::RightOperand(op) => {
            must_be(E145, &format!("The right side of `{}`", op.symbol()))
        }
        MismatchContext::NotOperand => must_be(E146, "The operand of `!`"),
        MismatchContext::Index => {
            coded(E160, format!("An index must be Int or Nat, but it is {found}."))
        }
        MismatchContext::Element => {
            coded(E162, format!("This element is {found}, but those before it are {expected}."))
        }
        MismatchContext::Let => must_be(E170, "The value that `let` binds here"),
        MismatchContext::ClosureBody => must_be(E171, "The value of this closure's body"),
        MismatchContext::Assert => must_be(E172, "The condition of `assert`"),
        MismatchContext::Assume => must_be(E173, "The condition of `assume`"),
        MismatchContext::Argument(callee_kind, name, position) => {
            let (code, noun) = match callee_kind {
                CalleeKind::Function => (E202, "Argument"),
                CalleeKind::EffectOperation => (E204, "Argument"),
                CalleeKind::AbilityOperation => (E241, "Argument"),
                CalleeKind::Constructor => (E213, "Field"),
            };
            must_be(code, &format!("{noun} {} of '{name}'", position + 1))
        }
        MismatchContext::GenericResult => coded(
            E205,
            format!(
                "No choice of type arguments makes this call {expected}; the nearest is \
                 {found}."
            ),
        ),
        MismatchContext::Condition => must_be(E300, "The condition of `if`"),
        MismatchContext::ElseBranch => coded(
            E301,
            format!(
                "The branches of this `if` disagree: the first is {expected} and the \
                 second {found}."
            ),
        ),
        MismatchContext::Arm => {
            coded(E302, format!("This arm is {found}, but those before it are {expected}."))
        }
        MismatchContext::HandlerClause => coded(
            E302,
            format!(
                "This clause gives the handler's value, which must be {expected}; but it \
                 is {found}."
            ),
        ),
        MismatchContext::InitialState => must_be(E331, "The handler's initial state"),
        MismatchContext::StateUpdate => must_be(E335, "The new state"),
    }
}
