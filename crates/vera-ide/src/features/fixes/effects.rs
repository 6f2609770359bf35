//! Adds the effects that a function performs to its row, and to the rows of its callers.

use std::ops::Range;

use vera_db::Cancelled;
use vera_diagnostics::Location;
use vera_hir::Site;
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode};
use vera_types::core::{Callee, ExprKind};
use vera_types::error::{ErrorKind, TypeError};
use vera_types::{BuiltinOperation, Effect, Ty};

use super::builder::{FixBuilder, FixKind, QuickFix};
use crate::features::edits::{self, TextEdit};
use crate::features::parsed::{ParsedFile, in_file, one_line};
use crate::source;
use crate::speculation::{EditError, FileEdit, ScratchFiles, add_effect, row_extension};

/// How many rows of closures and helpers, and effects of the function, one fix may add to.
const MAX_STEPS: usize = 32;

/// Effects that are performed somewhere in a top-level function, and that the row there lacks.
pub(super) struct MissingEffects {
    error: Location,
    function: String,
    /// By name and as written.
    effects: Vec<(String, String)>,
    /// For a closure or a helper, the edit to its own row that adds the first effect.
    inner_row: Option<TextEdit>,
}

pub(super) fn find(source: &ParsedFile<'_>, range: &Range<usize>) -> Vec<MissingEffects> {
    let errors = vera_types::errors(source.db, source.module).iter();
    errors.filter_map(|error| missing(source, error, range)).collect()
}

fn missing(
    source: &ParsedFile<'_>,
    error: &TypeError,
    range: &Range<usize>,
) -> Option<MissingEffects> {
    let (ErrorKind::ImpureFunction(_, row) | ErrorKind::EffectNotAllowed { missing: row, .. }) =
        &error.kind
    else {
        return None;
    };
    let (db, site) = (source.db, error.site);
    let error = source.touching(site, range)?;
    let name_and_text = |effect: &Effect| {
        (effect.name(db).to_string(), with_inferred_type(source, site, effect).display(db))
    };
    let effects: Vec<_> = row.effects.iter().map(name_and_text).collect();
    let owners = source.node_of(site)?.ancestors();
    let owners: Vec<_> =
        owners.filter(|it| matches!(it.kind(), K::FnDecl | K::ClosureExpr)).collect();
    let (outermost, inner) = owners.split_last()?;
    let inner_row = match inner.first() {
        Some(owner) => Some(extended(source, owner, &effects.first()?.1)?),
        None => None,
    };
    let function = ast::FnDecl::cast(outermost.clone())?.name()?.text().to_owned();
    Some(MissingEffects { error, function, effects, inner_row })
}

/// With no row to say, the type of a `State` or an `Exn` comes from its operations.
fn with_inferred_type(source: &ParsedFile<'_>, site: Site, effect: &Effect) -> Effect {
    let mut used = vera_types::code_in(source.db, site.part).flat_map(|code| {
        code.exprs.values().filter_map(move |expr| match &expr.kind {
            ExprKind::Call { callee: Callee::Operation { operation, effect: reached }, args }
                if reached == effect =>
            {
                let argument = args.first().map(|&(argument, _)| &code.exprs[argument].ty);
                if *operation == BuiltinOperation::StateGet { Some(&expr.ty) } else { argument }
            }
            _ => None,
        })
    });
    match (effect, used.find(|ty| **ty != Ty::Unknown).map(Ty::unrefined)) {
        (Effect::State(Ty::Unknown), Some(ty)) => Effect::State(ty.clone()),
        (Effect::Exn(Ty::Unknown), Some(ty)) => Effect::Exn(ty.clone()),
        _ => effect.clone(),
    }
}

fn extended(source: &ParsedFile<'_>, owner: &SyntaxNode, effect: &str) -> Option<TextEdit> {
    let row = owner.children().find_map(ast::EffectClause::cast)?;
    let (range, text) = row_extension(&row, effect)?;
    Some(TextEdit::new(source.location(range), text))
}

impl FixBuilder<'_> {
    /// An effect that is allowed in a closure or a helper is then missing around it, so this goes
    /// on until the whole top-level function declares it.
    pub(super) fn add_effects(
        &mut self,
        missing: MissingEffects,
    ) -> Result<Option<QuickFix>, Cancelled> {
        let MissingEffects { error, function, effects, .. } = &missing;
        let remaining = |source: &ParsedFile<'_>| {
            find(source, &(0..usize::MAX)).into_iter().find(|it| {
                let first = it.effects.first();
                it.function == *function
                    && effects.iter().any(|(name, _)| first.is_some_and(|it| it.0 == *name))
            })
        };
        let (mut files, mut has_callers): (Vec<FileEdit>, _) = (Vec::new(), false);
        for _ in 0..MAX_STEPS {
            let edited = self.speculation.with_edits(&files)?;
            let Some(next) = in_file(&edited, self.path, remaining)? else {
                let written =
                    Vec::from_iter(effects.iter().map(|(_, written)| written.as_str())).join(", ");
                let callers = if has_callers { " and of its callers" } else { "" };
                let title = format!("Add {written} to the effects of '{function}'{callers}");
                let edits = self.changed_rows(files)?;
                let checked = self.checked(&edits)?;
                return Ok(
                    checked.map(|_| QuickFix::new(FixKind::Effect, title, error.clone(), edits))
                );
            };
            let step = match (next.inner_row, next.effects.first()) {
                (Some(edit), _) => {
                    let text = source::source(&edited, self.path)?;
                    let text = text.and_then(|it| edits::applied(it.text(), self.path, &[edit]));
                    Vec::from_iter(
                        text.map(|text| FileEdit { path: self.path.into(), text: text.into() }),
                    )
                }
                (None, Some((_, effect))) => {
                    let mut speculation = ScratchFiles::new(&edited.database()?);
                    speculation.set_workspace(self.workspace.to_vec());
                    speculation.set_interrupter(self.speculation.interrupter());
                    let added = match add_effect(&mut speculation, self.path, function, effect) {
                        Err(EditError::Cancelled(cancelled)) => return Err(cancelled),
                        added => added.unwrap_or_default(),
                    };
                    has_callers |= added.rewritten.len() > 1;
                    added.edits
                }
                (None, None) => Vec::new(),
            };
            if step.is_empty() {
                break;
            }
            files.retain(|earlier| step.iter().all(|later| later.path != earlier.path));
            files.extend(step);
        }
        Ok(None)
    }

    /// The small edits that give these whole texts, which differ from the files in rows alone.
    fn changed_rows(&self, files: Vec<FileEdit>) -> Result<Vec<TextEdit>, Cancelled> {
        let mut edits = Vec::new();
        for FileEdit { path, text } in files {
            edits.extend(in_file(self.snapshot, &path, |source| {
                let pairs = rows(&source.root).zip(rows(&vera_syntax::parse(&text).syntax()));
                let changed = pairs.filter(|(old, new)| one_line(old) != one_line(new));
                let edit = |(old, new): (SyntaxNode, SyntaxNode)| {
                    TextEdit::new(source.location(old.text_range()), new.to_string())
                };
                Vec::from_iter(changed.map(edit))
            })?);
        }
        Ok(edits)
    }
}

fn rows(root: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    let is_row = |node: &SyntaxNode| node.kind() == K::EffectClause;
    root.descendants()
        .filter(move |node| is_row(node) && !node.ancestors().skip(1).any(|it| is_row(&it)))
}
