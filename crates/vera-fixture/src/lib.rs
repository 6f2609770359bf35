//! A database of Vera files in memory, for tests and development tools.
//!
//! It logs the queries that it executes, so that a test can show what an edit did *not* run again.
//! With the feature `verify` it also has a prover.
//!
//! ```
//! use vera_fixture::{Fixture, function};
//!
//! let mut fixture = Fixture::new(&function("fn f(-> @Int)", "1"));
//! assert!(vera_hir::body(&fixture, fixture.function("f")).is_some());
//! fixture.take_executed();
//!
//! fixture.edit("main", "{ 1 }", "{ 2 }");
//! assert!(vera_hir::body(&fixture, fixture.function("f")).is_some());
//! assert_eq!(fixture.take_executed().count("lowered_function"), 1);
//! ```
//!
//! Use it from a crate's `tests/` folder, where the test and the fixture link the same build of
//! that crate. A unit test is a second build, with types of its own. So the unit tests of
//! `vera-hir` and `vera-verify`, whose traits the fixture implements, cannot use it. Those of other
//! crates can, as a `vera_hir::Db`.

mod database;
mod query_log;
#[cfg(feature = "verify")]
mod solver;
#[cfg(feature = "verify")]
mod verify;

pub use crate::database::Fixture;
pub use crate::query_log::Executed;

/// The text of a public, pure function with no contract. `head` is as in `fn f(@Int -> @Int)`.
pub fn function(head: &str, body: &str) -> String {
    function_with(head, "requires(true)", body)
}

/// The text of a public, pure function with these contract clauses.
pub fn function_with(head: &str, clauses: &str, body: &str) -> String {
    format!("public {head}\n  {clauses}\n  effects(pure)\n{{ {body} }}\n")
}
