//! The fields of a value, from its type.

use vera_hir::Db;

use crate::{Ty, data_def};

impl Ty {
    /// The types of the fields that a value has if this constructor built it. A tuple has one
    /// constructor. Empty for other types, and for a constructor that does not exist.
    pub fn field_types(&self, db: &dyn Db, constructor: u32) -> Vec<Ty> {
        match self.unrefined() {
            Ty::Data(data, args) => {
                let constructor = data_def(db, *data).constructors.get(constructor as usize);
                constructor.map(|found| found.field_types(args)).unwrap_or_default()
            }
            Ty::Tuple(parts) => parts.to_vec(),
            _ => Vec::new(),
        }
    }

    /// The [`Ty::field_types`] of each constructor. `Unit` has one constructor with no fields, and
    /// a type that is neither that, a data type nor a tuple has none.
    pub fn variants(&self, db: &dyn Db) -> Vec<Vec<Ty>> {
        match self.unrefined() {
            Ty::Data(data, args) => {
                let constructors = data_def(db, *data).constructors.iter();
                constructors.map(|constructor| constructor.field_types(args)).collect()
            }
            Ty::Tuple(parts) => vec![parts.to_vec()],
            Ty::Unit => vec![Vec::new()],
            _ => Vec::new(),
        }
    }
}
