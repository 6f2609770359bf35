//! Runs a subject on small inputs once screening has left a check open, before any is solved.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use vera_eval::{TraceEvent, TraceStep, Value};
use vera_hir::Site;
use vera_smt::Outcome;
use vera_types::body;
use vera_types::core::ExprKind;

use super::search::{EXTREME_SEARCH, SHORT_SEARCH, Search, SearchBounds, minimized};
use super::trial::{Trial, TrialRunner};
use crate::encode::{Encoding, Purpose};
use crate::limit::SearchAllowance;
use crate::obligation::RaisedCheck;
use crate::solve::{OutcomeReader, Task, obligations};
use crate::terms::TRUE;
use crate::{CheckKind, Counterexample, Db, Subject};

/// How many inputs on which the subject returned are kept, to show that a check can pass.
const MAX_RETURNING_INPUTS: usize = 32;

/// What the small inputs have shown of the open checks, which are named by their positions.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct SmallRuns {
    /// The checks that a run has failed, each with its input. An overflow that another run has
    /// passed draws no message, and has none.
    pub(crate) failed: BTreeMap<usize, Option<Counterexample>>,
    /// Of the checks that are errors only if they always fail, those that a run has passed.
    pub(crate) passed: BTreeSet<usize>,
}

pub(crate) fn small_runs(db: &dyn Db, subject: Subject) -> &SmallRuns {
    static NONE: SmallRuns = SmallRuns { failed: BTreeMap::new(), passed: BTreeSet::new() };
    // Most subjects have nothing open, and should not pay for a memo.
    if db.explains() && open_checks(db, subject).any(|(_, check)| is_sought(db, subject, check)) {
        run_small_inputs(db, subject)
    } else {
        &NONE
    }
}

/// The checks that screening has not proved, with their positions.
fn open_checks(db: &dyn Db, subject: Subject) -> impl Iterator<Item = (usize, &RaisedCheck)> {
    let task = Task::of(db, subject, Purpose::Checks);
    let outcomes = OutcomeReader::new(db);
    let checks = obligations(db, task).checks.iter().enumerate();
    checks.filter(move |(_, check)| *outcomes.screened(task, check.goal) != Outcome::Proved)
}

/// Whether a run that fails an open check would be reported, or would spare the solver.
fn is_sought(db: &dyn Db, subject: Subject, check: &RaisedCheck) -> bool {
    let task = Task::of(db, subject, Purpose::Checks);
    match OutcomeReader::new(db).screened(task, check.goal) {
        Outcome::Refuted(_) => {
            check.kind != CheckKind::IntOverflow && check.kind.can_fail_in_a_run()
        }
        Outcome::OppositeProved(_) | Outcome::Unknown | Outcome::Saturated => {
            check.kind.can_fail_in_a_run()
        }
        Outcome::Proved | Outcome::Aborted(_) => false,
    }
}

#[salsa::tracked]
fn run_small_inputs(db: &dyn Db, subject: Subject) -> SmallRuns {
    let _span = tracing::debug_span!("small_inputs", subject = subject.label(db)).entered();
    let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
    let mut open: Vec<(usize, &RaisedCheck)> = open_checks(db, subject).collect();
    open.sort_by_key(|(_, check)| check.listing_order);
    let mut allowance = SearchAllowance::default();
    let mut sought = Vec::new();
    for &(position, check) in &open {
        if is_sought(db, subject, check) && allowance.has_room_for(check.kind) {
            allowance.spend(check.kind);
            sought.push(position);
        }
    }

    let mut trials = TrialRunner::new(db, subject);
    let mut runs = Runs::default();
    runs.search(&mut trials, SHORT_SEARCH, &open, &sought);
    let is_unfailed_conversion = |position: &usize| {
        encoding.checks[*position].kind == CheckKind::FloatToIntDomain
            && !runs.failing.contains_key(position)
    };
    let conversions: Vec<usize> = sought.iter().copied().filter(is_unfailed_conversion).collect();
    if !conversions.is_empty() {
        runs.search(&mut trials, EXTREME_SEARCH, &open, &conversions);
    }

    let mut shown = SmallRuns::default();
    let traces = OnceCell::<Vec<TraceStep>>::new();
    for &position in &sought {
        let check = &encoding.checks[position];
        let trace_all = || runs.returning.iter().flat_map(|it| trials.trace(it).0.trace).collect();
        let is_passed = check.kind.is_error_only_if_always_false()
            && !runs.returning.is_empty()
            && (check.reached == TRUE
                || is_entered(db, subject, encoding, check, traces.get_or_init(trace_all)));
        if is_passed {
            shown.passed.insert(position);
        }
    }
    for (position, inputs) in runs.failing {
        let check = &encoding.checks[position];
        if check.kind == CheckKind::IntOverflow && shown.passed.contains(&position) {
            shown.failed.insert(position, None);
        } else if let Some((found, _)) = minimized(&mut trials, check.in_runs(), inputs) {
            shown.failed.insert(position, Some(found));
        }
    }
    shown
}

