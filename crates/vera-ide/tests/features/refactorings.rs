use vera_ide::Interrupter;

use crate::Fixture;

/// The files after the refactoring with this title, if it is offered at the cursor.
fn refactored(files: &[(&str, &str)], title: &str) -> Option<Vec<String>> {
    let fixture = Fixture::of_files(files);
    let workspace = || Ok(fixture.workspace());
    let found = fixture.snapshot().refactorings(
        &fixture.path,
        fixture.offset,
        workspace,
        &Interrupter::default(),
    );
    found.unwrap().iter().find(|it| it.title == title).map(|it| fixture.edited(&it.edits))
}

fn in_body(body: &str, title: &str) -> Option<String> {
    let text = format!("private fn f(@Int -> @Int) # {{ {body} }}");
    let after = refactored(&[("main.vera", &text)], title)?.remove(0);
    Some(after.split_once("# { ")?.1.strip_suffix(" }")?.to_owned())
}

#[test]
fn a_new_let_moves_only_the_older_slots_up() {
    assert_eq!(
        in_body("$0let @Int = @Int.0; @Int.0 - @Int.1", "Add a `let @Int` before this").unwrap(),
        "let @Int = ?; let @Int = @Int.1; @Int.0 - @Int.2"
    );
}

#[test]
fn only_a_let_that_is_not_read_is_removed() {
    let title = "Remove this `let @Int`";
    assert_eq!(
        in_body("$0let @Int = 1; let @Int = 2; @Int.0 - @Int.2", title).unwrap(),
        "let @Int = 2; @Int.0 - @Int.1"
    );
    assert_eq!(in_body("$0let @Int = 1 / @Int.0; @Int.1", title).unwrap(), "1 / @Int.0; @Int.0");
    assert_eq!(in_body("$0let @Int = 1; @Int.0", title), None);
}

#[test]
fn two_lets_swap_unless_the_second_reads_the_first() {
    let title = "Move this `let` down";
    assert_eq!(
        in_body("$0let @Int = @Int.0; let @Int = -@Int.1; @Int.0 - @Int.1 * @Int.2", title)
            .unwrap(),
        "let @Int = -@Int.0; let @Int = @Int.1; @Int.1 - @Int.0 * @Int.2"
    );
    assert_eq!(in_body("$0let @Int = 1; let @Int = @Int.0; @Int.0", title), None);
}

#[test]
fn a_change_of_parameters_reaches_contracts_and_the_calls_of_importers() {
    let library = "public fn f($0@Int /* unused */, @Int, @Int -> @Int) requires(@Int.1 > 0) ensures(true) \
                   effects(pure) { @Int.0 / @Int.1 }";
    let main = "import lib; public fn g(-> @Int) # { f(1, f(2, 3, 4), 5) }";
    let after = |library: &str, title| {
        refactored(&[("lib.vera", library), ("main.vera", main)], title).unwrap()
    };

    let removed = after(library, "Remove this parameter");
    assert!(
        removed[0].starts_with("public fn f(@Int, @Int -> @Int) requires(@Int.1 > 0)"),
        "{removed:?}"
    );
    assert!(removed[1].ends_with("{ f(f(3, 4), 5) }"), "{removed:?}");

    let moved = after(library, "Move this parameter right");
    assert!(
        moved[0]
            .starts_with("public fn f(@Int, @Int /* unused */, @Int -> @Int) requires(@Int.2 > 0)")
    );
    assert!(
        moved[0].ends_with("{ @Int.0 / @Int.2 }") && moved[1].ends_with("{ f(f(3, 2, 4), 1, 5) }"),
        "{moved:?}"
    );

    let added = after(library, "Add a last parameter @Int");
    assert!(
        added[0].ends_with("{ @Int.1 / @Int.2 }")
            && added[1].ends_with("{ f(1, f(2, 3, 4, ?), 5, ?) }"),
        "{added:?}"
    );
}
