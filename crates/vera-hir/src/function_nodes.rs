//! Gives each function's syntax a place of its own in the dependency graph.
//!
//! An edit runs `function_nodes` once, and salsa compares each node's syntax with what it was. So
//! no query runs for a function that the edit left alone.

use std::sync::Arc;

use crate::item_tree::{ItemSyntax, item_tree};
use crate::{Db, EntryKind, File, FunctionId, Name, Outline};

/// It is identified by its name and its parent, so it outlasts an edit to its syntax.
#[salsa::tracked]
struct FunctionNode<'db> {
    parent: Option<FunctionNode<'db>>,
    name: Name,
    #[tracked]
    syntax: ItemSyntax,
}

#[derive(PartialEq, Eq, salsa::SalsaValue)]
struct FunctionNodes<'db> {
    outline: Arc<Outline>,
    /// One for each of the outline's entries.
    nodes: Vec<Option<FunctionNode<'db>>>,
}

/// `None` if the function no longer exists.
pub(crate) fn function_syntax(db: &dyn Db, id: FunctionId) -> Option<&ItemSyntax> {
    Some(function_node(db, id)?.syntax(db))
}

/// A query of its own, so that a new declaration does not lower the others again.
#[salsa::tracked(returns(copy))]
fn function_node<'db>(db: &'db dyn Db, id: FunctionId) -> Option<FunctionNode<'db>> {
    let all = function_nodes(db, id.module(db).file(db));
    all.nodes[all.outline.position_of_function(db, id)?]
}

#[salsa::tracked]
fn function_nodes<'db>(db: &'db dyn Db, file: File) -> FunctionNodes<'db> {
    let tree = item_tree(db, file);
    let mut nodes: Vec<Option<FunctionNode<'db>>> = Vec::with_capacity(tree.entries.len());
    for (entry, item) in tree.outline.entries.iter().zip(&tree.entries) {
        if entry.kind != EntryKind::Function || entry.duplicate {
            nodes.push(None);
            continue;
        }
        let parent = entry.parent.and_then(|position| nodes[position]);
        nodes.push(Some(FunctionNode::new(db, parent, entry.name.clone(), item.syntax.clone())));
    }
    FunctionNodes { outline: Arc::clone(&tree.outline), nodes }
}
