//! The settings that are fixed when a host is made.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use vera_smt::{Background, CacheOptions, Prover, Store, Z3Backend};

/// How a `Host` works. Start from the default, and set the fields that matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many problems are solved at once. By default, one for each core.
    pub jobs: NonZeroUsize,
    /// The solver's budget for one goal, in milliseconds.
    pub timeout_ms: NonZeroU64,
    /// How much processor time a goal may take to spend that budget, if that is more than `timeout_ms`.
    /// With a distant deadline, no answer depends on the speed of the machine. 0 by default.
    pub min_deadline_ms: u64,
    /// Whether to keep the counts for `Host::take_executions`. Off by default.
    pub count_executions: bool,
    /// Whether and where outcomes are kept on disk. Off by default.
    pub cache: CacheOptions,
    /// Whether more than `jobs` workers may run, so that long proofs which `Snapshot::analyze`
    /// left going hold up no other. On by default. A batch run is quicker without.
    pub spare_workers: bool,
    /// The root of every file's project, whatever its `module` line says, as `--root` gives it.
    /// By default each file's root is found.
    pub root: Option<PathBuf>,
    /// The folders that were named on the command line, or those of an editor's workspace. Each is
    /// the root for the files below it whose `module` line implies none.
    pub folders: Vec<PathBuf>,
    /// Whether to believe the contracts of imported modules without verifying them, as the
    /// reference does and `--trust-imports` asks. Off by default.
    pub trust_imports: bool,
    /// For this workspace's tests, and outside the stability promise: how much source is analysed in
    /// one short-lived database.
    #[doc(hidden)]
    pub max_batch_bytes: usize,
}

impl Options {
    /// The reference's default.
    pub const DEFAULT_TIMEOUT_MS: NonZeroU64 = NonZeroU64::new(10_000).unwrap();

    /// For this workspace's tools, and outside the stability promise.
    #[doc(hidden)]
    pub fn prover(&self) -> Prover {
        let spare = if self.spare_workers { Background::SPARE_WORKERS } else { 0 };
        let backend = Z3Backend::new(self.jobs).with_spare_workers(spare);
        Prover::with_backend(backend).with_native_lanes().with_store(Store::new(self.cache.clone()))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            jobs: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            timeout_ms: Self::DEFAULT_TIMEOUT_MS,
            min_deadline_ms: 0,
            count_executions: false,
            cache: CacheOptions::default(),
            spare_workers: true,
            root: None,
            folders: Vec::new(),
            trust_imports: false,
            max_batch_bytes: 64 << 10,
        }
    }
}
