//! Markdown: CommonMark with tables. Raw HTML, escapes and entities stay in the text as written.

mod parse;
mod render;
mod render_inlines;
#[cfg(test)]
mod tests;

pub(super) use self::parse::parse;
pub(super) use self::render::render;
use crate::meter::Meter;
use crate::{OpError, Record, Value};

/// Every block under `root`, itself included, in the order of the text.
fn blocks(root: &Value, meter: &Meter<'_>) -> Result<Vec<Record>, OpError> {
    let (mut found, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(value) = pending.pop() {
        meter.grow(found.len() * size_of::<Record>())?;
        match value {
            Value::Array(array) => pending.extend(array.iter().rev()),
            Value::Data(block) => {
                if matches!(block.name(), "MdDocument" | "MdBlockQuote" | "MdList") {
                    pending.extend(block.fields().last().cloned());
                }
                found.push(block);
            }
            _ => return Err(OpError::IllTyped),
        }
    }
    Ok(found)
}

pub(super) fn has_heading(root: &Value, level: &Value, meter: &Meter<'_>) -> Result<bool, OpError> {
    let has_level =
        |block: &Record| block.name() == "MdHeading" && block.fields().first() == Some(level);
    Ok(blocks(root, meter)?.iter().any(has_level))
}

pub(super) fn code(
    root: &Value,
    language: &Value,
    meter: &Meter<'_>,
) -> Result<Vec<Value>, OpError> {
    let code = |block: &Record| match (block.name(), block.fields()) {
        ("MdCodeBlock", [own, code]) if own == language => Some(code.clone()),
        _ => None,
    };
    Ok(blocks(root, meter)?.iter().filter_map(code).collect())
}
