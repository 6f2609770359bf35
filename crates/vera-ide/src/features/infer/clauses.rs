//! Writes clauses into the text of a file.

use std::sync::Arc;

use itertools::Itertools;
use vera_diagnostics::qualified_name;
use vera_hir::{FunctionName, Name};
use vera_infer::Proposal;
use vera_syntax::{SyntaxKind as K, SyntaxNode, TextRange};

use crate::features::ParsedFile;
use crate::features::parsed::name_of;

/// A clause that inference has added.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InferredClause {
    /// `parent.helper` for a `where` helper.
    pub function: String,
    /// `requires`, `ensures` or `decreases`.
    pub keyword: &'static str,
    /// What stands between its parentheses.
    pub expression: String,
}

pub(super) struct Addition {
    pub(super) function: FunctionName,
    pub(super) keyword: &'static str,
    pub(super) condition: String,
}

/// In the order in which a contract has them.
const KEYWORDS: [(&str, K); 3] = [
    ("requires", K::RequiresClause),
    ("ensures", K::EnsuresClause),
    ("decreases", K::DecreasesClause),
];

impl Addition {
    /// The comparisons of numbers share one clause, as a person would write them.
    pub(super) fn merged(mut proposals: Vec<(FunctionName, Proposal)>) -> Vec<Addition> {
        let functions =
            proposals.iter().map(|(function, _)| function.clone()).dedup().collect_vec();
        proposals.sort_by_key(|(function, it)| {
            (functions.iter().position(|it| it == function), it.is_postcondition)
        });
        let is_plain = |it: &Proposal| it.is_arithmetic && !it.condition.starts_with("match");
        let groups = proposals.chunk_by(|(function, one), (next_function, next)| {
            function == next_function
                && one.is_postcondition == next.is_postcondition
                && is_plain(one)
                && is_plain(next)
        });
        let addition = |group: &[(FunctionName, Proposal)]| Addition {
            function: group[0].0.clone(),
            keyword: keyword(&group[0].1),
            condition: group.iter().map(|(_, it)| &it.condition).join(" && "),
        };
        groups.map(addition).collect()
    }
}

fn keyword(proposal: &Proposal) -> &'static str {
    if proposal.is_postcondition { "ensures" } else { "requires" }
}

fn declaration(source: &ParsedFile<'_>, function: &FunctionName) -> Option<SyntaxNode> {
    source
        .node_of(function.in_module(source.db, source.module).site())?
        .ancestors()
        .find(|it| it.kind() == K::FnDecl)
}

/// Each goes after the clauses of its kind, or in place of one that is just `true`.
pub(super) fn add(
    source: &ParsedFile<'_>,
    additions: &[Addition],
) -> (Arc<str>, Vec<InferredClause>) {
    let (mut edits, mut added) = (Vec::new(), Vec::new());
    for group in additions
        .chunk_by(|one, next| (&one.function, one.keyword) == (&next.function, next.keyword))
    {
        let Addition { function, keyword, .. } = &group[0];
        let (Some(node), Some(rank)) =
            (declaration(source, function), KEYWORDS.iter().position(|it| it.0 == *keyword))
        else {
            continue;
        };
        let own = node.children().filter(|it| it.kind() == KEYWORDS[rank].1).collect_vec();
        let is_later = |it: &SyntaxNode| {
            let is_later_kind = it.kind() == K::EffectClause
                || KEYWORDS[rank + 1..].iter().any(|later| later.1 == it.kind());
            is_later_kind
                && own.last().is_none_or(|last| last.text_range().end() <= it.text_range().start())
        };
        let Some(next) = node.children().find(is_later).map(|it| it.text_range()) else { continue };
        let separator = source.separator_after(next);
        let text = group.iter().map(|it| format!("{keyword}({})", it.condition)).join(&separator);
        // A clause with a comment in it stays.
        let is_trivial = |it: &&SyntaxNode| {
            it.to_string().split_whitespace().collect::<String>() == format!("{keyword}(true)")
        };
        edits.push(match own.last().filter(is_trivial) {
            Some(trivial) => (trivial.text_range(), text),
            None => (TextRange::empty(next.start()), text + &separator),
        });
        let function = qualified_name(source.db, function.in_module(source.db, source.module));
        added.extend(group.iter().map(|it| InferredClause {
            function: function.clone(),
            keyword,
            expression: it.condition.clone(),
        }));
    }
    (edited(source, edits), added)
}

pub(super) fn holder_name(number: usize) -> Name {
    Name::new(format!("holder_of_candidate_{number}"))
}

/// After each function comes one with its signature for each of its proposals, with that as its contract. So
/// the checker types each just as it would in its real place, and an error in one costs no other.
pub(super) fn with_holders(
    source: &ParsedFile<'_>,
    proposals: &[(FunctionName, Proposal)],
) -> Arc<str> {
    let numbered = proposals.iter().enumerate().collect_vec();
    let edits = numbered.chunk_by(|one, next| one.1.0 == next.1.0).filter_map(|group| {
        let node = declaration(source, &group[0].1.0)?;
        let before_name = source.slice(TextRange::new(node.text_range().start(), name_of(&node)?.text_range().start()));
        let signature = source.slice(node.children().find(|it| it.kind() == K::Signature)?.text_range());
        let holders = group.iter().map(|(number, (_, proposal))| {
            let mut conditions = [proposal.condition.as_str(), "true"];
            conditions.rotate_left(usize::from(proposal.is_postcondition));
            let ([requires, ensures], name) = (conditions, holder_name(*number));
            format!("\n{before_name}{name}{signature} requires({requires}) ensures({ensures}) effects(pure) {{ ? }}\n")
        });
        Some((TextRange::empty(node.text_range().end()), holders.collect()))
    });
    edited(source, edits.collect())
}

fn edited(source: &ParsedFile<'_>, mut edits: Vec<(TextRange, String)>) -> Arc<str> {
    edits.sort_by_key(|(range, _)| range.start());
    let mut text = source.text.to_owned();
    for (range, new) in edits.iter().rev() {
        text.replace_range(std::ops::Range::<usize>::from(*range), new);
    }
    text.into()
}
