//! Decides which functions, clauses and predicates stay, and which expressions are rewritten.
//!
//! A check stays unless it is removable. Proofs elsewhere may rely on it, so if the reference would not
//! make it, it is rewritten into one that the reference does make, or else refused.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use vera_db::Database;
use vera_diagnostics::{Diagnostic, Severity, locate};
use vera_eval::{CheckId, RemovedChecks};
use vera_hir::{DataId, FunctionId, Module, Part, RefinementId, Site};
use vera_types::core::{Callee, Code, ExprId, ExprKind, Literal, Pat, PatId, Statement};
use vera_types::{
    BuiltinOperation, Effect, Ty, body, contract, invariant, is_ghost, meaning, predicate,
    signature,
};
use vera_verify::{
    Subject, SubjectKind, is_proved_everywhere, reached_subjects, refinements_of,
    unproved_narrowings,
};

/// A piece of code that may stay.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    /// Its body, its measures, and each `ensures` that is not removed.
    Function(FunctionId),
    Precondition(FunctionId),
    Invariant(DataId),
    Refinement(RefinementId),
}

/// What becomes of an expression.
#[derive(Clone, Copy)]
pub(super) enum Rewrite {
    Dropped,
    /// It is passed through a function that checks the invariant of this type.
    Checked(DataId),
    /// It is bound to a slot of this type, and read back.
    Bound(&'static str),
    /// The negation becomes a subtraction, which the reference does not let wrap.
    Subtracted,
}

pub(super) struct Plan<'db> {
    pub(super) db: &'db Database,
    pub(super) removed: RemovedChecks,
    pub(super) kept: IndexSet<Piece>,
    pub(super) rewrites: FxHashMap<Site, Rewrite>,
    /// For each function, the `ensures` clauses that must become assertions.
    pub(super) asserted: FxHashMap<FunctionId, Vec<Site>>,
    /// Each `match` with a literal inside a pattern, with the type of what it matches.
    pub(super) guarded_matches: IndexMap<Site, Ty>,
    refusals: Vec<Diagnostic>,
}

impl<'db> Plan<'db> {
    pub(super) fn new(db: &'db Database, entry: Module) -> Result<Self, Vec<Diagnostic>> {
        let entries =
            Vec::from_iter(meaning::public_functions(db, entry).filter(|&it| !is_ghost(db, it)));
        let called_from_outside =
            entries.iter().flat_map(|&it| [Piece::Function(it), Piece::Precondition(it)]);
        let mut plan = Plan {
            db,
            removed: vera_db::removed_checks(db, &entries),
            kept: called_from_outside.chain(kept_refinements(db, &entries)).collect(),
            rewrites: FxHashMap::default(),
            asserted: FxHashMap::default(),
            guarded_matches: IndexMap::new(),
            refusals: Vec::new(),
        };
        let mut next = 0;
        while let Some(&piece) = plan.kept.get_index(next) {
            next += 1;
            plan.visit(piece);
        }
        if plan.refusals.is_empty() { Ok(plan) } else { Err(plan.refusals) }
    }

    fn visit(&mut self, piece: Piece) {
        let db = self.db;
        match piece {
            Piece::Function(function) => {
                let (Some(contract), Some(body)) = (contract(db, function), body(db, function))
                else {
                    return;
                };
                let mut ensures = Vec::from_iter(contract.ensures.iter().filter(|clause| {
                    contract.code.exprs[clause.condition].kind
                        != ExprKind::Literal(Literal::Bool(true))
                }));
                ensures
                    .retain(|clause| !self.removed.contains(&CheckId::Postcondition(clause.site)));
                self.keep_postconditions(function, &contract.code, &ensures);
                self.keep_measures(function, contract);
                let measures =
                    contract.decreases.iter().flat_map(|it| it.components.iter().copied());
                let subject = Subject::of_function(db, function);
                self.visit_code(
                    subject,
                    &contract.code,
                    measures.chain(ensures.iter().map(|it| it.condition)),
                );
                self.visit_code(subject, &body.code, [body.root]);
            }
            Piece::Precondition(function) => {
                let Some(contract) = contract(db, function) else { return };
                let conditions = contract.requires.iter().map(|clause| clause.condition);
                self.visit_code(Subject::of_function(db, function), &contract.code, conditions);
            }
            Piece::Invariant(data) => {
                let Some(found) = invariant(db, data) else { return };
                self.visit_code(
                    Subject::new(db, SubjectKind::Invariant(data)),
                    &found.code,
                    [found.condition],
                );
            }
            Piece::Refinement(id) => {
                let Some(found) = predicate(db, id) else { return };
                self.visit_code(
                    Subject::new(db, SubjectKind::Refinement(id)),
                    &found.code,
                    [found.condition],
                );
            }
        }
    }

