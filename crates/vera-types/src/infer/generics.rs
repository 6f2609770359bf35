//! Checks arguments against a signature, inferring its type arguments and row variables.
//!
//! Arguments bind type parameters from left to right. The first binding wins, except that unknown
//! types and integer literals yield.

use std::sync::Arc;

use vera_hir::{Db, Name, Node, hir};

use super::Checker;
use crate::core::{Callee, ExprId, ExprKind};
use crate::error::{CalleeKind, ErrorKind, MismatchContext};
use crate::relate::{INT_LITERAL, fits};
use crate::resolver::identity;
use crate::{Effect, EffectRow, FnTy, Signature, Ty};

/// Each round fills an unknown type, but may bring new ones in. Past this, the validator has the
/// last word.
const MAX_SHARING_ROUNDS: usize = 8;

/// A call to check.
pub(super) struct Application<'a> {
    pub node: Node,
    pub callee_kind: CalleeKind,
    pub name: &'a Name,
    pub signature: &'a Signature,
    /// How many type parameters the callee shares with the caller.
    pub inherited: usize,
    pub args: &'a [hir::ExprId],
    pub expected: Option<&'a Ty>,
}

/// A signature with its type arguments put in.
pub(super) struct InstantiatedCall {
    pub args: Vec<(ExprId, Ty)>,
    pub type_args: Vec<Ty>,
    /// May hold a [`INT_LITERAL`].
    pub result: Ty,
    pub effects: EffectRow,
    pub open: Option<IncompleteCall>,
}

/// A call whose type arguments have unknown types that its context may yet fill.
pub(super) struct IncompleteCall {
    params: Vec<Ty>,
    result: Ty,
    rows: Rows,
    type_args: Vec<Ty>,
}

struct TypeArguments<'db> {
    db: &'db dyn Db,
    bound: Vec<Ty>,
    /// A type parameter for which two arguments disagree below the top level.
    conflict: Option<usize>,
    /// The type parameters for which an empty map or set stands beside another argument.
    beside_empty: Vec<usize>,
    /// The type parameters that the type of a function argument mentions.
    in_functions: Vec<usize>,
    /// The effects that arguments give to row variables.
    rows: Vec<(Name, Effect)>,
}

