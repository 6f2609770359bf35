//! The one walk over the core, and the one collection of its calls.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use vera_hir::{FunctionId, Site};

use super::{Callee, Code, ExprId, ExprKind, LocalId, Pat, Statement};
use crate::Ty;

/// A call of a function that the program declares.
#[derive(Clone, Copy, Debug)]
pub struct FunctionCall<'code> {
    /// The function that is called.
    pub callee: FunctionId,
    /// One for each type parameter of the callee.
    pub type_args: &'code Arc<[Ty]>,
    /// The whole call.
    pub site: Site,
}

impl Code {
    /// Every call of a declared function, in closures and clauses too, inner calls first.
    pub fn calls(&self) -> impl Iterator<Item = FunctionCall<'_>> {
        self.exprs.values().filter_map(|expr| match &expr.kind {
            ExprKind::Call { callee: Callee::Function { function, type_args }, .. } => {
                Some(FunctionCall { callee: *function, type_args, site: expr.site })
            }
            _ => None,
        })
    }

    /// `root` and every expression in it, outer ones first.
    pub fn descendants(&self, root: ExprId) -> Vec<ExprId> {
        let mut found = vec![root];
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            next += 1;
            found.extend(self.exprs[id].kind.children());
        }
        found
    }

    /// The locals that `root` reads and does not bind, each once.
    pub fn free_locals(&self, root: ExprId) -> Vec<LocalId> {
        let (mut read, mut bound, mut patterns) = (Vec::new(), FxHashSet::default(), Vec::new());
        for id in self.descendants(root) {
            match &self.exprs[id].kind {
                ExprKind::Local(local) => read.push(*local),
                ExprKind::Closure(closure) => bound.extend(&closure.params),
                ExprKind::Quantify { index, .. } => bound.extend([*index]),
                ExprKind::Match { arms, .. } => patterns.extend(arms.iter().map(|arm| arm.pattern)),
                ExprKind::Block { statements, .. } => {
                    patterns.extend(statements.iter().filter_map(|statement| match statement {
                        Statement::Let { pattern, .. } => Some(*pattern),
                        Statement::Discard(_) => None,
                    }));
                }
                ExprKind::Handle(handler) => {
                    bound.extend(handler.state.as_ref().map(|state| state.local));
                    let params = handler.clauses.iter().flat_map(|clause| &clause.params);
                    bound.extend(params.map(|(local, _)| *local));
                }
                _ => {}
            }
        }
        while let Some(pattern) = patterns.pop() {
            match &self.pats[pattern] {
                Pat::Bind(local) => bound.extend([*local]),
                Pat::Tuple(fields) | Pat::Constructor { fields, .. } => patterns.extend(fields),
                Pat::Wildcard | Pat::Literal(_) => {}
            }
        }
        read.retain(|local| !bound.contains(local));
        read.sort_unstable();
        read.dedup();
        read
    }
}

impl ExprKind {
    /// The expressions that stand directly inside, in the order written.
    pub fn children(&self) -> Vec<ExprId> {
        match self {
            ExprKind::Literal(_)
            | ExprKind::Hole
            | ExprKind::Local(_)
            | ExprKind::Old(_)
            | ExprKind::New(_) => Vec::new(),
            ExprKind::Not(only)
            | ExprKind::Negate(only)
            | ExprKind::Assert(only)
            | ExprKind::Assume(only)
            | ExprKind::Resume { value: only, .. } => vec![*only],
            ExprKind::Arithmetic { left, right, .. }
            | ExprKind::Compare { left, right, .. }
            | ExprKind::Logic { left, right, .. } => vec![*left, *right],
            ExprKind::Index { array, index } => vec![*array, *index],
            ExprKind::Quantify { bound, body, .. } => vec![*bound, *body],
            ExprKind::Interpolate(parts)
            | ExprKind::Array(parts)
            | ExprKind::Tuple(parts)
            | ExprKind::Construct { fields: parts, .. } => parts.clone(),
            ExprKind::Call { args, .. } => args.iter().map(|(arg, _)| *arg).collect(),
            ExprKind::Apply { function, args } => [&[*function], &args[..]].concat(),
            ExprKind::Closure(closure) => vec![closure.body],
            ExprKind::If { condition, then, otherwise } => vec![*condition, *then, *otherwise],
            ExprKind::Match { scrutinee, arms } => {
                let mut children = vec![*scrutinee];
                children.extend(arms.iter().map(|arm| arm.body));
                children
            }
            ExprKind::Block { statements, value } => {
                let values = statements.iter().map(|statement| match statement {
                    Statement::Let { value, .. } | Statement::Discard(value) => *value,
                });
                values.chain([*value]).collect()
            }
            ExprKind::Handle(handler) => {
                let mut children =
                    Vec::from_iter(handler.state.as_ref().map(|state| state.initial));
                for clause in &handler.clauses {
                    children.push(clause.body);
                    children.extend(clause.update);
                }
                children.push(handler.body);
                children
            }
        }
    }
}
