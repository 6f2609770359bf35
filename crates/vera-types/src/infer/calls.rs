//! Finds what a call means, and checks calls of functions and of function values.

use vera_hir::hir::{self, CallTarget};
use vera_hir::resolve::{self, Lookup};
use vera_hir::{Db, FunctionId, Name, Node, Part};

use super::Checker;
use super::generics::{Application, InstantiatedCall};
use crate::core::{Callee, ExprId, ExprKind};
use crate::error::{CalleeKind, ErrorKind, MismatchContext};
use crate::items::checked_signature;
use crate::{Builtin, FnTy, Signature, Ty};

impl Checker<'_> {
    pub(super) fn call(&mut self, node: Node, call: &hir::Call, expected: Option<&Ty>) -> ExprId {
        let name = &call.name;
        match &call.target {
            CallTarget::Bare => self.bare_call(node, call, expected),
            CallTarget::Constructor => self.construct(node, call, expected),
            CallTarget::Operation(owner) => {
                self.qualified_operation(node, call, owner).unwrap_or_else(|| {
                    let (owner, name) = (owner.clone(), name.clone());
                    self.unresolved(node, call, ErrorKind::UnknownOperation { owner, name })
                })
            }
            CallTarget::Module(path) => {
                match resolve::qualified_function(self.db, self.resolver.module, path, name) {
                    Ok(function) => self.function_call(node, call, function, expected),
                    Err(error) => {
                        let (path, name) = (path.clone(), name.clone());
                        self.unresolved(
                            node,
                            call,
                            ErrorKind::BadQualifiedCall { path, name, error },
                        )
                    }
                }
            }
        }
    }

    fn bare_call(&mut self, node: Node, call: &hir::Call, expected: Option<&Ty>) -> ExprId {
        let (db, module, name) = (self.db, self.resolver.module, &call.name);
        if let Some(builtin) = Builtin::from_name(name) {
            return self.builtin_call(node, call, builtin, expected);
        }
        if name == "apply_fn" {
            return self.apply_fn(node, call);
        }
        if name == "resume"
            && let Some(resumed) = self.resume(node, call)
        {
            return resumed;
        }
        match resolve::function(db, module, self.resolver.part.function(), name) {
            Lookup::Local(function) | Lookup::Imported(function) => {
                self.function_call(node, call, function, expected)
            }
            Lookup::Ambiguous => self.abandon(node, call),
            Lookup::Missing => self.bare_operation(node, call).unwrap_or_else(|| {
                let error = match resolve::helper_parent(db, module, name) {
                    Some(parent) => ErrorKind::HelperOutOfScope { name: name.clone(), parent },
                    None => ErrorKind::UnknownFunction(name.clone()),
                };
                self.unresolved(node, call, error)
            }),
        }
    }

    pub(super) fn unresolved(&mut self, node: Node, call: &hir::Call, error: ErrorKind) -> ExprId {
        self.resolver.report(call.stage, error);
        self.abandon(node, call)
    }

    /// Checks the arguments of a call whose callee is the subject of some error.
    pub(super) fn abandon(&mut self, node: Node, call: &hir::Call) -> ExprId {
        self.discard(&call.args);
        self.failed(node)
    }

    /// Checks a call that has no expected type and shares no type parameter with its caller.
    pub(super) fn apply_plain(
        &mut self,
        call: &hir::Call,
        callee_kind: CalleeKind,
        signature: &Signature,
    ) -> InstantiatedCall {
        self.apply(&Application::new(call, callee_kind, signature, None))
    }

    pub(super) fn alloc_call(
        &mut self,
        node: Node,
        callee: Callee,
        instance: InstantiatedCall,
    ) -> ExprId {
        let id = self.alloc(node, ExprKind::Call { callee, args: instance.args }, instance.result);
        self.had_unknown |= instance.open.is_some();
        self.incomplete_calls.extend(instance.open.map(|open| (id, open)));
        id
    }

    fn builtin_call(
        &mut self,
        node: Node,
        call: &hir::Call,
        builtin: Builtin,
        expected: Option<&Ty>,
    ) -> ExprId {
        let performed = self.performed.len();
        let signature = builtin.signature(self.db);
        let instance =
            self.apply(&Application::new(call, CalleeKind::Function, &signature, expected));
        if builtin == Builtin::Async {
            self.warn_if_eager(call.stage, performed);
        }
        self.perform_call(call.stage, &call.name, &instance.effects);
        self.alloc_call(node, Callee::Builtin(builtin), instance)
    }

    fn function_call(
        &mut self,
        node: Node,
        call: &hir::Call,
        function: FunctionId,
        expected: Option<&Ty>,
    ) -> ExprId {
        let db = self.db;
        self.uses.calls.push((self.resolver.part.at(call.stage), function));
        let Some(header) = checked_signature(db, function).as_ref().filter(|header| !header.broken)
        else {
            return self.abandon(node, call);
        };
        self.resolver.findings.has_errors |= header.findings.has_errors;
        let instance = self.apply(&Application {
            inherited: header.inherited,
            ..Application::new(call, CalleeKind::Function, &header.signature, expected)
        });
        let type_args = header.signature.type_params.iter().zip(&instance.type_args);
        for (param, argument) in type_args.skip(header.inherited) {
            if argument.is_zero_size(db) && slots_read(db, function).contains(param) {
                let (callee, param, argument) =
                    (call.name.clone(), param.clone(), argument.clone());
                self.resolver.report(
                    call.stage,
                    ErrorKind::ZeroSizeTypeArgument { callee, param, argument },
                );
            }
        }
        for &(ability, index) in &header.constraints {
            let Some(argument) = instance.type_args.get(index) else { continue };
            if !self.has_ability(ability, argument) {
                let (callee, argument) = (call.name.clone(), argument.clone());
                self.resolver
                    .report(call.stage, ErrorKind::UnmetConstraint { callee, ability, argument });
            }
        }
        self.perform_call(call.stage, &call.name, &instance.effects);
        let type_args = instance.type_args.as_slice().into();
        self.alloc_call(node, Callee::Function { function, type_args }, instance)
    }

    fn apply_fn(&mut self, node: Node, call: &hir::Call) -> ExprId {
        let (callee_kind, name) = (CalleeKind::Function, &call.name);
        let arity = |expected| ErrorKind::Arity {
            callee_kind,
            name: name.clone(),
            expected,
            found: call.args.len(),
        };
        let Some((&function, written)) = call.args.split_first() else {
            return self.unresolved(node, call, arity(1));
        };
        let function = self.expr(function, None);
        let params = match self.ty(function).unrefined() {
            Ty::Fn(ty) => ty.params.clone(),
            _ => Vec::new(),
        };
        let args: Vec<ExprId> = written
            .iter()
            .enumerate()
            .map(|(index, &arg)| self.expr(arg, params.get(index)))
            .collect();
        let params = args.iter().map(|&arg| self.ty(arg).clone()).collect();
        let used_as = FnTy { params, result: Ty::Unknown, effects: self.effects.all() };
        match self.ty(function) {
            Ty::Unknown => {
                let pure = FnTy { effects: Default::default(), ..used_as };
                self.fill(function, &Ty::Fn(pure.into()));
            }
            _ => self.fill(function, &Ty::Fn(used_as.into())),
        }
        let Ty::Fn(ty) = self.ty(function).unrefined().clone() else {
            self.report_at(function, ErrorKind::NotAFunction(self.ty(function).clone()));
            return self.failed(node);
        };
        if args.len() == ty.params.len() {
            for (position, (&arg, param)) in (1..).zip(args.iter().zip(&ty.params)) {
                self.enter(
                    arg,
                    param,
                    MismatchContext::Argument(callee_kind, name.clone(), position),
                );
            }
        } else {
            self.resolver.report(call.stage, arity(ty.params.len() + 1));
        }
        self.perform_call(call.stage, name, &ty.effects);
        self.alloc(node, ExprKind::Apply { function, args }, ty.result.clone())
    }
}

