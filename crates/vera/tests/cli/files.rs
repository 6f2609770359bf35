//! Files as people save them.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use serde_json::json;

use crate::{ILL_TYPED, PROVED, Project, REFUTED};

const LIBRARY: &str = "-- Библиотека
module lib;

public fn greeting(-> @String)
  requires(true)
  ensures(true)
  effects(pure)
{
  {- שלום
     on two lines -}
  \"你好\"
}
";
const CLAIMS: &str = "-- 補題\nlemma end: ls(x, nil) |- list(x);\ncheck emp -- é\n  |- false;\n";
const SCRIPT: &str = include_str!("../../../../test-data/entail/segments.smt2");

const ON_PROGRAMS: &[&str] = &[
    "check --explain-slots",
    "verify",
    "verify --json",
    "verify --format github",
    "verify --format sarif",
    "run --json",
    "test --json",
    "fmt",
    "ast --json",
];

/// The ways to save `clean` that must change nothing.
fn forms(clean: &str) -> [String; 5] {
    [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n")),
    ]
}

#[track_caller]
fn assert_form_is_unseen(name: &str, clean: &str, lines: impl Iterator<Item = String>) {
    let project = Project::new();
    project
        .write("main.vera", LIBRARY.replace("module lib", "import lib").replace("greeting", "f"));
    let lines = Vec::from_iter(lines);
    let outputs = |text: &str| {
        project.write(name, text);
        lines.iter().map(|line| format!("$ {line}\n{}", project.run(line))).collect::<String>()
    };
    let expected = outputs(clean);
    for form in forms(clean) {
        similar_asserts::assert_eq!(outputs(&form), expected, "{:?}", form);
    }
}

#[test]
fn marks_and_line_endings_change_no_report_on_a_program() {
    let on_two_lines = REFUTED.replace(" != 7", "\n    != 7");
    for clean in [&on_two_lines, ILL_TYPED, "type A = ;\n-- é\ntype B = ;\n"] {
        let lines = ON_PROGRAMS.iter().map(|command| format!("{command} a.vera"));
        let more = ["run a.vera -- 7", "why a.vera same"].map(String::from);
        assert_form_is_unseen("a.vera", clean, lines.chain(more));
    }
}

#[test]
fn marks_and_line_endings_change_nothing_in_an_import_or_a_folder() {
    for clean in [LIBRARY, &LIBRARY.replace("\"你好\"", "\"你好\"; 1"), "module lib; type"] {
        let lines = ["verify --json main.vera", "check .", "run lib.vera"].map(String::from);
        assert_form_is_unseen("lib.vera", clean, lines.into_iter());
    }
}

#[test]
fn marks_and_line_endings_change_no_entailment() {
    for clean in [CLAIMS, "check emp |- nothing(x);\n", "-- é\ncheck emp |- emp emp;\n"] {
        let commands = ["check", "verify", "verify --json", "entail --proof", "entail --json"];
        assert_form_is_unseen("a.sl", clean, commands.iter().map(|it| format!("{it} a.sl")));
    }
    for clean in [SCRIPT, "(assert |é| x)\n", "; é\n(set-info :source |a\nb|)\n  (assert x)\n"] {
        let lines = ["entail --proof a.smt2", "entail --json a.smt2"].map(String::from);
        assert_form_is_unseen("a.smt2", clean, lines.into_iter());
    }
}

#[test]
fn the_concrete_tree_differs_only_in_its_byte_offsets() {
    let project = Project::new();
    let tree = |text: &str| {
        let run = project.run_with_stdin("parse -", text);
        assert_eq!(run.code, Some(0), "{run}");
        run.stdout.replace(char::is_numeric, "")
    };
    let clean = format!("-- é\n{PROVED}");
    assert_eq!(forms(&clean).map(|form| tree(&form)), [(); 5].map(|()| tree(&clean)));
}

#[test]
fn columns_count_code_points_in_every_language() {
    let project = Project::new();
    for (command, name, text, place) in [
        ("check", "a.vera", "\r\t{- 漢😀 -} oops", [2, 11]),
        ("check", "a.sl", "-- é\r\n\tcheck emp |- emp oops;", [2, 19]),
        ("entail", "a.smt2", "\u{feff}(set-info :a |漢😀|)\toops", [1, 20]),
    ] {
        project.write(name, text);
        let report = project.run(&format!("{command} --json {name}")).json();
        let at = &report["diagnostics"][0]["location"];
        assert_eq!([&at["line"], &at["column"]], [&json!(place[0]), &json!(place[1])], "{name}");
    }
}

