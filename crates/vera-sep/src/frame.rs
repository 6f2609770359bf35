//! Infers what the left side has to spare: an `F` with `P |- Q * F`.

use crate::clauses::{Heap, System};
use crate::formula::{Formula, Problem};
use crate::meter::{Meter, Resources};
use crate::print::Printer;
use crate::solve::{Solver, answer};
use crate::term::Var;
use crate::{Answer, Verdict, cyclic};

/// The frame, in the text syntax, with the proof of `P |- Q * F`. Without a frame, the answer is
/// that of `P |- Q * true`.
pub fn infer_frame(problem: &Problem, resources: Resources) -> (Option<String>, Answer) {
    let meter = Meter::new(resources);
    let mut frame = None;
    let answer = answer(&meter, || {
        let affine = problem.affine();
        let loosest = meter.share(50, || Solver::new(&affine, &meter).run());
        if !matches!(loosest, Verdict::Valid(_)) {
            return loosest;
        }
        let mut solver = Solver::new(&affine, &meter);
        meter.share(40, || solver.by_unfolding(&System::new(&affine), cyclic::ROUNDS));
        let (text, verdict) = (candidates(solver.leftovers).into_iter())
            .find_map(|cases| meter.share(30, || check(problem, &cases, &meter)))
            .unwrap_or_else(|| ("true".into(), loosest));
        frame = Some(text);
        verdict
    });
    (frame.filter(|_| matches!(answer.verdict, Verdict::Valid(_))), answer)
}

/// One leftover may cover the others, which reads better than their disjunction.
fn candidates(leftovers: Vec<Heap>) -> Vec<Vec<Heap>> {
    let mut candidates: Vec<_> = leftovers.iter().take(4).map(|heap| vec![heap.clone()]).collect();
    candidates.extend((leftovers.len() != 1).then_some(leftovers));
    candidates
}

/// Proves the entailment with the disjunction of the cases as its frame.
fn check(problem: &Problem, cases: &[Heap], meter: &Meter) -> Option<(String, Verdict)> {
    let free = problem.goal.free_vars();
    let is_bound = |var: Var| !free.contains(&Var::new(var.index()));
    let mut extended = problem.clone();
    let names = &mut extended.goal.variables;
    let mut formulas = Vec::new();
    for case in cases {
        let (first, mut bound) = (names.len(), indexmap::IndexSet::new());
        let renamed = case.map(|var| match is_bound(var) {
            true => var.renumbered(first + bound.insert_full(var).0).into(),
            false => var.into(),
        });
        let unused = (1..).map(|n| format!("v{n}")).filter(|name| !names.contains(name));
        names.extend(unused.take(bound.len()).collect::<Vec<_>>());
        formulas.push(renamed.to_formula(is_bound));
    }
    let frame = Formula::Or(formulas);
    let framed = extended.with_frame(frame.clone());
    let verdict = Solver::new(&framed, meter).run();
    matches!(verdict, Verdict::Valid(_)).then(|| (Printer::of(&framed).formula(&frame), verdict))
}
