//! The report of `vera entail`. Its keys are in alphabetical order.

use std::collections::BTreeMap;

use serde::Serialize;
use vera_ide::{EntailSyntax, Entailment, HeapModel, Proof, Verdict};

use crate::names::FileNames;

/// The answers to the entailments of a well-formed input.
#[derive(Serialize)]
pub struct EntailJson<'a> {
    /// An input that has errors gets a [`ReportJson`](crate::ReportJson) instead.
    diagnostics: [(); 0],
    file: &'a str,
    /// Whether every entailment is valid. An SL-COMP script only asks, so any answer will do.
    pub ok: bool,
    results: Vec<EntailmentJson<'a>>,
}

impl<'a> EntailJson<'a> {
    pub fn new(
        names: &'a FileNames,
        results: &'a [Entailment],
        syntax: EntailSyntax,
        with_proofs: bool,
    ) -> Self {
        let is_valid = |result: &Entailment| matches!(result.verdict, Verdict::Valid(_));
        Self {
            diagnostics: [],
            file: &names.argument,
            ok: syntax == EntailSyntax::SmtLib || results.iter().all(is_valid),
            results: results
                .iter()
                .map(|it| EntailmentJson::new(it, syntax, with_proofs))
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct EntailmentJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    countermodel: Option<CountermodelJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<&'a str>,
    kind: &'a str,
    line: u32,
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Vec<ProofStepJson<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    verdict: &'a str,
}

impl<'a> EntailmentJson<'a> {
    fn new(result: &'a Entailment, syntax: EntailSyntax, with_proof: bool) -> Self {
        let mut json = Self {
            countermodel: None,
            frame: result.frame.as_deref(),
            kind: if result.is_lemma { "lemma" } else { "check" },
            line: result.location.start.line,
            name: result.name.as_deref(),
            proof: None,
            reason: None,
            verdict: match syntax {
                EntailSyntax::SmtLib => result.verdict.satisfiability(),
                EntailSyntax::Query | EntailSyntax::Claims => result.verdict.as_str(),
            },
        };
        match &result.verdict {
            Verdict::Valid(proof) if with_proof => json.proof = Some(steps(proof)),
            Verdict::Valid(_) => {}
            Verdict::Invalid(model) => json.countermodel = Some(CountermodelJson::new(model)),
            Verdict::Unknown(reason) => json.reason = Some(reason.to_string()),
        }
        json
    }
}

#[derive(Serialize)]
struct ProofStepJson<'a> {
    depth: usize,
    goal: &'a str,
    reason: &'a str,
}

fn steps(proof: &Proof) -> Vec<ProofStepJson<'_>> {
    let steps = proof.steps.iter();
    steps.map(|it| ProofStepJson { depth: it.depth, goal: &it.goal, reason: &it.reason }).collect()
}

#[derive(Serialize)]
struct CountermodelJson<'a> {
    heap: Vec<CellJson>,
    variables: BTreeMap<&'a str, i64>,
}

#[derive(Serialize)]
struct CellJson {
    address: i64,
    fields: Vec<i64>,
}

impl<'a> CountermodelJson<'a> {
    fn new(model: &'a HeapModel) -> Self {
        let heap = model.cells.iter().map(|(address, fields)| CellJson {
            address: *address,
            fields: fields.iter().map(|field| field.as_integer()).collect(),
        });
        let variables =
            model.variables.iter().map(|(name, value)| (name.as_str(), value.as_integer()));
        Self { heap: heap.collect(), variables: variables.collect() }
    }
}
