//! Checks bodies, contracts and predicates, and builds their core in the same pass.
//!
//! Inference is bidirectional, and has no type variables. Where a type is not yet known, as in
//! `None` or `[]`, it holds [`Ty::Unknown`]. `propagation` fills that in once the context says
//! more, and `defaulting` makes what is left `Never`. An integer literal has a *flexible* type,
//! which yields to the other arguments of a generic call and never reaches the core.
//!
//! Each query reads its own part and the signatures of what it names. Only a call that makes a
//! type parameter zero-size looks further, at one fact about the callee's body.

mod abilities;
mod calls;
mod constructors;
mod control;
mod defaulting;
mod effects;
mod exhaustive;
mod expressions;
mod generics;
mod ghost;
mod handlers;
mod operators;
mod patterns;
mod propagation;
mod scope;
mod sql;
mod unread;

use rustc_hash::FxHashMap;
use vera_hir::{DataId, Db, FunctionId, Module, Name, Node, Part, RefinementId, Site, hir};

use self::effects::EffectContext;
use self::generics::IncompleteCall;
use self::scope::Scope;
pub(crate) use self::unread::unread_warnings;
use crate::core::{
    Body, Clause, Code, Contract, Expr, ExprId, ExprKind, LocalId, Measure, Predicate,
};
use crate::display::applied;
use crate::error::{ErrorKind, MismatchContext, TypeError};
use crate::items::{CheckedSignature, checked_signature};
use crate::relate::{INT_LITERAL, fits};
use crate::resolver::{Binder, Findings, Resolver, identity};
use crate::validate::{self, Violation};
use crate::{Effect, EffectRow, Ty};

/// What checking one piece of code gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Checked<T> {
    pub core: Option<T>,
    /// The code when there is no core. An expression with an error is a hole in it.
    pub draft: Code,
    pub findings: Findings,
    pub uses: Uses,
    pub holes: Vec<Hole>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Uses {
    pub calls: Vec<(Site, FunctionId)>,
    pub constructed: Vec<DataId>,
    /// The bindings that are passed over and never read, each with its warning.
    pub unread: Vec<(LocalId, TypeError)>,
}

/// A written `?`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hole {
    /// The `?` itself.
    pub site: Site,
    /// An unknown type if the context says nothing.
    pub expected: Ty,
    /// Nearest first, and at most [`MAX_HOLE_BINDINGS`].
    pub bindings: Vec<Binding>,
}

/// How many of the bindings in scope are kept for each hole.
pub const MAX_HOLE_BINDINGS: usize = 256;

/// A slot that is in scope at a hole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// What stands between `@` and the index.
    pub slot: Name,
    /// Its index at the hole.
    pub index: usize,
    /// The type that a reference to it has.
    pub ty: Ty,
    /// Its written type.
    pub site: Site,
}

#[salsa::tracked]
pub(crate) fn checked_body(db: &dyn Db, function: FunctionId) -> Checked<Body> {
    let _span = tracing::debug_span!("checked_body", function = %function.name(db)).entered();
    let (Some(written), Some(header)) =
        (vera_hir::body(db, function), checked_signature(db, function))
    else {
        return Checked::missing();
    };
    let (mut checker, params) =
        Checker::in_function(db, Part::Body(function), function, &written.store, header);
    let name = function.name(db);
    let root = checker.check_against(
        written.root,
        &header.signature.result,
        MismatchContext::Body(name.clone()),
    );
    checker.report_impurity(Node(0), Some(name));
    checker.ghost_rules_in_body(function, &header.signature, &params, root);
    checker.finish(
        |code| Body { code, params, root },
        |body| validate::body(db, &header.signature, body),
    )
}

#[salsa::tracked]
pub(crate) fn checked_contract(db: &dyn Db, function: FunctionId) -> Checked<Contract> {
    let _span = tracing::debug_span!("checked_contract", function = %function.name(db)).entered();
    let (Some(written), Some(header)) =
        (vera_hir::contract(db, function), checked_signature(db, function))
    else {
        return Checked::missing();
    };
    let part = Part::Contract(function);
    let (mut checker, params) = Checker::in_function(db, part, function, &written.store, header);
    let result = checker.local(header.result.clone());
    let (mut requires, mut ensures, mut decreases) = (Vec::new(), Vec::new(), Vec::new());
    for clause in &written.clauses {
        let site = part.at(clause.node);
        checker.result = matches!(clause.kind, hir::ClauseKind::Ensures(_)).then_some(result);
        match &clause.kind {
            &hir::ClauseKind::Requires(condition) => {
                requires.push(Clause {
                    site,
                    condition: checker.predicate(condition, MismatchContext::Requires),
                });
            }
            &hir::ClauseKind::Ensures(condition) => {
                ensures.push(Clause {
                    site,
                    condition: checker.predicate(condition, MismatchContext::Ensures),
                });
            }
            hir::ClauseKind::Decreases(components) => {
                let components = components.iter().map(|&each| checker.measure(each)).collect();
                decreases.push(Measure { site, components });
            }
        }
    }
    let conditions = requires.iter().chain(&ensures).map(|clause| clause.condition);
    let components = decreases.iter().flat_map(|clause| clause.components.iter().copied());
    let slots = [&params[..], &[result]].concat();
    checker.ghost_rules_in_contract(function, &slots, conditions.chain(components));
    checker.finish(
        |code| Contract { code, params, result, requires, ensures, decreases },
        |contract| validate::contract(db, &header.signature, contract),
    )
}

