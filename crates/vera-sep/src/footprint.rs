//! Lists the heaps on which a formula can hold, where its form shows them to be few.

use crate::formula::{Cell, Formula};

const MAX_FOOTPRINTS: usize = 64;

/// Every heap that satisfies the formula consists of exactly the cells of one of these lists.
/// They mention only its free variables.
pub(crate) fn footprints(formula: &Formula) -> Option<Vec<Vec<&Cell>>> {
    let found = match formula {
        Formula::Pure(literal) if literal.truth() == Some(false) => Vec::new(),
        Formula::PointsTo(cell) => vec![vec![cell]],
        Formula::Star(parts) => {
            let mut product: Vec<Vec<&Cell>> = vec![Vec::new()];
            for part in parts {
                let choices = footprints(part)?;
                if let [only] = &choices[..] {
                    product.iter_mut().for_each(|cells| cells.extend(only));
                    continue;
                }
                if product.len() * choices.len() > MAX_FOOTPRINTS {
                    return None;
                }
                let extended = |cells| choices.iter().map(move |more| [cells, &more[..]].concat());
                product = product.iter().map(Vec::as_slice).flat_map(extended).collect();
            }
            product
        }
        Formula::Or(parts) => parts.iter().map(footprints).collect::<Option<Vec<_>>>()?.concat(),
        Formula::And(parts) => parts.iter().filter_map(footprints).min_by_key(Vec::len)?,
        Formula::Pure(_)
        | Formula::Call(_)
        | Formula::Not(_)
        | Formula::Wand(..)
        | Formula::Exists(..)
        | Formula::Forall(..) => return None,
    };
    if found.len() <= MAX_FOOTPRINTS { Some(found) } else { None }
}
