//! Names a question together with everything that can affect its answer.
//!
//! The encoding is postcard's, which has a specification and is the same on every platform.

use std::sync::LazyLock;

use serde::Serialize;

use crate::{Budget, Problem, Z3_VERSION};

/// The version of the store: of its table, and of how keys, values and checksums are made.
pub const FORMAT_VERSION: u32 = 1;

/// Stands for Z3's options and the logic of the lanes. Any new text makes every stored outcome
/// miss. `tests/solver/revision.rs` fails when that code changes, so that nobody forgets to ask
/// whether an outcome can.
const REVISION: &str = "455c2bd83fe2e98076b89218175bc9d410bb146d773810024902a10336eb7976";

/// The key of an entry in the [`Store`](crate::Store).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Digest(pub(crate) [u8; 32]);

impl Digest {
    /// `kind` names the code that answers, with its version, and so the type of the answer.
    /// `question` holds all else that the answer depends on, the budget included. The solver's
    /// version and the store's are added here.
    pub fn new(kind: &str, question: &impl Serialize) -> Digest {
        static SOLVER: LazyLock<[u8; 32]> = LazyLock::new(|| {
            let z3_release = format!("{Z3_VERSION}.0");
            blake3::hash(&encode(&(FORMAT_VERSION, z3_release, REVISION))).into()
        });
        Digest(blake3::keyed_hash(&SOLVER, &encode(&(kind, question))).into())
    }

    /// The key of a problem's outcomes, which are stored as a `Vec<Option<Outcome>>`.
    pub fn of_problem(problem: &Problem, budget: Budget) -> Digest {
        Digest::new("outcomes", &(budget.timeout_ms(), budget.lanes(), problem))
    }

    /// Covers the key too, so that a sound value under another's key counts as damage.
    pub(crate) fn checksum(&self, value: &[u8]) -> [u8; 32] {
        blake3::keyed_hash(&self.0, value).into()
    }
}

/// The bytes that stand for a question or an answer in the store.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("derived serialisers cannot fail on a vector")
}
