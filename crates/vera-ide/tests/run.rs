//! Each public function of `test-data/run` ends as the comment on its first line says.

use std::path::Path;

use vera_ide::{Cancelled, Ending, Host, Options, Returned, Run, SimulatedWorld, Snapshot};

/// The ending, in the words of an annotation.
fn describe(run: Run, printed: &[u8]) -> String {
    let Run::Ran { ending, .. } = run else { return format!("{run:?}") };
    match ending {
        Ending::Returned(_) if !printed.is_empty() => {
            format!("prints: {}", String::from_utf8_lossy(printed))
        }
        Ending::Returned(Returned::Unit) => "returns: ()".into(),
        Ending::Returned(Returned::Bool(value)) => format!("returns: {value}"),
        Ending::Returned(Returned::Int(value)) => format!("returns: {value}"),
        Ending::Returned(Returned::Float(text) | Returned::Other(text)) => {
            format!("returns: {text}")
        }
        Ending::Returned(Returned::String(text)) => {
            format!("returns: {}", String::from_utf8_lossy(&text))
        }
        Ending::Exited(code) => format!("exits: {code}"),
        Ending::Trapped(trap) => match (trap.check, &trap.location) {
            (Some(check), Some(location)) => format!("fails: {check} at {}", location.text()),
            _ => format!("traps: {}", trap.kind),
        },
    }
}

#[test]
fn every_function_ends_as_annotated() {
    assert_endings(|snapshot, path, name, world| snapshot.execute(path, Some(name), &[], world));
}

#[test]
fn every_value_has_its_static_type_and_every_effect_is_in_its_row() {
    assert_endings(|snapshot, path, name, world| snapshot.execute_audited(path, name, world));
}

fn assert_endings(
    execute: impl Fn(&Snapshot, &Path, &str, &mut SimulatedWorld) -> Result<Run, Cancelled>,
) {
    let host = Host::new(Options::default());
    let (mut runs, mut mismatches) = (0, Vec::new());
    for entry in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/run").read_dir().unwrap()
    {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        for line in text.lines().filter_map(|line| line.strip_prefix("public fn ")) {
            let (name, _) = line.split_once('(').unwrap();
            let (_, expected) = line.split_once(" -- ").expect("an annotation");
            let mut world = SimulatedWorld::new(0);
            let run = execute(&host.snapshot(), &path, name, &mut world).unwrap();
            let found = describe(run, &world.stdout);
            if found != expected {
                mismatches.push(format!("{name}\n  expected {expected}\n  found    {found:.300}"));
            }
            runs += 1;
        }
    }
    assert!(runs > 0 && mismatches.is_empty(), "\n{}", mismatches.join("\n"));
}
