//! What there is to say about the code under the cursor. The solver is never asked.

use std::ops::Range;

use vera_diagnostics::text::spelled_out;
use vera_diagnostics::{Obligation, Status};
use vera_hir::Item;
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxToken, TextRange, TextSize};

use super::markdown::{code_block, code_span, escaped};
use super::names::NameTarget;
use super::parsed::{ParsedFile, one_line};
use super::slots::slot_node;

/// How many obligations the Markdown lists.
const MAX_LISTED: usize = 8;

/// The facts about an expression, a name or a contract clause. Every string is plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hover {
    /// What the facts are about. For the name in a call, the whole call.
    pub range: Range<usize>,
    /// The expression's type, with aliases expanded.
    pub ty: Option<String>,
    /// For a slot, the binding that it means, such as `width: param 1`.
    pub binding: Option<String>,
    /// What the name stands for, as Vera text; for a function, its signature and contract.
    pub declaration: Option<String>,
    /// The line comments directly above the declaration.
    pub documentation: Option<String>,
    /// The obligations of the function that is named, without those of its helpers.
    pub function_obligations: Vec<Obligation>,
    /// The obligations that this very expression or clause raises.
    pub obligations: Vec<Obligation>,
}

pub(crate) fn hover(
    source: &ParsedFile<'_>,
    offset: TextSize,
    known: &[Obligation],
) -> Option<Hover> {
    let db = source.db;
    let token = source.token_at(offset)?;
    let slot = slot_node(&token);
    let mention = source.mention_at(offset).filter(|_| slot.is_none());
    let mut hover = Hover::default();
    if let Some(definition) = mention.as_ref().map(|mention| &mention.definition) {
        hover.declaration = definition.text(source);
        hover.documentation = definition.declared(db).and_then(|it| it.documentation());
        hover.function_obligations = function_obligations(source, definition, known);
    }
    let clause =
        token.parent().filter(|it| token.kind().is_keyword() && ast::Contract::can_cast(it.kind()));
    let range = match (mention, clause) {
        (Some(mention), _) if hover.declaration.is_some() && !names_a_value(&token) => {
            mention.range
        }
        _ if token.kind().is_comment() => return None,
        (_, Some(clause)) => {
            hover.declaration = Some(one_line(&clause));
            clause.text_range()
        }
        (mention, None) => match expression_at(source, offset) {
            Some((range, ty)) => {
                hover.ty = ty;
                let slot = source.slot_around(&token).filter(|slot| slot.range == range);
                hover.binding = slot.map(|slot| slot.binder.description(source));
                range
            }
            None => mention?.range,
        },
    };
    hover.range = range.into();
    let path = source.file().path(db);
    let here =
        known.iter().filter(|it| it.location.range == hover.range && it.location.file == *path);
    hover.obligations = here.cloned().collect();
    if hover.ty.is_none() && hover.declaration.is_none() {
        return None;
    }
    Some(hover)
}

fn names_a_value(token: &SyntaxToken) -> bool {
    let is_owner =
        token.kind() == K::UpperIdent && token.next_token().is_some_and(|it| it.kind() == K::Dot);
    !is_owner && token.parent().is_some_and(|parent| ast::Expr::can_cast(parent.kind()))
}

/// The smallest expression at the cursor, or else one that ends there, and its type if known.
fn expression_at(source: &ParsedFile<'_>, offset: TextSize) -> Option<(TextRange, Option<String>)> {
    let db = source.db;
    let sites = vera_hir::sites_at(db, source.module, offset).into_iter();
    // Whatever a syntax error left out has the site of its whole declaration.
    let written = sites.filter(|&site| site != site.part.declaration());
    let found = written.filter_map(|site| {
        let (code, id) = vera_types::expr_at(db, site)?;
        Some((vera_hir::locate(db, site)?.1, &code.exprs[id].ty))
    });
    let (range, ty) = found.min_by_key(|(range, _)| range.end() == offset)?;
    match ty {
        vera_types::Ty::Unknown => Some((range, None)),
        known => Some((range, Some(known.display(db)))),
    }
}

