//! Separation logic: locates and words what `vera-sep` finds.

mod queries;

use std::borrow::Borrow;
use std::ops::Range;
use std::path::Path;

use vera_hir::File;
use vera_sep::{Answer, Document, InputError, Problem, Reason, Script, Verdict};
use vera_syntax::TextRange;

use self::queries::{Question, Solved, entailment_document, solve_entailment};
use crate::db::Database;
use crate::diagnostic::syntax_message;
use crate::files::text_of;
use crate::text::lines;
use crate::{
    Cancelled, Diagnostic, Location, Obligation, ObligationKind, Report, Severity, Snapshot,
    Status, Verification,
};

/// A diagnostic shows no more of a countermodel than this.
const MAX_CELLS_SHOWN: usize = 40;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntailSyntax {
    /// One `P |- Q`.
    Query,
    /// Predicates, lemmas and checks, as in a `.sl` file.
    Claims,
    /// An SL-COMP script.
    SmtLib,
}

/// What is asked of each check. Lemmas are always exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntailMode {
    /// `P |- Q`
    Exact,
    /// `P |- Q * true`
    Affine,
    /// `P |- Q * F`, for an `F` to be found.
    Frame,
}

/// The answers to one file's entailments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entailments {
    /// What is wrong with the input. If anything is, nothing was solved. It also has an error for
    /// each entailment on which the solver failed.
    pub report: Report,
    /// In source order.
    pub results: Vec<Entailment>,
}

/// A check, a lemma or a `check-sat`, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entailment {
    /// `None` if the claim was given none.
    pub name: Option<String>,
    /// Whether other claims may use it once it is proved.
    pub is_lemma: bool,
    /// The claim, or the `check-sat` command.
    pub location: Location,
    /// With its proof, its countermodel, or why there is neither.
    pub verdict: Verdict,
    /// Under [`EntailMode::Frame`], in the text syntax.
    pub frame: Option<String>,
}

impl Snapshot {
    /// Answers the entailments in the file at `path`.
    ///
    /// ```
    /// # use vera_ide::{Change, EntailMode, EntailSyntax, Host};
    /// let mut host = Host::default();
    /// let mut change = Change::new();
    /// change.set_text("query", "x |-> y * list(y) * z |-> nil |- list(x)");
    /// host.apply(change);
    ///
    /// let found = host.snapshot().entail("query", EntailSyntax::Query, EntailMode::Frame)?;
    /// assert_eq!(found.results[0].frame.as_deref(), Some("z |-> nil"));
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn entail(
        &self,
        path: impl AsRef<Path>,
        syntax: EntailSyntax,
        mode: EntailMode,
    ) -> Result<Entailments, Cancelled> {
        let mut results: Vec<Entailment> = Vec::new();
        let mut report = self.report(path.as_ref(), |db, module| {
            let file = module.file(db);
            let found = match syntax {
                EntailSyntax::Query => Document::parse_query(text_of(db, file))
                    .map(|query| claims(db, file, &query, mode))
                    .map_err(|error| vec![error]),
                EntailSyntax::Claims => (entailment_document(db, file).as_ref())
                    .map(|document| claims(db, file, document, mode))
                    .map_err(Vec::clone),
                EntailSyntax::SmtLib => Script::parse(text_of(db, file))
                    .map(|script| script_checks(db, file, &script))
                    .map_err(|error| vec![error]),
            };
            let errors = found.map(|found| results.extend(found.into_iter().map(|it| it.0))).err();
            rejection(db, file, &errors.unwrap_or_default())
        })?;
        for result in &results {
            if let Verdict::Unknown(Reason::Solver(cause)) = &result.verdict {
                report.diagnostics.push(solver_failure(cause, &result.location));
            }
        }
        Ok(Entailments { report, results })
    }
}

/// Validates the file, if it is a `.sl` file.
pub(crate) fn check(db: &Database, file: File) -> Option<Report> {
    let errors = document(db, file)?.as_ref().err();
    Some(rejection(db, file, errors.map_or(&[], Vec::as_slice)))
}

