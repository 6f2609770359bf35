//! The bounds and the polynomial equations that hold between the integers and lengths in every sample.

use itertools::Itertools;
use vera_eval::Value;

use crate::program::{Function, Program};
use crate::samples::Sample;
use crate::term::{Head, Role, Term, Variable};

/// Equations are sought modulo this prime, and then read back as small integers.
const PRIME: i128 = (1 << 61) - 1;
const MAX_COEFFICIENT: i128 = 100;
/// The largest coefficient of the leading monomial.
const MAX_DENOMINATOR: i128 = 12;
/// With more numbers than this, only linear equations are sought.
const MAX_NUMBERS_IN_PRODUCTS: usize = 7;
/// A number that takes fewer values than this is the root of some polynomial by chance.
const MIN_VALUES_IN_PRODUCTS: usize = 6;
/// An equation takes so many more samples than it has unknowns, or it may be chance.
const SPARE_SAMPLES: usize = 4;

/// An expression, and its value in each sample.
struct Column {
    term: Term,
    values: Vec<i128>,
}

/// The weakest come first.
pub(crate) fn relations(program: &Program, function: &Function, samples: &[Sample]) -> Vec<Term> {
    let numbers = Vec::from_iter(
        function.params.iter().chain(function.results()).filter_map(|it| column(it, samples)),
    );
    let constants = constants(program, function);
    let mut found =
        Vec::from_iter(numbers.iter().flat_map(|number| constant_bounds(number, &constants)));
    for [left, right] in numbers.iter().array_combinations() {
        found.extend(order(left, right).into_iter().chain(order(right, left)));
    }
    found.sort_by_key(|(strength, _)| *strength);
    found.into_iter().map(|(_, term)| term).chain(equations(&numbers)).collect()
}

fn column(variable: &Variable, samples: &[Sample]) -> Option<Column> {
    let value = |sample: &Sample| {
        let value = match variable.role {
            Role::Parameter(_, position) => sample.get(position)?,
            Role::Part(_, position) => sample.last()?.as_record()?.fields().get(position)?,
            Role::Result(_) | Role::Bound(_) => sample.last()?,
        };
        match value {
            Value::Array(array) => Some(array.len() as i128),
            Value::String(text) => Some(text.as_bytes().len() as i128),
            other => other.as_int().map(i128::from),
        }
    };
    Some(Column {
        term: variable.number()?,
        values: samples.iter().map(value).collect::<Option<_>>()?,
    })
}

/// Those that the function, its callers and its callees' preconditions mention.
fn constants(program: &Program, function: &Function) -> Vec<i64> {
    let near = program.callers(function.id).chain([function]);
    let callees = function.findings.calls.iter().filter_map(|call| program.get(call.callee));
    let own = near.flat_map(|it| {
        let args = it.findings.calls.iter().flat_map(|call| call.args.iter().flatten());
        it.requires.iter().chain(&it.ensures).chain(&it.findings.conditions).chain(args)
    });
    let parts = own.chain(callees.flat_map(|it| &it.requires)).flat_map(Term::parts);
    let written =
        parts.filter_map(|it| if let Head::Int(value) = it.head { Some(value) } else { None });
    written.chain([-1, 0, 1]).sorted().dedup().collect()
}

/// Each with a number that is higher for a stronger claim.
fn constant_bounds(Column { term, values }: &Column, constants: &[i64]) -> Vec<(u8, Term)> {
    let Some((&least, &greatest)) = values.iter().minmax().into_option() else { return Vec::new() };
    let at_least = |bound: i64| Term::int(bound).with("<=", term);
    let mut found = Vec::from_iter((least >= 0).then(|| (0, at_least(0))));
    let lower = constants.iter().rev().filter(|&&it| i128::from(it) <= least && it != 0).take(3);
    found.extend(lower.collect_vec().into_iter().rev().map(|&it| (2, at_least(it))));
    for &upper in constants.iter().filter(|&&it| i128::from(it) >= greatest).take(2) {
        found.push((3, term.with("<=", &Term::int(upper))));
        found
            .extend((i128::from(upper) > greatest).then(|| (3, term.with("<", &Term::int(upper)))));
    }
    found.extend((least < 0 && !values.contains(&0)).then(|| (3, term.with("!=", &Term::int(0)))));
    found
}

