//! What performing an effect does to the state cells and to control.

use vera_smt::Term;
use vera_types::core::Handler;
use vera_types::{BuiltinOperation, Effect, EffectRow, Ty};

use super::{Encoder, Frame, Mode, PathState, SymbolicValue};
use crate::obligation::Fidelity;
use crate::terms::{FALSE, TRUE};
use crate::type_structure;

#[derive(Clone)]
pub(super) struct Cell {
    pub(super) ty: Ty,
    pub(super) value: SymbolicValue,
    /// Whether a caller's handler owns it, so that any clause of the caller's may write it.
    pub(super) inherited: bool,
}

/// A handler whose body is being run.
pub(super) enum ActiveHandler<'db> {
    State { cell: usize, handler: &'db Handler },
    Exn { thrown: Ty, throws: Vec<(PathState, SymbolicValue)> },
}

/// Whether two instances of an effect may be one at run time.
fn may_alias(left: &Ty, right: &Ty) -> bool {
    type_structure::is_generic(left)
        || type_structure::is_generic(right)
        || type_structure::erase(left) == type_structure::erase(right)
}

/// The cell that an operation on `State<ty>` reaches, if that is certain.
fn find_cell(cells: &[Cell], ty: &Ty) -> Option<usize> {
    let position = cells.iter().rposition(|cell| may_alias(&cell.ty, ty))?;
    let exact = cells.iter().rposition(|cell| cell.ty == *ty)?;
    // A row is a set, so its cells hide none of each other.
    (position == exact || cells[position].inherited).then_some(exact)
}

impl<'db> Encoder<'db> {
    pub(super) fn cells_of(&mut self, row: &EffectRow) -> Vec<Cell> {
        let types = row.effects.iter().filter_map(|effect| match effect {
            Effect::State(ty) => Some(ty),
            _ => None,
        });
        types
            .map(|ty| Cell { ty: ty.clone(), value: self.fresh_cell_value(ty), inherited: true })
            .collect()
    }

    /// What a cell of `ty` holds. It may hold nothing, and the type may be empty, so the type is
    /// assumed only where the cell is read.
    pub(super) fn fresh_cell_value(&mut self, ty: &Ty) -> SymbolicValue {
        let sort = self.sort(ty);
        SymbolicValue::new(self.fresh(sort), ty.clone(), Fidelity::Modelled)
    }

    /// The value of `old` or `new`.
    pub(super) fn state_in(&mut self, cells: &[Cell], effect: &Effect, ty: &Ty) -> SymbolicValue {
        let Effect::State(held) = effect else { return self.havoc(ty) };
        let Some(cell) = find_cell(cells, held) else { return self.havoc(ty) };
        self.assume_type(&cells[cell].value);
        self.coerce(cells[cell].value.clone(), ty).limited_to(Fidelity::Modelled)
    }

    /// Accounts for code elsewhere that may perform `effect`. It bypasses `State` clauses.
    pub(super) fn perform(&mut self, effect: &Effect) {
        match effect {
            // Each cell that it may reach becomes fresh.
            Effect::State(ty) => self.forget_cell(ty),
            // For a fresh condition c:  throw fresh T under pc && c, and go on under pc && !c.
            Effect::Exn(ty) => self.may_throw(Some(ty)),
            // These have no operations.
            Effect::Diverge | Effect::Async | Effect::HttpServer => {}
            // A caller's clause may run, and write the cells that the caller owns.
            Effect::Io
            | Effect::Random
            | Effect::Http
            | Effect::Inference
            | Effect::Db
            | Effect::User(..) => self.forget_cells(|_, cell| cell.inherited),
            // It may stand for any of the above.
            Effect::Variable(_) => self.perform_anything(),
        }
    }

    /// Accounts for a whole row. The cells come first, since a throw carries them to its handler.
    pub(super) fn perform_all(&mut self, row: &EffectRow) {
        let (throws, others): (Vec<_>, Vec<_>) =
            row.effects.iter().partition(|effect| matches!(effect, Effect::Exn(_)));
        others.into_iter().chain(throws).for_each(|effect| self.perform(effect));
    }

    pub(super) fn perform_anything(&mut self) {
        self.forget_cells(|_, _| true);
        self.may_throw(None);
    }

    /// Forgets every cell that a write to `State<ty>` may reach.
    fn forget_cell(&mut self, ty: &Ty) {
        let cells = &self.path.cells;
        let hidden = find_cell(cells, ty).filter(|&cell| !cells[cell].inherited).unwrap_or(0);
        self.forget_cells(|position, cell| position >= hidden && may_alias(&cell.ty, ty));
    }

