//! The flags of `vera check` and `vera verify`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use vera_ide::CacheMode;

use super::policy::PolicyArgs;
use crate::flags::{CacheFolder, ImportsArg, RootArg, SolverSettings, jobs, milliseconds};
use crate::formats::{FormatArgs, ReportFormat};

/// One of the two commands, with its flags.
#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    Check(&'a CheckArgs),
    Verify(&'a VerifyArgs),
}

impl<'a> Task<'a> {
    /// The flags that both commands have.
    pub(super) fn program(self) -> &'a ProgramArgs {
        match self {
            Self::Check(args) => &args.program,
            Self::Verify(args) => &args.program,
        }
    }

    pub(super) fn verify_args(self) -> Option<&'a VerifyArgs> {
        match self {
            Self::Check(_) => None,
            Self::Verify(args) => Some(args),
        }
    }

    /// Whether the report is the short form of JSON. One file keeps the reference's shape.
    pub(super) fn is_short(self, is_single: bool) -> bool {
        let (args, verifies) = (self.program(), self.verify_args().is_some());
        verifies && args.report_format() == ReportFormat::Json && args.quiet && !is_single
    }

    /// The value of `--fn`.
    pub(super) fn function(self) -> Option<&'a str> {
        self.verify_args()?.function.as_deref()
    }
}

#[derive(Args)]
pub(crate) struct ProgramArgs {
    /// Programs or folders of them, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) root: RootArg,
    #[command(flatten)]
    format: FormatArgs,
    /// Report again whenever a source changes
    #[arg(long)]
    pub(crate) watch: bool,
    /// Take every Nth file, from the Ith
    #[arg(long, value_name = "I/N")]
    pub(crate) shard: Option<Shard>,
    /// Print only errors and warnings, and in the JSON of several files only the totals too
    #[arg(long)]
    pub(crate) quiet: bool,
    /// How many functions to work on at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = jobs)]
    pub(crate) jobs: Option<NonZeroUsize>,
}

impl ProgramArgs {
    pub(crate) fn report_format(&self) -> ReportFormat {
        self.format.chosen()
    }
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    pub(crate) program: ProgramArgs,
    /// Show which parameter or binding each slot means
    #[arg(long)]
    pub(crate) explain_slots: bool,
}

#[derive(Args)]
pub(crate) struct VerifyArgs {
    #[command(flatten)]
    pub(crate) program: ProgramArgs,
    /// Prove only this function and its helpers
    #[arg(long = "fn", value_name = "NAME")]
    pub(crate) function: Option<String>,
    /// The solver's budget for one goal [default: $VERA_Z3_TIMEOUT_MS, else 10000]
    #[arg(long, value_name = "N", value_parser = milliseconds, allow_negative_numbers = true)]
    timeout_ms: Option<NonZeroU64>,
    /// use, verify, refresh or off [default: $VERA_CACHE, else use]
    #[arg(long = "cache", value_name = "MODE")]
    cache_mode: Option<CacheMode>,
    #[command(flatten)]
    cache_folder: CacheFolder,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
    /// Report what was solved and what was replayed
    #[arg(long)]
    pub(crate) stats: bool,
    #[command(flatten)]
    pub(crate) imports: ImportsArg,
    #[command(flatten)]
    pub(crate) policy: PolicyArgs,
    /// List each function with its tier and time
    #[arg(long)]
    pub(crate) verbose: bool,
    /// List the obligations that cost the solver most
    #[arg(long)]
    pub(crate) profile: bool,
    /// Write each obligation's query there as an SMT-LIB script
    #[arg(long, value_name = "DIR")]
    pub(crate) dump_smt2: Option<PathBuf>,
    /// Accepted for compatibility: there is no compiled module to reconcile
    #[arg(long, conflicts_with = "no_reconcile")]
    reconcile: bool,
    /// Leave `reconciliation` out of the JSON report
    #[arg(long)]
    pub(crate) no_reconcile: bool,
}

impl VerifyArgs {
    /// Fills in [`VerifyArgs::solver`].
    pub(crate) fn read_environment(&mut self) -> Result<(), String> {
        let cache_folder = self.cache_folder.cache_dir.clone();
        self.solver = SolverSettings::read(self.timeout_ms, self.cache_mode, cache_folder)?;
        Ok(())
    }
}

/// Every `count`th file, from the `index`th.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    pub(super) index: NonZeroUsize,
    pub(super) count: NonZeroUsize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        });
        let shard = shard.filter(|shard| shard.index <= shard.count);
        shard.ok_or_else(|| format!("`{text}` is not I/N, with I from 1 to N"))
    }
}
