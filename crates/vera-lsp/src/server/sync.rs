//! Keeps the host's files equal to the client's buffers and to the disk.

use std::sync::Arc;

use gen_lsp_types as lsp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vera_ide::Change;

use super::Server;
use crate::documents::{self, ContentChange, Document};
use crate::rpc::{Error, Result};
use crate::text::Text;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params<D> {
    text_document: D,
    #[serde(default)]
    content_changes: Vec<ContentChange>,
}

#[derive(Deserialize)]
struct Opened {
    uri: lsp::Uri,
    version: i32,
    text: Text,
}

impl Server<'_> {
    pub(super) fn did_open(&mut self, params: Value) -> Result<()> {
        let Opened { uri, version, text } = parse(params)?.text_document;
        let path = self.host.snapshot().normalize(documents::path_of(&uri))?;
        self.store(Document::opened(uri, path, version, text, self.client.encoding));
        Ok(())
    }

    pub(super) fn did_change(&mut self, params: Value) -> Result<()> {
        let params = parse::<lsp::VersionedTextDocumentIdentifier>(params)?;
        let uri = &params.text_document.text_document_identifier.uri;
        let mut document = Document::clone(self.open.get(&uri.0).ok_or_else(|| not_open(uri))?);
        document.version = Some(params.text_document.version);
        for change in params.content_changes {
            document.apply(change);
        }
        self.store(document);
        Ok(())
    }

    pub(super) fn did_close(&mut self, params: Value) -> Result<()> {
        let lsp::TextDocumentIdentifier { uri } = parse(params)?.text_document;
        let closed = Arc::make_mut(&mut self.open).remove(&uri.0).ok_or_else(|| not_open(&uri))?;
        let mut change = Change::new();
        // Two URIs can name one file.
        match self.open.values().find(|other| other.path == closed.path) {
            Some(other) => change.set_text(&other.path, other.source.shared_text()),
            None => change.clear_text(&closed.path),
        };
        self.apply(change);
        self.host.stop_proofs_of_closed_files();
        self.generation += 1;
        self.withdraw(&closed);
        Ok(())
    }

    pub(super) fn did_change_folders(&mut self, params: &Value) {
        Arc::make_mut(&mut self.client).change_folders(&params["event"]);
        self.use_folders_as_roots();
    }

    pub(super) fn use_folders_as_roots(&mut self) {
        let roots_changed = self.host.set_folders(&self.client.roots);
        self.generation += u64::from(roots_changed);
    }

    pub(super) fn reload_modified_files(&mut self) {
        let mut change = Change::new();
        change.reload_modified();
        self.apply(change);
    }

    fn store(&mut self, document: Document) {
        let mut change = Change::new();
        change.set_text(&document.path, document.source.shared_text());
        self.apply(change);
        let may_have_changed = self.disk.take_suspicion(&self.host, &self.events);
        if may_have_changed {
            self.reload_modified_files();
        }
        let was_collected = self.host.collect_garbage();
        self.generation += u64::from(was_collected);
        self.publishing.begin_version(&document);
        Arc::make_mut(&mut self.open).insert(document.uri.0.clone(), Arc::new(document));
    }

    fn apply(&mut self, change: Change) {
        let changed = self.host.apply(change);
        self.generation += u64::from(changed);
    }
}

/// Takes the value, so that a large text is moved and not copied.
fn parse<D: DeserializeOwned>(params: Value) -> Result<Params<D>> {
    serde_json::from_value(params).map_err(Error::invalid_params)
}

fn not_open(uri: &lsp::Uri) -> Error {
    Error::invalid_params(format!("{} is not open", uri.0))
}
