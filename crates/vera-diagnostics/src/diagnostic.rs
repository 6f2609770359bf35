//! Errors and warnings, located and worded.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::PathBuf;

use crate::codes::DiagnosticCode;
use crate::location::Location;

/// Whether a diagnostic fails the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The program is refused, or a claim of it is false.
    Error,
    /// The program is accepted all the same.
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

/// One finding about a program, with all that is known of why and what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Only an error makes a [`Report`](crate::Report) fail.
    pub severity: Severity,
    /// Such as `E121`. `error_codes` lists them.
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
    /// Other places that explain it.
    pub related: Vec<Related>,
    /// Not repeated in the description.
    pub counterexample: Option<Counterexample>,
    /// The name that is not in scope, if an import could supply it.
    #[doc(hidden)]
    pub missing_name: Option<String>,
}

/// Another place that explains a diagnostic, such as the clause that a call violates.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    /// What that place is, such as `The precondition`.
    pub message: String,
    /// May be in another file.
    pub location: Location,
}

/// Inputs on which a claim fails.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// Slots and their values, both as Vera text: `("@Int.0", "3")`.
    pub inputs: Vec<(String, String)>,
    /// For each of the first inputs, its label and origin, such as `width: param 1`.
    pub origins: Vec<String>,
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
    /// The value of `--fn`.
    pub function: String,
    /// The words after `--`, not quoted for any shell.
    pub arguments: Vec<String>,
    /// The value of `--root`, if the file does not find its imports without it.
    pub root: Option<PathBuf>,
}

impl Diagnostic {
    /// Whether it is not just a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    #[doc(hidden)]
    pub fn is_internal_error(&self) -> bool {
        self.has_code(DiagnosticCode::E699)
    }

    #[doc(hidden)]
    pub fn has_code(&self, code: DiagnosticCode) -> bool {
        self.code == Some(code.as_str())
    }

    /// The rationale, fix and specification reference start as the catalogue's for `code`.
    #[doc(hidden)]
    pub fn new(
        severity: Severity,
        code: Option<DiagnosticCode>,
        description: impl Into<String>,
        location: Option<Location>,
    ) -> Self {
        let info = code.map(DiagnosticCode::info);
        let text = |text: Option<&'static str>| text.filter(|t| !t.is_empty()).map(Cow::Borrowed);
        Self {
            severity,
            code: code.map(DiagnosticCode::as_str),
            description: description.into(),
            location,
            rationale: text(info.map(|info| info.rationale)),
            fix: text(info.map(|info| info.fix)),
            spec_ref: text(info.map(|info| info.spec_ref)),
            tier: None,
            related: Vec::new(),
            counterexample: None,
            missing_name: None,
        }
    }

    pub(crate) fn error(
        code: DiagnosticCode,
        description: impl Into<String>,
        at: Location,
    ) -> Self {
        Self::new(Severity::Error, Some(code), description, Some(at))
    }

    pub(crate) fn warning(
        code: DiagnosticCode,
        description: impl Into<String>,
        at: Location,
    ) -> Self {
        Self::new(Severity::Warning, Some(code), description, Some(at))
    }

    /// An error with neither a code nor a place.
    #[doc(hidden)]
    pub fn plain(description: String) -> Self {
        Self::new(Severity::Error, None, description, None)
    }

    /// A bug in the analysis.
    #[doc(hidden)]
    pub fn internal_error(cause: &str) -> Self {
        let description = format!("Internal error: {cause}");
        Self::new(Severity::Error, Some(DiagnosticCode::E699), description, None)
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

    #[doc(hidden)]
    pub fn with_related(mut self, message: impl Into<String>, location: Location) -> Self {
        self.related.push(Related { message: message.into(), location });
        self
    }

    pub(crate) fn with_counterexample(self, counterexample: Counterexample) -> Self {
        Self { counterexample: Some(counterexample), ..self }
    }
}

/// Words a syntax error. ASCII that is saved as UTF-16 with no mark is valid UTF-8, so it gets as
/// far as a parser, and the cause shows only as NUL characters beside the error.
pub(crate) fn syntax_message(error: &dyn Display, at: &Location) -> String {
    /// Keeps many errors on one huge line cheap.
    const MAX_BYTES_SEARCHED: usize = 256;
    if at.source_line().bytes().take(MAX_BYTES_SEARCHED).any(|byte| byte == 0) {
        format!("{error} The line holds NUL characters, as UTF-16 does; save the file as UTF-8.")
    } else {
        error.to_string()
    }
}
