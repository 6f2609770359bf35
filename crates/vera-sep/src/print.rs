//! Writes formulas in the text syntax.

use std::fmt;

use crate::formula::{Cell, Entailment, EntailmentProblem, Formula, PredicateCall};
use crate::term::{Literal, Relation, Term, Var};

impl fmt::Display for EntailmentProblem {
    /// The entailment in the text syntax.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let printer = Printer::of(self);
        write!(f, "{} |- {}", printer.formula(&self.goal.left), printer.formula(&self.goal.right))
    }
}

pub(crate) struct Printer<'a> {
    /// Made unique.
    variables: Vec<String>,
    predicates: Vec<&'a str>,
    /// Starts no name of a variable.
    prefix: String,
}

/// Loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Binder,
    Or,
    And,
    Star,
    Atom,
}

impl<'a> Printer<'a> {
    pub(crate) fn of(problem: &'a EntailmentProblem) -> Printer<'a> {
        Printer::new(&problem.goal, problem.definitions.iter().map(|d| &d.name[..]).collect())
    }

    pub(crate) fn new(entailment: &Entailment, predicates: Vec<&'a str>) -> Printer<'a> {
        let mut prefix = String::from("_");
        while entailment.variables.iter().any(|name| name.starts_with(&prefix)) {
            prefix.push('_');
        }
        // Free variables keep their names, and a binder that shares one gets a number.
        let mut variables = entailment.variables.clone();
        let mut owners = rustc_hash::FxHashMap::default();
        let free = entailment.free_vars();
        for index in free.iter().map(|var| var.index()).chain(0..variables.len()) {
            if *owners.entry(&entailment.variables[index]).or_insert(index) != index {
                variables[index] = format!("{prefix}{}_{index}", variables[index]);
            }
        }
        Printer { variables, predicates, prefix }
    }

    pub(crate) fn formula(&self, formula: &Formula) -> String {
        self.within(formula, Level::Binder)
    }

    fn within(&self, formula: &Formula, context: Level) -> String {
        let chain = |parts: &[Formula], operator: &str, level: Level| {
            let parts: Vec<_> = parts.iter().map(|part| self.within(part, level)).collect();
            (parts.join(operator), level)
        };
        let binder = |word: &str, vars: &[Var], body: &Formula| {
            let names: Vec<_> = vars.iter().map(|&var| self.var(var)).collect();
            (format!("{word} {}. {}", names.join(", "), self.formula(body)), Level::Binder)
        };
        let (text, level) = match formula {
            Formula::Star(parts) | Formula::And(parts) | Formula::Or(parts) if parts.len() == 1 => {
                return self.within(&parts[0], context);
            }
            Formula::Star(parts) if parts.is_empty() => ("emp".into(), Level::Atom),
            Formula::And(parts) if parts.is_empty() => ("true".into(), Level::Atom),
            Formula::Or(parts) if parts.is_empty() => ("false".into(), Level::Atom),
            Formula::Pure(literal) => (self.literal(literal), Level::Star),
            Formula::PointsTo(cell) => (self.cell(cell), Level::Star),
            Formula::Call(call) => (self.call(call), Level::Atom),
            Formula::Star(parts) => chain(parts, " * ", Level::Star),
            Formula::And(parts) => chain(parts, " & ", Level::And),
            Formula::Or(parts) => chain(parts, " | ", Level::Or),
            Formula::Not(inner) => (format!("!{}", self.within(inner, Level::Atom)), Level::Atom),
            Formula::Wand(a, b) => {
                (format!("{} -* {}", self.within(a, Level::Or), self.formula(b)), Level::Binder)
            }
            Formula::Exists(vars, body) => binder("exists", vars, body),
            Formula::Forall(vars, body) => binder("forall", vars, body),
        };
        if level < context { format!("({text})") } else { text }
    }

    pub(crate) fn call(&self, call: &PredicateCall) -> String {
        format!("{}({})", self.predicates[call.predicate], self.terms(&call.args))
    }

    pub(crate) fn cell(&self, cell: &Cell) -> String {
        let (address, fields) = (self.term(&cell.address), self.terms(&cell.fields));
        if cell.fields.len() == 1 {
            format!("{address} |-> {fields}")
        } else {
            format!("{address} |-> ({fields})")
        }
    }

    pub(crate) fn literal(&self, literal: &Literal) -> String {
        if let Some(truth) = literal.truth() {
            return truth.to_string();
        }
        let mut right = Term::from(-literal.term.constant);
        for &(var, coefficient) in literal.term.parts().iter().filter(|part| part.1 < 0) {
            right.add_scaled(&var.into(), -coefficient);
        }
        let left = &literal.term + &right;
        let side = |term: &Term| {
            if term.is_nil() && literal.sides().is_none() { "0".into() } else { self.term(term) }
        };
        let operator = match literal.relation {
            Relation::Equal => "=",
            Relation::Unequal => "!=",
            Relation::AtMost => "<=",
        };
        format!("{} {operator} {}", side(&left), side(&right))
    }

    pub(crate) fn terms(&self, terms: &[Term]) -> String {
        terms.iter().map(|term| self.term(term)).collect::<Vec<_>>().join(", ")
    }

    fn term(&self, term: &Term) -> String {
        let summands = term.parts().iter().map(|&(var, coefficient)| match coefficient.abs() {
            1 => (coefficient, self.var(var)),
            size => (coefficient, format!("{size}{}", self.var(var))),
        });
        let constant = match term.constant {
            0 => None,
            value => Some((value, value.abs().to_string())),
        };
        let mut text = String::new();
        for (sign, summand) in summands.chain(constant) {
            text += match (text.is_empty(), sign < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &summand;
        }
        if text.is_empty() { "nil".into() } else { text }
    }

    fn var(&self, var: Var) -> String {
        let invented = || format!("{}{}", self.prefix, var.index() + 1 - self.variables.len());
        self.variables.get(var.index()).cloned().unwrap_or_else(invented)
    }
}
