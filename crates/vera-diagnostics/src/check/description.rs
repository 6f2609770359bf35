//! The pair that wording an error of the checker gives.

use crate::codes::DiagnosticCode;

/// A code, if the reference gives one, and a description.
pub(super) type CodedDescription = (Option<DiagnosticCode>, String);

pub(super) fn coded(code: DiagnosticCode, description: impl Into<String>) -> CodedDescription {
    (Some(code), description.into())
}
