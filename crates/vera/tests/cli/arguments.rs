//! Commands, flags and the environment.

use insta::assert_snapshot;
use serde_json::json;

use crate::Project;

#[test]
fn the_version_is_the_languages() {
    let project = Project::new();
    for line in ["version", "-V", "--version"] {
        assert_eq!(project.run(line).parts(), (Some(0), "vera 0.2.5\n", ""));
    }
}

#[test]
fn help_goes_to_stdout_and_succeeds() {
    let project = Project::new();
    let (help, verify_help) = (project.run("--help"), project.run("verify --help"));
    assert_snapshot!("help", help);
    assert_snapshot!("verify_help", verify_help);
    assert_eq!(project.run("help").parts(), (Some(0), &*help.stdout, ""));
    assert_eq!(project.run("help verify").parts(), (Some(0), &*verify_help.stdout, ""));

    let nothing = project.run("");
    assert_eq!((nothing.code, &*nothing.stdout), (Some(1), ""));
    assert!(nothing.stderr.ends_with(&help.stdout), "{nothing}");
}

#[test]
fn a_misspelt_flag_fails_and_gets_the_one_that_was_meant() {
    let project = Project::new();
    for (line, meant) in [
        ("verify proved.vera --strcit", "--strict"),
        ("verify --strcit proved.vera", "--strict"),
        ("check proved.vera --quite", "--quiet"),
        ("fmt proved.vera --chekc", "--check"),
        ("test proved.vera --trails 5", "--trials"),
        ("run proved.vera --jsno -- 1", "--json"),
    ] {
        let run = project.run(line);
        assert_eq!((run.code, &*run.stdout), (Some(1), ""), "{line}");
        assert!(run.stderr.contains(&format!("a similar argument exists: '{meant}'")), "{run}");
    }
}

#[test]
fn the_lines_of_the_reference_are_accepted() {
    let project = Project::new();
    for line in [
        "typecheck --quiet proved.vera --explain-slots --json",
        "verify --reconcile proved.vera --quiet --timeout-ms 5000",
        "verify --no-reconcile -- proved.vera",
        "run --fn next proved.vera --json -- -5",
        "test --trials -1 proved.vera --distrust --fn next",
        "fmt --write proved.vera --check",
        "builtins --json",
    ] {
        let run = project.run(line);
        assert_eq!((run.code, &*run.stderr), (Some(0), ""), "{line}");
    }
}

#[test]
fn a_refused_word_stays_text() {
    let project = Project::new();
    let run = project.finish(project.command("verify proved.vera").arg("--a\n::error::\u{202e}"));
    assert!(!run.stderr.contains("\n::error::") && !run.stderr.contains('\u{202e}'), "{run}");
    assert_eq!(run.code, Some(1));
}

#[test]
fn bash_completes_commands_flags_and_codes() {
    let project = Project::new();
    project.write("vera.bash", project.run("completions bash").stdout);
    for (line, completed) in
        [("veri", "verify"), ("verify --stri", "--strict"), ("explain E70", "E700 E701 E702 E703")]
    {
        let script = format!(
            "source vera.bash; COMP_WORDS=(vera {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _vera vera ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}
             echo ${{COMPREPLY[*]}}"
        );
        let mut bash = std::process::Command::new("bash");
        let run = project.finish(bash.args(["-c", &script]).current_dir(project.0.path()));
        assert_eq!(run.stdout.trim_end(), completed, "{run}");
    }
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(project.run(&format!("completions {shell}")).stdout.contains("dump-smt2"));
    }
    let refused = project.run("completions csh");
    assert!(refused.code == Some(1) && refused.stderr.contains("bash, elvish, fish"), "{refused}");
}

#[test]
fn flags_stand_before_or_after_the_file() {
    let project = Project::new();
    let before = project.run("verify --json --jobs 1 --timeout-ms 5000 proved.vera");
    let after = project.run("verify proved.vera --timeout-ms=5000 --json --jobs 3 --json");
    assert_eq!(before.json()["verification"]["timeout_ms"], 5000);
    assert_eq!(before.parts(), after.parts());
}

#[test]
fn a_word_after_two_dashes_is_no_flag() {
    let as_file = Project::new().run("check proved.vera --quiet -- --json");
    assert_eq!(as_file.parts(), (Some(1), "", "Error: file not found: --json\n"));
}

#[test]
fn misuse_exits_with_one_and_says_why() {
    let project = Project::new();
    let mut transcript = String::new();
    for line in [
        "check",
        "frobnicate proved.vera",
        "verfy proved.vera",
        "proved.vera",
        "--quiet verify proved.vera",
        "compile proved.vera",
        "why proved.vera",
        "entail",
        "cache empty",
        "verify proved.vera --strcit",
        "check proved.vera --fn next",
        "run proved.vera refuted.vera",
        "run proved.vera 1",
        "verify proved.vera --timeout-ms",
        "explain",
        "explain E999",
        "verify proved.vera --strict=yes",
        "check --timeout-ms 5 proved.vera",
        "check proved.vera --no-reconcile",
        "verify proved.vera --distrust",
        "verify --timeout-ms 0 proved.vera",
        "verify --timeout-ms -3 proved.vera",
        "verify proved.vera --jobs 0",
        "verify proved.vera --cache always",
        "verify proved.vera --format xml",
        "verify --reconcile --no-reconcile proved.vera",
    ] {
        let text = project.run(line);
        assert_eq!((text.code, text.stdout.as_str()), (Some(1), ""), "{line}");
        let message = text.stderr.lines().next().unwrap().strip_prefix("Error: ").unwrap();
        transcript += &format!("{line}\n    {message}\n");

        let as_json = project.run(&format!("{line} --json"));
        let diagnostics = [json!({"severity": "error", "description": message})];
        assert_eq!(as_json.json(), json!({"ok": false, "file": "", "diagnostics": diagnostics}));
        assert_eq!(as_json.code, Some(1));
    }
    assert_snapshot!("misuse", transcript);
}

#[test]
fn the_timeout_is_the_flag_else_the_variable_else_the_default() {
    let project = Project::new();
    let with = |value, line| project.finish(project.command(line).env("VERA_Z3_TIMEOUT_MS", value));
    let timeout = |run: crate::Run| run.json()["verification"]["timeout_ms"].clone();
    assert_eq!(timeout(project.run("verify --json proved.vera")), 10000);
    assert_eq!(timeout(with("7000", "verify --json proved.vera")), 7000);
    assert_eq!(timeout(with("soon", "verify --json --timeout-ms 8000 proved.vera")), 8000);

    let refusal =
        "Error: VERA_Z3_TIMEOUT_MS: `soon` is not a positive whole number of milliseconds\n";
    assert_eq!(with("soon", "verify proved.vera").parts(), (Some(1), "", refusal));
    assert_eq!(with("soon", "check proved.vera").code, Some(0));
}

#[test]
fn a_closed_pipe_leaves_the_exit_code_alone() {
    let project = Project::new();
    for (line, code) in [("errors --json", 0), ("check proved.vera", 0), ("check absent.vera", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command(line);
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code), "{line}");
    }
}