/// Validates the file and answers its claims, if it is a `.sl` file.
pub(crate) fn verify(db: &Database, file: File) -> Option<Report> {
    let Ok(document) = document(db, file)? else { return check(db, file) };
    let (mut obligations, mut diagnostics) = (Vec::new(), Vec::new());
    for (result, is_disputed) in claims(db, file, document, EntailMode::Exact) {
        let Entailment { name, is_lemma, location, verdict, .. } = result;
        let noun = if is_lemma { "lemma" } else { "check" };
        let subject =
            name.as_ref().map_or(format!("This {noun}"), |name| format!("The {noun} '{name}'"));
        let mut report = |description: String| {
            diagnostics.push(Diagnostic::new(
                Severity::Error,
                None,
                description,
                Some(location.clone()),
            ));
        };
        if is_disputed {
            report(format!("{subject} had another answer in the cache, now replaced."));
        }
        let status = match verdict {
            Verdict::Valid(_) => Status::Verified,
            Verdict::Invalid(model) => {
                let (heap, values) =
                    (model.abridged_heap_text(MAX_CELLS_SHOWN), model.variables_text());
                let place = if values.is_empty() { "" } else { ", where " };
                report(format!("{subject} fails on the heap {heap}{place}{values}."));
                Status::Violated
            }
            Verdict::Unknown(Reason::Solver(cause)) => {
                diagnostics.push(solver_failure(&cause, &location));
                Status::Timeout
            }
            // No check at run time stands behind a claim, so nothing but a proof will do.
            Verdict::Unknown(reason) => {
                report(format!("{subject} is not proved: {reason}."));
                Status::Tier3Unguarded
            }
        };
        let description = Vec::from_iter(lines(location.text())).join("\n");
        obligations.push(Obligation {
            kind: ObligationKind::Entailment,
            status,
            description,
            location,
            code: None,
            function: name,
        });
    }
    let verification = Some(Verification::new(obligations, &diagnostics));
    Some(Report { verification, ..Report::checked(diagnostics) })
}

fn solver_failure(cause: &str, at: &Location) -> Diagnostic {
    Diagnostic::solver_failure("This entailment has no answer", cause, Some(at.clone()))
}

fn document(db: &Database, file: File) -> Option<&Result<Document, Vec<InputError>>> {
    file.path(db).extension()?.eq_ignore_ascii_case("sl").then(|| entailment_document(db, file))
}

struct Recalled<'db>(&'db Solved);

impl Borrow<Answer> for Recalled<'_> {
    fn borrow(&self) -> &Answer {
        &self.0.answer
    }
}

/// Each with whether the store disputed it.
fn claims(
    db: &Database,
    file: File,
    document: &Document,
    mode: EntailMode,
) -> Vec<(Entailment, bool)> {
    let answers = document.solve_each(|claim, problem| {
        Recalled(solve(db, problem, if claim.is_lemma { EntailMode::Exact } else { mode }))
    });
    let each = document.claims().iter().zip(answers).map(|(claim, Recalled(solved))| {
        let unnamed = result(locate(db, file, &claim.range), solved);
        (
            Entailment { name: claim.name.clone(), is_lemma: claim.is_lemma, ..unnamed },
            solved.is_disputed,
        )
    });
    each.collect()
}

fn script_checks(db: &Database, file: File, script: &Script) -> Vec<(Entailment, bool)> {
    let each = script.problems().map(|(range, problem)| {
        let solved = solve(db, problem, EntailMode::Exact);
        (result(locate(db, file, &range), solved), solved.is_disputed)
    });
    each.collect()
}

fn solve(db: &Database, problem: Problem, mode: EntailMode) -> &Solved {
    let problem = if mode == EntailMode::Affine { problem.affine() } else { problem };
    solve_entailment(db, Question::new(db, problem, mode == EntailMode::Frame))
}

fn result(location: Location, solved: &Solved) -> Entailment {
    let (verdict, frame) = (solved.answer.verdict.clone(), solved.frame.clone());
    Entailment { name: None, is_lemma: false, location, verdict, frame }
}

fn rejection(db: &Database, file: File, errors: &[InputError]) -> Report {
    let diagnostic = |error: &InputError| {
        let location = locate(db, file, &error.range);
        // A quoted symbol may hold line breaks.
        let message = Vec::from_iter(lines(&syntax_message(error, &location))).join("\\n");
        Diagnostic::new(Severity::Error, None, message, Some(location))
    };
    Report::checked(errors.iter().map(diagnostic).collect())
}

/// A file is far smaller than 4 GiB.
fn locate(db: &Database, file: File, range: &Range<usize>) -> Location {
    Location::new(db, file, TextRange::new((range.start as u32).into(), (range.end as u32).into()))
}
