//! Rewrites a file so that it holds all its mutants at once, each behind a switch.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use super::operators::Plan;

/// Follows the crate's root. The runner defines the switch.
pub(super) const DECLARATIONS: &str = r#"
unsafe extern "Rust" { safe fn is_live_mutant(id: usize) -> bool; }
fn forced(id: usize, new: bool, old: bool) -> bool { old != (old != new && is_live_mutant(id)) }
"#;

/// A query that runs mutated code must run again for each mutant. The queries above it then run
/// only if its answer has changed.
const UNTRACKED: &str = "db.report_untracked_read();";

pub(super) struct Schema {
    pub(super) text: String,
    /// Where each mutant's own code is.
    branches: Vec<(Range<usize>, usize)>,
}

impl Schema {
    /// The mutations of `plan` are numbered from `first`, and those in `dropped` are left out.
    pub(super) fn new(source: &str, plan: &Plan, first: usize, dropped: &BTreeSet<usize>) -> Self {
        // At one offset, ends come before starts, inner ends first and outer starts first.
        let mut inserts = Vec::new();
        for (id, mutation) in (first..).zip(&plan.mutations).filter(|it| !dropped.contains(&it.0)) {
            let Range { start, end } = mutation.range;
            let new = qualified(&mutation.replacement);
            let branch = format!("(if crate::is_live_mutant({id}) {{ {new} }} else {{ ");
            let (opening, closing) = match &*new {
                // Such a mutant counts as reached only where it would change the value.
                "true" | "false" => (format!("crate::forced({id}, {new}, "), ")"),
                _ => (branch, if new.ends_with(';') { " });" } else { " })" }),
            };
            inserts.push(((start, 2, Reverse(end), id), opening, Some(id)));
            inserts.push(((end, 0, Reverse(start), usize::MAX - id), closing.to_owned(), None));
        }
        let reads = plan.database_bodies.iter();
        inserts.extend(reads.map(|&body| ((body, 1, Reverse(0), 0), UNTRACKED.to_owned(), None)));
        inserts.sort();

        let (mut text, mut branches, mut copied) = (String::new(), Vec::new(), 0);
        for ((offset, ..), insert, id) in inserts {
            text.push_str(&source[copied..offset]);
            copied = offset;
            branches.extend(id.map(|id| (text.len()..text.len() + insert.len(), id)));
            text.push_str(&insert);
        }
        text.push_str(&source[copied..]);
        Schema { text, branches }
    }

    /// The mutant to blame for a compiler error at `offset`.
    pub(super) fn mutant_at(&self, offset: usize) -> Option<usize> {
        self.branches.iter().find(|(range, _)| range.contains(&offset)).map(|(_, id)| *id)
    }
}

/// The file may not import the constants that a replacement names.
fn qualified(replacement: &str) -> String {
    let names = ["TRUE", "FALSE"].into_iter();
    names.fold(replacement.to_owned(), |text, it| text.replace(it, &format!("crate::terms::{it}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutation::operators::plan;

    const SOURCE: &str = "fn f(db: &dyn Db) { if a && t.not(b) < c { facts.push(TRUE); } }";

    fn schema(dropped: impl IntoIterator<Item = usize>) -> Schema {
        let plan = plan(SOURCE, &syn::parse_file(SOURCE).unwrap(), &BTreeSet::new());
        Schema::new(SOURCE, &plan, 0, &dropped.into_iter().collect())
    }

    #[test]
    fn each_kind_of_expression_is_mutated() {
        let plan = plan(SOURCE, &syn::parse_file(SOURCE).unwrap(), &BTreeSet::new());
        let found = plan.mutations.iter().map(|it| (&SOURCE[it.range.clone()], &*it.replacement));
        let expected = [
            ("a", "true"),
            ("t.not(b) < c", "true"),
            ("a && t.not(b) < c", "false"),
            ("t.not(b) < c", "t.not(b) <= c"),
            ("t.not(b)", "b"),
            ("facts.push(TRUE);", "();"),
            ("TRUE", "FALSE"),
        ];
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn nested_mutants_make_rust_in_which_each_can_be_found() {
        let schema = schema([4]);
        syn::parse_file(&schema.text).unwrap();
        for id in 0..7 {
            let found = schema.text.find(&format!("({id}"));
            let expected = if id == 4 { None } else { Some(id) };
            assert_eq!(found.and_then(|offset| schema.mutant_at(offset)), expected);
        }
    }

    #[test]
    fn without_mutants_only_the_untracked_read_is_added() {
        assert_eq!(schema(0..7).text.replace(UNTRACKED, ""), SOURCE);
    }
}
