//! From a site to its text, and back.

use vera_fixture::{Fixture, function, function_with};
use vera_hir::{Part, Site, locate, sites_at};

fn sites_around(db: &Fixture, needle: &str) -> Vec<Site> {
    let offset = u32::try_from(db.text("main").find(needle).unwrap()).unwrap();
    sites_at(db, db.main(), offset.into())
}

#[test]
fn the_sites_at_an_offset_come_narrowest_first() {
    let db = Fixture::new(&function("fn f(@Int -> @Int)", "abs((@Int.0 + 42))"));
    let texts = Vec::from_iter(sites_around(&db, "42").into_iter().map(|site| db.text_at(site)));
    assert_eq!(texts[..3], ["42", "@Int.0 + 42", "abs((@Int.0 + 42))"]);
}

#[test]
fn a_declaration_starts_after_its_visibility() {
    let db = Fixture::new("-- é\nprivate data T { A }");
    assert_eq!(db.text_at(db.data("T").site()), "data T { A }");
}

#[test]
fn a_site_follows_its_text_through_edits_to_other_items_and_other_parts() {
    let mut db = Fixture::new(&function_with("fn f(@Int -> @Int)", "requires(true)", "1 + 42"));
    let site = sites_around(&db, "42")[0];
    assert_eq!(site.part, Part::Body(db.function("f")));

    db.edit("main", "public fn f", "type Id = Int;\r\npublic fn f");
    db.edit("main", "requires(true)", "requires(@Int.0 > 0) ensures(true)");
    db.edit("main", "1 + 42", "(1)\n + (42)");
    assert_eq!(db.text_at(site), "42");
}

#[test]
fn a_site_that_no_longer_exists_has_no_location() {
    let mut db = Fixture::new(&function("fn f(-> @Int)", "1 + 42"));
    let site = sites_around(&db, "42")[0];
    db.edit("main", "1 + 42", "1");
    assert_eq!(locate(&db, site), None);
    assert!(locate(&db, db.function("f").site()).is_some());
    db.set("main", "");
    assert_eq!(locate(&db, db.function("f").site()), None);
}

#[test]
fn refinements_are_listed_inner_first_and_a_slot_name_declares_none() {
    let db = Fixture::new(&function(
        "fn f(@{ @{ @Int | true } | false } -> @Int)",
        "array_length(@Array<{ @Int | true }>.0)",
    ));
    let written =
        |part| Vec::from_iter(vera_hir::refinements(&db, part).map(|id| db.text_at(id.site(&db))));
    let f = db.function("f");
    assert_eq!(written(Part::Signature(f)), ["{ @Int | true }", "{ @{ @Int | true } | false }"]);
    assert!(!vera_hir::store(&db, Part::Body(f)).unwrap().broken);
    assert!(written(Part::Body(f)).is_empty());
}
