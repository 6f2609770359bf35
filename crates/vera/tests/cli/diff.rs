//! `vera diff`, between files and against Git.

use std::process::Command;

use crate::{PROVED, Project, Run};

fn weakened() -> String {
    PROVED.replace("result >", "result >=")
}

impl Project {
    fn git(&self, line: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=user", "-c", "user.email=user@example.com"]);
        let run = self.finish(git.args(line.split_whitespace()).current_dir(self.path(".")));
        assert_eq!(run.code, Some(0), "{run}");
        run.stdout
    }

    /// With a PATH, on which Git is found.
    fn run_beside_git(&self, line: &str) -> Run {
        self.finish(self.command(line).env("PATH", std::env::var_os("PATH").unwrap()))
    }
}

#[test]
fn a_broken_promise_fails_in_every_format() {
    let project = Project::new();
    project.write("weak.vera", weakened());
    assert_eq!(
        project.run("diff weak.vera proved.vera").parts(),
        (Some(0), "OK: every promise is kept, in 1 file\n", "")
    );
    let change = &project.run("diff proved.vera weak.vera --json").json()["changes"][0];
    assert_eq!(
        (change["kind"].as_str(), change["function"].as_str()),
        (Some("ensures"), Some("next"))
    );
    for (format, mark) in [
        ("concise", "weak.vera:3:3: E590"),
        ("github", "::error file=weak.vera"),
        ("sarif", "E590"),
    ] {
        let run = project.run(&format!("diff proved.vera weak.vera --format {format}"));
        assert!(run.code == Some(1) && run.stdout.contains(mark), "{run}");
    }
}

#[test]
fn the_old_version_and_its_imports_come_from_git_and_the_work_tree_stays() {
    let project = Project::new();
    let good = |body| {
        format!(
            "public fn good(@Int -> @Bool) requires(true) ensures(true) effects(pure) {{ {body} }}"
        )
    };
    project.write("café/lib.vera", good("@Int.0 > 0"));
    project.write(
        "café/main.vera",
        "\u{feff}import lib;\r\npublic fn f(-> @Int) requires(true) ensures(good(@Int.result)) effects(pure) { 1 }",
    );
    project.write(".gitignore", ".cache\n");
    project.git("init --quiet");
    project.git("add .");
    project.git("commit --quiet --message first");

    project.write("café/lib.vera", good("@Int.0 >= 1"));
    assert_eq!(project.run_beside_git("diff --base HEAD").code, Some(0));
    project.write("café/lib.vera", good("true"));
    std::fs::remove_file(project.path("proved.vera")).unwrap();
    let status = project.git("status --porcelain");
    let kinds = |line| {
        let changes = project.run_beside_git(line).json()["changes"].take();
        Vec::from_iter(
            changes.as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap().to_owned()),
        )
    };
    assert_eq!(kinds("diff --json --base HEAD café/main.vera"), ["ensures"]);
    assert_eq!(kinds("diff --json --base HEAD proved.vera"), ["removed"]);
    assert_eq!(project.git("status --porcelain"), status);

    for line in [
        "diff --base nowhere",
        "diff --base=--output=x",
        "diff --base HEAD misspelt",
        "diff refuted.vera",
    ] {
        let run = project.run_beside_git(line);
        assert!(run.code == Some(1) && run.stderr.starts_with("Error: "), "{line}: {run}");
    }
    assert_eq!(project.git("status --porcelain"), status);
}
