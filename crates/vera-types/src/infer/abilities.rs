//! Which types have the built-in abilities, and calls of ability operations.

use rustc_hash::FxHashSet;
use vera_hir::{DataId, Db, Name, Node, hir, resolve};

use super::Checker;
use crate::core::{Callee, CompareOp, ExprId, ExprKind};
use crate::error::{CalleeKind, ErrorKind, MismatchContext};
use crate::items::checked_ability;
use crate::relate::fits;
use crate::{Ability, Signature, Ty, data_def};

impl Checker<'_> {
    /// `None` if no ability, or not `owner`, has such an operation.
    pub(super) fn ability_operation(
        &mut self,
        node: Node,
        call: &hir::Call,
        owner: Option<&Name>,
    ) -> Option<ExprId> {
        let (db, module) = (self.db, self.resolver.module);
        let builtin = Ability::from_operation(&call.name);
        if let Some(ability) = builtin.filter(|it| owner.is_none_or(|owner| owner == it.name())) {
            return Some(self.builtin_ability_call(node, call, ability));
        }
        let found = match owner {
            Some(owner) => resolve::interfaces(db, module, owner),
            None => resolve::operation_owners(db, module, &call.name),
        };
        let ability = found.ability?;
        let checked = checked_ability(db, ability);
        let (operation, signature) = checked.operation(&call.name)?;
        self.resolver.findings.has_errors |= checked.findings.has_errors;
        let instance = self.apply_plain(call, CalleeKind::AbilityOperation, signature);
        Some(self.alloc_call(node, Callee::AbilityOperation { ability, operation }, instance))
    }

    /// Like the operands of `==`, the arguments keep their own types: none enters that of another.
    fn builtin_ability_call(&mut self, node: Node, call: &hir::Call, ability: Ability) -> ExprId {
        let (callee_kind, name) = (CalleeKind::AbilityOperation, &call.name);
        let Signature { params, result, .. } = ability.signature(self.db);
        let args: Vec<ExprId> = call.args.iter().map(|&arg| self.expr(arg, None)).collect();
        if args.len() != params.len() {
            let (name, expected, found) = (name.clone(), params.len(), args.len());
            self.resolver
                .report(call.stage, ErrorKind::Arity { callee_kind, name, expected, found });
        }
        if let [left, right] = args[..] {
            let (left_ty, right_ty) = (self.ty(left).clone(), self.ty(right).clone());
            if !fits(self.db, &right_ty, &left_ty) || self.neither_is_known(&left_ty, &right_ty) {
                self.mismatch(
                    right,
                    &left_ty,
                    MismatchContext::Argument(callee_kind, name.clone(), 1),
                );
            }
            for (operand, other) in [(left, right_ty), (right, left_ty)] {
                self.fill(operand, &other);
                let ty = self.ty(operand);
                if self.operand_lacks(ability, ty) {
                    self.report_at(operand, ErrorKind::OperandLacks(ability, ty.clone()));
                }
            }
        }
        let call = |callee| {
            let args = args.iter().map(|&arg| (arg, self.ty(arg).clone())).collect();
            ExprKind::Call { callee, args }
        };
        let kind = match (ability, &args[..]) {
            (Ability::Eq, &[left, right]) => {
                ExprKind::Compare { op: CompareOp::Equal, left, right }
            }
            (Ability::Eq, _) => ExprKind::Hole,
            (Ability::Ord, _) => call(Callee::Compare),
            (Ability::Hash, _) => call(Callee::Hash),
            (Ability::Show, _) => call(Callee::Show),
        };
        self.alloc(node, kind, result)
    }

    /// The language lets any type that holds a type parameter be tested for equality.
    pub(super) fn operand_lacks(&self, ability: Ability, ty: &Ty) -> bool {
        !(ability == Ability::Eq && ty.is_generic() || self.has_ability(ability, ty))
    }

    /// A type parameter has every ability: the call that instantiates it is tested instead.
    pub(super) fn has_ability(&self, ability: Ability, ty: &Ty) -> bool {
        if ability == Ability::Ord {
            return ty.is_orderable() || matches!(ty.unrefined(), Ty::Param(..) | Ty::Unknown);
        }
        let db = self.db;
        let allows_sequences = ability != Ability::Eq;
        let mut met = Vec::new();
        is_plain(db, ty, allows_sequences, &mut met)
            && met.into_iter().all(|data| has_plain_fields(db, data, allows_sequences))
    }
}

/// Whether values of the type can be compared, or with `allows_sequences` shown and hashed,
/// provided that the fields of the data types that it adds to `met` can.
fn is_plain(db: &dyn Db, ty: &Ty, allows_sequences: bool, met: &mut Vec<DataId>) -> bool {
    match ty.unrefined() {
        Ty::Data(data, args) => {
            met.push(*data);
            let mut args = args.iter().zip(stored_params(db, *data));
            args.all(|(arg, is_stored)| !is_stored || is_plain(db, arg, allows_sequences, met))
        }
        whole @ (Ty::Array(_) | Ty::Tuple(_)) => {
            allows_sequences && whole.components().all(|part| is_plain(db, part, true, met))
        }
        Ty::Set(_) | Ty::Map(..) | Ty::Fn(_) | Ty::Decimal | Ty::Never => false,
        Ty::Int | Ty::Nat | Ty::Byte | Ty::Bool | Ty::Float | Ty::String | Ty::Unit => true,
        Ty::Param(..) | Ty::Unknown | Ty::Refined(_) => true,
    }
}

/// Opens each data type that `data` reaches once, with its parameters left in.
#[salsa::tracked(returns(copy))]
fn has_plain_fields(db: &dyn Db, data: DataId, allows_sequences: bool) -> bool {
    let (mut opened, mut met) = (FxHashSet::default(), vec![data]);
    while let Some(data) = met.pop() {
        let is_new = opened.insert(data);
        if !is_new {
            continue;
        }
        if !data_def(db, data).fields().all(|ty| is_plain(db, ty, allows_sequences, &mut met)) {
            return false;
        }
    }
    true
}

/// For each type parameter, whether a field mentions it.
#[salsa::tracked]
fn stored_params(db: &dyn Db, data: DataId) -> Vec<bool> {
    let definition = data_def(db, data);
    let is_stored = |index| definition.fields().any(|field| field.mentions_param(index));
    (0..definition.type_params.len() as u32).map(is_stored).collect()
}
