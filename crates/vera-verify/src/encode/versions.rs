//! States that a new version of a function keeps the contract of the old one.
//!
//! No body is read. The two signatures must have the same representation, which `compare` tests.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use vera_hir::{Fingerprint, FunctionId, Site};
use vera_smt::Term;
use vera_types::core::{Clause, Code, Contract, ExprId, ExprKind, LogicOp};
use vera_types::meaning::{self, Definition, Detail};
use vera_types::{Effect, EffectRow, Ty, body, contract, cycle, is_ghost, signature};

use super::calls::SymbolicCall;
use super::effects::Cell;
use super::facts::RuntimeCheck;
use super::{Encoder, FactOrigin, Frame, Mode, SymbolicValue};
use crate::Claim;
use crate::obligation::{CheckKind, Fidelity};
use crate::representatives::Representatives;
use crate::trap_free::always_returns;

/// One version's contract, as it is being run.
struct Version<'db> {
    function: FunctionId,
    contract: &'db Contract,
    frame: Frame<'db>,
}

impl<'db> Encoder<'db> {
    // old(x : S -> T), new(x : U -> V):  x = fresh S;  assume old.requires(x);
    //     enter x : U;  assert new.requires(x);
    //     r = fresh V;  assume new.ensures(x, r);
    //     enter r : T;  assert old.ensures(x, r)
    pub(super) fn two_versions(&mut self, old: FunctionId, new: FunctionId) {
        let db = self.db;
        let (Some(old_signature), Some(new_signature)) = (signature(db, old), signature(db, new))
        else {
            return;
        };
        let names = (0..).zip(&old_signature.type_params);
        let type_args: Arc<[Ty]> = names.map(|(at, name)| Ty::Param(at, name.clone())).collect();
        let version = |function| {
            let contract = contract(db, function).as_ref()?;
            let frame = Frame::new(&contract.code, &type_args, &[], &[]);
            Some(Version { function, contract, frame })
        };
        let (Some(mut old), Some(mut new)) = (version(old), version(new)) else { return };
        self.sorts.representatives = Representatives::for_two_versions();

        self.context.function = Some(old.function);
        let args = self.parameters_of(old.function, &mut old.frame, &old.contract.params);
        let given = self.assume_clauses(&mut old, |contract| &contract.requires);

        self.context.function = Some(new.function);
        self.context.must_return = true;
        for (position, (arg, &param)) in args.into_iter().zip(&new.contract.params).enumerate() {
            let (ty, site) = (new.frame.local_ty(param), new.contract.code.locals[param].site);
            let arg = self.claim(Claim::Parameter(position), |it| it.narrow(arg, &ty, site));
            new.frame.locals.insert(param, arg);
        }
        self.claim_clauses(&mut new, |contract| &contract.requires, &given, Claim::Requires);
        self.context.must_return = false;

        let rows = [old_signature, new_signature].map(|it| it.effects.substitute(&type_args));
        self.share_cells(&mut old.frame, &mut new.frame, &rows);
        let ty = new.frame.local_ty(new.contract.result);
        let result = self
            .with_unbounded(is_ghost(db, new.function), |it| it.fresh_value(&ty, Fidelity::Core));
        self.note_input(&result);
        new.frame.locals.insert(new.contract.result, result.clone());
        let given = self.assume_clauses(&mut new, |contract| &contract.ensures);

        // A caller's proof relies on what the old clauses say, and not on their arithmetic fitting.
        // To assume that it fits would excuse a result that is large enough.
        self.context.ignores_overflow = true;
        self.context.function = Some(old.function);
        let (ty, site) = (old.frame.local_ty(old.contract.result), old.function.site());
        let result = self.claim(Claim::Result, |it| it.narrow(result, &ty, site));
        old.frame.locals.insert(old.contract.result, result);
        self.claim_clauses(&mut old, |contract| &contract.ensures, &given, Claim::Ensures);
    }

    /// Whether `from` and `to` are the two versions of a type, and say the same.
    pub(super) fn is_unchanged_type(&self, from: &Ty, to: &Ty) -> bool {
        if !self.purpose.compares_versions() {
            return false;
        }
        let exact = |ty| meaning::of_type(self.db, ty, Detail::Exact);
        exact(to).is_some_and(|to| [from, from.unrefined()].map(exact).contains(&Some(to)))
    }

    /// Whether the code at hand is run by the new precondition, which refuses a call if it traps.
    pub(super) fn must_return(&self) -> bool {
        self.context.must_return && self.context.mode == Mode::Assert
    }

    // f(a), run by the new precondition:  f always returns, or else assert each check of f(a)
    //                                     or, if f is recursive, that the old one made that call
    pub(super) fn note_or_assert_return(
        &mut self,
        call: &SymbolicCall,
        contract: &'db Contract,
        site: Site,
    ) {
        let db = self.db;
        if !self.purpose.compares_versions() || self.facts.is_quantified() {
            return;
        }
        if !self.context.must_return && self.context.mode != Mode::Guard {
            return self.returned_calls.push((call.clone(), self.path.condition));
        }
        if !self.must_return() || always_returns(db, call.function) {
            return;
        }
        let body = body(db, call.function).as_ref().filter(|_| cycle(db, call.function).is_empty());
        let run = body.and_then(|body| {
            self.expand(Mode::Assert, |encoder| {
                encoder.context.function = Some(call.function);
                let mut outer = call.frame(contract);
                for clause in &contract.requires {
                    encoder.condition(&mut outer, clause.condition);
                }
                let mut inner = Frame::new(&body.code, &call.type_args, &body.params, &call.args);
                let value = encoder.eval(&mut inner, body.root);
                let result = encoder.assert_result(value, &outer.local_ty(contract.result), site);
                encoder.ensures(&mut outer, contract, result);
            })
        });
        if run.is_none() {
            let claim = self.was_called(call);
            self.assert_then_assume(RuntimeCheck::at(
                site,
                CheckKind::Assert,
                claim,
                Fidelity::Modelled,
            ));
        }
    }

