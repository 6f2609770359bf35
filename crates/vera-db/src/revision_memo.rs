//! A memo that lives outside salsa, and that any edit empties.
//!
//! It suits facts about all that a module imports. A query for one would recurse as deep as the
//! imports go, before their depth is known, and without a memo each file of a project would
//! compute it again for everything that it reaches.

use std::sync::{Arc, Mutex};

use salsa::Revision;

use crate::sync::lock;

/// Shared by the clones of one database. Must not be used from a query.
#[derive(Default)]
pub(crate) struct RevisionMemo<T>(Arc<Mutex<(Option<Revision>, T)>>);

impl<T: Default> RevisionMemo<T> {
    /// Lends the memo of the present revision to `access`, which must run no query.
    pub(crate) fn with<R>(&self, db: &dyn vera_hir::Db, access: impl FnOnce(&mut T) -> R) -> R {
        debug_assert!(salsa::with_attached_database(|_| ()).is_none(), "called from a query");
        let revision = Some(salsa::plumbing::current_revision(db));
        let mut memo = lock(&self.0);
        if memo.0 != revision {
            *memo = (revision, T::default());
        }
        access(&mut memo.1)
    }
}

impl<T> Clone for RevisionMemo<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
