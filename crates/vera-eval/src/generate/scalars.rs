//! Draws numbers and text: mostly small, often repeated, and extreme when the size is large.

use fastrand::Rng;

use super::Generator;
use crate::{Decimal, Value};

const EXTREME_INTS: [i64; 14] = [
    i64::MIN,
    i64::MIN + 1,
    i64::MAX,
    i64::MAX - 1,
    i64::MAX / 2 + 1,
    i64::MIN / 2,
    // The least number whose square overflows.
    3_037_000_500,
    1 << 31,
    -(1 << 31),
    1 << 32,
    (1 << 53) + 1,
    255,
    256,
    0x11_0000,
];

const EXTREME_FLOATS: [f64; 12] = [
    f64::NAN,
    f64::INFINITY,
    0.0,
    f64::MAX,
    f64::MIN_POSITIVE,
    5e-324,
    f64::EPSILON,
    0.1,
    0.499_999_999_999_999_94,
    9_007_199_254_740_992.0,
    9_223_372_036_854_775_808.0,
    1e22,
];

const PLAIN_CHARACTERS: &str = "aaabbcAZ 019-.,";
const ODD_CHARACTERS: &str = "\0\t\n\r\"\\/%<&{é\u{df}\u{130}\u{301}\u{a0}中\u{feff}😀";

pub(super) struct Scalars {
    pub(super) random: Rng,
    ints: Vec<i64>,
    floats: Vec<f64>,
    texts: Vec<Vec<u8>>,
    last_int: i64,
    last_text: Vec<u8>,
}

impl Scalars {
    pub(super) fn new(seed: u64) -> Scalars {
        Scalars {
            random: Rng::with_seed(seed),
            ints: Vec::new(),
            floats: Vec::new(),
            texts: Vec::new(),
            last_int: 0,
            last_text: Vec::new(),
        }
    }

    pub(super) fn favour(&mut self, value: &Value) {
        match value {
            Value::Float(float) => self.floats.push(*float),
            Value::String(text) => self.texts.push(text.as_bytes().to_vec()),
            _ => self.ints.extend(value.as_int()),
        }
    }

    pub(super) fn int(&mut self, size: u32) -> i64 {
        let (random, large, bound) = (&mut self.random, size >= Generator::LARGE, i64::from(size));
        let special = match random.u32(..16) {
            0..3 => random.choice(&self.ints).map(|int| match random.u32(..8) {
                0 | 1 => int.saturating_add(1),
                2 | 3 => int.saturating_sub(1),
                4 => int.saturating_neg(),
                _ => *int,
            }),
            3 | 4 if large || self.last_int.unsigned_abs() <= size.into() => Some(self.last_int),
            5 | 6 => Some(random.i64(-1..=1)),
            7 | 8 if large => random.choice(EXTREME_INTS),
            9 | 10 if large => Some(random.i64(..) >> random.u32(..60)),
            11..14 => Some(random.i64(0..=bound)),
            _ => None,
        };
        self.last_int = special.unwrap_or_else(|| random.i64(-bound..=bound));
        self.last_int
    }

    pub(super) fn byte(&mut self, size: u32) -> u8 {
        if size >= Generator::LARGE && self.random.bool() {
            let any = self.random.u8(..);
            return self.random.choice([127, 128, 255, any, any, any]).unwrap_or(any);
        }
        self.int(size).unsigned_abs() as u8
    }

    pub(super) fn float(&mut self, size: u32) -> f64 {
        let (random, large) = (&mut self.random, size >= Generator::LARGE);
        let special = match random.u32(..12) {
            0..3 => random.choice(&self.floats).and_then(|float| {
                random.choice([*float, *float, -float, float.next_up(), float.next_down()])
            }),
            3..6 if large => {
                random.choice(EXTREME_FLOATS).and_then(|float| random.choice([float, -float]))
            }
            6 if large => Some(f64::from_bits(random.u64(..))).filter(|float| !float.is_nan()),
            7 => Some(random.f64()),
            _ => None,
        };
        special.unwrap_or_else(|| {
            self.int(size) as f64 / self.random.choice([1.0, 1.0, 2.0, 4.0, 10.0]).unwrap_or(1.0)
        })
    }

    pub(super) fn decimal(&mut self, size: u32) -> Decimal {
        let digits = self.int(size);
        let exponent = if size >= Generator::LARGE && self.random.u32(..4) == 0 {
            self.random.i32(-30..=30)
        } else {
            self.random.i32(-2..=2).min(0)
        };
        Decimal::parse(&format!("{digits}e{exponent}")).unwrap_or_else(|| digits.into())
    }

    pub(super) fn text(&mut self, size: u32) -> Vec<u8> {
        let special =
            match self.random.u32(..12) {
                0 | 1 => self.random.choice(&self.texts).cloned(),
                2 => self.random.choice(&self.texts).cloned().map(|text| {
                    [self.characters(size / 2), text, self.characters(size / 2)].concat()
                }),
                3 => Some(self.last_text.clone()),
                4 => Some(self.int(size).to_string().into_bytes()),
                _ => None,
            };
        self.last_text = special.unwrap_or_else(|| self.characters(size));
        self.last_text.clone()
    }

    fn characters(&mut self, size: u32) -> Vec<u8> {
        let mut alphabet: Vec<char> = PLAIN_CHARACTERS.chars().collect();
        if size >= Generator::LARGE && self.random.bool() {
            alphabet.extend(ODD_CHARACTERS.chars());
        }
        let length = self.random.u32(..=size.div_ceil(2).min(64));
        (0..length).filter_map(|_| self.random.choice(&alphabet)).collect::<String>().into_bytes()
    }
}
