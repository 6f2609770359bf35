use fastrand::Rng;

use crate::fixture::{LIBRARY, MAIN, Project, function};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "g"];

fn random_function(rng: &mut Rng, name: &str) -> String {
    let (k, callee) = (rng.i32(-2..4), NAMES[rng.usize(..NAMES.len())]);
    let bodies = [
        format!("max(@Int.0, {k})"),
        format!("10 / (@Int.0 + {k})"),
        format!("let @Small = {k}; @Small.0"),
        format!("if @Int.0 > {k} then {{ shared(@Int.0) }} else {{ {k} }}"),
        format!("if @Int.0 > 0 then {{ {callee}(@Int.0 - {k}) }} else {{ 3 }}"),
        format!("match Full({k}) {{ Full(@Int) -> @Int.0, _ -> 0 }}"),
    ];
    let body = match rng.u8(..24) {
        0 => "\"a type error\"",
        1 => "1 + + (",
        _ => &bodies[rng.usize(..bodies.len())],
    };
    let ensures = format!("@Int.result >= {})\n  decreases(@Int.0", rng.i32(-1..3));
    function(
        &format!("{name}(@Int -> @Int)"),
        &format!("@Int.0 > {}", rng.i32(-3..2)),
        &ensures,
        body,
    )
}

fn random_types(rng: &mut Rng) -> String {
    let field = ["Int", "Nat", "Small"][rng.usize(..3)];
    format!(
        "type Small = {{ @Int | @Int.0 < {} }};\npublic data Box {{ Empty, Full({field}) }}\n",
        rng.i32(0..5)
    )
}

fn random_library(rng: &mut Rng) -> String {
    let (requires, ensures) =
        (format!("@Int.0 > {}", rng.i32(-2..3)), format!("@Int.result > {}", rng.i32(-2..3)));
    function("shared(@Int -> @Int)", &requires, &ensures, "@Int.0")
}

#[test]
fn warm_output_equals_cold_after_any_edits() {
    let (mut verified, mut rejected) = (0, 0);
    for seed in 0..3 {
        let mut rng = Rng::with_seed(seed);
        let mut items: Vec<_> = NAMES.map(|name| (name, random_function(&mut rng, name))).into();
        items.push(("", random_types(&mut rng)));
        let text = |items: &[(&str, String)]| {
            items.iter().fold("import library;\n".to_owned(), |text, (_, item)| text + item)
        };
        let mut project =
            Project::new(&[(MAIN, &text(&items)), (LIBRARY, &random_library(&mut rng))]);
        for _ in 0..15 {
            let (chosen, other) = (rng.usize(..items.len()), rng.usize(..items.len()));
            match (rng.u8(..6), items[chosen].0) {
                (0, _) => items.swap(chosen, other),
                (1, _) => items[chosen].1.insert_str(0, "\n-- A comment.\n"),
                (2, _) => project.set(LIBRARY, &random_library(&mut rng)),
                (_, "") => items[chosen].1 = random_types(&mut rng),
                (_, name) => items[chosen].1 = random_function(&mut rng, name),
            }
            match project.edit(MAIN, &text(&items)).report.verification {
                Some(_) => verified += 1,
                None => rejected += 1,
            }
        }
    }
    assert!(verified >= 15 && rejected > 0, "{verified} verified, {rejected} rejected");
}
