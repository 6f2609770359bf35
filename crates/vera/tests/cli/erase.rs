//! `vera erase` and `vera compile`. A shell script stands in for the reference compiler.

use std::os::unix::fs::PermissionsExt;

use crate::Project;

const PROGRAM: &str = r#"
private data Up invariant(match @Up.0 { Up(@Int) -> @Int.0 > 0 }) { Up(Int) }

private fn lemma(@Int -> @Unit) requires(true) ensures(@Int.0 == @Int.0) effects(pure) { () }

private fn code(@String, @Option<Int> -> @Int) requires(true) ensures(@Int.result < 9) effects(pure) {
  match Tuple(@String.0, @Option<Int>.0) {
    Tuple(_, None) -> 0,
    Tuple("a", Some(1)) -> 1,
    Tuple(@String, Some(2)) -> if @String.0 == "b" then { 2 } else { 3 },
    _ -> 4
  }
}

public fn main(@String, @Int -> @Int) requires(@Int.0 < 100) ensures(true) effects(pure) {
  lemma(@Int.0);
  let @Up = Up(@Int.0);
  code(@String.0, Some(@Int.0)) * 10 + code(@String.0, None)
}
"#;

#[test]
fn what_is_proved_goes_and_the_program_ends_as_before() {
    let project = Project::new();
    project.write("a.vera", PROGRAM);
    let run = project.run("erase a.vera -o out");
    assert_eq!(run.code, Some(0), "{run}");
    let erased = project.read("out/a.vera");
    for gone in ["invariant(", "lemma", "< 9", "Tuple(\"a\""] {
        assert!(!erased.contains(gone), "{gone} in {erased}");
    }
    for arguments in ["a 1", "b 1", "b 2", "a 2", "a 0", "a 100"] {
        let [before, after] = ["a.vera", "out/a.vera"].map(|file| {
            let run = project.run(&format!("run {file} -- {arguments}"));
            (run.code, run.stdout)
        });
        assert_eq!(before, after, "{arguments}");
        assert_eq!(after.0 == Some(1), arguments.ends_with('0'));
    }
}

#[test]
fn only_what_erase_wrote_is_overwritten() {
    let project = Project::new();
    assert_eq!(project.run("erase proved.vera -o out").code, Some(0));
    assert_eq!(project.run("erase proved.vera -o out").code, Some(0));
    project.write("out/proved.vera", "mine");
    for folder in [".", "out"] {
        assert_eq!(project.run(&format!("erase proved.vera -o {folder}")).code, Some(1));
    }
    assert_eq!(
        (project.read("out/proved.vera").as_str(), project.read("proved.vera").as_str()),
        ("mine", crate::PROVED)
    );
}

#[test]
fn compile_fails_on_a_false_claim_a_dropped_function_or_no_compiler() {
    let project = Project::new();
    let compile = |file: &str, report: &str| {
        let script =
            format!("#!/bin/sh\ncase \"$*\" in *--json*) echo '{report}';; *) echo built;; esac\n");
        project.write("compiler", script);
        std::fs::set_permissions(project.path("compiler"), PermissionsExt::from_mode(0o700))
            .unwrap();
        project.finish(
            project.command("compile").arg(file).env("VERA_COMPILER", project.path("compiler")),
        )
    };
    let (fine, dropped) = (r#"{"ok":true}"#, r#"{"ok":true,"warnings":[{"error_code":"E602"}]}"#);
    assert_eq!(compile("proved.vera", fine).parts(), (Some(0), "built\n", ""));
    for run in [compile("refuted.vera", fine), compile("proved.vera", dropped)] {
        assert_eq!((run.code, run.stdout.as_str()), (Some(1), ""), "{run}");
    }
    let missing =
        project.finish(project.command("compile proved.vera").env("VERA_COMPILER", "./none"));
    assert!(missing.code == Some(1) && missing.stderr.contains("pip install"), "{missing}");
}

fn main_with(body: &str) -> String {
    format!(
        "type Pos = {{ @Int | @Int.0 > 0 }};
         type Neg = {{ @Int | @Int.0 < 0 }};
         type Small = {{ @Pos | @Pos.0 < 10 }};
         private forall<T> fn first(@T, @T -> @T) requires(true) ensures(true) effects(pure) {{ @T.1 }}
         private fn walk(@Int, @Int -> @Int) requires(true) ensures(true) decreases(@Int.1) effects(<Exn<Int>>)
         {{ if @Int.0 <= 0 then {{ 0 }} else {{ walk(@Int.1, @Int.0 - 1) }} }}
         public fn main(@Int -> @Int) requires(true) ensures(true) effects(<Exn<Int>>) {{ {body} }}"
    )
}

#[test]
fn a_check_that_the_reference_skips_is_refused_unless_it_is_proved() {
    let project = Project::new();
    let erase = |body: &str| {
        project.write("a.vera", main_with(body));
        project.run("erase a.vera -o out")
    };
    for body in [
        "let @Array<Pos> = [1]; array_length(array_append(@Array<Pos>.0, VALUE))",
        "let @Pos = 1; first(@Pos.0, VALUE)",
        "let @Small = VALUE; 3",
        "array_length(array_map([VALUE], fn(@Nat -> @Int) effects(pure) { 3 }))",
    ] {
        let (proved, open) =
            (erase(&body.replace("VALUE", "2")), erase(&body.replace("VALUE", "@Int.0")));
        assert_eq!(proved.code, Some(0), "{proved}");
        assert!(open.code == Some(1) && open.stderr.contains("does not check"), "{body}: {open}");
    }
    assert!(erase("walk(3, 2)").stderr.contains("does not check this measure"));
}

#[test]
fn erasing_moves_no_slot_and_changes_no_type() {
    let project = Project::new();
    for body in [
        "let @Array<Pos> = [1]; let @Array<Neg> = [-2]; @Array<Pos>.0[0]",
        "let @Nat = 5; (match Some(@Int.0) { Some(0) -> @Int.0, _ -> 1 }) - @Nat.0",
        "let @Nat = 5; (match Some(@Int.0) { Some(0) -> @Nat.0, _ -> @Int.0 }) - @Nat.0",
    ] {
        project.write("a.vera", main_with(body));
        assert_eq!(project.run("erase a.vera -o out").code, Some(0), "{body}");
        let [before, after] =
            ["a.vera", "out/a.vera"].map(|file| project.run(&format!("run {file} -- 1")));
        assert_eq!((before.code, before.stdout), (after.code, after.stdout), "{body}");
    }
}
