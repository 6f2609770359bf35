//! Prints one goal as a standalone SMT-LIB script, of a size linear in its terms.
//!
//! Every symbol is a letter and numbers, and every byte of a string is escaped, so no user's text
//! can be read as a command.

use std::fmt::Write;

use vera_z3::Z3_OPTIONS;

use crate::attempts;
use crate::slice::Slice;
use crate::sorts::{self, MalformedProblem, TermSorts, Variable};
use crate::{Budget, Effort, Node, Op, Problem, Sort, SortDecl, SortRef, Term};

/// A longer term gets a name, which also bounds the nesting.
const MAX_INLINE_BYTES: usize = 72;

/// The goal with that index, declaring only what it uses, with symbols numbered by first use.
///
/// `unsat` proves the claim. If the goal has an opposite, a second `check-sat` asks about that. A
/// malformed problem gives a comment that says what is wrong, and asks nothing.
pub fn goal_script(problem: &Problem, goal: usize) -> String {
    try_script(problem, goal).unwrap_or_else(|error| format!("; {error}\n"))
}

/// The same, under the resource limit that the goal has here, so that it always ends.
pub fn limited_goal_script(problem: &Problem, goal: usize, budget: Budget) -> String {
    let limit = budget.limit(problem.goals.get(goal).map_or(Effort::Full, |goal| goal.effort));
    format!("(set-option :rlimit {limit})\n{}", goal_script(problem, goal))
}

fn try_script(whole: &Problem, goal: usize) -> Result<String, MalformedProblem> {
    sorts::check(whole)?;
    let goal = whole.goals.get(goal).ok_or(MalformedProblem::UnknownGoal(goal))?;
    let problem = &attempts::fullest_form(Slice::new(whole, goal).problem);
    let mut printer =
        Printer { problem, sorted: sorts::check(problem)?, texts: Vec::new(), out: String::new() };
    for (name, value) in Z3_OPTIONS {
        printer.line(format_args!("(set-option :{name} {value})"));
    }
    printer.declarations();
    printer.definitions();
    printer.questions();
    Ok(printer.out)
}

struct Printer<'a> {
    problem: &'a Problem,
    sorted: TermSorts,
    /// How each term is written where it is used.
    texts: Vec<String>,
    out: String,
}

impl Printer<'_> {
    fn declarations(&mut self) {
        let (mut names, mut bodies) = (Vec::new(), Vec::new());
        for (index, declaration) in self.problem.sorts.iter().enumerate() {
            match declaration {
                SortDecl::Opaque => self.line(format_args!("(declare-sort S{index} 0)")),
                SortDecl::Data(constructors) => {
                    names.push(format!("(S{index} 0)"));
                    bodies.push(data_body(SortRef(index as u32), constructors));
                }
            }
        }
        if !names.is_empty() {
            self.line(format_args!("(declare-datatypes {} {})", list(names), list(bodies)));
        }
        for (index, function) in self.problem.functions.iter().enumerate() {
            let params = list(function.params.iter().copied().map(sort_name));
            let result = sort_name(function.result);
            self.line(format_args!("(declare-fun f{index} {params} {result})"));
        }
    }

    fn definitions(&mut self) {
        let problem = self.problem;
        let mut uses = vec![0_usize; problem.nodes.len()];
        let below = problem.nodes.iter().flat_map(Node::children);
        below.chain(problem.facts.iter().copied()).for_each(|term| uses[term.index()] += 1);

        let mut defined = 0;
        for (term, node) in (0..).map(Term).zip(&problem.nodes) {
            let mut text = self.node(node);
            let shared = uses[term.index()] > 1 && node.children().next().is_some();
            if shared || text.len() > MAX_INLINE_BYTES {
                // Under a quantifier, a named term is a function of the variables in it.
                let free = self.sorted.free(term);
                let (params, sort) = (binders(free), sort_name(self.sorted.sort(term)));
                let arguments = free.iter().map(|(id, _)| format!("x{id}"));
                let call = application(format!("t{defined}"), arguments);
                self.line(format_args!("(define-fun t{defined} {params} {sort} {text})"));
                text = call;
                defined += 1;
            }
            self.texts.push(text);
        }
    }

    fn questions(&mut self) {
        let problem = self.problem;
        for &fact in &problem.facts {
            self.line(format_args!("(assert {})", self.text(fact)));
        }
        // Z3's default would rewrite the goal first, and triggers would miss their terms.
        let quantified = problem.is_quantified();
        let check = if quantified { "(check-sat-using smt)" } else { "(check-sat)" };
        for goal in &problem.goals {
            if goal.opposite().is_some() {
                self.line(format_args!("(push)"));
            }
            self.line(format_args!("(assert (not {}))\n{check}", self.text(goal.claim)));
            if !goal.observe.is_empty() {
                // A comment, since the command is an error after `unsat`.
                self.line(format_args!("; (get-value {})", self.terms(&goal.observe)));
            }
            if let Some(opposite) = goal.opposite() {
                let opposite = self.text(opposite);
                self.line(format_args!("(pop)\n(assert (not {opposite}))\n{check}"));
            }
        }
    }

    fn node(&self, node: &Node) -> String {
        match node {
            Node::Bool(value) => value.to_string(),
            Node::Int(value) if *value < 0 => format!("(- {})", value.unsigned_abs()),
            Node::Int(value) => value.to_string(),
            Node::Float(bits) => {
                let (exponent, fraction) = ((bits >> 52) & 0x7ff, bits & ((1 << 52) - 1));
                format!("(fp #b{} #b{exponent:011b} #x{fraction:013x})", bits >> 63)
            }
            Node::String(bytes) => {
                let escaped: String = bytes.iter().map(|it| format!("\\u{{{it:x}}}")).collect();
                format!("\"{escaped}\"")
            }
            Node::Variable { id, .. } => format!("x{id}"),
            Node::Apply(op, operands) => apply(*op, operands.iter().map(|&it| self.text(it))),
            Node::Forall { variables, triggers, body } => {
                let bound: Vec<_> =
                    variables.iter().flat_map(|&it| self.sorted.free(it)).copied().collect();
                let mut body = self.text(*body);
                if !triggers.is_empty() {
                    let patterns = triggers.iter().map(|it| format!(":pattern {}", self.terms(it)));
                    body = application(format!("! {body}"), patterns);
                }
                format!("(forall {} {body})", binders(&bound))
            }
        }
    }

    fn text(&self, term: Term) -> String {
        self.texts[term.index()].clone()
    }

    fn terms(&self, terms: &[Term]) -> String {
        list(terms.iter().map(|&term| self.text(term)))
    }

    fn line(&mut self, line: std::fmt::Arguments) {
        let _ = writeln!(self.out, "{line}");
    }
}

