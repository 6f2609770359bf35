//! Which ignore files count for a folder, and what they exclude.

use std::path::{Path, PathBuf};

use ignore::{IncrementalIgnore, IncrementalMatch, WalkBuilder};

use super::git;

/// Build tools mark their caches with the first, and Python its virtual environments with the second.
const TOOL_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Whether `folder` plainly belongs to a tool, so that it holds none of the user's sources.
pub(super) fn is_tool_folder(folder: &Path) -> bool {
    folder.ends_with("node_modules") || TOOL_MARKERS.iter().any(|name| folder.join(name).is_file())
}

pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Which rule keeps a file or a folder out of a search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exclusion {
    /// The name starts with a dot.
    Hidden,
    /// An `.ignore` file names it.
    IgnoreFile,
    /// Only `.gitignore` or `.git/info/exclude` names it.
    Git,
}

/// The ignore files in one folder and below it. Every path here is canonical.
pub(super) struct Rules {
    top: PathBuf,
    all: Matcher,
    without_git: Matcher,
}

impl Rules {
    /// Those of the folder's repository. A folder that is in none, or that its repository ignores
    /// whole, is a project of its own, and nothing above it counts.
    pub(super) fn for_folder(folder: &Path) -> Self {
        if let Some(repository) = git::repository_of(folder) {
            let mut rules = Self::below(repository);
            if !rules.all.matched(folder, true).is_some_and(|it| it.is_ignore()) {
                return rules;
            }
        }
        Self::below(folder)
    }

    fn below(top: &Path) -> Self {
        let mut builder = WalkBuilder::new(top);
        builder.hidden(false).parents(false).git_global(false);
        // An exported tree has its `.gitignore` files and no repository.
        builder.require_git(git::repository_of(top) == Some(top));
        let all = Matcher(builder.build_matchers().pop());
        builder.git_ignore(false).git_exclude(false);
        let without_git = Matcher(builder.build_matchers().pop());
        Self { top: top.to_path_buf(), all, without_git }
    }

    pub(super) fn exclusion(&mut self, path: &Path, is_folder: bool) -> Option<Exclusion> {
        let matched = self.all.matched(path, is_folder)?;
        if matched.is_whitelist() {
            None
        } else if is_hidden(path) {
            Some(Exclusion::Hidden)
        } else if !matched.is_ignore() {
            None
        } else if self.without_git.matched(path, is_folder)?.is_ignore() {
            Some(Exclusion::IgnoreFile)
        } else {
            Some(Exclusion::Git)
        }
    }

    /// Where the ignore files above `folder` lie, and Git's list of tracked files.
    pub(super) fn folders_above(&self, folder: &Path) -> Vec<PathBuf> {
        let above = folder.ancestors().skip(1).take_while(|it| it.starts_with(&self.top));
        let git = self.top.join(git::FOLDER);
        above.map(Path::to_path_buf).chain([git.join("info"), git]).collect()
    }
}

struct Matcher(Option<IncrementalIgnore>);

impl Matcher {
    fn matched(&mut self, path: &Path, is_folder: bool) -> Option<IncrementalMatch> {
        let matcher = self.0.as_mut()?;
        let relative = path.strip_prefix(matcher.root()).ok()?;
        Some(matcher.matched(relative, is_folder))
    }
}
