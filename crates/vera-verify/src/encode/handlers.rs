//! `handle` expressions.
//!
//! `Exn` handlers, and `State` handlers whose clauses end in their one `resume`, are followed
//! exactly. Any other handler is checked part by part, and nothing is known of its outcome.

use vera_hir::Site;
use vera_types::core::{Code, ExprId, ExprKind, HandledOperation, Handler, HandlerClause, Literal};
use vera_types::{BuiltinOperation, Effect, Ty, same_effect};

use super::effects::{ActiveHandler, Cell};
use super::facts::RuntimeCheck;
use super::{Encoder, Frame, Mode, PathState, SymbolicValue};
use crate::limit::{Limit, MAX_EXPANSIONS};
use crate::obligation::{CheckKind, CheckTarget, Fidelity};
use crate::terms::FALSE;
use crate::type_structure;

impl<'db> Encoder<'db> {
    pub(super) fn handle(
        &mut self,
        frame: &mut Frame<'db>,
        handler: &'db Handler,
        ty: &Ty,
    ) -> SymbolicValue {
        let effect = handler.effect.substitute(&frame.type_args);
        let state = self.initial_state(frame, handler, &effect);
        let resume_once = |clause: &HandlerClause| ends_in_its_resume(frame.code, clause.body);
        let value = match (effect, state, &handler.clauses[..]) {
            // The clauses are checked for any state. The body runs with a new cell, and each of its
            // operations runs the clause in place.
            (Effect::State(held), Some(value), clauses) if clauses.iter().all(resume_once) => {
                self.check_clauses(frame, handler, None);
                self.handlers.push(ActiveHandler::State { cell: self.path.cells.len(), handler });
                self.path.cells.push(Cell { ty: held, value, inherited: false });
                let value = self.eval(frame, handler.body);
                self.path.cells.pop();
                self.handlers.pop();
                value
            }
            // The body runs, and then the clause under the disjunction of the paths that threw. The
            // two join as the branches of an `if` do.
            (Effect::Exn(thrown), None, [clause]) => {
                self.catch(frame, handler.body, thrown, clause, ty)
            }
            // Each part is checked in isolation. Every cell becomes fresh, and the value is havoc
            // T.
            _ => {
                self.check_clauses(frame, handler, Some(ty));
                if self.context.mode == Mode::Assert {
                    self.in_isolation(|encoder| encoder.check_outcome(frame, handler.body, ty));
                }
                self.perform_anything();
                self.havoc(ty)
            }
        };
        // As in the reference, a handler's value is checked again where it enters a `Nat`.
        let ty = if value.ty == Ty::Nat { Ty::Int } else { value.ty.clone() };
        SymbolicValue { ty, ..value.limited_to(Fidelity::Modelled) }
    }

    fn initial_state(
        &mut self,
        frame: &mut Frame<'db>,
        handler: &Handler,
        effect: &Effect,
    ) -> Option<SymbolicValue> {
        let held = if let Effect::State(held) = effect { Some(held) } else { None };
        let Some(state) = &handler.state else {
            return held.map(|held| self.zero_state(held, frame.code.exprs[handler.body].site));
        };
        let declared = frame.local_ty(state.local);
        if let (Effect::State(written), Some(held)) = (&handler.effect, held) {
            let written = [written, &frame.code.locals[state.local].ty];
            let refined = |ty: &Ty| matches!(ty, Ty::Refined(_));
            let have_one_base =
                declared.unrefined() == held.unrefined() && refined(&declared) == refined(held);
            let agree =
                have_one_base || same_effect(self.db, &Effect::State(declared.clone()), effect);
            // The checker compares the two types unless they depend on the instantiation.
            if written.into_iter().any(Ty::is_generic) && !agree {
                let generic = declared.is_generic() || held.is_generic();
                let fidelity = if generic { Fidelity::Unmodelled } else { Fidelity::Core };
                let site = frame.code.exprs[state.initial].site;
                self.raise(RuntimeCheck::at(site, CheckKind::StateDecl, FALSE, fidelity));
            }
        }
        Some(self.eval_into(frame, state.initial, held.unwrap_or(&declared)))
    }

