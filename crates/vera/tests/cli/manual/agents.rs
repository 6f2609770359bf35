//! The proof delta that the page on editors shows is what the server sends.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::read;
use crate::Project;

const ECHO: &str = "\
public fn echo(@Int -> @Int)
  requires(true)
  ensures(@Int.result == @Int.0)
  effects(pure)
{ @Int.0 }
";

/// An object with the key `…` leaves some of its keys out.
fn agrees(shown: &Value, sent: &Value) -> bool {
    match (shown, sent) {
        (Value::Object(shown), Value::Object(keys)) => {
            (shown.contains_key("…") || shown.len() == keys.len())
                && shown.iter().all(|(key, value)| key == "…" || agrees(value, &sent[key]))
        }
        (Value::Array(shown), Value::Array(sent)) => {
            shown.len() == sent.len() && shown.iter().zip(sent).all(|(a, b)| agrees(a, b))
        }
        _ => shown == sent,
    }
}

fn receive(output: &mut impl BufRead) -> Value {
    output.lines().find(|line| line.as_ref().unwrap().is_empty()).unwrap().unwrap();
    serde_json::Deserializer::from_reader(output).into_iter().next().unwrap().unwrap()
}

#[test]
fn the_proof_delta_is_as_shown() {
    let page = read("docs/editors.md");
    let mut blocks = page.split("```").filter_map(|block| block.strip_prefix("json\n"));
    let shown = blocks.find(|block| block.contains("proof_delta")).unwrap();

    let project = Project::new();
    let mut server = project.command("lsp");
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let uri = "file:///main.vera";
    let document = json!({"uri": uri, "languageId": "vera", "version": 1, "text": ECHO});
    let draft = json!({"uri": uri, "text": ECHO.replace("{ @Int.0 }", "{ 0 }")});
    for mut message in [
        json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}),
        json!({"method": "initialized", "params": {}}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
        json!({"id": 2, "method": "vera/speculativeEdit", "params": draft}),
    ] {
        message["jsonrpc"] = "2.0".into();
        write!(input, "Content-Length: {}\r\n\r\n{message}", message.to_string().len()).unwrap();
    }
    let reply = std::iter::repeat_with(|| receive(&mut output)).find(|it| it["id"] == 2).unwrap();
    let sent = &reply["result"];
    drop(input);
    server.wait().unwrap();
    assert!(agrees(&serde_json::from_str(shown).unwrap(), sent), "{sent:#}");
}
