//! `vera explain`: each code's failing example draws it, and the mended one is clean.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde_json::Value;
use vera_ide::{CodeInfo, ExampleFile, error_codes};

use crate::Project;
use crate::manual::assert_page;

#[test]
fn every_code_has_an_example_or_says_why_not() {
    for info in error_codes() {
        assert!(
            info.example().is_some() || info.note().is_some(),
            "Add an entry `=== {}` to a file of crates/vera-diagnostics/src/codes/examples/, whose form \
             examples.rs beside it describes. Then update docs/codes.md with \
             `INSTA_UPDATE=always cargo test --workspace --test cli explain`.",
            info.code
        );
    }
}

/// The codes that each example reports. Those that can share a run, and so a database, do.
fn reported(
    text: fn(&ExampleFile) -> String,
    command_for: fn(&'static str) -> &'static str,
) -> Vec<(&'static CodeInfo, BTreeSet<String>)> {
    let project = Project::new();
    let mut runs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for info in error_codes() {
        let Some(example) = info.example() else { continue };
        for file in &example.files {
            project.write(&format!("{}/{}", info.code, file.name), text(file));
        }
        let command = command_for(example.command);
        let alone = (!["check", "verify"].contains(&command)).then_some(info.code);
        runs.entry((command, alone)).or_default().push(info);
    }
    let mut results = Vec::new();
    for ((command, _), infos) in runs {
        let paths: Vec<_> = infos.iter().map(|info| format!("{}/main.vera", info.code)).collect();
        let command = command.replace("old.vera", &format!("{}/old.vera", infos[0].code));
        let document = project.run(&format!("{command} --json {}", paths.join(" "))).json();
        let reports = document["files"].as_array().cloned().unwrap_or_else(|| vec![document]);
        assert_eq!(reports.len(), infos.len());
        results.extend(infos.into_iter().zip(reports.iter().map(codes_in)));
    }
    results
}

fn codes_in(report: &Value) -> BTreeSet<String> {
    let lists =
        ["diagnostics", "warnings", "changes"].into_iter().filter_map(|key| report[key].as_array());
    lists.flatten().map(|it| it["error_code"].as_str().unwrap_or("none").to_owned()).collect()
}

/// Any code but those that the example's note owns up to.
fn unannounced(info: &CodeInfo, codes: BTreeSet<String>) -> Vec<String> {
    codes.into_iter().filter(|code| !info.note().unwrap_or_default().contains(code)).collect()
}

#[test]
fn each_failing_example_draws_its_code_alone() {
    for (info, codes) in reported(ExampleFile::failing, |command| command) {
        assert_eq!(unannounced(info, codes), [info.code]);
    }
}

#[test]
fn each_mended_example_is_clean_and_verifies() {
    let verifying = |command| if command == "check" { "verify" } else { command };
    for (info, codes) in reported(ExampleFile::mended, verifying) {
        assert_eq!(unannounced(info, codes), [""; 0], "the mended example of {}", info.code);
    }
}

#[test]
fn an_example_names_its_files_in_text_and_in_json() {
    let project = Project::new();
    insta::assert_snapshot!("imports", project.run("explain E150"));
    assert_eq!(project.run("explain [e150]").parts(), project.run("explain E150").parts());

    let example = &project.run("explain E150 --json").json()["example"];
    assert_eq!(example["command"], "vera check main.vera");
    assert!(example["failing"]["base.vera"].as_str().unwrap().starts_with("private fn"));
    assert!(example["mended"]["base.vera"].as_str().unwrap().starts_with("public fn"));

    let unraised = project.run("explain E600 --json").json();
    assert!(unraised["note"].as_str().unwrap().starts_with("Not raised here"));
    assert_eq!(unraised.get("example"), None);
}

const INTRODUCTION: &str = "\
# Diagnostic codes

`vera explain CODE` prints any one of these. In each example, the program with the `-` lines draws the
code, and the program with the `+` lines is mended. The page is generated from
[the catalogue](../crates/vera-diagnostics/src/codes/): see [contributing](contributing.md#adding-a-diagnostic-code).

| Codes | Topic |
|---|---|
| [E0xx](#e001) | Syntax and imports |
| [E1xx](#e120) | Declarations, types and expressions |
| [E2xx](#e200) | Calls |
| [E3xx](#e300) | `if`, `match` and `handle` |
| [E5xx](#e500) | Proofs |
| [E6xx](#e613) | Instantiation, holes and internal errors |
| [E7xx](#e700) | `vera test` |
| [W0xx](#w001) | Warnings |
| [The rest](#codes-with-no-example) | Codes that no program should draw |
";

#[test]
fn the_page_of_codes_is_current() {
    let mut page = INTRODUCTION.to_owned();
    let mut rest =
        "\n## Codes with no example\n\n| Code | Title | Why |\n|---|---|---|\n".to_owned();
    for info in error_codes() {
        let CodeInfo { code, title, rationale, fix, .. } = info;
        // Some titles hold `State<T>`, which Markdown would take for a tag.
        let title = title.replace('<', "\\<");
        let Some(example) = info.example() else {
            writeln!(rest, "| {code} | {title} | {} |", info.note().unwrap_or_default()).unwrap();
            continue;
        };
        let note = info.note().map(|note| format!(" {note}")).unwrap_or_default();
        let command = example.command;
        write!(page, "\n## {code}\n\n**{title}** (`vera {command}`). {rationale}\n\n").unwrap();
        writeln!(page, "{fix}{note}").unwrap();
        for ExampleFile { name, diff, .. } in &example.files {
            let name =
                if example.files.len() > 1 { format!(" -- {name}\n") } else { String::new() };
            write!(page, "\n```diff\n{name}{diff}\n```\n").unwrap();
        }
    }
    assert_page("docs/codes.md", &(page + &rest));
}
