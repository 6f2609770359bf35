//! The pinned version, and the environment variables that the build reads.

use std::env;

pub(crate) const VERSION: &str = "5.5.0";
/// Names a folder that holds the library, so that nothing is downloaded.
pub(crate) const FOLDER_VARIABLE: &str = "VERA_Z3_LIB_DIR";
/// Keeps the path of the build's library out of the executable.
pub(crate) const PACKAGED_VARIABLE: &str = "VERA_Z3_PACKAGED";

/// The value of a variable that Cargo sets.
pub(crate) fn variable(name: &str) -> Result<String, String> {
    env::var(name).map_err(|error| format!("Cannot read {name}: {error}."))
}
