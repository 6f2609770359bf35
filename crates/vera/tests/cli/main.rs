//! The built binary, as users and scripts meet it.

mod arguments;
mod cache;
mod checks;
mod diff;
mod effects;
mod entail;
mod erase;
mod explain;
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "causes faults with system calls that have no safe wrapper")]
mod faults;
mod files;
mod fix;
mod formats;
mod imports;
mod infer;
mod library;
#[allow(unsafe_code, reason = "sets resource limits between `fork` and `exec`")]
mod limits;
mod links;
mod logging;
mod manual;
mod mcp;
mod policy;
#[allow(unsafe_code, reason = "opens a pseudo-terminal")]
mod progress;
mod projects;
mod proofs;
mod quoting;
mod reports;
mod run;
mod serve;
mod short_output;
mod syntax;
mod testing;
mod walk;
mod watch;

use std::fmt;
use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const PROVED: &str = "\
public fn next(@Int -> @Int)
  requires(true)
  ensures(@Int.result > @Int.0)
  effects(pure)
{
  @Int.0 + 1
}
";

/// Only one input refutes it, so the report does not depend on the solver's taste.
const REFUTED: &str = "\
public fn same(@Int -> @Int)
  requires(true)
  ensures(@Int.result != 7)
  effects(pure)
{
  @Int.0
}
";

/// A warning, and then an error.
const ILL_TYPED: &str = "\
public fn later(@Int -> @Int)
  requires(true)
  ensures(true)
  effects(pure)
{
  ?
}

public fn wrong(@Int -> @Int)
  requires(true)
  ensures(true)
  effects(pure)
{
  @Int.0 + \"café 😀\"
}
";

const UNTIDY: &str = "type  Id=Int ;";
const TIDY: &str = "type Id = Int;\n";

/// A working directory that holds `proved.vera`, `refuted.vera` and `ill_typed.vera`.
struct Project(TempDir);

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("proved.vera", PROVED);
        project.write("refuted.vera", REFUTED);
        project.write("ill_typed.vera", ILL_TYPED);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// With an empty environment, which also shows that the binary finds Z3 by itself.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vera"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).env_clear();
        command.env("VERA_CACHE_DIR", self.0.path().join(".cache"));
        command
    }

    fn run(&self, line: &str) -> Run {
        self.finish(&mut self.command(line))
    }

    fn run_with_stdin(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_ref()).unwrap();
        stdin.rewind().unwrap();
        self.finish(self.command(line).stdin(stdin))
    }

    fn finish(&self, command: &mut Command) -> Run {
        self.outcome(command.output().unwrap())
    }

    fn outcome(&self, output: Output) -> Run {
        let root = self.0.path().canonicalize().unwrap();
        let text =
            |bytes| String::from_utf8(bytes).unwrap().replace(root.to_str().unwrap(), "$PWD");
        Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Run {
    /// Fails unless stdout is exactly one document.
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    fn parts(&self) -> (Option<i32>, &str, &str) {
        (self.code, &self.stdout, &self.stderr)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = self.code.expect("no signal ends the process");
        write!(f, "exit {code}\n--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr)
    }
}
