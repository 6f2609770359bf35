//! `vera infer`: what it writes, and what it must not.

use crate::Project;

fn doubling(step: u8, clauses: &str) -> String {
    format!(
        "private fn go(@Int, @Int, @Int -> @Int)
  {clauses}
  effects(pure)
{{
  if @Int.1 < @Int.2 then {{ go(@Int.2, @Int.1 + 1, @Int.0 + {step}) }} else {{ @Int.0 }}
}}

public fn twice(@Int -> @Int)
  requires(@Int.0 >= 0)
  ensures(@Int.result == 2 * @Int.0)
  effects(pure)
{{
  go(@Int.0, 0, 0)
}}
"
    )
}

const BARE: &str = "requires(true)\n  ensures(true)\n  decreases(@Int.2 - @Int.1)";

#[test]
fn clauses_are_written_only_on_request_and_prove_the_claim() {
    let project = Project::new();
    project.write("a.vera", doubling(2, BARE));
    assert_eq!(project.run("verify --deny ensures a.vera").code, Some(1));
    let shown = project.run("infer a.vera");
    assert!(shown.code == Some(0) && shown.stdout.contains("\n+  ensures("), "{shown}");
    assert_eq!(project.run("infer a.vera").stdout, shown.stdout);
    assert_eq!(project.read("a.vera"), doubling(2, BARE));

    assert_eq!(project.run("infer --write --json a.vera").json()["written"], true);
    assert_eq!(project.run("verify --deny ensures a.vera").code, Some(0));
    assert_eq!(project.run("infer a.vera").stdout, "");
}

#[test]
fn a_false_claim_stays_open_and_is_named() {
    let project = Project::new();
    project.write("a.vera", doubling(3, BARE));
    let run = project.run("infer --write --json a.vera");
    assert_eq!((run.code, &run.json()["open"][0]["function"]), (Some(1), &"twice".into()), "{run}");
    assert_eq!(project.run("verify a.vera").code, Some(1));
}

#[test]
fn the_users_clauses_and_bytes_stay_and_a_measure_is_found() {
    let project = Project::new();
    let written = "requires(@Int.2 > -7)\n  ensures(true)";
    project.write("a.vera", format!("\u{feff}{}", doubling(2, written).replace('\n', "\r\n")));
    let run = project.run("infer --write a.vera");
    assert_eq!(run.code, Some(0), "{run}");
    let text = project.read("a.vera");
    assert!(text.starts_with('\u{feff}') && !text.replace("\r\n", "").contains('\n'));
    assert!(text.contains("requires(@Int.2 > -7)") && text.contains("decreases("), "{text}");
}

#[test]
fn a_public_contract_is_never_changed() {
    let project = Project::new();
    let text = doubling(2, BARE).replace("private", "public");
    project.write("a.vera", &text);
    assert_eq!(project.run("infer --write a.vera").code, Some(1));
    assert_eq!(project.read("a.vera"), text);
}

#[test]
fn the_editor_is_offered_the_same_clauses() {
    let project = Project::new();
    let host = vera_ide::Host::new(vera_ide::Options::default());
    for (name, step, count) in [("true.vera", 2, 1), ("false.vera", 3, 0)] {
        project.write(name, doubling(step, BARE));
        let (snapshot, path) = (host.snapshot(), project.path(name));
        let known = snapshot.verify(&path).unwrap().verification.unwrap().obligations;
        let mut fixes = snapshot.quick_fixes(&path, 0..usize::MAX, &known, &[]).unwrap();
        fixes.retain(|fix| fix.kind == vera_ide::FixKind::InferredContracts);
        assert_eq!(fixes.len(), count, "{name}");
    }
}

#[test]
fn a_helper_may_take_a_closure() {
    let project = Project::new();
    let text = "
        type Step = fn(Int -> Int) effects(pure);
        private fn apply(@Step, @Int -> @Int) requires(true) ensures(true) effects(pure)
        { if apply_fn(@Step.0, @Int.0) > 0 then { apply_fn(@Step.0, @Int.0) } else { 0 } }
        public fn main(@Int -> @Int) requires(true) ensures(@Int.result >= 0) effects(pure)
        { apply(fn(@Int -> @Int) effects(pure) { @Int.0 / 2 }, @Int.0) }";
    project.write("a.vera", text);
    let run = project.run("infer --json a.vera");
    assert_eq!(run.json()["ok"], true, "{run}");
}

#[test]
fn a_measure_that_only_small_runs_bear_out_is_not_written() {
    let project = Project::new();
    let text = "
        private fn go(@Int -> @Int) requires(true) ensures(true) effects(pure)
        { if @Int.0 <= 0 then { 0 } else { go(if @Int.0 * 7 == 700007 then { @Int.0 } else { @Int.0 - 1 }) } }
        public fn main(@Int -> @Int) requires(true) ensures(true) effects(pure) { go(@Int.0) }";
    project.write("a.vera", text);
    let run = project.run("infer --write a.vera");
    assert!(run.code == Some(1) && run.stderr.contains("E137"), "{run}");
    assert_eq!(project.read("a.vera"), text);
}
