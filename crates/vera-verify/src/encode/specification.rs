//! Unfolds specification functions: pure functions named in a contract, predicate or assertion.
//!
//! A definition is stated for one call at a time, and only under the symbol that says that this
//! call is made and returns. So it is never known outside the function's precondition, and the
//! problem needs no quantifier for it.

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{FunctionId, Hint, hints};
use vera_smt::{Node, Term};
use vera_types::core::Contract;
use vera_types::{Ty, body, contract, cycle};

use super::calls::{SymbolicCall, is_literal_true};
use super::induction::parameters_read;
use super::optional::Level;
use super::symbols::Uninterpreted;
use super::{Diagnosis, Encoder, FactOrigin, Frame, Purpose, SymbolicValue, Unfolding};
use crate::Dependency;
use crate::obligation::{Fidelity, MissingDefinition};
use crate::terms::{TRUE, Terms};
use crate::type_structure::erase;

/// How many times a recursive function is unfolded within itself.
const FUEL: usize = 2;
/// The same where every argument is a constant, so that unfolding is evaluation.
const FUEL_FOR_CONSTANTS: usize = 20;
/// The same where only the measure is a constant.
const FUEL_FOR_KNOWN_DEPTH: usize = 12;
/// The same in an induction hypothesis, whose calls are mostly those that the claim unfolds to.
const FUEL_FOR_HYPOTHESES: usize = 1;
/// A search for inputs, or a call whose measure is a constant, gets more fuel only up to this many
/// terms, since a tree unfolds exponentially.
const MAX_TERMS_FOR_MORE_FUEL: usize = 600;
const MAX_CONSTANT_TERMS: usize = 200;

#[derive(Default)]
pub(super) struct Specification {
    functions: FxHashSet<FunctionId>,
    /// Functions that were called before any specification had named them.
    passed_over: FxHashSet<FunctionId>,
    /// Why some definition is not fully known so far.
    pub(super) missing_definitions: Vec<MissingDefinition>,
    /// By the symbol that says that the call returns.
    unfolded: FxHashMap<Term, Unfolded>,
    /// The calls of recursive functions that stand outside their own definitions and any quantifier.
    recursive_calls: Vec<RecursiveCall>,
    /// The calls being unfolded, outermost first.
    open: Vec<SymbolicCall>,
    /// How many terms the problem had before the outermost of them.
    terms_before: usize,
}

#[derive(Clone)]
pub(super) struct RecursiveCall {
    call: SymbolicCall,
    pub(super) result: SymbolicValue,
    /// The symbol that says that it returns.
    pub(super) returns: Term,
}

#[derive(Clone, Copy)]
struct Unfolded {
    fuel: usize,
    fidelity: Fidelity,
    constant: Option<Term>,
}

impl Specification {
    /// Whether the subject's proof reads the definition of `function`, as far as it can.
    pub(super) fn includes(&self, function: FunctionId) -> bool {
        self.functions.contains(&function)
    }

    pub(super) fn recursive_calls(&self) -> &[RecursiveCall] {
        &self.recursive_calls
    }

    /// The start of another run, if this one learned too late that a call is to be unfolded.
    pub(super) fn for_another_run(&self) -> Option<Specification> {
        if self.functions.is_disjoint(&self.passed_over) {
            return None;
        }
        Some(Specification { functions: self.functions.clone(), ..Specification::default() })
    }
}

