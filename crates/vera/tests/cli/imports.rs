//! Roots, and the verification of imported modules.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Project, REFUTED};

/// A function that promises a result of at least zero.
fn function(name: &str, body: &str) -> String {
    format!(
        "public fn {name}(@Int -> @Int) requires(true) ensures(@Int.result >= 0) effects(pure)
         {{ {body} }}\n"
    )
}

/// In `shop`, `main` and `other` import `billing.tax`, which imports `util.num` and has `tax_body`.
/// No file has a `module` line.
pub(crate) fn shop(tax_body: &str) -> Project {
    let project = Project::new();
    project.write("shop/util/num.vera", function("at_least_zero", "max(@Int.0, 0)"));
    project
        .write("shop/billing/tax.vera", format!("import util.num;\n{}", function("tax", tax_body)));
    for name in ["main", "other"] {
        let text = format!("import billing.tax;\n{}", function(name, "tax(@Int.0)"));
        project.write(&format!("shop/{name}.vera"), text);
    }
    project
}

const RIGHT: &str = "at_least_zero(@Int.0)";
const WRONG: &str = "at_least_zero(@Int.0) - 1";

#[test]
fn root_tells_every_command_where_imports_are() {
    let project = shop(RIGHT);
    for line in ["check @", "verify @", "test @", "run @ -- 1", "why @ tax"] {
        let lost = project.run(&line.replace('@', "shop/billing/tax.vera"));
        assert!(lost.code == Some(1) && lost.stderr.contains("[E012]"), "{line}: {lost}");
        let found = project.run(&line.replace('@', "shop/billing/tax.vera --root shop"));
        assert_eq!(found.code, Some(0), "{line}: {found}");
    }
    let refusal = "Error: --root: `shpo` is not a folder\n";
    assert_eq!(project.run("check shop --root shpo").parts(), (Some(1), "", refusal));
}

#[test]
fn a_named_folder_is_the_root_unless_a_module_line_decides() {
    let project = shop(RIGHT);
    assert_eq!(project.run("check shop").parts(), (Some(0), "OK: 4 files\n", ""));
    assert_eq!(project.run("check shop/billing").code, Some(1));
    let declared = format!("module billing.tax;\n{}", project.read("shop/billing/tax.vera"));
    project.write("shop/billing/tax.vera", declared);
    assert_eq!(project.run("check shop/billing").code, Some(0));
}

#[test]
fn why_seeks_importers_in_the_whole_project() {
    let project = shop(RIGHT);
    let affected = |flags: &str| {
        let report =
            project.run(&format!("why shop/util/num.vera at_least_zero --json {flags}")).json();
        Value::from_iter(
            report["contract_edit"].as_array().unwrap().iter().map(|it| it["name"].clone()),
        )
    };
    assert_eq!(affected(""), json!(["at_least_zero"]));
    assert_eq!(affected("--root shop"), json!(["at_least_zero", "tax"]));
    assert_eq!(affected("--within shop"), json!(["at_least_zero", "tax"]));
    let declared = format!("module util.num;\n{}", project.read("shop/util/num.vera"));
    project.write("shop/util/num.vera", declared);
    assert_eq!(affected(""), json!(["at_least_zero", "tax"]));
}

#[test]
fn the_summary_counts_each_verified_module_once() {
    let project = shop(RIGHT);
    let own = "OK: shop/main.vera\nVerification: 2 verified (Tier 1)\n";
    let with_imports = format!("{own}3 modules verified, imports included\n");
    assert_eq!(project.run("verify shop/main.vera").stdout, with_imports);
    assert_eq!(project.run("verify shop/main.vera --trust-imports").stdout, own);
    assert_eq!(project.run("verify shop/main.vera --fn main").stdout, own);

    project.write("claims.sl", "check emp |- emp;");
    let line = "verify shop/main.vera shop/other.vera claims.sl";
    assert!(project.run(line).stdout.ends_with("\n4 modules verified, imports included\n"));
    let report = project.run(&format!("{line} --json")).json();
    assert_eq!([&report["modules"], &report["files"][0]["verification"]["modules"]], [4, 3]);
}