fn function_obligations(
    source: &ParsedFile<'_>,
    definition: &NameTarget,
    known: &[Obligation],
) -> Vec<Obligation> {
    let declared = match definition {
        NameTarget::Item(Item::Function(_)) => definition.declared(source.db),
        _ => None,
    };
    let Some(declared) = declared else { return Vec::new() };
    let mut own = Range::<usize>::from(declared.node.text_range());
    if let Some(helpers) = declared.node.children().find(|child| child.kind() == K::WhereBlock) {
        own.end = helpers.text_range().start().into();
    }
    let path = declared.source.file().path(source.db);
    let is_own =
        |it: &&Obligation| own.contains(&it.location.range.start) && it.location.file == *path;
    known.iter().filter(is_own).cloned().collect()
}

impl Hover {
    /// Everything as Markdown, in which no text of the user's can act as markup.
    pub fn to_markdown(&self) -> String {
        self.render(code_block, code_span, escaped, "\n\n---\n\n")
    }

    /// Everything as plain text.
    pub fn to_plain_text(&self) -> String {
        self.render(str::to_owned, str::to_owned, str::to_owned, "\n\n")
    }

    fn render(
        &self,
        block: fn(&str) -> String,
        span: fn(&str) -> String,
        text: fn(&str) -> String,
        rule: &str,
    ) -> String {
        let list = |obligations: &mut dyn Iterator<Item = &Obligation>| {
            let item = |it: &Obligation| {
                let (kind, line) = (span(it.kind.as_str()), it.location.start.line);
                format!("- {kind} on line {line} {}: {}", outcome(it.status), span(&it.description))
            };
            let mut items: Vec<String> = obligations.take(MAX_LISTED).map(item).collect();
            let unlisted = obligations.count();
            if unlisted > 0 {
                items.push(format!("- and {unlisted} more"));
            }
            Some(items.join("\n")).filter(|list| !list.is_empty())
        };
        let all = &self.function_obligations;
        let open = || all.iter().filter(|it| it.status != Status::Verified);
        let summary = summary(all);
        let here = list(&mut self.obligations.iter());
        let (declaration, ty) =
            (self.declaration.as_deref().map(block), self.ty.as_deref().map(block));
        let sections = match ty {
            Some(_) => [vec![ty, self.binding.as_deref().map(text), here], vec![declaration]],
            None => [vec![declaration, here], Vec::new()],
        };
        let rest =
            [vec![self.documentation.as_deref().map(text)], vec![summary, list(&mut open())]];
        let sections = sections.into_iter().chain(rest);
        let sections =
            sections.map(|parts| Vec::from_iter(parts.into_iter().flatten()).join("\n\n"));
        spelled_out(&Vec::from_iter(sections.filter(|section| !section.is_empty())).join(rule))
    }
}

/// The tier of a function that has these obligations, and how many of them are proved.
fn summary(obligations: &[Obligation]) -> Option<String> {
    if obligations.is_empty() {
        return None;
    }
    let count = |status| obligations.iter().filter(|it| it.status == status).count();
    let total = obligations.len();
    let proved = count(Status::Verified);
    let checked_at_run_time = count(Status::Tier3) + count(Status::Timeout);
    let tier = if proved == total {
        "Tier 1"
    } else if proved + checked_at_run_time == total {
        "Tier 3"
    } else {
        "Not verified"
    };
    Some(format!("{tier}: {proved} of {total} obligations proved."))
}

fn outcome(status: Status) -> &'static str {
    match status {
        Status::Verified => "is proved",
        Status::Violated => "is violated",
        Status::Tier3 => "is checked at run time",
        Status::Tier3Unguarded => "is neither proved nor checked",
        Status::Timeout => "timed out, and is checked at run time",
        _ => "is not proved",
    }
}
