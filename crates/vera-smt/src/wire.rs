//! The bytes that pass between the prover and its workers.

pub(crate) fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("derived serialisers cannot fail on a vector")
}
