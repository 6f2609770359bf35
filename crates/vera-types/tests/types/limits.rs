//! Long chains and wide patterns, on a test thread's small stack.

use vera_fixture::{Fixture, function};
use vera_hir::{ImportTarget, MAX_IMPORT_DEPTH};
use vera_types::error::ErrorKind;

use crate::support::Checked;

#[test]
fn a_long_call_cycle_is_found() {
    const LENGTH: usize = 3_000;
    let link = |n| function(&format!("fn f{n}(-> @Int)"), &format!("f{}()", (n + 1) % LENGTH));
    let project = Fixture::new(&(0..LENGTH).map(link).collect::<String>());
    assert_eq!(vera_types::cycle(&project, project.function("f0")).len(), LENGTH);
}

#[test]
fn a_long_import_chain_is_followed() {
    const LENGTH: usize = 3_000;
    let mut project = Fixture::new("import m0;");
    for n in 0..LENGTH {
        project.set(&format!("m{n}"), &format!("import m{};", n + 1));
    }
    project.set(&format!("m{LENGTH}"), &function("fn f(-> @Int)", "missing()"));
    assert_eq!(project.problems(), [ErrorKind::UnknownFunction("missing".into())]);
}

#[test]
fn the_longest_chain_of_imports_counts_whatever_their_order() {
    let mut project = Fixture::new("");
    for n in 0..MAX_IMPORT_DEPTH {
        project.set(&format!("m{n}"), &format!("import m{};", n + 1));
    }
    project.set(&format!("m{MAX_IMPORT_DEPTH}"), "");
    let mut refused = |main: &str| {
        project.set("main", main);
        let edges = vera_hir::import_graph(&project, project.main()).edges.iter();
        let refused = edges.filter(|edge| !matches!(edge.target, ImportTarget::Found(_)));
        refused.map(|edge| format!("{} {:?}", edge.path, edge.target)).collect::<Vec<_>>()
    };
    assert_eq!(refused("import m1; import m2000;"), [""; 0]);
    assert_eq!(refused("import m2000; import m1;"), [""; 0]);
    assert_eq!(refused("import m0; import m2000;"), ["m0 TooDeep"]);
    assert_eq!(refused("import m2000; import m0;"), ["m0 TooDeep"]);
}

#[test]
fn many_imports_supply_what_a_few_would() {
    let problems = |others: usize| {
        let imports: String = (0..others).map(|n| format!("import m{n};")).collect();
        let body = "let @Box = Full(shown()); hidden(); unlisted(); twice()";
        let main = function("fn f(-> @Int)", body);
        let mut project = Fixture::new(&format!("import a; import b(twice); {imports} {main}"));
        let one = |name: &str| function(&format!("fn {name}(-> @Int)"), "1");
        let hidden = one("hidden").replace("public", "private");
        let data = "public data Box { Full(Int) }";
        project.set("a", &format!("{data} {hidden} {} {}", one("shown"), one("twice")));
        project.set("b", &(one("twice") + &one("unlisted")));
        (0..others).for_each(|n| project.set(&format!("m{n}"), &one(&format!("f{n}"))));
        project.problems()
    };
    let unknown = |name: &str| ErrorKind::UnknownFunction(name.into());
    assert_eq!(problems(0), [unknown("hidden"), unknown("unlisted")]);
    assert_eq!(problems(20), problems(0));
}

#[test]
fn an_alias_chain_is_refused_only_past_the_limit() {
    let problems = |length: usize| {
        let chain: String = (0..length).map(|n| format!("type A{n} = A{};", n + 1)).collect();
        Fixture::new(&format!("{chain} type A{length} = Int;")).problems()
    };
    assert_eq!(problems(vera_types::MAX_TYPE_DEPTH - 1), []);
    assert_eq!(problems(vera_types::MAX_TYPE_DEPTH), [ErrorKind::TypeTooLarge]);
}

#[test]
fn an_alias_counts_towards_the_limits_each_time_it_is_used() {
    let chain: String = (0..200).map(|n| format!("type A{n} = A{};", n + 1)).collect();
    let twice = |wrappers: usize| {
        let deeper = format!("{}A0{}", "Array<".repeat(wrappers), ">".repeat(wrappers));
        Fixture::new(&format!("{chain} type A200 = Int; type B = Tuple<A0, {deeper}>;")).problems()
    };
    assert_eq!(twice(53), []);
    assert_eq!(twice(54), [ErrorKind::TypeTooLarge]);

    let repeated = |times: usize| {
        let parts = vec!["A0"; times].join(", ");
        Fixture::new(&format!("{chain} type A200 = Int; type B = Tuple<{parts}>;")).problems()
    };
    assert_eq!(repeated(49), []);
    assert_eq!(repeated(50), [ErrorKind::TypeTooLarge]);
}

#[test]
fn sql_that_doubles_is_not_expanded_without_end() {
    let doubling = "let @String = string_concat(@String.0, @String.0);".repeat(64);
    let body =
        format!("let @String = \"{}\"; {doubling} DB.query(@String.0, []); 1", "a".repeat(999));
    let project = Fixture::new(&function("fn f(-> @Int)", &body).replace("pure", "<DB>"));
    assert_eq!(project.problems(), [ErrorKind::SqlNotLiteral]);
}

#[test]
fn a_wide_tuple_pattern_is_tested_without_recursion() {
    let tuple = format!("Tuple({})", ["true"; 2_000].join(", "));
    let body = format!("match {tuple} {{ {tuple} -> 1 }}");
    let problems = Fixture::new(&function("fn f(-> @Int)", &body)).problems();
    assert!(matches!(problems[..], [ErrorKind::NotExhaustive { .. }]));
}
