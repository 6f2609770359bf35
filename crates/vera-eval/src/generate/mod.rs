//! Makes values of a type from a seed, and simpler values from a value.
//!
//! A value has the shape of its type, and a `Nat` is never negative. Nothing here runs code, so
//! refinements and invariants are for the caller to check.

mod proposer;
mod scalars;
mod shrink;
mod simplest;

use vera_hir::{DataId, Db};
use vera_types::{FnTy, Ty};

pub use self::proposer::Proposer;
use self::scalars::Scalars;
pub use self::shrink::shrink;
use self::simplest::Simplest;
use crate::Value;
use crate::compile::types::are_too_large;
use crate::meter::Meter;
use crate::value::order;

/// The most parts that are drawn for one value. The rest of it is as simple as can be.
const MAX_DRAWS: u32 = 2048;
const MAX_DEPTH: u32 = 48;
const MAX_ELEMENTS: u32 = 32;
/// How often a part that the caller refuses is drawn again.
const MAX_REDRAWS: u32 = 16;

/// The same seed and the same requests give the same values.
pub struct Generator<'db> {
    db: &'db dyn Db,
    scalars: Scalars,
    simplest: Simplest<'db>,
}

impl<'db> Generator<'db> {
    /// From this size on, values include the extremes of their types.
    pub const LARGE: u32 = 24;

    /// Favours no value yet.
    pub fn new(db: &'db dyn Db, seed: u64) -> Self {
        Generator { db, scalars: Scalars::new(seed), simplest: Simplest::new(db) }
    }

    /// Makes a number or a string, and its neighbours, likely from now on.
    pub fn favour(&mut self, value: &Value) {
        self.scalars.favour(value);
    }

    /// Size 0 gives the simplest value. A type parameter is taken as `Int`. `None` if the type has
    /// no value, or only ones that are dozens of levels deep.
    pub fn value(&mut self, ty: &Ty, size: u32) -> Option<Value> {
        self.value_guided(ty, size, &mut |_, _| true)
    }

    /// Like [`Generator::value`], but each part of a refined or data type that `accepts` refuses
    /// is drawn again a few times. The last draw stands, accepted or not.
    pub fn value_guided(
        &mut self,
        ty: &Ty,
        size: u32,
        accepts: &mut dyn FnMut(&Value, &Ty) -> bool,
    ) -> Option<Value> {
        Sampler { generator: self, accepts, draws_left: MAX_DRAWS, depth: 0, size }.part(ty, size)
    }
}

/// The state of drawing one value.
struct Sampler<'a, 'db> {
    generator: &'a mut Generator<'db>,
    accepts: &'a mut dyn FnMut(&Value, &Ty) -> bool,
    draws_left: u32,
    depth: u32,
    /// The size of every scalar, however deep it lies.
    size: u32,
}

impl Sampler<'_, '_> {
    /// `budget` is about the number of constructors and elements that the part may have.
    fn part(&mut self, ty: &Ty, budget: u32) -> Option<Value> {
        let mut value = self.draw(ty, budget)?;
        if matches!(ty, Ty::Refined(_) | Ty::Data(..)) {
            for more in 0..MAX_REDRAWS {
                if self.draws_left == 0 || (self.accepts)(&value, ty) {
                    break;
                }
                value = self.draw(ty, budget.saturating_add(more / 2))?;
            }
        }
        Some(value)
    }

    fn draw(&mut self, ty: &Ty, budget: u32) -> Option<Value> {
        self.draws_left = self.draws_left.saturating_sub(1);
        if self.size == 0 || self.draws_left == 0 || self.depth == MAX_DEPTH {
            return self.generator.simplest.value(ty);
        }
        self.depth += 1;
        let value = self.shape(ty, budget);
        self.depth -= 1;
        value
    }

