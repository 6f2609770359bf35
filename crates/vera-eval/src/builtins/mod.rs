//! What each built-in function does. Each is a function of its arguments alone.
//!
//! The table in `vera-types/src/builtins.rs` gives the name, signature and domain of each, and
//! `call` has an arm for each row. An arm may fail a check only outside that domain, since the
//! verifier raises an obligation for nothing else; `tests/eval/domains.rs` holds it to that.
//!
//! An arm pays the `Meter` for what it reads and allocates, so that a bounded run always ends.

mod args;
mod encodings;
mod html;
mod iteration;
mod json;
mod markdown;
mod numbers;
mod regex;
mod strings;

use std::cmp::Ordering;
use std::f64::consts;
use std::rc::Rc;

use vera_types::Builtin;

pub(crate) use self::args::Args;
pub(crate) use self::iteration::Iteration;

use crate::meter::Meter;
use crate::value::prelude::{self, option, ordering, result};
use crate::value::{float_text, float_to_int};
use crate::{Check, Decimal, Limits, Map, OpError, Value};

/// Applies a built-in that takes no function, within [`Limits::TRIAL`].
///
/// The arguments are taken to have the parameters' types: a negative `Nat` is not noticed.
pub fn evaluate_builtin(builtin: Builtin, args: &[Value]) -> Result<Value, OpError> {
    call(builtin, args, &Meter::new(Limits::TRIAL, &|| false))
}

