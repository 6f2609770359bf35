//! Chooses the inputs of the trials: each size in turn, and none twice.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashSet};
use vera_eval::{Generator, Proposer};
use vera_verify::SolverFailure;

use crate::runner::{Input, Runner};

const MAX_SIZE: u32 = Generator::LARGE + 8;
/// Inputs that agree this far count as one.
const MAX_COMPARED_BYTES: usize = 4096;

pub(crate) struct Inputs<'db> {
    proposer: Proposer<'db>,
    /// Gives the seeds of the worlds.
    worlds: Rng,
    proposed: u32,
    /// How many proposals it takes to go through every size.
    period: u32,
    seen: FxHashSet<u64>,
}

impl<'db> Inputs<'db> {
    pub(crate) fn new(runner: &Runner<'db>, seed: u64, trials: usize) -> Self {
        let mut proposer = Proposer::new(runner.db, &runner.types, seed);
        proposer.favour_constants_of(runner.function);
        Inputs {
            proposer,
            worlds: Rng::with_seed(seed),
            proposed: 0,
            period: trials.clamp(8, 128) as u32,
            seen: FxHashSet::default(),
        }
    }

    /// `None` if this attempt gave nothing new.
    pub(crate) fn propose(&mut self, runner: &mut Runner<'_>) -> Option<Input> {
        let size = match self.proposed {
            0 => 0,
            count => 1 + count % self.period * MAX_SIZE / self.period,
        };
        self.proposed += 1;
        let values = self.proposer.propose(size, &mut |value, ty| runner.accepts(value, ty))?;
        let world = if runner.is_random { self.worlds.u64(..) } else { 0 };
        let texts: Vec<_> = values.iter().map(|it| it.abbreviated(MAX_COMPARED_BYTES)).collect();
        let is_new = self.seen.insert(FxBuildHasher.hash_one((texts, world)));
        if is_new { Some(Input { values, world }) } else { None }
    }

    pub(crate) fn note_accepted(&mut self, input: &Input) {
        self.proposer.note_accepted(&input.values);
    }

    /// The solver's inputs come next.
    pub(crate) fn ask_solver(&mut self, runner: &Runner<'_>) -> Result<(), SolverFailure> {
        self.proposer.give(vera_verify::samples(runner.db, runner.function, &runner.type_args)?);
        Ok(())
    }
}
