//! Lets the verifier run on a fixture.

use std::sync::Arc;

use salsa::Setter as _;
use vera_smt::{Budget, Prover, Work};
use vera_verify::{Db, Settings, Subject};

use crate::Fixture;

impl Fixture {
    /// Uses this prover and budget. Call it before anything is verified.
    pub fn with_prover(mut self, prover: &Arc<Prover>, budget: Budget) -> Fixture {
        assert!(self.solver.settings.get().is_none(), "something has been verified");
        self.solver.own_prover = Some(Arc::clone(prover));
        self.solver.budget = budget;
        self
    }

    /// Seeks no counterexamples and no advice. Call it before anything is verified.
    pub fn without_explanations(mut self) -> Fixture {
        assert!(self.solver.settings.get().is_none(), "something has been verified");
        self.solver.explains = false;
        self
    }

    /// Changes the budget for one goal, as an edit would.
    pub fn set_budget(&mut self, budget: Budget) {
        self.settings().set_budget(self).to(budget);
    }
}

#[salsa::db]
impl Db for Fixture {
    fn prover(&self) -> &Prover {
        self.solver.prover()
    }

    fn settings(&self) -> Settings {
        *self.solver.settings.get_or_init(|| Settings::new(self, self.solver.budget))
    }

    fn note_work(&self, _: Subject, _: Work) {}

    fn explains(&self) -> bool {
        self.solver.explains
    }
}
