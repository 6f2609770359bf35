//! What a handler may see: the files and the open documents at one moment.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Uri};
use vera_ide::{Cancelled, IgnoreFiles, Interrupter, Location, Snapshot, files_in};

use crate::client::Client;
use crate::documents::{self, Document};
use crate::rpc::{Error, Result};

/// By URI.
pub(crate) type OpenDocuments = BTreeMap<String, Arc<Document>>;

pub(crate) struct Context {
    /// A handler passes [`Cancelled`] on with `?`. The server then repeats or refuses the request.
    pub(crate) snapshot: Snapshot,
    pub(crate) client: Arc<Client>,
    pub(crate) open: Arc<OpenDocuments>,
    /// Is set when the request is cancelled.
    pub(crate) interrupter: Interrupter,
    /// The documents that [`Context::file`] has already found.
    by_path: RefCell<HashMap<PathBuf, Arc<Document>>>,
}

impl Context {
    pub(crate) fn new(snapshot: Snapshot, client: Arc<Client>, open: Arc<OpenDocuments>) -> Self {
        Self {
            snapshot,
            client,
            open,
            interrupter: Interrupter::default(),
            by_path: RefCell::default(),
        }
    }

    pub(crate) fn with_interrupter(self, interrupter: Interrupter) -> Self {
        Self { interrupter, ..self }
    }

    pub(crate) fn with_snapshot(self, snapshot: Snapshot) -> Self {
        Self { snapshot, ..self }
    }

    /// The document at `uri`, open or on disk.
    pub(crate) fn document(&self, uri: &Uri) -> Result<Arc<Document>> {
        match self.open.get(&uri.0) {
            Some(document) => Ok(Arc::clone(document)),
            None => self.file(&self.snapshot.normalize(documents::path_of(uri))?),
        }
    }

    /// The document at a path that `vera-ide` gave.
    pub(crate) fn file(&self, path: &Path) -> Result<Arc<Document>> {
        if let Some(document) = self.by_path.borrow().get(path) {
            return Ok(Arc::clone(document));
        }
        let document = match self.open.values().find(|document| document.path == path) {
            Some(document) => Arc::clone(document),
            None => {
                let Some(source) = self.snapshot.source(path)? else {
                    let report = self.snapshot.check(path)?;
                    let causes = Vec::from_iter(report.errors().map(|it| it.description.as_str()));
                    return Err(Error::invalid_params(causes.join("; ")));
                };
                Arc::new(Document::on_disk(path, source, self.client.encoding))
            }
        };
        self.by_path.borrow_mut().insert(path.to_path_buf(), Arc::clone(&document));
        Ok(document)
    }

    pub(crate) fn location(&self, location: &Location) -> Result<lsp::Location> {
        let document = self.file(&location.file)?;
        Ok(lsp::Location {
            uri: document.uri.clone(),
            range: document.range(location.range.clone()),
        })
    }

    /// The document and the byte offset that a request points at.
    pub(crate) fn cursor(
        &self,
        at: &lsp::TextDocumentPositionParams,
    ) -> Result<(Arc<Document>, usize)> {
        let document = self.document(&at.text_document.uri)?;
        let offset = document.offset(at.position);
        Ok((document, offset))
    }

    /// `edits` in the protocol's form, with the version of each open document if the client takes that.
    pub(crate) fn workspace_edit(
        &self,
        edits: &[vera_ide::TextEdit],
    ) -> Result<lsp::WorkspaceEdit> {
        let is_versioned = self.client.supports("/workspace/workspaceEdit/documentChanges");
        let mut result = lsp::WorkspaceEdit::default();
        for edits in edits.chunk_by(|one, next| one.location.file == next.location.file) {
            let Some(first) = edits.first() else { continue };
            let document = self.file(&first.location.file)?;
            let edits = edits
                .iter()
                .map(|it| document.edit(it.location.range.clone(), it.new_text.clone()));
            let uri = document.uri.clone();
            if is_versioned {
                let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
                    version: document.version,
                    text_document_identifier: lsp::TextDocumentIdentifier { uri },
                };
                let edit =
                    lsp::TextDocumentEdit { text_document, edits: edits.map(Into::into).collect() };
                result.document_changes.get_or_insert_default().push(edit.into());
            } else {
                result.changes.get_or_insert_default().insert(uri, edits.collect());
            }
        }
        Ok(result)
    }

    /// The open documents, and the Vera files under the workspace folders and under the roots that
    /// those documents' `module` lines imply. Outside all of those, the files beside a document.
    pub(crate) fn workspace_files(
        &self,
        ignore_files: IgnoreFiles,
    ) -> std::result::Result<Vec<PathBuf>, Cancelled> {
        let folders = self.client.roots.iter().map(|root| root.canonicalize());
        let mut folders: Vec<PathBuf> = folders.flatten().collect();
        let mut neighbours = Vec::new();
        for document in self.open.values() {
            let root = self.snapshot.project_root(&document.path)?;
            if folders.iter().any(|folder| root.starts_with(folder)) {
                continue;
            }
            // A stray file's own folder may be a home directory, so nothing below it is searched.
            if document.path.parent() == Some(&root) {
                neighbours.extend(files_in(&root));
            } else {
                folders.push(root);
            }
        }
        let mut paths = self.snapshot.search_sources(&folders, ignore_files, &self.interrupter)?;
        paths.extend(neighbours);
        paths.extend(self.open.values().map(|document| document.path.clone()));
        paths.sort();
        paths.dedup();
        Ok(paths)
    }
}
