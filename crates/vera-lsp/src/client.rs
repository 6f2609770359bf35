//! What the client said about itself in `initialize`.

use std::path::PathBuf;

use serde_json::Value;
use vera_ide::Encoding;

use crate::documents;

#[derive(Clone)]
pub(crate) struct Client {
    /// Kept as JSON, so that one odd capability does not fail the handshake.
    capabilities: Value,
    pub(crate) encoding: Encoding,
    /// The workspace folders.
    pub(crate) roots: Vec<PathBuf>,
}

impl Client {
    pub(crate) fn new(params: &Value) -> Self {
        let capabilities = params["capabilities"].clone();
        let offered = capabilities["general"]["positionEncodings"].as_array().into_iter().flatten();
        let mut known = offered.filter_map(|name| match name.as_str()? {
            "utf-8" => Some(Encoding::Utf8),
            "utf-16" => Some(Encoding::Utf16),
            "utf-32" => Some(Encoding::Utf32),
            _ => None,
        });
        let encoding = known.next().unwrap_or(Encoding::Utf16);
        let mut roots = folders(&params["workspaceFolders"]);
        if roots.is_empty() {
            let root = params["rootUri"].as_str().and_then(documents::local_path);
            roots.extend(root.or_else(|| params["rootPath"].as_str().map(PathBuf::from)));
        }
        Self { capabilities, encoding, roots }
    }

    /// Whether the capability at a JSON pointer, such as `/workspace/applyEdit`, is `true`.
    pub(crate) fn supports(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer) == Some(&Value::Bool(true))
    }

    /// Whether there is a capability at a JSON pointer, and it is an object.
    pub(crate) fn announces(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer).is_some_and(Value::is_object)
    }

    /// Whether the capability at a JSON pointer is a list that holds `item`.
    pub(crate) fn lists(&self, pointer: &str, item: &str) -> bool {
        let list = self.capabilities.pointer(pointer).and_then(Value::as_array);
        list.is_some_and(|list| list.iter().any(|listed| listed == item))
    }

    /// Whether the capability at a JSON pointer is a list, and one without `item`.
    pub(crate) fn lacks(&self, pointer: &str, item: &str) -> bool {
        let list = self.capabilities.pointer(pointer).and_then(Value::as_array);
        list.is_some_and(|list| list.iter().all(|listed| listed != item))
    }

    pub(crate) fn change_folders(&mut self, event: &Value) {
        let removed = folders(&event["removed"]);
        self.roots.retain(|root| !removed.contains(root));
        self.roots.extend(folders(&event["added"]));
    }
}

fn folders(list: &Value) -> Vec<PathBuf> {
    let uris = list.as_array().into_iter().flatten().filter_map(|folder| folder["uri"].as_str());
    uris.filter_map(documents::local_path).collect()
}
