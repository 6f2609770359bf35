//! The type checker's queries, on a database that holds nothing else.

mod incremental;
mod limits;
mod lookups;
mod lowering;
mod support;
mod validation;
