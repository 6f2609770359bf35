use vera_ide::{Assessment, Status};

use super::*;

fn assess(before: &str, after: &str) -> Assessment {
    Editor::new(&[(MAIN, before)]).speculate().assess(MAIN, &edit(MAIN, after)).unwrap()
}

fn library(requires: &str) -> String {
    "module lib;\n".to_owned() + &function("leaf", requires, "true", "pure", "@Int.0")
}

#[test]
fn moving_and_respacing_change_nothing() {
    let (proved, open) = (at_least("proved", 1), plain("open", "pure", "@Int.0 + 1"));
    let assessment =
        assess(&format!("{proved}{open}"), &format!("\n{}{proved}", open.replace(" + ", "+")));
    assert!(assessment.is_acceptable());
    let delta = assessment.delta.unwrap();
    assert_eq!((delta.unchanged, delta.newly_discharged.len(), delta.removed.len()), (5, 0, 0));
}

#[test]
fn a_second_unproved_twin_is_new_but_the_first_is_not() {
    let once = plain("f", "pure", "@Int.0 + 1");
    let with_proved_twin =
        plain("f", "pure", "if @Int.0 < 0 then { @Int.0 + 1 } else { @Int.0 + 1 }");
    assert!(assess(&once, &with_proved_twin).is_acceptable());
    let twice = plain("f", "pure", "let @Int = @Int.0 + 1;\n@Int.0 + 1");
    assert_eq!(assess(&once, &twice).delta.unwrap().newly_undischarged.len(), 1);
}

#[test]
fn a_new_timeout_is_refused_and_an_old_one_is_not() {
    let late = at_least("late", LATE);
    let new = assess("", &late);
    assert!(new.errors.is_empty() && !new.is_acceptable());
    assert_eq!(new.delta.unwrap().timed_out[0].after.status, Status::Timeout);
    assert!(assess(&late, &format!("-- A note.\n{late}")).is_acceptable());
}

#[test]
fn a_caller_in_another_file_must_not_break_but_may_be_broken_already() {
    let wrong = function("wrong", "true", "@Int.result > 0", "pure", "0");
    let main = format!("import lib;\n{}{wrong}", plain("client", "pure", "leaf(5)"));
    let editor = Editor::new(&[(LIB, &library("true")), (MAIN, &main)]);
    let assess = |text: &str| editor.speculate().assess(LIB, &edit(LIB, text)).unwrap();

    assert!(assess(&library("@Int.0 > 4")).is_acceptable());
    let tightened = assess(&library("@Int.0 > 5"));
    assert_eq!(Vec::from_iter(tightened.errors.iter().map(|error| error.code)), [Some("E501")]);
    assert!(
        tightened.delta.unwrap().newly_undischarged[0].after.location.file.ends_with("main.vera")
    );
    assert!(!assess(&library("true").replace("leaf", "renamed")).is_acceptable());
}

#[test]
fn a_speculation_changes_nothing_and_keeps_its_proofs() {
    let (old, new) = (at_least("f", 1), at_least("f", 2));
    let mut editor = Editor::new(&[(MAIN, &old)]);
    let snapshot = editor.host.snapshot();
    let before = snapshot.verify(MAIN).unwrap();
    assert!(editor.speculate().assess(MAIN, &edit(MAIN, &new)).unwrap().is_acceptable());
    assert_eq!(snapshot.verify(MAIN).unwrap(), before);

    let problems = editor.stage.problems.load(SeqCst);
    editor.speculate().assess(MAIN, &edit(MAIN, &new)).unwrap();
    editor.set(MAIN, &new);
    assert_eq!(editor.host.snapshot().analyze(MAIN, |_| {}).unwrap().functions.len(), 1);
    assert_eq!(editor.stage.problems.load(SeqCst), problems);
}

#[test]
fn a_speculation_keeps_the_files_of_its_moment_and_none_of_an_earlier_one() {
    let main = format!("import lib;\n{}", plain("client", "pure", "leaf(5)"));
    let mut editor = Editor::new(&[(MAIN, "")]);
    let with_library = [edit(MAIN, &main), edit(LIB, &library("true"))].concat();
    assert!(editor.speculate().assess(MAIN, &with_library).unwrap().is_acceptable());

    let mut speculation = editor.speculate();
    editor.set(LIB, &library("true"));
    let assessment = speculation.assess(MAIN, &edit(MAIN, &main)).unwrap();
    assert_eq!(assessment.errors[0].code, Some("E012"));
}

