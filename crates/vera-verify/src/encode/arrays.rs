//! Arrays, known by their length and their elements. `sequences` has the facts that fewer proofs
//! need.

use std::sync::Arc;

use vera_hir::Site;
use vera_smt::{Sort, Term};
use vera_types::core::{ExprId, Quantifier};
use vera_types::{Builtin, Ty};

use super::data::SOME;
use super::facts::RuntimeCheck;
use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, Frame, SymbolicValue, lowest_fidelity};
use crate::limit::{Limit, MAX_STATED_ELEMENTS};
use crate::obligation::{CheckKind, Fidelity};
use crate::terms::TRUE;

/// Equal literals up to this length are one term.
const MAX_SHARED_ELEMENTS: usize = 32;
/// In a literal up to this length, the solver finds an element by trying each index.
const MAX_SEARCHED_ELEMENTS: usize = 8;

pub(super) fn element_type(ty: &Ty) -> Ty {
    match ty.unrefined() {
        Ty::Array(element) => Ty::clone(element),
        _ => Ty::Unknown,
    }
}

impl<'db> Encoder<'db> {
    pub(super) fn array_literal(
        &mut self,
        frame: &mut Frame<'db>,
        elements: &[ExprId],
        ty: &Ty,
    ) -> SymbolicValue {
        let element = element_type(ty);
        let values = self.arguments(frame, elements.iter().map(|&id| (id, element.clone())));
        let array = self.array_of(&values, Ty::Array(Arc::new(element)));
        self.learn_array_size(&array, &values);
        array
    }

    pub(super) fn array_of(&mut self, values: &[SymbolicValue], ty: Ty) -> SymbolicValue {
        let term = if values.len() <= MAX_SHARED_ELEMENTS {
            self.symbol_of(Uninterpreted::Literal, &values.iter().collect::<Vec<_>>(), &ty)
        } else {
            let sort = self.sort(&ty);
            self.fresh(sort)
        };
        if values.len() > MAX_STATED_ELEMENTS {
            self.reach_limit(Limit::ArrayLiteral);
        }
        let cap = if values.is_empty() || values.len() > MAX_STATED_ELEMENTS {
            Fidelity::Modelled
        } else {
            Fidelity::Core
        };
        let array = SymbolicValue::new(term, ty, lowest_fidelity(values).limited_to(cap));
        let count = self.terms.int(values.len() as i64);
        self.define_length(&array, count);
        for (position, value) in (0..).zip(values.iter().take(MAX_STATED_ELEMENTS)) {
            let position = self.terms.int(position);
            let element = self.element_symbol(&array, position);
            let equal = self.terms.same(element, value.term);
            self.define(equal);
        }
        self.arrays.insert(term, values.iter().map(|value| value.term).collect());
        array
    }

    pub(super) fn index(
        &mut self,
        array: &SymbolicValue,
        index: &SymbolicValue,
        ty: &Ty,
        site: Site,
    ) -> SymbolicValue {
        let length = self.length(array);
        let claim = self.terms.in_bounds(index.term, length);
        self.assert_then_assume(RuntimeCheck::at(
            site,
            CheckKind::IndexBounds,
            claim,
            lowest_fidelity([array, index]),
        ));
        let element = self.under_condition(claim, |encoder| encoder.element(array, index.term));
        self.coerce(element.limited_to(index.fidelity), ty)
    }

    /// The number of elements of an array, map or set.
    pub(super) fn length(&mut self, of: &SymbolicValue) -> Term {
        if let Some(elements) = self.arrays.get(&of.term) {
            return self.terms.int(elements.len() as i64);
        }
        let length = self.symbol_of(Uninterpreted::Length, &[of], &Ty::Int);
        self.assume_type(&SymbolicValue::new(length, Ty::Nat, Fidelity::Core));
        length
    }

    pub(super) fn define_length(&mut self, of: &SymbolicValue, length: Term) {
        let symbol = self.symbol_of(Uninterpreted::Length, &[of], &Ty::Int);
        let equal = self.terms.same(symbol, length);
        self.define(equal);
    }

    /// The element at an index that is in bounds where execution is.
    pub(super) fn element(&mut self, array: &SymbolicValue, index: Term) -> SymbolicValue {
        let element = self.element_untyped(array, index);
        self.assume_type(&element);
        self.learn_size_of_part(array, &element);
        self.define_table_entry(array, index);
        element
    }

    /// Finds the element of a long literal at an index that is not a constant.
    fn define_table_entry(&mut self, array: &SymbolicValue, index: Term) {
        let literal = self.sequences.definitions.get(&array.term).unwrap_or(&array.term);
        let Some(table) = self.arrays.get(literal).cloned() else { return };
        let is_long = (MAX_SEARCHED_ELEMENTS + 1..=MAX_STATED_ELEMENTS).contains(&table.len());
        if !is_long || self.terms.is_literal(index) {
            return;
        }
        let literal = SymbolicValue { term: *literal, ..array.clone() };
        let entry = self.element_symbol(&literal, index);
        let facts = self.terms.write(|w| {
            let [index, entry] = w.terms([index, entry]);
            let table: Vec<_> = table.iter().map(|&term| w.term(term)).collect();
            vec![index.indexes(table.len() as i128).implies(entry.equals(index.look_up(&table)))]
        });
        facts.into_iter().for_each(|fact| self.define(fact));
    }

