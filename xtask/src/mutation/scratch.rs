//! A workspace of links to this one, in which `vera-verify` alone is a rewritten copy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use serde_json::Value;
use walkdir::WalkDir;

use super::operators::{self, Mutation, Plan};
use super::schemata::{DECLARATIONS, Schema};

const SOURCES: &str = "crates/vera-verify/src";
/// The files and folders of `SOURCES` that are mutated.
const MUTATED: [&str; 7] = [
    "encode",
    "generics.rs",
    "invariants.rs",
    "parametric.rs",
    "solve/termination.rs",
    "terms.rs",
    "type_structure.rs",
];
/// An expression is cut after this many characters in a description.
const MAX_SHOWN_CHARS: usize = 90;

pub(super) struct Scratch {
    pub(super) folder: PathBuf,
    sources: Vec<SourceFile>,
}

struct SourceFile {
    /// From `SOURCES`.
    path: PathBuf,
    text: String,
    plan: Plan,
    /// The number of its first mutant.
    first: usize,
}

impl Scratch {
    pub(super) fn new() -> io::Result<Scratch> {
        let root = crate::test_data().with_file_name("");
        let folder = root.join("target/mutation");
        for parent in Path::new(SOURCES).ancestors().skip(1) {
            fs::create_dir_all(folder.join(parent))?;
            for entry in fs::read_dir(root.join(parent))? {
                let path = parent.join(entry?.file_name());
                let is_own = Path::new(SOURCES).starts_with(&path) || path.ends_with("target");
                let is_hidden = path.to_string_lossy().starts_with('.');
                if !is_own && !is_hidden && !folder.join(&path).is_symlink() {
                    std::os::unix::fs::symlink(root.join(&path), folder.join(&path))?;
                }
            }
        }
        Ok(Scratch { folder, sources: sources(&root.join(SOURCES))? })
    }

    /// Builds this program against the copy, without the mutants that do not compile. Gives its
    /// path, and a line for each mutant in it.
    pub(super) fn build(&self) -> io::Result<(PathBuf, String)> {
        let mut dropped = BTreeSet::new();
        let program = loop {
            let schemata = self.write(&dropped)?;
            let messages = self.cargo()?;
            if let Some(program) = messages.iter().find_map(|it| it["executable"].as_str()) {
                break PathBuf::from(program);
            }
            let errors = messages.iter().map(|it| &it["message"]);
            let errors: Vec<_> = errors.filter(|it| it["level"] == "error").collect();
            let mutant_at_span = |span: &Value| {
                let file = Path::new(span["file_name"].as_str()?).strip_prefix(SOURCES).ok()?;
                let position = self.sources.iter().position(|source| source.path == file)?;
                schemata[position].mutant_at(span["byte_start"].as_u64()? as usize)
            };
            let before = dropped.len();
            dropped.extend(
                errors
                    .iter()
                    .filter_map(|it| it["spans"].as_array()?.iter().find_map(mutant_at_span)),
            );
            if dropped.len() == before {
                let text: String = errors.iter().filter_map(|it| it["rendered"].as_str()).collect();
                return Err(io::Error::other(format!("the copy does not build\n{text}")));
            }
        };
        let mutants = self.sources.iter().flat_map(SourceFile::describe);
        Ok((program, mutants.filter(|(id, _)| !dropped.contains(id)).map(|it| it.1).collect()))
    }

    fn write(&self, dropped: &BTreeSet<usize>) -> io::Result<Vec<Schema>> {
        let mut schemata = Vec::new();
        for SourceFile { path, text, plan, first } in &self.sources {
            let schema = Schema::new(text, plan, *first, dropped);
            let text = if path.ends_with("lib.rs") {
                &format!("#![allow(warnings, unsafe_code)]\n{}{DECLARATIONS}", schema.text)
            } else {
                &schema.text
            };
            let path = self.folder.join(SOURCES).join(path);
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, text)?;
            schemata.push(schema);
        }
        Ok(schemata)
    }

    fn cargo(&self) -> io::Result<Vec<Value>> {
        let output = Command::new(env!("CARGO"))
            .args(["build", "--workspace", "--bin", "xtask", "--locked"])
            .args(["--message-format", "json", "--target-dir", "target"])
            .current_dir(&self.folder)
            .stderr(Stdio::inherit())
            .output()?;
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        Ok(messages.collect::<Result<_, _>>()?)
    }
}

fn sources(folder: &Path) -> io::Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let text = fs::read_to_string(&path)?;
            let tree = syn::parse_file(&text).map_err(io::Error::other)?;
            let path = path.strip_prefix(folder).map_err(io::Error::other)?;
            files.push((path.to_owned(), text, tree));
        }
    }
    let procedures = files.iter().flat_map(|(.., tree)| operators::procedures(tree)).collect();
    let mut count = 0;
    let source = |(path, text, tree): (PathBuf, String, syn::File)| {
        let is_mutated = MUTATED.iter().any(|it| path.starts_with(it));
        let plan =
            if is_mutated { operators::plan(&text, &tree, &procedures) } else { Plan::default() };
        let first = count;
        count += plan.mutations.len();
        SourceFile { path, text, plan, first }
    };
    Ok(files.into_iter().map(source).collect())
}

impl SourceFile {
    /// Each mutant's number, line and name, between tabs. The name outlasts most edits.
    fn describe(&self) -> impl Iterator<Item = (usize, String)> {
        let mut counts = BTreeMap::<String, usize>::new();
        (self.first..).zip(&self.plan.mutations).map(move |(id, mutation)| {
            let Mutation { range, line, function, replacement } = mutation;
            let [old, new] = [&self.text[range.clone()], replacement].map(|text| {
                let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
                words.chars().take(MAX_SHOWN_CHARS).collect::<String>()
            });
            let name = format!("{} {function}: `{old}` -> `{new}`", self.path.display());
            let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            (id, format!("{id}\t{line}\t{name} #{count}\n"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After a rename in the verifier, an operator would otherwise make no mutant, in silence.
    #[test]
    fn every_operator_and_every_mutated_path_matches_the_verifier() {
        let sources = sources(&crate::test_data().with_file_name(SOURCES)).unwrap();
        for path in MUTATED {
            assert!(sources.iter().any(|source| source.path.starts_with(path)), "{path}");
        }
        let used = sources.iter().flat_map(|source| &source.plan.operators).copied().collect();
        assert_eq!(operators::names().difference(&used).collect::<Vec<_>>(), Vec::<&&str>::new());
    }
}
