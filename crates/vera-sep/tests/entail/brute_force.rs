//! Random entailments against an evaluator that shares nothing with the library: its predicates
//! walk the heap, and are not read from their definitions.

use fastrand::Rng;
use vera_sep::{Document, EntailmentVerdict, solve};
use vera_smt::Budget;

use crate::{last_problem, with_resources};

const DEFINITIONS: &str = "
    pred path(x, y) := x = y & emp | exists u. x |-> u * path(u, y);
    pred back(x, y) := x = y & emp | exists u. back(x, u) * u |-> y;
    pred even(x, y) := x = y & emp | exists u. x |-> u * odd(u, y);
    pred odd(x, y) := exists u. x |-> u * even(u, y);
    pred len(x, y, n) := x = y & n = 0 & emp | exists u. x |-> u * len(u, y, n - 1);";
/// The last is bound on the right side.
const NAMES: [&str; 5] = ["nil", "x", "y", "z", "w"];
const WALKS: [&str; 8] = ["ls", "ls", "ls", "path", "back", "even", "odd", "len"];

type Heap = [(i64, i64)];

#[derive(Clone)]
enum Formula {
    True,
    Equal(usize, usize),
    Cell(usize, usize),
    /// Only `len` reads the number.
    Walk(&'static str, usize, usize, usize),
    Not(Box<Formula>),
    Binary(&'static str, Box<Formula>, Box<Formula>),
    /// Adds one cell.
    Wand(usize, usize, Box<Formula>),
    Exists(Box<Formula>),
}

impl Formula {
    fn text(&self) -> String {
        match self {
            Formula::True => "true".into(),
            Formula::Equal(a, b) => format!("{} = {}", NAMES[*a], NAMES[*b]),
            Formula::Cell(a, b) => format!("{} |-> {}", NAMES[*a], NAMES[*b]),
            Formula::Walk("len", a, b, n) => format!("len({}, {}, {n})", NAMES[*a], NAMES[*b]),
            Formula::Walk(name, a, b, _) => format!("{name}({}, {})", NAMES[*a], NAMES[*b]),
            Formula::Not(inner) => format!("!({})", inner.text()),
            Formula::Binary(operator, a, b) => format!("({} {operator} {})", a.text(), b.text()),
            Formula::Wand(a, b, body) => {
                format!("({} -* {})", Formula::Cell(*a, *b).text(), body.text())
            }
            Formula::Exists(body) => format!("(exists w. {})", body.text()),
        }
    }

    /// On the cells whose bits are set in `part`.
    fn holds(&self, values: [i64; 5], heap: &Heap, part: u32) -> bool {
        let find = |address, part: u32| {
            (0..heap.len()).find(|&i| part >> i & 1 == 1 && heap[i].0 == address)
        };
        match self {
            Formula::True => true,
            Formula::Equal(a, b) => values[*a] == values[*b],
            Formula::Cell(a, b) => {
                find(values[*a], part).is_some_and(|i| part == 1 << i && heap[i].1 == values[*b])
            }
            Formula::Walk(name, a, b, length) => {
                let (mut at, mut rest) = (values[*a], part);
                while let Some(cell) = find(at, rest).filter(|_| *name != "ls" || at != values[*b])
                {
                    (at, rest) = (heap[cell].1, rest ^ 1 << cell);
                }
                let count = part.count_ones() as usize;
                let wanted = match *name {
                    "even" => count.is_multiple_of(2),
                    "odd" => !count.is_multiple_of(2),
                    "len" => count == *length,
                    _ => true,
                };
                wanted && rest == 0 && at == values[*b]
            }
            Formula::Not(inner) => !inner.holds(values, heap, part),
            Formula::Binary("&", a, b) => {
                a.holds(values, heap, part) && b.holds(values, heap, part)
            }
            Formula::Binary("|", a, b) => {
                a.holds(values, heap, part) || b.holds(values, heap, part)
            }
            Formula::Binary(_, a, b) => (0..=part)
                .filter(|own| own & !part == 0)
                .any(|own| b.holds(values, heap, own) && a.holds(values, heap, part ^ own)),
            Formula::Wand(a, b, body) => {
                let larger = [heap, &[(values[*a], values[*b])]].concat();
                let is_free = values[*a] != 0 && find(values[*a], part).is_none();
                !is_free || body.holds(values, &larger, part | 1 << heap.len())
            }
            Formula::Exists(body) => {
                let seen = heap.iter().flat_map(|cell| [cell.0, cell.1]).chain(values).chain([-99]);
                seen.into_iter()
                    .any(|w| body.holds([0, values[1], values[2], values[3], w], heap, part))
            }
        }
    }
}

fn binary(operator: &'static str, a: Formula, b: Formula) -> Formula {
    Formula::Binary(operator, a.into(), b.into())
}

/// Mostly a chain through the stops, since unrelated sides are seldom valid.
fn chain(rng: &mut Rng, stops: &[usize], walks: &[&'static str]) -> Formula {
    let link = |ends: &[usize]| {
        let (a, b) = (ends[0], if rng.u8(..12) == 0 { rng.usize(..4) } else { ends[1] });
        match rng.choice(walks).filter(|_| rng.u8(..4) > 0) {
            Some(name) => Formula::Walk(name, a, b, rng.usize(..3)),
            None => Formula::Cell(a, b),
        }
    };
    let heap = stops.windows(2).map(link).reduce(|a, b| binary("*", a, b)).unwrap();
    let equal = Formula::Equal(rng.usize(..4), rng.usize(..4));
    match rng.u8(..12) {
        0 => binary("&", equal, heap),
        1 | 2 => binary("&", Formula::Not(equal.into()), heap),
        3 => binary("*", heap, Formula::True),
        _ => heap,
    }
}

fn inductive(rng: &mut Rng) -> (Formula, Formula) {
    let walks = if rng.bool() { &WALKS[..] } else { std::slice::from_ref(&WALKS[rng.usize(..4)]) };
    let end = rng.choice([0, 0, 1, 3]).unwrap();
    let stops: &[usize] = if rng.bool() { &[1, 2, end] } else { &[1, 2, 3, end] };
    let left = chain(rng, stops, walks);
    let right = match rng.u8(..6) {
        0 | 1 => Formula::Exists(chain(rng, &[1, 4, end], walks).into()),
        2 => binary("|", chain(rng, &[1, end], walks), chain(rng, &[1, end], walks)),
        3 => chain(rng, &[1, 3, end], walks),
        _ => chain(rng, &[1, end], walks),
    };
    (left, right)
}

fn boolean(rng: &mut Rng, depth: usize) -> Formula {
    let (a, b) = (rng.usize(1..3), rng.usize(..4));
    match rng.u8(..if depth == 0 { 4 } else { 12 }) {
        0 => Formula::True,
        1 => Formula::Equal(a, b),
        2 | 3 => Formula::Cell(a, b),
        4 | 5 => Formula::Not(boolean(rng, depth - 1).into()),
        6 | 7 => Formula::Wand(a, b, boolean(rng, depth - 1).into()),
        _ => binary(
            rng.choice(["*", "*", "&", "|"]).unwrap(),
            boolean(rng, depth - 1),
            boolean(rng, depth - 1),
        ),
    }
}

/// Heaps on the addresses 1 to 3, with 4 dangling.
fn has_small_countermodel(fails: impl Fn([i64; 5], &Heap) -> bool) -> bool {
    let stacks = (0..50).map(|n| [0, n % 2, [0, 1, 2, 4, 4][n as usize / 2 % 5], n / 10, 0]);
    let stacks: Vec<_> = stacks.filter(|stack| stack[2] < 4 || stack[3] > 2).collect();
    (0..216).any(|code: i64| {
        let cells = [(1, code % 6), (2, code / 6 % 6), (3, code / 36)];
        let heap: Vec<_> = cells.into_iter().filter(|cell| cell.1 < 5).collect();
        stacks.iter().any(|&stack| fails(stack, &heap))
    })
}

/// Asserts that both answers occur, so that the test cannot pass by giving up.
fn compare(cases: u64, generate: fn(&mut Rng) -> (Formula, Formula)) {
    let cases = std::env::var("VERA_SEP_CASES").map_or(cases, |it| it.parse().unwrap());
    let (mut valid, mut invalid) = (0, 0);
    with_resources(Budget::from_timeout_ms(3000), |resources| {
        for seed in 0..cases {
            let (left, right) = generate(&mut Rng::with_seed(seed));
            let fails = |values, heap: &Heap| {
                let all = (1 << heap.len()) - 1;
                left.holds(values, heap, all) && !right.holds(values, heap, all)
            };
            let claim = format!("{} |- {}", left.text(), right.text());
            let document = Document::parse(&format!("{DEFINITIONS} check {claim}")).unwrap();
            match solve(&last_problem(&document), resources).verdict {
                EntailmentVerdict::Valid(proof) => {
                    valid += 1;
                    assert!(!has_small_countermodel(fails), "{claim}\n{proof}");
                }
                EntailmentVerdict::Invalid(model) => {
                    invalid += 1;
                    let named = |name| model.variables.iter().find(|it| it.0 == name);
                    let values = NAMES.map(|name| named(name).map_or(0, |it| it.1.as_integer()));
                    let heap: Vec<_> =
                        model.cells.iter().map(|it| (it.0, it.1[0].as_integer())).collect();
                    assert!(heap.len() > 14 || fails(values, &heap), "{claim}\n{model:?}");
                }
                EntailmentVerdict::Unknown(reason) => println!("{claim}: {reason}"),
            }
        }
    });
    assert!(valid >= cases / 10 && invalid >= cases / 10, "{valid} valid, {invalid} invalid");
}

#[test]
fn inductive_predicates_agree_with_brute_force() {
    compare(300, inductive);
}

#[test]
fn boolean_connectives_agree_with_brute_force() {
    compare(120, |rng| (boolean(rng, 3), boolean(rng, 3)));
}
