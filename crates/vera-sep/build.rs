//! Digests the crate's source, for the keys of stored answers.

use std::{fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut hasher = blake3::Hasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            hasher.update(blake3::hash(&fs::read(entry.path())?).as_bytes());
        }
    }
    println!("cargo::rustc-env=VERA_SEP_SOURCE_DIGEST={}", hasher.finalize());
    Ok(())
}