    fn shape(&mut self, ty: &Ty, budget: u32) -> Option<Value> {
        let (scalars, size) = (&mut self.generator.scalars, self.size);
        Some(match ty {
            Ty::Int | Ty::Param(..) | Ty::Unknown => Value::Int(scalars.int(size)),
            Ty::Nat => Value::Int(scalars.int(size).saturating_abs()),
            Ty::Byte => Value::Byte(scalars.byte(size)),
            Ty::Bool => Value::Bool(scalars.random.bool()),
            Ty::Float => Value::Float(scalars.float(size)),
            Ty::String => Value::string(scalars.text(size)),
            Ty::Decimal => Value::Decimal(scalars.decimal(size).into()),
            Ty::Unit => Value::Unit,
            Ty::Never => return None,
            Ty::Refined(refined) => return self.draw(&refined.base, budget),
            Ty::Array(element) => self.array(element, budget),
            Ty::Set(element) => Value::set(self.elements(element, budget)),
            Ty::Map(key, held) => {
                let keys = self.elements(key, budget);
                let budget = budget / 2 / keys.len().max(1) as u32;
                let entries =
                    keys.into_iter().map_while(|key| Some((key, self.part(held, budget)?)));
                Value::map(entries)
            }
            Ty::Tuple(parts) => Value::tuple(self.parts(parts, budget)?),
            Ty::Data(data, args) => return self.data(ty, *data, args, budget),
            Ty::Fn(function) => return self.function_table(function, budget),
        })
    }

    fn parts(&mut self, types: &[Ty], budget: u32) -> Option<Vec<Value>> {
        types.iter().map(|ty| self.part(ty, budget)).collect()
    }

    fn elements(&mut self, element: &Ty, budget: u32) -> Vec<Value> {
        let length = self.generator.scalars.random.u32(..=budget.div_ceil(2).min(MAX_ELEMENTS));
        (0..length).map_while(|_| self.part(element, budget / length.max(2))).collect()
    }

    fn array(&mut self, element: &Ty, budget: u32) -> Value {
        let mut elements = self.elements(element, budget);
        // Many contracts ask for sorted input: three arrays in eight are sorted, one without
        // repeats.
        let style = self.generator.scalars.random.u32(..8);
        let is_nan = |value: &Value| matches!(value, Value::Float(float) if float.is_nan());
        let is_ordered = |value: &Value| {
            !is_nan(value)
                && matches!(
                    value,
                    Value::Int(_) | Value::Byte(_) | Value::Float(_) | Value::String(_)
                )
        };
        if style < 3 && elements.iter().all(is_ordered) {
            let meter = Meter::unlimited();
            elements.sort_by(|left, right| {
                order(left, right, &meter).ok().flatten().unwrap_or(std::cmp::Ordering::Equal)
            });
            if style == 0 {
                elements.dedup();
            }
        }
        Value::array(elements)
    }

    fn data(&mut self, ty: &Ty, data: DataId, args: &[Ty], budget: u32) -> Option<Value> {
        let db = self.generator.db;
        let simplest = self.generator.simplest.value(ty)?;
        if are_too_large(args) {
            return Some(simplest);
        }
        let nested = |fields: &[Ty]| fields.iter().filter(|field| holds_data(field)).count() as u32;
        let mut choices = Vec::new();
        for (index, fields) in (0..).zip(ty.variants(db)) {
            if fields.iter().all(|field| self.generator.simplest.value(field).is_some()) {
                // With even odds, half of all lists would be empty.
                let odds = if nested(&fields) == 0 { 1 } else { budget.min(4) as usize };
                choices.extend(std::iter::repeat_n((index, fields), odds));
            }
        }
        let Some((index, fields)) = self.generator.scalars.random.choice(choices) else {
            return Some(simplest);
        };
        let share = budget.saturating_sub(1) / nested(&fields).max(1);
        let part = |field| self.part(field, if holds_data(field) { share } else { budget });
        Value::data(db, data, index, fields.iter().map(part).collect::<Option<Vec<_>>>()?)
    }

    fn function_table(&mut self, function: &FnTy, budget: u32) -> Option<Value> {
        let otherwise = self.part(&function.result, budget / 2)?;
        let count = self.generator.scalars.random.u32(..=budget.min(6));
        let case = |_| {
            Some((
                self.parts(&function.params, budget / 4)?,
                self.part(&function.result, budget / 4)?,
            ))
        };
        let mut cases: Vec<_> = (0..count).map_while(case).collect();
        cases.dedup_by(|later, earlier| later.0 == earlier.0);
        Some(Value::function_table(cases, otherwise))
    }
}

fn holds_data(ty: &Ty) -> bool {
    match ty.unrefined() {
        Ty::Data(..) => true,
        Ty::Array(part) | Ty::Set(part) | Ty::Map(_, part) => holds_data(part),
        Ty::Tuple(parts) => parts.iter().any(holds_data),
        Ty::Fn(function) => holds_data(&function.result),
        _ => false,
    }
}