impl Checker<'_> {
    pub(super) fn apply(&mut self, call: &Application<'_>) -> InstantiatedCall {
        let Application { node, callee_kind, name, signature, .. } = *call;
        let mut inference =
            TypeArguments::new(self.db, vec![Ty::Unknown; signature.type_params.len()]);
        let mut wanted = TypeArguments::new(self.db, inference.bound.clone());
        if let Some(expected) = call.expected {
            wanted.bind(&signature.result, expected);
        }
        let mut args = Vec::with_capacity(call.args.len());
        for (position, &arg) in call.args.iter().enumerate() {
            let param = signature.params.get(position);
            let known = if callee_kind == CalleeKind::Constructor { &wanted } else { &inference };
            let arg = self.expr(arg, param.map(|param| known.hint(param)).as_ref());
            if let Some(param) = param {
                inference.bind(param, self.flexible_ty(arg));
            }
            args.push(arg);
        }
        self.conclude(call, &args, &mut inference, wanted.bound);

        let conflict = inference.conflict();
        let rows = Rows {
            variables: signature.type_params.iter().skip(call.inherited).cloned().collect(),
            given: inference.rows,
        };
        let params = &signature.params;
        self.share_type_arguments(&mut inference.bound, params, &rows, &args);
        let type_args: Vec<Ty> =
            inference.bound.iter().map(|ty| ty.with_literals_as(&Ty::Int)).collect();
        let declared = params.iter().map(|param| rows.instantiate(param, &type_args));
        let args: Vec<(ExprId, Ty)> = args.into_iter().zip(declared).collect();
        let conflict = conflict.filter(|_| callee_kind == CalleeKind::Function);
        if call.args.len() != params.len() {
            let (name, expected, found) = (name.clone(), params.len(), call.args.len());
            self.resolver.report(node, ErrorKind::Arity { callee_kind, name, expected, found });
        } else if let Some(param) = conflict.and_then(|index| signature.type_params.get(index)) {
            let (callee, param) = (name.clone(), param.clone());
            self.resolver.report(node, ErrorKind::ConflictingTypeArgument { callee, param });
        } else if !args.iter().all(|(_, param)| param.is_within_limits()) {
            self.resolver.report(node, ErrorKind::TypeTooLarge);
        } else {
            for (position, (arg, param)) in args.iter().enumerate() {
                self.enter(
                    *arg,
                    param,
                    MismatchContext::Argument(callee_kind, name.clone(), position),
                );
            }
        }
        let mut effects = rows.instantiate_row(&signature.effects, &type_args);
        if !effects.effects.iter().flat_map(Effect::args).all(Ty::is_within_limits) {
            self.resolver.report(node, ErrorKind::TypeTooLarge);
            effects = EffectRow::default();
        }
        InstantiatedCall {
            args,
            result: rows.instantiate(&signature.result, &inference.bound),
            effects,
            open: (type_args.iter().any(Ty::has_unknown)).then(|| IncompleteCall {
                params: params.clone(),
                result: signature.result.clone(),
                rows,
                type_args: type_args.clone(),
            }),
            type_args,
        }
    }

    /// Fills the unknown types of the arguments from the type arguments, and those of the type
    /// arguments from the arguments, until neither learns more.
    ///
    /// Two unknown types of an argument may be one type, as in the `fn(T -> T)` that a generic call
    /// returns. Filling one then decides the other, and the call must not fill that a second time.
    fn share_type_arguments(
        &mut self,
        type_args: &mut [Ty],
        params: &[Ty],
        rows: &Rows,
        args: &[ExprId],
    ) {
        for _ in 0..MAX_SHARING_ROUNDS {
            if !type_args.iter().any(Ty::has_unknown) {
                return;
            }
            let known: Vec<Ty> = type_args.iter().map(|ty| ty.with_literals_as(&Ty::Int)).collect();
            let mut learned = TypeArguments::new(self.db, vec![Ty::Unknown; known.len()]);
            for (&arg, param) in args.iter().zip(params) {
                if !self.ty(arg).has_unknown() {
                    continue;
                }
                let declared = rows.instantiate(param, &known);
                if declared.is_within_limits() && fits(self.db, self.ty(arg), &declared) {
                    self.fill(arg, &declared);
                    learned.bind(param, self.ty(arg));
                }
            }
            let mut has_changed = false;
            for ((own, known), learned) in type_args.iter_mut().zip(&known).zip(&learned.bound) {
                if known.filled(learned) != *known {
                    *own = own.filled(learned);
                    has_changed = true;
                }
            }
            if !has_changed {
                return;
            }
        }
    }

    /// Decides what the arguments left open, from the row and from the expected type.
    fn conclude(
        &self,
        call: &Application<'_>,
        args: &[ExprId],
        inference: &mut TypeArguments<'_>,
        wanted: Vec<Ty>,
    ) {
        if inference.bound.is_empty() {
            return;
        }
        for effect in &call.signature.effects.effects {
            let loose = effect.map_args(|arg| inference.hint(arg));
            let allowed = self.effects.allowed(self.db, &loose);
            for (param, arg) in effect.args().iter().zip(allowed.map_or(&[][..], Effect::args)) {
                inference.bind(param, arg);
            }
        }
        let own = identity(&call.signature.type_params);
        for (index, (bound, wanted)) in inference.bound.iter_mut().zip(wanted).enumerate() {
            if *bound == Ty::Unknown && index < call.inherited {
                *bound = own.get(index).cloned().unwrap_or(Ty::Unknown);
            } else if call.callee_kind == CalleeKind::Constructor {
                if fits(self.db, bound, &wanted) {
                    *bound = wanted.filled(bound);
                }
            } else if *bound == INT_LITERAL
                && *wanted.unrefined() == Ty::Nat
                && !args
                    .iter()
                    .any(|&arg| *self.flexible_ty(arg) == INT_LITERAL && self.looks_negative(arg))
            {
                *bound = Ty::Nat;
            }
        }
    }

    /// The `count` type arguments that make `params` into `args`, as far as those say.
    pub(super) fn infer_args(&self, count: usize, params: &[Ty], args: &[Ty]) -> Vec<Ty> {
        let mut inference = TypeArguments::new(self.db, vec![Ty::Unknown; count]);
        params.iter().zip(args).for_each(|(param, arg)| inference.bind(param, arg));
        inference.bound
    }

    /// Fills the unknown types in a call's type arguments from the type that its result must have.
    pub(super) fn complete_call(&mut self, id: ExprId, target: &Ty) {
        let Some(mut open) = self.incomplete_calls.remove(&id) else { return };
        let fitted = fits(self.db, self.ty(id), target);
        let mut wanted = TypeArguments::new(self.db, vec![Ty::Unknown; open.type_args.len()]);
        wanted.bind(&open.result, target);
        for (own, wanted) in open.type_args.iter_mut().zip(&wanted.bound) {
            *own = own.filled(wanted);
        }
        let ExprKind::Call { args, .. } = &self.code.exprs[id].kind else { return };
        let args: Vec<ExprId> = args.iter().map(|(arg, _)| *arg).collect();
        self.share_type_arguments(&mut open.type_args, &open.params, &open.rows, &args);
        let instantiate = |ty: &Ty| open.rows.instantiate(ty, &open.type_args);
        let result = instantiate(&open.result);
        let params: Vec<Ty> = open.params.iter().map(instantiate).collect();
        if !params.iter().chain([&result]).all(Ty::is_within_limits) {
            return self.report_at(id, ErrorKind::TypeTooLarge);
        }
        let expr = &mut self.code.exprs[id];
        let ExprKind::Call { callee, args } = &mut expr.kind else { return };
        expr.ty = result;
        if let Callee::Function { type_args, .. } = callee {
            *type_args = open.type_args.as_slice().into();
        }
        for ((_, declared), param) in args.iter_mut().zip(params) {
            *declared = param;
        }
        for (arg, declared) in args.clone() {
            self.declare(arg, &declared);
        }
        // One type parameter may have stood in two unknown types, for which the context wants two
        // types.
        if fitted && !fits(self.db, self.ty(id), target) {
            self.mismatch(id, target, MismatchContext::GenericResult);
        }
        if open.type_args.iter().any(Ty::has_unknown) {
            self.incomplete_calls.insert(id, open);
        }
    }
}

