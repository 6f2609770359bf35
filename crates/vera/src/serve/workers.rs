//! The threads that run the handler. Each request gets fresh cells, a fresh world and its own limits.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use tokio::sync::oneshot;
use vera_ide::{Handler, HandlerFailure, Request, Response, RunOptions, Snapshot};
use vera_report::FileNames;

use crate::output::Output;
use crate::world::{RealWorld, Services};
use crate::{run, text};

/// A handler may wait for a database or for another server, so there are more workers than cores.
const WORKERS_PER_CORE: usize = 4;

pub(super) struct Job {
    pub(super) request: Request,
    pub(super) answer: oneshot::Sender<Result<Response, HandlerFailure>>,
}

/// The workers live as long as the process.
pub(super) fn start(
    snapshot: &Snapshot,
    path: &Path,
    options: RunOptions,
    names: FileNames,
    timeout: Duration,
) -> io::Result<Sender<Job>> {
    // The connections are limited, and each has one job at a time.
    let (sender, jobs) = crossbeam_channel::unbounded::<Job>();
    let (cores, names) =
        (std::thread::available_parallelism().map_or(1, NonZeroUsize::get), Arc::new(names));
    for _ in 0..cores * WORKERS_PER_CORE {
        let (snapshot, path, names, jobs) =
            (snapshot.clone(), path.to_owned(), names.clone(), jobs.clone());
        let serve = move |handler: &mut Handler<'_>| {
            let mut output = Output::new();
            // A client that has gone needs no answer.
            for Job { request, answer } in jobs.iter().filter(|job| !job.answer.is_closed()) {
                _ = answer.send(respond(handler, request, timeout, &names, &mut output));
            }
        };
        // A bug in the evaluator costs the request in hand, and the worker starts afresh.
        let work = move || while let Ok(Err(_)) = snapshot.with_handler(&path, options, &serve) {};
        std::thread::Builder::new().spawn(work)?;
    }
    Ok(sender)
}

fn respond(
    handler: &mut Handler<'_>,
    request: Request,
    timeout: Duration,
    names: &FileNames,
    output: &mut Output,
) -> Result<Response, HandlerFailure> {
    let deadline = Instant::now() + timeout;
    let mut world = RealWorld::new(Vec::new(), false, None, Services::for_request(deadline));
    let answer = handler.respond(request, &mut world, &|| Instant::now() >= deadline);
    // A server goes on even if its output cannot be written.
    let printed = world.finish();
    _ = output.out.write_all(printed.stdout.as_bytes());
    _ = output.err.write_all(printed.stderr.as_bytes());
    _ = match &answer {
        Ok(_) => Ok(()),
        Err(HandlerFailure::Trapped(trap)) => run::text::trap(output, names, trap),
        Err(HandlerFailure::Exited(code)) => {
            text::failure(output, &format!("the handler called IO.exit({code})"))
        }
        Err(HandlerFailure::Cancelled) => {
            text::failure(output, &format!("the handler was stopped after {timeout:?}"))
        }
    };
    _ = output.flush();
    answer
}
