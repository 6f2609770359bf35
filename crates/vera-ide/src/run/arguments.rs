//! Reads the words of a command line as a function's arguments.

use vera_eval::{Invocation, Value};
use vera_hir::{Db, FunctionId};
use vera_types::Ty;

use super::values;

/// The words fill the parameters from left to right; a `Unit` takes none.
pub(super) fn call(
    db: &dyn Db,
    function: FunctionId,
    words: &[String],
) -> Result<Invocation, String> {
    let name = function.name(db);
    let signature = vera_types::signature(db, function).as_ref();
    let signature = signature.ok_or_else(|| format!("the signature of `{name}` has an error"))?;
    // The verifier judges a generic function at the instances that the program makes, and this
    // would be one more.
    if !signature.type_params.is_empty() {
        return Err(format!(
            "`{name}` is generic, so it can only be run from a function that gives it types"
        ));
    }
    let params = &signature.params;
    let is_unit = |ty: &Ty| *ty.unrefined() == Ty::Unit;
    let expected = params.iter().filter(|ty| !is_unit(ty)).count();
    if expected != words.len() {
        let (plural, given) = (if expected == 1 { "" } else { "s" }, words.len());
        return Err(format!(
            "`{name}` takes {expected} argument{plural} after `--`, and got {given}"
        ));
    }
    let mut words = words.iter();
    let mut argument = |ty: &Ty| {
        let word = if is_unit(ty) { None } else { words.next() };
        let Some(word) = word else {
            return Ok(Value::Unit);
        };
        value(db, word, ty)
            .map_err(|why| format!("`{word}` cannot be the {} of `{name}`: {why}", ty.display(db)))
    };
    Ok(Invocation::new(function, params.iter().map(&mut argument).collect::<Result<_, _>>()?))
}

fn value(db: &dyn Db, word: &str, ty: &Ty) -> Result<Value, &'static str> {
    let number = word.trim();
    match ty.unrefined() {
        Ty::String => Ok(Value::string(word)),
        Ty::Int => number.parse().map(Value::Int).map_err(|_| "it is no whole number of 64 bits"),
        Ty::Nat => {
            let value = number.parse().ok().filter(|value| *value >= 0);
            value.map(Value::Int).ok_or("it is no whole number from 0 to 9223372036854775807")
        }
        Ty::Byte => {
            number.parse().map(Value::Byte).map_err(|_| "it is no whole number from 0 to 255")
        }
        Ty::Float => number.parse().map(Value::Float).map_err(|_| "it is no number"),
        Ty::Bool => match word.to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(Value::Bool(true)),
            "false" | "no" | "0" => Ok(Value::Bool(false)),
            _ => Err("write `true` or `false`"),
        },
        _ => values::read(db, word, ty),
    }
}