#[salsa::tracked]
pub(crate) fn checked_predicate(db: &dyn Db, refinement: RefinementId) -> Checked<Predicate> {
    let part = refinement.site(db).part;
    let (Some(module), Some((store, &hir::TypeKind::Refined { base, predicate, .. }))) =
        (part.module(db), vera_hir::refinement(db, refinement))
    else {
        return Checked::missing();
    };
    let mut checker = Checker::new(db, module, part, store);
    let binder = checker.resolver.binder(base);
    // The part that holds the refinement reports the errors of its base.
    checker.resolver.findings.errors.clear();
    checker.refines_byte = *binder.ty.unrefined() == Ty::Byte;
    let value = checker.bind(binder);
    let condition = checker.predicate(predicate, MismatchContext::Refinement);
    checker.ghost_rules_in_predicate(condition);
    checker.finish(
        |code| Predicate { code, value, condition },
        |predicate| validate::predicate(db, predicate),
    )
}

#[salsa::tracked]
pub(crate) fn checked_invariant(db: &dyn Db, data: DataId) -> Checked<Predicate> {
    let (Some(module), Some(written @ &hir::Data { invariant: Some(invariant), .. })) =
        (data.module(db), vera_hir::data(db, data))
    else {
        return Checked::missing();
    };
    let mut checker = Checker::new(db, module, Part::Data(data), &written.store);
    let args = identity(&written.type_params);
    let slot = applied(db, data.name(db), &args).into();
    let value = checker.bind(Binder { ty: Ty::Data(data, args.into()), slot, site: data.site() });
    let condition = checker.predicate(invariant, MismatchContext::Invariant);
    checker.ghost_rules_in_predicate(condition);
    checker.finish(
        |code| Predicate { code, value, condition },
        |predicate| validate::predicate(db, predicate),
    )
}

impl Hole {
    /// Whether a reference to `binding` could stand in the hole's place.
    pub fn admits(&self, db: &dyn Db, binding: &Binding) -> bool {
        fits(db, &binding.ty, &self.expected) && !binding.ty.is_zero_size(db)
    }
}

impl<T> Checked<T> {
    fn missing() -> Self {
        Checked {
            core: None,
            draft: Code::default(),
            findings: Findings::default(),
            uses: Uses::default(),
            holes: Vec::new(),
        }
    }
}

struct Checker<'db> {
    db: &'db dyn Db,
    resolver: Resolver<'db>,
    code: Code,
    scope: Scope,
    effects: EffectContext,
    /// Every effect met so far, inside closures and handlers too.
    performed: Vec<Effect>,
    /// The row of the enclosing named function, which `old` and `new` refer to.
    declared_row: EffectRow,
    /// Set inside `ensures`.
    result: Option<LocalId>,
    /// In a refinement of `Byte`, a literal may be compared with a `Byte`.
    refines_byte: bool,
    /// The types that hold a [`INT_LITERAL`].
    flexible_types: FxHashMap<ExprId, Ty>,
    incomplete_calls: FxHashMap<ExprId, IncompleteCall>,
    /// Whether some type or type argument has had an unknown type.
    had_unknown: bool,
    let_values: FxHashMap<LocalId, ExprId>,
    holes: Vec<(ExprId, Vec<Binding>)>,
    uses: Uses,
}

impl<'db> Checker<'db> {
    fn new(db: &'db dyn Db, module: Module, part: Part, store: &'db hir::Store) -> Self {
        Checker {
            db,
            resolver: Resolver::new(db, module, part, store),
            code: Code::default(),
            scope: Scope::default(),
            effects: EffectContext::default(),
            performed: Vec::new(),
            declared_row: EffectRow::default(),
            result: None,
            refines_byte: false,
            flexible_types: FxHashMap::default(),
            incomplete_calls: FxHashMap::default(),
            had_unknown: false,
            let_values: FxHashMap::default(),
            holes: Vec::new(),
            uses: Uses::default(),
        }
    }

