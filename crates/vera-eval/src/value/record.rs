//! Data values and tuples, with the sizes that order them in a `decreases` clause.

use std::cell::Cell;
use std::rc::Rc;

use smallvec::SmallVec;
use vera_hir::Name;

use super::Value;
use super::heap::{self, Charge};
use crate::OpError;
use crate::meter::Meter;

pub(crate) type Fields = SmallVec<[Value; 2]>;

/// A constructor: its position in its type's declaration, and its name.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub(crate) index: u32,
    pub(crate) name: Name,
}

impl Tag {
    pub(crate) const TUPLE: Tag = Tag::new(0, "Tuple");

    const fn new(index: u32, name: &'static str) -> Tag {
        Tag { index, name: Name::new_static(name) }
    }

    pub(crate) fn with(self, fields: impl IntoIterator<Item = Value>) -> Value {
        Value::Data(Record::new(self, fields.into_iter().collect()))
    }
}

/// A constructor and its fields.
#[derive(Clone)]
pub struct Record(Rc<RecordData>);

struct RecordData {
    tag: Tag,
    fields: Fields,
    size: u64,
    /// Zero until it is first needed.
    weight: Cell<u64>,
    _charge: Charge,
}

impl Record {
    pub(crate) fn new(tag: Tag, fields: Fields) -> Record {
        let sizes = fields.iter().filter_map(Value::as_record).map(Record::size);
        let size = sizes.fold(1, u64::saturating_add);
        let _charge = Charge::new(fields.len() * size_of::<Value>());
        Record(Rc::new(RecordData { tag, fields, size, weight: Cell::new(0), _charge }))
    }

    /// The position of the constructor in its type's declaration; 0 for a tuple.
    #[inline]
    pub fn constructor(&self) -> u32 {
        self.0.tag.index
    }

    /// That of the constructor; `Tuple` for a tuple.
    pub fn name(&self) -> &str {
        &self.0.tag.name
    }

    /// In the order declared.
    #[inline]
    pub fn fields(&self) -> &[Value] {
        &self.0.fields
    }

    /// One, and the sizes of the fields that are data values or tuples.
    pub(crate) fn size(&self) -> u64 {
        self.0.size
    }

    /// Like [`Record::size`], but it also counts what arrays, maps and sets hold.
    pub(crate) fn weight(&self, meter: &Meter<'_>) -> Result<u64, OpError> {
        let mut pending = vec![self.clone()];
        while let Some(record) = pending.pop() {
            if record.0.weight.get() != 0 {
                continue;
            }
            let mut children = record.children(meter)?;
            if children.iter().all(|child| child.0.weight.get() != 0) {
                let weights = children.iter().map(|child| child.0.weight.get());
                record.0.weight.set(weights.fold(1, u64::saturating_add));
            } else {
                pending.push(record);
                pending.append(&mut children);
            }
        }
        Ok(self.0.weight.get())
    }

    /// The nearest records below this one.
    fn children(&self, meter: &Meter<'_>) -> Result<Vec<Record>, OpError> {
        let (mut children, mut pending) = (Vec::new(), self.fields().to_vec());
        while let Some(value) = pending.pop() {
            meter.grow(children.len() * size_of::<Record>())?;
            match value {
                Value::Data(record) | Value::Tuple(record) => children.push(record),
                Value::Array(array) => pending.extend(array.iter()),
                Value::Map(map) | Value::Set(map) => {
                    pending.extend(map.entries().into_iter().flat_map(<[Value; 2]>::from));
                }
                _ => {}
            }
        }
        Ok(children)
    }
}

impl Drop for RecordData {
    fn drop(&mut self) {
        if !self.fields.iter().all(Value::is_scalar) {
            heap::release(std::mem::take(&mut self.fields));
        }
    }
}

/// The constructors of the prelude's types.
pub(crate) mod prelude {
    use super::{Tag, Value};

    macro_rules! tags {
        ($($constant:ident $index:literal $name:literal,)*) => {
            $(pub(crate) const $constant: Tag = Tag::new($index, $name);)*
        };
    }

    tags! {
        SOME 0 "Some", NONE 1 "None",
        OK 0 "Ok", ERR 1 "Err",
        LESS 0 "Less", EQUAL 1 "Equal", GREATER 2 "Greater",
        FUTURE 0 "Future",
        URL_PARTS 0 "UrlParts",
        J_NULL 0 "JNull", J_BOOL 1 "JBool", J_NUMBER 2 "JNumber", J_STRING 3 "JString",
        J_ARRAY 4 "JArray", J_OBJECT 5 "JObject",
        HTML_ELEMENT 0 "HtmlElement", HTML_TEXT 1 "HtmlText", HTML_COMMENT 2 "HtmlComment",
        MD_TEXT 0 "MdText", MD_CODE 1 "MdCode", MD_EMPH 2 "MdEmph", MD_STRONG 3 "MdStrong",
        MD_LINK 4 "MdLink", MD_IMAGE 5 "MdImage",
        MD_PARAGRAPH 0 "MdParagraph", MD_HEADING 1 "MdHeading", MD_CODE_BLOCK 2 "MdCodeBlock",
        MD_BLOCK_QUOTE 3 "MdBlockQuote", MD_LIST 4 "MdList", MD_THEMATIC_BREAK 5 "MdThematicBreak",
        MD_TABLE 6 "MdTable", MD_DOCUMENT 7 "MdDocument",
    }

    pub(crate) fn option(value: Option<Value>) -> Value {
        value.map_or_else(|| NONE.with([]), |value| SOME.with([value]))
    }

    pub(crate) fn result(value: Result<Value, impl ToString>) -> Value {
        match value {
            Ok(value) => OK.with([value]),
            Err(message) => ERR.with([Value::string(message.to_string())]),
        }
    }

    /// What cannot be ordered is `Greater`, as `a < b` and `a == b` are both false.
    pub(crate) fn ordering(order: Option<std::cmp::Ordering>) -> Value {
        match order {
            Some(std::cmp::Ordering::Less) => LESS.with([]),
            Some(std::cmp::Ordering::Equal) => EQUAL.with([]),
            Some(std::cmp::Ordering::Greater) | None => GREATER.with([]),
        }
    }
}
