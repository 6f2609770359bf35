//! Runs a function on many inputs, counts how the runs end, and shrinks the failures.

use std::sync::Arc;

use vera_eval::{Check, EvalOptions, Evaluation, Resource, Stop, Unsupported, Value};
use vera_hir::{FunctionId, Module, Site};
use vera_types::Ty;
use vera_verify::{Contradiction, Db, SolverFailure, Subject};

use super::attribution::attribute;
use super::inputs::Inputs;
use super::runner::{Input, Runner};
use super::{Attribution, TestFailure, TestOptions, Trials};
use crate::run::wording::trap;

const MOST_INSTANCES: usize = 4;
const MOST_FAILURES: usize = 3;
const ATTEMPTS_PER_TRIAL: usize = 10;
const FUEL_PER_TRIAL: u64 = 50_000;
/// The budgets are never smaller than for this many trials.
const LEAST_BUDGET: usize = 30;
const MOST_SHRINK_RUNS: usize = 2_000;
const SHRINK_FUEL: u64 = 2_000_000;
/// A product of four such numbers fits an `Int`.
const MODEST: u64 = 1 << 15;

pub(super) enum Untested {
    Unsatisfiable,
    NoInputs,
    /// Why the first run that started showed nothing.
    Inconclusive(String),
    /// The solver was needed for inputs.
    Solver(SolverFailure),
}

pub(super) fn run(
    db: &dyn Db,
    module: Module,
    function: FunctionId,
    options: &TestOptions,
) -> Result<Trials, Untested> {
    let instances = instances(db, module, function);
    let wanted = options.trials.max(1).div_ceil(instances.len());
    let mut tally = Tally { module, trials: Trials::default(), shown: Vec::new(), obstacle: None };
    for mut runner in instances.iter().filter_map(|it| Runner::new(db, function, it)) {
        tally.test(&mut runner, wanted, options.seed).map_err(Untested::Solver)?;
    }

    let Tally { mut trials, obstacle, .. } = tally;
    trials.failures.sort_by_key(|it| !matches!(it.attribution, Attribution::Refutes(_)));
    trials.failures.truncate(MOST_FAILURES);
    let report = vera_verify::report(db, module, Subject::of_function(db, function));
    match (trials.run(), obstacle, report.contradiction) {
        (1.., ..) => Ok(trials),
        (0, Some(why), _) => Err(Untested::Inconclusive(why)),
        (0, None, Some((Contradiction::Written, _))) => Err(Untested::Unsatisfiable),
        (0, None, _) => Err(Untested::NoInputs),
    }
}

/// The type arguments that the program uses, or else `Int`, which has every built-in ability.
fn instances(db: &dyn Db, module: Module, function: FunctionId) -> Vec<Arc<[Ty]>> {
    match &vera_verify::instantiations(db, module, function)[..] {
        [] => {
            let parameters =
                vera_types::signature(db, function).iter().flat_map(|it| &it.type_params);
            vec![parameters.map(|_| Ty::Int).collect()]
        }
        used => used.iter().take(MOST_INSTANCES).cloned().collect(),
    }
}

/// Tells failures apart, so that each is shown once and shrinking keeps to it.
#[derive(PartialEq)]
struct Cause {
    check: Option<(Check, Site, Option<Site>)>,
    attribution: std::mem::Discriminant<Attribution>,
}

enum Ending {
    Rejected,
    Passed,
    Inconclusive(Evaluation),
    Failed(Cause, Attribution, Evaluation),
}

struct Tally {
    module: Module,
    trials: Trials,
    shown: Vec<Cause>,
    obstacle: Option<String>,
}

impl Tally {
    fn test(
        &mut self,
        runner: &mut Runner<'_>,
        wanted: usize,
        seed: u64,
    ) -> Result<(), SolverFailure> {
        let mut inputs = Inputs::new(runner, seed, wanted);
        let budget = wanted.max(LEAST_BUDGET);
        let goal = self.trials.run().saturating_add(wanted);
        let mut fuel = FUEL_PER_TRIAL.saturating_mul(budget as u64);
        let (mut accepted, mut rejected, mut asked) = (0, 0, false);
        for attempt in 0..budget.saturating_mul(ATTEMPTS_PER_TRIAL) {
            if self.trials.run() == goal || runner.fuel_used > fuel {
                break;
            }
            // The solver is slower than chance, so it is asked only once chance does badly.
            if !asked && attempt >= LEAST_BUDGET && rejected > 3 * accepted {
                inputs.ask_solver(runner)?;
                asked = true;
            }
            let Some(input) = inputs.propose(runner) else { continue };
            match self.judge(runner, &input) {
                Ending::Rejected => {
                    rejected += 1;
                    continue;
                }
                Ending::Inconclusive(outcome) => {
                    self.trials.inconclusive += 1;
                    self.obstacle.get_or_insert_with(|| obstacle(runner, &input, &outcome));
                    continue;
                }
                Ending::Passed => self.trials.passed += 1,
                Ending::Failed(cause, attribution, outcome) => {
                    let before = runner.fuel_used;
                    self.note_failure(runner, input.clone(), cause, attribution, outcome);
                    fuel = fuel.saturating_add(runner.fuel_used - before);
                }
            }
            accepted += 1;
            inputs.note_accepted(&input);
        }
        Ok(())
    }

