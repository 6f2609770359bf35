//! JSON-RPC messages and their framing.
//!
//! The `lsp-server` crate ends the session at the first malformed message and cannot answer with a
//! null id, so it cannot give the errors that JSON-RPC prescribes.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vera_ide::{Cancelled, MAX_FILE_BYTES};

/// Room for the largest source with every character escaped.
const MAX_MESSAGE_BYTES: u64 = 7 * MAX_FILE_BYTES as u64;
const MAX_HEADER_BYTES: u64 = 4096;

pub(crate) enum Message {
    Request(Request),
    Notification { method: String, params: Value },
    Response { id: Value, result: std::result::Result<Value, Value> },
    Malformed { id: Value, error: Error },
}

pub(crate) struct Request {
    pub(crate) id: Value,
    pub(crate) method: String,
    pub(crate) params: Value,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Error {
    pub(crate) code: i32,
    pub(crate) message: String,
}

impl Error {
    pub(crate) const PARSE: i32 = -32700;
    pub(crate) const INVALID_REQUEST: i32 = -32600;
    pub(crate) const METHOD_NOT_FOUND: i32 = -32601;
    pub(crate) const INVALID_PARAMS: i32 = -32602;
    pub(crate) const INTERNAL: i32 = -32603;
    pub(crate) const NOT_INITIALIZED: i32 = -32002;
    pub(crate) const REQUEST_CANCELLED: i32 = -32800;
    pub(crate) const CONTENT_MODIFIED: i32 = -32801;
    pub(crate) const REQUEST_FAILED: i32 = -32803;

    pub(crate) fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub(crate) fn invalid_params(message: impl ToString) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(Self::REQUEST_CANCELLED, "the request was cancelled")
    }

    pub(crate) fn content_modified() -> Self {
        Self::new(Self::CONTENT_MODIFIED, "the document changed")
    }

    /// A valid request that cannot be met. Editors show the message.
    pub(crate) fn failed(message: impl ToString) -> Self {
        Self::new(Self::REQUEST_FAILED, message)
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::content_modified()
    }
}

pub(crate) fn params<T: DeserializeOwned>(params: &Value) -> Result<T> {
    T::deserialize(params).map_err(Error::invalid_params)
}

/// `None` at the end of the input. A broken header is an error: no later message can be found.
pub(crate) fn read(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let broken = |why: &str| io::Error::new(io::ErrorKind::InvalidData, why.to_owned());
    let mut length = None;
    loop {
        let mut line = String::new();
        input.by_ref().take(MAX_HEADER_BYTES).read_line(&mut line)?;
        if line.is_empty() {
            return Ok(None);
        }
        if line.trim().is_empty() {
            break;
        }
        let (name, value) = line.split_once(':').ok_or_else(|| broken("a header has no colon"))?;
        if name.eq_ignore_ascii_case("Content-Length") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let length = length.ok_or_else(|| broken("a message has no valid Content-Length"))?;
    if length > MAX_MESSAGE_BYTES {
        return Err(broken(&format!("a message is larger than {} MiB", MAX_MESSAGE_BYTES >> 20)));
    }
    let mut body = Vec::new();
    input.by_ref().take(length).read_to_end(&mut body)?;
    if (body.len() as u64) < length {
        return Ok(None);
    }
    Ok(Some(match parse(&body) {
        Ok(value) => classify(value),
        Err(cause) => {
            Message::Malformed { id: Value::Null, error: Error::new(Error::PARSE, cause) }
        }
    }))
}

fn parse(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body).or_else(|cause| match crate::text::repair(body) {
        Some(repaired) => serde_json::from_slice(&repaired),
        None => Err(cause),
    })
}

fn classify(value: Value) -> Message {
    let invalid = |id: Option<Value>, why: &str| Message::Malformed {
        id: id.unwrap_or_default(),
        error: Error::new(Error::INVALID_REQUEST, why),
    };
    let Value::Object(mut fields) = value else {
        return invalid(None, "a message must be an object");
    };
    let id = fields.remove("id");
    if matches!(id, Some(Value::Bool(_) | Value::Array(_) | Value::Object(_))) {
        return invalid(None, "`id` must be a number or a string");
    }
    let params = fields.remove("params").unwrap_or_default();
    match (fields.remove("method"), id) {
        (Some(Value::String(method)), Some(id)) => Message::Request(Request { id, method, params }),
        (Some(Value::String(method)), None) => Message::Notification { method, params },
        (Some(_), id) => invalid(id, "`method` must be a string"),
        (None, id) => match (id, fields.remove("error"), fields.remove("result")) {
            (Some(id), Some(error), _) if !error.is_null() => {
                Message::Response { id, result: Err(error) }
            }
            (Some(id), _, Some(result)) => Message::Response { id, result: Ok(result) },
            (id, ..) => invalid(id, "a message needs a `method`, a `result` or an `error`"),
        },
    }
}

/// A message ready to be written, so that the main thread does not have to serialize it.
#[derive(Hash)]
pub(crate) struct Outgoing(Vec<u8>);

#[derive(Serialize)]
struct Envelope<'a, T> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Value>,
    #[serde(flatten)]
    content: Content<'a, T>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a, T> {
    Call { method: &'a str, params: T },
    Success { result: T },
    Failure { error: Error },
}

impl Outgoing {
    pub(crate) fn response(id: &Value, result: Result<impl Serialize>) -> Self {
        match result {
            Ok(result) => Self::new(Some(id), Content::Success { result }),
            Err(error) => Self::error(id, error),
        }
    }

    pub(crate) fn error(id: &Value, error: Error) -> Self {
        Self::new::<()>(Some(id), Content::Failure { error })
    }

    pub(crate) fn request(id: &Value, method: &str, params: impl Serialize) -> Self {
        Self::new(Some(id), Content::Call { method, params })
    }

    pub(crate) fn notification(method: &str, params: impl Serialize) -> Self {
        Self::new(None, Content::Call { method, params })
    }

    fn new<T: Serialize>(id: Option<&Value>, content: Content<'_, T>) -> Self {
        match serde_json::to_vec(&Envelope { jsonrpc: "2.0", id, content }) {
            Ok(body) => Self(body),
            Err(cause) => {
                Self::error(id.unwrap_or(&Value::Null), Error::new(Error::INTERNAL, cause))
            }
        }
    }

    pub(crate) fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        output.write_all(format!("Content-Length: {}\r\n\r\n", self.0.len()).as_bytes())?;
        output.write_all(&self.0)?;
        output.flush()
    }
}
