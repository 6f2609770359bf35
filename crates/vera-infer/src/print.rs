//! Writes a term as Vera text in canonical form, with the slot indices that one contract needs.

use itertools::Itertools;
use vera_hir::Db;
use vera_types::core::Quantifier;

use crate::program::Function;
use crate::term::{Head, Role, Term, Variable};

/// From the loosest to the tightest. Anything else is tighter still.
const PRECEDENCE: [&[&str]; 7] = [
    &["==>"],
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];

/// `None` if it reads a variable that the function's contract cannot.
pub(crate) fn clause(db: &dyn Db, function: &Function, term: &Term) -> Option<String> {
    let mut printer = Printer { db, function, scope: function.params.clone() };
    if !term.free_variables().iter().any(|it| matches!(it.role, Role::Part(..))) {
        return printer.term(term);
    }
    let slots = function.parts.iter().map(|part| format!("@{}", part.slot)).join(", ");
    let pattern = (format!("Tuple({slots})"), function.parts.clone());
    printer.term(&Term::new(Head::Match(vec![pattern]), [function.result.term(), term.clone()]))
}

struct Printer<'a> {
    db: &'a dyn Db,
    function: &'a Function,
    /// The oldest first.
    scope: Vec<Variable>,
}

impl Printer<'_> {
    fn term(&mut self, term: &Term) -> Option<String> {
        let mut args = Vec::new();
        for (position, arg) in term.args.iter().enumerate() {
            let outer = self.scope.len();
            self.scope.extend_from_slice(term.binders(position));
            let text = self.term(arg)?;
            self.scope.truncate(outer);
            args.push(if needs_parentheses(term, position) { format!("({text})") } else { text });
        }
        Some(match (&term.head, &args[..]) {
            (Head::Variable(variable), _) => self.slot(variable)?,
            (Head::Int(value), _) => value.to_string(),
            (Head::Literal(text), _) => text.clone(),
            (Head::Operator(operator), [operand]) => format!("{operator}{operand}"),
            (Head::Operator(operator), _) => args.join(&format!(" {operator} ")),
            (Head::Function(function), _) => {
                format!("{}({})", function.name(self.db), args.join(", "))
            }
            (Head::Named(name), _) => format!("{name}({})", args.join(", ")),
            (Head::Index, [array, index]) => format!("{array}[{index}]"),
            (Head::Array, _) => format!("[{}]", args.join(", ")),
            (Head::If, [condition, then, otherwise]) => {
                format!("if {condition} then {{ {then} }} else {{ {otherwise} }}")
            }
            (Head::Quantifier(quantifier, Variable { slot, .. }), [bound, body]) => {
                let name = if *quantifier == Quantifier::Forall { "forall" } else { "exists" };
                format!("{name}(@{slot}, {bound}, fn(@{slot} -> @Bool) effects(pure) {{ {body} }})")
            }
            (Head::Closure(params, result), [body]) => {
                let params = params.iter().map(|param| format!("@{}", param.slot)).join(", ");
                format!("fn({params} -> @{result}) effects(pure) {{ {body} }}")
            }
            (Head::Match(patterns), [scrutinee, bodies @ ..]) => {
                let arms = patterns
                    .iter()
                    .zip(bodies)
                    .map(|((pattern, _), body)| format!("{pattern} -> {body}"));
                format!("match {scrutinee} {{ {} }}", arms.format(", "))
            }
            _ => return None,
        })
    }

    fn slot(&self, variable: &Variable) -> Option<String> {
        if *variable == self.function.result {
            return Some(format!("@{}.result", variable.slot));
        }
        let index = self
            .scope
            .iter()
            .rev()
            .filter(|it| it.slot == variable.slot)
            .position(|it| it == variable)?;
        Some(format!("@{}.{index}", variable.slot))
    }
}

fn precedence(term: &Term) -> usize {
    match (&term.head, term.args.len()) {
        (Head::Operator(operator), 2) => {
            PRECEDENCE.iter().position(|it| it.contains(operator)).unwrap_or_default()
        }
        (Head::Operator(_), _) | (Head::Int(..0), _) => PRECEDENCE.len(),
        _ => PRECEDENCE.len() + 1,
    }
}

fn needs_parentheses(term: &Term, position: usize) -> bool {
    let (own, operand) = (precedence(term), &term.args[position]);
    match term.head {
        Head::Index if position == 0 => {
            precedence(operand) < own || matches!(operand.head, Head::If | Head::Match(_))
        }
        Head::Operator(operator) => {
            let joins_its_like = match operator {
                "==>" => position == 1,
                "==" | "!=" | "<" | "<=" | ">" | ">=" => false,
                _ => position == 0 && term.args.len() == 2,
            };
            precedence(operand) < own || precedence(operand) == own && !joins_its_like
        }
        _ => false,
    }
}
