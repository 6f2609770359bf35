//! What an edit runs again, and where it stops spreading.

use vera_fixture::{Executed, Fixture, function};
use vera_hir::{Db, FunctionId, resolve};

// These stand for the checker: each runs again only if what it reads has changed.

#[salsa::tracked]
fn reads_signature(db: &dyn Db, function: FunctionId) -> bool {
    vera_hir::signature(db, function).is_some()
}

#[salsa::tracked]
fn reads_contract(db: &dyn Db, function: FunctionId) -> bool {
    vera_hir::contract(db, function).is_some()
}

#[salsa::tracked]
fn reads_body(db: &dyn Db, function: FunctionId) -> bool {
    vera_hir::body(db, function).is_some()
}

#[salsa::tracked]
fn reads_hints(db: &dyn Db, function: FunctionId) -> usize {
    vera_hir::hints(db, function).len()
}

#[salsa::tracked]
fn reads_name(db: &dyn Db, caller: FunctionId) -> bool {
    let found = resolve::function(db, caller.module(db), Some(caller), &"shared".into());
    found != resolve::Lookup::Missing
}

const NOTHING: [&str; 0] = [];

fn first() -> String {
    function("fn first(@Int -> @Int)", "--@ hide shared\n 1 + shared()")
}

fn second() -> String {
    function("fn second(@Bool -> @Int)", "2").replace("true", "@Bool.0")
}

fn read_everything(db: &Fixture) -> Executed {
    for function in ["first", "second"].map(|name| db.function(name)) {
        assert!(*reads_signature(db, function));
        assert!(*reads_contract(db, function));
        assert!(*reads_body(db, function));
        assert!(*reads_name(db, function));
        reads_hints(db, function);
    }
    db.take_executed()
}

fn executed_after(edit: impl FnOnce(&mut Fixture)) -> Executed {
    let mut db = Fixture::new(&format!("import lib;\n{}{}", first(), second()));
    db.set("lib", &function("fn shared(-> @Int)", "7"));
    assert_eq!(read_everything(&db).with_prefix("reads_").len(), 10);
    edit(&mut db);
    read_everything(&db)
}

fn reread_after(old: &str, new: &str) -> Vec<String> {
    executed_after(|db| db.edit("main", old, new)).with_prefix("reads_")
}

#[test]
fn an_edit_reaches_only_the_readers_of_the_part_that_it_is_in() {
    assert_eq!(reread_after("{ 2 }", "{ 2 + 3 }"), ["body"]);
    assert_eq!(reread_after("(@Bool.0)", "(!@Bool.0)"), ["contract"]);
    assert_eq!(reread_after("@Bool -> @Int", "@Bool -> @Nat"), ["signature"]);
    assert_eq!(reread_after("hide", "reveal"), ["hints"]);
}

#[test]
fn a_body_edit_lowers_one_function_and_resolves_no_name() {
    let executed = executed_after(|db| db.edit("main", "1 +", "100 +"));
    assert_eq!(executed.count("parse"), 1);
    assert_eq!(executed.count("lowered_function"), 1);
    assert_eq!(executed.count("top_level_function"), 0);
    assert_eq!(executed.count("imported_modules"), 0);
}

#[test]
fn moving_a_function_lowers_nothing() {
    let moved = format!("import lib;\n\n{}{}", second(), first());
    let executed = executed_after(|db| db.set("main", &moved));
    assert_eq!(executed.count("item_tree"), 1);
    assert_eq!(executed.count("lowered_function"), 0);
    assert_eq!(executed.with_prefix("reads_"), NOTHING);
}

#[test]
fn reformatting_reaches_no_reader() {
    assert_eq!(reread_after("{ 2 }", "{\n  (2) -- two\n}"), NOTHING);
}

#[test]
fn a_new_declaration_reaches_only_the_users_of_its_name() {
    let declare = |name| format!("import lib;{}", function(&format!("fn {name}(-> @Int)"), "0"));
    assert_eq!(reread_after("import lib;", &declare("unrelated")), NOTHING);
    assert_eq!(reread_after("import lib;", &declare("shared")), ["hints", "name", "name"]);
}

#[test]
fn a_body_edit_in_an_import_does_not_reach_the_importer() {
    let executed = executed_after(|db| db.edit("lib", "7", "8"));
    assert_eq!(executed.count("parse"), 1);
    assert_eq!(executed.count("function_node"), 0);
    assert_eq!(executed.with_prefix("reads_"), NOTHING);
}
