//! How tightly operators bind. The parser and the formatter both read this one table.

use super::all_tokens;
use crate::{SyntaxKind as K, SyntaxNode};

/// How tightly an expression holds together, loosest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// `|>`
    Pipe,
    /// `==>`
    Implies,
    /// `||`
    Or,
    /// `&&`
    And,
    /// `==` and `!=`
    Equality,
    /// `<`, `<=`, `>` and `>=`
    Order,
    /// `+` and `-`
    Sum,
    /// `*`, `/` and `%`
    Product,
    /// `!` and `-`
    Prefix,
    /// Anything else, indexing included.
    Primary,
}

impl Precedence {
    /// The precedence of an expression's outermost operator.
    pub fn of(expr: &SyntaxNode) -> Self {
        let operator = match expr.kind() {
            K::UnaryExpr => Some(Self::Prefix),
            K::BinaryExpr | K::PipeExpr => all_tokens(expr).find_map(|it| Self::infix(it.kind())),
            _ => None,
        };
        operator.unwrap_or(Self::Primary)
    }

    /// The loosest expressions that can stand bare on the left and on the right of an operator.
    pub fn operands(self) -> (Self, Self) {
        match self {
            Self::Pipe => (self, Self::Implies),
            Self::Implies => (Self::Or, self),
            Self::Or => (self, Self::And),
            Self::And => (self, Self::Equality),
            Self::Equality => (Self::Order, Self::Order),
            Self::Order => (Self::Sum, Self::Sum),
            Self::Sum => (self, Self::Product),
            Self::Product => (self, Self::Prefix),
            Self::Prefix | Self::Primary => (self, self),
        }
    }

    pub(crate) fn infix(token: K) -> Option<Self> {
        Some(match token {
            K::Pipe => Self::Pipe,
            K::Implies => Self::Implies,
            K::OrOr => Self::Or,
            K::AndAnd => Self::And,
            K::EqEq | K::NotEq => Self::Equality,
            K::Lt | K::Gt | K::LtEq | K::GtEq => Self::Order,
            K::Plus | K::Minus => Self::Sum,
            K::Star | K::Slash | K::Percent => Self::Product,
            _ => return None,
        })
    }
}
