//! Finds the programs that a path on the command line stands for, and says what was left out.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use vera_ide::{FolderSearch, LeftOut, LeftOutReason, search_folder};
use vera_report::resolved;

use crate::output::Output;
use crate::{refusal, text};

/// How many paths one notice names. JSON names them all.
const MAX_NAMED_PATHS: usize = 10;

/// A folder stands for the `.vera` files below it. Any other path is itself.
pub(crate) fn programs(path: &Path) -> FolderSearch {
    if path.is_dir() {
        return search_folder(path, &["vera"]);
    }
    let mut itself = FolderSearch::default();
    itself.files.push(Ok(path.to_path_buf()));
    itself
}

/// The programs that `paths` stand for, each once. `None` once the user has been told why the list
/// may not be what was meant.
pub(crate) fn all_programs(
    paths: &[PathBuf],
    as_json: bool,
    output: &mut Output,
) -> io::Result<Option<Vec<PathBuf>>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for found in paths.iter().map(|path| programs(path)) {
        warn_of_left_out(output, &found.left_out)?;
        for file in found.files {
            match file {
                Ok(file) if seen.insert(resolved(&file)?) => files.push(file),
                Ok(_) => {}
                Err(error) => {
                    return refusal::failure(output, as_json, &error.to_string()).map(|()| None);
                }
            }
        }
    }
    Ok(Some(files))
}

/// One sentence for each reason.
pub(crate) fn notices(left_out: &[LeftOut]) -> Vec<String> {
    let mut by_reason: BTreeMap<LeftOutReason, Vec<_>> = BTreeMap::new();
    for LeftOut { path, reason, .. } in left_out {
        by_reason.entry(*reason).or_default().push(path.to_string_lossy());
    }
    let mut notices = Vec::new();
    for (reason, mut paths) in by_reason {
        if paths.len() > MAX_NAMED_PATHS {
            let others = paths.split_off(MAX_NAMED_PATHS).len();
            paths.push(format!("and {others} more").into());
        }
        notices.push(format!("the search left out what {}: {}", phrase(reason), paths.join(", ")));
    }
    notices
}

/// Writes the notices on stderr.
pub(crate) fn warn_of_left_out(output: &mut Output, left_out: &[LeftOut]) -> io::Result<()> {
    notices(left_out).iter().try_for_each(|notice| text::warning(output, notice))
}

fn phrase(reason: LeftOutReason) -> &'static str {
    match reason {
        LeftOutReason::Ignored => "is ignored",
        LeftOutReason::Hidden => "is hidden",
        LeftOutReason::LinkedFolder => "is a link to a folder",
        LeftOutReason::BrokenLink => "is a link that dangles or loops",
        LeftOutReason::SpecialFile => "is not a regular file",
    }
}
