//! `handle` and `resume`.

use rustc_hash::FxHashSet;
use vera_hir::{Node, hir};

use super::Checker;
use crate::core::{ExprId, ExprKind, Handler, HandlerClause, HandlerState, LocalId};
use crate::error::{CalleeKind, Declared, ErrorKind, MismatchContext};
use crate::identity::same_type;
use crate::relate::fits;
use crate::resolver::Binder;
use crate::{Effect, EffectRow, Signature, Ty};

impl Checker<'_> {
    pub(super) fn handle(&mut self, node: Node, written: &hir::Handler) -> ExprId {
        let hir::EffectRef { node: named, name, args } = &written.effect;
        let effect = match self.resolver.effect(&written.effect) {
            None | Some(Effect::Variable(_)) => {
                return self.reject(*named, ErrorKind::UnknownHandledEffect(name.clone()));
            }
            Some(Effect::State(_) | Effect::Exn(_)) if args.len() != 1 => {
                return self.reject(
                    *named,
                    ErrorKind::HandlerArity { effect: name.clone(), found: args.len() },
                );
            }
            Some(effect) => effect,
        };
        let state = written.state.map(|(ty, initial)| self.handler_state(&effect, ty, initial));
        let mut seen = FxHashSet::default();
        let (mut clauses, mut outcomes) = (Vec::new(), Vec::new());
        for clause in &written.clauses {
            let is_new = seen.insert(&clause.operation);
            if !is_new {
                let error = ErrorKind::Duplicate(Declared::HandlerClause, clause.operation.clone());
                self.resolver.report(clause.node, error);
            } else if let Some((clause, resumes)) = self.clause(&effect, state.as_ref(), clause) {
                // `resume` has the type `Unit`, and a clause that ends in it or after it gives what
                // the resumed body gave. Any other clause gives the handler's value itself.
                let gives_resumed_value = resumes && *self.ty(clause.body).unrefined() == Ty::Unit;
                if !gives_resumed_value {
                    outcomes.push(clause.body);
                }
                clauses.push(clause);
            }
        }
        let body =
            self.under_handler(&effect, &clauses, |checker| checker.expr(written.body, None));
        let mut flexible_ty = self.flexible_ty(body).clone();
        for &outcome in &outcomes {
            self.narrow_literal(outcome, &flexible_ty);
            match self.join(&flexible_ty, self.flexible_ty(outcome)) {
                Some(joined) => flexible_ty = joined,
                None => self.mismatch(
                    outcome,
                    &flexible_ty.with_literals_as(&Ty::Int),
                    MismatchContext::HandlerClause,
                ),
            }
        }
        for outcome in outcomes.into_iter().chain([body]) {
            self.fill(outcome, &flexible_ty.with_literals_as(&Ty::Int));
        }
        let handler = Handler { effect, state, clauses, body };
        self.alloc(node, ExprKind::Handle(Box::new(handler)), flexible_ty)
    }

    fn handler_state(
        &mut self,
        effect: &Effect,
        ty: hir::TypeId,
        initial: hir::ExprId,
    ) -> HandlerState {
        let binder = self.resolver.binder(ty);
        let initial = self.check_against(initial, &binder.ty, MismatchContext::InitialState);
        if let Effect::State(cell) = effect
            && !self.may_be_same(&binder.ty, cell)
        {
            let (declared, cell) = (binder.ty.clone(), cell.clone());
            self.resolver
                .report(binder.site.node, ErrorKind::StateDiffersFromCell { declared, cell });
        }
        HandlerState { local: self.local(binder), initial }
    }

    /// Types that hold a type parameter are compared by the verifier, for each instantiation.
    fn may_be_same(&self, declared: &Ty, cell: &Ty) -> bool {
        let unknowns = vec![Ty::Unknown; self.resolver.type_params.len()];
        same_type(self.db, &declared.substitute(&unknowns), &cell.substitute(&unknowns))
    }

    /// Also says whether the clause resumes.
    fn clause(
        &mut self,
        effect: &Effect,
        state: Option<&HandlerState>,
        written: &hir::HandlerClause,
    ) -> Option<(HandlerClause, bool)> {
        let Some((operation, signature)) = self.operation_of(effect, &written.operation) else {
            let (effect, name) = (effect.clone(), written.operation.clone());
            self.resolver.report(written.node, ErrorKind::NoSuchOperation { effect, name });
            return None;
        };
        let outer = self.effects.resumption.replace((signature.result, false));
        let checked = self.scoped(|checker| {
            let binders: Vec<Binder> =
                written.params.iter().map(|&ty| checker.resolver.binder(ty)).collect();
            let params = binders.into_iter().zip(signature.params);
            let params =
                params.map(|(binder, passed)| checker.clause_param(binder, passed)).collect();
            if let Some(state) = state {
                checker.rebind(state.local);
            }
            let body = checker.expr(written.body, None);
            // The update runs as part of a `resume`, so it cannot resume itself.
            let resumption = checker.effects.resumption.take();
            let resumes = resumption.is_some_and(|(_, resumes)| resumes);
            let update = written.update.map(|update| checker.update(written.node, state, update));
            (HandlerClause { operation, params, body, update }, resumes)
        });
        self.effects.resumption = outer;
        Some(checked)
    }

    /// The written type names the slot, but the operation decides what it holds.
    fn clause_param(&mut self, mut binder: Binder, passed: Ty) -> (LocalId, Ty) {
        if !fits(self.db, &passed, &binder.ty) {
            binder.ty = passed.clone();
        }
        (self.bind_as(binder, passed.clone()), passed)
    }

    fn update(
        &mut self,
        clause: Node,
        state: Option<&HandlerState>,
        (ty, value): (hir::TypeId, hir::ExprId),
    ) -> ExprId {
        let written = self.resolver.binder(ty).slot;
        let Some(state) = state.map(|state| self.code.locals[state.local].clone()) else {
            self.resolver.report(clause, ErrorKind::UpdateWithoutState);
            return self.expr(value, None);
        };
        if written != state.slot {
            self.resolver
                .report(clause, ErrorKind::UpdateOfOtherSlot { written, state: state.slot });
        }
        self.check_against(value, &state.ty, MismatchContext::StateUpdate)
    }

    /// `None` outside a handler's clause.
    pub(super) fn resume(&mut self, node: Node, call: &hir::Call) -> Option<ExprId> {
        let (expected, resumes) = self.effects.resumption.as_mut()?;
        *resumes = true;
        let signature = Signature {
            type_params: Vec::new(),
            params: vec![expected.clone()],
            result: Ty::Unit,
            effects: EffectRow::default(),
        };
        Some(match self.apply_plain(call, CalleeKind::Function, &signature).args.pop() {
            Some((value, expected)) => {
                self.alloc(node, ExprKind::Resume { value, expected }, Ty::Unit)
            }
            None => self.failed(node),
        })
    }
}
