//! Decides when a database holds so much that nothing needs that it should be replaced.
//!
//! Salsa keeps the memos of a function that was renamed or deleted, and those of a file that was
//! closed. It could collect ids that go unused for a few revisions, but that would take the memos of
//! unedited files too. So the host starts a new database, as a copying collector would. That is
//! cheap, since the records of modules and the solver's outcomes are kept.

use vera_hir::{count_function_ids, count_scoped_names, file_outline};

use crate::database::Database;
use crate::entail;

/// The garbage that any database may hold, in functions. Each takes about 30 KB.
const MAX_SPARE_FUNCTIONS: usize = 1_000;
/// So many looked-up names take no more memory than one function.
const NAMES_PER_FUNCTION: usize = 32;

/// Watches the growth of one database.
#[derive(Clone, Copy, Default)]
pub(crate) struct GarbageMeter {
    /// How many functions the database is taken to need. Zero until it has done some work.
    needed: usize,
}

impl GarbageMeter {
    /// Whether `db` has grown to more than twice what it needs.
    pub(crate) fn is_full(&mut self, db: &Database) -> bool {
        let names = count_scoped_names(db) / NAMES_PER_FUNCTION;
        let size = count_function_ids(db) + names + entail::count_claims(db);
        if self.needed == 0 {
            self.needed = size;
        }
        let exceeds = |needed: usize| size > 2 * needed + MAX_SPARE_FUNCTIONS;
        if exceeds(self.needed) {
            // A large file may have been opened since.
            let edited = db.files().being_edited().into_iter();
            let declared = edited.map(|file| file_outline(db, file).entries.len()).sum();
            self.needed = self.needed.max(declared);
        }
        exceeds(self.needed)
    }
}
