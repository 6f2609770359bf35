//! Buffers and changes that hold half of a surrogate pair.

use serde_json::{Value, json};

use crate::client::Client;
use crate::{codes, function, range};

/// `escaped` is the inside of a JSON string, which `serde_json` could not write.
fn change(client: &mut Client, version: i32, range: Value, escaped: &str) {
    let document = json!({ "uri": client.uri("a.vera"), "version": version });
    let changes = json!([{ "range": range, "text": "TEXT" }]);
    let params = json!({ "textDocument": document, "contentChanges": changes });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params });
    client.send_body(&message.to_string().replace("TEXT", escaped));
}

fn format(client: &mut Client) -> Value {
    let options = json!({ "tabSize": 2, "insertSpaces": true });
    let params = json!({ "textDocument": { "uri": client.uri("a.vera") }, "options": options });
    client.request("textDocument/formatting", params)
}

#[test]
fn a_lone_surrogate_keeps_later_positions_in_step() {
    for (encoding, width) in [("utf-8", 3), ("utf-16", 1), ("utf-32", 1)] {
        let mut client = Client::start(encoding);
        client.open("a.vera", &function("f", "true", "\"\"; @Int.0"));
        change(&mut client, 2, range(5, 3, 3), r"\ud83d");
        assert_eq!(codes(&client.diagnostics("a.vera", 2)), ["tier"]);
        assert_eq!(format(&mut client)["error"]["code"], -32803);

        let slot = 6 + width;
        change(&mut client, 3, range(5, slot + 5, slot + 6), "7");
        assert_eq!(client.diagnostics("a.vera", 3)[0]["range"], range(5, slot, slot + 6));
    }
}

#[test]
fn a_change_to_half_of_a_pair_gives_the_new_character() {
    let mut client = Client::start("utf-16");
    client.open("a.vera", &function("f", "true", "@Int.0   -- 😀😀"));
    change(&mut client, 2, range(5, 15, 16), r"\ude01");
    change(&mut client, 3, range(5, 17, 18), "");
    change(&mut client, 4, range(5, 17, 17), r"\ude02");
    let formatted = format(&mut client)["result"][0]["newText"].to_string();
    assert!(formatted.contains("-- 😁😂"), "{formatted}");
}
