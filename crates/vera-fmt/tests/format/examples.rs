use vera_fmt::FormatError;
use vera_syntax::{MAX_DEPTH, SyntaxKind, parse};

use crate::{COMMENTS, CONSTRUCTS, ODD_PLACES, format, function};

#[track_caller]
fn body(written: &str, canonical: &str) {
    assert_eq!(format(&function(written)), function(canonical));
}

#[test]
fn every_construct() {
    insta::assert_snapshot!(format(CONSTRUCTS));
}

#[test]
fn comments() {
    insta::assert_snapshot!(format(COMMENTS));
}

#[test]
fn comments_in_odd_places() {
    insta::assert_snapshot!(format(ODD_PLACES));
}

#[test]
fn only_needed_parentheses_stay() {
    body("((1 + 2)) * (3)", "(1 + 2) * 3");
    body("(1 - 2) - (3 - 4)", "1 - 2 - (3 - 4)");
    body("(1 < 2) == (2 < 3)", "1 < 2 == 2 < 3");
    body("(true ==> true) ==> (true ==> true)", "(true ==> true) ==> true ==> true");
    body("!(!(- -7 > 0))", "!!(-(-7) > 0)");
}

#[test]
fn a_call_of_let_never_opens_a_statement() {
    body("((let(1)))", "(let(1))");
    body("(let(1)) + 2; { (let.a::b()) }; 3", "(let(1) + 2);\n  (let.a::b());\n  3");
    body("f({ (let(1)); (let(2)) }, (let(3)))", "f({ (let(1)); (let(2)) }, let(3))");
    body(
        "f(handle[E] { a() -> let(1) } in { 2 })",
        "f(handle[E] { a() -> { (let(1)) } } in { 2 })",
    );
}

#[test]
fn literals_have_one_spelling() {
    body("[1.50, 2.00, 123456789012345678.0]", "[1.5, 2.0, 123456789012345680.0]");
    body(r#""\u{41}\u{22}\u{a}\u{200b}\u{d800}\\u é""#, r#""A\"\n\u{200B}\u{D800}\\u é""#);
    body(r#""\u{5c}(\( 1+2 )""#, r#""\\(\(1 + 2)""#);
    let infinite = format!("1{}.0", "0".repeat(400));
    body(&infinite, &infinite);
}

#[test]
fn comments_that_the_reference_loses_are_kept() {
    body(r#""\(1 {- a -})""#, r#""\(1)"  {- a -}"#);
    body("f(1, -- a -} b\n 2) -- c", "f(1, 2)  -- a -} b -- c");
    assert_eq!(format("{- a -} {- b -}\ntype A = B;"), "{- a -}\n{- b -}\ntype A = B;\n");
}

#[test]
fn a_hint_stays_a_hint_of_its_function() {
    let hinted = |body| function(body).replacen('\n', "\n  --@ hide g\n", 1);
    assert_eq!(format(&function("1\n  --@ hide g")), hinted("1"));
    assert_eq!(format(&function("f(1, --@ hide g\n 2) -- c")), hinted("f(1, 2)  -- c"));
    for safe in ["--@ hide g\n  1", "1  --@ hide g"] {
        body(safe, safe);
    }
}

#[test]
fn a_comment_outside_a_function_does_not_become_its_hint() {
    let text = "fn f(-> @Int) requires(true) effects(pure)\n{ 1 } --@ author";
    assert_eq!(format(text), function("1") + "--@ author\n");
}

#[test]
fn a_hint_is_not_traded_for_its_like() {
    let first = "fn e(-> @Int) requires(true) effects(pure)\n{ 1 }";
    let second = "fn f(-> @Int) --@ hide g\n requires(true) effects(pure)\n{ 1 } --@ hide g";
    let formatted = format(&format!("{first} {second}"));
    let (first, second) = formatted.split_once("fn f").unwrap();
    assert!(!first.contains("--@"), "{formatted}");
    assert_eq!(second.matches("--@").count(), 2, "{formatted}");
    assert!(second.ends_with("}\n--@ hide g\n"), "{formatted}");
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for text in [COMMENTS, ODD_PLACES, &function("\"a\nb\"")] {
        for ending in ["\r\n", "\r"] {
            let saved = format!("\u{feff}{}", text.trim_end().replace('\n', ending));
            assert_eq!(format(&saved), format(text));
        }
    }
}

#[test]
fn an_empty_file_is_one_line_break() {
    assert_eq!(format(""), "\n");
    assert_eq!(format(" \n\n"), "\n");
}

#[test]
fn a_syntax_error_is_refused() {
    assert_eq!(vera_fmt::format(&parse("type A = ;")), Err(FormatError::Syntax));
}

#[test]
fn deep_and_long_programs_are_formatted() {
    let depth = MAX_DEPTH / 2 - 8;
    let deep = function(&format!("{}1{}", "match 1 { _ -> ".repeat(depth), " }".repeat(depth)));
    let thread = std::thread::Builder::new().stack_size(16 << 20).spawn(move || format(&deep));
    assert_eq!(thread.unwrap().join().unwrap().lines().count(), 2 * depth + 6);

    let long = function(&("f(); {- a -} ".repeat(20_000) + "1"));
    assert_eq!(format(&long), function(&("f();  {- a -}\n  ".repeat(20_000) + "1")));
}

#[test]
fn a_node_prints_on_one_line() {
    let root = parse(&function("if ((1+2)*3>0) then {\n@Map<A,B>.0 -- a\n} else {2}")).syntax();
    let first = |kind| root.descendants().find(|node| node.kind() == kind).unwrap();
    let line = vera_fmt::one_line(&first(SyntaxKind::IfExpr));
    assert_eq!(line, "if (1 + 2) * 3 > 0 then { @Map<A, B>.0 } else { 2 }");
    assert_eq!(vera_fmt::one_line(&first(SyntaxKind::ParenExpr)), "(1 + 2) * 3 > 0");
}