impl<'a> Application<'a> {
    pub(super) fn new(
        call: &'a hir::Call,
        callee_kind: CalleeKind,
        signature: &'a Signature,
        expected: Option<&'a Ty>,
    ) -> Self {
        let hir::Call { stage, name, args, .. } = call;
        Application { node: *stage, callee_kind, name, signature, inherited: 0, args, expected }
    }
}

/// The type parameters whose slots the function's body or contract reads.
#[salsa::tracked]
fn slots_read(db: &dyn Db, function: FunctionId) -> Vec<Name> {
    let stores =
        [Part::Contract(function), Part::Body(function)].map(|part| vera_hir::store(db, part));
    let is_read = |param: &Name| {
        stores.iter().flatten().any(|store| {
            store.exprs.values().any(|expr| match expr.kind {
                hir::ExprKind::Slot(written, _) => is_named(store, written, param),
                _ => false,
            })
        })
    };
    vera_hir::type_params(db, Part::Signature(function)).into_iter().filter(is_read).collect()
}

/// Whether the type is `param`, perhaps inside `Future`, which has the size of what it holds.
fn is_named(store: &hir::Store, written: hir::TypeId, param: &Name) -> bool {
    match &store.types[written].kind {
        hir::TypeKind::Named { name, args } if name == "Future" => {
            args.iter().any(|&arg| is_named(store, arg, param))
        }
        hir::TypeKind::Named { name, .. } => name == param,
        _ => false,
    }
}
