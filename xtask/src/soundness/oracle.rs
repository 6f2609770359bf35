//! Decides whether a check that failed in a run was one that the verifier had proved.

use vera_eval::CheckFailure;
use vera_hir::{Module, Site};
use vera_types::Ty;
use vera_verify::{CheckKind, CheckTarget, CheckVerdict, Db, ProofStatus};

use super::tally::FindingKind;

/// The verdicts on a program.
pub(super) struct Oracle<'db> {
    db: &'db dyn Db,
    module: Module,
    /// Those that are reported for the entry module, which include some on imported generics.
    entry: Vec<&'db CheckVerdict>,
    /// Those that are reported when each import is verified.
    imported: Vec<&'db CheckVerdict>,
}

/// The entry module, and then all that it reaches.
pub(super) fn modules(db: &dyn Db, entry: Module) -> Vec<Module> {
    [entry].into_iter().chain(vera_hir::transitive_imports(db, entry).iter().copied()).collect()
}

impl<'db> Oracle<'db> {
    /// Verifies every module.
    pub(super) fn new(db: &'db dyn Db, entry: Module) -> Self {
        let verdicts = |module| {
            let subjects = vera_verify::subjects(db, module).iter();
            subjects.flat_map(move |&subject| &vera_verify::report(db, module, subject).verdicts)
        };
        let imported = modules(db, entry).into_iter().skip(1).flat_map(verdicts).collect();
        Oracle { db, module: entry, entry: verdicts(entry).collect(), imported }
    }

    fn all(&self) -> impl Iterator<Item = &'db CheckVerdict> {
        self.entry.iter().chain(&self.imported).copied()
    }

    /// How many obligations are proved, and how many are not.
    pub(super) fn counts(&self) -> (u64, u64) {
        // A verified `requires` is only modelled, and claims nothing.
        let claims = self.all().filter(|verdict| verdict.kind != CheckKind::Requires);
        let (proved, unproved): (Vec<_>, Vec<_>) =
            claims.partition(|verdict| self.is_proved(verdict));
        (proved.len() as u64, unproved.len() as u64)
    }

    /// An obligation that has no place in the text, or on which the solver failed.
    pub(super) fn internal_error(&self) -> Option<String> {
        self.all().find_map(|verdict| match &verdict.status {
            ProofStatus::SolverFailed(failure) => Some(format!("the solver failed: {failure:?}")),
            _ if vera_hir::locate(self.db, verdict.site).is_none() => {
                Some(format!("an obligation of kind {:?} cannot be located", verdict.kind))
            }
            _ => None,
        })
    }

    /// What is wrong, if no unproved obligation accounts for the failure.
    pub(super) fn finding_kind(&self, failure: &CheckFailure) -> Option<FindingKind> {
        let kind = CheckKind::from(failure.check);
        let is_binding = matches!(kind, CheckKind::NatBind | CheckKind::RefineBind);
        // A function is converted in one place, and checked wherever it is applied.
        if is_binding && self.all().any(|it| converts_function(it) && !self.is_proved(it)) {
            return None;
        }
        let mut listed = self.listed(|it| it.kind == kind && is_at(it, failure));
        // A pattern's check is listed at the part of a written-out value, and fails at the whole.
        if is_binding && listed.is_empty() {
            listed = self.listed(|it| it.kind == kind && self.contains(failure.site, it.site));
        }
        match listed[..] {
            [] => Some(FindingKind::MissingObligation),
            _ if listed.iter().all(|it| self.is_proved(it)) => Some(FindingKind::FalseProof),
            _ => None,
        }
    }

    /// What the entry module's report says must be true by itself, whatever an import's says.
    fn listed(&self, test: impl Fn(&CheckVerdict) -> bool) -> Vec<&'db CheckVerdict> {
        let select = |verdicts: &[&'db CheckVerdict]| -> Vec<&'db CheckVerdict> {
            verdicts.iter().copied().filter(|verdict| test(verdict)).collect()
        };
        let listed = select(&self.entry);
        if listed.is_empty() { select(&self.imported) } else { listed }
    }

    /// A vacuous proof counts: a run that reaches the check shows that its premises can be met.
    /// But a generic function is called vacuous if one instance is, and the run may be in another.
    fn is_proved(&self, verdict: &CheckVerdict) -> bool {
        let has_several_instances =
            |function| vera_verify::instantiations(self.db, self.module, function).len() > 1;
        match verdict.status {
            ProofStatus::Verified => true,
            ProofStatus::Vacuous(_) => {
                !verdict.site.part.function().is_some_and(has_several_instances)
            }
            ProofStatus::Deferred(_)
            | ProofStatus::GaveUp(_)
            | ProofStatus::SolverFailed(_)
            | ProofStatus::Violated(_) => false,
        }
    }

    fn contains(&self, outer: Site, inner: Site) -> bool {
        match (vera_hir::locate(self.db, outer), vera_hir::locate(self.db, inner)) {
            (Some((file, outer)), Some((other, inner))) => {
                file == other && outer.contains_range(inner)
            }
            _ => false,
        }
    }
}

fn is_at(verdict: &CheckVerdict, failure: &CheckFailure) -> bool {
    let same_clause = match (&verdict.target, failure.clause) {
        (CheckTarget::Precondition { clause, .. }, Some(failed)) => *clause == failed,
        _ => true,
    };
    verdict.site == failure.site && same_clause
}

fn converts_function(verdict: &CheckVerdict) -> bool {
    matches!(&verdict.target, CheckTarget::Narrowing(_, ty) if ty.any(&mut |it| matches!(it, Ty::Fn(_))))
}
