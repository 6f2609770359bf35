//! `vera mcp`, spoken to line by line. `.ci/run` also drives it with the official Python client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::{PROVED, Project, REFUTED};

struct Session {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
    requests: u64,
}

impl Session {
    fn start(project: &Project, line: &str) -> Self {
        let mut server = project.command(line);
        let server =
            server.env("VERA_Z3_TIMEOUT_MS", "600000").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = server.spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut session = Self { server, replies, requests: 0 };
        let client = json!({ "name": "test", "version": "1" });
        let id = session.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        session.reply(id);
        session.send(json!({ "method": "notifications/initialized" }));
        session
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }));
        self.requests
    }

    fn reply(&mut self, id: u64) -> Value {
        let mut replies = self
            .replies
            .by_ref()
            .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == id).unwrap()
    }

    /// The tool's document, or the text of its error.
    fn call(&mut self, name: &str, arguments: Value) -> Result<Value, String> {
        let id = self.ask("tools/call", json!({ "name": name, "arguments": arguments }));
        let result = self.reply(id)["result"].take();
        let text = result["content"][0]["text"].as_str().unwrap();
        if result["isError"] == true {
            Err(text.to_owned())
        } else {
            Ok(serde_json::from_str(text).unwrap())
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

#[test]
fn each_call_sees_the_disk_as_it_is() {
    let project = Project::new();
    project.write("main.vera", "import proved;");
    let mut session = Session::start(&project, "mcp");
    let mut is_ok = |path| session.call("verify", json!({ "path": path })).unwrap()["ok"].take();
    assert_eq!(is_ok("main.vera"), true);
    project.write("proved.vera", REFUTED);
    assert_eq!((is_ok("main.vera"), is_ok("proved.vera")), (json!(false), json!(false)));
    project.write("proved.vera", PROVED);
    assert_eq!((is_ok("main.vera"), is_ok(".")), (json!(true), json!(false)));
}

#[test]
fn a_file_is_written_only_through_the_gate() {
    let project = Project::new();
    let mut session = Session::start(&project, "mcp");
    let mut edit = |tool, old, new| {
        session
            .call(tool, json!({ "path": "proved.vera", "edits": [{ "old": old, "new": new }] }))
            .unwrap()
    };
    assert_eq!(
        edit("apply_edit", "result >", "result >=")["broken_promises"][0]["kind"],
        "ensures"
    );
    assert_eq!(edit("apply_edit", "+ 1", "- 1")["errors"][0]["error_code"], "E500");
    assert_eq!(edit("try_edit", "result > @Int.0", "result - 0 > @Int.0")["passes_gate"], true);
    assert_eq!(project.read("proved.vera"), PROVED);
    assert_eq!(edit("apply_edit", "result > @Int.0", "result - 0 > @Int.0")["applied"], true);
    assert_eq!(project.read("proved.vera"), PROVED.replace("result >", "result - 0 >"));
}

#[test]
fn no_tool_works_outside_the_project_or_on_bad_arguments() {
    let project = Project::new();
    project.write("inner/a.vera", PROVED);
    std::os::unix::fs::symlink(project.path("proved.vera"), project.path("inner/link.vera"))
        .unwrap();
    let mut session = Session::start(&project, "mcp --root inner");
    for path in ["../proved.vera", "../new.vera", "link.vera", "notes.txt"] {
        assert!(session.call("apply_edit", json!({ "path": path, "text": "" })).is_err(), "{path}");
    }
    assert!(!project.path("new.vera").exists() && project.read("proved.vera") == PROVED);
    for arguments in [json!({}), json!({ "path": 1 }), json!({ "path": "a.vera", "force": true })] {
        assert!(session.call("verify", arguments).unwrap_err().starts_with("bad arguments"));
    }
    assert_eq!(session.call("check", json!({ "path": "a.vera" })).unwrap()["ok"], true);
}

#[test]
fn a_cancelled_proof_gives_way_to_the_next_call() {
    let project = Project::new();
    project.write(
        "hard.vera",
        "public fn f(@Int, @Int, @Int -> @Bool) requires(@Int.0 > 0 && @Int.1 > 0 && @Int.2 > 0)
           ensures(@Bool.result) effects(pure)
         { @Int.0 * @Int.0 * @Int.0 + @Int.1 * @Int.1 * @Int.1 != @Int.2 * @Int.2 * @Int.2 }",
    );
    let mut session = Session::start(&project, "mcp");
    let id = session
        .ask("tools/call", json!({ "name": "verify", "arguments": { "path": "hard.vera" } }));
    std::thread::sleep(std::time::Duration::from_millis(300));
    session.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    assert_eq!(session.call("verify", json!({ "path": "proved.vera" })).unwrap()["ok"], true);
}
