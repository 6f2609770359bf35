//! Tests the verifier against execution, on generated programs.
//!
//! A check that fails in some run must be listed as an obligation, and must not be proved. The
//! evaluator and the verifier share no code below the typed core, so neither can excuse the other.

mod claims;
mod grammar;
mod oracle;
mod program;
mod trial;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use vera_smt::Budget;

use self::trial::{Bench, Trial};

/// Fits the deepest expansion that the verifier makes.
const STACK_BYTES: usize = 64 << 20;

/// Which programs to generate, and when to stop.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Campaign {
    /// How many programs to generate
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    pub programs: u64,
    /// The seed of the first program; each later one has the next number
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// The solver's budget for one goal
    #[arg(long, value_name = "N", default_value_t = Campaign::TIMEOUT_MS)]
    pub timeout_ms: u64,
    /// Stop after this many false proofs
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub findings: usize,
}

/// What a campaign found.
#[derive(Debug, Default)]
pub struct Tally {
    /// How many were generated.
    pub programs: u64,
    /// Obligations that were proved.
    pub proved: u64,
    /// Obligations of any other status.
    pub unproved: u64,
    /// How many checks of each kind were seen to fail.
    pub failed: BTreeMap<&'static str, u64>,
    /// Programs that the checker refused. The language infers no type for some empty collections.
    pub refused: Vec<Finding>,
    /// Programs that fail a check which was proved, or has no obligation.
    pub false_proofs: Vec<Finding>,
}

/// A program that deserves a look.
#[derive(Debug)]
pub struct Finding {
    /// Generates it again.
    pub seed: u64,
    /// What is wrong.
    pub description: String,
    /// Shrunk, for a false proof.
    pub program: String,
}

impl Campaign {
    /// Also the deadline, which a busy machine would miss if it were much shorter.
    pub const TIMEOUT_MS: u64 = 1_000;

    /// Generates, verifies and runs each program in turn.
    pub fn run(self) -> Tally {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.spawn(move || self.tally()).expect("a thread can be started");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn tally(self) -> Tally {
        let bench = Bench::new(Budget::from_timeout_ms(self.timeout_ms));
        let mut tally = Tally::default();
        for seed in (0..self.programs).map(|count| self.seed.wrapping_add(count)) {
            let trial = bench.trial(seed, &BTreeSet::new());
            if let Some(description) = trial.error {
                tally.refused.push(Finding { seed, description, program: trial.text });
                continue;
            }
            tally.programs += 1;
            tally.proved += trial.proved;
            tally.unproved += trial.unproved;
            trial.failed.iter().for_each(|kind| *tally.failed.entry(kind).or_default() += 1);
            if trial.false_proof.is_some() {
                let Trial { false_proof, text, .. } = shrink(&bench, seed, trial);
                let description = false_proof.unwrap_or_default();
                tally.false_proofs.push(Finding { seed, description, program: text });
                if tally.false_proofs.len() >= self.findings {
                    break;
                }
            }
        }
        tally
    }
}

/// Turns expressions into leaves, outer ones first, for as long as a false proof remains.
fn shrink(bench: &Bench, seed: u64, mut smallest: Trial) -> Trial {
    let (mut pruned, mut tried) = (BTreeSet::new(), BTreeSet::new());
    while let Some(&branch) = smallest.branches.iter().find(|branch| !tried.contains(*branch)) {
        tried.insert(branch);
        pruned.insert(branch);
        let trial = bench.trial(seed, &pruned);
        if trial.false_proof.is_some() && trial.text.len() < smallest.text.len() {
            smallest = trial;
        } else {
            pruned.remove(&branch);
        }
    }
    smallest
}

impl Tally {
    /// More than a rare refusal is a fault of the generator or of the checker.
    fn refuses_too_many(&self) -> bool {
        self.refused.len() as u64 > 1 + self.programs / 100
    }

    /// Whether nothing false was proved, and the checker accepted nearly every program.
    pub fn passed(&self) -> bool {
        self.false_proofs.is_empty() && !self.refuses_too_many()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if self.refuses_too_many() { 3 } else { 0 };
        let refused = self.refused.iter().take(shown).map(|finding| ("refused", finding));
        for (title, finding) in
            refused.chain(self.false_proofs.iter().map(|it| ("FALSE PROOF", it)))
        {
            let Finding { seed, description, program } = finding;
            writeln!(out, "{title}, seed {seed}: {description}\n{program}")?;
        }
        writeln!(out, "programs: {}, and {} refused", self.programs, self.refused.len())?;
        writeln!(out, "obligations: {} proved, {} unproved", self.proved, self.unproved)?;
        writeln!(out, "seen to fail: {}", self.failed.values().sum::<u64>())?;
        for (kind, count) in &self.failed {
            writeln!(out, "{count:>10}  {kind}")?;
        }
        writeln!(out, "false proofs: {}", self.false_proofs.len())
    }
}
