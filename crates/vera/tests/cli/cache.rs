//! The cache on disk, shown by what did not reach the solver.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::{PROVED, Project, REFUTED};

impl Project {
    /// The functions solved and replayed by a run whose report equals an uncached one.
    fn counts(&self, line: &str) -> (u64, u64) {
        let mut report = self.run(&format!("verify --json --stats {line}")).json();
        let stats = report.as_object_mut().unwrap().remove("stats").unwrap();
        assert_eq!(report, self.run(&format!("verify --json {line} --cache off")).json());
        let count = |key: &str| stats[key].as_u64().unwrap();
        assert_eq!(count("solver_queries") == 0, count("functions_solved") == 0);
        (count("functions_solved"), count("functions_replayed"))
    }

    fn entries(&self) -> Value {
        self.run("cache stats --json").json()["entries"].clone()
    }
}

#[test]
fn a_new_process_solves_only_what_changed() {
    let project = Project::new();
    project.write("a.vera", format!("{PROVED}{REFUTED}"));
    assert_eq!(project.counts("a.vera"), (2, 0));
    project.write("b.vera", format!("\n{REFUTED}{PROVED}"));
    assert_eq!(project.counts("b.vera"), (0, 2));
    project.write("a.vera", format!("{}{REFUTED}", PROVED.replace("+ 1", "+ 2")));
    assert_eq!(project.counts("a.vera"), (1, 1));
    assert_eq!(project.counts("a.vera --timeout-ms 9000"), (2, 0));
}

#[test]
fn only_use_replays_and_off_writes_nothing() {
    let project = Project::new();
    assert_eq!(project.counts("proved.vera --cache off"), (1, 0));
    project.run("check proved.vera");
    assert!(!project.0.path().join(".cache").exists());
    for mode in ["refresh", "refresh", "verify", "off"] {
        assert_eq!(project.counts(&format!("proved.vera --cache {mode}")), (1, 0));
    }
    let stats = "Functions: 0 solved, 1 replayed\nSolver queries: 0\n";
    assert_eq!(project.run("verify --stats --quiet proved.vera").parts(), (Some(0), stats, ""));
}

#[test]
fn flags_beat_variables_which_beat_the_default() {
    let project = Project::new();
    let root = project.0.path();
    let run = |line, mode| project.finish(project.command(line).env("VERA_CACHE", mode));
    run("verify proved.vera", "off");
    run("verify proved.vera --cache use --cache-dir file:é", "off");
    assert!(root.join("file:é").is_dir() && !root.join(".cache").exists());

    let refusal = "Error: VERA_CACHE: `on` is not one of use, verify, refresh and off\n";
    assert_eq!(run("verify proved.vera", "on").parts(), (Some(1), "", refusal));

    let mut command = project.command("verify proved.vera");
    project.finish(command.env("VERA_CACHE_DIR", "").env("HOME", root.join("home")));
    let default = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    assert!(root.join("home").join(default).join("vera").is_dir());
}

#[test]
fn a_new_cache_is_private_and_only_the_default_one_is_made_so() {
    let project = Project::new();
    let default = if cfg!(target_os = "macos") { "Library/Caches/vera" } else { ".cache/vera" };
    for (folder, flags, made_private) in
        [(default, "", true), ("shared", "--cache-dir shared", false)]
    {
        let paths = [project.path(folder), project.path(folder).join("outcomes-v1.sqlite")];
        let modes_after_a_run = || {
            let mut command = project.command(&format!("verify proved.vera {flags}"));
            let run =
                project.finish(command.env("VERA_CACHE_DIR", "").env("HOME", project.path("")));
            assert_eq!((run.code, &*run.stderr), (Some(0), ""));
            paths.each_ref().map(|path| path.metadata().unwrap().permissions().mode() & 0o777)
        };
        let (private, open) = ([0o700, 0o600], [0o755, 0o644]);
        assert_eq!(modes_after_a_run(), private);
        for (path, mode) in paths.iter().zip(open) {
            fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
        }
        assert_eq!(modes_after_a_run(), if made_private { private } else { open });
    }
}

#[test]
fn trouble_costs_one_warning() {
    let project = Project::new();
    let sound = project.run("verify proved.vera");
    project.write(".cache/outcomes-v1.sqlite", "not a database ".repeat(500));
    project.write("taken", "a file");
    for (flags, warning) in [("", "was damaged"), ("--cache-dir taken", "cannot use the cache")] {
        let run = project.run(&format!("verify proved.vera {flags}"));
        assert_eq!((run.code, &run.stdout), (Some(0), &sound.stdout));
        assert!(run.stderr.lines().count() == 1 && run.stderr.contains(warning), "{run}");
    }
    assert_eq!(project.counts("proved.vera"), (0, 1));
}

#[test]
fn stats_and_clear() {
    let project = Project::new();
    assert_eq!(project.entries(), json!(0));
    project.run("verify proved.vera");
    // One problem's outcomes, and the module's results from the checker and the verifier.
    assert_eq!(project.entries(), json!(3));
    assert!(project.run("cache stats").stdout.starts_with("Folder:  $PWD/.cache\nEntries: 3\n"));

    project.write(".cache/notes.txt", "mine");
    assert_eq!(project.run("cache clear").parts(), (Some(0), "Cleared $PWD/.cache\n", ""));
    assert_eq!(fs::read_dir(project.0.path().join(".cache")).unwrap().count(), 1);
    assert_eq!(project.counts("proved.vera"), (1, 0));
    assert!(project.run("cache").stderr.contains("not provided: <stats|clear>"));
}

/// Release 0.1.0 wrote the file, on these two programs. Its lanes were others, so its outcomes are
/// kept and not used.
#[test]
fn a_cache_of_the_first_release_opens_whole_and_takes_new_entries() {
    let project = Project::new();
    let stored = include_bytes!("../../../../test-data/cache/outcomes-v1.sqlite");
    project.write(".cache/outcomes-v1.sqlite", stored);
    let old_entries = project.entries().as_u64().unwrap();
    assert!(old_entries > 0);
    assert_eq!(project.counts("proved.vera refuted.vera"), (2, 0));
    assert_eq!(project.counts("proved.vera refuted.vera"), (0, 2));
    assert_eq!(project.counts("proved.vera refuted.vera --cache verify"), (2, 0));

    let empty = Project::new();
    empty.counts("proved.vera refuted.vera");
    assert_eq!(project.entries(), json!(old_entries + empty.entries().as_u64().unwrap()));
}
