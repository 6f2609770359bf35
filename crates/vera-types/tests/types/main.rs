//! The type checker's queries, on a database that holds nothing else.

mod fixture;
mod incremental;
mod limits;
mod lookups;
mod lowering;
mod validation;
