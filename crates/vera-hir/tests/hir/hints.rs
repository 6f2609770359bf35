//! Which comments are proof hints, and which function each belongs to.

use vera_fixture::{Fixture, function};
use vera_hir::{Hint, HintError, MAX_FUEL, hints, written_hints};

/// What `comment` means in the body of a function `f`, if it is a hint.
fn meaning(comment: &str) -> Option<Result<Hint, HintError>> {
    let db = Fixture::new(&function("fn f(-> @Int)", &format!("{comment}\n 1")));
    let written = written_hints(&db, db.main()).into_iter().next()?;
    Some(written.meaning.map(|(_, hint)| hint))
}

#[test]
fn each_form_has_its_meaning() {
    assert_eq!(meaning("--@ hide f"), Some(Ok(Hint::Hide)));
    assert_eq!(meaning("--@ reveal f -- a note"), Some(Ok(Hint::Reveal { fuel: None })));
    let deepest = Hint::Reveal { fuel: Some(MAX_FUEL) };
    assert_eq!(meaning(&format!("--@ reveal f fuel {MAX_FUEL}")), Some(Ok(deepest)));
}

#[test]
fn a_wrong_hint_says_what_is_wrong() {
    assert_eq!(meaning("--@ show f"), Some(Err(HintError::Malformed)));
    assert_eq!(meaning("--@ hide g"), Some(Err(HintError::UnknownFunction("g".into()))));
    for fuel in [0, MAX_FUEL + 1] {
        assert_eq!(meaning(&format!("--@ reveal f fuel {fuel}")), Some(Err(HintError::BadFuel)));
    }
}

#[test]
fn only_a_line_comment_is_a_hint() {
    for text in ["-- @ hide f", "{- --@ hide f -}", "\"--@ hide f\";"] {
        assert_eq!(meaning(text), None, "{text}");
    }
}

#[test]
fn outside_a_function_only_a_well_formed_hint_is_an_error() {
    let db = Fixture::new(&format!("--@ author\n--@ hide f\n{}", function("fn f(-> @Int)", "1")));
    let meanings = written_hints(&db, db.main()).into_iter().map(|hint| hint.meaning);
    assert_eq!(Vec::from_iter(meanings), [Err(HintError::OutsideFunction)]);
}

#[test]
fn a_hint_belongs_to_the_innermost_function_and_names_what_a_call_would() {
    let helper = "where { fn g(-> @Int) requires(true) effects(pure) { --@ hide lib::g\n 1 } }";
    let outer = function("fn f(-> @Int)", "--@ hide g\n 1");
    let mut db = Fixture::new(&format!("import lib; {outer}{helper}"));
    db.set("lib", &function("fn g(-> @Int)", "1"));
    assert_eq!(hints(&db, db.function("f")), &[(db.function("f.g"), Hint::Hide)]);
    assert_eq!(hints(&db, db.function("f.g")), &[(db.function("lib::g"), Hint::Hide)]);
}
