//! Fourier–Motzkin elimination over the integers. It settles nearly every question that the prover
//! asks in far less time than a round trip to Z3, and says so when it cannot.

use rustc_hash::FxHashMap;

use crate::meter::Meter;
use crate::term::{Literal, Relation, Term, Var};

/// More new bounds than this from one variable are dropped.
const MAX_COMBINATIONS: usize = 256;
const MAX_SPLITS: usize = 24;

pub(crate) type Assignment = FxHashMap<Var, i64>;
/// Picks a variable's value between its bounds.
pub(crate) type Chooser<'a> = &'a mut dyn FnMut(Var, Option<i64>, Option<i64>) -> i64;

pub(crate) enum Solution {
    None,
    /// Satisfies every literal.
    Found(Assignment),
    Unknown,
}

/// How an eliminated variable gets its value back.
enum BackSubstitution {
    Defined(Var, Term),
    Bounded(Var, Vec<Literal>),
}

pub(crate) fn solve(literals: &[Literal], choose: Chooser, meter: &Meter) -> Solution {
    solve_splitting(&mut literals.to_vec(), choose, MAX_SPLITS, meter)
}

/// Disequalities are left out until a solution breaks one.
fn solve_splitting(
    all: &mut Vec<Literal>,
    choose: Chooser,
    splits: usize,
    meter: &Meter,
) -> Solution {
    let mut system = Elimination::new(all.clone(), meter);
    system.eliminate(&|_| true, true);
    if system.is_contradictory {
        return Solution::None;
    }
    let mut values = system.assignment(choose);
    let broken = all.iter().find(|literal| {
        let value = |var| *values.entry(var).or_insert_with(|| choose(var, None, None));
        !literal.accepts(literal.term.evaluate(value))
    });
    let term = match broken {
        None => return Solution::Found(values),
        Some(Literal { relation: Relation::Unequal, term }) if splits > 0 && !meter.is_spent() => {
            term.clone()
        }
        Some(_) => return Solution::Unknown,
    };
    let mut result = Solution::None;
    for side in [Literal::less(&Term::nil(), &term), Literal::less(&term, &Term::nil())] {
        all.push(side);
        let solution = solve_splitting(all, choose, splits - 1, meter);
        all.pop();
        match solution {
            Solution::None => {}
            Solution::Found(_) => return solution,
            Solution::Unknown => result = Solution::Unknown,
        }
    }
    result
}

/// What follows about the other variables, and whether it is equivalent to `exists hidden.
/// literals`.
pub(crate) fn project(
    literals: Vec<Literal>,
    hidden: &dyn Fn(Var) -> bool,
    meter: &Meter,
) -> (Vec<Literal>, bool) {
    let mut system = Elimination::new(literals, meter);
    system.eliminate(hidden, false);
    if system.is_contradictory {
        return (vec![Literal::new(Relation::Equal, 1.into())], true);
    }
    (system.literals, system.is_exact)
}

struct Elimination<'a> {
    literals: Vec<Literal>,
    steps: Vec<BackSubstitution>,
    is_contradictory: bool,
    is_exact: bool,
    meter: &'a Meter<'a>,
}

impl<'a> Elimination<'a> {
    fn new(literals: Vec<Literal>, meter: &'a Meter<'a>) -> Self {
        Elimination { literals, steps: Vec::new(), is_contradictory: false, is_exact: true, meter }
    }

    /// With `all`, every variable is hidden, so any may be traded for another.
    fn eliminate(&mut self, hidden: &dyn Fn(Var) -> bool, all: bool) {
        while self.drop_trivial() {
            let mut equations = self.literals.iter().filter(|l| l.relation == Relation::Equal);
            let unit = equations.clone().find_map(|equation| equation.term.solve_for(hidden));
            let shrunk = || equations.next().filter(|_| all).and_then(|e| shrink(&e.term));
            let Some((var, value)) = unit.or_else(shrunk) else { break };
            self.literals.iter_mut().for_each(|literal| literal.substitute(var, &value));
            self.steps.push(BackSubstitution::Defined(var, value));
            if self.meter.is_spent() {
                break;
            }
        }
        while self.drop_trivial() && !self.meter.is_spent() {
            self.keep_tightest();
            let Some(var) = self.cheapest(hidden) else { break };
            self.combine(var);
        }
        // What is left on a hidden variable is a disequality, which one of infinitely many values
        // meets, or else is lost.
        for literal in self.literals.extract_if(.., |literal| literal.term.vars().any(hidden)) {
            self.is_exact &= literal.relation == Relation::Unequal && !self.meter.is_spent();
        }
    }

