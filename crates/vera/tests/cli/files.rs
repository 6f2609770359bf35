//! Files as people save them, and text that must stay text.

use serde_json::json;

use crate::{ILL_TYPED, PROVED, Project, REFUTED};

#[test]
fn marks_and_line_endings_change_nothing() {
    let project = Project::new();
    for clean in [PROVED, REFUTED, ILL_TYPED] {
        let outputs = |text: &str| {
            project.write("a.vera", text);
            ["verify a.vera", "verify --json a.vera"].map(|line| project.run(line).to_string())
        };
        let expected = outputs(clean);
        assert_eq!(outputs(&format!("\u{feff}{clean}")), expected);
        assert_eq!(outputs(&clean.replace('\n', "\r\n")), expected);
        assert_eq!(outputs(&clean.replace('\n', "\r")), expected);
        assert_eq!(outputs(clean.trim_end()), expected);
    }
}

#[test]
fn a_tab_is_one_column_and_the_underline_follows_it() {
    let project = Project::new();
    project.write("a.vera", ILL_TYPED.replace("  ", "\t"));
    let stderr = project.run("verify a.vera").stderr;
    assert_eq!(
        stderr.lines().take(4).collect::<Vec<_>>(),
        [
            "[E140] Error at a.vera, line 14, column 2:",
            "",
            "        @Int.0 + \"café 😀\"",
            "        ^^^^^^^^^^^^^^^^^^",
        ]
    );
}

#[test]
fn the_file_is_named_as_it_was_typed() {
    let project = Project::new();
    project.write("données/été.vera", ILL_TYPED);
    let run = project.run("check --json ./données/été.vera");
    assert!(run.stdout.is_ascii());
    assert_eq!(run.json()["file"], "./données/été.vera");
    assert_eq!(run.json()["diagnostics"][0]["location"]["file"], "données/été.vera");
    assert!(
        project.run("check données/été.vera").stderr.contains("Error at données/été.vera, line")
    );
}

#[test]
fn stdin_imports_from_the_working_directory() {
    let project = Project::new();
    assert_eq!(project.run_with_stdin("check -", PROVED).parts(), (Some(0), "OK: -\n", ""));
    let own = project.run_with_stdin("check --json -", ILL_TYPED).json();
    assert_eq!(own["file"], "-");
    assert_eq!(own["diagnostics"][0]["location"]["file"], "$PWD/stdin.vera");

    project.write("lib.vera", format!("module lib;\n{ILL_TYPED}"));
    let imported = project.run_with_stdin("check --json -", "import lib;").json();
    assert_eq!(imported["diagnostics"][0]["location"]["file"], "$PWD/lib.vera");
}

#[test]
fn what_cannot_be_read_gets_a_plain_error() {
    let project = Project::new();
    let latin = b"\n-- caf\xe9";
    project.write("latin.vera", latin);
    let not_utf8 = "line 2 is not valid UTF-8; save the file as UTF-8";
    for (file, message) in [
        ("absent.vera", "file not found: absent.vera".to_owned()),
        ("latin.vera", format!("cannot read latin.vera: {not_utf8}")),
        ("-", format!("cannot read stdin: {not_utf8}")),
    ] {
        let text = project.run_with_stdin(&format!("verify {file}"), latin);
        assert_eq!(text.parts(), (Some(1), "", &*format!("Error: {message}\n")));

        let location = json!({"line": 0, "column": 0});
        let error = json!({"severity": "error", "description": message, "location": location});
        assert_eq!(
            project.run_with_stdin(&format!("verify --json {file}"), latin).json(),
            json!({"ok": false, "file": file, "diagnostics": [error], "warnings": []})
        );
    }
}

#[test]
fn escape_codes_never_reach_the_terminal() {
    let project = Project::new();
    let name = "a\x1b[31m.vera";
    project.write(name, ILL_TYPED.replace("café", "\x1b[2J\u{9b}\u{202e}\x7f"));
    let stderr = project.run(&format!("check {name}")).stderr;
    assert!(stderr.contains(r"Error at a\u{1b}[31m.vera"), "{stderr}");
    assert!(stderr.contains(r"\u{1b}[2J\u{9b}\u{202e}\u{7f}"), "{stderr}");
    assert!(!stderr.contains(['\x1b', '\u{9b}', '\u{202e}', '\x7f']));

    let stdout = project.run(&format!("check --json {name}")).stdout;
    assert!(stdout.contains(r"\u001b[2J\u009b\u202e\u007f \ud83d\ude00"), "{stdout}");
}

#[test]
fn a_huge_line_is_cut() {
    let project = Project::new();
    project.write("a.vera", ILL_TYPED.replace("café", &"x".repeat(100_000)));
    let (text, as_json) = (project.run("check a.vera"), project.run("check --json a.vera"));
    assert!(text.stderr.contains("xxx...\n") && text.stderr.len() < 5000, "{}", text.stderr.len());
    assert_eq!(as_json.json()["diagnostics"][0]["source_line"].as_str().unwrap().len(), 2003);
}

#[test]
fn a_folder_named_like_a_program_is_an_unreadable_file() {
    let project = Project::new();
    project.write("main.vera/inside.vera", crate::PROVED);
    let report = project.run("verify --json main.vera").json();
    assert_eq!((&report["ok"], &report["file"]), (&false.into(), &"main.vera".into()));
    assert_eq!(project.run("verify main.vera/inside.vera").code, Some(0));
}
