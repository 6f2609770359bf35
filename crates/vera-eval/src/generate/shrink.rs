//! Lists values that are simpler than a given one. Every chain of such steps ends.

use std::iter::successors;

use vera_hir::{DataId, Db};
use vera_types::Ty;

use super::simplest::Simplest;
use crate::compile::types::are_too_large;
use crate::value::Callable;
use crate::{Decimal, Record, Value};

const MAX_CANDIDATES: usize = 256;
/// Parts past these bounds are shrunk only once the value around them is smaller.
const MAX_PARTS: u32 = 512;
const MAX_DEPTH: u32 = 48;

/// Values of the same shape that are strictly simpler, the simplest first. A candidate may break
/// a refinement or an invariant.
pub fn shrink(db: &dyn Db, value: &Value, ty: &Ty) -> Vec<Value> {
    Shrinker { db, simplest: Simplest::new(db), parts_left: MAX_PARTS, depth: 0 }.value(value, ty)
}

struct Shrinker<'db> {
    db: &'db dyn Db,
    simplest: Simplest<'db>,
    parts_left: u32,
    depth: u32,
}

impl Shrinker<'_> {
    fn value(&mut self, value: &Value, ty: &Ty) -> Vec<Value> {
        if self.parts_left == 0 || self.depth == MAX_DEPTH {
            return Vec::new();
        }
        self.parts_left -= 1;
        self.depth += 1;
        let mut candidates = self.shape(value, ty.unrefined());
        self.depth -= 1;
        candidates.truncate(MAX_CANDIDATES);
        candidates
    }

    fn shape(&mut self, value: &Value, ty: &Ty) -> Vec<Value> {
        match (value, ty) {
            (Value::Bool(true), _) => vec![Value::Bool(false)],
            (Value::Int(int), _) => ints(*int).map(Value::Int).collect(),
            (Value::Byte(byte), _) => {
                ints((*byte).into()).map(|it| Value::Byte(it as u8)).collect()
            }
            (Value::Float(float), _) => floats(*float).into_iter().map(Value::Float).collect(),
            (Value::Decimal(decimal), _) => decimals(decimal),
            (Value::String(text), _) => texts(&text.to_str_lossy()),
            (Value::Array(array), Ty::Array(element)) => {
                let elements: Vec<_> = array.iter().collect();
                self.sequences(&elements, element).into_iter().map(Value::array).collect()
            }
            (Value::Set(set), Ty::Set(element)) => {
                let elements: Vec<_> = set.entries().into_iter().map(|(key, _)| key).collect();
                self.sequences(&elements, element).into_iter().map(Value::set).collect()
            }
            (Value::Map(map), Ty::Map(key, held)) => {
                let pair = Ty::Tuple([Ty::clone(key), Ty::clone(held)].into());
                let join = |entry| Value::tuple(<[Value; 2]>::from(entry));
                let split = |pair: &Value| match pair.as_record()?.fields() {
                    [key, held] => Some((key.clone(), held.clone())),
                    _ => None,
                };
                let pairs: Vec<_> = map.entries().into_iter().map(join).collect();
                let candidates = self.sequences(&pairs, &pair);
                candidates.iter().map(|pairs| Value::map(pairs.iter().filter_map(split))).collect()
            }
            (Value::Tuple(record), Ty::Tuple(types)) => self
                .shrink_one_part(record.fields(), types.iter())
                .into_iter()
                .map(Value::tuple)
                .collect(),
            (Value::Data(record), Ty::Data(data, args)) if !are_too_large(args) => {
                self.data(record, ty, *data)
            }
            (Value::Function(function), Ty::Fn(known)) => {
                let Callable::Table { cases, otherwise } = function.callable() else {
                    return Vec::new();
                };
                let fewer =
                    removals(cases).map(|cases| Value::function_table(cases, otherwise.clone()));
                let results = function.results().unwrap_or_default();
                let simpler = self.shrink_one_part(&results, std::iter::repeat(&known.result));
                let with_results = |mut results: Vec<Value>| {
                    let otherwise = results.pop()?;
                    let arguments = cases.iter().map(|(arguments, _)| arguments.clone());
                    Some(Value::function_table(arguments.zip(results).collect(), otherwise))
                };
                fewer.chain(simpler.into_iter().filter_map(with_results)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn data(&mut self, record: &Record, ty: &Ty, data: DataId) -> Vec<Value> {
        let (db, index) = (self.db, record.constructor());
        let types = ty.field_types(db, index);
        let differs = |value: &Value| value.as_record().is_some_and(|it| it.constructor() != index);
        let mut candidates = Vec::from_iter(self.simplest.value(ty).filter(differs));
        for (field, field_ty) in record.fields().iter().zip(&types) {
            match (field, field_ty.unrefined()) {
                (_, inner) if inner == ty => candidates.push(field.clone()),
                (Value::Array(array), Ty::Array(inner)) if inner.unrefined() == ty => {
                    candidates.extend(array.iter().take(MAX_CANDIDATES / 4));
                }
                _ => {}
            }
        }
        let simpler = self.shrink_one_part(record.fields(), types.iter());
        candidates.extend(simpler.into_iter().filter_map(|it| Value::data(db, data, index, it)));
        candidates
    }

    fn sequences(&mut self, elements: &[Value], element: &Ty) -> Vec<Vec<Value>> {
        removals(elements)
            .chain(self.shrink_one_part(elements, std::iter::repeat(element)))
            .collect()
    }

    /// Each way to make one part simpler. The parts take turns, so that the limit leaves none out.
    fn shrink_one_part<'t>(
        &mut self,
        parts: &[Value],
        types: impl Iterator<Item = &'t Ty>,
    ) -> Vec<Vec<Value>> {
        let mut changes = Vec::new();
        for (position, (part, ty)) in parts.iter().zip(types).enumerate() {
            let candidates = self.value(part, ty).into_iter().enumerate();
            changes.extend(candidates.map(|(turn, candidate)| (turn, position, candidate)));
        }
        changes.sort_by_key(|&(turn, position, _)| (turn, position));
        changes.truncate(MAX_CANDIDATES);
        changes.into_iter().map(|(_, position, part)| replaced(parts, position, part)).collect()
    }
}

fn replaced<T: Clone>(items: &[T], position: usize, item: T) -> Vec<T> {
    let mut items = items.to_vec();
    items[position] = item;
    items
}

/// Without everything, then without each half, each quarter, and so on.
fn removals<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let widths = successors(Some(items.len()), |width| Some(width / 2)).take_while(|it| *it > 0);
    let without = move |width: usize| {
        (0..=items.len() - width)
            .step_by(width)
            .map(move |start| [&items[..start], &items[start + width..]].concat())
    };
    widths.flat_map(without).take(MAX_CANDIDATES / 2)
}

/// Zero, then ever closer to `int`, so that taking the first that still fails is a bisection.
fn ints(int: i64) -> impl Iterator<Item = i64> {
    let gaps = successors(Some(int), |gap| Some(gap / 2)).take_while(|gap| *gap != 0);
    let mut nearer = gaps.map(move |gap| int - gap);
    let zero = nearer.next();
    let unit = if int.unsigned_abs() > 3 { Some(int.signum()) } else { None };
    let positive = int.checked_neg().filter(|negated| *negated > 0);
    zero.into_iter().chain(unit).chain(positive).chain(nearer)
}

/// Whole numbers are simpler than others, and of those, the ones with fewer digits.
fn floats(float: f64) -> Vec<f64> {
    const EXACT: f64 = (1_u64 << 53) as f64;
    if float == 0.0 {
        return if float.is_sign_negative() { vec![0.0] } else { Vec::new() };
    }
    if float.fract() == 0.0 && float.abs() <= EXACT {
        return ints(float as i64).map(|int| int as f64).collect();
    }
    let rounded = (0..16).filter_map(|digits| format!("{float:.digits$e}").parse::<f64>().ok());
    let length = |float: f64| format!("{float:e}").len();
    let shorter = rounded.filter(|it| it.is_finite() && length(*it) < length(float));
    let whole = [0.0, 1.0, -1.0, float.trunc()].into_iter().filter(|it| it.abs() <= EXACT);
    // Vera writes a float without an exponent, so a huge one takes hundreds of digits.
    let powers_of_ten = (16..=22).map(|exponent| 10_f64.powi(exponent).copysign(float));
    let smaller = powers_of_ten.filter(|it| it.abs() < float.abs());
    let mut candidates: Vec<f64> = whole.chain(smaller).chain(shorter).collect();
    candidates.dedup();
    candidates
}

fn decimals(decimal: &Decimal) -> Vec<Value> {
    let whole = decimal.to_float() as i64;
    let is_whole = Decimal::from(whole).to_string() == decimal.to_string();
    let truncated = if is_whole { None } else { Some(whole) };
    let candidates = ints(whole).chain(truncated);
    candidates.map(|int| Value::Decimal(Decimal::from(int).into())).collect()
}

fn texts(text: &str) -> Vec<Value> {
    let characters: Vec<char> = text.chars().collect();
    let others = characters.iter().enumerate().filter(|(_, character)| **character != 'a');
    let plainer = others.map(|(position, _)| replaced(&characters, position, 'a'));
    let candidates = removals(&characters).chain(plainer).take(MAX_CANDIDATES);
    candidates.map(|characters| Value::string(String::from_iter(characters))).collect()
}
