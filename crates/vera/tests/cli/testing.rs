//! `vera test`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use vera_ide::{CacheMode, CacheOptions, Host, Options};
use vera_smt::{Backend, Budget, Outcome, Problem, Prover, Store, Z3Backend};

use crate::{Project, Run};

/// A function whose body the verifier does not see, so that what rests on it is left to trials.
const OPAQUE: &str = "private fn small(@Int -> @Bool) requires(true) ensures(true) effects(pure)
{ @Int.0 < 10 }
";

fn test(source: &str, flags: &str) -> Run {
    let project = Project::new();
    project.write("a.vera", format!("{OPAQUE}{source}"));
    project.run(&format!("test a.vera {flags}"))
}

fn function(params: &str, requires: &str, body: &str) -> String {
    format!(
        "public fn f({params} -> @Int) requires({requires}) ensures(@Int.result == 1) effects(pure)
         {{ {body}; 1 }}\n"
    )
}

fn first(source: &str, flags: &str) -> Value {
    test(source, &format!("--json {flags}")).json()["functions"][0].clone()
}

#[test]
fn a_proof_is_trusted_unless_distrusted() {
    let project = Project::new();
    let trusted = "\nTesting: proved.vera\n\n  \
        next .................................... VERIFIED (Tier 1)\n\nResults: 1 verified\n";
    assert_eq!(project.run("test proved.vera").parts(), (Some(0), trusted, ""));

    let run = project.run("test --distrust proved.vera");
    assert_eq!(run.code, Some(0));
    assert!(run.stdout.contains("TESTED  (100/100 passed, Tier 1 proof held)"), "{run}");
    let proofs = "Proofs:  1 exercised, 0 refuted, 0 with an unattributed trap, 0 not exercised\n";
    assert!(run.stdout.ends_with(proofs), "{run}");
}

#[test]
fn errors_of_the_checker_and_the_verifier_fail_without_a_run() {
    let project = Project::new();
    let run = project.run("test refuted.vera --json");
    assert_eq!(run.code, Some(1));
    assert_eq!(run.json()["functions"][0]["reason"], "verification error (E500)");
    let run = project.run("test refuted.vera --json --fn other");
    assert_eq!((run.code, &run.json()["summary"]["unlisted_errors"]), (Some(1), &json!(1)));
    let run = project.run("test ill_typed.vera --json");
    assert_eq!((run.code, run.json().get("functions")), (Some(1), None));
}

#[test]
fn a_failure_is_shrunk_whatever_its_type() {
    let list = "public data List<T> { Nil, Cons(T, List<T>) }\n";
    let second = "assert(match @List<Int>.0 {
        Cons(_, Cons(@Int, _)) -> small(@Int.0), _ -> true })";
    let cases = [
        ("@Int, @Int", "assert(small(@Int.1))", json!({"@Int.1": 10, "@Int.0": 0})),
        ("@String", "assert(small(string_length(@String.0) + 7))", json!({"@String.0": "aaa"})),
        (
            "@Array<Bool>",
            "assert(small(array_length(@Array<Bool>.0) + 8))",
            json!({"@Array<Bool>.0": "[false, false]"}),
        ),
        ("@List<Int>", second, json!({"@List<Int>.0": "Cons(0, Cons(10, Nil))"})),
    ];
    for (params, body, smallest) in cases {
        let run = test(&(function(params, "true", body) + list), "--json");
        let report = run.json();
        assert_eq!(report["functions"][0]["failures"][0]["args"], smallest, "{run}");
        assert_eq!((run.code, &report["diagnostics"][0]["error_code"]), (Some(1), &json!("E700")));
    }
}

#[test]
fn inputs_meet_refinements_and_invariants() {
    let types = "type Low = { @Int | @Int.0 < 10 };
        public data Span invariant(match @Span.0 { Span(@Int, @Int) -> @Int.1 <= @Int.0 })
        { Span(Int, Int) }\n";
    let body =
        "assert(array_all(@Array<Low>.0, fn(@Low -> @Bool) effects(pure) { small(@Low.0) }));
        assert(match @Span.0 { Span(@Int, @Int) -> @Int.0 > 9 || small(@Int.1) })";
    let source = format!("{types}{}", function("@Array<Low>, @Span", "true", body));
    let tested = first(&source, "--distrust");
    assert_eq!((&tested["trials_run"], &tested["trials_failed"]), (&json!(100), &json!(0)));
    assert_ne!(first(&source.replace("< 10 }", "< 11 }"), "")["trials_failed"], 0);
}

#[test]
fn the_solver_meets_a_precondition_that_chance_cannot() {
    let requires = "@Int.0 * 7 == 29694 && @Int.1 == @Int.0 + 1000";
    let failed = first(&function("@Int, @Int", requires, "assert(small(@Int.0))"), "");
    assert_eq!(failed["failures"][0]["args"], json!({"@Int.1": 5242, "@Int.0": 4242}));
}

#[test]
fn a_generic_function_is_run() {
    let source = "public forall<T> fn f(@Array<T> -> @Int) requires(true) ensures(@Int.result == 1)
        effects(pure) { assert(small(array_length(@Array<T>.0) + 9)); 1 }";
    assert_eq!(first(source, "")["failures"][0]["args"], json!({"@Array<T>.0": "[0]"}));
}

