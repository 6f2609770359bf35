//! Sorts the files that import an edited one into those that the edit affects, and the rest.

use std::path::PathBuf;

use rustc_hash::FxHashSet;
use vera_db::driver::OwnResult;
use vera_db::{Cancelled, DbSnapshot};
use vera_diagnostics::Report;
use vera_hir::Module;

use crate::analysis::{BesideErrors, verify_in_background};

pub(super) struct Importers<'a> {
    /// Those whose reports must be compared.
    to_compare: Vec<Importer<'a>>,
    /// How many obligations the others have.
    pub(super) unchanged_obligations: usize,
}

struct Importer<'a> {
    path: &'a PathBuf,
    /// Its results before and after the edit, if both are known.
    results: Option<(OwnResult, OwnResult)>,
}

#[derive(Clone, Copy)]
pub(super) enum Version {
    Before,
    After,
}

impl<'a> Importers<'a> {
    /// `before` and `after` run parallel to `paths`.
    pub(super) fn compare(
        paths: &'a [PathBuf],
        before: Vec<Option<OwnResult>>,
        after: Vec<Option<OwnResult>>,
    ) -> Self {
        let mut importers = Self { to_compare: Vec::new(), unchanged_obligations: 0 };
        for (path, (before, after)) in paths.iter().zip(before.into_iter().zip(after)) {
            match before.zip(after) {
                Some((before, after)) if before == after => {
                    importers.unchanged_obligations += after.count_obligations();
                }
                results => importers.to_compare.push(Importer { path, results }),
            }
        }
        importers
    }

    /// Those that the edit may affect.
    pub(super) fn paths(&self) -> Vec<&'a PathBuf> {
        self.to_compare.iter().map(|importer| importer.path).collect()
    }

    /// One version's report on each file that must be compared. `snapshot` must hold that version.
    pub(super) fn reports(
        &self,
        version: Version,
        snapshot: &DbSnapshot,
        verified: &mut FxHashSet<Module>,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<Vec<Report>, Cancelled> {
        let report = |Importer { path, results }: &Importer<'_>| match (results, version) {
            (Some((result, _)), Version::Before) | (Some((_, result)), Version::After) => {
                result.report(snapshot, path)
            }
            // An old type error must not hide what the edit does to the file's other functions.
            (None, _) => {
                let beside_errors = BesideErrors::ProveTheRest;
                verify_in_background(snapshot, path, verified, beside_errors, interrupted)
            }
        };
        self.to_compare.iter().map(report).collect()
    }
}
