//! Runs mutants against the annotated programs, a function at a time.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use vera_fixture::Fixture;
use vera_ide::{CacheMode, CacheOptions, Cancelled, Host, Options, Report, Status};
use vera_smt::{Abort, Backend, Budget, Outcome, Problem, Prover, Store, Z3Backend};

use super::precheck::Precheck;
use super::switch::{self, Coverage};
use crate::corpus::{self, Error};
use crate::expectations::{Expected, Findings};

const FOLDERS: [&str; 2] = ["verify", "examples"];
const TIMEOUT_MS: NonZeroU64 = NonZeroU64::new(1_000).unwrap();

static MISSED_A_DEADLINE: AtomicBool = AtomicBool::new(false);

pub(super) struct Suite {
    host: Host,
    /// The cheapest first.
    cases: Vec<Case>,
}

pub(super) enum MutantResult {
    /// By this finding.
    Killed(String),
    Survived,
    Unreached,
}

struct Case {
    program: PathBuf,
    /// `None` stands for the whole program.
    function: Option<String>,
    /// The annotations that it meets without a mutant, in each file.
    expected: BTreeMap<PathBuf, Expected>,
    coverage: Coverage,
    precheck: Option<Precheck>,
}

impl Suite {
    /// Runs every function without a mutant. Outcomes are kept in `cache`.
    pub(super) fn new(cache: &Path) -> Result<Suite, Error> {
        let mut options = Options::default();
        (options.jobs, options.timeout_ms) = (NonZeroUsize::MIN, TIMEOUT_MS);
        let store = Store::new(CacheOptions::new(CacheMode::Use, cache));
        let prover = Arc::new(
            Prover::with_backend(DeadlineRecorder(Z3Backend::new(options.jobs))).with_store(store),
        );
        let mut suite =
            Suite { host: Host::with_prover(options, Arc::clone(&prover)), cases: Vec::new() };
        for folder in FOLDERS {
            for program in corpus::programs(&crate::test_data().join(folder), &suite.host)? {
                suite.add_program(&program, &prover)?;
            }
        }
        suite.cases.sort_by_key(|case| case.coverage.steps);
        Ok(suite)
    }

    fn add_program(&mut self, program: &Path, prover: &Arc<Prover>) -> Result<(), Error> {
        let text = std::fs::read_to_string(program).unwrap_or_default();
        let budget = Budget::from_timeout_ms(TIMEOUT_MS.get());
        let db = Fixture::read_only(&[("/main.vera".to_owned(), text.clone())]);
        let db = Rc::new(RefCell::new(db.with_prover(prover, budget).without_explanations()));
        // That database holds one file.
        let imports = text.lines().any(|line| line.starts_with("import "));
        let (whole, _) = switch::unmutated(|| self.verify(program, None));
        let obligations = whole?.verification.into_iter().flat_map(|it| it.obligations);
        let outermost = |name: String| name.split('.').next().map(str::to_owned);
        let functions: BTreeSet<_> =
            obligations.map(|it| it.function.and_then(outermost)).collect();
        for function in functions {
            self.host.retry_timeouts();
            let (report, coverage) =
                switch::unmutated(|| self.verify(program, function.as_deref()));
            let report = report?;
            let expected = Findings::of(program, &report).annotated();
            let precheck =
                if imports { None } else { Some(Precheck::new(&db, function.as_deref())) };
            let case = Case { program: program.to_owned(), function, expected, coverage, precheck };
            match case.mismatch(&report) {
                None if !ran_out_of_budget(&report) => self.cases.push(case),
                _ => eprintln!(
                    "left out: {} of {}",
                    case.function.unwrap_or_default(),
                    program.display()
                ),
            }
        }
        Ok(())
    }

    /// Tries the functions that reach the mutant, until one does not match its annotations.
    pub(super) fn try_mutant(&mut self, id: usize) -> Result<MutantResult, Cancelled> {
        // A new revision, in which the mutated queries run again.
        self.host.retry_timeouts();
        let mut result = MutantResult::Unreached;
        for case in self.cases.iter().filter(|it| it.coverage.reached.contains(&id)) {
            result = MutantResult::Survived;
            if case.precheck.as_ref().is_some_and(|precheck| precheck.clears(id)) {
                continue;
            }
            let verify = || self.verify(&case.program, case.function.as_deref());
            MISSED_A_DEADLINE.store(false, Relaxed);
            let report = switch::mutated(id, &case.coverage, verify)?;
            // The tests have a larger budget, with which they might pass.
            let is_sure = !MISSED_A_DEADLINE.load(Relaxed) && !ran_out_of_budget(&report);
            if let Some(mismatch) = case.mismatch(&report).filter(|_| is_sure) {
                return Ok(MutantResult::Killed(mismatch));
            }
        }
        Ok(result)
    }

    fn verify(&self, program: &Path, function: Option<&str>) -> Result<Report, Cancelled> {
        let snapshot = self.host.snapshot();
        match function {
            Some(name) => snapshot.verify_function(program, name),
            None => snapshot.verify(program),
        }
    }
}

impl Case {
    fn mismatch(&self, report: &Report) -> Option<String> {
        let findings = Findings::of(&self.program, report);
        let mut mismatches = self.expected.iter().flat_map(|(file, it)| findings.compare(file, it));
        let first = mismatches.next()?;
        Some(format!("{}:{}: {}", first.file.file_name()?.display(), first.line, first.message))
    }
}

fn ran_out_of_budget(report: &Report) -> bool {
    // An ill-sorted problem has the same status, under any budget.
    let failed = report.warnings().any(|it| it.description.starts_with("The solver failed"));
    !failed && report.verification.as_ref().is_some_and(|it| it.count(Status::Timeout) > 0)
}

/// Notes each missed deadline, since not all of them show in a report.
struct DeadlineRecorder(Z3Backend);

impl Backend for DeadlineRecorder {
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        let outcomes = self.0.decide(problem, goals, budget, cancelled);
        MISSED_A_DEADLINE.fetch_or(outcomes.contains(&Outcome::Aborted(Abort::Deadline)), Relaxed);
        outcomes
    }
}
