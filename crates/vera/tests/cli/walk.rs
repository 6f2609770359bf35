//! Every source below a folder is taken, or reported as left out.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Project, REFUTED, Run, TIDY, UNTIDY};

fn project(files: &[&str]) -> Project {
    let project = Project::new();
    files.iter().for_each(|name| project.write(name, UNTIDY));
    project
}

pub(crate) fn git(project: &Project, folder: &str, line: &str) {
    let mut git = Command::new("git");
    git.args(line.split(' ')).current_dir(project.path(folder));
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    assert!(git.output().unwrap().status.success(), "git {line}");
}

fn run_with_git(project: &Project, line: &str) -> Run {
    project.finish(project.command(line).env("PATH", std::env::var_os("PATH").unwrap()))
}

/// The files that were checked, and what was left out with its reason.
fn searched(run: &Run) -> Value {
    let report = run.json();
    let files = report["files"].as_array().unwrap().iter().map(|file| file["file"].clone());
    let left_out = report["left_out"].as_array().into_iter().flatten();
    let left_out = left_out.map(|entry| json!([entry["path"], entry["reason"]]));
    json!([Value::from_iter(files), Value::from_iter(left_out)])
}

#[test]
fn letter_case_in_an_extension_does_not_count() {
    let project = project(&["p/tidy.Vera"]);
    project.write("p/BAD.VERA", REFUTED);
    project.write("p/TRUE.SL", "check emp |- emp;");
    let run = project.run("verify p");
    assert!(run.stdout.starts_with("FAILED: 1 of 3 files"), "{run}");
    assert!(run.stderr.starts_with("[E500] Error at p/BAD.VERA"), "{run}");
    assert_eq!(project.run("entail p/TRUE.SL").code, Some(0));
    project.run("fmt --write p");
    assert_eq!(project.read("p/tidy.Vera"), TIDY);
}

#[test]
fn an_ignore_file_outside_the_project_does_not_count() {
    let project = project(&["p/src/a.vera", "p/src/b.vera"]);
    project.write(".gitignore", "a.*");
    project.write(".ignore", "b.*");
    let both = json!([["p/src/a.vera", "p/src/b.vera"], []]);
    assert_eq!(searched(&project.run("check --json p")), both, "in no repository");

    git(&project, ".", "init");
    project.write(".gitignore", "*");
    assert_eq!(searched(&project.run("check --json p")), both, "in one that ignores the project");

    git(&project, "p", "init");
    assert_eq!(searched(&project.run("check --json p/src")), both, "in its own repository");
}

#[test]
fn the_ignore_files_of_the_repository_count_in_its_folders() {
    let project = project(&["p/src/a.vera", "p/src/b.vera", "p/src/c.vera"]);
    git(&project, "p", "init");
    project.write("p/.gitignore", "/src/a.vera");
    project.write("p/.git/info/exclude", "b.vera");
    let left_out = [["p/src/a.vera", "ignored"], ["p/src/b.vera", "ignored"]];
    let run = run_with_git(&project, "check --json p/src");
    assert_eq!(searched(&run), json!([["p/src/c.vera"], left_out]));
}

#[test]
fn what_git_tracks_is_taken_unless_an_ignore_file_names_it() {
    let tracked = ["p/a.vera", "p/gen/deep/é.vera", "p/gen.vera", "p/wrong.vera"];
    let project = project(&tracked);
    git(&project, "p", "init");
    git(&project, "p", "add .");
    project.write("p/gen/new.vera", UNTIDY);
    project.write("p/.gitignore", "gen*\nwrong*");
    project.write("p/.ignore", "wrong*");
    let left_out = [["p/gen/new.vera", "ignored"], ["p/wrong.vera", "ignored"]];
    assert_eq!(
        searched(&run_with_git(&project, "check --json p")),
        json!([tracked[..3], left_out])
    );

    let without_git = project.finish(project.command("check --json p").env("PATH", "/absent"));
    let left_out = ["p/gen", "p/gen.vera", "p/wrong.vera"].map(|path| [path, "ignored"]);
    assert_eq!(searched(&without_git), json!([["p/a.vera"], left_out]));

    run_with_git(&project, "fmt --write p");
    assert_eq!([project.read("p/gen.vera"), project.read("p/gen/new.vera")], [TIDY, UNTIDY]);
}

