//! The flags and environment variables that several commands share.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use vera_ide::{CacheMode, CacheOptions, Options};

const TIMEOUT_VARIABLE: &str = "VERA_Z3_TIMEOUT_MS";

const RUN_TIMEOUT_MS: NonZeroU64 = NonZeroU64::new(2_000).unwrap();
const RUN_DEADLINE_MS: u64 = 60_000;
/// More workers than this only exhaust memory and process ids.
const MAX_JOBS: usize = 1024;

#[derive(Args)]
pub(crate) struct JsonFlag {
    /// Print one JSON document on stdout
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct RootArg {
    /// The project's root, where imports are sought last [default: found for each file]
    #[arg(long = "root", value_name = "DIR", value_parser = PathBufValueParser::new().try_map(folder))]
    pub(crate) folder: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct ImportsArg {
    /// Believe the contracts of imported modules without verifying them
    #[arg(long = "trust-imports")]
    pub(crate) are_trusted: bool,
}

#[derive(Args)]
pub(crate) struct CacheFolder {
    /// Where outcomes are kept [default: $VERA_CACHE_DIR, else the user's cache directory]
    #[arg(long, value_name = "DIR")]
    pub(crate) cache_dir: Option<PathBuf>,
}

/// The solver's budget and its cache, from flags or else from the environment.
#[derive(Default)]
pub(crate) struct SolverSettings {
    timeout_ms: Option<NonZeroU64>,
    cache: CacheOptions,
}

impl SolverSettings {
    /// Each argument is the value of a flag. The environment supplies those that are `None`.
    pub(crate) fn read(
        mut timeout_ms: Option<NonZeroU64>,
        cache_mode: Option<CacheMode>,
        cache_folder: Option<PathBuf>,
    ) -> Result<Self, String> {
        if timeout_ms.is_none()
            && let Some(value) = std::env::var_os(TIMEOUT_VARIABLE)
        {
            let parsed = milliseconds(&value.to_string_lossy());
            timeout_ms = Some(parsed.map_err(|why| format!("{TIMEOUT_VARIABLE}: {why}"))?);
        }
        let cache = CacheOptions::or_environment(cache_mode, cache_folder)
            .map_err(|why| format!("{}: {why}", CacheOptions::MODE_VARIABLE))?;
        Ok(Self { timeout_ms, cache })
    }

    /// The budget for one goal.
    pub(crate) fn timeout_ms(&self) -> NonZeroU64 {
        self.timeout_ms.unwrap_or(Options::DEFAULT_TIMEOUT_MS)
    }

    /// The options for the proofs that a run rests on. They get a small budget unless the user has set
    /// one, and so much time to spend it that the machine's speed decides nothing.
    pub(crate) fn options_for_a_run(&self) -> Options {
        let mut options = self.options();
        options.timeout_ms = self.timeout_ms.unwrap_or(RUN_TIMEOUT_MS);
        (options.min_deadline_ms, options.spare_workers) = (RUN_DEADLINE_MS, false);
        options
    }

    /// The default options, with these settings.
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.timeout_ms = self.timeout_ms();
        options.cache = self.cache.clone();
        options
    }
}

pub(crate) fn milliseconds(text: &str) -> Result<NonZeroU64, String> {
    let refusal = |_| format!("`{text}` is not a positive whole number of milliseconds");
    text.trim().parse().map_err(refusal)
}

fn folder(path: PathBuf) -> Result<PathBuf, String> {
    if path.is_dir() { Ok(path) } else { Err(format!("`{}` is not a folder", path.display())) }
}

pub(crate) fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.trim().parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.ok_or_else(|| format!("`{text}` is not a whole number from 1 to {MAX_JOBS}"))
}