    fn forget_cells(&mut self, test: impl Fn(usize, &Cell) -> bool) {
        for (position, cell) in self.path.cells.clone().iter().enumerate() {
            if test(position, cell) {
                self.path.cells[position].value = self.fresh_cell_value(&cell.ty);
            }
        }
    }

    /// Forks the path on whether a value of `ty`, or of any type, is thrown here.
    fn may_throw(&mut self, ty: Option<&Ty>) {
        if !self.handlers.iter().any(|handler| matches!(handler, ActiveHandler::Exn { .. })) {
            return;
        }
        let throws = self.fresh_condition();
        self.under_condition(throws, |encoder| {
            let payload = ty.map(|ty| encoder.fresh_value(ty, Fidelity::Modelled));
            encoder.throw(payload);
        });
        self.exclude(throws);
    }

    fn exclude(&mut self, condition: Term) {
        let other = self.terms.not(condition);
        self.path.condition = self.terms.and(self.path.condition, other);
    }

    /// Hands the path to each handler that may catch the payload, innermost first.
    fn throw(&mut self, payload: Option<SymbolicValue>) {
        for position in (0..self.handlers.len()).rev() {
            let ActiveHandler::Exn { thrown, .. } = &self.handlers[position] else { continue };
            let thrown = thrown.clone();
            let (caught, value) = match &payload {
                Some(payload) if payload.ty == thrown => (TRUE, Some(payload.clone())),
                Some(payload) if !may_alias(&payload.ty, &thrown) => continue,
                _ => (self.fresh_condition(), None),
            };
            let record = self.under_condition(caught, |encoder| {
                let value = value.unwrap_or_else(|| encoder.havoc(&thrown));
                (encoder.path.clone(), value)
            });
            if let ActiveHandler::Exn { throws, .. } = &mut self.handlers[position] {
                throws.push(record);
            }
            self.exclude(caught);
        }
        self.path.condition = FALSE;
    }

    /// An operation written in the code being run.
    pub(super) fn operation(
        &mut self,
        frame: &mut Frame<'db>,
        operation: BuiltinOperation,
        effect: &Effect,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> SymbolicValue {
        match (operation, effect, args) {
            // throw(v):  the path goes to the handler, with v;  pc becomes false
            (BuiltinOperation::ExnThrow, _, [payload]) => self.throw(Some(payload.clone())),
            // get(()) gives the cell, and put(v) sets it to v;  then the clause runs, if it is in sight
            (
                BuiltinOperation::StateGet | BuiltinOperation::StatePut,
                Effect::State(held),
                [arg],
            ) => {
                match find_cell(&self.path.cells, held) {
                    Some(cell) => return self.access(frame, operation, cell, arg, ty),
                    // A clause that is out of sight may run.
                    None => self.perform_anything(),
                }
            }
            _ => self.perform(effect),
        }
        self.fresh_value(ty, Fidelity::Unmodelled)
    }

    /// The operation has its own effect first, and then its clause runs.
    fn access(
        &mut self,
        frame: &mut Frame<'db>,
        operation: BuiltinOperation,
        cell: usize,
        arg: &SymbolicValue,
        ty: &Ty,
    ) -> SymbolicValue {
        let Cell { value: before, ty: held, .. } = self.path.cells[cell].clone();
        let result = if operation == BuiltinOperation::StatePut {
            self.forget_cell(&held);
            self.path.cells[cell].value = self.retype(arg.clone(), &held);
            self.unit()
        } else {
            before.clone()
        };
        let result = self.run_clause(frame, operation, cell, [arg, &before]).unwrap_or(result);
        let result = self.retype(result, ty);
        self.assume_type(&result);
        result.limited_to(Fidelity::Modelled)
    }

    /// Runs code that another party calls at times of its choosing: a closure, or a clause.
    pub(super) fn in_isolation(&mut self, work: impl FnOnce(&mut Self)) {
        self.without_handlers(|encoder| {
            encoder.in_optional_branch(|encoder| {
                encoder.path.cells.clear();
                encoder.with(|context| context.max_fidelity = Fidelity::Modelled, work);
            })
        });
    }

    /// Runs `work` out of reach of the handlers around it.
    ///
    /// The body of a quantifier needs this although it is pure. A handler in a callee's contract may be
    /// taken to throw, and that path would carry the variable out of its scope.
    pub(super) fn without_handlers<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let handlers = std::mem::take(&mut self.handlers);
        let result = work(self);
        self.handlers = handlers;
        result
    }

    /// Runs the body of a pure function or closure, which may not have run, and which sees no
    /// handler or cell of the code at hand.
    pub(super) fn expand_pure<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.without_handlers(|encoder| {
            encoder.expand(Mode::Guard, |encoder| {
                encoder.path.cells.clear();
                work(encoder)
            })
        })
    }
}
