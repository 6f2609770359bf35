//! Adds the arms that a `match` lacks, each with a hole for its value.

use std::ops::Range;

use vera_db::Cancelled;
use vera_diagnostics::Location;
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, TextRange};
use vera_types::Ty;
use vera_types::error::ErrorKind;

use super::builder::{FixBuilder, FixKind, QuickFix};
use crate::features::edits::TextEdit;
use crate::features::parsed::{ParsedFile, in_file, tokens_before};

/// The checker names one missing pattern at a time. Past this many, `_` stands for the rest.
const MAX_ARMS: usize = 32;

/// Where a `match` gets its new arms.
pub(super) struct ArmInsertion {
    error: Location,
    /// The end of the last arm.
    comma: Location,
    /// After any comment on that arm.
    arms: Location,
    separator: String,
}

pub(super) fn find(source: &ParsedFile<'_>, range: &Range<usize>) -> Vec<ArmInsertion> {
    let errors = vera_types::errors(source.db, source.module).iter();
    let errors = errors.filter(|error| matches!(error.kind, ErrorKind::NotExhaustive { .. }));
    let insertion = |site| {
        let error = source.touching(site, range)?;
        let written = ast::MatchExpr::cast(source.node_of(site)?)?;
        let last_arm = written.arms().last()?.syntax().text_range();
        let last =
            tokens_before(&written.syntax().last_token()?).find(|it| it.kind() != K::Whitespace)?;
        let separator = source.separator_after(last_arm);
        let end = if separator == " " { last_arm.end() } else { last.text_range().end() };
        let [comma, arms] = [last_arm.end(), end].map(|at| source.location(TextRange::empty(at)));
        Some(ArmInsertion { error, comma, arms, separator })
    };
    errors.filter_map(|error| insertion(error.site)).collect()
}

impl FixBuilder<'_> {
    pub(super) fn add_arms(
        &mut self,
        insertion: ArmInsertion,
    ) -> Result<Option<QuickFix>, Cancelled> {
        let (start, mut patterns) = (insertion.error.range.start, Vec::new());
        let mut edited = self.snapshot.clone();
        while let Some(pattern) = in_file(&edited, self.path, |source| missing(source, start))? {
            if patterns.len() > MAX_ARMS {
                return Ok(None);
            }
            patterns.push(if patterns.len() < MAX_ARMS { pattern } else { "_".to_owned() });
            edited = self.with_edits(&insertion.edits(&patterns))?;
        }
        let edits = insertion.edits(&patterns);
        let title = match &patterns[..] {
            [only] => format!("Add an arm for {only}"),
            all => format!("Add the {} missing arms", all.len()),
        };
        Ok(self
            .checked(&edits)?
            .map(|_| QuickFix::new(FixKind::Arms, title, insertion.error, edits)))
    }
}

impl ArmInsertion {
    fn edits(&self, patterns: &[String]) -> Vec<TextEdit> {
        let arms = patterns.iter().map(|pattern| format!("{}{pattern} -> ?", self.separator));
        let arms = Vec::from_iter(arms).join(",");
        if self.comma == self.arms {
            vec![TextEdit::new(self.arms.clone(), format!(",{arms}"))]
        } else {
            vec![TextEdit::new(self.comma.clone(), ","), TextEdit::new(self.arms.clone(), arms)]
        }
    }
}

/// A pattern that the `match` at `start` does not cover.
fn missing(source: &ParsedFile<'_>, start: usize) -> Option<String> {
    vera_types::errors(source.db, source.module).iter().find_map(|error| {
        let ErrorKind::NotExhaustive { scrutinee, missing } = &error.kind else { return None };
        source.touching(error.site, &(start..start)).filter(|at| at.range.start == start)?;
        Some(with_bindings(source, scrutinee, missing).unwrap_or_else(|| missing.clone()))
    })
}

/// `Some(@Int)` for `Some(_)`, so that the field can be used.
fn with_bindings(source: &ParsedFile<'_>, scrutinee: &Ty, pattern: &str) -> Option<String> {
    let (Ty::Data(data, args), (name, fields)) = (scrutinee.unrefined(), pattern.split_once('(')?)
    else {
        return None;
    };
    let constructors = &vera_types::data_def(source.db, *data).constructors;
    let constructor = constructors.iter().find(|it| it.name == name)?;
    let binding = |ty: &Ty| {
        let written = ty.unrefined().display(source.db);
        let is_nameable = *ty.unrefined() != Ty::Unit
            && !written.contains(['?', '(', '{'])
            && written
                .split(['<', '>', ',', ' '])
                .all(|word| word.is_empty() || can_name(source, word, args));
        if is_nameable { format!("@{written}") } else { "_".to_owned() }
    };
    // A pattern that names a constructor or a literal in a field is kept as the checker wrote it.
    if fields.contains(char::is_alphanumeric) {
        return None;
    }
    let bindings: Vec<String> = constructor.field_types(args).iter().map(binding).collect();
    Some(format!("{name}({})", bindings.join(", ")))
}

/// A field's type may be one that this module does not import.
fn can_name(source: &ParsedFile<'_>, word: &str, args: &[Ty]) -> bool {
    let is_param = |arg: &Ty| matches!(arg, Ty::Param(_, name) if name == word);
    args.iter().any(is_param) || source.named_type(&word.into()).is_some()
}
