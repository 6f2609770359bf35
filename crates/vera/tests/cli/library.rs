//! A Z3 library that is missing or does not load.

use crate::{Project, Run};

fn run_with_z3_in(project: &Project, folder: &str, line: &str) -> Run {
    project.finish(project.command(line).env("VERA_Z3_LIB_DIR", project.0.path().join(folder)))
}

#[test]
fn commands_that_solve_nothing_need_no_library() {
    let project = Project::new();
    for line in ["check proved.vera", "fmt --check proved.vera", "run proved.vera --fn next -- 1"] {
        let run = run_with_z3_in(&project, "absent", line);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{line}");
    }
}

#[test]
fn a_missing_library_is_named_with_its_folder_and_the_remedy() {
    let project = Project::new();
    project.write("same.sl", "x |-> 1 |- x |-> 1");
    // A warm cache changes nothing.
    assert_eq!(project.run("verify proved.vera").code, Some(0));
    for line in ["verify proved.vera", "test proved.vera", "why proved.vera next", "entail same.sl"]
    {
        let run = run_with_z3_in(&project, "absent", line);
        assert_eq!((run.code, run.stdout.as_str()), (Some(1), ""), "{line}");
        let start = "Error: the Z3 library is not in $PWD/absent. Install vera again, or set VERA_";
        assert!(run.stderr.starts_with(start), "{line}: {run}");
    }
    assert_eq!(run_with_z3_in(&project, "absent", "verify --json proved.vera").json()["ok"], false);
}

#[test]
fn a_damaged_library_proves_nothing_and_is_not_remembered() {
    let project = Project::new();
    // Only Z3 knows that a square is never 2.
    let claim = "ensures(@Int.result > @Int.0 && @Int.0 * @Int.0 != 2)";
    project.write("proved.vera", crate::PROVED.replace("ensures(@Int.result > @Int.0)", claim));
    for name in ["libz3.so.5.5", "libz3.5.5.dylib"] {
        project.write(&format!("damaged/{name}"), "not a library");
    }
    for line in ["verify proved.vera", "test proved.vera", "why proved.vera next"] {
        let damaged = run_with_z3_in(&project, "damaged", line);
        assert_eq!((damaged.code, damaged.stdout.as_str()), (Some(1), ""), "{line}");
        assert!(damaged.stderr.starts_with("Error: cannot load $PWD/damaged/libz3"), "{damaged}");
        let json = run_with_z3_in(&project, "damaged", &format!("{line} --json")).json();
        assert_eq!(json["ok"], false, "{line}");
    }

    let sound = project.run("verify --json proved.vera").json();
    assert_eq!(sound["obligations"].as_array().unwrap().last().unwrap()["status"], "verified");
}
