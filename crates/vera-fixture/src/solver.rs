//! What a fixture keeps for the verifier.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, OnceLock};

use vera_smt::{Budget, Prover};
use vera_verify::Settings;

/// Serves every test of a process, so that Z3 starts once. It has no store on disk.
static SHARED_PROVER: LazyLock<Arc<Prover>> =
    LazyLock::new(|| Arc::new(Prover::new(NonZeroUsize::MIN).with_native_lanes()));

#[derive(Clone)]
pub(crate) struct Solver {
    /// `None` stands for the shared one, which a test that proves nothing never makes.
    pub(crate) own_prover: Option<Arc<Prover>>,
    /// The first value of `settings`, which is made when it is first read.
    pub(crate) budget: Budget,
    pub(crate) settings: Arc<OnceLock<Settings>>,
    pub(crate) explains: bool,
}

impl Default for Solver {
    fn default() -> Solver {
        let (budget, settings) = (Budget::default(), Arc::default());
        Solver { own_prover: None, budget, settings, explains: true }
    }
}

impl Solver {
    pub(crate) fn prover(&self) -> &Prover {
        match &self.own_prover {
            Some(prover) => prover,
            None => &SHARED_PROVER,
        }
    }
}
