//! Types a large module's functions on several threads, so that the queries which gather their
//! errors find them done.

use vera_hir::{FunctionId, Item, Module};

use crate::database::Database;
use crate::threads::parallel_map;

/// Neighbours call each other, so a thread that takes several seldom waits for another.
const FUNCTIONS_PER_CHUNK: usize = 32;

pub(super) fn type_functions(db: &Database, module: Module) {
    let outline = vera_hir::outline(db, module);
    if db.jobs() == 1 || outline.entries.len() < 4 * FUNCTIONS_PER_CHUNK {
        return;
    }
    let items = outline.items(db, module).into_iter();
    let functions: Vec<FunctionId> = items
        .filter_map(|(_, _, item)| if let Item::Function(id) = item { Some(id) } else { None })
        .collect();
    // A panic that matters comes again when the errors are gathered, and is reported from there.
    parallel_map(db, &Vec::from_iter(functions.chunks(FUNCTIONS_PER_CHUNK)), |db, chunk| {
        for &function in *chunk {
            vera_types::contract(db, function);
            vera_types::body(db, function);
        }
    });
}
