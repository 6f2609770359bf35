//! `--watch`, driven by real changes to files.

use std::fs;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Deserializer, Value, json};

use crate::{PROVED, Project, REFUTED};

struct Watching {
    child: Child,
    reports: Receiver<Value>,
}

impl Watching {
    fn start(project: &Project, line: &str) -> Self {
        let mut command = project.command(&format!("{line} --watch --json"));
        command.env("PATH", std::env::var_os("PATH").unwrap());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let documents = Deserializer::from_reader(child.stdout.take().unwrap()).into_iter();
        let (sender, reports) = mpsc::channel();
        std::thread::spawn(move || {
            documents.map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, reports }
    }

    /// A change of several steps may be reported half done first. The limit only ends a hang.
    fn until(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let next = || self.reports.recv_timeout(Duration::from_secs(120)).unwrap();
        std::iter::repeat_with(next).find(wanted).unwrap()
    }

    fn until_files(&self, wanted: Value) -> Value {
        let brief = |file: &Value| json!([file["file"], file["ok"]]);
        self.until(|it| {
            it["files"]
                .as_array()
                .is_some_and(|it| Value::from_iter(it.iter().map(brief)) == wanted)
        })
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn files_are_noticed_as_they_are_edited_created_renamed_and_deleted() {
    let project = Project::new();
    let at = |name| project.0.path().join(name);
    project.write("src/a.vera", PROVED);
    let watching = Watching::start(&project, "verify src --cache off --stats");
    watching.until_files(json!([["src/a.vera", true]]));

    fs::rename(at("refuted.vera"), at("src/b.vera")).unwrap();
    let report = watching.until_files(json!([["src/a.vera", true], ["src/b.vera", false]]));
    assert_eq!(report["stats"]["functions_solved"], 1, "the database is warm");

    project.write("src/b.vera", REFUTED.replace("!= 7", "== @Int.0"));
    watching.until_files(json!([["src/a.vera", true], ["src/b.vera", true]]));
    fs::create_dir(at("src/new")).unwrap();
    fs::rename(at("src/a.vera"), at("src/new/c.vera")).unwrap();
    watching.until_files(json!([["src/b.vera", true], ["src/new/c.vera", true]]));
    project.write("src/new/c.vera", REFUTED);
    watching.until_files(json!([["src/b.vera", true], ["src/new/c.vera", false]]));
    project.write("src/.gitignore", "new");
    watching.until_files(json!([["src/b.vera", true]]));

    fs::remove_dir_all(at("src")).unwrap();
    watching.until(|report| report["ok"] == false);
    project.write("src/d.sl", "");
    watching.until(|report| report["files"][0]["file"] == "src/d.sl");
}

#[test]
fn what_is_left_out_follows_the_ignore_files_and_what_git_tracks() {
    let project = Project::new();
    project.write("src/a.vera", PROVED);
    crate::walk::git(&project, ".", "init");
    let watching = Watching::start(&project, "check src");
    watching.until_files(json!([["src/a.vera", true]]));

    project.write(".gitignore", "B.*");
    project.write("src/B.VERA", "module");
    watching.until(|report| report["left_out"][0]["path"] == "src/B.VERA");
    crate::walk::git(&project, ".", "add --force src/B.VERA");
    watching.until_files(json!([["src/B.VERA", false], ["src/a.vera", true]]));
    project.write("src/B.VERA", PROVED);
    watching.until_files(json!([["src/B.VERA", true], ["src/a.vera", true]]));
}

#[test]
fn an_import_is_watched_even_before_its_folder_exists() {
    let project = Project::new();
    project.write("main.vera", "import deep.lib;");
    let watching = Watching::start(&project, "check main.vera");
    watching.until(|report| report["diagnostics"][0]["error_code"] == "E012");
    project.write("deep/lib.vera", format!("module deep.lib;\n{PROVED}"));
    watching.until(|report| report["ok"] == true);
    project.write("deep/lib.vera", "module");
    watching.until(|report| report["diagnostics"][0]["error_code"] == "E013");
}

#[test]
fn an_import_is_verified_again_and_a_new_folder_becomes_a_root() {
    let project = crate::imports::shop("at_least_zero(@Int.0)");
    let watching = Watching::start(&project, "verify moved");
    watching.until(|report| report["ok"] == false);
    project.write("shop/.ignore", "util");
    fs::rename(project.path("shop"), project.path("moved")).unwrap();
    watching.until(|report| report["ok"] == true && report["modules"] == 4);

    project.write("moved/util/num.vera", project.read("moved/util/num.vera").replace("max", "min"));
    watching.until(|report| report["files"][0]["diagnostics"][0]["error_code"] == "E500");
}

#[test]
fn stdin_cannot_be_watched() {
    let refusal = "Error: --watch cannot read stdin\n";
    assert_eq!(Project::new().run("check --watch -").parts(), (Some(1), "", refusal));
}

#[test]
fn an_entailment_is_decided_again_after_an_edit() {
    let project = Project::new();
    project.write("a.sl", "check list(x) |- ls(x, nil);");
    let watching = Watching::start(&project, "verify a.sl");
    watching.until(|report| report["obligations"][0]["status"] == "verified");
    project.write("a.sl", "check list(x) |- ls(x, y);");
    watching.until(|report| report["obligations"][0]["status"] == "violated");
}
