//! Turns a formula into a disjunction of symbolic heaps, erring on the side that the caller names.

use super::Heap;
use crate::formula::Formula;

const MAX_CLAUSES: usize = 256;
/// Bounds the depth of every search that recurses on the atoms of a heap.
pub(super) const MAX_ATOMS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Approximation {
    /// The clauses follow from the formula.
    Weaker,
    /// The formula follows from each clause.
    Stronger,
}

/// The clauses, in which existential variables are left unbound, and whether nothing was lost.
pub(super) fn clauses(formula: &Formula, approximation: Approximation) -> (Vec<Heap>, bool) {
    let mut converter = Converter { approximation, is_exact: true };
    (converter.convert(formula), converter.is_exact)
}

struct Converter {
    approximation: Approximation,
    is_exact: bool,
}

fn anything() -> Heap {
    Heap { is_open: true, ..Heap::default() }
}

impl Converter {
    fn convert(&mut self, formula: &Formula) -> Vec<Heap> {
        match formula {
            Formula::Pure(literal) => match literal.truth() {
                Some(false) => Vec::new(),
                Some(true) => vec![anything()],
                None => vec![Heap { pure: vec![literal.clone()], ..anything() }],
            },
            Formula::PointsTo(cell) => vec![Heap { cells: vec![cell.clone()], ..Heap::default() }],
            Formula::Call(call) => vec![Heap { calls: vec![call.clone()], ..Heap::default() }],
            Formula::Exists(_, body) => self.convert(body),
            Formula::Or(parts) => {
                let all: Vec<_> = parts.iter().flat_map(|part| self.convert(part)).collect();
                if all.len() > MAX_CLAUSES { self.give_up() } else { all }
            }
            Formula::Star(parts) => self.product(parts, Heap::default(), |_, mut a, b| {
                a.extend(b);
                Some(a)
            }),
            Formula::And(parts) => self.product(parts, anything(), Converter::conjoin),
            Formula::Not(_) | Formula::Wand(..) | Formula::Forall(..) => self.give_up(),
        }
    }

    fn product(
        &mut self,
        parts: &[Formula],
        unit: Heap,
        combine: fn(&mut Self, Heap, Heap) -> Option<Heap>,
    ) -> Vec<Heap> {
        let mut product = vec![unit];
        for part in parts {
            let choices = self.convert(part);
            if product.len() * choices.len() > MAX_CLAUSES {
                return self.give_up();
            }
            for heap in std::mem::take(&mut product) {
                for (heap, choice) in std::iter::repeat_n(heap, choices.len()).zip(&choices) {
                    product.extend(combine(self, heap, choice.clone()));
                }
            }
            if product.iter().any(|heap| heap.atoms() > MAX_ATOMS) {
                return self.give_up();
            }
        }
        product
    }

    fn conjoin(&mut self, mut a: Heap, mut b: Heap) -> Option<Heap> {
        a.pure.append(&mut b.pure);
        if a.atoms() == 0 && a.is_open {
            return Some(Heap { pure: a.pure, ..b });
        }
        if b.atoms() > 0 || !b.is_open && a.atoms() > 0 {
            self.is_exact = false;
            return if self.approximation == Approximation::Weaker { Some(a) } else { None };
        }
        Some(a)
    }

    fn give_up(&mut self) -> Vec<Heap> {
        self.is_exact = false;
        match self.approximation {
            Approximation::Weaker => vec![anything()],
            Approximation::Stronger => Vec::new(),
        }
    }
}
