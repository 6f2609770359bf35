//! The editor features, with positions in the client's encoding.

use std::fs;

use serde_json::{Value, json};

use crate::client::Client;
use crate::{function, importer, library, range};

#[test]
fn the_server_announces_each_feature() {
    let (_client, server) = Client::start_with("utf-16", json!({}));
    let keys = server.as_object().unwrap().keys();
    let mut announced: Vec<&str> = keys.filter_map(|key| key.strip_suffix("Provider")).collect();
    announced.sort_unstable();
    let expected = [
        "completion",
        "definition",
        "documentFormatting",
        "documentHighlight",
        "documentSymbol",
        "hover",
        "inlayHint",
        "references",
        "rename",
        "semanticTokens",
        "signatureHelp",
        "workspaceSymbol",
    ];
    assert_eq!(announced, expected);
}

/// The result of a request about a place in `main.vera`, or else its error.
fn ask(
    client: &mut Client,
    method: &str,
    (line, character): (u32, u32),
    mut params: Value,
) -> Value {
    params["textDocument"] = json!({ "uri": client.uri("main.vera") });
    params["position"] = json!({ "line": line, "character": character });
    let mut response = client.request(&format!("textDocument/{method}"), params);
    response.get_mut("result").map(Value::take).unwrap_or(response)
}

#[test]
fn positions_follow_the_encoding() {
    for (encoding, width) in [("utf-8", 4), ("utf-16", 2), ("utf-32", 1)] {
        let mut client = Client::start(encoding);
        client.open("main.vera", &function("f", "true", "\"😀\"; max(@Int.0, ?)"));
        let slot = 10 + width;
        let hover = ask(&mut client, "hover", (5, slot), json!({}));
        assert_eq!(hover["range"], range(5, slot, slot + 6));
        assert_eq!(hover["contents"]["value"], "```vera\nInt\n```\n\nparam 1");
        assert_eq!(ask(&mut client, "definition", (5, slot), json!({}))["range"], range(0, 13, 16));

        let items = &ask(&mut client, "completion", (5, slot + 9), json!({}))["items"];
        let edit = json!({ "range": range(5, slot + 8, slot + 9), "newText": "@Int.0" });
        assert_eq!((&items[0]["textEdit"], &items[1]), (&edit, &Value::Null));
        assert_eq!(
            ask(&mut client, "signatureHelp", (5, slot + 8), json!({}))["activeParameter"],
            1
        );

        let hints = ask(&mut client, "inlayHint", (0, 0), json!({ "range": range(5, 0, 99) }));
        assert_eq!(hints[0]["position"], json!({ "line": 5, "character": slot + 6 }));
        let tokens = ask(&mut client, "semanticTokens/full", (0, 0), json!({}));
        let string = [json!(2), json!(2), json!(2 + width)];
        assert!(tokens["data"].as_array().unwrap().chunks(5).any(|token| token[..3] == string));
    }
}

#[test]
fn a_rename_reaches_closed_files_and_is_guarded_by_versions() {
    let mut client = Client::start("utf-16");
    fs::write(client.folder().join("lib.vera"), library("true", "1")).unwrap();
    client.open("main.vera", &importer());
    let change = |name: &str, version: Value, range: Value| {
        let document = json!({ "uri": client.uri(name), "version": version });
        json!({ "textDocument": document, "edits": [{ "range": range, "newText": "twig" }] })
    };
    let expected = json!([
        change("lib.vera", Value::Null, range(2, 10, 14)),
        change("main.vera", 1.into(), range(8, 2, 6))
    ]);
    let edit = ask(&mut client, "rename", (8, 3), json!({ "newName": "twig" }));
    assert_eq!(edit["documentChanges"], expected);
    assert_eq!(
        ask(&mut client, "rename", (8, 3), json!({ "newName": "abs" }))["error"]["code"],
        -32803
    );
    let symbols = client.request("workspace/symbol", json!({ "query": "lf" }));
    assert_eq!(symbols["result"][0]["location"]["uri"], client.uri("lib.vera"));
}

#[test]
fn hover_and_quick_fixes_know_the_verdicts() {
    let mut client = Client::start("utf-16");
    client.open("lib.vera", &library("@Int.0 > 0", "1"));
    client.open("main.vera", &importer().replace("leaf(0)", "leaf(@Int.0)"));
    client.diagnostics("lib.vera", 1);
    let diagnostics = client.diagnostics("main.vera", 1);

    let hover = ask(&mut client, "hover", (8, 3), json!({}))["contents"]["value"].to_string();
    assert!(hover.contains("is violated") && hover.contains("Tier 1"), "{hover}");

    let mut actions = |only: Value| {
        let context = json!({ "diagnostics": diagnostics, "only": only });
        ask(
            &mut client,
            "codeAction",
            (8, 3),
            json!({ "range": range(8, 3, 3), "context": context }),
        )
    };
    let action = actions(Value::Null)[0].take();
    assert_eq!(action["diagnostics"][0]["code"], "E501");
    let edits = json!([{ "range": range(4, 11, 15), "newText": "@Int.0 > 0" }]);
    assert_eq!(action["edit"]["documentChanges"][0]["edits"], edits);
    assert_eq!(actions(json!(["refactor"])), json!([]));
}
