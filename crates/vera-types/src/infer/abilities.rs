//! Which types have the built-in abilities, and calls of ability operations.

use rustc_hash::FxHashSet;
use vera_hir::{Name, Node, hir, resolve};

use super::Checker;
use crate::core::{Callee, CompareOp, ExprId, ExprKind};
use crate::error::{Place, Problem, Role};
use crate::items::checked_ability;
use crate::{Ability, Ty, data_def};

impl Checker<'_> {
    /// `None` if no ability, or not `owner`, has such an operation.
    pub(super) fn ability_operation(
        &mut self,
        node: Node,
        call: &hir::Call,
        owner: Option<&Name>,
    ) -> Option<ExprId> {
        let (db, module) = (self.db, self.cx.module);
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
        self.cx.findings.flawed |= checked.findings.flawed;
        let instance = self.apply_plain(call, Role::AbilityOperation, signature);
        Some(self.alloc_call(node, Callee::AbilityOperation { ability, operation }, instance))
    }

    fn builtin_ability_call(&mut self, node: Node, call: &hir::Call, ability: Ability) -> ExprId {
        let role = Role::AbilityOperation;
        let instance = self.apply_plain(call, role, &ability.signature(self.db));
        if let [(left, _), (right, _)] = instance.args[..] {
            for operand in [left, right] {
                if !self.has_ability(ability, self.ty(operand)) {
                    self.report_at(
                        operand,
                        Problem::OperandLacks(ability, self.ty(operand).clone()),
                    );
                }
            }
            if self.neither_is_known(self.ty(left), self.ty(right)) {
                let place = Place::Argument(role, call.name.clone(), 1);
                self.mismatch(right, &self.ty(left).clone(), place);
            }
        }
        let callee = match (ability, &instance.args[..]) {
            (Ability::Eq, &[(left, _), (right, _)]) => {
                return self.alloc(
                    node,
                    ExprKind::Compare { op: CompareOp::Equal, left, right },
                    Ty::Bool,
                );
            }
            (Ability::Eq, _) => return self.failed(node),
            (Ability::Ord, _) => Callee::Compare,
            (Ability::Hash, _) => Callee::Hash,
            (Ability::Show, _) => Callee::Show,
        };
        self.alloc_call(node, callee, instance)
    }

    /// A type parameter has every ability: the call that instantiates it is tested instead.
    pub(super) fn has_ability(&self, ability: Ability, ty: &Ty) -> bool {
        if ability == Ability::Ord {
            return ty.is_orderable() || matches!(ty.unrefined(), Ty::Param(..) | Ty::Unknown);
        }
        // Each data type is opened once, with its parameters left in; its arguments are tested apart.
        let mut opened = FxHashSet::default();
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            match ty.unrefined() {
                Ty::Data(data, args) => {
                    let constructors = &data_def(self.db, *data).constructors;
                    let fields = || constructors.iter().flat_map(|each| &each.fields);
                    let is_stored = |index| fields().any(|field| field.mentions_param(index));
                    pending.extend(
                        (0..).zip(&**args).filter(|(i, _)| is_stored(*i)).map(|(_, arg)| arg),
                    );
                    if opened.insert(*data) {
                        pending.extend(fields());
                    }
                }
                whole @ (Ty::Array(_) | Ty::Tuple(_)) if ability != Ability::Eq => {
                    pending.extend(whole.components());
                }
                Ty::Array(_) | Ty::Tuple(_) | Ty::Set(_) | Ty::Map(..) | Ty::Fn(_) => return false,
                Ty::Decimal | Ty::Never => return false,
                Ty::Int | Ty::Nat | Ty::Byte | Ty::Bool | Ty::Float | Ty::String | Ty::Unit => {}
                Ty::Param(..) | Ty::Unknown | Ty::Refined(_) => {}
            }
        }
        true
    }
}
