//! `vera fix`: what it changes, and when.

use crate::Project;

fn program(body: &str) -> String {
    format!(
        "public fn main(@Int -> @Int)\n  requires(true)\n  ensures(true)\n  effects(pure)\n{{\n  {body}\n}}\n"
    )
}

#[test]
fn a_missing_import_is_one_error_and_is_written_only_on_request() {
    let project = Project::new();
    let before = program("next(next(next(@Int.0)))");
    project.write("main.vera", &before);
    assert_eq!(
        project.run("check --json main.vera").json()["diagnostics"].as_array().unwrap().len(),
        1
    );

    let shown = project.run("fix main.vera");
    assert!(shown.code == Some(0) && shown.stdout.contains("\n+import proved(next);\n"), "{shown}");
    assert_eq!(project.read("main.vera"), before);

    assert_eq!(project.run("fix --write main.vera").code, Some(0));
    assert_eq!(project.run("check main.vera").code, Some(0));
    assert_eq!(project.run("fix main.vera").stdout, "");
}

#[test]
fn a_near_miss_is_respelled_and_the_rest_of_the_file_keeps_its_bytes() {
    let project = Project::new();
    let saved = |body| format!("\u{feff}{}", program(body).replace('\n', "\r\n"));
    project.write("main.vera", saved("array_lenght([@Int.0])"));
    assert_eq!(project.run("fix --write main.vera").code, Some(0));
    assert_eq!(project.read("main.vera"), saved("array_length([@Int.0])"));

    project.write("main.vera", saved("nothing_like_it(@Int.0)"));
    assert_eq!(project.run("fix --write main.vera").code, Some(1));
    assert_eq!(project.read("main.vera"), saved("nothing_like_it(@Int.0)"));
}

#[test]
fn a_precondition_is_added_only_when_asked_for() {
    let project = Project::new();
    project.write("main.vera", program("10 / @Int.0"));
    assert_eq!(project.run("fix main.vera").stdout, "");
    assert_eq!(project.run("fix --write --add-requires main.vera").code, Some(0));
    assert!(project.read("main.vera").contains("requires(@Int.0 != 0)"));
    assert_eq!(project.run("verify main.vera").code, Some(0));
}
