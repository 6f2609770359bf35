//! The lemmas of a file that are proved so far, and which of them a claim gets.
//!
//! Giving every claim all the earlier lemmas would make a file cost the square of its length. So a
//! claim first gets a few, and gets them all only if those leave it undecided.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

/// How many of the earliest lemmas a claim first gets, and how many of the latest. The earliest are
/// usually the basic ones, and the latest were written for it.
pub(super) const MAX_LEMMAS_FROM_EACH_END: usize = 16;

/// Lemmas are named by their positions among the claims.
#[derive(Default)]
pub(super) struct ProvedLemmas {
    /// By the last predicate that a lemma mentions, and then by all that it mentions, sorted. Most
    /// lemmas mention a built-in predicate, and those are defined first.
    groups: FxHashMap<Option<usize>, FxHashMap<Vec<usize>, Vec<usize>>>,
}

impl ProvedLemmas {
    /// Lemmas must be added in the order of the file.
    pub(super) fn add(&mut self, position: usize, mut predicates: Vec<usize>) {
        predicates.sort_unstable();
        predicates.dedup();
        let groups = self.groups.entry(predicates.last().copied()).or_default();
        groups.entry(predicates).or_default().push(position);
    }

    /// The lemmas that mention only predicates in `reached`.
    pub(super) fn about(&self, reached: &IndexSet<usize>) -> ApplicableLemmas<'_> {
        let keys = reached.iter().copied().map(Some).chain([None]);
        let groups = keys.filter_map(|last| self.groups.get(&last)).flatten();
        let applicable =
            groups.filter(|(predicates, _)| predicates.iter().all(|it| reached.contains(it)));
        ApplicableLemmas { groups: applicable.map(|(_, lemmas)| &lemmas[..]).collect() }
    }
}

pub(super) struct ApplicableLemmas<'a> {
    /// Each is in the order of the file.
    groups: Vec<&'a [usize]>,
}

impl ApplicableLemmas<'_> {
    pub(super) fn count(&self) -> usize {
        self.groups.iter().map(|group| group.len()).sum()
    }

    /// In the order of the file.
    pub(super) fn all(&self) -> Vec<usize> {
        let mut lemmas = self.groups.concat();
        lemmas.sort_unstable();
        lemmas
    }

    /// The earliest and the latest, in the order of the file.
    pub(super) fn first_choice(&self) -> Vec<usize> {
        let mut lemmas = Vec::from_iter(self.groups.iter().flat_map(|group| ends(group)));
        lemmas.sort_unstable();
        ends(&lemmas).collect()
    }
}

fn ends(lemmas: &[usize]) -> impl Iterator<Item = usize> {
    let (earliest, rest) = lemmas.split_at(lemmas.len().min(MAX_LEMMAS_FROM_EACH_END));
    let latest = &rest[rest.len().saturating_sub(MAX_LEMMAS_FROM_EACH_END)..];
    earliest.iter().chain(latest).copied()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Document, EntailmentAnswer, EntailmentVerdict, Proof, UnknownReason};

    fn lemmas(count: usize) -> String {
        (0..count)
            .map(|n| format!("lemma l{n}: ls(x, y) * z |-> {n} |- ls(x, y) * true;\n"))
            .collect()
    }

    /// The names of the lemmas in each problem that is asked. A problem is valid if `is_enough`
    /// says so of those names.
    fn asked(source: &str, is_enough: impl Fn(bool, &[String]) -> bool) -> Vec<Vec<String>> {
        let mut asked = Vec::new();
        Document::parse(source).unwrap().solve_each(|claim, problem| {
            let names = Vec::from_iter(problem.lemmas.iter().map(|(name, _)| name.clone()));
            let verdict = if is_enough(claim.is_lemma, &names) {
                EntailmentVerdict::Valid(Proof::single(String::new(), "for the test"))
            } else {
                EntailmentVerdict::Unknown(UnknownReason::OutOfSteps)
            };
            asked.push(names);
            EntailmentAnswer { verdict, ever_aborted: false }
        });
        asked
    }

    #[test]
    fn the_problems_of_a_file_grow_linearly_with_its_lemmas() {
        let asked = asked(&lemmas(2_000), |_, _| true);
        assert_eq!(asked.len(), 2_000);
        assert_eq!(asked.iter().map(Vec::len).max(), Some(2 * MAX_LEMMAS_FROM_EACH_END));
        let last = asked.last().unwrap();
        assert_eq!((last[0].as_str(), last[last.len() - 1].as_str()), ("l0", "l1998"));
    }

    #[test]
    fn a_claim_that_the_first_choice_leaves_undecided_gets_every_lemma() {
        let source = lemmas(100) + "check ls(x, y) |- ls(x, y);";
        let asked = asked(&source, |is_lemma, names| is_lemma || names.contains(&"l50".to_owned()));
        let sizes = Vec::from_iter(asked[100..].iter().map(Vec::len));
        assert_eq!(sizes, [2 * MAX_LEMMAS_FROM_EACH_END, 100]);
    }

    #[test]
    fn a_claim_gets_only_proved_lemmas_about_the_predicates_that_it_reaches() {
        let source = "pred one(x) := x |-> 1; pred two(x) := x |-> 2;
            lemma first: one(x) |- one(x);
            lemma both: one(x) * two(y) |- two(y) * one(x);
            lemma none: emp |- emp;
            check one(x) |- one(x);";
        assert_eq!(asked(source, |_, _| true).last().unwrap(), &["first", "none"]);
        assert_eq!(asked(source, |_, _| false), [[""; 0]; 4]);
    }
}
