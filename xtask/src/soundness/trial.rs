//! Tests one program: runs it, writes its contract, verifies it and runs it again.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use vera_eval::{
    EvalOptions, Evaluation, Evaluator, Generator, Invocation, Limits, SimulatedWorld, Stop,
    Unsupported,
};
use vera_fixture::Fixture;
use vera_hir::{FileText, FunctionId, Site};
use vera_jit::Jit;
use vera_smt::{Budget, Prover};
use vera_types::Ty;
use vera_types::error::{ErrorKind, TypeError};

use super::claims::{self, Input, ObservedRun};
use super::grammar::Grammar;
use super::oracle::{self, Oracle};
use super::program::{Edits, Program};
use super::sources::Sources;
use super::tally::FindingKind;
use super::writer::{MutationKind, MutationSite};

const INPUTS: u32 = 24;
const LIMITS: Limits = Limits { fuel: 10_000, ..Limits::TRIAL };
/// Native code pays for its steps in large lots, and one lot may hold those of earlier runs.
const NATIVE_LIMITS: Limits = Limits::TRIAL;

/// How many mutants of one program are put to the checker, in search of one that it accepts.
const MAX_MUTANTS: usize = 8;

/// How much of an expression a description quotes.
const MAX_QUOTED_CHARS: usize = 200;

/// What the trials of one thread share.
pub(super) struct TrialRunner {
    grammar: Grammar,
    prover: Arc<Prover>,
    budget: Budget,
}

#[derive(Default)]
pub(super) struct Trial {
    pub(super) sources: Sources,
    /// The seeds of the expressions that can be pruned.
    pub(super) branches: Vec<u64>,
    /// Why the checker refused the program, if it did.
    pub(super) rejection: Option<Rejection>,
    pub(super) proved: u64,
    pub(super) unproved: u64,
    /// The kind of each check that was seen to fail.
    pub(super) failed: Vec<&'static str>,
    /// With its description.
    pub(super) finding: Option<(FindingKind, String)>,
}

/// The first error that the checker found.
pub(super) struct Rejection {
    pub(super) error: String,
    /// Programs leave type arguments for the checker to infer, and it may rightly find no answer.
    pub(super) is_of_inference: bool,
}

/// Why a program cannot be verified or run.
enum LoadError {
    Refused(Rejection),
    /// Inference accepted it, and the validator of the core did not.
    InvalidCore(String),
}

impl Trial {
    pub(super) fn kind(&self) -> Option<FindingKind> {
        self.finding.as_ref().map(|(kind, _)| *kind)
    }
}

impl TrialRunner {
    pub(super) fn new(budget: Budget) -> TrialRunner {
        let prover = Arc::new(Prover::new(NonZeroUsize::MIN).with_native_lanes());
        TrialRunner { grammar: Grammar::new(&Fixture::new("")), prover, budget }
    }

    /// For a third of the seeds, the first mutant that the checker accepts, if there is one.
    /// Also gives how many it refused.
    pub(super) fn choose_mutant(&self, seed: u64) -> (Edits, u64) {
        let mut random = Rng::with_seed(seed.rotate_left(32) ^ 1);
        if random.u32(..3) > 0 {
            return (Edits::default(), 0);
        }
        let original = Program::generate(&self.grammar, seed, &Edits::default());
        let draft = original.draft();
        let mut refused = 0;
        for place in choose_places(original.places, &mut random) {
            let edits = Edits { mutated: Some(place), ..Edits::default() };
            let mutant = Program::generate(&self.grammar, seed, &edits).draft();
            if mutant == draft {
                continue;
            }
            match catch_unwind(AssertUnwindSafe(|| self.load(&mutant))) {
                Ok(Err(LoadError::Refused(_))) => refused += 1,
                // The trial meets an internal error again, and reports it.
                Ok(Ok(_) | Err(LoadError::InvalidCore(_))) | Err(_) => return (edits, refused),
            }
        }
        (Edits::default(), refused)
    }

    pub(super) fn trial(&self, seed: u64, edits: &Edits) -> Trial {
        let program = Program::generate(&self.grammar, seed, edits);
        let branches = program.branches.clone();
        let mut trial = Trial { sources: program.draft(), branches, ..Trial::default() };
        match catch_unwind(AssertUnwindSafe(|| self.examine(&program, seed, &mut trial))) {
            Ok(Ok(())) => {}
            Ok(Err(LoadError::Refused(rejection))) => trial.rejection = Some(rejection),
            Ok(Err(LoadError::InvalidCore(error))) => {
                trial.finding = Some((FindingKind::InternalError, error));
            }
            Err(panic) => {
                let formatted = panic.downcast_ref::<String>().map(String::as_str);
                let message = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
                trial.finding =
                    Some((FindingKind::InternalError, message.unwrap_or("a panic").into()));
            }
        }
        trial
    }

