//! `vera why`: a function's proof and its neighbours, as text, JSON or a picture.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use vera_ide::{Host, Location, Place, Snapshot, Why};
use vera_report::{FileNames, FunctionTier, WhyJson, json};

use crate::flags::{RootArg, SolverSettings};
use crate::output::Output;
use crate::snippet::visible;
use crate::{program, refusal, search};

#[derive(Args)]
pub(crate) struct WhyArgs {
    /// The program
    file: PathBuf,
    /// A function in it; a helper is `parent.helper`
    #[arg(value_name = "FN")]
    function: String,
    /// Where to look for files that import it [default: the project's root]
    #[arg(long, value_name = "DIR")]
    within: Option<PathBuf>,
    #[command(flatten)]
    root: RootArg,
    /// Print one JSON document on stdout
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[arg(long, value_enum, default_value_t = Layout::Text)]
    format: Layout,
    #[arg(skip)]
    pub(crate) solver: SolverSettings,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Layout {
    Text,
    Json,
    Mermaid,
    Dot,
}

pub(crate) fn run(args: &WhyArgs, output: &mut Output) -> io::Result<bool> {
    let layout = if args.json { Layout::Json } else { args.format };
    let mut options = args.solver.options();
    options.root = args.root.folder.clone();
    let mut host = Host::new(options);
    let path = args.file.as_path();
    let folder = match &args.within {
        Some(folder) => folder.clone(),
        None => host.snapshot().project_root(path).map_err(io::Error::other)?,
    };
    // The importers then have the roots that `vera verify` of that folder gives them.
    host.set_folders(std::slice::from_ref(&folder));
    let snapshot = host.snapshot();
    let entry = snapshot.normalize(path).map_err(io::Error::other)?;
    let others = possible_importers(&snapshot, &entry, &folder, output)?;
    let names = FileNames::new(path, path, entry);
    let why = snapshot.why(path, &args.function, &others).map_err(io::Error::other)?;
    program::require_solver()?;
    program::warn_of_cache_and_changes(&host, output)?;
    let why = match why {
        Ok(why) => why,
        Err(report) => {
            refusal::invalid_input(output, layout == Layout::Json, &names, &report)?;
            return Ok(false);
        }
    };
    let out = &mut output.out;
    match layout {
        Layout::Text => as_text(out, &names, &why)?,
        Layout::Json => json::write(out, &WhyJson::new(&names, &why))?,
        Layout::Mermaid => as_mermaid(out, &why)?,
        Layout::Dot => as_dot(out, &why)?,
    }
    Ok(true)
}

/// The programs in `folder`. Warns of those that the search leaves out.
fn possible_importers(
    snapshot: &Snapshot,
    entry: &Path,
    folder: &Path,
    output: &mut Output,
) -> io::Result<Vec<PathBuf>> {
    let mut found = search::programs(folder);
    // Neither the file itself nor what it imports can import it.
    let imports = snapshot.imports(entry).map_err(io::Error::other)?;
    let may_import = |file: PathBuf| file != entry && !imports.contains(&file);
    found.left_out.retain(|left_out| snapshot.normalize(&left_out.path).is_ok_and(may_import));
    search::warn_of_left_out(output, &found.left_out)?;
    Ok(found.files.into_iter().flatten().collect())
}

fn as_text(out: &mut impl Write, names: &FileNames, why: &Why) -> io::Result<()> {
    let at = |location: &Location| format!("{}:{}", names.file(location), location.start.line);
    let named = |place: &Place| format!("{} ({})", place.name, at(&place.location));
    if let Some(root) = why.functions.first() {
        writeln!(out, "{}: {}", visible(&named(&root.function)), FunctionTier::of(root).as_str())?;
    }
    let dependencies =
        why.dependencies.iter().map(|it| format!("{} {}", it.kind.as_str(), named(&it.on)));
    let assumptions = why.functions.iter().flat_map(|node| {
        node.assumptions
            .iter()
            .map(|it| format!("{} in {} ({})", it.source_line().trim(), node.function.name, at(it)))
    });
    let open = why.functions.iter().flat_map(|node| {
        node.open.iter().map(|it| {
            let (kind, status) = (it.kind.as_str(), it.status.as_str());
            format!(
                "{kind} `{}` in {} ({}): {status}",
                it.description,
                node.function.name,
                at(&it.location)
            )
        })
    });
    let sections: [(&str, Vec<String>); 5] = [
        ("Its proof reads", dependencies.collect()),
        ("It rests on these assumptions", assumptions.collect()),
        ("It rests on these unproved checks", open.collect()),
        ("An edit to its body re-verifies", why.body_edit.iter().map(named).collect()),
        ("An edit to its contract re-verifies", why.contract_edit.iter().map(named).collect()),
    ];
    for (heading, lines) in sections {
        writeln!(out, "\n{heading}:{}", if lines.is_empty() { " none" } else { "" })?;
        lines.iter().try_for_each(|line| writeln!(out, "  {}", visible(line)))?;
    }
    Ok(())
}

fn colour(tier: FunctionTier) -> &'static str {
    match tier {
        FunctionTier::Proved => "#b7e4c7",
        FunctionTier::Assumes => "#d0bfff",
        FunctionTier::RunTime => "#ffe8a1",
        FunctionTier::Violated => "#f5b5b5",
    }
}

// A function's name is letters, digits, `_` and `.`, so quotes are all that a picture needs.

fn as_mermaid(out: &mut impl Write, why: &Why) -> io::Result<()> {
    writeln!(out, "flowchart TD")?;
    for (index, node) in why.functions.iter().enumerate() {
        writeln!(
            out,
            "  f{index}[\"{}\"]:::{}",
            node.function.name,
            FunctionTier::of(node).as_str()
        )?;
        for &(used, definition) in &node.uses {
            writeln!(
                out,
                "  f{index} {} f{used}",
                if definition { "==>|definition|" } else { "-->" }
            )?;
        }
    }
    for tier in FunctionTier::ALL {
        writeln!(out, "  classDef {} fill:{}", tier.as_str(), colour(tier))?;
    }
    Ok(())
}

fn as_dot(out: &mut impl Write, why: &Why) -> io::Result<()> {
    writeln!(out, "digraph proof {{\n  node [shape=box, style=filled];")?;
    for (index, node) in why.functions.iter().enumerate() {
        let tier = FunctionTier::of(node);
        let (name, colour) = (tier.as_str(), colour(tier));
        writeln!(
            out,
            "  f{index} [label=\"{}\\n{name}\", fillcolor=\"{colour}\"];",
            node.function.name
        )?;
        for &(used, definition) in &node.uses {
            let style = if definition { " [style=bold, label=\"definition\"]" } else { "" };
            writeln!(out, "  f{index} -> f{used}{style};")?;
        }
    }
    writeln!(out, "}}")
}
