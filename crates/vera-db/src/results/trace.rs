//! What a module's result rests on, and whether that is still so.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use vera_diagnostics::stored::{StoredPath, StoredRange};
use vera_hir::{
    File, Fingerprint, Module, Node, NotedRead, PartName, Read, ReadName, Site, text_fingerprint,
};

use crate::database::Database;

/// The files that were read, starting with the module's own.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Trace {
    files: Vec<FileReads>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct FileReads {
    path: StoredPath,
    /// While the text has this fingerprint, `from_text` holds without a parse.
    text: Fingerprint,
    from_text: Vec<(ReadName, Fingerprint)>,
    /// The reads that depend on which other files there are.
    from_folders: Vec<(ReadName, Fingerprint)>,
}

/// How a trace compares with the present files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TraceState {
    Current,
    /// It holds, but some text has changed, and showing that it holds takes a parse.
    Dated,
    Broken,
}

/// Syntax in another module, to which a result points but on whose position it does not rest.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ForeignPlace {
    path: StoredPath,
    part: PartName,
    node: u32,
    /// Where it is while its file has this text, which spares a parse.
    known: (Fingerprint, Option<StoredRange>),
}

impl Trace {
    /// `None` if another run with the same reads might give another result.
    pub(super) fn new(db: &Database, module: Module, reads: &[&NotedRead]) -> Option<Self> {
        let own = module.file(db);
        let mut by_file: FxHashMap<File, Vec<Read>> = FxHashMap::default();
        by_file.insert(own, vec![Read::Text(own)]);
        for &&NotedRead(read) in reads {
            match read.file(db) {
                None if read == Read::Unrepeatable => return None,
                // The prelude is part of the build.
                None => {}
                Some(file) if file == own && read.follows_from_text() => {}
                Some(file) => by_file.entry(file).or_default().push(read),
            }
        }
        let mut by_file = Vec::from_iter(by_file);
        by_file.sort_by_key(|&(file, _)| (file != own, file.path(db)));
        let files = by_file
            .into_iter()
            .map(|(file, reads)| FileReads::new(db, neighbour(db, module, file), reads));
        Some(Self { files: files.collect() })
    }

    pub(super) fn state(&self, db: &Database, module: Module) -> TraceState {
        let mut state = TraceState::Current;
        for reads in &self.files {
            let file = db.file_named(reads.path.as_path());
            let has_same_text = text_fingerprint(db, file) == reads.text;
            let mut uncertain = &reads.from_text[..];
            if has_same_text {
                uncertain = &[];
            } else {
                state = TraceState::Dated;
            }
            let mut holder = None;
            for (name, fingerprint) in uncertain.iter().chain(&reads.from_folders) {
                let holder = *holder.get_or_insert_with(|| neighbour(db, module, file));
                if name.fingerprint(db, holder) != *fingerprint {
                    tracing::debug!(file = %file.path(db).display(), read = ?name, "changed");
                    return TraceState::Broken;
                }
            }
        }
        state
    }

    /// The same reads of the present texts. The trace must hold. `None` if a text that has changed
    /// is not the disk's, since it will soon change again.
    pub(super) fn renewed(&self, db: &Database) -> Option<Self> {
        let mut texts = Vec::new();
        for reads in &self.files {
            let file = db.file_named(reads.path.as_path());
            let text = text_fingerprint(db, file);
            if text != reads.text && !db.is_from_disk(file) {
                return None;
            }
            texts.push(text);
        }
        let renew = |(reads, text): (&FileReads, _)| FileReads { text, ..reads.clone() };
        Some(Self { files: self.files.iter().zip(texts).map(renew).collect() })
    }

    /// Whether no text in it was given in memory.
    pub(super) fn is_from_disk(&self, db: &Database) -> bool {
        self.files.iter().all(|reads| db.is_from_disk(db.file_named(reads.path.as_path())))
    }
}

impl FileReads {
    fn new(db: &Database, module: Module, mut reads: Vec<Read>) -> Self {
        let file = module.file(db);
        if reads.contains(&Read::Text(file)) {
            reads.retain(|read| *read == Read::Text(file) || !read.follows_from_text());
        }
        let fingerprints = |from_text: bool| {
            let chosen = reads.iter().filter(|read| read.follows_from_text() == from_text);
            let mut names: Vec<ReadName> = chosen.filter_map(|read| read.name(db)).collect();
            names.sort_unstable();
            names.dedup();
            let with_fingerprint = |name: ReadName| {
                let fingerprint = name.fingerprint(db, module);
                (name, fingerprint)
            };
            names.into_iter().map(with_fingerprint).collect()
        };
        Self {
            path: StoredPath::new(file.path(db)),
            text: text_fingerprint(db, file),
            from_text: fingerprints(true),
            from_folders: fingerprints(false),
        }
    }
}

impl ForeignPlace {
    /// `site` must be in `file`.
    pub(super) fn new(db: &Database, file: File, site: Site) -> Self {
        let range = vera_hir::locate(db, site).map(|(_, range)| range.into());
        Self {
            path: StoredPath::new(file.path(db)),
            part: PartName::of(db, site.part),
            node: site.node.0,
            known: (text_fingerprint(db, file), range),
        }
    }

    /// Where it is now, in the program that `module` is part of.
    pub(super) fn locate(&self, db: &Database, module: Module) -> Option<(File, StoredRange)> {
        let file = db.file_named(self.path.as_path());
        Some((file, self.renewed(db, module).known.1?))
    }

    pub(super) fn renewed(&self, db: &Database, module: Module) -> Self {
        let file = db.file_named(self.path.as_path());
        if text_fingerprint(db, file) == self.known.0 {
            return self.clone();
        }
        let part = self.part.in_module(db, neighbour(db, module, file));
        Self::new(db, file, part.at(Node(self.node)))
    }
}

/// `file` as part of the same program as `module`.
pub(super) fn neighbour(db: &dyn vera_hir::Db, module: Module, file: File) -> Module {
    Module::with_entry_folder(db, file, module.root(db), module.entry_folder(db).clone())
}
