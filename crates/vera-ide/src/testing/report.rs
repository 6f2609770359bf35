//! What testing a program's contracts found.

use crate::{Diagnostic, Obligation, Report, Returned};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Testing {
    /// Nothing ran, because the program cannot be read or has a type error.
    Refused(Report),
    Done(TestReport),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestReport {
    /// In source order.
    pub functions: Vec<FunctionTest>,
    /// The verifier's errors, then what the trials found.
    pub diagnostics: Vec<Diagnostic>,
    /// Contracts that the verifier shows false, in functions that are not listed.
    pub unlisted_errors: usize,
}

impl TestReport {
    pub fn is_ok(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionTest {
    pub name: String,
    /// Whether each of its clauses and assertions is proved.
    pub proved: bool,
    pub outcome: TestOutcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestOutcome {
    /// Proved, and trusted.
    Verified,
    /// The verifier shows a contract false, with an error of this code.
    Violated(&'static str),
    /// Why it was not run.
    Skipped(String),
    Ran(Trials),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trials {
    pub passed: usize,
    pub failed: usize,
    /// How many of the failures were of a proved check.
    pub refuting: usize,
    /// Runs that show nothing either way, such as those that ran out of fuel.
    pub inconclusive: usize,
    /// A shrunk example for each of the first few checks that failed, refutations first.
    pub failures: Vec<TestFailure>,
}

impl Trials {
    pub fn run(&self) -> usize {
        self.passed + self.failed
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestFailure {
    /// Each parameter's slot, as in `@Int.0`, then each cell of the effect row.
    pub inputs: Vec<(String, Returned)>,
    /// As [`Trap::kind`](crate::Trap).
    pub trap_kind: &'static str,
    pub message: String,
    pub attribution: Attribution,
}

/// What the verifier had said of the check that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribution {
    /// The run ended by something other than a check, such as an exception.
    NoCheck,
    Unproved(Box<Obligation>),
    /// The run had passed an `assume` that is false, with this text and line.
    Assumed(String, u32),
    Refutes(Box<Obligation>),
    /// No obligation is known to cover this run of the check.
    Unknown,
}

impl Attribution {
    pub fn describe(&self) -> Option<String> {
        let name = |it: &Obligation| {
            let (kind, line) = (it.kind.as_str(), it.location.start.line);
            format!("the {kind} obligation `{}` (line {line})", it.description)
        };
        Some(match self {
            Self::NoCheck => return None,
            Self::Unproved(obligation) => format!("{} was not proved", name(obligation)),
            Self::Assumed(text, line) => format!("`{text}` (line {line}) is false on this input"),
            Self::Refutes(obligation) => format!("contradicts the proof of {}", name(obligation)),
            Self::Unknown => "no obligation of the verifier matches this check".to_owned(),
        })
    }
}
