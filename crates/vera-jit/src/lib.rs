//! Compiles the evaluator's hot functions and loops with Cranelift.
//!
//! Native code does only what is quick and cannot fail. It tests every tag, bound and overflow, and
//! where a test fails it *exits*: the interpreter gets the run back and repeats that op. So it decides no
//! trap, and rests on no proof and on no type.
//!
//! | Module | Job |
//! |---|---|
//! | `tier` | Counts calls and turns of loops, compiles what is hot, and enters it |
//! | `flow`, `analysis` | Say what each op reads and writes, and which registers can be unboxed |
//! | `inline` | Chooses the calls that are replaced by their callee's ops |
//! | `range` | Bounds integers, which spares tests for overflow |
//! | `emit` | Translates ops to Cranelift's instructions |
//! | `runtime` | What native code calls, and the state that it shares with Rust |
//! | `raw` | Values as pairs of words |
//!
//! `VERA_JIT=off` runs a program without this tier. `VERA_LOG=vera_jit=debug` logs what is compiled, and
//! `vera_jit=trace` adds the instructions.

mod analysis;
mod emit;
mod flow;
mod inline;
mod range;
#[allow(unsafe_code, reason = "reads values as native code does")]
mod raw;
#[allow(unsafe_code, reason = "is called by native code, with raw pointers")]
mod runtime;
#[allow(unsafe_code, reason = "calls native code, and frees it")]
mod tier;

pub use crate::tier::Jit;
