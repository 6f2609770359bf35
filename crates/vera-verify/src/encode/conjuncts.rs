//! Splits a claim at its `&&`s, through branches and definitions, to name the part that fails.

use rustc_hash::FxHashMap;
use vera_hir::Site;
use vera_smt::{Effort, Node, Op, Question, Term};

use super::{Diagnosis, Encoder, Purpose};
use crate::terms::TRUE;

const MAX_CONJUNCTS: usize = 24;
const MAX_STEPS: usize = 500;

/// How conditions were written. Kept only while a claim is being split.
#[derive(Default)]
pub(super) struct WrittenConjuncts {
    operands: FxHashMap<Term, [(Term, Site); 2]>,
    /// The body of each call that was unfolded.
    pub(super) definitions: FxHashMap<Term, Term>,
}

struct Conjunct {
    guard: Term,
    claim: Term,
    /// The innermost operand of `&&` that holds it.
    site: Option<Site>,
}

impl Encoder<'_> {
    pub(super) fn is_splitting(&self) -> bool {
        matches!(self.purpose, Purpose::Explain { diagnosis: Diagnosis::Conjuncts, .. })
    }

    /// The conjunction of two operands.
    pub(super) fn conjoin(&mut self, operands: [(Term, Site); 2]) -> Term {
        let terms = operands.map(|(term, _)| term);
        if !self.is_splitting() {
            return self.terms.all(terms);
        }
        // Not folded, or a constant operand would lose its place.
        let term = self.terms.apply(Op::And, &terms);
        self.conjuncts.operands.insert(term, operands);
        term
    }

    pub(super) fn note_definition(&mut self, call: Term, body: Term) {
        if self.is_splitting() {
            self.conjuncts.definitions.insert(call, body);
        }
    }

    /// Asks for each conjunct in the order of evaluation, given the ones before it.
    pub(super) fn conjunct_goals(&mut self, claim: Term) {
        let mut pending = vec![Conjunct { guard: TRUE, claim, site: None }];
        for _ in 0..MAX_STEPS {
            let Some(part) = pending.pop() else { return };
            if let Some(parts) = self.split(&part) {
                pending.extend(parts.into_iter().rev());
            } else if let Some(site) = part.site {
                let claim = self.terms.implies(part.guard, part.claim);
                let goal = self.goal(claim, Question::Valid, Effort::Full);
                self.output.conjuncts.push((site, goal));
            }
            if self.output.conjuncts.len() == MAX_CONJUNCTS {
                return;
            }
        }
    }

    fn split(&mut self, part: &Conjunct) -> Option<Vec<Conjunct>> {
        let Conjunct { guard, claim, site } = *part;
        // Each is split once, since a recursive definition leads back to itself.
        if let Some(body) = self.conjuncts.definitions.remove(&claim) {
            return Some(vec![Conjunct { guard, claim: body, site }]);
        }
        if let Some(&[(first, here), (second, there)]) = self.conjuncts.operands.get(&claim) {
            return Some(vec![
                Conjunct { guard, claim: first, site: Some(here) },
                Conjunct { guard: self.terms.and(guard, first), claim: second, site: Some(there) },
            ]);
        }
        let Node::Apply(op, args) = self.terms.node(claim).clone() else { return None };
        let cases = match (op, &args[..]) {
            (Op::And, _) => args.iter().map(|&arg| (TRUE, arg)).collect(),
            (Op::Implies, &[premise, conclusion]) => vec![(premise, conclusion)],
            (Op::Or, &[first, second]) => vec![(self.terms.not(first), second)],
            (Op::Ite, &[test, then, otherwise]) => {
                vec![(test, then), (self.terms.not(test), otherwise)]
            }
            _ => return None,
        };
        let part =
            |(condition, claim)| Conjunct { guard: self.terms.and(guard, condition), claim, site };
        Some(cases.into_iter().map(part).collect())
    }
}
