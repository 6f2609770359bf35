//! Finds the simplest value of a type: the shallowest, and of those the one with fewest fields.

use rustc_hash::FxHashMap;
use vera_hir::{DataId, Db};
use vera_types::{Ty, data_def};

use crate::compile::types::are_too_large;
use crate::{Decimal, Value};

const MAX_HEIGHT: u32 = 48;
/// Recursion that changes a type's arguments can reach any number of types.
const MAX_TYPES: usize = 4096;

pub(super) struct Simplest<'db> {
    db: &'db dyn Db,
    searches: FxHashMap<Ty, HeightSearch>,
}

#[derive(Clone, Default)]
struct HeightSearch {
    /// The type has no value lower than this, which is the height of the one found.
    height: u32,
    found: Option<Value>,
}

impl<'db> Simplest<'db> {
    pub(super) fn new(db: &'db dyn Db) -> Self {
        Simplest { db, searches: FxHashMap::default() }
    }

    pub(super) fn value(&mut self, ty: &Ty) -> Option<Value> {
        if self.searches.len() > MAX_TYPES / 2 {
            self.searches.clear();
        }
        self.within(ty, MAX_HEIGHT)
    }

    fn within(&mut self, ty: &Ty, height: u32) -> Option<Value> {
        Some(match ty {
            Ty::Int | Ty::Nat | Ty::Param(..) | Ty::Unknown => Value::Int(0),
            Ty::Byte => Value::Byte(0),
            Ty::Bool => Value::Bool(false),
            Ty::Float => Value::Float(0.0),
            Ty::String => Value::string(""),
            Ty::Decimal => Value::Decimal(Decimal::from(0_i64).into()),
            Ty::Unit => Value::Unit,
            Ty::Never => return None,
            Ty::Array(_) => Value::array([]),
            Ty::Set(_) => Value::set([]),
            Ty::Map(..) => Value::map([]),
            Ty::Refined(_) => self.within(ty.unrefined(), height)?,
            Ty::Tuple(parts) => Value::tuple(self.all_within(parts, height.checked_sub(1)?)?),
            Ty::Fn(function) => Value::function_table(
                Vec::new(),
                self.within(&function.result, height.checked_sub(1)?)?,
            ),
            Ty::Data(data, args) => {
                if are_too_large(args) || self.searches.len() > MAX_TYPES {
                    return None;
                }
                let mut search = self.searches.get(ty).cloned().unwrap_or_default();
                while search.found.is_none() && search.height < height {
                    search.found = self.construct(*data, args, search.height);
                    search.height += 1;
                    self.searches.insert(ty.clone(), search.clone());
                }
                search.found.filter(|_| search.height <= height)?
            }
        })
    }

    fn all_within(&mut self, types: &[Ty], height: u32) -> Option<Vec<Value>> {
        types.iter().map(|ty| self.within(ty, height)).collect()
    }

    fn construct(&mut self, data: DataId, args: &[Ty], field_height: u32) -> Option<Value> {
        let mut constructors: Vec<_> = (0..).zip(&data_def(self.db, data).constructors).collect();
        constructors.sort_by_key(|(_, constructor)| constructor.fields.len());
        constructors.into_iter().find_map(|(index, constructor)| {
            let types = constructor.field_types(args);
            Value::data(self.db, data, index, self.all_within(&types, field_height)?)
        })
    }
}
