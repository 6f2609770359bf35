//! What the search of a folder passed over, and how the user is told.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::Serialize;

use crate::output::Output;
use crate::text;

/// How many paths one notice names. JSON names them all.
const MAX_NAMED_PATHS: usize = 10;

/// A source, or a folder that may hold one.
#[derive(Clone, PartialEq)]
pub(crate) struct LeftOut {
    pub(crate) path: PathBuf,
    pub(crate) reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    Ignored,
    Hidden,
    LinkedFolder,
    BrokenLink,
    /// A pipe, a socket or a device.
    SpecialFile,
}

impl Reason {
    fn phrase(self) -> &'static str {
        match self {
            Self::Ignored => "is ignored",
            Self::Hidden => "is hidden",
            Self::LinkedFolder => "is a link to a folder",
            Self::BrokenLink => "is a link that dangles or loops",
            Self::SpecialFile => "is not a regular file",
        }
    }
}

/// One sentence for each reason.
pub(crate) fn notices(left_out: &[LeftOut]) -> Vec<String> {
    let mut by_reason: BTreeMap<Reason, Vec<_>> = BTreeMap::new();
    for LeftOut { path, reason } in left_out {
        by_reason.entry(*reason).or_default().push(path.to_string_lossy());
    }
    let mut notices = Vec::new();
    for (reason, mut paths) in by_reason {
        if paths.len() > MAX_NAMED_PATHS {
            let others = paths.split_off(MAX_NAMED_PATHS).len();
            paths.push(format!("and {others} more").into());
        }
        notices.push(format!("the search left out what {}: {}", reason.phrase(), paths.join(", ")));
    }
    notices
}

/// Writes the notices on stderr.
pub(crate) fn tell(output: &mut Output, left_out: &[LeftOut]) -> io::Result<()> {
    notices(left_out).iter().try_for_each(|notice| text::warning(output, notice))
}