    /// A cell that is given no value starts at zero, whatever its type allows, or else empty.
    fn zero_state(&mut self, held: &Ty, site: Site) -> SymbolicValue {
        if matches!(held.unrefined(), Ty::Int | Ty::Nat) {
            let zero = self.literal(&Literal::Int(0), held);
            return self.narrow(zero, held, site);
        }
        self.in_optional_branch(|encoder| {
            if matches!(held.unrefined(), Ty::Param(..)) {
                let claim = encoder.fresh_condition();
                let check =
                    RuntimeCheck::at(site, CheckKind::RefineBind, claim, Fidelity::Unmodelled);
                encoder.raise(RuntimeCheck {
                    target: CheckTarget::Narrowing(site, held.clone()),
                    ..check
                });
            }
            let zero = encoder.havoc(held);
            encoder.narrow(zero, held, site)
        })
    }

    /// Raises the obligations of each clause, for any arguments and state.
    fn check_clauses(&mut self, frame: &mut Frame<'db>, handler: &Handler, outcome: Option<&Ty>) {
        if self.context.mode != Mode::Assert {
            return;
        }
        for clause in &handler.clauses {
            self.in_isolation(|encoder| {
                let passed = clause.params.iter().map(|(_, ty)| frame.ty(ty));
                let args: Vec<SymbolicValue> =
                    passed.map(|ty| encoder.fresh_value(&ty, Fidelity::Modelled)).collect();
                let held = state_type(frame, handler);
                let state = held.as_ref().map(|held| encoder.fresh_cell_value(held));
                encoder.bind_clause(frame, handler, clause, &args, state.as_ref());
                match outcome {
                    // The update runs at a `resume`, which may be anywhere in the clause.
                    Some(ty) => {
                        encoder.in_optional_branch(|it| it.check_outcome(frame, clause.body, ty))
                    }
                    None => drop(encoder.eval(frame, clause.body)),
                }
                if let Some(update) = clause.update {
                    encoder.eval_into(frame, update, &held.unwrap_or(Ty::Unknown));
                }
            });
        }
    }

    /// Runs code that may give an unmodelled handler its value, and asserts of that value what
    /// [`Encoder::havoc`] takes for granted.
    fn check_outcome(&mut self, frame: &mut Frame<'db>, id: ExprId, ty: &Ty) {
        let value = self.eval(frame, id);
        if value.ty != Ty::Unit {
            self.narrow(value, &type_structure::unchecked(ty), frame.code.exprs[id].site);
        }
    }

    fn bind_clause(
        &mut self,
        frame: &mut Frame<'db>,
        handler: &Handler,
        clause: &HandlerClause,
        args: &[SymbolicValue],
        state: Option<&SymbolicValue>,
    ) {
        let site = frame.code.exprs[clause.body].site;
        let params = clause.params.iter().map(|(local, _)| *local).zip(args);
        let state = handler.state.as_ref().map(|state| state.local).zip(state);
        // A handler that names its state has given it a value.
        if let Some((_, value)) = state {
            self.assume_type(value);
        }
        for (local, value) in params.chain(state) {
            let value = self.narrow(value.clone(), &frame.local_ty(local), site);
            frame.locals.insert(local, value);
        }
    }

