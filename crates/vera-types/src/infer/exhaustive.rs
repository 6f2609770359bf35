//! Finds a value that no arm of a `match` covers.
//!
//! This is Maranget's usefulness algorithm, run from a work list on a fixed budget.

use vera_hir::{Db, Node};

use super::Checker;
use crate::core::{Arm, Code, ExprId, Literal, Pat, PatId};
use crate::data_def;
use crate::error::ErrorKind;

/// How many patterns may be looked at for one `match`. The problem is NP-hard.
const MAX_PATTERN_VISITS: usize = 20_000_000;

/// The patterns still to be tried, next last. `None` matches anything.
type Row = Vec<Option<PatId>>;

/// The values that begin as `prefix` does, and the arms that could still match them.
struct SearchState<'db> {
    /// Constructors in prefix order, each with the number of its fields.
    prefix: Vec<(&'db str, usize)>,
    rows: Vec<Row>,
}

struct OverBudget;

impl Checker<'_> {
    pub(super) fn check_exhaustive(&mut self, node: Node, scrutinee: ExprId, arms: &[Arm]) {
        let error = match uncovered(self.db, &self.code, arms) {
            Ok(None) => return,
            Ok(Some(missing)) => {
                ErrorKind::NotExhaustive { scrutinee: self.ty(scrutinee).clone(), missing }
            }
            Err(OverBudget) => ErrorKind::MatchTooComplex,
        };
        self.resolver.report(node, error);
    }
}

fn uncovered(db: &dyn Db, code: &Code, arms: &[Arm]) -> Result<Option<String>, OverBudget> {
    let refutable = |id: PatId| match code.pats[id] {
        Pat::Wildcard | Pat::Bind(_) => None,
        Pat::Literal(_) | Pat::Tuple(_) | Pat::Constructor { .. } => Some(id),
    };
    let rows = arms.iter().map(|arm| vec![refutable(arm.pattern)]).collect();
    let mut cases = vec![SearchState { prefix: Vec::new(), rows }];
    let mut visits_left = MAX_PATTERN_VISITS;
    let mut spend = |visits: usize| {
        visits_left = visits_left.checked_sub(visits).ok_or(OverBudget)?;
        Ok(())
    };
    while let Some(SearchState { mut prefix, rows }) = cases.pop() {
        if rows.is_empty() {
            return Ok(Some(render(&mut prefix.into_iter())));
        }
        spend(rows.iter().map(Vec::len).sum())?;
        if rows.iter().any(|row| row.iter().all(Option::is_none)) {
            continue;
        }
        let first = rows.iter().find_map(|row| *row.last()?);
        let choices = first.map_or_else(Vec::new, |first| choices(db, &code.pats[first]));
        let mut by_choice: Vec<Vec<Row>> = vec![Vec::new(); choices.len()];
        let mut others = Vec::new();
        for mut row in rows {
            let Some(head) = row.pop().flatten() else {
                others.push(row);
                continue;
            };
            if let Some((choice, fields)) = choice(&code.pats[head]) {
                row.extend(fields.iter().rev().map(|&field| refutable(field)));
                by_choice.get_mut(choice).into_iter().for_each(|rows| rows.push(row.clone()));
            }
        }
        let absent = choices.iter().zip(&by_choice).find(|(_, rows)| rows.is_empty());
        if choices.is_empty() || absent.is_some() {
            let (name, fields) = absent.map_or(("_", 0), |(choice, _)| *choice);
            prefix.push((name, fields));
            prefix.extend(std::iter::repeat_n(("_", 0), fields));
            cases.push(SearchState { prefix, rows: others });
            continue;
        }
        for (&(name, fields), mut rows) in choices.iter().zip(by_choice).rev() {
            spend(prefix.len() + others.iter().map(|row| row.len() + fields).sum::<usize>())?;
            rows.extend(others.iter().map(|row| [&row[..], &vec![None; fields]].concat()));
            cases.push(SearchState { prefix: [&prefix[..], &[(name, fields)]].concat(), rows });
        }
    }
    Ok(None)
}

/// Every constructor of the pattern's type. None, for a type with too many values to list.
fn choices<'db>(db: &'db dyn Db, pattern: &Pat) -> Vec<(&'db str, usize)> {
    match pattern {
        Pat::Literal(Literal::Bool(_)) => vec![("true", 0), ("false", 0)],
        Pat::Tuple(fields) => vec![("Tuple", fields.len())],
        Pat::Constructor { data, .. } => {
            let constructors = data_def(db, *data).constructors.iter();
            constructors.map(|each| (each.name.as_str(), each.fields.len())).collect()
        }
        Pat::Literal(_) | Pat::Wildcard | Pat::Bind(_) => Vec::new(),
    }
}

/// The pattern's position among its [`choices`], and its fields.
fn choice(pattern: &Pat) -> Option<(usize, &[PatId])> {
    match pattern {
        Pat::Literal(Literal::Bool(value)) => Some((usize::from(!value), &[])),
        Pat::Tuple(fields) => Some((0, fields)),
        Pat::Constructor { constructor, fields, .. } => Some((*constructor as usize, fields)),
        Pat::Literal(_) | Pat::Wildcard | Pat::Bind(_) => None,
    }
}

fn render<'a>(prefix: &mut impl Iterator<Item = (&'a str, usize)>) -> String {
    match prefix.next().unwrap_or(("_", 0)) {
        (name, 0) => name.to_owned(),
        (name, fields) => {
            let fields: Vec<String> = (0..fields).map(|_| render(prefix)).collect();
            format!("{name}({})", fields.join(", "))
        }
    }
}
