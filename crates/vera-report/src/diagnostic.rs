//! A diagnostic and a location, as most reports hold them.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use vera_ide::{Diagnostic, Location, Related};

use crate::names::FileNames;
use crate::rerun::rerun_command;

/// Keeps many diagnostics on one huge line from multiplying it.
const MAX_SOURCE_LINE_CHARS: usize = 2000;

#[derive(Default, Serialize)]
pub(crate) struct DiagnosticJson<'a> {
    severity: &'a str,
    description: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<LocationJson<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    source_line: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rationale: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spec_ref: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tier: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<LocationJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<RelatedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterexample: Option<CounterexampleJson<'a>>,
}

impl<'a> DiagnosticJson<'a> {
    pub(crate) fn new(names: &'a FileNames, diagnostic: &'a Diagnostic) -> Self {
        let location = diagnostic.location.as_ref();
        let related = |related: &'a Related| RelatedJson {
            message: &related.message,
            location: LocationJson::new(names, &related.location),
        };
        Self {
            severity: diagnostic.severity.as_str(),
            description: &diagnostic.description,
            location: Some(location.map(|at| LocationJson::new(names, at)).unwrap_or_default()),
            source_line: location.map(|at| shortened(at.source_line())).unwrap_or_default(),
            rationale: diagnostic.rationale.as_deref(),
            fix: diagnostic.fix.as_deref(),
            spec_ref: diagnostic.spec_ref.as_deref(),
            error_code: diagnostic.code,
            tier: diagnostic.tier,
            end: location.map(|at| LocationJson {
                line: at.end.line,
                column: at.end.column,
                file: None,
            }),
            related: diagnostic.related.iter().map(related).collect(),
            counterexample: diagnostic.counterexample.as_ref().map(|found| CounterexampleJson {
                inputs: &found.inputs,
                origins: found
                    .inputs
                    .iter()
                    .map(|(slot, _)| slot.clone())
                    .zip(found.origins.clone())
                    .collect(),
                confirmed: found.confirmed,
                path: found.path.iter().map(related).collect(),
                command: location.and_then(|at| rerun_command(found, &names.file(at))),
            }),
        }
    }

    /// Without the texts that are the same for every diagnostic of its code.
    pub(crate) fn brief(self) -> Self {
        let mut codes = vera_ide::error_codes().into_iter();
        let general = codes.find(|info| Some(info.code) == self.error_code);
        let fix = self.fix.filter(|fix| general.is_none_or(|info| info.fix != *fix));
        Self { rationale: None, spec_ref: None, fix, ..self }
    }

    /// An error that does not come from the analysis of a program.
    pub(crate) fn error(description: &'a str, location: Option<LocationJson<'a>>) -> Self {
        Self { severity: "error", description, location, ..Self::default() }
    }
}

fn shortened(line: &str) -> Cow<'_, str> {
    match line.char_indices().nth(MAX_SOURCE_LINE_CHARS) {
        Some((end, _)) => format!("{}...", line.split_at(end).0).into(),
        None => line.into(),
    }
}

#[derive(Default, Serialize)]
pub(crate) struct LocationJson<'a> {
    line: u32,
    column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
}

impl<'a> LocationJson<'a> {
    pub(crate) fn new(names: &'a FileNames, at: &'a Location) -> Self {
        Self { line: at.start.line, column: at.start.column, file: Some(names.file(at)) }
    }
}

#[derive(Serialize)]
struct RelatedJson<'a> {
    message: &'a str,
    location: LocationJson<'a>,
}

#[derive(Serialize)]
struct CounterexampleJson<'a> {
    #[serde(serialize_with = "ordered_object")]
    inputs: &'a [(String, String)],
    #[serde(serialize_with = "ordered_object", skip_serializing_if = "Vec::is_empty")]
    origins: Vec<(String, String)>,
    confirmed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    path: Vec<RelatedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
}

/// A map would sort the keys, and they are to stay in the order of the parameters.
fn ordered_object<S: Serializer>(pairs: &[(String, String)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