#[test]
fn what_is_left_out_is_named_in_every_format() {
    let sources = ["p/a.vera", "p/.b.vera", "p/.old/x/c.vera", "p/out/d.vera", "outside/e.vera"];
    let project = project(&sources);
    project.write("p/.gitignore", "out");
    symlink("../outside", project.path("p/lib")).unwrap();
    nix::unistd::mkfifo(&project.path("p/pipe.vera"), nix::sys::stat::Mode::S_IRWXU).unwrap();

    let left_out = [
        ["p/.b.vera", "hidden"],
        ["p/.old", "hidden"],
        ["p/lib", "linked_folder"],
        ["p/out", "ignored"],
        ["p/pipe.vera", "special_file"],
    ];
    assert_eq!(searched(&project.run("verify --json p")), json!([["p/a.vera"], left_out]));

    let notices = [
        "the search left out what is ignored: p/out",
        "the search left out what is hidden: p/.b.vera, p/.old",
        "the search left out what is a link to a folder: p/lib",
        "the search left out what is not a regular file: p/pipe.vera",
    ];
    let lines = |prefix| notices.map(|notice| format!("{prefix}{notice}\n")).concat();
    assert_eq!(project.run("verify --quiet p").parts(), (Some(0), "", &*lines("Warning: ")));
    assert_eq!(project.run("fmt p").parts(), (Some(0), TIDY, &*lines("Warning: ")));
    let github = project.run("check --quiet --format github p");
    assert_eq!(github.stdout, lines("::warning title=vera::"));
    let sarif = project.run("check --format sarif p").json();
    let notifications = &sarif["runs"][0]["invocations"][0]["toolExecutionNotifications"];
    assert_eq!(notifications[0]["message"]["text"], notices[0]);
}

#[test]
fn nothing_is_said_where_no_source_is_lost() {
    let project = project(&["p/src/a.vera", "p/out/b.vera", "p/.c.vera", "p/.notes/d.txt"]);
    project.write("p/.gitignore", "out");
    symlink("src", project.path("p/alias")).unwrap();
    assert_eq!(project.run("check p p/out p/.c.vera").parts(), (Some(0), "OK: 3 files\n", ""));
}

#[test]
fn a_long_list_is_cut_in_text_and_whole_in_json() {
    let project = project(&["p/a.vera"]);
    ('a'..='l').for_each(|name| project.write(&format!("p/.{name}.vera"), TIDY));
    let run = project.run("check --json p");
    assert!(run.stderr.ends_with("p/.j.vera, and 2 more\n"), "{run}");
    assert_eq!(run.json()["left_out"].as_array().unwrap().len(), 12);
}

/// Each holds a source, so that looking into it would get it listed.
fn project_with_tool_folders() -> Project {
    let folders = ["node_modules", "target", ".venv", ".tox/py3", "web/node_modules"];
    let project = project(&["p/a.vera"]);
    folders.iter().for_each(|folder| project.write(&format!("p/{folder}/x/b.vera"), UNTIDY));
    for marker in ["target/CACHEDIR.TAG", ".venv/pyvenv.cfg", ".tox/py3/pyvenv.cfg"] {
        project.write(&format!("p/{marker}"), "");
    }
    project
}

#[test]
fn the_folder_of_a_tool_is_passed_over_in_silence_if_it_is_ignored_or_hidden() {
    let project = project_with_tool_folders();
    project.write("p/.gitignore", "node_modules\ntarget/");
    symlink("../../p/target", project.path("p/web/.build")).unwrap();
    assert_eq!(project.run("check p").parts(), (Some(0), "OK: 1 file\n", ""));
    project.write("p/web/a.vera", TIDY);
    assert_eq!(project.run("check p/web").stdout, "OK: 2 files\n", "no ignore file is in it");
    assert_eq!(project.run("check p/web").stderr, "", "a hidden link to a tool's folder");

    std::fs::remove_file(project.path("p/target/CACHEDIR.TAG")).unwrap();
    project.write("p/.tox/mine.vera", TIDY);
    let left_out = [["p/.tox", "hidden"], ["p/target", "ignored"]];
    let expected = json!([["p/a.vera", "p/web/a.vera"], left_out]);
    assert_eq!(searched(&project.run("check --json p")), expected);
}

#[test]
fn the_folder_of_a_tool_is_searched_if_it_is_not_ignored_or_is_tracked_or_named() {
    let project = project_with_tool_folders();
    let files = |folders: &[&str]| {
        let sources = folders.iter().map(|folder| format!("p/{folder}/x/b.vera"));
        json!([Value::from_iter(["p/a.vera".to_owned()].into_iter().chain(sources)), []])
    };
    let check = |line| searched(&run_with_git(&project, line));
    assert_eq!(check("check --json p"), files(&["node_modules", "target", "web/node_modules"]));

    git(&project, "p", "init");
    git(&project, "p", "add target");
    project.write("p/.gitignore", "node_modules\ntarget/");
    assert_eq!(check("check --json p"), files(&["target"]));
    assert_eq!(check("check --json p p/.venv"), files(&["target", ".venv"]));
}
