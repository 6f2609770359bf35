//! Lists the mutations of one Rust file. Each replaces one expression, and some will not compile.

use std::collections::BTreeSet;
use std::ops::Range;

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, Pat, Token, UnOp};

/// Pairs of names, each of which is replaced by the other.
const OPPOSITES: &[[&str; 2]] = &[
    ["TRUE", "FALSE"],
    ["SOME", "NONE"],
    ["Mode::Guard", "Mode::Assume"],
    ["Extent::All", "Extent::UntilFalse"],
    ["Quantifier::Forall", "Quantifier::Exists"],
    ["Op::Less", "Op::LessOrEqual"],
    ["Op::Add", "Op::Subtract"],
    ["Op::Divide", "Op::Modulo"],
    ["Op::FloatLess", "Op::FloatLessOrEqual"],
    ["Op::FloatAdd", "Op::FloatSubtract"],
    ["Op::FloatMultiply", "Op::FloatDivide"],
    ["Op::FloatIsNan", "Op::FloatIsInfinite"],
    ["Op::FloatEqual", "Op::Equal"],
    ["Op::StringLess", "Op::StringLessOrEqual"],
    ["Op::StringStartsWith", "Op::StringEndsWith"],
];

/// A method, its number of arguments, and what replaces a call of it. `$0` is the receiver.
const CALLS: &[(&str, usize, &[&str])] = &[
    ("less", 2, &["$0.at_most($1, $2)"]),
    ("at_most", 2, &["$0.less($1, $2)"]),
    ("non_negative", 1, &["TRUE"]),
    ("between", 3, &["TRUE"]),
    ("in_bounds", 2, &["$0.non_negative($1)", "$0.less($1, $2)"]),
    ("same", 2, &["TRUE", "FALSE"]),
    ("not", 1, &["$1"]),
    ("and", 2, &["$1", "$2"]),
    ("or", 2, &["$1", "$2"]),
    ("implies", 2, &["$2"]),
    ("all", 1, &["$0.any($1)"]),
    ("any", 1, &["$0.all($1)"]),
    ("ite", 3, &["$2", "$3"]),
    ("choose", 4, &["$3", "$4"]),
    ("add", 2, &["$0.subtract($1, $2)"]),
    ("subtract", 2, &["$0.add($1, $2)"]),
    ("least", 2, &["$1"]),
    ("greatest", 2, &["$1"]),
    ("fresh_condition", 0, &["TRUE", "FALSE"]),
    // A fact or some code escapes its path.
    ("assume", 2, &["$0.record($1, $2)"]),
    ("under_condition", 2, &["$0.under_condition(TRUE, $2)"]),
    ("in_optional_branch", 1, &["$0.under_condition(TRUE, $1)"]),
    ("in_isolation", 1, &["$0.in_optional_branch($1)"]),
    // A value gains a type unchecked.
    ("narrow", 3, &["$0.retype($1, $2)"]),
    ("eval_into", 3, &["{ let value = $0.eval($1, $2); $0.retype(value, $3) }"]),
    ("havoc", 1, &["$0.fresh_value($1, crate::obligation::Fidelity::Unmodelled)"]),
    // A check that has passed is not learned.
    ("assert_then_assume", 1, &["$0.raise($1)"]),
];

#[derive(Clone, Debug)]
pub(super) struct Mutation {
    pub(super) range: Range<usize>,
    pub(super) line: usize,
    pub(super) function: String,
    pub(super) replacement: String,
}

/// What is to be done to a file.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) mutations: Vec<Mutation>,
    /// The offset just inside the body of each function that takes the database.
    pub(super) database_bodies: Vec<usize>,
    /// Those of [`names`] that made a mutation.
    #[cfg(test)]
    pub(super) operators: BTreeSet<&'static str>,
}

/// The methods and constants of the verifier that the operators look for.
#[cfg(test)]
pub(super) fn names() -> BTreeSet<&'static str> {
    CALLS.iter().map(|rule| rule.0).chain(OPPOSITES.iter().flatten().copied()).collect()
}

/// The functions of `file` that return nothing, so that a call of one can be deleted anywhere.
pub(super) fn procedures(file: &syn::File) -> Vec<String> {
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_signature(&mut self, signature: &syn::Signature) {
            if matches!(signature.output, syn::ReturnType::Default) {
                self.0.push(signature.ident.to_string());
            }
        }
    }
    let mut names = Names(Vec::new());
    names.visit_file(file);
    names.0
}

pub(super) fn plan(text: &str, file: &syn::File, procedures: &BTreeSet<String>) -> Plan {
    let mut finder = Finder {
        text,
        procedures,
        function: String::new(),
        tests: Vec::new(),
        plan: Plan::default(),
    };
    finder.visit_file(file);
    finder.plan
}

struct Finder<'a> {
    text: &'a str,
    procedures: &'a BTreeSet<String>,
    function: String,
    /// The Boolean expressions that have been given their constants.
    tests: Vec<Range<usize>>,
    plan: Plan,
}

