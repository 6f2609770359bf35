//! The list of commands, and the reading of a command line.
//!
//! Each command's flags are declared beside its code, and those that several share in `flags`.

mod misuse;

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

pub(crate) use self::misuse::Misuse;
use crate::analyze::{CheckArgs, VerifyArgs};
use crate::flags::{JsonFlag, SolverSettings};
use crate::formats::ReportFormat;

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
    /// Check a program and run one of its functions
    Run(crate::run::RunArgs),
    /// Answer HTTP requests with a program's `handle` function
    Serve(crate::serve::ServeArgs),
    /// Write a program as plain Vera, without what serves only its proofs
    Erase(crate::erase::EraseArgs),
    /// Verify and erase a program, and have the reference compile it to WebAssembly
    Compile(crate::compile::CompileArgs),
    /// Prove that a new version keeps every promise of the old one
    Diff(crate::diff::DiffArgs),
    /// Print or make the fixes that remove errors
    Fix(crate::fix::FixArgs),
    /// Find the contracts of helpers with which a program is proved
    Infer(crate::infer::InferArgs),
    /// Decide entailments in separation logic
    Entail(crate::entail::EntailArgs),
    /// Show what a function's proof depends on, and what an edit to it re-verifies
    Why(crate::why::WhyArgs),
    /// Verify a program and run what is not proved on generated inputs
    Test(crate::testing::TestArgs),
    /// Serve an editor or an agent over the Language Server Protocol, on stdin and stdout
    Lsp(crate::lsp::LspArgs),
    /// Serve an agent over the Model Context Protocol, on stdin and stdout
    Mcp(crate::mcp::McpArgs),
    /// Print, check or write the canonical form of programs
    Fmt(crate::syntax::FmtArgs),
    /// Print a program's concrete syntax tree
    Parse(crate::syntax::ParseArgs),
    /// Print a program's abstract syntax tree
    Ast(crate::syntax::AstArgs),
    /// Show or clear the cache of solver outcomes
    Cache(crate::cache::CacheArgs),
    /// List the built-in functions, and what the verifier knows of each
    Builtins(crate::listings::BuiltinsArgs),
    /// List the built-in effects and abilities
    Effects(JsonFlag),
    /// List the diagnostic codes
    Errors(JsonFlag),
    /// Explain a diagnostic code, with a failing and a mended example
    Explain(crate::explain::ExplainArgs),
    /// Print a script that completes commands and flags in a shell
    Completions(crate::completions::CompletionsArgs),
    /// Print the version of the language
    #[command(short_flag = 'V', long_flag = "version")]
    Version,
}

impl Command {
    /// The servers are left out: their other features work without one.
    pub(crate) fn needs_solver(&self) -> bool {
        match self {
            Self::Verify(_) | Self::Diff(_) | Self::Entail(_) | Self::Why(_) | Self::Test(_) => {
                true
            }
            Self::Erase(_) | Self::Compile(_) | Self::Infer(_) => true,
            Self::Fix(args) => args.add_requires,
            _ => false,
        }
    }

    /// Fills in what no flag has set.
    fn read_environment(&mut self) -> Result<(), String> {
        let settings = match self {
            Self::Verify(args) => return args.read_environment(),
            Self::Run(args) => return args.execution.read_environment(),
            Self::Serve(args) => return args.execution.read_environment(),
            Self::Erase(args) => &mut args.solver,
            Self::Compile(args) => &mut args.solver,
            Self::Why(args) => &mut args.solver,
            Self::Test(args) => &mut args.solver,
            Self::Lsp(args) => &mut args.solver,
            Self::Mcp(args) => &mut args.solver,
            Self::Diff(args) => &mut args.solver,
            Self::Infer(args) => &mut args.solver,
            Self::Fix(args) => &mut args.solver,
            _ => return Ok(()),
        };
        *settings = SolverSettings::read(None, None, None)?;
        Ok(())
    }
}

/// What a command line asks for.
pub(crate) enum Invocation {
    Command { name: String, command: Box<Command> },
    Help(String),
}

/// `words` start with the program's name.
pub(crate) fn parse(words: &[OsString]) -> Result<Invocation, Misuse> {
    let matches = match Cli::command().try_get_matches_from(words) {
        Ok(matches) => matches,
        Err(help) if help.kind() == ErrorKind::DisplayHelp => {
            return Ok(Invocation::Help(help.to_string()));
        }
        Err(error) => return Err(error.into()),
    };
    let Cli { mut command } = Cli::from_arg_matches(&matches)?;
    command.read_environment().map_err(Misuse::new)?;
    let name = matches.subcommand_name().unwrap_or_default().to_owned();
    Ok(Invocation::Command { name, command: Box::new(command) })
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
