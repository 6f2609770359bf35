//! Turns the solver's outcomes into verdicts.
//!
//! Unknown is not false: a model is an error by itself only in the core fragment.

use vera_hir::Site;
use vera_smt::{Abort, Node, Outcome};
use vera_types::contract;

use crate::encode::{Means, Purpose};
use crate::explain::{Explanation, explain};
use crate::obligation::{Check, Fidelity};
use crate::solve::{Task, obligations};
use crate::{About, Contradiction, Counterexample, Db, Kind, Subject};
use crate::{counterexample, premises, termination};

/// Each explanation runs the whole subject again, so only its first few failures get one.
const MOST_EXPLAINED: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub verdicts: Vec<Verdict>,
    /// Every `assume`.
    pub assumptions: Vec<Site>,
    /// If present, the proofs are vacuous.
    pub contradiction: Option<(Contradiction, Site)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub kind: Kind,
    pub site: Site,
    pub about: About,
    pub status: Status,
    pub explanation: Explanation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Verified,
    /// Proved only from contradictory premises.
    Vacuous(Contradiction),
    /// Left to run time.
    Deferred(Doubt),
    /// The solver gave up, or failed for this reason.
    GaveUp {
        failure: Option<String>,
    },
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
        let thorough = explained < MOST_EXPLAINED;
        let status = judge(db, subject, position, check, thorough);
        let mut explanation = Explanation::default();
        if thorough && status != Status::Verified && check.kind != Kind::IntOverflow {
            explained += 1;
            explanation = explain(db, subject, position, check, &status);
        }
        Verdict {
            kind: check.kind,
            site: check.site,
            about: check.about.clone(),
            status,
            explanation,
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
    let smallest = || {
        thorough.then(|| counterexample::candidates(db, subject, position).into_iter().next())?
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
        Outcome::Refuted(_) | Outcome::OppositeProved(_) => Status::Violated(smallest()),
        Outcome::Unknown | Outcome::Saturated => {
            // The solver vouches for no model beside a quantifier, even one that has no bearing.
            let nodes = &obligations(db, task).problem.nodes;
            let quantified = nodes.iter().any(|node| matches!(node, Node::Forall { .. }));
            let search =
                Task::of(db, subject, Purpose::Explain { check: position, by: Means::Inputs });
            let is_error =
                || !two_checks || search.proves(db, obligations(db, search).always_fails);
            let worth_asking = thorough && quantified && check.kind != Kind::IntOverflow;
            match (worth_asking && is_error()).then(smallest).flatten() {
                Some(found) => Status::Violated(Some(found)),
                None if two_checks => Status::Deferred(Doubt::MayFail),
                None => Status::GaveUp { failure: None },
            }
        }
    }
}
