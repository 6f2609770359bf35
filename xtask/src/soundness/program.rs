//! Plans one program from a seed: its topics, the signature of `main`, and its code.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::grammar::{Grammar, Rule, Topic};
use super::sources::Sources;
use super::types::{Bindings, Type};
use super::writer::{MutationSite, Scope, Writer, reference};

/// How a program departs from the one that its seed gives.
#[derive(Clone, Default)]
pub(super) struct Edits {
    /// The seeds of the expressions that become leaves.
    pub(super) pruned: BTreeSet<u64>,
    /// Where the program is made wrong on purpose.
    pub(super) mutated: Option<MutationSite>,
}

/// The function `main`, whose contract is still to be written, and what it calls.
pub(super) struct Program {
    pub(super) params: Vec<Type>,
    pub(super) result: Type,
    /// Whether its body is one operator or built-in.
    pub(super) is_single_operation: bool,
    /// Random conditions on the parameters, and on the result too.
    pub(super) precondition: String,
    pub(super) postcondition: String,
    /// The seed of each expression that is not a leaf, outer ones first.
    pub(super) branches: Vec<u64>,
    /// Where it can be mutated.
    pub(super) places: Vec<MutationSite>,
    effects: Vec<Type>,
    /// Those of each module.
    functions: Vec<String>,
    body: String,
}

impl Program {
    pub(super) fn generate(grammar: &Grammar, seed: u64, edits: &Edits) -> Program {
        let mut random = Rng::with_seed(seed);
        let is_single_operation = random.u32(..6) == 0;
        let topics =
            if is_single_operation { Vec::new() } else { choose_topics(grammar, &mut random) };
        let mut writer = Writer::new(grammar, &topics, edits, random.usize(..));
        let mut effects = Vec::new();
        if !is_single_operation && random.u32(..5) == 0 {
            effects.extend(Type::parse_list("State<Int>, Async"));
        }
        if writer.has_topic("world") {
            effects.extend(Type::parse_list("IO, Random"));
        }
        if writer.has_topic("generics") {
            writer.write_invariant(random.u64(..));
        }
        let (params, result, body) = if is_single_operation {
            lone_operation(grammar, &mut writer, &mut random)
        } else {
            let count = random.u32(1..=3);
            let params: Vec<Type> = (0..count).map(|_| writer.any_type(&mut random)).collect();
            let result = writer.any_type(&mut random);
            let scope =
                Scope { slots: params.clone(), effects: effects.clone(), in_predicate: false };
            let depth = if topics.is_empty() { 3 } else { 4 };
            let body = writer.root(scope, &result, depth, random.u64(..));
            (params, result, body)
        };

        let mut condition = |slots: Vec<Type>| match (random.u32(..4), random.u64(..)) {
            (0, seed) if !is_single_operation => {
                writer.root(Scope::of_predicate(slots), &Type::parse("Bool"), 2, seed)
            }
            _ => "true".to_owned(),
        };
        let precondition = condition(params.clone());
        let postcondition = match condition(params.iter().chain([&result]).cloned().collect()) {
            trivial if trivial == "true" => trivial,
            claim => format!("{{ let @{result} = @{result}.result; {claim} }}"),
        };
        let (functions, branches, places) = writer.finish();
        Program {
            params,
            result,
            is_single_operation,
            precondition,
            postcondition,
            branches,
            places,
            effects,
            functions,
            body,
        }
    }

    /// Whether `main` has a `State<Int>` cell.
    pub(super) fn is_stateful(&self) -> bool {
        self.effects.iter().any(|effect| effect.head == "State")
    }

    /// How `main` refers to each parameter.
    pub(super) fn references(&self) -> Vec<String> {
        (0..self.params.len()).map(|position| reference(&self.params, position)).collect()
    }

    /// With no claim in the contract of `main`.
    pub(super) fn draft(&self) -> Sources {
        let Program { precondition, postcondition, .. } = self;
        self.sources(&[format!("requires({precondition})"), format!("ensures({postcondition})")])
    }

    pub(super) fn sources(&self, clauses: &[String]) -> Sources {
        let params: Vec<String> = self.params.iter().map(|ty| format!("@{ty}")).collect();
        let effects: Vec<String> = self.effects.iter().map(Type::to_string).collect();
        let row =
            if effects.is_empty() { "pure".into() } else { format!("<{}>", effects.join(", ")) };
        let Program { result, body, .. } = self;
        let (params, clauses) = (params.join(", "), clauses.join("\n  "));
        let mut code = self.functions.clone();
        code[0] += &format!(
            "public fn main({params} -> @{result})\n  {clauses}\n  effects({row})\n\
             {{\n  {body}\n}}\n"
        );
        Sources::new(&code)
    }
}

/// None for a fifth of the programs, and otherwise up to three.
fn choose_topics<'a>(grammar: &'a Grammar, random: &mut Rng) -> Vec<&'a Topic> {
    let count = [0, 1, 1, 2, 3][random.usize(..5)];
    random.choose_multiple(&grammar.topics, count)
}

/// One operator or built-in, applied to parameters so that nothing is folded.
fn lone_operation(
    grammar: &Grammar,
    writer: &mut Writer<'_>,
    random: &mut Rng,
) -> (Vec<Type>, Type, String) {
    let operations = grammar.rules[..grammar.operations].iter();
    let weighted: Vec<&Rule> = operations
        .flat_map(|rule| std::iter::repeat_n(rule, rule.weight.min(6) as usize))
        .collect();
    let rule = weighted[random.usize(..weighted.len())];
    let mut bindings = Bindings::new();
    let holes = rule.template.split("#{").skip(1).filter_map(|rest| rest.split_once('}'));
    let params: Vec<Type> = holes
        .map(|(ty, _)| Type::parse(ty).instantiate(&mut bindings, writer.choices(), random))
        .take_while(|ty| ty.head != "Fn")
        .collect();
    let result = rule.result.instantiate(&mut bindings, writer.choices(), random);
    let body = writer.applied_to_slots(rule, bindings, params.clone(), random.fork());
    (params, result, body)
}
