//! States the definitions and lemmas that `vera-types/src/facts` gives for the built-ins.
//!
//! A lemma is true of all arguments, but it is stated only for those of calls that the code makes.
//! So it needs no quantifier, and one instance leads to no other.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::FunctionId;
use vera_smt::Term;
use vera_types::{Builtin, Lemma, LemmaTrigger, Ty, body, contract};

use super::{Encoder, FactOrigin, Frame, Mode, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;
use crate::terms::FALSE;
use crate::type_structure;

/// How many earlier calls a lemma about one call is stated for, once its last trigger is met.
const MAX_REMEMBERED_CALLS: usize = 32;
/// How many earlier calls of each built-in a lemma about several calls chooses from.
const MAX_COMBINED_CALLS: usize = 5;

#[derive(Default)]
pub(super) struct BuiltinUses<'db> {
    /// The triggers that were met, each with its latest calls that mention no quantified variable.
    calls: FxHashMap<LemmaTrigger, Vec<BuiltinCall>>,
    /// Those whose first trigger was met.
    lemmas: Vec<&'db Lemma>,
    /// Each lemma that was stated, with its arguments and then its condition.
    stated: FxHashSet<(FunctionId, Vec<Term>)>,
    /// Whether the code at hand is a lemma, whose calls trigger nothing.
    pub(super) is_in_lemma: bool,
}

#[derive(Clone)]
struct BuiltinCall {
    args: Vec<SymbolicValue>,
    /// True if the call is made, and so if its arguments have their types.
    condition: Term,
}

impl BuiltinCall {
    fn terms(&self) -> impl Iterator<Item = Term> {
        self.args.iter().map(|arg| arg.term).chain([self.condition])
    }
}

impl<'db> Encoder<'db> {
    /// The value of a call, if the built-in has a definition.
    pub(super) fn defined_result(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let definition = body(self.db, builtin.facts(self.db)?.definition?).as_ref()?;
        let value = self.expand(Mode::Assume, |encoder| {
            encoder.context.in_builtin_definition = true;
            let mut frame = Frame::new(&definition.code, &Arc::default(), &definition.params, args);
            encoder.eval_as(&mut frame, definition.root, ty)
        })?;
        let fidelity = lowest_fidelity(args).limited_to(Fidelity::Modelled);
        Some(SymbolicValue::new(value.term, ty.clone(), fidelity))
    }

    /// Notes that the code calls `builtin` here, and states the lemmas that this makes relevant.
    pub(super) fn note_builtin_call(&mut self, builtin: Builtin, args: &[SymbolicValue]) {
        let trigger = LemmaTrigger::Call(builtin);
        let uses = &mut self.builtin_uses;
        if !uses.is_in_lemma && !uses.calls.contains_key(&trigger) {
            uses.lemmas.extend(builtin.facts(self.db).iter().flat_map(|facts| &facts.lemmas));
        }
        self.note_trigger(trigger, args);
    }

    pub(super) fn note_string_comparison(&mut self) {
        self.note_trigger(LemmaTrigger::StringComparison, &[]);
    }

    fn note_trigger(&mut self, trigger: LemmaTrigger, args: &[SymbolicValue]) {
        if self.builtin_uses.is_in_lemma {
            return;
        }
        let call = BuiltinCall { args: args.to_vec(), condition: self.path.condition };
        let is_ground = call.terms().all(|term| self.terms.free_variables(term) == 0);
        let is_first = !self.builtin_uses.calls.contains_key(&trigger);
        let earlier = self.builtin_uses.calls.entry(trigger).or_default();
        if earlier.iter().any(|known| known.terms().eq(call.terms())) {
            return;
        }
        if is_ground {
            if earlier.len() == MAX_REMEMBERED_CALLS {
                earlier.remove(0);
            }
            earlier.push(call.clone());
        }
        let uses = &self.builtin_uses;
        let is_due = |lemma: &&Lemma| {
            lemma.triggers.contains(&trigger)
                && lemma.triggers.iter().all(|each| uses.calls.contains_key(each))
        };
        let due: Vec<&Lemma> = uses.lemmas.iter().copied().filter(is_due).collect();
        for lemma in due {
            let sources = self.argument_sources(lemma);
            if !is_first && !sources.contains(&trigger) {
                continue;
            }
            // A call under a quantifier is not remembered, so it has only this chance.
            let passing = if is_ground { None } else { Some((trigger, &call)) };
            for choice in self.choices(sources, passing) {
                self.state_lemma(lemma.function, &choice);
            }
        }
    }

