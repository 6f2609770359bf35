//! Ghost functions: where they may be called, and which integers they make unbounded.
//!
//! Arithmetic is unbounded throughout a ghost function, and in each specification or lemma that
//! calls one. Only a value of the plain type `Int` or `Nat` can be unbounded. Data, collections and
//! other functions hold 64 bits as ever, so what their proofs assume of integers stays true. Each
//! expression gets a [`Width`], which says what happens where the two kinds of code meet.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{Db, FunctionId, Site};

use crate::core::{Callee, Code, Domain, ExprId, ExprKind, LocalId, Pat, PatId, Statement, Width};
use crate::items::checked_signature;
use crate::{Builtin, Ty, body, contract};

/// Whether the function, or one whose `where` block it is in, has the hint `ghost`.
#[salsa::tracked(returns(copy))]
pub fn is_ghost(db: &dyn Db, function: FunctionId) -> bool {
    std::iter::successors(Some(function), |function| function.parent(db))
        .any(|function| vera_hir::is_marked_ghost(db, function))
}

/// For each parameter, whether it may be given an integer of any size.
///
/// One that a ghost function hands on to a place of 64 bits may not. Its check is made at each call
/// too, where the argument is mostly known to fit, and so the function's own check can be proved.
#[salsa::tracked(returns(deref))]
pub fn unbounded_parameters(db: &dyn Db, function: FunctionId) -> Vec<bool> {
    let params = (0..).zip(plain_parameters(db, function));
    params.map(|(position, is_plain)| is_plain && !must_fit(db, function, position)).collect()
}

/// Whether the parameter itself reaches a check of its width, here or in another ghost function.
fn must_fit(db: &dyn Db, function: FunctionId, position: usize) -> bool {
    let mut reached = IndexSet::from([(function, position)]);
    let mut next = 0;
    while let Some(&(function, position)) = reached.get_index(next) {
        next += 1;
        let of_contract = contract(db, function).iter().map(|it| (&it.code, it.params[position]));
        let of_body = body(db, function).iter().map(|it| (&it.code, it.params[position]));
        for (code, param) in of_contract.chain(of_body) {
            let is_param = |id: ExprId| code.exprs[id].kind == ExprKind::Local(param);
            for (id, expr) in code.exprs.iter() {
                if is_param(id) && code.width(id) == Width::Checked {
                    return true;
                }
                if let ExprKind::Call { callee: Callee::Function { function, .. }, args } =
                    &expr.kind
                {
                    let passed = (0..).zip(args).filter(|(_, (arg, _))| is_param(*arg));
                    reached.extend(passed.map(|(position, _)| (*function, position)));
                }
            }
        }
    }
    false
}

/// For each parameter, whether the function is ghost and declares it a plain integer.
fn plain_parameters(db: &dyn Db, function: FunctionId) -> impl Iterator<Item = bool> {
    let is_ghost = is_ghost(db, function);
    let params = checked_signature(db, function).iter().flat_map(|it| &it.signature.params);
    params.map(move |ty| is_ghost && is_plain_integer(ty))
}

pub(crate) fn is_plain_integer(ty: &Ty) -> bool {
    matches!(ty, Ty::Int | Ty::Nat)
}

/// What a piece of code is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Its value is the program's, so it may not depend on a ghost function.
    Executable,
    /// A clause, a predicate, an assertion or the body of a lemma.
    Specification,
    /// Any part of a ghost function, or a specification that calls one.
    Ghost,
}

/// What the place where a value goes can take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Demand {
    AnyWidth,
    /// Only 64 bits.
    Fit,
    /// An index or a bound, which means the same however far it is beyond 64 bits.
    Position,
}

/// The widths in one piece of code, and the calls of ghost functions that it may not make.
#[derive(Default)]
pub(crate) struct GhostUses {
    pub widths: FxHashMap<ExprId, Width>,
    pub misplaced_calls: Vec<(Site, FunctionId)>,
}

