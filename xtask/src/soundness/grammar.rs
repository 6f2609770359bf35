//! The rules that programs are built from: those of `grammar.txt`, and one for each built-in.
//!
//! Every program uses the first three sections. Each later one is a topic, of which a program
//! takes a few, so that rare constructs meet each other often. A topic's header may list more
//! types to choose from.
//!
//! A rule is `weight Type [with Effects] = template`. Indented lines after it are the templates of
//! the functions that it calls. A function that mentions `Tp` is generic in it. In a template:
//!
//! | Mark | Meaning |
//! |---|---|
//! | `#{T}` | An expression of type `T` |
//! | `={T}`, `&` | The same, and that expression again |
//! | `_{T}` | A leaf of type `T` |
//! | `^{T}` | The type, written out |
//! | `/{T}` | The same as the argument of an effect, where it may be spelled another way |
//! | `+{T}`, `%{T}` | A slot comes into scope; the second also writes `@T` |
//! | `!{E}`, `!{pure}` | An effect may be performed from here on; none may |
//! | `!{predicate}` | None may, even in a closure |
//! | `[[`, `]]` | Where such slots and effects begin and end |
//! | `?(a ~ b)?` | One of these, which may hold choices of its own |
//! | `$(a ~ b ~ c)$` | The first, or in a mutant one of the others |
//! | `*(3 text)*` | The text, expanded once and written three times |
//! | `NAME` | The rule's function |
//! | `REVEAL`, `FUEL` | A hint that names it |
//! | `GHOST` | The hint that marks the function which it is in |

use vera_hir::Db;
use vera_types::{Builtin, Ty};

use super::types::{PARAMETER, Type};

/// The marks that take a type in braces.
pub(super) const MARKS: &str = "#=_^/+%!";

pub(super) struct Grammar {
    pub(super) leaves: Vec<Rule>,
    /// The operators and built-ins, and then the rest.
    pub(super) rules: Vec<Rule>,
    pub(super) operations: usize,
    pub(super) topics: Vec<Topic>,
}

pub(super) struct Topic {
    pub(super) name: &'static str,
    pub(super) types: Vec<Type>,
}

pub(super) struct Rule {
    pub(super) weight: u32,
    pub(super) result: Type,
    pub(super) effects: Vec<Type>,
    pub(super) template: String,
    pub(super) declarations: Vec<&'static str>,
    pub(super) topic: Option<&'static str>,
    /// Whether it is only for the code of a generic function.
    pub(super) needs_parameter: bool,
}

impl Grammar {
    pub(super) fn new(db: &dyn Db) -> Grammar {
        let mut sections = include_str!("grammar.txt").split("\n[").skip(1);
        let mut common = || parse_rules(sections.next().expect("there are three common sections"));
        let (leaves, mut rules) = (common(), common());
        rules.extend(Builtin::ALL.iter().filter_map(|&builtin| builtin_rule(db, builtin)));
        let operations = rules.len();
        rules.extend(common());
        let mut topics = Vec::new();
        for section in sections {
            let topic = parse_topic(section).expect("a topic has a header");
            let in_topic = |rule| Rule { topic: Some(topic.name), ..rule };
            rules.extend(parse_rules(section).into_iter().map(in_topic));
            topics.push(topic);
        }
        Grammar { leaves, rules, operations, topics }
    }
}

/// The variables in the marks of a template.
pub(super) fn variables(template: &str) -> Vec<char> {
    let marked = template.match_indices('{').filter_map(|(at, _)| {
        let is_marked = template[..at].ends_with(|mark| MARKS.contains(mark));
        let (written, _) = template[at + 1..].split_once('}')?;
        if is_marked { Some(written) } else { None }
    });
    let words = marked.flat_map(|written| written.split(['<', '>', ',', ' ']));
    words.filter_map(|word| word.parse().ok()).collect()
}

fn parse_topic(section: &'static str) -> Option<Topic> {
    let (name, types) = section.lines().next()?.split_once(']')?;
    let types = if types.is_empty() { Vec::new() } else { Type::parse_list(types) };
    Some(Topic { name, types })
}

fn parse_rules(section: &'static str) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let lines = section.lines().skip(1);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with("--")) {
        match (line.strip_prefix("  "), rules.last_mut()) {
            (Some(declaration), Some(rule)) => rule.declarations.push(declaration),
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
        declarations: Vec::new(),
        topic: None,
        needs_parameter: template.contains(PARAMETER),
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
    if !signature.effects.is_pure() {
        return None;
    }
    Some(Rule {
        // Many give a string of which nothing is known, and they would crowd out the rest.
        weight: if result.head == "String" { 1 } else { 2 },
        result,
        effects: Vec::new(),
        template: format!("{}({})", builtin.name(), args.join(", ")),
        declarations: Vec::new(),
        topic: None,
        needs_parameter: false,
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
