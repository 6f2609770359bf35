//! Hints that are tried before they are offered as advice.

use vera_hir::{FunctionId, Hint};

use super::{Diagnosis, Encoder, Purpose};

/// How many hints one trial adds.
pub(crate) const MAX_TRIED_HINTS: usize = 3;

/// One hint for each of a few functions. They count as written after the subject's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TriedHints {
    functions: [Option<FunctionId>; MAX_TRIED_HINTS],
    hint: TriedHint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TriedHint {
    Hide,
    Reveal,
    Fuel(u32),
}

impl TriedHints {
    /// `None` if the functions are too many.
    pub(crate) fn new(functions: &[FunctionId], hint: TriedHint) -> Option<TriedHints> {
        let each = std::array::from_fn(|position| functions.get(position).copied());
        (functions.len() <= MAX_TRIED_HINTS).then_some(TriedHints { functions: each, hint })
    }
}

impl Encoder<'_> {
    pub(super) fn tried_hint(&self, function: FunctionId) -> Option<Hint> {
        let Purpose::Explain { diagnosis: Diagnosis::Hints(tried), .. } = self.purpose else {
            return None;
        };
        tried.functions.contains(&Some(function)).then_some(match tried.hint {
            TriedHint::Hide => Hint::Hide,
            TriedHint::Reveal => Hint::Reveal { fuel: None },
            TriedHint::Fuel(fuel) => Hint::Reveal { fuel: Some(fuel) },
        })
    }
}
