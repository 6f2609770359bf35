//! Infers the part of the left side that the right does not use: an `F` with `P |- Q * F`.

use crate::clauses::{Heap, System};
use crate::formula::{EntailmentProblem, Formula};
use crate::meter::{Meter, Resources};
use crate::print::Printer;
use crate::solve::{Solver, answer};
use crate::term::Var;
use crate::{EntailmentAnswer, EntailmentVerdict, cyclic};

/// The percentage of the remaining steps for deciding `P |- Q * true`.
const AFFINE_PERCENT: u64 = 50;
/// The percentage for a proof by unfolding, whose branches show what is left over.
const LEFTOVER_PERCENT: u64 = 40;
/// The percentage for checking each candidate frame.
const CANDIDATE_PERCENT: u64 = 30;
/// How many leftovers are each tried as the whole frame.
const MAX_SINGLE_CANDIDATES: usize = 4;

/// The frame, in the text syntax, with the proof of `P |- Q * F`. Without a frame, the answer is
/// that of `P |- Q * true`.
pub fn infer_frame(
    problem: &EntailmentProblem,
    resources: Resources,
) -> (Option<String>, EntailmentAnswer) {
    let meter = Meter::new(resources);
    let mut frame = None;
    let answer = answer(&meter, || {
        let affine = problem.affine();
        let loosest = meter.share(AFFINE_PERCENT, || Solver::new(&affine, &meter).run());
        if !matches!(loosest, EntailmentVerdict::Valid(_)) {
            return loosest;
        }
        let mut solver = Solver::new(&affine, &meter);
        meter
            .share(LEFTOVER_PERCENT, || solver.by_unfolding(&System::new(&affine), cyclic::ROUNDS));
        let (text, verdict) = (candidates(solver.leftovers).into_iter())
            .find_map(|cases| meter.share(CANDIDATE_PERCENT, || check(problem, &cases, &meter)))
            .unwrap_or_else(|| ("true".into(), loosest));
        frame = Some(text);
        verdict
    });
    (frame.filter(|_| matches!(answer.verdict, EntailmentVerdict::Valid(_))), answer)
}

/// One leftover may cover the others, which reads better than their disjunction.
fn candidates(leftovers: Vec<Heap>) -> Vec<Vec<Heap>> {
    let mut candidates: Vec<_> =
        leftovers.iter().take(MAX_SINGLE_CANDIDATES).map(|heap| vec![heap.clone()]).collect();
    if leftovers.len() != 1 {
        candidates.push(leftovers);
    }
    candidates
}

/// Proves the entailment with the disjunction of the cases as its frame.
fn check(
    problem: &EntailmentProblem,
    cases: &[Heap],
    meter: &Meter,
) -> Option<(String, EntailmentVerdict)> {
    let free = problem.goal.free_vars();
    let is_bound = |var: Var| !free.contains(&Var::new(var.index()));
    let mut extended = problem.clone();
    let names = &mut extended.goal.variables;
    let mut formulas = Vec::new();
    for case in cases {
        let (first, mut bound) = (names.len(), indexmap::IndexSet::new());
        let renamed = case.map(|var| {
            if !is_bound(var) {
                return var.into();
            }
            let (position, _) = bound.insert_full(var);
            var.renumbered(first + position).into()
        });
        let unused = (1..).map(|n| format!("v{n}")).filter(|name| !names.contains(name));
        names.extend(unused.take(bound.len()).collect::<Vec<_>>());
        formulas.push(renamed.to_formula(is_bound));
    }
    let frame = Formula::Or(formulas);
    let framed = extended.with_frame(frame.clone());
    let verdict = Solver::new(&framed, meter).run();
    match verdict {
        EntailmentVerdict::Valid(_) => Some((Printer::of(&framed).formula(&frame), verdict)),
        EntailmentVerdict::Invalid(_) | EntailmentVerdict::Unknown(_) => None,
    }
}
