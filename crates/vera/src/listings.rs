//! `vera builtins`, `vera effects` and `vera errors`.

use std::io::{self, Write};

use serde::Serialize;

use crate::json;

#[derive(Serialize)]
struct Listing<T> {
    schema: &'static str,
    items: Vec<T>,
}

pub(crate) fn builtins(as_json: bool, out: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Item {
        name: &'static str,
        module: &'static str,
        kind: &'static str,
        since: &'static str,
    }
    let items = vera_ide::builtins().into_iter().map(|it| Item {
        name: it.name,
        module: it.module,
        kind: it.kind,
        since: it.since,
    });
    let listing = Listing { schema: "vera-builtins/1", items: items.collect() };
    listing.write(as_json, out, |item| (item.name, item.module, item.kind.to_owned()))
}

pub(crate) fn effects(as_json: bool, out: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Item {
        name: &'static str,
        kind: &'static str,
        type_params: Vec<&'static str>,
        ops: Vec<&'static str>,
        since: &'static str,
    }
    let items = vera_ide::effects().into_iter().map(|it| Item {
        name: it.name,
        kind: it.kind,
        type_params: it.type_params,
        ops: it.ops,
        since: it.since,
    });
    let listing = Listing { schema: "vera-effects/1", items: items.collect() };
    listing.write(as_json, out, |item| (item.name, item.kind, item.ops.join(", ")))
}

pub(crate) fn errors(as_json: bool, out: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Item {
        code: &'static str,
        phase: &'static str,
        title: &'static str,
        since: &'static str,
    }
    let items = vera_ide::error_codes().into_iter().map(|it| Item {
        code: it.code,
        phase: it.phase,
        title: it.title,
        since: it.since,
    });
    let listing = Listing { schema: "vera-errors/1", items: items.collect() };
    listing.write(as_json, out, |item| (item.code, item.phase, item.title.to_owned()))
}

impl<T: Serialize> Listing<T> {
    fn write(
        &self,
        as_json: bool,
        out: &mut impl Write,
        columns: impl Fn(&T) -> (&'static str, &'static str, String),
    ) -> io::Result<()> {
        if as_json {
            return json::write(out, self);
        }
        let rows: Vec<_> = self.items.iter().map(columns).collect();
        let first_width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
        let second_width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
        for (first, second, third) in rows {
            let line = format!("{first:first_width$}  {second:second_width$}  {third}");
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
