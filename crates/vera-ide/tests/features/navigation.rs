use crate::Fixture;

/// Checks that the definition of what is at `$0` is what stands between `«` and `»`.
#[track_caller]
fn goes_to(files: &[(&str, &str)]) {
    let plain: Vec<_> =
        files.iter().map(|(name, text)| (*name, text.replace(['«', '»'], ""))).collect();
    let fixture =
        Fixture::of_files(&Vec::from_iter(plain.iter().map(|(name, text)| (*name, text.as_str()))));
    let found = fixture.snapshot().definition(&fixture.path, fixture.offset).unwrap().unwrap();
    let index = fixture.files.iter().position(|(path, _)| *path == found.file).unwrap();
    let mut marked = fixture.files[index].1.clone();
    marked.insert(found.range.end, '»');
    marked.insert(found.range.start, '«');
    assert_eq!(marked, Fixture::new(files[index].1).text());
}

#[track_caller]
fn goes(text: &str) {
    goes_to(&[("main.vera", text)]);
}

fn references(fixture: &Fixture) -> Vec<String> {
    let found = fixture.snapshot().references(&fixture.path, fixture.offset, &fixture.workspace());
    let mark = |is_declaration| if is_declaration { " (declaration)" } else { "" };
    found.unwrap().iter().map(|it| fixture.show(&it.location) + mark(it.is_declaration)).collect()
}

#[test]
fn a_slot_goes_to_its_binding() {
    goes("public fn f(@«Int», @Bool, @Int -> @Int) # { @Int.$01 }");
    goes("public fn f(@Int -> @Int) # { let @«Int» = 1; $0@Int.0 }");
    goes("public fn f(@«Int» -> @Int) # { let @Int = @Int.0$0; @Int.0 }");
    goes("public fn f(@Int -> @Int) # { let Tuple<@«Int», @Int> = Tuple(1, 2); @In$0t.1 }");
    goes("public fn f(@Int -> @Int) # { match Some(1) { Some(@«Int») -> $0@Int.0, None -> 0 } }");
    goes("public fn f(@«Int» -> @Int) # { match Some(1) { Some(@Int) -> 0, None -> $0@Int.0 } }");
    goes(
        "public fn f(@Int -> @Int) # { apply_fn(fn(@«Int» -> @Int) effects(pure) { $0@Int.0 }, 1) }",
    );
    goes(
        "public fn f(@Int -> @«Int») requires(true) ensures($0@Int.result > 0) effects(pure) { 1 }",
    );
    goes("type Small = { @«Int» | $0@Int.0 < 9 };");
    goes("private data «A» invariant($0@A.0 == B) { B }");
}

#[test]
fn a_slot_in_a_handler_goes_to_the_state_or_the_operations_parameter() {
    let handler = |state: &str, param: &str, slot: &str| {
        format!(
            "public fn f(-> @Int) # {{ handle[State<Int>](@{state} = 0) {{
               get(@Unit) -> resume(1), put(@{param}) -> resume(()) with @Int = {slot} }} in {{ 1 }} }}"
        )
    };
    goes(&handler("«Int»", "Int", "$0@Int.0"));
    goes(&handler("Int", "«Int»", "$0@Int.1"));
}

#[test]
fn a_slot_is_followed_through_aliases_and_into_helpers() {
    goes("type N = Int; public fn f(@«Option<N>» -> @Option<Int>) # { @Op$0tion<Int>.0 }");
    goes("type «N» = Int; public fn f(@Option<Int> -> @Option<Int>) # { @Option<$0N>.0 }");
    goes("public fn f(@Int -> @Int) # { g(1) } where { fn g(@«Int» -> @Int) # { $0@Int.0 } }");
}

