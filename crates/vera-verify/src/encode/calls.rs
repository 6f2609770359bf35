//! Calls. A user's function is known by its contract: check, then assume.

use std::sync::Arc;

use vera_hir::{FunctionId, Site};
use vera_types::core::{Callee, Code, Contract, ExprId, ExprKind, Literal};
use vera_types::{Ty, contract, signature};

use super::effects::Cell;
use super::facts::Demand;
use super::symbols::Meaning;
use super::{Encoder, Frame, Mode, Origin, Val, worst};
use crate::obligation::{About, Fidelity, Kind};
use crate::terms::FALSE;
use crate::{Dependency, parametric, shapes};

/// A call of a user's function, whose arguments have their declared types.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) function: FunctionId,
    pub(super) type_args: Arc<[Ty]>,
    pub(super) args: Vec<Val>,
}

impl Call {
    pub(super) fn frame<'db>(&self, contract: &'db Contract) -> Frame<'db> {
        Frame::new(&contract.code, &self.type_args, &contract.params, &self.args)
    }
}

pub(super) fn is_literal_true(code: &Code, id: ExprId) -> bool {
    code.exprs[id].kind == ExprKind::Literal(Literal::Bool(true))
}

impl<'db> Encoder<'db> {
    pub(super) fn call(
        &mut self,
        frame: &mut Frame<'db>,
        callee: &Callee,
        args: &[(ExprId, Ty)],
        ty: Ty,
        site: Site,
    ) -> Val {
        if self.path.reach == FALSE && self.context.mode != Mode::Check {
            return self.any_value(&ty, Fidelity::Core);
        }
        let declared: Vec<_> = args.iter().map(|(arg, ty)| (*arg, frame.ty(ty))).collect();
        let args = self.arguments(frame, declared.into_iter());
        match (callee, &args[..]) {
            (Callee::Function { function, type_args }, _) => {
                let type_args = type_args.iter().map(|ty| frame.ty(ty)).collect();
                self.call_function(Call { function: *function, type_args, args }, &ty, site)
            }
            (Callee::Builtin(builtin), _) => self.builtin(*builtin, &args, &ty, site),
            (Callee::Compare, [left, right]) => self.three_way(left.clone(), right.clone()),
            (Callee::Show, [value]) => self.show(value, site),
            (Callee::Hash, [value]) => {
                self.opaque(Meaning::Hash(shapes::erase(&value.ty)), &args, &Ty::Int)
            }
            (Callee::Operation { operation, effect }, _) => {
                let effect = effect.substitute(&frame.type_args);
                self.operation(frame, *operation, &effect, &args, &ty)
            }
            (Callee::UserOperation { effect, .. }, _) => {
                self.perform(effect);
                self.any_value(&ty, Fidelity::Unmodelled)
            }
            (
                Callee::AbilityOperation { .. } | Callee::Compare | Callee::Show | Callee::Hash,
                _,
            ) => self.unknown(&ty),
        }
    }

    /// The result of a pure operation of which only the type is known.
    pub(super) fn opaque(&mut self, meaning: Meaning, args: &[Val], ty: &Ty) -> Val {
        let term = self.symbol_of(meaning, &args.iter().collect::<Vec<_>>(), ty);
        let value = Val::new(term, ty.clone(), Fidelity::Unmodelled);
        self.assume_type(&value);
        value
    }

    fn call_function(&mut self, call: Call, ty: &Ty, site: Site) -> Val {
        let db = self.db;
        self.output.dependencies.push(Dependency::Contract(call.function));
        let (Some(signature), Some(contract)) =
            (signature(db, call.function), contract(db, call.function))
        else {
            let claim = self.undecided();
            self.demand(Demand::at(site, Kind::CallPre, claim, Fidelity::Unmodelled));
            self.perform_anything();
            return self.unknown(ty);
        };
        let floor = if call.type_args.is_empty() { Fidelity::Core } else { Fidelity::Modelled };
        self.demand_preconditions(&call, contract, floor, site);
        self.demand_descent(&call, contract);

        let before = self.path.cells.clone();
        self.perform_all(&signature.effects.substitute(&call.type_args));
        if self.is_being_measured(call.function) {
            return self.unknown(ty);
        }
        let pure = signature.effects.is_pure();
        let term = if *ty == Ty::Unit {
            self.unit().term
        } else if pure {
            let type_args = parametric::deciding_arguments(db, call.function, &call.type_args);
            let args: Vec<&Val> = call.args.iter().collect();
            self.symbol_of(Meaning::Result(call.function, type_args), &args, ty)
        } else {
            let sort = self.sort(ty);
            self.fresh(sort)
        };
        let result = Val::new(term, ty.clone(), worst(&call.args).max(floor));
        let result = self.assume_postconditions(&call, contract, before, result);
        self.note_call(site, call.function, &result);
        if pure && *ty != Ty::Unit { self.specify(call, result) } else { result }
    }

    fn demand_preconditions(
        &mut self,
        call: &Call,
        contract: &'db Contract,
        floor: Fidelity,
        site: Site,
    ) {
        let mode = if self.context.mode == Mode::Trust { Mode::Trust } else { Mode::Ask };
        for clause in &contract.requires {
            if is_literal_true(&contract.code, clause.condition) {
                continue;
            }
            let holds = self.expand(mode, |encoder| {
                encoder.context.function = Some(call.function);
                encoder.condition(&mut call.frame(contract), clause.condition)
            });
            let holds = holds.unwrap_or_else(|| self.unknown(&Ty::Bool));
            let written = contract.code.exprs[clause.condition].site;
            self.demand(Demand {
                about: About::Precondition {
                    callee: call.function,
                    clause: clause.site,
                    condition: written,
                },
                ..Demand::at(site, Kind::CallPre, holds.term, holds.fidelity.max(floor))
            });
        }
    }

    fn assume_postconditions(
        &mut self,
        call: &Call,
        contract: &'db Contract,
        before: Vec<Cell>,
        result: Val,
    ) -> Val {
        let learned = self.expand(Mode::Trust, |encoder| {
            encoder.context.function = Some(call.function);
            let mut fidelity = encoder.fidelity_of(|encoder| encoder.assume_type(&result));
            let exit = encoder.path.cells.clone();
            let mut frame = Frame { entry: before, exit, ..call.frame(contract) };
            frame.locals.insert(contract.result, result.clone());
            for clause in &contract.ensures {
                let holds = encoder.condition(&mut frame, clause.condition);
                encoder.assume_promise(holds.term, Origin::Derived);
                fidelity = fidelity.max(holds.fidelity);
            }
            fidelity
        });
        let fidelity = learned.map_or(Fidelity::Modelled, |found| found.min(Fidelity::Modelled));
        // A lemma speaks of its arguments, and nothing reads its result.
        if result.ty == Ty::Unit && !contract.ensures.is_empty() {
            self.taint(fidelity);
        }
        result.at_best(fidelity)
    }
}