pub(crate) fn call(
    builtin: Builtin,
    values: &[Value],
    meter: &Meter<'_>,
) -> Result<Value, OpError> {
    use Builtin::*;
    use Value::{Bool, Float, Int};
    let args = Args { values, meter };
    let math = |function: fn(f64) -> f64| args.float(0).map(|float| Float(function(float)));
    let to_int = |function: fn(f64) -> f64| float_to_int(function(args.float(0)?)).map(Int);
    let starts_with_class =
        |test: fn(&u8) -> bool| Ok(Bool(args.unmetered_text(0)?.first().is_some_and(test)));
    let decimal = |value: Decimal| Value::Decimal(Rc::new(value));
    let field = || json::field(args.value(0)?, args.value(1)?, meter);
    Ok(match builtin {
        Abs => Int(args.int(0)?.checked_abs().ok_or(OpError::Failed(Check::IntOverflow))?),
        Min => Int(args.int(0)?.min(args.int(1)?)),
        Max => Int(args.int(0)?.max(args.int(1)?)),
        Clamp => Int(args.int(0)?.max(args.int(1)?).min(args.int(2)?)),
        Sign => Int(args.int(0)?.signum()),
        NatToInt | ByteToInt => Int(args.int(0)?),
        IntToNat => option(Some(args.int(0)?).filter(|value| *value >= 0).map(Int)),
        IntToByte => option(u8::try_from(args.int(0)?).ok().map(Value::Byte)),
        IntToFloat => Float(args.int(0)? as f64),
        FloatToInt => to_int(f64::trunc)?,
        Floor => to_int(f64::floor)?,
        Ceil => to_int(f64::ceil)?,
        Round => to_int(f64::round_ties_even)?,
        Sqrt => math(f64::sqrt)?,
        Log => math(f64::ln)?,
        Log2 => math(f64::log2)?,
        Log10 => math(f64::log10)?,
        Sin => math(f64::sin)?,
        Cos => math(f64::cos)?,
        Tan => math(f64::tan)?,
        Asin => math(f64::asin)?,
        Acos => math(f64::acos)?,
        Atan => math(f64::atan)?,
        Atan2 => Float(args.float(0)?.atan2(args.float(1)?)),
        Pow => Float(numbers::power(args.float(0)?, args.int(1)?)),
        Pi => Float(consts::PI),
        E => Float(consts::E),
        Nan => Float(f64::NAN),
        Infinity => Float(f64::INFINITY),
        FloatIsNan => Bool(args.float(0)?.is_nan()),
        FloatIsInfinite => Bool(args.float(0)?.is_infinite()),
        FloatClamp => Float(numbers::clamp(args.float(0)?, args.float(1)?, args.float(2)?)),

        ToString | IntToString | NatToString => Value::string(args.int(0)?.to_string()),
        BoolToString => Value::string(args.value(0)?.to_string()),
        FloatToString => Value::string(float_text(args.float(0)?)?),
        ByteToString | StringFromCharCode => Value::string([args.int(0)? as u8]),
        ParseInt => result(numbers::parse_integer(args.text(0)?, true).map(Int)),
        ParseNat => result(numbers::parse_integer(args.text(0)?, false).map(Int)),
        ParseFloat64 => result(numbers::parse_float(args.text(0)?).map(Float)),
        ParseBool => result(numbers::parse_bool(args.text(0)?).map(Bool)),

        StringLength => count(args.string(0)?.len()),
        StringCharCode => {
            let (text, index) = (args.unmetered_text(0)?, usize::try_from(args.int(1)?));
            let byte = index.ok().and_then(|index| text.get(index));
            Int((*byte.ok_or(OpError::Failed(Check::CallPre))?).into())
        }
        StringSlice => {
            let text = args.string(0)?;
            Value::String(text.slice(args.clamped_range(text.len())?, meter)?)
        }
        StringConcat => Value::String(args.string(0)?.concat(args.string(1)?, meter)?),
        StringContains => Bool(memchr::memmem::find(args.text(0)?, args.text(1)?).is_some()),
        StringIndexOf => option(memchr::memmem::find(args.text(0)?, args.text(1)?).map(count)),
        StringStartsWith => Bool(args.unmetered_text(0)?.starts_with(args.text(1)?)),
        StringEndsWith => Bool(args.unmetered_text(0)?.ends_with(args.text(1)?)),
        StringUpper => Value::string(args.text(0)?.to_ascii_uppercase()),
        StringLower => Value::string(args.text(0)?.to_ascii_lowercase()),
        CharToUpper => strings::map_first(args.text(0)?, u8::make_ascii_uppercase),
        CharToLower => strings::map_first(args.text(0)?, u8::make_ascii_lowercase),
        StringReverse => Value::string(args.text(0)?.iter().rev().copied().collect::<Vec<_>>()),
        StringStrip => Value::string(strings::trim_end(strings::trim_start(args.text(0)?))),
        StringTrimStart => Value::string(strings::trim_start(args.text(0)?)),
        StringTrimEnd => Value::string(strings::trim_end(args.text(0)?)),
        StringRepeat => strings::repeat(args.text(0)?, args.size(1)?, meter)?,
        StringPadStart | StringPadEnd => {
            let (text, at_start) = (args.text(0)?, builtin == StringPadStart);
            strings::pad(text, args.size(1)?, args.text(2)?, at_start, meter)?
        }
        StringReplace => strings::replace(args.text(0)?, args.text(1)?, args.text(2)?, meter)?,
        StringJoin => strings::join(args.array(0)?, args.text(1)?, meter)?,
        StringSplit => strings::array(strings::split(args.text(0)?, args.text(1)?), meter)?,
        StringChars => strings::array(args.text(0)?.chunks(1), meter)?,
        StringLines => strings::array(strings::lines(args.text(0)?), meter)?,
        StringWords => {
            let words = args.text(0)?.split(strings::is_whitespace);
            strings::array(words.filter(|word| !word.is_empty()), meter)?
        }
        IsDigit => starts_with_class(u8::is_ascii_digit)?,
        IsAlpha => starts_with_class(u8::is_ascii_alphabetic)?,
        IsAlphanumeric => starts_with_class(u8::is_ascii_alphanumeric)?,
        IsWhitespace => starts_with_class(strings::is_whitespace)?,
        IsUpper => starts_with_class(u8::is_ascii_uppercase)?,
        IsLower => starts_with_class(u8::is_ascii_lowercase)?,

        StringToBytes => {
            meter.reserve(args.text(0)?.len(), size_of::<Value>())?;
            byte_array(args.text(0)?)
        }
        BytesToString => result(encodings::utf8(args.bytes(0)?)),
        Base64Encode => encodings::base64_encode(args.text(0)?, meter)?,
        Base64EncodeBytes => encodings::base64_encode(&args.bytes(0)?, meter)?,
        Base64Decode => result(encodings::base64_decode(args.text(0)?).map(Value::string)),
        Base64DecodeBytes => {
            meter.reserve(args.text(0)?.len(), size_of::<Value>())?;
            result(encodings::base64_decode(args.text(0)?).map(|bytes| byte_array(&bytes)))
        }
        UrlEncode => encodings::url_encode(args.text(0)?, meter)?,
        UrlDecode => result(encodings::url_decode(args.text(0)?)),
        UrlParse => result(encodings::url_parse(args.text(0)?)),
        UrlJoin => encodings::url_join(Args { values: args.record(0)?.fields(), meter })?,

        ArrayLength => count(args.array(0)?.len()),
        ArrayAppend => {
            Value::Array(args.array(0)?.extended([args.value(1)?.clone()].into_iter(), meter)?)
        }
        ArrayConcat => Value::Array(args.array(0)?.extended(args.array(1)?.iter(), meter)?),
        ArraySlice => Value::Array(args.array(0)?.slice(args.clamped_range(args.array(0)?.len())?)),
        ArrayRange => {
            let range = args.int(0)?..args.int(1)?;
            meter.reserve(range.size_hint().0, size_of::<Value>())?;
            Value::array(range.map(Int))
        }
        ArrayReverse => {
            meter.reserve(args.array(0)?.len(), size_of::<Value>())?;
            Value::array(args.array(0)?.iter().rev())
        }
        ArrayFlatten => {
            let mut whole = crate::Array::new(Vec::new());
            for part in args.array(0)?.iter() {
                let Value::Array(part) = part else { return Err(OpError::IllTyped) };
                meter.spend(1)?;
                whole = whole.extended(part.iter(), meter)?;
            }
            Value::Array(whole)
        }
        // These are compiled to loops.
        ArrayAll | ArrayAny | ArrayFilter | ArrayFind | ArrayFold | ArrayMap | ArrayMapi
        | ArraySortBy | OptionAndThen | OptionMap | ResultMap => return Err(OpError::IllTyped),

        OptionUnwrapOr | ResultUnwrapOr => match prelude::success_value(args.record(0)?) {
            Some(value) => value.clone(),
            None => args.value(1)?.clone(),
        },
        Async => prelude::FUTURE.with([args.value(0)?.clone()]),
        Await => args.record(0)?.fields().first().ok_or(OpError::IllTyped)?.clone(),

        MapNew => Value::Map(Map::default()),
        SetNew => Value::Set(Map::default()),
        MapSize | SetSize => count(args.map(0)?.len()),
        MapGet => option(args.map(0)?.get(args.value(1)?, meter)?),
        MapContains | SetContains => Bool(args.map(0)?.get(args.value(1)?, meter)?.is_some()),
        MapInsert => {
            Value::Map(args.map(0)?.with(args.value(1)?, args.value(2)?.clone(), meter)?)
        }
        SetAdd => Value::Set(args.map(0)?.with(args.value(1)?, Value::Unit, meter)?),
        MapRemove => Value::Map(args.map(0)?.without(args.value(1)?, meter)?),
        SetRemove => Value::Set(args.map(0)?.without(args.value(1)?, meter)?),
        MapKeys | SetToArray | MapValues => {
            meter.spend(args.map(0)?.len())?;
            let entries = args.map(0)?.entries().into_iter();
            Value::array(entries.map(|(key, value)| if builtin == MapValues { value } else { key }))
        }

        DecimalFromInt => decimal(args.int(0)?.into()),
        DecimalFromFloat => decimal(args.float(0)?.into()),
        DecimalFromString => {
            meter.spend(args.text(0)?.len())?;
            option(Decimal::parse(&args.str(0)?).map(decimal))
        }
        DecimalToString => Value::string(args.decimal(0)?.to_string()),
        DecimalToFloat => Float(args.decimal(0)?.to_float()),
        DecimalAdd => decimal(args.decimal(0)?.add(args.decimal(1)?)),
        DecimalSub => decimal(args.decimal(0)?.subtract(args.decimal(1)?)),
        DecimalMul => decimal(args.decimal(0)?.multiply(args.decimal(1)?)),
        DecimalDiv => option(args.decimal(0)?.divide(args.decimal(1)?).map(decimal)),
        DecimalNeg => decimal(args.decimal(0)?.negate()),
        DecimalAbs => decimal(args.decimal(0)?.abs()),
        DecimalRound => decimal(args.decimal(0)?.round(args.int(1)?)),
        DecimalCompare => ordering(args.decimal(0)?.compare(args.decimal(1)?)),
        DecimalEq => Bool(args.decimal(0)?.compare(args.decimal(1)?) == Some(Ordering::Equal)),

        JsonParse => result(json::parse(args.document(0)?)),
        JsonStringify => json::stringify(args.value(0)?, meter)?,
        JsonType => json::type_name(args.record(0)?),
        JsonGet => option(field()?),
        JsonHasField => Bool(field()?.is_some()),
        JsonKeys => match json::payload(args.value(0)?, prelude::J_OBJECT) {
            Some(object) => call(MapKeys, &[object], meter)?,
            None => Value::array([]),
        },
        JsonArrayLength => count(json::elements(args.value(0)?).map_or(0, |array| array.len())),
        JsonArrayGet => {
            let found = json::elements(args.value(0)?).zip(usize::try_from(args.int(1)?).ok());
            option(found.and_then(|(array, index)| array.get(index)))
        }
        JsonAsString => option(json::payload(args.value(0)?, prelude::J_STRING)),
        JsonAsNumber => option(json::payload(args.value(0)?, prelude::J_NUMBER)),
        JsonAsBool => option(json::payload(args.value(0)?, prelude::J_BOOL)),
        JsonAsArray => option(json::payload(args.value(0)?, prelude::J_ARRAY)),
        JsonAsObject => option(json::payload(args.value(0)?, prelude::J_OBJECT)),
        JsonAsInt => option(json::int(args.value(0)?)),
        JsonGetString => option(field()?.and_then(|it| json::payload(&it, prelude::J_STRING))),
        JsonGetNumber => option(field()?.and_then(|it| json::payload(&it, prelude::J_NUMBER))),
        JsonGetBool => option(field()?.and_then(|it| json::payload(&it, prelude::J_BOOL))),
        JsonGetArray => option(field()?.and_then(|it| json::payload(&it, prelude::J_ARRAY))),
        JsonGetInt => option(field()?.and_then(|it| json::int(&it))),

        HtmlParse => prelude::OK.with([html::parse(args.document(0)?)]),
        HtmlToString => html::serialize(args.value(0)?, meter)?,
        HtmlText => html::text(args.value(0)?, meter)?,
        HtmlQuery => html::query(args.value(0)?, &args.str(1)?, meter)?,
        HtmlAttr => option(html::attribute(args.value(0)?, args.value(1)?, meter)?),

        MdParse => prelude::OK.with([markdown::parse(&String::from_utf8_lossy(args.document(0)?))]),
        MdRender => markdown::render(args.value(0)?, meter)?,
        MdHasHeading => Bool(markdown::has_heading(args.value(0)?, args.value(1)?, meter)?),
        MdHasCodeBlock => Bool(!markdown::code(args.value(0)?, args.value(1)?, meter)?.is_empty()),
        MdExtractCodeBlocks => Value::array(markdown::code(args.value(0)?, args.value(1)?, meter)?),

        RegexMatch => regex::is_match(args)?,
        RegexFind => regex::find(args)?,
        RegexFindAll => regex::find_all(args)?,
        RegexReplace => regex::replace(args)?,
    })
}

fn count(count: usize) -> Value {
    Value::Int(count as i64)
}

pub(crate) fn byte_array(bytes: &[u8]) -> Value {
    Value::array(bytes.iter().copied().map(Value::Byte))
}
