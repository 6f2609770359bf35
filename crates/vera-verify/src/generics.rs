//! What a program's verification covers, and how a generic function's verdicts are combined.
//!
//! A generic function is first verified for every type. What that leaves open is verified at each
//! instantiation in the program, and has the worst of those verdicts.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use vera_hir::{FunctionId, Module, Site};
use vera_types::core::Code;
use vera_types::{Ty, body, contract, declarations, invariant, predicate, signature};

use crate::limit::{Limit, MAX_INSTANCES, MAX_TYPE_ARGUMENT_SIZE};
use crate::subject_report::verdicts;
use crate::{
    CheckKind, CheckTarget, CheckVerdict, Contradiction, Db, DeferralReason, ProofStatus, Subject,
    SubjectKind, SubjectReport, type_structure,
};

type TypeArgs = Arc<[Ty]>;
type Instance = (FunctionId, TypeArgs);
/// The lists of type arguments that a generic function is given.
type Instances = Result<Vec<TypeArgs>, Unlisted>;

/// Why the instances of a generic function cannot be listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unlisted {
    /// They are too many, or too large.
    PastLimit,
    /// A generic refinement or invariant calls it, at whatever types that is used.
    Unbounded,
}

/// Everything to verify for the program that starts at `module`, in the order of the report.
#[salsa::tracked]
pub fn subjects(db: &dyn Db, module: Module) -> Vec<Subject> {
    let imported =
        instances(db, module).iter().filter(|(function, _)| function.module(db) != module);
    let mut subjects = own_subjects(db, module);
    subjects.extend(imported.map(|(function, _)| Subject::of_function(db, *function)));
    subjects
}

/// The functions and predicates that `module` declares.
pub fn own_subjects(db: &dyn Db, module: Module) -> Vec<Subject> {
    let declared = declarations(db, module);
    let refinements = declared.refinements.iter().map(|&id| SubjectKind::Refinement(id));
    let invariants = declared.data.iter().filter(|&&data| invariant(db, data).is_some());
    let predicates = refinements.chain(invariants.map(|&data| SubjectKind::Invariant(data)));
    let functions = declared.functions.iter().map(|&function| Subject::of_function(db, function));
    predicates.map(|kind| Subject::new(db, kind)).chain(functions).collect()
}

/// The verdicts on one of the [`subjects`] of `module`.
pub fn report(db: &dyn Db, module: Module, subject: Subject) -> &SubjectReport {
    match subject.function(db).filter(|&function| is_generic(db, function)) {
        Some(function) => generic_report(db, module, function),
        None => verdicts(db, subject),
    }
}

/// The verdicts on `subject` that hold in every program: for a generic function, at every type.
pub fn general_report(db: &dyn Db, subject: Subject) -> &SubjectReport {
    verdicts(db, subject)
}

#[salsa::tracked]
fn generic_report(db: &dyn Db, module: Module, function: FunctionId) -> SubjectReport {
    let general = verdicts(db, Subject::of_function(db, function));
    if general.verdicts.iter().all(|verdict| verdict.status == ProofStatus::Verified) {
        return general.clone();
    }
    let all = match program_instances(db, module, function) {
        Ok(all) if !all.is_empty() => all,
        unlisted => return without_instances(general, unlisted == Err(Unlisted::PastLimit)),
    };
    let mut merged =
        SubjectReport { assumptions: general.assumptions.clone(), ..SubjectReport::default() };
    let mut positions: FxHashMap<Key, usize> = FxHashMap::default();
    for found in callable_instances(db, function, all) {
        if merged.contradiction.is_none() {
            merged.contradiction = found.contradiction;
            merged.contradicting_callee = found.contradicting_callee;
        }
        for (key, verdict) in keyed(&found.verdicts) {
            let position = *positions.entry(key).or_insert(merged.verdicts.len());
            match merged.verdicts.get_mut(position) {
                None => merged.verdicts.push(verdict.clone()),
                Some(known) if known.status.severity() < verdict.status.severity() => {
                    *known = verdict.clone()
                }
                Some(_) => {}
            }
        }
    }
    merged
}

/// The report on each instance. One that no call can reach, as at an empty type, says nothing of the
/// others, so it is left out unless all are like that.
fn callable_instances(
    db: &dyn Db,
    function: FunctionId,
    all: Vec<TypeArgs>,
) -> Vec<&SubjectReport> {
    let subject =
        |type_args: TypeArgs| Subject::new(db, SubjectKind::Function(function, type_args));
    let mut reports: Vec<&SubjectReport> =
        all.into_iter().map(|type_args| verdicts(db, subject(type_args))).collect();
    let is_callable = |report: &&SubjectReport| {
        !matches!(report.contradiction, Some((Contradiction::Written, _)))
    };
    if reports.iter().any(is_callable) {
        reports.retain(is_callable);
    }
    reports
}

/// The report on a generic function that is verified at none of its instances.
fn without_instances(general: &SubjectReport, is_past_limit: bool) -> SubjectReport {
    let mut report = general.clone();
    for verdict in &mut report.verdicts {
        let ProofStatus::Deferred(reason @ (DeferralReason::Code | DeferralReason::Clause)) =
            &mut verdict.status
        else {
            continue;
        };
        *reason = DeferralReason::Generic;
        if is_past_limit {
            verdict.limit = Some(Limit::Instances);
        }
    }
    report
}

