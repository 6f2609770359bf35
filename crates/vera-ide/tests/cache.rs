//! A cache is as trusted as whoever can write it, and `verify` mode is the way to check one.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use vera_ide::{CacheMode, CacheOptions, Change, Host, Options, Report};
use vera_smt::{Backend, Budget, Outcome, Problem, Prover, Store};

const FALSE_CLAIM: &str = "
public fn seven(@Int -> @Int) requires(true) ensures(@Int.result != 7) effects(pure) { @Int.0 }";

/// Writes entries with valid checksums that call every goal proved.
struct Forger;

impl Backend for Forger {
    fn decide(
        &self,
        _: &Problem,
        goals: &[usize],
        _: Budget,
        _: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        vec![Outcome::Proved; goals.len()]
    }
}

fn verify(mut host: Host) -> Report {
    let mut change = Change::new();
    change.set_text("main.vera", FALSE_CLAIM);
    host.apply(change);
    host.snapshot().verify("main.vera").unwrap()
}

fn verify_in(mode: CacheMode, folder: &Path) -> Report {
    let mut options = Options::default();
    options.cache = CacheOptions::new(mode, folder);
    verify(Host::new(options))
}

fn verify_on(prover: Prover, folder: &Path) -> Report {
    let store = Store::new(CacheOptions::new(CacheMode::Use, folder));
    verify(Host::with_prover(Options::default(), Arc::new(prover.with_store(store))))
}

#[test]
fn verify_mode_catches_a_forged_entry_and_names_the_function() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let truth = verify_in(CacheMode::Off, folder);
    assert!(!truth.is_ok());

    verify_on(Prover::with_backend(Forger), folder);
    assert!(verify_in(CacheMode::Use, folder).is_ok());

    let mut audited = verify_in(CacheMode::Verify, folder);
    let dispute = audited.diagnostics.pop().unwrap();
    assert!(dispute.is_error());
    assert_eq!(dispute.description, "The cache's outcome for 'seven' differs from the solver's.");
    assert_eq!(audited, truth);

    assert_eq!(verify_in(CacheMode::Use, folder), truth);
    assert_eq!(verify_in(CacheMode::Verify, folder), truth);
}

#[test]
fn verify_mode_catches_a_forged_result_of_a_module() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.vera");
    std::fs::write(&path, FALSE_CLAIM).unwrap();
    let options = |mode| {
        let mut options = Options::default();
        options.cache = CacheOptions::new(mode, folder.path().join("cache"));
        options
    };
    let verify = |mode| Host::new(options(mode)).snapshot().verify(&path).unwrap();
    let store = Store::new(options(CacheMode::Use).cache);
    let forger = Arc::new(Prover::with_backend(Forger).with_store(store));
    Host::with_prover(options(CacheMode::Use), forger).snapshot().verify(&path).unwrap();
    assert!(verify(CacheMode::Use).is_ok());

    let dispute = "The cache's result for this module differs from the verifier's.";
    assert!(verify(CacheMode::Verify).errors().any(|error| error.description == dispute));
    let truth = verify(CacheMode::Off);
    assert!(!truth.is_ok());
    assert_eq!([verify(CacheMode::Use), verify(CacheMode::Verify)], [truth.clone(), truth]);
}

#[test]
fn verify_mode_checks_the_native_lanes_against_the_solver() {
    let bounded = FALSE_CLAIM.replace("requires(true)", "requires(@Int.0 < 7)");
    let errors = |mode, prover: fn(&Options) -> Prover| {
        let folder = tempfile::tempdir().unwrap();
        let mut options = Options::default();
        options.cache = CacheOptions::new(mode, folder.path());
        let mut host = Host::with_prover(options.clone(), Arc::new(prover(&options)));
        let mut change = Change::new();
        change.set_text("main.vera", bounded.as_str());
        host.apply(change);
        let report = host.snapshot().verify("main.vera").unwrap();
        Vec::from_iter(
            report.errors().filter(|it| it.code == Some("E699")).map(|it| it.description.clone()),
        )
    };
    // It calls the premises contradictory, for which local search has found a model.
    let forged = |options: &Options| {
        Prover::with_backend(Forger)
            .with_native_lanes()
            .with_store(Store::new(options.cache.clone()))
    };
    let dispute = "Internal error: for 'seven', Z3 disagrees with the verifier's own reasoning.";
    assert_eq!(errors(CacheMode::Verify, forged), [dispute]);
    assert!(errors(CacheMode::Use, forged).is_empty());
    assert!(errors(CacheMode::Verify, Options::prover).is_empty());
}

#[test]
fn a_warm_run_starts_no_worker() {
    let folder = tempfile::tempdir().unwrap();
    let cold = verify_on(Prover::new(NonZeroUsize::MIN), folder.path());
    let store = Store::new(CacheOptions::new(CacheMode::Use, folder.path()));
    let prover = Arc::new(Prover::new(NonZeroUsize::MIN).with_store(store));
    assert_eq!(verify(Host::with_prover(Options::default(), Arc::clone(&prover))), cold);
    assert_eq!(prover.stats().workers_started, 0);
}

#[test]
fn embedders_have_no_cache_unless_they_ask() {
    assert_eq!(Options::default().cache.mode, CacheMode::Off);
}
