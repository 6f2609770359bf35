//! What each proof hint means. A hint is lowered with its function, so an edit elsewhere in the
//! file does not look at it again.

use vera_syntax::TextRange;
pub use vera_syntax::ast::HINT_PREFIX;

use crate::hint_comments::{self, HintComment, UnresolvedHint};
use crate::parts::{located_hints, unresolved_hints};
use crate::resolve::{self, Lookup};
use crate::{Db, FileText, FunctionId, Hint, HintError, Item, Module, Name, outline, parse};

/// A hint where it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenHint {
    /// The range of the whole comment.
    pub range: TextRange,
    /// The function that it is written in.
    pub owner: Option<FunctionId>,
    /// The function that it names, and what it asks.
    pub meaning: Result<(FunctionId, Hint), HintError>,
}

/// The well-formed hints of a function, in order. Those of its `where` helpers are their own.
#[salsa::tracked]
pub fn hints(db: &dyn Db, function: FunctionId) -> Vec<(FunctionId, Hint)> {
    let resolved = |written: &UnresolvedHint| match written {
        UnresolvedHint::On(name, hint) => Some((resolve_target(db, function, name).ok()?, *hint)),
        UnresolvedHint::Ghost => None,
    };
    unresolved_hints(db, function).iter().filter_map(resolved).collect()
}

/// Whether the hint `ghost` is written in the function itself.
pub fn is_marked_ghost(db: &dyn Db, function: FunctionId) -> bool {
    unresolved_hints(db, function).contains(&UnresolvedHint::Ghost)
}

/// Every hint of a module that names a function or is wrong, in order.
pub fn written_hints(db: &dyn Db, module: Module) -> Vec<WrittenHint> {
    let file = module.file(db);
    if !matches!(file.text(db), FileText::Present(text) if text.contains(HINT_PREFIX)) {
        return Vec::new();
    }
    let mut written = Vec::new();
    for HintComment { range, parsed } in hint_comments::outside_functions(parse(db, file).green()) {
        // Outside a function, a comment that only starts like a hint is no error.
        if parsed.is_ok() {
            let meaning = Err(HintError::OutsideFunction);
            written.push(WrittenHint { range, owner: None, meaning });
        }
    }
    for (entry, _, item) in outline(db, module).items(db, module) {
        let (Item::Function(owner), false) = (item, entry.duplicate) else { continue };
        for HintComment { range, parsed } in located_hints(db, owner) {
            let meaning = match parsed {
                Ok(UnresolvedHint::Ghost) => continue,
                Ok(UnresolvedHint::On(name, hint)) => {
                    resolve_target(db, owner, &name).map(|function| (function, hint))
                }
                Err(error) => Err(error),
            };
            written.push(WrittenHint { range, owner: Some(owner), meaning });
        }
    }
    written.sort_by_key(|hint| hint.range.start());
    written
}

/// A name means what it would in a call.
fn resolve_target(db: &dyn Db, owner: FunctionId, name: &Name) -> Result<FunctionId, HintError> {
    let module = owner.module(db);
    let found = match name.split_once("::") {
        Some((path, name)) => {
            resolve::qualified_function(db, module, &path.into(), &name.into()).ok()
        }
        None => match resolve::function(db, module, Some(owner), name) {
            Lookup::Local(function) | Lookup::Imported(function) => Some(function),
            Lookup::Ambiguous | Lookup::Missing => None,
        },
    };
    found.ok_or_else(|| HintError::UnknownFunction(name.clone()))
}
