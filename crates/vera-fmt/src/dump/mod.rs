//! Prints the tree of a file that has no syntax error.

mod build;
mod print;
mod tree;

use std::fmt::{self, Write};

use vera_syntax::{Parse, SyntaxElement, SyntaxNode};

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

/// The text of a tree would pass the limit on its size.
#[derive(Debug, thiserror::Error)]
#[error("its tree takes more than {} GiB of text", MAX_BYTES >> 30)]
pub struct DumpTooLarge;

/// The tree of `parse` as text.
pub fn dump(parse: &Parse, form: Dump) -> Result<String, DumpTooLarge> {
    let mut out = BoundedString(String::new());
    let written = match form {
        Dump::Syntax => concrete(&mut out, &parse.syntax(), 0),
        Dump::Ast => print::text(&mut out, &build::program(parse), 0),
        Dump::AstJson => {
            print::json(&mut out, &build::program(parse), 0).and_then(|()| writeln!(out))
        }
    };
    written.map(|()| out.0).map_err(|_| DumpTooLarge)
}

fn concrete(out: &mut BoundedString, node: &SyntaxNode, indent: usize) -> fmt::Result {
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

/// Fails once it would hold more than [`MAX_BYTES`].
struct BoundedString(String);

impl Write for BoundedString {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_BYTES { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}
