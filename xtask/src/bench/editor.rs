//! Times the language server as an editor meets it: from sending a document's whole text to
//! receiving the last diagnostics for that text.

use std::io::{self, BufRead, BufReader, Write};
use std::num::NonZeroUsize;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Error, Tool, medians, workloads};

/// What [`time`] measures, in its order.
pub(super) const ACTIONS: [&str; 4] =
    ["open the file", "change a body", "insert a line at the top", "break a proof"];

/// A server that is silent for this long is taken to hang.
const MAX_SILENCE: Duration = Duration::from_secs(600);
/// The protocol's numbers for two severities.
const ERROR: u8 = 1;
const HINT: u8 = 4;

pub(super) fn time(
    tool: &Tool<'_>,
    functions: usize,
    runs: NonZeroUsize,
) -> Result<[Duration; 4], Error> {
    let mut program = workloads::program(functions);
    let mut session = Session::start(tool, functions)?;
    let open = session.time_text(&program, 0)?;
    let mut round = 0;
    let [body, line, broken] = medians(runs, || {
        // Each round's bodies are new, so that no remembered proof serves them.
        round += 1;
        let (harmless, harmful) = (format!(" |> min({round})"), format!(" - {round}"));
        let body = session.time_text(&workloads::extend_middle_body(&program, &harmless), 0)?;
        program.insert(0, '\n');
        let line = session.time_text(&workloads::extend_middle_body(&program, &harmless), 0)?;
        let broken = session.time_text(&workloads::extend_middle_body(&program, &harmful), 1)?;
        Ok([body, line, broken])
    })?;
    Ok([open, body, line, broken])
}

/// A running server with one document.
struct Session<'a> {
    tool: &'a Tool<'a>,
    server: Child,
    input: ChildStdin,
    /// Each message from the server, with the time of its arrival.
    messages: Receiver<(Instant, Vec<u8>)>,
    uri: String,
    functions: usize,
    /// Zero until the document is opened.
    version: u32,
}

impl<'a> Session<'a> {
    fn start(tool: &'a Tool<'a>, functions: usize) -> Result<Session<'a>, Error> {
        let mut command = tool.command();
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn()?;
        let input = server.stdin.take().expect("stdin is piped");
        let mut output = BufReader::new(server.stdout.take().expect("stdout is piped"));
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            while let Ok(message) = read_message(&mut output) {
                _ = sender.send((Instant::now(), message));
            }
        });

        // In a folder of its own, so that the server finds none of the other inputs beside it.
        let uri = format!("file://{}/editor/main.vera", tool.folder.display());
        let mut session = Session { tool, server, input, messages, uri, functions, version: 0 };
        let params = json!({"processId": null, "rootUri": null, "capabilities": {}});
        session.send(json!({"id": 1, "method": "initialize", "params": params}))?;
        session.wait_for(|message| message["id"] == 1)?;
        session.send(json!({"method": "initialized", "params": {}}))?;
        Ok(session)
    }

    /// Sends the document's text, in which `faulty` functions have a false contract.
    fn time_text(&mut self, text: &str, faulty: usize) -> Result<Duration, Error> {
        self.version += 1;
        let (uri, version) = (&self.uri, self.version);
        let notification = if version == 1 {
            let document = json!({"uri": uri, "languageId": "vera", "version": 1, "text": text});
            json!({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        } else {
            let document = json!({"uri": uri, "version": version});
            let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
            json!({"method": "textDocument/didChange", "params": params})
        };
        let sent = self.send(notification)?;
        let (arrived, message) = self.wait_for(|message| is_last_publication(message, version))?;

        // Each function that has no error gets a hint with its tier.
        let diagnostics = message["params"]["diagnostics"].as_array().into_iter().flatten();
        let count =
            |severity: u8| diagnostics.clone().filter(|it| it["severity"] == severity).count();
        if count(ERROR) != faulty || count(HINT) != self.functions - faulty {
            return Err(self.tool.wrong_answer("lsp", &message.to_string()));
        }
        Ok(arrived - sent)
    }

    /// Gives the time at which sending began.
    fn send(&mut self, mut message: Value) -> io::Result<Instant> {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let start = Instant::now();
        self.input.write_all(framed.as_bytes())?;
        Ok(start)
    }

    fn wait_for(&self, is_wanted: impl Fn(&Value) -> bool) -> Result<(Instant, Value), Error> {
        while let Ok((arrived, bytes)) = self.messages.recv_timeout(MAX_SILENCE) {
            let message = serde_json::from_slice(&bytes).map_err(io::Error::from)?;
            if is_wanted(&message) {
                return Ok((arrived, message));
            }
        }
        Err(self.tool.wrong_answer("lsp", "It ended or fell silent."))
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// Our server may publish partial lists first. The reference publishes one list, and gives it
/// neither `version` nor `pending`.
fn is_last_publication(message: &Value, version: u32) -> bool {
    let params = &message["params"];
    message["method"] == "textDocument/publishDiagnostics"
        && (params["version"].is_null() || params["version"] == version)
        && (params["pending"].is_null() || params["pending"] == 0)
}

fn read_message(output: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut length = None;
    for line in output.lines() {
        let line = line?;
        if line.is_empty() {
            break;
        }
        if let Some(number) = line.strip_prefix("Content-Length: ") {
            length = number.parse().ok();
        }
    }
    let mut body = vec![0; length.ok_or(io::ErrorKind::UnexpectedEof)?];
    output.read_exact(&mut body)?;
    Ok(body)
}
