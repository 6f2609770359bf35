//! Decides formulas without recursive predicates, with any nesting of connectives and wands.
//!
//! Such a formula has a model only if it has a small one: the cells that it names, and a few more.
//! So one question to Z3 settles it. Under a quantifier that holds only if the left side lists
//! its cells.

mod encode;
mod inline;

use vera_smt::{Effort, Outcome, SolverValue};

use self::encode::{HeapEncoder, Slot};
use self::inline::inline;
use crate::arith::{Builder, Expr};
use crate::checker::{Block, State};
use crate::footprint::footprints;
use crate::formula::{Cell, EntailmentProblem, Formula};
use crate::meter::Meter;

pub(crate) enum Decision {
    /// With the number of cells that was enough.
    Valid(usize),
    /// For the model checker to confirm.
    Refuted(State),
}

pub(crate) fn decide(problem: &EntailmentProblem, meter: &Meter) -> Option<Decision> {
    let goal = &problem.goal;
    let negation = Formula::And(vec![goal.left.clone(), Formula::Not(goal.right.clone().into())]);
    let negation =
        without_witnesses(inline(&negation, &problem.definitions, goal.variables.len())?);
    let mut encoder = HeapEncoder {
        builder: Builder::default(),
        layouts: problem.layouts(),
        meter,
        is_approximate: false,
        is_outermost: true,
        stars: Default::default(),
    };
    let heap = match footprints(&negation) {
        Some(listed) => listed_heap(&listed, &mut encoder),
        None => {
            let is_spatial = |part: &Formula| {
                matches!(part, Formula::Exists(..) | Formula::Forall(..)) && !part.is_pure()
            };
            encoder.is_approximate = negation.contains(&is_spatial);
            encoder.any_heap(&[&negation]).0
        }
    };
    let mut parts = vec![encoder.can_add(&[], &heap)?, encoder.holds(&negation, &heap)?];
    let HeapEncoder { mut builder, layouts, is_approximate, .. } = encoder;
    for slot in &heap {
        let numbers: Vec<_> = (0..layouts.len() as i64).map(|number| builder.int(number)).collect();
        let cases: Vec<_> = numbers.into_iter().map(|n| builder.equal(slot.layout, n)).collect();
        parts.push(builder.or(cases));
    }
    let formula = builder.and(parts);

    let vars = goal.sides().map(Formula::free_vars).concat();
    let mut observed: Vec<Expr> = vars.iter().map(|&var| builder.term(&var.into())).collect();
    for slot in &heap {
        observed.extend([slot.is_present, slot.address, slot.layout].iter().chain(&slot.fields));
    }
    let values = match meter.ask(&builder.finish(formula, observed, Effort::Full)) {
        Outcome::Proved if is_approximate => return None,
        Outcome::Proved => return Some(Decision::Valid(heap.len())),
        Outcome::Refuted(model) => model.0.iter().map(integer).collect::<Option<Vec<i64>>>()?,
        Outcome::OppositeProved(_)
        | Outcome::Unknown
        | Outcome::Saturated
        | Outcome::Aborted(_) => return None,
    };
    let mut values = values.into_iter();
    let mut state = State { values: vars.into_iter().zip(&mut values).collect(), heap: Vec::new() };
    for slot in &heap {
        let (is_present, address, layout) = (values.next()?, values.next()?, values.next()?);
        let mut fields: Vec<i64> = values.by_ref().take(slot.fields.len()).collect();
        let &(tag, arity) = layouts.get(usize::try_from(layout).ok()?)?;
        fields.truncate(arity);
        if is_present == 1 {
            state.heap.push(Block { address, tag, fields });
        }
    }
    Some(Decision::Refuted(state))
}

/// Frees the existential variables that lie under no negation, which keeps satisfiability.
fn without_witnesses(formula: Formula) -> Formula {
    let each = |parts: Vec<Formula>| parts.into_iter().map(without_witnesses).collect();
    match formula {
        Formula::Exists(_, body) => without_witnesses(*body),
        Formula::And(parts) => Formula::And(each(parts)),
        Formula::Or(parts) => Formula::Or(each(parts)),
        Formula::Star(parts) => Formula::Star(each(parts)),
        Formula::Not(inner) => match *inner {
            Formula::Forall(_, body) => without_witnesses(Formula::Not(body)),
            other => Formula::Not(other.into()),
        },
        other => other,
    }
}

/// A slot for each cell that some footprint has.
fn listed_heap(listed: &[Vec<&Cell>], encoder: &mut HeapEncoder) -> Vec<Slot> {
    if let [only] = listed {
        return encoder.heap_of(only);
    }
    let mut cells = listed.concat();
    cells.sort_unstable();
    cells.dedup();
    let mut heap = encoder.heap_of(&cells);
    heap.iter_mut()
        .for_each(|slot| slot.is_present = encoder.builder.constant(vera_smt::Sort::Bool));
    heap
}

fn integer(value: &SolverValue) -> Option<i64> {
    match *value {
        SolverValue::Bool(truth) => Some(truth.into()),
        SolverValue::Int(number) => i64::try_from(number).ok().filter(|&number| number != i64::MIN),
        _ => None,
    }
}
