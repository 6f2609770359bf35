//! Runs one function, at one choice of its type arguments, in a simulated world.

use vera_diagnostics::{Returned, returned};
use vera_eval::{EvalOptions, Evaluation, Evaluator, Invocation, SimulatedWorld, Value};
use vera_hir::{FunctionId, Part};
use vera_types::{Effect, Ty};
use vera_verify::Db;

/// A value in a report is abbreviated to about this length.
const MAX_VALUE_BYTES: usize = 2000;
const MAX_TYPE_TEST_FUEL: u64 = 2_000;
/// What each such test is charged to the budget of the trials.
const TYPE_TEST_COST: u64 = 50;

#[derive(Clone)]
pub(crate) struct Input {
    /// The arguments, and then the cells of the effect row.
    pub(crate) values: Vec<Value>,
    /// The seed of the world.
    pub(crate) world: u64,
}

pub(crate) struct Runner<'db> {
    pub(crate) db: &'db dyn Db,
    pub(crate) function: FunctionId,
    pub(crate) type_args: Vec<Ty>,
    /// One for each value of an input.
    pub(crate) types: Vec<Ty>,
    parameters: usize,
    /// Whether the seed of the world can matter.
    pub(crate) is_random: bool,
    evaluator: Evaluator<'db>,
    pub(crate) fuel_used: u64,
}

impl<'db> Runner<'db> {
    pub(crate) fn new(db: &'db dyn Db, function: FunctionId, type_args: &[Ty]) -> Option<Self> {
        let signature = vera_types::signature(db, function).as_ref()?;
        let effects = signature.effects.substitute(type_args).effects;
        let cells = effects.iter().filter_map(|effect| match effect {
            Effect::State(ty) => Some(ty.clone()),
            _ => None,
        });
        Some(Runner {
            db,
            function,
            type_args: type_args.to_vec(),
            types: signature
                .params
                .iter()
                .map(|ty| ty.substitute(type_args))
                .chain(cells)
                .collect(),
            parameters: signature.params.len(),
            is_random: effects.contains(&Effect::Random),
            evaluator: Evaluator::new(db),
            fuel_used: 0,
        })
    }

    pub(crate) fn call(&self, input: &Input) -> Invocation {
        let mut values = input.values.iter().cloned();
        let args = values.by_ref().take(self.parameters).collect();
        let cells = self.types.iter().skip(self.parameters).cloned().zip(values).collect();
        Invocation { function: self.function, type_args: self.type_args.clone(), args, cells }
    }

    pub(crate) fn run(&mut self, input: &Input) -> Evaluation {
        self.run_with(input, &EvalOptions::default())
    }

    /// Also evaluates each `assume`.
    pub(crate) fn run_checking_assumptions(&mut self, input: &Input) -> Evaluation {
        self.run_with(input, &EvalOptions { check_assumptions: true, ..EvalOptions::default() })
    }

    fn run_with(&mut self, input: &Input, options: &EvalOptions<'_>) -> Evaluation {
        let call = self.call(input);
        let outcome = self.evaluator.call(&call, options, &mut SimulatedWorld::new(input.world));
        self.fuel_used += outcome.fuel_used;
        outcome
    }

    /// Whether a part of an input meets its refinements and invariants.
    pub(crate) fn accepts(&mut self, value: &Value, ty: &Ty) -> bool {
        let mut options = EvalOptions::default();
        // An input has many parts, and the run itself checks it again with the usual fuel.
        options.limits.fuel = MAX_TYPE_TEST_FUEL;
        self.fuel_used += TYPE_TEST_COST;
        matches!(self.evaluator.has_type(value, ty, &options), Ok(true))
    }

    /// Whether a run stopped in the function's own `requires` or in the type of an input.
    pub(crate) fn failed_on_entry(&self, outcome: &Evaluation) -> bool {
        let Some(&outermost) = outcome.backtrace.last() else { return false };
        let range = |site| vera_hir::locate(self.db, site).map(|(_, range)| range);
        match outermost.part {
            Part::Contract(function) if function == self.function => {
                let contract = vera_types::contract(self.db, function).iter();
                let mut clauses =
                    contract.flat_map(|it| &it.requires).filter_map(|it| range(it.site));
                range(outermost).is_some_and(|at| clauses.any(|clause| clause.contains_range(at)))
            }
            Part::Alias(_) | Part::Data(_) => outcome.backtrace.len() < Evaluation::MAX_BACKTRACE,
            _ => false,
        }
    }

    /// Each value under the name by which the contract refers to it.
    pub(crate) fn describe(&self, input: &Input) -> Vec<(String, Returned)> {
        let slots = vera_types::slot_names(self.db, self.function).unwrap_or_default();
        let parameters = slots.iter().enumerate().map(|(position, slot)| {
            let later = slots.iter().skip(position + 1).filter(|other| *other == slot).count();
            format!("@{slot}.{later}")
        });
        let cells = self.types.iter().skip(self.parameters);
        let names =
            parameters.chain(cells.map(|ty| format!("old(State<{}>)", ty.display(self.db))));
        let shown = |value: &Value| {
            let whole = match value {
                Value::Unit | Value::Bool(_) | Value::Int(_) | Value::Byte(_) => returned(value),
                Value::Float(_) | Value::String(_) => returned(value),
                _ => None,
            };
            whole.unwrap_or_else(|| Returned::Other(value.abbreviated(MAX_VALUE_BYTES)))
        };
        let named = names.zip(input.values.iter().map(shown));
        named.filter(|(_, value)| *value != Returned::Unit).collect()
    }
}
