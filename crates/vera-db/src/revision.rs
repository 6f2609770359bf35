//! Reads the sources of a Git revision from the repository's objects. The work tree is not touched.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::reading::{ReadError, read_source};
use crate::walk::git::{command, repository_of};
use crate::walk::has_extension;

/// Why a revision cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RevisionError {
    /// No folder around this one has a `.git`.
    #[error("{} is not in a Git repository", .0.display())]
    NoRepository(PathBuf),
    /// Git knows no commit or tree by this name.
    #[error("Git has no revision `{0}` here; a shallow clone may have to fetch it first")]
    Unknown(String),
    /// Git ended with this complaint.
    #[error("Git failed: {0}")]
    Failed(String),
    /// Git is not installed, or its output was cut short.
    #[error("cannot run Git: {0}")]
    Io(#[from] io::Error),
}

/// The `.vera` files of one revision, by their absolute paths in the work tree.
pub type RevisionFiles = Vec<(PathBuf, Result<String, ReadError>)>;

/// All of them, in the repository around `folder`, which must be canonical. A link to a file of the
/// same revision is followed. Submodules are left out.
pub fn read_revision(folder: &Path, revision: &str) -> Result<RevisionFiles, RevisionError> {
    let repository =
        repository_of(folder).ok_or_else(|| RevisionError::NoRepository(folder.into()))?;
    let name = format!("{revision}^{{tree}}");
    let tree = output(repository, &["rev-parse", "--quiet", "--verify", "--end-of-options", &name]);
    let tree = match tree {
        Err(RevisionError::Failed(complaint)) if complaint.is_empty() => {
            return Err(RevisionError::Unknown(revision.to_owned()));
        }
        tree => String::from_utf8_lossy(&tree?).trim().to_owned(),
    };
    let listing = output(repository, &["ls-tree", "-r", "-z", "--name-only", &tree])?;
    let names = listing.split(|&byte| byte == 0).map(|name| Path::new(OsStr::from_bytes(name)));
    let names = Vec::from_iter(names.filter(|name| has_extension(name, &["vera"])));

    let mut git = command(repository);
    git.args(["cat-file", "--batch", "--follow-symlinks", "-z"]);
    let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let pipes = git.stdin.take().zip(git.stdout.take());
    let (mut requests, answers) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
    let mut answers = BufReader::new(answers);
    let mut files = Vec::new();
    for name in names {
        requests
            .write_all(&[tree.as_bytes(), b":", name.as_os_str().as_bytes(), b"\0"].concat())?;
        files.push((repository.join(name), next_object(&mut answers)?));
    }
    drop(requests);
    git.wait()?;
    Ok(files)
}

fn output(repository: &Path, args: &[&str]) -> Result<Vec<u8>, RevisionError> {
    let done = command(repository).args(args).output()?;
    if done.status.success() {
        Ok(done.stdout)
    } else {
        Err(RevisionError::Failed(String::from_utf8_lossy(&done.stderr).trim().to_owned()))
    }
}

/// An answer is a line that ends in a kind and a size, then that many bytes, and a line feed.
fn next_object(answers: &mut impl BufRead) -> Result<Result<String, ReadError>, RevisionError> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let mut words = header.split_whitespace().rev();
    let Some(size) = words.next().and_then(|size| size.parse().ok()) else {
        return Err(RevisionError::Failed(header.trim().to_owned()));
    };
    let mut content = answers.take(size);
    let text = match words.next() {
        Some("blob") => read_source(&mut content),
        _ => Err(io::Error::other("it is a link that leads to no file of that revision").into()),
    };
    io::copy(&mut content, &mut io::sink())?;
    answers.read_exact(&mut [0])?;
    Ok(text)
}
