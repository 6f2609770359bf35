//! The built-in functions, with their signatures and what the verifier knows of each.

use vera_db::{Database, DbHost, Options};
use vera_diagnostics::locate;
use vera_diagnostics::text::one_line;
use vera_hir::{FunctionId, Part};
use vera_types::{Builtin, LemmaTrigger, Ty};

/// A built-in function, as `vera builtins` lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuiltinInfo {
    /// As it is called.
    pub name: &'static str,
    /// Always `core`.
    pub module: &'static str,
    /// Always `function`.
    pub kind: &'static str,
    /// The version of the language that added it.
    pub since: &'static str,
    /// Such as `(@Array<T> -> @Int)`, and then its effects if it has any.
    pub signature: String,
    /// How much the verifier knows of it: `modelled`, `defined`, `lemmas` or `type`.
    pub knowledge: &'static str,
    /// Its definition and the lemmas that mention it, each as a signature and Vera text.
    pub facts: Vec<String>,
}

/// Every built-in function, by name.
pub fn builtins() -> Vec<BuiltinInfo> {
    let host = DbHost::new(Options::default());
    let listed = host.snapshot().run(|db| Builtin::ALL.iter().map(|&it| info(db, it)).collect());
    listed.ok().and_then(Result::ok).unwrap_or_default()
}

fn info(db: &Database, builtin: Builtin) -> BuiltinInfo {
    let definition = builtin.facts(db).and_then(|facts| facts.definition);
    let lemmas = Builtin::ALL.iter().filter_map(|it| it.facts(db)).flat_map(|it| &it.lemmas);
    let lemmas = lemmas.filter(|lemma| lemma.triggers.contains(&LemmaTrigger::Call(builtin)));
    let mut facts = Vec::from_iter(definition.and_then(|it| definition_text(db, it)));
    facts.extend(lemmas.filter_map(|lemma| lemma_text(db, lemma.function)));
    let knowledge = if vera_verify::is_modelled(builtin) {
        "modelled"
    } else if definition.is_some() {
        "defined"
    } else if facts.is_empty() {
        "type"
    } else {
        "lemmas"
    };

    let declared = builtin.signature(db);
    let gap = if declared.params.is_empty() { "" } else { " " };
    let (params, result) = (slots(db, &declared.params), declared.result.display(db));
    let mut signature = format!("({params}{gap}-> @{result})");
    if !declared.effects.is_pure() {
        signature += &format!(" effects({})", declared.effects.display(db));
    }
    let (name, since) = (builtin.name(), builtin.since());
    BuiltinInfo { name, module: "core", kind: "function", since, signature, knowledge, facts }
}

fn definition_text(db: &Database, function: FunctionId) -> Option<String> {
    let body = vera_hir::body(db, function)?;
    let at = locate(db, Part::Body(function).at(body.store.exprs[body.root].node))?;
    let params = slots(db, &vera_types::signature(db, function).as_ref()?.params);
    Some(format!("for ({params}) it is {}", one_line(at.text())))
}

fn lemma_text(db: &Database, function: FunctionId) -> Option<String> {
    let contract = vera_types::contract(db, function).as_ref()?;
    let conditions = contract.ensures.iter().map(|it| contract.code.exprs[it.condition].site);
    let conditions = conditions.filter_map(|site| Some(one_line(locate(db, site)?.text())));
    let params = slots(db, &vera_types::signature(db, function).as_ref()?.params);
    Some(format!("for all ({params}): {}", Vec::from_iter(conditions).join("; ")))
}

fn slots(db: &Database, types: &[Ty]) -> String {
    Vec::from_iter(types.iter().map(|ty| format!("@{}", ty.display(db)))).join(", ")
}
