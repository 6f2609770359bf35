//! Decides goals on Z3.

use std::num::NonZeroUsize;

use crate::{Abort, Backend, Budget, Outcome, Problem};

pub struct Z3Backend;

impl Z3Backend {
    pub fn new(_jobs: NonZeroUsize) -> Z3Backend {
        Z3Backend
    }
}

impl Backend for Z3Backend {
    fn decide(
        &self,
        _: &Problem,
        goals: &[usize],
        _: Budget,
        _: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        vec![Outcome::Aborted(Abort::Failed("there are no workers".to_owned())); goals.len()]
    }
}
