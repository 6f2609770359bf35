//! Runs the examples of the manual, and compares what they print with what is shown.
//!
//! Each page has a folder of its own, with a copy of `test-data/examples`. A block marked
//! `vera NAME` (or `sl NAME`) is saved there, and each `$` line of a `console` block is run there.
//! Any other `vera` block must parse, or be an excerpt of an example.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Project;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

struct Page {
    project: Project,
    examples: String,
    commands: usize,
}

impl Page {
    fn new() -> Page {
        let mut page = Page { project: Project::new(), examples: String::new(), commands: 0 };
        for entry in walkdir::WalkDir::new(root().join("test-data/examples")) {
            let path = entry.unwrap().into_path();
            if let Ok(text) = fs::read_to_string(&path) {
                page.project.write(path.strip_prefix(root()).unwrap().to_str().unwrap(), &text);
                page.examples += &text;
            }
        }
        page
    }

    /// The page as it should read.
    fn render(&mut self, text: &str) -> String {
        let mut parts: Vec<String> = text.split("\n```").map(str::to_owned).collect();
        for block in parts.iter_mut().skip(1).step_by(2) {
            let (info, body) = block.split_once('\n').unwrap();
            match info.split_once(' ') {
                Some((_, name)) => self.project.write(name, format!("{body}\n")),
                None if info == "console" => *block = format!("{info}\n{}", self.session(body)),
                None if info == "vera" && !self.examples.contains(body) => {
                    self.project.write("block.vera", body);
                    assert_eq!(self.project.run("parse block.vera").code, Some(0), "{body}");
                }
                None => {}
            }
        }
        parts.join("\n```")
    }

    fn session(&mut self, shown: &str) -> String {
        let binary = Path::new(env!("CARGO_BIN_EXE_vera"));
        let mut actual = String::new();
        for line in shown.lines().filter_map(|line| line.strip_prefix("$ ")) {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(self.project.0.path());
            shell.env_clear().env("VERA_CACHE_DIR", self.project.0.path().join(".cache"));
            shell.env("PATH", format!("{}:/usr/bin:/bin", binary.parent().unwrap().display()));
            let output = self.project.finish(&mut shell).stdout;
            actual += format!("$ {line}\n{output}").trim_end();
            actual.push('\n');
            self.commands += 1;
        }
        actual.trim_end().to_owned()
    }
}

#[test]
fn every_example_prints_what_is_shown() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for path in pages.chain([root().join("README.md")]) {
        let (shown, mut page) = (fs::read_to_string(&path).unwrap(), Page::new());
        let actual = page.render(&shown);
        if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
            fs::write(&path, &actual).unwrap();
        } else {
            similar_asserts::assert_eq!(shown, actual, "{}", path.display());
        }
        commands += page.commands;
    }
    assert!(commands > 0);
}
