//! Expands the grammar into a well-typed program.
//!
//! Each expression is drawn from a seed of its own, so pruning one leaves the others as they were.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;

use super::grammar::{Grammar, Rule};
use super::types::{Bindings, DECLARATIONS, Type};

const DEPTH: u32 = 3;

/// The function `main`, whose contract is still to be written, and what it calls.
pub(super) struct Program {
    pub(super) params: Vec<Type>,
    pub(super) result: Type,
    /// Whether `main` has a `State<Int>` cell.
    pub(super) stateful: bool,
    /// Whether its body is one operator or built-in.
    pub(super) lone: bool,
    /// Random conditions on the parameters, and on the result too.
    pub(super) precondition: String,
    pub(super) postcondition: String,
    /// The seed of each expression that is not a leaf, outer ones first.
    pub(super) branches: Vec<u64>,
    functions: String,
    body: String,
}

impl Program {
    /// The expressions whose seeds are in `pruned` become leaves.
    pub(super) fn generate(grammar: &Grammar, seed: u64, pruned: &BTreeSet<u64>) -> Program {
        let mut random = Rng::with_seed(seed);
        let mut writer = Writer { grammar, pruned, state: State::default() };
        let lone = random.u32(..3) == 0;
        let stateful = !lone && random.u32(..5) == 0;
        let (params, result, body) = if lone {
            writer.lone_operation(&mut random)
        } else {
            let params: Vec<Type> =
                (0..random.u32(1..=3)).map(|_| Type::random('A', &mut random)).collect();
            let result = Type::random('A', &mut random);
            writer.state.scope.slots = params.clone();
            if stateful {
                writer.state.scope.effects = Type::parse_list("State<Int>, Async");
            }
            let body = writer.expression(&result, DEPTH, random.u64(..));
            (params, result, body)
        };

        writer.state.scope = Scope { slots: params.clone(), effects: Vec::new() };
        let bool = Type::parse("Bool");
        let mut condition = |writer: &mut Writer<'_>| match (random.u32(..4), random.u64(..)) {
            (0, seed) if !lone => writer.expression(&bool, DEPTH - 1, seed),
            _ => "true".to_owned(),
        };
        let precondition = condition(&mut writer);
        writer.state.scope.slots.push(result.clone());
        let postcondition = match condition(&mut writer) {
            trivial if trivial == "true" => trivial,
            claim => format!("{{ let @{result} = @{result}.result; {claim} }}"),
        };
        let State { functions, branches, .. } = writer.state;
        Program {
            params,
            result,
            stateful,
            lone,
            precondition,
            postcondition,
            branches,
            functions,
            body,
        }
    }

    /// How `main` refers to each parameter.
    pub(super) fn references(&self) -> Vec<String> {
        (0..self.params.len()).map(|position| reference(&self.params, position)).collect()
    }

    pub(super) fn text(&self, clauses: &[String]) -> String {
        let params: Vec<String> = self.params.iter().map(|ty| format!("@{ty}")).collect();
        let row = if self.stateful { "<State<Int>, Async>" } else { "pure" };
        let Program { functions, result, body, .. } = self;
        let (params, clauses) = (params.join(", "), clauses.join("\n  "));
        let code = format!(
            "{functions}public fn main({params} -> @{result})\n  {clauses}\n  effects({row})\n\
             {{\n  {body}\n}}\n"
        );
        let used = DECLARATIONS.iter().filter(|(name, _)| code.contains(name));
        used.map(|(_, declaration)| format!("{declaration}\n")).collect::<String>() + &code
    }
}

fn reference(slots: &[Type], position: usize) -> String {
    let name = slots[position].slot();
    let later = slots[position + 1..].iter().filter(|ty| ty.slot() == name).count();
    format!("@{name}.{later}")
}

struct Writer<'a> {
    grammar: &'a Grammar,
    pruned: &'a BTreeSet<u64>,
    state: State,
}

