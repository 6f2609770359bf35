//! `.sl` files in the database: what they report, and what an edit does not solve again.

use vera_ide::{CacheMode, CacheOptions, Change, Host, Options, Report, Status};

const SOURCE: &str = "\
pred pair(x) := exists y. x |-> y * y |-> nil;
pred leaf(x) := x |-> (nil, nil);
lemma short: pair(x) |- list(x);
check pair(x) * pair(y) |- list(x) * list(y);
check leaf(x) |- tree(x);
";

fn host(cache: CacheOptions) -> Host {
    let mut options = Options::default();
    (options.count_executions, options.cache) = (true, cache);
    Host::new(options)
}

/// The report, and how many claims were solved for it.
fn verify(host: &mut Host, source: &str) -> (Report, usize) {
    let mut change = Change::new();
    change.set_text("heap.sl", source);
    host.apply(change);
    let report = host.snapshot().verify("heap.sl").unwrap();
    (report, host.take_executions().of("solve_entailment"))
}

fn statuses(report: &Report) -> Vec<Status> {
    report.verification.iter().flat_map(|it| &it.obligations).map(|it| it.status).collect()
}

#[test]
fn editing_a_predicate_solves_only_the_claims_that_use_it() {
    let mut warm = host(CacheOptions::default());
    let (report, solved) = verify(&mut warm, SOURCE);
    assert_eq!((statuses(&report), solved), (vec![Status::Verified; 3], 3));

    let edited = SOURCE.replace("(nil, nil)", "(x, nil)");
    let (report, solved) = verify(&mut warm, &edited);
    assert_eq!((statuses(&report)[2], solved), (Status::Violated, 1));
    assert_eq!(report, verify(&mut host(CacheOptions::default()), &edited).0);
    assert_eq!(
        report.diagnostics[0].description,
        "This check fails on the heap 1 |-> (1, nil), where x = 1."
    );

    assert_eq!(verify(&mut warm, &edited.replace("y |-> nil", "y |-> x")).1, 2);
}

#[test]
fn moving_claims_and_adding_a_predicate_solves_nothing() {
    let mut host = host(CacheOptions::default());
    verify(&mut host, SOURCE);
    let (report, solved) = verify(&mut host, &format!("-- New.\npred other() := emp;\n\n{SOURCE}"));
    assert_eq!(solved, 0);
    assert_eq!(report.verification.unwrap().obligations[0].location.start.line, 6);
}

#[test]
fn checking_validates_and_solves_nothing() {
    let mut host = host(CacheOptions::default());
    let mut change = Change::new();
    change.set_text("false.sl", "check emp |- false;");
    change.set_text("bad.sl", "\ncheck ls(x) |- emp;");
    host.apply(change);
    assert!(host.snapshot().check("false.sl").unwrap().is_ok());
    let report = host.snapshot().check("bad.sl").unwrap();
    assert_eq!(report.diagnostics[0].location.as_ref().unwrap().text(), "ls");
    assert_eq!(host.take_executions().of("solve_entailment"), 0);
    assert_eq!(host.snapshot().analyze("false.sl", |_| {}).unwrap().diagnostics.len(), 1);
}

#[test]
fn answers_are_kept_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let cache = |mode| CacheOptions::new(mode, folder.path());
    let cold = verify(&mut host(cache(CacheMode::Use)), SOURCE).0;
    assert_eq!(vera_ide::cache_usage(&cache(CacheMode::Use)).unwrap().entries, 3);
    for mode in [CacheMode::Use, CacheMode::Verify] {
        assert_eq!(verify(&mut host(cache(mode)), SOURCE).0, cold);
    }
}
