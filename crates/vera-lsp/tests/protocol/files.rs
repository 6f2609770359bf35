//! Files as people save them, open or closed.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::client::Client;
use crate::{codes, function, importer, library, range};

#[test]
fn marks_and_line_endings_move_no_diagnostic() {
    let mut client = Client::start("utf-16");
    let program = function("f", "true", "\"漢😀\";\t@Int.7");
    let claims = "-- é\n\tcheck emp |- oops(x);\n";
    for (extension, clean) in [("vera", &*program), ("sl", claims)] {
        let forms = [
            clean.to_owned(),
            format!("\u{feff}{clean}"),
            clean.replace('\n', "\r\n"),
            clean.trim_end().replace('\n', "\r"),
        ];
        let found = Vec::from_iter(forms.iter().enumerate().map(|(number, text)| {
            let name = format!("d%C3%A9j%C3%A0%20vu/{number}.{extension}");
            client.open(&name, text);
            client.diagnostics(&name, 1)
        }));
        assert!(!found[0].is_empty() && found.iter().all(|it| *it == found[0]), "{found:#?}");
        if extension == "vera" {
            assert_eq!(found[0][0]["range"], range(5, 9, 15));
        }
    }
}

#[test]
fn the_mark_of_a_closed_file_takes_no_column() {
    let mut client = Client::start("utf-16");
    let one_line = function("client", "true", "leaf(0)").replace('\n', "");
    let text = format!("import lib(leaf); {one_line}");
    fs::write(client.folder().join("main.vera"), format!("\u{feff}{text}")).unwrap();
    client.open("lib.vera", &library("true", "1"));
    let (uri, position) = (client.uri("lib.vera"), json!({ "line": 2, "character": 10 }));

    let params = json!({ "textDocument": { "uri": uri }, "position": position, "newName": "twig" });
    let renamed = client.request("textDocument/rename", params);
    assert_eq!(renamed["result"]["documentChanges"][1]["edits"][0]["range"], range(0, 11, 15));

    client.ask("vera/addEffect", json!({ "uri": uri, "fn": "leaf", "effect": "IO" }));
    let request = client.wait(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(
        request["params"]["edit"]["documentChanges"][1]["edits"][0],
        json!({ "range": range(0, 0, text.len() as u32), "newText": text.replace("pure", "<IO>") })
    );
}

#[test]
fn an_import_in_another_encoding_names_it() {
    for mark in ["", "\u{feff}"] {
        let mut client = Client::start("utf-16");
        let text = format!("{mark}{}", library("true", "1"));
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        fs::write(client.folder().join("lib.vera"), bytes).unwrap();
        client.open("main.vera", &importer());
        let error = &client.diagnostics("main.vera", 1)[0];
        assert!(error["message"].as_str().unwrap().contains("UTF-16"), "{error}");
    }
}

#[test]
fn a_request_about_a_closed_file_that_cannot_be_read_says_why() {
    let mut client = Client::start("utf-16");
    fs::write(client.folder().join("a.vera"), b"-- caf\xe9").unwrap();
    let params = json!({ "textDocument": { "uri": client.uri("a.vera") } });
    let error = &client.request("textDocument/documentSymbol", params)["error"];
    assert!(error["message"].as_str().unwrap().contains("Latin-1"), "{error}");
}

#[test]
fn a_folder_is_the_same_through_a_link_and_broken_links_do_no_harm() {
    let mut client = Client::start("utf-16");
    fs::create_dir(client.folder().join("real")).unwrap();
    for (target, link) in
        [("real", "alias"), ("..", "real/up"), ("gone", "a.vera"), ("b.vera", "b.vera")]
    {
        symlink(target, client.folder().join(link)).unwrap();
    }
    client.open("real/lib.vera", &library("@Int.0 > 0", "1"));
    client.open("alias/main.vera", &importer());
    assert_eq!(codes(&client.diagnostics("alias/main.vera", 1)), ["E501"]);
    let symbols = client.request("workspace/symbol", json!({ "query": "client" }));
    assert_eq!(symbols["result"][0]["location"]["uri"], client.uri("alias/main.vera"));
}
