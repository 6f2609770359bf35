//! Symbolic links: sound, dangling and in loops.

use std::os::unix::fs::symlink;

use crate::{PROVED, Project, REFUTED, TIDY, UNTIDY};

#[test]
fn a_link_gives_the_report_of_its_file() {
    let project = Project::new();
    let script = include_str!("../../../../test-data/entail/segments.smt2");
    for (name, text, lines) in [
        (
            "a.vera",
            REFUTED,
            &["verify @", "run @ -- 7", "test @", "why @ same", "ast @", "fmt @"][..],
        ),
        ("a.sl", "check emp |- false;", &["verify @", "entail @"]),
        ("a.smt2", script, &["entail @"]),
    ] {
        let outputs = || {
            Vec::from_iter(lines.iter().map(|it| project.run(&it.replace('@', name)).to_string()))
        };
        project.write(name, text);
        let expected = outputs();
        std::fs::rename(project.path(name), project.path(&format!("{name}.real"))).unwrap();
        symlink(format!("{name}.real"), project.path(name)).unwrap();
        assert_eq!(outputs(), expected);
    }
}

#[test]
fn a_broken_link_is_named_as_one() {
    let project = Project::new();
    for (command, name) in
        [("verify", "a.vera"), ("fmt --write", "b.vera"), ("entail", "c.sl"), ("entail", "d")]
    {
        for (target, cause) in [("gone", "(a symbolic link to gone)"), (name, "symbolic links")] {
            symlink(target, project.path(name)).unwrap();
            let run = project.run(&format!("{command} {name}"));
            assert!(run.code == Some(1) && run.stderr.contains(cause), "{command}: {run}");
            assert!(project.path(name).is_symlink() && !project.path("gone").exists());
            std::fs::remove_file(project.path(name)).unwrap();
        }
    }
}

#[test]
fn an_import_follows_a_link_and_says_when_it_cannot() {
    let project = Project::new();
    project.write("main.vera", "import lib;");
    project.write("shared/real.vera", format!("module lib;\n{PROVED}"));
    for (target, code) in
        [("shared/real.vera", None), ("gone", Some("E012")), ("lib.vera", Some("E013"))]
    {
        symlink(target, project.path("lib.vera")).unwrap();
        let report = project.run("check --json main.vera").json();
        assert_eq!(report["diagnostics"][0]["error_code"].as_str(), code, "{target}");
        std::fs::remove_file(project.path("lib.vera")).unwrap();
    }
}

#[test]
fn a_folder_is_searched_past_broken_links_with_a_warning() {
    let project = Project::new();
    project.write("real.txt", UNTIDY);
    project.write("src/plain.vera", TIDY);
    for (target, link) in [
        ("../real.txt", "src/linked.vera"),
        ("gone", "src/dangling.vera"),
        ("loop.vera", "src/loop.vera"),
        ("gone", "src/.#plain.vera"),
        ("..", "src/up"),
        ("src", "alias"),
    ] {
        symlink(target, project.path(link)).unwrap();
    }
    for (line, stdout) in [
        ("check src", "OK: 2 files\n"),
        ("check alias", "OK: 2 files\n"),
        ("fmt --write src", "Formatted: src/linked.vera\nFormatted: src/plain.vera\n"),
    ] {
        let run = project.run(line);
        assert_eq!((run.code, &*run.stdout), (Some(0), stdout));
        let folder = line.rsplit(' ').next().unwrap();
        let warnings = format!(
            "Warning: the search left out what is a link to a folder: {folder}/up\n\
             Warning: the search left out what is a link that dangles or loops: \
             {folder}/dangling.vera, {folder}/loop.vera\n"
        );
        assert_eq!(run.stderr, warnings);
    }
    assert!(project.path("src/linked.vera").is_symlink());
    assert_eq!(project.read("real.txt"), TIDY);
}
