//! Lists the expressions under an expression.

use vera_types::core::{Code, ExprId, ExprKind, Statement};

/// `root` and everything in it, in no particular order.
pub(crate) fn descendants(code: &Code, root: ExprId) -> Vec<ExprId> {
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&id) = found.get(next) {
        next += 1;
        push_children(&code.exprs[id].kind, &mut found);
    }
    found
}

fn push_children(kind: &ExprKind, into: &mut Vec<ExprId>) {
    match kind {
        ExprKind::Literal(_)
        | ExprKind::Hole
        | ExprKind::Local(_)
        | ExprKind::Old(_)
        | ExprKind::New(_) => {}
        ExprKind::Not(only)
        | ExprKind::Negate(only)
        | ExprKind::Assert(only)
        | ExprKind::Assume(only)
        | ExprKind::Resume { value: only, .. } => into.push(*only),
        ExprKind::Arithmetic { left, right, .. }
        | ExprKind::Compare { left, right, .. }
        | ExprKind::Logic { left, right, .. }
        | ExprKind::Index { array: left, index: right }
        | ExprKind::Quantify { bound: left, body: right, .. } => into.extend([*left, *right]),
        ExprKind::Interpolate(parts)
        | ExprKind::Array(parts)
        | ExprKind::Tuple(parts)
        | ExprKind::Construct { fields: parts, .. } => into.extend(parts),
        ExprKind::Call { args, .. } => into.extend(args.iter().map(|(arg, _)| *arg)),
        ExprKind::Apply { function, args } => into.extend([function].into_iter().chain(args)),
        ExprKind::Closure(closure) => into.push(closure.body),
        ExprKind::If { condition, then, otherwise } => into.extend([*condition, *then, *otherwise]),
        ExprKind::Match { scrutinee, arms } => {
            into.extend([*scrutinee].into_iter().chain(arms.iter().map(|arm| arm.body)));
        }
        ExprKind::Block { statements, value } => {
            into.extend(statements.iter().map(|statement| match statement {
                Statement::Let { value, .. } | Statement::Discard(value) => *value,
            }));
            into.push(*value);
        }
        ExprKind::Handle(handler) => {
            into.extend(handler.state.as_ref().map(|state| state.initial));
            for clause in &handler.clauses {
                into.extend([clause.body].into_iter().chain(clause.update));
            }
            into.push(handler.body);
        }
    }
}
