//! Finds brittle proofs: those that Z3 finds with its usual random seed, and not with another.
//!
//! A seed changes the order of Z3's search much as an unrelated edit does. So a proof that depends
//! on the seed is one that a user would see come and go.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vera_ide::{Host, ObligationKind, Options, Status};
use vera_smt::{Prover, Z3Backend};

use crate::Mismatch;
use crate::corpus::{self, Error};

/// Which programs to verify, and how often.
#[derive(clap::Args)]
pub struct Seeds {
    /// Folders or files [default: test-data]
    pub paths: Vec<PathBuf>,
    /// How many seeds to try beside the usual one
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub seeds: u32,
    /// The solver's budget for one goal
    #[arg(long, value_name = "N", default_value_t = Options::DEFAULT_TIMEOUT_MS)]
    pub timeout_ms: NonZeroU64,
}

/// What the other seeds did to the proofs of the usual one.
pub struct Survival {
    /// How many obligations the usual seed proves.
    pub proved: usize,
    /// One for each of them and each seed that does not.
    pub lost: Vec<Mismatch>,
}

/// An obligation, by its place in the report of a program.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Proof {
    program: PathBuf,
    position: usize,
    line: u32,
    kind: ObligationKind,
}

impl Seeds {
    /// Verifies every program once for each seed, with no cache.
    pub fn run(&self) -> Result<Survival, Error> {
        let usual = self.proofs(0)?;
        let mut lost = Vec::new();
        for seed in 1..=self.seeds {
            for Proof { program, line, kind, .. } in usual.difference(&self.proofs(seed)?) {
                let message = format!("seed {seed} does not prove the {}", kind.as_str());
                lost.push(Mismatch::new(program, *line, &message));
            }
        }
        lost.sort();
        Ok(Survival { proved: usual.len(), lost })
    }

    fn proofs(&self, seed: u32) -> Result<BTreeSet<Proof>, Error> {
        let mut options = Options::default();
        options.timeout_ms = self.timeout_ms;
        let backend = Z3Backend::new(options.jobs).with_seed(seed);
        let prover = Prover::with_backend(backend).with_native_lanes();
        let host = Host::with_prover(options, Arc::new(prover));
        let paths = if self.paths.is_empty() { &[crate::test_data()] } else { &self.paths[..] };
        let mut proofs = BTreeSet::new();
        for path in paths {
            for program in corpus::programs(path, &host)? {
                proofs.extend(proofs_in(&host, &program)?);
            }
        }
        Ok(proofs)
    }
}

fn proofs_in(host: &Host, program: &Path) -> Result<Vec<Proof>, Error> {
    let report = host.snapshot().verify(program)?;
    let obligations = report.verification.iter().flat_map(|found| &found.obligations);
    let proved = obligations.enumerate().filter(|(_, it)| it.status == Status::Verified);
    let proofs = proved.map(|(position, obligation)| Proof {
        program: program.to_owned(),
        position,
        line: obligation.location.start.line,
        kind: obligation.kind,
    });
    Ok(proofs.collect())
}
