//! Keeps run-time text out of SQL, and matches placeholders with their values.

use vera_hir::Node;

use super::Checker;
use crate::core::{Callee, ExprId, ExprKind, Literal};
use crate::error::ErrorKind;
use crate::{Builtin, Ty};

/// How many bytes and pieces a statement may be built from. `let` can double a text at each step.
const MAX_SQL_SIZE: usize = 4 << 20;

impl Checker<'_> {
    pub(super) fn check_sql(&mut self, call: Node, sql: ExprId, values: ExprId) {
        if *self.ty(sql).unrefined() != Ty::String || self.code.exprs[sql].kind == ExprKind::Hole {
            return;
        }
        let Some(text) = self.literal_text(sql) else {
            return self.report_at(sql, ErrorKind::SqlNotLiteral);
        };
        match (placeholders(&text), self.definition(values)) {
            (None, _) => self.resolver.report(call, ErrorKind::SqlNamedPlaceholder),
            (Some(placeholders), ExprKind::Array(values)) if values.len() != placeholders => {
                let values = values.len();
                self.resolver.report(call, ErrorKind::SqlPlaceholderCount { placeholders, values });
            }
            (Some(_), _) => {}
        }
    }

    /// The expression, or what `let` bound it to.
    fn definition(&self, mut id: ExprId) -> &ExprKind {
        while let ExprKind::Local(local) = self.code.exprs[id].kind
            && let Some(&value) = self.let_values.get(&local)
        {
            id = value;
        }
        &self.code.exprs[id].kind
    }

    fn literal_text(&self, id: ExprId) -> Option<String> {
        let (mut text, mut pending, mut pieces) = (String::new(), vec![id], 0);
        while let Some(id) = pending.pop() {
            match &self.code.exprs[id].kind {
                ExprKind::Literal(Literal::String(piece)) => text.push_str(piece),
                ExprKind::Local(local) => pending.push(*self.let_values.get(local)?),
                ExprKind::Interpolate(parts) => pending.extend(parts.iter().rev()),
                ExprKind::Call { callee: Callee::Builtin(Builtin::StringConcat), args } => {
                    pending.extend(args.iter().rev().map(|(arg, _)| arg));
                }
                _ => return None,
            }
            pieces += 1;
            if pieces + text.len() > MAX_SQL_SIZE {
                return None;
            }
        }
        Some(text)
    }
}

/// Counts each `?` outside quotes and comments. `None` if a placeholder has a number or a name.
fn placeholders(sql: &str) -> Option<usize> {
    let mut count = 0;
    let mut rest = sql.chars();
    while let Some(current) = rest.next() {
        let after = rest.as_str();
        let closer = match (current, after.chars().next()) {
            ('\'', _) => "'",
            ('"', _) => "\"",
            ('`', _) => "`",
            ('[', _) => "]",
            ('-', Some('-')) => "\n",
            ('/', Some('*')) => {
                rest.next();
                "*/"
            }
            ('?', Some('0'..='9')) => return None,
            (':' | '@' | '$', Some(next)) if next.is_alphanumeric() || next == '_' => return None,
            _ => {
                count += usize::from(current == '?');
                continue;
            }
        };
        rest = rest.as_str().split_once(closer).map_or("", |(_, beyond)| beyond).chars();
    }
    Some(count)
}
