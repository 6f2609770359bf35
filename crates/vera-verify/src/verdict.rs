//! Turns the solver's outcomes into verdicts.
//!
//! Unknown is not false: a model is an error by itself only in the core fragment.

use std::sync::Arc;

use vera_hir::Site;
use vera_smt::{Abort, Outcome, Problem};
use vera_types::contract;

use crate::encode::{Means, Purpose};
use crate::explain::{Explanation, explain};
use crate::obligation::{Check, Fidelity};
use crate::solve::{Task, obligations};
use crate::{About, Contradiction, Counterexample, Db, Kind, Subject};
use crate::{counterexample, premises, termination};

/// Each explanation runs the whole subject again, so only its first few failures get one.
const MOST_EXPLAINED: usize = 20;

/// All that is found about one subject.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// In the order in which they are listed.
    pub verdicts: Vec<Verdict>,
    /// Every `assume`.
    pub assumptions: Vec<Site>,
    /// If present, the proofs are vacuous.
    pub contradiction: Option<(Contradiction, Site)>,
}

/// What became of one obligation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Verdict {
    pub kind: Kind,
    pub site: Site,
    pub about: About,
    pub status: Status,
    pub explanation: Explanation,
    pub(crate) source: Source,
}

/// What it takes to look at a verdict again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub(crate) subject: Subject,
    /// Its position among the subject's checks; `None` for a measure.
    pub(crate) check: Option<usize>,
    pub(crate) trap_site: Site,
    /// Whether a run that fails the check would make it an error, or confirm it as one.
    pub(crate) error_if_seen: bool,
}

/// Whether an obligation holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// Proved for every input.
    Verified,
    /// Proved only from contradictory premises.
    Vacuous(Contradiction),
    /// Left to run time.
    Deferred(Doubt),
    /// The solver gave up, or failed for this reason.
    GaveUp {
        /// `None` if it ran out of budget or time.
        failure: Option<String>,
    },
    /// False for some input, which is given if one was found.
    Violated(Option<Counterexample>),
}

/// Why an obligation is neither proved nor an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// It may fail, and only certain failure is an error for its kind.
    MayFail,
    /// The code that it is about leaves the core fragment.
    Code,
    /// The clause itself leaves the core fragment.
    Clause,
    /// It is not shown for every type, and the program uses the function at none.
    Generic,
}

impl Source {
    pub(crate) fn aborted(&self, db: &dyn Db) -> bool {
        let task = Task::of(db, self.subject, Purpose::Checks);
        let goal = self.check.and_then(|check| obligations(db, task).checks.get(check)?.goal);
        matches!(task.outcome(db, goal), Outcome::Aborted(_))
    }
}

impl Status {
    /// Higher is worse.
    pub(crate) fn severity(&self) -> u8 {
        match self {
            Status::Verified => 0,
            Status::Deferred(_) => 1,
            Status::GaveUp { .. } => 2,
            Status::Vacuous(_) => 3,
            Status::Violated(_) => 4,
        }
    }
}

#[salsa::tracked]
pub(crate) fn verdicts(db: &dyn Db, subject: Subject) -> Report {
    let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
    let mut checks: Vec<(usize, &Check)> = encoding.checks.iter().enumerate().collect();
    checks.sort_by_key(|(_, check)| check.stage);
    let mut explained = 0;
    let verdict = |(position, check): (usize, &Check)| {
        let thorough = explained < MOST_EXPLAINED && db.explains();
        let status = judge(db, subject, position, check, thorough);
        let mut explanation = Explanation::default();
        let error_if_seen = thorough && is_error_if_seen(db, subject, position, check, &status);
        if error_if_seen || thorough && status != Status::Verified && check.kind == Kind::Assert {
            explained += 1;
            explanation = explain(db, subject, position, check, &status);
        }
        let source =
            Source { subject, check: Some(position), trap_site: check.trap_site, error_if_seen };
        Verdict {
            kind: check.kind,
            site: check.site,
            about: check.about.clone(),
            status,
            explanation,
            source,
        }
    };
    let mut verdicts: Vec<Verdict> = checks.into_iter().map(verdict).collect();
    verdicts.extend(measures(db, subject));

    let contradiction = premises::contradiction(db, subject).zip(encoding.premises.site);
    if let Some((contradiction, _)) = contradiction {
        for verdict in verdicts.iter_mut().filter(|verdict| verdict.status == Status::Verified) {
            verdict.status = Status::Vacuous(contradiction);
        }
    }
    Report { verdicts, assumptions: encoding.assumptions.clone(), contradiction }
}

