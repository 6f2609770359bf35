//! `vera run` without the checks that are proved.

use crate::Project;

fn counting(claim: &str, statement: &str) -> String {
    format!(
        "private fn count(@Nat, @Nat -> @Nat)
           requires(@Nat.1 <= 9000000 && @Nat.0 <= 9000000 - @Nat.1)
           ensures({claim})
           decreases(@Nat.1)
           effects(pure)
         {{ {statement} if @Nat.1 == 0 then {{ @Nat.0 }} else {{ count(@Nat.1 - 1, @Nat.0 + 1) }} }}

         public fn main(@Nat -> @Unit) requires(@Nat.0 <= 9000000) ensures(true) effects(<IO>) {{
           IO.print(IO.read_line(()));
           IO.print(show(count(@Nat.0, 0)));
           IO.print(IO.read_line(()))
         }}"
    )
}

const TRUE: &str = "@Nat.result == @Nat.1 + @Nat.0";

#[test]
fn a_tail_call_under_a_proved_postcondition_takes_no_stack() {
    let project = Project::new();
    project.write("a.vera", counting(TRUE, ""));
    // The run starts again once it has its proofs, and must not repeat an effect.
    let run = project.run_with_stdin("run a.vera -- 9000000", "<\n>\n");
    assert_eq!((run.code, run.stdout.trim()), (Some(0), "<9000000>"), "{run}");

    let checked = project.run("run --checks all --json a.vera -- 9000000");
    assert_eq!(checked.json()["diagnostics"][0]["trap_kind"], "stack_exhausted");
    let refused = project.run("run a.vera -- 9000001");
    assert!(refused.code == Some(1) && refused.stderr.contains("@Nat.0 <= 9000000"), "{refused}");
}

#[test]
fn a_false_postcondition_still_traps_in_a_long_run() {
    let project = Project::new();
    let claim = "@Nat.result != 200000";
    for statement in ["", "assume(@Nat.0 != 200000);"] {
        project.write("a.vera", counting(claim, statement));
        let run = project.run("run --json a.vera -- 200000");
        assert_eq!(run.json()["diagnostics"][0]["check"], "ensures", "{run}");
    }
}

#[test]
fn a_second_run_proves_nothing_until_an_import_changes() {
    let project = Project::new();
    let library = |step: &str| {
        format!(
            "module step;
             public fn next(@Nat -> @Nat) requires(@Nat.0 < 9000000) ensures(true) effects(pure) {{ {step} }}"
        )
    };
    let main = counting(TRUE, "\n--@ reveal next\n").replace("@Nat.0 + 1)", "next(@Nat.0))");
    project.write("a.vera", format!("import step;\n{main}"));
    project.write("step.vera", library("@Nat.0 + 1"));
    let run = || {
        let mut command = project.command("run --json a.vera -- 9000000");
        let run = project.finish(command.env("VERA_LOG", "vera_verify=debug"));
        (run.stderr.contains("removable_checks"), run.json()["ok"] == true)
    };
    // Only a run without the postcondition has the stack to end.
    assert_eq!(run(), (true, true));
    assert_eq!(run(), (false, true));
    project.write("step.vera", format!("-- Moved.\n{}", library("@Nat.0 + 1")));
    assert_eq!(run(), (false, true));
    project.write("step.vera", library("@Nat.0"));
    assert_eq!(run(), (true, false));
}

#[test]
fn a_short_run_ends_alike_before_and_after_a_long_one() {
    let project = Project::new();
    project.write("a.vera", counting(TRUE, "assert(@Nat.1 != 1 || @Nat.0 != 2);"));
    let short_runs = || {
        ["run a.vera -- 3", "run a.vera -- 4"].map(|arguments| {
            let run = project.run_with_stdin(arguments, "<\n>\n");
            (run.code, run.stdout, run.stderr)
        })
    };
    let before = short_runs();
    assert_eq!((before[0].0, before[1].0), (Some(1), Some(0)));
    assert_eq!(project.run_with_stdin("run a.vera -- 9000000", "<\n>\n").code, Some(0));
    assert_eq!(short_runs(), before);
}

#[test]
fn a_wrong_setting_is_refused() {
    let project = Project::new();
    let run = project.finish(project.command("run proved.vera -- 1").env("VERA_CHECKS", "none"));
    assert!(run.code == Some(1) && run.stderr.contains("unproved, all"), "{run}");
}
