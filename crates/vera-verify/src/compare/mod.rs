//! Decides whether a new version of a function keeps the contract of the old one.
//!
//! Both versions are in one database, as different modules. Each is read with its own specification
//! functions, refinements and invariants. A claim holds only if it is proved.

mod witness;

use std::ops::Range;

use vera_hir::{FunctionId, Name, Site};
use vera_smt::Outcome;
use vera_types::meaning::{self, Detail};
use vera_types::{Ty, is_ghost, required_abilities, signature};

use self::witness::WitnessSearch;
use crate::encode::Purpose;
use crate::solve::{LoneGoal, OutcomeReader, Task, obligations};
use crate::{Db, SolverFailure, Subject, models};

/// One thing that must hold for the contract to be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// The parameter at this position takes all that it took.
    Parameter(usize),
    /// This clause of the new version follows from the old precondition.
    Requires(Site),
    /// The new result has the old type.
    Result,
    /// This clause of the old version follows from the new postcondition.
    Ensures(Site),
}

/// A claim that is not proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenClaim {
    pub claim: Claim,
    pub evidence: Evidence,
}

/// Why a claim is taken to be broken. Inputs are slots and their values, as Vera text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The new function refuses these arguments, or gives this result for them.
    Observed(Vec<(String, String)>),
    /// The new contract allows this result for these arguments.
    Allowed(Vec<(String, String)>),
    /// Neither a proof nor a witness was found.
    Undecided(Option<SolverFailure>),
}

/// A difference that leaves two contracts with nothing to be compared on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SignatureChange {
    TypeParameters,
    /// A type parameter must now have this ability.
    NewAbility(Name),
    Ghost,
    ParameterCount,
    /// The values of the parameter at this position have another representation.
    Parameter(usize),
    Result,
    /// One of the signatures or contracts has an error.
    Unreadable,
}

impl Claim {
    /// Whether it is about what the function gives, and not about what it takes.
    pub fn is_about_result(self) -> bool {
        matches!(self, Claim::Result | Claim::Ensures(_))
    }
}

/// The claims that are not proved, of those that `is_wanted`. Each may rest on those before it.
pub fn compare_contracts(
    db: &dyn Db,
    old: FunctionId,
    new: FunctionId,
    is_wanted: fn(Claim) -> bool,
) -> Result<Vec<BrokenClaim>, SignatureChange> {
    let _span = tracing::debug_span!("compare_contracts", function = %new.name(db)).entered();
    compare_signatures(db, old, new)?;
    let mut search = WitnessSearch::new(db, old, new).ok_or(SignatureChange::Unreadable)?;
    // A run is quicker to refute than the solver, and it also sees a trap inside a callee.
    search.try_generated_inputs();

    let mut broken: Vec<BrokenClaim> = Vec::new();
    for (claim, checks) in &obligations(db, task(db, old, new, None)).claims {
        if is_wanted(*claim) && broken.iter().all(|it| it.claim != *claim) {
            let evidence = search.witness(*claim);
            let evidence = evidence.or_else(|| solve(db, &mut search, *claim, checks.clone()));
            broken.extend(evidence.map(|evidence| BrokenClaim { claim: *claim, evidence }));
        }
    }
    Ok(broken)
}

fn compare_signatures(
    db: &dyn Db,
    old: FunctionId,
    new: FunctionId,
) -> Result<(), SignatureChange> {
    let (Some(before), Some(after)) = (signature(db, old), signature(db, new)) else {
        return Err(SignatureChange::Unreadable);
    };
    if before.type_params.len() != after.type_params.len() {
        return Err(SignatureChange::TypeParameters);
    }
    let required = required_abilities(db, old);
    let mut now_required = required_abilities(db, new).into_iter();
    if let Some((ability, _)) = now_required.find(|it| !required.contains(it)) {
        return Err(SignatureChange::NewAbility(ability));
    }
    if is_ghost(db, old) != is_ghost(db, new) {
        return Err(SignatureChange::Ghost);
    }
    if before.params.len() != after.params.len() {
        return Err(SignatureChange::ParameterCount);
    }
    let differs = |before: &Ty, after: &Ty| {
        let [before, after] = [before, after].map(|ty| meaning::of_type(db, ty, Detail::Values));
        before.is_none() || before != after
    };
    let mut params = before.params.iter().zip(&after.params);
    if let Some(position) = params.position(|(before, after)| differs(before, after)) {
        return Err(SignatureChange::Parameter(position));
    }
    if differs(&before.result, &after.result) { Err(SignatureChange::Result) } else { Ok(()) }
}

fn task(db: &dyn Db, old: FunctionId, new: FunctionId, failing: Option<usize>) -> Task {
    Task::of(db, Subject::of_function(db, new), Purpose::Comparison { old, failing })
}

/// `None` if each of `checks` is proved.
fn solve(
    db: &dyn Db,
    search: &mut WitnessSearch<'_>,
    claim: Claim,
    mut checks: Range<usize>,
) -> Option<Evidence> {
    let outcomes = OutcomeReader::new(db);
    let (old, new) = search.versions();
    let proof = task(db, old, new, None);
    let is_open = |goal| *outcomes.alone(proof, LoneGoal::new(goal)) != Outcome::Proved;
    let open = checks.find(|&it| obligations(db, proof).checks[it].goal.is_some_and(is_open))?;

    let refutation = task(db, old, new, Some(open));
    let encoding = obligations(db, refutation);
    for &goal in &encoding.attempts {
        let outcome = outcomes.alone(refutation, LoneGoal::trial(goal));
        if let Some(model) = models::inputs_in(db, encoding, outcome) {
            search.try_model(&model);
        }
        if let Some(witness) = search.witness(claim) {
            return Some(witness);
        }
    }
    Some(Evidence::Undecided(outcomes.failure()))
}
