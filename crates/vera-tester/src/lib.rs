//! Tests contracts by running functions on generated inputs: the engine of `vera test`.
//!
//! It is a crate of its own because it needs both the evaluator and the verifier. The verifier
//! says which functions are proved already, supplies inputs for a precondition that chance seldom
//! meets, and says whether a check that failed had been proved.
//!
//! Every run has bounded fuel and a simulated world. The report depends on the program and the
//! options alone, so to debug a trial, repeat `vera test` with the same `--seed` and `--fn`.

mod attribution;
mod function;
mod inputs;
mod options;
mod report;
mod runner;
mod trials;

pub use crate::function::{chosen_functions, report, test_function};
pub use crate::options::TestOptions;
pub use crate::report::{
    Attribution, FunctionTest, TestFailure, TestOutcome, TestReport, Testing, Trials,
};
