//! Seeded programs keep their meaning and their comments, and format to a fixed point.

use fastrand::Rng;
use vera_syntax::ast::{AstNode, Expr, InterpolatedString, Literal, StringPart};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, parse};

use crate::{COMMENTS, CONSTRUCTS, ODD_PLACES, format, function};

#[test]
fn comments_gaps_and_parentheses_may_stand_anywhere() {
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let program = rng.choice([CONSTRUCTS, COMMENTS, ODD_PLACES]).unwrap();
        let mut scrambler =
            Scrambler { rarity: rng.u32(3..60), rng, text: String::new(), count: 0 };
        scrambler.node(&parse(program).syntax());
        holds(&scrambler.text, scrambler.count);
    }
}

#[test]
fn operators_keep_their_operands() {
    for seed in 0..600 {
        holds(&function(&expression(&mut Rng::with_seed(seed), 4)), 0);
    }
}

/// `text` has the marks `<0>` up to `<marks - 1>` in its comments.
fn holds(text: &str, marks: u32) {
    let formatted = format(text);
    let (before, after) = (parse(text).syntax(), parse(&formatted).syntax());
    assert_eq!(meaning(&before), meaning(&after), "{text}");
    assert_eq!(format(&formatted), formatted, "{text}");
    assert!(formatted.lines().all(|line| line == line.trim_end()), "{text}");
    for mark in 0..marks {
        assert_eq!(formatted.matches(&format!("<{mark}>")).count(), 1, "<{mark}> in {text}");
    }
    assert_eq!(comment_words(&before), comment_words(&after), "{text}");
}

/// The tree without trivia, parentheses, braces around a lone expression, or literals' spelling.
fn meaning(node: &SyntaxNode) -> String {
    if let Some(literal) = Literal::cast(node.clone()) {
        return format!("{:?}", literal.value());
    }
    if let Some(string) = InterpolatedString::cast(node.clone()) {
        let part = |part| match part {
            StringPart::Text(text) => format!("{text:?}"),
            StringPart::Interpolation(inner) => meaning(inner.syntax()),
        };
        return string.parts().map(part).collect();
    }
    if matches!(node.kind(), K::ParenExpr | K::Block) && node.children().count() == 1 {
        return meaning(&node.first_child().unwrap());
    }
    let parts = node.children_with_tokens().filter_map(|child| match child {
        SyntaxElement::Node(node) => Some(meaning(&node)),
        SyntaxElement::Token(token) => (!token.kind().is_trivia()).then(|| token.to_string()),
    });
    format!("{:?}[{}]", node.kind(), parts.collect::<Vec<_>>().join(" "))
}

fn comment_words(root: &SyntaxNode) -> Vec<String> {
    let comments = root.descendants_with_tokens().filter(|it| it.kind().is_comment());
    let text: String = comments.map(|comment| comment.to_string()).collect();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut words: Vec<_> = words.map(str::to_owned).collect();
    words.sort();
    words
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
