//! `string_join` of an array literal. Any other join has only its lemmas.

use vera_types::Ty;

use super::cases::MAX_CHAIN_LENGTH;
use super::{Encoder, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;

impl Encoder<'_> {
    // string_join([a, b, c], s)  is  a ++ s ++ b ++ s ++ c
    pub(super) fn joined(&mut self, args: &[SymbolicValue]) -> Option<SymbolicValue> {
        let [array, separator] = args else { return None };
        let parts = self.arrays.get(&array.term)?.clone();
        if 2 * parts.len() > MAX_CHAIN_LENGTH {
            return None;
        }
        let mut text = self.terms.string(b"");
        for (position, &part) in parts.iter().enumerate() {
            if position > 0 {
                text = self.concatenate(text, separator.term);
            }
            text = self.concatenate(text, part);
        }
        let fidelity = lowest_fidelity(args).limited_to(Fidelity::Modelled);
        Some(SymbolicValue::new(text, Ty::String, fidelity))
    }
}
