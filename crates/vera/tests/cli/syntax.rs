//! `vera fmt`, `vera parse` and `vera ast`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use crate::{PROVED, Project, TIDY, UNTIDY};

#[test]
fn fmt_prints_and_checks_without_writing() {
    let project = Project::new();
    project.write("a.vera", UNTIDY);
    project.write("crlf.vera", PROVED.replace('\n', "\r\n"));
    assert_eq!(project.run("fmt a.vera").parts(), (Some(0), TIDY, ""));
    assert_eq!(project.run_with_stdin("fmt -", UNTIDY).parts(), (Some(0), TIDY, ""));
    assert_eq!(
        project.run("fmt --write a.vera --check proved.vera crlf.vera").parts(),
        (Some(1), "OK: proved.vera\n", "Would reformat: a.vera\nWould reformat: crlf.vera\n")
    );
    assert_eq!(project.read("a.vera"), UNTIDY);
}

#[test]
fn fmt_writes_a_folder_and_leaves_alone_what_it_should() {
    let project = Project::new();
    for name in ["src/café.vera", "src/z/b.vera", "src/.old/c.vera", "src/skip.vera", "src/d.txt"]
    {
        project.write(name, UNTIDY);
    }
    project.write("src/.ignore", "skip.vera\n");
    project.write("src/broken.vera", "type  A = ;");
    let run = project.run("fmt --write src");
    assert_eq!(run.stdout, "Formatted: src/café.vera\nFormatted: src/z/b.vera\n");
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.contains("[E005] Error at src/broken.vera, line 1"), "{run}");
    assert_eq!(project.read("src/broken.vera"), "type  A = ;");
    assert_eq!(project.read("src/z/b.vera"), TIDY);
    for name in ["src/.old/c.vera", "src/skip.vera", "src/d.txt"] {
        assert_eq!(project.read(name), UNTIDY);
    }
}

#[test]
fn fmt_writes_through_a_link_keeps_the_mode_and_skips_a_tidy_file() {
    let project = Project::new();
    let (real, link) = (project.0.path().join("real/a.vera"), project.0.path().join("link.vera"));
    project.write("real/a.vera", UNTIDY);
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    assert_eq!(project.run("fmt --write link.vera").code, Some(0));
    assert!(link.is_symlink());
    assert_eq!(project.read("real/a.vera"), TIDY);
    let written = fs::metadata(&real).unwrap();
    assert_eq!(written.mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(real.parent().unwrap()).unwrap().count(), 1);

    assert_eq!(project.run("fmt --write link.vera").code, Some(0));
    let again = fs::metadata(&real).unwrap();
    assert_eq!(again.ino(), written.ino());
    assert_eq!(again.modified().unwrap(), written.modified().unwrap());
}

#[test]
fn fmt_names_what_it_cannot_do() {
    let project = Project::new();
    project.write("locked.vera", UNTIDY);
    let locked = project.0.path().join("locked.vera");
    fs::set_permissions(locked, Permissions::from_mode(0o444)).unwrap();
    project.write("latin.vera", b"-- caf\xe9\n");
    project.write("empty/notes.txt", "");
    for (line, cause) in [
        ("fmt --write locked.vera", "it is read-only"),
        ("fmt --write latin.vera", "not valid UTF-8"),
        ("fmt --write absent.vera", "file not found"),
        ("fmt --write -", "not a regular file"),
        ("fmt --check empty", "no .vera file"),
        ("fmt", "the following required arguments were not provided: <PATH>"),
    ] {
        let run = project.run(line);
        assert!(run.code == Some(1) && run.stderr.contains(cause), "{line}: {run}");
    }
    assert_eq!(project.read("locked.vera"), UNTIDY);
}

#[test]
fn trees_are_printed() {
    let project = Project::new();
    let program = "fn f(@Int /* n */ -> @String) requires(true) effects(<IO>)\n\
                   { \"é\\u{202e}\\((0.00001) |> g(2))\" } -- end";
    project.write("a.vera", program);
    insta::assert_snapshot!("parse", project.run("parse a.vera"));
    insta::assert_snapshot!("ast", project.run("ast a.vera"));

    let run = project.run("ast --json a.vera");
    assert!(run.stdout.is_ascii());
    let function = &run.json()["declarations"][0]["decl"];
    assert_eq!(function["param_annotations"][0], "n");
    let parts = &function["body"]["expr"]["parts"];
    assert_eq!(parts[0], "é\u{202e}");
    assert_eq!(parts[1]["piped"], true);
    assert_eq!(parts[1]["args"][0]["value"], 0.00001);
    let span = serde_json::json!({"line": 2, "column": 15, "end_line": 2, "end_column": 32});
    assert_eq!(parts[1]["span"], span);
}

#[test]
fn a_syntax_error_has_no_tree() {
    let project = Project::new();
    project.write("broken.vera", "type A = ;");
    let run = project.run("parse broken.vera");
    assert_eq!((run.code, run.stdout.as_str()), (Some(1), ""));
    let run = project.run("ast --json broken.vera");
    assert_eq!(run.code, Some(1));
    assert_eq!(run.json()["diagnostics"][0]["error_code"], "E005");
}