    /// Whether no contradiction has shown.
    fn drop_trivial(&mut self) -> bool {
        self.meter.spend(2 + self.literals.len());
        self.is_contradictory |= self.literals.iter().any(|l| l.truth() == Some(false));
        self.literals.retain(|literal| literal.truth().is_none());
        !self.is_contradictory
    }

    fn keep_tightest(&mut self) {
        self.literals.sort_unstable_by(|a, b| b.cmp(a));
        self.literals.dedup_by(|later, kept| {
            let are_bounds = later.relation == Relation::AtMost && kept.relation == later.relation;
            later == kept || are_bounds && later.term.parts() == kept.term.parts()
        });
    }

    fn cheapest(&self, hidden: &dyn Fn(Var) -> bool) -> Option<Var> {
        let bounds = self.literals.iter().filter(|l| l.relation == Relation::AtMost);
        let mut uses: Vec<_> =
            bounds.flat_map(|l| l.term.parts()).filter(|p| hidden(p.0)).collect();
        self.meter.spend(2 * uses.len());
        uses.sort_unstable();
        let cheapest = uses.chunk_by(|a, b| a.0 == b.0).min_by_key(|uses| {
            let upper = uses.iter().filter(|part| part.1 > 0).count();
            (uses.iter().any(|part| part.1.abs() > 1), upper * (uses.len() - upper))
        });
        cheapest.map(|uses| uses[0].0)
    }

    fn combine(&mut self, var: Var) {
        let mentions = |literal: &mut Literal| literal.term.coefficient(var) != 0;
        let (bounds, others): (Vec<_>, Vec<_>) =
            self.literals.extract_if(.., mentions).partition(|l| l.relation == Relation::AtMost);
        let (upper, lower): (Vec<_>, Vec<_>) =
            bounds.iter().map(|bound| &bound.term).partition(|term| term.coefficient(var) > 0);
        let is_one_sided = upper.is_empty() || lower.is_empty();
        self.is_exact &= others.iter().all(|l| is_one_sided && l.relation == Relation::Unequal);
        self.is_exact &= upper.len() * lower.len() <= MAX_COMBINATIONS;
        let pairs = upper.iter().flat_map(|upper| lower.iter().map(move |lower| (upper, lower)));
        for (upper, lower) in pairs.take(MAX_COMBINATIONS) {
            let (a, b) = (upper.coefficient(var), -lower.coefficient(var));
            self.is_exact &= a == 1 || b == 1;
            let mut sum = upper.scaled(b);
            sum.add_scaled(lower, a);
            self.literals.push(Literal::new(Relation::AtMost, sum));
        }
        self.steps.push(BackSubstitution::Bounded(var, bounds));
    }

    /// A candidate, which may break a literal that was dropped.
    fn assignment(&self, choose: Chooser) -> Assignment {
        let mut values = Assignment::default();
        for step in self.steps.iter().rev() {
            let mut value_of = |var| *values.entry(var).or_insert_with(|| choose(var, None, None));
            let (var, value) = match step {
                BackSubstitution::Defined(var, term) => (*var, term.evaluate(value_of)),
                BackSubstitution::Bounded(var, bounds) => {
                    let (mut low, mut high) = (None, None::<i64>);
                    for Literal { term, .. } in bounds {
                        let rest = term.evaluate(|v| if v == *var { 0 } else { value_of(v) });
                        let coefficient = term.coefficient(*var);
                        let bound = (-rest).div_euclid(coefficient.abs());
                        if coefficient > 0 {
                            high = Some(high.map_or(bound, |high| high.min(bound)));
                        } else {
                            low = low.max(Some(-bound));
                        }
                    }
                    (*var, choose(*var, low, high))
                }
            };
            values.insert(var, value);
        }
        values
    }
}

/// A change of variable, one to one on the integers, that takes a step of Euclid's algorithm on the
/// coefficients of an equation.
fn shrink(equation: &Term) -> Option<(Var, Term)> {
    let &(var, least) = equation.parts().iter().min_by_key(|part| part.1.abs())?;
    let mut value = Term::from(var);
    for &(other, coefficient) in equation.parts().iter().filter(|part| part.0 != var) {
        value.add_scaled(&other.into(), -(coefficient / least));
    }
    Some((var, value))
}