#[derive(Default)]
struct State {
    scope: Scope,
    functions: String,
    /// The functions written so far, which may be called again.
    calls: Vec<Call>,
    names: u32,
    branches: Vec<u64>,
}

#[derive(Clone, Default)]
struct Scope {
    slots: Vec<Type>,
    /// Innermost last.
    effects: Vec<Type>,
}

#[derive(Clone)]
struct Call {
    rule: usize,
    bindings: Bindings,
    name: String,
}

/// One use of a rule.
struct Expansion {
    bindings: Bindings,
    name: String,
    depth: u32,
    random: Rng,
    /// What the first holes are filled with.
    operands: VecDeque<String>,
}

impl Writer<'_> {
    /// One operator or built-in, applied to parameters so that nothing is folded.
    fn lone_operation(&mut self, random: &mut Rng) -> (Vec<Type>, Type, String) {
        let operations = self.grammar.rules[..self.grammar.operations].iter();
        let weighted: Vec<&Rule> = operations
            .flat_map(|rule| std::iter::repeat_n(rule, rule.weight.min(6) as usize))
            .collect();
        let rule = weighted[random.usize(..weighted.len())];
        let mut bindings = Bindings::new();
        let holes = rule.template.split("#{").skip(1).filter_map(|rest| rest.split_once('}'));
        let params: Vec<Type> = holes
            .map(|(ty, _)| Type::parse(ty).instantiate(&mut bindings, random))
            .take_while(|ty| ty.head != "Fn")
            .collect();
        let result = rule.result.instantiate(&mut bindings, random);
        let operands = (0..params.len()).map(|position| reference(&params, position)).collect();
        self.state.scope.slots = params.clone();
        let (name, random) = (String::new(), random.fork());
        let mut expansion = Expansion { bindings, name, depth: 2, random, operands };
        let body = self.expand(&rule.template, &mut expansion);
        (params, result, body)
    }

    fn expression(&mut self, ty: &Type, depth: u32, seed: u64) -> String {
        let mut random = Rng::with_seed(seed);
        let stops = random.u32(..5) == 0 && depth < DEPTH;
        if depth == 0 || stops || self.pruned.contains(&seed) {
            return self.leaf(ty, random);
        }
        self.state.branches.push(seed);
        let rules = &self.grammar.rules;
        let repeats = random.u32(..3) == 0;
        let known = self.state.calls.iter().find(|call| {
            repeats && self.applies(&rules[call.rule], ty, &mut call.bindings.clone())
        });
        let (Call { rule, bindings, name }, is_new) = match known {
            Some(call) => (call.clone(), false),
            None => {
                let Some((rule, bindings)) = self.choose(rules, ty, &mut random) else {
                    return self.leaf(ty, random);
                };
                self.state.names += u32::from(!rules[rule].declaration.is_empty());
                (Call { rule, bindings, name: format!("f{}", self.state.names) }, true)
            }
        };
        // A function value adds no depth, so that its body has some left.
        let depth = if ty.head == "Fn" { depth.min(2) } else { depth - 1 };
        let mut expansion = Expansion { bindings, name, depth, random, operands: VecDeque::new() };
        if is_new && !rules[rule].declaration.is_empty() {
            let outer = std::mem::take(&mut self.state.scope);
            let declaration = self.expand(&rules[rule].declaration, &mut expansion);
            self.state.functions += &declaration;
            self.state.scope = outer;
            let (bindings, name) = (expansion.bindings.clone(), expansion.name.clone());
            self.state.calls.push(Call { rule, bindings, name });
        }
        self.expand(&rules[rule].template, &mut expansion)
    }

    fn leaf(&mut self, ty: &Type, mut random: Rng) -> String {
        let slots = &self.state.scope.slots;
        let fitting = (0..slots.len()).filter(|&at| slots[at].fits(ty, &mut Bindings::new()));
        let fitting: Vec<usize> = fitting.collect();
        if let Some(position) = random.choice(fitting).filter(|_| random.u32(..4) > 0) {
            return reference(slots, position);
        }
        let leaves = &self.grammar.leaves;
        let (rule, bindings) = self.choose(leaves, ty, &mut random).expect("each type has a leaf");
        let (name, operands) = (String::new(), VecDeque::new());
        let mut expansion = Expansion { bindings, name, depth: 0, random, operands };
        self.expand(&leaves[rule].template, &mut expansion)
    }

    fn choose(&self, rules: &[Rule], ty: &Type, random: &mut Rng) -> Option<(usize, Bindings)> {
        let (mut total, mut chosen) = (0, None);
        for (position, rule) in rules.iter().enumerate() {
            let mut bindings = Bindings::new();
            if self.applies(rule, ty, &mut bindings) {
                total += rule.weight;
                if random.u32(..total) < rule.weight {
                    chosen = Some((position, bindings));
                }
            }
        }
        chosen
    }

    fn applies(&self, rule: &Rule, ty: &Type, bindings: &mut Bindings) -> bool {
        let mut is_available = |needed: &Type| {
            let effects = &self.state.scope.effects;
            let innermost = effects.iter().rfind(|effect| effect.head == needed.head);
            // Unlike values, instances of an effect must agree exactly.
            innermost.is_some_and(|effect| {
                needed.fits(effect, bindings)
                    && needed.instantiate(bindings, &mut Rng::with_seed(0)) == *effect
            })
        };
        rule.effects.iter().all(&mut is_available) && rule.result.fits(ty, bindings)
    }

    fn expand(&mut self, template: &str, expansion: &mut Expansion) -> String {
        let mut rest = &with_choices_made(template, expansion)[..];
        let (mut text, mut repeated, mut outer) = (String::new(), String::new(), Vec::new());
        while let Some(mark) = rest.chars().next() {
            let after = &rest[mark.len_utf8()..];
            let argument = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            if let Some((written, after)) = argument.filter(|_| "#=^+%!".contains(mark)) {
                let filled = self.mark(mark, written, expansion);
                text += &filled;
                if mark == '=' {
                    repeated = filled;
                }
                rest = after;
            } else if let Some(after) = rest.strip_prefix("[[") {
                outer.push(self.state.scope.clone());
                rest = after;
            } else if let Some(after) = rest.strip_prefix("]]") {
                self.state.scope = outer.pop().expect("a scope is opened before it is closed");
                rest = after;
            } else if let Some(after) = rest.strip_prefix("&&") {
                text += "&&";
                rest = after;
            } else {
                text += if mark == '&' { &repeated } else { &rest[..mark.len_utf8()] };
                rest = after;
            }
        }
        text
    }

    fn mark(&mut self, mark: char, written: &str, expansion: &mut Expansion) -> String {
        let ty = Type::parse(written).instantiate(&mut expansion.bindings, &mut expansion.random);
        let scope = &mut self.state.scope;
        match mark {
            '#' | '=' => {
                let seed = expansion.random.u64(..);
                let given = expansion.operands.pop_front();
                return given.unwrap_or_else(|| self.expression(&ty, expansion.depth, seed));
            }
            '^' => return ty.to_string(),
            '!' if written == "pure" => scope.effects.clear(),
            '!' => scope.effects.push(ty),
            '%' => {
                scope.slots.push(ty.clone());
                return format!("@{ty}");
            }
            _ => scope.slots.push(ty),
        }
        String::new()
    }
}

fn with_choices_made(template: &str, expansion: &mut Expansion) -> String {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, inside)) = rest.split_once("?(") {
        let (choices, after) = inside.split_once(")?").expect("a choice is closed");
        let choices: Vec<&str> = choices.split(" ~ ").collect();
        text += before;
        text += choices[expansion.random.usize(..choices.len())];
        rest = after;
    }
    text += rest;
    text.replace("REVEAL", "\n--@ reveal NAME\n")
        .replace("FUEL", "\n--@ reveal NAME fuel 4\n")
        .replace("NAME", &expansion.name)
}
