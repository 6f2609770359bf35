//! The reports of `vera builtins`, `vera effects`, `vera errors` and `vera explain`.

use std::collections::BTreeMap;

use serde::Serialize;
use vera_ide::{BuiltinInfo, CodeInfo, Example};

/// A list of things that the language has.
#[derive(Serialize)]
pub struct ListingJson<T> {
    schema: &'static str,
    pub items: Vec<T>,
}

/// A built-in function.
#[derive(Serialize)]
pub struct BuiltinJson {
    pub name: &'static str,
    pub module: &'static str,
    pub kind: &'static str,
    pub since: &'static str,
    pub signature: String,
    pub knowledge: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<String>,
}

impl ListingJson<BuiltinJson> {
    /// Those whose name or signature holds each word of `query`, in any case.
    pub fn builtins(query: &str) -> Self {
        let query = query.to_lowercase();
        let matches = |builtin: &BuiltinInfo| {
            let text = format!("{}{}", builtin.name, builtin.signature).to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        let items = vera_ide::builtins().into_iter().filter(matches).map(|builtin| BuiltinJson {
            name: builtin.name,
            module: builtin.module,
            kind: builtin.kind,
            since: builtin.since,
            signature: builtin.signature,
            knowledge: builtin.knowledge,
            facts: builtin.facts,
        });
        Self { schema: "vera-builtins/1", items: items.collect() }
    }
}

/// A built-in effect or ability.
#[derive(Serialize)]
pub struct EffectJson {
    pub name: &'static str,
    pub kind: &'static str,
    pub type_params: Vec<&'static str>,
    pub ops: Vec<&'static str>,
    pub since: &'static str,
}

impl ListingJson<EffectJson> {
    pub fn effects() -> Self {
        let items = vera_ide::effects().into_iter().map(|effect| EffectJson {
            name: effect.name,
            kind: effect.kind,
            type_params: effect.type_params,
            ops: effect.ops,
            since: effect.since,
        });
        Self { schema: "vera-effects/1", items: items.collect() }
    }
}

/// A diagnostic code.
#[derive(Serialize)]
pub struct CodeJson {
    pub code: &'static str,
    pub phase: &'static str,
    pub title: &'static str,
    pub since: &'static str,
}

impl CodeJson {
    fn new(info: &CodeInfo) -> Self {
        Self { code: info.code, phase: info.phase, title: info.title, since: info.since }
    }
}

impl ListingJson<CodeJson> {
    pub fn errors() -> Self {
        let items = vera_ide::error_codes().into_iter().map(CodeJson::new);
        Self { schema: "vera-errors/1", items: items.collect() }
    }
}

/// What a diagnostic code means, with a failing and a mended program.
#[derive(Serialize)]
pub struct ExplanationJson {
    #[serde(flatten)]
    code: CodeJson,
    #[serde(skip_serializing_if = "str::is_empty")]
    rationale: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    fix: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    spec_ref: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<ExampleJson>,
}

impl ExplanationJson {
    pub fn new(info: &CodeInfo) -> Self {
        Self {
            code: CodeJson::new(info),
            rationale: info.rationale,
            fix: info.fix,
            spec_ref: info.spec_ref,
            note: info.note(),
            example: info.example().map(ExampleJson::new),
        }
    }
}

/// The texts are listed by file name.
#[derive(Serialize)]
struct ExampleJson {
    command: String,
    failing: BTreeMap<&'static str, String>,
    mended: BTreeMap<&'static str, String>,
}

impl ExampleJson {
    fn new(Example { command, files, .. }: Example) -> Self {
        Self {
            command: format!("vera {command} main.vera"),
            failing: files.iter().map(|file| (file.name, file.failing())).collect(),
            mended: files.iter().map(|file| (file.name, file.mended())).collect(),
        }
    }
}
