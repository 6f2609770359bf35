//! The abstract tree, in a form that both printers read.

use vera_syntax::LineCol;

/// A part of the abstract tree.
pub(super) enum AstValue {
    Null,
    Bool(bool),
    /// In decimal, of any size.
    Int(String),
    Float(f64),
    Text(String),
    Operator(String),
    Span(LineCol, LineCol),
    List(Vec<AstValue>),
    /// A type's name and its fields.
    Node(&'static str, Vec<(&'static str, AstValue)>),
}
