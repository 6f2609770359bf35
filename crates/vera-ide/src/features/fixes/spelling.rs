//! Replaces a name that is not in scope by one that is, and that is spelled nearly the same.

use std::ops::Range;

use itertools::Itertools;
use vera_db::Cancelled;
use vera_diagnostics::Location;
use vera_hir::{imported_modules, outline};
use vera_syntax::{SyntaxKind as K, SyntaxToken};
use vera_types::Builtin;

use super::builder::{FixBuilder, FixKind, QuickFix};
use super::imports::missing_names;
use crate::features::edits::TextEdit;
use crate::features::parsed::{ParsedFile, in_file};

/// A name may differ by one slip for each so many of its characters.
const CHARS_PER_SLIP: usize = 4;
const MAX_SLIPS: usize = 2;
const MAX_CANDIDATES: usize = 5;

pub(super) struct Misspelling {
    pub(super) name: String,
    error: Location,
    /// Every use of the name in the file.
    uses: Vec<Location>,
    /// With the number of slips, the nearest first.
    candidates: Vec<(usize, String)>,
}

pub(super) fn find(source: &ParsedFile<'_>, range: &Range<usize>) -> Vec<Misspelling> {
    let missing = missing_names(source, range);
    if missing.is_empty() {
        return Vec::new();
    }
    let (known, everywhere) = (known_names(source), missing_names(source, &(0..usize::MAX)));
    let misspelling = |(name, error): (String, Location)| {
        let is_capital = |name: &str| name.starts_with(|first: char| first.is_ascii_uppercase());
        let max_slips = (name.len() / CHARS_PER_SLIP).min(MAX_SLIPS);
        let alike = known.iter().filter(|it| is_capital(it) == is_capital(&name));
        let near = alike.map(|it| (strsim::osa_distance(it, &name), it.clone()));
        let near = near.filter(|(slips, _)| (1..=max_slips).contains(slips));
        let candidates = Vec::from_iter(near.sorted().take(MAX_CANDIDATES));
        if candidates.is_empty() {
            return None;
        }
        let errors = Vec::from_iter(everywhere.iter().filter(|it| it.0 == name).map(|it| &it.1));
        Some(Misspelling { uses: uses(source, &name, &errors), name, error, candidates })
    };
    missing.into_iter().unique_by(|(name, _)| name.clone()).filter_map(misspelling).collect()
}

/// More than are in scope at any one place. Trying the fix rules out the rest.
fn known_names(source: &ParsedFile<'_>) -> Vec<String> {
    let db = source.db;
    let mut names = Vec::from_iter(Builtin::ALL.iter().map(|it| it.name().to_owned()));
    names.extend(vera_types::builtin_type_names().into_iter().map(|it| it.to_string()));
    for data in vera_types::prelude_types(db) {
        names.push(data.name(db).to_string());
        let constructors = &vera_types::data_def(db, data).constructors;
        names.extend(constructors.iter().map(|it| it.name.to_string()));
    }
    for &module in imported_modules(db, source.module).iter().flatten().chain([&source.module]) {
        for entry in &outline(db, module).entries {
            names.extend(entry.members.iter().chain([&entry.name]).map(|it| it.to_string()));
        }
    }
    names.into_iter().unique().collect()
}

/// The name's tokens in the errors. A slot repeats a misspelt type, and draws no error of its own.
fn uses(source: &ParsedFile<'_>, name: &str, errors: &[&Location]) -> Vec<Location> {
    let is_use = |token: &SyntaxToken| {
        let start = usize::from(token.text_range().start());
        token.text() == name
            && matches!(token.kind(), K::LowerIdent | K::UpperIdent)
            && source.mention(token).is_none()
            && (token.kind() == K::UpperIdent || errors.iter().any(|at| at.range.contains(&start)))
    };
    source.tokens().filter(is_use).map(|token| source.location(token.text_range())).collect()
}

impl FixBuilder<'_> {
    pub(super) fn respell(&mut self, misspelling: Misspelling) -> Result<Vec<QuickFix>, Cancelled> {
        let Misspelling { name, error, uses, candidates } = misspelling;
        let mut fixes = Vec::new();
        for (slips, candidate) in candidates {
            let edits = Vec::from_iter(uses.iter().map(|at| TextEdit::new(at.clone(), &candidate)));
            let Some(edited) = self.checked(&edits)? else { continue };
            let left = in_file(&edited, self.path, |it| missing_names(it, &(0..usize::MAX)))?;
            if left.iter().all(|(left, _)| *left != name && *left != candidate) {
                let title = format!("Replace '{name}' with '{candidate}'");
                fixes.push((slips, QuickFix::new(FixKind::Spelling, title, error.clone(), edits)));
            }
        }
        let all_slips = Vec::from_iter(fixes.iter().map(|(slips, _)| *slips));
        let marked = |(slips, fix): (usize, QuickFix)| {
            let is_preferred = all_slips.iter().filter(|&&other| other <= slips).count() == 1;
            QuickFix { is_preferred, ..fix }
        };
        Ok(fixes.into_iter().map(marked).collect())
    }
}
