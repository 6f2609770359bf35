//! Reads the values of terms out of a model, within bounds on their depth and size.

use z3_sys::*;

use super::context::{Error, Handles, checked, text};
use super::signature::Signature;
use super::solver::Z3Model;
use crate::{Model, Sort, SortRef, Value};

const MOST_DEPTH: u32 = 100;
/// For each observed term. Z3's values share parts, so a small one can unfold to a huge tree.
const MOST_PARTS: u32 = 2_000;
const MOST_STRING_BYTES: u32 = 1 << 16;

pub(super) fn observe(
    model: Z3Model,
    signature: &Signature,
    terms: &[Z3_ast],
) -> Result<Model, Error> {
    let mut reader = Reader {
        model,
        signature,
        handles: Handles::new(&signature.handles.context),
        elements: Vec::new(),
        parts: 0,
    };
    let values = terms.iter().map(|&term| {
        reader.parts = 0;
        let value = reader.evaluate(term)?;
        reader.read(value, 0)
    });
    Ok(Model(values.collect::<Result<_, _>>()?))
}

struct Reader<'a> {
    model: Z3Model,
    signature: &'a Signature,
    handles: Handles,
    /// Elements of opaque sorts, in order of first appearance.
    elements: Vec<Z3_ast>,
    parts: u32,
}

impl Reader<'_> {
    fn evaluate(&self, term: Z3_ast) -> Result<Z3_ast, Error> {
        self.handles.term(self.model.evaluate(term))
    }

    fn read(&mut self, value: Z3_ast, depth: u32) -> Result<Value, Error> {
        let c = self.handles.context.raw();
        self.parts += 1;
        if depth > MOST_DEPTH || self.parts > MOST_PARTS || !unsafe { Z3_is_app(c, value) } {
            return Ok(Value::Unavailable);
        }
        let sort = checked(unsafe { Z3_get_sort(c, value) })?;
        let read = match checked(self.signature.identify(sort))? {
            Sort::Bool => match unsafe { Z3_get_bool_value(c, value) } {
                Z3_L_TRUE => Some(Value::Bool(true)),
                Z3_L_FALSE => Some(Value::Bool(false)),
                _ => None,
            },
            Sort::Int => self.numeral(value).map(Value::Int),
            Sort::Float => self.float(value)?.map(Value::Float),
            Sort::String => self.string(value).map(Value::String),
            Sort::Declared(sort) => self.declared(sort, value, depth)?,
        };
        checked(Some(read.unwrap_or(Value::Unavailable)))
    }

    fn numeral<T: std::str::FromStr>(&self, value: Z3_ast) -> Option<T> {
        let c = self.handles.context.raw();
        let digits = || unsafe { text(Z3_get_numeral_string(c, value)) };
        unsafe { Z3_is_numeral_ast(c, value) }.then(digits)?.parse().ok()
    }

    fn float(&self, value: Z3_ast) -> Result<Option<u64>, Error> {
        let c = self.handles.context.raw();
        // Z3 has one NaN, and leaves its bits open.
        let is_nan = self.evaluate(self.handles.term(unsafe { Z3_mk_fpa_is_nan(c, value) })?)?;
        if unsafe { Z3_get_bool_value(c, is_nan) } == Z3_L_TRUE {
            return Ok(Some(f64::NAN.to_bits()));
        }
        let bits = self.handles.term(unsafe { Z3_mk_fpa_to_ieee_bv(c, value) })?;
        Ok(self.numeral(self.evaluate(bits)?))
    }

    fn string(&self, value: Z3_ast) -> Option<Vec<u8>> {
        let c = self.handles.context.raw();
        let length = || unsafe { Z3_get_string_length(c, value) };
        let length = unsafe { Z3_is_string(c, value) }.then(length)?;
        if length > MOST_STRING_BYTES {
            return None;
        }
        let mut codes = vec![0; length as usize];
        unsafe { Z3_get_string_contents(c, value, length, codes.as_mut_ptr()) };
        codes.into_iter().map(|code| u8::try_from(code).ok()).collect()
    }

    fn declared(
        &mut self,
        sort: SortRef,
        value: Z3_ast,
        depth: u32,
    ) -> Result<Option<Value>, Error> {
        let c = self.handles.context.raw();
        let app = checked(unsafe { Z3_to_app(c, value) })?;
        let count = unsafe { Z3_get_app_num_args(c, app) };
        let constructors = self.signature.constructors(sort);
        if constructors.is_empty() {
            return Ok((count == 0).then(|| self.element(value)));
        }
        let head = checked(unsafe { Z3_get_app_decl(c, app) })?;
        let Some(constructor) = constructors.iter().position(|it| it.make == head) else {
            return Ok(None);
        };
        let field =
            |index| self.read(checked(unsafe { Z3_get_app_arg(c, app, index) })?, depth + 1);
        let fields = (0..count).map(field).collect::<Result<_, _>>()?;
        Ok(Some(Value::Data { sort, constructor: constructor as u32, fields }))
    }

    fn element(&mut self, value: Z3_ast) -> Value {
        let number = self.elements.iter().position(|&it| it == value).unwrap_or_else(|| {
            self.elements.push(value);
            self.elements.len() - 1
        });
        Value::Opaque(number as u32)
    }
}
