//! Says what a new version of a program would do to its proofs, with no `vera` binary installed.
//!
//! ```sh
//! cargo run -p vera-ide --example review -- old.vera new.vera
//! ```

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;

use vera_ide::{FileEdit, Host, ProofChange, read_source};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [old, new] = &arguments[..] else { return Err("usage: review OLD NEW".into()) };

    let snapshot = Host::default().snapshot();
    let analysis = snapshot.analyze(old, |partial| eprintln!("{} to go", partial.pending))?;
    for function in &analysis.functions {
        let proved = function.count(vera_ide::Status::Verified);
        println!("{}: {proved} of {} proved", function.name, function.statuses.len());
    }

    let edit = FileEdit { path: old.clone(), text: read_source(File::open(new)?)?.into() };
    let assessment = snapshot.speculate()?.assess(old, &[edit])?;
    for error in &assessment.errors {
        println!("error: {}", error.description);
    }
    if let Some(delta) = &assessment.delta {
        println!("{} unchanged, {} removed", delta.unchanged, delta.removed.len());
        let changes = [&delta.newly_discharged, &delta.newly_undischarged, &delta.timed_out];
        for ProofChange { before, after, .. } in changes.into_iter().flatten() {
            let before = before.as_ref().map_or("new", |before| before.status.as_str());
            let line = after.location.start.line;
            println!("line {line}: {}: {before} -> {}", after.description, after.status.as_str());
        }
    }
    Ok(if assessment.is_acceptable() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
