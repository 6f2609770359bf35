//! Branches, and the joins where their values and states merge.

use vera_hir::Site;
use vera_smt::Term;
use vera_types::Ty;
use vera_types::core::{Arm, ExprId, LogicOp};

use super::effects::Cell;
use super::patterns::has_literal;
use super::{Encoder, FactOrigin, Frame, Mode, PathState, Purpose, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;
use crate::terms::FALSE;
use crate::type_structure;

/// How a branch ended.
pub(super) struct BranchExit {
    /// Picks this branch, given that no earlier one was picked.
    pub(super) condition: Term,
    pub(super) path: PathState,
    /// Whether every execution that entered the branch also leaves it here.
    pub(super) complete: bool,
    /// Whether it assumed something beyond the core fragment, which does not bear on its siblings.
    pub(super) is_inexact: bool,
    pub(super) value: SymbolicValue,
    pub(super) site: Site,
}

impl<'db> Encoder<'db> {
    pub(super) fn conditional(
        &mut self,
        frame: &mut Frame<'db>,
        condition: ExprId,
        bodies: [ExprId; 2],
        ty: &Ty,
    ) -> SymbolicValue {
        let test = self.eval_as(frame, condition, &Ty::Bool);
        let start = self.path.clone();
        let conditions = [test.term, self.terms.not(test.term)];
        let mut exits = Vec::new();
        for (condition, body) in conditions.into_iter().zip(bodies) {
            self.enter(&start, condition, test.fidelity);
            let site = frame.code.exprs[body].site;
            exits.push(self.branch(condition, site, |encoder| encoder.eval(frame, body)));
        }
        self.join(&start, exits, ty).limited_to(test.fidelity)
    }

    /// The right operand runs only where the left does not settle the result.
    pub(super) fn logic(
        &mut self,
        frame: &mut Frame<'db>,
        op: LogicOp,
        left: ExprId,
        right: ExprId,
    ) -> SymbolicValue {
        let first = self.eval_as(frame, left, &Ty::Bool);
        let goes_on = match op {
            LogicOp::And | LogicOp::Implies => first.term,
            LogicOp::Or => self.terms.not(first.term),
        };
        let start = self.path.clone();
        let site = frame.code.exprs[right].site;
        self.enter(&start, goes_on, first.fidelity);
        let ran = self.branch(goes_on, site, |encoder| encoder.eval_as(frame, right, &Ty::Bool));
        let second = ran.value.clone();
        let stops = self.terms.not(goes_on);
        self.enter(&start, stops, first.fidelity);
        let skipped = self.branch(stops, site, |_| first.clone());
        self.merge_paths(&start, &[ran, skipped]);
        let term = match op {
            LogicOp::And => {
                let operands = [(first.term, frame.code.exprs[left].site), (second.term, site)];
                self.conjoin(operands)
            }
            LogicOp::Or => self.terms.or(first.term, second.term),
            LogicOp::Implies => self.terms.implies(first.term, second.term),
        };
        SymbolicValue::new(term, Ty::Bool, lowest_fidelity([&first, &second]))
    }

    pub(super) fn matching(
        &mut self,
        frame: &mut Frame<'db>,
        scrutinee: ExprId,
        arms: &[Arm],
        ty: &Ty,
    ) -> SymbolicValue {
        let value = self.eval(frame, scrutinee);
        if arms.iter().any(|arm| has_literal(frame.code, arm.pattern)) {
            self.assume_nested_fields(&value);
        }
        let start = self.path.clone();
        let mut unmatched = start.clone();
        let mut fidelity = value.fidelity;
        let mut exits = Vec::new();
        for (position, arm) in arms.iter().enumerate() {
            self.path = unmatched.clone();
            let test = self.test(frame, arm.pattern, &value);
            fidelity = fidelity.limited_to(test.fidelity);
            if position + 1 < arms.len() {
                self.enter(&unmatched, test.term, fidelity);
                unmatched.condition = self.past_case(unmatched.condition, test.term, position);
            } else {
                // The checker has shown the match exhaustive.
                self.path.fidelity = self.path.fidelity.limited_to(fidelity);
                self.assume(test.term, FactOrigin::Derived);
            }
            exits.push(self.branch(test.term, frame.code.exprs[arm.body].site, |encoder| {
                encoder.bind(frame, arm.pattern, value.clone(), scrutinee);
                encoder.eval(frame, arm.body)
            }));
        }
        self.join(&start, exits, ty).limited_to(fidelity)
    }

    /// Moves to where execution is if `condition` holds at `start`.
    pub(super) fn enter(&mut self, start: &PathState, condition: Term, fidelity: Fidelity) {
        self.path = PathState {
            condition: self.terms.and(start.condition, condition),
            fidelity: start.fidelity.limited_to(fidelity),
            cells: start.cells.clone(),
        };
    }

    /// Runs `work` under `condition`, and comes back as if it had not run.
    pub(super) fn under_condition<T>(
        &mut self,
        condition: Term,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let start = self.path.clone();
        self.enter(&start, condition, Fidelity::Core);
        let result = work(self);
        self.path = start;
        result
    }

    /// Runs code that may or may not run from here, so that its facts bind nothing outside it.
    pub(super) fn in_optional_branch<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let runs = self.fresh_condition();
        let is_inexact = self.facts.is_inexact;
        let result = self.under_condition(runs, work);
        self.facts.is_inexact = is_inexact;
        result
    }

    pub(super) fn branch(
        &mut self,
        condition: Term,
        site: Site,
        work: impl FnOnce(&mut Self) -> SymbolicValue,
    ) -> BranchExit {
        let (entered, is_inexact) = (self.path.condition, self.facts.is_inexact);
        if self.purpose == Purpose::Checks && self.context.mode == Mode::Assert {
            self.output.branches.push((site, entered));
        }
        let value = work(self);
        let is_inexact = std::mem::replace(&mut self.facts.is_inexact, is_inexact);
        let complete = self.path.condition == entered;
        BranchExit { condition, path: self.path.clone(), complete, is_inexact, value, site }
    }

    /// Merges branches, of which exactly one is taken from `start`. The checker gave them `ty`.
    pub(super) fn join(
        &mut self,
        start: &PathState,
        mut exits: Vec<BranchExit>,
        ty: &Ty,
    ) -> SymbolicValue {
        let live = |exit: &BranchExit| exit.path.condition != FALSE;
        if let [only] = &exits[..] {
            self.facts.is_inexact = only.is_inexact;
            self.path = only.path.clone();
            return only.value.clone();
        }
        let differ = exits.iter().any(|exit| exit.value.ty != *ty);
        // Function types have no weakest common type, so each branch must have the checker's.
        let exact = (differ && type_structure::holds_function(self.db, ty))
            .then(|| type_structure::unchecked(ty));
        for exit in exits.iter_mut().filter(|_| differ) {
            self.path = exit.path.clone();
            let value = exit.value.clone();
            exit.value = match &exact {
                Some(exact) => self.narrow(value, exact, exit.site),
                None => self.coerce(value, ty),
            };
            exit.complete &= self.path.condition == exit.path.condition;
            exit.path = self.path.clone();
        }
        self.merge_paths(start, &exits);
        let values =
            exits.iter().filter(|exit| live(exit)).map(|exit| (exit.condition, &exit.value));
        self.select(values.collect()).unwrap_or_else(|| self.fresh_value(ty, Fidelity::Core))
    }

    fn merge_paths(&mut self, start: &PathState, exits: &[BranchExit]) {
        self.facts.is_inexact |= exits.iter().any(|exit| exit.is_inexact);
        let mut path = start.clone();
        if !exits.iter().all(|exit| exit.complete) {
            path.condition = self.terms.any(exits.iter().map(|exit| exit.path.condition));
            path.fidelity = exits
                .iter()
                .map(|exit| exit.path.fidelity)
                .fold(path.fidelity, Fidelity::limited_to);
        }
        let paths: Vec<_> = exits.iter().map(|exit| (exit.condition, &exit.path)).collect();
        path.cells = self.merge_cells(start, &paths);
        self.path = path;
    }

    /// The cells of `start`, with their values on the first path whose condition holds.
    pub(super) fn merge_cells(
        &mut self,
        start: &PathState,
        paths: &[(Term, &PathState)],
    ) -> Vec<Cell> {
        let mut cells = start.cells.clone();
        for (position, cell) in cells.iter_mut().enumerate() {
            let live = paths.iter().filter(|(_, path)| path.condition != FALSE);
            let values = live.filter_map(|(condition, path)| {
                Some((*condition, &path.cells.get(position)?.value))
            });
            if let Some(value) = self.select(values.collect()) {
                cell.value = value;
            }
        }
        cells
    }

    /// The first value whose condition holds, or else the last. All have one sort.
    pub(super) fn select(
        &mut self,
        mut values: Vec<(Term, &SymbolicValue)>,
    ) -> Option<SymbolicValue> {
        let mut chosen = values.pop()?.1.clone();
        let sort = self.sort(&chosen.ty);
        let cases: Vec<_> =
            values.iter().map(|(condition, value)| (*condition, value.term)).collect();
        let whole = self.by_cases(sort, &cases, chosen.term);
        while let Some((condition, value)) = values.pop() {
            chosen = SymbolicValue::new(
                whole.unwrap_or_else(|| self.choose(sort, condition, value.term, chosen.term)),
                type_structure::weakest(&value.ty, &chosen.ty),
                lowest_fidelity([value, &chosen]),
            );
        }
        Some(chosen)
    }
}
