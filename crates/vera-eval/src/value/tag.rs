//! The constructor of a data value or a tuple.

use internment::Intern;
use vera_hir::Name;

use super::{Record, Value};

/// A constructor. Each record has a copy, so it is one word and counts no references.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Tag(pub(super) &'static Constructor);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Constructor {
    /// The position in its type's declaration.
    pub(super) index: u32,
    pub(super) name: Name,
}

impl Tag {
    /// That of every tuple.
    pub const TUPLE: Tag = Tag(&Constructor { index: 0, name: Name::new_static("Tuple") });

    /// Each distinct one takes a few words until the process ends.
    pub(crate) fn new(index: u32, name: Name) -> Tag {
        Tag(Intern::new(Constructor { index, name }).as_ref())
    }

    pub(crate) fn index(self) -> u32 {
        self.0.index
    }

    /// The word by which native code passes it.
    pub fn address(self) -> usize {
        std::ptr::from_ref(self.0).expose_provenance()
    }

    pub(crate) fn with(self, fields: impl IntoIterator<Item = Value>) -> Value {
        Value::Data(Record::new(self, fields.into_iter().collect()))
    }
}

impl Default for Tag {
    fn default() -> Self {
        Tag::TUPLE
    }
}
