//! The Vera language server: the protocol, and nothing else. Every answer comes from `vera-ide`.
//!
//! One thread owns the files and the output, and never analyses. Requests and diagnostics are
//! computed on other threads, from snapshots, and come back to it as events.

mod agent;
mod client;
mod context;
mod diagnostics;
mod documents;
mod features;
mod formatting;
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
