//! Words the promises that a new version of a program breaks.

use std::path::PathBuf;

use vera_hir::{FunctionId, Module, Site};
use vera_syntax::TextRange;
use vera_types::{Effect, Ty, contract, signature};
use vera_verify::{BrokenClaim, Claim, Db, Evidence, SignatureChange};

use crate::bindings::parameter_origins;
use crate::codes::DiagnosticCode;
use crate::diagnostic::{Counterexample, Diagnostic, Severity};
use crate::location::{Location, locate};
use crate::report::{Obligation, Status};
use crate::text::one_line;

/// One way in which a new version does not keep a promise of the old one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BrokenPromise {
    /// What changed.
    pub kind: PromiseKind,
    /// The new version of the file that made the promise. It may not exist.
    pub file: PathBuf,
    /// The public function. `None` if the promise is a type's, or the whole file's.
    pub function: Option<String>,
    /// The clause, type, effect, assumption or check, on one line.
    pub clause: Option<String>,
    /// The error E590. Its location is in the new version, and its counterexample is the witness.
    pub diagnostic: Diagnostic,
}

/// What a [`BrokenPromise`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PromiseKind {
    /// A public function or type is gone, or is private.
    Removed,
    /// The parameters or the result are of other kinds, so the contracts cannot be compared.
    Signature,
    /// A parameter's type may refuse a value that it took.
    ParameterType,
    /// A precondition may refuse a call that the old ones allowed.
    Requires,
    /// A result may not have the old type.
    ResultType,
    /// An old postcondition may not follow from the new ones.
    Ensures,
    /// The function has a new effect.
    Effect,
    /// The function reaches a new `assume`.
    Assume,
    /// The function reaches a check that is no longer proved.
    LostProof,
    /// A version has an error, or the comparison failed.
    Error,
}

impl PromiseKind {
    /// The name in reports, such as `lost_proof`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Signature => "signature",
            Self::ParameterType => "parameter_type",
            Self::Requires => "requires",
            Self::ResultType => "result_type",
            Self::Ensures => "ensures",
            Self::Effect => "effect",
            Self::Assume => "assume",
            Self::LostProof => "lost_proof",
            Self::Error => "error",
        }
    }
}

/// `what` is "function" or "type". `module` is the new version.
pub fn removed(db: &dyn Db, module: Module, what: &str, name: &str) -> BrokenPromise {
    let description = format!("The public {what} '{name}' is gone, or is now private.");
    let function = Some(name.to_owned()).filter(|_| what == "function");
    BrokenPromise { function, ..of_file(db, module, PromiseKind::Removed, description) }
}

pub fn changed_constructors(db: &dyn Db, module: Module, name: &str) -> BrokenPromise {
    let description = format!("The public type '{name}' has other constructors or fields.");
    of_file(db, module, PromiseKind::Signature, description)
}

/// `cause` is an error in the version that is called `version`.
pub fn not_compared(
    db: &dyn Db,
    module: Module,
    version: &str,
    cause: &Diagnostic,
) -> BrokenPromise {
    let place = cause.location.as_ref().map(|at| {
        let file = at.file.file_name().unwrap_or_default().display();
        format!(" ({file}, line {})", at.start.line)
    });
    let description = format!(
        "No promise can be compared, because the {version} version has an error{}: {}",
        place.unwrap_or_default(),
        cause.description
    );
    of_file(db, module, PromiseKind::Error, description)
}

pub fn changed_signature(db: &dyn Db, new: FunctionId, change: &SignatureChange) -> BrokenPromise {
    let how = match change {
        SignatureChange::TypeParameters => "has another number of type parameters".to_owned(),
        SignatureChange::NewAbility(ability) => format!("now needs a type with {ability}"),
        SignatureChange::Ghost => "is ghost in only one version".to_owned(),
        SignatureChange::ParameterCount => "has another number of parameters".to_owned(),
        SignatureChange::Parameter(position) => {
            format!("takes another type, or other constructors, as parameter {}", position + 1)
        }
        SignatureChange::Result => "gives another type, or other constructors".to_owned(),
        SignatureChange::Unreadable => "has an error in its signature or contract".to_owned(),
    };
    let description = format!("'{}' {how}, so its contracts cannot be compared.", new.name(db));
    of_function(db, new, PromiseKind::Signature, None, description, locate(db, new.site()))
}

pub fn new_effect(db: &dyn Db, new: FunctionId, effect: &Effect) -> BrokenPromise {
    let (name, effect) = (new.name(db), effect.display(db));
    let description = format!("'{name}' has the effect {effect}, which is new or has changed.");
    of_function(db, new, PromiseKind::Effect, Some(effect), description, locate(db, new.site()))
}

/// `assumption` is the whole `assume(...)`, which `new` reaches.
pub fn new_assumption(
    db: &dyn Db,
    new: FunctionId,
    assumption: &str,
    at: Location,
) -> BrokenPromise {
    let name = new.name(db);
    let description =
        format!("'{name}' rests on `{assumption}`, which is new to it or has changed.");
    of_function(db, new, PromiseKind::Assume, Some(assumption.to_owned()), description, Some(at))
}