impl<'a> Finder<'a> {
    fn source(&self, node: &impl Spanned) -> &'a str {
        &self.text[node.span().byte_range()]
    }

    fn replace(&mut self, node: &impl Spanned, replacement: impl ToString) {
        let (span, function) = (node.span(), self.function.clone());
        let (range, line) = (span.byte_range(), span.start().line);
        let replacement = replacement.to_string();
        self.plan.mutations.push(Mutation { range, line, function, replacement });
    }

    /// Replaces a Boolean expression by each of `values`, or its operands where that is finer.
    fn force(&mut self, test: &Expr, values: &[bool]) {
        let range = test.span().byte_range();
        if self.tests.contains(&range) || matches!(test, Expr::Let(_)) {
            return;
        }
        self.tests.push(range);
        let operands = match test {
            Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => Some((it, true)),
            Expr::Binary(it) if matches!(it.op, BinOp::Or(_)) => Some((it, false)),
            Expr::Unary(negation) => {
                self.tests.push(negation.expr.span().byte_range());
                None
            }
            _ => None,
        };
        for &value in values {
            match operands {
                Some((it, neutral)) if neutral == value => {
                    self.force(&it.left, &[value]);
                    self.force(&it.right, &[value]);
                }
                _ if binds(test) => {}
                _ => self.replace(test, value),
            }
        }
    }

    fn comparison(&mut self, whole: &Expr, binary: &syn::ExprBinary) {
        let other = match binary.op {
            BinOp::Lt(_) => "<=",
            BinOp::Le(_) => "<",
            BinOp::Gt(_) => ">=",
            BinOp::Ge(_) => ">",
            BinOp::Eq(_) | BinOp::Ne(_) | BinOp::And(_) | BinOp::Or(_) => "",
            _ => return,
        };
        self.force(whole, &[true, false]);
        let (left, right) = (self.source(&binary.left), self.source(&binary.right));
        // A limit that moves by one is no fault.
        let is_limit = right.starts_with(|first: char| first.is_ascii_uppercase());
        if !other.is_empty() && !is_limit {
            self.replace(whole, format!("{left} {other} {right}"));
        }
    }

    fn call(&mut self, call: &syn::ExprMethodCall) {
        let parts: Vec<&Expr> = std::iter::once(&*call.receiver).chain(&call.args).collect();
        let rules = CALLS.iter().filter(|rule| call.method == rule.0 && call.args.len() == rule.1);
        #[cfg(test)]
        self.plan.operators.extend(rules.clone().map(|rule| rule.0));
        for template in rules.flat_map(|rule| rule.2) {
            let fill = |text: String, (position, part): (usize, &&Expr)| {
                text.replace(&format!("${position}"), self.source(part))
            };
            self.replace(call, parts.iter().enumerate().fold((*template).to_owned(), fill));
        }
    }

    fn is_procedure(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::MethodCall(call) if self.procedures.contains(&call.method.to_string()))
    }

    /// Leaves out each alternative of a `matches!` in turn.
    fn alternatives(&mut self, call: &syn::Macro) {
        let parts = call.parse_body_with(|input: ParseStream<'_>| {
            let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
            Ok((value, Pat::parse_multi(input)?))
        });
        let Ok((value, Pat::Or(all))) = parts else { return };
        for left_out in 0..all.cases.len() {
            let mut cases: Vec<&str> = all.cases.iter().map(|case| self.source(case)).collect();
            cases.remove(left_out);
            self.replace(call, format!("matches!({}, {})", self.source(&value), cases.join(" | ")));
        }
    }
}

/// Whether a condition holds a `let`, and so cannot be replaced whole.
fn binds(test: &Expr) -> bool {
    match test {
        Expr::Binary(binary) => binds(&binary.left) || binds(&binary.right),
        _ => matches!(test, Expr::Let(_)),
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item_const(&mut self, _: &syn::ItemConst) {}

    fn visit_type(&mut self, _: &syn::Type) {}

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.function = signature.ident.to_string();
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if function.sig.inputs.first().is_some_and(|first| self.source(first).starts_with("db:")) {
            self.plan.database_bodies.push(function.block.span().byte_range().start + 1);
        }
        visit::visit_item_fn(self, function);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        if let Some((_, guard)) = &arm.guard {
            self.force(guard, &[true, false]);
        }
        visit::visit_arm(self, arm);
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        if let syn::Stmt::Expr(expr, Some(_)) = statement
            && matches!(expr, Expr::MethodCall(_) | Expr::Assign(_) | Expr::Binary(_))
            && !self.is_procedure(expr)
        {
            // With its semicolon, so that both branches of the switch give a unit.
            self.replace(statement, "();");
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if self.is_procedure(expr) {
            self.replace(expr, "()");
        }
        match expr {
            Expr::If(branch) => self.force(&branch.cond, &[true, false]),
            Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => self.force(expr, &[true, false]),
            Expr::Binary(binary) => self.comparison(expr, binary),
            Expr::MethodCall(call) => self.call(call),
            Expr::Lit(literal) => match &literal.lit {
                Lit::Bool(truth) => self.replace(expr, !truth.value),
                Lit::Int(number) => self.replace(expr, format!("{number} + 1")),
                _ => {}
            },
            Expr::Path(_) => {
                let name = self.source(expr);
                for pair in OPPOSITES.iter().filter(|pair| pair.contains(&name)) {
                    #[cfg(test)]
                    self.plan.operators.extend(pair.iter().filter(|it| **it == name));
                    self.replace(expr, pair[usize::from(pair[0] == name)]);
                }
            }
            Expr::Macro(call) if call.mac.path.is_ident("matches") => {
                self.force(expr, &[true, false]);
                self.alternatives(&call.mac);
            }
            Expr::Macro(call) => {
                let parts = call.mac.parse_body_with(Punctuated::<_, Token![,]>::parse_terminated);
                parts.iter().flatten().for_each(|part| self.visit_expr(part));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
