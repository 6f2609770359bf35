//! Runs a function on many inputs, counts how the runs end, and shrinks the failures.

use std::sync::Arc;

use vera_diagnostics::trap::trap;
use vera_eval::{Check, EvalOptions, Evaluation, Resource, Stop, Unsupported, Value};
use vera_hir::{FunctionId, Module, Site};
use vera_types::Ty;
use vera_verify::{Contradiction, Db, SolverFailure, Subject};

use crate::attribution::attribute;
use crate::inputs::Inputs;
use crate::options::TestOptions;
use crate::report::{Attribution, TestFailure, Trials};
use crate::runner::{Input, Runner};

const MAX_INSTANCES: usize = 4;
const MAX_FAILURES: usize = 3;
const ATTEMPTS_PER_TRIAL: usize = 10;
const FUEL_PER_TRIAL: u64 = 50_000;
/// The budgets are never smaller than for this many trials.
const MIN_BUDGET: usize = 30;
const MAX_SHRINK_RUNS: usize = 2_000;
const MAX_SHRINK_FUEL: u64 = 2_000_000;
/// A product of four such numbers fits an `Int`.
const MAX_SMALL_NUMBER: u64 = 1 << 15;

pub(crate) enum UntestedReason {
    Unsatisfiable,
    NoInputs,
    /// Why the first run that started showed nothing.
    Inconclusive(String),
    /// The solver was needed for inputs.
    Solver(SolverFailure),
}

pub(crate) fn run(
    db: &dyn Db,
    module: Module,
    function: FunctionId,
    options: &TestOptions,
) -> Result<Trials, UntestedReason> {
    let instances = instances(db, module, function);
    let wanted = options.trials.max(1).div_ceil(instances.len());
    let mut recorder = TrialRecorder {
        module,
        trials: Trials::default(),
        shown: Vec::new(),
        inconclusive_reason: None,
    };
    for mut runner in instances.iter().filter_map(|it| Runner::new(db, function, it)) {
        recorder.test(&mut runner, wanted, options.seed).map_err(UntestedReason::Solver)?;
    }

    let TrialRecorder { mut trials, inconclusive_reason, .. } = recorder;
    trials.failures.sort_by_key(|it| !matches!(it.attribution, Attribution::Refutes(_)));
    trials.failures.truncate(MAX_FAILURES);
    let report = vera_verify::report(db, module, Subject::of_function(db, function));
    match (trials.run(), inconclusive_reason, report.contradiction) {
        (1.., ..) => Ok(trials),
        (0, Some(why), _) => Err(UntestedReason::Inconclusive(why)),
        (0, None, Some((Contradiction::Written, _))) => Err(UntestedReason::Unsatisfiable),
        (0, None, _) => Err(UntestedReason::NoInputs),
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
        used => used.iter().take(MAX_INSTANCES).cloned().collect(),
    }
}

/// Tells failures apart, so that each is shown once and shrinking keeps to it.
#[derive(PartialEq)]
struct FailureKey {
    check: Option<(Check, Site, Option<Site>)>,
    attribution: std::mem::Discriminant<Attribution>,
}

enum TrialResult {
    Rejected,
    Passed,
    Inconclusive(Evaluation),
    Failed(FailureKey, Attribution, Evaluation),
}

struct TrialRecorder {
    module: Module,
    trials: Trials,
    shown: Vec<FailureKey>,
    inconclusive_reason: Option<String>,
}

