//! Runs the examples of the manual, and refuses a block that nothing tests.
//!
//! `docs/contributing.md` lists the kinds of block. Each page has a folder of its own, with a copy
//! of `test-data/examples`.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{assert_page, pages, read, root};
use crate::{Project, Run};

/// What a line of an `sh` block finds as `program.vera`.
const PROGRAM: &str = "\
public fn main(-> @Nat) requires(true) ensures(true) effects(pure) { gcd(12, 18) }

public fn gcd(@Nat, @Nat -> @Nat) requires(true) ensures(true) decreases(@Nat.0) effects(pure)
{ if @Nat.0 == 0 then { @Nat.1 } else { gcd(@Nat.0, @Nat.1 % @Nat.0) } }
";

struct Page<'a> {
    path: &'a str,
    project: Project,
    examples: String,
}

impl Page<'_> {
    fn new(path: &str) -> Page<'_> {
        let mut page = Page { path, project: Project::new(), examples: String::new() };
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
    fn render(&self, text: &str) -> String {
        let mut parts: Vec<String> = text.split("\n```").map(str::to_owned).collect();
        for block in parts.iter_mut().skip(1).step_by(2) {
            let (info, body) = block.split_once('\n').unwrap();
            if info == "console" {
                *block = format!("{info}\n{}", self.session(body));
            } else if let Err(why) = self.try_block(info, body) {
                panic!("{}: {why}; see docs/contributing.md\n```{block}\n```", self.path);
            }
        }
        parts.join("\n```")
    }

    fn try_block(&self, info: &str, body: &str) -> Result<(), String> {
        let (language, name) = info.split_once(' ').unwrap_or((info, ""));
        match (language, name, self.path) {
            ("vera" | "sl" | "smt2", name, _) if !name.is_empty() => {
                self.project.write(name, format!("{body}\n"));
                Ok(())
            }
            ("vera", "", _) if self.examples.contains(body) => Ok(()),
            ("vera", "", _) => succeeded(self.project.run_with_stdin("parse -", body)),
            ("sh", "", _) => body.lines().try_for_each(try_line),
            ("json", "", _) => match serde_json::from_str::<serde_json::Value>(body) {
                Ok(_) => Ok(()),
                Err(error) => Err(error.to_string()),
            },
            // A shape or a diagram, which is no example.
            ("text" | "", "", _) => Ok(()),
            // A doctest of `vera-ide`, and the output of `explain.rs`.
            ("rust", "", "docs/embedding.md") | ("diff", "", "docs/codes.md") => Ok(()),
            _ if read(".ci/try-manual").contains(&format!("block {} '{info}'", self.path)) => {
                Ok(())
            }
            _ => Err("nothing tests this block".to_owned()),
        }
    }

    fn session(&self, shown: &str) -> String {
        let lines = shown.lines().filter_map(|line| line.strip_prefix("$ "));
        let runs = lines.map(|line| format!("$ {line}\n{}", shell(&self.project, line).stdout));
        runs.map(|run| run.trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }
}

/// A line with no output shown must succeed, and draw no note.
fn try_line(line: &str) -> Result<(), String> {
    match line.split_whitespace().next() {
        Some("vera") => {
            let project = Project(tempfile::tempdir().unwrap());
            project.write("program.vera", PROGRAM);
            succeeded(shell(&project, line))
        }
        // Commands that build or test this repository cannot be run from inside its tests.
        Some("cargo" | ".ci/run" | "#") | None => Ok(()),
        Some(_) => Err(format!("nothing runs `{line}`")),
    }
}

fn succeeded(run: Run) -> Result<(), String> {
    let clean = run.code == Some(0) && !run.stdout.contains("Note: ");
    if clean { Ok(()) } else { Err(run.to_string()) }
}

/// With both streams on stdout.
fn shell(project: &Project, line: &str) -> Run {
    let binary = Path::new(env!("CARGO_BIN_EXE_vera"));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(project.0.path());
    shell.env_clear().env("VERA_CACHE_DIR", project.0.path().join(".cache"));
    shell.env("PATH", format!("{}:/usr/bin:/bin", binary.parent().unwrap().display()));
    project.finish(&mut shell)
}

#[test]
fn every_example_prints_what_is_shown() {
    for path in pages() {
        let shown = read(&path);
        let actual = Page::new(&path).render(&shown);
        if actual != shown {
            assert_page(&path, &actual);
        }
    }
}

#[test]
fn a_wrong_or_untested_example_is_refused() {
    let page = Page::new("docs/new.md");
    assert_eq!(page.session("$ vera version\nvera 9"), "$ vera version\nvera 0.2.5");
    assert_eq!(page.try_block("sh", "vera check program.vera"), Ok(()));
    for (info, body) in [
        ("sh", "vera check program.vera --unheard-of"),
        ("sh", "vera check absent.vera"),
        ("sh", "make"),
        ("sh named", "vera version"),
        ("vera", "fn fn"),
        ("json", "{"),
        ("rust", "fn main() {}"),
    ] {
        assert!(page.try_block(info, body).is_err(), "{info}: {body}");
    }
}
