//! Decides which documents to analyse, and publishes only the results that are still current.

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
    states: HashMap<String, DocumentState>,
    /// How many analyses were started, and so the number of the last.
    analyses: u64,
}

#[derive(Default)]
struct DocumentState {
    stage: AnalysisStage,
    /// A digest of the last publication for this version.
    last_digest: Option<u64>,
}

#[derive(Default)]
enum AnalysisStage {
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
    /// Marks `document` and those that import it as stale.
    pub(super) fn invalidate(&mut self, document: &Document) {
        self.states.insert(document.uri.0.clone(), DocumentState::default());
        for state in self.states.values_mut() {
            if matches!(&state.stage, AnalysisStage::Done { imports } if imports.contains(&document.path))
            {
                state.stage = AnalysisStage::Stale;
            }
        }
    }

    /// For a file that came or went, which can change what any import means.
    pub(super) fn invalidate_all(&mut self) {
        for state in self.states.values_mut() {
            if matches!(state.stage, AnalysisStage::Done { .. }) {
                state.stage = AnalysisStage::Stale;
            }
        }
    }
}

impl Server<'_> {
    pub(super) fn start_analyses(&mut self) {
        for document in Arc::clone(&self.open).values() {
            let context = self.context();
            let Some(state) = self.publishing.states.get_mut(&document.uri.0) else { continue };
            match state.stage {
                AnalysisStage::Done { .. } => continue,
                AnalysisStage::Running { generation, .. } if generation == self.generation => {
                    continue;
                }
                AnalysisStage::Running { .. } | AnalysisStage::Stale => {}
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
                state.stage = AnalysisStage::Running { analysis, generation: self.generation };
            }
        }
    }

    pub(super) fn publish(&mut self, publication: Publication) {
        let Some(state) = self.publishing.states.get_mut(&publication.uri) else { return };
        let AnalysisStage::Running { analysis, generation } = state.stage else { return };
        if (analysis, generation) != (publication.analysis, self.generation) {
            return;
        }
        if let Some(imports) = publication.imports {
            state.stage = AnalysisStage::Done { imports };
        }
        let mut hasher = DefaultHasher::new();
        publication.message.hash(&mut hasher);
        let digest = Some(hasher.finish());
        if state.last_digest != digest {
            state.last_digest = digest;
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
    let _span = tracing::debug_span!("diagnostics", uri = %document.uri.0).entered();
    let analysis = context.snapshot.analyze(&document.path, |partial| {
        if let Ok(message) = diagnostics::publication(context, document, &partial) {
            send(message, None);
        }
    })?;
    let imports = context.snapshot.imports(&document.path)?;
    send(diagnostics::publication(context, document, &analysis)?, Some(imports));
    Ok(())
}
