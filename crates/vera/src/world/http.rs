//! The client behind `Http` and `Inference`.

use std::sync::{Arc, LazyLock, mpsc};
use std::time::{Duration, Instant};

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use ureq::Agent;
use ureq::http::{Request, StatusCode, Uri};
use ureq::tls::TlsConfig;
use vera_ide::{HttpRequest, Reply};

/// For one request, from the name's lookup to the last byte.
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_BODY_BYTES: u64 = 64 << 20;
const MAX_REDIRECTS: u32 = 10;
/// How many requests of one run are under way at once.
const MAX_CONCURRENT: usize = 8;

/// It keeps no cookie, so runs can share it and its connections.
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and the other provider takes minutes to build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build();
    Agent::config_builder()
        .http_status_as_error(false)
        .tls_config(tls)
        .user_agent("vera")
        .build()
        .into()
});

#[derive(Debug, thiserror::Error)]
pub(super) enum HttpError {
    #[error("the URL must start with http:// or https://")]
    Scheme,
    #[error("invalid request: {0}")]
    Request(#[from] ureq::http::Error),
    #[error("the response is larger than {} MiB", MAX_BODY_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    Transport(#[from] ureq::Error),
}

/// The requests that one run has started in the background.
#[derive(Default)]
pub(super) struct HttpClient {
    pool: Option<ThreadPool>,
    /// Nothing is sent on it. Each request holds a sender until it ends.
    unfinished: Option<(mpsc::Sender<()>, mpsc::Receiver<()>)>,
}

impl HttpClient {
    pub(super) fn start(&mut self, request: HttpRequest, deadline: Option<Instant>) -> Reply {
        let (sender, receiver) = mpsc::channel();
        let token = self.unfinished.get_or_insert_with(mpsc::channel).0.clone();
        let work = move || {
            _ = sender.send(fetch(&request, deadline));
            drop(token);
        };
        if self.pool.is_none() {
            self.pool = ThreadPoolBuilder::new().num_threads(MAX_CONCURRENT).build().ok();
        }
        match &self.pool {
            Some(pool) => pool.spawn_fifo(work),
            None => work(),
        }
        Box::new(move || receiver.recv().unwrap_or_else(|_| Err("the request was lost".to_owned())))
    }

    /// Waits until every request has ended.
    pub(super) fn finish(self) {
        if let Some((sender, receiver)) = self.unfinished {
            drop(sender);
            _ = receiver.recv();
        }
    }
}

/// What `Http.get` or `Http.post` gives.
pub(super) fn fetch(request: &HttpRequest, deadline: Option<Instant>) -> Result<String, String> {
    let sent = send(&request.url, &[], request.body.as_deref(), MAX_REDIRECTS, deadline);
    let (status, body) = sent.map_err(|error| error.to_string())?;
    if status.is_success() {
        Ok(body)
    } else {
        Err(format!(
            "HTTP Error {}: {}",
            status.as_u16(),
            status.canonical_reason().unwrap_or_default()
        ))
    }
}

/// A GET, or a POST of JSON. Gives the status and the text of the response.
pub(super) fn send(
    url: &str,
    headers: &[(&str, &str)],
    body: Option<&[u8]>,
    max_redirects: u32,
    deadline: Option<Instant>,
) -> Result<(StatusCode, String), HttpError> {
    let uri = Uri::try_from(url).map_err(ureq::http::Error::from)?;
    if !matches!(uri.scheme_str(), Some("http" | "https")) {
        return Err(HttpError::Scheme);
    }
    let timeout =
        deadline.map_or(TIMEOUT, |it| TIMEOUT.min(it.saturating_duration_since(Instant::now())));
    let request = headers
        .iter()
        .fold(Request::get(uri), |request, (name, value)| request.header(*name, *value));
    let mut response = match body {
        None => run(request.body(())?, timeout, max_redirects),
        Some(body) => run(
            request.method("POST").header("content-type", "application/json").body(body)?,
            timeout,
            max_redirects,
        ),
    }?;
    let bytes =
        response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec().map_err(|error| {
            match error {
                ureq::Error::BodyExceedsLimit(_) => HttpError::TooLarge,
                other => other.into(),
            }
        })?;
    Ok((response.status(), String::from_utf8_lossy(&bytes).into_owned()))
}

fn run(
    request: Request<impl ureq::AsSendBody>,
    timeout: Duration,
    max_redirects: u32,
) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
    AGENT.run(
        AGENT
            .configure_request(request)
            .timeout_global(Some(timeout))
            .max_redirects(max_redirects)
            .build(),
    )
}
