//! Codes and places are those that Vera 0.2.5 gives, unless a case says otherwise.

use vera_syntax::parse;

use crate::{errors, function};

const IN_FILES: &[(&str, &str)] = &[
    ("fn f(->@Int) {1}", "E001 1:14"),
    ("fn f(->@Int) requires(true) {1}", "E001 1:29"),
    ("fn f(->@Int) requires(true) 1", "E002 1:29"),
    ("type A = fn(Int -> Int);", "E002 1:24"),
    ("fn f(->@Int) effects(pure) {1}", "E005 1:14"),
    ("fn f(->@Int) requires(true) effects(pure) {1", "E005 1:44"),
    ("fn f(->@Int) requires(true) effects(pure) {\"\\(1)\"", "E005 1:44"),
    ("fn f(Int->@Int) requires(true) effects(pure) {1}", "E005 1:6"),
    ("data A { B, }", "E005 1:13"),
    ("public type A = Int;", "E005 1:8"),
    ("type A = Int; import a;", "E005 1:15"),
    ("import a; module b;", "E005 1:11"),
    ("ensures", "E005 1:1"),
    ("fn f(->@Int) requires(true) effects(pure) ensures(true) {1}", "E032 1:43"),
    ("fn f(->@Int) requires(true ensures(true) effects(pure) {1}", "E032 1:28"),
];

const IN_BODIES: &[(&str, &str)] = &[
    ("fn(@Int -> @Int) { 1 }", "E002 2:18"),
    ("@Int + 1", "E005 2:6"),
    ("@{ @Int | true }.0", "E005 2:2"),
    ("@Int.0.5", "E005 2:7"),
    ("007", "E005 2:2"),
    ("1 < 2 < 3", "E005 2:7"),
    ("1 -> 2", "E005 2:4"),
    ("1; 2;", "E005 3:1"),
    ("let @Int == 1; 2", "E005 2:11"),
    ("match 1 { -1 -> 1 }", "E005 2:11"),
    ("match 1 { _ -> 1, }", "E005 2:19"),
    ("1 |> abs", "E005 3:1"),
    ("1 & 2", "E006 2:3"),
    ("\u{200b}1", "E006 2:1"),
    ("\"abc {- a", "E006 2:1"),
    ("a.b(1)", "E008 2:4"),
    (r#" "a\q""#, "E009 2:2"),
    (r#""\u{110000}""#, "E009 2:1"),
    (r#""\u{0000041}""#, "E009 2:1"),
    (r#""\(1""#, "E009 2:1"),
    (r#""\( )""#, "E009 2:1"),
    (r#""\(1 +)""#, "E009 2:1"),
    (r#""\(1; 2)""#, "E009 2:1"),
    (r#""\(1 -- c)""#, "E009 2:1"),
    (r#""\(1 {- c)""#, "E009 2:1"),
    // The reference lets this pass `check`, and then cannot run or format it.
    (r#"match "" { "\(1)" -> 1 }"#, "E009 2:12"),
    ("1 {- {- -}", "E020 2:3"),
    ("1 /*/ 2", "E021 2:3"),
    ("/* a /* b */ 1", "E023 2:6"),
    ("old(@Int.0)", "E030 2:1"),
    ("new(1)", "E031 2:1"),
    ("1 |> None", "E040 2:6"),
    ("1 |> f() + 1", "E040 2:6"),
    ("1 |> ((1 |> f()))", "E040 2:8"),
    (r#""a\(1 |> 2)""#, "E040 2:10"),
];

fn cases() -> impl Iterator<Item = (String, &'static str, &'static str)> {
    let files = IN_FILES.iter().map(|&(text, error)| (text.to_owned(), text, error));
    files.chain(IN_BODIES.iter().map(|&(body, error)| (function(body), body, error)))
}

#[test]
fn each_mistake_gives_one_error() {
    for (text, _, expected) in cases() {
        assert_eq!(errors(&text), [expected], "{text}");
    }
}

#[test]
fn descriptions() {
    let described =
        cases().map(|(text, shown, _)| format!("{shown}\n    {}\n", parse(&text).errors()[0]));
    insta::assert_snapshot!(described.collect::<String>().replace('\u{200b}', "<ZWSP>"));
}

#[test]
fn comments_come_before_grammar_and_grammar_before_escapes() {
    assert_eq!(errors(&function(r#""\q"; ) /* /* */"#)), ["E023 2:12", "E005 2:7", "E009 2:1"]);
}

#[test]
fn descriptions_quote_neither_control_characters_nor_long_names() {
    for body in
        ["\u{1b}[2J", "\u{202e}", "\"\\\u{1b}\"", "1 \"\u{1b}\"", &format!("1 {}", "x".repeat(999))]
    {
        let description = parse(&function(body)).errors()[0].to_string();
        assert!(description.len() < 100, "{description}");
        assert!(description.chars().all(|c| (' '..='~').contains(&c)), "{description:?}");
    }
}