    /// The triggers whose arguments are the lemma's.
    fn argument_sources(&self, lemma: &'db Lemma) -> &'db [LemmaTrigger] {
        let contract = contract(self.db, lemma.function).as_ref();
        let mut missing = contract.map_or(0, |contract| contract.params.len());
        let mut count = 0;
        while missing > 0
            && let Some(LemmaTrigger::Call(builtin)) = lemma.triggers.get(count)
        {
            missing = missing.saturating_sub(builtin.arity());
            count += 1;
        }
        &lemma.triggers[..count]
    }

    /// Each way to take one call of each source, as one call with all their arguments.
    fn choices(
        &mut self,
        sources: &[LemmaTrigger],
        passing: Option<(LemmaTrigger, &BuiltinCall)>,
    ) -> Vec<BuiltinCall> {
        let most = if sources.len() == 1 { MAX_REMEMBERED_CALLS } else { MAX_COMBINED_CALLS };
        let mut choices = vec![BuiltinCall { args: Vec::new(), condition: self.terms.bool(true) }];
        for source in sources {
            let remembered = self.builtin_uses.calls.get(source).map_or(&[][..], Vec::as_slice);
            let latest = &remembered[remembered.len().saturating_sub(most)..];
            let passing = passing.filter(|(trigger, _)| trigger == source).map(|(_, call)| call);
            let mut longer = Vec::new();
            for choice in &choices {
                for call in latest.iter().chain(passing) {
                    longer.push(BuiltinCall {
                        args: [&choice.args[..], &call.args[..]].concat(),
                        condition: self.terms.and(choice.condition, call.condition),
                    });
                }
            }
            choices = longer;
        }
        choices
    }

    // lemma(a), where the calls that give a are made:  assume each ensures(a)
    fn state_lemma(&mut self, function: FunctionId, call: &BuiltinCall) {
        let Some(contract) = contract(self.db, function) else { return };
        if call.condition == FALSE || self.is_evaluated(function, call) {
            return;
        }
        // A generic built-in may be called on other types than the lemma speaks of.
        let params = contract.params.iter().map(|&param| &contract.code.locals[param].ty);
        if params.zip(&call.args).any(|(param, arg)| !has_same_values(param, &arg.ty)) {
            return;
        }
        // The next quantifier reuses the variable, so only a ground instance is ever a repeat.
        if call.terms().all(|term| self.terms.free_variables(term) == 0) {
            let is_new = self.builtin_uses.stated.insert((function, call.terms().collect()));
            if !is_new {
                return;
            }
        }
        // A limit that only a lemma meets costs none of what is known without it.
        let earlier_limit = self.output.limit;
        self.builtin_uses.is_in_lemma = true;
        self.expand(Mode::Assume, |encoder| {
            let mut frame =
                Frame::new(&contract.code, &Arc::default(), &contract.params, &call.args);
            for clause in &contract.ensures {
                encoder.path.condition = call.condition;
                let holds = encoder.eval_as(&mut frame, clause.condition, &Ty::Bool);
                encoder.assume(holds.term, FactOrigin::Derived);
            }
        });
        self.builtin_uses.is_in_lemma = false;
        self.output.limit = earlier_limit;
    }

    /// Whether all that the lemma speaks of is a constant, so that it has nothing to add. The solver
    /// has no constants for decimals.
    fn is_evaluated(&self, function: FunctionId, call: &BuiltinCall) -> bool {
        let mut exprs = contract(self.db, function).iter().flat_map(|it| it.code.exprs.values());
        call.args.iter().all(|arg| self.is_constant(arg.term))
            && exprs.all(|expr| expr.ty != Ty::Decimal)
    }
}

/// Whether the two types differ at most in `Nat`s and refinements.
fn has_same_values(one: &Ty, other: &Ty) -> bool {
    one == other || type_structure::erase(one) == type_structure::erase(other)
}
