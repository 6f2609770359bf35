//! No contract that is weakened in a way that a run can observe passes.
//!
//! The test evaluates each random condition itself, on every small argument and result.

use fastrand::Rng;
use itertools::iproduct;
use vera_ide::{Host, PromiseKind};

use crate::broken_in;

const PAIRS: u64 = 150;
const SMALL: std::ops::RangeInclusive<i64> = -9..=9;

#[derive(Clone)]
enum Condition {
    /// `factors · (argument, result) < bound`
    Below([i64; 2], i64),
    /// `argument % divisor == 0`, or the same of the result.
    Multiple(usize, i64),
    Not(Box<Condition>),
    And(Box<[Condition; 2]>),
    Or(Box<[Condition; 2]>),
}

impl Condition {
    /// It reads the first `slots` of the argument and the result.
    fn random(rng: &mut Rng, slots: usize, depth: u32) -> Self {
        let part = |rng: &mut Rng| Self::random(rng, slots, depth - 1);
        match rng.u8(..if depth == 0 { 3 } else { 7 }) {
            0 | 1 => Self::Below(
                [0, 1].map(|it| if it < slots { rng.i64(-2..=2) } else { 0 }),
                rng.i64(-4..=4),
            ),
            2 => Self::Multiple(rng.usize(..slots), rng.i64(2..=4)),
            3 => Self::Not(Box::new(part(rng))),
            4 | 5 => Self::And(Box::new([part(rng), part(rng)])),
            _ => Self::Or(Box::new([part(rng), part(rng)])),
        }
    }

    fn mutated(&self, rng: &mut Rng, slots: usize) -> Self {
        let with = |rng: &mut Rng| Box::new([self.clone(), Self::random(rng, slots, 0)]);
        match (self, rng.u8(..4)) {
            (_, 0) => Self::And(with(rng)),
            (_, 1) => Self::Or(with(rng)),
            (Self::Below(factors, bound), _) => Self::Below(*factors, bound + rng.i64(-1..=1)),
            (Self::Multiple(slot, divisor), _) => Self::Multiple(*slot, divisor * 2),
            (Self::Not(inner), _) => Self::Not(Box::new(inner.mutated(rng, slots))),
            (Self::And(both), _) => {
                Self::And(Box::new([both[1].mutated(rng, slots), both[0].clone()]))
            }
            (Self::Or(both), _) => {
                Self::Or(Box::new([both[1].mutated(rng, slots), both[0].clone()]))
            }
        }
    }

    fn holds(&self, values: [i64; 2]) -> bool {
        match self {
            Self::Below([a, b], bound) => a * values[0] + b * values[1] < *bound,
            Self::Multiple(slot, divisor) => values[*slot] % divisor == 0,
            Self::Not(inner) => !inner.holds(values),
            Self::And(both) => both.iter().all(|it| it.holds(values)),
            Self::Or(both) => both.iter().any(|it| it.holds(values)),
        }
    }

    fn text(&self, slots: [&str; 2]) -> String {
        match self {
            Self::Below([a, b], bound) => {
                format!("({a}) * {} + ({b}) * {} < {bound}", slots[0], slots[1])
            }
            Self::Multiple(slot, divisor) => format!("{} % {divisor} == 0", slots[*slot]),
            Self::Not(inner) => format!("!({})", inner.text(slots)),
            Self::And(both) => format!("({}) && ({})", both[0].text(slots), both[1].text(slots)),
            Self::Or(both) => format!("({}) || ({})", both[0].text(slots), both[1].text(slots)),
        }
    }
}

/// The conditions stand in the clauses, in specification functions, or in a refinement.
fn program(place: u8, [requires, ensures]: &[Condition; 2]) -> String {
    let small = |slot| format!("{slot} > -10 && {slot} < 10");
    let (argument, result) = (small("@Int.0"), small("@Int.result"));
    let (before, after) = (requires.text(["@Int.0", "0"]), ensures.text(["@Int.0", "@Int.result"]));
    let rest = "effects(pure) { 0 }";
    match place {
        0 => format!(
            "public fn f(@Int -> @Int) requires({argument} && ({before})) ensures({result} && ({after})) {rest}"
        ),
        1 => format!(
            "private fn before(@Int -> @Bool) # {{ {before} }}
             private fn after(@Int, @Int -> @Bool) # {{ {} }}
             public fn f(@Int -> @Int) requires({argument} && before(@Int.0))
               ensures({result} && after(@Int.0, @Int.result)) {rest}",
            ensures.text(["@Int.1", "@Int.0"]),
        ),
        _ => format!(
            "type In = {{ @Int | {argument} && ({before}) }};
             public fn f(@In -> @Int) requires(true) ensures({result} && ({})) {rest}",
            ensures.text(["@In.0", "@Int.result"]),
        ),
    }
}

#[test]
fn a_contract_is_reported_exactly_if_some_run_can_tell() {
    let (mut host, mut weakened) = (Host::default(), 0);
    for seed in 0..PAIRS {
        let rng = &mut Rng::with_seed(seed);
        let old = [1, 2].map(|slots| Condition::random(rng, slots, 2));
        let (mut new, changed) = (old.clone(), rng.usize(..2));
        new[changed] = old[changed].mutated(rng, changed + 1);
        let tells = |values| {
            old[0].holds(values)
                && (!new[0].holds(values) || new[1].holds(values) && !old[1].holds(values))
        };
        let is_weakened = iproduct!(SMALL, SMALL).any(|values| tells(values.into()));

        let (old, new) = (program(rng.u8(..3), &old), program(rng.u8(..3), &new));
        // The body seldom meets these contracts, so which of its proofs are lost is beside the point.
        let broken = broken_in(&mut host, &old, &new);
        let is_reported = broken.iter().any(|it| it.kind != PromiseKind::LostProof);
        assert_eq!(is_reported, is_weakened, "seed {seed}\n{old}\n{new}\n{broken:#?}");
        weakened += u64::from(is_weakened);
    }
    assert!((PAIRS / 5..PAIRS * 4 / 5).contains(&weakened), "{weakened}");
}
