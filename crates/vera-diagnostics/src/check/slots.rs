//! Words the findings about slots, each of which says what the slots in question are.

use vera_hir::{Db, Name, Site};
use vera_types::{Binding, Ty};

use super::description::{CodedDescription, coded};
use crate::bindings;
use crate::codes::DiagnosticCode::{E130, W001, W006};
use crate::location::locate;

/// How many slots a hole's warning offers.
const MAX_OFFERED_SLOTS: usize = 10;

pub(super) fn unbound(
    db: &dyn Db,
    slot: &Name,
    index: u32,
    in_scope: usize,
    nearest: &[Site],
) -> CodedDescription {
    let mut bound =
        Vec::from_iter((0..).zip(nearest).map(|(at, &site)| described(db, slot, at, site)));
    if in_scope > nearest.len() {
        bound.push(format!("and so on to @{slot}.{}", in_scope - 1));
    }
    let why = match &bound[..] {
        [] => format!("no {slot} is bound here"),
        [only] => format!("the only {slot} bound here is {only}"),
        all => format!("the {slot} slots bound here are {}", all.join(", ")),
    };
    coded(E130, format!("@{slot}.{index} refers to nothing: {why}."))
}

pub(super) fn unread(db: &dyn Db, slot: &Name, reference: Site, index: u32) -> CodedDescription {
    let line = locate(db, reference).map(|at| format!(" on line {}", at.start.line));
    let reference = format!("@{slot}.{index}{}", line.unwrap_or_default());
    coded(W006, format!("This {slot} is never read, but {reference} reads an older one."))
}

pub(super) fn hole(db: &dyn Db, expected: &Ty, fitting: &[Binding]) -> CodedDescription {
    let wanted = match expected {
        Ty::Unknown => "a value of any type".to_owned(),
        known => format!("a value of type {}", known.display(db)),
    };
    let offered = fitting.iter().take(MAX_OFFERED_SLOTS);
    let slots = Vec::from_iter(offered.map(|it| described(db, &it.slot, it.index, it.site)));
    if slots.is_empty() {
        coded(W001, format!("This hole needs {wanted}. No slot in scope fits."))
    } else {
        coded(W001, format!("This hole needs {wanted}. Slots that fit: {}.", slots.join(", ")))
    }
}

fn described(db: &dyn Db, slot: &Name, index: usize, binding: Site) -> String {
    match bindings::describe(db, binding) {
        Some(description) => format!("@{slot}.{index} ({description})"),
        None => format!("@{slot}.{index}"),
    }
}
