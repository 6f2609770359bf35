//! What testing a program's contracts found.

use vera_diagnostics::{Diagnostic, Obligation, Report, Returned};

/// What came of asking to test a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Testing {
    /// Nothing ran, because the program cannot be read or has a type error.
    Refused(Report),
    /// It was verified, and its functions were tried.
    Done(TestReport),
}

/// The verdicts and trials of one program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestReport {
    /// In source order.
    pub functions: Vec<FunctionTest>,
    /// The verifier's errors, then what the trials found.
    pub diagnostics: Vec<Diagnostic>,
    /// Contracts that the verifier shows false, in functions that are not listed, and its errors
    /// in imported modules.
    pub unlisted_errors: usize,
}

impl TestReport {
    /// Whether neither the verifier nor a trial found an error, and each function that was to be
    /// run finished a trial.
    pub fn is_ok(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// How one function fared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionTest {
    /// `parent.helper` for a `where` helper.
    pub name: String,
    /// Whether each of its clauses and assertions is proved.
    pub proved: bool,
    /// Whether it was to be run, but no trial finished. That is an error, and
    /// [`TestOutcome::Skipped`] gives the cause.
    pub unfinished: bool,
    /// Whether it was run, and with what result.
    pub outcome: TestOutcome,
}

/// Whether a function was run, and if not, why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestOutcome {
    /// Proved, and trusted.
    Verified,
    /// The verifier shows a contract false, with an error of this code.
    Violated(&'static str),
    /// Why it was not run.
    Skipped(String),
    /// At least one run passed or failed.
    Ran(Trials),
}

/// How the runs of one function ended. Inputs that it does not accept count nowhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trials {
    /// Runs that returned with every check met.
    pub passed: usize,
    /// Runs that failed a check or let an exception escape.
    pub failed: usize,
    /// How many of the failures were of a proved check.
    pub refuting: usize,
    /// Runs that show nothing either way, such as those that ran out of fuel.
    pub inconclusive: usize,
    /// A shrunk example for each of the first few checks that failed, refutations first.
    pub failures: Vec<TestFailure>,
}

impl Trials {
    /// How many runs passed or failed.
    pub fn run(&self) -> usize {
        self.passed + self.failed
    }
}

/// A run that failed, on inputs made as simple as could be.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestFailure {
    /// Each parameter's slot, as in `@Int.0`, then each cell of the effect row.
    pub inputs: Vec<(String, Returned)>,
    /// As `Trap::kind`.
    pub trap_kind: &'static str,
    /// As `Trap::description`.
    pub message: String,
    /// Whether the failure contradicts a proof.
    pub attribution: Attribution,
}

/// What the verifier had said of the check that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribution {
    /// The run ended by something other than a check, such as an exception.
    NoCheck,
    /// The check was left to run time.
    Unproved(Box<Obligation>),
    /// The run had passed an `assume` that is false, with this text and line.
    Assumed(String, u32),
    /// The check was proved, so the verifier or its cache is wrong.
    Refutes(Box<Obligation>),
    /// No obligation is known to cover this run of the check.
    Unknown,
}

impl Attribution {
    /// As a phrase for a report, unless no check failed.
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

impl Testing {
    /// Whether the program was tested, and nothing failed.
    pub fn is_ok(&self) -> bool {
        matches!(self, Testing::Done(report) if report.is_ok())
    }
}
