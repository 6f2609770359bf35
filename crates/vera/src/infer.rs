//! `vera infer`: writes the contracts of helpers, and prints them as a diff or saves them.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use vera_ide::{Host, Inference, Interrupter, Snapshot};
use vera_report::{FileNames, InferenceJson, ReportJson, counted};

use crate::fix::write_diff;
use crate::flags::{JsonFlag, RootArg, SolverSettings};
use crate::output::Output;
use crate::replace::replace;
use crate::snippet::visible;
use crate::{program, refusal, search, text};

#[derive(Args)]
pub(crate) struct InferArgs {
    /// A program, or a folder of them
    path: PathBuf,
    /// Give clauses only to this function, and to those that it calls
    #[arg(long = "fn", value_name = "NAME")]
    function: Option<String>,
    /// Rewrite the file, in place of printing a diff
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    root: RootArg,
    #[command(flatten)]
    format: JsonFlag,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
}

/// Succeeds if, with what was inferred, everything but overflow is proved.
pub(crate) fn run(args: &InferArgs, output: &mut Output) -> io::Result<bool> {
    let (as_json, is_folder) = (args.format.json, args.path.is_dir());
    if is_folder && args.function.is_some() {
        return refusal::failure(output, as_json, "--fn goes with a file, and not with a folder")
            .map(|()| false);
    }
    let Some(files) = search::all_programs(std::slice::from_ref(&args.path), as_json, output)?
    else {
        return Ok(false);
    };
    let mut options = args.solver.options();
    (options.root, options.spare_workers) = (args.root.folder.clone(), false);
    options.folders.extend(is_folder.then(|| args.path.clone()));
    let host = ManuallyDrop::new(Host::new(options));

    let mut reports = Vec::new();
    for file in &files {
        reports.push(infer_file(args, &host.snapshot(), file, output)?);
    }
    let is_ok = reports.iter().all(|report| report["ok"] == true);
    if as_json {
        let report = if is_folder {
            json!({ "ok": is_ok, "files": reports })
        } else {
            reports.swap_remove(0)
        };
        vera_report::json::write(&mut output.out, &report)?;
    }
    Ok(is_ok)
}

/// Gives its report in JSON, and unless that is asked for prints one for people.
fn infer_file(
    args: &InferArgs,
    snapshot: &Snapshot,
    file: &Path,
    output: &mut Output,
) -> io::Result<Value> {
    let as_json = args.format.json;
    let names = FileNames::new(file, file, snapshot.normalize(file).map_err(io::Error::other)?);
    let inferred = snapshot
        .infer(file, args.function.as_deref(), &Interrupter::default())
        .map_err(io::Error::other)?;
    program::require_solver()?;
    let inference = match inferred {
        Ok(inference) => inference,
        Err(report) => {
            text::diagnostics(output, &names, report.errors().filter(|_| !as_json))?;
            return Ok(json!(ReportJson::errors_only(&names, &report)));
        }
    };

    let source = snapshot.source(file).map_err(io::Error::other)?;
    let (old, name) = (source.as_ref().map_or("", |it| it.text()), visible(&names.argument));
    let writes = args.write && !inference.clauses.is_empty();
    if writes && let Err(cause) = replace(file, old, &inference.text) {
        let message = format!("cannot write {name}: {cause}");
        if !as_json {
            text::failure(output, &message)?;
        }
        return Ok(json!(ReportJson::unreadable(&names.argument, &message)));
    }
    if !as_json {
        if !args.write {
            write_diff(output, &name, old, &inference.text)?;
            output.out.flush()?;
        }
        summary(output, &name, &inference, args.write)?;
    }
    Ok(json!(InferenceJson::new(&names.argument, old, &inference, writes)))
}

fn summary(
    output: &mut Output,
    name: &str,
    Inference { clauses, open, .. }: &Inference,
    is_written: bool,
) -> io::Result<()> {
    for obligation in open {
        let (start, kind) = (obligation.location.start, obligation.kind.as_str());
        writeln!(
            output.err,
            "{name}:{}:{}: not proved: {kind} `{}`",
            start.line,
            start.column,
            visible(&obligation.description)
        )?;
    }
    let (verb, clauses) =
        (if is_written { "Wrote" } else { "--write would add" }, counted(clauses.len(), "clause"));
    let left = if open.is_empty() {
        "nothing but overflow".to_owned()
    } else {
        counted(open.len(), "obligation")
    };
    writeln!(output.err, "{verb} {clauses} in {name}, leaving {left} unproved")?;
    output.flush()
}
