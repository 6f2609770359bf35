//! What holds of arrays and strings beyond the definitions of their built-ins.
//!
//! Nearly all of these facts are [optional](super::optional). The axioms among them speak of
//! finite sequences of any values of the element sort, and of a closure as a total function, which
//! agrees with it wherever it returns. So they say nothing of any type. What a closure's body or a
//! callee's contract says is only ever stated of a call that was made.

mod additive;
mod arguments;
mod equality;
mod folds;
mod invariants;
mod parts;
mod selection;
mod sorting;
mod sums;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::FunctionId;
use vera_smt::{Formula, Op, Sort, Term};
use vera_types::{Builtin, Ty};

use super::arrays::element_type;
use super::symbols::Uninterpreted;
use super::{Encoder, SymbolicValue};

/// What the encoder remembers for these facts.
#[derive(Default)]
pub(super) struct Sequences {
    /// The value of the body of each call, of a function or a closure, that was unfolded.
    pub(super) definitions: FxHashMap<Term, Term>,
    /// The sequences that have been put to each use, oldest first.
    uses: FxHashMap<(equality::Use, Sort), IndexMap<Term, equality::Usage>>,
    /// How many pairs of them have been compared.
    comparisons: usize,
    /// The functions whose axioms have been offered.
    axiomatised: FxHashSet<Op>,
    /// Those in which no quantified variable is free.
    folds: Vec<folds::Fold>,
    /// Likewise.
    sums: Vec<sums::Sum>,
    /// The recursive functions that have been found to be sums.
    summing_functions: FxHashSet<FunctionId>,
    /// Each quotient of a fold's result by the number of its steps, with that result.
    means: FxHashMap<Term, Term>,
    /// The results of folds, each with an invariant that has been tried.
    inductions: FxHashSet<(Term, Term)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum SequenceSymbol {
    /// The first, second or third index at which two sequences differ.
    Difference(u8),
    /// The accumulator of a fold after some number of steps.
    PrefixFold,
    /// Marks a place in an invariant.
    Placeholder(u8),
    /// The sum of the weights of some number of a sequence's first elements.
    PrefixSum,
    /// What an element weighs under a weighting. A weighting is named by an integer.
    Weight,
    /// Whether every weight of a weighting is zero or one.
    IsCount,
    /// The index of an element in a prefix that has this weight, if any has.
    WithWeight(u8),
    /// The weighting by which a recursive function sums, given the arguments that it reads.
    FunctionWeighting(FunctionId, Arc<[Ty]>),
    /// The weighting by which the step of a fold sums.
    StepWeighting,
    /// One for an element that meets the predicate, and zero for any other.
    PredicateWeighting,
    /// Weighs an array by its length.
    LengthWeighting,
    /// For an index of this result of a built-in, the index in the argument that it came from.
    Source(Term),
    /// The inverse of that.
    Target(Term),
    /// The index of an element that this filter drops, if it drops any.
    Dropped(Term),
}

/// The operations on the arrays of one sort, or on strings.
#[derive(Clone, Copy, PartialEq)]
struct Sequence {
    sort: Sort,
    element: Sort,
    length: Op,
    at: Op,
    concat: Op,
    /// Its last operand is an end for an array, and a length for a string.
    slice: Op,
}

impl Sequence {
    fn length(self, of: Formula<'_>) -> Formula<'_> {
        of.apply(self.length, &[])
    }

    fn at<'w>(self, of: Formula<'w>, index: Formula<'w>) -> Formula<'w> {
        of.apply(self.at, &[index])
    }

    /// Whether the slice of `whole` with these operands has `count` elements from `start` on.
    fn slice_reaches<'w>(
        self,
        whole: Formula<'w>,
        [start, last_operand]: [Formula<'w>; 2],
        count: Formula<'w>,
    ) -> Formula<'w> {
        let most = if self.sort == Sort::String { last_operand } else { last_operand - start };
        start.at_least(0) & count.between(0, most) & (start + count).at_most(self.length(whole))
    }
}

impl Encoder<'_> {
    /// `None` if the type is neither an array nor a string.
    fn sequence(&mut self, ty: &Ty) -> Option<Sequence> {
        match ty.unrefined() {
            Ty::String => Some(Sequence {
                sort: Sort::String,
                element: Sort::Int,
                length: Op::StringLength,
                at: Op::StringCodeAt,
                concat: Op::StringConcat,
                slice: Op::StringSubstring,
            }),
            Ty::Array(_) => {
                let (sort, element) = (self.sort(ty), self.sort(&element_type(ty)));
                let at = vec![sort, Sort::Int];
                Some(Sequence {
                    sort,
                    element,
                    length: self.function_symbol(Uninterpreted::Length, vec![sort], Sort::Int),
                    at: self.function_symbol(Uninterpreted::Element, at, element),
                    concat: self.array_symbol(Builtin::ArrayConcat, &[sort, sort]),
                    slice: self.array_symbol(Builtin::ArraySlice, &[sort, Sort::Int, Sort::Int]),
                })
            }
            _ => None,
        }
    }

    /// A built-in that gives an array of the sort of its first parameter.
    fn array_symbol(&mut self, builtin: Builtin, params: &[Sort]) -> Op {
        self.function_symbol(Uninterpreted::Builtin(builtin), params.to_vec(), params[0])
    }

    fn sequence_symbol(&mut self, symbol: SequenceSymbol, params: &[Sort], result: Sort) -> Op {
        self.function_symbol(Uninterpreted::Sequence(symbol), params.to_vec(), result)
    }

    /// Whether the axioms of `function` are still to be offered, which the caller then does.
    fn needs_axioms(&mut self, function: Op) -> bool {
        self.sequences.axiomatised.insert(function)
    }

    /// A new constant, even under a quantifier, where each instance would bring new elements.
    fn any_index(&mut self) -> Term {
        let constant = self.terms.declare(Vec::new(), Sort::Int);
        self.terms.apply(Op::Function(constant), &[])
    }

    fn is_ground(&self, value: &SymbolicValue) -> bool {
        self.terms.free_variables(value.term) == 0
    }

    /// Applies a pure function as a symbol, which says nothing of whether the call returns.
    fn application_symbol(
        &mut self,
        function: &SymbolicValue,
        params: &[Sort],
        result: Sort,
    ) -> Op {
        let params = [&[self.sort(&function.ty)], params].concat();
        self.function_symbol(Uninterpreted::Apply, params, result)
    }
}