/// `unbounded` are the locals from outside the roots that may hold an integer of any size.
pub(crate) fn analyse(
    db: &dyn Db,
    code: &Code,
    role: Role,
    roots: &[(ExprId, Demand)],
    unbounded: FxHashSet<LocalId>,
) -> GhostUses {
    let mut analysis = Analysis { db, code, role, unbounded, uses: GhostUses::default() };
    if role == Role::Ghost || code.calls().any(|call| is_ghost(db, call.callee)) {
        for &(root, demand) in roots {
            match role {
                Role::Specification => analysis.specification(root, demand),
                Role::Executable | Role::Ghost => _ = analysis.visit(root, demand),
            }
        }
    }
    analysis.uses
}

struct Analysis<'a> {
    db: &'a dyn Db,
    code: &'a Code,
    role: Role,
    unbounded: FxHashSet<LocalId>,
    uses: GhostUses,
}

impl Analysis<'_> {
    /// Visits a specification. One that calls no ghost function is left as it is.
    fn specification(&mut self, root: ExprId, demand: Demand) {
        let calls_ghost = |id: ExprId| self.ghost_callee(id).is_some();
        if self.role == Role::Ghost || self.code.descendants(root).into_iter().any(calls_ghost) {
            let outer = std::mem::replace(&mut self.role, Role::Ghost);
            self.visit(root, demand);
            self.role = outer;
        }
    }

    fn ghost_callee(&self, id: ExprId) -> Option<FunctionId> {
        match self.code.exprs[id].kind {
            ExprKind::Call { callee: Callee::Function { function, .. }, .. } => {
                Some(function).filter(|&function| is_ghost(self.db, function))
            }
            _ => None,
        }
    }

    /// Gives the expression its width, and says whether it passes on an unbounded value.
    fn visit(&mut self, id: ExprId, demand: Demand) -> bool {
        let code = self.code;
        // A choice hands the demand down, so only what computes a value is checked.
        let (is_unbounded, is_choice) = match &code.exprs[id].kind {
            &ExprKind::If { condition, then, otherwise } => {
                self.visit(condition, Demand::Fit);
                (self.visit_all([then, otherwise], demand), true)
            }
            ExprKind::Match { scrutinee, arms } => {
                self.bind(*scrutinee, &Vec::from_iter(arms.iter().map(|arm| arm.pattern)));
                (self.visit_all(arms.iter().map(|arm| arm.body), demand), true)
            }
            ExprKind::Block { statements, value } => {
                for statement in statements {
                    match *statement {
                        Statement::Let { pattern, value } => self.bind(value, &[pattern]),
                        Statement::Discard(value) => _ = self.visit(value, Demand::AnyWidth),
                    }
                }
                (self.visit(*value, demand), true)
            }
            _ => (self.compute(id, demand), false),
        };
        if !is_unbounded {
            return false;
        }
        let width = match demand {
            Demand::Fit if !is_choice => Width::Checked,
            Demand::Position if !is_choice => Width::Saturated,
            Demand::AnyWidth | Demand::Fit | Demand::Position => Width::Unbounded,
        };
        self.uses.widths.insert(id, width);
        width == Width::Unbounded
    }

    /// Whether any of them passes on an unbounded value.
    fn visit_all(&mut self, ids: impl IntoIterator<Item = ExprId>, demand: Demand) -> bool {
        let mut is_any_unbounded = false;
        for id in ids {
            is_any_unbounded |= self.visit(id, demand);
        }
        is_any_unbounded
    }

    /// Visits the operands of what is no choice, and says whether its own value is unbounded.
    fn compute(&mut self, id: ExprId, demand: Demand) -> bool {
        let expr = &self.code.exprs[id];
        let operands = expr.kind.children();
        match &expr.kind {
            ExprKind::Local(local) => return self.unbounded.contains(local),
            ExprKind::Arithmetic { domain: Domain::Int | Domain::Nat, .. } => {
                return self.arithmetic(operands, demand);
            }
            ExprKind::Negate(_) | ExprKind::Call { callee: Callee::Builtin(Builtin::Abs), .. }
                if *expr.ty.unrefined() != Ty::Float =>
            {
                return self.arithmetic(operands, demand);
            }
            ExprKind::Compare { .. } | ExprKind::Call { callee: Callee::Compare, .. } => {
                self.visit_all(operands, Demand::AnyWidth);
            }
            &ExprKind::Index { array: other, index: position }
            | &ExprKind::Quantify { body: other, bound: position, .. } => {
                self.visit(position, Demand::Position);
                self.visit(other, Demand::Fit);
            }
            &ExprKind::Assert(condition) | &ExprKind::Assume(condition) => {
                self.specification(condition, Demand::Fit);
            }
            ExprKind::Call { callee: Callee::Builtin(builtin), args } => {
                return self.builtin(*builtin, args);
            }
            _ => match self.ghost_callee(id) {
                Some(function) => return self.ghost_call(id, function, operands),
                None => _ = self.visit_all(operands, Demand::Fit),
            },
        }
        false
    }

    fn arithmetic(&mut self, operands: Vec<ExprId>, demand: Demand) -> bool {
        let has_unbounded_operand = self.visit_all(operands, Demand::AnyWidth);
        // From 64 bits to 64 bits, the machine's operation is the same, overflow and all.
        has_unbounded_operand || self.role == Role::Ghost && demand != Demand::Fit
    }

    fn ghost_call(&mut self, id: ExprId, function: FunctionId, args: Vec<ExprId>) -> bool {
        let Some(header) = checked_signature(self.db, function) else { return false };
        let result = &header.signature.result;
        // A ghost lemma gives nothing back, so its call is a specification wherever it stands.
        if self.role == Role::Executable && *result != Ty::Unit {
            self.uses.misplaced_calls.push((self.code.exprs[id].site, function));
        }
        let outer = std::mem::replace(&mut self.role, Role::Ghost);
        for (arg, is_plain) in args.into_iter().zip(plain_parameters(self.db, function)) {
            self.visit(arg, if is_plain { Demand::AnyWidth } else { Demand::Fit });
        }
        self.role = outer;
        is_plain_integer(result)
    }

    fn builtin(&mut self, builtin: Builtin, args: &[(ExprId, Ty)]) -> bool {
        use Builtin::*;
        if let (ArrayFold, [(array, _), seed, (step, _)]) = (builtin, args)
            && self.is_unbounded_fold(seed, *step)
        {
            self.visit(*array, Demand::Fit);
            return true;
        }
        let demand = match builtin {
            Max | Min | NatToInt => Demand::AnyWidth,
            // A key that is too large to be stored is simply not found.
            MapContains | MapGet | MapRemove | SetContains | SetRemove => Demand::AnyWidth,
            ArraySlice | StringCharCode | StringSlice => Demand::Position,
            _ => Demand::Fit,
        };
        let mut has_unbounded_argument = false;
        for (arg, ty) in args {
            let demand = if is_plain_integer(ty) { demand } else { Demand::Fit };
            has_unbounded_argument |= self.visit(*arg, demand);
        }
        has_unbounded_argument && matches!(builtin, Max | Min | NatToInt)
    }

    /// Visits the seed and the step of a fold whose accumulator is a plain integer, if the step is
    /// written in place. Such a closure is applied by that fold alone.
    fn is_unbounded_fold(&mut self, (seed, seed_ty): &(ExprId, Ty), step: ExprId) -> bool {
        let ExprKind::Closure(closure) = &self.code.exprs[step].kind else { return false };
        let Some(&accumulator) = closure.params.first() else { return false };
        let types = [seed_ty, &closure.result, &self.code.locals[accumulator].ty];
        if self.role != Role::Ghost || !types.into_iter().all(is_plain_integer) {
            return false;
        }
        self.visit(*seed, Demand::AnyWidth);
        self.unbounded.insert(accumulator);
        self.visit(closure.body, Demand::AnyWidth);
        self.uses.widths.insert(step, Width::Unbounded);
        true
    }

    /// Visits a value that is matched against each of `patterns`.
    fn bind(&mut self, value: ExprId, patterns: &[PatId]) {
        let as_local = |&pattern: &PatId| match self.code.pats[pattern] {
            Pat::Bind(local) => Some(local),
            Pat::Wildcard | Pat::Literal(_) | Pat::Tuple(_) | Pat::Constructor { .. } => None,
        };
        let locals: Vec<LocalId> = patterns.iter().filter_map(as_local).collect();
        let are_plain = locals.iter().all(|&local| is_plain_integer(&self.code.locals[local].ty));
        let is_unbounded =
            self.visit(value, if are_plain { Demand::AnyWidth } else { Demand::Fit });
        if is_unbounded {
            self.unbounded.extend(locals);
        }
    }
}
