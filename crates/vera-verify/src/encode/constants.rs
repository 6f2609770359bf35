//! Applies a built-in to constants by running it.

use std::sync::Arc;

use vera_eval::{Value, evaluate_builtin};
use vera_smt::Node;
use vera_types::{Builtin, Ty};

use super::arrays::element_type;
use super::symbols::Uninterpreted;
use super::{Encoder, SymbolicValue, lowest_fidelity};
use crate::limit::{Limit, MAX_CONSTANT_PARTS, MAX_INPUT_PARTS, MAX_STRING_BYTES};
use crate::obligation::Fidelity;

impl Encoder<'_> {
    pub(super) fn evaluate(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let values: Vec<Value> = args
            .iter()
            .map(|arg| self.constant(arg, &mut { MAX_CONSTANT_PARTS }))
            .collect::<Option<_>>()?;
        let result = evaluate_builtin(builtin, &values).ok()?;
        let value = match &result {
            // The solver has no such values, but a later built-in can be run on this one.
            Value::Decimal(_) => {
                let value = self.opaque(Uninterpreted::Builtin(builtin), args, ty);
                self.constants.insert(value.term, result);
                value
            }
            _ => self.quote(&result, ty, &mut 0)?,
        };
        Some(SymbolicValue::new(
            value.term,
            ty.clone(),
            lowest_fidelity(args).limited_to(Fidelity::Modelled),
        ))
    }

    /// The value of a constant. One that is too large reaches no limit, since it is encoded too.
    pub(super) fn input_of_run(&mut self, value: &SymbolicValue) -> Option<Value> {
        let earlier_limit = self.output.limit;
        let constant = self.constant(value, &mut { MAX_INPUT_PARTS });
        self.output.limit = earlier_limit;
        constant
    }

    fn constant(&mut self, value: &SymbolicValue, parts_left: &mut u32) -> Option<Value> {
        if *parts_left == 0 {
            self.reach_limit(Limit::ConstantParts);
            return None;
        }
        *parts_left -= 1;
        let most_elements = *parts_left as usize + 1;
        if let Some(known) = self.constants.get(&value.term) {
            return Some(known.clone());
        }
        let mut all = |encoder: &mut Self, values: Vec<SymbolicValue>| -> Option<Vec<Value>> {
            values.iter().map(|value| encoder.constant(value, parts_left)).collect()
        };
        if let Some(elements) = self.arrays.get(&value.term) {
            let element = |&term| SymbolicValue::new(term, element_type(&value.ty), value.fidelity);
            let elements = elements.iter().take(most_elements).map(element).collect();
            return Some(Value::array(all(self, elements)?));
        }
        if let Some((constructor, _)) = self.terms.as_construction(value.term) {
            let fields = self.fields(value, constructor);
            let fields = all(self, fields)?;
            return match value.ty.unrefined() {
                Ty::Data(data, _) => Value::data(self.db, *data, constructor, fields),
                Ty::Unit => Some(Value::Unit),
                _ => Some(Value::tuple(fields)),
            };
        }
        match (self.terms.node(value.term), value.ty.unrefined()) {
            (Node::Int(number), Ty::Byte) => u8::try_from(*number).ok().map(Value::Byte),
            (Node::Int(number), _) => i64::try_from(*number).ok().map(Value::Int),
            (Node::Bool(truth), _) => Some(Value::Bool(*truth)),
            (Node::Float(bits), _) => Some(Value::Float(f64::from_bits(*bits))),
            (Node::String(bytes), _) => Some(Value::string(bytes.to_vec())),
            (Node::Variable { .. } | Node::Apply(..) | Node::Forall { .. }, _) => None,
        }
    }

    pub(super) fn quote(
        &mut self,
        value: &Value,
        ty: &Ty,
        parts: &mut u32,
    ) -> Option<SymbolicValue> {
        *parts += 1;
        let term = match (value, ty.unrefined()) {
            _ if *parts > MAX_CONSTANT_PARTS => {
                self.reach_limit(Limit::ConstantParts);
                return None;
            }
            (Value::String(text), _) if text.as_bytes().len() > MAX_STRING_BYTES => {
                self.reach_limit(Limit::StringLength);
                return None;
            }
            (Value::Unit, Ty::Unit) => self.unit().term,
            (Value::Bool(truth), Ty::Bool) => self.terms.bool(*truth),
            (Value::Int(number), Ty::Int | Ty::Nat) => self.terms.int(*number),
            (Value::BigInt(number), Ty::Int | Ty::Nat) => self.terms.int(number.to_i128()?),
            (Value::Byte(number), Ty::Byte) => self.terms.int(*number),
            (Value::Float(number), Ty::Float) => self.terms.float(*number),
            (Value::String(text), Ty::String) => self.terms.string(text.as_bytes()),
            (Value::Array(array), Ty::Array(element)) => {
                let elements = array.iter().map(|value| self.quote(&value, element, parts));
                let elements: Vec<SymbolicValue> = elements.collect::<Option<_>>()?;
                self.array_of(&elements, Ty::Array(Arc::clone(element))).term
            }
            (Value::Data(record), Ty::Data(..)) | (Value::Tuple(record), Ty::Tuple(_)) => {
                let constructor = record.constructor();
                let types = ty.field_types(self.db, constructor);
                let fields = record
                    .fields()
                    .iter()
                    .zip(&types)
                    .map(|(value, ty)| self.quote(value, ty, parts));
                let fields: Vec<SymbolicValue> = fields.collect::<Option<_>>()?;
                self.construct(ty.unrefined().clone(), constructor, &fields).term
            }
            _ => return None,
        };
        Some(SymbolicValue::new(term, ty.clone(), Fidelity::Modelled))
    }
}
