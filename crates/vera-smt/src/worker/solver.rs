//! One Z3 solver, limited by resource count and never by time.

use z3_sys::*;

use super::context::{Context, Error, c_string, checked, text};
use crate::wire::Verdict;

/// How Z3 goes about a goal. Its default solver is not among these, since that holds time limits.
#[derive(Clone, Copy)]
pub(super) enum Strategy {
    /// The core on the goal as given, so that triggers find the terms they expect.
    Direct,
    /// The core after definitions are substituted.
    Simplified,
    /// The core with the older arithmetic solver, as a second opinion.
    OlderArithmetic,
}

pub(super) struct Solver {
    context: Context,
    raw: Z3_solver,
}

impl Solver {
    pub(super) fn new(context: &Context, strategy: Strategy, limit: u32) -> Result<Solver, Error> {
        let c = context.raw();
        let raw = match strategy {
            Strategy::Direct | Strategy::OlderArithmetic => {
                let raw = checked(unsafe { Z3_mk_simple_solver(c) })?;
                unsafe { Z3_solver_inc_ref(c, raw) };
                raw
            }
            Strategy::Simplified => {
                from_tactics(c, &["simplify", "propagate-values", "solve-eqs"])?
            }
        };
        let solver = Solver { context: context.clone(), raw };
        let mut settings = vec![("rlimit", limit)];
        match strategy {
            Strategy::OlderArithmetic => settings.push(("arith.solver", 2)),
            Strategy::Direct | Strategy::Simplified => {}
        }
        unsafe {
            let params = checked(Z3_mk_params(c))?;
            Z3_params_inc_ref(c, params);
            for (name, value) in settings {
                Z3_params_set_uint(c, params, context.symbol(name)?, value);
            }
            Z3_solver_set_params(c, raw, params);
            Z3_params_dec_ref(c, params);
        }
        checked(Some(solver))
    }

    pub(super) fn assert(&self, formula: Z3_ast) {
        unsafe { Z3_solver_assert(self.context.raw(), self.raw, formula) }
    }

    pub(super) fn push(&self) {
        unsafe { Z3_solver_push(self.context.raw(), self.raw) }
    }

    pub(super) fn pop(&self) {
        unsafe { Z3_solver_pop(self.context.raw(), self.raw, 1) }
    }

    /// The verdict on a claim whose negation has been asserted.
    pub(super) fn check(&self) -> Result<Verdict, Error> {
        self.verdict(unsafe { Z3_solver_check(self.context.raw(), self.raw) })
    }

    pub(super) fn check_assuming(&self, literal: Z3_ast) -> Result<Verdict, Error> {
        self.verdict(unsafe {
            Z3_solver_check_assumptions(self.context.raw(), self.raw, 1, &literal)
        })
    }

    fn verdict(&self, answer: Z3_lbool) -> Result<Verdict, Error> {
        let c = self.context.raw();
        match checked(Some(answer))? {
            Z3_L_FALSE => Ok(Verdict::Valid),
            Z3_L_TRUE => Ok(Verdict::Invalid),
            _ => {
                // Memory, unlike the resource limit, may suffice on another run.
                let reason = unsafe { text(Z3_solver_get_reason_unknown(c, self.raw)) };
                if ["memory", "memout", "alloc"].iter().any(|word| reason.contains(word)) {
                    return Err(Error::Memory);
                }
                checked(Some(Verdict::Undecided))
            }
        }
    }

    /// Whether an undecided check ended because no trigger matched any more.
    pub(super) fn is_saturated(&self) -> bool {
        let reason = unsafe { text(Z3_solver_get_reason_unknown(self.context.raw(), self.raw)) };
        reason.contains("incomplete quantifiers")
    }

    /// The model behind an invalid claim.
    pub(super) fn model(&self) -> Result<Z3Model, Error> {
        let raw = checked(unsafe { Z3_solver_get_model(self.context.raw(), self.raw) })?;
        unsafe { Z3_model_inc_ref(self.context.raw(), raw) };
        Ok(Z3Model { context: self.context.clone(), raw })
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        unsafe { Z3_solver_dec_ref(self.context.raw(), self.raw) }
    }
}

/// A solver, with one reference, that runs the named tactics and then the core.
fn from_tactics(c: Z3_context, names: &[&str]) -> Result<Z3_solver, Error> {
    let mut held = Vec::new();
    let mut hold = |made| {
        let tactic = checked(made)?;
        unsafe { Z3_tactic_inc_ref(c, tactic) };
        held.push(tactic);
        Ok::<_, Error>(tactic)
    };
    unsafe {
        let mut chain = hold(Z3_mk_tactic(c, c"smt".as_ptr()))?;
        for name in names.iter().rev() {
            let step = hold(Z3_mk_tactic(c, c_string(name)?.as_ptr()))?;
            chain = hold(Z3_tactic_and_then(c, step, chain))?;
        }
        let solver = checked(Z3_mk_solver_from_tactic(c, chain))?;
        Z3_solver_inc_ref(c, solver);
        held.into_iter().for_each(|tactic| Z3_tactic_dec_ref(c, tactic));
        Ok(solver)
    }
}

pub(super) struct Z3Model {
    context: Context,
    raw: Z3_model,
}

impl Z3Model {
    pub(super) fn falsifies(&self, formula: Z3_ast) -> Result<bool, Error> {
        let value = checked(self.evaluate(formula))?;
        Ok(unsafe { Z3_get_bool_value(self.context.raw(), value) } == Z3_L_FALSE)
    }

    /// The value of a term, which the caller must hold before its next call to Z3.
    pub(super) fn evaluate(&self, term: Z3_ast) -> Option<Z3_ast> {
        let mut value = term;
        unsafe { Z3_model_eval(self.context.raw(), self.raw, term, true, &mut value) }
            .then_some(value)
    }
}

impl Drop for Z3Model {
    fn drop(&mut self) {
        unsafe { Z3_model_dec_ref(self.context.raw(), self.raw) }
    }
}
