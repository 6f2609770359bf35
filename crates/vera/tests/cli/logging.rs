//! `VERA_LOG` adds lines to stderr, and changes nothing else.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use serde_json::json;

use crate::{PROVED, Project, Run};

fn logged(project: &Project, filter: &str, line: &str) -> Run {
    project.finish(project.command(line).env("VERA_LOG", filter))
}

fn has_span(log: &str, span: &str) -> bool {
    log.lines().any(|line| line.contains(span) && line.contains("close time.busy="))
}

#[test]
fn each_command_has_a_span_and_keeps_its_output() {
    let project = Project::new();
    let lines = ["verify --json refuted.vera", "run proved.vera --json -- 1", "fmt proved.vera"];
    for line in lines {
        let (plain, run) = (project.run(line), logged(&project, "debug", line));
        assert_eq!(plain.stderr, "");
        assert_eq!((run.code, &run.stdout), (plain.code, &plain.stdout));
        let name = line.split(' ').next().unwrap();
        assert!(has_span(&run.stderr, &format!("command{{name={name}}}")), "{run}");
    }
}

#[test]
fn the_filter_chooses_crates_and_levels() {
    let project = Project::new();
    let log = |filter| logged(&project, filter, "verify proved.vera --cache off").stderr;
    let all = log("debug");
    assert!(has_span(&all, "vera_verify") && has_span(&all, "vera_types"), "{all}");
    assert!(!all.contains("salsa"), "{all}");

    let verifier = log("vera_verify=debug");
    assert!(has_span(&verifier, "vera_verify") && !verifier.contains("vera_types"), "{verifier}");
    let others = log("debug, vera_verify=off");
    assert!(has_span(&others, "vera_types") && !others.contains("vera_verify"), "{others}");
    assert_eq!([log(""), log("off"), log("error")], ["", "", ""]);
}

#[test]
fn a_malformed_filter_is_named_and_the_command_goes_on() {
    let run = logged(&Project::new(), "vera=loud", "check proved.vera");
    let warning = "Warning: VERA_LOG is ignored: `vera=loud` is not a filter such as `debug` or \
                   `vera_verify=debug`\n";
    assert_eq!(run.parts(), (Some(0), "OK: proved.vera\n", warning));
}

#[test]
fn a_file_name_cannot_steer_the_terminal_or_start_a_line() {
    let project = Project::new();
    project.write("p/a\u{1b}[2J\u{202e}\nforged.vera", PROVED);
    let run = logged(&project, "debug", "check p");
    assert!(has_span(&run.stderr, r"\u{202e}\u{a}forged.vera"), "{run}");
    assert!(!run.stderr.contains(['\u{1b}', '\u{202e}']), "{run}");
}

#[test]
fn a_closed_stderr_loses_only_the_log() {
    let project = Project::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command("verify proved.vera");
    let run = project.finish(command.env("VERA_LOG", "debug").stderr(writer));
    assert_eq!(run.parts(), project.run("verify proved.vera").parts());
}

#[test]
fn each_request_to_the_server_has_a_span() {
    let project = Project::new();
    let uri = format!("file://{}", project.path("proved.vera").display());
    let document = json!({"uri": uri, "version": 1, "text": PROVED});
    let messages = [
        json!({"id": 1, "method": "initialize", "params": {}}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
        json!({"id": 2, "method": "textDocument/documentSymbol", "params": {"textDocument": document}}),
        json!({"id": 3, "method": "vera/speculativeEdit", "params": document}),
    ];
    let mut command = project.command("lsp");
    command.env("VERA_LOG", "vera_lsp=debug");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut server = command.spawn().unwrap();
    for body in messages.map(|message| message.to_string()) {
        let input = server.stdin.as_mut().unwrap();
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    // The server would cancel what is unanswered when its input ends.
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let mut answers = 0;
    while answers < 3 {
        let mut header = String::new();
        output.read_line(&mut header).unwrap();
        let length: usize =
            header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
        let mut body = vec![0; "\r\n".len() + length];
        output.read_exact(&mut body).unwrap();
        let message: serde_json::Value = serde_json::from_slice(&body).unwrap();
        answers += usize::from(message.get("result").is_some());
    }
    let log = project.outcome(server.wait_with_output().unwrap()).stderr;
    let spans = [
        "request{method=initialize id=1}",
        "notification{method=textDocument/didOpen}",
        "request{method=textDocument/documentSymbol id=2}",
        "request{method=vera/speculativeEdit id=3}",
    ];
    for span in spans {
        assert!(has_span(&log, span), "{span} is not in {log}");
    }
}
