//! The keys and the spelling of the reports.

use serde_json::{Value, json};
use vera_ide::{Ending, EntailMode, EntailSyntax, Options, Returned, TestOptions, Testing};
use vera_report::{
    EntailJson, FileFindings, Findings, ProjectJson, ReportJson, RunJson, TestReportJson,
    VerifyDetails, WhyJson,
};

use crate::{function, host, names, to_value};

const DETAILS: VerifyDetails =
    VerifyDetails { timeout_ms: Options::DEFAULT_TIMEOUT_MS, with_reconciliation: false };

/// Only 7 refutes it.
fn refuted() -> String {
    function("same", "true", "@Int.result != 7", "@Int.0")
}

#[test]
fn a_document_is_indented_and_in_printable_ascii() {
    let document = json!({"clé": ["~\u{7f}\u{1b}\"😀", null, 0.5], "empty": {}});
    let mut text = Vec::new();
    vera_report::json::write(&mut text, &document).unwrap();
    let expected = r#"{
  "cl\u00e9": [
    "~\u007f\u001b\"\ud83d\ude00",
    null,
    0.5
  ],
  "empty": {}
}
"#;
    assert_eq!(String::from_utf8_lossy(&text), expected);
    assert_eq!(serde_json::from_slice::<Value>(&text).unwrap(), document);
}

#[test]
fn a_result_is_spelled_as_in_the_reference_whatever_was_printed() {
    let names = names(&host(&[]), "a.vera");
    let float = |text: &str| Returned::Float(text.to_owned());
    let results = [
        (float("nan"), "NaN"),
        (float("inf"), "Infinity"),
        (float("-inf"), "-Infinity"),
        (float("1e+22"), "1e+22"),
        (float("1e-07"), "1e-07"),
        (float("-0.0"), "-0.0"),
        (Returned::Unit, "null"),
        (Returned::Bool(true), "1"),
        (Returned::String(b"nan".to_vec()), "\"nan\""),
    ];
    for (result, spelling) in results {
        let ending = Ending::Returned(result);
        let mut text = Vec::new();
        RunJson::new(&names, "f", &ending, "\"value\": null", "").write(&mut text).unwrap();
        let expected = format!(
            r#"{{
  "ok": true,
  "file": "a.vera",
  "function": "f",
  "value": {spelling},
  "stdout": "\"value\": null"
}}
"#
        );
        assert_eq!(String::from_utf8(text).unwrap(), expected);
    }
}

#[test]
fn a_verified_file_has_its_counterexample_and_its_obligations() {
    let host = host(&[("a.vera", &refuted())]);
    let (names, report) = (names(&host, "a.vera"), host.snapshot().verify("a.vera").unwrap());
    let verified = to_value(&ReportJson::verified(&names, &report, DETAILS));
    assert_eq!(verified["ok"], false);
    let error = &verified["diagnostics"][0];
    assert_eq!(error["location"], json!({"file": "a.vera", "line": 3, "column": 3}));
    assert_eq!(error["counterexample"]["inputs"], json!({"@Int.0": "7"}));
    assert_eq!(verified["obligations"][1]["status"], "violated");
    assert_eq!(verified.get("reconciliation"), None);

    let checked = to_value(&ReportJson::checked(&names, &report));
    assert_eq!((checked.get("obligations"), &checked["warnings"]), (None, &json!([])));
    assert_eq!(to_value(&ReportJson::errors_only(&names, &report)).get("warnings"), None);
}

#[test]
fn an_error_in_a_shared_import_is_listed_once_and_fails_each_importer() {
    let importer = format!("import lib;\n{}", function("f", "true", "true", "same(1)"));
    let host = host(&[("lib.vera", &refuted()), ("a.vera", &importer), ("b.vera", &importer)]);
    let verify = |file| {
        let report = host.snapshot().verify(file).unwrap();
        FileFindings { names: names(&host, file), report, slots: None }
    };
    let files = vec![verify("a.vera"), verify("b.vera")];
    let findings =
        Findings { files, left_out: Vec::new(), is_single: false, modules: None, stats: None };
    let project = to_value(&ProjectJson::new(&findings, Some(DETAILS)));
    let count = |file: usize, key: &str| project["files"][file][key].as_array().unwrap().len();
    assert_eq!([count(0, "diagnostics"), count(1, "diagnostics")], [1, 0]);
    assert_eq!([count(0, "failed_imports"), count(1, "failed_imports")], [1, 1]);
    assert_eq!(project["files"][1]["ok"], false);
}

#[test]
fn why_gives_each_function_its_own_tier() {
    let text = refuted() + &function("caller", "true", "@Int.result != 7", "same(@Int.0)");
    let host = host(&[("a.vera", &text)]);
    let why = host.snapshot().why("a.vera", "caller", &[]).unwrap().unwrap();
    let report = to_value(&WhyJson::new(&names(&host, "a.vera"), &why));
    let functions = &report["functions"];
    assert_eq!([&functions[0]["tier"], &functions[1]["tier"]], ["proved", "violated"]);
    assert_eq!(functions[0]["uses"], json!([{"index": 1, "definition": false}]));
    assert_eq!(report["dependencies"][0]["name"], "same");
}

#[test]
fn an_entailment_has_a_proof_or_a_countermodel() {
    let report = |query| {
        let host = host(&[("query", query)]);
        let syntax = EntailSyntax::Query;
        let found = host.snapshot().entail("query", syntax, EntailMode::Exact).unwrap();
        to_value(&EntailJson::new(&names(&host, "query"), &found.results, syntax, true))
    };
    let valid = report("x |-> nil |- list(x)");
    assert_eq!((&valid["ok"], &valid["diagnostics"]), (&json!(true), &json!([])));
    assert_eq!(valid["results"][0]["proof"][0]["depth"], 0);

    let invalid = report("x |-> nil |- emp");
    assert_eq!(invalid["ok"], false);
    let model = &invalid["results"][0]["countermodel"];
    assert_eq!(model["heap"], json!([{"address": model["variables"]["x"], "fields": [0]}]));
}

#[test]
fn only_a_distrustful_test_report_counts_refuted_proofs() {
    let host = host(&[("a.vera", &function("one", "true", "@Int.result > 0", "1"))]);
    let report = |distrust| {
        let mut options = TestOptions::default();
        options.distrust = distrust;
        let Testing::Done(done) = host.snapshot().test("a.vera", &options).unwrap() else {
            panic!("the program is well typed");
        };
        to_value(&TestReportJson::new(&names(&host, "a.vera"), &done, distrust))
    };
    let trusting = report(false);
    assert_eq!(trusting["functions"][0]["category"], "verified");
    assert_eq!((trusting.get("distrust"), trusting["summary"].get("refuted")), (None, None));

    let distrustful = report(true);
    assert_eq!(distrustful["functions"][0]["category"], "tested");
    assert_eq!(distrustful["summary"]["refuted"], 0);
}
