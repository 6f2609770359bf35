//! Errors and warnings, located and worded.

use std::borrow::Cow;

use crate::threads::Panic;
use crate::{Location, codes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    /// `error` or `warning`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// Such as `E121`. [`error_codes`](crate::error_codes) lists them.
    pub code: Option<&'static str>,
    /// What is wrong here.
    pub description: String,
    /// `None` if no text is to blame, as for a missing file.
    pub location: Option<Location>,
    /// Why the language has the rule.
    pub rationale: Option<Cow<'static, str>>,
    /// What to do about it.
    pub fix: Option<Cow<'static, str>>,
    /// Where the specification states the rule.
    pub spec_ref: Option<Cow<'static, str>>,
    /// 3 on a warning that a check is left to run time.
    pub tier: Option<u8>,
    pub related: Vec<Related>,
    /// Not repeated in the description.
    pub counterexample: Option<Counterexample>,
}

/// Another place that explains a diagnostic, such as the clause that a call violates.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    pub message: String,
    pub location: Location,
}

/// Inputs on which a claim fails.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// Slots and their values, both as Vera text: `("@Int.0", "3")`.
    pub inputs: Vec<(String, String)>,
    /// Whether running the function on the inputs failed that very check.
    pub confirmed: bool,
    /// The branches, arms and values of that run, in order. Empty unless it is confirmed.
    pub path: Vec<Related>,
    /// How to repeat that run with `vera run`, if a command line can.
    pub rerun: Option<Rerun>,
}

/// A public function of the diagnostic's file, and its arguments as words of a command line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rerun {
    pub function: String,
    pub arguments: Vec<String>,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The rationale, fix and specification reference start as the catalogue's for `code`.
    pub(crate) fn new(
        severity: Severity,
        code: Option<&'static str>,
        description: impl Into<String>,
        location: Option<Location>,
    ) -> Self {
        let info = code.and_then(codes::lookup);
        let text = |text: Option<&'static str>| text.filter(|t| !t.is_empty()).map(Cow::Borrowed);
        Self {
            severity,
            code,
            description: description.into(),
            location,
            rationale: text(info.map(|info| info.rationale)),
            fix: text(info.map(|info| info.fix)),
            spec_ref: text(info.map(|info| info.spec_ref)),
            tier: None,
            related: Vec::new(),
            counterexample: None,
        }
    }

    pub(crate) fn error(code: &'static str, description: impl Into<String>, at: Location) -> Self {
        Self::new(Severity::Error, Some(code), description, Some(at))
    }

    pub(crate) fn warning(
        code: &'static str,
        description: impl Into<String>,
        at: Location,
    ) -> Self {
        Self::new(Severity::Warning, Some(code), description, Some(at))
    }

    /// An error with neither a code nor a place.
    pub(crate) fn plain(description: String) -> Self {
        Self::new(Severity::Error, None, description, None)
    }

    pub(crate) fn internal(panic: &Panic) -> Self {
        let description = format!("Internal error: {}", panic.message);
        Self::new(Severity::Error, Some("E699"), description, None)
    }

    pub(crate) fn with_rationale(self, rationale: impl Into<Cow<'static, str>>) -> Self {
        Self { rationale: Some(rationale.into()), ..self }
    }

    pub(crate) fn with_fix(self, fix: impl Into<Cow<'static, str>>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub(crate) fn with_spec_ref(self, spec_ref: impl Into<Cow<'static, str>>) -> Self {
        Self { spec_ref: Some(spec_ref.into()), ..self }
    }

    pub(crate) fn with_tier(self, tier: u8) -> Self {
        Self { tier: Some(tier), ..self }
    }

    pub(crate) fn with_related(mut self, message: impl Into<String>, location: Location) -> Self {
        self.related.push(Related { message: message.into(), location });
        self
    }

    pub(crate) fn with_counterexample(self, counterexample: Counterexample) -> Self {
        Self { counterexample: Some(counterexample), ..self }
    }
}
