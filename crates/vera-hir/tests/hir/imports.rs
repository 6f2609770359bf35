//! Which file an import leads to, and what an entry module reaches.

use std::path::PathBuf;

use vera_fixture::Fixture;
use vera_hir::{ImportTarget, Module, import_graph, imported_modules, transitive_imports};

/// The path of the file that the module's first import leads to.
fn first_import(db: &Fixture, module: Module) -> Option<&str> {
    imported_modules(db, module)[0]?.file(db).path(db).to_str()
}

fn targets(db: &Fixture) -> Vec<(&str, ImportTarget)> {
    let edges = &import_graph(db, db.main()).edges;
    edges.iter().map(|edge| (db.text_at(edge.site), edge.target)).collect()
}

#[test]
fn an_import_is_sought_beside_the_file_then_in_the_entry_folder_then_in_the_root() {
    let mut db = Fixture::new("");
    db.set("lib.user", "import util;");
    for module in ["lib.util", "app.util", "util"] {
        db.set(module, "");
    }
    let file = db.module("lib.user").file(&db);
    let user = Module::with_entry_folder(&db, file, PathBuf::from("/"), Some("/app".into()));

    assert_eq!(first_import(&db, user), Some("/lib/util.vera"));
    db.remove("lib.util");
    assert_eq!(first_import(&db, user), Some("/app/util.vera"));
    assert_eq!(first_import(&db, db.module("lib.user")), Some("/util.vera"));
    db.remove("app.util");
    assert_eq!(first_import(&db, user), Some("/util.vera"));
    db.remove("util");
    assert_eq!(first_import(&db, user), None);
}

#[test]
fn one_file_under_two_roots_is_two_modules() {
    let mut db = Fixture::new("import util;");
    db.set("other.util", "");
    let elsewhere = Module::new(&db, db.main().file(&db), PathBuf::from("/other"));
    assert_eq!(first_import(&db, elsewhere), Some("/other/util.vera"));
    assert_eq!(first_import(&db, db.main()), None);
}

#[test]
fn each_module_is_listed_once_and_after_those_that_it_imports() {
    let mut db = Fixture::new("import left; import right;");
    db.set("left", "import shared.base;");
    db.set("right", "import shared.base;");
    db.set("shared.base", "");
    let expected = ["shared.base", "left", "right"].map(|path| db.module(path));
    assert_eq!(transitive_imports(&db, db.main()), expected);
}

#[test]
fn a_missing_file_is_noticed_when_it_appears() {
    let mut db = Fixture::new("import late;");
    assert_eq!(targets(&db), [("import late;", ImportTarget::Missing)]);
    db.set("late", "");
    assert_eq!(targets(&db), [("import late;", ImportTarget::Found(db.module("late")))]);
}

#[test]
fn a_cycle_is_reported_at_the_import_that_closes_it() {
    let mut db = Fixture::new("import a;");
    db.set("a", "import b;");
    db.set("b", "import  a;");
    assert_eq!(targets(&db)[2..], [("import  a;", ImportTarget::Cycle)]);
}

#[test]
fn a_cycle_through_the_entry_is_reported_once_in_the_entry() {
    let mut db = Fixture::new("import a;");
    db.set("a", "import b; import main;");
    db.set("b", "import main;");
    let mut cycles = targets(&db);
    cycles.retain(|(_, target)| *target == ImportTarget::Cycle);
    assert_eq!(cycles, [("import a;", ImportTarget::Cycle)]);
}