#[test]
fn another_encoding_is_named_by_every_command() {
    let project = Project::new();
    project.write("main.vera", "import a;");
    let on_programs =
        ON_PROGRAMS.iter().chain(&["parse", "fmt --write"]).map(|it| format!("{it} a.vera"));
    let on_programs = on_programs.chain(["why a.vera next", "check main.vera"].map(String::from));
    let on_claims = ["check a.sl", "verify a.sl", "entail a.sl", "check ."].map(String::from);
    for (name, text, lines) in [
        ("a.sl", "check emp |- emp;\n", on_claims.to_vec()),
        ("a.smt2", SCRIPT, vec!["entail a.smt2".to_owned()]),
        ("a.vera", PROVED, on_programs.collect()),
    ] {
        let marked = format!("\u{feff}{text}");
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let saved: [(Vec<u8>, _); 5] = [
            (utf16(&marked, u16::to_le_bytes), "UTF-16"),
            (utf16(&marked, u16::to_be_bytes), "UTF-16"),
            (utf16(text, u16::to_le_bytes), "UTF-16"),
            (utf16(text, u16::to_be_bytes), "UTF-16"),
            (b"\r\r\ncaf\xe9".to_vec(), "line 3 is not valid UTF-8"),
        ];
        for (bytes, cause) in saved {
            project.write(name, &bytes);
            for line in &lines {
                let run = project.run(line);
                assert!(run.code == Some(1) && run.to_string().contains(cause), "{line}: {run}");
            }
            assert_eq!(std::fs::read(project.path(name)).unwrap(), bytes);
        }
    }
}

#[test]
fn a_nul_in_a_comment_or_a_string_is_text() {
    let project = Project::new();
    project.write("a.vera", LIBRARY.replace("你好", "a\0b").replace("Библиотека", "\0"));
    assert_eq!(project.run("run a.vera --fn greeting").parts(), (Some(0), "a\0b\n", ""));
}

#[test]
fn any_path_gives_the_same_answers() {
    let project = Project::new();
    let mut names = vec![&b"Mes donn\xc3\xa9es/a b"[..], b"x |- y"];
    // Elsewhere a name must be UTF-8.
    names.extend(cfg!(target_os = "linux").then_some(&b"caf\xe9"[..]));
    project.write("Mes données/.keep", "");
    for (command, extension, text, rest, answer) in [
        ("verify", ".vera", PROVED, "", "2 verified"),
        ("run", ".vera", PROVED, "-- 41", "42"),
        ("test", ".vera", PROVED, "", "VERIFIED"),
        ("why", ".vera", PROVED, "next", "Its proof reads"),
        ("fmt --write", ".vera", crate::UNTIDY, "", "Formatted"),
        ("entail", ".sl", "check emp |- emp;", "", "line 1: valid"),
        ("entail", ".smt2", SCRIPT, "", "unsat"),
    ] {
        for name in &names {
            let name = OsString::from_vec([name, extension.as_bytes()].concat());
            std::fs::write(project.0.path().join(&name), text).unwrap();
            let run =
                project.finish(project.command(command).arg(&name).args(rest.split_whitespace()));
            assert!(
                run.code == Some(0) && run.stdout.contains(answer),
                "{command} {name:?}: {run}"
            );
        }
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
fn a_program_on_stdin_has_no_command_to_reproduce_a_failure() {
    let project = Project::new();
    let has_command = |run: crate::Run| {
        run.json()["diagnostics"][0]["counterexample"].as_object().unwrap().contains_key("command")
    };
    assert!(has_command(project.run("verify --json refuted.vera")));
    assert!(!has_command(project.run_with_stdin("verify --json -", crate::REFUTED)));
}

#[test]
fn what_cannot_be_read_gets_a_plain_error() {
    let project = Project::new();
    let latin = b"\n-- caf\xe9";
    project.write("latin.vera", latin);
    let not_utf8 = "line 2 is not valid UTF-8; save the file as UTF-8, not as UTF-16 or Latin-1";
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
