//! Calls a program's `handle` function on one HTTP request after another.

use std::path::Path;

use vera_db::{Cancelled, Database, DbSnapshot};
use vera_diagnostics::Report;
use vera_diagnostics::trap::{Trap, trap};
use vera_eval::{EvalOptions, Evaluator, Invocation, Limits, Stop, Value, World};
use vera_hir::{DataId, FunctionId};
use vera_types::{Ty, signature};

use super::{RunOptions, with_entry};

/// What one request may use.
const LIMITS: Limits = Limits { stack_bytes: 64 << 20, memory_bytes: 256 << 20, ..Limits::PROGRAM };

/// The fields of Vera's `Request`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// With its query.
    pub path: String,
    /// Names are in lower case. Of two with one name, the last counts.
    pub headers: Vec<(String, Vec<u8>)>,
    /// The whole of it.
    pub body: Vec<u8>,
}

/// The fields of Vera's `Response`, none of which has been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// Any number.
    pub status: i64,
    /// Names and values, which may be any bytes.
    pub headers: Vec<(Vec<u8>, Vec<u8>)>,
    /// The whole of it.
    pub body: Vec<u8>,
}

/// Why a request got no response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HandlerFailure {
    /// A check failed, an exception escaped, or a limit was passed.
    Trapped(Box<Trap>),
    /// `IO.exit`.
    Exited(i64),
    /// It was stopped from outside.
    Cancelled,
}

/// It keeps its compiled code between requests, and nothing else.
pub struct Handler<'db> {
    db: &'db Database,
    function: FunctionId,
    request_type: DataId,
    evaluator: Evaluator<'db>,
}

pub(crate) fn with_handler<T: Send>(
    snapshot: &DbSnapshot,
    path: &Path,
    options: RunOptions,
    work: impl FnOnce(&mut Handler<'_>) -> T + Send,
) -> Result<Result<T, Report>, Cancelled> {
    with_entry(snapshot, path, Some("handle"), |db, function| {
        let prelude_type = |ty: &Ty, name: &str| match ty.unrefined() {
            Ty::Data(data, _) if data.module(db).is_none() && data.name(db) == name => Some(*data),
            _ => None,
        };
        let request_type = signature(db, function).as_ref().and_then(|it| {
            let [request] = &it.params[..] else { return None };
            prelude_type(&it.result, "Response")
                .and(prelude_type(request, "Request"))
                .filter(|_| it.type_params.is_empty())
        });
        let request_type =
            request_type.ok_or("`handle` must have the signature `(@Request -> @Response)`")?;
        Ok(work(&mut Handler {
            db,
            function,
            request_type,
            evaluator: options.evaluator(db, function),
        }))
    })
}

impl Handler<'_> {
    /// Runs `handle` with fresh `State` cells, until it ends or `is_cancelled`.
    pub fn respond(
        &mut self,
        request: Request,
        world: &mut dyn World,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Response, HandlerFailure> {
        let headers = request
            .headers
            .into_iter()
            .map(|(name, value)| (Value::string(name), Value::string(value)));
        let (method, path) = (Value::string(request.method), Value::string(request.path));
        let fields = [method, path, Value::map(headers), Value::string(request.body)];
        let call = Invocation::new(
            self.function,
            Vec::from_iter(Value::data(self.db, self.request_type, 0, fields)),
        );
        let options =
            EvalOptions { limits: LIMITS, cancelled: Some(is_cancelled), ..EvalOptions::default() };
        let outcome = self.evaluator.call(&call, &options, world);
        let ill_typed = Stop::Unsupported(vera_eval::Unsupported::IllTyped);
        outcome.result.and_then(|value| response(&value).ok_or(ill_typed)).map_err(
            |stop| match stop {
                Stop::Exited(code) => HandlerFailure::Exited(code),
                Stop::Cancelled => HandlerFailure::Cancelled,
                stop => HandlerFailure::Trapped(Box::new(trap(
                    self.db,
                    &call,
                    &stop,
                    &outcome.backtrace,
                ))),
            },
        )
    }
}

fn response(value: &Value) -> Option<Response> {
    let [status, Value::Map(headers), body] = value.as_record()?.fields() else { return None };
    let bytes = |value: &Value| value.as_bytes().map(<[u8]>::to_vec);
    let headers =
        headers.entries().into_iter().map(|(name, value)| bytes(&name).zip(bytes(&value)));
    Some(Response {
        status: status.as_int()?,
        headers: headers.collect::<Option<_>>()?,
        body: bytes(body)?,
    })
}
