//! Runs both contracts on the same values, to find some that tell them apart.

use rustc_hash::FxHashMap;
use vera_eval::{
    Check, EvalOptions, Evaluator, Generator, Invocation, Limits, Proposer, SimulatedWorld, Stop,
    Value,
};
use vera_hir::FunctionId;
use vera_types::core::{Clause, Contract, ExprId, ExprKind};
use vera_types::{Ty, contract, signature};

use super::{Claim, Evidence};
use crate::Db;
use crate::models::{ModelInputs, slot_names};
use crate::replay::values::value_of;
use crate::replay::{shrink, value_text};

const TRIALS: u32 = 300;
/// The size of the last trials, apart from the large ones.
const MAX_SIZE: u32 = 10;
/// One trial in so many may hold the extremes of its types.
const TRIALS_PER_LARGE: u32 = 3;
const MAX_FUEL_PER_RUN: u64 = 5_000;

pub(super) struct WitnessSearch<'db> {
    db: &'db dyn Db,
    evaluator: Evaluator<'db>,
    type_args: Vec<Ty>,
    old: Version<'db>,
    new: Version<'db>,
    /// For each claim, the first trial that failed it. One without a result is preferred.
    failing: FxHashMap<Claim, Vec<Value>>,
}

#[derive(Clone, Copy)]
struct Version<'db> {
    function: FunctionId,
    contract: &'db Contract,
}

/// How a run of a clause, or of a type's checks, ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Holds,
    Fails,
    Overflows,
    Unknown,
}

impl<'db> WitnessSearch<'db> {
    pub(super) fn new(db: &'db dyn Db, old: FunctionId, new: FunctionId) -> Option<Self> {
        let version =
            |function| Some(Version { function, contract: contract(db, function).as_ref()? });
        Some(Self {
            db,
            evaluator: Evaluator::new(db),
            // `Int` has every built-in ability, so it stands for any type.
            type_args: vec![Ty::Int; signature(db, old).as_ref()?.type_params.len()],
            old: version(old)?,
            new: version(new)?,
            failing: FxHashMap::default(),
        })
    }

    pub(super) fn versions(&self) -> (FunctionId, FunctionId) {
        (self.old.function, self.new.function)
    }

    pub(super) fn try_generated_inputs(&mut self) {
        let mut proposer = Proposer::new(self.db, &self.trial_types(), 0);
        proposer.favour_constants_of(self.old.function);
        proposer.favour_constants_of(self.new.function);
        for round in 0..TRIALS {
            let is_large = (round + 1).is_multiple_of(TRIALS_PER_LARGE);
            let size =
                if is_large { Generator::LARGE } else { (round * MAX_SIZE).div_ceil(TRIALS) };
            let mut has_type = |value: &Value, ty: &Ty| self.has_type(value, ty) == Verdict::Holds;
            if let Some(trial) = proposer.propose(size, &mut has_type) {
                self.try_inputs(trial);
            }
        }
    }

    pub(super) fn try_model(&mut self, model: &ModelInputs) {
        let types = self.trial_types();
        let values = model.inputs.iter().zip(&types).map(|(it, ty)| value_of(self.db, it, ty));
        self.try_inputs(values.map_while(|value| value).collect());
    }

    /// The smallest values that were found to fail `claim`.
    pub(super) fn witness(&mut self, claim: Claim) -> Option<Evidence> {
        let trial = self.failing.get(&claim)?.clone();
        let (db, types) = (self.db, self.trial_types());
        let fails = |trial: &[Value]| Some(self.run(trial).is_some_and(|it| it.0 == claim));
        let trial = shrink(db, &types, trial, fails);
        let (_, values) = self.run(&trial)?;

        let Contract { code, params, result, .. } = self.new.contract;
        let mut names = slot_names(code, params);
        names.push(format!("@{}.result", code.locals[*result].slot));
        let inputs = names.into_iter().zip(values.iter().map(value_text)).collect();
        let has_given_result = trial.len() > params.len();
        Some(if has_given_result { Evidence::Allowed(inputs) } else { Evidence::Observed(inputs) })
    }

    /// The old types of the parameters, and then the new type of the result.
    fn trial_types(&self) -> Vec<Ty> {
        let params = (0..self.old.contract.params.len()).map(|it| self.type_at(self.old, it));
        params.chain([self.type_at(self.new, self.new.contract.params.len())]).collect()
    }