    fn visit_code(
        &mut self,
        subject: Subject,
        code: &Code,
        roots: impl IntoIterator<Item = ExprId>,
    ) {
        let unproved = unproved_narrowings(self.db, subject);
        let mut pending = Vec::from_iter(roots);
        while let Some(id) = pending.pop() {
            let (kind, site) = (&code.exprs[id].kind, code.exprs[id].site);
            let is_dropped = match kind {
                ExprKind::Assume(_) => true,
                ExprKind::Assert(_) => self.removed.contains(&CheckId::Assertion(site)),
                ExprKind::Call { .. } => self.removed.contains(&CheckId::LemmaCall(site)),
                _ => false,
            };
            if is_dropped {
                self.rewrites.insert(site, Rewrite::Dropped);
                continue;
            }
            if unproved.iter().any(|(at, ty)| *at == site && constrains_parts(ty)) {
                let fix = "Prove it, or build the value from parts that have their types.";
                self.refuse(
                    site,
                    "does not check the parts of this value, whose type is not proved",
                    fix,
                );
            }
            self.keep_operand_types(code, id, &unproved);
            self.visit_expression(code, id, &unproved);
            pending.extend(kind.children());
        }
    }

    fn visit_expression(&mut self, code: &Code, id: ExprId, unproved: &[(Site, &Ty)]) {
        let site = code.exprs[id].site;
        match &code.exprs[id].kind {
            ExprKind::Call { callee: Callee::Function { function, .. }, .. } => {
                self.kept.insert(Piece::Function(*function));
                if !self.removed.contains(&CheckId::Precondition(site)) {
                    self.kept.insert(Piece::Precondition(*function));
                }
            }
            ExprKind::Call { callee: Callee::Builtin(_), args } => {
                for arg in args.iter().map(|(arg, _)| &code.exprs[*arg]) {
                    if let ExprKind::Call {
                        callee: Callee::Operation { operation: BuiltinOperation::IoArgs, .. },
                        ..
                    } = arg.kind
                    {
                        // The reference cannot tell its type there, and drops the function.
                        self.rewrites.insert(arg.site, Rewrite::Bound("Array<String>"));
                    }
                }
            }
            ExprKind::Call { callee: Callee::UserOperation { .. }, .. } => {
                self.refuse(
                    site,
                    "cannot compile an operation of a user's effect",
                    "Pass a function instead.",
                );
            }
            ExprKind::Construct { data, .. }
                if invariant(self.db, *data).is_some()
                    && !self.removed.contains(&CheckId::Invariant(site)) =>
            {
                self.kept.insert(Piece::Invariant(*data));
                self.rewrites.insert(site, Rewrite::Checked(*data));
            }
            ExprKind::Negate(operand) if *code.exprs[*operand].ty.unrefined() == Ty::Int => {
                self.rewrites.entry(site).or_insert(Rewrite::Subtracted);
            }
            ExprKind::Quantify { result: Ty::Refined(_), .. } => {
                self.refuse(
                    site,
                    "does not check the refined result of a quantifier's function",
                    "Make it `@Bool`.",
                );
            }
            ExprKind::Closure(closure) => {
                let takes_nat =
                    closure.params.iter().any(|&it| *code.locals[it].ty.unrefined() == Ty::Nat);
                let is_here = |at: Site| at == site || at == code.exprs[closure.body].site;
                if takes_nat
                    && unproved.iter().any(|(at, ty)| is_here(*at) && *ty.unrefined() == Ty::Nat)
                {
                    self.refuse(
                        site,
                        "does not check this function's `Nat` parameter, which is not proved",
                        "Prove it, or take an `Int` and bind that with a `let`.",
                    );
                }
            }
            ExprKind::Match { scrutinee, arms } => {
                if arms.iter().any(|arm| has_inner_literal(code, arm.pattern)) {
                    self.guarded_matches.insert(site, code.exprs[*scrutinee].ty.clone());
                    // An `if` takes its type from another branch than a `match` does.
                    let ty = code.exprs[id].ty.unrefined();
                    let is_mixed = arms.iter().any(|arm| code.exprs[arm.body].ty.unrefined() != ty);
                    if is_mixed && matches!(ty, Ty::Int | Ty::Nat) {
                        let slot = if *ty == Ty::Nat { "Nat" } else { "Int" };
                        self.rewrites.entry(site).or_insert(Rewrite::Bound(slot));
                    }
                }
                arms.iter().for_each(|arm| self.visit_pattern(code, arm.pattern, site))
            }
            ExprKind::Block { statements, .. } => {
                for statement in statements {
                    if let Statement::Let { pattern, .. } = statement {
                        self.visit_pattern(code, *pattern, site);
                    }
                }
            }
            _ => {}
        }
    }