    fn judge(&self, runner: &mut Runner<'_>, input: &Input) -> Ending {
        let outcome = runner.run(input);
        let check = match &outcome.result {
            Ok(_) => return Ending::Passed,
            Err(Stop::Rejected(_)) => return Ending::Rejected,
            Err(Stop::Failed(failure)) => Some((failure.check, failure.site, failure.clause)),
            Err(Stop::Thrown(_) | Stop::Unsupported(Unsupported::NonFiniteJson)) => None,
            Err(Stop::Exited(_) | Stop::Exhausted(_) | Stop::Cancelled | Stop::Unsupported(_)) => {
                return Ending::Inconclusive(outcome);
            }
        };
        let attribution = attribute(runner, self.module, input, &outcome);
        if !matches!(attribution, Attribution::Refutes(_)) {
            if runner.stopped_at_the_door(&outcome) {
                return Ending::Rejected;
            }
            // Nearly all arithmetic overflows on some huge input, and no contract denies that.
            if matches!(check, Some((Check::IntOverflow, ..))) && has_huge_number(&input.values) {
                return Ending::Inconclusive(outcome);
            }
        }
        let cause = Cause { check, attribution: std::mem::discriminant(&attribution) };
        Ending::Failed(cause, attribution, outcome)
    }

    fn note_failure(
        &mut self,
        runner: &mut Runner<'_>,
        mut input: Input,
        cause: Cause,
        mut attribution: Attribution,
        mut outcome: Evaluation,
    ) {
        let refutes = matches!(attribution, Attribution::Refutes(_));
        self.trials.failed += 1;
        self.trials.refuting += usize::from(refutes);
        let has_room = self.shown.len() < MOST_FAILURES || refutes && self.trials.refuting == 1;
        if !has_room || self.shown.contains(&cause) {
            return;
        }

        let (mut runs, fuel) = (0, runner.fuel_used + SHRINK_FUEL);
        let (types, mut position, mut stuck) = (runner.types.clone(), 0, 0);
        while stuck < types.len() && runs < MOST_SHRINK_RUNS {
            stuck += 1;
            for simpler in vera_eval::shrink(runner.db, &input.values[position], &types[position]) {
                if runner.fuel_used > fuel {
                    break;
                }
                runs += 1;
                let mut candidate = input.clone();
                candidate.values[position] = simpler;
                if let Ending::Failed(found, blame, run) = self.judge(runner, &candidate)
                    && found == cause
                {
                    (input, attribution, outcome, stuck) = (candidate, blame, run, 0);
                    break;
                }
            }
            position = (position + 1) % types.len();
        }

        let Err(stop) = &outcome.result else { return };
        let trap = trap(runner.db, &runner.call(&input), stop, &outcome.backtrace);
        self.shown.push(cause);
        self.trials.failures.push(TestFailure {
            inputs: runner.describe(&input),
            trap_kind: trap.kind,
            message: trap.description,
            attribution,
        });
    }
}

fn obstacle(runner: &Runner<'_>, input: &Input, outcome: &Evaluation) -> String {
    match &outcome.result {
        Err(Stop::Exhausted(Resource::Fuel)) => {
            format!(
                "it takes more than the {} steps of a trial",
                EvalOptions::default().limits.fuel
            )
        }
        Err(Stop::Exhausted(Resource::Stack | Resource::MarkdownDepth)) => {
            "it recurses too deep".to_owned()
        }
        Err(Stop::Exhausted(Resource::Memory | Resource::ResultText)) => {
            "it takes too much memory".to_owned()
        }
        Err(Stop::Exited(_)) => "it calls `IO.exit`".to_owned(),
        Err(stop) => {
            let words = trap(runner.db, &runner.call(input), stop, &[]).description;
            words.lines().next().unwrap_or_default().to_owned()
        }
        Ok(_) => String::new(),
    }
}

fn has_huge_number(values: &[Value]) -> bool {
    const MOST_PARTS: usize = 100_000;
    let mut pending = values.to_vec();
    for _ in 0..MOST_PARTS {
        match pending.pop() {
            None => return false,
            Some(Value::Int(int)) if int.unsigned_abs() > MODEST => return true,
            Some(Value::Float(float)) if float.abs() > MODEST as f64 => return true,
            Some(Value::Array(array)) => pending.extend(array.iter()),
            Some(Value::Map(map) | Value::Set(map)) => {
                pending.extend(map.entries().into_iter().flat_map(<[Value; 2]>::from));
            }
            Some(Value::Tuple(record) | Value::Data(record)) => {
                pending.extend_from_slice(record.fields());
            }
            Some(Value::Function(function)) => {
                pending.extend(function.results().into_iter().flatten())
            }
            Some(_) => {}
        }
    }
    false
}
