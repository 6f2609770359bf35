//! Unfolds specification functions: pure functions named in a contract, predicate or assertion.
//!
//! A definition is stated for one call at a time, and only under the symbol that says that this
//! call is made and returns. So it is never known outside the function's precondition, and the
//! problem needs no quantifier for it.

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::FunctionId;
use vera_smt::Term;
use vera_types::{Ty, body, cycle};

use super::calls::Call;
use super::symbols::Meaning;
use super::{Encoder, Frame, Mode, Origin, Purpose, Val};
use crate::obligation::Fidelity;
use crate::termination;
use crate::terms::TRUE;

/// How many times a recursive function is unfolded within itself.
const FUEL: usize = 2;
/// The same where every argument is a constant, so that unfolding is evaluation.
const FUEL_FOR_CONSTANTS: usize = 20;
const LARGEST_CONSTANT: usize = 200;

#[derive(Default)]
pub(super) struct Specification {
    functions: FxHashSet<FunctionId>,
    /// Calls from executable code, with their results and reach, that are unfolded if their
    /// function is named in a specification later.
    waiting: FxHashMap<FunctionId, Vec<(Call, Val, Term)>>,
    /// By the symbol that says that the call returns.
    unfolded: FxHashMap<Term, Unfolded>,
    /// The functions being unfolded, outermost first.
    open: Vec<FunctionId>,
}

#[derive(Clone, Copy)]
struct Unfolded {
    fuel: usize,
    fidelity: Fidelity,
    constant: Option<Term>,
}

impl Encoder<'_> {
    /// Adds the definition to what is known of `result`, if the function is a specification here.
    pub(super) fn specify(&mut self, call: Call, result: Val) -> Val {
        let function = call.function;
        if self.context.in_specification && self.specification.functions.insert(function) {
            let reach = self.path.reach;
            for (call, result, then) in
                self.specification.waiting.remove(&function).unwrap_or_default()
            {
                self.path.reach = then;
                self.unfold(&call, result);
            }
            self.path.reach = reach;
        }
        if self.specification.functions.contains(&function) {
            return self.unfold(&call, result);
        }
        if !self.facts.is_quantified() {
            let waiting = self.specification.waiting.entry(function).or_default();
            waiting.push((call, result.clone(), self.path.reach));
        }
        result
    }

    /// Forgets calls that mention a quantifier's variable, which the next quantifier reuses.
    pub(super) fn forget_unfoldings(&mut self, variable: Term) {
        let bit = self.terms.free(variable);
        self.specification.unfolded.retain(|&returns, _| self.terms.free(returns) & bit == 0);
    }

    fn unfold(&mut self, call: &Call, result: Val) -> Val {
        let (fuel @ 1.., Some(body)) = (self.fuel(call), body(self.db, call.function)) else {
            return result.at_best(Fidelity::Modelled);
        };
        let args: Vec<&Val> = call.args.iter().collect();
        let meaning = Meaning::Returns(call.function, call.type_args.clone());
        let returns = self.symbol_of(meaning, &args, &Ty::Bool);
        self.assume(returns, Origin::Derived);

        let known = self.specification.unfolded.get(&returns).filter(|known| known.fuel >= fuel);
        let unfolded = known.copied().or_else(|| {
            let handlers = std::mem::take(&mut self.handlers);
            self.specification.open.push(call.function);
            let value = self.expand(Mode::Ask, |encoder| {
                encoder.context.function = Some(call.function);
                encoder.context.in_specification = true;
                encoder.path.reach = returns;
                encoder.path.cells.clear();
                let mut frame = Frame::new(&body.code, &call.type_args, &body.params, &call.args);
                encoder.eval_as(&mut frame, body.root, &result.ty)
            });
            self.specification.open.pop();
            self.handlers = handlers;
            let value = value?;
            let equal = self.terms.same(result.term, value.term);
            let definition = self.terms.implies(returns, equal);
            self.define(definition);
            let constant = self.is_constant(value.term).then_some(value.term);
            let unfolded =
                Unfolded { fuel, fidelity: value.fidelity.min(Fidelity::Modelled), constant };
            self.specification.unfolded.insert(returns, unfolded);
            Some(unfolded)
        });
        match unfolded {
            Some(Unfolded { fidelity, constant, .. }) => {
                Val { term: constant.unwrap_or(result.term), ..result.at_best(fidelity) }
            }
            None => result.at_best(Fidelity::Modelled),
        }
    }

    /// How many more times this call may be unfolded. A function that is not known to terminate
    /// has no definition, and nothing is proved of a cycle from its own definitions.
    fn fuel(&mut self, call: &Call) -> usize {
        if self.is_own(call.function) {
            return 0;
        }
        let members = cycle(self.db, call.function);
        if members.is_empty() {
            return 1;
        }
        let total = match self.purpose {
            Purpose::Descent { unfold_recursive: false } => {
                self.output.withheld_definitions = true;
                false
            }
            Purpose::Descent { unfold_recursive: true } => {
                termination::terminates_plainly(self.db, call.function)
            }
            Purpose::Checks | Purpose::Counterexample { .. } => {
                termination::terminates(self.db, call.function)
            }
        };
        let fuel = match self.purpose {
            _ if !total => 0,
            _ if call.args.iter().all(|arg| self.is_constant(arg.term)) => FUEL_FOR_CONSTANTS,
            // A model is likelier to be a real execution if more of each definition is known.
            Purpose::Counterexample { .. } => FUEL + 2,
            Purpose::Checks | Purpose::Descent { .. } => FUEL,
        };
        let spent = self.specification.open.iter().filter(|open| members.contains(open)).count();
        fuel.saturating_sub(spent)
    }

    pub(super) fn is_constant(&self, term: Term) -> bool {
        let mut pending = vec![term];
        for _ in 0..LARGEST_CONSTANT {
            let term = pending.pop().unwrap_or(TRUE);
            match (self.terms.as_construction(term), self.arrays.get(&term)) {
                (Some((_, fields)), _) => pending.extend(fields),
                (None, Some(elements)) => pending.extend(elements.iter()),
                (None, None) if self.terms.is_literal(term) => {}
                (None, None) => return false,
            }
            if pending.is_empty() {
                return true;
            }
        }
        false
    }
}
