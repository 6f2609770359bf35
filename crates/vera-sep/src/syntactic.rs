//! What can be seen from the form of an entailment, for any connectives.

use crate::formula::{Cell, Entailment, Formula, Layout};
use crate::meter::Meter;
use crate::term::{Relation, Term, Var};

/// Whether the left side is the right side with, at most, something added to its conjunctions or
/// taken from its disjunctions.
pub(crate) fn is_evident(goal: &Entailment, meter: &Meter) -> bool {
    let mut solved: rustc_hash::FxHashMap<Var, Term> = Default::default();
    for conjunct in goal.left.conjuncts() {
        let Formula::Pure(literal) = conjunct else { continue };
        let term = literal.term.map(|var| solved.get(&var).cloned().unwrap_or_else(|| var.into()));
        if let Some((var, value)) = term.solve_for(|_| literal.relation == Relation::Equal) {
            meter.spend(solved.len() / 8);
            solved.values_mut().for_each(|term| term.substitute(var, &value));
            solved.insert(var, value);
        }
    }
    let image = |var| solved.get(&var).cloned().unwrap_or_else(|| var.into());
    implies(&goal.left.map_vars(&image), &goal.right.map_vars(&image), meter)
}

fn implies(left: &Formula, right: &Formula, meter: &Meter) -> bool {
    if !meter.spend(1) {
        return false;
    }
    match (left, right) {
        (_, Formula::Pure(literal)) if literal.truth() == Some(true) => true,
        (Formula::Pure(literal), _) if literal.truth() == Some(false) => true,
        (_, Formula::And(parts)) => parts.iter().all(|part| implies(left, part, meter)),
        (Formula::Or(parts), _) => parts.iter().all(|part| implies(part, right, meter)),
        (Formula::And(parts), _) if parts.iter().any(|part| implies(part, right, meter)) => true,
        (_, Formula::Or(parts)) => parts.iter().any(|part| implies(left, part, meter)),
        (Formula::Not(left), Formula::Not(right)) => implies(right, left, meter),
        (Formula::Wand(a, b), Formula::Wand(c, d)) => implies(c, a, meter) && implies(b, d, meter),
        (Formula::Star(_), _) | (_, Formula::Star(_)) => {
            let (mut given, mut wanted) = (left.factors(), right.factors());
            let count = wanted.len();
            wanted.retain(|factor| **factor != Formula::TRUE);
            let has_slack = wanted.len() < count;
            let is_matched = wanted.iter().all(|wanted| {
                let partner = given.iter().position(|given| implies(given, wanted, meter));
                partner.map(|partner| given.remove(partner)).is_some()
            });
            is_matched && (has_slack || given.is_empty())
        }
        _ => left == right,
    }
}

/// Entailments that together imply this one, and the reason, if a connective can be taken off.
pub(crate) fn reduce(
    goal: &Entailment,
    layouts: &[Layout],
) -> Option<(Vec<Entailment>, &'static str)> {
    let with = |left: Formula, right: &Formula| Entailment {
        variables: goal.variables.clone(),
        left,
        right: right.clone(),
    };
    let left = || goal.left.clone();
    Some(match &goal.right {
        Formula::And(parts) if parts.len() > 1 => {
            (parts.iter().map(|part| with(left(), part)).collect(), "prove each conjunct")
        }
        Formula::Forall(_, body) => (vec![with(left(), body)], "the bound variables are arbitrary"),
        Formula::Wand(given, wanted) => {
            let left = Formula::Star(vec![left(), (**given).clone()]);
            (vec![with(left, wanted)], "move the wand's premise to the left")
        }
        Formula::Not(denied) if **denied == Formula::EMP => {
            let mut goal = goal.clone();
            let cases = layouts.iter().map(|&layout| some_cell(layout, &mut goal.variables));
            goal.right = Formula::Star(vec![Formula::Or(cases.collect()), Formula::TRUE]);
            (vec![goal], "a heap with a cell is not empty")
        }
        Formula::Not(denied) => {
            let left = Formula::And(vec![left(), (**denied).clone()]);
            (vec![with(left, &Formula::FALSE)], "assume what is denied")
        }
        _ => (vec![with(use_wand(&goal.left)?, &goal.right)], "apply a wand to its premise"),
    })
}

/// Any one cell of the layout, over new variables.
fn some_cell((tag, arity): Layout, variables: &mut Vec<String>) -> Formula {
    let first = variables.len();
    variables.resize(first + 1 + arity, "v".into());
    let vars: Vec<Var> = (first..variables.len()).map(Var::new).collect();
    let fields = vars[1..].iter().map(|&var| var.into()).collect();
    let cell = Formula::PointsTo(Cell { address: vars[0].into(), tag, fields });
    Formula::Exists(vars, cell.into())
}

/// Replaces `A * (A -* B)` by `B`.
fn use_wand(formula: &Formula) -> Option<Formula> {
    if let Formula::And(parts) = formula {
        let (index, used) =
            parts.iter().enumerate().find_map(|(i, part)| Some((i, use_wand(part)?)))?;
        let mut parts = parts.clone();
        parts[index] = used;
        return Some(Formula::And(parts));
    }
    let factors = formula.factors();
    (0..factors.len()).find_map(|index| {
        let Formula::Wand(premise, conclusion) = factors[index] else { return None };
        let mut rest = factors.clone();
        rest.remove(index);
        for needed in premise.factors() {
            rest.remove(rest.iter().position(|factor| *factor == needed)?);
        }
        Some(Formula::Star(rest.into_iter().chain([&**conclusion]).cloned().collect()))
    })
}
