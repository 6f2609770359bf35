//! The prover, through its public interface and on real workers.

mod attempts;
mod builder;
mod intervals;
mod lanes;
mod local_search;
mod malformed;
mod memory;
mod models;
mod operations;
#[cfg(target_os = "linux")]
mod processes;
mod random;
mod revision;
mod scripts;
mod shapes;

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use vera_smt::*;

const ONE: NonZeroUsize = NonZeroUsize::MIN;
const REFUTED: Outcome = Outcome::Refuted(Model(Vec::new()));

/// Shared, so that every test also runs after the history of the others.
fn solve(problem: &Problem) -> Vec<Outcome> {
    static PROVER: LazyLock<Prover> = LazyLock::new(|| Prover::new(ONE.saturating_add(1)));
    solve_on(&PROVER, problem)
}

/// On a budget whose deadline a busy machine will not reach.
fn solve_on(prover: &Prover, problem: &Problem) -> Vec<Outcome> {
    prover.solve(problem, Budget::from_timeout_ms(30_000), &|| false).outcomes
}

#[test]
fn z3_is_the_pinned_version() {
    assert_eq!(scripts::run_script("(get-info :version)").trim(), r#"(:version "5.5.0")"#);
}