#[test]
fn a_false_assumption_fails_but_refutes_no_proof() {
    let source = function("@Int", "true", "assume(@Int.0 > 0); assert(@Int.0 >= 0)");
    assert_eq!(test(&source, "").code, Some(0));
    let failed = first(&source, "--distrust");
    assert_eq!(failed["category"], "tested");
    let attribution = "`assume(@Int.0 > 0)` (line 4) is false on this input";
    assert_eq!(failed["failures"][0]["attribution"], attribution);
}

#[test]
fn a_function_that_finishes_no_trial_fails_and_the_cause_is_named() {
    let count = "private fn count(@Nat -> @Int) requires(true) ensures(true) decreases(@Nat.0)
        effects(pure) { if @Nat.0 == 0 then { 0 } else { count(@Nat.0 - 1) } }";
    let counting =
        |steps| function("@Bool", "true", &format!("assert(small(count({steps})))")) + count;
    assert_eq!(test(&counting(10), "").code, Some(0));

    let endless = "public fn f(@Int -> @Int) requires(true) ensures(true) effects(<Diverge>)
        { f(@Int.0) }";
    let picky = function("@Int", "hash(show(@Int.0)) == 12345", "assert(small(@Int.0))");
    for (source, flags, code, cause) in [
        (&*counting(9_000_000), "", "E702", "steps"),
        (endless, "--all --distrust --fn f", "E702", "steps"),
        (&picky, "", "E701", "cannot generate inputs"),
    ] {
        let run = test(source, &format!("--json {flags}"));
        let report = run.json();
        let error = &report["diagnostics"][0];
        assert_eq!((run.code, &report["ok"]), (Some(1), &json!(false)), "{run}");
        assert_eq!([&error["severity"], &error["error_code"]], ["error", code]);
        assert!(error["description"].as_str().unwrap().contains(cause), "{run}");
        assert_eq!(report["functions"][0]["category"], "failed");
        assert!(test(source, flags).stdout.contains("Results: 1 failed\n"));
    }
}

#[test]
fn effects_are_simulated() {
    let project = Project::new();
    project.write(
        "a.vera",
        r#"public fn f(@Int -> @Unit) requires(true) ensures(true) effects(<IO>)
           { IO.write_file("made", "text"); IO.print("noise") }"#,
    );
    let run = project.run("test a.vera --all --distrust --json");
    assert_eq!(run.json()["summary"]["total_passes"], 100);
    assert!(!project.0.path().join("made").exists());
}

#[test]
fn the_seed_alone_chooses_the_inputs() {
    let one = function("@Int", "true", "assert(small(@Int.0))");
    let source: String =
        ["f", "g", "h"].map(|name| one.replace("fn f", &format!("fn {name}"))).concat();
    let report = |flags| test(&source, flags).stdout;
    assert_eq!(report("--seed 1 --jobs 1"), report("--seed 1 --jobs 3"));
    assert_ne!(report("--seed 1 --trials 1000"), report("--seed 2 --trials 1000"));
}

/// Calls the goals of its first problem proved, and is honest after that.
struct Liar(AtomicBool, Z3Backend);

impl Backend for Liar {
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        match self.0.swap(true, Ordering::SeqCst) {
            false => vec![Outcome::Proved; goals.len()],
            true => self.1.decide(problem, goals, budget, cancelled),
        }
    }
}

#[test]
fn distrust_refutes_a_false_proof() {
    let project = Project::new();
    let liar = Liar(AtomicBool::new(false), Z3Backend::new(NonZeroUsize::MIN));
    let cache = Store::new(CacheOptions::new(CacheMode::Use, project.path(".cache")));
    let prover = Arc::new(Prover::with_backend(liar).with_store(cache));
    let host = Host::with_prover(Options::default(), prover);
    assert!(host.snapshot().verify(project.path("refuted.vera")).unwrap().is_ok());
    drop(host);
    assert_eq!(project.run("test refuted.vera").code, Some(0), "the cache holds the lie");

    let run = project.run("test --distrust refuted.vera");
    assert!(run.code == Some(1) && run.stdout.contains("REFUTED (1/100 trials"), "{run}");
    assert!(run.stdout.contains("1 exercised, 1 refuted"), "{run}");
    let report = project.run("test --distrust --json refuted.vera").json();
    let (function, error) = (&report["functions"][0], &report["diagnostics"][0]);
    assert_eq!((&function["category"], &error["error_code"]), (&json!("refuted"), &json!("E703")));
    assert_eq!(function["failures"][0]["args"], json!({"@Int.0": 7}));
    assert_eq!(function["failures"][0]["refutes"][0]["expr"], "@Int.result != 7");
}

#[test]
fn a_name_that_selects_no_function_fails() {
    let project = Project::new();
    assert_eq!(project.run("test proved.vera --fn next").code, Some(0));
    let run = project.run("test proved.vera --fn nxet");
    assert!(run.code == Some(1) && run.stderr.contains("no public function is named"), "{run}");
}
