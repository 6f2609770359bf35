//! `vera builtins`, `vera effects` and `vera errors`.

use std::io::{self, Write};

use vera_report::{ListingJson, json};

pub(crate) fn builtins(as_json: bool, out: &mut impl Write) -> io::Result<()> {
    let listing = ListingJson::builtins();
    if as_json {
        return json::write(out, &listing);
    }
    table(out, listing.items.iter().map(|it| (it.name, it.module, it.kind.to_owned())).collect())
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
