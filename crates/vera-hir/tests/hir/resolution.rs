//! What a name means.

use vera_fixture::{Fixture, function};
use vera_hir::resolve::{self, Lookup, NamedType, QualifiedError};
use vera_hir::{DataId, FunctionId, Name};

fn public(name: &str) -> String {
    function(&format!("fn {name}(-> @Int)"), "1")
}

fn private(name: &str) -> String {
    public(name).replace("public", "private")
}

fn lookup(db: &Fixture, caller: Option<&str>, name: &str) -> Lookup<FunctionId> {
    resolve::function(db, db.main(), caller.map(|it| db.function(it)), &name.into())
}

#[test]
fn a_helper_hides_a_top_level_function_only_inside_its_parent() {
    let helper = public("f").replace("public ", "");
    let db = Fixture::new(&format!("{} {} where {{ {helper} }}", public("f"), public("outer")));
    let inner = Lookup::Local(db.function("outer.f"));
    assert_eq!(lookup(&db, Some("outer"), "f"), inner);
    assert_eq!(lookup(&db, Some("outer.f"), "f"), inner);
    assert_eq!(lookup(&db, Some("f"), "f"), Lookup::Local(db.function("f")));
    assert_eq!(resolve::helper_parent(&db, db.main(), &"f".into()).unwrap(), "outer");
}

#[test]
fn an_import_supplies_what_is_public_and_listed_unless_the_module_has_its_own() {
    let mut db = Fixture::new(&format!("import lib(listed, hidden, own); {}", public("own")));
    db.set("lib", &[public("listed"), public("other"), private("hidden"), public("own")].concat());
    assert_eq!(lookup(&db, None, "listed"), Lookup::Imported(db.function("lib::listed")));
    assert_eq!(lookup(&db, None, "other"), Lookup::Missing);
    assert_eq!(lookup(&db, None, "hidden"), Lookup::Missing);
    assert_eq!(lookup(&db, None, "own"), Lookup::Local(db.function("own")));
}

/// A module with many imports looks names up in an index, so this tries both few and many.
#[test]
fn two_modules_make_a_name_ambiguous_and_one_imported_twice_does_not() {
    for padding in [0, 20] {
        let imports = "import empty; ".repeat(padding) + "import a; import a; import b;";
        let mut db = Fixture::new(&imports);
        db.set("empty", "");
        db.set("a", &(public("both") + &public("once")));
        db.set("b", &public("both"));
        assert_eq!(lookup(&db, None, "both"), Lookup::Ambiguous);
        assert_eq!(lookup(&db, None, "once"), Lookup::Imported(db.function("a::once")));
    }
}

#[test]
fn a_qualified_name_says_why_it_reaches_no_function() {
    let mut db = Fixture::new("import a.b; import c(listed);");
    db.set("a.b", &(public("f") + &private("hidden")));
    db.set("c", &public("f"));
    let lookup = |path: &str, name: &str| {
        resolve::qualified_function(&db, db.main(), &path.into(), &name.into())
    };
    assert_eq!(lookup("a.b", "f"), Ok(db.function("a.b::f")));
    assert_eq!(lookup("a.b", "hidden"), Err(QualifiedError::Private));
    assert_eq!(lookup("a.b", "absent"), Err(QualifiedError::NoFunction));
    assert_eq!(lookup("c", "f"), Err(QualifiedError::NotListed));
    assert_eq!(lookup("a", "f"), Err(QualifiedError::NoModule));
}

#[test]
fn a_constructor_comes_with_its_type_and_imports_are_not_passed_on() {
    let mut db = Fixture::new("import lib(Shape);");
    db.set("lib", "import deep; public data Shape { Dot }");
    db.set("deep", "public data Colour { Red }");
    let data = |module, name| DataId::new(&db, Some(db.module(module)), Name::new(name));
    let (main, shape) = (db.main(), data("lib", "Shape"));

    let named = resolve::named_type(&db, main, &"Shape".into());
    assert_eq!(named, Lookup::Imported(NamedType::Data(shape)));
    assert_eq!(resolve::constructor(&db, main, &"Dot".into()), Lookup::Imported(shape));
    assert_eq!(resolve::constructor(&db, main, &"Red".into()), Lookup::Missing);
    let unimported = resolve::unimported_constructor(&db, main, &"Red".into());
    assert_eq!(unimported, Some(data("deep", "Colour")));
}

#[test]
fn an_operation_leads_to_its_effect_or_ability() {
    let db =
        Fixture::new("effect Ask { op ask(Unit -> Int); } ability Size<T> { op size(T -> Int); }");
    let named = |name: &str| resolve::interfaces(&db, db.main(), &name.into());
    let owners = |name: &str| resolve::operation_owners(&db, db.main(), &name.into());
    assert!(named("Ask").effect.is_some() && named("Ask").ability.is_none());
    assert!(named("Size").effect.is_none() && named("Size").ability.is_some());
    assert_eq!(owners("ask"), named("Ask"));
    assert_eq!(owners("size"), named("Size"));
}
