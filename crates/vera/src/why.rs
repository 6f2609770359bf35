//! `vera why`: a function's proof and its neighbours, as text, JSON or a picture.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use vera_ide::{CacheOptions, Host, Location, Options, Place, ProofNode, Snapshot, Status, Why};

use crate::args::RootArg;
use crate::names::Names;
use crate::output::Output;
use crate::snippet::visible;
use crate::{json, program, text, walk};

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
    pub(crate) timeout_ms: Option<std::num::NonZeroU64>,
    #[arg(skip)]
    pub(crate) cache: CacheOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Layout {
    Text,
    Json,
    Mermaid,
    Dot,
}

/// A function's own standing, with its name in the output and its colour.
#[derive(Clone, Copy)]
struct Tier(&'static str, &'static str);

const PROVED: Tier = Tier("proved", "#b7e4c7");
const ASSUMES: Tier = Tier("assumes", "#d0bfff");
const RUN_TIME: Tier = Tier("runtime", "#ffe8a1");
const VIOLATED: Tier = Tier("violated", "#f5b5b5");

fn tier(node: &ProofNode) -> Tier {
    match (&node.open[..], &node.assumptions[..]) {
        (open, _) if open.iter().any(|obligation| obligation.status == Status::Violated) => {
            VIOLATED
        }
        (_, [_, ..]) => ASSUMES,
        ([_, ..], []) => RUN_TIME,
        ([], []) => PROVED,
    }
}

pub(crate) fn run(args: &WhyArgs, output: &mut Output) -> io::Result<bool> {
    let layout = if args.json { Layout::Json } else { args.format };
    let mut options = Options::default();
    options.timeout_ms = args.timeout_ms.unwrap_or(options.timeout_ms);
    options.cache = args.cache.clone();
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
    let names = Names::new(path, path, entry);
    let why = snapshot.why(path, &args.function, &others).map_err(io::Error::other)?;
    program::require_solver()?;
    program::warn_of_trouble(&host, output)?;
    match (why, layout) {
        (Ok(why), Layout::Text) => as_text(&mut output.out, &names, &why)?,
        (Ok(why), Layout::Json) => json::write(&mut output.out, &as_json(&names, &why))?,
        (Ok(why), Layout::Mermaid) => as_mermaid(&mut output.out, &why)?,
        (Ok(why), Layout::Dot) => as_dot(&mut output.out, &why)?,
        (Err(report), Layout::Json) => {
            return json::check(&mut output.out, &names, &report, None).map(|()| false);
        }
        (Err(report), _) => {
            return text::diagnostics(output, &names, report.errors()).map(|()| false);
        }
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
    let mut found = walk::programs(folder);
    // Neither the file itself nor what it imports can import it.
    let imports = snapshot.imports(entry).map_err(io::Error::other)?;
    let may_import = |file: PathBuf| file != entry && !imports.contains(&file);
    found.left_out.retain(|left_out| snapshot.normalize(&left_out.path).is_ok_and(may_import));
    walk::tell(output, &found.left_out)?;
    Ok(found.files.into_iter().flatten().collect())
}

fn as_text(out: &mut impl Write, names: &Names, why: &Why) -> io::Result<()> {
    let at = |location: &Location| format!("{}:{}", names.file(location), location.start.line);
    let named = |place: &Place| format!("{} ({})", place.name, at(&place.location));
    for root in why.functions.iter().take(1) {
        writeln!(out, "{}: {}", visible(&named(&root.function)), tier(root).0)?;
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

fn as_json(names: &Names, why: &Why) -> Value {
    let at = |at: &Location| json!({"file": names.file(at), "line": at.start.line, "column": at.start.column});
    let place = |place: &Place| json!({"name": place.name, "location": at(&place.location)});
    let places = |places: &[Place]| Value::from_iter(places.iter().map(place));
    let dependencies = why.dependencies.iter().map(
        |it| json!({"kind": it.kind.as_str(), "name": it.on.name, "location": at(&it.on.location)}),
    );
    let functions = why.functions.iter().map(|node| {
        let open = node.open.iter().map(|it| {
            let (kind, status) = (it.kind.as_str(), it.status.as_str());
            json!({"kind": kind, "status": status, "description": it.description, "location": at(&it.location)})
        });
        let uses = node.uses.iter().map(|(index, definition)| json!({"index": index, "definition": definition}));
        json!({
            "name": node.function.name,
            "location": at(&node.function.location),
            "tier": tier(node).0,
            "unproved": Value::from_iter(open),
            "assumptions": Value::from_iter(node.assumptions.iter().map(at)),
            "uses": Value::from_iter(uses),
        })
    });
    json!({
        "ok": true,
        "file": names.argument,
        "dependencies": Value::from_iter(dependencies),
        "functions": Value::from_iter(functions),
        "body_edit": places(&why.body_edit),
        "contract_edit": places(&why.contract_edit),
    })
}

// A function's name is letters, digits, `_` and `.`, so quotes are all that a picture needs.

fn as_mermaid(out: &mut impl Write, why: &Why) -> io::Result<()> {
    writeln!(out, "flowchart TD")?;
    for (index, node) in why.functions.iter().enumerate() {
        writeln!(out, "  f{index}[\"{}\"]:::{}", node.function.name, tier(node).0)?;
        for &(used, definition) in &node.uses {
            writeln!(
                out,
                "  f{index} {} f{used}",
                if definition { "==>|definition|" } else { "-->" }
            )?;
        }
    }
    let tiers = [PROVED, ASSUMES, RUN_TIME, VIOLATED];
    tiers.iter().try_for_each(|Tier(name, colour)| writeln!(out, "  classDef {name} fill:{colour}"))
}

fn as_dot(out: &mut impl Write, why: &Why) -> io::Result<()> {
    writeln!(out, "digraph proof {{\n  node [shape=box, style=filled];")?;
    for (index, node) in why.functions.iter().enumerate() {
        let Tier(name, colour) = tier(node);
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
