//! Shows that a formula is false of a heap from the number of its cells alone, where trying each
//! way to share them out would take too long.
//!
//! Linear equations between a predicate's arguments and its number of cells are guessed, and only
//! those that an induction over its definition proves are kept.

use super::State;
use crate::arith::{self, Solution};
use crate::dependencies::reachable;
use crate::formula::{EntailmentProblem, Formula};
use crate::meter::Meter;
use crate::term::{Literal, Relation, Term, Var};

/// A formula with more cases than this is taken to allow any number of cells.
const MAX_CASES: usize = 64;
/// The guesses are `cells = factor * argument + offset`, the same with the sides exchanged, and
/// `cells = argument - argument + offset`.
const MAX_FACTOR: i64 = 4;
const MAX_OFFSET: i64 = 2;
/// Later parameters take part in no guess.
const MAX_PARAMETERS: usize = 12;

/// Whether no heap of the state's size satisfies `formula`, given the values of its variables.
pub(super) fn excludes(
    problem: &EntailmentProblem,
    formula: &Formula,
    state: &State,
    meter: &Meter,
) -> bool {
    let equations = prove_equations(problem, formula, meter);
    let mut counter = Counter { equations: &equations, fresh: problem.goal.variables.len(), meter };
    let value = |var: Var| Term::from(state.values.get(&var).copied().unwrap_or(0));
    let values =
        formula.free_vars().into_iter().map(|var| Literal::equal(&var.into(), &value(var)));
    let values: Vec<Literal> = values.collect();
    let size = Term::from(state.heap.len() as i64);
    counter.cases(formula).iter().all(|case| {
        let size = Literal::equal(&case.cells, &size);
        is_contradictory(&[&case.facts[..], &values, &[size]].concat(), meter)
    })
}

/// For each predicate, terms that are zero in all of its models. They are over its parameters and
/// one more variable, which stands for the number of cells.
type Equations = Vec<Vec<Term>>;

/// Drops each guess that some case of a definition does not give, with the remaining guesses
/// assumed of the calls in it, until none is dropped. What is left holds by induction.
fn prove_equations(problem: &EntailmentProblem, formula: &Formula, meter: &Meter) -> Equations {
    let used = reachable(&problem.definitions, formula.predicates());
    let mut equations: Equations = vec![Vec::new(); problem.definitions.len()];
    for &predicate in &used {
        equations[predicate] = guesses(problem.definitions[predicate].arity);
    }
    loop {
        let mut is_stable = true;
        for &predicate in &used {
            let definition = &problem.definitions[predicate];
            let mut counter =
                Counter { equations: &equations, fresh: definition.variables.len(), meter };
            let mut cases = counter.cases(&definition.body);
            // A base case has few facts, and rules out most guesses.
            cases.sort_by_key(|case| case.facts.len());
            let parameters: Vec<Term> =
                (0..definition.arity).map(|it| Var::new(it).into()).collect();
            let follows = |case: &Case, equation: &Term| {
                is_zero(&instantiate(equation, &parameters, &case.cells), &case.facts, meter)
            };
            let before = equations[predicate].len();
            equations[predicate]
                .retain(|equation| cases.iter().all(|case| follows(case, equation)));
            is_stable &= equations[predicate].len() == before;
        }
        if is_stable {
            return equations;
        }
    }
}

fn guesses(arity: usize) -> Vec<Term> {
    let cells = Term::from(Var::new(arity));
    let parameters = || (0..arity.min(MAX_PARAMETERS)).map(|index| Term::from(Var::new(index)));
    let mut forms = vec![cells.clone()];
    for parameter in parameters() {
        forms.extend((1..=MAX_FACTOR).map(|factor| &cells - &parameter.scaled(factor)));
        forms.extend((2..=MAX_FACTOR).map(|factor| &cells.scaled(factor) - &parameter));
        let others = parameters().filter(|other| *other != parameter);
        forms.extend(others.map(|other| &cells - &(&parameter - &other)));
    }
    let shifted = |form: Term| (-MAX_OFFSET..=MAX_OFFSET).map(move |offset| form.plus(offset));
    forms.into_iter().flat_map(shifted).collect()
}

