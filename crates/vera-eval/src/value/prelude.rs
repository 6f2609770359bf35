//! The constructors of the prelude's types, for the built-ins that make or read their values.

use std::cmp::Ordering;

use vera_hir::Name;
use vera_types::prelude_tag;

use super::tag::Constructor;
use super::{Record, Tag, Value};

/// Each number comes from the checker's own table, so a wrong name fails the build.
macro_rules! tags {
    ($($constant:ident $name:literal,)*) => {
        $(pub(crate) const $constant: Tag =
            Tag(&Constructor { index: prelude_tag($name), name: Name::new_static($name) });)*
    };
}

tags! {
    SOME "Some", NONE "None",
    OK "Ok", ERR "Err",
    LESS "Less", EQUAL "Equal", GREATER "Greater",
    FUTURE "Future",
    URL_PARTS "UrlParts",
    J_NULL "JNull", J_BOOL "JBool", J_NUMBER "JNumber", J_STRING "JString",
    J_ARRAY "JArray", J_OBJECT "JObject",
    HTML_ELEMENT "HtmlElement", HTML_TEXT "HtmlText", HTML_COMMENT "HtmlComment",
    MD_TEXT "MdText", MD_CODE "MdCode", MD_EMPH "MdEmph", MD_STRONG "MdStrong",
    MD_LINK "MdLink", MD_IMAGE "MdImage",
    MD_PARAGRAPH "MdParagraph", MD_HEADING "MdHeading", MD_CODE_BLOCK "MdCodeBlock",
    MD_BLOCK_QUOTE "MdBlockQuote", MD_LIST "MdList", MD_THEMATIC_BREAK "MdThematicBreak",
    MD_TABLE "MdTable", MD_DOCUMENT "MdDocument",
}

pub(crate) fn option(value: Option<Value>) -> Value {
    match value {
        Some(value) => SOME.with([value]),
        None => NONE.with([]),
    }
}

pub(crate) fn result(value: Result<Value, impl ToString>) -> Value {
    match value {
        Ok(value) => OK.with([value]),
        Err(message) => ERR.with([Value::string(message.to_string())]),
    }
}

/// What a `Some` or an `Ok` holds. `record` is an `Option` or a `Result`.
pub(crate) fn success_value(record: &Record) -> Option<&Value> {
    const SUCCESS: u32 = prelude_tag("Some");
    const { assert!(SUCCESS == prelude_tag("Ok")) };
    if record.constructor() == SUCCESS { record.fields().first() } else { None }
}

/// What cannot be ordered is `Greater`, as `a < b` and `a == b` are both false.
pub(crate) fn ordering(order: Option<Ordering>) -> Value {
    match order {
        Some(Ordering::Less) => LESS.with([]),
        Some(Ordering::Equal) => EQUAL.with([]),
        Some(Ordering::Greater) | None => GREATER.with([]),
    }
}
