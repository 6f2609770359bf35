//! Confirms what the checker promised: the shape of each value, and the row of each function.

use std::collections::VecDeque;

use vera_types::{Effect, EffectRow, Ty, same_effect};

use super::effects::HandlerEntry;
use super::{Machine, MachineError};
use crate::program::{Register, WindowOwner};
use crate::shape::first_parts;
use crate::value::Callable;
use crate::{Stop, Unsupported, Value};

/// How many parts of one value are looked at, outermost first. The others were audited when they
/// were put there, and a look at all of them would make a loop over a list quadratic.
const MAX_PARTS: usize = 12;

/// How many of the calls that one operation leaves are looked at, innermost first.
const MAX_FRAMES: usize = 64;

impl Machine<'_> {
    pub(super) fn audit_value(&self, from: Register, ty: u32) -> Result<(), MachineError> {
        let ty = self.program.types.get(ty);
        if self.has_shape(self.get(from), ty) {
            Ok(())
        } else {
            Err(Stop::Unsupported(Unsupported::WrongType(ty.clone())).into())
        }
    }

    fn has_shape(&self, value: &Value, ty: &Ty) -> bool {
        let Some(parts) = self.audited_parts(value, ty) else { return false };
        let mut pending = VecDeque::from(parts);
        for _ in 0..MAX_PARTS {
            let Some((value, ty)) = pending.pop_front() else { break };
            let Some(parts) = self.audited_parts(&value, &ty) else { return false };
            pending.extend(parts);
        }
        true
    }

    fn audited_parts(&self, value: &Value, ty: &Ty) -> Option<Vec<(Value, Ty)>> {
        // The arguments, the result and the effects of a closure are audited when it is applied.
        if let (Value::Function(function), Ty::Fn(known)) = (value, ty.unrefined())
            && let Callable::Closure { code, .. } = *function.callable()
        {
            let written = self.program.types.get(self.program.closures[code as usize].ty);
            let fits = matches!(written, Ty::Fn(own) if own.params.len() == known.params.len());
            return if fits { Some(Vec::new()) } else { None };
        }
        first_parts(self.db, value, ty, MAX_PARTS)
    }

    /// The operation being run is about to reach a handler whose body runs with `depth` frames.
    /// Each function that it leaves on the way must have `effect` in its row.
    pub(super) fn audit_operation(&self, effect: u32, depth: usize) -> Result<(), MachineError> {
        let Some(owners) = &self.program.audit else { return Ok(()) };
        let effect = self.program.effects.get(effect);
        let mut suspended = self.suspended_bodies();
        let mut level = self.frames.len();
        for _ in 0..MAX_FRAMES {
            if level <= depth {
                break;
            }
            let next = self.frames.get(level).map_or(self.next, |frame| frame.next);
            match &owners[next as usize - 1] {
                WindowOwner::Function(row) if !self.allows(row, effect) => {
                    return Err(Stop::Unsupported(Unsupported::OutsideRow(effect.clone())).into());
                }
                WindowOwner::InPlaceClause => level = suspended.next().unwrap_or(level),
                WindowOwner::Function(_) | WindowOwner::Other => {}
            }
            level -= 1;
        }
        Ok(())
    }

    fn allows(&self, row: &EffectRow, effect: &Effect) -> bool {
        let stands_for_it =
            |own: &Effect| matches!(own, Effect::Variable(_)) || same_effect(self.db, own, effect);
        row.effects.iter().any(stands_for_it)
    }

    /// For each clause that is running in place, innermost first, the depth of the handled body
    /// that waits for it.
    fn suspended_bodies(&self) -> impl Iterator<Item = usize> {
        let mut position = self.handlers.len();
        std::iter::from_fn(move || {
            loop {
                position = position.checked_sub(1)?;
                let HandlerEntry::Mask(hidden) = self.handlers[position] else { continue };
                position -= hidden;
                if let HandlerEntry::Handler(handler) = &self.handlers[position] {
                    return Some(handler.depth);
                }
            }
        })
    }
}
