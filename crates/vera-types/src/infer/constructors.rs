//! Finds constructors, and checks the expressions that use them.

use vera_hir::resolve::{self, Lookup};
use vera_hir::{DataId, Db, Name, Node, hir};

use super::Checker;
use super::generics::Application;
use crate::core::{Constructor, ExprId, ExprKind};
use crate::error::{CalleeKind, ConstructorUse, ErrorKind};
use crate::items::{checked_data, constructor_positions};
use crate::resolver::identity;
use crate::{EffectRow, Signature, Ty, prelude};

#[derive(Clone, Copy)]
pub(super) struct FoundConstructor<'db> {
    pub data: DataId,
    pub index: u32,
    pub constructor: &'db Constructor,
    pub type_params: &'db [Name],
}

impl<'db> Checker<'db> {
    pub(super) fn nullary(&mut self, node: Node, name: &Name, expected: Option<&Ty>) -> ExprId {
        let Some(found) = self.constructor(node, name, ConstructorUse::Nullary, None) else {
            return self.failed(node);
        };
        let fields = found.constructor.fields.len();
        if fields > 0 {
            return self
                .reject(node, ErrorKind::ConstructorNeedsFields { name: name.clone(), fields });
        }

        let ty = expected.map_or_else(|| found.open_type(), |ty| found.open_type().filled(ty));
        let (data, constructor) = (found.data, found.index);
        self.uses.constructed.push(data);
        self.alloc(node, ExprKind::Construct { data, constructor, fields: Vec::new() }, ty)
    }

    pub(super) fn construct(
        &mut self,
        node: Node,
        call: &hir::Call,
        expected: Option<&Ty>,
    ) -> ExprId {
        if call.name == "Tuple" {
            return self.tuple(node, call);
        }
        let Some(found) = self.constructor(call.stage, &call.name, ConstructorUse::Call, None)
        else {
            return self.abandon(node, call);
        };
        if found.constructor.fields.is_empty() && !call.args.is_empty() {
            return self.unresolved(
                node,
                call,
                ErrorKind::ConstructorTakesNothing(call.name.clone()),
            );
        }
        let signature = Signature {
            type_params: found.type_params.to_vec(),
            params: found.constructor.fields.clone(),
            result: Ty::Data(found.data, identity(found.type_params).into()),
            effects: EffectRow::default(),
        };
        let instance =
            self.apply(&Application::new(call, CalleeKind::Constructor, &signature, expected));
        let fields = instance.args.into_iter().map(|(field, _)| field).collect();
        let (data, constructor) = (found.data, found.index);
        self.uses.constructed.push(data);
        self.alloc(node, ExprKind::Construct { data, constructor, fields }, instance.result)
    }

    fn tuple(&mut self, node: Node, call: &hir::Call) -> ExprId {
        if call.args.is_empty() {
            return self.unresolved(node, call, ErrorKind::EmptyTuple);
        }
        let parts: Vec<ExprId> = call.args.iter().map(|&part| self.expr(part, None)).collect();
        let flexible_ty =
            Ty::Tuple(parts.iter().map(|&part| self.flexible_ty(part).clone()).collect());
        self.alloc(node, ExprKind::Tuple(parts), flexible_ty)
    }

    /// Reports an unknown name. `matched` is the type of the value that a pattern is tried on.
    pub(super) fn constructor(
        &mut self,
        node: Node,
        name: &Name,
        usage: ConstructorUse,
        matched: Option<DataId>,
    ) -> Option<FoundConstructor<'db>> {
        let (db, module) = (self.db, self.resolver.module);
        let builtin = || prelude::data(db, prelude::constructor_owner(name)?);
        let matched = matched.filter(|&data| FoundConstructor::find(db, data, name).is_some());
        let data = match resolve::constructor(db, module, name) {
            Lookup::Local(data) if prelude::is_type_name(data.name(db)) => builtin(),
            Lookup::Local(data) => Some(data),
            Lookup::Imported(data) if matched == Some(data) => Some(data),
            Lookup::Imported(data) => builtin().or(Some(data)),
            Lookup::Ambiguous => matched.or_else(builtin),
            Lookup::Missing => builtin().or_else(|| {
                let public = resolve::unimported_constructor(db, module, name);
                let data = public.map(|data| matched.unwrap_or(data));
                let owner = data.map(|data| data.name(db).clone());
                let name = name.clone();
                self.resolver.report(node, ErrorKind::UnknownConstructor { name, usage, owner });
                data
            }),
        };
        let has_errors = data.is_none_or(|data| checked_data(db, data).findings.has_errors);
        self.resolver.findings.has_errors |= has_errors;
        FoundConstructor::find(db, data?, name)
    }
}

impl<'db> FoundConstructor<'db> {
    pub(super) fn find(db: &'db dyn Db, data: DataId, name: &Name) -> Option<Self> {
        let definition = crate::data_def(db, data);
        let index = *constructor_positions(db, data).get(name)?;
        let constructor = definition.constructors.get(index as usize)?;
        Some(FoundConstructor { data, index, constructor, type_params: &definition.type_params })
    }

    /// Its type, with an unknown type for each argument.
    pub(super) fn open_type(&self) -> Ty {
        Ty::Data(self.data, self.type_params.iter().map(|_| Ty::Unknown).collect())
    }
}
