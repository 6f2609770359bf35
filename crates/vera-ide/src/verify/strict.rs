//! Makes an error of everything that is left to run time.

use std::path::Path;

use vera_hir::Db as _;
use vera_verify::{Db, Status, Verdict};

use super::{chosen_subjects, counterexamples, describe, kind, locate, qualified_name};
use crate::threads::parallel_map;
use crate::{Cancelled, Diagnostic, Report, Snapshot};

/// How many checks of one function are searched for an input that fails them.
const MOST_WITNESSES: usize = 20;

impl Snapshot {
    /// As [`Snapshot::verify`], or [`Snapshot::verify_function`] if `function` is given, with the
    /// error E560 for each obligation that is neither proved nor violated. It has a confirmed
    /// counterexample if one is found.
    pub fn verify_strictly(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<Report, Cancelled> {
        let path = path.as_ref();
        let mut report = self.verify_part(path, function)?;
        if report.verification.is_none() {
            return Ok(report);
        }
        let found = self.run(|db| {
            let module = db.entry_module(db.file(path));
            parallel_map(db, &chosen_subjects(db, module, function), |db, &subject| {
                let name = subject.function(db).map(|function| qualified_name(db, function));
                let verdicts = vera_verify::report(db, module, subject).verdicts.iter();
                let open = verdicts
                    .filter(|it| !matches!(it.status, Status::Verified | Status::Violated(_)));
                let error =
                    |(rank, verdict)| error(db, verdict, name.as_deref(), rank < MOST_WITNESSES);
                open.enumerate().filter_map(error).collect::<Vec<_>>()
            })
        })?;
        for errors in found.unwrap_or_else(|panic| vec![Err(panic)]) {
            report
                .diagnostics
                .extend(errors.unwrap_or_else(|panic| vec![Diagnostic::internal(&panic)]));
        }
        Ok(report)
    }
}

fn error(
    db: &dyn Db,
    verdict: &Verdict,
    function: Option<&str>,
    search: bool,
) -> Option<Diagnostic> {
    let (kind, text) = (kind(verdict.kind).as_str(), describe(db, verdict));
    let place = super::wording::place(function);
    let description = format!("In {place}, the {kind} check on `{text}` is left to run time.");
    let error = Diagnostic::error("E560", description, locate(db, verdict.site)?);
    Some(match search.then(|| vera_verify::witness(db, verdict)).flatten() {
        Some(found) => counterexamples::attach(db, error, &found),
        None => error,
    })
}
