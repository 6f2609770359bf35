//! The main loop: the life cycle, and the order in which things are written.

mod proposals;
mod publishing;
mod requests;
mod sync;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use gen_lsp_types as lsp;
use serde_json::{Value, json};
use vera_ide::{Host, Options};

use self::proposals::{Checked, Proposals};
use self::publishing::{Publication, Publishing};
use self::requests::{Finished, Requests};
use crate::agent::Call;
use crate::client::Client;
use crate::context::{Context, OpenDocuments};
use crate::router::Router;
use crate::rpc::{self, Error, Message, Outgoing, Request};
use crate::{features, formatting};

/// How often the disk is looked at while nothing else happens.
const TICK: Duration = Duration::from_secs(1);

pub(crate) enum Event {
    Message(Message),
    InputEnded(io::Result<()>),
    Finished(Finished),
    Checked(Checked),
    Publication(Publication),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

pub(crate) struct Server<'a> {
    host: Host,
    /// Counts the changes that cancelled the host's snapshots.
    generation: u64,
    phase: Phase,
    client: Arc<Client>,
    open: Arc<OpenDocuments>,
    router: Router,
    requests: Requests,
    proposals: Proposals,
    publishing: Publishing,
    events: Sender<Event>,
    output: &'a mut dyn Write,
    /// Set once there is nothing more to do, or no way to do it.
    ending: Option<io::Result<()>>,
}

impl<'a> Server<'a> {
    pub(crate) fn new(options: Options, events: Sender<Event>, output: &'a mut dyn Write) -> Self {
        let mut router = Router::default();
        router.on::<lsp::DocumentFormattingRequest>(formatting::formatting);
        features::route(&mut router);
        Self {
            host: Host::new(options),
            generation: 0,
            phase: Phase::Starting,
            client: Arc::new(Client::new(&Value::Null)),
            open: Arc::default(),
            router,
            requests: Requests::default(),
            proposals: Proposals::default(),
            publishing: Publishing::default(),
            events,
            output,
            ending: None,
        }
    }

    pub(crate) fn run(mut self, inbox: &Receiver<Event>) -> io::Result<()> {
        let mut next_tick = Instant::now() + TICK;
        loop {
            let first = inbox.recv_timeout(next_tick.saturating_duration_since(Instant::now()));
            // A burst of edits is analysed once, after its last.
            for event in first.into_iter().chain(inbox.try_iter()) {
                self.handle(event);
                if self.ending.is_some() {
                    break;
                }
            }
            if let Some(ending) = self.ending.take() {
                self.stop();
                return ending;
            }
            if Instant::now() >= next_tick {
                self.look_at_disk();
                self.expire_proposals(Instant::now());
                if let Some(trouble) = self.host.take_cache_warning() {
                    self.log_error(&trouble.to_string());
                }
                next_tick = Instant::now() + TICK;
            }
            if self.phase == Phase::Serving {
                self.start_analyses();
            }
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Message(Message::Request(request)) => self.request(request),
            Event::Message(Message::Notification { method, params }) => {
                self.notification(&method, params);
            }
            Event::Message(Message::Response { id, result }) => self.client_answered(&id, result),
            Event::Message(Message::Malformed { id, error }) => {
                self.send(&Outgoing::error(&id, error));
            }
            Event::InputEnded(ending) => self.ending = Some(ending),
            Event::Finished(finished) => self.finish(finished),
            Event::Checked(checked) => self.checked(checked),
            Event::Publication(publication) => self.publish(publication),
        }
    }

    fn request(&mut self, request: Request) {
        let result = match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") if request.params.is_object() => {
                self.client = Arc::new(Client::new(&request.params));
                self.use_folders_as_roots();
                self.phase = Phase::Serving;
                Ok(self.client.greeting())
            }
            (Phase::Starting, "initialize") => Err(Error::invalid_params("expected an object")),
            (Phase::Starting, _) => {
                Err(Error::new(Error::NOT_INITIALIZED, "send `initialize` first"))
            }
            (Phase::Serving, "initialize") => {
                Err(Error::new(Error::INVALID_REQUEST, "the server is already initialized"))
            }
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.stop();
                Ok(Value::Null)
            }
            (Phase::Serving, _) => {
                return match Call::parse(&request, &self.open) {
                    Some(call) => self.accept_proposal(request.id, call.map(Arc::new)),
                    None => self.accept(request),
                };
            }
            (Phase::ShutDown, _) => {
                Err(Error::new(Error::INVALID_REQUEST, "the server is shut down"))
            }
        };
        self.send(&Outgoing::response(&request.id, result));
    }

    fn notification(&mut self, method: &str, params: Value) {
        let handled = match method {
            "exit" => return self.ending = Some(Ok(())),
            _ if self.phase != Phase::Serving => return,
            "$/cancelRequest" => return self.cancel(|id| *id == params["id"]),
            "textDocument/didOpen" => self.did_open(params),
            "textDocument/didChange" => self.did_change(params),
            "textDocument/didClose" => self.did_close(params),
            "workspace/didChangeWatchedFiles" => return self.look_at_disk(),
            "workspace/didChangeWorkspaceFolders" => return self.did_change_folders(&params),
            _ => return,
        };
        if let Err(Error { message, .. }) = handled {
            self.log_error(&format!("{method} was ignored: {message}"));
        }
    }

    fn cancel(&mut self, is_cancelled: impl Fn(&Value) -> bool) {
        self.cancel_requests(&is_cancelled);
        self.cancel_proposals(&is_cancelled);
    }

    fn stop(&mut self) {
        self.cancel(|_| true);
        self.generation += 1;
        self.host.stop_proofs();
    }

    /// Runs `handler` on a new thread. Its result, or its panic, comes back as an `event`.
    fn spawn_handler<T>(
        &self,
        handler: impl FnOnce() -> rpc::Result<T> + Send + 'static,
        event: impl FnOnce(rpc::Result<T>) -> Event + Send + 'static,
    ) -> rpc::Result<()> {
        let events = self.events.clone();
        let started = spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(handler))
                .unwrap_or_else(|_| Err(Error::new(Error::INTERNAL, "the handler panicked")));
            _ = events.send(event(result));
        });
        started.map_err(|cause| Error::new(Error::INTERNAL, cause))
    }

    fn context(&self) -> Context {
        Context::new(self.host.snapshot(), Arc::clone(&self.client), Arc::clone(&self.open))
    }

    fn log_error(&mut self, message: &str) {
        let params = json!({ "type": lsp::MessageType::Error, "message": message });
        self.send(&Outgoing::notification("window/logMessage", params));
    }

    fn send(&mut self, message: &Outgoing) {
        match message.write(self.output) {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.ending = Some(Ok(())),
            Err(error) => self.ending = Some(Err(error)),
        }
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().name("vera-handler".to_owned()).spawn(work).map(drop)
}
