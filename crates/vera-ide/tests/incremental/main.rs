//! What an edit re-runs, shown by counting queries.

mod disk_project;
mod durability;
mod edits;
mod explanations;
mod failures;
mod fixture;
mod random_edits;
mod records;
mod scale;
mod timeouts;
mod why;