#[derive(Default)]
struct Runs {
    /// The first input that failed each check, by the check's position.
    failing: BTreeMap<usize, Vec<Value>>,
    returning: Vec<Vec<Value>>,
}

impl Runs {
    /// Runs inputs until each of the `sought` checks has failed, or the search is spent.
    fn search(
        &mut self,
        trials: &mut TrialRunner<'_>,
        bounds: SearchBounds,
        open: &[(usize, &RaisedCheck)],
        sought: &[usize],
    ) {
        let may_need_a_pass = open.iter().any(|(position, check)| {
            check.kind.is_error_only_if_always_false() && sought.contains(position)
        });
        let mut search = Search::new(trials, bounds, Vec::new());
        while let Some((inputs, trial)) = search.next(trials) {
            if let Some(position) = failed_check(open, &trial).filter(|it| sought.contains(it)) {
                self.failing.entry(position).or_insert(inputs);
            } else if trial.0.result.is_ok() && self.returning.len() < MAX_RETURNING_INPUTS {
                self.returning.push(inputs);
            }
            let has_enough_passes =
                !may_need_a_pass || self.returning.len() == MAX_RETURNING_INPUTS;
            if has_enough_passes && sought.iter().all(|it| self.failing.contains_key(it)) {
                return;
            }
        }
    }
}

/// The open check that a trial failed. One place can raise several, as when a closure is applied
/// twice, and a run does not say which it failed. Those are left to the solver.
fn failed_check(open: &[(usize, &RaisedCheck)], trial: &Trial) -> Option<usize> {
    trial.0.result.as_ref().err()?;
    let mut failed = open.iter().filter(|(_, check)| trial.fails(check.in_runs()));
    match (failed.next(), failed.next()) {
        (Some(&(position, _)), None) => Some(position),
        _ => None,
    }
}

/// Whether one of `steps` enters the branch that `check` stands in. If that run returned, it has
/// passed the check.
fn is_entered(
    db: &dyn Db,
    subject: Subject,
    encoding: &Encoding,
    check: &RaisedCheck,
    steps: &[TraceStep],
) -> bool {
    let mut branches = encoding.branches.iter();
    let Some(&(branch, _)) = branches.find(|(_, entered)| *entered == check.reached) else {
        return false;
    };
    let test = test_before(db, subject, branch);
    steps.iter().any(|step| match step.event {
        TraceEvent::Arm(_) => step.site == branch,
        TraceEvent::Branch(taken) => test == Some((step.site, taken)),
        TraceEvent::Bound(_) | TraceEvent::Called(_) | TraceEvent::Result(_) => false,
    })
}

/// The condition of the `if` that `branch` belongs to, and the value that leads there.
fn test_before(db: &dyn Db, subject: Subject, branch: Site) -> Option<(Site, bool)> {
    let exprs = &body(db, subject.function(db)?).as_ref()?.code.exprs;
    exprs.values().find_map(|expr| {
        let ExprKind::If { condition, then, otherwise } = expr.kind else { return None };
        let sides = [(then, true), (otherwise, false)];
        let (_, taken) = sides.into_iter().find(|&(side, _)| exprs[side].site == branch)?;
        Some((exprs[condition].site, taken))
    })
}
