//! Looks behind the verdicts: what the solver was asked, and what that cost.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use vera_db::driver::chosen_subjects;
use vera_db::{Cancelled, Database, DbSnapshot, check, parallel_map};
use vera_diagnostics::verify::obligation;
use vera_diagnostics::{Obligation, qualified_name};
use vera_hir::{Db as _, Module};
use vera_smt::{Lanes, Problem};
use vera_verify::{Db as _, Step, Subject};

/// One question to the solver.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolverQuery {
    /// One obligation may take several queries.
    pub obligation: Obligation,
    /// Standalone SMT-LIB. Its first answer is `unsat` if the claim is proved.
    pub script: String,
}

/// What one obligation costs the solver.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObligationCost {
    /// With the status that verification gave it.
    pub obligation: Obligation,
    /// By the clock, for all its goals.
    pub time: Duration,
}

/// What one function took to verify.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionTime {
    /// As in [`Obligation::function`].
    pub function: String,
    /// By the clock, from its obligations to its verdicts.
    pub time: Duration,
}

/// What one step of verifying a program took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StepTime {
    /// What was done, in words, such as `running small inputs`.
    pub step: &'static str,
    /// As in [`Obligation::function`]. `None` for a predicate, and for work on the whole program.
    pub function: Option<String>,
    /// By the clock.
    pub time: Duration,
}

pub(crate) fn step_times(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
) -> Result<Vec<StepTime>, Cancelled> {
    let start = Instant::now();
    inspect(snapshot, path, |db, module| {
        let whole = |step, start: Instant| StepTime { step, function: None, time: start.elapsed() };
        let subjects = chosen_subjects(db, module, function);
        let mut times = vec![whole("parsing and type checking", start)];
        let timed = parallel_map(db, &subjects, |db, &subject| time_steps(db, module, subject));
        times.extend(timed.into_iter().flatten().flatten());
        let imports = vera_hir::transitive_imports(db, module);
        if function.is_none() && !db.trusts_imports() && !imports.is_empty() {
            let start = Instant::now();
            let subjects = imports.iter().flat_map(|&import| vera_verify::own_subjects(db, import));
            parallel_map(db, &Vec::from_iter(subjects), |db, &subject| {
                vera_verify::general_report(db, subject);
            });
            times.push(whole("verifying imports", start));
        }
        times
    })
}

fn time_steps(db: &Database, module: Module, subject: Subject) -> Vec<StepTime> {
    let function = subject.function(db).map(|function| qualified_name(db, function));
    let timed = |step, work: &dyn Fn()| {
        let start = Instant::now();
        work();
        StepTime { step, function: function.clone(), time: start.elapsed() }
    };
    let take = |step| timed(step_name(step), &|| vera_verify::take_step(db, subject, step));
    let mut times = Vec::from(Step::ALL.map(take));
    times.push(timed("finding counterexamples and causes, and verifying instances", &|| {
        vera_verify::report(db, module, subject);
    }));
    times
}

fn step_name(step: Step) -> &'static str {
    match step {
        Step::Termination => "proving termination",
        Step::Encoding => "making goals",
        Step::Screening => "screening goals, and testing the facts for a contradiction",
        Step::Running => "running small inputs",
        Step::Solving => "solving the goals that stay open",
        Step::Premises => "testing the premises",
    }
}

pub(crate) fn function_times(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
) -> Result<Vec<FunctionTime>, Cancelled> {
    inspect(snapshot, path, |db, module| {
        let timed = parallel_map(db, &chosen_subjects(db, module, function), |db, &subject| {
            let start = Instant::now();
            vera_verify::report(db, module, subject);
            let function = qualified_name(db, subject.function(db)?);
            Some(FunctionTime { function, time: start.elapsed() })
        });
        timed.into_iter().flatten().flatten().collect()
    })
}

pub(crate) fn solver_queries(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
) -> Result<Vec<SolverQuery>, Cancelled> {
    inspect(snapshot, path, |db, module| {
        let budget = db.settings().budget(db);
        let mut queries = Vec::new();
        for (obligation, goals) in goals(db, module, function) {
            queries.extend(goals.iter().map(|(problem, goal, _)| SolverQuery {
                obligation: obligation.clone(),
                script: vera_smt::limited_goal_script(problem, *goal, budget),
            }));
        }
        queries
    })
}

pub(crate) fn obligation_costs(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
) -> Result<Vec<ObligationCost>, Cancelled> {
    inspect(snapshot, path, |db, module| {
        let budget = db.settings().budget(db);
        db.prover().prewarm();
        let timed = parallel_map(db, &goals(db, module, function), |db, (obligation, goals)| {
            let times = (goals.iter()).map(|(problem, goal, lanes)| {
                db.prover().time(problem, *goal, budget.in_lanes(*lanes))
            });
            let time = times.sum();
            salsa::Database::unwind_if_revision_cancelled(db);
            ObligationCost { obligation: obligation.clone(), time }
        });
        let mut costs: Vec<_> = timed.into_iter().flatten().collect();
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.time));
        costs
    })
}

fn inspect<T: Send>(
    snapshot: &DbSnapshot,
    path: &Path,
    work: impl FnOnce(&Database, Module) -> Vec<T> + Send,
) -> Result<Vec<T>, Cancelled> {
    let found = snapshot.run(|db| {
        let module = db.entry_module(db.file(path));
        let has_error = check::diagnostics(db, module).iter().any(|found| found.is_error());
        if has_error { Vec::new() } else { work(db, module) }
    })?;
    Ok(found.unwrap_or_default())
}

type Goals = Vec<(Arc<Problem>, usize, Lanes)>;

fn goals(db: &Database, module: Module, only: Option<&str>) -> Vec<(Obligation, Goals)> {
    let mut found = Vec::new();
    for subject in chosen_subjects(db, module, only) {
        let function = subject.function(db).map(|function| qualified_name(db, function));
        for verdict in &vera_verify::report(db, module, subject).verdicts {
            let goals = vera_verify::goals(db, verdict);
            if !goals.is_empty() {
                found.extend(obligation(db, verdict, &function).map(|located| (located, goals)));
            }
        }
    }
    found
}
