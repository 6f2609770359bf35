//! Lets a run start again from its beginning, without the world seeing it twice.

use std::collections::VecDeque;

use crate::Value;

/// The results of the operations that reached the world.
#[derive(Default)]
pub(crate) enum Journal {
    #[default]
    Off,
    Recording(VecDeque<Value>),
    /// The next operations have been performed already, with these results.
    Replaying(VecDeque<Value>),
}

impl Journal {
    /// The result of the next operation, which `perform` gives unless it is being replayed.
    pub(crate) fn next<E>(
        &mut self,
        perform: impl FnOnce() -> Result<Value, E>,
    ) -> Result<Value, E> {
        match self {
            Journal::Off => perform(),
            Journal::Replaying(results) => results.pop_front().map_or_else(perform, Ok),
            Journal::Recording(results) => {
                let result = perform();
                match &result {
                    Ok(value) => results.push_back(value.clone()),
                    // The operation may be half done, so the run cannot be repeated.
                    Err(_) => *self = Journal::Off,
                }
                result
            }
        }
    }
}
