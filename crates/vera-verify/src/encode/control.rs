//! Branches, and the joins where their values and states merge.

use vera_hir::Site;
use vera_smt::Term;
use vera_types::Ty;
use vera_types::core::{Arm, ExprId, LogicOp};

use super::effects::Cell;
use super::patterns::has_literal;
use super::{Encoder, Frame, Origin, Path, Val, worst};
use crate::obligation::Fidelity;
use crate::shapes;
use crate::terms::FALSE;

/// How a branch ended.
pub(super) struct Exit {
    /// Picks this branch, given that no earlier one was picked.
    pub(super) condition: Term,
    pub(super) path: Path,
    /// Whether every execution that entered the branch also leaves it here.
    pub(super) complete: bool,
    /// Whether it assumed something beyond the core fragment, which does not bear on its siblings.
    pub(super) tainted: bool,
    pub(super) value: Val,
    pub(super) site: Site,
}

impl<'db> Encoder<'db> {
    pub(super) fn conditional(
        &mut self,
        frame: &mut Frame<'db>,
        condition: ExprId,
        bodies: [ExprId; 2],
        ty: &Ty,
    ) -> Val {
        let test = self.eval_as(frame, condition, &Ty::Bool);
        let start = self.path.clone();
        let conditions = [test.term, self.terms.not(test.term)];
        let mut exits = Vec::new();
        for (condition, body) in conditions.into_iter().zip(bodies) {
            self.enter(&start, condition, test.fidelity);
            let site = frame.code.exprs[body].site;
            exits.push(self.branch(condition, site, |encoder| encoder.eval(frame, body)));
        }
        self.join(&start, exits, ty).at_best(test.fidelity)
    }

    /// The right operand runs only where the left does not settle the result.
    pub(super) fn logic(
        &mut self,
        frame: &mut Frame<'db>,
        op: LogicOp,
        left: ExprId,
        right: ExprId,
    ) -> Val {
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
        Val::new(term, Ty::Bool, worst([&first, &second]))
    }

    pub(super) fn matching(
        &mut self,
        frame: &mut Frame<'db>,
        scrutinee: ExprId,
        arms: &[Arm],
        ty: &Ty,
    ) -> Val {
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
            fidelity = fidelity.max(test.fidelity);
            if position + 1 < arms.len() {
                self.enter(&unmatched, test.term, fidelity);
                unmatched.reach = self.past_case(unmatched.reach, test.term, position);
            } else {
                // The checker has shown the match exhaustive.
                self.path.fidelity = self.path.fidelity.max(fidelity);
                self.assume(test.term, Origin::Derived);
            }
            exits.push(self.branch(test.term, frame.code.exprs[arm.body].site, |encoder| {
                encoder.bind(frame, arm.pattern, value.clone(), scrutinee);
                encoder.eval(frame, arm.body)
            }));
        }
        self.join(&start, exits, ty).at_best(fidelity)
    }

    /// Moves to where execution is if `condition` holds at `start`.
    pub(super) fn enter(&mut self, start: &Path, condition: Term, fidelity: Fidelity) {
        self.path = Path {
            reach: self.terms.and(start.reach, condition),
            fidelity: start.fidelity.max(fidelity),
            cells: start.cells.clone(),
        };
    }

    /// Runs `work` under `condition`, and comes back as if it had not run.
    pub(super) fn supposing<T>(&mut self, condition: Term, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.path.clone();
        self.enter(&start, condition, Fidelity::Core);
        let result = work(self);
        self.path = start;
        result
    }

    /// Runs code that may or may not run from here, so that its facts bind nothing outside it.
    pub(super) fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let runs = self.undecided();
        let tainted = self.facts.tainted;
        let result = self.supposing(runs, work);
        self.facts.tainted = tainted;
        result
    }

    pub(super) fn branch(
        &mut self,
        condition: Term,
        site: Site,
        work: impl FnOnce(&mut Self) -> Val,
    ) -> Exit {
        let (entered, tainted) = (self.path.reach, self.facts.tainted);
        let value = work(self);
        let tainted = std::mem::replace(&mut self.facts.tainted, tainted);
        let complete = self.path.reach == entered;
        Exit { condition, path: self.path.clone(), complete, tainted, value, site }
    }

    /// Merges branches, of which exactly one is taken from `start`. The checker gave them `ty`.
    pub(super) fn join(&mut self, start: &Path, mut exits: Vec<Exit>, ty: &Ty) -> Val {
        let live = |exit: &Exit| exit.path.reach != FALSE;
        if let [only] = &exits[..] {
            self.facts.tainted = only.tainted;
            self.path = only.path.clone();
            return only.value.clone();
        }
        let differ = exits.iter().any(|exit| exit.value.ty != *ty);
        // Function types have no weakest common type, so each branch must have the checker's.
        let exact = (differ && shapes::holds_function(self.db, ty)).then(|| shapes::unchecked(ty));
        for exit in exits.iter_mut().filter(|_| differ) {
            self.path = exit.path.clone();
            let value = exit.value.clone();
            exit.value = match &exact {
                Some(exact) => self.narrow(value, exact, exit.site),
                None => self.fit(value, ty),
            };
            exit.complete &= self.path.reach == exit.path.reach;
            exit.path = self.path.clone();
        }
        self.merge_paths(start, &exits);
        let values =
            exits.iter().filter(|exit| live(exit)).map(|exit| (exit.condition, &exit.value));
        self.select(values.collect()).unwrap_or_else(|| self.any_value(ty, Fidelity::Core))
    }

    fn merge_paths(&mut self, start: &Path, exits: &[Exit]) {
        self.facts.tainted |= exits.iter().any(|exit| exit.tainted);
        let mut path = start.clone();
        if !exits.iter().all(|exit| exit.complete) {
            path.reach = self.terms.any(exits.iter().map(|exit| exit.path.reach));
            path.fidelity =
                exits.iter().map(|exit| exit.path.fidelity).fold(path.fidelity, Ord::max);
        }
        let paths: Vec<_> = exits.iter().map(|exit| (exit.condition, &exit.path)).collect();
        path.cells = self.merge_cells(start, &paths);
        self.path = path;
    }

    /// The cells of `start`, with their values on the first path whose condition holds.
    pub(super) fn merge_cells(&mut self, start: &Path, paths: &[(Term, &Path)]) -> Vec<Cell> {
        let mut cells = start.cells.clone();
        for (position, cell) in cells.iter_mut().enumerate() {
            let live = paths.iter().filter(|(_, path)| path.reach != FALSE);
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
    pub(super) fn select(&mut self, mut values: Vec<(Term, &Val)>) -> Option<Val> {
        let mut chosen = values.pop()?.1.clone();
        let sort = self.sort(&chosen.ty);
        let cases: Vec<_> =
            values.iter().map(|(condition, value)| (*condition, value.term)).collect();
        let whole = self.by_cases(sort, &cases, chosen.term);
        while let Some((condition, value)) = values.pop() {
            chosen = Val::new(
                whole.unwrap_or_else(|| self.choose(sort, condition, value.term, chosen.term)),
                shapes::weakest(&value.ty, &chosen.ty),
                worst([value, &chosen]),
            );
        }
        Some(chosen)
    }
}