/// `finding` is what the verifier says of the obligation, which `new` reaches.
pub fn lost_proof(
    db: &dyn Db,
    new: FunctionId,
    obligation: &Obligation,
    finding: Option<&Diagnostic>,
) -> BrokenPromise {
    let Obligation { kind, description: check, location, .. } = obligation;
    let state = if obligation.status == Status::Violated { "is violated" } else { "is not proved" };
    let (name, kind, check) = (new.name(db), kind.as_str(), one_line(check));
    let description = format!("'{name}' has lost a proof: the {kind} check `{check}` {state}.");
    let at = Some(location.clone());
    let mut lost = of_function(db, new, PromiseKind::LostProof, Some(check), description, at);
    lost.diagnostic.counterexample = finding.and_then(|it| it.counterexample.clone());
    lost
}

pub fn broken_claim(
    db: &dyn Db,
    [old, new]: [FunctionId; 2],
    BrokenClaim { claim, evidence }: BrokenClaim,
) -> BrokenPromise {
    let clause_at = |site: Site| locate(db, site).map(|at| one_line(at.text())).unwrap_or_default();
    let shown = |ty: Option<&Ty>| ty.map(|ty| ty.display(db)).unwrap_or_default();
    let new_contract = contract(db, new).as_ref();
    let (kind, clause, site) = match claim {
        Claim::Parameter(position) => {
            let param = new_contract.map(|it| &it.code.locals[it.params[position]]);
            (PromiseKind::ParameterType, shown(param.map(|it| &it.ty)), param.map(|it| it.site))
        }
        Claim::Requires(site) => (PromiseKind::Requires, clause_at(site), Some(site)),
        Claim::Result => {
            let old_result = signature(db, old).as_ref().map(|it| &it.result);
            let site = new_contract.map(|it| it.code.locals[it.result].site);
            (PromiseKind::ResultType, shown(old_result), site)
        }
        Claim::Ensures(site) => {
            let first = new_contract.and_then(|it| it.ensures.first());
            (PromiseKind::Ensures, clause_at(site), first.map(|it| it.site))
        }
    };
    let name = new.name(db);
    let is_undecided = matches!(evidence, Evidence::Undecided(_));
    let [refuses, keeps] = if is_undecided {
        ["is not shown to allow every call", "is not shown to keep"]
    } else {
        ["refuses a call", "no longer keeps"]
    };
    let mut description = match claim {
        Claim::Parameter(position) => format!(
            "Parameter {} of '{name}', of type `{clause}`, {refuses} that was allowed.",
            position + 1
        ),
        Claim::Requires(_) => format!("In '{name}', `{clause}` {refuses} that was allowed."),
        Claim::Result => format!("'{name}' {keeps} the old result type `{clause}`."),
        Claim::Ensures(_) => format!("'{name}' {keeps} the old `{clause}`."),
    };
    match &evidence {
        Evidence::Allowed(_) => description += " The new contract allows the result that is shown.",
        Evidence::Undecided(Some(failure)) => {
            description += &format!(" The solver failed: {}", failure.cause);
        }
        Evidence::Observed(_) | Evidence::Undecided(None) => {}
    }
    let at = locate(db, site.unwrap_or(new.site()));
    let mut broken = of_function(db, new, kind, Some(clause), description, at);
    if let Evidence::Observed(inputs) | Evidence::Allowed(inputs) = evidence {
        let origins = parameter_origins(db, new);
        let witness =
            Counterexample { inputs, origins, confirmed: true, path: Vec::new(), rerun: None };
        broken.diagnostic.counterexample = Some(witness);
    }
    broken
}

/// A bug or a failure of the solver, which keeps the file from being compared.
pub fn failure(file: PathBuf, diagnostic: Diagnostic) -> BrokenPromise {
    BrokenPromise { kind: PromiseKind::Error, file, function: None, clause: None, diagnostic }
}

fn of_function(
    db: &dyn Db,
    new: FunctionId,
    kind: PromiseKind,
    clause: Option<String>,
    description: String,
    at: Option<Location>,
) -> BrokenPromise {
    BrokenPromise {
        kind,
        file: new.module(db).file(db).path(db).clone(),
        function: Some(new.name(db).to_string()),
        clause,
        diagnostic: Diagnostic::new(Severity::Error, Some(DiagnosticCode::E590), description, at),
    }
}

/// It is placed at the start of the file, since no text there is to blame.
fn of_file(db: &dyn Db, module: Module, kind: PromiseKind, description: String) -> BrokenPromise {
    let start = Location::new(db, module.file(db), TextRange::default());
    let file = start.file.clone();
    BrokenPromise {
        kind,
        ..failure(file, Diagnostic::error(DiagnosticCode::E590, description, start))
    }
}
