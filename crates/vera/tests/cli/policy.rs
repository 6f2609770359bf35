//! `--deny` and `--allow`, alone and with `--strict`.

use crate::Project;

/// Leaves an overflow check on line 2, an index check on line 4 and an `assume` on line 6.
const OPEN: &str = "\
public fn next(@Int -> @Int) requires(true) ensures(true) effects(pure)
{ @Int.0 + 1 }
public fn first(@Array<Int> -> @Int) requires(true) ensures(true) effects(pure)
{ @Array<Int>.0[0] }
public fn same(@Int -> @Int) requires(true) ensures(@Int.result > 0) effects(pure)
{ assume(@Int.0 > 0); @Int.0 }
";

/// The code and line of each error, which must agree with the exit code.
fn errors(project: &Project, line: &str) -> String {
    let run = project.run(&format!("verify --json {line}"));
    let report = run.json();
    let errors = report["diagnostics"].as_array().unwrap();
    assert_eq!(run.code, Some(i32::from(!errors.is_empty())), "{run}");
    let brief = errors.iter().map(|error| {
        format!("{}:{}", error["error_code"].as_str().unwrap(), error["location"]["line"])
    });
    Vec::from_iter(brief).join(" ")
}

#[test]
fn only_what_is_denied_fails_and_the_last_rule_decides() {
    let project = Project::new();
    project.write("a.vera", OPEN);
    for (flags, expected) in [
        ("", ""),
        ("--allow assume", ""),
        ("--deny div_zero,timeout,ensures", ""),
        ("--deny assume", "E561:6"),
        ("--deny index_bounds", "E560:4"),
        ("--deny int_overflow,assume --deny=index_bounds", "E561:6 E560:2 E560:4"),
        ("--strict", "E560:2 E560:4"),
        ("--strict --allow int_overflow", "E560:4"),
        ("--allow int_overflow,index_bounds --strict", ""),
        ("--strict --allow timeout --deny assume", "E561:6 E560:2 E560:4"),
        ("--deny assume,int_overflow --allow assume", "E560:2"),
        ("--allow assume --deny assume", "E561:6"),
        ("--deny assume --fn next", ""),
    ] {
        assert_eq!(errors(&project, &format!("{flags} a.vera")), expected, "{flags}");
    }
}

#[test]
fn allow_excuses_no_false_claim() {
    assert_eq!(errors(&Project::new(), "refuted.vera --strict --allow ensures"), "E500:3");
}

#[test]
fn a_misspelt_kind_is_refused() {
    let run = Project::new().run("verify proved.vera --deny timeout,asume");
    assert_eq!((run.code, &*run.stdout), (Some(1), ""));
    assert!(run.stderr.contains("a similar value exists: 'assume'"), "{run}");
}
