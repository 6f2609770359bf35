//! Entailment in separation logic. Knows neither Vera nor salsa.
//!
//! *Valid* comes with a proof, *invalid* with a heap that a model checker has confirmed, and all
//! else is *unknown*.
//!
//! ```
//! use std::num::NonZeroUsize;
//! use vera_sep::{Document, Resources, Verdict, solve};
//! use vera_smt::{Budget, Prover};
//!
//! let prover = Prover::new(NonZeroUsize::MIN);
//! let resources = Resources { prover: &prover, budget: Budget::default(), cancelled: &|| false };
//! let query = Document::parse_query("x |-> y * list(y) |- list(x)")?;
//! let answers = query.solve_each(|_, problem| solve(&problem, resources));
//! assert!(matches!(answers[0].verdict, Verdict::Valid(_)));
//! # Ok::<(), vera_sep::InputError>(())
//! ```

mod answer;
mod arith;
mod boolean;
mod checker;
mod clauses;
mod cyclic;
mod dependencies;
mod error;
mod footprint;
mod formula;
mod frame;
mod meter;
mod model;
mod mutate;
mod print;
mod proof;
mod refute;
mod sample;
mod segments;
mod shape;
mod smtlib;
mod solve;
mod syntactic;
mod term;
mod text;

pub use crate::answer::{Answer, Reason, Verdict};
pub use crate::error::{ErrorKind, InputError};
pub use crate::formula::Problem;
pub use crate::frame::infer_frame;
pub use crate::meter::Resources;
pub use crate::model::{Model, Value};
pub use crate::mutate::mutant;
pub use crate::proof::{Proof, Step};
pub use crate::smtlib::Script;
pub use crate::solve::{find_countermodel, solve};
pub use crate::text::{Claim, Document};

/// Changes with this crate's source, so that a stored answer never outlives the code that gave it.
pub const SOURCE_DIGEST: &str = env!("VERA_SEP_SOURCE_DIGEST");