fn measures(db: &dyn Db, subject: Subject) -> Vec<Verdict> {
    let Some(function) = subject.function(db) else { return Vec::new() };
    let clauses = contract(db, function).iter().flat_map(|found| &found.decreases);
    let verdict = |(position, clause): (usize, &vera_types::core::Measure)| Verdict {
        kind: Kind::Decreases,
        site: clause.site,
        about: About::Code(clause.site),
        explanation: Explanation::default(),
        source: Source { subject, check: None, trap_site: clause.site, error_if_seen: false },
        status: match termination::clause_holds(db, function, position) {
            true => Status::Verified,
            false => Status::Deferred(Doubt::MayFail),
        },
    };
    clauses.enumerate().map(verdict).collect()
}

fn judge(db: &dyn Db, subject: Subject, position: usize, check: &Check, thorough: bool) -> Status {
    let deferred =
        Status::Deferred(if check.clause_is_cause { Doubt::Clause } else { Doubt::Code });
    if check.kind == Kind::Requires {
        return if check.fidelity < Fidelity::Unmodelled { Status::Verified } else { deferred };
    }
    let task = Task::of(db, subject, Purpose::Checks);
    let core = match check.fidelity {
        Fidelity::Core => true,
        Fidelity::Input => check.kind == Kind::CallPre,
        Fidelity::Modelled | Fidelity::Unmodelled => false,
    };
    let two_checks = check.kind.needs_two_checks();
    match task.outcome(db, check.goal) {
        Outcome::Proved => Status::Verified,
        Outcome::Aborted(Abort::Failed(failure)) => {
            Status::GaveUp { failure: Some(failure.clone()) }
        }
        Outcome::Aborted(Abort::Deadline | Abort::Cancelled) => Status::GaveUp { failure: None },
        Outcome::Unknown if !core && !two_checks => Status::GaveUp { failure: None },
        Outcome::Refuted(_)
        | Outcome::OppositeProved(_)
        | Outcome::Unknown
        | Outcome::Saturated
            if !core =>
        {
            deferred
        }
        Outcome::Refuted(_) if two_checks => Status::Deferred(Doubt::MayFail),
        Outcome::Refuted(_) | Outcome::OppositeProved(_) => Status::Violated(None),
        // The solver vouches for no model beside a quantifier, even one that has no bearing.
        Outcome::Unknown | Outcome::Saturated
            if thorough
                && is_quantified(db, task)
                && (!two_checks || always_fails(db, subject, position, check))
                && !counterexample::candidates(db, subject, position).is_empty() =>
        {
            Status::Violated(None)
        }
        Outcome::Unknown | Outcome::Saturated if two_checks => Status::Deferred(Doubt::MayFail),
        Outcome::Unknown | Outcome::Saturated => Status::GaveUp { failure: None },
    }
}

fn is_error_if_seen(
    db: &dyn Db,
    subject: Subject,
    position: usize,
    check: &Check,
    status: &Status,
) -> bool {
    match status {
        Status::Verified | Status::Vacuous(_) => false,
        _ if matches!(check.kind, Kind::Requires | Kind::StateDecl) => false,
        Status::Violated(_) => true,
        Status::Deferred(_) | Status::GaveUp { .. } => {
            !check.kind.needs_two_checks() || always_fails(db, subject, position, check)
        }
    }
}

/// Whether a check of a kind that takes two is proved to fail wherever it is reached.
fn always_fails(db: &dyn Db, subject: Subject, position: usize, check: &Check) -> bool {
    let task = Task::of(db, subject, Purpose::Checks);
    match task.outcome(db, check.goal) {
        Outcome::OppositeProved(_) => true,
        Outcome::Unknown | Outcome::Saturated
            if check.kind != Kind::IntOverflow && is_quantified(db, task) =>
        {
            let search =
                Task::of(db, subject, Purpose::Explain { check: position, by: Means::Inputs });
            search.proves(db, obligations(db, search).always_fails)
        }
        Outcome::Proved
        | Outcome::Refuted(_)
        | Outcome::Unknown
        | Outcome::Saturated
        | Outcome::Aborted(_) => false,
    }
}

fn is_quantified(db: &dyn Db, task: Task) -> bool {
    obligations(db, task).problem.is_quantified()
}

/// The solver's goals on which a verdict rests: none if it holds by its form, and for a measure
/// one for each call on the cycle.
pub fn goals(db: &dyn Db, verdict: &Verdict) -> Vec<(Arc<Problem>, usize)> {
    let Source { subject, check, .. } = verdict.source;
    let (encoding, goals): (_, Vec<Option<usize>>) = match (check, subject.function(db)) {
        (None, Some(function)) => {
            let encoding = obligations(db, termination::task(db, function, true));
            (encoding, encoding.edges.iter().map(|edge| edge.falls).collect())
        }
        (check, _) => {
            let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
            (encoding, vec![check.and_then(|check| encoding.checks.get(check)?.goal)])
        }
    };
    goals.into_iter().flatten().map(|goal| (encoding.problem.clone(), goal)).collect()
}