impl TrialRecorder {
    fn test(
        &mut self,
        runner: &mut Runner<'_>,
        wanted: usize,
        seed: u64,
    ) -> Result<(), SolverFailure> {
        let mut inputs = Inputs::new(runner, seed, wanted);
        let budget = wanted.max(MIN_BUDGET);
        let goal = self.trials.run().saturating_add(wanted);
        let mut fuel = FUEL_PER_TRIAL.saturating_mul(budget as u64);
        let (mut accepted, mut rejected, mut asked) = (0, 0, false);
        for attempt in 0..budget.saturating_mul(ATTEMPTS_PER_TRIAL) {
            if self.trials.run() == goal || runner.fuel_used > fuel {
                break;
            }
            // The solver is slower than chance, so it is asked only once chance does badly.
            if !asked && attempt >= MIN_BUDGET && rejected > 3 * accepted {
                inputs.ask_solver(runner)?;
                asked = true;
            }
            let Some(input) = inputs.propose(runner) else { continue };
            match self.run_trial(runner, &input) {
                TrialResult::Rejected => {
                    rejected += 1;
                    continue;
                }
                TrialResult::Inconclusive(outcome) => {
                    self.trials.inconclusive += 1;
                    self.inconclusive_reason
                        .get_or_insert_with(|| inconclusive_reason(runner, &input, &outcome));
                    continue;
                }
                TrialResult::Passed => self.trials.passed += 1,
                TrialResult::Failed(cause, attribution, outcome) => {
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

    fn run_trial(&self, runner: &mut Runner<'_>, input: &Input) -> TrialResult {
        let outcome = runner.run(input);
        let check = match &outcome.result {
            Ok(_) => return TrialResult::Passed,
            Err(Stop::Rejected(_)) => return TrialResult::Rejected,
            Err(Stop::Failed(failure)) => Some((failure.check, failure.site, failure.clause)),
            Err(Stop::Thrown(_) | Stop::Unsupported(Unsupported::NonFiniteJson)) => None,
            Err(Stop::Exited(_) | Stop::Exhausted(_) | Stop::Cancelled | Stop::Unsupported(_)) => {
                return TrialResult::Inconclusive(outcome);
            }
        };
        let attribution = attribute(runner, self.module, input, &outcome);
        if !matches!(attribution, Attribution::Refutes(_)) {
            if runner.failed_on_entry(&outcome) {
                return TrialResult::Rejected;
            }
            // Nearly all arithmetic overflows on some huge input, and no contract denies that.
            if matches!(check, Some((Check::IntOverflow, ..))) && has_huge_number(&input.values) {
                return TrialResult::Inconclusive(outcome);
            }
        }
        let cause = FailureKey { check, attribution: std::mem::discriminant(&attribution) };
        TrialResult::Failed(cause, attribution, outcome)
    }

    fn note_failure(
        &mut self,
        runner: &mut Runner<'_>,
        mut input: Input,
        cause: FailureKey,
        mut attribution: Attribution,
        mut outcome: Evaluation,
    ) {
        let refutes = matches!(attribution, Attribution::Refutes(_));
        self.trials.failed += 1;
        self.trials.refuting += usize::from(refutes);
        let has_room = self.shown.len() < MAX_FAILURES || refutes && self.trials.refuting == 1;
        if !has_room || self.shown.contains(&cause) {
            return;
        }

        // Shrinks each value in turn, until a whole cycle makes none of them simpler.
        let (mut runs, fuel) = (0, runner.fuel_used + MAX_SHRINK_FUEL);
        let (types, mut position, mut positions_unchanged) = (runner.types.clone(), 0, 0);
        while positions_unchanged < types.len() && runs < MAX_SHRINK_RUNS {
            positions_unchanged += 1;
            for simpler in vera_eval::shrink(runner.db, &input.values[position], &types[position]) {
                if runner.fuel_used > fuel {
                    break;
                }
                runs += 1;
                let mut candidate = input.clone();
                candidate.values[position] = simpler;
                if let TrialResult::Failed(found, new_attribution, run) =
                    self.run_trial(runner, &candidate)
                    && found == cause
                {
                    (input, attribution, outcome, positions_unchanged) =
                        (candidate, new_attribution, run, 0);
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

fn inconclusive_reason(runner: &Runner<'_>, input: &Input, outcome: &Evaluation) -> String {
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
    const MAX_PARTS: usize = 100_000;
    let mut pending = values.to_vec();
    for _ in 0..MAX_PARTS {
        match pending.pop() {
            None => return false,
            Some(Value::Int(int)) if int.unsigned_abs() > MAX_SMALL_NUMBER => return true,
            Some(Value::Float(float)) if float.abs() > MAX_SMALL_NUMBER as f64 => return true,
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
