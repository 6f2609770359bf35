//! The messages between the prover and its workers, each sent as its length and then its bytes.

use std::borrow::Cow;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};
use vera_smt_ir::{Outcome, Problem, Screening};

/// One question about each of some goals.
#[derive(Serialize, Deserialize)]
pub struct Request<'a> {
    pub problem: Cow<'a, Problem>,
    /// Each gets one reply, in order.
    pub goals: Cow<'a, [usize]>,
    pub kind: RequestKind,
    /// Z3's resource limit for each question.
    pub limit: u32,
    /// Z3's random seed in a new context. Its own default is 0.
    pub seed: u32,
}

/// What the worker does with each goal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum RequestKind {
    /// Check the abstraction in the context that the worker keeps, and reply for `group_size` goals
    /// at a time.
    ScreenWarm { group_size: NonZeroUsize },
    /// Check the abstraction in a new context.
    ScreenFresh,
    /// Check the goal itself in a new context. `opposite_proved` says that screening has already
    /// proved the opposite.
    Solve { opposite_proved: bool },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    /// Sent once, on starting.
    Ready,
    Screened(Screening),
    Solved(Outcome),
    /// The worker's last message. Another worker may do better.
    Failed(String),
    /// Sent in place of `Ready` if the library does not load, which no other worker will mend.
    CannotLoad(String),
}

/// The start of a frame: the size of its body, in little-endian order.
pub(crate) type Length = [u8; 8];

pub(crate) fn frame(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_extend(value, Vec::from(Length::default()))
        .expect("derived serialisers cannot fail on a vector");
    let (length, body) = bytes.split_at_mut(size_of::<Length>());
    length.copy_from_slice(&(body.len() as u64).to_le_bytes());
    bytes
}

/// The body of the first frame and the size of that frame, once all of it has arrived.
pub(crate) fn first_frame(bytes: &[u8]) -> Option<(&[u8], usize)> {
    let (length, rest) = bytes.split_first_chunk()?;
    let body = rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    Some((body, length.len() + body.len()))
}
