//! The sorts and symbols that a script has declared.

use rustc_hash::FxHashMap;

use super::Parsed;
use super::sexp::Sexp;
use crate::error::InputErrorKind;
use crate::term::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort<'a> {
    Bool,
    Int,
    /// Taken to be infinite.
    Declared(&'a str),
    /// A datatype with one constructor.
    Record(&'a str),
}

impl<'a> Sort<'a> {
    pub(super) fn name(self) -> &'a str {
        match self {
            Sort::Bool => "Bool",
            Sort::Int => "Int",
            Sort::Declared(name) | Sort::Record(name) => name,
        }
    }
}

/// One term, or for a record one for each field.
#[derive(Clone, Debug)]
pub(super) struct SortedTerms<'a> {
    pub(super) sort: Sort<'a>,
    pub(super) terms: Vec<Term>,
}

pub(super) type Parameters<'a> = Vec<(&'a str, Sort<'a>)>;

pub(super) enum Symbol<'a> {
    Constant(SortedTerms<'a>),
    Constructor(&'a str),
    Selector { record: &'a str, field: usize },
    Macro { parameters: Parameters<'a>, body: &'a Sexp<'a> },
    Predicate { number: usize, parameters: Parameters<'a> },
}

#[derive(Default)]
pub(super) struct Signature<'a> {
    sorts: FxHashMap<&'a str, Sort<'a>>,
    records: FxHashMap<&'a str, Parameters<'a>>,
    pub(super) symbols: FxHashMap<&'a str, Symbol<'a>>,
    /// Location and cell sorts.
    pub(super) heaps: Vec<(Sort<'a>, Sort<'a>)>,
}

impl<'a> Signature<'a> {
    pub(super) fn sort(&self, sexp: &Sexp<'a>) -> Parsed<Sort<'a>> {
        match sexp.symbol()? {
            "Bool" => Ok(Sort::Bool),
            "Int" => Ok(Sort::Int),
            name => (self.sorts.get(name).copied())
                .ok_or_else(|| sexp.error(InputErrorKind::Undefined(name.into()))),
        }
    }

    pub(super) fn fields(&self, record: &str) -> &[(&'a str, Sort<'a>)] {
        self.records.get(record).map_or(&[], Vec::as_slice)
    }

    /// `((x Sort) ...)`
    pub(super) fn parameters(&self, list: &[Sexp<'a>]) -> Parsed<Parameters<'a>> {
        let mut parameters = indexmap::IndexMap::new();
        for parameter in list {
            let (name, sort) = parameter.pair()?;
            let earlier = parameters.insert(name.symbol()?, self.sort(sort)?);
            if earlier.is_some() {
                return Err(name.error(InputErrorKind::Duplicate(name.symbol()?.into())));
            }
        }
        Ok(parameters.into_iter().collect())
    }

    pub(super) fn declare(&mut self, name: &Sexp<'a>, symbol: Symbol<'a>) -> Parsed<()> {
        match self.symbols.insert(name.symbol()?, symbol) {
            Some(_) => Err(name.error(InputErrorKind::Duplicate(name.symbol()?.into()))),
            None => Ok(()),
        }
    }

    pub(super) fn declare_sort(&mut self, name: &Sexp<'a>, sort: Sort<'a>) -> Parsed<()> {
        if self.sort(name).is_ok() {
            return Err(name.error(InputErrorKind::Duplicate(name.symbol()?.into())));
        }
        self.sorts.insert(name.symbol()?, sort);
        Ok(())
    }

    pub(super) fn declare_record(&mut self, name: &Sexp<'a>, cases: &Sexp<'a>) -> Parsed<()> {
        let unsupported = |what: &str| Err(cases.error(InputErrorKind::Unsupported(what.into())));
        let [constructor] = cases.list()? else {
            return unsupported("a datatype that has not exactly one constructor");
        };
        // A constructor without fields is often written without its parentheses.
        let parts = constructor.list().unwrap_or(std::slice::from_ref(constructor));
        let Some((head, declared)) = parts.split_first() else {
            return Err(constructor.error(InputErrorKind::Expected("a constructor")));
        };
        let (record, fields) = (name.symbol()?, self.parameters(declared)?);
        if fields.iter().any(|(_, sort)| matches!(sort, Sort::Bool | Sort::Record(_))) {
            return unsupported("a field that is neither an integer nor a location");
        }
        self.declare_sort(name, Sort::Record(record))?;
        self.declare(head, Symbol::Constructor(record))?;
        for (field, selector) in declared.iter().enumerate() {
            self.declare(selector.pair()?.0, Symbol::Selector { record, field })?;
        }
        self.records.insert(record, fields);
        Ok(())
    }

    pub(super) fn declare_heap(&mut self, pair: &Sexp<'a>) -> Parsed<()> {
        let (location, cell) = pair.pair()?;
        let (location, cell) = (self.sort(location)?, self.sort(cell)?);
        if !matches!(location, Sort::Declared(_)) || cell == Sort::Bool {
            let what = "a heap of Booleans, or whose locations are not of a declared sort";
            return Err(pair.error(InputErrorKind::Unsupported(what.into())));
        }
        if self.heaps.iter().any(|heap| heap.0 == location) {
            return Err(pair.error(InputErrorKind::Duplicate(location.name().into())));
        }
        self.heaps.push((location, cell));
        Ok(())
    }
}
