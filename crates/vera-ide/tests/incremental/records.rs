//! A new process takes a module's result from the cache, unless something that it read has changed.

use std::fs;

use vera_ide::{CacheMode, Host, Policy, Status};

use crate::disk_project::DiskProject;
use crate::fixture::{Run, function};

fn library() -> String {
    function("other(-> @Int)", "true", "true", "11")
        + &function("valid(@Int -> @Bool)", "true", "true", "@Int.0 > 2")
        + &function("keep(@Int -> @Int)", "@Int.0 > 0", "@Int.result > 0", "@Int.0 * 1")
}

/// `main` knows `keep` by its contract, and unfolds `valid`.
fn verified_project() -> DiskProject {
    let main = function("main(@Int -> @Int)", "valid(@Int.0)", "@Int.result > 0", "keep(@Int.0)");
    let project =
        DiskProject::new(&[("lib", &library()), ("main", &format!("import lib;\n{main}"))]);
    let cold = project.verify();
    assert!(cold.report.diagnostics.is_empty(), "{:?}", cold.report.diagnostics);
    assert_eq!((parsed(&cold), cold.typed()), (2, 4));
    project
}

fn parsed(run: &Run) -> usize {
    run.executions.of("parse")
}

#[test]
fn an_unchanged_project_is_not_parsed() {
    let warm = verified_project().verify();
    assert_eq!((parsed(&warm), warm.typed(), warm.solved()), (0, 0, 0));
    assert_eq!(warm.count(Status::Verified), 3);
}

#[test]
fn a_body_edit_stops_at_its_module_even_if_it_moves_a_contract() {
    for (old, new) in [("11", "\n\n12"), ("@Int.0 * 1", "@Int.0")] {
        let project = verified_project();
        project.replace("lib", old, new);
        let edited = project.verify();
        assert_eq!((parsed(&edited), edited.typed()), (1, 3), "{old}");
        assert_eq!(parsed(&project.verify()), 0, "{old}");
    }
}

#[test]
fn an_edit_to_what_an_importer_read_reaches_it() {
    let edits = [("requires(@Int.0 > 0)", "requires(@Int.0 > 9)"), ("@Int.0 > 2", "@Int.0 > -9")];
    for (old, new) in edits {
        let project = verified_project();
        project.replace("lib", old, new);
        assert_eq!(project.verify().errors(), [("E501", 7)], "{old}");
        project.replace("lib", new, old);
        assert!(project.verify().report.is_ok(), "{old}");
    }
}

#[test]
fn a_respelled_precondition_is_quoted_anew() {
    let project = verified_project();
    project.replace("lib", "requires(@Int.0 > 0)", "requires((@Int.0) > 0)");
    let edited = project.verify();
    assert_eq!(parsed(&edited), 1);
    let obligations = edited.report.verification.unwrap().obligations;
    assert!(obligations.iter().any(|it| it.description == "(@Int.0) > 0"), "{obligations:?}");
}

#[test]
fn contents_are_trusted_and_not_times() {
    let project = verified_project();
    let modified = fs::metadata(project.path("lib")).unwrap().modified().unwrap();
    project.replace("lib", "@Int.0 * 1", "@Int.0 * 0");
    let file = fs::File::options().write(true).open(project.path("lib")).unwrap();
    file.set_modified(modified).unwrap();
    assert!(!project.verify().report.is_ok());
}

#[test]
fn a_new_file_that_hides_an_import_is_noticed() {
    let project = verified_project();
    let middle = function("middle(-> @Int)", "true", "@Int.result > 0", "keep(3)");
    project.write("sub/middle", &format!("import lib;\n{middle}"));
    project.replace("main", "import lib;", "import lib;\nimport sub.middle;");
    assert!(project.verify().report.is_ok());
    project.write("sub/lib", &library().replace("requires(@Int.0 > 0)", "requires(@Int.0 > 9)"));
    assert_eq!(project.verify().errors(), [("E501", 7)]);
}

#[test]
fn another_budget_or_policy_has_results_of_its_own() {
    let project = verified_project();
    let mut options = project.options(CacheMode::Use);
    options.timeout_ms = 777.try_into().unwrap();
    assert!(project.verify_with(options).solved() > 0);

    project.replace("lib", "@Int.0 * 1", "@Int.0 * 2");
    assert!(project.verify().report.is_ok());
    let host = Host::new(project.options(CacheMode::Use));
    let strict = host.snapshot().verify_with_policy(project.path("main"), None, &Policy::strict());
    assert_eq!(strict.unwrap().errors().next().unwrap().code, Some("E560"));
}

#[test]
fn the_modes_that_solve_everything_recall_nothing() {
    let project = verified_project();
    for mode in [CacheMode::Verify, CacheMode::Refresh, CacheMode::Off] {
        assert_eq!(project.verify_with(project.options(mode)).typed(), 4, "{mode:?}");
    }
    assert_eq!(project.verify().typed(), 0);
}

#[test]
fn an_open_generic_types_only_the_modules_that_use_it() {
    let generic = "public forall<T> fn next(@T, @Int -> @Int) requires(true) ensures(true) \
                   effects(pure) { @Int.0 + 1 }";
    let main = function("main(-> @Int)", "true", "true", "next(true, 1)");
    let main = format!("import generic;\nimport lib;\n{main}");
    let project = DiskProject::new(&[("generic", generic), ("lib", &library()), ("main", &main)]);
    assert_eq!(project.verify().typed(), 5);
    let warm = project.verify();
    assert_eq!((warm.typed(), warm.count(Status::Tier3)), (2, 1));
}

#[test]
fn batches_give_the_same_reports_and_verify_nothing_above_an_error() {
    let project = verified_project();
    for (module, import) in [("a", "lib"), ("b", "a"), ("c", "b")] {
        let own = function(&format!("{module}(@Int -> @Int)"), "true", "@Int.result > 1", "@Int.0");
        project.write(module, &format!("import {import};\n{own}"));
    }
    project.replace("main", "import lib;", "import lib;\nimport c;");
    let mut options = project.options(CacheMode::Off);
    options.max_batch_bytes = 1;
    assert_eq!(project.verify_with(options.clone()).errors().len(), 3);

    project.replace("lib", "11", "true");
    let ill_typed = project.verify_with(options);
    assert_eq!((ill_typed.errors().len(), ill_typed.solved()), (1, 0));
}
