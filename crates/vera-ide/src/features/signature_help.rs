//! The signature of the call that the cursor is in.
//!
//! The call is found by counting brackets backwards, since it is usually unfinished.

use std::ops::Range;

use vera_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken, TextSize};

use super::declarations::CallSignature;
use super::parsed::{ParsedFile, code_before, one_line, parent_kind, tokens_before};

/// How to call a function, an operation or a constructor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignatureHelp {
    /// The signature, on one line.
    pub label: String,
    /// The bytes of `label` that each parameter takes.
    pub parameters: Vec<Range<usize>>,
    /// The argument at the cursor, from 0, counting a piped value. `None` if it is one too many.
    pub active_parameter: Option<usize>,
    /// The `requires` and `ensures` clauses that say more than `true`, as Vera text.
    pub contract: Vec<String>,
    /// The line comments directly above the declaration, as plain text.
    pub documentation: Option<String>,
}

pub(crate) fn signature_help(source: &ParsedFile<'_>, offset: TextSize) -> Option<SignatureHelp> {
    let (callee, commas) = open_call(source.root.token_at_offset(offset).left_biased()?)?;
    let definition = source.classify(&callee)?;
    let CallSignature { label, parameters } = definition.callable(source.db)?;
    let declared = definition.declared(source.db);
    let clauses = declared.iter().flat_map(|it| it.node.children());
    let says_something = |clause: &SyntaxNode| {
        matches!(clause.kind(), K::RequiresClause | K::EnsuresClause)
            && clause.first_child().is_some_and(|condition| condition.text() != "true")
    };
    let active = commas + usize::from(is_piped(&callee));
    Some(SignatureHelp {
        active_parameter: if active < parameters.len() { Some(active) } else { None },
        label,
        parameters,
        contract: clauses.filter(says_something).map(|clause| one_line(&clause)).collect(),
        documentation: declared.and_then(|it| it.documentation()),
    })
}

/// The name before the nearest open argument list, and how many arguments are finished.
fn open_call(last: SyntaxToken) -> Option<(SyntaxToken, usize)> {
    let (mut depth, mut commas) = (0_usize, 0);
    for token in std::iter::once(last.clone()).chain(tokens_before(&last)) {
        match token.kind() {
            K::RParen | K::RBracket | K::RBrace => depth += 1,
            K::LParen | K::LBracket | K::LBrace | K::InterpolationStart if depth > 0 => depth -= 1,
            K::Comma if depth == 0 && parent_kind(&token) != K::TypeArgs => commas += 1,
            K::LBrace | K::Semicolon if depth == 0 => return None,
            K::LParen | K::LBracket | K::InterpolationStart => {
                let callee = code_before(&token).next().filter(|name| {
                    token.kind() == K::LParen
                        && matches!(name.kind(), K::LowerIdent | K::UpperIdent)
                });
                match callee {
                    Some(name) if is_declared(&name) => return None,
                    Some(name) => return Some((name, commas)),
                    None => commas = 0,
                }
            }
            _ => {}
        }
    }
    None
}

fn is_declared(name: &SyntaxToken) -> bool {
    matches!(parent_kind(name), K::FnDecl | K::OpDecl | K::Constructor)
}

fn is_piped(callee: &SyntaxToken) -> bool {
    let is_qualifier =
        |kind| matches!(kind, K::Dot | K::ColonColon | K::LowerIdent | K::UpperIdent);
    code_before(callee).find(|it| !is_qualifier(it.kind())).is_some_and(|it| it.kind() == K::Pipe)
}