    fn visit_pattern(&mut self, code: &Code, pattern: PatId, site: Site) {
        let (Pat::Tuple(parts) | Pat::Constructor { fields: parts, .. }) = &code.pats[pattern]
        else {
            return;
        };
        let has =
            |is_wanted: fn(&Pat) -> bool| parts.iter().any(|&part| is_wanted(&code.pats[part]));
        let is_tuple_in_contract =
            matches!((&code.pats[pattern], site.part), (Pat::Tuple(_), Part::Contract(_)));
        if is_tuple_in_contract
            && has(|it| *it == Pat::Wildcard)
            && has(|it| matches!(it, Pat::Bind(_)))
        {
            self.refuse(
                site,
                "drops a function with `_` in a tuple pattern of its contract",
                "Bind each part.",
            );
        }
        parts.iter().for_each(|&part| self.visit_pattern(code, part, site));
    }

    pub(super) fn refuse(&mut self, site: Site, cause: &str, fix: &str) {
        let description =
            format!("This cannot be erased, since the reference compiler {cause}. {fix}");
        let refusal = Diagnostic::new(Severity::Error, None, description, locate(self.db, site));
        if !self.refusals.contains(&refusal) {
            self.refusals.push(refusal);
        }
    }
}

/// Those that test an argument from outside, that tell slots or effects apart, or that are not proved somewhere.
fn kept_refinements(db: &Database, entries: &[FunctionId]) -> Vec<Piece> {
    let subjects = reached_subjects(db, entries);
    let functions = || subjects.iter().filter_map(|it| it.function(db));
    let exprs = functions().flat_map(|it| body(db, it)).flat_map(|it| it.code.exprs.values());
    let handled = exprs.filter_map(|expr| match &expr.kind {
        ExprKind::Handle(handler) => Some(&handler.effect),
        _ => None,
    });
    let in_rows = functions().flat_map(|it| signature(db, it)).flat_map(|it| &it.effects.effects);
    let params = entries.iter().flat_map(|&it| signature(db, it)).flat_map(|it| &it.params);
    let contracts = functions().flat_map(|it| contract(db, it)).map(|it| &it.code);
    let codes = functions().flat_map(|it| body(db, it)).map(|it| &it.code).chain(contracts);
    let locals = codes.flat_map(|code| code.locals.values());
    let params = params.chain(locals.flat_map(|local| local.ty.unrefined().components()));
    let needed = refinements_of(db, params.chain(handled.chain(in_rows).flat_map(Effect::args)));
    let needed = needed.map(FxHashSet::from_iter);

    let kept = |subject: &Subject| {
        let SubjectKind::Refinement(id) = subject.kind(db) else { return None };
        let is_needed = needed.as_ref().is_none_or(|needed| needed.contains(subject));
        (is_needed || !is_proved_everywhere(db, *subject, &subjects))
            .then_some(Piece::Refinement(*id))
    };
    subjects.iter().filter_map(kept).collect()
}

/// Whether the type says anything of the elements or the fields of its values, is that of a function,
/// or refines another refinement.
fn constrains_parts(ty: &Ty) -> bool {
    let mut is_constrained = |ty: &Ty| matches!(ty, Ty::Nat | Ty::Refined(_));
    matches!(ty, Ty::Refined(it) if matches!(it.base, Ty::Refined(_)))
        || matches!(ty.unrefined(), Ty::Fn(_))
        || ty.unrefined().components().any(|part| part.any(&mut is_constrained))
}

fn has_inner_literal(code: &Code, pattern: PatId) -> bool {
    let (Pat::Tuple(parts) | Pat::Constructor { fields: parts, .. }) = &code.pats[pattern] else {
        return false;
    };
    let is_literal = |part: PatId| matches!(code.pats[part], Pat::Literal(_));
    parts.iter().any(|&part| is_literal(part) || has_inner_literal(code, part))
}
