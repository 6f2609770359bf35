//! Stored outcomes outlive a release, unless the code that gave them would now give others.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// What is in `src` and bears on no outcome.
const NEUTRAL: [&str; 9] = [
    "background.rs",
    "clock.rs",
    "digest.rs",
    "lib.rs",
    "library.rs",
    "memory.rs",
    "pool.rs",
    "process.rs",
    "store",
];
const REVIEWED: &str = "5175bf99b63ebf88";

#[test]
fn a_change_to_the_lanes_was_weighed_against_stored_outcomes() {
    let source = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let entries = source.sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() != 1 || !NEUTRAL.iter().any(|name| entry.file_name() == *name)
    });
    let mut hasher = blake3::Hasher::new();
    for path in entries.map(|entry| entry.unwrap().into_path()) {
        if path.extension() == Some("rs".as_ref()) {
            let text = fs::read_to_string(path).unwrap();
            for line in text.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
                hasher.update(line.as_bytes());
            }
        }
    }
    assert_eq!(
        hasher.finalize().to_hex()[..16],
        *REVIEWED,
        "If the change can alter any outcome or model, give `REVISION` in src/digest.rs a new text. \
         Then record the new digest here."
    );
}
