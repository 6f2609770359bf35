//! `handle` and `resume`.

use rustc_hash::FxHashSet;
use vera_hir::{Node, hir};

use super::Checker;
use crate::core::{ExprId, ExprKind, Handler, HandlerClause, HandlerState, LocalId, Signature};
use crate::error::{Declared, Place, Problem, Role};
use crate::identity::same_type;
use crate::relate::fits;
use crate::written::Binder;
use crate::{Effect, EffectRow, Ty};

impl Checker<'_> {
    pub(super) fn handle(&mut self, node: Node, written: &hir::Handler) -> ExprId {
        let hir::EffectRef { node: named, name, args } = &written.effect;
        let effect = match self.cx.effect(&written.effect) {
            None | Some(Effect::Variable(_)) => {
                return self.reject(*named, Problem::UnknownHandledEffect(name.clone()));
            }
            Some(Effect::State(_) | Effect::Exn(_)) if args.len() != 1 => {
                return self.reject(
                    *named,
                    Problem::HandlerArity { effect: name.clone(), found: args.len() },
                );
            }
            Some(effect) => effect,
        };
        let state = written.state.map(|(ty, initial)| self.handler_state(&effect, ty, initial));
        let mut seen = FxHashSet::default();
        let (mut clauses, mut outcomes) = (Vec::new(), Vec::new());
        for clause in &written.clauses {
            if !seen.insert(&clause.operation) {
                let problem = Problem::Duplicate(Declared::HandlerClause, clause.operation.clone());
                self.cx.report(clause.node, problem);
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
        let mut shape = self.shape(body).clone();
        for &outcome in &outcomes {
            self.narrow_literal(outcome, &shape);
            match self.join(&shape, self.shape(outcome)) {
                Some(joined) => shape = joined,
                None => {
                    self.mismatch(outcome, &shape.with_literals_as(&Ty::Int), Place::HandlerClause)
                }
            }
        }
        for outcome in outcomes.into_iter().chain([body]) {
            self.fill(outcome, &shape.with_literals_as(&Ty::Int));
        }
        let handler = Handler { effect, state, clauses, body };
        self.alloc(node, ExprKind::Handle(Box::new(handler)), shape)
    }

    fn handler_state(
        &mut self,
        effect: &Effect,
        ty: hir::TypeId,
        initial: hir::ExprId,
    ) -> HandlerState {
        let binder = self.cx.binder(ty);
        let initial = self.entering(initial, &binder.ty, Place::InitialState);
        if let Effect::State(cell) = effect
            && !self.may_be_same(&binder.ty, cell)
        {
            let (declared, cell) = (binder.ty.clone(), cell.clone());
            self.cx.report(binder.site.node, Problem::StateDiffersFromCell { declared, cell });
        }
        HandlerState { local: self.local(binder), initial }
    }

    /// Types that hold a type parameter are compared by the verifier, for each instantiation.
    fn may_be_same(&self, declared: &Ty, cell: &Ty) -> bool {
        let gaps = vec![Ty::Unknown; self.cx.type_params.len()];
        same_type(self.db, &declared.substitute(&gaps), &cell.substitute(&gaps))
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
            self.cx.report(written.node, Problem::NoSuchOperation { effect, name });
            return None;
        };
        let outer = self.permissions.resumption.replace((signature.result, false));
        let checked = self.scoped(|checker| {
            let binders: Vec<Binder> =
                written.params.iter().map(|&ty| checker.cx.binder(ty)).collect();
            let params = binders.into_iter().zip(signature.params);
            let params =
                params.map(|(binder, passed)| checker.clause_param(binder, passed)).collect();
            if let Some(state) = state {
                checker.rebind(state.local);
            }
            let body = checker.expr(written.body, None);
            // The update runs as part of a `resume`, so it cannot resume itself.
            let resumption = checker.permissions.resumption.take();
            let resumes = resumption.is_some_and(|(_, resumes)| resumes);
            let update = written.update.map(|update| checker.update(written.node, state, update));
            (HandlerClause { operation, params, body, update }, resumes)
        });
        self.permissions.resumption = outer;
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
        let written = self.cx.binder(ty).slot;
        let Some(state) = state.map(|state| self.code.locals[state.local].clone()) else {
            self.cx.report(clause, Problem::UpdateWithoutState);
            return self.expr(value, None);
        };
        if written != state.slot {
            self.cx.report(clause, Problem::UpdateOfOtherSlot { written, state: state.slot });
        }
        self.entering(value, &state.ty, Place::StateUpdate)
    }

    /// `None` outside a handler's clause.
    pub(super) fn resume(&mut self, node: Node, call: &hir::Call) -> Option<ExprId> {
        let (expected, resumes) = self.permissions.resumption.as_mut()?;
        *resumes = true;
        let signature = Signature {
            type_params: Vec::new(),
            params: vec![expected.clone()],
            result: Ty::Unit,
            effects: EffectRow::default(),
        };
        Some(match self.apply_plain(call, Role::Function, &signature).args.pop() {
            Some((value, expected)) => {
                self.alloc(node, ExprKind::Resume { value, expected }, Ty::Unit)
            }
            None => self.failed(node),
        })
    }
}
