//! `vera run`.

use insta::assert_snapshot;

use crate::Project;

const PROGRAM: &str = r#"
private fn halve(@Int -> @Int) requires(@Int.0 % 2 == 0) ensures(true) effects(pure) { @Int.0 / 2 }

public fn mixed(@Bool, @Unit, @Float64, @String -> @Tuple<Bool, Float64, String>)
  requires(true) ensures(true) effects(pure)
{ Tuple(@Bool.0, @Float64.0, @String.0) }

public fn same(@Float64 -> @Float64) requires(true) ensures(true) effects(pure) { @Float64.0 }

public fn noisy(@Int -> @Int) requires(@Int.0 != 0) ensures(true) effects(<IO>) {
  IO.print("so far");
  1 + halve(@Int.0)
}

public fn copy(-> @Unit) requires(true) ensures(true) effects(<IO>) {
  IO.write_file("out.txt", IO.read_line(()));
  IO.print(result_unwrap_or(IO.read_file("out.txt"), "unread"));
  IO.stderr(result_unwrap_or(IO.read_char(()), "none"));
  IO.exit(3)
}

public fn forever(-> @Int) requires(true) ensures(true) effects(<Diverge>) { 1 + forever() }

public fn query(-> @Result<Int, String>) requires(true) ensures(true) effects(<DB>) {
  DB.execute("SELECT 1", [])
}
"#;

fn project() -> Project {
    let project = Project::new();
    project.write("a.vera", PROGRAM);
    project
}

#[test]
fn results_traps_and_refusals() {
    let project = project();
    let transcript = [
        "run a.vera -- YES 3 --json",
        "run a.vera --fn same -- 1e22",
        "run a.vera --fn same --json -- nan",
        "run a.vera --fn noisy -- -4",
        "run a.vera --fn noisy -- 3",
        "run a.vera --fn noisy --json -- 3",
        "run a.vera --fn noisy -- 0",
        "run a.vera --fn noisy -- x",
        "run a.vera --fn noisy",
        "run a.vera --fn halve -- 2",
        "run a.vera --fn forever",
        "run a.vera --fn query",
        "run missing.vera --json",
    ]
    .map(|line| format!("$ vera {line}\n{}", project.run(line)));
    assert_snapshot!("transcript", transcript.join("\n"));
}

#[test]
fn effects_reach_streams_files_and_the_exit_code() {
    let run = project().run_with_stdin("run a.vera --fn copy", "café\r\né");
    assert_eq!(run.parts(), (Some(3), "café\n", "é"));
}

#[test]
fn a_program_with_a_hole_does_not_start() {
    let program = "public fn main(-> @Int) requires(true) ensures(true) effects(<IO>) \
                   { IO.print(\"started\"); ? }";
    let run = project().run_with_stdin("run - --json", program);
    assert_eq!(run.json()["diagnostics"][0]["error_code"], "E614");
    assert!(!run.stdout.contains("\"stdout\"") && run.code == Some(1));
}

#[test]
fn a_generic_function_is_not_run_without_types() {
    let project = Project::new();
    let generic = "public forall<T> fn one(-> @Int) requires(true) effects(pure) { 1 }";
    let caller = "public fn main(-> @Int) requires(true) effects(pure) { one() }";
    project.write("generic.vera", format!("{generic}\n{caller}\n"));
    assert_eq!(project.run("run generic.vera").stdout, "1\n");
    let refused = project.run("run generic.vera --fn one");
    assert!(refused.code == Some(1) && refused.stderr.contains("`one` is generic"), "{refused}");
}

#[test]
fn showing_a_set_names_the_cause() {
    let project = Project::new();
    let run = |shown: &str| {
        let head = "public fn main(-> @String) requires(true) ensures(true) effects(pure)";
        let body = format!("let @Set<Int> = set_add(set_new(), 7); show({shown})");
        project.write("shown.vera", format!("{head} {{ {body} }}"));
        project.run("run shown.vera")
    };
    let set = run("[@Set<Int>.0]");
    assert!(set.code == Some(1) && set.stderr.contains("`show` has no text for"), "{set}");
    let array = run("set_to_array(@Set<Int>.0)");
    assert_eq!((array.code, array.stdout.trim()), (Some(0), "[7]"), "{array}");
}
