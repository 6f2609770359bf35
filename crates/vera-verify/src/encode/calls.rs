//! Calls. A user's function is known by its contract: check, then assume.

use std::sync::Arc;

use vera_hir::{FunctionId, Site};
use vera_types::core::{Callee, Code, Contract, ExprId, ExprKind, Literal};
use vera_types::{Ty, contract, signature};

use super::effects::Cell;
use super::facts::RuntimeCheck;
use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, Frame, Mode, SymbolicValue, lowest_fidelity};
use crate::obligation::{CheckKind, CheckTarget, Fidelity};
use crate::terms::FALSE;
use crate::{Dependency, parametric, type_structure};

/// A call of a user's function, whose arguments have their declared types.
#[derive(Clone)]
pub(super) struct SymbolicCall {
    pub(super) function: FunctionId,
    pub(super) type_args: Arc<[Ty]>,
    pub(super) args: Vec<SymbolicValue>,
}

impl SymbolicCall {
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
        written: &[(ExprId, Ty)],
        ty: Ty,
        site: Site,
    ) -> SymbolicValue {
        if self.path.condition == FALSE && self.context.mode != Mode::Assert {
            return self.fresh_value(&ty, Fidelity::Core);
        }
        let declared: Vec<_> = written.iter().map(|(arg, ty)| (*arg, frame.ty(ty))).collect();
        let args = match self.traversal_arguments(frame, callee, &declared) {
            Some(args) => args,
            None => self.arguments(frame, declared.into_iter()),
        };
        match (callee, &args[..]) {
            // f(a):  assert requires(a);  the cells in its row become fresh, and it may throw;
            // r = result_f(a) if f is pure, else fresh;  assume r : its type;  assume ensures(a, r)
            (Callee::Function { function, type_args }, _) => {
                self.fit_arguments(frame, *function, written, &args);
                let type_args = type_args.iter().map(|ty| frame.ty(ty)).collect();
                self.call_function(SymbolicCall { function: *function, type_args, args }, &ty, site)
            }
            // A built-in: see `builtin`.
            (Callee::Builtin(builtin), _) => {
                let result = self.builtin(*builtin, &args, &ty, site);
                self.learn_size_of_result(*builtin, &args, &result);
                self.note_builtin_result(*builtin, &args, &result);
                result
            }
            // compare(a, b)  is  ite(a < b, Less, ite(a == b, Equal, Greater))
            (Callee::Compare, [left, right]) => self.three_way(left.clone(), right.clone()),
            // show(a): see `show`.
            (Callee::Show, [value]) => self.show(value, site),
            // hash(a):  an uninterpreted function of a
            (Callee::Hash, [value]) => {
                self.opaque(Uninterpreted::Hash(type_structure::erase(&value.ty)), &args, &Ty::Int)
            }
            // An operation of a built-in effect: see `operation`.
            (Callee::Operation { operation, effect }, _) => {
                let effect = effect.substitute(&frame.type_args);
                self.operation(frame, *operation, &effect, &args, &ty)
            }
            // op(a) : T:  the caller's cells become fresh, as its clause may write them;  fresh T
            (Callee::UserOperation { effect, .. }, _) => {
                self.perform(effect);
                self.fresh_value(&ty, Fidelity::Unmodelled)
            }
            (
                Callee::AbilityOperation { .. } | Callee::Compare | Callee::Show | Callee::Hash,
                _,
            ) => self.havoc(&ty),
        }
    }

    /// The result of a pure operation of which only the type is known.
    pub(super) fn opaque(
        &mut self,
        meaning: Uninterpreted,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> SymbolicValue {
        let term = self.symbol_of(meaning, &args.iter().collect::<Vec<_>>(), ty);
        let value = SymbolicValue::new(term, ty.clone(), Fidelity::Unmodelled);
        self.assume_type(&value);
        value
    }

    fn call_function(&mut self, call: SymbolicCall, ty: &Ty, site: Site) -> SymbolicValue {
        let db = self.db;
        self.output.dependencies.push(Dependency::Contract(call.function));
        let (Some(signature), Some(contract)) =
            (signature(db, call.function), contract(db, call.function))
        else {
            let claim = self.fresh_condition();
            self.assert_then_assume(RuntimeCheck::at(
                site,
                CheckKind::CallPre,
                claim,
                Fidelity::Unmodelled,
            ));
            self.perform_anything();
            return self.havoc(ty);
        };
        let cap = if call.type_args.is_empty() { Fidelity::Core } else { Fidelity::Modelled };
        for contract in [contract].into_iter().chain(self.candidate_contracts(call.function)) {
            self.assert_preconditions(&call, contract, cap, site);
        }
        self.assert_descent(&call, contract, site);
        self.note_or_assert_return(&call, contract, site);

        let before = self.path.cells.clone();
        self.perform_all(&signature.effects.substitute(&call.type_args));
        if self.withholds_postcondition(call.function) {
            return self.havoc(ty);
        }
        let pure = signature.effects.is_pure();
        let term = if *ty == Ty::Unit {
            self.unit().term
        } else if pure {
            let type_args = parametric::deciding_arguments(db, call.function, &call.type_args);
            let args: Vec<&SymbolicValue> = call.args.iter().collect();
            self.symbol_of(Uninterpreted::Result(call.function, type_args), &args, ty)
        } else {
            let sort = self.sort(ty);
            self.fresh(sort)
        };
        let result =
            SymbolicValue::new(term, ty.clone(), lowest_fidelity(&call.args).limited_to(cap));
        let first_fact = self.facts.count();
        let mut result = self.assume_postconditions(&call, contract, before, result);
        for contract in self.candidate_contracts(call.function) {
            result = self.assume_postconditions(&call, contract, Vec::new(), result);
        }
        self.note_promises(call.function, first_fact);
        self.note_callee_result(call.function, &result);
        self.note_call(site, call.function, &result);
        if pure && *ty != Ty::Unit { self.specify(call, result) } else { result }
    }

    /// The contracts whose clauses are taken to follow those that are written for `function`.
    pub(super) fn candidate_contracts(&self, function: FunctionId) -> Vec<&'db Contract> {
        let candidates = self.candidates.iter().filter(|(owner, _)| *owner == function);
        candidates.flat_map(|&(_, candidate)| contract(self.db, candidate)).collect()
    }

    fn assert_preconditions(
        &mut self,
        call: &SymbolicCall,
        contract: &'db Contract,
        cap: Fidelity,
        site: Site,
    ) {
        let mode = if self.context.mode == Mode::Assume { Mode::Assume } else { Mode::Guard };
        for clause in &contract.requires {
            if is_literal_true(&contract.code, clause.condition) {
                continue;
            }
            let holds = self.expand(mode, |encoder| {
                encoder.context.function = Some(call.function);
                encoder.condition(&mut call.frame(contract), clause.condition)
            });
            let holds = holds.unwrap_or_else(|| self.havoc(&Ty::Bool));
            let written = contract.code.exprs[clause.condition].site;
            self.assert_then_assume(RuntimeCheck {
                target: CheckTarget::Precondition {
                    callee: call.function,
                    clause: clause.site,
                    condition: written,
                },
                ..RuntimeCheck::at(
                    site,
                    CheckKind::CallPre,
                    holds.term,
                    holds.fidelity.limited_to(cap),
                )
            });
        }
    }

    pub(super) fn assume_postconditions(
        &mut self,
        call: &SymbolicCall,
        contract: &'db Contract,
        before: Vec<Cell>,
        result: SymbolicValue,
    ) -> SymbolicValue {
        let learned = self.expand(Mode::Assume, |encoder| {
            encoder.context.function = Some(call.function);
            let mut fidelity = encoder.fidelity_of(|encoder| encoder.assume_type(&result));
            let exit = encoder.path.cells.clone();
            let mut frame = Frame { entry: before, exit, ..call.frame(contract) };
            frame.locals.insert(contract.result, result.clone());
            for clause in &contract.ensures {
                let holds = encoder.condition(&mut frame, clause.condition);
                encoder.assume_promise(holds.term, FactOrigin::Derived);
                fidelity = fidelity.limited_to(holds.fidelity);
            }
            fidelity
        });
        let fidelity =
            learned.map_or(Fidelity::Modelled, |found| found.raised_to(Fidelity::Modelled));
        // A lemma speaks of its arguments, and nothing reads its result.
        if result.ty == Ty::Unit && !contract.ensures.is_empty() {
            self.note_premise_fidelity(fidelity);
        }
        result.limited_to(fidelity)
    }
}
