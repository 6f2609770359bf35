//! The main loop: the life cycle, and the order in which things are written.
//!
//! [`Server`] is one type, whose methods are grouped in files: `sync` keeps the documents current
//! with the help of `disk`, `publishing` sends diagnostics, `requests` runs the editor features, and `proposals` runs the
//! `vera/` methods.

mod disk;
mod handshake;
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
use tracing::Span;
use vera_ide::{Host, Options};

use self::disk::DiskWatch;
use self::proposals::{ProposalChecked, Proposals};
use self::publishing::{Publication, Publishing};
use self::requests::{RequestFinished, Requests};
use crate::agent::AgentRequest;
use crate::client::Client;
use crate::context::{Context, OpenDocuments};
use crate::features;
use crate::router::Router;
use crate::rpc::{self, Error, Message, Outgoing, Request};

/// How often proposals are checked for a passed deadline, and files for the changes that no watcher
/// sees, as on a network drive.
const TICK: Duration = Duration::from_secs(1);
/// Saving is often several steps, so the files are looked at this long after the first.
const SETTLING: Duration = Duration::from_millis(50);

pub(crate) enum Event {
    Message(Message),
    InputEnded(io::Result<()>),
    RequestFinished(RequestFinished),
    ProposalChecked(ProposalChecked),
    Publication(Publication),
    /// A watcher saw something happen on disk.
    DiskChanged,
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
    disk: DiskWatch,
    next_tick: Instant,
    events: Sender<Event>,
    output: &'a mut dyn Write,
    /// Set once there is nothing more to do, or no way to do it.
    ending: Option<io::Result<()>>,
}

impl<'a> Server<'a> {
    pub(crate) fn new(options: Options, events: Sender<Event>, output: &'a mut dyn Write) -> Self {
        Self {
            host: Host::new(options),
            generation: 0,
            phase: Phase::Starting,
            client: Arc::new(Client::new(&Value::Null)),
            open: Arc::default(),
            router: features::router(),
            requests: Requests::default(),
            proposals: Proposals::default(),
            publishing: Publishing::default(),
            disk: DiskWatch::default(),
            next_tick: Instant::now() + TICK,
            events,
            output,
            ending: None,
        }
    }

    pub(crate) fn run(mut self, inbox: &Receiver<Event>) -> io::Result<()> {
        loop {
            let until_tick = self.next_tick.saturating_duration_since(Instant::now());
            let first = inbox.recv_timeout(until_tick);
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
            if Instant::now() >= self.next_tick {
                self.disk.take_suspicion(&self.host, &self.events);
                self.reload_modified_files();
                self.expire_proposals(Instant::now());
                self.publishing.stop_waiting();
                if let Some(trouble) = self.host.take_cache_warning() {
                    self.log_error(&trouble.to_string());
                }
                self.next_tick = Instant::now() + TICK;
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
            Event::RequestFinished(finished) => self.finish(finished),
            Event::ProposalChecked(checked) => self.checked(checked),
            Event::Publication(publication) => self.publish(publication),
            Event::DiskChanged => self.next_tick = self.next_tick.min(Instant::now() + SETTLING),
        }
    }

    fn request(&mut self, request: Request) {
        if self.phase == Phase::Serving && !matches!(&*request.method, "initialize" | "shutdown") {
            return match AgentRequest::parse(&request, &self.open) {
                Some(parsed) => self.accept_proposal(request.id, parsed.map(Arc::new)),
                None => self.accept(request),
            };
        }
        let _span = request_span(&request.method, &request.id).entered();
        let result = match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") if request.params.is_object() => {
                self.client = Arc::new(Client::new(&request.params));
                self.use_folders_as_roots();
                self.phase = Phase::Serving;
                Ok(handshake::initialize_result(&self.client))
            }
            (Phase::Starting, "initialize") => Err(Error::invalid_params("expected an object")),
            (Phase::Starting, _) => {
                Err(Error::new(Error::NOT_INITIALIZED, "send `initialize` first"))
            }
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.stop();
                Ok(Value::Null)
            }
            (Phase::Serving, _) => {
                Err(Error::new(Error::INVALID_REQUEST, "the server is already initialized"))
            }
            (Phase::ShutDown, _) => {
                Err(Error::new(Error::INVALID_REQUEST, "the server is shut down"))
            }
        };
        self.send(&Outgoing::response(&request.id, result));
    }

    fn notification(&mut self, method: &str, params: Value) {
        let _span = tracing::debug_span!("notification", %method).entered();
        let handled = match method {
            "exit" => {
                self.ending = Some(Ok(()));
                return;
            }
            _ if self.phase != Phase::Serving => return,
            "$/cancelRequest" => return self.cancel(|id| *id == params["id"]),
            "textDocument/didOpen" => self.did_open(params),
            "textDocument/didChange" => self.did_change(params),
            "textDocument/didClose" => self.did_close(params),
            "workspace/didChangeWatchedFiles" => return self.reload_modified_files(),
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

    /// Runs `handler` in `span`, on a new thread. Its result, or its panic, comes back as an `event`.
    fn spawn_handler<T>(
        &self,
        span: Span,
        handler: impl FnOnce() -> rpc::Result<T> + Send + 'static,
        event: impl FnOnce(rpc::Result<T>) -> Event + Send + 'static,
    ) -> rpc::Result<()> {
        let events = self.events.clone();
        let started = spawn(move || {
            let span = span.entered();
            let result = catch_unwind(AssertUnwindSafe(handler))
                .unwrap_or_else(|_| Err(Error::new(Error::INTERNAL, "the handler panicked")));
            drop(span);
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

fn request_span(method: &str, id: &Value) -> Span {
    tracing::debug_span!("request", %method, %id)
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().name("vera-handler".to_owned()).spawn(work).map(drop)
}
