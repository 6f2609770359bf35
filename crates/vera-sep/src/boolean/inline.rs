//! Replaces calls by the bodies of their predicates, where no recursion makes that endless.

use crate::formula::{Definition, Formula, MAX_DEPTH};
use crate::term::{Term, Var};

const MAX_CALLS: usize = 2000;
const MAX_NODES: usize = 1_000_000;

/// New bound variables are numbered from `fresh`.
pub(super) fn inline(
    formula: &Formula,
    definitions: &[Definition],
    fresh: usize,
) -> Option<Formula> {
    Inliner { definitions, fresh, calls: 0, nodes: 0 }.copy(formula, &|var| var.into(), 0)
}

struct Inliner<'a> {
    definitions: &'a [Definition],
    fresh: usize,
    calls: usize,
    nodes: usize,
}

impl Inliner<'_> {
    fn copy(
        &mut self,
        formula: &Formula,
        image: &dyn Fn(Var) -> Term,
        depth: usize,
    ) -> Option<Formula> {
        self.nodes += 1;
        if depth > 4 * MAX_DEPTH || self.nodes > MAX_NODES {
            return None;
        }
        let mut copy = |part: &Formula| self.copy(part, image, depth + 1);
        let binders = |vars: &[Var]| vars.iter().filter_map(|&var| image(var).as_var()).collect();
        Some(match formula {
            Formula::Pure(literal) => Formula::Pure(literal.map(image)),
            Formula::PointsTo(cell) => Formula::PointsTo(cell.map(image)),
            Formula::Star(parts) => Formula::Star(parts.iter().map(copy).collect::<Option<_>>()?),
            Formula::And(parts) => Formula::And(parts.iter().map(copy).collect::<Option<_>>()?),
            Formula::Or(parts) => Formula::Or(parts.iter().map(copy).collect::<Option<_>>()?),
            Formula::Not(inner) => Formula::Not(copy(inner)?.into()),
            Formula::Wand(a, b) => Formula::Wand(copy(a)?.into(), copy(b)?.into()),
            Formula::Exists(vars, body) => Formula::Exists(binders(vars), copy(body)?.into()),
            Formula::Forall(vars, body) => Formula::Forall(binders(vars), copy(body)?.into()),
            Formula::Call(call) => {
                let (definition, args) = (&self.definitions[call.predicate], call.map(image).args);
                let first = self.fresh;
                self.fresh += definition.variables.len();
                self.calls += 1;
                if self.calls > MAX_CALLS {
                    return None;
                }
                let local = |var: Var| Var::new(first + var.index()).into();
                let image = |var: Var| args.get(var.index()).cloned().unwrap_or_else(|| local(var));
                self.copy(&definition.body, &image, depth + 1)?
            }
        })
    }
}