    /// That the old precondition has made this very call, of a function that has not changed.
    fn was_called(&mut self, call: &SymbolicCall) -> Term {
        let db = self.db;
        let exact = |call: &SymbolicCall| {
            let types = call.type_args.iter().map(|ty| meaning::of_type(db, ty, Detail::Exact));
            let function =
                meaning::of_definition(db, Definition::Function(call.function), Detail::Exact);
            types.chain([function]).collect::<Option<Vec<_>>>()
        };
        let mut occasions = Vec::new();
        for (earlier, is_made) in self.returned_calls.clone() {
            if exact(call).is_some_and(|it| Some(it) == exact(&earlier)) {
                let pairs = earlier.args.iter().zip(&call.args);
                let same =
                    Vec::from_iter(pairs.map(|(one, other)| self.terms.same(one.term, other.term)));
                occasions.push(self.terms.all(same.into_iter().chain([is_made])));
            }
        }
        self.terms.any(occasions)
    }

    /// Gives the fingerprint of each conjunct. The checks that it raises belong to no claim.
    fn assume_clauses(
        &mut self,
        version: &mut Version<'db>,
        clauses: fn(&Contract) -> &Vec<Clause>,
    ) -> FxHashSet<Fingerprint> {
        let contract = version.contract;
        let mut assumed = FxHashSet::default();
        for conjunct in clauses(contract).iter().flat_map(|it| conjuncts(&contract.code, it)) {
            let holds = self.condition(&mut version.frame, conjunct);
            self.assume_promise(holds.term, FactOrigin::Premise);
            assumed.extend(meaning::of_condition(self.db, contract, conjunct));
        }
        assumed
    }

    /// A conjunct that is `given` by the other version needs no proof, however hard one would be.
    fn claim_clauses(
        &mut self,
        version: &mut Version<'db>,
        clauses: fn(&Contract) -> &Vec<Clause>,
        given: &FxHashSet<Fingerprint>,
        claim: fn(Site) -> Claim,
    ) {
        let contract = version.contract;
        for clause in clauses(contract) {
            for conjunct in conjuncts(&contract.code, clause) {
                let fingerprint = meaning::of_condition(self.db, contract, conjunct);
                if fingerprint.is_some_and(|it| given.contains(&it)) {
                    continue;
                }
                self.claim(claim(clause.site), |encoder| {
                    let SymbolicValue { term, fidelity, .. } =
                        encoder.condition(&mut version.frame, conjunct);
                    let check = RuntimeCheck::at(clause.site, CheckKind::Ensures, term, fidelity);
                    encoder.assert_then_assume(check);
                });
            }
        }
    }

    /// Every check that `work` raises must be proved for `claim` to hold.
    fn claim<T>(&mut self, claim: Claim, work: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.output.checks.len();
        let result = work(self);
        self.output.claims.push((claim, first..self.output.checks.len()));
        result
    }

    /// Gives both frames the same cells on entry, and on return. Only the new row can change one.
    fn share_cells(&mut self, old: &mut Frame<'db>, new: &mut Frame<'db>, rows: &[EffectRow; 2]) {
        let (db, [old_row, new_row]) = (self.db, rows);
        let in_old_row = |effect: &Effect| {
            let fingerprint = meaning::of_effect(db, effect)?;
            old_row.effects.iter().find(|it| meaning::of_effect(db, it) == Some(fingerprint))
        };
        self.path.cells = self.cells_of(old_row);
        old.entry = self.path.cells.clone();
        for effect in &new_row.effects {
            // Two types can have one fingerprint, so any cell of the row may be the one that is meant.
            match in_old_row(effect) {
                Some(Effect::State(_)) | None => self.perform_anything(),
                Some(same) => self.perform(same),
            }
        }
        old.exit = self.path.cells.clone();

        let exact = |ty: &Ty| meaning::of_type(db, ty, Detail::Exact);
        for (own, shared) in [(&mut new.entry, &old.entry), (&mut new.exit, &old.exit)] {
            *own = self.cells_of(new_row);
            let types = Vec::from_iter(own.iter().map(|cell| exact(&cell.ty)));
            for (cell, ty) in own.iter_mut().zip(&types) {
                let is_same = |other: &&Cell| ty.is_some() && exact(&other.ty) == *ty;
                let is_only_one = types.iter().filter(|other| *other == ty).count() == 1;
                if let ([same], true) =
                    (&Vec::from_iter(shared.iter().filter(is_same))[..], is_only_one)
                {
                    cell.value.term = same.value.term;
                }
            }
        }
    }
}

/// The operands of the clause's outermost `&&`s, in order.
fn conjuncts(code: &Code, clause: &Clause) -> Vec<ExprId> {
    let (mut found, mut pending) = (Vec::new(), vec![clause.condition]);
    while let Some(id) = pending.pop() {
        match code.exprs[id].kind {
            ExprKind::Logic { op: LogicOp::And, left, right } => pending.extend([right, left]),
            _ => found.push(id),
        }
    }
    found
}
