//! Diagnostics and obligations without the text of any file, so that they can be kept on disk.
//!
//! Every report is made from these forms, whether or not they were kept. So a report from the cache
//! cannot differ from a fresh one by a field that storing leaves out.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use vera_hir::Db;
use vera_syntax::TextRange;

use crate::codes::DiagnosticCode;
use crate::diagnostic::{Counterexample, Diagnostic, Related, Rerun, Severity};
use crate::location::Location;
use crate::report::{Obligation, ObligationKind, Status};
use crate::text::one_line;

/// An [`Obligation`] whose places are of type `P`, and which is not yet described in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnlocatedObligation<P> {
    pub(crate) kind: ObligationKind,
    pub(crate) status: Status,
    pub(crate) code: Option<DiagnosticCode>,
    pub(crate) place: P,
    pub(crate) description: Description<P>,
    pub(crate) callee_condition: Option<P>,
}

/// Where the description of an obligation comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Description<P> {
    /// The code at a place.
    Code(P),
    /// The components of the `decreases` clause at a place.
    Measure(P),
    Fixed(Box<str>),
}

impl<P> UnlocatedObligation<P> {
    pub fn status(&self) -> Status {
        self.status
    }

    /// The same with places of another type. `None` if its own place has none.
    pub fn map<Q>(self, mut convert: impl FnMut(P) -> Option<Q>) -> Option<UnlocatedObligation<Q>> {
        let place = convert(self.place)?;
        let description = match self.description {
            Description::Code(place) => convert(place).map(Description::Code),
            Description::Measure(place) => convert(place).map(Description::Measure),
            Description::Fixed(text) => Some(Description::Fixed(text)),
        };
        Some(UnlocatedObligation {
            kind: self.kind,
            status: self.status,
            code: self.code,
            place,
            description: description.unwrap_or_else(|| Description::Fixed(Box::default())),
            callee_condition: self.callee_condition.and_then(convert),
        })
    }

    /// `None` if its own place cannot be located.
    pub fn located(
        &self,
        function: &Option<String>,
        locate: impl Fn(&P) -> Option<Location>,
    ) -> Option<Obligation> {
        Some(Obligation {
            kind: self.kind,
            status: self.status,
            description: self.description.text(&locate),
            location: locate(&self.place)?,
            code: self.code.map(DiagnosticCode::as_str),
            function: function.clone(),
            callee_condition: self.callee_condition.as_ref().and_then(&locate),
        })
    }

    /// The error for one that cannot be located. To leave it out could hide a false claim.
    pub fn unlocated_error(&self, function: &Option<String>) -> Diagnostic {
        let what = format!("an obligation ({}, {})", self.kind.as_str(), self.status.as_str());
        crate::verify::unlocated_error(&what, function)
    }
}

impl<P> Description<P> {
    /// On one line. Empty if its place cannot be located.
    pub(crate) fn text(&self, locate: impl Fn(&P) -> Option<Location>) -> String {
        let place = match self {
            Self::Fixed(text) => return text.to_string(),
            Self::Code(place) | Self::Measure(place) => place,
        };
        let Some(location) = locate(place) else { return String::new() };
        let mut text = location.text();
        if let Self::Measure(_) = self {
            let components = text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
            text = components.unwrap_or(text);
        }
        one_line(text)
    }
}

/// A range of bytes in some file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredRange(u32, u32);

impl From<TextRange> for StoredRange {
    fn from(range: TextRange) -> Self {
        Self(range.start().into(), range.end().into())
    }
}

impl From<StoredRange> for TextRange {
    fn from(StoredRange(start, end): StoredRange) -> Self {
        Self::new(start.into(), end.max(start).into())
    }
}

