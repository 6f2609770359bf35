//! A client for a server that runs on a thread of this process.

use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only so that a broken server fails the test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Client {
    input: PipeWriter,
    messages: Receiver<Value>,
    /// Received, and not yet asked for.
    backlog: Vec<Value>,
    server: JoinHandle<io::Result<()>>,
    folder: TempDir,
    last_id: u64,
}

impl Client {
    pub(crate) fn connect() -> Self {
        let ((requests, input), (output, responses)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let server = thread::spawn(|| vera_lsp::serve(Default::default(), requests, responses));
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let (mut output, mut header) = (BufReader::new(output), String::new());
            while output.read_line(&mut header).unwrap() > 0 {
                output.read_line(&mut header).unwrap();
                let length = header.strip_prefix("Content-Length: ").unwrap().trim().parse();
                let mut body = vec![0; length.unwrap()];
                output.read_exact(&mut body).unwrap();
                _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        Self {
            input,
            messages,
            backlog: Vec::new(),
            server,
            folder: TempDir::new().unwrap(),
            last_id: 0,
        }
    }

    pub(crate) fn start(encoding: &str) -> Self {
        let kinds = json!({ "codeActionKind": { "valueSet": ["quickfix"] } });
        Self::start_with(encoding, json!({ "codeActionLiteralSupport": kinds })).0
    }

    /// With these capabilities for code actions. Also gives the server's capabilities.
    pub(crate) fn start_with(encoding: &str, code_action: Value) -> (Self, Value) {
        let mut client = Self::connect();
        let capabilities = json!({
            "textDocument": { "codeAction": code_action },
            "general": { "positionEncodings": [encoding] },
            "workspace": { "applyEdit": true, "workspaceEdit": { "documentChanges": true } },
        });
        let params = json!({ "rootUri": client.uri(""), "capabilities": capabilities });
        let greeting = client.request("initialize", params);
        assert_eq!(greeting["result"]["capabilities"]["positionEncoding"], encoding);
        (client, greeting["result"]["capabilities"].clone())
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder().canonicalize().unwrap().display())
    }

    pub(crate) fn send_body(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send_body(
            &json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string(),
        );
    }

    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let message =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.send_body(&message.to_string());
        self.last_id.into()
    }

    pub(crate) fn response(&mut self, id: &Value) -> Value {
        self.wait(|message| message.get("id") == Some(id) && message.get("method").is_none())
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.response(&id)
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        let document =
            json!({ "uri": self.uri(name), "languageId": "vera", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(crate) fn change(&mut self, name: &str, version: i32, changes: Value) {
        let document = json!({ "uri": self.uri(name), "version": version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    /// The next complete publication for this version.
    pub(crate) fn diagnostics(&mut self, name: &str, version: i32) -> Vec<Value> {
        let uri = self.uri(name);
        let mut message = self.wait(|message| {
            let params = &message["params"];
            params["uri"] == uri && params["version"] == version && params["pending"] == 0
        });
        serde_json::from_value(message["params"]["diagnostics"].take()).unwrap()
    }

    pub(crate) fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(position) = self.backlog.iter().position(&is_wanted) {
                return self.backlog.remove(position);
            }
            let message = self.messages.recv_timeout(PATIENCE);
            self.backlog.push(message.unwrap_or_else(|_| panic!("only got {:#?}", self.backlog)));
        }
    }

    /// Writes `last`, closes the server's input, and waits for it to end.
    pub(crate) fn hang_up(mut self, last: &str) -> io::Result<()> {
        self.input.write_all(last.as_bytes()).unwrap();
        drop(self.input);
        self.server.join().unwrap()
    }
}
