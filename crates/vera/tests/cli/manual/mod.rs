//! The manual: its examples run, and its links lead somewhere.

mod agents;
mod examples;
mod links;

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The path of each page, from the repository's root.
fn pages() -> Vec<String> {
    let names = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut pages: Vec<_> = names.map(|name| format!("docs/{}", name.display())).collect();
    pages.push("README.md".to_owned());
    pages.sort();
    pages
}

/// Compares a page with what it should say, or rewrites it, as for a snapshot.
pub(crate) fn assert_page(path: &str, expected: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        atomic_write(&root().join(path), expected);
    } else {
        let shown = read(path);
        similar_asserts::assert_eq!(shown, expected, "{path}; INSTA_UPDATE=always rewrites it");
    }
}

/// Other tests may be reading the page.
fn atomic_write(path: &Path, text: &str) {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        let staged = root().join(format!(".{}.new", path.file_name().unwrap().display()));
        fs::write(&staged, text).unwrap();
        fs::rename(staged, path).unwrap();
    }
}
