//! The messages between the prover and its workers, each sent as its length and then its bytes.

use std::borrow::Cow;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::{Outcome, Problem};

#[derive(Serialize, Deserialize)]
pub(crate) struct Request<'a> {
    pub(crate) problem: Cow<'a, Problem>,
    /// Each gets one reply, in order.
    pub(crate) goals: Cow<'a, [usize]>,
    pub(crate) task: Task,
    /// Z3's resource limit for each question.
    pub(crate) limit: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Check the abstraction in the context that the worker keeps, and reply for `together` goals
    /// at a time.
    ScreenWarm { together: NonZeroUsize },
    /// Check the abstraction in a new context.
    ScreenFresh,
    /// Check the goal itself in a new context.
    Solve { opposite_proved: bool },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    /// Sent once, on starting.
    Ready,
    Screened(Screening),
    Solved(Outcome),
    /// The worker's last message.
    Failed(String),
}

/// What holds of a goal's abstraction.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Screening {
    pub(crate) claim: Verdict,
    /// Asked only if the goal has an opposite and the claim is invalid.
    pub(crate) opposite: Option<Verdict>,
}

impl Screening {
    pub(crate) fn is_decided(self) -> bool {
        self.claim != Verdict::Undecided && self.opposite != Some(Verdict::Undecided)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Verdict {
    Valid,
    Invalid,
    Undecided,
}

pub(crate) type Length = [u8; 8];

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    append(value, Vec::new())
}

pub(crate) fn frame(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = append(value, Length::default().into());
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

fn append(value: &impl Serialize, bytes: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("derived serialisers cannot fail on a vector")
}
