//! The verifier's queries, with no wording or locations between them and the test.
//!
//! What can be proved is tested at length by the programs in `test-data`.

mod causes;
mod dependencies;
mod fidelity;
mod generics;
mod ghost;
mod incremental;
mod limits;
mod removable;
mod small_inputs;
mod support;
mod verdicts;
