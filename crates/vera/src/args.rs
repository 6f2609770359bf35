//! Reads the command line as the reference does: flags stand anywhere after the command, the first
//! other word is the file, and words that mean nothing are ignored. Unlike the reference, some
//! commands take further paths.

use std::ffi::{OsStr, OsString};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use vera_ide::{CacheMode, CacheOptions};

const TIMEOUT_VARIABLE: &str = "VERA_Z3_TIMEOUT_MS";

/// More workers than this only exhaust memory and process ids.
const MAX_JOBS: usize = 1024;

/// Commands of the reference that this program lacks.
const ABSENT_COMMANDS: &[&str] = &["compile", "serve"];

/// Flags that are an error on any command but their own.
const EXCLUSIVE_FLAGS: &[(&str, &str)] = &[
    ("timeout-ms", "verify"),
    ("cache", "verify"),
    ("cache-dir", "verify"),
    ("reconcile", "verify"),
    ("no-reconcile", "verify"),
    ("strict", "verify"),
    ("profile", "verify"),
    ("dump-smt2", "verify"),
    ("distrust", "test"),
    ("seed", "test"),
];

/// Flags that are never taken for the file, and how many values follow each.
const FOREIGN_FLAGS: &[(&str, usize)] = &[
    ("check", 0),
    ("explain-slots", 0),
    ("fn", 1),
    ("json", 0),
    ("quiet", 0),
    ("stats", 0),
    ("trials", 1),
    ("verbose", 0),
    ("wat", 0),
    ("write", 0),
];

/// Type-checks Vera programs and proves their contracts
#[derive(Parser)]
#[command(name = "vera", args_override_self = true, disable_help_subcommand = true)]
struct Cli {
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
    /// Print the version of the language (also -V, --version)
    Version,
}