/// That `low` is below `high`, or not far above it.
fn order(low: &Column, high: &Column) -> Vec<(u8, Term)> {
    let gaps = high.values.iter().zip(&low.values).map(|(high, low)| high - low);
    let (gap, widest) = gaps.minmax().into_option().unwrap_or_default();
    let (low, high) = (&low.term, &high.term);
    let bounds = [
        // An equation is preferred, or it would be written as two bounds.
        (gap == 0 && widest == 0, 0, high.with("==", low)),
        (gap == 1 && widest == 1, 0, high.with("==", &low.plus(1))),
        (gap == -1, 1, low.with("<=", &high.plus(1))),
        (gap >= 0, 1, low.with("<=", high)),
        (gap >= 1, 2, low.with("<", high)),
    ];
    bounds
        .into_iter()
        .filter(|(holds, ..)| *holds)
        .map(|(_, strength, term)| (strength, term))
        .collect()
}

/// By Gaussian elimination: each monomial that is a combination of earlier ones gives an equation.
fn equations(numbers: &[Column]) -> Vec<Term> {
    let count = numbers.first().map_or(0, |it| it.values.len());
    // Those of the parameters come first, so that their equations do not mention the result.
    let params = numbers.iter().filter(|it| !it.term.reads_result()).count();
    let mut monomials = Vec::from_iter((0..numbers.len()).map(|it| vec![it]));
    monomials.extend(
        (0..numbers.len())
            .filter(|&it| numbers[it].values.iter().unique().count() >= MIN_VALUES_IN_PRODUCTS)
            .combinations_with_replacement(2)
            .filter(|_| numbers.len() <= MAX_NUMBERS_IN_PRODUCTS),
    );
    monomials.sort_by_key(|factors| factors.iter().any(|&it| it >= params));
    monomials.insert(0, Vec::new());

    // Each row of the basis has a pivot, its values, and how it is made of the monomials.
    let mut basis: Vec<(usize, Vec<i128>, Vec<i128>)> = Vec::new();
    let (mut found, mut determined) = (Vec::new(), Vec::new());
    for (position, factors) in monomials.iter().enumerate() {
        if factors.iter().any(|it| determined.contains(it)) || basis.len() + SPARE_SAMPLES > count {
            continue;
        }
        let value = |sample: usize| {
            factors.iter().fold(1, |product, &it| {
                product * numbers[it].values[sample].rem_euclid(PRIME) % PRIME
            })
        };
        let mut values = Vec::from_iter((0..count).map(value));
        let mut weights = Vec::from_iter((0..monomials.len()).map(|it| i128::from(it == position)));
        for (pivot, their_values, their_weights) in &basis {
            let factor = values[*pivot] * inverse(their_values[*pivot]) % PRIME;
            let cells =
                values.iter_mut().zip(their_values).chain(weights.iter_mut().zip(their_weights));
            cells.for_each(|(own, theirs)| *own = (*own - factor * theirs).rem_euclid(PRIME));
        }
        match values.iter().position(|&it| it != 0) {
            Some(pivot) => basis.push((pivot, values, weights)),
            None => {
                determined.extend(factors.iter().filter(|_| factors.len() == 1));
                found.extend(
                    small_multiple(&weights).map(|weights| equation(numbers, &monomials, &weights)),
                );
            }
        }
    }
    found
}

fn inverse(value: i128) -> i128 {
    let exponent = PRIME - 2;
    (0..61).rev().fold(1, |power, bit| {
        power * power % PRIME * if exponent >> bit & 1 == 1 { value } else { 1 } % PRIME
    })
}

fn small_multiple(weights: &[i128]) -> Option<Vec<i64>> {
    (1..=MAX_DENOMINATOR).find_map(|factor| {
        let signed = weights.iter().map(|it| (it * factor + PRIME / 2) % PRIME - PRIME / 2);
        signed.map(|it| (it.abs() <= MAX_COEFFICIENT).then_some(it as i64)).collect()
    })
}

/// With no subtraction, which on `Nat`s could trap.
fn equation(numbers: &[Column], monomials: &[Vec<usize>], weights: &[i64]) -> Term {
    let side = |sign: i64| {
        let summands =
            monomials.iter().zip(weights).rev().filter(|(_, weight)| weight.signum() == sign);
        let products = summands.filter_map(|(factors, weight)| {
            let coefficient =
                (weight.abs() != 1 || factors.is_empty()).then(|| Term::int(weight.abs()));
            coefficient
                .into_iter()
                .chain(factors.iter().map(|&it| numbers[it].term.clone()))
                .reduce(|left, right| left.with("*", &right))
        });
        products.reduce(|left, right| left.with("+", &right)).unwrap_or(Term::int(0))
    };
    side(1).with("==", &side(-1))
}
