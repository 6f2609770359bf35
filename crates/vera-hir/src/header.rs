//! A file's `module` line and imports. They are found without parsing its declarations, so that
//! following the imports of a project costs little.

use vera_syntax::Parse;
use vera_syntax::ast::{self, AstNode};

use crate::input::unnoted;
use crate::lower::{dotted, name};
use crate::{Db, File, FileText, Import, Name, Read};

/// The lines that open a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Header {
    /// The dotted path of the `module` line.
    pub path: Option<Name>,
    /// In source order.
    pub imports: Vec<Import>,
}

/// The `module` line and the imports of `file`.
#[salsa::tracked]
pub fn file_header(db: &dyn Db, file: File) -> Header {
    Read::Header(file).note(db);
    let FileText::Present(text) = file.unnoted_text(db) else { return Header::default() };
    let start = vera_syntax::parse(&text[..vera_syntax::header_len(text)]);
    // How the parser recovers from an error can depend on what follows.
    let parse = if start.errors().is_empty() { &start } else { unnoted::parse(db, file) };
    header_of(parse)
}

/// The path of an import. One that has none is left out of the header.
pub(crate) fn import_path(import: &ast::ImportDecl) -> Option<ast::ModulePath> {
    import.path().filter(|path| path.segments().next().is_some())
}

fn header_of(parse: &Parse) -> Header {
    let mut header = Header::default();
    for node in parse.syntax().children() {
        if let Some(module) = ast::ModuleDecl::cast(node.clone()) {
            header.path = module.path().map(|path| dotted(&path));
        } else if let Some(import) = ast::ImportDecl::cast(node)
            && let Some(path) = import_path(&import)
        {
            let names = import.list().map(|list| list.names().map(Some).map(name).collect());
            header.imports.push(Import { path: dotted(&path), names });
        }
    }
    header
}
