//! What an edit re-runs, shown by counting queries.

mod durability;
mod edits;
mod explanations;
mod failures;
mod fixture;
mod random_edits;
mod timeouts;
mod why;
