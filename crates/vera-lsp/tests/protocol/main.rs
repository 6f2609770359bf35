//! The server as a client sees it.

mod client;
mod code_actions;
mod features;
mod files;
mod projects;
mod surrogates;

use std::fs;

use serde_json::{Value, json};

use crate::client::Client;

fn function(name: &str, requires: &str, body: &str) -> String {
    format!(
        "public fn {name}(@Int -> @Int)\n  requires({requires})\n  ensures(true)\n  effects(pure)\n{{\n  {body}\n}}\n"
    )
}

fn library(requires: &str, body: &str) -> String {
    format!("module lib;\n\n{}", function("leaf", requires, body))
}

fn importer() -> String {
    format!("-- The client.\nimport lib;\n\n{}", function("client", "true", "leaf(0)"))
}

fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn each_malformed_message_gets_its_error_and_the_session_goes_on() {
    let mut client = Client::connect();
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
    for (body, id, code) in [
        ("{", Value::Null, -32700),
        (&"[".repeat(100_000), Value::Null, -32700),
        ("[]", Value::Null, -32600),
        (r#"{"id": [], "method": "shutdown"}"#, Value::Null, -32600),
        (r#"{"id": "a", "method": 1}"#, "a".into(), -32600),
        (r#"{"id": 99999999999}"#, 99_999_999_999_u64.into(), -32600),
    ] {
        client.send_body(body);
        assert_eq!(client.response(&id)["error"]["code"], code, "{body:.40}");
    }
    assert!(client.request("initialize", json!({ "capabilities": 7 }))["result"].is_object());
    assert_eq!(client.request("initialize", json!({}))["error"]["code"], -32600);
    assert_eq!(client.request("textDocument/formatting", json!([1]))["error"]["code"], -32602);
    assert_eq!(client.request("vera/addEffect", Value::Null)["error"]["code"], -32602);
    client.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    client.wait(|message| message["method"] == "window/logMessage");
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.request("textDocument/formatting", json!({}))["error"]["code"], -32600);
    client.hang_up("").unwrap();
}

#[test]
fn a_broken_header_ends_the_session_with_its_cause() {
    for (header, cause) in
        [("hello\r\n", "colon"), ("Content-Length: 99999999999\r\n\r\n", "larger")]
    {
        assert!(Client::connect().hang_up(header).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn incremental_changes_and_ranges_count_in_the_agreed_encoding() {
    for (encoding, width) in [("utf-8", 4), ("utf-16", 2), ("utf-32", 1)] {
        let mut client = Client::start(encoding);
        client.open(
            "a.vera",
            &function("f", "true", "let @String = \"😀\"; @Int.0").replace('\n', "\r\n"),
        );
        assert_eq!(codes(&client.diagnostics("a.vera", 1)), ["tier"]);
        let slot = 20 + width;
        let changes = json!([
            { "range": range(0, 0, 0), "text": "\r\n" },
            { "range": range(6, slot + 5, 999), "text": "7" },
        ]);
        client.change("a.vera", 2, changes);
        assert_eq!(
            client.diagnostics("a.vera", 2)[0]["range"],
            range(6, slot, slot + 6),
            "{encoding}"
        );
    }
}

#[test]
fn a_change_on_disk_is_noticed_unprompted() {
    let mut client = Client::start("utf-16");
    client.open("main.vera", &importer());
    assert_eq!(codes(&client.diagnostics("main.vera", 1))[0], "E012");
    for (requires, code) in [("@Int.0 > 0", "E501"), ("@Int.0 < 9", "tier")] {
        let staging = client.folder().join("staging");
        fs::write(&staging, library(requires, "1")).unwrap();
        fs::rename(staging, client.folder().join("lib.vera")).unwrap();
        assert_eq!(codes(&client.diagnostics("main.vera", 1)), [code]);
    }
}

#[test]
fn an_imported_file_s_error_is_shown_on_the_import() {
    let mut client = Client::start("utf-16");
    fs::write(client.folder().join("lib.vera"), library("true", "@Int.7")).unwrap();
    client.open("main.vera", &importer());
    let error = &client.diagnostics("main.vera", 1)[0];
    assert_eq!(error["range"], range(1, 0, 11));
    assert_eq!(
        error["relatedInformation"][0]["location"],
        json!({ "uri": client.uri("lib.vera"), "range": range(7, 2, 8) })
    );
}

#[test]
fn the_gate_and_an_added_effect_reach_a_closed_file() {
    let mut client = Client::start("utf-16");
    fs::write(client.folder().join("main.vera"), importer()).unwrap();
    client.open("lib.vera", &library("true", "1"));
    let (uri, main) = (client.uri("lib.vera"), client.uri("main.vera"));

    let params = json!({ "uri": uri, "fn": "leaf", "kind": "requires", "expr": "@Int.0 > 0" });
    let refusal = &client.request("vera/strengthenContract", params)["result"];
    assert_eq!((&refusal["applied"], &refusal["client"]), (&json!(false), &Value::Null));
    assert_eq!(refusal["proof_delta"]["newly_undischarged"][0]["uri"], main);

    let id = client.ask("vera/addEffect", json!({ "uri": uri, "fn": "leaf", "effect": "IO" }));
    let request = client.wait(|message| message["method"] == "workspace/applyEdit");
    let change = &request["params"]["edit"]["documentChanges"][1];
    assert_eq!(change["textDocument"], json!({ "uri": main, "version": null }));
    assert_eq!(change["edits"][0]["newText"], "  effects(<IO>)\n");
    client.send_body(&json!({ "id": request["id"], "result": { "applied": true } }).to_string());
    assert_eq!(client.response(&id)["result"]["rewritten"], json!(["leaf", "main::client"]));
}

#[test]
fn a_proposal_that_waits_for_the_client_can_be_cancelled() {
    for by_shutdown in [false, true] {
        let mut client = Client::start("utf-16");
        client.open("a.vera", "");
        let id =
            client.ask("vera/proposeEdit", json!({ "uri": client.uri("a.vera"), "text": "\n" }));
        client.wait(|message| message["method"] == "workspace/applyEdit");
        match by_shutdown {
            true => _ = client.request("shutdown", Value::Null),
            false => client.notify("$/cancelRequest", json!({ "id": id })),
        }
        assert_eq!(client.response(&id)["error"]["code"], -32800);
    }
}

#[test]
fn formatting_replaces_only_the_lines_that_differ() {
    let mut client = Client::start("utf-16");
    let options = json!({ "tabSize": 2, "insertSpaces": true });
    let params = json!({ "textDocument": { "uri": client.uri("a.vera") }, "options": options });
    client.open("a.vera", &function("f", "true", "1+2"));
    let edits = &client.request("textDocument/formatting", params.clone())["result"];
    assert_eq!(
        (&edits[0]["range"]["start"]["line"], &edits[0]["newText"]),
        (&json!(5), &json!("  1 + 2\n"))
    );
    client.change("a.vera", 2, json!([{ "text": function("f", "true", "1 +") }]));
    assert_eq!(client.request("textDocument/formatting", params).get("result"), Some(&Value::Null));
}

#[test]
fn an_invalid_entailment_is_an_error_until_it_is_mended() {
    let errors = |diagnostics: Vec<Value>| -> Vec<Value> {
        let errors = diagnostics.iter().filter(|found| found["severity"] == 1);
        errors.map(|found| found["range"]["start"]["line"].clone()).collect()
    };
    let mut client = Client::start("utf-16");
    client.open("a.sl", "check emp |- emp;\ncheck list(x) |- ls(x, y);");
    assert_eq!(errors(client.diagnostics("a.sl", 1)), [1]);
    client.change("a.sl", 2, json!([{ "text": "check list(x) |- ls(x, nil);" }]));
    assert!(errors(client.diagnostics("a.sl", 2)).is_empty());
}
