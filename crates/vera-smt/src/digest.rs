//! Names a question together with everything that can affect its answer.
//!
//! The encoding is postcard's, which has a specification and is the same on every platform.

use std::sync::LazyLock;

use serde::Serialize;

use crate::{Budget, Problem, Z3_VERSION, wire};

/// The version of the store: of its table, and of how keys, values and checksums are made.
pub const FORMAT_VERSION: u32 = 1;

/// A digest of this crate's source, which holds Z3's options and the logic of the lanes. Unlike a
/// version number, nobody can forget to raise it.
const SOLVER_SOURCE: &str = env!("VERA_SOLVER_SOURCE_DIGEST");

/// The key of an entry in the [`Store`](crate::Store).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) [u8; 32]);

impl Digest {
    /// `kind` names the code that answers, with its version, and so the type of the answer.
    /// `question` holds all else that the answer depends on, the budget included. The solver's
    /// version and the store's are added here.
    pub fn new(kind: &str, question: &impl Serialize) -> Digest {
        static SOLVER: LazyLock<[u8; 32]> = LazyLock::new(|| {
            blake3::hash(&wire::encode(&(FORMAT_VERSION, Z3_VERSION, SOLVER_SOURCE))).into()
        });
        Digest(blake3::keyed_hash(&SOLVER, &wire::encode(&(kind, question))).into())
    }

    /// The key of a problem's outcomes, which are stored as a `Vec<Option<Outcome>>`.
    pub fn of_problem(problem: &Problem, budget: Budget) -> Digest {
        Digest::new("outcomes", &(budget.timeout_ms(), problem))
    }

    /// Covers the key too, so that a sound value under another's key counts as damage.
    pub(crate) fn checksum(&self, value: &[u8]) -> [u8; 32] {
        blake3::keyed_hash(&self.0, value).into()
    }
}
