//! What a file declares, and what its parts are lowered to.

use vera_fixture::{Fixture, function};
use vera_hir::hir::{ExprKind, Literal};
use vera_hir::{EntryKind, Item, Part, Visibility, outline};

const HELPER: &str = "where { fn helper(-> @Int) requires(true) effects(pure) { 1 } }\n";

#[test]
fn the_outline_lists_every_kind_of_item_in_source_order() {
    let db = Fixture::new(&format!(
        "module a.b; import c(f, T);
         private data Shape {{ Circle(Int), Dot }}
         type Id = Int;
         effect Ask {{ op ask(Unit -> Int); }}
         ability Size<T> {{ op size(T -> Int); }}
         {}{HELPER}",
        function("fn outer(-> @Int)", "helper()"),
    ));
    let outline = outline(&db, db.main());
    assert_eq!(outline.path.as_deref(), Some("a.b"));
    assert!(outline.imports[0].admits(&"T".into()));
    assert!(!outline.imports[0].admits(&"g".into()));

    let entries = outline.entries.iter().map(|it| (it.kind, it.name.as_str(), it.parent));
    assert_eq!(
        Vec::from_iter(entries),
        [
            (EntryKind::Data, "Shape", None),
            (EntryKind::Alias, "Id", None),
            (EntryKind::Effect, "Ask", None),
            (EntryKind::Ability, "Size", None),
            (EntryKind::Function, "outer", None),
            (EntryKind::Function, "helper", Some(4)),
        ]
    );
    assert_eq!(outline.entries[0].members, ["Circle", "Dot"]);
    assert_eq!(outline.entries[0].visibility, Some(Visibility::Private));
    assert!(outline.entries[4].is_public());
    assert!(!outline.entries[5].is_public());
    assert_eq!(outline.items(&db, db.main())[5].2, Item::Function(db.function("outer.helper")));
}

#[test]
fn the_first_of_two_declarations_has_the_name() {
    let db = Fixture::new(&(function("fn f(-> @Int)", "1") + &function("fn f(-> @Int)", "2")));
    let duplicates = outline(&db, db.main()).entries.iter().map(|entry| entry.duplicate);
    assert_eq!(Vec::from_iter(duplicates), [false, true]);
    let body = vera_hir::body(&db, db.function("f")).unwrap();
    assert_eq!(body.store.exprs[body.root].kind, ExprKind::Literal(Literal::Int(1)));
}

#[test]
fn types_share_a_namespace_and_effects_have_their_own() {
    let db = Fixture::new("private data T { A } type T = Int; effect T { op t(Unit -> Int); }");
    let duplicates = outline(&db, db.main()).entries.iter().map(|entry| entry.duplicate);
    assert_eq!(Vec::from_iter(duplicates), [false, true, false]);
}

#[test]
fn an_id_survives_a_move_and_leads_nowhere_after_a_rename() {
    let (first, second) = (function("fn f(-> @Int)", "1") + HELPER, function("fn g(-> @Int)", "2"));
    let mut db = Fixture::new(&format!("{first}{second}"));
    let helper = db.function("f.helper");
    let before = vera_hir::body(&db, helper).cloned();
    assert!(before.is_some());

    db.set("main", &format!("{second}{first}"));
    assert_eq!(vera_hir::body(&db, helper).cloned(), before);

    db.edit("main", "fn f(", "fn renamed(");
    assert_eq!(vera_hir::body(&db, helper), None);
    assert_eq!(vera_hir::body(&db, db.function("renamed.helper")).cloned(), before);
}

#[test]
fn a_data_type_that_becomes_an_alias_is_gone() {
    let mut db = Fixture::new("private data T { A }");
    assert!(vera_hir::data(&db, db.data("T")).is_some());
    db.set("main", "type T = Int;");
    assert_eq!(vera_hir::data(&db, db.data("T")), None);
}

#[test]
fn parentheses_braces_and_comments_leave_no_trace() {
    let lowered = |body| {
        let db = Fixture::new(&function("fn f(@Int -> @Int)", body));
        vera_hir::body(&db, db.function("f")).cloned().unwrap()
    };
    assert_eq!(lowered("@Int.0 + 1 * 2"), lowered("{ (@Int.0) {- note -} + (1*2) }"));
    assert_ne!(lowered("@Int.0 + 1 * 2"), lowered("(@Int.0 + 1) * 2"));
}

#[test]
fn a_piped_value_is_the_first_argument_and_a_sign_is_part_of_its_literal() {
    let db = Fixture::new(&function("fn f(-> @Int)", "-1 |> max(2)"));
    let body = vera_hir::body(&db, db.function("f")).unwrap();
    let ExprKind::Call(call) = &body.store.exprs[body.root].kind else { panic!("{body:?}") };
    let args = call.args.iter().map(|&arg| body.store.exprs[arg].kind.clone());
    assert_eq!(Vec::from_iter(args), [-1, 2].map(|int| ExprKind::Literal(Literal::Int(int))));
}

#[test]
fn a_syntax_error_in_a_body_spares_the_header_and_the_other_items() {
    let db = Fixture::new(&(function("fn f(-> @Int)", "1 +") + &function("fn g(-> @Int)", "2")));
    let is_broken = |part| vera_hir::store(&db, part).unwrap().broken;
    let (f, g) = (db.function("f"), db.function("g"));
    assert!(is_broken(Part::Body(f)));
    assert!(!is_broken(Part::Signature(f)));
    assert!(!is_broken(Part::Contract(f)));
    assert!(!is_broken(Part::Body(g)));
}

#[test]
fn a_helper_inherits_the_type_parameters_of_its_parent() {
    let helper = HELPER.replace("fn helper", "forall<U> fn helper");
    let db = Fixture::new(&(function("forall<T> fn f(@T -> @Int)", "1") + &helper));
    let type_params = |name| vera_hir::type_params(&db, Part::Body(db.function(name)));
    assert_eq!(type_params("f"), ["T"]);
    assert_eq!(type_params("f.helper"), ["T", "U"]);
}
