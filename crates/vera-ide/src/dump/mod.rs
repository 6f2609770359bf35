//! Prints the tree of a file that has no syntax error.

mod build;
mod print;

use std::fmt::{self, Write};

use vera_syntax::{LineCol, Parse, SyntaxElement, SyntaxNode};

/// Indentation makes the text of a deep tree hundreds of times larger than its source.
const MAX_BYTES: usize = 1 << 30;

/// A way to print a file's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dump {
    /// The concrete tree: every node, token and comment, with its byte range.
    Syntax,
    /// The abstract tree, as indented text.
    Ast,
    /// The abstract tree, in the reference's JSON shape.
    AstJson,
}

#[derive(Debug, thiserror::Error)]
#[error("its tree takes more than {} GiB of text", MAX_BYTES >> 30)]
pub(crate) struct TooLarge;

pub(crate) fn dump(parse: &Parse, form: Dump) -> Result<String, TooLarge> {
    let mut out = Capped(String::new());
    let written = match form {
        Dump::Syntax => concrete(&mut out, &parse.syntax(), 0),
        Dump::Ast => print::text(&mut out, &build::program(parse), 0),
        Dump::AstJson => {
            print::json(&mut out, &build::program(parse), 0).and_then(|()| writeln!(out))
        }
    };
    written.map(|()| out.0).map_err(|_| TooLarge)
}

fn concrete(out: &mut Capped, node: &SyntaxNode, indent: usize) -> fmt::Result {
    writeln!(out, "{:indent$}{node:?}", "")?;
    let indent = indent + 2;
    node.children_with_tokens().try_for_each(|child| match child {
        SyntaxElement::Node(node) => concrete(out, &node, indent),
        SyntaxElement::Token(token) if token.kind() == vera_syntax::SyntaxKind::Whitespace => {
            Ok(())
        }
        SyntaxElement::Token(token) => {
            let (kind, range) = (token.kind(), token.text_range());
            writeln!(out, "{:indent$}{kind:?}@{range:?} {:?}", "", token.text())
        }
    })
}

/// A part of the abstract tree.
enum Value {
    Null,
    Bool(bool),
    /// In decimal, of any size.
    Int(String),
    Float(f64),
    Text(String),
    Operator(String),
    Span(LineCol, LineCol),
    List(Vec<Value>),
    /// A type's name and its fields.
    Node(&'static str, Vec<(&'static str, Value)>),
}

/// Fails once it would hold more than [`MAX_BYTES`].
struct Capped(String);

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_BYTES { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}
