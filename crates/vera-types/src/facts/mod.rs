//! What the verifier may assume of the built-ins, written as Vera.
//!
//! The encoder reads the files beside this one, and `vera-eval/tests/eval/facts.rs` runs them. So a
//! fact is written once, and what is tested is what is assumed. A file has two kinds of function:
//!
//! | Name | Meaning |
//! |---|---|
//! | `define__f` | Its body gives the same value as the built-in `f`, on all arguments |
//! | `about__f`, `about__f__g`, … | A *lemma*: its `ensures` hold of all arguments, and fail no check |
//!
//! The names after `about` are the lemma's *triggers*. It is stated only for code that uses them
//! all, so a fact that is costly to the solver should name a built-in that could observe it. The
//! trigger `eq` is a comparison of strings.
//!
//! The parameters of a lemma are those of its first trigger, then perhaps those of the second, and
//! so on. It is stated for each choice of calls that give it those arguments.
//!
//! A function goes in the file that the table of built-ins names for `f`. It calls only built-ins.

use vera_hir::{Db, File, FunctionId, Module};

use crate::{Builtin, declarations};

const SEPARATOR: &str = "__";

/// A file of facts. Each is parsed when a proof first meets one of its built-ins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FactFile {
    Characters,
    Decimals,
    Documents,
    Encodings,
    Floats,
    Numerals,
    Strings,
}

impl FactFile {
    fn text(self) -> &'static str {
        match self {
            FactFile::Characters => include_str!("characters.vera"),
            FactFile::Decimals => include_str!("decimals.vera"),
            FactFile::Documents => include_str!("documents.vera"),
            FactFile::Encodings => include_str!("encodings.vera"),
            FactFile::Floats => include_str!("floats.vera"),
            FactFile::Numerals => include_str!("numerals.vera"),
            FactFile::Strings => include_str!("strings.vera"),
        }
    }
}

/// What the files say of one built-in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuiltinFacts {
    /// A function that gives the same value.
    pub definition: Option<FunctionId>,
    /// Those whose first trigger it is.
    pub lemmas: Vec<Lemma>,
}

/// A function whose `ensures` hold of all its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lemma {
    pub function: FunctionId,
    /// What code must do for the lemma to matter.
    pub triggers: Vec<LemmaTrigger>,
}

/// Something that code does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LemmaTrigger {
    /// It calls the built-in.
    Call(Builtin),
    /// It compares two strings.
    StringComparison,
}

impl LemmaTrigger {
    fn from_name(name: &str) -> Option<LemmaTrigger> {
        match name {
            "eq" => Some(LemmaTrigger::StringComparison),
            _ => Builtin::from_name(name).map(LemmaTrigger::Call),
        }
    }
}

impl Builtin {
    /// `None` if no file speaks of it.
    pub fn facts(self, db: &dyn Db) -> Option<&BuiltinFacts> {
        let index = fact_index(db, FactFileId::new(db, self.fact_file()?));
        index.iter().find(|(builtin, _)| *builtin == self).map(|(_, facts)| facts)
    }
}

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX)]
struct FactFileId {
    #[returns(copy)]
    file: FactFile,
}

/// The file is no part of any project, and it never changes. So this query runs once, and it is
/// the only one to make the file's input.
#[salsa::tracked]
fn fact_index(db: &dyn Db, id: FactFileId) -> Vec<(Builtin, BuiltinFacts)> {
    let (path, text) = (format!("<facts>/{:?}.vera", id.file(db)), id.file(db).text());
    let module = Module::new(db, File::embedded(db, path.into(), text), "<facts>".into());

    let mut index: Vec<(Builtin, BuiltinFacts)> = Vec::new();
    for &function in &declarations(db, module).functions {
        // A test requires that no function is passed over here.
        let Some((kind, names)) = function.name(db).split_once(SEPARATOR) else { continue };
        let triggers: Option<Vec<_>> =
            names.split(SEPARATOR).map(LemmaTrigger::from_name).collect();
        let Some(triggers) = triggers else { continue };
        let Some(&LemmaTrigger::Call(builtin)) = triggers.first() else { continue };
        let position = index.iter().position(|(known, _)| *known == builtin).unwrap_or_else(|| {
            index.push((builtin, BuiltinFacts::default()));
            index.len() - 1
        });
        let facts = &mut index[position].1;
        match kind {
            "define" => facts.definition = Some(function),
            "about" => facts.lemmas.push(Lemma { function, triggers }),
            _ => {}
        }
    }
    index
}
