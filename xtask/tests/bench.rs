//! The benchmark runs every job, refuses a tool that skips the work, and rewrites only its table.
//! No time is judged.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::bench::{Bench, Error};

/// The debug binary, which `cargo test --workspace` builds before it runs any test.
fn vera() -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let vera = test.parent().unwrap().with_file_name("vera");
    assert!(vera.exists(), "{} is missing: run `cargo build` first", vera.display());
    vera
}

fn tiny(vera: PathBuf, reference: Option<PathBuf>) -> Bench {
    let (functions, runs) = (NonZeroUsize::new(5).unwrap(), NonZeroUsize::new(2).unwrap());
    Bench { vera, reference, functions, runs, write: false }
}

#[test]
fn every_job_is_timed_and_only_the_table_is_rewritten() {
    // Our binary takes the reference's flags, so it can stand in for it.
    let table = tiny(vera(), Some(vera())).measure().unwrap();
    let alone = table.rows.iter().filter(|row| row.reference.is_none());
    assert_eq!(
        alone.map(|row| &row.name).collect::<Vec<_>>(),
        [
            "`verify`, 5 functions, from the cache",
            "`verify`, 50 functions",
            "`verify`, 25 functions in 5 files"
        ]
    );
    assert_eq!(table.rows.len(), 13);

    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.md");
    let old = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/performance.md");
    let old = fs::read_to_string(old).unwrap();
    fs::write(&page, &old).unwrap();
    table.write_into(&page).unwrap();
    let new = fs::read_to_string(&page).unwrap();
    let (before, after) = new.split_once(&table.to_string()).unwrap();
    assert!(old.starts_with(before) && old.ends_with(after), "{new}");
    assert_eq!(new.matches("| Times as fast |").count(), 1);

    fs::write(&page, "No table.").unwrap();
    assert!(matches!(table.write_into(&page), Err(Error::NoPlaceForTable(_))));
    assert_eq!(fs::read_to_string(&page).unwrap(), "No table.");
}

#[test]
fn a_tool_that_says_ok_and_proves_nothing_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (script, idle) = (folder.path().join("script"), folder.path().join("idle"));
    fs::write(&script, "#!/bin/sh\necho '{\"ok\": true}'\n").unwrap();
    // A file that this process wrote could still be open in another test's child, and so not run.
    assert!(Command::new("install").arg(&script).arg(&idle).status().unwrap().success());
    match tiny(idle, None).measure() {
        Err(Error::WrongAnswer { job, .. }) => assert_eq!(job, "verify --json small.vera"),
        other => panic!("{:?}", other.map(|table| table.to_string())),
    }
}
