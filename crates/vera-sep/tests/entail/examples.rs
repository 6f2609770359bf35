//! The files in `test-data/entail`, where a comment after each claim gives its answer.

use std::path::PathBuf;

use vera_sep::{Document, Script, solve};

use crate::{AMPLE, verdict, with_resources};

fn sources(extension: &str) -> Vec<(PathBuf, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../test-data/entail");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == extension));
    let sources: Vec<_> =
        paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    assert!(!sources.is_empty());
    sources
}

/// The last word of the line that goes on at `offset`.
fn expectation(source: &str, offset: usize) -> &str {
    source[offset..].lines().next().unwrap().rsplit(' ').next().unwrap()
}

#[test]
fn every_claim_has_its_answer() {
    let mut wrong = Vec::new();
    for (path, source) in sources("sl") {
        let document = Document::parse(&source).unwrap();
        let answers =
            with_resources(AMPLE, |it| document.solve_each(|_, problem| solve(&problem, it)));
        for (claim, answer) in document.claims().iter().zip(answers) {
            if answer.verdict.as_str() != expectation(&source, claim.range.end) {
                let text = &source[claim.range.clone()];
                wrong.push(format!("{}: {text}: {:?}", path.display(), answer.verdict));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_check_sat_has_its_answer() {
    for (path, source) in sources("smt2") {
        for (range, problem) in Script::parse(&source).unwrap().problems() {
            let wanted = expectation(&source, range.end);
            assert_eq!(verdict(&problem).satisfiability(), wanted, "{}: {problem}", path.display());
        }
    }
}

#[test]
fn the_way_a_file_is_saved_changes_no_problem() {
    let problems = |source: &str| -> Vec<_> {
        Script::parse(source).unwrap().problems().map(|(_, problem)| problem).collect()
    };
    for ending in ["\r\n", "\r"] {
        let resave = |source: &str| format!("\u{feff}{}", source.trim_end().replace('\n', ending));
        for (_, source) in sources("smt2") {
            assert_eq!(problems(&resave(&source)), problems(&source));
        }
        for (_, source) in sources("sl") {
            let [clean, odd] =
                [source.clone(), resave(&source)].map(|it| Document::parse(&it).unwrap());
            assert_eq!(clean.claims().len(), odd.claims().len());
            assert_eq!(crate::last_problem(&clean), crate::last_problem(&odd));
        }
    }
}

#[test]
fn no_damaged_file_panics_the_readers() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (_, source) in [sources("sl"), sources("smt2")].concat() {
        for _ in 0..150 {
            let mut damaged = source.clone();
            let start = rng.usize(..damaged.len());
            let end = (start + rng.usize(..6)).min(damaged.len());
            damaged.replace_range(
                start..end,
                rng.choice(["", "(", ")", "|", ";", "é", "\"", "-"]).unwrap(),
            );
            let errors = Document::parse(&damaged).err().into_iter().flatten();
            for error in errors.chain(Script::parse(&damaged).err()) {
                assert!(damaged.get(error.range.clone()).is_some(), "{error:?}");
            }
        }
    }
}

/// The countermodel is too large to find, so only the proof rules stand between this and `valid`.
#[test]
fn a_numeric_address_passed_for_a_pointer_is_not_nil() {
    let source = "
        pred one(a) := a |-> nil | a |-> a;
        pred len(x, n) := x = nil & n = 0 & emp | exists u. x |-> (u, u) * len(u, n - 1);
        lemma single: a |-> nil |- one(a);
        check n > 0 & n |-> nil * len(z, 5000) |- one(n) * len(z, 5000);
        check n > 0 & n |-> nil * len(z, 5000) |- one(w);
        check 7 |-> nil * len(z, 5000) |- one(w);";
    let document = Document::parse(source).unwrap();
    let budget = vera_smt::Budget::from_timeout_ms(500);
    let answers =
        with_resources(budget, |it| document.solve_each(|_, problem| solve(&problem, it)));
    let verdicts: Vec<_> = answers.iter().map(|answer| answer.verdict.as_str()).collect();
    assert_eq!(verdicts, ["valid", "valid", "unknown", "unknown"]);
}

#[test]
fn abbreviations_that_double_are_not_written_out() {
    let doubling = |n| format!("pred p{}(x) := p{n}(x) * p{n}(x);", n + 1);
    let predicates: String = (0..60).map(doubling).collect();
    let calls: String = (0..=60).map(|n| format!(" * p{n}(x)")).collect();
    let source = format!("pred p0(x) := x > 0 & emp; {predicates} check emp{calls} |- x > 1");
    let problem = crate::last_problem(&Document::parse(&source).unwrap());
    let answer = with_resources(vera_smt::Budget::from_timeout_ms(50), |it| solve(&problem, it));
    assert_ne!(answer.verdict.as_str(), "valid");
}

#[test]
fn the_search_for_a_countermodel_ends_on_a_predicate_without_cases() {
    let document = Document::parse("pred p(x) := false; check p(x) |- emp").unwrap();
    let (problem, budget) = (crate::last_problem(&document), vera_smt::Budget::from_timeout_ms(20));
    let answer = with_resources(budget, |it| vera_sep::find_countermodel(&problem, it));
    assert_eq!(answer.verdict.as_str(), "unknown");
}

#[test]
fn a_long_chain_of_segments_needs_no_case_for_each_subset() {
    let chain: String = (0..28).map(|n| format!("ls(x{n}, x{}) * ", n + 1)).collect();
    let answer = |end| verdict(&crate::query(&format!("{chain}ls(x28, {end}) |- ls(x0, {end})")));
    assert_eq!([answer("nil").as_str(), answer("y").as_str()], ["valid", "invalid"]);
}

/// Each is true, and would be refuted if a guess at the number of cells were believed unproved.
#[test]
fn counting_cells_refutes_no_true_claim() {
    // The base case of `padded` suggests that it has `n` cells, but it may have more.
    let predicates = "
        pred len(x, y, n) := x = y & n = 0 & emp | exists u. x |-> u * len(u, y, n - 1);
        pred padded(x, y, n) := x = y & n = 0 & emp
            | (exists u. x |-> u * padded(u, y, n - 1)) | (exists u. x |-> u * padded(u, y, n));";
    for right in [
        "padded(x, y, 99)",
        "exists u. len(x, u, 99) * true",
        "exists u. len(x, u, 98) * !emp",
        "len(x, y, 99) | exists u. len(x, u, 99) * u |-> y",
        "!len(x, y, 99)",
    ] {
        let document = Document::parse(&format!("{predicates} check len(x, y, 100) |- {right}"));
        let problem = crate::last_problem(&document.unwrap());
        let answer =
            with_resources(vera_smt::Budget::from_timeout_ms(2000), |it| solve(&problem, it));
        assert_ne!(answer.verdict.as_str(), "invalid", "{right}");
    }
}
