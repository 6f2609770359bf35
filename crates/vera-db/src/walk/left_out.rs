//! What the search of a folder passed over.

use std::path::PathBuf;

/// A source that a search passed over, or a folder that may hold one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// Starts with the searched folder, as that was given.
    pub path: PathBuf,
    /// Why it was passed over.
    pub reason: LeftOutReason,
}

/// Why a search passed over a file or a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOutReason {
    /// An ignore file names it.
    Ignored,
    /// Its name starts with a dot.
    Hidden,
    /// It is a link to a folder outside the searched one.
    LinkedFolder,
    /// It is a link that dangles or loops.
    BrokenLink,
    /// It is a pipe, a socket or a device.
    SpecialFile,
}

impl LeftOutReason {
    /// The name in JSON reports, such as `linked_folder`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::Hidden => "hidden",
            Self::LinkedFolder => "linked_folder",
            Self::BrokenLink => "broken_link",
            Self::SpecialFile => "special_file",
        }
    }
}
