//! Conjunctions of linear literals: by elimination where that is conclusive, and otherwise by Z3.

mod builder;
mod elimination;

use vera_smt::{Effort, Outcome, Sort};

pub(crate) use self::builder::{Builder, Expr};
pub(crate) use self::elimination::{Assignment, Solution, project, solve};
use crate::meter::Meter;
use crate::term::{Literal, Relation, Term, Var};

/// The distance between the values that unbounded variables are given.
const SPREAD: i64 = 101;

/// Whether the literals have a common solution, if that can be told.
pub(crate) fn is_satisfiable(literals: &[Literal], meter: &Meter) -> Option<bool> {
    // Values far apart seldom break a disequality.
    let mut next = 0_i64;
    let mut spread = |_, low: Option<i64>, high: Option<i64>| {
        next += SPREAD;
        low.or(high).unwrap_or(next)
    };
    match solve(literals, &mut spread, meter) {
        Solution::None => Some(false),
        Solution::Found(_) => Some(true),
        Solution::Unknown => {
            let mut builder = Builder::default();
            let formula = builder.literals(literals);
            match meter.ask(&builder.finish(formula, Vec::new(), Effort::Modest)) {
                Outcome::Proved => Some(false),
                Outcome::Refuted(_) => Some(true),
                Outcome::OppositeProved(_)
                | Outcome::Unknown
                | Outcome::Saturated
                | Outcome::Aborted(_) => None,
            }
        }
    }
}

pub(crate) fn refutes(literals: &[Literal], meter: &Meter) -> bool {
    is_satisfiable(literals, meter) == Some(false)
}

/// Whether Z3 proves that the facts leave values for the existential variables of the claims.
pub(crate) fn has_witnesses(facts: &[Literal], claims: &[Literal], meter: &Meter) -> bool {
    let mut builder = Builder::default();
    let mut bound = Vec::new();
    for var in claims.iter().flat_map(|claim| claim.term.vars()) {
        if var.is_existential() && !builder.values.contains_key(&var) {
            let variable = builder.bound(Sort::Int);
            builder.values.insert(var, variable);
            bound.push(variable);
        }
    }
    let (facts, claims) = (builder.literals(facts), builder.literals(claims));
    let witnessed = builder.exists(&bound, claims);
    let unwitnessed = builder.not(witnessed);
    let formula = builder.and([facts, unwitnessed]);
    meter.ask(&builder.finish(formula, Vec::new(), Effort::Modest)) == Outcome::Proved
}

/// Bounds that the literals put on a term. `unused` occurs in neither.
pub(crate) fn bounds(
    literals: &[Literal],
    term: &Term,
    unused: Var,
    meter: &Meter,
) -> (Option<i64>, Option<i64>) {
    let mut literals = literals.to_vec();
    literals.push(Literal::equal(term, &unused.into()));
    let (mut low, mut high) = (None, None::<i64>);
    for Literal { relation, term } in project(literals, &|var| var != unused, meter).0 {
        let sign = term.coefficient(unused);
        let bound = -term.constant * sign.signum();
        let is_equation = relation == Relation::Equal && sign == 1;
        if is_equation || relation == Relation::AtMost && sign == -1 {
            low = low.max(Some(bound));
        }
        if is_equation || relation == Relation::AtMost && sign == 1 {
            high = Some(high.map_or(bound, |high| high.min(bound)));
        }
    }
    (low, high)
}
