//! Imports the names that are not in scope, from a module of the project that has them.

use std::ops::Range;

use itertools::Itertools;
use vera_db::{Cancelled, Supplier, suppliers};
use vera_diagnostics::text::line_ending;
use vera_diagnostics::{Diagnostic, DiagnosticCode, Location};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode, TextRange, TextSize};

use super::builder::{FixBuilder, FixKind, QuickFix};
use crate::features::edits::TextEdit;
use crate::features::parsed::{ParsedFile, in_file, one_line};

/// How many modules are offered.
const MAX_SUPPLIERS: usize = 8;

pub(super) struct MissingImport {
    fix: QuickFix,
    /// The names that it must bring into scope.
    pub(super) names: Vec<String>,
}

/// One for each module that has a name which is missing in `range`. It lists the other names too.
pub(super) fn find(source: &ParsedFile<'_>, range: &Range<usize>) -> Vec<MissingImport> {
    let missing = missing_names(source, range);
    if missing.is_empty() {
        return Vec::new();
    }
    let everywhere = missing_names(source, &(0..usize::MAX));
    let names = Vec::from_iter(everywhere.iter().map(|(name, _)| name.as_str()).unique());
    let suppliers = suppliers(source.db, source.module, &names);
    let has = |supplier: &Supplier, name: &str| supplier.names.iter().any(|(it, _)| it == name);
    let import = |supplier: &Supplier| {
        let (_, error) = missing.iter().find(|(name, _)| has(supplier, name))?;
        let listed = supplier.names.iter().map(|(_, listed)| listed).sorted().dedup().join(", ");
        let title = format!("Import {listed} from '{}'", supplier.path);
        let edit = import_edit(source, &supplier.path, &listed)?;
        let is_rival = |other: &Supplier| {
            other.path != supplier.path
                && other.names.len() >= supplier.names.len()
                && other.names.iter().any(|(name, _)| has(supplier, name))
        };
        let mut fix = QuickFix::new(FixKind::Import, title, error.clone(), vec![edit]);
        fix.is_preferred = !suppliers.iter().any(is_rival);
        Some(MissingImport { fix, names: supplier.names.iter().map(|it| it.0.clone()).collect() })
    };
    suppliers.iter().filter_map(import).take(MAX_SUPPLIERS).collect()
}

/// Each use in `range` of a name that is not in scope.
pub(super) fn missing_names(
    source: &ParsedFile<'_>,
    range: &Range<usize>,
) -> Vec<(String, Location)> {
    let errors = vera_types::errors(source.db, source.module).iter();
    let named = errors.filter_map(|error| Some((error.kind.missing_name()?, error.site)));
    named
        .filter_map(|(name, site)| Some((name.to_string(), source.touching(site, range)?)))
        .collect()
}

/// Extends the list of an import of `path`, or else adds a line after the file's header.
fn import_edit(source: &ParsedFile<'_>, path: &str, listed: &str) -> Option<TextEdit> {
    let insert =
        |at: TextSize, text| Some(TextEdit::new(source.location(TextRange::empty(at)), text));
    let mut imports = source.root.children().filter_map(ast::ImportDecl::cast);
    if let Some(import) =
        imports.find(|it| it.path().is_some_and(|it| one_line(it.syntax()) == path))
    {
        return insert(import.list()?.names().last()?.text_range().end(), format!(", {listed}"));
    }
    let (line, ending) = (format!("import {path}({listed});"), line_ending(source.text));
    let is_header = |node: &SyntaxNode| matches!(node.kind(), K::ModuleDecl | K::ImportDecl);
    let Some(last) = source.root.children().take_while(is_header).last() else {
        let mark = if source.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        return insert(source.offset(mark)?, format!("{line}{ending}{ending}"));
    };
    // A comment on the same line stays with that line, if nothing else follows it there.
    let mut end = last.text_range().end();
    let rest = source.text.get(end.into()..)?.split(['\n', '\r']).next()?;
    if rest.trim_start().starts_with("--") {
        end += TextSize::of(rest);
    }
    let gap = if last.kind() == K::ModuleDecl { ending } else { "" };
    insert(end, format!("{ending}{gap}{line}"))
}

impl FixBuilder<'_> {
    /// The effects of a function show only once it is found, and have a fix of their own.
    pub(super) fn add_import(
        &mut self,
        MissingImport { fix, names }: MissingImport,
    ) -> Result<Option<QuickFix>, Cancelled> {
        let is_about_effects = |error: &Diagnostic| {
            [DiagnosticCode::E122, DiagnosticCode::E125]
                .into_iter()
                .any(|code| error.has_code(code))
        };
        let Some(edited) = self.checked_except(&fix.edits, is_about_effects)? else {
            return Ok(None);
        };
        let left = in_file(&edited, self.path, |source| missing_names(source, &(0..usize::MAX)))?;
        let is_mended = left.iter().all(|(name, _)| !names.contains(name));
        Ok(if is_mended { Some(fix) } else { None })
    }
}
