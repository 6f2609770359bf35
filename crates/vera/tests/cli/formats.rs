//! `--format github` and `--format sarif`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{ILL_TYPED, PROVED, Project, REFUTED};

const AWKWARD_NAME: &str = "odd/a, b:%\n::error é#.vera";

#[test]
fn github_gets_one_line_for_each_diagnostic() {
    let project = Project::new();
    project.write(AWKWARD_NAME, REFUTED);
    let run = project.run("verify --format github odd absent.vera");
    let lines: Vec<_> = run.stdout.lines().collect();
    let heading = "::error file=odd/a%2C b%3A%25%0A%3A%3Aerror é#.vera,\
                   line=3,endLine=3,col=3,endColumn=28,title=E500::\
                   odd/a, b:%25%0A::error é#.vera:3:3: [E500] In 'same'";
    assert!(lines[0].starts_with(heading), "{run}");
    assert!(lines[0].contains("%0ACounterexample: @Int.0 = 7%0AFix: "), "{run}");
    assert_eq!(
        lines[1],
        "::error file=absent.vera,title=vera::absent.vera: file not found: absent.vera"
    );
    assert_eq!((lines[2], lines.len(), run.code), ("FAILED: 2 of 2 files", 4, Some(1)));

    let warned = project.run("check --format github --quiet ill_typed.vera").stdout;
    assert!(warned.starts_with("::warning file=ill_typed.vera,line=6,"), "{warned}");
}

/// OASIS's schema, as the `serde-sarif` crate ships it.
fn sarif_schema() -> Value {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--format-version", "1"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let manifest = &packages.find(|it| it["name"] == "serde-sarif").unwrap()["manifest_path"];
    let file = Path::new(manifest.as_str().unwrap()).with_file_name("src/schema.json");
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

#[test]
fn sarif_meets_its_schema() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler.add_resource("urn:sarif", sarif_schema()).unwrap();
    let schema = compiler.compile("urn:sarif", &mut schemas).unwrap();

    let project = Project::new();
    project.write(AWKWARD_NAME, REFUTED);
    let callee = PROVED.replace("requires(true)", "requires(@Int.0 > 0)");
    project.write("call.vera", callee + &REFUTED.replace("{\n  @Int.0", "{\n  next(@Int.0)"));
    project.write("empty/notes.txt", "");
    let log = |line| {
        let log = project.run(&format!("{line} --format sarif")).json();
        schemas.validate(&log, schema).unwrap_or_else(|error| panic!("{line}: {error:#}"));
        log
    };
    assert!(log("verify . absent.vera --stats").to_string().contains("relatedLocations"));
    assert_eq!(log("check proved.vera")["runs"][0]["results"], json!([]));
    for refused in ["check empty", "verify proved.vera --strcit"] {
        let run = &log(refused)["runs"][0];
        assert_eq!(run["invocations"][0]["executionSuccessful"], false);
        assert_eq!(run["results"], json!([]));
    }
    let uncoded = &log("check absent.vera")["runs"][0]["tool"]["driver"]["rules"][0];
    assert_eq!(uncoded["id"], "uncoded");
    assert!(uncoded["help"]["text"].is_string() && uncoded["fullDescription"]["text"].is_string());

    let mut refuted = log("verify odd");
    let run = &mut refuted["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "E500");
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "odd/a%2C%20b%3A%25%0A%3A%3Aerror%20%C3%A9%23.vera"},
            "region": {"startLine": 3, "startColumn": 3, "endLine": 3, "endColumn": 28},
        })
    );
    run["results"][0]["level"] = json!("fatal");
    assert!(schemas.validate(&refuted, schema).is_err());
}

#[test]
fn a_file_outside_the_working_directory_gets_an_absolute_uri() {
    let project = Project::new();
    project.write("inner/a.vera", ILL_TYPED);
    let mut command = project.command("check --format sarif a.vera ../ill_typed.vera");
    let log = project.finish(command.current_dir(project.0.path().join("inner"))).json();
    let uri = |index: usize| {
        &log["runs"][0]["results"][index]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    };
    assert_eq!([uri(0), uri(2)], ["a.vera", "file://$PWD/ill_typed.vera"]);
}
