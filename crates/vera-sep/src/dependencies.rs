//! Which predicates use which, and whether their recursion has a least fixed point.

use indexmap::IndexSet;

use crate::formula::{Definition, Formula};

/// How many predicates one input may define.
pub(crate) const MAX_DEFINITIONS: usize = 1000;

/// The predicates that `roots` lead to, themselves included, in order of first use.
pub(crate) fn reachable(
    definitions: &[Definition],
    roots: impl IntoIterator<Item = usize>,
) -> IndexSet<usize> {
    let mut found: IndexSet<usize> = roots.into_iter().collect();
    let mut next = 0;
    while let Some(&predicate) = found.get_index(next) {
        found.extend(definitions[predicate].body.predicates());
        next += 1;
    }
    found
}

pub(crate) fn is_recursive(definitions: &[Definition], predicate: usize) -> bool {
    reachable(definitions, definitions[predicate].body.predicates()).contains(&predicate)
}

/// Whether it never depends on itself under a negation or on the left of a wand.
pub(crate) fn is_strictly_positive(definitions: &[Definition], predicate: usize) -> bool {
    let mut negative = Vec::new();
    definitions[predicate].body.walk(&mut |formula| {
        if let Formula::Not(inner) | Formula::Wand(inner, _) = formula {
            negative.extend(inner.predicates());
        }
    });
    !reachable(definitions, negative).contains(&predicate)
}
