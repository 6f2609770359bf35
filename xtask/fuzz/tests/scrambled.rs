//! The formatter's properties on programs with comments and parentheses in every place.

use fastrand::Rng;
use vera_fuzz::Target;
use vera_syntax::ast::{AstNode, Expr};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, parse};

const PROGRAMS: [&str; 3] = [
    include_str!("../../../crates/vera-fmt/tests/format/constructs.vera"),
    include_str!("../../../crates/vera-fmt/tests/format/comments.vera"),
    include_str!("../../../crates/vera-fmt/tests/format/odd_places.vera"),
];

#[test]
fn comments_gaps_and_parentheses_may_stand_anywhere() {
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let program = rng.choice(PROGRAMS).unwrap();
        let mut scrambler =
            Scrambler { rarity: rng.u32(3..60), rng, text: String::new(), count: 0 };
        scrambler.node(&parse(program).syntax());
        holds(&scrambler.text, scrambler.count);
    }
}

#[test]
fn operators_keep_their_operands() {
    for seed in 0..600 {
        let body = expression(&mut Rng::with_seed(seed), 4);
        holds(&format!("fn f(-> @Int) requires(true) effects(pure) {{ {body} }}"), 0);
    }
}

/// `text` has the marks `<0>` up to `<marks - 1>` in its comments.
fn holds(text: &str, marks: u32) {
    Target::Formatter.check(text);
    let formatted = vera_fmt::format(&parse(text)).unwrap();
    for mark in 0..marks {
        assert_eq!(formatted.matches(&format!("<{mark}>")).count(), 1, "<{mark}> in {text}");
    }
}

struct Scrambler {
    rng: Rng,
    rarity: u32,
    text: String,
    count: u32,
}

impl Scrambler {
    fn node(&mut self, node: &SyntaxNode) {
        if node.kind() == K::InterpolatedString {
            return self.text.push_str(&node.to_string());
        }
        // The grammar asks for some blocks and closures by name.
        let is_free = Expr::can_cast(node.kind())
            && !matches!(node.kind(), K::Block | K::ClosureExpr)
            && node.parent().is_some_and(|parent| parent.kind() != K::LiteralPattern);
        let wraps = is_free && self.rng.u32(..self.rarity) == 0;
        self.text.push_str(if wraps { "(" } else { "" });
        for child in node.children_with_tokens() {
            match child {
                SyntaxElement::Node(child) => self.node(&child),
                SyntaxElement::Token(token) => {
                    self.trivia();
                    self.text.push_str(token.text());
                    self.text.push_str(if token.kind() == K::LineComment { "\n" } else { "" });
                }
            }
        }
        self.text.push_str(if wraps { ")" } else { "" });
    }

    fn trivia(&mut self) {
        const FORMS: &[&str] = &[
            " -- #\n",
            " -- # -} {- {\n",
            "\n-- #\n",
            "\n\n-- #\n\n",
            " --@ #\n",
            "\n--@ #\n",
            " {- # -} ",
            "\n{- #\n\n  {- x -} -} ",
            " /* # */ ",
            "\n/* # --\n*/\n",
            "\n\n",
        ];
        if self.rng.u32(..self.rarity) == 0 {
            let form = self.rng.choice(FORMS).unwrap();
            self.text.push_str(&form.replace('#', &format!("<{}>", self.count)));
            self.count += u32::from(form.contains('#'));
        }
    }
}

/// Every operand is in parentheses.
fn expression(rng: &mut Rng, depth: u32) -> String {
    const OPERATORS: [&str; 11] = ["==>", "||", "&&", "==", "!=", "<", ">", "+", "-", "*", "%"];
    if depth == 0 {
        return rng.choice(["1", "@Int.0", "None", "2.50", "@A<B>.0"]).unwrap().to_owned();
    }
    let (left, right) = (expression(rng, depth - 1), expression(rng, depth - 1));
    match rng.u32(..14) {
        0 | 1 => format!("-({left})"),
        2 => format!("!({left})"),
        3 => format!("({left})[{right}]"),
        4 => format!("({left}) |> (f({right}))"),
        5 => format!("{{ {left} }}"),
        6 => format!("if ({left}) then {{ {right} }} else {{ 0 }}"),
        7 => format!("match ({left}) {{ _ -> ({right}) }}"),
        _ => format!("({left}) {} ({right})", rng.choice(OPERATORS).unwrap()),
    }
}
