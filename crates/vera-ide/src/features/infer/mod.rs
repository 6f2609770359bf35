//! Drives `vera-infer` on copies of one file, and verifies what it finds before offering it.

mod clauses;

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use vera_db::{Cancelled, Database, DbSnapshot, Interrupter, check, driver};
use vera_diagnostics::{
    Diagnostic, DiagnosticCode, Obligation, ObligationKind, Report, Status, qualified_name,
};
use vera_hir::{FunctionId, FunctionName, Module};
use vera_infer::{Candidate, Proposal};
use vera_types::{contract, cycle, declarations};

use self::clauses::Addition;
pub use self::clauses::InferredClause;
use super::ParsedFile;
use crate::assessment::ProofDelta;
use crate::speculation::{FileEdit, ScratchFiles};

/// What inference has found for one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inference {
    /// The file with the clauses in it, and no other change.
    pub text: Arc<str>,
    /// By function, in the order in which they are written.
    pub clauses: Vec<InferredClause>,
    /// The obligations of `text` that are still not proved, other than of overflow.
    pub open: Vec<Obligation>,
}

/// One file, as it is being tried.
struct Draft<'a> {
    files: ScratchFiles,
    path: &'a Path,
    function: Option<&'a str>,
}

/// A text, with the measures that have been added to it.
type Measured = (Arc<str>, Vec<InferredClause>);

/// Why inference ends early.
enum Halt {
    Cancelled(Cancelled),
    Refused(Report),
}

impl From<Cancelled> for Halt {
    fn from(cancelled: Cancelled) -> Self {
        Halt::Cancelled(cancelled)
    }
}

pub(crate) fn infer(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
    interrupter: &Interrupter,
) -> Result<Result<Inference, Report>, Cancelled> {
    let _span = tracing::debug_span!("infer").entered();
    let path = &snapshot.normalize(path)?;
    // Only a missing measure is an error that inference can mend.
    let mut report =
        snapshot.report(path, |db, module| Report::checked(check::diagnostics(db, module)))?;
    report.diagnostics.retain(|it| !it.has_code(DiagnosticCode::E137));
    if !report.is_ok() {
        return Ok(Err(report));
    }
    let text = super::in_file(snapshot, path, |source| source.text.to_owned())?;
    let mut files = ScratchFiles::new(&snapshot.database()?);
    files.set_interrupter(interrupter.clone());
    match (Draft { files, path, function }).infer(text.into()) {
        Ok(inference) => Ok(Ok(inference)),
        Err(Halt::Refused(report)) => Ok(Err(report)),
        Err(Halt::Cancelled(cancelled)) => Err(cancelled),
    }
}

