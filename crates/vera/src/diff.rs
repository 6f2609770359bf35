//! `vera diff`: proves that a new version keeps every promise of the old one.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use vera_ide::Host;
use vera_report::{DiffFindings, DiffJson, Findings, Versions, counted, json};

use crate::flags::{RootArg, SolverSettings};
use crate::formats::{self, FormatArgs, ReportFormat, concise, github, sarif};
use crate::output::Output;
use crate::{program, search, text};

#[derive(Args)]
#[command(
    override_usage = "vera diff [OPTIONS] <OLD> <NEW>\n       vera diff [OPTIONS] --base <REV> [PATH]"
)]
pub(crate) struct DiffArgs {
    /// The old and the new file or folder. With --base, the one to compare [default: .]
    #[arg(value_name = "PATH", num_args = 0..=2)]
    paths: Vec<PathBuf>,
    /// Take the old version from this Git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    root: RootArg,
    #[command(flatten)]
    format: FormatArgs,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
}

pub(crate) fn run(args: &DiffArgs, output: &mut Output) -> io::Result<bool> {
    let format = args.format.chosen();
    let versions = match versions(args) {
        Ok(versions) => versions,
        Err(why) => return formats::refusal(format, output, "", &why).map(|()| false),
    };
    search::warn_of_left_out(output, &versions.left_out)?;
    let mut options = args.solver.options();
    options.spare_workers = false;
    options.root = args.root.folder.clone();
    options.folders = versions.folders;
    let mut host = ManuallyDrop::new(Host::new(options));
    host.apply(versions.earlier_texts);
    let broken = host.snapshot().diff(&versions.files).map_err(io::Error::other)?;
    program::require_solver()?;
    program::warn_of_cache_and_changes(&host, output)?;

    let diff = DiffFindings::new(broken, versions.files.len(), &Path::new(".").canonicalize()?);
    let (is_ok, files) = (diff.is_ok(), counted(diff.files, "file"));
    if format == ReportFormat::Json {
        json::write(&mut output.out, &DiffJson::new(&diff))?;
        return Ok(is_ok);
    }
    let left_out = versions.left_out;
    let findings = Findings {
        files: diff.into_errors(),
        left_out,
        is_single: false,
        modules: None,
        stats: None,
    };
    match format {
        ReportFormat::Sarif => return sarif::findings(&mut output.out, &findings).map(|()| is_ok),
        ReportFormat::Github => github::annotations(&mut output.out, &findings)?,
        ReportFormat::Concise => concise::findings(&mut output.out, &findings)?,
        ReportFormat::Text | ReportFormat::Json => {
            let errors = findings.distinct(|_, _| true).map(|(file, error)| (&file.names, error));
            text::diagnostics_of_files(output, errors)?;
        }
    }
    match findings.files.len() {
        0 => writeln!(output.out, "OK: every promise is kept, in {files}")?,
        count => writeln!(output.out, "FAILED: {}, in {files}", counted(count, "broken promise"))?,
    }
    Ok(is_ok)
}

fn versions(args: &DiffArgs) -> Result<Versions, String> {
    let versions = match (&args.base, &args.paths[..]) {
        (Some(revision), []) => Versions::since(revision, Path::new(".")),
        (Some(revision), [path]) => Versions::since(revision, path),
        (Some(_), _) => return Err("--base takes one path, which names both versions".into()),
        (None, _) if args.root.folder.is_some() => {
            return Err(
                "two versions on disk have two roots; name those folders, and no --root".into()
            );
        }
        (None, [old, new]) => Versions::on_disk(old, new),
        (None, _) => return Err("name the old and the new version, or give --base REV".into()),
    };
    versions.map_err(|why| why.to_string())
}
