//! Typed views of the syntax tree.
//!
//! A view is a cheap handle on a node. Accessors return `Option`, or yield fewer
//! children, where a syntax error left a part out; in an item without
//! [`Item::has_error`], everything the grammar requires is there.

/// Declares a view of each node kind of the same name, with its simple accessors.
macro_rules! nodes {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $how:ident $(<$ty:ident>)? $(($($arg:tt)*))?),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub struct $name(crate::SyntaxNode);

        impl rowan::ast::AstNode for $name {
            type Language = crate::Vera;

            fn can_cast(kind: crate::SyntaxKind) -> bool {
                kind == crate::SyntaxKind::$name
            }

            fn cast(node: crate::SyntaxNode) -> Option<Self> {
                Self::can_cast(node.kind()).then_some(Self(node))
            }

            fn syntax(&self) -> &crate::SyntaxNode {
                &self.0
            }
        }

        impl $name {
            $(accessor! { $(#[$field_doc])* $field: $how $(<$ty>)? $(($($arg)*))? })*
        }
    )*};
}

/// `child<T>(n)` is the `n`th child of a type, `children<T>` all of them, and
/// `within<T>(Kind)` those inside a list node; likewise for tokens.
macro_rules! accessor {
    ($(#[$doc:meta])* $field:ident: child<$ty:ident> $(($index:literal))?) => {
        $(#[$doc])*
        pub fn $field(&self) -> Option<$ty> {
            super::children(&self.0).nth(0 $(+ $index)?)
        }
    };
    ($(#[$doc:meta])* $field:ident: children<$ty:ident>) => {
        $(#[$doc])*
        pub fn $field(&self) -> impl Iterator<Item = $ty> + use<> {
            super::children(&self.0)
        }
    };
    ($(#[$doc:meta])* $field:ident: within<$ty:ident>($list:ident)) => {
        $(#[$doc])*
        pub fn $field(&self) -> impl Iterator<Item = $ty> + use<> {
            let list = super::child_of_kind(&self.0, crate::SyntaxKind::$list);
            list.into_iter().flat_map(|list| super::children(&list))
        }
    };
    ($(#[$doc:meta])* $field:ident: token($kind:ident $(, $index:literal)?)) => {
        $(#[$doc])*
        pub fn $field(&self) -> Option<crate::SyntaxToken> {
            super::tokens(&self.0, crate::SyntaxKind::$kind).nth(0 $(+ $index)?)
        }
    };
    ($(#[$doc:meta])* $field:ident: tokens($kind:ident)) => {
        $(#[$doc])*
        pub fn $field(&self) -> impl Iterator<Item = crate::SyntaxToken> + use<> {
            super::tokens(&self.0, crate::SyntaxKind::$kind)
        }
    };
    ($(#[$doc:meta])* $field:ident: names_within($list:ident)) => {
        $(#[$doc])*
        pub fn $field(&self) -> impl Iterator<Item = crate::SyntaxToken> + use<> {
            let list = super::child_of_kind(&self.0, crate::SyntaxKind::$list);
            list.into_iter().flat_map(|list| super::tokens(&list, crate::SyntaxKind::UpperIdent))
        }
    };
}

/// Declares a choice between views.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident($node:ident)),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("See [`", stringify!($node), "`].")] $variant($node),)*
        }

        impl rowan::ast::AstNode for $name {
            type Language = crate::Vera;

            fn can_cast(kind: crate::SyntaxKind) -> bool {
                matches!(kind, $(crate::SyntaxKind::$node)|*)
            }

            fn cast(node: crate::SyntaxNode) -> Option<Self> {
                match node.kind() {
                    $(crate::SyntaxKind::$node => Some(Self::$variant($node(node))),)*
                    _ => None,
                }
            }

            fn syntax(&self) -> &crate::SyntaxNode {
                match self {
                    $(Self::$variant(node) => &node.0,)*
                }
            }
        }

        $(impl From<$node> for $name {
            fn from(node: $node) -> Self {
                Self::$variant(node)
            }
        })*
    )*};
}

mod expressions;
mod items;
mod precedence;
mod types;

pub use expressions::*;
pub use items::*;
pub use precedence::Precedence;
pub use rowan::ast::AstNode;
pub use types::*;

use crate::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, Vera};

/// What makes a line comment a proof hint.
pub const HINT_PREFIX: &str = "--@";

/// The text that a diagnostic about `node` points at. A declaration starts after its
/// visibility, a block at its first statement, and `(e)` is at `e`.
pub fn location(node: &SyntaxNode) -> TextRange {
    let range = node.text_range();
    match node.kind() {
        SyntaxKind::ParenExpr => node.first_child().map_or(range, |inner| location(&inner)),
        SyntaxKind::Block => match (node.first_child(), node.last_child()) {
            (Some(first), Some(last)) => first.text_range().cover(last.text_range()),
            _ => range,
        },
        SyntaxKind::FnDecl | SyntaxKind::DataDecl => node
            .children_with_tokens()
            .find(|it| {
                !it.kind().is_trivia()
                    && !matches!(it.kind(), SyntaxKind::PublicKw | SyntaxKind::PrivateKw)
            })
            .map_or(range, |first| TextRange::new(first.text_range().start(), range.end())),
        _ => range,
    }
}

fn children<N: AstNode<Language = Vera>>(parent: &SyntaxNode) -> impl Iterator<Item = N> + use<N> {
    parent.children().filter_map(N::cast)
}

fn child_of_kind(parent: &SyntaxNode, kind: SyntaxKind) -> Option<SyntaxNode> {
    parent.children().find(|child| child.kind() == kind)
}

fn all_tokens(parent: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    parent.children_with_tokens().filter_map(|child| child.into_token())
}

fn tokens(parent: &SyntaxNode, kind: SyntaxKind) -> impl Iterator<Item = SyntaxToken> + use<> {
    all_tokens(parent).filter(move |token| token.kind() == kind)
}
