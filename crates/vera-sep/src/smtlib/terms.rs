//! Sort-checks terms and lowers them to formulas.
//!
//! An abbreviation is lowered afresh at each use, so that no two binders share a variable.

use std::cell::Cell as Counter;
use std::rc::Rc;

use super::Parsed;
use super::sexp::{Form, Sexp};
use super::signature::{Parameters, Signature, Sort, SortedTerms, Symbol};
use crate::error::InputErrorKind;
use crate::formula::{Cell, Formula, MAX_DEPTH, MAX_VARIABLES, PredicateCall};
use crate::term::{Literal, Term, Var};

#[derive(Clone)]
enum Binding<'a> {
    SortedTerms(SortedTerms<'a>),
    Formula(&'a Sexp<'a>, Scope<'a>),
}

type Bindings<'a> = Vec<(&'a str, Binding<'a>)>;

/// The innermost binder first.
#[derive(Clone, Default)]
pub(super) struct Scope<'a>(Option<Rc<(Bindings<'a>, Scope<'a>)>>);

impl<'a> Scope<'a> {
    fn with(&self, bindings: Bindings<'a>) -> Scope<'a> {
        Scope(Some(Rc::new((bindings, self.clone()))))
    }

    fn find(&self, name: &str) -> Option<&Binding<'a>> {
        let (bindings, outer) = &**self.0.as_ref()?;
        let own = bindings.iter().find(|binding| binding.0 == name);
        own.map(|binding| &binding.1).or_else(|| outer.find(name))
    }
}

enum Lowered<'a> {
    Formula(Formula),
    SortedTerms(SortedTerms<'a>),
}

pub(super) struct Lowerer<'a, 'b> {
    signature: &'b Signature<'a>,
    variables: &'b mut Vec<String>,
    /// A predicate sees its parameters, but no constant.
    in_definition: bool,
    depth: usize,
    /// How many more terms the script may expand to.
    room: &'b Counter<usize>,
}

impl<'a, 'b> Lowerer<'a, 'b> {
    pub(super) fn new(
        signature: &'b Signature<'a>,
        room: &'b Counter<usize>,
        variables: &'b mut Vec<String>,
        in_definition: bool,
    ) -> Self {
        Lowerer { signature, variables, in_definition, depth: 0, room }
    }

    /// New variables for a value of this sort.
    pub(super) fn fresh(
        &mut self,
        name: &str,
        sort: Sort<'a>,
        at: &Sexp,
    ) -> Parsed<SortedTerms<'a>> {
        let first = self.variables.len();
        match sort {
            Sort::Record(record) => {
                let fields = self.signature.fields(record).iter();
                self.variables.extend(fields.map(|(field, _)| format!("{name}.{field}")));
            }
            Sort::Bool | Sort::Int | Sort::Declared(_) => self.variables.push(name.into()),
        }
        if self.variables.len() > MAX_VARIABLES {
            return Err(at.error(InputErrorKind::TooManyVariables));
        }
        let terms = (first..self.variables.len()).map(|index| Var::new(index).into()).collect();
        Ok(SortedTerms { sort, terms })
    }

    pub(super) fn bind(
        &mut self,
        parameters: &Parameters<'a>,
        scope: &Scope<'a>,
        at: &Sexp,
    ) -> Parsed<Scope<'a>> {
        let bind = |&(name, sort)| Ok((name, Binding::SortedTerms(self.fresh(name, sort, at)?)));
        Ok(scope.with(parameters.iter().map(bind).collect::<Parsed<_>>()?))
    }

    pub(super) fn formula(&mut self, sexp: &'a Sexp<'a>, scope: &Scope<'a>) -> Parsed<Formula> {
        match self.lower(sexp, scope)? {
            Lowered::Formula(formula) => Ok(formula),
            Lowered::SortedTerms(value) => Err(mismatch(sexp, Sort::Bool, value.sort)),
        }
    }

    /// Checks that a term has the sort.
    pub(super) fn check(
        &mut self,
        sexp: &'a Sexp<'a>,
        sort: Sort,
        scope: &Scope<'a>,
    ) -> Parsed<()> {
        self.argument(sexp, sort, scope).map(drop)
    }

    fn value(&mut self, sexp: &'a Sexp<'a>, scope: &Scope<'a>) -> Parsed<SortedTerms<'a>> {
        match self.lower(sexp, scope)? {
            Lowered::SortedTerms(value) => Ok(value),
            Lowered::Formula(_) => {
                Err(sexp.error(InputErrorKind::Expected("a term, not a formula")))
            }
        }
    }

    fn terms(&mut self, sexp: &'a Sexp<'a>, sort: Sort, scope: &Scope<'a>) -> Parsed<Vec<Term>> {
        let value = self.value(sexp, scope)?;
        if value.sort == sort { Ok(value.terms) } else { Err(mismatch(sexp, sort, value.sort)) }
    }

    fn argument(
        &mut self,
        sexp: &'a Sexp<'a>,
        sort: Sort,
        scope: &Scope<'a>,
    ) -> Parsed<Binding<'a>> {
        match self.lower(sexp, scope)? {
            Lowered::Formula(_) if sort == Sort::Bool => Ok(Binding::Formula(sexp, scope.clone())),
            Lowered::Formula(_) => Err(mismatch(sexp, sort, Sort::Bool)),
            Lowered::SortedTerms(value) if value.sort == sort => Ok(Binding::SortedTerms(value)),
            Lowered::SortedTerms(value) => Err(mismatch(sexp, sort, value.sort)),
        }
    }

    fn lower(&mut self, sexp: &'a Sexp<'a>, scope: &Scope<'a>) -> Parsed<Lowered<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(sexp.error(InputErrorKind::TooDeep));
        }
        self.spend(1, sexp)?;
        self.depth += 1;
        let lowered = match sexp.form {
            Form::Numeral(digits) => (digits.parse::<i64>())
                .map(|number| integer(number.into()))
                .map_err(|_| sexp.error(InputErrorKind::Overflow)),
            Form::String => Err(sexp.error(InputErrorKind::Unsupported("strings".into()))),
            Form::Symbol(name) => match scope.find(name) {
                Some(Binding::SortedTerms(value)) => Ok(variable(value)),
                Some(Binding::Formula(sexp, scope)) => self.lower(sexp, scope),
                None => self.apply(sexp, name, &[], scope),
            },
            Form::List(_) => {
                sexp.application().and_then(|(head, args)| self.apply(sexp, head, args, scope))
            }
        };
        self.depth -= 1;
        // A name can stand for a wide record or a long sum, which each use copies.
        if let Ok(Lowered::SortedTerms(value)) = &lowered {
            let size: usize = value.terms.iter().map(|term| term.parts().len().max(1)).sum();
            self.spend(size.saturating_sub(1), sexp)?;
        }
        lowered
    }

    fn spend(&self, terms: usize, at: &Sexp) -> Parsed<()> {
        let left = self.room.get().checked_sub(terms);
        left.map(|left| self.room.set(left)).ok_or_else(|| at.error(InputErrorKind::TooLarge))
    }

    fn apply(
        &mut self,
        whole: &'a Sexp<'a>,
        head: &'a str,
        args: &'a [Sexp<'a>],
        scope: &Scope<'a>,
    ) -> Parsed<Lowered<'a>> {
        match (head, args) {
            ("as", [nil, sort]) if matches!(nil.symbol(), Ok("nil" | "sep.nil")) => {
                match self.signature.sort(sort)? {
                    sort @ Sort::Declared(_) => {
                        Ok(Lowered::SortedTerms(SortedTerms { sort, terms: vec![Term::nil()] }))
                    }
                    _ => Err(sort.error(InputErrorKind::Expected("a sort of locations"))),
                }
            }
            ("as", [name, sort]) if name.symbol().is_ok() => {
                self.check(name, self.signature.sort(sort)?, scope)?;
                self.lower(name, scope)
            }
            // No attribute changes what a term means.
            ("!", [term, keyword, ..]) if keyword.symbol().is_ok_and(|it| it.starts_with(':')) => {
                self.lower(term, scope)
            }
            ("let", [bindings, body]) => {
                let mut bound = Vec::new();
                for binding in bindings.list()? {
                    let (name, sexp) = binding.pair()?;
                    let meaning = match self.lower(sexp, scope)? {
                        Lowered::SortedTerms(value) => Binding::SortedTerms(value),
                        Lowered::Formula(_) => Binding::Formula(sexp, scope.clone()),
                    };
                    bound.push((name.symbol()?, meaning));
                }
                self.lower(body, &scope.with(bound))
            }
            ("+" | "-" | "*", [_, ..]) => self.arithmetic(whole, head, args, scope).map(integer),
            _ => match self.connective(whole, head, args, scope)? {
                Some(formula) => Ok(Lowered::Formula(formula)),
                None => self.declared(whole, head, args, scope),
            },
        }
    }

    fn connective(
        &mut self,
        whole: &'a Sexp<'a>,
        head: &str,
        args: &'a [Sexp<'a>],
        scope: &Scope<'a>,
    ) -> Parsed<Option<Formula>> {
        let mut each = |args: &'a [Sexp<'a>]| -> Parsed<Vec<Formula>> {
            args.iter().map(|arg| self.formula(arg, scope)).collect()
        };
        Ok(Some(match (head, args) {
            ("true", []) => Formula::TRUE,
            ("false", []) => Formula::FALSE,
            ("sep.emp", []) => Formula::EMP,
            ("and", [_, ..]) => Formula::And(each(args)?),
            ("or", [_, ..]) => Formula::Or(each(args)?),
            ("sep", [_, ..]) => Formula::Star(each(args)?),
            ("=>", [premises @ .., conclusion]) if !premises.is_empty() => {
                let premises = Formula::And(each(premises)?).negated();
                Formula::Or(vec![premises, self.formula(conclusion, scope)?])
            }
            ("not", [inner]) => self.formula(inner, scope)?.negated(),
            ("xor", [a, b]) => self.equality(a, b, scope)?.negated(),
            ("ite", [condition, then, otherwise]) => Formula::Or(vec![
                Formula::And(vec![self.formula(condition, scope)?, self.formula(then, scope)?]),
                Formula::And(vec![
                    self.formula(condition, scope)?.negated(),
                    self.formula(otherwise, scope)?,
                ]),
            ]),
            ("_", [emp, location, cell]) if emp.symbol() == Ok("emp") => {
                self.signature.sort(location).and(self.signature.sort(cell))?;
                Formula::EMP
            }
            ("wand", [_, _]) if self.signature.heaps.len() > 1 => {
                return Err(
                    whole.error(InputErrorKind::Unsupported("a wand over several heaps".into()))
                );
            }
            ("wand", [a, b]) => {
                Formula::Wand(self.formula(a, scope)?.into(), self.formula(b, scope)?.into())
            }
            ("pto", [address, contents]) => self.points_to(address, contents, scope)?,
            ("exists" | "forall", [binders, body]) => {
                let first = self.variables.len();
                let inner =
                    self.bind(&self.signature.parameters(binders.list()?)?, scope, whole)?;
                let vars = (first..self.variables.len()).map(Var::new).collect();
                let quantify = if head == "exists" { Formula::Exists } else { Formula::Forall };
                quantify(vars, self.formula(body, &inner)?.into())
            }
            ("=" | "distinct" | "<" | "<=" | ">" | ">=", [_, _, ..]) => {
                self.comparison(head, args, scope)?
            }
            _ => return Ok(None),
        }))
    }

    fn points_to(
        &mut self,
        at: &'a Sexp<'a>,
        to: &'a Sexp<'a>,
        scope: &Scope<'a>,
    ) -> Parsed<Formula> {
        let SortedTerms { sort, mut terms } = self.value(at, scope)?;
        let heaps = &self.signature.heaps;
        let (Some(tag), Some(address)) = (heaps.iter().position(|h| h.0 == sort), terms.pop())
        else {
            return Err(at.error(InputErrorKind::Expected("a location of a declared heap")));
        };
        Ok(Formula::PointsTo(Cell { address, tag, fields: self.terms(to, heaps[tag].1, scope)? }))
    }

    fn comparison(
        &mut self,
        head: &str,
        args: &'a [Sexp<'a>],
        scope: &Scope<'a>,
    ) -> Parsed<Formula> {
        let mut parts = Vec::new();
        for (index, a) in args.iter().enumerate() {
            let reach = if head == "distinct" { args.len() } else { 1 };
            for b in args.iter().skip(index + 1).take(reach) {
                parts.push(match head {
                    "=" => self.equality(a, b, scope)?,
                    "distinct" => self.equality(a, b, scope)?.negated(),
                    _ => {
                        let (a, b) = (self.number(a, scope)?, self.number(b, scope)?);
                        let (low, high) = if head.starts_with('<') { (a, b) } else { (b, a) };
                        let order =
                            if head.ends_with('=') { Literal::at_most } else { Literal::less };
                        Formula::Pure(order(&low, &high))
                    }
                });
            }
        }
        Ok(conjunction(parts))
    }

    fn equality(&mut self, a: &'a Sexp<'a>, b: &'a Sexp<'a>, scope: &Scope<'a>) -> Parsed<Formula> {
        Ok(match self.lower(a, scope)? {
            Lowered::SortedTerms(value) => {
                let others = self.terms(b, value.sort, scope)?;
                let pairs = value.terms.iter().zip(&others);
                conjunction(pairs.map(|(a, b)| Formula::Pure(Literal::equal(a, b))).collect())
            }
            Lowered::Formula(first) => Formula::Or(vec![
                Formula::And(vec![first, self.formula(b, scope)?]),
                Formula::And(vec![
                    self.formula(a, scope)?.negated(),
                    self.formula(b, scope)?.negated(),
                ]),
            ]),
        })
    }

    fn number(&mut self, sexp: &'a Sexp<'a>, scope: &Scope<'a>) -> Parsed<Term> {
        Ok(self.terms(sexp, Sort::Int, scope)?.pop().unwrap_or_default())
    }

    fn arithmetic(
        &mut self,
        whole: &Sexp,
        head: &str,
        args: &'a [Sexp<'a>],
        scope: &Scope<'a>,
    ) -> Parsed<Term> {
        let mut result = Term::from(i64::from(head == "*"));
        for (index, arg) in args.iter().enumerate() {
            let term = self.number(arg, scope)?;
            result = match (head, result.as_constant(), term.as_constant()) {
                ("*", Some(factor), _) => term.scaled(factor),
                ("*", _, Some(factor)) => result.scaled(factor),
                ("*", ..) => {
                    return Err(
                        whole.error(InputErrorKind::Unsupported("a product of variables".into()))
                    );
                }
                ("-", ..) if index > 0 || args.len() == 1 => &result - &term,
                _ => &result + &term,
            };
        }
        Ok(result)
    }

    fn declared(
        &mut self,
        whole: &'a Sexp<'a>,
        name: &'a str,
        args: &'a [Sexp<'a>],
        scope: &Scope<'a>,
    ) -> Parsed<Lowered<'a>> {
        let (signature, in_definition) = (self.signature, self.in_definition);
        let symbol = signature.symbols.get(name);
        let symbol = symbol.ok_or_else(|| whole.error(InputErrorKind::Undefined(name.into())))?;
        let selected;
        let parameters = match symbol {
            Symbol::Constant(_) => &[],
            Symbol::Constructor(record) => signature.fields(record),
            Symbol::Selector { record, .. } => {
                selected = [(name, Sort::Record(record))];
                &selected
            }
            Symbol::Macro { parameters, .. } | Symbol::Predicate { parameters, .. } => {
                &parameters[..]
            }
        };
        if parameters.len() != args.len() {
            let (expected, found) = (parameters.len(), args.len());
            return Err(whole.error(InputErrorKind::Arity { name: name.into(), expected, found }));
        }
        let pairs = || parameters.iter().zip(args);
        let mut flattened = || -> Parsed<Vec<Term>> {
            let each = pairs().map(|(&(_, sort), arg)| self.terms(arg, sort, scope));
            Ok(each.collect::<Parsed<Vec<_>>>()?.concat())
        };
        Ok(match *symbol {
            Symbol::Constant(_) if in_definition => {
                return Err(whole.error(InputErrorKind::FreeVariable(name.into())));
            }
            Symbol::Constant(ref value) => variable(value),
            Symbol::Constructor(record) => Lowered::SortedTerms(SortedTerms {
                sort: Sort::Record(record),
                terms: flattened()?,
            }),
            Symbol::Selector { record, field } => {
                let terms = vec![flattened()?.swap_remove(field)];
                Lowered::SortedTerms(SortedTerms { sort: signature.fields(record)[field].1, terms })
            }
            Symbol::Predicate { number, .. } => Lowered::Formula(Formula::Call(PredicateCall {
                predicate: number,
                args: flattened()?,
            })),
            Symbol::Macro { body, .. } => {
                let bound = pairs()
                    .map(|(&(name, sort), arg)| Ok((name, self.argument(arg, sort, scope)?)));
                let inner = Scope::default().with(bound.collect::<Parsed<_>>()?);
                self.lower(body, &inner)?
            }
        })
    }
}

fn integer<'a>(term: Term) -> Lowered<'a> {
    Lowered::SortedTerms(SortedTerms { sort: Sort::Int, terms: vec![term] })
}

/// A Boolean variable is true where it is not zero.
fn variable<'a>(value: &SortedTerms<'a>) -> Lowered<'a> {
    match (value.sort, &value.terms[..]) {
        (Sort::Bool, [term]) => {
            Lowered::Formula(Formula::Pure(Literal::unequal(term, &Term::nil())))
        }
        _ => Lowered::SortedTerms(value.clone()),
    }
}

fn conjunction(mut parts: Vec<Formula>) -> Formula {
    if parts.len() == 1 { parts.swap_remove(0) } else { Formula::And(parts) }
}

fn mismatch(sexp: &Sexp, expected: Sort, found: Sort) -> crate::InputError {
    sexp.error(InputErrorKind::Sort {
        expected: expected.name().into(),
        found: found.name().into(),
    })
}
