//! Output that nobody reads, or that cannot be written.

use std::fs::File;
use std::io::{self, PipeWriter, Write};
use std::process::Stdio;

use super::Running;
use crate::{Project, TIDY, UNTIDY};

const LINES: &[&str] = &[
    "check ill_typed.vera",
    "verify .",
    "verify proved.vera",
    "verify --json refuted.vera",
    "verify --format github refuted.vera",
    "verify --format sarif proved.vera",
    "run proved.vera -- 1",
    "run refuted.vera -- 7",
    "test proved.vera",
    "why proved.vera next",
    "entail emp|-emp",
    "fmt proved.vera",
    "parse proved.vera",
    "ast --json proved.vera",
    "cache stats",
    "builtins",
    "effects",
    "errors --json",
    "version",
    "--help",
    "nonsense",
];

const CHATTY: &str = "
public fn main(-> @Unit) requires(true) ensures(true) effects(<IO, Diverge>)
{ IO.print(string_repeat(\"y\\n\", 500)); main() }
public fn slow(-> @Unit) requires(true) ensures(true) effects(<IO, Diverge>)
{ IO.print(\"y\"); IO.sleep(1); slow() }
public fn brief(-> @Unit) requires(true) ensures(true) effects(<IO>)
{ chat(40); IO.write_file(\"made\", \"text\"); IO.print(\"y\"); IO.exit(3) }
private fn chat(@Nat -> @Unit) requires(true) ensures(true) decreases(@Nat.0) effects(<IO>)
{ if @Nat.0 == 0 then { () } else { IO.print(\"y\"); IO.sleep(0); chat(@Nat.0 - 1) } }
";

fn closed_pipe() -> PipeWriter {
    let (_, mut writer) = io::pipe().unwrap();
    // A process that another test is starting may hold the other end for a moment.
    while writer.write(b".").is_ok() {}
    writer
}

fn full_device() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_other_stream() {
    let project = Project::new();
    for line in LINES {
        let usual = project.run(line);
        let run = project.finish(project.command(line).stdout(closed_pipe()));
        assert_eq!(run.parts(), (usual.code, "", &*usual.stderr), "{line}");
        let run = project.finish(project.command(line).stderr(closed_pipe()));
        assert_eq!(run.parts(), (usual.code, &*usual.stdout, ""), "{line}");
    }
}

#[test]
fn a_report_that_cannot_be_written_is_a_failure() {
    let project = Project::new();
    for line in LINES.iter().filter(|line| !project.run(line).stdout.is_empty()) {
        let run = project.finish(project.command(line).stdout(full_device()));
        let message = "Error: cannot write the output: No space left on device";
        assert!(run.code == Some(1) && run.stderr.contains(message), "{line}: {run}");
    }
}

#[test]
fn fmt_writes_every_file_though_nobody_reads_its_report() {
    let project = Project::new();
    ["src/a.vera", "src/b.vera"].iter().for_each(|name| project.write(name, UNTIDY));
    assert_eq!(
        project.finish(project.command("fmt --write src").stdout(closed_pipe())).code,
        Some(0)
    );
    assert_eq!([project.read("src/a.vera"), project.read("src/b.vera")], [TIDY; 2]);
}

#[test]
fn a_program_that_prints_for_ever_is_stopped_and_a_brief_one_is_not() {
    let project = Project::new();
    project.write("a.vera", CHATTY);
    let run = |function: &str, stdout: Stdio| {
        let mut command = project.command(&format!("run a.vera --fn {function}"));
        Running::with_streams(command.stdout(stdout).stderr(Stdio::piped())).finish(&project)
    };
    for (function, stdout, cause) in [
        ("main", closed_pipe().into(), "nothing reads it"),
        ("slow", closed_pipe().into(), "nothing reads it"),
        ("main", full_device().into(), "No space left"),
    ] {
        let run = run(function, stdout);
        assert!(
            run.code == Some(1) && run.stderr.contains(&format!("was stopped: {cause}")),
            "{run}"
        );
    }
    assert_eq!(run("brief", closed_pipe().into()).parts(), (Some(3), "", ""));
    assert_eq!(project.read("made"), "text");
}

#[test]
fn a_watch_ends_when_nobody_reads_it() {
    let project = Project::new();
    let mut command = project.command("verify --watch --json refuted.vera");
    let running = Running::with_streams(command.stdout(closed_pipe()).stderr(Stdio::piped()));
    assert_eq!(running.finish(&project).parts(), (Some(1), "", ""));
}

#[test]
fn the_language_server_ends_when_its_client_stops_reading() {
    let project = Project::new();
    let mut command = project.command("lsp");
    let mut running = Running::with_streams(
        command.stdin(Stdio::piped()).stdout(closed_pipe()).stderr(Stdio::piped()),
    );
    let mut stdin = running.child().stdin.take().unwrap();
    let body = r#"{"id": 1, "method": "initialize", "params": {}}"#;
    write!(stdin, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    assert_eq!(running.finish(&project).parts(), (Some(0), "", ""));
}
