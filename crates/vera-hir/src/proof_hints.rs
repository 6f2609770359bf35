//! Proof hints: line comments inside a function that start with `--@`.

pub use vera_syntax::ast::HINT_PREFIX;
use vera_syntax::{SyntaxKind, TextRange, TextSize};

use crate::item_tree::item_tree;
use crate::resolve::{self, Lookup};
use crate::{Db, FileText, FunctionId, Item, Module, Name, outline, parse};

/// The deepest that a hint may have a recursive definition unfolded.
pub const MAX_FUEL: u32 = 16;

/// What a proof sees of a specification function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Its contract alone.
    Hide,
    /// Its definition.
    Reveal {
        /// How deep a recursive one is unfolded, if not to the default.
        fuel: Option<u32>,
    },
}

/// Why a hint has no meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HintError {
    /// Its words fit no form.
    Malformed,
    /// Not a number from 1 to [`MAX_FUEL`].
    BadFuel,
    /// It is written outside any function, so it applies to no proof.
    OutsideFunction,
    /// No function in scope has the name.
    UnknownFunction(Name),
}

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
    let own =
        written_hints(db, function.module(db)).iter().filter(|hint| hint.owner == Some(function));
    own.filter_map(|hint| hint.meaning.clone().ok()).collect()
}

/// Every hint of a module, well formed or not, in order.
#[salsa::tracked]
pub fn written_hints(db: &dyn Db, module: Module) -> Vec<WrittenHint> {
    let file = module.file(db);
    if !matches!(file.text(db), FileText::Present(text) if text.contains(HINT_PREFIX)) {
        return Vec::new();
    }
    let _span = tracing::debug_span!("written_hints", module = %module.label(db)).entered();
    let items = outline(db, module).items(db, module);
    let functions: Vec<(TextRange, FunctionId)> = items
        .iter()
        .zip(&item_tree(db, file).entries)
        .filter_map(|((_, _, item), located)| match item {
            Item::Function(function) => Some((located.location, *function)),
            Item::Data(_) | Item::Alias(_) | Item::Effect(_) | Item::Ability(_) => None,
        })
        .collect();
    // A helper follows its parent, so the last function around an offset is the innermost.
    let owner = |offset: TextSize| {
        let started = &functions[..functions.partition_point(|(range, _)| range.start() <= offset)];
        started
            .iter()
            .rev()
            .find(|(range, _)| range.contains(offset))
            .map(|(_, function)| *function)
    };
    let tokens =
        parse(db, file).syntax().descendants_with_tokens().filter_map(|it| it.into_token());
    tokens
        .filter(|token| token.kind() == SyntaxKind::LineComment)
        .filter_map(|token| {
            let text = token.text().strip_prefix(HINT_PREFIX)?;
            let (range, owner) = (token.text_range(), owner(token.text_range().start()));
            // A comment may follow a hint.
            let words = text.split_whitespace().take_while(|word| !word.starts_with("--"));
            let meaning = match (owner, parse_hint(&words.collect::<Vec<_>>())) {
                (None, Ok(_)) => Err(HintError::OutsideFunction),
                // Outside a function, a comment that only starts like a hint is no error.
                (None, Err(_)) => return None,
                (Some(owner), parsed) => {
                    parsed.and_then(|(name, hint)| Ok((resolve_target(db, owner, name)?, hint)))
                }
            };
            Some(WrittenHint { range, owner, meaning })
        })
        .collect()
}

fn parse_hint<'a>(words: &[&'a str]) -> Result<(&'a str, Hint), HintError> {
    match *words {
        ["hide", name] => Ok((name, Hint::Hide)),
        ["reveal", name] => Ok((name, Hint::Reveal { fuel: None })),
        ["reveal", name, "fuel", fuel] => match fuel.parse() {
            Ok(fuel @ 1..=MAX_FUEL) => Ok((name, Hint::Reveal { fuel: Some(fuel) })),
            Ok(_) | Err(_) => Err(HintError::BadFuel),
        },
        _ => Err(HintError::Malformed),
    }
}

/// A name means what it would in a call.
fn resolve_target(db: &dyn Db, owner: FunctionId, name: &str) -> Result<FunctionId, HintError> {
    let module = owner.module(db);
    let found = match name.split_once("::") {
        Some((path, name)) => {
            resolve::qualified_function(db, module, &path.into(), &name.into()).ok()
        }
        None => match resolve::function(db, module, Some(owner), &name.into()) {
            Lookup::Local(function) | Lookup::Imported(function) => Some(function),
            Lookup::Ambiguous | Lookup::Missing => None,
        },
    };
    found.ok_or_else(|| HintError::UnknownFunction(name.into()))
}
