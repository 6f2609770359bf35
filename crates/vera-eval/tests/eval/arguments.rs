//! The arguments on which built-ins are tried.

use vera_eval::Value;
use vera_types::Ty;

/// 2^63.
pub(crate) const INT_LIMIT: f64 = 9_223_372_036_854_775_808.0;

/// The values of a scalar type at which something changes. Empty for other types.
pub(crate) fn boundary_values(ty: &Ty) -> Vec<Value> {
    let naturals = [0, 1, 2, 3, 255, 256, i64::MAX];
    match ty {
        Ty::Nat => naturals.map(Value::Int).into(),
        Ty::Int => {
            naturals.into_iter().chain([-1, i64::MIN + 1, i64::MIN]).map(Value::Int).collect()
        }
        Ty::Byte => [0, 127, 128, 255].map(Value::Byte).into(),
        Ty::Float => {
            let near_limit = [INT_LIMIT.next_down(), INT_LIMIT, INT_LIMIT.next_up()];
            let others = [0.0, 0.5, 0.999_999_9, f64::MAX, f64::INFINITY, f64::NAN];
            let magnitudes = near_limit.into_iter().chain(others);
            magnitudes.flat_map(|float| [float, -float]).map(Value::Float).collect()
        }
        // The last is not UTF-8.
        Ty::String => [&b""[..], b"a", "é!".as_bytes(), b"\xff"].map(Value::string).into(),
        _ => Vec::new(),
    }
}

/// Each way to take one value from each list, or a seeded sample if there are more than `most`.
pub(crate) fn combinations(values: &[Vec<Value>], most: usize) -> Vec<Vec<Value>> {
    let count: usize = values.iter().map(Vec::len).product();
    let mut random = fastrand::Rng::with_seed(0);
    let combination = |position: usize| {
        let mut rest = if count > most { random.usize(..count) } else { position };
        let mut chosen = Vec::new();
        for choices in values {
            chosen.push(choices[rest % choices.len()].clone());
            rest /= choices.len();
        }
        chosen
    };
    (0..count.min(most)).map(combination).collect()
}
