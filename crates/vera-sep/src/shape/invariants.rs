//! Bounds and parities that the numeric parameters have in every model of a base pair, by abstract
//! interpretation. They hold of all models, so they can refute but never establish.

use super::fixpoint::{Fixpoint, Production};
use super::{FIRST_SCRATCH_VARIABLE, arithmetic};
use crate::arith;
use crate::clauses::{Predicate, System};
use crate::meter::Meter;
use crate::term::{Literal, Term, Var};

/// After so many changes to an invariant, a bound that moves again is dropped.
const MAX_CHANGES_BEFORE_WIDENING: usize = 3;
const MAX_PARAMETERS: usize = 6;

/// What is known of one linear form of the parameters.
#[derive(Clone, PartialEq, Eq)]
struct Range {
    form: Term,
    low: Option<i64>,
    high: Option<i64>,
    parity: Option<i64>,
}

/// With no range, it is `true`.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Invariant(Vec<Range>);

impl Invariant {
    pub(super) fn bounds(&self, args: &[Term], out: &mut Vec<Literal>) {
        for Range { form, low, high, .. } in &self.0 {
            let value = || form.map(|var| args[var.index()].clone());
            out.extend(low.map(|low| Literal::at_most(&low.into(), &value())));
            out.extend(high.map(|high| Literal::at_most(&value(), &high.into())));
        }
    }

    /// The bounds, and each parity as an equation on a new variable.
    pub(super) fn literals(&self, args: &[Term], out: &mut Vec<Literal>) {
        self.bounds(args, out);
        for range in self.0.iter().filter(|range| range.low.is_none() || range.low != range.high) {
            if let Some(parity) = range.parity {
                let value = range.form.map(|var| args[var.index()].clone());
                out.push(has_parity(&value, parity, out.len()));
            }
        }
    }

    pub(super) fn union(&self, other: &Invariant, widens: bool) -> Invariant {
        let merge = |old: Option<i64>, new: Option<i64>, outer: fn(i64, i64) -> i64| {
            Some(outer(old?, new?)).filter(|&merged| !widens || Some(merged) == old)
        };
        let ranges = self.0.iter().zip(&other.0).map(|(old, new)| Range {
            form: old.form.clone(),
            low: merge(old.low, new.low, i64::min),
            high: merge(old.high, new.high, i64::max),
            parity: old.parity.filter(|_| old.parity == new.parity),
        });
        Invariant(ranges.collect())
    }
}

fn has_parity(term: &Term, parity: i64, unique: usize) -> Literal {
    let half = Term::from(Var::new(FIRST_SCRATCH_VARIABLE + 1 + unique).numeric(true));
    Literal::equal(term, &half.scaled(2).plus(parity))
}

/// For each predicate and base pair, where `None` means that it has no model.
pub(super) type Invariants = Vec<Vec<Option<Invariant>>>;

/// `None` if the budget ends before the invariants are inductive.
pub(super) fn infer(system: &System, fixpoint: &Fixpoint, meter: &Meter) -> Option<Invariants> {
    let mut known: Invariants = fixpoint.tables.iter().map(|t| vec![None; t.len()]).collect();
    let mut changes: Vec<_> = fixpoint.tables.iter().map(|t| vec![0; t.len()]).collect();
    loop {
        let mut is_stable = true;
        for production in &fixpoint.productions {
            let Some(found) = consequence(system, production, &known, meter) else { continue };
            let slot = &mut known[production.predicate][production.pair];
            let changes = &mut changes[production.predicate][production.pair];
            let merged = match slot {
                Some(old) => old.union(&found, *changes >= MAX_CHANGES_BEFORE_WIDENING),
                None => found,
            };
            if slot.as_ref() != Some(&merged) {
                (*slot, is_stable) = (Some(merged), false);
                *changes += 1;
            }
        }
        if !meter.spend(fixpoint.productions.len()) {
            return None;
        }
        if is_stable {
            return Some(known);
        }
    }
}

fn consequence(
    system: &System,
    production: &Production,
    known: &Invariants,
    meter: &Meter,
) -> Option<Invariant> {
    let predicate = &system.predicates[production.predicate];
    let rule = &predicate.rules[production.rule];
    let mut body = arithmetic(rule, &[]);
    for (call, &pair) in rule.calls.iter().zip(&production.premises) {
        known[call.predicate][pair].as_ref()?.literals(&call.args, &mut body);
    }
    if arith::refutes(&body, meter) {
        return None;
    }
    let range = |form: Term| {
        let (low, high) =
            arith::bounds(&body, &form, Var::new(FIRST_SCRATCH_VARIABLE).numeric(true), meter);
        let parity = (0..2).find(|parity| {
            let other = has_parity(&form, 1 - parity, body.len());
            arith::refutes(&[&body[..], &[other]].concat(), meter)
        });
        Range { form, low, high, parity }
    };
    Some(Invariant(forms(predicate).into_iter().map(range).collect()))
}

/// Each numeric parameter, and each difference of two.
pub(crate) fn forms(predicate: &Predicate) -> Vec<Term> {
    let numeric = predicate.parameters.iter().filter(|var| var.is_numeric());
    let mut forms: Vec<Term> = numeric.take(MAX_PARAMETERS).map(|&var| var.into()).collect();
    let count = forms.len();
    for first in 0..count {
        for second in first + 1..count {
            forms.push(&forms[first] - &forms[second]);
        }
    }
    forms
}
