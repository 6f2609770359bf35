//! Decides which documents to analyse, and lets only current results through.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::{Event, Server};
use crate::context::Context;
use crate::diagnostics;
use crate::documents::Document;
use crate::rpc::{Outgoing, Result};

#[derive(Default)]
pub(super) struct Publishing {
    /// By URI, for every open document.
    states: HashMap<String, State>,
    analyses: u64,
}

#[derive(Default)]
struct State {
    progress: Progress,
    /// A digest of the last publication for this version.
    shown: Option<u64>,
}

#[derive(Default)]
enum Progress {
    #[default]
    Stale,
    Running {
        analysis: u64,
        generation: u64,
    },
    Done {
        imports: Vec<PathBuf>,
    },
}

pub(crate) struct Publication {
    uri: String,
    analysis: u64,
    message: Outgoing,
    /// Present in the last publication of an analysis.
    imports: Option<Vec<PathBuf>>,
}

impl Publishing {
    /// Marks `document` and those that import it.
    pub(super) fn invalidate(&mut self, document: &Document) {
        self.states.insert(document.uri.0.clone(), State::default());
        for state in self.states.values_mut() {
            if matches!(&state.progress, Progress::Done { imports } if imports.contains(&document.path))
            {
                state.progress = Progress::Stale;
            }
        }
    }

    /// For a file that came or went, which can change what any import means.
    pub(super) fn invalidate_all(&mut self) {
        for state in self.states.values_mut() {
            if matches!(state.progress, Progress::Done { .. }) {
                state.progress = Progress::Stale;
            }
        }
    }
}

impl Server<'_> {
    pub(super) fn start_analyses(&mut self) {
        for document in Arc::clone(&self.open).values() {
            let context = self.context();
            let Some(state) = self.publishing.states.get_mut(&document.uri.0) else { continue };
            match state.progress {
                Progress::Done { .. } => continue,
                Progress::Running { generation, .. } if generation == self.generation => continue,
                Progress::Running { .. } | Progress::Stale => {}
            }
            self.publishing.analyses += 1;
            let analysis = self.publishing.analyses;
            let (document, events) = (Arc::clone(document), self.events.clone());
            let started = super::spawn(move || {
                // A cancelled analysis is started again, because the generation has changed.
                _ = analyze(&context, &document, |message, imports| {
                    let uri = document.uri.0.clone();
                    _ = events.send(Event::Publication(Publication {
                        uri,
                        analysis,
                        message,
                        imports,
                    }));
                });
            });
            // Otherwise it is tried again after the next event.
            if started.is_ok() {
                state.progress = Progress::Running { analysis, generation: self.generation };
            }
        }
    }

    pub(super) fn publish(&mut self, publication: Publication) {
        let Some(state) = self.publishing.states.get_mut(&publication.uri) else { return };
        let Progress::Running { analysis, generation } = state.progress else { return };
        if (analysis, generation) != (publication.analysis, self.generation) {
            return;
        }
        if let Some(imports) = publication.imports {
            state.progress = Progress::Done { imports };
        }
        let mut hasher = DefaultHasher::new();
        publication.message.hash(&mut hasher);
        if state.shown.replace(hasher.finish()) != state.shown {
            self.send(&publication.message);
        }
    }

    /// Clears the diagnostics of a document that was closed.
    pub(super) fn withdraw(&mut self, document: &Document) {
        self.publishing.states.remove(&document.uri.0);
        let params = json!({ "uri": document.uri, "diagnostics": [] });
        self.send(&Outgoing::notification("textDocument/publishDiagnostics", params));
    }
}

fn analyze(
    context: &Context,
    document: &Document,
    send: impl Fn(Outgoing, Option<Vec<PathBuf>>),
) -> Result<()> {
    let analysis = context.snapshot.analyze(&document.path, |partial| {
        if let Ok(message) = diagnostics::publication(context, document, &partial) {
            send(message, None);
        }
    })?;
    let imports = context.snapshot.imports(&document.path)?;
    send(diagnostics::publication(context, document, &analysis)?, Some(imports));
    Ok(())
}
