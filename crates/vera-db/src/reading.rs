//! Reads a source from disk, or says why it cannot be read.

use std::io::{self, Read};
use std::path::Path;

use vera_diagnostics::text::lines;
use vera_hir::FileText;

/// The largest source file that is read.
pub const MAX_FILE_BYTES: usize = vera_syntax::MAX_SOURCE_LEN;

/// Why a source could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The path names a folder.
    #[error("it is a directory")]
    Directory,
    /// The source has more than [`MAX_FILE_BYTES`].
    #[error("it is larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The source is in another encoding, or is not text.
    #[error("line {line} is not valid UTF-8; save the file as UTF-8, not as UTF-16 or Latin-1")]
    NotUtf8 {
        /// The first line that has an invalid byte, counting from 1.
        line: usize,
    },
    /// The operating system refused to open or read it.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Reads a whole source, by the rules for a file on disk.
pub fn read_source(reader: impl Read) -> Result<String, ReadError> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| match error.kind() {
        io::ErrorKind::IsADirectory => ReadError::Directory,
        _ => ReadError::Io(error),
    })?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = error.as_bytes().utf8_chunks().next().map_or("", |chunk| chunk.valid());
        ReadError::NotUtf8 { line: lines(valid).count() }
    })
}

pub(crate) fn read_file(path: &Path) -> FileText {
    use io::ErrorKind::{NotADirectory, NotFound};
    match std::fs::File::open(path).map_err(ReadError::Io).and_then(read_source) {
        Ok(text) => FileText::Present(text.into()),
        Err(ReadError::Io(error)) if matches!(error.kind(), NotFound | NotADirectory) => {
            FileText::Missing
        }
        Err(error) => unreadable(&error),
    }
}

pub(crate) fn unreadable(error: &ReadError) -> FileText {
    FileText::Unreadable(error.to_string().into())
}

/// Says that there is no file at `path`.
pub(crate) fn not_found_message(path: &Path) -> String {
    let link = path.read_link().map(|to| format!(" (a symbolic link to {})", to.display()));
    format!("file not found: {}{}", path.display(), link.unwrap_or_default())
}
