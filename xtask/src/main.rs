//! `cargo xtask`.

use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use vera_ide::Options;
use xtask::soundness::Campaign;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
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
    /// Generate programs, and check that nothing proved of them fails when they are run
    Soundness(Campaign),
}

fn main() -> ExitCode {
    match Task::parse() {
        Task::Corpus { dir, jobs, timeout_ms, quick } => corpus(dir, jobs, timeout_ms, quick),
        Task::Soundness(campaign) => {
            let tally = campaign.run();
            _ = write!(std::io::stdout(), "{tally}");
            let passed = tally.false_proofs.is_empty() && tally.refused.is_empty();
            if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
    }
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
