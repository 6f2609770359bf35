//! The one input of the verifier beside the files.

use vera_smt::Budget;

/// Changing these makes every problem be asked again.
#[salsa::input(debug)]
pub struct Settings {
    /// For one goal.
    #[returns(copy)]
    pub budget: Budget,
}
