//! `vera entail`: separation-logic entailments, from the command line or from a file.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use clap::Args;
use vera_ide::{Change, EntailMode, EntailSyntax, Entailment, Host, Options, Verdict};
use vera_report::{EntailJson, FileNames, json};

use crate::output::Output;
use crate::snippet::visible;
use crate::{program, refusal, text};

/// Stands for the file in the messages about a query.
const QUERY_NAME: &str = "<query>";

#[derive(Args)]
pub(crate) struct EntailArgs {
    /// An entailment such as 'x |-> y * list(y) |- list(x)', a .sl file, or an SL-COMP file
    #[arg(value_name = "QUERY_OR_FILE")]
    input: PathBuf,
    /// Let the left side have cells to spare
    #[arg(long, conflicts_with = "frame")]
    affine: bool,
    /// Infer what the left side has to spare
    #[arg(long)]
    frame: bool,
    /// Print the proof of what is valid
    #[arg(long)]
    proof: bool,
    /// Print only countermodels, as Graphviz pictures
    #[arg(long, conflicts_with_all = ["json", "proof"])]
    dot: bool,
    /// Print one JSON document on stdout
    #[arg(long)]
    json: bool,
    /// The budget for one entailment
    #[arg(long, value_name = "N", value_parser = crate::flags::milliseconds, default_value = "10000")]
    timeout_ms: NonZeroU64,
}

/// Succeeds if the input is well formed and, unless it is a script, every entailment is valid.
pub(crate) fn run(args: &EntailArgs, output: &mut Output) -> io::Result<bool> {
    let syntax = syntax(&args.input);
    let mode = if args.affine {
        EntailMode::Affine
    } else if args.frame {
        EntailMode::Frame
    } else {
        EntailMode::Exact
    };
    if syntax == EntailSyntax::SmtLib && mode != EntailMode::Exact {
        let message = "--affine and --frame do not apply to an SL-COMP file";
        refusal::failure(output, args.json, message)?;
        return Ok(false);
    }
    let mut options = Options::default();
    options.timeout_ms = args.timeout_ms;
    let mut host = Host::new(options);
    let mut path = args.input.as_path();
    if syntax == EntailSyntax::Query {
        path = Path::new(QUERY_NAME);
        let mut change = Change::new();
        change.set_text(path, args.input.to_string_lossy());
        host.apply(change);
    }
    let snapshot = host.snapshot();
    let names = FileNames::new(path, path, snapshot.normalize(path).map_err(io::Error::other)?);
    let found = snapshot.entail(path, syntax, mode).map_err(io::Error::other)?;
    program::require_solver()?;
    program::warn_of_cache_and_changes(&host, output)?;
    if !found.report.is_ok() {
        refusal::invalid_input(output, args.json, &names, &found.report)?;
        return Ok(false);
    }
    let report = EntailJson::new(&names, &found.results, syntax, args.proof);
    if args.json {
        json::write(&mut output.out, &report)?;
    } else {
        found.results.iter().try_for_each(|result| print(result, syntax, args, output))?;
    }
    Ok(report.ok)
}

/// Decides whether the argument is a query or names a file, and which kind of file.
fn syntax(input: &Path) -> EntailSyntax {
    if input.to_string_lossy().contains("|-") && !input.is_file() {
        return EntailSyntax::Query;
    }
    let extension = input.extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "sl" {
        EntailSyntax::Claims
    } else if extension == "smt2" || input.exists() || input.is_symlink() {
        EntailSyntax::SmtLib
    } else {
        EntailSyntax::Query
    }
}

fn print(
    result: &Entailment,
    syntax: EntailSyntax,
    args: &EntailArgs,
    output: &mut Output,
) -> io::Result<()> {
    let verdict = &result.verdict;
    if args.dot {
        return match verdict {
            Verdict::Invalid(model) => write!(output.out, "{}", model.to_dot()),
            Verdict::Valid(_) | Verdict::Unknown(_) => text::note(
                output,
                &format!("{} is {}: no picture", label(result), verdict.as_str()),
            ),
        };
    }
    let mut evidence = Vec::from_iter(result.frame.iter().map(|frame| format!("frame: {frame}")));
    match verdict {
        Verdict::Valid(proof) if args.proof => {
            evidence.extend(proof.to_string().lines().map(String::from))
        }
        Verdict::Valid(_) => {}
        Verdict::Invalid(model) => {
            evidence.push(format!("heap:  {}", model.heap_text()));
            if !model.variables.is_empty() {
                evidence.push(format!("where: {}", model.variables_text()));
            }
        }
        Verdict::Unknown(reason) => evidence.push(reason.to_string()),
    }
    let out = &mut output.out;
    let indented = |out: &mut dyn Write, prefix: &str| {
        evidence.iter().try_for_each(|line| writeln!(out, "{prefix}{}", visible(line)))
    };
    match syntax {
        // The last line is the answer, so evidence goes before it, as comments.
        EntailSyntax::SmtLib => {
            if args.proof {
                indented(out, "; ")?;
            }
            return writeln!(out, "{}", verdict.satisfiability());
        }
        EntailSyntax::Query => writeln!(out, "{}", verdict.as_str())?,
        EntailSyntax::Claims => writeln!(out, "{}: {}", label(result), verdict.as_str())?,
    }
    indented(out, "  ")
}

fn label(result: &Entailment) -> String {
    let noun = if result.is_lemma { "lemma" } else { "check" };
    match &result.name {
        Some(name) => format!("{noun} {name}"),
        None => format!("{noun} on line {}", result.location.start.line),
    }
}