fn apply(op: Op, operands: impl Iterator<Item = String>) -> String {
    let mut operands: Vec<String> = operands.collect();
    let head = match op {
        Op::Function(function) => &format!("f{}", function.0),
        Op::Construct { sort, constructor } => &constructor_name(sort, constructor),
        Op::Is { sort, constructor } => &format!("(_ is {})", constructor_name(sort, constructor)),
        Op::Field { sort, constructor, field } => {
            &format!("{}_{field}", constructor_name(sort, constructor))
        }
        Op::And if operands.is_empty() => "true",
        Op::Or if operands.is_empty() => "false",
        Op::And | Op::Or | Op::Add | Op::Multiply | Op::StringConcat if operands.len() == 1 => {
            return operands.concat();
        }
        Op::Optional { .. } => return operands.concat(),
        Op::Not => "not",
        Op::And => "and",
        Op::Or => "or",
        Op::Implies => "=>",
        Op::Ite => "ite",
        Op::Equal => "=",
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply => "*",
        Op::Divide => "div",
        Op::Modulo => "mod",
        Op::Less => "<",
        Op::LessOrEqual => "<=",
        Op::FloatAdd => "fp.add RNE",
        Op::FloatSubtract => "fp.sub RNE",
        Op::FloatMultiply => "fp.mul RNE",
        Op::FloatDivide => "fp.div RNE",
        Op::FloatSqrt => "fp.sqrt RNE",
        Op::FloatNegate => "fp.neg",
        Op::FloatTruncate => "fp.roundToIntegral RTZ",
        Op::FloatEqual => "fp.eq",
        Op::FloatLess => "fp.lt",
        Op::FloatLessOrEqual => "fp.leq",
        Op::FloatIsNan => "fp.isNaN",
        Op::FloatIsInfinite => "fp.isInfinite",
        Op::FloatIsNegative => "fp.isNegative",
        Op::StringLength => "str.len",
        Op::StringConcat => "str.++",
        Op::StringSubstring => "str.substr",
        Op::StringCodeAt => return format!("(str.to_code (str.at {}))", operands.join(" ")),
        Op::StringContains => "str.contains",
        Op::StringStartsWith => {
            operands.reverse();
            "str.prefixof"
        }
        Op::StringEndsWith => {
            operands.reverse();
            "str.suffixof"
        }
        Op::StringLess => "str.<",
        Op::StringLessOrEqual => "str.<=",
    };
    application(head.to_owned(), operands)
}

fn data_body(sort: SortRef, constructors: &[Vec<Sort>]) -> String {
    list((0..).zip(constructors).map(|(index, fields)| {
        let name = constructor_name(sort, index);
        let field = |(index, &sort)| format!("({name}_{index} {})", sort_name(sort));
        list([name.clone()].into_iter().chain(fields.iter().enumerate().map(field)))
    }))
}

fn constructor_name(sort: SortRef, constructor: u32) -> String {
    format!("c{}_{constructor}", sort.0)
}

fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::Bool => "Bool".to_owned(),
        Sort::Int => "Int".to_owned(),
        Sort::Float => "Float64".to_owned(),
        Sort::String => "String".to_owned(),
        Sort::Declared(sort) => format!("S{}", sort.0),
    }
}

fn binders(variables: &[Variable]) -> String {
    list(variables.iter().map(|&(id, sort)| format!("(x{id} {})", sort_name(sort))))
}

fn application(head: String, operands: impl IntoIterator<Item = String>) -> String {
    let mut operands = operands.into_iter().peekable();
    if operands.peek().is_none() { head } else { list([head].into_iter().chain(operands)) }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("({})", items.into_iter().collect::<Vec<_>>().join(" "))
}
