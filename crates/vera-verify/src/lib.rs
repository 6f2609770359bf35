//! Proof obligations and verdicts for Vera.
//!
//! Nothing here holds a text offset, so moving code re-runs nothing.

use vera_smt::{Budget, Prover};

#[salsa::db]
pub trait Db: vera_hir::Db {
    fn prover(&self) -> &Prover;
    fn settings(&self) -> Settings;
}

#[salsa::input(debug)]
pub struct Settings {
    #[returns(copy)]
    pub budget: Budget,
}
