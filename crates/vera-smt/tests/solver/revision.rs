//! Stored outcomes outlive a release, unless the code that gave them would now give others.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// The crates that decide goals, each with the entries of its `src` that bear on no outcome.
const CRATES: [(&str, &[&str]); 3] = [
    ("vera-smt-ir", &["lib.rs"]),
    ("vera-z3", &["clock.rs", "lib.rs", "library.rs", "process.rs"]),
    (
        "vera-smt",
        &["backend.rs", "background.rs", "digest.rs", "lib.rs", "memory.rs", "pool.rs", "store"],
    ),
];
const REVIEWED: &str = "a6143b07b2dae635";

#[test]
fn a_change_to_the_lanes_was_weighed_against_stored_outcomes() {
    let mut hasher = blake3::Hasher::new();
    for (name, neutral) in CRATES {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name).join("src");
        let entries = WalkDir::new(source).sort_by_file_name().into_iter().filter_entry(|entry| {
            entry.depth() != 1 || !neutral.iter().any(|name| entry.file_name() == *name)
        });
        for path in entries.map(|entry| entry.unwrap().into_path()) {
            if path.extension() == Some("rs".as_ref()) {
                let text = fs::read_to_string(path).unwrap();
                for line in text.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
                    hasher.update(line.as_bytes());
                }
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
