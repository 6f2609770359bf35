use vera_ide::RenameError;

use crate::Fixture;

fn rename(files: &[(&str, &str)], name: &str) -> Result<Vec<String>, RenameError> {
    let fixture = Fixture::of_files(files);
    let edits =
        fixture.snapshot().rename(&fixture.path, fixture.offset, name, &fixture.workspace());
    Ok(fixture.edited(&edits.unwrap()?))
}

fn refusal(text: &str, name: &str) -> RenameError {
    rename(&[("main.vera", text)], name).unwrap_err()
}

/// Checks that exactly the names marked with `§` change.
#[track_caller]
fn renames(files: &[(&str, &str)], old: &str, new: &str) {
    let texts: Vec<_> = files.iter().map(|(_, text)| text.replace('§', old)).collect();
    let named: Vec<_> =
        files.iter().zip(&texts).map(|((name, _), text)| (*name, text.as_str())).collect();
    let expected = files.iter().map(|(_, text)| text.replace('§', new).replace("$0", ""));
    assert_eq!(rename(&named, new), Ok(expected.collect()));
}

#[test]
fn a_function_is_renamed_in_imports_qualified_calls_and_hints() {
    let main = "import lib(§); -- g\r
public fn f(-> @Int) # {\r
  --@ hide §\r
  --@ reveal § fuel 2 -- g\r
  let @String = \"g \\(§())\"; $0§() + lib::§() + h()\r
} where { fn h(-> @Int) # { g() } where { fn g(-> @Int) # { 1 } } }";
    let files = [
        ("main.vera", main),
        ("lib.vera", "\u{feff}module lib; public fn §(-> @Int) # { 1 }"),
        ("own.vera", "import lib; public fn g(-> @Int) # { lib::§() }"),
    ];
    renames(&files, "g", "longer_name");
}

#[test]
fn types_constructors_effects_and_type_parameters_are_renamed() {
    let one = |text, old, new| renames(&[("main.vera", text)], old, new);
    one(
        "private data $0§ { Box(Int) } public fn f(@Option<§>, @§ -> @§) # { Box(1); @§.0 }",
        "Box",
        "Crate",
    );
    one(
        "private data Box { §(Int) } public fn f(@Box -> @Box) # { match @Box.0 { $0§(@Int) -> §(1) } }",
        "Box",
        "B",
    );
    one("type § = Int; public fn f(@§ -> @Int) # { @$0§.0 }", "N", "Number");
    one("public forall<$0§ where Eq<§>> fn f(@§ -> @§) # { @§.0 } type A<T> = T;", "T", "Item");
    one(
        "effect § { op o(-> Int); } public fn f(-> @Int) # { handle[$0§] { o() -> resume(1) } in { §.o() } }",
        "E",
        "F",
    );
    one(
        "effect E { op $0§(-> Int); } public fn f(-> @Int) # { handle[E] { §() -> resume(1) } in { E.§() + §() } }",
        "o",
        "p",
    );
}

#[test]
fn an_error_that_was_there_before_does_not_refuse() {
    renames(
        &[("main.vera", "public fn $0§(-> @Int) # { true } public fn f(-> @Bool) # { §() }")],
        "g",
        "other",
    );
}

#[test]
fn reserved_and_taken_names_are_refused() {
    let text = "public fn $0g(-> @Int) # { 1 } public fn f(-> @Int) # { g() }";
    for name in ["f", "abs", "match", "resume", "handle"] {
        assert!(matches!(refusal(text, name), RenameError::Rejected(_)), "{name}");
    }
    for name in ["Int", "Option", "VeraX", "B"] {
        let refused = refusal("private data $0A { X } private data B { Y }", name);
        assert!(matches!(refused, RenameError::Rejected(_)), "{name}");
    }
    for name in ["", "G", "a b", "é", "a()", "_a"] {
        assert_eq!(refusal(text, name), RenameError::Malformed { capital: false }, "{name}");
    }
}

#[test]
fn a_clash_in_an_importer_is_refused() {
    let files = [
        ("a.vera", "public fn $0g(-> @Int) # { 1 }"),
        ("b.vera", "public fn h(-> @Int) # { 1 }"),
        ("main.vera", "import a; import b;"),
    ];
    assert!(matches!(rename(&files, "h"), Err(RenameError::Rejected(_))));
    assert!(rename(&files[..2], "h").is_ok());
}

#[test]
fn a_name_that_would_hide_another_or_be_hidden_is_refused() {
    let helper = "where { fn h(-> @Int) # { 2 } }";
    let hidden =
        format!("public fn $0g(-> @Int) # {{ 1 }} public fn f(-> @Int) # {{ g() }} {helper}");
    assert!(matches!(refusal(&hidden, "h"), RenameError::Captured(at) if at.text() == "g"));
    let hiding = "public fn $0g(@Int -> @Int) # { 1 } public fn f(-> @Int) # { hash(1) }";
    assert!(matches!(refusal(hiding, "hash"), RenameError::Captured(at) if at.text() == "hash"));
    let files = [
        ("main.vera", "import lib; public fn $0g(-> @Int) # { 1 } public fn f(-> @Int) # { h() }"),
        ("lib.vera", "public fn h(-> @Int) # { 2 }"),
    ];
    assert!(matches!(rename(&files, "h"), Err(RenameError::Captured(_))));
}

#[test]
fn only_a_users_name_in_parsed_code_can_be_renamed() {
    assert_eq!(
        refusal("public fn f(-> @Int) # { $0abs(1) }", "g"),
        RenameError::Builtin("abs".into())
    );
    assert_eq!(refusal("public fn f(@Int -> @Int) # { @Int.$00 }", "g"), RenameError::NoName);
    assert_eq!(refusal("module $0m;", "g"), RenameError::Module);
    let skipped = "public fn $0g(-> @Int) # { 1 } public fn f(-> @Int) # { 1 + * g() }";
    assert!(matches!(refusal(skipped, "h"), RenameError::Unparsed(_)));
}
