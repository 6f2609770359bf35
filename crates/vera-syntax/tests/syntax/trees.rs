use std::fmt::Write;

use vera_syntax::ast::{AstNode, Expr};
use vera_syntax::{SyntaxKind, SyntaxNode, parse};

use crate::{TOUR, errors, function};

/// A line for each node, with its own tokens but no white space.
pub(crate) fn outline(root: &SyntaxNode) -> String {
    let mut out = String::new();
    for node in root.descendants() {
        let indent = 2 * (node.ancestors().count() - 1);
        write!(out, "{:indent$}{:?}", "", node.kind()).unwrap();
        for token in node.children_with_tokens().filter_map(|it| it.into_token()) {
            if token.kind() != SyntaxKind::Whitespace {
                write!(out, " {}", token.text()).unwrap();
            }
        }
        out.push('\n');
    }
    out
}

#[test]
fn every_rule() {
    assert_eq!(errors(TOUR), [""; 0]);
    insta::assert_snapshot!(outline(&parse(TOUR).syntax()));
}

#[test]
fn operators_group_by_precedence() {
    fn grouped(node: &SyntaxNode) -> String {
        if node.children().all(|child| !Expr::can_cast(child.kind())) {
            return node.to_string();
        }
        let parts = node
            .children_with_tokens()
            .map(|it| it.as_node().map_or_else(|| it.to_string(), grouped));
        format!("({})", parts.collect::<String>())
    }
    for (text, expected) in [
        ("1 - 2 - 3", "((1 - 2) - 3)"),
        ("1 + 2 * 3 % 4", "(1 + ((2 * 3) % 4))"),
        ("1 ==> 2 ==> 3", "(1 ==> (2 ==> 3))"),
        ("1 || 2 && 3 ==> 4", "((1 || (2 && 3)) ==> 4)"),
        ("1 < 2 == 3 >= 4", "((1 < 2) == (3 >= 4))"),
        ("-1[2][3] * !4", "((-((1[2])[3])) * (!4))"),
        ("1 ==> 2 |> f() |> g()", "(((1 ==> 2) |> f()) |> g())"),
    ] {
        assert_eq!(grouped(crate::ast::tail(text).syntax()), expected);
    }
}

#[test]
fn tokens_are_read_in_context() {
    for body in [
        "let @Option<Array<Int>>= None; 1",
        "@Array<Int>.0>=1",
        "then(1) + 1 + let(2) + op::if(3) + IO.match()",
        "1 {--} + /**/ 2 --> 3",
        "\"\\(-1) \\(1 -- comment\n)\"",
        "00.5",
    ] {
        assert_eq!(errors(&function(body)), [""; 0], "{body}");
    }
    assert_eq!(errors("public fn if(-> @Int) ensures(true) effects(pure) { 1 }"), [""; 0]);
    assert_eq!(errors("type A<T>= T;"), [""; 0]);
}

#[test]
fn ways_of_saving_a_file_change_only_its_white_space() {
    let expected = outline(&parse(TOUR).syntax());
    for text in [
        format!("\u{feff}{TOUR}"),
        TOUR.replace('\n', "\r\n"),
        TOUR.replace('\n', "\r"),
        TOUR.replace("  ", "\t\u{c}\u{a0}"),
        TOUR.trim_end().to_owned(),
    ] {
        assert_eq!(errors(&text), [""; 0]);
        assert_eq!(outline(&parse(&text).syntax()), expected);
    }
}

#[test]
fn an_item_is_equal_wherever_it_moves() {
    let item = function("1");
    let last = |text: &str| parse(text).tree().items().last().unwrap().syntax().green().to_owned();
    assert_eq!(last(&item), last(&format!("{TOUR}\n-- Moved.\n  {item} -- Trailing.")));
    assert_ne!(last(&item), last(&function("2")));
}
