//! Users' strings, names and paths stay text in every output.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{ILL_TYPED, Project};

/// Has a meaning to a shell, a terminal, SMT-LIB, DOT or GitHub.
const AWKWARD: &str = "a'\"|\\;$(b)`c` &lt;\n::error::\r\x1b[2J\u{9b}\u{202e}(exit)";

/// Fails on one string, which it spells as `literal`.
fn failing_on(literal: &str) -> String {
    format!(
        "public fn f(@String -> @Int) requires(true) ensures(@Int.result == 0 && \"{literal}\" != \"\")
         effects(pure) {{ if @String.0 == \"{literal}\" then {{ 1 }} else {{ 0 }} }}"
    )
}

/// With [`AWKWARD`] in its name, and as much of it raw as a string may hold.
fn awkward_project() -> (Project, String) {
    let (project, name) = (Project::new(), format!("{AWKWARD}.vera"));
    let escaped = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("\r", "\\r")];
    let literal = escaped.iter().fold(AWKWARD.to_owned(), |text, (raw, to)| text.replace(raw, to));
    project.write(&name, failing_on(&literal));
    (project, name)
}

#[track_caller]
fn assert_inert(text: &str) {
    assert!(!text.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{text:?}");
    assert!(!text.lines().any(|line| line.trim_start().starts_with("::error::")), "{text}");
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
fn no_command_lets_a_string_or_a_path_act() {
    let (project, name) = awkward_project();
    for (command, rest) in [
        ("verify --verbose --profile", &[][..]),
        ("verify --format github", &["."]),
        ("verify --format sarif", &[]),
        ("verify --strict --json", &[]),
        ("check --explain-slots", &["."]),
        ("run", &["--", AWKWARD]),
        ("test", &[]),
        ("why", &["f"]),
        ("why --format dot", &["f"]),
        ("why", &[AWKWARD]),
        ("fmt --check", &[]),
        ("fmt", &[]),
        ("parse", &[]),
        ("ast", &[]),
        ("cache stats --cache-dir", &[]),
    ] {
        let run = project.finish(project.command(command).arg(&name).args(rest));
        assert!(!run.stderr.contains("[E0"), "{command}: {run}");
        assert_inert(&run.to_string());
    }
}

#[test]
fn json_gives_back_the_exact_path_and_string() {
    let (project, name) = awkward_project();
    let contract = "requires(true) ensures(true) effects(pure)";
    project
        .write("echo.vera", format!("public fn f(@String -> @String) {contract} {{ @String.0 }}"));
    let report = project.finish(project.command("verify --json").arg(&name)).json();
    assert_eq!(report["diagnostics"][0]["location"]["file"], name);
    let echoed = project.finish(project.command("run --json echo.vera --").arg(AWKWARD)).json();
    assert_eq!(echoed["value"], AWKWARD);
}

#[test]
fn a_dump_holds_users_text_only_in_its_first_comment() {
    let (project, name) = awkward_project();
    project.finish(project.command("verify --dump-smt2 out").arg(name));
    let names = fs::read_dir(project.path("out")).unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(Vec::from_iter(names), ["0001-f-ensures.smt2"]);
    let script = project.read("out/0001-f-ensures.smt2");
    assert_inert(&script);
    let (comment, commands) = script.split_once('\n').unwrap();
    assert!(comment.starts_with("; ") && comment.contains("(exit)"), "{script}");
    assert!(!commands.contains(['|', ';', '\'']) && !commands.contains("exit"), "{script}");
}

#[test]
fn a_symbol_of_a_script_stays_text_in_a_countermodel() {
    let project = Project::new();
    let symbol = format!("|{}|", AWKWARD.replace(['|', '\\'], ""));
    project.write(
        "a.smt2",
        format!(
            "(declare-sort Ref 0) (declare-datatypes ((Node 0)) (((node (next Ref)))))
             (declare-heap (Ref Node)) (declare-const {symbol} Ref)
             (assert (pto {symbol} (node (as nil Ref)))) (check-sat)"
        ),
    );
    let text = project.run("entail --proof a.smt2").stdout;
    assert_inert(&text);
    assert_eq!(Vec::from_iter(text.lines().filter(|line| !line.starts_with("; "))), ["sat"]);

    let dot = project.run("entail --dot a.smt2").stdout;
    assert_inert(&dot);
    let label = dot.lines().find_map(|line| line.split_once("plaintext, label=\"")).unwrap().1;
    assert_eq!(label.replace("\\\\", "").replace("\\\"", "").matches('"').count(), 1, "{dot}");
    assert!(label.contains("&amp;lt;") && label.ends_with(" = 1\"];"), "{dot}");

    project.write("b.smt2", format!("(assert {symbol})"));
    let refusal = project.run("entail b.smt2").stderr;
    let description = refusal.split("\n\n").nth(2).unwrap();
    assert!(description.contains(r"&lt;\n::error::\n\u{1b}[2J"), "{refusal}");
    assert_inert(description);
}

#[test]
fn a_shell_repeats_the_counterexample_or_no_command_is_shown() {
    let project = Project::new();
    let program = failing_on(r#"it's \"$(touch made)\" | `x` \\ *"#);
    let folder = Path::new(env!("CARGO_BIN_EXE_vera")).parent().unwrap();
    let reproduces = |line: &str| {
        let mut shell = Command::new("/bin/sh");
        let run =
            project.finish(shell.args(["-c", line]).env("PATH", folder).current_dir(&project.0));
        assert!(run.stderr.contains("Postcondition violation"), "{line}: {run}");
    };
    for (name, is_shown) in
        [("it's $a;.vera", true), ("--json", true), ("-", true), ("a\tb\n.vera", false)]
    {
        project.write(name, &program);
        let verify = |line| project.finish(project.command(line).arg(format!("./{name}")));
        let report = verify("verify --json").json();
        reproduces(report["diagnostics"][0]["counterexample"]["command"].as_str().unwrap());
        let stderr = verify("verify").stderr;
        let shown = stderr.lines().skip_while(|line| !line.contains("Reproduce it")).nth(1);
        assert_eq!(shown.inspect(|line| reproduces(line)).is_some(), is_shown, "{stderr}");
    }
}
