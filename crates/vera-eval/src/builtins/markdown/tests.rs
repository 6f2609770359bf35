use super::{code, parse, render};
use crate::meter::Meter;
use crate::value::prelude::{MD_DOCUMENT, MD_LIST};
use crate::{Limits, OpError, Resource, Value};

fn rendered(block: &Value) -> String {
    let text = render(block, &Meter::unlimited()).unwrap();
    String::from_utf8(text.as_bytes().unwrap().to_vec()).unwrap()
}

#[test]
fn no_kind_of_html_hides_a_fenced_block() {
    for line in ["<answer>", "</think>", "<div>", "<pre>", "<!-- a", "<?x", "<![CDATA[", "a <b c='"]
    {
        let document = parse(&format!("{line}\n```py\n<x> &lt; 5 %, %\n```\n'>"));
        let blocks = code(&document, &Value::string("py"), &Meter::unlimited());
        assert_eq!(blocks, Ok(vec![Value::string("<x> &lt; 5 %, %")]), "{line}");
    }
}

#[test]
fn tags_are_text_and_the_markup_between_them_counts() {
    let inlines = r#"[MdText("<b>"), MdEmph([MdText("a")]), MdText("</b> <http://c>")]"#;
    let expected = format!("MdDocument([MdParagraph({inlines})])");
    assert_eq!(parse("<b>*a*</b> <http://c>").to_string(), expected);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let text = "# a\n`b\nc`\n\n```py\nx\ny\n```\n";
    assert_eq!(parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), parse(text));
}

#[test]
fn canonical_text_is_rendered_as_it_was_written() {
    let texts = [
        "- a\n\n  b",
        "- a\n\n  ---",
        "-\n  ---",
        "- a\n  - b\n  ```\n  c\n  ```\n  d",
        "- a\n\n  - \n- ",
        "1. > a\n\n   > b\n\n   c",
        "- a\n\n  | b |\n  | --- |\n\n  c",
        "- a\n\n* b\n\n1. c\n\n1) d",
        "# a # #",
        "```\nx = \"```\"\n```",
        "````\n```\n````",
        "~~~a`\nb\n~~~",
        "`  a  ` `` ` `` ` `",
        "[a](<b c>) [a](b(c)) [a](b\\)) [a](b?c=%20&amp;d) ![*a* `b`](c)",
        "***a***",
        "**_b_** *c*_d_",
        "**_a_****b**",
        "_a*b_",
        "| a\\|b | `c\\|d` |\n| --- | --- |",
        "\\*a\\* \\<b> 100% &copy;",
    ];
    for text in texts {
        assert_eq!(rendered(&parse(text)), text);
    }
}

#[test]
fn generated_documents_parse_back_to_the_same_tree() {
    const LINES: &[&str] = &[
        "",
        "",
        "a",
        "<b>",
        "**c** _d_",
        "`  e  `",
        "[f](<g h>)",
        "***",
        "# i",
        "```",
        "    j",
        "| k |\n|-|",
    ];
    const PREFIXES: &[&str] = &["- ", "* ", "1. ", "2) ", "> ", "  ", "   "];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let mut text = String::new();
        for _ in 0..random.usize(1..7) {
            for _ in 0..random.usize(..3) {
                text += PREFIXES[random.usize(..PREFIXES.len())];
            }
            text.extend([LINES[random.usize(..LINES.len())], "\n"]);
        }
        let document = parse(&text);
        assert_eq!(parse(&rendered(&document)), document, "{text:?}");
    }
}

#[test]
fn an_empty_list_leaves_no_gap() {
    let empty = MD_LIST.with([Value::Bool(false), Value::array([])]);
    assert_eq!(
        rendered(&MD_DOCUMENT.with([Value::array([parse("a"), empty, parse("b")])])),
        "a\n\nb"
    );
}

#[test]
fn rendering_stops_at_its_limit_on_depth() {
    // The document, the paragraph and its text are a level each.
    let deepest = "> ".repeat(Limits::MAX_MARKDOWN_DEPTH - 3) + "a";
    assert_eq!(rendered(&parse(&deepest)), deepest);
    let answer = render(&parse(&format!("> {deepest}")), &Meter::unlimited());
    assert_eq!(answer, Err(OpError::Exhausted(Resource::MarkdownDepth)));
}
