//! Audits the separation-logic prover: damages SL-COMP problems, and searches for a countermodel of
//! everything that it proves.

use std::fmt;
use std::io;
use std::num::NonZeroUsize;
use std::path::Path;

use vera_sep::{EntailmentVerdict, Resources, Script, find_countermodel, mutant, solve};
use vera_smt::{Budget, Prover};
use walkdir::WalkDir;

const STACK_BYTES: usize = 64 << 20;

/// How many mutants got each verdict.
#[derive(Default)]
pub struct MutantAudit {
    pub valid: usize,
    pub invalid: usize,
    pub unknown: usize,
    /// Entailments that were both proved and refuted.
    pub contradictions: Vec<String>,
}

/// Tries `count` mutants of each `.smt2` file under `dir`. The search for a countermodel gets a
/// tenth of the budget, since it always spends all that it gets.
pub fn run(dir: &Path, count: u64, timeout_ms: u64) -> io::Result<MutantAudit> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let worker = thread.spawn_scoped(scope, || audit(dir, count, timeout_ms))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn audit(dir: &Path, count: u64, timeout_ms: u64) -> io::Result<MutantAudit> {
    let prover = Prover::new(NonZeroUsize::MIN).with_native_lanes();
    let resources = |ms| Resources {
        prover: &prover,
        budget: Budget::from_timeout_ms(ms),
        cancelled: &|| false,
    };
    let (mut audit, mut seeds) = (MutantAudit::default(), 0..);
    for entry in WalkDir::new(dir).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_none_or(|extension| extension != "smt2") {
            continue;
        }
        let located = |error| io::Error::other(format!("{}: {error}", path.display()));
        let script = Script::parse(&std::fs::read_to_string(&path)?).map_err(located)?;
        let Some((_, problem)) = script.problems().last() else { continue };
        for seed in seeds.by_ref().take(count as usize) {
            let mutant = mutant(&problem, seed);
            match solve(&mutant, resources(timeout_ms)).verdict {
                EntailmentVerdict::Valid(_) => {
                    audit.valid += 1;
                    let search = find_countermodel(&mutant, resources(timeout_ms.div_ceil(10)));
                    if let EntailmentVerdict::Invalid(model) = search.verdict {
                        let (heap, values) = (model.heap_text(), model.variables_text());
                        let file = path.display();
                        audit
                            .contradictions
                            .push(format!("{file}: {mutant} fails on {heap}, {values}"));
                    }
                }
                EntailmentVerdict::Invalid(_) => audit.invalid += 1,
                EntailmentVerdict::Unknown(_) => audit.unknown += 1,
            }
        }
    }
    Ok(audit)
}

impl fmt::Display for MutantAudit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let MutantAudit { valid, invalid, unknown, contradictions } = self;
        contradictions.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        let wrong = contradictions.len();
        writeln!(
            f,
            "{valid} proved ({wrong} of them refuted), {invalid} invalid, {unknown} unknown"
        )
    }
}
