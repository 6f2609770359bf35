//! The reports and the agent operations, with no front end and no file on disk.

mod agent;
mod shapes;

use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use vera_ide::{Change, Host};
use vera_report::FileNames;

/// A host that holds `files`, each a name and a text.
fn host(files: &[(&str, &str)]) -> Host {
    let mut change = Change::new();
    for &(name, text) in files {
        change.set_text(name, text);
    }
    let mut host = Host::default();
    host.apply(change);
    host
}

fn names(host: &Host, file: &str) -> FileNames {
    let path = Path::new(file);
    FileNames::new(path, path, host.snapshot().normalize(path).unwrap())
}

/// A pure function from `Int` to `Int`, on six lines.
fn function(name: &str, requires: &str, ensures: &str, body: &str) -> String {
    format!(
        "public fn {name}(@Int -> @Int)\n  requires({requires})\n  ensures({ensures})\n  \
         effects(pure)\n{{\n  {body} }}\n"
    )
}

fn to_value(report: &impl Serialize) -> Value {
    serde_json::to_value(report).unwrap()
}
