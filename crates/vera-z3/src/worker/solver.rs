//! One Z3 solver, limited by resource count and never by time.

use vera_smt_ir::Validity;
use z3_sys::*;

use super::context::{Context, Error, c_string, checked, text};

/// How long a chain of instances [`Strategy::Eager`] makes at once.
const EAGER_DEPTH: f64 = 6.0;

/// The solver and preprocessing that Z3 uses. Its default solver is not among these, since that
/// holds time limits.
#[derive(Clone, Copy)]
pub(super) enum Strategy {
    /// The SMT core on the goal as given, so that triggers find the terms they expect.
    Direct,
    /// The same without substituting known values, which walks all new facts at each check.
    Incremental,
    /// As `Direct`, but longer chains of instances are made at once. That is far quicker where it
    /// works, since the others are made only when no conflict is left.
    Eager,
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
            Strategy::Direct | Strategy::Incremental | Strategy::OlderArithmetic => {
                // SAFETY: the context is alive.
                let raw = checked(unsafe { Z3_mk_simple_solver(c) })?;
                // SAFETY: Z3 has just returned the solver. `Drop` gives the reference back.
                unsafe { Z3_solver_inc_ref(c, raw) };
                raw
            }
            // The plain solver reads its thresholds before it can be given any parameter.
            Strategy::Eager => from_tactics(c, &[])?,
            Strategy::Simplified => {
                from_tactics(c, &["simplify", "propagate-values", "solve-eqs"])?
            }
        };
        let solver = Solver { context: context.clone(), raw };
        // SAFETY: `solver` holds `raw`, and the parameters are held until their last use.
        unsafe {
            let params = checked(Z3_mk_params(c))?;
            Z3_params_inc_ref(c, params);
            Z3_params_set_uint(c, params, context.symbol("rlimit")?, limit);
            match strategy {
                Strategy::Direct | Strategy::Simplified => {}
                Strategy::Incremental => {
                    Z3_params_set_bool(c, params, context.symbol("propagate_values")?, false);
                }
                Strategy::Eager => {
                    let name = context.symbol("qi.eager_threshold")?;
                    Z3_params_set_double(c, params, name, EAGER_DEPTH);
                }
                Strategy::OlderArithmetic => {
                    Z3_params_set_uint(c, params, context.symbol("arith.solver")?, 2);
                }
            }
            Z3_solver_set_params(c, raw, params);
            Z3_params_dec_ref(c, params);
        }
        checked(Some(solver))
    }

    pub(super) fn assert(&self, formula: Z3_ast) {
        // SAFETY: `self` holds the solver, and the formula is held.
        unsafe { Z3_solver_assert(self.context.raw(), self.raw, formula) }
    }

    pub(super) fn push(&self) {
        // SAFETY: `self` holds the solver.
        unsafe { Z3_solver_push(self.context.raw(), self.raw) }
    }

    pub(super) fn pop(&self) {
        // SAFETY: `self` holds the solver. Z3 reports an error if no scope is open.
        unsafe { Z3_solver_pop(self.context.raw(), self.raw, 1) }
    }

    /// The validity of a claim whose negation has been asserted.
    pub(super) fn check(&self) -> Result<Validity, Error> {
        // SAFETY: `self` holds the solver.
        self.validity(unsafe { Z3_solver_check(self.context.raw(), self.raw) })
    }

    pub(super) fn check_assuming(&self, literal: Z3_ast) -> Result<Validity, Error> {
        // SAFETY: `self` holds the solver, and the pointer is to one held term.
        self.validity(unsafe {
            Z3_solver_check_assumptions(self.context.raw(), self.raw, 1, &literal)
        })
    }

    fn validity(&self, answer: Z3_lbool) -> Result<Validity, Error> {
        match checked(Some(answer))? {
            Z3_L_FALSE => Ok(Validity::Valid),
            Z3_L_TRUE => Ok(Validity::Invalid),
            _ => {
                // Memory, unlike the resource limit, may suffice on another run.
                let reason = self.reason_unknown();
                if ["memory", "memout", "alloc"].iter().any(|word| reason.contains(word)) {
                    return Err(Error::Memory);
                }
                checked(Some(Validity::Undecided))
            }
        }
    }

    /// Whether an undecided check ended because no trigger matched any more.
    pub(super) fn is_saturated(&self) -> bool {
        self.reason_unknown().contains("incomplete quantifiers")
    }

    fn reason_unknown(&self) -> String {
        // SAFETY: `self` holds the solver, and the string is copied before the next call.
        unsafe { text(Z3_solver_get_reason_unknown(self.context.raw(), self.raw)) }
    }

    /// The model behind an invalid claim.
    pub(super) fn model(&self) -> Result<Z3Model, Error> {
        // SAFETY: `self` holds the solver. Z3 reports an error if it has no model.
        let raw = checked(unsafe { Z3_solver_get_model(self.context.raw(), self.raw) })?;
        // SAFETY: Z3 has just returned the model. `Drop` gives the reference back.
        unsafe { Z3_model_inc_ref(self.context.raw(), raw) };
        Ok(Z3Model { context: self.context.clone(), raw })
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        // SAFETY: this gives back the reference that `new` took, and the context is alive.
        unsafe { Z3_solver_dec_ref(self.context.raw(), self.raw) }
    }
}

/// A solver, with one reference, that runs the named tactics and then the core.
fn from_tactics(c: Z3_context, names: &[&str]) -> Result<Z3_solver, Error> {
    let mut held = Vec::new();
    let mut hold = |made| {
        let tactic = checked(made)?;
        // SAFETY: Z3 has just returned the tactic.
        unsafe { Z3_tactic_inc_ref(c, tactic) };
        held.push(tactic);
        Ok::<_, Error>(tactic)
    };
    // SAFETY: each tactic is held from when it is made until the solver has its own reference.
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
        // SAFETY: no call has been made since Z3 returned the value.
        Ok(unsafe { Z3_get_bool_value(self.context.raw(), value) } == Z3_L_FALSE)
    }

    /// The value of a term, which the caller must hold before its next call to Z3.
    pub(super) fn evaluate(&self, term: Z3_ast) -> Option<Z3_ast> {
        let mut value = term;
        // SAFETY: `self` holds the model, the term is held, and `value` is a live place.
        let evaluated =
            unsafe { Z3_model_eval(self.context.raw(), self.raw, term, true, &mut value) };
        if evaluated { Some(value) } else { None }
    }
}

impl Drop for Z3Model {
    fn drop(&mut self) {
        // SAFETY: this gives back the reference that `Solver::model` took, and the context is
        // alive.
        unsafe { Z3_model_dec_ref(self.context.raw(), self.raw) }
    }
}