impl Draft<'_> {
    /// Runs `work` on the file with this text.
    fn with<T: Send>(
        &mut self,
        text: &Arc<str>,
        work: impl FnOnce(&ParsedFile<'_>) -> T + Send,
    ) -> Result<T, Halt> {
        let snapshot = self
            .files
            .with_edits(&[FileEdit { path: self.path.to_owned(), text: text.clone() }])?;
        let done = snapshot.run(|db| work(&ParsedFile::open(db, self.path)))?;
        done.map_err(|panic| Halt::Refused(Report::checked(vec![panic.diagnostic()])))
    }

    fn infer(mut self, original: Arc<str>) -> Result<Inference, Halt> {
        let function = self.function;
        let wanted =
            self.with(&original, |source| wanted_functions(source.db, source.module, function))?;
        if let Some(name) = function.filter(|_| wanted.is_empty()) {
            return Err(Halt::Refused(Report::checked(vec![Diagnostic::plain(format!(
                "there is no function `{name}`"
            ))])));
        }
        let (measured, measures) = self.add_measures(original.clone(), &wanted)?;
        let proposals =
            self.with(&measured, |source| {
                let (db, name) = (source.db, |it| FunctionName::of(source.db, it));
                let proposals =
                    vera_infer::propose(db, source.module, &|it| wanted.contains(&name(it)));
                Vec::from_iter(proposals.into_iter().flat_map(|(function, all)| {
                    all.into_iter().map(move |it| (name(function), it))
                }))
            })?;
        let additions = Addition::merged(self.select(&measured, proposals)?);
        let (text, clauses) = self.with(&measured, |source| clauses::add(source, &additions))?;

        let after = self.obligations(&text)?;
        let mut inference =
            Inference { text, clauses: [measures.clone(), clauses].concat(), open: open(&after) };
        if !additions.is_empty() && !inference.open.is_empty() {
            let before = self.obligations(&measured)?;
            if !is_progress(&before, after) {
                inference = Inference { text: measured, clauses: measures, open: open(&before) };
            }
        }
        // A measure that is not proved may be false, and would then make a run trap.
        let is_guess = |open: &Obligation| {
            let mut added = inference.clauses.iter().filter(|it| it.keyword == "decreases");
            open.kind == ObligationKind::Decreases
                && added.any(|it| open.function.as_ref() == Some(&it.function))
        };
        if inference.open.iter().any(is_guess) {
            return Err(Halt::Refused(self.checked(&original)?));
        }
        Ok(inference)
    }

    fn checked(&mut self, text: &Arc<str>) -> Result<Report, Halt> {
        self.with(text, |source| Report::checked(check::diagnostics(source.db, source.module)))
    }

    /// Gives a measure to each wanted function that lacks one.
    fn add_measures(
        &mut self,
        mut text: Arc<str>,
        wanted: &[FunctionName],
    ) -> Result<Measured, Halt> {
        let lacking = self.with(&text, |source| {
            let db = source.db;
            let lacks_one = |&it: &FunctionId| {
                !cycle(db, it).is_empty()
                    && contract(db, it).as_ref().is_some_and(|it| it.decreases.is_empty())
                    && vera_types::signature(db, it).as_ref().is_some_and(|it| {
                        !it.effects.effects.contains(&vera_types::Effect::Diverge)
                    })
                    && vera_hir::outline(db, source.module)
                        .function(it.name(db))
                        .is_none_or(|entry| it.parent(db).is_some() || !entry.is_public())
            };
            let functions =
                wanted.iter().map(|name| name.in_module(db, source.module)).filter(lacks_one);
            Vec::from_iter(
                functions.map(|it| (FunctionName::of(db, it), vera_infer::measures(db, it))),
            )
        })?;
        let mut added = Vec::new();
        for (function, measures) in lacking {
            if let Some((measured, clauses)) = self.best_measure(&text, &function, measures)? {
                text = measured;
                added.extend(clauses);
            }
        }
        let report = self.checked(&text)?;
        if report.is_ok() { Ok((text, added)) } else { Err(Halt::Refused(report)) }
    }

    /// The first that is proved. Failing that, the first that no run fails, since a precondition may
    /// yet be found that proves it.
    fn best_measure(
        &mut self,
        text: &Arc<str>,
        function: &FunctionName,
        measures: Vec<String>,
    ) -> Result<Option<Measured>, Halt> {
        let mut best = None;
        for condition in measures {
            let addition =
                [Addition { function: function.clone(), keyword: "decreases", condition }];
            let tried = self.with(text, |source| clauses::add(source, &addition))?;
            let (falls, is_proved) = self.with(&tried.0, |source| {
                let function = function.in_module(source.db, source.module);
                let falls = vera_infer::measure_falls(source.db, function);
                (falls, falls && vera_infer::is_measure_proved(source.db, function))
            })?;
            if is_proved {
                return Ok(Some(tried));
            }
            best = best.or(falls.then_some(tried));
        }
        Ok(best)
    }

    fn select(
        &mut self,
        text: &Arc<str>,
        proposals: Vec<(FunctionName, Proposal)>,
    ) -> Result<Vec<(FunctionName, Proposal)>, Halt> {
        if proposals.is_empty() {
            return Ok(proposals);
        }
        let with_holders = self.with(text, |source| clauses::with_holders(source, &proposals))?;
        let chosen = self.with(&with_holders, |source| {
            let candidate = |(number, (name, proposal)): (usize, &(FunctionName, Proposal))| {
                let function = name.in_module(source.db, source.module);
                let holder = FunctionId::new(
                    source.db,
                    source.module,
                    function.parent(source.db),
                    clauses::holder_name(number),
                );
                Candidate { function, holder, is_arithmetic: proposal.is_arithmetic }
            };
            vera_infer::select(
                source.db,
                source.module,
                &proposals.iter().enumerate().map(candidate).collect_vec(),
            )
        })?;
        Ok(chosen.into_iter().map(|position| proposals[position].clone()).collect())
    }

    /// Those of the file itself, by an ordinary verification.
    fn obligations(&mut self, text: &Arc<str>) -> Result<Vec<Obligation>, Halt> {
        let report = self.with(text, |source| {
            let checked = Report::checked(check::diagnostics(source.db, source.module));
            if checked.is_ok() {
                driver::own_reports(source.db, &[source.module]).swap_remove(0)
            } else {
                checked
            }
        })?;
        let has_failed = report.errors().any(|it| it.is_solver_failure() || it.is_internal_error());
        match report.verification {
            Some(verification) if !has_failed => Ok(verification.obligations),
            _ => Err(Halt::Refused(report)),
        }
    }
}

/// All those of the module, or else the named one and all that it calls there.
pub(super) fn wanted_functions(
    db: &Database,
    module: Module,
    name: Option<&str>,
) -> Vec<FunctionName> {
    let declared = declarations(db, module).functions.iter().copied();
    let named = declared.filter(|&it| name.is_none_or(|name| qualified_name(db, it) == name));
    let callees = |function| {
        let calls = vera_types::body(db, function).iter().flat_map(|it| it.code.calls());
        calls.map(|call| call.callee).filter(|it| it.module(db) == module).collect()
    };
    crate::module_graph::closure(named, callees)
        .into_iter()
        .map(|it| FunctionName::of(db, it))
        .collect()
}

pub(super) fn is_open(obligation: &Obligation) -> bool {
    obligation.status != Status::Verified
        && (obligation.kind != ObligationKind::IntOverflow || obligation.status == Status::Violated)
}

fn open(obligations: &[Obligation]) -> Vec<Obligation> {
    obligations.iter().filter(|it| is_open(it)).cloned().collect()
}

/// Whether fewer obligations are open, and none that was proved or absent.
fn is_progress(before: &[Obligation], after: Vec<Obligation>) -> bool {
    let are_fewer = open(&after).len() < open(before).len();
    let ProofDelta { newly_undischarged, timed_out, .. } =
        ProofDelta::between(before.to_vec(), after);
    let mut changes = newly_undischarged.iter().chain(&timed_out);
    are_fewer
        && changes
            .all(|change| !is_open(&change.after) || change.before.as_ref().is_some_and(is_open))
}