    pub(super) fn element_untyped(&mut self, array: &SymbolicValue, index: Term) -> SymbolicValue {
        let position = self.terms.as_int(index).and_then(|index| usize::try_from(index).ok());
        let written =
            position.and_then(|position| self.arrays.get(&array.term)?.get(position).copied());
        let term = written.unwrap_or_else(|| self.element_symbol(array, index));
        SymbolicValue::new(term, element_type(&array.ty), array.fidelity)
    }

    pub(super) fn element_symbol(&mut self, array: &SymbolicValue, index: Term) -> Term {
        let (sort, element) = (self.sort(&array.ty), self.sort(&element_type(&array.ty)));
        self.symbol(Uninterpreted::Element, &[(array.term, sort), (index, Sort::Int)], element)
    }

    /// The array that `builtin` makes of `args`, given its length and each element.
    fn tabulate(
        &mut self,
        (builtin, args, ty): (Builtin, &[SymbolicValue], &Ty),
        length: Term,
        mut element: impl FnMut(&mut Self, Term) -> SymbolicValue,
    ) -> SymbolicValue {
        let array = self.modelled_result(builtin, args, ty);
        let symbol = self.length(&array);
        let equal = self.terms.same(symbol, length);
        self.assume(equal, FactOrigin::Derived);
        let all = self.for_all(length, |encoder, position| {
            let value = element(encoder, position);
            let value = encoder.coerce(value, &element_type(ty));
            let symbol = encoder.element_symbol(&array, position);
            encoder.terms.same(symbol, value.term)
        });
        self.assume(all, FactOrigin::Derived);
        array
    }

    pub(super) fn satisfies(&mut self, predicate: &SymbolicValue, value: SymbolicValue) -> Term {
        let holds = self.apply(predicate, &[value], &Ty::Bool);
        self.coerce(holds, &Ty::Bool).term
    }

