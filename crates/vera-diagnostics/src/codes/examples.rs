//! A failing and a mended program for each code, or the reason why there is none.
//!
//! The entries are data, in `examples/*.diff`, and are read only when one is asked for:
//!
//! | Line | Meaning |
//! |---|---|
//! | `=== E001 E002` | Starts the entry of these codes |
//! | `# text` | A note |
//! | `$ check` | The command that reports the code |
//! | `@@ main.vera` | Starts a file. Its lines begin with `-` (failing), `+` (mended) or a space (both) |

use super::entry::CodeInfo;

static ENTRIES: [&str; 9] = [
    include_str!("examples/parse.diff"),
    include_str!("examples/declarations.diff"),
    include_str!("examples/expressions.diff"),
    include_str!("examples/calls.diff"),
    include_str!("examples/control.diff"),
    include_str!("examples/verify.diff"),
    include_str!("examples/codegen.diff"),
    include_str!("examples/testing.diff"),
    include_str!("examples/warnings.diff"),
];

/// A program that draws a code, and the edit that mends it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// The words between `vera` and the file, such as `verify --strict`.
    pub command: &'static str,
    /// `main.vera`, which the command is given, and then its imports.
    pub files: Vec<ExampleFile>,
}

/// One file of an [`Example`], before and after the mend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExampleFile {
    /// Its path from the folder of `main.vera`.
    pub name: &'static str,
    /// Both texts as one listing: `-` marks a line of the failing one, and `+` of the mended one.
    pub diff: &'static str,
}

impl CodeInfo {
    /// `None` for a code that no program draws; [`CodeInfo::note`] then says why.
    pub fn example(&self) -> Option<Example> {
        let mut parts = self.entry()?.split("\n@@ ");
        let command = parts.next()?.lines().find_map(|line| line.strip_prefix("$ "))?;
        let files = parts
            .filter_map(|part| part.split_once('\n'))
            .map(|(name, diff)| ExampleFile { name, diff: diff.trim_end() });
        Some(Example { command, files: files.collect() })
    }

    /// A remark on the example, or on its absence.
    pub fn note(&self) -> Option<&'static str> {
        self.entry()?.lines().find_map(|line| line.strip_prefix("# "))
    }

    fn entry(&self) -> Option<&'static str> {
        let entries = ENTRIES.iter().flat_map(|text| text.split("=== "));
        let mut entries = entries.filter_map(|entry| entry.split_once('\n'));
        let (_, body) =
            entries.find(|(codes, _)| codes.split(' ').any(|code| code == self.code))?;
        Some(body)
    }
}

impl ExampleFile {
    /// The text with which the code is reported.
    pub fn failing(&self) -> String {
        self.without('+')
    }

    /// The text with which it is not.
    pub fn mended(&self) -> String {
        self.without('-')
    }

    fn without(&self, mark: char) -> String {
        let lines = self.diff.lines().filter(|line| !line.starts_with(mark));
        lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect()
    }
}
