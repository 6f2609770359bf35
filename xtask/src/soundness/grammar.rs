//! The rules that programs are built from: those of `grammar.txt`, and one for each built-in.
//!
//! A rule is `weight Type [with Effects] = template`. Indented lines after it are the template of
//! the functions that it calls. In a template:
//!
//! | Mark | Meaning |
//! |---|---|
//! | `#{T}` | An expression of type `T` |
//! | `={T}`, `&` | The same, and that expression again |
//! | `^{T}` | The type, written out |
//! | `+{T}`, `%{T}` | A slot comes into scope; the second also writes `@T` |
//! | `!{E}`, `!{pure}` | An effect may be performed from here on; none may |
//! | `[[`, `]]` | Where such slots and effects begin and end |
//! | `?(a ~ b)?` | One of these |
//! | `NAME` | The rule's function |
//! | `REVEAL`, `FUEL` | A hint that names it |

use vera_hir::Db;
use vera_types::{Builtin, Ty};

use super::types::Type;

pub(super) struct Grammar {
    pub(super) leaves: Vec<Rule>,
    /// The operators and built-ins, and then the rest.
    pub(super) rules: Vec<Rule>,
    pub(super) operations: usize,
}

pub(super) struct Rule {
    pub(super) weight: u32,
    pub(super) result: Type,
    pub(super) effects: Vec<Type>,
    pub(super) template: String,
    pub(super) declaration: String,
}

impl Grammar {
    pub(super) fn new(db: &dyn Db) -> Grammar {
        let mut sections = include_str!("grammar.txt").split("\n[").skip(1).map(parse_section);
        let mut section = || sections.next().expect("the grammar has three sections");
        let (leaves, mut rules) = (section(), section());
        rules.extend(Builtin::ALL.iter().filter_map(|&builtin| builtin_rule(db, builtin)));
        let operations = rules.len();
        rules.extend(section());
        Grammar { leaves, rules, operations }
    }
}

fn parse_section(text: &str) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    for line in text.lines().skip(1).filter(|line| !line.is_empty() && !line.starts_with("--")) {
        match (line.strip_prefix("  "), rules.last_mut()) {
            (Some(declaration), Some(rule)) => rule.declaration += &format!("{declaration}\n"),
            _ => rules.push(parse_rule(line).unwrap_or_else(|| panic!("not a rule: {line}"))),
        }
    }
    rules
}

fn parse_rule(line: &str) -> Option<Rule> {
    let (header, template) = line.split_once(" =")?;
    let (weight, header) = header.split_once(' ')?;
    let (result, effects) = match header.split_once(" with ") {
        Some((result, effects)) => (result, Type::parse_list(effects)),
        None => (header, Vec::new()),
    };
    Some(Rule {
        weight: weight.parse().ok()?,
        result: Type::parse(result),
        effects,
        template: template.trim_start().to_owned(),
        declaration: String::new(),
    })
}

/// `None` if it has an effect, or a type that programs do not use.
fn builtin_rule(db: &dyn Db, builtin: Builtin) -> Option<Rule> {
    let signature = builtin.signature(db);
    let mut types = signature.params.iter().chain([&signature.result]);
    let keyed = types.any(|ty| matches!(ty, Ty::Map(..) | Ty::Set(_)));
    let variables = if keyed { ["K", "B", "C"] } else { ["A", "B", "C"] };
    let hole = |ty| Some(format!("#{{{}}}", pattern(db, ty, variables)?));
    let args: Vec<String> = signature.params.iter().map(hole).collect::<Option<_>>()?;
    let result = Type::parse(&pattern(db, &signature.result, variables)?);
    signature.effects.is_pure().then(|| Rule {
        // Many give a string of which nothing is known, and they would crowd out the rest.
        weight: if result.head == "String" { 1 } else { 2 },
        result,
        effects: Vec::new(),
        template: format!("{}({})", builtin.name(), args.join(", ")),
        declaration: String::new(),
    })
}

fn pattern(db: &dyn Db, ty: &Ty, variables: [&str; 3]) -> Option<String> {
    let (head, args): (&str, Vec<&Ty>) = match ty {
        Ty::Int | Ty::Nat | Ty::Byte | Ty::Bool | Ty::Float | Ty::String => {
            return Some(ty.display(db));
        }
        Ty::Param(index, _) => return variables.get(*index as usize).map(|&name| name.to_owned()),
        Ty::Array(element) => ("Array", vec![element]),
        Ty::Set(element) => ("Set", vec![element]),
        Ty::Map(key, value) => ("Map", vec![key, value]),
        Ty::Fn(function) => ("Fn", function.params.iter().chain([&function.result]).collect()),
        Ty::Data(data, args) => match data.name(db).as_str() {
            "Ordering" => return Some("Ordering".to_owned()),
            head @ ("Option" | "Result") => (head, args.iter().collect()),
            _ => return None,
        },
        Ty::Unit | Ty::Never | Ty::Decimal | Ty::Tuple(_) | Ty::Refined(_) | Ty::Unknown => {
            return None;
        }
    };
    let args: Option<Vec<String>> = args.iter().map(|arg| pattern(db, arg, variables)).collect();
    Some(format!("{head}<{}>", args?.join(", ")))
}