#[test]
fn a_name_goes_to_its_declaration() {
    goes(
        "public fn g(-> @Int) # { 1 } public fn f(-> @Int) # { $0g() } where { fn «g»(-> @Int) # { 2 } }",
    );
    goes("private data A { «B», C } public fn f(@A -> @Int) # { match @A.0 { $0B -> 1, _ -> 2 } }");
    goes("private data «A» { A } public fn f(@$0A -> @Int) # { 1 }");
    goes("private data T { A } public forall<«T»> fn f(@$0T -> @Int) # { 1 }");
    goes("effect «E» { op o(-> Int); } public fn f(-> @Int) # { $0E.o() }");
    goes(
        "effect D { op o(-> Int); } effect E { op «o»(-> Int); }
          public fn f(-> @Int) # { handle[E] { o() -> resume(1) } in { $0o() } }",
    );
    goes("public fn «g»(-> @Int) # { 1 } public fn f(-> @Int) # {\n--@ reveal $0g fuel 3\n1 }");
}

#[test]
fn a_name_is_followed_into_another_file() {
    let function = ("a/lib.vera", "module a.lib; public fn «g»(-> @Int) # { 1 }");
    goes_to(&[("main.vera", "import a.lib; public fn f(-> @Int) # { $0g() }"), function]);
    goes_to(&[("main.vera", "import a.lib; public fn g(-> @Int) # { a.lib::$0g() }"), function]);
    goes_to(&[("main.vera", "import a.lib($0g);"), function]);
    goes_to(&[("main.vera", "import $0lib;"), ("lib.vera", "«»module lib;")]);
    let main = ("main.vera", "import lib(A); public fn f(-> @A) # { $0B }");
    goes_to(&[main, ("lib.vera", "public data A { «B» }")]);
}

#[test]
fn errors_nearby_do_not_get_in_the_way() {
    goes("public fn f(@«Int» -> @Bool) # { let @Bool = 1 + * 2; missing($0@Int.0) }");
    goes("public fn «g»(-> @Int) # { 1 } public fn f(-> @Int) # { 1 + * $0g() }");
}

#[test]
fn what_is_built_in_or_unknown_has_no_definition() {
    for body in ["$0abs(1)", "$0missing()", "$0@Int.3", "$0None", "1 -- $0f\n", "\"$0f\""] {
        let fixture = Fixture::new(&format!("public fn f(@Int -> @Int) # {{ {body} }}"));
        assert_eq!(
            fixture.snapshot().definition(&fixture.path, fixture.offset),
            Ok(None),
            "{body}"
        );
    }
}

#[test]
fn references_cross_the_workspace_and_skip_namesakes() {
    let fixture = Fixture::of_files(&[
        ("lib.vera", "public fn $0g(-> @Int) # { 1 }"),
        ("one.vera", "import lib(g);\npublic fn f(-> @Int) # {\n--@ hide g -- g\ng() + lib::g() }"),
        ("other.vera", "public fn g(-> @Int) # { g() }"),
        ("deep/two.vera", "import lib;\npublic fn h(-> @Int) # {\ng() }"),
        ("three.vera", "import deep.two;"),
    ]);
    assert_eq!(
        references(&fixture),
        [
            "deep/two.vera:3:1 g",
            "lib.vera:1:11 g (declaration)",
            "one.vera:1:12 g",
            "one.vera:3:10 g",
            "one.vera:4:1 g",
            "one.vera:4:12 g",
        ]
    );
}

#[test]
fn the_references_of_a_binding_follow_its_changing_index() {
    let function = |param: &str, slot: &str| {
        format!(
            "public fn f({param} -> @Int)\nrequires(@Int.0 > 0) ensures(true) effects(pure)
{{ let @Int = 1; @Int.0 + {slot} }}"
        )
    };
    let expected =
        ["main.vera:1:14 Int (declaration)", "main.vera:2:10 @Int.0", "main.vera:3:26 @Int.1"];
    assert_eq!(references(&Fixture::new(&function("@$0Int", "@Int.1"))), expected);
    assert_eq!(references(&Fixture::new(&function("@Int", "@Int.$01"))), expected);
}