impl<'db> TypeArguments<'db> {
    fn new(db: &'db dyn Db, bound: Vec<Ty>) -> Self {
        TypeArguments {
            db,
            bound,
            conflict: None,
            beside_empty: Vec::new(),
            in_functions: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// A type parameter on which the arguments do not agree.
    ///
    /// As in the reference, `map_new()` and `set_new()` take no type from a sibling. They do take
    /// it from a function, as the seed of a fold must.
    fn conflict(&self) -> Option<usize> {
        let mut untyped = self.beside_empty.iter().filter(|it| !self.in_functions.contains(it));
        self.conflict.or_else(|| untyped.next().copied())
    }

    /// What is known of a parameter so far, with an unknown type for whatever may still change.
    fn hint(&self, param: &Ty) -> Ty {
        if self.bound.is_empty() {
            return param.clone();
        }
        let firm: Vec<Ty> = self.bound.iter().map(|ty| ty.with_literals_as(&Ty::Unknown)).collect();
        Some(param.substitute(&firm)).filter(Ty::is_within_limits).unwrap_or(Ty::Unknown)
    }

    fn bind(&mut self, param: &Ty, arg: &Ty) {
        if self.bound.is_empty() {
            return;
        }
        let param = param.unrefined();
        if let &Ty::Param(index, _) = param {
            let index = index as usize;
            let Some(old) = self.bound.get(index).cloned() else { return };
            self.bound[index] = self.merge(index, &old, arg, false);
        } else if param.same_head(arg.unrefined()) {
            for (param, arg) in param.components().zip(arg.unrefined().components()) {
                self.bind(param, arg);
            }
            if let (Ty::Fn(param), Ty::Fn(arg)) = (param, arg.unrefined()) {
                self.bind_row(&param.effects, &arg.effects);
                let is_mentioned = |&index: &usize| {
                    let mut types = param.params.iter().chain([&param.result]);
                    types.any(|ty| ty.mentions_param(index as u32))
                };
                self.in_functions.extend((0..self.bound.len()).filter(is_mentioned));
            }
        }
    }

    fn bind_row(&mut self, param: &EffectRow, arg: &EffectRow) {
        let is_variable = |effect: &&Effect| matches!(effect, Effect::Variable(_));
        for effect in &arg.effects {
            let named = param.effects.iter().find(|own| !is_variable(own) && own.same_head(effect));
            if let Some(named) = named {
                named
                    .args()
                    .iter()
                    .zip(effect.args())
                    .for_each(|(param, arg)| self.bind(param, arg));
            } else if let Some(Effect::Variable(name)) = param.effects.iter().find(is_variable) {
                self.rows.push((name.clone(), effect.clone()));
            }
        }
    }

    fn merge(&mut self, index: usize, old: &Ty, new: &Ty, nested: bool) -> Ty {
        match (old, new) {
            (_, Ty::Unknown) => old.clone(),
            (Ty::Unknown | Ty::Never, _) => new.clone(),
            (_, Ty::Never) => old.clone(),
            _ if *old == INT_LITERAL && (!nested || new.is_integer()) => new.clone(),
            (Ty::Fn(_), _) => old.filled(new),
            _ if old.same_head(new.unrefined()) => {
                let is_untyped = |ty: &Ty| {
                    matches!(ty, Ty::Map(..) | Ty::Set(_))
                        && ty.components().any(|part| *part == Ty::Unknown)
                };
                if is_untyped(old) || is_untyped(new) {
                    self.beside_empty.push(index);
                }
                let mut others = new.unrefined().components();
                old.map_children(|own| {
                    others
                        .next()
                        .map_or_else(|| own.clone(), |new| self.merge(index, own, new, true))
                })
            }
            _ => {
                if nested && !fits(self.db, new, old) {
                    self.conflict.get_or_insert(index);
                }
                old.clone()
            }
        }
    }
}

/// What a call gives to the callee's row variables.
struct Rows {
    /// The callee's own type parameters. Those of an enclosing function keep their meaning.
    variables: Vec<Name>,
    given: Vec<(Name, Effect)>,
}

impl Rows {
    /// Puts in the type arguments and the rows at once. Both are written in the caller's terms, so
    /// neither may be put into the other.
    fn instantiate(&self, ty: &Ty, type_args: &[Ty]) -> Ty {
        match ty {
            _ if type_args.is_empty() => ty.clone(),
            Ty::Param(index, _) => type_args.get(*index as usize).unwrap_or(ty).clone(),
            Ty::Fn(function) => Ty::Fn(Arc::new(FnTy {
                params: function.params.iter().map(|ty| self.instantiate(ty, type_args)).collect(),
                result: self.instantiate(&function.result, type_args),
                effects: self.instantiate_row(&function.effects, type_args),
            })),
            _ => ty.map_children(|child| self.instantiate(child, type_args)),
        }
    }

    fn instantiate_row(&self, row: &EffectRow, type_args: &[Ty]) -> EffectRow {
        let mut effects = Vec::new();
        let mut add = |effect: Effect| {
            if !effects.contains(&effect) {
                effects.push(effect);
            }
        };
        for effect in &row.effects {
            match effect {
                Effect::Variable(name) if self.variables.contains(name) => {
                    let given = self.given.iter().filter(|(variable, _)| variable == name);
                    given.for_each(|(_, effect)| add(effect.clone()));
                }
                _ => add(effect.substitute(type_args)),
            }
        }
        EffectRow { effects }
    }
}
