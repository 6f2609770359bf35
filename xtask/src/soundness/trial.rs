//! Puts one program to the test: runs it, writes its contract, verifies it and runs it again.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use fastrand::Rng;
use vera_eval::{Call, Evaluator, Generator, Limits, Options, Outcome, SimulatedWorld, Stop};
use vera_hir::{FunctionId, Site};
use vera_smt::{Budget, Prover};
use vera_types::Ty;
use vera_verify::{Kind, Verdict};

use super::claims::{self, Input, Run};
use super::grammar::Grammar;
use super::oracle;
use super::program::Program;
use crate::database::Database;

const INPUTS: u32 = 24;
const LIMITS: Limits = Limits { fuel: 5_000, ..Limits::TRIAL };

pub(super) struct Bench {
    grammar: Grammar,
    prover: Arc<Prover>,
    budget: Budget,
}

pub(super) struct Trial {
    pub(super) text: String,
    /// The seeds of the expressions that can be pruned.
    pub(super) branches: Vec<u64>,
    /// Why the generator's program was refused, if it was.
    pub(super) error: Option<String>,
    pub(super) proved: u64,
    pub(super) unproved: u64,
    /// The kind of each check that was seen to fail.
    pub(super) failed: Vec<&'static str>,
    pub(super) false_proof: Option<String>,
}

impl Bench {
    pub(super) fn new(budget: Budget) -> Bench {
        let prover = Arc::new(Prover::new(NonZeroUsize::MIN).with_intervals());
        Bench { grammar: Grammar::new(&Database::new(&prover, budget, "")), prover, budget }
    }

    pub(super) fn trial(&self, seed: u64, pruned: &BTreeSet<u64>) -> Trial {
        let program = Program::generate(&self.grammar, seed, pruned);
        let mut random = Rng::with_seed(!seed);
        let mut trial = Trial {
            text: program.text(&[format!("requires({})", program.precondition)]),
            branches: program.branches.clone(),
            error: None,
            proved: 0,
            unproved: 0,
            failed: Vec::new(),
            false_proof: None,
        };
        let outcome = self.load(&trial.text).and_then(|(db, main)| {
            let inputs = inputs(&db, main, program.stateful, &mut random);
            let runs = observe(&db, main, &inputs, if program.lone { 8 } else { 3 }, &mut random);
            trial.text = program.text(&claims::clauses(&program, &runs, &mut random));
            let (db, main) = self.load(&trial.text)?;
            judge(&db, main, &inputs, &mut trial);
            Ok(())
        });
        Trial { error: outcome.err(), ..trial }
    }

    fn load(&self, text: &str) -> Result<(Database, FunctionId), String> {
        let db = Database::new(&self.prover, self.budget, text);
        let module = db.module();
        if let Some(error) = vera_hir::parse(&db, module.file(&db)).errors().first() {
            return Err(format!("{error:?}"));
        }
        let errors = vera_types::errors(&db, module);
        if let Some(error) = errors.iter().find(|error| !error.problem.is_warning()) {
            return Err(format!("{:?} at {}", error.problem, quote(&db, text, error.site)));
        }
        let main = vera_types::declarations(&db, module).functions.last().copied();
        main.map(|main| (db, main)).ok_or_else(|| "there is no function".to_owned())
    }
}

fn inputs(db: &Database, main: FunctionId, stateful: bool, random: &mut Rng) -> Vec<Input> {
    let params = vera_types::signature(db, main).iter().flat_map(|found| &found.params);
    let mut generator = Generator::new(db, random.u64(..));
    let mut evaluator = Evaluator::new(db);
    let mut input = || {
        let mut value = |ty: &Ty| {
            let size = [2, 4, 8, Generator::LARGE][random.usize(..4)];
            generator.value_guided(ty, size, &mut |value, ty| {
                matches!(evaluator.has_type(value, ty, &Options::default()), Ok(true))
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

fn run(evaluator: &mut Evaluator<'_>, main: FunctionId, input: &Input) -> Outcome {
    let cells = input.cell.iter().map(|cell| (Ty::Int, cell.clone())).collect();
    let call = Call { cells, ..Call::new(main, input.args.clone()) };
    let options = Options { limits: LIMITS, ..Options::default() };
    evaluator.call(&call, &options, &mut SimulatedWorld::new(0))
}

/// The runs that the contract is written from: one that traps, one that returns, or a few.
fn observe(
    db: &Database,
    main: FunctionId,
    inputs: &[Input],
    most: usize,
    random: &mut Rng,
) -> Vec<Run> {
    let mut evaluator = Evaluator::new(db);
    let (mut returned, mut trapped) = (Vec::new(), Vec::new());
    for input in inputs {
        let Outcome { result, mut cells, .. } = run(&mut evaluator, main, input);
        let input = input.clone();
        match result {
            Ok(value) => {
                let cell = cells.pop().map(|(_, value)| value);
                returned.push(Run { input, ending: Some((value, cell)) });
            }
            Err(Stop::Failed(_)) => trapped.push(Run { input, ending: None }),
            Err(_) => {}
        }
    }
    let (mut runs, count) = match random.u32(..3) {
        _ if returned.is_empty() => (trapped, 1),
        0 if !trapped.is_empty() => (trapped, 1),
        1 => (returned, 1),
        _ => (returned, most),
    };
    runs.truncate(count);
    runs
}

fn judge(db: &Database, main: FunctionId, inputs: &[Input], trial: &mut Trial) {
    let module = db.module();
    let subjects = vera_verify::subjects(db, module).iter();
    let reports = subjects.map(|&subject| vera_verify::report(db, module, subject));
    let verdicts: Vec<&Verdict> = reports.flat_map(|report| &report.verdicts).collect();
    // A verified `requires` is only modelled, and claims nothing.
    for verdict in verdicts.iter().filter(|verdict| verdict.kind != Kind::Requires) {
        *if oracle::is_proved(verdict) { &mut trial.proved } else { &mut trial.unproved } += 1;
    }
    let mut evaluator = Evaluator::new(db);
    let mut seen = Vec::new();
    for input in inputs {
        let Err(Stop::Failed(failure)) = run(&mut evaluator, main, input).result else { continue };
        let check = (failure.check, failure.site, failure.clause);
        if seen.contains(&check) {
            continue;
        }
        seen.push(check);
        trial.failed.push(failure.check.as_str());
        if let Some(objection) = oracle::objection(db, &verdicts, &failure) {
            let args: Vec<String> = input.args.iter().map(ToString::to_string).collect();
            let cell = input.cell.iter().map(|cell| format!(" with the state {cell}"));
            trial.false_proof = Some(format!(
                "main({}){} fails the {} check of {}, which {objection}",
                args.join(", "),
                cell.collect::<String>(),
                failure.check.as_str(),
                quote(db, &trial.text, failure.site),
            ));
            return;
        }
    }
}

fn quote(db: &Database, text: &str, site: Site) -> String {
    format!("`{}`", vera_hir::locate(db, site).map_or("", |(_, range)| &text[range]))
}
