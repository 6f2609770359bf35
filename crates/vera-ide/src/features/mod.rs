//! What an editor asks about a place in a file.
//!
//! An offset counts bytes. One that is past the end or inside a character has no answer, and
//! neither has a file that cannot be read. Everything here works in code with errors.

mod assumptions;
mod completion;
mod declarations;
mod fixes;
mod highlight;
mod hover;
mod markdown;
mod names;
mod navigation;
mod parsed;
mod rename;
mod signature_help;
mod slots;
mod symbols;
mod trial;

use std::ops::Range;
use std::path::{Path, PathBuf};

use vera_syntax::TextSize;

pub use self::assumptions::Assumption;
pub(crate) use self::assumptions::Fingerprint;
pub use self::completion::{Completion, CompletionKind, Completions};
pub use self::fixes::QuickFix;
pub use self::highlight::{SemanticToken, TokenKind};
pub use self::hover::Hover;
pub use self::navigation::Reference;
use self::parsed::Parsed;
pub use self::rename::RenameError;
pub use self::signature_help::SignatureHelp;
pub use self::slots::InlayHint;
pub use self::symbols::{Symbol, SymbolKind};
pub use self::trial::TextEdit;
use crate::{Cancelled, Interrupter, Location, Obligation, Snapshot};

/// Editor features. An offset counts bytes from the start of the file's text; one that is out of
/// range has no answer. A `workspace` lists the files to search, beside those they import.
impl Snapshot {
    /// The type, binding, declaration, contract and proof state of what is at `offset`.
    ///
    /// It never waits for the solver. The proof state is picked from `known`: the obligations,
    /// of any files, that the caller has so far for the text of this snapshot.
    ///
    /// ```
    /// # use vera_ide::{Change, Host};
    /// let text = "public fn half(@Int /* whole */ -> @Int)
    ///               requires(true) ensures(true) effects(pure) { @Int.0 / 2 }";
    /// let (mut host, mut change) = (Host::default(), Change::new());
    /// change.set_text("main.vera", text);
    /// host.apply(change);
    ///
    /// let slot = text.find("@Int.0").unwrap();
    /// let hover = host.snapshot().hover("main.vera", slot, &[])?.unwrap();
    /// assert_eq!(hover.ty.as_deref(), Some("Int"));
    /// assert_eq!(hover.binding.as_deref(), Some("whole: param 1"));
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn hover(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
        known: &[Obligation],
    ) -> Result<Option<Hover>, Cancelled> {
        self.at(path.as_ref(), offset, |source, offset| hover::hover(source, offset, known))
    }

    /// The declared name of what is named at `offset`; for a slot, the written type of its
    /// binding; for a module, the start of its file. `None` for what is built in.
    pub fn definition(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
    ) -> Result<Option<Location>, Cancelled> {
        self.at(path.as_ref(), offset, navigation::definition)
    }

    /// Every occurrence of the name or binding at `offset`, by path and then by position.
    pub fn references(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
        workspace: &[PathBuf],
    ) -> Result<Vec<Reference>, Cancelled> {
        let find = |source: &Parsed<'_>, offset| navigation::references(source, offset, workspace);
        Ok(self.at(path.as_ref(), offset, find)?.unwrap_or_default())
    }

    /// The bytes of the name that [`Snapshot::rename`] would change at `offset`.
    pub fn prepare_rename(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
    ) -> Result<Result<Range<usize>, RenameError>, Cancelled> {
        let found = self.at(path.as_ref(), offset, |source, offset| {
            Some(rename::renameable(source, offset).map(|mention| mention.range.into()))
        })?;
        Ok(found.unwrap_or(Err(RenameError::NoName)))
    }

    /// The edits that give the declaration named at `offset` a new name, wherever it is used:
    /// in import lists, qualified calls and proof hints too. No file is changed.
    ///
    /// Refused if the new name would cause an error, or change what any name means.
    pub fn rename(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
        new_name: &str,
        workspace: &[PathBuf],
    ) -> Result<Result<Vec<TextEdit>, RenameError>, Cancelled> {
        let found = self.at(path.as_ref(), offset, |source, offset| {
            Some(rename::rename(source, offset, new_name, workspace))
        })?;
        Ok(found.unwrap_or(Err(RenameError::NoName)))
    }

