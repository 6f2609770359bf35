//! Tests the checker and the verifier against execution, on generated programs.
//!
//! A check that fails in some run must be listed as an obligation, and must not be proved. The
//! evaluator and the verifier share no code below the typed core, so neither can excuse the other.
//! The runs are audited too, since the verifier trusts what the checker says of types and effects.

mod claims;
mod grammar;
mod oracle;
mod program;
mod sources;
mod tally;
mod trial;
mod types;
mod writer;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use vera_smt::Budget;

use self::program::Edits;
pub use self::tally::{Finding, FindingKind, Tally};
use self::trial::{Trial, TrialRunner};

/// Fits the deepest expansion that the verifier makes.
const STACK_BYTES: usize = 64 << 20;

/// A prover remembers every answer, so it is replaced after this many programs.
const MAX_PROGRAMS_PER_PROVER: usize = 1_000;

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
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub timeout_ms: u64,
    /// Stop after this many findings
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub findings: usize,
    /// How many programs to try at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

impl Campaign {
    /// Generates, verifies and runs each program. `report` is told of each finding at once.
    pub fn run(self, report: impl Fn(&Finding) + Sync) -> Tally {
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let (started, tally) = (AtomicU64::new(0), Mutex::new(Tally::default()));
        std::thread::scope(|scope| {
            for _ in 0..self.jobs.unwrap_or(cores).get() {
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                let work = || self.work(&started, &tally, &report);
                thread.spawn_scoped(scope, work).expect("a thread can be started");
            }
        });
        let mut tally = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.findings.sort_by_key(|finding| finding.seed);
        tally
    }

    fn work(self, started: &AtomicU64, tally: &Mutex<Tally>, report: &impl Fn(&Finding)) {
        let tally = || tally.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let runner = TrialRunner::new(Budget::from_timeout_ms(self.timeout_ms));
            for _ in 0..MAX_PROGRAMS_PER_PROVER {
                let count = started.fetch_add(1, Ordering::Relaxed);
                if count >= self.programs || tally().findings.len() >= self.findings {
                    return;
                }
                let seed = self.seed.wrapping_add(count);
                let (edits, refused_mutants) = runner.choose_mutant(seed);
                let trial = runner.trial(seed, &edits);
                tally().count(seed, &trial, edits.mutated.is_some(), refused_mutants);
                if let Some(finding) = shrink(&runner, seed, edits, trial) {
                    report(&finding);
                    tally().findings.push(finding);
                }
            }
        }
    }
}

/// Turns expressions into leaves, outer ones first, for as long as the same kind of finding
/// remains. `None` if the trial found nothing.
fn shrink(
    runner: &TrialRunner,
    seed: u64,
    mut edits: Edits,
    mut smallest: Trial,
) -> Option<Finding> {
    let kind = smallest.kind()?;
    let mut tried = BTreeSet::new();
    while let Some(&branch) = smallest.branches.iter().find(|branch| !tried.contains(*branch)) {
        tried.insert(branch);
        edits.pruned.insert(branch);
        let trial = runner.trial(seed, &edits);
        if trial.kind() == Some(kind) && trial.sources.size() < smallest.sources.size() {
            smallest = trial;
        } else {
            edits.pruned.remove(&branch);
        }
    }
    let (kind, description) = smallest.finding?;
    Some(Finding { seed, kind, description, program: smallest.sources.to_string() })
}
