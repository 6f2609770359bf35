//! Tells a source from other files by its name.

use std::path::Path;

/// Whether `path` ends in one of `extensions`, which have no dot. Letter case does not count.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
}