impl Encoder<'_> {
    /// Adds the definition to what is known of `result`, if the function is a specification here.
    pub(super) fn specify(&mut self, call: SymbolicCall, result: SymbolicValue) -> SymbolicValue {
        let revealed = matches!(self.hint(call.function), Some(Hint::Reveal { .. }));
        if self.context.in_specification || revealed || self.is_plain_builder(&call, &result) {
            self.specification.functions.insert(call.function);
        }
        if self.specification.functions.contains(&call.function) {
            self.compare_arguments(&call);
            return self.unfold_or_run(&call, result);
        }
        self.specification.passed_over.insert(call.function);
        result
    }

    /// Whether the callee makes a map or set for its own module, and promises nothing of it. Such
    /// values have no `==`, so its postcondition could not simply repeat its body, as others can.
    fn is_plain_builder(&self, call: &SymbolicCall, result: &SymbolicValue) -> bool {
        let (db, function) = (self.db, call.function);
        let promises_nothing = |contract: &Contract| {
            contract.ensures.iter().all(|clause| is_literal_true(&contract.code, clause.condition))
        };
        matches!(result.ty, Ty::Map(..) | Ty::Set(_))
            && self.descent.function.is_some_and(|own| own.module(db) == function.module(db))
            && contract(db, function).as_ref().is_some_and(promises_nothing)
            && cycle(db, function).is_empty()
    }

    /// What the subject's last hint on `function` says.
    fn hint(&self, function: FunctionId) -> Option<Hint> {
        if let Some(tried) = self.tried_hint(function) {
            return Some(tried);
        }
        let hints = hints(self.db, self.descent.function?);
        hints.iter().rev().find(|(named, _)| *named == function).map(|(_, hint)| *hint)
    }

    pub(super) fn is_hidden(&self, function: FunctionId) -> bool {
        self.hint(function) == Some(Hint::Hide)
    }

    /// Forgets calls that mention a quantifier's variable, which the next quantifier reuses.
    pub(super) fn forget_unfoldings(&mut self, variable: Term) {
        let bit = self.terms.free_variables(variable);
        self.specification
            .unfolded
            .retain(|&returns, _| self.terms.free_variables(returns) & bit == 0);
    }

    /// Runs a call of constants only where unfolding ends. The unfoldings are facts that calls of
    /// unknowns may need, and unlike a run they compute each inner call once.
    fn unfold_or_run(&mut self, call: &SymbolicCall, result: SymbolicValue) -> SymbolicValue {
        if self.specification.open.is_empty() {
            self.specification.terms_before = self.terms.nodes.len();
        }
        let mut open = self.specification.open.iter().rev();
        if let Some(outer) = open.find(|outer| outer.function == call.function).cloned() {
            self.note_recursion(&outer, call);
        }
        let (limit, failures) = (self.output.limit, self.runs.failures);
        let missing = self.specification.missing_definitions.len();
        let unfolded = self.unfold(call, result);
        // A run that failed for an inner call would fail for this one too.
        let is_worth_running = !self.is_constant(unfolded.term)
            && self.runs.failures == failures
            && !self.is_hidden(call.function)
            && !self.is_own(call.function);
        if is_worth_running && let Some(constant) = self.run_call(call, &unfolded) {
            self.output.limit = limit;
            self.specification.missing_definitions.truncate(missing);
            return constant;
        }
        unfolded
    }

    // f(a) with result r:  assume returns_f(a);  define returns_f(a) ==> r == body_f(a)
    fn unfold(&mut self, call: &SymbolicCall, result: SymbolicValue) -> SymbolicValue {
        let fuel = self.fuel(call).unwrap_or_else(|missing| {
            if !self.specification.missing_definitions.contains(&missing) {
                self.specification.missing_definitions.push(missing);
            }
            0
        });
        // A body that is not read is no dependency.
        let body = if fuel > 0 { body(self.db, call.function).as_ref() } else { None };
        let Some(body) = body else {
            return result.limited_to(Fidelity::Modelled);
        };
        self.output.dependencies.push(Dependency::Definition(call.function));
        let args: Vec<&SymbolicValue> = call.args.iter().collect();
        let meaning = Uninterpreted::Returns(call.function, call.type_args.clone());
        let returns = self.symbol_of(meaning, &args, &Ty::Bool);
        self.assume(returns, FactOrigin::Derived);
        let is_outermost =
            self.specification.open.iter().all(|open| open.function != call.function);
        self.offer_sum(call, body, &result, is_outermost);
        if is_outermost {
            self.note_recursive_call(call, &result, returns);
        }

        let known = self
            .specification
            .unfolded
            .get(&returns)
            .filter(|known| known.fuel >= fuel || known.constant.is_some());
        let unfolded = known.copied().or_else(|| {
            let outer_level = self.begin_definition(call.function, returns);
            self.specification.open.push(call.clone());
            let value = self.expand_pure(|encoder| {
                encoder.context.function = Some(call.function);
                encoder.context.in_specification = true;
                encoder.path.condition = returns;
                let mut frame = Frame::new(&body.code, &call.type_args, &body.params, &call.args);
                encoder.eval_as(&mut frame, body.root, &result.ty)
            });
            self.specification.open.pop();
            if let Some(value) = &value {
                let equal = self.terms.same(result.term, value.term);
                let definition = self.terms.implies(returns, equal);
                self.define(definition);
                self.sequences.definitions.insert(result.term, value.term);
            }
            self.facts.optional = outer_level;
            let value = value?;
            self.note_definition(result.term, value.term);
            let constant = self.is_constant(value.term).then_some(value.term);
            let unfolded =
                Unfolded { fuel, fidelity: value.fidelity.raised_to(Fidelity::Modelled), constant };
            self.specification.unfolded.insert(returns, unfolded);
            Some(unfolded)
        });
        match unfolded {
            Some(Unfolded { fidelity, constant, .. }) => {
                // A premise that folds to `false` by this is contradicted by a derived fact.
                self.output.premises.core &= constant.is_none();
                SymbolicValue {
                    term: constant.unwrap_or(result.term),
                    ..result.limited_to(fidelity)
                }
            }
            None => result.limited_to(Fidelity::Modelled),
        }
    }

    fn note_recursive_call(&mut self, call: &SymbolicCall, result: &SymbolicValue, returns: Term) {
        let is_written = self.facts.optional.is_none() && self.terms.free_variables(returns) == 0;
        let calls = &mut self.specification.recursive_calls;
        let is_latest = calls.last().is_some_and(|it| it.returns == returns);
        if is_written && !is_latest && !cycle(self.db, call.function).is_empty() {
            calls.push(RecursiveCall { call: call.clone(), result: result.clone(), returns });
        }
    }

    /// Offers the definition of a call like `like`, whose arguments `change` gives. No code need make
    /// that call, so nothing is known of it unless it would return.
    pub(super) fn offer_unfolding(
        &mut self,
        like: &RecursiveCall,
        change: impl Fn(&mut Terms, Term) -> Option<Term>,
    ) -> Option<()> {
        let RecursiveCall { mut call, mut result, returns } = like.clone();
        for arg in &mut call.args {
            arg.term = change(&mut self.terms, arg.term)?;
        }
        // The symbols are applied anew, so that they speak of exactly these arguments.
        let args: Vec<Term> = call.args.iter().map(|arg| arg.term).collect();
        let mut at_args = |symbol| match *self.terms.node(symbol) {
            Node::Apply(op, ref old)
                if old.iter().eq(like.call.args.iter().map(|arg| &arg.term)) =>
            {
                Some(self.terms.apply(op, &args))
            }
            _ => None,
        };
        result.term = at_args(result.term)?;
        let returns = at_args(returns).filter(|&it| self.terms.free_variables(it) == 0)?;
        let is_core = self.output.premises.core;
        let missing = self.specification.missing_definitions.len();
        self.optionally(Level::Second, |encoder| {
            encoder.under_condition(returns, |encoder| encoder.unfold(&call, result));
        });
        self.specification.missing_definitions.truncate(missing);
        self.output.premises.core = is_core;
        Some(())
    }

    /// How many more times this call may be unfolded. A function that is not known to terminate
    /// has no definition, and nothing is proved of a cycle from its own definitions.
    fn fuel(&mut self, call: &SymbolicCall) -> Result<usize, MissingDefinition> {
        let function = call.function;
        let hint = self.hint(function);
        if hint == Some(Hint::Hide) {
            return Err(MissingDefinition::Hidden(function));
        }
        if self.is_own(function) {
            return Ok(0);
        }
        let members = cycle(self.db, function);
        if members.is_empty() {
            return Ok(1);
        }
        if let Purpose::Descent(attempt) = self.purpose
            && attempt.unfolding == Unfolding::WithoutRecursive
        {
            self.output.withheld_definitions = true;
            return Err(MissingDefinition::MayNotTerminate(function));
        }
        let total = (self.terminates)(self.db, function);
        if let Err(abort) = &total {
            self.output.abort = self.output.abort.take().max(Some(abort.clone()));
        }
        if total != Ok(true) {
            return Err(MissingDefinition::MayNotTerminate(function));
        }
        let mut fuel = match hint {
            Some(Hint::Reveal { fuel: Some(fuel) }) => fuel as usize,
            Some(Hint::Reveal { fuel: None } | Hint::Hide) | None => FUEL,
        };
        match self.purpose {
            _ if self.terms.nodes.len() > MAX_TERMS_FOR_MORE_FUEL => {}
            // A model is likelier to be a real execution if more of each definition is known.
            Purpose::Explain { diagnosis: Diagnosis::Inputs, .. }
            | Purpose::Samples
            | Purpose::Comparison { failing: Some(_), .. } => fuel = fuel.max(FUEL + 2),
            Purpose::Explain { diagnosis: Diagnosis::Conjuncts | Diagnosis::Hints(_), .. }
            | Purpose::Checks
            | Purpose::Comparison { failing: None, .. }
            | Purpose::Descent(_)
            | Purpose::Totality { .. } => {}
        }
        if self.induction.is_assuming {
            fuel = FUEL_FOR_HYPOTHESES;
        }
        if call.args.iter().all(|arg| self.is_constant(arg.term)) {
            fuel = fuel.max(FUEL_FOR_CONSTANTS);
        } else if self.has_known_depth(call) && !self.induction.is_assuming {
            fuel = fuel.max(FUEL_FOR_KNOWN_DEPTH);
        }
        let spent =
            self.specification.open.iter().filter(|open| members.contains(&open.function)).count();
        if spent < fuel { Ok(fuel - spent) } else { Err(MissingDefinition::OutOfFuel(function)) }
    }

    /// Whether all that the call's measure reads is written out, as in `power(b, 5)` or the length
    /// of `Cons(x, Cons(y, Nil))`. Its unfolding then ends by itself, unless the problem has grown
    /// too large by then, as it does if the recursion branches.
    fn has_known_depth(&self, call: &SymbolicCall) -> bool {
        let read = contract(self.db, call.function).as_ref().and_then(|contract| {
            parameters_read(contract, &contract.decreases.first()?.components)
        });
        let is_written_out = |&position: &usize| self.has_known_size(&call.args[position]);
        self.terms.nodes.len() <= self.specification.terms_before + MAX_TERMS_FOR_MORE_FUEL
            && read.is_some_and(|read| !read.is_empty() && read.iter().all(is_written_out))
    }

    /// Whether it is a literal, or constructors down to the last field of its own type.
    fn has_known_size(&self, value: &SymbolicValue) -> bool {
        if self.terms.is_literal(value.term) || self.arrays.contains_key(&value.term) {
            return true;
        }
        let mut pending = vec![value.term];
        for _ in 0..MAX_CONSTANT_TERMS {
            let Some(term) = pending.pop() else { return true };
            let Some((constructor, fields)) = self.terms.as_construction(term) else { break };
            let types = value.ty.field_types(self.db, constructor);
            let children = fields.iter().zip(types).filter(|(_, ty)| erase(ty) == erase(&value.ty));
            pending.extend(children.map(|(field, _)| *field));
        }
        false
    }

    pub(super) fn is_constant(&self, term: Term) -> bool {
        let mut pending = vec![term];
        for _ in 0..MAX_CONSTANT_TERMS {
            let term = pending.pop().unwrap_or(TRUE);
            match (self.terms.as_construction(term), self.arrays.get(&term)) {
                (Some((_, fields)), _) => pending.extend(fields),
                (None, Some(elements)) => pending.extend(elements.iter()),
                (None, None) if self.terms.is_literal(term) => {}
                (None, None) => return false,
            }
            if pending.is_empty() {
                return true;
            }
        }
        false
    }
}
