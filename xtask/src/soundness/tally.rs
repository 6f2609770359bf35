//! What a campaign found.

use std::collections::BTreeMap;
use std::fmt;

use super::trial::{Rejection, Trial};

/// How many refused programs are kept, to show if there are too many.
const MAX_REFUSALS_KEPT: usize = 3;

/// The totals of a campaign, and its findings.
#[derive(Debug, Default)]
pub struct Tally {
    /// How many were accepted by the checker, verified and run.
    pub programs: u64,
    /// How many of those were mutants.
    pub accepted_mutants: u64,
    /// Mutants that the checker refused, as it should most.
    pub refused_mutants: u64,
    /// Programs that it refused because nothing decides a type argument.
    pub refused_uninferred: u64,
    /// Other programs that it refused. The language infers no type for some empty collections.
    pub refused: u64,
    /// Obligations that were proved.
    pub proved: u64,
    /// Obligations of any other status.
    pub unproved: u64,
    /// How many checks of each kind were seen to fail.
    pub failed: BTreeMap<&'static str, u64>,
    /// In order of seed.
    pub findings: Vec<Finding>,
    first_refusals: Vec<String>,
}

/// A program that shows a fault.
#[derive(Debug)]
pub struct Finding {
    /// Generates it again.
    pub seed: u64,
    /// Which promise is broken.
    pub kind: FindingKind,
    /// What went wrong, and on which input.
    pub description: String,
    /// The shrunk text of each file, under its name.
    pub program: String,
}

/// The ways in which a program can show a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    /// A check that was proved fails.
    FalseProof,
    /// A check that no obligation lists fails.
    MissingObligation,
    /// A value does not have its static type.
    WrongType,
    /// An effect leaves a function whose row lacks it.
    OutsideRow,
    /// Native code without the removable checks ends otherwise than the interpreter with all.
    OptimizedDiffers,
    /// What users would see as E699.
    InternalError,
}

impl FindingKind {
    const ALL: [FindingKind; 6] = [
        FindingKind::FalseProof,
        FindingKind::MissingObligation,
        FindingKind::WrongType,
        FindingKind::OutsideRow,
        FindingKind::OptimizedDiffers,
        FindingKind::InternalError,
    ];

    fn as_str(self) -> &'static str {
        match self {
            FindingKind::FalseProof => "false proof",
            FindingKind::MissingObligation => "missing obligation",
            FindingKind::WrongType => "value of the wrong type",
            FindingKind::OutsideRow => "effect outside its row",
            FindingKind::OptimizedDiffers => "optimized run that differs",
            FindingKind::InternalError => "internal error",
        }
    }
}

impl Tally {
    /// Whether nothing was found, and the checker accepted nearly every program that it should.
    pub fn passed(&self) -> bool {
        self.findings.is_empty() && !self.refuses_too_many()
    }

    /// More than a rare refusal is a fault of the generator or of the checker.
    fn refuses_too_many(&self) -> bool {
        self.refused > 1 + self.programs / 100
    }

    pub(super) fn count(
        &mut self,
        seed: u64,
        trial: &Trial,
        is_mutant: bool,
        refused_mutants: u64,
    ) {
        self.refused_mutants += refused_mutants;
        if let Some(Rejection { error, is_of_inference }) = &trial.rejection {
            if *is_of_inference {
                self.refused_uninferred += 1;
                return;
            }
            self.refused += 1;
            if self.first_refusals.len() < MAX_REFUSALS_KEPT {
                let sources = &trial.sources;
                self.first_refusals.push(format!("refused, seed {seed}: {error}\n{sources}"));
            }
            return;
        }
        self.programs += 1;
        self.accepted_mutants += u64::from(is_mutant);
        self.proved += trial.proved;
        self.unproved += trial.unproved;
        for kind in &trial.failed {
            *self.failed.entry(kind).or_default() += 1;
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Finding { seed, kind, description, program } = self;
        writeln!(out, "{}, seed {seed}: {description}\n{program}", kind.as_str().to_uppercase())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rejection in self.first_refusals.iter().filter(|_| self.refuses_too_many()) {
            writeln!(out, "{rejection}")?;
        }
        let Tally { programs, accepted_mutants, refused, .. } = self;
        writeln!(out, "programs: {programs}, of which {accepted_mutants} are mutants")?;
        writeln!(out, "refused by the checker:")?;
        writeln!(out, "{:>10}  mutants", self.refused_mutants)?;
        writeln!(
            out,
            "{:>10}  with a type argument that nothing decides",
            self.refused_uninferred
        )?;
        writeln!(out, "{refused:>10}  others")?;
        writeln!(out, "obligations: {} proved, {} unproved", self.proved, self.unproved)?;
        writeln!(out, "seen to fail: {}", self.failed.values().sum::<u64>())?;
        for (kind, count) in &self.failed {
            writeln!(out, "{count:>10}  {kind}")?;
        }
        writeln!(out, "findings: {}", self.findings.len())?;
        for kind in FindingKind::ALL {
            let count = self.findings.iter().filter(|finding| finding.kind == kind).count();
            writeln!(out, "{count:>10}  {}", kind.as_str())?;
        }
        Ok(())
    }
}
