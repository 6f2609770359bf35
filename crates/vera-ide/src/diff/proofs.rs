//! Finds the checks below the public functions that were proved, or absent, and are not proved now.

use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_db::Database;
use vera_db::driver::own_reports;
use vera_diagnostics::diff::{self, BrokenPromise};
use vera_diagnostics::{Obligation, ObligationKind, Report, Status};
use vera_hir::Module;

use super::pairs::{ModulePairs, Pair};
use super::reach::Reach;
use crate::assessment::{ProofChange, ProofDelta};
use crate::module_graph;

/// `modules` must be well typed in both versions.
pub(super) fn lost_proofs(
    db: &Database,
    modules: &[Pair],
    pairs: &ModulePairs,
    reach: &Reach<'_>,
) -> Vec<BrokenPromise> {
    let path = |module: Module| module.file(db).path(db).clone();
    // Any other old module may have errors, and then proved nothing.
    let well_typed =
        FxHashSet::from_iter(module_graph::reached(db, modules.iter().map(|it| it.old)));
    let old_version = |new| pairs.old_version(new).filter(|old| well_typed.contains(old));
    let new_modules = module_graph::reached(db, modules.iter().map(|pair| pair.new));
    let new_paths: FxHashMap<PathBuf, PathBuf> =
        new_modules.iter().filter_map(|&new| Some((path(old_version(new)?), path(new)))).collect();
    let old_paths: FxHashMap<&PathBuf, &PathBuf> =
        new_paths.iter().map(|(old, new)| (new, old)).collect();

    let mut lost = Vec::new();
    for (&new, report) in new_modules.iter().zip(own_reports(db, &new_modules)) {
        // A bug, or a failure of the solver, may hide a lost proof.
        let failures =
            report.errors().filter(|it| it.is_solver_failure() || it.is_internal_error());
        lost.extend(failures.map(|error| diff::failure(path(new), error.clone())));
        let after = obligations(&report);
        if after.iter().all(|it| it.status == Status::Verified) {
            continue;
        }
        let old_reports = own_reports(db, old_version(new).as_slice());
        let mut before = Vec::from_iter(old_reports.iter().flat_map(obligations));
        for Obligation { location, .. } in &mut before {
            location.file = new_paths.get(&location.file).unwrap_or(&location.file).clone();
        }
        // A check that was open all along is new to a function that did not reach it.
        let newly_reaching = |Obligation { location, function, .. }: &Obligation| {
            let reached = reach.in_old(old_paths.get(&location.file)?, function);
            reach.in_new(&location.file, function).into_iter().find(|it| !reached.contains(it))
        };
        let old_functions = FxHashSet::from_iter(before.iter().map(|it| &it.function));
        let open = after.iter().filter(|it| is_notable(it) && old_functions.contains(&it.function));
        let mut faults =
            Vec::from_iter(open.filter_map(|it| Some((newly_reaching(it)?, it.clone()))));
        for obligation in worsened(before, after) {
            let reaching = reach.in_new(&obligation.location.file, &obligation.function);
            faults.extend(reaching.first().map(|&function| (function, obligation)));
        }
        for (function, obligation) in faults {
            let mut findings = report.diagnostics.iter();
            let finding = findings.find(|it| it.location.as_ref() == Some(&obligation.location));
            lost.push(diff::lost_proof(db, function, &obligation, finding));
        }
    }
    // A generic function's checks are listed with each module that uses it.
    let place = |it: &BrokenPromise| {
        it.diagnostic.location.as_ref().map(|at| (at.file.clone(), at.range.clone()))
    };
    lost.into_iter().unique_by(|it| (place(it), it.diagnostic.description.clone())).collect()
}

fn obligations(report: &Report) -> Vec<Obligation> {
    report.verification.iter().flat_map(|it| &it.obligations).cloned().collect()
}

/// Those of `after` that were proved and are not, that have become violated, or that are new and
/// not proved. A new one is excused if it takes the place of an old one that was no better.
fn worsened(before: Vec<Obligation>, after: Vec<Obligation>) -> Vec<Obligation> {
    let functions =
        |all: &[Obligation]| FxHashSet::from_iter(all.iter().map(|it| it.function.clone()));
    let (old_functions, new_functions) = (functions(&before), functions(&after));
    let takes_place = |new: &Obligation, old: &Obligation| {
        let may_have_moved = new.function == old.function
            || !old_functions.contains(&new.function)
            || !new_functions.contains(&old.function);
        may_have_moved && new.kind == old.kind && severity(new) <= severity(old)
    };

    let ProofDelta { newly_undischarged, timed_out, mut removed, .. } =
        ProofDelta::between(before, after);
    let mut worse = Vec::new();
    for ProofChange { before, after } in newly_undischarged.into_iter().chain(timed_out) {
        let is_worse = match before {
            Some(before) => severity(&after) > severity(&before),
            None => {
                let may_hold_a_proof = removed.iter().any(|old| {
                    old.status == Status::Verified
                        && (&old.function, old.kind) == (&after.function, after.kind)
                });
                let replaced = removed.iter().position(|old| takes_place(&after, old));
                match replaced.map(|position| removed.remove(position)) {
                    // Two clauses, of which one was proved, may have become this one.
                    Some(_) => may_hold_a_proof && is_notable(&after),
                    None => may_hold_a_proof || is_notable(&after),
                }
            }
        };
        if is_worse {
            worse.push(after);
        }
    }
    worse
}

/// Whether it is open, other than as nearly all arithmetic is, or as a clause that the solver only
/// fails to model.
fn is_notable(obligation: &Obligation) -> bool {
    let is_usual =
        matches!(obligation.kind, ObligationKind::IntOverflow | ObligationKind::Requires);
    severity(obligation) > u8::from(is_usual)
}

/// Higher is worse.
fn severity(obligation: &Obligation) -> u8 {
    match obligation.status {
        Status::Verified => 0,
        Status::Violated => 2,
        _ => 1,
    }
}
