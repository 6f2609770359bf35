//! Evaluates a wand by trying the heaps that could be added.

use super::{Block, CheckerRun, Item, all, is_heap};
use crate::footprint::footprints;

impl<'a> CheckerRun<'a> {
    pub(super) fn wand(
        &mut self,
        given: Item<'a>,
        wanted: Item<'a>,
        heap: &[Block],
    ) -> Option<bool> {
        let exhaustive = self.listed_extensions(given);
        let is_exhaustive = exhaustive.is_some();
        let extensions = exhaustive.unwrap_or_else(|| self.small_extensions(heap));
        let holds = all(extensions, |extension| {
            let whole = [heap, &extension].concat();
            if !is_heap(&whole) {
                return Some(true);
            }
            match self.holds(given, &extension) {
                Some(false) => Some(true),
                Some(true) => self.holds(wanted, &whole),
                None => self.holds(wanted, &whole).filter(|&holds| holds),
            }
        });
        holds.filter(|&holds| !holds || is_exhaustive)
    }

    /// Every heap that can satisfy the item, if its form lists them.
    fn listed_extensions(&self, item: Item) -> Option<Vec<Vec<Block>>> {
        let value = |term| self.resolve(term, item.frame).as_constant();
        let mut extensions = Vec::new();
        for cells in footprints(item.formula)? {
            let mut blocks = Vec::new();
            for cell in cells {
                let fields = cell.fields.iter().map(value).collect::<Option<_>>()?;
                blocks.push(Block { address: value(&cell.address)?, tag: cell.tag, fields });
            }
            extensions.push(blocks);
        }
        Some(extensions)
    }

    /// Some heaps of at most one cell, which can only show that a wand fails.
    fn small_extensions(&self, heap: &[Block]) -> Vec<Vec<Block>> {
        let mut values = self.values_in_sight(heap);
        values.drain(..values.len().saturating_sub(32));
        let mut extensions = vec![Vec::new()];
        for &(tag, arity) in &self.checker.layouts {
            for &address in &values {
                let block = |&value| vec![Block { address, tag, fields: vec![value; arity] }];
                extensions.extend(values.iter().chain(&[0]).map(block));
            }
        }
        extensions
    }
}