#[test]
fn a_false_contract_in_an_import_fails_unless_imports_are_trusted() {
    let (right, wrong) = (shop(RIGHT), shop(WRONG));
    for command in ["verify", "test"] {
        let line = format!("{command} shop/main.vera");
        assert_eq!(right.run(&line).code, Some(0));
        assert_eq!(wrong.run(&format!("{line} --trust-imports")).code, Some(0));
        let run = wrong.run(&line);
        let said = run.to_string();
        assert!(run.code == Some(1) && said.contains("E500") && said.contains("tax.vera"), "{run}");
    }
    let summary = &wrong.run("test shop/main.vera --json").json()["summary"];
    assert_eq!(summary["unlisted_errors"], 1);
}

#[test]
fn a_policy_covers_the_imports_that_are_verified() {
    for (body, flags, code) in [
        ("assume(@Int.0 >= 0); @Int.0", "--deny assume", "[E561]"),
        ("at_least_zero(@Int.0 + 1)", "--deny int_overflow", "[E560]"),
        ("at_least_zero(@Int.0 + 1)", "--strict", "[E560]"),
    ] {
        let project = shop(body);
        let verify =
            |flags: &str| project.run(&format!("verify shop/main.vera shop/other.vera {flags}"));
        assert_eq!(verify("").code, Some(0));
        assert_eq!(verify(&format!("{flags} --trust-imports")).code, Some(0));
        let run = verify(flags);
        assert_eq!((run.code, run.stderr.matches(code).count()), (Some(1), 1), "{run}");
    }
}

#[test]
fn a_finding_in_an_import_appears_once_in_every_format() {
    let project = shop(WRONG);
    for paths in ["shop", "shop/main.vera shop/other.vera"] {
        for format in ["text", "json", "github", "sarif"] {
            let run = project.run(&format!("verify {paths} --format {format}"));
            let count = run.to_string().matches("In 'tax', the postcondition").count();
            assert_eq!((run.code, count), (Some(1), 1), "{paths} {format}: {run}");
        }
    }
}

#[test]
fn a_finding_goes_to_its_own_file_and_importers_name_that_file() {
    let project = shop(WRONG);
    let report = project.run("verify --json --root shop shop/main.vera shop/billing").json();
    let brief = |file: &Value| {
        json!([file["ok"], file["diagnostics"].as_array().unwrap().len(), file["failed_imports"]])
    };
    assert_eq!(brief(&report["files"][0]), json!([false, 0, ["$PWD/shop/billing/tax.vera"]]));
    assert_eq!(brief(&report["files"][1]), json!([false, 1, null]));
}

#[test]
fn the_command_of_a_counterexample_names_the_root_only_if_it_must() {
    let project = shop(WRONG);
    project.write("shop/billing/alone.vera", REFUTED);
    let report = project.run("verify --json shop").json();
    let command = |file: usize| {
        report["files"][file]["diagnostics"][0]["counterexample"]["command"].as_str().unwrap()
    };
    assert_eq!(command(0), "vera run shop/billing/alone.vera --fn same -- 7");

    let script = format!("vera() {{ \"$0\" \"$@\"; }}; {}", command(1));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_vera")]).current_dir(&project.0);
    let run = project.finish(&mut shell);
    assert!(run.stderr.contains("Postcondition violation in tax"), "{script}: {run}");
}

#[test]
fn an_unread_binding_is_reported_for_its_own_module_only() {
    let project = Project::new();
    let head = "requires(true) ensures(true) effects(pure)";
    project
        .write("lib.vera", format!("public fn f(@Int -> @Int) {head} {{ let @Int = 1; @Int.1 }}"));
    project.write("app.vera", format!("import lib; public fn g(-> @Int) {head} {{ f(1) }}"));
    for (path, count) in [("lib.vera", 1), ("app.vera", 0), ("lib.vera app.vera", 1)] {
        let run = project.run(&format!("check --format concise {path}"));
        assert_eq!(run.to_string().matches("W006").count(), count, "{run}");
    }
}
