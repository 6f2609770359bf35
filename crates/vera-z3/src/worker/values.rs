//! Reads the values of terms out of a model, within bounds on their depth and size.

use vera_smt_ir::{Model, SolverValue, Sort, SortRef};
use z3_sys::*;

use super::context::{Error, Handles, checked, text};
use super::solver::Z3Model;
use super::sort_table::SortTable;

const MAX_DEPTH: u32 = 100;
/// For each observed term. Z3's values share parts, so a small one can unfold to a huge tree.
const MAX_PARTS: u32 = 2_000;
const MAX_STRING_BYTES: u32 = 1 << 16;

pub(super) fn observe(
    model: Z3Model,
    sort_table: &SortTable,
    terms: &[Z3_ast],
) -> Result<Model, Error> {
    let mut reader = ModelReader {
        model,
        sort_table,
        handles: Handles::new(&sort_table.handles.context),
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

struct ModelReader<'a> {
    model: Z3Model,
    sort_table: &'a SortTable,
    handles: Handles,
    /// Elements of opaque sorts, in order of first appearance.
    elements: Vec<Z3_ast>,
    parts: u32,
}

impl ModelReader<'_> {
    fn evaluate(&self, term: Z3_ast) -> Result<Z3_ast, Error> {
        self.handles.term(self.model.evaluate(term))
    }

    fn read(&mut self, value: Z3_ast, depth: u32) -> Result<SolverValue, Error> {
        let c = self.handles.context.raw();
        self.parts += 1;
        if depth > MAX_DEPTH || self.parts > MAX_PARTS {
            return Ok(SolverValue::Unavailable);
        }
        // SAFETY: the value is held.
        if !unsafe { Z3_is_app(c, value) } {
            return Ok(SolverValue::Unavailable);
        }
        // SAFETY: the value is held.
        let sort = checked(unsafe { Z3_get_sort(c, value) })?;
        let read = match checked(self.sort_table.identify(sort))? {
            // SAFETY: the value is held.
            Sort::Bool => match unsafe { Z3_get_bool_value(c, value) } {
                Z3_L_TRUE => Some(SolverValue::Bool(true)),
                Z3_L_FALSE => Some(SolverValue::Bool(false)),
                _ => None,
            },
            Sort::Int => self.numeral(value).map(SolverValue::Int),
            Sort::Float => self.float(value)?.map(SolverValue::Float),
            Sort::String => self.string(value)?.map(SolverValue::String),
            Sort::Declared(sort) => self.declared(sort, value, depth)?,
        };
        checked(Some(read.unwrap_or(SolverValue::Unavailable)))
    }

    fn numeral<T: std::str::FromStr>(&self, value: Z3_ast) -> Option<T> {
        let c = self.handles.context.raw();
        // SAFETY: the value is held.
        if !unsafe { Z3_is_numeral_ast(c, value) } {
            return None;
        }
        // SAFETY: the value is a held numeral, and its digits are copied before the next call.
        let digits = unsafe { text(Z3_get_numeral_string(c, value)) };
        digits.parse().ok()
    }

    fn float(&self, value: Z3_ast) -> Result<Option<u64>, Error> {
        let c = self.handles.context.raw();
        // Z3 has one NaN, and leaves its bits open.
        // SAFETY: the value is a held float.
        let is_nan = self.evaluate(self.handles.term(unsafe { Z3_mk_fpa_is_nan(c, value) })?)?;
        // SAFETY: `evaluate` holds its result.
        if unsafe { Z3_get_bool_value(c, is_nan) } == Z3_L_TRUE {
            return Ok(Some(f64::NAN.to_bits()));
        }
        // SAFETY: the value is a held float.
        let bits = self.handles.term(unsafe { Z3_mk_fpa_to_ieee_bv(c, value) })?;
        Ok(self.numeral(self.evaluate(bits)?))
    }

    /// Z3 gives some strings in a short form, such as a power of a character. Those are read one
    /// byte at a time.
    fn string(&self, value: Z3_ast) -> Result<Option<Vec<u8>>, Error> {
        let c = self.handles.context.raw();
        // SAFETY: the value is held.
        if unsafe { Z3_is_string(c, value) } {
            return Ok(self.string_literal(value));
        }
        // SAFETY: the value is a held string.
        let length = self.handles.term(unsafe { Z3_mk_seq_length(c, value) })?;
        let length = self.numeral::<u32>(self.evaluate(length)?);
        let Some(length @ ..=MAX_PARTS) = length else { return Ok(None) };
        let int = self.sort_table.sort(Sort::Int)?;
        let byte = |index| {
            // SAFETY: the table holds the sort.
            let index = self.handles.term(unsafe { Z3_mk_unsigned_int(c, index, int) })?;
            // SAFETY: the value is a held string, and the index a held integer.
            let character = self.handles.term(unsafe { Z3_mk_seq_at(c, value, index) })?;
            // SAFETY: the character is a held string.
            let code = self.handles.term(unsafe { Z3_mk_string_to_code(c, character) })?;
            Ok(self.numeral::<u8>(self.evaluate(code)?))
        };
        (0..length).map(byte).collect()
    }

    fn string_literal(&self, value: Z3_ast) -> Option<Vec<u8>> {
        let c = self.handles.context.raw();
        // SAFETY: the value is a held string literal.
        let length = unsafe { Z3_get_string_length(c, value) };
        if length > MAX_STRING_BYTES {
            return None;
        }
        let mut codes = vec![0; length as usize];
        // SAFETY: `codes` has room for `length` characters.
        unsafe { Z3_get_string_contents(c, value, length, codes.as_mut_ptr()) };
        codes.into_iter().map(|code| u8::try_from(code).ok()).collect()
    }

    fn declared(
        &mut self,
        sort: SortRef,
        value: Z3_ast,
        depth: u32,
    ) -> Result<Option<SolverValue>, Error> {
        let c = self.handles.context.raw();
        // SAFETY: the value is held, and `read` has found it to be an application.
        let app = checked(unsafe { Z3_to_app(c, value) })?;
        // SAFETY: the application is the held value.
        let count = unsafe { Z3_get_app_num_args(c, app) };
        let constructors = self.sort_table.constructors(sort);
        if constructors.is_empty() {
            // An element of an opaque sort is a constant.
            return Ok(if count == 0 { Some(self.element(value)) } else { None });
        }
        // SAFETY: the application is the held value.
        let head = checked(unsafe { Z3_get_app_decl(c, app) })?;
        let Some(constructor) = constructors.iter().position(|it| it.make == head) else {
            return Ok(None);
        };
        let field = |index| {
            // SAFETY: the application is held, and the index is below its number of arguments.
            let argument = checked(unsafe { Z3_get_app_arg(c, app, index) })?;
            self.read(argument, depth + 1)
        };
        let fields = (0..count).map(field).collect::<Result<_, _>>()?;
        Ok(Some(SolverValue::Data { sort, constructor: constructor as u32, fields }))
    }

    fn element(&mut self, value: Z3_ast) -> SolverValue {
        let number = self.elements.iter().position(|&it| it == value).unwrap_or_else(|| {
            self.elements.push(value);
            self.elements.len() - 1
        });
        SolverValue::Opaque(number as u32)
    }
}
