//! Parses formulas of the text syntax, resolving variables and predicates as it goes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};
use crate::error::{InputError, InputErrorKind};
use crate::formula::{Cell, Entailment, Formula, MAX_DEPTH, MAX_VARIABLES, PredicateCall};
use crate::overflow::without_overflow;
use crate::term::{Literal, Term, Var};

pub(super) type Parsed<T> = Result<T, InputError>;
/// The number and arity of each predicate.
pub(super) type Signatures<'a> = FxHashMap<&'a str, (usize, usize)>;

const AFTER_TERM: [&str; 10] = ["|->", "=", "==", "!=", "<", "<=", ">", ">=", "+", "-"];

/// Reads one item.
pub(super) struct Parser<'a> {
    /// Never empty. The last one ends the item, and is never consumed.
    tokens: &'a [Token<'a>],
    position: usize,
    depth: usize,
    pub(super) variables: Vec<String>,
    bound: Vec<(&'a str, Var)>,
    /// `None` in a definition, which may have no free variable.
    free: Option<FxHashMap<&'a str, Var>>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(tokens: &'a [Token<'a>]) -> Parser<'a> {
        let (variables, bound) = (Vec::new(), Vec::new());
        Parser { tokens, position: 0, depth: 0, variables, bound, free: None }
    }

    pub(super) fn entailment(&mut self, known: &Signatures) -> Parsed<Entailment> {
        self.free = Some(FxHashMap::default());
        let left = self.formula(known)?;
        self.expect("|-", "an operator or `|-`")?;
        let right = self.formula(known)?;
        self.finish()?;
        Ok(Entailment { variables: std::mem::take(&mut self.variables), left, right })
    }

    /// `(x, y)`, whose names stay in scope.
    pub(super) fn parameters(&mut self) -> Parsed<usize> {
        self.expect("(", "`(`")?;
        if !self.eat(")") {
            self.binders()?;
            self.expect(")", "`,` or `)`")?;
        }
        Ok(self.bound.len())
    }

    pub(super) fn formula(&mut self, known: &Signatures) -> Parsed<Formula> {
        self.nested(|this| {
            let start = this.peek(0).range.start;
            let left = this.chain(&["|", "||"], Formula::Or, |this| {
                this.chain(&["&", "&&"], Formula::And, |this| {
                    this.chain(&["*"], Formula::Star, |this| this.unary(known))
                })
            })?;
            Ok(if this.eat("-*") {
                Formula::Wand(left.into(), this.formula(known)?.into())
            } else if this.eat("->") {
                Formula::Or(vec![this.negation(left, start)?, this.formula(known)?])
            } else {
                left
            })
        })
    }

    fn chain(
        &mut self,
        operators: &[&str],
        join: fn(Vec<Formula>) -> Formula,
        mut operand: impl FnMut(&mut Self) -> Parsed<Formula>,
    ) -> Parsed<Formula> {
        let mut parts = vec![operand(self)?];
        while operators.iter().any(|operator| self.eat(operator)) {
            parts.push(operand(self)?);
        }
        Ok(if parts.len() == 1 { parts.swap_remove(0) } else { join(parts) })
    }

    fn unary(&mut self, known: &Signatures) -> Parsed<Formula> {
        let start = self.peek(0).range.start;
        if self.eat("!") {
            let denied = self.nested(|this| this.unary(known))?;
            return self.negation(denied, start);
        }
        for (word, formula) in
            [("emp", Formula::EMP), ("true", Formula::TRUE), ("false", Formula::FALSE)]
        {
            if self.eat(word) {
                return Ok(formula);
            }
        }
        let is_exists = self.eat("exists");
        if is_exists || self.eat("forall") {
            let outer = self.bound.len();
            let vars = self.binders()?;
            self.expect(".", "`.`")?;
            let body = self.formula(known)?.into();
            self.bound.truncate(outer);
            return Ok(if is_exists {
                Formula::Exists(vars, body)
            } else {
                Formula::Forall(vars, body)
            });
        }
        if self.peek(0).kind == Kind::Name && self.peek(1).text == "(" {
            return self.call(known);
        }
        if self.peek(0).text == "(" && !self.group_is_term() {
            self.position += 1;
            let inner = self.formula(known)?;
            self.expect(")", "an operator or `)`")?;
            return Ok(inner);
        }
        self.without_overflow(Self::comparison)
    }

    /// Negating a bound moves it by one, which can overflow.
    fn negation(&self, formula: Formula, start: usize) -> Parsed<Formula> {
        without_overflow(|| formula.negated())
            .ok_or_else(|| InputErrorKind::Overflow.at(self.since(start)))
    }

    fn call(&mut self, known: &Signatures) -> Parsed<Formula> {
        let name = self.name("a predicate")?;
        self.position += 1;
        let args = if self.eat(")") { Vec::new() } else { self.without_overflow(Self::terms)? };
        let error = match known.get(name.text) {
            Some(&(predicate, arity)) if arity == args.len() => {
                return Ok(Formula::Call(PredicateCall { predicate, args }));
            }
            Some(&(_, expected)) => {
                InputErrorKind::Arity { name: name.text.into(), expected, found: args.len() }
            }
            None => InputErrorKind::Undefined(name.text.into()),
        };
        Err(error.at(name.range.clone()))
    }

    fn comparison(&mut self) -> Parsed<Formula> {
        let left = self.term("a formula")?;
        if self.eat("|->") {
            let fields = if self.peek(0).text == "(" && !self.group_is_term() {
                self.position += 1;
                self.terms()?
            } else {
                vec![self.term("a term")?]
            };
            return Ok(Formula::PointsTo(Cell { address: left, tag: 0, fields }));
        }
        let compare: fn(&Term, &Term) -> Literal = match self.peek(0).text {
            "=" | "==" => Literal::equal,
            "!=" => Literal::unequal,
            "<" => Literal::less,
            "<=" => Literal::at_most,
            ">" => |a, b| Literal::less(b, a),
            ">=" => |a, b| Literal::at_most(b, a),
            _ => return Err(self.unexpected("`|->` or a comparison")),
        };
        self.position += 1;
        Ok(Formula::Pure(compare(&left, &self.term("a term")?)))
    }

    /// Up to and including the closing parenthesis.
    fn terms(&mut self) -> Parsed<Vec<Term>> {
        let mut terms = vec![self.term("a term")?];
        while self.eat(",") {
            terms.push(self.term("a term")?);
        }
        self.expect(")", "`,` or `)`")?;
        Ok(terms)
    }

    fn term(&mut self, wanted: &'static str) -> Parsed<Term> {
        let mut sum = self.operand(wanted)?;
        loop {
            let sign = match self.peek(0).text {
                "+" => 1,
                "-" => -1,
                _ => return Ok(sum),
            };
            self.position += 1;
            sum.add_scaled(&self.operand("a term")?, sign);
        }
    }

    fn operand(&mut self, wanted: &'static str) -> Parsed<Term> {
        let token = self.peek(0);
        if self.eat("nil") {
            Ok(Term::nil())
        } else if self.eat("-") {
            Ok(-&self.nested(|this| this.operand("a term"))?)
        } else if self.eat("(") {
            let inner = self.nested(|this| this.term("a term"))?;
            self.expect(")", "`)`")?;
            Ok(inner)
        } else if token.kind == Kind::Number {
            self.position += 1;
            let value = token.text.parse::<i64>();
            let value = value.map_err(|_| InputErrorKind::Overflow.at(token.range.clone()))?;
            let next = self.peek(0);
            let is_coefficient = next.kind == Kind::Name && next.range.start == token.range.end;
            Ok(if is_coefficient { self.operand(wanted)?.scaled(value) } else { value.into() })
        } else {
            let name = self.name(wanted)?;
            self.variable(name).map(Term::from)
        }
    }

    fn variable(&mut self, name: &'a Token) -> Parsed<Var> {
        if let Some(&(_, var)) = self.bound.iter().rfind(|(text, _)| *text == name.text) {
            return Ok(var);
        }
        let Some(free) = &self.free else {
            return Err(InputErrorKind::FreeVariable(name.text.into()).at(name.range.clone()));
        };
        if let Some(&var) = free.get(name.text) {
            return Ok(var);
        }
        let var = self.declare(name)?;
        self.free.get_or_insert_default().insert(name.text, var);
        Ok(var)
    }

    fn binders(&mut self) -> Parsed<Vec<Var>> {
        let outer = self.bound.len();
        loop {
            let name = self.name("a variable")?;
            if self.bound[outer..].iter().any(|(text, _)| *text == name.text) {
                return Err(InputErrorKind::Duplicate(name.text.into()).at(name.range.clone()));
            }
            let var = self.declare(name)?;
            self.bound.push((name.text, var));
            if !self.eat(",") {
                return Ok(self.bound[outer..].iter().map(|&(_, var)| var).collect());
            }
        }
    }

    fn declare(&mut self, name: &Token) -> Parsed<Var> {
        if self.variables.len() == MAX_VARIABLES {
            return Err(InputErrorKind::TooManyVariables.at(name.range.clone()));
        }
        self.variables.push(name.text.into());
        Ok(Var::new(self.variables.len() - 1))
    }

    /// Whether what follows the parenthesised group ahead can only follow a term.
    fn group_is_term(&self) -> bool {
        let mut open = 0;
        let close = self.tokens[self.position..].iter().position(|token| {
            open += i64::from(token.text == "(") - i64::from(token.text == ")");
            open == 0
        });
        close.is_some_and(|close| AFTER_TERM.contains(&self.peek(close + 1).text))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(InputErrorKind::TooDeep.at(self.peek(0).range.clone()));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn without_overflow<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.peek(0).range.start;
        let result = without_overflow(|| parse(self));
        result.unwrap_or_else(|| Err(InputErrorKind::Overflow.at(self.since(start))))
    }

    /// From `start` to the end of the last token read.
    pub(super) fn since(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.position.saturating_sub(1)].range.end.max(start)
    }

    pub(super) fn peek(&self, ahead: usize) -> &'a Token<'a> {
        &self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0).text == text;
        self.position += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, text: &str, wanted: &'static str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    pub(super) fn name(&mut self, wanted: &'static str) -> Parsed<&'a Token<'a>> {
        let token = self.peek(0);
        if token.kind != Kind::Name {
            return Err(self.unexpected(wanted));
        }
        self.position += 1;
        Ok(token)
    }

    pub(super) fn finish(&self) -> Parsed<()> {
        let is_done = self.position + 1 == self.tokens.len();
        if is_done { Ok(()) } else { Err(self.unexpected("an operator or the end of the formula")) }
    }

    pub(super) fn unexpected(&self, wanted: &'static str) -> InputError {
        let token = self.peek(0);
        let kind = match token.kind {
            Kind::Stray(character) => InputErrorKind::Character(character),
            Kind::Name | Kind::Number | Kind::Symbol | Kind::End => {
                InputErrorKind::Expected(wanted)
            }
        };
        kind.at(token.range.clone())
    }
}
