//! Renaming, tried on a copy first: it is refused unless every name keeps its meaning and no
//! error appears.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_db::{Database, check};
use vera_diagnostics::{Location, text_of};
use vera_hir::{File, Module};
use vera_syntax::{SyntaxKind as K, TextRange, TextSize};

use super::edits::{self, EditedDatabase, TextEdit};
use super::names::{Mention, NameTarget};
use super::navigation::{mentions_of, modules, occurrences};
use super::parsed::{ParsedFile, parent_kind};
use crate::module_graph;

/// Why a name cannot be changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenameError {
    /// The cursor is not on a name that resolves.
    #[error("There is no name here. A slot is named by its type and its position.")]
    NoName,
    /// The language provides this name.
    #[error("'{0}' is built in, so it cannot be renamed.")]
    Builtin(String),
    /// The name is part of a module's path.
    #[error("A module is named by its file; rename the file instead.")]
    Module,
    /// The new name is not an identifier of the same case as the old one.
    #[error(
        "The new name must start with {} letter, and hold only ASCII letters, digits and '_'.",
        if *.capital { "a capital" } else { "a small" }
    )]
    Malformed {
        /// Whether the name must start with a capital letter, as those of types do.
        capital: bool,
    },
    /// The name is reserved or taken. Holds the error that the renaming would cause.
    #[error("The new name would cause an error: {0}")]
    Rejected(String),
    /// The new name would hide another, or be hidden by it, at this place.
    #[error("The new name would change what is meant at {}.", shown(.0))]
    Captured(Box<Location>),
    /// A syntax error keeps this use of the name from being understood.
    #[error("Mend the syntax error around {} first.", shown(.0))]
    Unparsed(Box<Location>),
}

pub(crate) fn renameable_range(
    source: &ParsedFile<'_>,
    offset: TextSize,
) -> Result<Range<usize>, RenameError> {
    Ok(renameable(source, offset)?.range.into())
}

fn renameable(source: &ParsedFile<'_>, offset: TextSize) -> Result<Mention, RenameError> {
    let mention = source.mention_at(offset).ok_or(RenameError::NoName)?;
    match &mention.definition {
        NameTarget::Module(_) => Err(RenameError::Module),
        builtin if builtin.is_builtin(source.db) => {
            Err(RenameError::Builtin(source.slice(mention.range).to_owned()))
        }
        _ => Ok(mention),
    }
}

pub(crate) fn rename(
    source: &ParsedFile<'_>,
    offset: TextSize,
    new_name: &str,
    workspace: &[PathBuf],
) -> Result<Vec<TextEdit>, RenameError> {
    let db = source.db;
    let Mention { range, definition } = renameable(source, offset)?;
    let old_name = source.slice(range);
    let capital = old_name.starts_with(|c: char| c.is_ascii_uppercase());
    let starts_well = new_name
        .starts_with(|c: char| c.is_ascii_alphabetic() && c.is_ascii_uppercase() == capital);
    if !starts_well || !new_name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(RenameError::Malformed { capital });
    }
    if new_name == old_name {
        return Ok(Vec::new());
    }
    let modules = modules(source, workspace);
    let places = occurrences(db, &modules, old_name, &definition);
    let edited: FxHashSet<File> = places.iter().map(|&(file, _)| file).collect();
    let reaching = module_graph::reaching(db, &modules, |it| edited.contains(&it.file(db)));
    let affected: Vec<Module> = modules.into_iter().filter(|it| reaching.contains(it)).collect();
    if let Some(skipped) = affected.iter().find_map(|&it| skipped_use(db, it, old_name)) {
        return Err(RenameError::Unparsed(skipped.into()));
    }
    let edit = |&(file, range)| TextEdit::new(Location::new(db, file, range), new_name);
    let edits: Vec<TextEdit> = places.iter().map(edit).collect();
    let renamed = EditedDatabase::new(db, &edits)
        .map_err(|cause| RenameError::Rejected(cause.to_string()))?;
    let edited_modules: Vec<Module> =
        affected.iter().map(|&it| renamed.corresponding_module(db, it)).collect();
    check::prepare(db, &affected);
    check::prepare(&renamed.db, &edited_modules);
    for (&before, &after) in affected.iter().zip(&edited_modules) {
        let [before, after] =
            [check::diagnostics(db, before), check::diagnostics(&renamed.db, after)];
        if let Some(error) = edits::new_error(&before, &after, &edits) {
            return Err(RenameError::Rejected(error.description.clone()));
        }
    }
    let names = [old_name, new_name];
    let now = meanings(&renamed.db, &edited_modules, names, |_, offset| offset);
    let shifts = edits::Shifts::of(&edits);
    let moved = |file: File, offset| shifts.moved(file.path(db), offset);
    let mut expected = Vec::from_iter(meanings(db, &affected, names, moved));
    expected.sort_by(|(one, _), (other, _)| one.cmp(other));
    match expected.iter().find(|(at, it)| now.get(at).is_none_or(|now| now.target != it.target)) {
        Some((_, it)) => Err(RenameError::Captured(Location::new(db, it.file, it.range).into())),
        None => Ok(edits),
    }
}

struct Meaning {
    file: File,
    range: TextRange,
    /// The declaration's file and offset, unless it is built in.
    target: Option<(PathBuf, usize)>,
}

/// A module's root and entry folder.
type Folders = (PathBuf, Option<PathBuf>);

/// What each use of `names` means, by its module's folders, its file and its offset, in terms that
/// two databases share. `moved` says where an offset is after the renaming.
fn meanings(
    db: &Database,
    modules: &[Module],
    names: [&str; 2],
    moved: impl Fn(File, usize) -> usize,
) -> FxHashMap<(Folders, (PathBuf, usize)), Meaning> {
    let portable = |(file, range): (File, TextRange)| {
        (file.path(db).clone(), moved(file, Range::from(range).start))
    };
    let mentions = names.into_iter().flat_map(|name| mentions_of(db, modules, name));
    mentions
        .map(|(module, Mention { range, definition })| {
            let (file, target) = (module.file(db), definition.place(db).map(portable));
            let folders = (module.root(db).clone(), module.entry_folder(db).clone());
            ((folders, portable((file, range))), Meaning { file, range, target })
        })
        .collect()
}

/// A place where the parser skipped `name`, which might be a use of anything.
fn skipped_use(db: &Database, module: Module, name: &str) -> Option<Location> {
    let file = module.file(db);
    if !text_of(db, file).contains(name) || vera_hir::parse(db, file).errors().is_empty() {
        return None;
    }
    let mut tokens = ParsedFile::of(db, module).tokens();
    let token = tokens.find(|token| token.text() == name && parent_kind(token) == K::Error)?;
    Some(Location::new(db, file, token.text_range()))
}

fn shown(location: &Location) -> String {
    format!("{}:{}:{}", location.file.display(), location.start.line, location.start.column)
}
