//! Picks a base pair for each call of a heap, in every consistent way.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::aliasing::{Aliasing, Fact, Node};
use crate::meter::Meter;

/// The base pairs of a predicate: what each kind of model says of `nil` and the parameters, which
/// are the nodes from 1 up.
pub(crate) type Table = IndexSet<Box<[Fact]>, FxBuildHasher>;

/// A call, with `nil` before its arguments.
#[derive(Clone)]
pub(crate) struct Atom {
    pub(crate) predicate: usize,
    pub(crate) nodes: Vec<Node>,
}

impl Atom {
    pub(crate) fn assume(&self, pair: &[Fact], aliasing: &mut Aliasing) -> bool {
        pair.iter().all(|fact| aliasing.assume(fact.map(|node| self.nodes[node as usize])))
    }
}

/// Is given the aliasing, and the base pair of each atom.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(&mut Aliasing, &[Option<usize>]) -> ControlFlow<()>;

pub(crate) struct Join<'a> {
    pub(crate) tables: &'a [Table],
    pub(crate) atoms: &'a [Atom],
    /// Whether to skip a base pair that adds the same facts as another.
    pub(crate) skips_repeats: bool,
    pub(crate) meter: &'a Meter<'a>,
}

type Choices = SmallVec<[usize; 4]>;

impl Join<'_> {
    /// Breaks if the visitor does, or if the budget is spent. Leaves its arguments as they were.
    pub(crate) fn run(
        &self,
        aliasing: &mut Aliasing,
        chosen: &mut [Option<usize>],
        visit: Visitor,
    ) -> ControlFlow<()> {
        let mut best: Option<(usize, Choices)> = None;
        for index in (0..chosen.len()).filter(|&index| chosen[index].is_none()) {
            let choices = self.choices(&self.atoms[index], aliasing);
            let is_forced = choices.len() <= 1;
            if best.as_ref().is_none_or(|(_, best)| choices.len() < best.len()) {
                best = Some((index, choices));
            }
            if is_forced {
                break;
            }
        }
        if self.meter.is_spent() {
            return ControlFlow::Break(());
        }
        let Some((index, choices)) = best else { return visit(aliasing, chosen) };
        let (atom, mark) = (&self.atoms[index], aliasing.mark());
        choices.into_iter().try_for_each(|choice| {
            let mut flow = ControlFlow::Continue(());
            if atom.assume(&self.tables[atom.predicate][choice], aliasing) {
                chosen[index] = Some(choice);
                flow = self.run(aliasing, chosen, visit);
                chosen[index] = None;
            }
            aliasing.undo(mark);
            flow
        })
    }

    /// The base pairs of which no single fact is refuted.
    fn choices(&self, atom: &Atom, aliasing: &Aliasing) -> Choices {
        let table = &self.tables[atom.predicate];
        self.meter.spend(1 + table.len() / 2);
        let judge = |fact: &Fact| aliasing.judge(fact.map(|node| atom.nodes[node as usize]));
        let news = |choice: usize| table[choice].iter().filter_map(|fact| judge(fact).err());
        let mut choices = Choices::new();
        for (choice, pair) in table.iter().enumerate() {
            let is_repeat = || choices.iter().take(4).any(|&other| news(other).eq(news(choice)));
            if pair.iter().all(|fact| judge(fact) != Ok(false))
                && !(self.skips_repeats && is_repeat())
            {
                choices.push(choice);
            }
        }
        choices
    }
}
