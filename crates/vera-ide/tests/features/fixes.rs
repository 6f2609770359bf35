use std::cell::Cell;

use vera_ide::{IgnoreFiles, Interrupter};

use crate::Fixture;

/// Each fix at the cursor: its title, and the files after it.
fn fixes(files: &[(&str, &str)]) -> Vec<(String, Vec<String>)> {
    let fixture = Fixture::of_files(files);
    let (snapshot, at) = (fixture.snapshot(), fixture.offset..fixture.offset);
    let before = snapshot.verify(&fixture.path).unwrap();
    assert!(!before.is_ok());
    let known = before.verification.clone().map(|it| it.obligations).unwrap_or_default();
    let found = snapshot.quick_fixes(&fixture.path, at, &known, &fixture.workspace()).unwrap();
    assert_eq!(snapshot.verify(&fixture.path).unwrap(), before);
    found.iter().map(|fix| (fix.title.clone(), fixture.edited(&fix.edits))).collect()
}

/// `«old|new»` marks what the one fix changes.
#[track_caller]
fn mends_files(files: &[(&str, &str)], title: &str) {
    let side = |text: &str, side: usize| -> String {
        let pieces = text.split(['«', '»']).enumerate();
        pieces
            .map(|(n, it)| if n % 2 == 0 { it } else { it.splitn(2, '|').nth(side).unwrap() })
            .collect()
    };
    let before: Vec<_> = files.iter().map(|(_, text)| side(text, 0)).collect();
    let before: Vec<_> =
        files.iter().zip(&before).map(|((name, _), text)| (*name, text.as_str())).collect();
    let after = files.iter().map(|(_, text)| side(text, 1).replace("$0", ""));
    assert_eq!(fixes(&before), [(title.to_owned(), after.collect())]);
}

#[track_caller]
fn mends(text: &str, title: &str) {
    mends_files(&[("main.vera", text)], title);
}

#[track_caller]
fn leaves(text: &str) {
    assert_eq!(fixes(&[("main.vera", text)]), []);
}

const HEAD: &str = "(-> @Unit) requires(true) ensures(true)";

#[test]
fn a_missing_effect_is_added_here_and_in_callers() {
    let library = format!("public fn f{HEAD} effects(«pure|<IO>») {{ $0IO.print(\"a\") }}");
    let main = format!("import lib; public fn g{HEAD} effects(<Random«|, IO»>) {{ f() }}");
    mends_files(
        &[("lib.vera", &library), ("main.vera", &main)],
        "Add IO to the effects of 'f' and of its callers",
    );
}

/// How many fixes there are, and whether the workspace was asked for.
fn on_demand(body: &str, interrupter: &Interrupter) -> (Option<usize>, bool) {
    let text = format!("public fn f{HEAD} effects(pure) {{ $0{body} }}");
    let fixture = Fixture::of_files(&[("main.vera", &text)]);
    let was_asked = Cell::new(false);
    let workspace = || {
        was_asked.set(true);
        Ok(Vec::new())
    };
    let (snapshot, all) = (fixture.snapshot(), 0..text.len());
    let found = snapshot.quick_fixes_on_demand(&fixture.path, all, &[], workspace, interrupter);
    (found.ok().map(|fixes| fixes.len()), was_asked.get())
}

#[test]
fn only_a_missing_effect_needs_the_workspace() {
    let interrupter = &Interrupter::default();
    assert_eq!(on_demand("()", interrupter), (Some(0), false));
    assert_eq!(on_demand("match true { true -> () }", interrupter), (Some(1), false));
    assert_eq!(on_demand("IO.print(\"a\")", interrupter), (Some(1), true));
}

#[test]
fn an_interrupter_stops_the_search_for_fixes_and_for_files() {
    let interrupter = &Interrupter::default();
    interrupter.interrupt();
    assert_eq!(on_demand("IO.print(\"a\")", interrupter).0, None);

    let folder = tempfile::tempdir().unwrap();
    let (folders, host) = ([folder.path().to_owned()], vera_ide::Host::default());
    let search = |it| host.snapshot().search_sources(&folders, IgnoreFiles::Respected, it);
    assert!(search(interrupter).is_err());
    assert_eq!(search(&Interrupter::default()), Ok(Vec::new()));
}

#[test]
fn an_effect_takes_its_type_from_its_operations() {
    let text = format!(
        "public fn f{HEAD} effects(«pure|<State<Bool>, Exn<String>>») {{ $0put(true); throw(\"a\") }}"
    );
    mends(&text, "Add State<Bool>, Exn<String> to the effects of 'f'");
}

