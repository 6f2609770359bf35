//! What an edit, a draft and a rename cost does not depend on the size of the project.

use std::path::PathBuf;

use vera_ide::{CacheMode, Change, Executions, FileEdit, Host};

use crate::disk_project::DiskProject;
use crate::fixture::{MAIN, Project, function};

/// `size` functions, each with a hint. Their problems are equal, so the solver is asked once.
fn functions(prefix: &str, size: usize) -> String {
    let each = |n| {
        let body = format!("--@ hide {prefix}_0\n  limit(@Int.0)");
        function(&format!("{prefix}_{n}(@Int -> @Int)"), "true", "@Int.result >= 0", &body)
    };
    (0..size).map(each).collect()
}

fn core(body: &str) -> String {
    function("limit(@Int -> @Int)", "true", "@Int.result >= 0", body)
}

/// A chain of modules of `size` functions, in a folder of their own, and a `main` of ten above it.
fn chain(modules: usize, size: usize) -> DiskProject {
    let project = DiskProject::new(&[("core", &core("max(@Int.0, 0)"))]);
    let mut imports = "import core;\n".to_owned();
    for number in 0..modules {
        let name = format!("m{number}");
        project.write(&format!("lib/{name}"), &(imports + &functions(&name, size)));
        imports = format!("import core;\nimport lib.{name}({name}_0);\n");
    }
    project.write("app/main", &format!("module app.main;\n{imports}{}", functions("main", 10)));
    project
}

/// A host in which `app/main` is open and has been analysed.
fn editor(project: &DiskProject) -> Host {
    let mut options = project.options(CacheMode::Off);
    options.folders = vec![project.path("core").with_file_name("")];
    let mut host = Host::new(options);
    for constant in 0..2 {
        edit_main(project, &mut host, constant);
    }
    host
}

fn edit_main(project: &DiskProject, host: &mut Host, constant: i32) -> Executions {
    let body = format!("max(limit(@Int.0), {constant})");
    let mut change = Change::new();
    let text = project.read("app/main").replacen("limit(@Int.0)", &body, 1);
    change.set_text(project.path("app/main"), text);
    host.apply(change);
    let analysis = host.snapshot().analyze(project.path("app/main"), |_| {}).unwrap();
    assert_eq!((analysis.diagnostics, analysis.functions.len()), (Vec::new(), 10));
    host.take_executions()
}

fn workspace(project: &DiskProject, modules: usize) -> Vec<PathBuf> {
    let chain = (0..modules).map(|number| project.path(&format!("lib/m{number}")));
    chain.chain([project.path("core"), project.path("app/main")]).collect()
}

#[test]
fn a_body_edit_runs_and_confirms_the_same_queries_at_100_and_at_10_000_functions() {
    let [small, large] = [chain(1, 90), chain(100, 100)].map(|project| {
        let mut host = editor(&project);
        edit_main(&project, &mut host, 2)
    });
    assert_eq!(small.of("checked_body"), 1);
    assert!(small.total_confirmations() > 0);
    assert_eq!(small, large);
}

#[test]
fn a_body_edit_runs_the_same_queries_in_a_file_of_any_size() {
    let [small, large] = [20, 400].map(|size| {
        let text = core("max(@Int.0, 0)") + &functions("f", size);
        let mut project = Project::verified(&[(MAIN, &text)]);
        let edited = project.replace(MAIN, "max(@Int.0, 0)", "\n max(@Int.0, 1)").executions;
        Vec::from_iter(edited.iter().map(|(query, count)| (query.to_owned(), count)))
    });
    assert_eq!(small, large);
}

#[test]
fn a_draft_of_a_body_verifies_no_importer_again() {
    let project = chain(4, 10);
    let host = editor(&project);
    let assess = |text: String| {
        let mut speculation = host.snapshot().speculate().unwrap();
        speculation.set_workspace(workspace(&project, 4));
        let edit = FileEdit { path: project.path("core"), text: text.into() };
        let assessment = speculation.assess(project.path("core"), &[edit]).unwrap();
        (assessment, host.take_executions())
    };
    // The open file has no record until a draft needs one.
    assess(core("max(@Int.0, 1)"));
    let (body, executions) = assess(core("max(@Int.0, 2)"));
    assert!(body.is_acceptable());
    assert_eq!(body.delta.unwrap().unchanged, 2 * 51);
    // The body of `limit`, with the draft and without.
    assert_eq!(executions.of("checked_body"), 2);

    let (contract, _) = assess(core("-1").replace(">= 0", ">= -1"));
    assert_eq!(contract.errors.len(), 49);
}

#[test]
fn a_rename_in_one_file_types_none_of_its_imports() {
    let project = chain(4, 10);
    let host = editor(&project);
    let main = project.path("app/main");
    let offset = host.snapshot().source(&main).unwrap().unwrap().text().find("main_9").unwrap();
    let edits = host.snapshot().rename(&main, offset, "last", &workspace(&project, 4)).unwrap();
    assert_eq!(edits.unwrap().len(), 1);
    assert_eq!(host.take_executions().of("checked_body"), 10);
}

#[test]
fn only_edits_that_leave_garbage_replace_the_database() {
    let collections = |version: fn(usize) -> String| {
        let mut project = Project::new(&[]);
        let mut count = 0;
        for number in 0..30 {
            project.set(MAIN, &version(number));
            count += usize::from(project.host.collect_garbage());
            assert!(project.host.snapshot().check(MAIN).unwrap().is_ok());
        }
        count
    };
    assert_eq!(collections(|number| core(&number.to_string()) + &functions("f", 100)), 0);
    assert_eq!(collections(|number| core("0") + &functions(&format!("f{number}"), 100)), 2);
}
