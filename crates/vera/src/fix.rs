//! `vera fix`: makes the checked quick fixes, and prints them as a diff or writes them.

use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use vera_ide::{
    Cancelled, FileEdit, Fixed, Host, IgnoreFiles, Interrupter, Snapshot, files_in,
    is_unsafe_to_show,
};
use vera_report::{FileFindings, FileNames, Findings, counted};

use crate::flags::{RootArg, SolverSettings};
use crate::formats::concise;
use crate::output::Output;
use crate::replace::{check_replaceable, replace};
use crate::snippet::visible;
use crate::{program, search, text};

#[derive(Args)]
pub(crate) struct FixArgs {
    /// Programs or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    root: RootArg,
    /// Rewrite the files, in place of printing a diff
    #[arg(long)]
    write: bool,
    /// Also add each `requires` that a call, a division or a subtraction needs
    #[arg(long)]
    pub(crate) add_requires: bool,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
}

/// Succeeds if the files, once they are fixed, pass the checker.
pub(crate) fn run(args: &FixArgs, output: &mut Output) -> io::Result<bool> {
    let Some(files) = search::all_programs(&args.paths, false, output)? else { return Ok(false) };
    let mut options = args.solver.options();
    options.root = args.root.folder.clone();
    options.folders = args.paths.iter().filter(|path| path.is_dir()).cloned().collect();
    let folders = options.folders.clone();
    let host = ManuallyDrop::new(Host::new(options));
    let snapshot = host.snapshot();
    let plan = plan(&snapshot, &files, folders, args.add_requires).map_err(io::Error::other)?;
    if args.add_requires {
        program::require_solver()?;
    }

    let here = Path::new(".").canonicalize()?;
    let shown = |path: &Path| {
        visible(&path.strip_prefix(&here).unwrap_or(path).to_string_lossy()).into_owned()
    };
    for fix in &plan.fixed.applied {
        let (file, line) = (shown(&fix.error.file), fix.error.start.line);
        writeln!(output.err, "{file}:{line}: {}", visible(&fix.title))?;
    }
    let changes = || plan.fixed.edits.iter().zip(&plan.old_texts);
    if args.write {
        // A fix may span files, so none is written unless all can be.
        let failure = changes()
            .find_map(|(edit, old)| Some((edit, check_replaceable(&edit.path, old).err()?)));
        let failure = failure.or_else(|| {
            changes()
                .find_map(|(edit, old)| Some((edit, replace(&edit.path, old, &edit.text).err()?)))
        });
        if let Some((edit, cause)) = failure {
            text::failure(output, &format!("cannot write {}: {cause}", shown(&edit.path)))?;
            return Ok(false);
        }
    } else {
        for (edit, old) in changes() {
            write_diff(output, &shown(&edit.path), old, &edit.text)?;
        }
    }

    let errors = Vec::from_iter(plan.left.distinct(|_, it| it.is_error()));
    concise::findings(&mut output.err, &plan.left)?;
    let verb = if args.write { "Made" } else { "--write would make" };
    let (count, files) = (plan.fixed.applied.len(), counted(plan.fixed.edits.len(), "file"));
    let fixes = if count == 1 { "fix" } else { "fixes" };
    writeln!(
        output.err,
        "{verb} {count} {fixes} in {files}, leaving {}",
        counted(errors.len(), "error")
    )?;
    Ok(errors.is_empty())
}

struct Plan {
    fixed: Fixed,
    /// One for each of its edits.
    old_texts: Vec<String>,
    /// What the checker finds once they are made.
    left: Findings,
}

fn plan(
    snapshot: &Snapshot,
    files: &[PathBuf],
    mut folders: Vec<PathBuf>,
    may_add_requires: bool,
) -> Result<Plan, Cancelled> {
    let mut workspace = Vec::new();
    let mut paths = Vec::new();
    for file in files {
        let (path, root) = (snapshot.normalize(file)?, snapshot.project_root(file)?);
        // A stray file's own folder may be a home directory, so nothing below it is searched.
        if path.parent() != Some(&root) {
            folders.push(root);
        } else if !workspace.contains(&path) {
            workspace.extend(files_in(&root));
        }
        paths.push(path);
    }
    folders.sort();
    folders.dedup();
    workspace.extend(snapshot.search_sources(
        &folders,
        IgnoreFiles::Respected,
        &Interrupter::default(),
    )?);

    // Reading each now makes the fixes, and the test before writing, rest on one text.
    for file in workspace.iter().chain(&paths) {
        snapshot.source(file)?;
    }
    let mut speculation = snapshot.speculate()?;
    speculation.set_workspace(workspace);
    let fixed = speculation.fix_all(&paths, may_add_requires)?;
    let old_text = |edit: &FileEdit| {
        Ok(snapshot.source(&edit.path)?.map(|it| it.text().to_owned()).unwrap_or_default())
    };
    let old_texts = fixed.edits.iter().map(old_text).collect::<Result<_, Cancelled>>()?;

    let after = speculation.with_edits(&fixed.edits)?.for_run(&paths)?;
    let check = |(file, path): (&PathBuf, PathBuf)| {
        let report = after.check(&path)?;
        Ok(FileFindings { names: FileNames::new(file, file, path), report, slots: None })
    };
    let files = files.iter().zip(paths).map(check).collect::<Result<_, Cancelled>>()?;
    let left =
        Findings { files, left_out: Vec::new(), is_single: false, modules: None, stats: None };
    Ok(Plan { fixed, old_texts, left })
}

/// A terminal gets no control characters.
pub(crate) fn write_diff(output: &mut Output, name: &str, old: &str, new: &str) -> io::Result<()> {
    let mut text = vera_report::unified_diff(name, old, new);
    if io::stdout().is_terminal() {
        text.retain(|each| matches!(each, '\n' | '\t') || !is_unsafe_to_show(each));
    }
    output.out.write_all(text.as_bytes())
}
