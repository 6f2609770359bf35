//! Entailment in separation logic. Knows neither Vera nor salsa.
//!
//! *Valid* comes with a proof, *invalid* with a heap that a model checker has confirmed, and all
//! else is *unknown*.
//!
//! Both input formats (`text` and `smtlib`) lower to one problem (`formula`). `solve` then tries
//! these methods, the cheapest first.
//!
//! | Module | Method |
//! |---|---|
//! | `syntactic` | What the form of the entailment shows |
//! | `segments` | A decision procedure for cells and list segments |
//! | `boolean` | One question to Z3, where no predicate is recursive |
//! | `cyclic` | Cyclic proof search, for any inductive predicates |
//! | `refute` | A search for a countermodel among samples of the left side |
//!
//! `checker` confirms each countermodel, and shares no reasoning with the methods. `meter` counts
//! steps, so that a search ends at the same place on every machine.
//!
//! To debug, set `VERA_LOG=debug`, which shows a span for each method and each round of search.
//! [`find_countermodel`] audits a proof, and `cargo xtask mutants` does so for damaged problems.
//!
//! ```
//! use std::num::NonZeroUsize;
//! use vera_sep::{Document, EntailmentVerdict, Resources, solve};
//! use vera_smt::{Budget, Prover};
//!
//! let prover = Prover::new(NonZeroUsize::MIN);
//! let resources = Resources { prover: &prover, budget: Budget::default(), cancelled: &|| false };
//! let query = Document::parse_query("x |-> y * list(y) |- list(x)")?;
//! let answers = query.solve_each(|_, problem| solve(&problem, resources));
//! assert!(matches!(answers[0].verdict, EntailmentVerdict::Valid(_)));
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
mod overflow;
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

pub use crate::answer::{EntailmentAnswer, EntailmentVerdict, UnknownReason};
pub use crate::error::{InputError, InputErrorKind};
pub use crate::formula::EntailmentProblem;
pub use crate::frame::infer_frame;
pub use crate::meter::Resources;
pub use crate::model::{HeapModel, HeapValue};
pub use crate::mutate::mutant;
pub use crate::proof::{Proof, ProofStep};
pub use crate::smtlib::Script;
pub use crate::solve::{find_countermodel, solve};
pub use crate::text::{Claim, Document};

/// Changes with this crate's source, so that a stored answer never outlives the code that gave it.
pub const SOURCE_DIGEST: &str = env!("VERA_SEP_SOURCE_DIGEST");