/// Names an obligation in every instance: its kind, its sites, and how many with the same kind
/// and sites come before it.
type Key = (CheckKind, Site, Option<Site>, usize);

fn keyed(verdicts: &[CheckVerdict]) -> impl Iterator<Item = (Key, &CheckVerdict)> {
    let mut counts: FxHashMap<(CheckKind, Site, Option<Site>), usize> = FxHashMap::default();
    verdicts.iter().map(move |verdict| {
        let clause = if let CheckTarget::Precondition { clause, .. } = verdict.target {
            Some(clause)
        } else {
            None
        };
        let count = counts.entry((verdict.kind, verdict.site, clause)).or_default();
        *count += 1;
        ((verdict.kind, verdict.site, clause, *count), verdict)
    })
}

/// The type arguments at which the program that starts at `module` uses a generic function, in
/// that module or in any that it imports; none if they are too many.
pub fn instantiations(db: &dyn Db, module: Module, function: FunctionId) -> Vec<TypeArgs> {
    program_instances(db, module, function).unwrap_or_default()
}

fn program_instances(db: &dyn Db, module: Module, function: FunctionId) -> Instances {
    // No import can call back into the module.
    let is_own = function.module(db) == module;
    let imports = if is_own { &[] } else { vera_hir::transitive_imports(db, module) };
    let mut all: Vec<TypeArgs> = Vec::new();
    for &user in [&module].into_iter().chain(imports) {
        if user != function.module(db) && !db.may_instantiate(user, function) {
            continue;
        }
        let Some((_, used)) = instances(db, user).iter().find(|(found, _)| *found == function)
        else {
            continue;
        };
        for type_args in used.as_ref().map_err(|unlisted| *unlisted)? {
            if !all.contains(type_args) {
                all.push(type_args.clone());
            }
        }
        if all.len() > MAX_INSTANCES {
            return Err(Unlisted::PastLimit);
        }
    }
    Ok(all)
}

/// Whether `function` has type parameters.
pub fn is_generic(db: &dyn Db, function: FunctionId) -> bool {
    signature(db, function).as_ref().is_some_and(|found| !found.type_params.is_empty())
}

/// The instantiations that the module's own code leads to.
#[salsa::tracked]
fn instances(db: &dyn Db, module: Module) -> Vec<(FunctionId, Instances)> {
    let roots = own_subjects(db, module);
    let roots =
        roots.iter().filter(|root| !root.function(db).is_some_and(|found| is_generic(db, found)));
    let mut pending: Vec<(FunctionId, Result<TypeArgs, Unlisted>)> = roots
        .flat_map(|&root| generic_calls(db, root))
        .map(|(function, type_args)| (*function, Ok(type_args.clone())))
        .rev()
        .collect();
    let mut found: Vec<(FunctionId, Instances)> = Vec::new();
    let mut positions: FxHashMap<FunctionId, usize> = FxHashMap::default();
    while let Some((function, type_args)) = pending.pop() {
        let position = *positions.entry(function).or_insert_with(|| {
            found.push((function, Ok(Vec::new())));
            found.len() - 1
        });
        let Ok(known) = &mut found[position].1 else { continue };
        if type_args.as_ref().is_ok_and(|type_args| known.contains(type_args)) {
            continue;
        }
        let type_args = type_args.and_then(|type_args| listable(type_args, known.len()));
        match &type_args {
            Ok(type_args) => known.push(type_args.clone()),
            Err(unlisted) => found[position].1 = Err(*unlisted),
        }
        for (callee, inner) in generic_calls(db, Subject::of_function(db, function)).iter().rev() {
            let substitute =
                |outer: TypeArgs| inner.iter().map(|ty| ty.substitute(&outer)).collect();
            pending.push((*callee, type_args.clone().map(substitute)));
        }
    }
    found
}

/// Admits one more instance of a function that has `known` so far.
fn listable(type_args: TypeArgs, known: usize) -> Result<TypeArgs, Unlisted> {
    let is_small = |ty: &Ty| type_structure::is_small(ty, MAX_TYPE_ARGUMENT_SIZE);
    if known >= MAX_INSTANCES || !type_args.iter().all(is_small) {
        return Err(Unlisted::PastLimit);
    }
    // A parameter in an effect or in a refinement's arguments can change what the function does.
    if type_args.iter().any(Ty::is_generic) {
        return Err(Unlisted::Unbounded);
    }
    Ok(type_args)
}

#[salsa::tracked]
fn generic_calls(db: &dyn Db, subject: Subject) -> Vec<Instance> {
    let codes: [Option<&Code>; 2] = match subject.kind(db) {
        SubjectKind::Function(function, _) => [
            contract(db, *function).as_ref().map(|found| &found.code),
            body(db, *function).as_ref().map(|found| &found.code),
        ],
        SubjectKind::Refinement(id) => [predicate(db, *id).as_ref().map(|found| &found.code), None],
        SubjectKind::Invariant(data) => {
            [invariant(db, *data).as_ref().map(|found| &found.code), None]
        }
    };
    let calls = codes.into_iter().flatten().flat_map(Code::calls);
    let generic = calls.filter(|call| !call.type_args.is_empty());
    let instances: IndexSet<Instance> =
        generic.map(|call| (call.callee, call.type_args.clone())).collect();
    instances.into_iter().collect()
}