    /// The type of a parameter, or after the last one that of the result.
    fn type_at(&self, version: Version<'_>, position: usize) -> Ty {
        let Contract { code, params, result, .. } = version.contract;
        code.locals[*params.get(position).unwrap_or(result)].ty.substitute(&self.type_args)
    }

    fn try_inputs(&mut self, trial: Vec<Value>) {
        let Some(args) = trial.get(..self.old.contract.params.len()) else { return };
        for trial in [args, &trial] {
            let Some((claim, _)) = self.run(trial) else { continue };
            if self.failing.get(&claim).is_none_or(|known| trial.len() < known.len()) {
                self.failing.insert(claim, trial.to_vec());
            }
        }
    }

    /// The first claim that fails, and the values that it is about. A trial is the arguments, and
    /// perhaps a result. Without one, the new function is run to give it.
    fn run(&mut self, trial: &[Value]) -> Option<(Claim, Vec<Value>)> {
        let (old, new) = (self.old, self.new);
        let count = old.contract.params.len();
        let mut values = trial[..count].to_vec();
        for (position, arg) in values.iter().enumerate() {
            self.has_type(arg, &self.type_at(old, position)).require()?;
        }
        for clause in &old.contract.requires {
            self.evaluate(old, clause, &values).require()?;
        }
        for position in 0..count {
            let verdict = self.has_type(&values[position], &self.type_at(new, position));
            if verdict.stops_a_run()? {
                return Some((Claim::Parameter(position), values));
            }
        }
        for clause in &new.contract.requires {
            if self.evaluate(new, clause, &values).stops_a_run()? {
                return Some((Claim::Requires(clause.site), values));
            }
        }

        let result = match trial.get(count) {
            Some(given) => given.clone(),
            None => self.call_new(&values)?,
        };
        values.push(result.clone());
        if trial.len() > count {
            self.has_type(&result, &self.type_at(new, count)).require()?;
            for clause in &new.contract.ensures {
                self.evaluate(new, clause, &values).require()?;
            }
        }
        match self.has_type(&result, &self.type_at(old, count)) {
            Verdict::Holds => {}
            Verdict::Fails => return Some((Claim::Result, values)),
            Verdict::Overflows | Verdict::Unknown => return None,
        }
        let mut clauses = old.contract.ensures.iter();
        let failed =
            clauses.find(|clause| self.evaluate(old, clause, &values) == Verdict::Fails)?;
        Some((Claim::Ensures(failed.site), values))
    }

    fn call_new(&mut self, args: &[Value]) -> Option<Value> {
        let call = Invocation {
            type_args: self.type_args.clone(),
            ..Invocation::new(self.new.function, args.to_vec())
        };
        self.evaluator.call(&call, &options(), &mut SimulatedWorld::new(0)).result.ok()
    }

    fn has_type(&mut self, value: &Value, ty: &Ty) -> Verdict {
        Verdict::of(self.evaluator.has_type(value, ty, &options()).map(Value::Bool))
    }

    fn evaluate(&mut self, version: Version<'_>, clause: &Clause, values: &[Value]) -> Verdict {
        let Contract { code, params, result, .. } = version.contract;
        let reads_state =
            |id: &ExprId| matches!(code.exprs[*id].kind, ExprKind::Old(_) | ExprKind::New(_));
        if code.descendants(clause.condition).iter().any(reads_state) {
            return Verdict::Unknown;
        }
        let slots = params.iter().chain([result]).copied();
        let locals = Vec::from_iter(slots.zip(values.iter().cloned()));
        let run =
            self.evaluator.expression(code, clause.condition, &self.type_args, &locals, &options());
        Verdict::of(run.result)
    }
}

impl Verdict {
    fn of(result: Result<Value, Stop>) -> Self {
        match result {
            Ok(Value::Bool(true)) => Self::Holds,
            Err(Stop::Failed(failure)) if failure.check == Check::IntOverflow => Self::Overflows,
            Ok(_) | Err(Stop::Failed(_)) => Self::Fails,
            Err(_) => Self::Unknown,
        }
    }

    fn require(self) -> Option<()> {
        if self == Self::Holds { Some(()) } else { None }
    }

    /// `None` if that is not known.
    fn stops_a_run(self) -> Option<bool> {
        if self == Self::Unknown { None } else { Some(self != Self::Holds) }
    }
}

fn options() -> EvalOptions<'static> {
    let limits = Limits { fuel: MAX_FUEL_PER_RUN, ..Limits::TRIAL };
    EvalOptions { limits, check_assumptions: true, ..EvalOptions::default() }
}
