//! What code actions a client is sent, and which files they reach.

use std::fs;

use serde_json::{Value, json};

use crate::client::Client;
use crate::{function, importer, library, range};

/// The actions for a library that prints without the effect.
fn actions(client: &mut Client) -> Value {
    client.open("lib.vera", &library("true", "IO.print(\"a\"); 1"));
    let document = json!({ "uri": client.uri("lib.vera") });
    let whole = json!({ "start": range(0, 0, 0)["start"], "end": range(9, 0, 0)["end"] });
    let context = json!({ "diagnostics": [] });
    let params = json!({ "textDocument": document, "range": whole, "context": context });
    client.request("textDocument/codeAction", params)["result"].take()
}

#[test]
fn only_the_literals_and_kinds_that_the_client_announced_are_sent() {
    let with_kinds = |kinds: Value| {
        let literals = json!({ "codeActionKind": { "valueSet": kinds } });
        Client::start_with("utf-16", json!({ "codeActionLiteralSupport": literals }))
    };
    let (mut client, server) = with_kinds(json!(["quickfix"]));
    assert_eq!(server["codeActionProvider"], json!({ "codeActionKinds": ["quickfix"] }));
    assert_eq!(actions(&mut client)[0]["kind"], "quickfix");

    let (mut client, server) = with_kinds(json!(["refactor"]));
    assert_eq!(server["codeActionProvider"], json!({ "codeActionKinds": ["refactor"] }));
    let action = actions(&mut client)[0].take();
    assert!(action["edit"].is_object() && action.get("kind").is_none(), "{action}");

    let (mut client, server) = Client::start_with("utf-16", json!({}));
    assert_eq!(server.get("codeActionProvider"), None);
    assert_eq!(actions(&mut client), json!([]));
}

#[test]
fn an_effect_reaches_an_ignored_file_only_if_the_workspace_imports_it() {
    let mut client = Client::start("utf-16");
    let folder = client.folder().to_owned();
    fs::create_dir(folder.join("out")).unwrap();
    fs::write(folder.join(".gitignore"), "out/\n").unwrap();
    fs::write(folder.join("out/stale.vera"), importer()).unwrap();
    fs::write(folder.join("out/used.vera"), importer()).unwrap();
    let main = format!("import out.used;\n{}", function("main", "true", "client(0)"));
    fs::write(folder.join("main.vera"), main).unwrap();

    let changes = actions(&mut client)[0]["edit"]["documentChanges"].take();
    let uris = changes.as_array().unwrap().iter().map(|it| it["textDocument"]["uri"].as_str());
    let mut uris: Vec<_> = uris.flatten().collect();
    uris.sort_unstable();
    assert_eq!(uris, ["lib.vera", "main.vera", "out/used.vera"].map(|name| client.uri(name)));
}

#[test]
fn a_client_that_knows_refactorings_is_offered_those_of_a_parameter() {
    let literals = json!({ "codeActionKind": { "valueSet": ["quickfix", "refactor.rewrite"] } });
    let (mut client, _) =
        Client::start_with("utf-16", json!({ "codeActionLiteralSupport": literals }));
    client.open("main.vera", &function("f", "true", "1"));
    let document = json!({ "uri": client.uri("main.vera") });
    let params = json!({ "textDocument": document, "range": range(0, 14, 14), "context": { "diagnostics": [] } });
    let actions = client.request("textDocument/codeAction", params)["result"].take();
    let removal =
        actions.as_array().unwrap().iter().find(|it| it["title"] == "Remove this parameter");
    assert_eq!(removal.unwrap()["kind"], "refactor.rewrite");
}
