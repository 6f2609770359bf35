//! Analyses every open document after each change, and publishes the results that differ.
//!
//! Nothing here knows which documents a change affects. Analysing one that it does not affect only
//! confirms salsa's memos, and gives a publication that is not sent again.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Event, Server};
use crate::context::Context;
use crate::diagnostics;
use crate::documents::Document;
use crate::rpc::{Outgoing, Result};

/// An analysis gives a document's errors at once, without its proofs. For one that was analysed
/// before, the whole result is likely to follow within this time, and to be the same.
const REPEAT_QUIET_TIME: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Publishing {
    /// By URI, for every open document.
    states: HashMap<String, DocumentState>,
    /// How many analyses were started, and so the number of the last.
    analyses: u64,
    /// The document that was edited last, until it has a publication or the next tick has come. The
    /// others let it go first.
    awaited: Option<String>,
}

#[derive(Default)]
struct DocumentState {
    /// The last analysis that was started for this version.
    analysis: Option<StartedAnalysis>,
    /// A digest of the last publication for this version.
    last_digest: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct StartedAnalysis {
    number: u64,
    /// The server's generation, whose files it sees.
    generation: u64,
}

pub(crate) struct Publication {
    uri: String,
    analysis: StartedAnalysis,
    /// `None` if the analysis ended without a result.
    message: Option<Outgoing>,
}

impl Publishing {
    /// A new version of a document gets a publication, even if its text is the same.
    pub(super) fn begin_version(&mut self, document: &Document) {
        self.states.insert(document.uri.0.clone(), DocumentState::default());
        self.awaited = Some(document.uri.0.clone());
    }

    /// Lets the other documents be analysed, however long the awaited one takes.
    pub(super) fn stop_waiting(&mut self) {
        self.awaited = None;
    }
}

impl Server<'_> {
    pub(super) fn start_analyses(&mut self) {
        for document in Arc::clone(&self.open).values() {
            let uri = &document.uri.0;
            let is_turn = self.publishing.awaited.as_ref().is_none_or(|awaited| awaited == uri);
            let Some(state) = self.publishing.states.get(uri).filter(|_| is_turn) else { continue };
            if state.analysis.is_none_or(|analysis| analysis.generation != self.generation) {
                self.start_analysis(Arc::clone(document));
            }
        }
    }

    fn start_analysis(&mut self, document: Arc<Document>) {
        self.publishing.analyses += 1;
        let number = self.publishing.analyses;
        let analysis = StartedAnalysis { number, generation: self.generation };
        let (context, events, uri) = (self.context(), self.events.clone(), document.uri.0.clone());
        let states = &self.publishing.states;
        let is_repeat = states.get(&uri).is_some_and(|state| state.last_digest.is_some());
        let quiet_until =
            Instant::now() + if is_repeat { REPEAT_QUIET_TIME } else { Duration::ZERO };
        let started = super::spawn(move || {
            let send = |message| {
                let publication = Publication { uri: document.uri.0.clone(), analysis, message };
                _ = events.send(Event::Publication(publication));
            };
            // A cancelled analysis is started again, because the generation has changed.
            send(analyze(&context, &document, quiet_until, |partial| send(Some(partial))).ok());
        });
        // Otherwise it is tried again after the next event.
        if let (Ok(()), Some(state)) = (started, self.publishing.states.get_mut(&uri)) {
            state.analysis = Some(analysis);
        }
    }

    pub(super) fn publish(&mut self, Publication { uri, analysis, message }: Publication) {
        let Some(state) = self.publishing.states.get_mut(&uri) else { return };
        if state.analysis != Some(analysis) || analysis.generation != self.generation {
            return;
        }
        self.publishing.awaited.take_if(|awaited| *awaited == uri);
        let Some(message) = message else { return };
        let mut hasher = DefaultHasher::new();
        message.hash(&mut hasher);
        let digest = Some(hasher.finish());
        if state.last_digest != digest {
            state.last_digest = digest;
            self.send(&message);
        }
    }

    /// Clears the diagnostics of a document that was closed.
    pub(super) fn withdraw(&mut self, document: &Document) {
        self.publishing.states.remove(&document.uri.0);
        self.publishing.awaited.take_if(|awaited| *awaited == document.uri.0);
        let params = json!({ "uri": document.uri, "diagnostics": [] });
        self.send(&Outgoing::notification("textDocument/publishDiagnostics", params));
    }
}

/// Gives the final publication, and passes those before it to `send_partial`.
fn analyze(
    context: &Context,
    document: &Document,
    quiet_until: Instant,
    send_partial: impl Fn(Outgoing),
) -> Result<Outgoing> {
    let _span = tracing::debug_span!("diagnostics", uri = %document.uri.0).entered();
    let analysis = context.snapshot.analyze(&document.path, |partial| {
        if Instant::now() < quiet_until && partial.diagnostics.iter().any(|it| it.is_error()) {
            return;
        }
        if let Ok(message) = diagnostics::publication(context, document, &partial) {
            send_partial(message);
        }
    })?;
    diagnostics::publication(context, document, &analysis)
}