#[test]
fn an_old_type_error_in_an_importer_hides_no_broken_caller() {
    let ill_typed = plain("other", "pure", "true");
    let importer = format!("import lib;\n{}{ill_typed}", plain("caller", "pure", "g(3)"));
    let editor = Editor::new(&[(MAIN, &importer), (LIB, &plain("g", "pure", "1"))]);
    let errors_if_g_requires = |condition: &str| {
        let stricter = function("g", condition, "true", "pure", "1");
        let assessment = editor.speculate().assess(LIB, &edit(LIB, &stricter)).unwrap();
        Vec::from_iter(assessment.errors.iter().map(|error| error.code))
    };
    assert_eq!(errors_if_g_requires("@Int.0 > 2"), []);
    assert_eq!(errors_if_g_requires("@Int.0 > 3"), [Some("E501")]);
}

#[test]
fn a_module_that_finds_the_edited_file_only_as_an_import_must_not_break() {
    // `middle` finds `lib` beside the entry file, and so has no such import as a program of its own.
    let [lib, middle, main] = ["lib", "inner/middle", "main"].map(|it| format!("app/{it}.vera"));
    let mut editor = Editor::new(&[]);
    let folder = tempfile::tempdir().unwrap();
    let on_disk = |path: &str| folder.path().join(path);
    let texts = [
        (&lib, library("true")),
        (&middle, format!("import lib;\n{}", plain("middle", "pure", "leaf(5)"))),
        (&main, format!("import inner.middle;\n{}", plain("main", "pure", "middle(1)"))),
    ];
    for (path, text) in &texts {
        std::fs::create_dir_all(on_disk(path).parent().unwrap()).unwrap();
        std::fs::write(on_disk(path), text).unwrap();
    }
    editor.host.set_folders(&[folder.path().to_owned()]);
    let errors_if_leaf_requires = |condition: &str| {
        let mut speculation = editor.host.snapshot().speculate().unwrap();
        speculation.set_workspace(texts.iter().map(|(path, _)| on_disk(path)).collect());
        let draft = FileEdit { path: on_disk(&lib), text: library(condition).into() };
        let assessment = speculation.assess(on_disk(&lib), &[draft]).unwrap();
        Vec::from_iter(assessment.errors.iter().map(|error| error.code))
    };
    assert_eq!(errors_if_leaf_requires("@Int.0 > 4"), []);
    assert_eq!(errors_if_leaf_requires("@Int.0 > 5"), [Some("E501")]);
}

#[test]
fn a_public_postcondition_may_be_strengthened_or_respelled_but_not_weakened() {
    let version = |ensures| function("f", "true", ensures, "pure", "5");
    let before = version("@Int.result > 1");
    assert!(assess(&before, &version("@Int.result > 2")).is_acceptable());
    assert!(assess(&before, &version("2 <= @Int.result")).is_acceptable());
    let weaker = assess(&before, &version("@Int.result > 0"));
    assert!(weaker.errors.is_empty() && !weaker.is_acceptable());
    assert_eq!(weaker.broken_promises[0].function.as_deref(), Some("f"));

    let private = |text: String| text.replace("public", "private");
    assert!(assess(&private(before), &private(version("true"))).is_acceptable());
}

#[test]
fn a_predicate_that_is_hollowed_out_in_an_import_weakens_its_importer() {
    let library = |body| {
        format!(
            "module lib;\npublic fn good(@Int -> @Bool) requires(true) ensures(true) effects(pure) {{ {body} }}"
        )
    };
    let main = format!("import lib;\n{}", function("f", "true", "good(@Int.result)", "pure", "5"));
    let editor = Editor::new(&[(MAIN, &main), (LIB, &library("@Int.0 > 0"))]);
    let passes =
        |body| editor.speculate().assess(LIB, &edit(LIB, &library(body))).unwrap().is_acceptable();
    assert!(passes("@Int.0 >= 1"));
    assert!(!passes("true"));
}

#[test]
fn a_promise_cannot_be_dropped_by_way_of_the_signature() {
    let natural = plain("f", "pure", "1").replace("-> @Int", "-> @Nat");
    let with_parameter = |text: &str| text.replace("f(@Int", "f(@Int, @Int");
    assert!(assess(&natural, &with_parameter(&natural)).is_acceptable());
    assert!(!assess(&natural, &with_parameter(&plain("f", "pure", "1"))).is_acceptable());

    assert!(assess(&natural, &natural.replace("public", "private")).is_acceptable());
    assert!(
        !assess(&at_least("f", 1), &at_least("f", 1).replace("public", "private")).is_acceptable()
    );
}
