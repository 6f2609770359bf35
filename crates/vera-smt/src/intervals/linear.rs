//! Reads the comparisons that hold in one case as linear constraints.
//!
//! Ranges cannot see that `x + y` exceeds `x`, or that two sums are the same. This is trusted: each
//! constraint holds in every model of the case.

use rustc_hash::FxHashMap;

use super::IntervalSearch;
use super::elimination::{Linear, System};
use super::narrow::{Ranges, Rule};
use super::range::Range;
use crate::{Op, Sort, Term};

/// A longer sum counts as one variable.
const MAX_SUM_LENGTH: usize = 8;
/// A case with more terms is left to Z3, which is quicker on those.
const MAX_LINEAR_TERMS: usize = 300;

type Forms = FxHashMap<Term, Linear>;

impl IntervalSearch<'_> {
    /// Whether the comparisons among `terms` that `ranges` decide cannot all be as it says. `terms`
    /// must be in order, and hold the operands of each.
    pub(super) fn is_refuted_linearly(&self, ranges: &Ranges, terms: &[Term]) -> bool {
        if terms.len() > MAX_LINEAR_TERMS {
            return false;
        }
        let mut forms = Forms::default();
        let mut system = System::default();
        for &term in terms {
            let rule = Rule::of(self.problem, self.abstraction, term);
            if self.sorted.sort(term) == Sort::Int {
                forms.insert(term, self.form(term, rule, ranges, &forms));
            } else if let Some(rule) = rule {
                add_comparison(&mut system, &rule, ranges.get(term), &forms);
            }
        }
        let all = system.zero.iter().chain(&system.not_zero).chain(&system.at_least_zero);
        let mut variables = Vec::from_iter(all.flat_map(Linear::variables));
        variables.sort_unstable();
        variables.dedup();
        for term in variables {
            let (variable, (low, high)) =
                (Linear::variable(term), ranges.get(term).finite_bounds());
            system.at_least_zero.extend(low.and_then(|low| variable.scaled(1, -low)));
            system.at_least_zero.extend(high.and_then(|high| variable.scaled(-1, high)));
        }
        system.refute()
    }

    /// What an integer term equals in this case. At worst that is the term itself, as a variable.
    fn form(&self, term: Term, rule: Option<Rule>, ranges: &Ranges, forms: &Forms) -> Linear {
        if let Some(constant) = self.abstraction.constant(term) {
            return Linear::constant(constant);
        }
        let form = rule.and_then(|rule| expanded(&rule, ranges, forms));
        let short = form.filter(|form| form.variables().len() <= MAX_SUM_LENGTH);
        short.unwrap_or_else(|| Linear::variable(term))
    }
}

fn expanded(rule: &Rule, ranges: &Ranges, forms: &Forms) -> Option<Linear> {
    let mut operands = rule.operands.iter().map(|operand| forms.get(operand));
    match (rule.op, rule.operands) {
        (Op::Add, _) => operands.try_fold(Linear::constant(0), |sum, it| sum.combined(1, it?, 1)),
        (Op::Subtract, [a, b]) => forms.get(a)?.combined(1, forms.get(b)?, -1),
        (Op::Multiply, _) => {
            operands.try_fold(Linear::constant(1), |product, it| match product.as_constant() {
                Some(factor) => it?.scaled(factor, 0),
                None => product.scaled(it?.as_constant()?, 0),
            })
        }
        (Op::Ite, [condition, a, b]) => match ranges.get(*condition) {
            Range::TRUE => forms.get(a).cloned(),
            Range::FALSE => forms.get(b).cloned(),
            _ => None,
        },
        _ => None,
    }
}

/// Adds nothing unless `rule` compares two integers, and `truth` is decided.
fn add_comparison(system: &mut System, rule: &Rule, truth: Range, forms: &Forms) -> Option<()> {
    let [a, b] = rule.operands else { return None };
    let (a, b) = (forms.get(a)?, forms.get(b)?);
    let excess = b.combined(1, a, -1)?;
    match (rule.op, truth) {
        (Op::Equal, Range::TRUE) => system.zero.push(excess),
        (Op::Equal, Range::FALSE) => system.not_zero.push(excess),
        (Op::LessOrEqual, Range::TRUE) => system.at_least_zero.push(excess),
        (Op::Less, Range::TRUE) => system.at_least_zero.push(excess.scaled(1, -1)?),
        (Op::Less, Range::FALSE) => system.at_least_zero.push(excess.scaled(-1, 0)?),
        (Op::LessOrEqual, Range::FALSE) => system.at_least_zero.push(excess.scaled(-1, -1)?),
        _ => return None,
    }
    Some(())
}
