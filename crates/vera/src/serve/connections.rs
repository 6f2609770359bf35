//! HTTP/1.1: bounds what a client may send, and what a handler may answer.

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Sender;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};
use vera_ide::{HandlerFailure, Request, Response};

use super::workers::Job;
use crate::snippet::visible;

const MAX_CONNECTIONS: usize = 512;
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_BODY_BYTES: usize = 8 << 20;
/// For the head of a request, which includes the wait on an idle connection, and again for its body.
const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// After which a connection is closed, so that a client that reads nothing cannot keep it for ever.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(600);
/// After a failure to accept, such as for want of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// The server alone says where a message ends, and what becomes of the connection.
const FRAMING: [HeaderName; 5] = [
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::CONNECTION,
    header::UPGRADE,
    header::TRAILER,
];

type Answer = hyper::Response<Full<Bytes>>;

/// Calls `announce` once Ctrl-C is sure to be heard.
pub(super) fn serve_until_interrupted(
    listener: std::net::TcpListener,
    jobs: Sender<Job>,
    announce: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let ending = runtime.block_on(async {
        let mut interrupts =
            tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
        tokio::spawn(accept(TcpListener::from_std(listener)?, jobs));
        announce()?;
        interrupts.recv().await;
        Ok(())
    });
    runtime.shutdown_background();
    ending
}

async fn accept(listener: TcpListener, jobs: Sender<Job>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((stream, client)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let jobs = jobs.clone();
        tokio::spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new())
                .header_read_timeout(READ_TIMEOUT)
                .max_buf_size(MAX_HEAD_BYTES);
            let service = service_fn(|request| logged_answer(request, client, &jobs));
            let mut connection =
                std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
            if tokio::time::timeout(MAX_CONNECTION_AGE, connection.as_mut()).await.is_err() {
                connection.as_mut().graceful_shutdown();
                _ = tokio::time::timeout(MAX_CONNECTION_AGE, connection).await;
            }
            drop(place);
        });
    }
}

async fn logged_answer(
    request: hyper::Request<Incoming>,
    client: SocketAddr,
    jobs: &Sender<Job>,
) -> Result<Answer, Infallible> {
    let line = format!("{} {} {:?}", request.method(), request.uri(), request.version());
    let answer = answer(request, jobs).await.unwrap_or_else(Refusal::into_answer);
    log(&format!("{} - \"{}\" {} -", client.ip(), visible(&line), answer.status().as_u16()));
    Ok(answer)
}

/// In one write, so that the lines of two threads do not mix.
fn log(line: &str) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

async fn answer(request: hyper::Request<Incoming>, jobs: &Sender<Job>) -> Result<Answer, Refusal> {
    let (head, body) = request.into_parts();
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(Refusal::TooLarge);
    }
    let body =
        tokio::time::timeout(READ_TIMEOUT, Limited::new(body, MAX_BODY_BYTES).collect()).await;
    let body = body.map_err(|_| Refusal::Slow)?.map_err(|error| {
        if error.is::<LengthLimitError>() { Refusal::TooLarge } else { Refusal::Unreadable }
    })?;
    let request = Request {
        method: head.method.to_string(),
        path: head.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
        headers: head
            .headers
            .iter()
            .map(|(name, value)| (name.to_string(), value.as_bytes().to_vec()))
            .collect(),
        body: body.to_bytes().into(),
    };
    let (answer, answered) = oneshot::channel();
    // If no worker takes it, it is dropped, and that is noticed below.
    _ = jobs.send(Job { request, answer });
    match answered.await {
        Ok(Ok(response)) => checked(response).ok_or_else(|| {
            log("Error: the handler gave a status outside 200 to 599, or a header that HTTP does not allow");
            Refusal::Failed("invalid_response")
        }),
        Ok(Err(HandlerFailure::Trapped(trap))) => Err(Refusal::Failed(trap.kind)),
        Ok(Err(HandlerFailure::Exited(_))) => Err(Refusal::Failed("exit")),
        Ok(Err(HandlerFailure::Cancelled)) => Err(Refusal::Failed("timeout")),
        Err(_) => Err(Refusal::Failed("internal_error")),
    }
}

/// `None` if it cannot be sent as it is. A line break in a header would start another.
fn checked(Response { status, headers, body }: Response) -> Option<Answer> {
    let status = u16::try_from(status).ok().filter(|status| (200..600).contains(status))?;
    let mut answer = Answer::new(body.into());
    *answer.status_mut() = StatusCode::from_u16(status).ok()?;
    for (name, value) in headers {
        let (name, value) =
            (HeaderName::from_bytes(&name).ok()?, HeaderValue::from_bytes(&value).ok()?);
        if !FRAMING.contains(&name) {
            answer.headers_mut().try_append(name, value).ok()?;
        }
    }
    Some(answer)
}

/// Why the handler's own answer is not sent.
enum Refusal {
    TooLarge,
    Slow,
    Unreadable,
    /// With its `trap_kind`. The rest of a trap quotes the program and its values, so only the log has it.
    Failed(&'static str),
}

impl Refusal {
    fn into_answer(self) -> Answer {
        let (status, body) = match self {
            Self::TooLarge => {
                let error = format!("the body is larger than {} MiB", MAX_BODY_BYTES >> 20);
                (StatusCode::PAYLOAD_TOO_LARGE, json!({ "error": error }))
            }
            Self::Slow => {
                (StatusCode::REQUEST_TIMEOUT, json!({ "error": "the body came too slowly" }))
            }
            Self::Unreadable => {
                (StatusCode::BAD_REQUEST, json!({ "error": "the body cannot be read" }))
            }
            Self::Failed(kind) => (
                StatusCode::INTERNAL_SERVER_ERROR,
                json!({ "error": "the handler failed", "trap_kind": kind, "frames": [] }),
            ),
        };
        let mut answer = Answer::new(body.to_string().into());
        *answer.status_mut() = status;
        answer
            .headers_mut()
            .insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        answer
    }
}
