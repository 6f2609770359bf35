//! Proposes inputs: random ones, the solver's, and variations of those that were accepted.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashSet};
use vera_eval::{Generator, Value};
use vera_types::core::{ExprKind, Literal, Pat};
use vera_verify::SolverFailure;

use crate::runner::{Input, Runner};

const MAX_SIZE: u32 = Generator::LARGE + 8;
/// Inputs that agree this far count as one.
const MAX_COMPARED_BYTES: usize = 4096;

pub(crate) struct Inputs<'db> {
    generator: Generator<'db>,
    random: Rng,
    proposed: u32,
    /// How many proposals it takes to go through every size.
    period: u32,
    seen: FxHashSet<u64>,
    /// The solver's inputs that are still to be proposed, last first.
    models: Vec<Vec<Value>>,
    accepted: Vec<Vec<Value>>,
}

impl<'db> Inputs<'db> {
    pub(crate) fn new(runner: &Runner<'db>, seed: u64, trials: usize) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut generator = Generator::new(runner.db, random.u64(..));
        literals(runner).for_each(|literal| generator.favour(&literal));
        Inputs {
            generator,
            random,
            proposed: 0,
            period: trials.clamp(8, 128) as u32,
            seen: FxHashSet::default(),
            models: Vec::new(),
            accepted: Vec::new(),
        }
    }

    /// `None` if this attempt gave nothing new.
    pub(crate) fn propose(&mut self, runner: &mut Runner<'_>) -> Option<Input> {
        let size = match self.proposed {
            0 => 0,
            count => 1 + count % self.period * MAX_SIZE / self.period,
        };
        self.proposed += 1;
        let values = match self.models.pop() {
            Some(values) => values,
            None if !self.accepted.is_empty() && self.random.u32(..3) == 0 => {
                self.vary(runner, size)?
            }
            None => {
                let positions = 0..runner.types.len();
                positions
                    .map(|position| self.draw(runner, position, size))
                    .collect::<Option<_>>()?
            }
        };
        let world = if runner.is_random { self.random.u64(..) } else { 0 };
        let texts: Vec<_> = values.iter().map(|it| it.abbreviated(MAX_COMPARED_BYTES)).collect();
        let is_new = self.seen.insert(FxBuildHasher.hash_one((texts, world)));
        if is_new { Some(Input { values, world }) } else { None }
    }

    pub(crate) fn note_accepted(&mut self, input: &Input) {
        self.accepted.push(input.values.clone());
    }

    /// The solver's inputs come next.
    pub(crate) fn ask_solver(&mut self, runner: &Runner<'_>) -> Result<(), SolverFailure> {
        self.models = vera_verify::samples(runner.db, runner.function, &runner.type_args)?;
        self.models.retain(|values| values.len() == runner.types.len());
        self.models.reverse();
        self.models.iter().flatten().for_each(|value| self.generator.favour(value));
        Ok(())
    }

    fn draw(&mut self, runner: &mut Runner<'_>, position: usize, size: u32) -> Option<Value> {
        let ty = runner.types.get(position)?.clone();
        self.generator.value_guided(&ty, size, &mut |value, ty| runner.accepts(value, ty))
    }

    /// An accepted input with one value changed is likelier to be accepted than a new one.
    fn vary(&mut self, runner: &mut Runner<'_>, size: u32) -> Option<Vec<Value>> {
        let mut values = self.random.choice(&self.accepted)?.clone();
        let position = self.random.choice(0..values.len())?;
        let (value, ty) = (values.get_mut(position)?, runner.types.get(position)?);
        *value = match self.random.u32(..4) {
            0 => self.random.choice(vera_eval::shrink(runner.db, value, ty))?,
            _ => self.draw(runner, position, size)?,
        };
        Some(values)
    }
}

/// The constants that the function mentions, near which its behaviour is likely to change.
fn literals<'db>(runner: &Runner<'db>) -> impl Iterator<Item = Value> + 'db {
    let contract = vera_types::contract(runner.db, runner.function).iter().map(|it| &it.code);
    let body = vera_types::body(runner.db, runner.function).iter().map(|it| &it.code);
    let written = contract.chain(body).flat_map(|code| {
        let in_expressions = code.exprs.values().filter_map(|expr| match &expr.kind {
            ExprKind::Literal(literal) => Some(literal),
            _ => None,
        });
        in_expressions.chain(code.pats.values().filter_map(|pattern| match pattern {
            Pat::Literal(literal) => Some(literal),
            _ => None,
        }))
    });
    written.filter_map(|literal| match literal {
        Literal::Int(int) => Some(Value::Int(*int)),
        Literal::Float(bits) => Some(Value::Float(f64::from_bits(*bits))),
        Literal::String(text) => Some(Value::string(text.as_bytes())),
        Literal::Bool(_) | Literal::Unit => None,
    })
}
