use insta::assert_snapshot;

use crate::Fixture;

/// The hovered text, then the Markdown.
fn hover(text: &str, is_verified: bool) -> String {
    let fixture = Fixture::new(text);
    let snapshot = fixture.snapshot();
    let verification =
        is_verified.then(|| snapshot.verify(&fixture.path).unwrap().verification.unwrap());
    let known = verification.map(|it| it.obligations).unwrap_or_default();
    let hover = snapshot.hover(&fixture.path, fixture.offset, &known).unwrap();
    hover.map_or_else(String::new, |it| {
        format!("«{}»\n{}", &fixture.text()[it.range.clone()], it.to_markdown())
    })
}

fn in_body(body: &str) -> String {
    hover(&format!("type N = Nat; public fn f(@N /* size */, @Int -> @Bool) # {{ {body} }}"), false)
}

#[test]
fn the_smallest_expression_shows_its_type() {
    assert_eq!(in_body("@Int.0 $0< 1"), "«@Int.0 < 1»\n```vera\nBool\n```");
    assert_eq!(in_body("@$0N.0 < 1"), "«@N.0»\n```vera\nNat\n```\n\nsize: param 1");
    assert_eq!(in_body("[1$0]"), "«[1]»\n```vera\nArray<Int>\n```");
    assert_eq!(in_body("let @Int = 1 + * 2; missing($0true)"), "«true»\n```vera\nBool\n```");
    assert_eq!(in_body("true -- a $0comment\n"), "");
    assert_eq!(in_body("$0missing(); true"), "");
}

#[test]
fn built_ins_show_their_declarations() {
    assert_snapshot!(
        [
            "$0array_length([1])",
            "$0Some(1)",
            "State.$0put(1)",
            "$0Exn.throw(1)",
            "let @$0Ordering = Less; true"
        ]
        .map(in_body)
        .join("\n\n")
    );
}

const HALF: &str = "\
-- Not this.

-- Halves a number,
-- rounding towards zero.
public fn half(@Int -> @Int)
  requires(@Int.0 >= 0)
  ensures(@Int.result < @Int.0)
  effects(pure)
{ @Int.0 / 2 }
where {
  fn helper(@Int -> @Int)
    requires(@Int.0 > 0)
    ensures(true)
    effects(pure)
  { 9 / @Int.0 }
}
public fn f(-> @Int) # { half(4) }
";

#[test]
fn a_function_shows_its_contract_and_proof_state() {
    let at = |mark: &str| hover(&HALF.replacen(mark, &format!("$0{mark}"), 1), true);
    assert_snapshot!(["half(4)", "helper", "ensures", "/ @Int.0"].map(at).join("\n\n"));
}

#[test]
fn hover_asks_nothing_of_the_solver() {
    let mut options = vera_ide::Options::default();
    options.count_executions = true;
    let (mut host, mut change) = (vera_ide::Host::new(options), vera_ide::Change::new());
    let text = Fixture::new(HALF).text().to_owned();
    change.set_text("main.vera", text.as_str());
    host.apply(change);
    let hover =
        host.snapshot().hover("main.vera", text.find("half(4)").unwrap(), &[]).unwrap().unwrap();
    assert!(hover.declaration.is_some() && hover.function_obligations.is_empty());
    assert_eq!(host.take_executions().of("solve"), 0);
    host.snapshot().verify("main.vera").unwrap();
    assert_ne!(host.take_executions().of("solve"), 0);
}

#[test]
fn a_users_text_cannot_act_as_markdown() {
    let text = "-- ## <b>*a*</b> [b](http://c.d) `e` &amp;\r\n-- 1. f\r\npublic fn $0f(-> @Int)\r
requires(\"```\" == \"\") ensures(true) effects(pure) { 1 }";
    assert_snapshot!(hover(text, false));
}

#[test]
fn escape_codes_and_marks_of_direction_are_spelled_out() {
    let text = "-- a\x1b[2J\npublic fn $0f(@Int /* b\u{202e} */ -> @Int)
        requires(\"c\u{2066}\" == \"\") ensures(true) effects(pure) { 1 }";
    let shown = hover(text, false);
    assert!(
        [r"a\u{1b}", r"b\u{202e}", r"c\u{2066}"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
    assert!(!shown.contains(['\x1b', '\u{202e}', '\u{2066}']), "{shown}");
}