#[derive(Args)]
pub(crate) struct Format {
    /// Print one JSON document on stdout
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct ProgramArgs {
    /// Programs or folders of them, or - for stdin
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    json: Format,
    /// text, json, github or sarif [default: text]
    #[arg(long, conflicts_with = "json", value_parser = report_format)]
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
    #[arg(long, value_name = "N", value_parser = milliseconds)]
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
    /// Fail on any check that is left to run time
    #[arg(long)]
    pub(crate) strict: bool,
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

pub(crate) struct Invocation {
    pub(crate) command: Command,
    /// Words that have no effect, for the user to be told.
    pub(crate) ignored: Vec<OsString>,
}

/// Why nothing is run. A request for help has no message.
pub(crate) struct Misuse {
    pub(crate) message: Option<String>,
    pub(crate) usage: Option<String>,
}

pub(crate) fn wants_json(words: &[OsString]) -> bool {
    let flags = words.split(|word| word == "--").next().unwrap_or_default();
    flags.iter().any(|word| word == "--json" || word == "--format=json")
        || flags.windows(2).any(|pair| pair == ["--format", "json"])
}

/// `words` are the arguments after the program's name.
pub(crate) fn parse(words: &[OsString]) -> Result<Invocation, Misuse> {
    let cli = Cli::command();
    let Some((name, rest)) = words.split_first() else { return Err(Misuse::help(cli, None)) };
    match name.to_str().unwrap_or_default() {
        "version" | "-V" | "--version" => {
            return Ok(Invocation { command: Command::Version, ignored: Vec::new() });
        }
        "help" | "-h" | "--help" => return Err(Misuse::help(cli, None)),
        name if ABSENT_COMMANDS.contains(&name) => {
            return Err(Misuse::new(format!(
                "this implementation has no `vera {name}`; \
                 the reference compiler (`pip install veralang`) has it"
            )));
        }
        _ => {}
    }
    let Some(subcommand) = cli.find_subcommand(name) else {
        return Err(Misuse::help(cli, Some(format!("unknown command: {}", name.display()))));
    };

    let Sorted { flags, file, ignored } = sort(subcommand, rest)?;
    let ordered = ["vera".into(), name.clone()].into_iter().chain(flags).chain(["--".into()]);
    let matches = cli.try_get_matches_from(ordered.chain(file));
    let mut command = matches.and_then(|matches| Cli::from_arg_matches(&matches))?.command;
    command.read_environment().map_err(Misuse::new)?;
    Ok(Invocation { command, ignored })
}

#[derive(Default)]
struct Sorted {
    flags: Vec<OsString>,
    file: Vec<OsString>,
    ignored: Vec<OsString>,
}

/// Keeps from clap the words that it would refuse and the reference does not.
fn sort(command: &clap::Command, words: &[OsString]) -> Result<Sorted, Misuse> {
    let takes_file = command.get_positionals().next().is_some();
    // The later words of `run` are those after `--`.
    let takes_many = command.get_name() != "run"
        && command.get_positionals().any(|it| matches!(it.get_action(), ArgAction::Append));
    let mut sorted = Sorted::default();
    let mut words = words.iter().cloned();
    let mut flags_ended = false;
    while let Some(mut word) = words.next() {
        let (name, has_value) = if flags_ended { ("", false) } else { long_flag(&word) };
        if !flags_ended && word == "--" {
            flags_ended = true;
        } else if !flags_ended && (word == "--help" || word == "-h") {
            sorted.flags.push(word);
        } else if let Some(flag) = command.get_arguments().find(|a| a.get_long() == Some(name)) {
            if flag.get_action().takes_values() && !has_value {
                let value = words.next().ok_or_else(|| format!("--{name}: a value is missing"));
                let value = value.map_err(Misuse::new)?;
                word.extend([OsStr::new("="), &value]);
            }
            sorted.flags.push(word);
        } else if let Some((_, owner)) = EXCLUSIVE_FLAGS.iter().find(|(flag, _)| *flag == name) {
            let used = command.get_name();
            return Err(Misuse::new(format!("--{name} is for `vera {owner}`, not `vera {used}`")));
        } else if let Some(&(_, values)) = FOREIGN_FLAGS.iter().find(|(flag, _)| *flag == name) {
            sorted.ignored.push(word);
            sorted.ignored.extend(words.by_ref().take(if has_value { 0 } else { values }));
        } else if takes_file && sorted.file.is_empty()
            || takes_many && name.is_empty()
            || flags_ended && command.get_name() == "run"
        {
            sorted.file.push(word);
        } else {
            sorted.ignored.push(word);
        }
    }
    Ok(sorted)
}

/// The name in `--name` or `--name=value`, and whether it has the value. Otherwise an empty name.
fn long_flag(word: &OsStr) -> (&str, bool) {
    let flag = word.to_str().and_then(|word| word.strip_prefix("--")).unwrap_or_default();
    flag.split_once('=').map_or((flag, false), |(name, _)| (name, true))
}

pub(crate) fn milliseconds(text: &str) -> Result<NonZeroU64, String> {
    let refusal = |_| format!("`{text}` is not a positive whole number of milliseconds");
    text.trim().parse().map_err(refusal)
}

fn report_format(text: &str) -> Result<ReportFormat, String> {
    let refusal = |_| format!("`{text}` is not one of text, json, github and sarif");
    ReportFormat::from_str(text, false).map_err(refusal)
}

pub(crate) fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.trim().parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.ok_or_else(|| format!("`{text}` is not a whole number from 1 to {MAX_JOBS}"))
}

impl Misuse {
    pub(crate) fn new(message: String) -> Self {
        Self { message: Some(message), usage: None }
    }

    fn help(mut cli: clap::Command, message: Option<String>) -> Self {
        Self { message, usage: Some(cli.render_help().to_string()) }
    }
}

impl From<clap::Error> for Misuse {
    fn from(error: clap::Error) -> Self {
        let context = |kind| error.get(kind).map(ToString::to_string);
        match (error.kind(), std::error::Error::source(&error)) {
            (ErrorKind::DisplayHelp, _) => Self { message: None, usage: Some(error.to_string()) },
            (ErrorKind::MissingRequiredArgument, _) => Self {
                message: Some(match context(ContextKind::InvalidArg).as_deref() {
                    Some("<ACTION>") => "say `stats` or `clear`".to_owned(),
                    _ => "no file was given".to_owned(),
                }),
                usage: context(ContextKind::Usage).map(|usage| usage + "\n"),
            },
            (ErrorKind::ValueValidation, Some(why)) => {
                let flag = context(ContextKind::InvalidArg).unwrap_or_default();
                Self::new(format!("{}: {why}", flag.split(' ').next().unwrap_or_default()))
            }
            _ => {
                let text = error.to_string();
                let first_line = text.lines().next().unwrap_or_default();
                Self::new(first_line.trim_start_matches("error: ").to_owned())
            }
        }
    }
}
