//! Damages a problem slightly. A set of valid problems cannot expose a prover that says yes to
//! everything, but their near misses can.

use fastrand::Rng;

use crate::formula::{EntailmentProblem, Formula};
use crate::term::{Literal, Term};

/// The problem with one atom dropped, two arguments swapped or a number shifted by one.
pub fn mutant(problem: &EntailmentProblem, seed: u64) -> EntailmentProblem {
    let mut rng = Rng::with_seed(seed);
    let mut mutant = problem.clone();
    let goal = &mut mutant.goal;
    let side =
        if rng.bool() || goal.right == Formula::FALSE { &mut goal.left } else { &mut goal.right };
    let mut count = 0;
    side.walk(&mut |part| {
        count +=
            usize::from(matches!(part, Formula::Pure(_) | Formula::PointsTo(_) | Formula::Call(_)));
    });
    let (chosen, mut seen) = (rng.usize(1..=count.max(1)), 0);
    *side = side.map_atoms(&mut |atom| {
        seen += 1;
        if seen == chosen { damage(atom.clone(), &mut rng) } else { atom.clone() }
    });
    mutant
}

fn damage(mut atom: Formula, rng: &mut Rng) -> Formula {
    let step = if rng.bool() { 1 } else { -1 };
    let mut terms: Vec<&mut Term> = match &mut atom {
        Formula::Pure(literal) if literal.sides().is_none() => {
            return Formula::Pure(Literal::new(literal.relation, literal.term.plus(step)));
        }
        Formula::PointsTo(cell) => cell.fields.iter_mut().chain([&mut cell.address]).collect(),
        Formula::Call(call) => call.args.iter_mut().collect(),
        _ => return Formula::TRUE,
    };
    rng.shuffle(&mut terms);
    match &mut terms[..] {
        [number, ..] if number.constant != 0 => **number = number.plus(step),
        [a, b, ..] if a != b && rng.u8(..3) > 0 => std::mem::swap(*a, *b),
        _ => return Formula::EMP,
    }
    atom
}