    fn examine(&self, program: &Program, seed: u64, trial: &mut Trial) -> Result<(), LoadError> {
        let mut random = Rng::with_seed(!seed);
        let (db, main) = self.load(&trial.sources)?;
        let inputs = inputs(&db, main, program.is_stateful(), &mut random);
        let runs = observe(
            &db,
            main,
            &inputs,
            if program.is_single_operation { 8 } else { 3 },
            &mut random,
        );
        trial.sources = program.sources(&claims::clauses(program, &runs, &mut random));
        let (db, main) = self.load(&trial.sources)?;
        trial.finding =
            judge(&db, main, &inputs, trial).or_else(|| compare_optimized(&db, main, &inputs));
        Ok(())
    }

    fn load(&self, sources: &Sources) -> Result<(Fixture, FunctionId), LoadError> {
        let db = Fixture::read_only(&sources.0)
            .with_prover(&self.prover, self.budget)
            .without_explanations();
        for module in oracle::modules(&db, db.main()) {
            if let Some(error) = vera_hir::parse(&db, module.file(&db)).errors().first() {
                let rejection = Rejection { error: format!("{error:?}"), is_of_inference: false };
                return Err(LoadError::Refused(rejection));
            }
            let import_errors = vera_types::import_errors(&db, module).iter();
            let mut errors = import_errors.chain(vera_types::errors(&db, module));
            let describe = |it: &TypeError| format!("{:?} at {}", it.kind, quote(&db, it.site));
            let is_internal = |it: &&TypeError| matches!(it.kind, ErrorKind::InvalidCore(_));
            if let Some(error) = errors.clone().find(is_internal) {
                return Err(LoadError::InvalidCore(describe(error)));
            }
            if let Some(error) = errors.find(|error| !error.kind.is_warning()) {
                let is_of_inference = matches!(
                    error.kind,
                    ErrorKind::UninferredEffect { .. } | ErrorKind::InconsistentTypeArguments(_)
                );
                return Err(LoadError::Refused(Rejection {
                    error: describe(error),
                    is_of_inference,
                }));
            }
        }
        let main = vera_types::declarations(&db, db.main()).functions.last().copied();
        Ok((db, main.expect("`main` is the last function")))
    }
}

/// Takes the kinds of mutation in turn, since most places are of the first two.
fn choose_places(mut places: Vec<MutationSite>, random: &mut Rng) -> Vec<MutationSite> {
    use MutationKind::{Alternative, Expression, Row, WrittenType};
    let mut kinds = [Expression, Expression, Expression, WrittenType, Row, Alternative];
    random.shuffle(&mut kinds);
    random.shuffle(&mut places);
    let turns = kinds.into_iter().cycle().take(MAX_MUTANTS);
    let take = |kind| {
        let position = places.iter().position(|place| place.mutation == kind)?;
        Some(places.swap_remove(position))
    };
    turns.filter_map(take).collect()
}

fn inputs(db: &Fixture, main: FunctionId, stateful: bool, random: &mut Rng) -> Vec<Input> {
    let params = vera_types::signature(db, main).iter().flat_map(|found| &found.params);
    let mut generator = Generator::new(db, random.u64(..));
    let mut evaluator = Evaluator::new(db);
    let mut input = || {
        let mut value = |ty: &Ty| {
            let size = [2, 4, 8, Generator::LARGE][random.usize(..4)];
            generator.value_guided(ty, size, &mut |value, ty| {
                matches!(evaluator.has_type(value, ty, &EvalOptions::default()), Ok(true))
            })
        };
        let args = params.clone().map(&mut value).collect::<Option<_>>()?;
        Some(Input { args, cell: value(&Ty::Int).filter(|_| stateful) })
    };
    let mut distinct = Vec::new();
    for input in (0..INPUTS).filter_map(|_| input()) {
        if !distinct.contains(&input) {
            distinct.push(input);
        }
    }
    distinct
}

/// A run in which an `assume` is false is rejected, and so shows nothing.
fn run(evaluator: &mut Evaluator<'_>, main: FunctionId, input: &Input) -> Evaluation {
    let options = EvalOptions { limits: LIMITS, check_assumptions: true, ..EvalOptions::default() };
    evaluator.call(&invocation(main, input), &options, &mut SimulatedWorld::new(0))
}

fn invocation(main: FunctionId, input: &Input) -> Invocation {
    let cells = input.cell.iter().map(|cell| (Ty::Int, cell.clone())).collect();
    Invocation { cells, ..Invocation::new(main, input.args.clone()) }
}

