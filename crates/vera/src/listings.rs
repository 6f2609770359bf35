//! `vera builtins`, `vera effects` and `vera errors`.

use std::io::{self, Write};

use clap::Args;
use vera_report::{ListingJson, json};

use crate::flags::JsonFlag;

#[derive(Args)]
pub(crate) struct BuiltinsArgs {
    /// List only those whose name or signature holds each of these, and add their facts
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    #[command(flatten)]
    format: JsonFlag,
}

pub(crate) fn builtins(args: &BuiltinsArgs, out: &mut impl Write) -> io::Result<()> {
    let listing = ListingJson::builtins(&args.words.join(" "));
    if args.format.json {
        return json::write(out, &listing);
    }
    let rows = listing.items.iter().map(|it| {
        let mut rest = format!("{}  {:8}  {}", it.kind, it.knowledge, it.signature);
        for fact in it.facts.iter().filter(|_| !args.words.is_empty()) {
            rest += &format!("\n    {fact}");
        }
        (it.name, it.module, rest)
    });
    table(out, rows.collect())
}

pub(crate) fn effects(as_json: bool, out: &mut impl Write) -> io::Result<()> {
    let listing = ListingJson::effects();
    if as_json {
        return json::write(out, &listing);
    }
    table(out, listing.items.iter().map(|it| (it.name, it.kind, it.ops.join(", "))).collect())
}

pub(crate) fn errors(as_json: bool, out: &mut impl Write) -> io::Result<()> {
    let listing = ListingJson::errors();
    if as_json {
        return json::write(out, &listing);
    }
    table(out, listing.items.iter().map(|it| (it.code, it.phase, it.title.to_owned())).collect())
}

/// Writes three aligned columns.
fn table(out: &mut impl Write, rows: Vec<(&str, &str, String)>) -> io::Result<()> {
    let first_width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let second_width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
    for (first, second, third) in rows {
        let line = format!("{first:first_width$}  {second:second_width$}  {third}");
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
