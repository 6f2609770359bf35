//! Runs each request on a thread of its own, a bounded number at a time, and answers it once.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;
use vera_ide::Interrupter;

use super::{Event, Server, request_span};
use crate::documents::Document;
use crate::router::Handler;
use crate::rpc::{Error, Outgoing, Request, Result};

const MAX_RUNNING: usize = 16;

#[derive(Default)]
pub(super) struct Requests {
    /// By a number of the server's own, since a client may use an id again.
    unanswered: BTreeMap<u64, Unanswered>,
    waiting: VecDeque<u64>,
    running: usize,
    /// How many requests were accepted, and so the number of the last.
    accepted: u64,
}

struct Unanswered {
    request: Arc<Request>,
    handler: Handler,
    /// The open document that the request's positions refer to.
    document: Option<Arc<Document>>,
    interrupter: Interrupter,
}

pub(crate) struct RequestFinished {
    number: u64,
    result: Result<Outgoing>,
}

impl Server<'_> {
    pub(super) fn accept(&mut self, request: Request) {
        let Some(handler) = self.router.handler(&request.method) else {
            tracing::debug!(method = %request.method, id = %request.id, "no such method");
            let message = format!("there is no method {}", request.method);
            return self
                .send(&Outgoing::error(&request.id, Error::new(Error::METHOD_NOT_FOUND, message)));
        };
        let document = self.document_of(&request).cloned();
        self.requests.accepted += 1;
        let number = self.requests.accepted;
        let interrupter = Interrupter::default();
        let unanswered = Unanswered { request: Arc::new(request), handler, document, interrupter };
        self.requests.unanswered.insert(number, unanswered);
        self.requests.waiting.push_back(number);
        self.start_requests();
    }

    pub(super) fn finish(&mut self, RequestFinished { number, result }: RequestFinished) {
        self.requests.running -= 1;
        match result {
            // An edit cancelled the snapshot, so the request is tried again on a new one.
            Err(Error { code: Error::CONTENT_MODIFIED, .. }) => {
                self.requests.waiting.push_back(number)
            }
            result => self.answer(number, result),
        }
        self.start_requests();
    }

    pub(super) fn cancel_requests(&mut self, is_cancelled: impl Fn(&Value) -> bool) {
        let all = self.requests.unanswered.iter();
        let cancelled = all.filter(|(_, unanswered)| is_cancelled(&unanswered.request.id));
        for number in Vec::from_iter(cancelled.map(|(&number, _)| number)) {
            self.answer(number, Err(Error::cancelled()));
        }
    }

    fn start_requests(&mut self) {
        while self.requests.running < MAX_RUNNING
            && let Some(number) = self.requests.waiting.pop_front()
        {
            if let Err(error) = self.start(number) {
                self.answer(number, Err(error));
            }
        }
    }

    fn start(&mut self, number: u64) -> Result<()> {
        let Some(unanswered) = self.requests.unanswered.get(&number) else { return Ok(()) };
        let now = self.document_of(&unanswered.request);
        if now.map(Arc::as_ptr) != unanswered.document.as_ref().map(Arc::as_ptr) {
            return Err(Error::content_modified());
        }
        let (request, handler) = (Arc::clone(&unanswered.request), Arc::clone(&unanswered.handler));
        let context = self.context().with_interrupter(unanswered.interrupter.clone());
        self.spawn_handler(
            request_span(&request.method, &request.id),
            move || handler(&context, &request),
            move |result| Event::RequestFinished(RequestFinished { number, result }),
        )?;
        self.requests.running += 1;
        Ok(())
    }

    fn answer(&mut self, number: u64, result: Result<Outgoing>) {
        if let Some(Unanswered { request, interrupter, .. }) =
            self.requests.unanswered.remove(&number)
        {
            // The handler of a cancelled request is still running.
            interrupter.interrupt();
            self.send(&result.unwrap_or_else(|error| Outgoing::error(&request.id, error)));
        }
    }

    fn document_of(&self, request: &Request) -> Option<&Arc<Document>> {
        self.open.get(request.params["textDocument"]["uri"].as_str()?)
    }
}
