//! Development tasks. They are a library so that `cargo test` runs the same code as `cargo xtask`.

pub mod bench;
pub mod corpus;
pub mod dist;
pub mod edits;
mod expectations;
pub mod growth;
pub mod mutants;
pub mod mutation;
pub mod seeds;
pub mod soundness;
mod summary;

use std::path::{Path, PathBuf};

pub use crate::summary::{Mismatch, Summary};

/// The folder of this project's own programs.
pub fn test_data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("test-data")
}
