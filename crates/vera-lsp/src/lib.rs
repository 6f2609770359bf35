//! The Vera language server: the protocol, and nothing else. Every answer comes from `vera-ide`, or
//! for an agent from `vera-report`.
//!
//! One thread owns the files and the output, and never analyses. Requests and diagnostics are
//! computed on other threads, from snapshots, and come back to it as events.
//!
//! To add a request, write its handler in `features/`, and list it in `features/mod.rs`. Add a test
//! to `tests/protocol`. The `vera/` methods, which edit through the gate, are listed in `agent.rs`.
//!
//! To debug a session, start the server with `VERA_LOG=vera_lsp=debug`. Each request, notification
//! and analysis then appears on stderr with its time.

mod agent;
mod client;
mod context;
mod diagnostics;
mod documents;
mod features;
mod router;
mod rpc;
mod server;
mod text;

use std::io::{self, BufReader, Read, Write};
use std::sync::mpsc;

use vera_ide::Options;

use crate::server::{Event, Server};

/// Serves one client until it says `exit` or closes `input`.
pub fn serve(
    options: Options,
    input: impl Read + Send + 'static,
    mut output: impl Write,
) -> io::Result<()> {
    let (events, inbox) = mpsc::channel();
    let reader = events.clone();
    std::thread::Builder::new().name("vera-input".to_owned()).spawn(move || {
        let mut input = BufReader::new(input);
        let ending = loop {
            match rpc::read(&mut input) {
                Ok(Some(message)) => {
                    if reader.send(Event::Message(message)).is_err() {
                        return;
                    }
                }
                ended => break ended.map(drop),
            }
        };
        _ = reader.send(Event::InputEnded(ending));
    })?;
    Server::new(options, events, &mut output).run(&inbox)
}
