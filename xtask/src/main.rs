//! `cargo xtask`.

use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use vera_ide::Options;
use xtask::bench::Bench;
use xtask::soundness::Campaign;

// As in `vera`, so that timings carry over.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Subcommand {
    /// Time the command line and the language server, beside the reference's
    Bench(Bench),
    /// Run every program in a folder through one database, cold, warm and in every cache mode
    Corpus {
        /// A folder or one file [default: test-data]
        dir: Option<PathBuf>,
        /// How many functions to verify at once
        #[arg(long, value_name = "N")]
        jobs: Option<NonZeroUsize>,
        /// The solver's budget for one goal
        #[arg(long, value_name = "N", default_value_t = Options::DEFAULT_TIMEOUT_MS)]
        timeout_ms: NonZeroU64,
        /// Leave out the runs with a cache on disk
        #[arg(long)]
        quick: bool,
    },
    /// Package vera with Z3, as an archive and as a wheel
    Dist(xtask::dist::Dist),
    /// Edit projects at random, and check that each warm answer equals a cold one
    Edits(xtask::edits::Campaign),
    /// Time each command on programs of two sizes, for each way in which a program can grow
    Growth(xtask::growth::Growth),
    /// Verify programs under several of Z3's random seeds, and list the proofs that depend on one
    Seeds(xtask::seeds::Seeds),
    /// Generate programs, and check that nothing proved of them fails when they are run
    Soundness(Campaign),
    /// Put faults into the verifier, and list those that no annotated program notices
    MutateVerifier(xtask::mutation::Selection),
    /// Damage SL-COMP problems, and search for a countermodel of each one that is still proved
    Mutants {
        /// A folder of .smt2 files, or one file
        dir: PathBuf,
        /// How many mutants of each problem
        #[arg(long, value_name = "N", default_value_t = 4)]
        count: u64,
        /// The budget for one mutant
        #[arg(long, value_name = "N", default_value_t = 500)]
        timeout_ms: u64,
    },
}

fn main() -> ExitCode {
    match Subcommand::parse() {
        Subcommand::Bench(bench) => finish(bench.run()),
        Subcommand::Corpus { dir, jobs, timeout_ms, quick } => corpus(dir, jobs, timeout_ms, quick),
        Subcommand::Dist(dist) => finish(dist.run().map(|paths| {
            paths.iter().for_each(|path| println!("{}", path.display()));
        })),
        Subcommand::Edits(campaign) => {
            finish(campaign.run().map(|tally| _ = write!(std::io::stdout(), "{tally}")))
        }
        Subcommand::Growth(growth) => finish(growth.run()),
        Subcommand::Mutants { dir, count, timeout_ms } => mutants(&dir, count, timeout_ms),
        Subcommand::MutateVerifier(selection) => finish(selection.run()),
        Subcommand::Seeds(selection) => seeds(&selection),
        Subcommand::Soundness(campaign) => {
            let tally = campaign.run(|finding| _ = write!(std::io::stdout(), "{finding}"));
            _ = write!(std::io::stdout(), "{tally}");
            if tally.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
    }
}

fn finish(result: Result<(), impl std::fmt::Display>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn mutants(dir: &Path, count: u64, timeout_ms: u64) -> ExitCode {
    match xtask::mutants::run(dir, count, timeout_ms) {
        Ok(audit) => {
            _ = write!(std::io::stdout(), "{audit}");
            if audit.contradictions.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn seeds(selection: &xtask::seeds::Seeds) -> ExitCode {
    let survival = match selection.run() {
        Ok(survival) => survival,
        Err(error) => return finish(Err(error)),
    };
    let mut out = std::io::stdout();
    for loss in &survival.lost {
        _ = writeln!(out, "{loss}");
    }
    _ = writeln!(out, "proved: {}\nlost: {}", survival.proved, survival.lost.len());
    if survival.lost.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn corpus(
    dir: Option<PathBuf>,
    jobs: Option<NonZeroUsize>,
    timeout_ms: NonZeroU64,
    quick: bool,
) -> ExitCode {
    let mut options = Options::default();
    options.jobs = jobs.unwrap_or(options.jobs);
    options.timeout_ms = timeout_ms;
    let run = if quick { xtask::corpus::run } else { xtask::corpus::run_in_every_mode };
    match run(&dir.unwrap_or_else(xtask::test_data), options) {
        Ok(summary) => {
            _ = write!(std::io::stdout(), "{summary}");
            if summary.mismatches.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
