use vera_ide::CompletionKind;

use crate::Fixture;

/// The text that is replaced, and the labels of one kind or the other.
fn complete(fixture: &Fixture, slots: bool) -> (String, Vec<String>) {
    let found =
        fixture.snapshot().completions(&fixture.path, fixture.offset).unwrap().unwrap_or_default();
    let items = found.items.into_iter().filter(|it| (it.kind == CompletionKind::Slot) == slots);
    (fixture.text()[found.range].to_owned(), items.map(|it| it.label).collect())
}

#[track_caller]
fn slots(body: &str, replaced: &str, expected: &[&str]) {
    let text = format!("public fn f(@Int, @Bool, @Map<String, Int> -> @Int) # {{ {body}");
    let (found, labels) = complete(&Fixture::new(&text), true);
    assert_eq!(
        (found.as_str(), labels),
        (replaced, Vec::from_iter(expected.iter().map(|it| it.to_string())))
    );
}

fn names(text: &str) -> Vec<String> {
    let library = "public fn shared(-> @Int) # { 1 } private fn secret(-> @Int) # { 1 } public data Shape { Dot }";
    complete(&Fixture::of_files(&[("main.vera", text), ("lib.vera", library)]), false).1
}

#[track_caller]
fn offers(text: &str, present: &[&str], absent: &[&str]) {
    let names = names(text);
    let has = |name: &&str| names.iter().any(|label| label == name);
    assert!(present.iter().all(has) && !absent.iter().any(has), "{names:?}");
}

const MAP: &str = "@Map<String, Int>.0";

#[test]
fn a_hole_lists_the_bindings_that_fit_innermost_first() {
    slots("let @Nat = 1; let @Int = 2; $0? }", "?", &["@Int.0", "@Nat.0", "@Int.1"]);
    slots("if ?$0 then { 1 } else { 2 } }", "?", &["@Bool.0"]);
    slots(
        "match Some(true) { Some(@Bool) -> { let @Bool = $0?; 1 }, None -> 1 } }",
        "?",
        &["@Bool.0", "@Bool.1"],
    );
    slots("string_length($0?) }", "?", &[]);
}

#[test]
fn an_at_sign_lists_every_binding_with_those_that_fit_first() {
    let all = ["@Int.0", MAP, "@Bool.0"];
    slots("@$0 }", "@", &all);
    slots("@Bo$0 }", "@Bo", &all);
    slots("@Int.$0 }", "@Int.", &all);
    slots("@I$0nt.0 }", "@Int.0", &all);
    slots("@Map<String, Int>.$0 }", "@Map<String, Int>.", &all);
}

#[test]
fn bindings_are_found_in_code_that_does_not_parse() {
    slots("let @Int = 1; abs(@$0", "@", &["@Int.0", "@Int.1", MAP, "@Bool.0"]);
    slots("let @Int = 1; 2 + * abs(@$0); 3 }", "@", &["@Int.0", "@Int.1", MAP, "@Bool.0"]);
    slots("let @Nat = 1 + ; $0? }", "?", &["@Nat.0", "@Int.0"]);
    slots("match 1 { @Nat -> 1 1 ?$0 } }", "?", &["@Nat.0", "@Int.0"]);
}

#[test]
fn the_result_is_offered_in_ensures_alone() {
    let clauses = |requires: &str, ensures: &str| {
        let text = format!(
            "public fn f(@Int -> @Nat) requires({requires}) ensures({ensures}) effects(pure) {{ 1 }}"
        );
        complete(&Fixture::new(&text), true).1
    };
    assert_eq!(clauses("true", "@$0"), ["@Nat.result", "@Int.0"]);
    assert_eq!(clauses("@$0", "true"), ["@Int.0"]);
}

#[test]
fn a_slot_says_which_binding_it_is() {
    let fixture =
        Fixture::new("type N = Nat;\npublic fn f(@N /* size */ -> @Int) # {\nlet @Int = 1; @$0 }");
    let found = fixture.snapshot().completions(&fixture.path, fixture.offset).unwrap().unwrap();
    let described = found
        .items
        .iter()
        .map(|it| (it.detail.as_deref().unwrap(), it.documentation.as_deref().unwrap()));
    assert_eq!(Vec::from_iter(described), [("Int", "let, line 3"), ("Nat", "size: param 1")]);
}

#[test]
fn an_expression_is_offered_the_names_in_scope() {
    let text = "import lib; private data A { B }
        public fn f(-> @Int) # { s$0 } where { fn mine(-> @Int) # { 1 } }
        public fn g(-> @Int) # { 1 } where { fn theirs(-> @Int) # { 1 } }";
    assert_eq!(names(text)[..6], ["mine", "f", "g", "shared", "B", "Dot"]);
    offers(
        text,
        &["abs", "Some", "IO", "lib", "match"],
        &["theirs", "secret", "Int", "old", "put"],
    );
    offers("import lib(Shape); public fn f(-> @Int) # { 1 + * $0", &["Dot", "f"], &["shared"]);
    offers(
        "public fn f(-> @Int) requires(true) ensures(true) effects(<State<Int>>) { $0 }",
        &["put"],
        &[],
    );
}

#[test]
fn a_qualifier_narrows_the_names() {
    assert_eq!(names("import lib; public fn f(-> @Int) # { lib::$0 }"), ["shared"]);
    assert_eq!(names("public fn f(-> @Int) # { State.$0 }"), ["get", "put"]);
    assert_eq!(names("import lib(shared, $0);"), ["Shape"]);
    assert_eq!(names("public fn f(-> @Int) # { handle[Exn<Int>] { t$0 } in { 1 } }"), ["throw"]);
    assert_eq!(names("public fn f(-> @Int) # {\n--@ hide $0\n1 }"), ["f"]);
}

#[test]
fn types_effects_and_patterns_get_their_own_names() {
    offers(
        "import lib; public forall<T> fn f(@$0",
        &["T", "Shape", "Int", "Option"],
        &["Dot", "abs"],
    );
    offers("public fn f(@Int -> @Int) # { let @$0 }", &["Int"], &["abs"]);
    offers(
        "effect E { } public fn f(-> @Int) requires(true) effects(<$0>) { 1 }",
        &["E", "IO"],
        &["Int"],
    );
    offers(
        "import lib; public fn f(-> @Int) # { match 1 { $0 } }",
        &["Dot", "Some"],
        &["abs", "Shape"],
    );
    offers("public forall<T where $0", &["Eq"], &["Int"]);
}

#[test]
fn keywords_suit_their_place() {
    offers("pu$0", &["public", "import"], &["let"]);
    offers("public $0", &["fn", "data"], &["public"]);
    offers("public fn f(-> @Int) requires(true) e$0", &["ensures", "effects"], &["let"]);
    offers("public fn f(-> @Int) # { 1 }\n$0", &["public", "where"], &["let"]);
}

#[test]
fn nothing_is_offered_in_comments_strings_numbers_or_new_names() {
    for body in ["1 -- @$0\n", "{- $0 -} 1", "\"a @$0\"", "\"a$0 \\(1)\"", "1.$0", "12$0"] {
        let fixture = Fixture::new(&format!("public fn f(@Int -> @Int) # {{ {body} }}"));
        assert!(
            complete(&fixture, true).1.is_empty() && complete(&fixture, false).1.is_empty(),
            "{body}"
        );
    }
    assert_eq!(names("private data N$0"), [""; 0]);
    assert_eq!(names("public fn n$0"), [""; 0]);
}