#[test]
fn an_effect_spreads_out_of_helpers_and_closures() {
    let text = format!(
        "public fn f{HEAD} effects(«pure|<IO>») {{ g() }} where {{ fn g{HEAD} effects(«pure|<IO>») {{
           apply_fn(fn(@Int -> @Unit) effects(«pure|<IO>») {{ $0IO.print(\"a\") }}, 1) }} }}"
    );
    mends(&text, "Add IO to the effects of 'f'");
}

#[test]
fn an_effect_is_not_added_where_it_would_cause_an_error() {
    leaves(
        "public fn f(-> @Array<Int>) # {
           array_map([1], fn(@Int -> @Int) effects(pure) { $0IO.print(\"a\"); 1 }) }",
    );
    leaves(
        "public fn f(-> @Bool) # { $0IO.print(\"a\"); true }
         public fn g(-> @Int) requires(f()) ensures(true) effects(pure) { 1 }",
    );
}

#[test]
fn missing_arms_are_added_in_the_style_of_the_others() {
    let data = "private data A { B, C(Int, Unit), D(Option<Bool>) } public fn f(@A -> @Int) # ";
    let arms = "B -> 1«|,» -- one«|\r\n\t\tC(@Int, _) -> ?,\r\n\t\tD(@Option<Bool>) -> ?»";
    mends(
        &format!("{data}{{\r\n\t$0match @A.0 {{\r\n\t\t{arms}\r\n\t}}\r\n}}"),
        "Add the 2 missing arms",
    );
    let nested = "B -> 1, C(_, _) -> 2, D(Some(true)) -> 3«|, D(None) -> ?, D(Some(false)) -> ?»";
    mends(&format!("{data}{{ $0match @A.0 {{ {nested} }} }}"), "Add the 2 missing arms");
    mends("public fn f(-> @Int) # { match 1 { $01 -> 2«|, _ -> ?» } }", "Add an arm for _");
    leaves("public fn f(-> @Int) # { $0let @Int = 1; match 1 { 1 -> 2 } }");
}

const TAIL: &str = "ensures(true) effects(pure)";

#[test]
fn a_division_gets_its_divisor_in_terms_of_the_parameters() {
    let text = format!(
        "public fn f(@Int, @Int -> @Int) requires(«true|@Int.1 != 0») {TAIL}
         {{ let @Int = 9; let @Int = @Int.2; @Int.1 $0/ @Int.0 }}"
    );
    mends(&text, "Add requires(@Int.1 != 0)");
    let text = format!(
        "public fn f(@Nat, @Nat -> @Nat)\n  requires(@Nat.0 > 1)«|\n  requires(@Nat.1 >= @Nat.0)»\n  {TAIL} {{ @Nat.1 $0- @Nat.0 }}"
    );
    mends(&text, "Add requires(@Nat.1 >= @Nat.0)");
}

#[test]
fn a_call_gets_the_clause_that_it_fails_with_its_arguments_put_in() {
    let library = format!(
        "public fn g(@Int, @Int -> @Int) requires(@Int.0 > 0) requires(@Int.1 -- why\n > @Int.0) {TAIL} {{ 1 }}"
    );
    for call in ["$0lib::g(@Nat.0 / 2, 5)", "@Nat.0 / 2 |> $0g(5)"] {
        let main = format!(
            "import lib; public fn f(@Nat -> @Int) requires(«true|(@Nat.0 / 2) > 5») {TAIL} {{ {call} }}"
        );
        mends_files(
            &[("main.vera", &main), ("lib.vera", &library)],
            "Add requires((@Nat.0 / 2) > 5)",
        );
    }
}

#[test]
fn no_clause_is_added_that_nothing_meets_or_that_cannot_be_said() {
    leaves("public fn f(@Int -> @Int) # { @Int.0 $0/ (@Int.0 * 0) }");
    leaves(
        "public fn f(@Option<Int> -> @Int) # { match @Option<Int>.0 { Some(@Int) -> 1 $0/ @Int.0, None -> 1 } }",
    );
    leaves(&format!(
        "public fn g(@Int -> @Int) requires(@Int.0 > 0) {TAIL} {{ 1 }} public fn f(-> @Int) # {{ $0g(0) }}"
    ));
}

#[test]
fn a_clause_asks_only_for_what_the_branch_needs() {
    for (body, clause) in [
        ("if @Bool.0 then { 1 $0/ @Int.0 } else { 0 }", "@Bool.0 ==> @Int.0 != 0"),
        (
            "if @Int.0 > 5 then { 0 } else { if @Bool.0 || 1 $0/ @Int.0 > 0 then { 1 } else { 2 } }",
            "!(@Int.0 > 5) && !@Bool.0 ==> @Int.0 != 0",
        ),
        ("if 1 $0/ @Int.0 > 0 && @Bool.0 then { 1 } else { 2 }", "@Int.0 != 0"),
    ] {
        let text = format!(
            "public fn f(@Bool, @Int -> @Int) requires(«true|{clause}») {TAIL} {{ {body} }}"
        );
        mends(&text, &format!("Add requires({clause})"));
    }
}

#[test]
fn a_branch_that_a_contract_cannot_test_is_left_out() {
    let text =
        "public fn f(@Int -> @Int) requires(«true|@Int.0 != 0») ensures(true) effects(<Random>)
        { if Random.random_bool(()) then { 1 $0/ @Int.0 } else { 0 } }";
    mends(text, "Add requires(@Int.0 != 0)");
}

#[test]
fn the_precondition_of_a_built_in_is_required_of_its_arguments() {
    let clause = "@Int.1 >= 0 && @Int.1 < string_length(@String.1)";
    let text = format!(
        "public fn f(@String, @Int, @String, @Int -> @Int) requires(«true|{clause}») {TAIL}
         {{ $0string_char_code(@String.1, @Int.1) }}"
    );
    mends(&text, &format!("Add requires({clause})"));
}

#[test]
fn clauses_that_differ_only_in_the_spaces_of_a_string_are_told_apart() {
    let text = format!(
        r#"public fn g(@String -> @Int) requires(@String.0 != "ab") requires(@String.0 != "a b")
             {TAIL} {{ 1 }}
           public fn f(@String -> @Int) requires(@String.0 != "ab")«| requires(@String.0 != "a b")»
             {TAIL} {{ $0g(@String.0) }}"#
    );
    mends(&text, r#"Add requires(@String.0 != "a b")"#);
}
