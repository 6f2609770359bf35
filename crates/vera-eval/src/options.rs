//! The settings of one run.

use crate::Limits;

/// How one run is bounded and watched.
#[derive(Clone, Copy)]
pub struct EvalOptions<'a> {
    /// Past any of them the run ends with [`Stop::Exhausted`](crate::Stop).
    pub limits: Limits,
    /// Evaluate each `assume`, and reject the run if one is false.
    pub check_assumptions: bool,
    /// How many steps to put in [`Evaluation::trace`](crate::Evaluation).
    pub trace: usize,
    /// Polled now and then, as is the database's own cancellation, which unwinds.
    pub cancelled: Option<&'a dyn Fn() -> bool>,
}

impl Default for EvalOptions<'_> {
    fn default() -> Self {
        EvalOptions { limits: Limits::TRIAL, check_assumptions: false, trace: 0, cancelled: None }
    }
}
