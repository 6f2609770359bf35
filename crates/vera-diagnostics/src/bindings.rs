//! Says which binding a slot means, by its label and by where it comes from.
//!
//! A binding is given as its written type, or for the value of an invariant as the data declaration.

use vera_hir::{Db, File, FunctionId, Site};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, SyntaxToken};
use vera_types::contract;
use vera_types::core::Contract;

use crate::location::Location;
use crate::text::{shortened, spelled_out};

/// A label is cut after this many characters.
const MAX_LABEL_CHARS: usize = 32;

/// The [`description`] of the binding at `site`.
pub(crate) fn describe(db: &dyn Db, site: Site) -> Option<String> {
    let (file, binding) = node_at(db, site)?;
    Some(description(db, file, &binding))
}

/// The description of each parameter.
pub(crate) fn parameter_origins(db: &dyn Db, function: FunctionId) -> Vec<String> {
    let Some(Contract { code, params, .. }) = contract(db, function) else { return Vec::new() };
    params.iter().map_while(|&param| describe(db, code.locals[param].site)).collect()
}

/// The label of the binding at `site`.
pub(crate) fn label_at(db: &dyn Db, site: Site) -> Option<String> {
    label_after(&node_at(db, site)?.1)
}

/// The innermost node around a site.
pub fn node_at(db: &dyn Db, site: Site) -> Option<(File, SyntaxNode)> {
    let (file, range) = vera_hir::locate(db, site)?;
    match vera_hir::parse(db, file).syntax().covering_element(range) {
        SyntaxElement::Node(node) => Some((file, node)),
        SyntaxElement::Token(token) => Some((file, token.parent()?)),
    }
}

/// The label, if there is one, and the origin.
pub fn description(db: &dyn Db, file: File, binding: &SyntaxNode) -> String {
    match label_after(binding) {
        Some(label) => format!("{label}: {}", origin(db, file, binding)),
        None => origin(db, file, binding),
    }
}

/// A few words such as `param 2` or `let, line 7`.
pub fn origin(db: &dyn Db, file: File, binding: &SyntaxNode) -> String {
    let Some(parent) = binding.parent() else { return String::new() };
    let owner = parent.parent();
    let line = || Location::new(db, file, binding.text_range()).start.line;
    let name = |node: &SyntaxNode| {
        let mut tokens = node.children_with_tokens().filter_map(SyntaxElement::into_token);
        let name = tokens.find(|token| matches!(token.kind(), K::LowerIdent | K::UpperIdent));
        name.map(|it| it.text().to_owned()).unwrap_or_default()
    };
    // The position of a node among its siblings, counting from 1.
    let place = |node: &SyntaxNode| {
        std::iter::successors(Some(node.clone()), SyntaxNode::prev_sibling).count()
    };
    match (parent.kind(), &owner) {
        (K::Signature, Some(owner)) if owner.kind() == K::FnDecl => {
            format!("param {}", place(binding))
        }
        (K::Signature, Some(owner))
            if owner.parent().is_some_and(|it| it.kind() == K::QuantifierExpr) =>
        {
            format!("index, line {}", line())
        }
        (K::Signature, _) => format!("closure param {}, line {}", place(binding), line()),
        (K::ReturnType, _) => "the result".to_owned(),
        (K::LetStmt, _) => format!("let, line {}", line()),
        (K::DestructureStmt, _) => format!("let field {}, line {}", place(binding), line()),
        (K::BindingPattern, Some(owner)) if owner.kind() == K::ConstructorPattern => {
            format!("{} field {}, line {}", name(owner), place(&parent), line())
        }
        (K::BindingPattern, _) => format!("match, line {}", line()),
        (K::HandlerState, _) => format!("handler state, line {}", line()),
        (K::HandlerClause, _) => format!("{} param {}", name(&parent), place(binding)),
        (K::RefinementType, _) => "refined value".to_owned(),
        _ => "checked value".to_owned(),
    }
}

/// The words of the `/* label */` that follows a written type.
pub fn label_after(ty: &SyntaxNode) -> Option<String> {
    let mut following =
        std::iter::successors(ty.last_token()?.next_token(), SyntaxToken::next_token);
    let comment = following.find(|token| token.kind() != K::Whitespace)?;
    let text = comment.text().strip_prefix("/*")?.strip_suffix("*/")?;
    let label = shortened(text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_LABEL_CHARS);
    Some(spelled_out(&label)).filter(|label| !label.is_empty())
}