    /// What could be written at `offset`: at a hole, the slots that fit, innermost first; after
    /// `@`, slots or types; elsewhere, the names and keywords that suit the place.
    pub fn completions(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
    ) -> Result<Option<Completions>, Cancelled> {
        self.at(path.as_ref(), offset, completion::completions)
    }

    /// The signature of the innermost call whose arguments `offset` is among.
    pub fn signature_help(
        &self,
        path: impl AsRef<Path>,
        offset: usize,
    ) -> Result<Option<SignatureHelp>, Cancelled> {
        self.at(path.as_ref(), offset, signature_help::signature_help)
    }

    /// The declarations of a file, nested and in order.
    pub fn document_symbols(&self, path: impl AsRef<Path>) -> Result<Vec<Symbol>, Cancelled> {
        self.in_file(path.as_ref(), symbols::document_symbols)
    }

    /// The declarations in `files` whose name holds the letters of `query` in order, in any
    /// case. The closest matches come first, and none has children.
    pub fn workspace_symbols(
        &self,
        query: &str,
        files: &[PathBuf],
    ) -> Result<Vec<Symbol>, Cancelled> {
        Ok(self.run(|db| symbols::workspace_symbols(db, query, files))?.unwrap_or_default())
    }

    /// What each token of a file is, with names told apart by what they mean.
    pub fn semantic_tokens(&self, path: impl AsRef<Path>) -> Result<Vec<SemanticToken>, Cancelled> {
        self.in_file(path.as_ref(), highlight::semantic_tokens)
    }

    /// Which binding is meant, for each `@T.n` that ends within `range`.
    pub fn inlay_hints(
        &self,
        path: impl AsRef<Path>,
        range: Range<usize>,
    ) -> Result<Vec<InlayHint>, Cancelled> {
        self.in_file(path.as_ref(), |source| slots::inlay_hints(source, range))
    }

    /// Edits that remove the errors that touch `range`: a missing effect, missing `match` arms,
    /// or the `requires` that a violated obligation among `known` needs. No file is changed.
    ///
    /// Each was tried first, which for a `requires` means verifying that one function. An effect
    /// is added to the callers in `workspace` too.
    pub fn quick_fixes(
        &self,
        path: impl AsRef<Path>,
        range: Range<usize>,
        known: &[Obligation],
        workspace: &[PathBuf],
    ) -> Result<Vec<QuickFix>, Cancelled> {
        let workspace = || Ok(workspace.to_vec());
        self.quick_fixes_on_demand(path, range, known, workspace, &Interrupter::default())
    }

    /// As [`Snapshot::quick_fixes`], but `workspace` is called only if a fix may reach other files,
    /// and `interrupter` stops the work.
    pub fn quick_fixes_on_demand(
        &self,
        path: impl AsRef<Path>,
        range: Range<usize>,
        known: &[Obligation],
        workspace: impl FnOnce() -> Result<Vec<PathBuf>, Cancelled>,
        interrupter: &Interrupter,
    ) -> Result<Vec<QuickFix>, Cancelled> {
        fixes::quick_fixes(self, path.as_ref(), &range, known, workspace, interrupter)
    }

    fn at<T: Send>(
        &self,
        path: &Path,
        offset: usize,
        ask: impl FnOnce(&Parsed<'_>, TextSize) -> Option<T> + Send,
    ) -> Result<Option<T>, Cancelled> {
        self.in_file(path, |source| ask(source, source.offset(offset)?))
    }

    /// A bug in the analysis leaves the question without an answer.
    fn in_file<T: Default + Send>(
        &self,
        path: &Path,
        ask: impl FnOnce(&Parsed<'_>) -> T + Send,
    ) -> Result<T, Cancelled> {
        Ok(self.run(|db| ask(&Parsed::open(db, path)))?.unwrap_or_default())
    }
}
