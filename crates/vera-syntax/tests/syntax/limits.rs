//! These run on the test harness's 2 MiB stack, which must be enough.

use vera_syntax::{MAX_DEPTH, MAX_SOURCE_LEN, SyntaxErrorKind, SyntaxNode, parse};

use crate::{errors, function};

/// A function for each way of nesting, `n` times over.
fn nestings(n: usize) -> Vec<String> {
    let nest = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(n), close.repeat(n))
    };
    let helper = "fn h(-> @Int) requires(true) effects(pure) { 1 }";
    let bodies = [
        nest("(", "1", ")"),
        nest("[", "1", "]"),
        nest("{ ", "1", " }"),
        nest("f(", "1", ")"),
        nest("!", "true", ""),
        nest("", "1", " + 1"),
        nest("", "true", " ==> true"),
        nest("", "1", " |> f()"),
        nest("", "1", "[0]"),
        nest("(", "1", " + 1) * 2"),
        nest("if true then { 1 } else { ", "1", " }"),
        nest("match 1 { _ -> ", "1", " }"),
        nest("fn(-> @Int) effects(pure) { ", "1", " }"),
        format!("match 1 {{ {} -> 1 }}", nest("Some(", "_", ")")),
        format!("let @{} = 1; 1", nest("Option<", "Int", ">")),
        format!("let @{} = 1; 1", nest("{ @", "Int", " | true }")),
        format!("\"a\\({})b\\(1)c\"", nest("(", "1", ")")),
    ];
    let helpers = nest(&format!("{helper} where {{ "), helper, " }");
    bodies.iter().map(|body| function(body)).chain([format!("private {helpers}\n")]).collect()
}

fn height(node: &SyntaxNode) -> usize {
    node.children().map(|child| 1 + height(&child)).max().unwrap_or(0)
}

#[test]
fn a_hundred_levels_pass() {
    for text in nestings(100) {
        assert_eq!(errors(&text), [""; 0], "{text}");
    }
}

#[test]
fn deeper_nesting_gives_one_error_and_a_bounded_tree() {
    for text in nestings(5000) {
        let text = text + "type Next = Int;";
        let parse = parse(&text);
        let kinds: Vec<_> = parse.errors().iter().map(|error| &error.kind).collect();
        assert_eq!(kinds, [&SyntaxErrorKind::TooDeep], "{}", &text[..100]);
        assert_eq!(parse.syntax().to_string(), text);
        assert!(height(&parse.syntax()) <= MAX_DEPTH + 2);
        assert_eq!(
            parse.tree().items().map(|it| it.has_error()).collect::<Vec<_>>(),
            [true, false]
        );
    }
}

#[test]
fn the_limit_is_exact() {
    // The function, its block and the innermost literal are three levels.
    let chain = |n| function(&format!("1{}", " + 1".repeat(n)));
    let parens = |n| function(&format!("{}1{}", "(".repeat(n), ")".repeat(n)));
    for make in [chain, parens] {
        assert_eq!(height(&parse(&make(MAX_DEPTH - 3)).syntax()), MAX_DEPTH);
        assert_eq!(errors(&make(MAX_DEPTH - 3)).len(), 0);
        assert_eq!(errors(&make(MAX_DEPTH - 2)).len(), 1);
    }
}

#[test]
fn long_lists_are_flat() {
    let [lets, arms, elements] = ["let @Int = 1; ", "0 -> 1, ", "1, "].map(|it| it.repeat(5000));
    let parse = parse(&function(&format!("{lets} match [{elements} 1] {{ {arms} _ -> 1 }}")));
    assert_eq!(parse.errors(), []);
    assert!(height(&parse.syntax()) < 10);
}

#[test]
fn an_oversized_file_is_refused() {
    let parse = parse(&" ".repeat(MAX_SOURCE_LEN + 1));
    assert_eq!(parse.errors()[0].kind, SyntaxErrorKind::TooLarge);
}
