//! The uninterpreted functions of a problem, and fresh values.

use std::sync::Arc;

use vera_hir::FunctionId;
use vera_smt::{FunctionDecl, Node, Op, Sort, Term};
use vera_types::{Builtin, Ty};

use super::collections::CollectionVersion;
use super::sequences::SequenceSymbol;
use super::{Encoder, SymbolicValue};
use crate::obligation::Fidelity;
use crate::{Limit, type_structure};

/// Each stands for a mathematical function: equal arguments give equal results.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Uninterpreted {
    /// The result of a pure function, with what it can tell of its type arguments.
    Result(FunctionId, Arc<[Ty]>),
    /// Whether that call is made, with exactly these type arguments, and returns.
    Returns(FunctionId, Arc<[Ty]>),
    Builtin(Builtin),
    /// By the erased type, since a `Byte` and an `Int` share a sort and show differently.
    Show(Ty),
    Hash(Ty),
    Compare,
    Equal,
    Apply,
    /// The array of the arguments.
    Literal,
    Length,
    Element,
    /// The number of constructors in a value.
    Size,
    Member,
    Lookup,
    /// The one value that stands for all that are the same key as the argument.
    CanonicalKey,
    /// The index of a key among those of a map or set.
    KeyPosition,
    /// The number of keys that two maps or sets have in common.
    CommonKeys,
    /// Whether a quantifier with no trigger of its own is instantiated on a number.
    Mark,
    /// A name for this term.
    Alias(Term),
    /// The constructors, tests and fields of a data type too large to declare.
    Construct(u32),
    Is(u32),
    Field(u32, u32),
    /// A closure, by the position of its shape, as a function of what it captures.
    Closure(usize),
    Sequence(SequenceSymbol),
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Symbol {
    pub(super) meaning: Uninterpreted,
    params: Vec<Sort>,
    result: Sort,
}

impl Encoder<'_> {
    pub(super) fn sort(&mut self, ty: &Ty) -> Sort {
        let left_opaque = self.sorts.left_opaque;
        let sort = self.sorts.of(self.db, ty);
        if self.sorts.left_opaque > left_opaque {
            self.reach_limit(Limit::DataTypes);
        }
        sort
    }

    pub(super) fn symbol(
        &mut self,
        meaning: Uninterpreted,
        args: &[(Term, Sort)],
        result: Sort,
    ) -> Term {
        let (args, params): (Vec<Term>, Vec<Sort>) = args.iter().copied().unzip();
        let function = self.function_symbol(meaning, params, result);
        self.terms.apply(function, &args)
    }

    pub(super) fn function_symbol(
        &mut self,
        meaning: Uninterpreted,
        params: Vec<Sort>,
        result: Sort,
    ) -> Op {
        let meaning = self.shared_between_versions(meaning);
        let function = *self
            .symbols
            .entry(Symbol { meaning, params, result })
            .or_insert_with_key(|symbol| self.terms.declare(symbol.params.clone(), result));
        Op::Function(function)
    }

    fn shared_between_versions(&mut self, meaning: Uninterpreted) -> Uninterpreted {
        let (db, representatives) = (self.db, &mut self.sorts.representatives);
        match meaning {
            _ if !self.purpose.compares_versions() => meaning,
            Uninterpreted::Result(function, type_args) => {
                let type_args = type_args.iter().map(|ty| representatives.ty(db, ty.clone()));
                let type_args = type_args.collect();
                Uninterpreted::Result(representatives.function(db, function), type_args)
            }
            Uninterpreted::Show(ty) => Uninterpreted::Show(representatives.ty(db, ty)),
            Uninterpreted::Hash(ty) => Uninterpreted::Hash(representatives.ty(db, ty)),
            other => other,
        }
    }

    /// The arguments of `builtin`, if `term` is its result.
    pub(super) fn arguments_of(&self, builtin: Builtin, term: Term) -> Option<&[Term]> {
        let Node::Apply(Op::Function(function), args) = self.terms.node(term) else { return None };
        let FunctionDecl { params, result } = self.terms.functions[function.0 as usize].clone();
        let symbol = Symbol { meaning: Uninterpreted::Builtin(builtin), params, result };
        (self.symbols.get(&symbol) == Some(function)).then_some(args)
    }

    pub(super) fn symbol_of(
        &mut self,
        meaning: Uninterpreted,
        args: &[&SymbolicValue],
        result: &Ty,
    ) -> Term {
        let args: Vec<_> = args.iter().map(|arg| (arg.term, self.sort(&arg.ty))).collect();
        let result = self.sort(result);
        self.symbol(meaning, &args, result)
    }

    /// A value of which nothing is known. Under a quantifier it may differ for each index.
    pub(super) fn fresh(&mut self, sort: Sort) -> Term {
        let depth = self.facts.depth();
        let variables: Vec<Term> = (0..depth).map(|depth| self.terms.variable(depth)).collect();
        let function = self.terms.declare(vec![Sort::Int; variables.len()], sort);
        self.terms.apply(Op::Function(function), &variables)
    }

    /// Any value of `ty`, where the type is known to hold.
    pub(super) fn fresh_value(&mut self, ty: &Ty, fidelity: Fidelity) -> SymbolicValue {
        let sort = self.sort(ty);
        let value = SymbolicValue::new(self.fresh(sort), ty.clone(), fidelity);
        self.assume_type(&value);
        value
    }

    /// A value that the checker gave the type `ty`, which promises only its representation.
    pub(super) fn havoc(&mut self, ty: &Ty) -> SymbolicValue {
        self.fresh_value(&type_structure::unchecked(ty), Fidelity::Unmodelled)
    }

    /// A constant that is defined as `term`, in which no quantified variable is free.
    pub(super) fn named(&mut self, term: Term, sort: Sort) -> Term {
        let name = self.symbol(Uninterpreted::Alias(term), &[], sort);
        let definition = self.terms.same(name, term);
        self.define(definition);
        name
    }

    /// An `ite` under a name, since triggers may hold no `ite` and goals stay small.
    pub(super) fn choose(&mut self, sort: Sort, condition: Term, then: Term, other: Term) -> Term {
        let term = self.terms.ite(condition, then, other);
        let is_ite = matches!(self.terms.node(term), Node::Apply(Op::Ite, _));
        if !is_ite || sort == Sort::Bool || self.terms.free_variables(term) != 0 {
            return term;
        }
        let name = self.named(term, sort);
        if matches!(sort, Sort::Declared(_)) {
            self.collections.versions.insert(name, CollectionVersion::Either(then, other));
        }
        name
    }
}
