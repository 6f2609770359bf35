//! Recognises what the closure of a fold does with its accumulator.

use vera_types::core::{ArithmeticOp, Callee, Code, Domain, ExprId, ExprKind, LocalId};
use vera_types::{Builtin, Ty};

use crate::encode::closures::KnownClosure;
use crate::encode::{Encoder, Frame, SymbolicValue};

/// The closure of a fold, where its body is in sight.
pub(super) struct FoldStep<'db> {
    known: KnownClosure<'db>,
    pub(super) code: &'db Code,
    pub(super) body: ExprId,
    accumulator: LocalId,
    element: LocalId,
}

/// One call in a step that updates the accumulator.
pub(super) struct Update {
    pub(super) adds: bool,
    pub(super) key: ExprId,
    pub(super) value: Option<ExprId>,
}

impl<'db> Encoder<'db> {
    pub(super) fn fold_step(&self, function: &SymbolicValue) -> Option<FoldStep<'db>> {
        let known = self.closures.get(&function.term)?.clone();
        let &[accumulator, element] = &known.closure.params[..] else { return None };
        let (code, body) = (known.frame.code, known.closure.body);
        Some(FoldStep { known, code, body, accumulator, element })
    }

    /// Runs parts of a step. `accumulator` need not be a value that the step really gets, so
    /// nothing that is learned from it may be assumed.
    pub(super) fn in_step<T>(
        &mut self,
        step: &FoldStep<'db>,
        accumulator: SymbolicValue,
        element: SymbolicValue,
        work: impl FnOnce(&mut Self, &mut Frame<'db>) -> T,
    ) -> Option<T> {
        self.expand_pure(|encoder| {
            let mut frame = Frame::clone(&step.known.frame);
            let site = step.code.exprs[step.body].site;
            let element = encoder.narrow(element, &frame.local_ty(step.element), site);
            frame.locals.insert(step.element, element);
            frame.locals.insert(step.accumulator, accumulator);
            work(encoder, &mut frame)
        })
    }
}

impl FoldStep<'_> {
    fn is_local(&self, id: ExprId, local: LocalId) -> bool {
        self.code.exprs[id].kind == ExprKind::Local(local)
    }

    pub(super) fn is_element(&self, id: ExprId) -> bool {
        self.is_local(id, self.element)
    }

    pub(super) fn is_independent(&self, id: ExprId) -> bool {
        !self.code.descendants(id).into_iter().any(|id| self.is_local(id, self.accumulator))
    }

    /// The updates in the branches of `id`. `None` if it does anything else with the accumulator.
    pub(super) fn updates(&self, id: ExprId) -> Option<Vec<Update>> {
        match &self.code.exprs[id].kind {
            _ if self.is_local(id, self.accumulator) => Some(Vec::new()),
            &ExprKind::If { condition, then, otherwise } if self.is_independent(condition) => {
                let mut updates = self.updates(then)?;
                updates.extend(self.updates(otherwise)?);
                Some(updates)
            }
            block @ ExprKind::Block { value, .. } => {
                let mut statements = block.children().into_iter().filter(|child| child != value);
                if statements.all(|id| self.is_independent(id)) {
                    self.updates(*value)
                } else {
                    None
                }
            }
            _ => Some(vec![self.update(id)?]),
        }
    }

    pub(super) fn update(&self, id: ExprId) -> Option<Update> {
        let (builtin, [(base, _), (key, _), value @ ..]) = self.builtin_call(id)? else {
            return None;
        };
        let adds = match builtin {
            Builtin::MapInsert | Builtin::SetAdd => true,
            Builtin::MapRemove | Builtin::SetRemove => false,
            _ => return None,
        };
        if !self.is_local(*base, self.accumulator) || !self.is_independent(*key) {
            return None;
        }
        Some(Update { adds, key: *key, value: value.first().map(|(value, _)| *value) })
    }

    /// If the step updates exactly when a captured map or set has the element, or exactly when it
    /// does not: that collection, and which of the two it is.
    pub(super) fn filter(&self) -> Option<(&SymbolicValue, bool)> {
        let &ExprKind::If { condition, then, otherwise } = &self.code.exprs[self.body].kind else {
            return None;
        };
        let (test, if_member, if_absent) = match self.code.exprs[condition].kind {
            ExprKind::Not(test) => (test, otherwise, then),
            _ => (condition, then, otherwise),
        };
        let (Builtin::MapContains | Builtin::SetContains, [(collection, _), (key, _)]) =
            self.builtin_call(test)?
        else {
            return None;
        };
        let ExprKind::Local(collection) = self.code.exprs[*collection].kind else { return None };
        let updates_members = self.update(if_member).is_some();
        let (updating, idle) =
            if updates_members { (if_member, if_absent) } else { (if_absent, if_member) };
        let is_filter = self.is_element(*key)
            && self.update(updating).is_some()
            && self.is_local(idle, self.accumulator);
        if is_filter {
            Some((self.known.frame.locals.get(collection)?, updates_members))
        } else {
            None
        }
    }

    /// Whether the value of `id` is the accumulator plus something that does not depend on it.
    pub(super) fn adds_to_accumulator(&self, id: ExprId) -> bool {
        let adds = |id| self.adds_to_accumulator(id);
        let is_independent = |id| self.is_independent(id);
        match &self.code.exprs[id].kind {
            ExprKind::Local(local) => *local == self.accumulator,
            &ExprKind::Arithmetic { op, domain, left, right } => match (op, domain) {
                (ArithmeticOp::Add, Domain::Int | Domain::Nat) if is_independent(left) => {
                    adds(right)
                }
                // Subtracting from a `Nat` could fail at zero where the real step does not.
                (ArithmeticOp::Add, Domain::Int | Domain::Nat)
                | (ArithmeticOp::Subtract, Domain::Int) => is_independent(right) && adds(left),
                _ => false,
            },
            &ExprKind::If { condition, then, otherwise } => {
                is_independent(condition) && adds(then) && adds(otherwise)
            }
            ExprKind::Match { scrutinee, arms } => {
                is_independent(*scrutinee) && arms.iter().all(|arm| adds(arm.body))
            }
            block @ ExprKind::Block { value, .. } => {
                let mut statements = block.children().into_iter().filter(|child| child != value);
                statements.all(is_independent) && adds(*value)
            }
            _ => false,
        }
    }

    fn builtin_call(&self, id: ExprId) -> Option<(Builtin, &[(ExprId, Ty)])> {
        match &self.code.exprs[id].kind {
            ExprKind::Call { callee: Callee::Builtin(builtin), args } => Some((*builtin, args)),
            _ => None,
        }
    }
}