/// A [`Diagnostic`]. It can be restored while the files that it points into keep their texts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredDiagnostic {
    is_error: bool,
    code: Option<DiagnosticCode>,
    description: String,
    location: Option<StoredLocation>,
    rationale: Option<Cow<'static, str>>,
    fix: Option<Cow<'static, str>>,
    spec_ref: Option<Cow<'static, str>>,
    tier: Option<u8>,
    related: Vec<StoredRelated>,
    counterexample: Option<StoredCounterexample>,
    missing_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct StoredLocation {
    file: StoredPath,
    range: StoredRange,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct StoredRelated {
    message: String,
    location: StoredLocation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct StoredCounterexample {
    inputs: Vec<(String, String)>,
    origins: Vec<String>,
    confirmed: bool,
    path: Vec<StoredRelated>,
    rerun: Option<StoredRerun>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct StoredRerun {
    function: String,
    arguments: Vec<String>,
    root: Option<StoredPath>,
}

/// A path as the system spells it. Serde refuses a `PathBuf` that is not Unicode.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StoredPath(std::ffi::OsString);

impl StoredPath {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into().into_os_string())
    }

    pub fn as_path(&self) -> &std::path::Path {
        self.0.as_ref()
    }
}

impl StoredDiagnostic {
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// A doubt about a module's slots is for its author, so only its own report has that.
    pub fn concerns_importers(&self) -> bool {
        self.code != Some(DiagnosticCode::W006)
    }

    pub fn restore(&self, db: &dyn Db) -> Diagnostic {
        Diagnostic {
            severity: if self.is_error { Severity::Error } else { Severity::Warning },
            code: self.code.map(DiagnosticCode::as_str),
            description: self.description.clone(),
            location: self.location.as_ref().map(|location| location.restore(db)),
            rationale: self.rationale.clone(),
            fix: self.fix.clone(),
            spec_ref: self.spec_ref.clone(),
            tier: self.tier,
            related: self.related.iter().map(|related| related.restore(db)).collect(),
            counterexample: self.counterexample.as_ref().map(|example| example.restore(db)),
            missing_name: self.missing_name.clone(),
        }
    }
}

impl From<Diagnostic> for StoredDiagnostic {
    fn from(diagnostic: Diagnostic) -> Self {
        Self {
            is_error: diagnostic.is_error(),
            code: diagnostic.code.and_then(DiagnosticCode::from_name),
            description: diagnostic.description,
            location: diagnostic.location.map(StoredLocation::from),
            rationale: diagnostic.rationale,
            fix: diagnostic.fix,
            spec_ref: diagnostic.spec_ref,
            tier: diagnostic.tier,
            related: diagnostic.related.into_iter().map(StoredRelated::from).collect(),
            counterexample: diagnostic.counterexample.map(StoredCounterexample::from),
            missing_name: diagnostic.missing_name,
        }
    }
}

impl StoredLocation {
    fn restore(&self, db: &dyn Db) -> Location {
        Location::new(db, db.file(self.file.as_path()), self.range.into())
    }
}

impl From<Location> for StoredLocation {
    fn from(location: Location) -> Self {
        // No source is as long as `u32::MAX` bytes.
        let range = StoredRange(location.range.start as u32, location.range.end as u32);
        Self { file: StoredPath::new(location.file), range }
    }
}

impl StoredRelated {
    fn restore(&self, db: &dyn Db) -> Related {
        Related { message: self.message.clone(), location: self.location.restore(db) }
    }
}

impl From<Related> for StoredRelated {
    fn from(Related { message, location }: Related) -> Self {
        Self { message, location: location.into() }
    }
}

impl StoredCounterexample {
    fn restore(&self, db: &dyn Db) -> Counterexample {
        let rerun = self.rerun.as_ref().map(|rerun| Rerun {
            function: rerun.function.clone(),
            arguments: rerun.arguments.clone(),
            root: rerun.root.as_ref().map(|root| root.as_path().to_path_buf()),
        });
        Counterexample {
            inputs: self.inputs.clone(),
            origins: self.origins.clone(),
            confirmed: self.confirmed,
            path: self.path.iter().map(|step| step.restore(db)).collect(),
            rerun,
        }
    }
}

impl From<Counterexample> for StoredCounterexample {
    fn from(Counterexample { inputs, origins, confirmed, path, rerun }: Counterexample) -> Self {
        let rerun = rerun.map(|Rerun { function, arguments, root }| StoredRerun {
            function,
            arguments,
            root: root.map(StoredPath::new),
        });
        Self {
            inputs,
            origins,
            confirmed,
            path: path.into_iter().map(StoredRelated::from).collect(),
            rerun,
        }
    }
}