    /// Runs the clause, if any, for an operation on `cell`, given its argument and the state
    /// before it. The clause's own operations go to the handlers outside.
    pub(super) fn run_clause(
        &mut self,
        frame: &mut Frame<'db>,
        operation: BuiltinOperation,
        cell: usize,
        [arg, before]: [&SymbolicValue; 2],
    ) -> Option<SymbolicValue> {
        let (position, handler) =
            self.handlers.iter().enumerate().find_map(|(position, found)| match found {
                ActiveHandler::State { cell: own, handler } if *own == cell => {
                    Some((position, *handler))
                }
                ActiveHandler::State { .. } | ActiveHandler::Exn { .. } => None,
            })?;
        let wanted = HandledOperation::Builtin(operation);
        let clause = handler.clauses.iter().find(|clause| clause.operation == wanted)?;
        let held = self.path.cells[cell].ty.clone();
        if self.context.depth == 0 {
            self.expansions = 0;
        }
        self.expansions += 1;
        if self.expansions > MAX_EXPANSIONS {
            self.reach_limit(Limit::Expansions);
            self.perform_anything();
            return Some(self.fresh_cell_value(&held).limited_to(Fidelity::Unmodelled));
        }
        let inner_handlers = self.handlers.split_off(position);
        let mut inner_cells = self.path.cells.split_off(cell);
        let result = self.with(
            |context| {
                context.mode = if context.mode == Mode::Guard { Mode::Guard } else { Mode::Assume };
                context.depth += 1;
                context.resumes = true;
            },
            |encoder| {
                encoder.bind_clause(
                    frame,
                    handler,
                    clause,
                    std::slice::from_ref(arg),
                    Some(before),
                );
                let result = encoder.eval(frame, clause.body);
                if let Some(update) = clause.update {
                    inner_cells[0].value = encoder.eval_into(frame, update, &held);
                }
                result
            },
        );
        self.path.cells.append(&mut inner_cells);
        self.handlers.extend(inner_handlers);
        Some(result)
    }

    pub(super) fn resume(&mut self, value: SymbolicValue, ty: &Ty) -> SymbolicValue {
        if self.context.resumes {
            return value;
        }
        // The rest of the handled body runs here, under whatever the clause has installed.
        self.perform_anything();
        self.havoc(ty)
    }

    fn catch(
        &mut self,
        frame: &mut Frame<'db>,
        body: ExprId,
        thrown: Ty,
        clause: &HandlerClause,
        ty: &Ty,
    ) -> SymbolicValue {
        let start = self.path.clone();
        self.handlers.push(ActiveHandler::Exn { thrown: thrown.clone(), throws: Vec::new() });
        let site = frame.code.exprs[body].site;
        let mut returned = self.branch(FALSE, site, |encoder| encoder.eval(frame, body));
        let Some(ActiveHandler::Exn { throws, .. }) = self.handlers.pop() else {
            unreachable!("the body removes each handler that it installs");
        };

        let paths: Vec<(_, &PathState)> =
            throws.iter().map(|(path, _)| (path.condition, path)).collect();
        self.path =
            PathState { fidelity: start.fidelity.limited_to(Fidelity::Modelled), ..start.clone() };
        self.path.condition =
            self.terms.any(paths.iter().map(|(path_condition, _)| *path_condition));
        self.path.cells = self.merge_cells(&start, &paths);
        let payloads = throws.iter().map(|(path, payload)| (path.condition, payload)).collect();
        let payload =
            self.select(payloads).unwrap_or_else(|| self.fresh_value(&thrown, Fidelity::Core));

        let site = frame.code.exprs[clause.body].site;
        let mut caught = self.branch(self.path.condition, site, |encoder| {
            for (local, _) in &clause.params {
                let value = payload.clone().limited_to(Fidelity::Modelled);
                let value = encoder.narrow(value, &frame.local_ty(*local), site);
                frame.locals.insert(*local, value);
            }
            encoder.eval(frame, clause.body)
        });
        (caught.complete, returned.complete) = (false, false);
        let value = self.join(&start, vec![caught, returned], ty);
        self.path.fidelity = start.fidelity;
        value
    }
}

fn state_type(frame: &Frame<'_>, handler: &Handler) -> Option<Ty> {
    match &handler.effect {
        Effect::State(held) => Some(frame.ty(held)),
        _ => handler.state.as_ref().map(|state| frame.local_ty(state.local)),
    }
}

fn ends_in_its_resume(code: &Code, body: ExprId) -> bool {
    let mut tail = body;
    loop {
        tail = match &code.exprs[tail].kind {
            ExprKind::Block { value, .. } => *value,
            ExprKind::Match { arms, .. } if arms.len() == 1 => arms[0].body,
            ExprKind::Resume { .. } => break,
            _ => return false,
        };
    }
    let is_resume = |id: &ExprId| matches!(code.exprs[*id].kind, ExprKind::Resume { .. });
    code.descendants(body).iter().filter(|id| is_resume(id)).count() == 1
}
