//! What must hold of any input. A property that fails panics.
//!
//! The fuzzer's targets, in `.targets`, and this crate's seeded tests run the same code.

mod checker;
mod formatter;
mod graft;
mod parser;
mod separation;

use fastrand::Rng;

/// A part of the toolchain, with its properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The parser of Vera.
    Parser,
    /// The formatter.
    Formatter,
    /// Name resolution and typing, through the embedding API.
    Checker,
    /// The parser of `.sl` files and queries.
    Sl,
    /// The parser of SL-COMP scripts.
    Smt2,
    /// The separation-logic prover, on `.sl` files.
    Prover,
}

impl Target {
    /// Panics unless every property holds of `text`.
    pub fn check(self, text: &str) {
        match self {
            Self::Parser => parser::check(text),
            Self::Formatter => formatter::check(text),
            Self::Checker => checker::check(text),
            Self::Sl => separation::check_document(text),
            Self::Smt2 => separation::check_script(text),
            Self::Prover => separation::check_proofs(text),
        }
    }

    /// `text` with a piece of `donor` in a place where it is likely to parse. Changing bytes alone
    /// seldom gets past a parser.
    pub fn graft(self, text: &str, donor: &str, seed: u64) -> String {
        let pieces = match self {
            Self::Parser | Self::Formatter | Self::Checker => graft::vera_pieces,
            Self::Sl | Self::Prover => graft::sl_pieces,
            Self::Smt2 => graft::script_pieces,
        };
        graft::graft(text, donor, pieces, &mut Rng::with_seed(seed))
    }

    /// [`Target::graft`] on libFuzzer's buffers: fills `out`, and gives the length.
    pub fn graft_into(self, text: &[u8], donor: &[u8], out: &mut [u8], seed: u32) -> usize {
        let [text, donor] = [text, donor].map(String::from_utf8_lossy);
        let grafted = self.graft(&text, &donor, seed.into());
        let length = grafted.len().min(out.len());
        out[..length].copy_from_slice(&grafted.as_bytes()[..length]);
        length
    }
}

/// Declares libFuzzer's entry points for a [`Target`].
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
            $crate::Target::$name.check(&String::from_utf8_lossy(bytes))
        });
        libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
            if seed % 3 > 0 {
                return libfuzzer_sys::fuzzer_mutate(bytes, size, most);
            }
            let text = bytes[..size].to_vec();
            $crate::Target::$name.graft_into(&text, &text, &mut bytes[..most], seed)
        });
        libfuzzer_sys::fuzz_crossover!(|text: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
            $crate::Target::$name.graft_into(text, donor, out, seed)
        });
    };
}

/// `text` with a byte-order mark and CRLF, unless it has either already.
fn as_saved_on_windows(text: &str) -> Option<String> {
    if text.contains(['\u{feff}', '\r']) {
        return None;
    }
    Some(format!("\u{feff}{}", text.replace('\n', "\r\n")))
}