    pub(super) fn array_builtin(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let made = (builtin, args, ty);
        let element = element_type(ty);
        let natural = |term: Term| SymbolicValue::new(term, Ty::Nat, Fidelity::Modelled);
        Some(match (builtin, args) {
            // length = max(end - start, 0);  r[i] == start + i
            (Builtin::ArrayRange, [start, end]) => {
                let length = self.distance(start.term, end.term);
                self.tabulate(made, length, |encoder, position| {
                    SymbolicValue::new(
                        encoder.terms.add(start.term, position),
                        Ty::Int,
                        Fidelity::Modelled,
                    )
                })
            }
            // length = n + 1;  r[i] == ite(i < n, a[i], last)
            (Builtin::ArrayAppend, [array, last]) => {
                let before = self.length(array);
                let length = self.terms.offset(before, 1);
                let result = self.tabulate(made, length, |encoder, position| {
                    let (old, inside) = (
                        encoder.element_untyped(array, position),
                        encoder.terms.less(position, before),
                    );
                    encoder.select(vec![(inside, &old), (TRUE, last)]).unwrap_or(old)
                });
                // Gives an `exists` its witness, and the warm lane the commonest fact.
                let symbol = self.element_symbol(&result, before);
                let equal = self.terms.same(symbol, last.term);
                self.assume(equal, FactOrigin::Derived);
                result
            }
            // length = n + m;  r[i] == ite(i < n, a[i], b[i - n])
            (Builtin::ArrayConcat, [first, second]) => {
                let (split, rest) = (self.length(first), self.length(second));
                let length = self.terms.add(split, rest);
                let result = self.tabulate(made, length, |encoder, position| {
                    let (early, later) = (
                        encoder.terms.less(position, split),
                        encoder.terms.subtract(position, split),
                    );
                    let parts = [
                        encoder.element_untyped(first, position),
                        encoder.element_untyped(second, later),
                    ];
                    let sort = encoder.sort(&element);
                    SymbolicValue {
                        term: encoder.choose(sort, early, parts[0].term, parts[1].term),
                        ..parts[0].clone()
                    }
                });
                let zero = self.terms.int(0);
                self.offer_part(&result, first, zero);
                self.offer_part(&result, second, split);
                result
            }
            // With both ends clamped:  length = max(end - start, 0);  r[i] == a[start + i]
            (Builtin::ArraySlice, [array, start, end]) => {
                let (zero, whole) = (self.terms.int(0), self.length(array));
                let [start, end] = [start.term, end.term].map(|edge| {
                    let is_inside = edge == zero || edge == whole;
                    if is_inside { edge } else { self.clamp(edge, zero, whole) }
                });
                let length = self.distance(start, end);
                let result = self.tabulate(made, length, |encoder, position| {
                    let source = encoder.terms.add(start, position);
                    encoder.element_untyped(array, source)
                });
                self.offer_slice(array, &result, start);
                result
            }
            // length = n;  r[i] == a[n - 1 - i]
            (Builtin::ArrayReverse, [array]) => {
                let length = self.length(array);
                let last = self.terms.offset(length, -1);
                let result = self.tabulate(made, length, |encoder, position| {
                    let source = encoder.terms.subtract(last, position);
                    encoder.element_untyped(array, source)
                });
                self.offer_reversal(array, &result);
                result
            }
            // length = n;  r[i] == f(a[i]), or f(a[i], i)
            (Builtin::ArrayMap | Builtin::ArrayMapi, [array, function]) => {
                let length = self.length(array);
                self.tabulate(made, length, |encoder, position| {
                    let mut args = vec![encoder.element(array, position)];
                    if builtin == Builtin::ArrayMapi {
                        args.push(natural(position));
                    }
                    encoder.apply(function, &args, &element)
                })
            }
            // forall, or exists, i < n . p(a[i])
            (Builtin::ArrayAll | Builtin::ArrayAny, [array, predicate]) => {
                let quantifier = if builtin == Builtin::ArrayAll {
                    Quantifier::Forall
                } else {
                    Quantifier::Exists
                };
                let term = self.elements_satisfy(quantifier, array, predicate);
                SymbolicValue::new(
                    term,
                    Ty::Bool,
                    lowest_fidelity(args).limited_to(Fidelity::Modelled),
                )
            }
            // length <= n;  forall i < length . p(r[i])
            (Builtin::ArrayFilter, [array, predicate]) => {
                let result = self.modelled_result(builtin, args, ty);
                let (length, whole) = (self.length(&result), self.length(array));
                let facts = [
                    self.terms.at_most(length, whole),
                    self.elements_satisfy(Quantifier::Forall, &result, predicate),
                ];
                facts.into_iter().for_each(|fact| self.assume(fact, FactOrigin::Derived));
                self.offer_filter(array, predicate, &result);
                result
            }
            // r is Some <==> exists i < n . p(a[i]);  r == Some(x) ==> p(x)
            (Builtin::ArrayFind, [array, predicate]) => {
                let result = self.modelled_result(builtin, args, ty);
                let found = self.is_constructor(&result, SOME);
                let any = self.elements_satisfy(Quantifier::Exists, array, predicate);
                let agree = self.terms.same(found, any);
                self.assume(agree, FactOrigin::Derived);
                let content = self.fields(&result, SOME).pop()?;
                self.under_condition(found, |encoder| {
                    let holds = encoder.satisfies(predicate, content.clone());
                    encoder.assume(holds, FactOrigin::Derived);
                    encoder.offer_first_match(array, predicate, &content);
                });
                result
            }
            // length = n
            (Builtin::ArraySortBy, [array, comparison]) => {
                let length = self.length(array);
                let result = self.with_length(builtin, args, ty, length);
                self.offer_sorting(array, comparison, &result);
                result
            }
            (Builtin::ArrayFold, [array, seed, step]) => self.fold(array, seed, step, ty),
            (Builtin::ArrayFlatten, [arrays]) => self.flatten(arrays, ty),
            _ => return None,
        })
    }

    /// An array of which only the length is known.
    pub(super) fn with_length(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
        length: Term,
    ) -> SymbolicValue {
        let result = self.modelled_result(builtin, args, ty);
        let symbol = self.length(&result);
        let equal = self.terms.same(symbol, length);
        self.assume(equal, FactOrigin::Derived);
        result
    }

    fn elements_satisfy(
        &mut self,
        quantifier: Quantifier,
        array: &SymbolicValue,
        predicate: &SymbolicValue,
    ) -> Term {
        let length = self.length(array);
        self.quantified(quantifier, length, |encoder, position| {
            let element = encoder.element(array, position);
            let Some(start) = encoder.range_start(array.term) else {
                return encoder.satisfies(predicate, element);
            };
            // The predicate is likely to use it as an index, which can then be a trigger.
            let value = encoder.terms.add(start, position);
            let is_value = encoder.terms.same(element.term, value);
            let value = SymbolicValue { term: value, ..element };
            let holds =
                match encoder.closure_result(predicate, std::slice::from_ref(&value), &Ty::Bool) {
                    Some(body) => body.term,
                    None => encoder.satisfies(predicate, value),
                };
            encoder.terms.implies(is_value, holds)
        })
    }

    /// The first element, if the array is the result of `array_range`.
    pub(super) fn range_start(&self, array: Term) -> Option<Term> {
        self.arguments_of(Builtin::ArrayRange, array)?.first().copied()
    }
}
