//! Projects whose modules live in folders, and what the editor and the gate make of imports.

use std::fs;

use serde_json::{Value, json};

use crate::client::Client;
use crate::{codes, function, range};

fn write(client: &Client, name: &str, text: &str) {
    let path = client.folder().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn tax() -> String {
    format!("import util.num;\n{}", function("tax", "true", "num(0)"))
}

fn remove_the_workspace_folder(client: &mut Client) {
    let event = json!({ "added": [], "removed": [{ "uri": client.uri(""), "name": "" }] });
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
}

/// The answer to an edit that the gate refuses.
fn refused(client: &mut Client, name: &str, text: &str) -> Value {
    let params = json!({ "uri": client.uri(name), "text": text });
    let id = client.ask("vera/proposeEdit", params);
    let mut answer = client.wait(|it| it["id"] == id || it["method"] == "workspace/applyEdit");
    assert_eq!(answer["result"]["applied"], false, "{answer}");
    answer["result"].take()
}

#[test]
fn the_workspace_folder_is_the_root() {
    let mut client = Client::start("utf-16");
    write(&client, "util/num.vera", &function("num", "true", "1"));
    client.open("billing/tax.vera", &tax());
    assert_eq!(codes(&client.diagnostics("billing/tax.vera", 1)), ["tier"]);
    remove_the_workspace_folder(&mut client);
    assert_eq!(codes(&client.diagnostics("billing/tax.vera", 1))[0], "E012");
}

#[test]
fn a_file_with_a_false_import_does_not_look_proved_until_that_is_mended() {
    let mut client = Client::start("utf-16");
    let num =
        |body| function("num", "true", body).replace("ensures(true)", "ensures(@Int.result > 0)");
    write(&client, "util/num.vera", &num("0"));
    client.open("billing/tax.vera", &tax());
    let diagnostics = client.diagnostics("billing/tax.vera", 1);
    assert_eq!(codes(&diagnostics), ["E500"]);
    assert_eq!(diagnostics[0]["range"], range(0, 0, 16));

    client.open("util/num.vera", &num("1"));
    assert_eq!(codes(&client.diagnostics("billing/tax.vera", 1)), ["tier"]);
}

#[test]
fn the_gate_sees_callers_in_other_folders() {
    for has_module_lines in [false, true] {
        let mut client = Client::start("utf-16");
        let line =
            |path| if has_module_lines { format!("module {path};\n") } else { String::new() };
        if has_module_lines {
            remove_the_workspace_folder(&mut client);
        }
        write(&client, "billing/tax.vera", &(line("billing.tax") + &tax()));
        let num = |requires| line("util.num") + &function("num", requires, "1");
        client.open("util/num.vera", &num("true"));
        let answer = refused(&mut client, "util/num.vera", &num("@Int.0 > 5"));
        assert_eq!(answer["diagnostics"], 1);
        let broken = &answer["proof_delta"]["newly_undischarged"][0];
        assert_eq!(broken["uri"], client.uri("billing/tax.vera"));
    }
}

#[test]
fn the_gate_and_references_see_ignored_folders() {
    let mut client = Client::start("utf-16");
    write(&client, ".gitignore", "out\ntarget\n");
    write(&client, "target/CACHEDIR.TAG", "");
    for name in ["out/tax.vera", "target/tax.vera", ".old/tax.vera"] {
        write(&client, name, &tax());
    }
    client.open("util/num.vera", &function("num", "true", "1"));
    let callers = [client.uri("out/tax.vera"), client.uri("target/tax.vera")];
    let uris = |list: &Value| {
        Value::from_iter(list.as_array().unwrap().iter().map(|item| item["uri"].clone()))
    };

    let answer = refused(&mut client, "util/num.vera", &function("num", "@Int.0 > 5", "1"));
    assert_eq!(uris(&answer["proof_delta"]["newly_undischarged"]), json!(callers));

    let params = json!({
        "textDocument": { "uri": client.uri("util/num.vera") },
        "position": { "line": 0, "character": 11 },
        "context": { "includeDeclaration": false },
    });
    let id = client.ask("textDocument/references", params);
    assert_eq!(uris(&client.wait(|it| it["id"] == id)["result"]), json!(callers));
}

#[test]
fn the_gate_names_a_new_assumption_and_force_overrides_it() {
    let mut client = Client::start("utf-16");
    client.open("a.vera", &function("f", "true", "1"));
    let text = function("f", "true", "assume(@Int.0 > 0); 1");
    let uri = client.uri("a.vera");
    let expected =
        json!({ "uri": uri, "fn": "f", "expr": "assume(@Int.0 > 0)", "line": 6, "column": 3 });
    assert_eq!(refused(&mut client, "a.vera", &text)["new_assumptions"], json!([expected]));

    client.ask("vera/proposeEdit", json!({ "uri": uri, "text": text, "force": true }));
    client.wait(|message| message["method"] == "workspace/applyEdit");
}

#[test]
fn without_a_workspace_the_gate_sees_the_callers_beside_a_file() {
    let mut client = Client::start("utf-16");
    remove_the_workspace_folder(&mut client);
    write(&client, "user.vera", &format!("import lib;\n{}", function("user", "true", "f(0)")));
    client.open("lib.vera", &function("f", "true", "1"));
    let answer = refused(&mut client, "lib.vera", &function("f", "@Int.0 > 5", "1"));
    assert_eq!(
        answer["proof_delta"]["newly_undischarged"][0]["uri"],
        json!(client.uri("user.vera"))
    );
}
