//! Inlay hints, semantic tokens and symbols.

use insta::assert_snapshot;
use vera_ide::{Symbol, TokenKind};

use crate::{Fixture, TOUR};

#[test]
fn every_slot_gets_a_hint_that_names_its_binding() {
    let fixture = Fixture::new(TOUR);
    assert_eq!(fixture.snapshot().check(&fixture.path).unwrap().diagnostics, []);
    let mut text = fixture.text().to_owned();
    for hint in fixture.snapshot().inlay_hints(&fixture.path, 0..usize::MAX).unwrap().iter().rev() {
        text.insert_str(hint.offset, &format!("«{}»", hint.label));
    }
    assert_snapshot!(text);
}

#[test]
fn hints_keep_to_the_range() {
    let fixture = Fixture::new("public fn f(@Int, @Int -> @Int) # { @Int.0 + $0@Int.1 + @Int.9 }");
    let hints = fixture.snapshot().inlay_hints(&fixture.path, fixture.offset..usize::MAX).unwrap();
    assert_eq!(
        Vec::from_iter(hints.iter().map(|hint| fixture.show(&hint.binding))),
        ["main.vera:1:14 Int"]
    );
}

#[test]
fn tokens_tell_names_apart() {
    let fixture = Fixture::new(
        "effect E { op o(-> Int); } {- two\r\nlines -}
private forall<T> fn f(@T -> @Option<T>) # {
  --@ hide f
  let @Int = E.o() + abs(1); \"a\\(@Int.0)\"; Some(@T.0) }",
    );
    let tokens = fixture.snapshot().semantic_tokens(&fixture.path).unwrap();
    let shown = tokens.iter().filter(|it| it.kind != TokenKind::Keyword).map(|it| {
        let flags = [(it.is_declaration, " declaration"), (it.is_builtin, " builtin")];
        let flags: String =
            flags.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| *name).collect();
        format!("«{}» {:?}{flags}\n", &fixture.text()[it.range.clone()], it.kind)
    });
    assert_snapshot!(shown.collect::<String>());
}

#[test]
fn symbols_nest_and_survive_a_syntax_error() {
    fn outline(symbols: &[Symbol], depth: usize) -> String {
        let line = |it: &Symbol| {
            assert_eq!(it.name_location.text(), it.name);
            let (margin, detail) = ("  ".repeat(depth), it.detail.as_deref().unwrap_or("-"));
            format!(
                "{margin}{:?} {}: {detail}\n{}",
                it.kind,
                it.name,
                outline(&it.children, depth + 1)
            )
        };
        symbols.iter().map(line).collect()
    }
    let fixture = Fixture::new(&format!("public fn broken(@Int\n{TOUR}"));
    assert_snapshot!(outline(&fixture.snapshot().document_symbols(&fixture.path).unwrap(), 0));
}

#[test]
fn workspace_symbols_put_the_closest_match_first() {
    let fixture = Fixture::of_files(&[
        ("a.vera", "private data Sour_plum { Resume, Other }"),
        ("b.vera", "public fn summary(-> @Int) # { 1 } where { fn sum(-> @Int) # { 1 } }"),
    ]);
    let found = fixture.snapshot().workspace_symbols("SUM", &fixture.workspace()).unwrap();
    let found: Vec<_> =
        found.iter().map(|it| (it.name.as_str(), it.container.as_deref())).collect();
    assert_eq!(
        found,
        [
            ("sum", Some("summary")),
            ("summary", None),
            ("Resume", Some("Sour_plum")),
            ("Sour_plum", None)
        ]
    );
}