/// The runs that the contract is written from: one that traps, one that returns, or a few.
fn observe(
    db: &Fixture,
    main: FunctionId,
    inputs: &[Input],
    max_runs: usize,
    random: &mut Rng,
) -> Vec<ObservedRun> {
    // The audit keeps a value of the wrong type from being described.
    let mut evaluator = Evaluator::auditing(db);
    let (mut returned, mut trapped) = (Vec::new(), Vec::new());
    for input in inputs {
        let Evaluation { result, mut cells, .. } = run(&mut evaluator, main, input);
        let input = input.clone();
        match result {
            Ok(value) => {
                let cell = cells.pop().map(|(_, value)| value);
                returned.push(ObservedRun { input, ending: Some((value, cell)) });
            }
            Err(Stop::Failed(_)) => trapped.push(ObservedRun { input, ending: None }),
            Err(_) => {}
        }
    }
    let (mut runs, count) = match random.u32(..3) {
        _ if returned.is_empty() => (trapped, 1),
        0 if !trapped.is_empty() => (trapped, 1),
        1 => (returned, 1),
        _ => (returned, max_runs),
    };
    runs.truncate(count);
    runs
}

/// Verifies and runs the program, and gives the first finding. Counts in `trial` what it sees.
fn judge(
    db: &Fixture,
    main: FunctionId,
    inputs: &[Input],
    trial: &mut Trial,
) -> Option<(FindingKind, String)> {
    let oracle = Oracle::new(db, db.main());
    (trial.proved, trial.unproved) = oracle.counts();
    if let Some(fault) = oracle.internal_error() {
        return Some((FindingKind::InternalError, fault));
    }
    let mut evaluator = Evaluator::auditing(db);
    let mut seen = Vec::new();
    for input in inputs {
        let Evaluation { result, backtrace, .. } = run(&mut evaluator, main, input);
        let (kind, fault) = match result {
            Err(Stop::Failed(failure)) => {
                let check = (failure.check, failure.site, failure.clause);
                if seen.contains(&check) {
                    continue;
                }
                seen.push(check);
                let name = failure.check.as_str();
                trial.failed.push(name);
                let Some(kind) = oracle.finding_kind(&failure) else { continue };
                (kind, format!("fails the {name} check of {}", quote(db, failure.site)))
            }
            Err(Stop::Unsupported(reason)) => {
                let Some((kind, fault)) = type_system_fault(db, &reason) else { continue };
                let place = backtrace.first().map(|&site| format!(" at {}", quote(db, site)));
                (kind, fault + &place.unwrap_or_default())
            }
            _ => continue,
        };
        return Some((kind, format!("{input} {fault}")));
    }
    None
}

/// Runs the program as `vera run` would once it is hot, so a removable check that fails is a finding.
fn compare_optimized(
    db: &Fixture,
    main: FunctionId,
    inputs: &[Input],
) -> Option<(FindingKind, String)> {
    let subjects = vera_verify::reached_subjects(db, &[main]);
    let removed = subjects.iter().flat_map(|&it| vera_verify::removable_checks(db, it));
    // One interpreted call shows the compiler which closures to inline.
    let native = Box::new(Jit::with_threshold(1));
    let mut optimized =
        Evaluator::optimizing(db, Arc::new(removed.cloned().collect()), Some(native));
    let mut plain = Evaluator::new(db);
    inputs.iter().find_map(|input| {
        let ending = |evaluator: &mut Evaluator<'_>, limits| {
            // As in `vera run`, an `assume` is not tested, so what rests on a false one must still fail.
            let options = EvalOptions { limits, ..EvalOptions::default() };
            let Evaluation { result, cells, .. } =
                evaluator.call(&invocation(main, input), &options, &mut SimulatedWorld::new(0));
            // As text, so that NaN equals itself.
            (!matches!(result, Err(Stop::Exhausted(_))))
                .then(|| format!("{result:?} with {cells:?}"))
        };
        let (expected, found) =
            (ending(&mut plain, LIMITS)?, ending(&mut optimized, NATIVE_LIMITS));
        (found.as_ref() != Some(&expected)).then(|| {
            (FindingKind::OptimizedDiffers, format!("{input} gives {found:?}, not {expected}"))
        })
    })
}

/// `None` for a stop that a well-typed program may come to.
fn type_system_fault(db: &Fixture, reason: &Unsupported) -> Option<(FindingKind, String)> {
    Some(match reason {
        Unsupported::WrongType(ty) => {
            (FindingKind::WrongType, format!("has a value that is no {}", ty.display(db)))
        }
        Unsupported::IllTyped => {
            (FindingKind::WrongType, "meets an operand of the wrong type".into())
        }
        Unsupported::OutsideRow(effect) => {
            (FindingKind::OutsideRow, format!("performs {}", effect.display(db)))
        }
        Unsupported::Unchecked => {
            (FindingKind::InternalError, "reaches code that has no core".into())
        }
        _ => return None,
    })
}

fn quote(db: &Fixture, site: Site) -> String {
    let Some((file, range)) = vera_hir::locate(db, site) else { return String::new() };
    let FileText::Present(text) = file.text(db) else { return String::new() };
    format!("`{:.MAX_QUOTED_CHARS$}`", &text[range])
}
