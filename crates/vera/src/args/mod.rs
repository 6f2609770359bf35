//! The commands and their flags, and the reading of a command line.

mod misuse;
mod policy;

use std::ffi::OsString;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, Parser, Subcommand, ValueEnum};
use vera_ide::{CacheMode, CacheOptions};

pub(crate) use self::misuse::Misuse;
use self::policy::PolicyArgs;

const TIMEOUT_VARIABLE: &str = "VERA_Z3_TIMEOUT_MS";

/// More workers than this only exhaust memory and process ids.
const MAX_JOBS: usize = 1024;

/// Type-checks Vera programs and proves their contracts
#[derive(Parser)]
#[command(name = "vera", bin_name = "vera", args_override_self = true)]
#[command(after_help = "`vera help COMMAND` lists a command's flags, and `vera explain CODE` \
                        explains a diagnostic.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Parse and type-check a program
    #[command(visible_alias = "typecheck")]
    Check(CheckArgs),
    /// Check a program and prove its contracts
    Verify(VerifyArgs),
    /// Check a program and run one of its functions, with every contract checked
    Run(crate::run::RunArgs),
    /// Decide entailments in separation logic
    Entail(crate::entail::EntailArgs),
    /// Show what a function's proof depends on, and what an edit to it re-verifies
    Why(crate::why::WhyArgs),
    /// Verify a program and run what is not proved on generated inputs
    Test(crate::testing::TestArgs),
    /// Serve an editor or an agent over the Language Server Protocol, on stdin and stdout
    Lsp(LspArgs),
    /// Print, check or write the canonical form of programs
    Fmt(crate::syntax::FmtArgs),
    /// Print a program's concrete syntax tree
    Parse(crate::syntax::ParseArgs),
    /// Print a program's abstract syntax tree
    Ast(crate::syntax::AstArgs),
    /// Show or clear the cache of solver outcomes
    Cache(crate::cache::CacheArgs),
    /// List the built-in functions
    Builtins(Format),
    /// List the built-in effects and abilities
    Effects(Format),
    /// List the diagnostic codes
    Errors(Format),
    /// Explain a diagnostic code, with a failing and a mended example
    Explain(crate::explain::ExplainArgs),
    /// Print a script that completes commands and flags in a shell
    Completions(crate::completions::CompletionsArgs),
    /// Print the version of the language
    #[command(short_flag = 'V', long_flag = "version")]
    Version,
}

#[derive(Args)]
pub(crate) struct Format {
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
pub(crate) struct ProgramArgs {
    /// Programs or folders of them, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) root: RootArg,
    #[command(flatten)]
    json: Format,
    /// The form of the report [default: text]
    #[arg(long, conflicts_with = "json")]
    format: Option<ReportFormat>,
    /// Report again whenever a source changes
    #[arg(long)]
    pub(crate) watch: bool,
    /// Take every Nth file, from the Ith
    #[arg(long, value_name = "I/N")]
    pub(crate) shard: Option<crate::analyze::Shard>,
    /// Print only errors and warnings
    #[arg(long)]
    pub(crate) quiet: bool,
    /// How many functions to work on at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = jobs)]
    pub(crate) jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ReportFormat {
    Text,
    Json,
    Github,
    Sarif,
}

impl ProgramArgs {
    pub(crate) fn report_format(&self) -> ReportFormat {
        self.format.unwrap_or(if self.json.json { ReportFormat::Json } else { ReportFormat::Text })
    }
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    pub(crate) program: ProgramArgs,
    /// Show which parameter each slot means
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
    pub(crate) timeout_ms: Option<NonZeroU64>,
    /// use, verify, refresh or off [default: $VERA_CACHE, else use]
    #[arg(long = "cache", value_name = "MODE")]
    cache_mode: Option<CacheMode>,
    #[command(flatten)]
    cache_folder: CacheFolder,
    #[arg(skip)]
    pub(crate) cache: CacheOptions,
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

#[derive(Args)]
pub(crate) struct LspArgs {
    /// The solver's budget for one goal, from the environment.
    #[arg(skip)]
    pub(crate) timeout_ms: Option<NonZeroU64>,
    #[arg(skip)]
    pub(crate) cache: CacheOptions,
    /// Accepted because some clients pass it: there is no other transport
    #[arg(long)]
    stdio: bool,
}

#[derive(Args)]
pub(crate) struct CacheFolder {
    /// Where outcomes are kept [default: $VERA_CACHE_DIR, else the user's cache directory]
    #[arg(long, value_name = "DIR")]
    pub(crate) cache_dir: Option<PathBuf>,
}

impl Command {
    /// The language server is left out: its other features work without one.
    pub(crate) fn needs_solver(&self) -> bool {
        matches!(self, Self::Verify(_) | Self::Entail(_) | Self::Why(_) | Self::Test(_))
    }

    /// Fills in what no flag has set.
    fn read_environment(&mut self) -> Result<(), String> {
        let (timeout_ms, cache, mode, folder) = match self {
            Self::Verify(args) => (
                &mut args.timeout_ms,
                &mut args.cache,
                args.cache_mode,
                args.cache_folder.cache_dir.take(),
            ),
            Self::Why(args) => (&mut args.timeout_ms, &mut args.cache, None, None),
            Self::Test(args) => (&mut args.timeout_ms, &mut args.cache, None, None),
            Self::Lsp(args) => (&mut args.timeout_ms, &mut args.cache, None, None),
            _ => return Ok(()),
        };
        if let (None, Some(value)) = (*timeout_ms, std::env::var_os(TIMEOUT_VARIABLE)) {
            let parsed = milliseconds(&value.to_string_lossy());
            *timeout_ms = Some(parsed.map_err(|why| format!("{TIMEOUT_VARIABLE}: {why}"))?);
        }
        *cache = CacheOptions::or_environment(mode, folder)
            .map_err(|why| format!("{}: {why}", CacheOptions::MODE_VARIABLE))?;
        Ok(())
    }
}

/// What a command line asks for.
pub(crate) enum Request {
    Command(Box<Command>),
    Help(String),
}

/// `words` start with the program's name.
pub(crate) fn parse(words: &[OsString]) -> Result<Request, Misuse> {
    match Cli::try_parse_from(words) {
        Ok(Cli { mut command }) => {
            command.read_environment().map_err(Misuse::new)?;
            Ok(Request::Command(Box::new(command)))
        }
        Err(help) if help.kind() == ErrorKind::DisplayHelp => Ok(Request::Help(help.to_string())),
        Err(error) => Err(error.into()),
    }
}

/// The format in which a refusal is expected. Clap cannot tell, as it stops at the first mistake.
pub(crate) fn refusal_format(words: &[OsString]) -> ReportFormat {
    let flags = words.iter().take_while(|word| *word != "--");
    let mut format = ReportFormat::Text;
    let mut previous = "";
    for word in flags.map(|word| word.to_str().unwrap_or_default()) {
        let name = match (previous, word) {
            (_, "--json") => "json",
            ("--format", name) => name,
            _ => word.strip_prefix("--format=").unwrap_or_default(),
        };
        format = ReportFormat::from_str(name, false).unwrap_or(format);
        previous = word;
    }
    format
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
