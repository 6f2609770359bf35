use vera_syntax::ast::AstNode;
use vera_syntax::parse;

use crate::trees::outline;
use crate::{errors, function};

#[test]
fn a_broken_item_leaves_the_next_one_whole() {
    let head = "private fn g(-> @Int) requires(true) effects(pure)";
    let broken = [
        "private fn".to_owned(),
        "private fn g(@Int,".to_owned(),
        "public data D { A(".to_owned(),
        "effect E { op".to_owned(),
        "type T = {".to_owned(),
        format!("{head} {{ if true then {{ 1"),
        format!("{head} {{ let @Int = 1;"),
        format!("{head} {{ f(1, IO."),
        format!("{head} {{ \"open }}"),
        format!("{head} {{ 1 }} where {{ fn h("),
    ];
    for first in &broken {
        for next in [
            &function("1"),
            "type A = Int;",
            "effect E { op a(-> Int); }",
            "ability A { op a(-> Int); }",
            "public data D { A }",
        ] {
            let text = format!("{first}\n{next}");
            assert_eq!(errors(&text).len(), 1, "{text}");
            let items: Vec<_> = parse(&text).tree().items().collect();
            assert_eq!(
                items.iter().map(|it| it.has_error()).collect::<Vec<_>>(),
                [true, false],
                "{text}"
            );
            assert_eq!(items[1].syntax().to_string(), next.trim_end());
        }
    }
}

#[test]
fn separate_mistakes_in_one_function_are_all_found() {
    let text = "private fn f(@Int, Int -> @Int)
  requires(1 +)
  ensures(true)
  effects(pure)
{
  let @Int = (1;
  if true then { 1 1 } else { 2 };
  @Int.0
}";
    assert_eq!(errors(text), ["E005 1:20", "E005 2:15", "E005 6:16", "E005 7:20"]);
    insta::assert_snapshot!(outline(&parse(text).syntax()));
}

#[test]
fn text_between_items_spoils_neither() {
    let text = format!("{0}}} stray (words)\n{0}", function("1"));
    assert_eq!(errors(&text), ["E005 4:1"]);
    assert_eq!(parse(&text).tree().items().filter(|it| !it.has_error()).count(), 2);
}

#[test]
fn one_item_reports_only_its_first_errors() {
    let text = function(&";".repeat(1000)).repeat(2);
    assert_eq!(errors(&text).len(), 16);
}
