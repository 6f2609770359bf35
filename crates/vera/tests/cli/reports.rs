//! What each command prints.

use insta::assert_snapshot;

use crate::Project;

#[test]
fn success_goes_to_stdout_unless_quiet() {
    let project = Project::new();
    project.write("empty.vera", "");
    for (line, stdout) in [
        ("check refuted.vera", "OK: refuted.vera\n"),
        ("check --quiet proved.vera", ""),
        ("verify --quiet proved.vera", ""),
        ("verify empty.vera", "OK: empty.vera\nVerification: no contracts\n"),
        (
            "verify proved.vera",
            "OK: proved.vera\nVerification: 2 verified (Tier 1), 1 runtime checks (Tier 3)\n",
        ),
    ] {
        assert_eq!(project.run(line).parts(), (Some(0), stdout, ""), "{line}");
    }
}

#[test]
fn type_errors() {
    let project = Project::new();
    assert_snapshot!("type_error", project.run("check ill_typed.vera"));
    let check = project.run("check --json ill_typed.vera");
    assert_snapshot!("type_error_json", check);
    assert_eq!(project.run("verify --json ill_typed.vera").parts(), check.parts());
    assert!(project.run("verify ill_typed.vera").stderr.starts_with("[E"), "no warning is shown");
}

#[test]
fn counterexamples() {
    let project = Project::new();
    let text = project.run("verify refuted.vera");
    assert_eq!((text.code, text.stdout.as_str()), (Some(1), ""));
    assert!(text.stderr.starts_with("[E500] Error at refuted.vera, line 3, column 3:\n"), "{text}");
    assert_eq!(text.stderr.matches("\n        @Int.0 = 7\n").count(), 1, "{text}");

    let report = project.run("verify --json refuted.vera").json();
    assert_eq!(report["diagnostics"][0]["counterexample"]["inputs"]["@Int.0"], "7");
    assert_eq!(report["obligations"][1]["status"], "violated");
    assert_eq!(report["verification"]["total"], 1);
}

#[test]
fn the_json_of_a_proof() {
    let run = Project::new().run("verify --json proved.vera");
    assert_snapshot!("proved_json", run);
}

#[test]
fn reconciliation_is_skipped_or_absent() {
    let project = Project::new();
    let skipped = project.run("verify --json --reconcile proved.vera").json();
    assert!(skipped["reconciliation"]["skipped"].is_string());
    let absent = project.run("verify --json --no-reconcile proved.vera").json();
    assert_eq!(absent.get("reconciliation"), None);
}

#[test]
fn a_long_span_shows_its_first_and_last_lines() {
    let project = Project::new();
    let terms: String = (1..9).map(|term| format!("\n    + {term}")).collect();
    project.write("a.vera", crate::PROVED.replace(" + 1", &format!("{terms}\n    + true")));
    let stderr = project.run("verify a.vera").stderr;
    assert_snapshot!("long_span", stderr.split("\n\n").nth(1).unwrap());
}

#[test]
fn colour_can_be_forced_and_refused() {
    let project = Project::new();
    let mut command = project.command("verify ill_typed.vera");
    let forced = project.finish(command.env("CLICOLOR_FORCE", "1")).stderr;
    assert!(
        forced.starts_with("\x1b[1m\x1b[31m[E140] Error\x1b[0m at ill_typed.vera"),
        "{forced:?}"
    );
    let refused = project.finish(command.env("NO_COLOR", "1")).stderr;
    assert_eq!(refused, anstream::adapter::strip_str(&forced).to_string());
}

#[test]
fn slot_environments() {
    let project = Project::new();
    let contract = "requires(true) ensures(true) effects(pure)";
    project.write(
        "a.vera",
        format!(
            "type Metres = Int;
            private fn f(@Int, @Metres, @Int, @Option<Int>, @Int -> @Int) {contract} {{ h(()) }}
            where {{ fn h(@Unit -> @Int) {contract} {{ g() }} }}
            public fn g(-> @Int) {contract} {{ 1 }}"
        ),
    );
    assert_snapshot!("slots", project.run("check --explain-slots a.vera"));
    assert_snapshot!("slots_json", project.run("check --explain-slots --json a.vera"));
    assert_eq!(project.run("check --explain-slots ill_typed.vera").stdout, "");
}

#[test]
fn listings() {
    let project = Project::new();
    assert_snapshot!("effects", project.run("effects"));
    for (command, count, first) in [
        ("builtins", 168, "abs                     core  function"),
        ("effects", 14, "Async       effect"),
        ("errors", vera_ide::error_codes().len(), "E001  parse      "),
    ] {
        let text = project.run(command).stdout;
        assert!(text.starts_with(first), "{text}");
        assert_eq!(text.lines().count(), count);
        let listing = project.run(&format!("{command} --json")).json();
        assert_eq!(listing["schema"], format!("vera-{command}/1"));
        assert_eq!(listing["items"].as_array().unwrap().len(), count);
    }
}
