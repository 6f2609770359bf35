//! The syntax of proof hints: line comments that start with `--@`.

use rowan::{GreenNodeData, Language, NodeOrToken};
use vera_syntax::ast::HINT_PREFIX;
use vera_syntax::{SyntaxKind, TextRange, TextSize, Vera};

use crate::Name;

/// The deepest that a hint may have a recursive definition unfolded.
pub const MAX_FUEL: u32 = 16;

/// What a proof sees of a specification function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// A well-formed hint, as written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnresolvedHint {
    /// Marks the function that it is written in.
    Ghost,
    /// The name of a function, and what is asked for it.
    On(Name, Hint),
}

/// A comment that starts like a hint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HintComment {
    pub range: TextRange,
    pub parsed: Result<UnresolvedHint, HintError>,
}

impl HintComment {
    pub(crate) fn shifted(&self, offset: TextSize) -> Self {
        Self { range: self.range + offset, parsed: self.parsed.clone() }
    }
}

/// The hints below `node` that are in no function below it. Ranges count from its start.
pub(crate) fn outside_functions(node: &GreenNodeData) -> Vec<HintComment> {
    let mut found = Vec::new();
    collect(node, TextSize::default(), &mut found);
    found
}

fn collect(node: &GreenNodeData, start: TextSize, found: &mut Vec<HintComment>) {
    let mut offset = start;
    for child in node.children() {
        match (child, Vera::kind_from_raw(child.kind())) {
            (NodeOrToken::Node(_), SyntaxKind::FnDecl) => {}
            (NodeOrToken::Node(inner), _) => collect(inner, offset, found),
            (NodeOrToken::Token(comment), SyntaxKind::LineComment) => {
                if let Some(text) = comment.text().strip_prefix(HINT_PREFIX) {
                    let range = TextRange::at(offset, comment.text_len());
                    found.push(HintComment { range, parsed: parse_hint(text) });
                }
            }
            (NodeOrToken::Token(_), _) => {}
        }
        offset += child.text_len();
    }
}

fn parse_hint(text: &str) -> Result<UnresolvedHint, HintError> {
    // A comment may follow a hint.
    let words = text.split_whitespace().take_while(|word| !word.starts_with("--"));
    let on = |name: &str, hint| Ok(UnresolvedHint::On(name.into(), hint));
    match *Vec::from_iter(words) {
        ["ghost"] => Ok(UnresolvedHint::Ghost),
        ["hide", name] => on(name, Hint::Hide),
        ["reveal", name] => on(name, Hint::Reveal { fuel: None }),
        ["reveal", name, "fuel", fuel] => match fuel.parse() {
            Ok(fuel @ 1..=MAX_FUEL) => on(name, Hint::Reveal { fuel: Some(fuel) }),
            Ok(_) | Err(_) => Err(HintError::BadFuel),
        },
        _ => Err(HintError::Malformed),
    }
}