    fn in_function(
        db: &'db dyn Db,
        part: Part,
        function: FunctionId,
        store: &'db hir::Store,
        header: &CheckedSignature,
    ) -> (Self, Vec<LocalId>) {
        let mut checker = Checker::new(db, function.module(db), part, store);
        checker.resolver.findings.has_errors = header.findings.has_errors;
        checker.declared_row = header.signature.effects.clone();
        checker.effects = EffectContext::of_function(checker.declared_row.clone());
        let params = header.params.iter().map(|param| checker.bind(param.clone())).collect();
        (checker, params)
    }

    /// Builds the core, if the code has no error and the result passes `validate`.
    fn finish<T>(
        mut self,
        assemble: impl FnOnce(Code) -> T,
        validate: impl FnOnce(&T) -> Result<(), Violation>,
    ) -> Checked<T> {
        let mut holes = Vec::new();
        for (id, bindings) in std::mem::take(&mut self.holes) {
            let Expr { ty: expected, site, .. } = self.code.exprs[id].clone();
            let hole = Hole { site, expected: expected.clone(), bindings };
            let fitting = hole.bindings.iter().filter(|binding| hole.admits(self.db, binding));
            let fitting = fitting.cloned().collect();
            self.resolver.report(site.node, ErrorKind::Hole { expected, fitting });
            holes.push(hole);
        }
        self.uses.unread = self.unread_bindings();
        let mut findings = self.resolver.finish();
        if findings.has_errors {
            return Checked { core: None, draft: self.code, findings, uses: self.uses, holes };
        }
        if self.had_unknown {
            defaulting::default_unknown_types(&mut self.code);
        }
        let mut core = Some(assemble(self.code));
        if let Some(Err(Violation { site, rule })) = core.as_ref().map(validate) {
            // Unknown types are filled one place at a time, so only the whole core shows whether
            // the choices agree. Without unknown types, inference has itself checked every rule.
            let error = if self.had_unknown {
                ErrorKind::InconsistentTypeArguments(rule)
            } else {
                ErrorKind::InvalidCore(rule)
            };
            findings.errors.push(TypeError { site, kind: error });
            findings.has_errors = true;
            core = None;
        }
        Checked { core, draft: Code::default(), findings, uses: self.uses, holes }
    }

    fn predicate(&mut self, condition: hir::ExprId, place: MismatchContext) -> ExprId {
        self.in_predicate(|checker| checker.check_against(condition, &Ty::Bool, place))
    }

    fn measure(&mut self, component: hir::ExprId) -> ExprId {
        let id = self.in_predicate(|checker| checker.expr(component, None));
        let ty = self.ty(id).clone();
        if !ty.is_integer() && !matches!(ty.unrefined(), Ty::Data(..) | Ty::Unknown) {
            self.report_at(id, ErrorKind::BadMeasure(ty));
        }
        id
    }

    /// Adds an expression. Its type may hold a [`INT_LITERAL`].
    fn alloc(&mut self, node: Node, kind: ExprKind, mut flexible_ty: Ty) -> ExprId {
        if !flexible_ty.is_within_limits() {
            self.resolver.report(node, ErrorKind::TypeTooLarge);
            flexible_ty = Ty::Unknown;
        }
        self.had_unknown |= flexible_ty.has_unknown();
        let site = self.resolver.part.at(node);
        if !flexible_ty.any(&mut |ty| *ty == INT_LITERAL) {
            return self.code.exprs.alloc(Expr { kind, ty: flexible_ty, site });
        }
        let id =
            self.code.exprs.alloc(Expr { kind, ty: flexible_ty.with_literals_as(&Ty::Int), site });
        self.flexible_types.insert(id, flexible_ty);
        id
    }

    /// Stands for an expression whose error has been reported.
    fn failed(&mut self, node: Node) -> ExprId {
        let ty = self.resolver.error_type();
        self.alloc(node, ExprKind::Hole, ty)
    }

    fn reject(&mut self, node: Node, error: ErrorKind) -> ExprId {
        self.resolver.report(node, error);
        self.failed(node)
    }

    fn ty(&self, id: ExprId) -> &Ty {
        &self.code.exprs[id].ty
    }

    /// The type, with a [`INT_LITERAL`] for each `Int` that only literals gave.
    fn flexible_ty(&self, id: ExprId) -> &Ty {
        self.flexible_types.get(&id).unwrap_or(self.ty(id))
    }

    fn report_at(&mut self, id: ExprId, error: ErrorKind) {
        self.resolver.report(self.code.exprs[id].site.node, error);
    }
}
