//! What performing an effect does to the state cells and to control.

use vera_smt::Term;
use vera_types::core::Handler;
use vera_types::{BuiltinOperation, Effect, EffectRow, Ty};

use super::{Encoder, Frame, Path, Val};
use crate::obligation::Fidelity;
use crate::shapes;
use crate::terms::{FALSE, TRUE};

#[derive(Clone)]
pub(super) struct Cell {
    pub(super) ty: Ty,
    pub(super) value: Val,
    /// Whether a caller's handler owns it, so that any clause of the caller's may write it.
    pub(super) inherited: bool,
}

/// A handler whose body is being run.
pub(super) enum Installed<'db> {
    State { cell: usize, handler: &'db Handler },
    Exn { thrown: Ty, throws: Vec<(Path, Val)> },
}

/// Whether two instances of an effect may be one at run time.
fn may_alias(left: &Ty, right: &Ty) -> bool {
    shapes::is_generic(left)
        || shapes::is_generic(right)
        || shapes::erase(left) == shapes::erase(right)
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
            .map(|ty| Cell { ty: ty.clone(), value: self.any_state(ty), inherited: true })
            .collect()
    }

    /// What a cell of `ty` holds. It may hold nothing, and the type may be empty, so the type is
    /// assumed only where the cell is read.
    pub(super) fn any_state(&mut self, ty: &Ty) -> Val {
        let sort = self.sort(ty);
        Val::new(self.fresh(sort), ty.clone(), Fidelity::Modelled)
    }

    /// The value of `old` or `new`.
    pub(super) fn state_in(&mut self, cells: &[Cell], effect: &Effect, ty: &Ty) -> Val {
        let Effect::State(held) = effect else { return self.unknown(ty) };
        let Some(cell) = find_cell(cells, held) else { return self.unknown(ty) };
        self.assume_type(&cells[cell].value);
        self.fit(cells[cell].value.clone(), ty).at_best(Fidelity::Modelled)
    }

    /// Accounts for code elsewhere that may perform `effect`. It bypasses `State` clauses.
    pub(super) fn perform(&mut self, effect: &Effect) {
        match effect {
            Effect::State(ty) => self.forget_cell(ty),
            Effect::Exn(ty) => self.may_throw(Some(ty)),
            Effect::Diverge | Effect::Async | Effect::HttpServer => {}
            Effect::Io
            | Effect::Random
            | Effect::Http
            | Effect::Inference
            | Effect::Db
            | Effect::User(..) => self.forget_cells(|_, cell| cell.inherited),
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
                self.path.cells[position].value = self.any_state(&cell.ty);
            }
        }
    }

    /// Forks the path on whether a value of `ty`, or of any type, is thrown here.
    fn may_throw(&mut self, ty: Option<&Ty>) {
        if !self.handlers.iter().any(|handler| matches!(handler, Installed::Exn { .. })) {
            return;
        }
        let throws = self.undecided();
        self.supposing(throws, |encoder| {
            let payload = ty.map(|ty| encoder.any_value(ty, Fidelity::Modelled));
            encoder.throw(payload);
        });
        self.exclude(throws);
    }

    fn exclude(&mut self, condition: Term) {
        let other = self.terms.not(condition);
        self.path.reach = self.terms.and(self.path.reach, other);
    }

    /// Hands the path to each handler that may catch the payload, innermost first.
    fn throw(&mut self, payload: Option<Val>) {
        for position in (0..self.handlers.len()).rev() {
            let Installed::Exn { thrown, .. } = &self.handlers[position] else { continue };
            let thrown = thrown.clone();
            let (caught, value) = match &payload {
                Some(payload) if payload.ty == thrown => (TRUE, Some(payload.clone())),
                Some(payload) if !may_alias(&payload.ty, &thrown) => continue,
                _ => (self.undecided(), None),
            };
            let record = self.supposing(caught, |encoder| {
                let value = value.unwrap_or_else(|| encoder.unknown(&thrown));
                (encoder.path.clone(), value)
            });
            if let Installed::Exn { throws, .. } = &mut self.handlers[position] {
                throws.push(record);
            }
            self.exclude(caught);
        }
        self.path.reach = FALSE;
    }

    /// An operation written in the code being run.
    pub(super) fn operation(
        &mut self,
        frame: &mut Frame<'db>,
        operation: BuiltinOperation,
        effect: &Effect,
        args: &[Val],
        ty: &Ty,
    ) -> Val {
        match (operation, effect, args) {
            (BuiltinOperation::ExnThrow, _, [payload]) => self.throw(Some(payload.clone())),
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
        self.any_value(ty, Fidelity::Unmodelled)
    }

    /// The operation has its own effect first, and then its clause runs.
    fn access(
        &mut self,
        frame: &mut Frame<'db>,
        operation: BuiltinOperation,
        cell: usize,
        arg: &Val,
        ty: &Ty,
    ) -> Val {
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
        result.at_best(Fidelity::Modelled)
    }

    /// Runs code that another party calls at times of its choosing: a closure, or a clause.
    pub(super) fn isolated(&mut self, work: impl FnOnce(&mut Self)) {
        let handlers = std::mem::take(&mut self.handlers);
        self.aside(|encoder| {
            encoder.path.cells.clear();
            encoder.with(|context| context.floor = Fidelity::Modelled, work);
        });
        self.handlers = handlers;
    }
}
