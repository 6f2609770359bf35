//! Separation logic: answers the claims of a file with `vera-sep`.

mod queries;

use std::borrow::Borrow;
use std::path::Path;

use rustc_hash::FxHashSet;
use salsa::plumbing::ZalsaDatabase as _;
use vera_diagnostics::entail::{self, Entailment, locate, rejection};
use vera_diagnostics::{Location, Report, text_of};
use vera_hir::File;
use vera_sep::{Document, EntailmentAnswer, EntailmentProblem, InputError, Script};

use self::queries::{EntailmentQuery, Solved, entailment_document, solve_entailment};
use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::snapshot::DbSnapshot;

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

/// Answers the entailments in the file at `path`.
pub fn entail(
    snapshot: &DbSnapshot,
    path: &Path,
    syntax: EntailSyntax,
    mode: EntailMode,
) -> Result<Entailments, Cancelled> {
    let mut results = Vec::new();
    let mut report = snapshot.report(path, |db, module| {
        let file = module.file(db);
        match answers(db, file, syntax, mode) {
            Ok(answers) => {
                results.extend(answers.into_iter().map(|(entailment, _)| entailment));
                Report::checked(Vec::new())
            }
            Err(errors) => rejection(db, file, &errors),
        }
    })?;
    report.diagnostics.extend(results.iter().filter_map(entail::solver_failure));
    Ok(Entailments { report, results })
}

fn answers(
    db: &Database,
    file: File,
    syntax: EntailSyntax,
    mode: EntailMode,
) -> Result<Vec<(Entailment, bool)>, Vec<InputError>> {
    match syntax {
        EntailSyntax::Query => {
            let query = Document::parse_query(text_of(db, file)).map_err(|error| vec![error])?;
            Ok(claims(db, file, &query, mode))
        }
        EntailSyntax::Claims => {
            let document = entailment_document(db, file).as_ref().map_err(Vec::clone)?;
            Ok(claims(db, file, document, mode))
        }
        EntailSyntax::SmtLib => {
            let script = Script::parse(text_of(db, file)).map_err(|error| vec![error])?;
            Ok(script_checks(db, file, &script))
        }
    }
}

/// Validates the file, if it is a `.sl` file.
pub(crate) fn check(db: &Database, file: File) -> Option<Report> {
    let errors = document(db, file)?.as_ref().err();
    Some(rejection(db, file, errors.map_or(&[], Vec::as_slice)))
}

/// Validates the file and answers its claims, if it is a `.sl` file.
pub(crate) fn verify(db: &Database, file: File) -> Option<Report> {
    Some(match document(db, file)? {
        Ok(document) => entail::report(claims(db, file, document, EntailMode::Exact)),
        Err(errors) => rejection(db, file, errors),
    })
}

pub(crate) fn is_separation_logic(db: &Database, file: File) -> bool {
    file.path(db).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sl"))
}

/// How many different claims the database has been asked about.
pub(crate) fn count_claims(db: &Database) -> usize {
    EntailmentQuery::ingredient(db.zalsa()).entries(db.zalsa()).count()
}

fn document(db: &Database, file: File) -> Option<&Result<Document, Vec<InputError>>> {
    if !is_separation_logic(db, file) {
        return None;
    }
    Some(entailment_document(db, file))
}

/// Lets `vera-sep` read the answer in a memo, while the rest of the memo stays at hand.
struct BorrowedAnswer<'db>(&'db Solved);

impl Borrow<EntailmentAnswer> for BorrowedAnswer<'_> {
    fn borrow(&self) -> &EntailmentAnswer {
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
    // A claim may be asked twice, and the store may dispute either answer.
    let mut disputed = FxHashSet::default();
    let answers = document.solve_each(|claim, problem| {
        let solved = solve(db, problem, if claim.is_lemma { EntailMode::Exact } else { mode });
        if solved.is_disputed {
            disputed.insert(claim.range.start);
        }
        BorrowedAnswer(solved)
    });
    let each = document.claims().iter().zip(answers).map(|(claim, BorrowedAnswer(solved))| {
        let mut entailment = result(locate(db, file, &claim.range), solved);
        entailment.name = claim.name.clone();
        entailment.is_lemma = claim.is_lemma;
        (entailment, disputed.contains(&claim.range.start))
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

fn solve(db: &Database, problem: EntailmentProblem, mode: EntailMode) -> &Solved {
    let problem = if mode == EntailMode::Affine { problem.affine() } else { problem };
    solve_entailment(db, EntailmentQuery::new(db, problem, mode == EntailMode::Frame))
}

fn result(location: Location, solved: &Solved) -> Entailment {
    Entailment::new(location, solved.answer.verdict.clone(), solved.frame.clone())
}
