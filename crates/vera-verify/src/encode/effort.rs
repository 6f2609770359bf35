//! Lowers the effort of goals on which the solver would spend much and prove next to nothing.

use vera_smt::{Effort, Node, Op, Problem};

use crate::CheckKind;
use crate::obligation::RaisedCheck;

/// Z3 builds a circuit for each product, quotient and root of floats before any limit applies. That
/// takes about a second, and intervals find the bounds that a conversion needs. They cannot look
/// inside a quantifier, so a problem with one keeps its effort.
pub(super) fn spare_float_circuits(problem: &mut Problem, checks: &[RaisedCheck]) {
    let conversions = checks.iter().filter(|check| check.kind == CheckKind::FloatToIntDomain);
    let goals: Vec<usize> = conversions.filter_map(|check| check.goal).collect();
    let is_circuit = |node: &Node| {
        matches!(node, Node::Apply(Op::FloatMultiply | Op::FloatDivide | Op::FloatSqrt, _))
    };
    if goals.is_empty() || problem.is_quantified() || !problem.nodes.iter().any(is_circuit) {
        return;
    }
    for goal in goals {
        problem.goals[goal].effort = Effort::Quick;
    }
}