fn instantiate(equation: &Term, args: &[Term], cells: &Term) -> Term {
    equation.map(|var| args.get(var.index()).unwrap_or(cells).clone())
}

fn is_zero(term: &Term, facts: &[Literal], meter: &Meter) -> bool {
    let zero = Term::nil();
    let sides = [Literal::less(term, &zero), Literal::less(&zero, term)];
    sides.into_iter().all(|side| is_contradictory(&[facts, &[side]].concat(), meter))
}

fn is_contradictory(literals: &[Literal], meter: &Meter) -> bool {
    let mut nearest = |_, low: Option<i64>, high: Option<i64>| low.or(high).unwrap_or(0);
    meter.spend(literals.len())
        && matches!(arith::solve(literals, &mut nearest, meter), Solution::None)
}

/// One way in which a formula may hold: on a heap of `cells` cells, where the facts are true.
#[derive(Clone, Default)]
struct Case {
    facts: Vec<Literal>,
    cells: Term,
}

struct Counter<'a> {
    equations: &'a Equations,
    /// The number of the next unused variable.
    fresh: usize,
    meter: &'a Meter<'a>,
}

impl Counter<'_> {
    /// Every model of the formula falls under one of the cases.
    fn cases(&mut self, formula: &Formula) -> Vec<Case> {
        let cases = match formula {
            Formula::Pure(literal) => {
                let mut case = self.any_heap();
                // A disequality costs a split, and seldom bears on a count.
                if literal.relation != Relation::Unequal {
                    case.facts.push(literal.clone());
                }
                vec![case]
            }
            Formula::PointsTo(_) => vec![Case { facts: Vec::new(), cells: 1.into() }],
            Formula::Call(call) => {
                let mut case = self.any_heap();
                for equation in &self.equations[call.predicate] {
                    let term = instantiate(equation, &call.args, &case.cells);
                    case.facts.push(Literal::new(Relation::Equal, term));
                }
                vec![case]
            }
            Formula::Star(parts) => self.combine(Case::default(), parts, |case, cells| {
                case.cells = &case.cells + cells;
            }),
            Formula::And(parts) => {
                let unit = self.any_heap();
                self.combine(unit, parts, |case, cells| {
                    case.facts.push(Literal::equal(&case.cells, cells));
                })
            }
            Formula::Or(parts) => parts.iter().flat_map(|part| self.cases(part)).collect(),
            // No two binders share a variable, so this one may be left free.
            Formula::Exists(_, body) => self.cases(body),
            Formula::Not(_) | Formula::Wand(..) | Formula::Forall(..) => vec![self.any_heap()],
        };
        if cases.len() > MAX_CASES { vec![self.any_heap()] } else { cases }
    }

    /// The cases in which all the parts hold. `join` takes in one part's number of cells.
    fn combine(&mut self, unit: Case, parts: &[Formula], join: fn(&mut Case, &Term)) -> Vec<Case> {
        let mut cases = vec![unit];
        for part in parts {
            let choices = self.cases(part);
            if cases.len() * choices.len() > MAX_CASES {
                return vec![self.any_heap()];
            }
            let mut combined = Vec::new();
            for (case, choice) in cases.iter().flat_map(|it| choices.iter().map(move |to| (it, to)))
            {
                let facts = [&case.facts[..], &choice.facts].concat();
                if !self.meter.spend(facts.len()) {
                    return vec![self.any_heap()];
                }
                let mut both = Case { facts, cells: case.cells.clone() };
                join(&mut both, &choice.cells);
                combined.push(both);
            }
            cases = combined;
        }
        cases
    }

    fn any_heap(&mut self) -> Case {
        let cells = Term::from(Var::new(self.fresh));
        self.fresh += 1;
        Case { facts: vec![Literal::at_most(&Term::nil(), &cells)], cells }
    }
}
