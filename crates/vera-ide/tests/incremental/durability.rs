//! An edit in memory does not look into the memos of files on disk, and still sees them change.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use vera_ide::{Change, Executions, Host};

use crate::fixture::{counting, function};

/// A main file in memory, which imports a library on disk.
struct Project {
    host: Host,
    main: PathBuf,
    library: PathBuf,
    _folder: TempDir,
}

/// `size` functions that each give `value`, and promise to give it.
fn library(size: usize, value: i64) -> String {
    let ensures = format!("@Int.result == {value}");
    let each = |n| function(&format!("f{n}(-> @Int)"), "true", &ensures, &value.to_string());
    (0..size).map(each).collect()
}

fn main(body: &str) -> String {
    format!("import library(f0);\n{}", function("main(-> @Int)", "true", "@Int.result > 0", body))
}

impl Project {
    fn new(size: usize) -> Project {
        let folder = TempDir::new().unwrap();
        let (main, library_path) =
            (folder.path().join("main.vera"), folder.path().join("library.vera"));
        fs::write(&library_path, library(size, 1)).unwrap();
        Project { host: Host::new(counting()), main, library: library_path, _folder: folder }
    }

    fn apply(&mut self, edit: impl FnOnce(&mut Change, &Project)) {
        let mut change = Change::new();
        edit(&mut change, self);
        self.host.apply(change);
    }

    fn is_ok(&self) -> bool {
        self.host.snapshot().verify(&self.main).unwrap().is_ok()
    }

    /// What the second of two bodies of `main` costs.
    fn cost_of_an_edit(&mut self) -> Executions {
        let mut cost = Executions::default();
        for body in ["f0()", "f0() + 1"] {
            self.apply(|change, project| _ = change.set_text(&project.main, main(body)));
            assert!(self.is_ok());
            cost = self.host.take_executions();
        }
        cost
    }
}

#[test]
fn an_edit_neither_runs_nor_confirms_more_inside_a_larger_library_on_disk() {
    let [small, large] = [2, 40].map(|size| Project::new(size).cost_of_an_edit());
    assert!(small.total() > 0);
    assert_eq!(small.total(), large.total());
    for query in ["lowered_function", "checked_body", "obligations"] {
        assert_eq!(small.confirmations_of(query), large.confirmations_of(query), "{query}");
    }
}

#[test]
fn an_edit_confirms_each_body_of_a_library_in_memory() {
    let mut project = Project::new(40);
    project.apply(|change, project| _ = change.set_text(&project.library, library(40, 1)));
    assert!(project.cost_of_an_edit().confirmations_of("checked_body") >= 40);
}

#[test]
fn a_library_that_was_read_from_disk_can_still_change() {
    let mut project = Project::new(2);
    project.cost_of_an_edit();

    fs::write(&project.library, library(2, -5)).unwrap();
    project.apply(|change, _| _ = change.reload_all());
    assert!(!project.is_ok());

    for (value, is_ok) in [(1, true), (-7, false), (2, true)] {
        project.apply(|change, project| _ = change.set_text(&project.library, library(2, value)));
        assert_eq!(project.is_ok(), is_ok, "{value}");
    }
}
