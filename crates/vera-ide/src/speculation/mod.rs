//! Answers "what if?" on a second database, so that the host and its snapshots see nothing.
//!
//! Both databases share one solver, so a proof found for a draft is not sought again.

mod clauses;
mod drafts;
mod effects;
mod scratch;

pub use self::clauses::{ClauseKind, EditError};
pub(crate) use self::clauses::{parse_alone, replace_clause};
pub(crate) use self::drafts::{replace_function, replace_texts};
pub use self::effects::EffectEdit;
pub(crate) use self::effects::{add_effect, row_extension};
pub use self::scratch::FileEdit;
pub(crate) use self::scratch::ScratchFiles;
