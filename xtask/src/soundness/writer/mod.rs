//! Expands the grammar into well-typed code, or into a mutant that is wrong in one place.
//!
//! Each expression is drawn from a seed of its own, so pruning one leaves the others as they were.
//! An expansion gives `None` if it needs a value that cannot be made, such as one of a type
//! parameter that no slot holds. The expression around it then becomes a leaf.

mod functions;
mod templates;

use fastrand::Rng;

use self::functions::GeneratedCall;
use self::templates::Expansion;
use super::grammar::{Grammar, Rule, Topic};
use super::program::Edits;
use super::sources::MODULES;
use super::types::{Bindings, Type, TypeChoices};

/// How many rules are tried for one leaf.
const MAX_LEAF_ATTEMPTS: u32 = 3;

/// Multiplies the weights in a topic, so that its rules are not lost among the common ones.
const TOPIC_FACTOR: u32 = 3;

/// Somewhere that a program can be made wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MutationSite {
    pub(super) mutation: MutationKind,
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MutationKind {
    /// An expression has another type than its place.
    Expression,
    /// Another type is written.
    WrittenType,
    /// Code performs an effect that it may not.
    Row,
    /// A rule's wrong alternative is taken: a clause is missing, say, or a row is `pure`.
    Alternative,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub(super) slots: Vec<Type>,
    /// Innermost last.
    pub(super) effects: Vec<Type>,
    /// In a contract or an assertion, where not even a closure may have an effect.
    pub(super) in_predicate: bool,
}

impl Scope {
    pub(super) fn of_predicate(slots: Vec<Type>) -> Scope {
        Scope { slots, effects: Vec::new(), in_predicate: true }
    }
}

pub(super) struct Writer<'a> {
    grammar: &'a Grammar,
    topics: Vec<&'static str>,
    extra_types: Vec<Type>,
    favourite: usize,
    edits: &'a Edits,
    scope: Scope,
    /// The position in [`MODULES`] of the code being written.
    module: usize,
    /// Whether that code is part of `holds`, and so may not use the types that call it.
    in_invariant: bool,
    /// The depth at which the outermost expression began.
    root_depth: u32,
    /// The text of each function so far, with its module.
    functions: Vec<(usize, String)>,
    /// The functions that may be called again.
    calls: Vec<GeneratedCall>,
    names: u32,
    branches: Vec<u64>,
    places: Vec<MutationSite>,
}

/// How a reference names the slot at `position`.
pub(super) fn reference(slots: &[Type], position: usize) -> String {
    let name = slots[position].slot();
    let later = slots[position + 1..].iter().filter(|ty| ty.slot() == name).count();
    format!("@{name}.{later}")
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        grammar: &'a Grammar,
        topics: &[&Topic],
        edits: &'a Edits,
        favourite: usize,
    ) -> Self {
        Writer {
            grammar,
            topics: topics.iter().map(|topic| topic.name).collect(),
            extra_types: topics.iter().flat_map(|topic| topic.types.clone()).collect(),
            favourite,
            edits,
            scope: Scope::default(),
            module: 0,
            in_invariant: false,
            root_depth: 0,
            functions: Vec::new(),
            calls: Vec::new(),
            names: 0,
            branches: Vec::new(),
            places: Vec::new(),
        }
    }

    /// The functions of each module, the branches and the places.
    pub(super) fn finish(self) -> (Vec<String>, Vec<u64>, Vec<MutationSite>) {
        let mut functions = vec![String::new(); self.module_count()];
        for (module, text) in &self.functions {
            functions[*module] += text;
        }
        (functions, self.branches, self.places)
    }

    pub(super) fn has_topic(&self, name: &str) -> bool {
        self.topics.contains(&name)
    }

    fn module_count(&self) -> usize {
        if self.has_topic("modules") { MODULES.len() } else { 1 }
    }

    pub(super) fn choices(&self) -> TypeChoices<'_> {
        TypeChoices {
            extra: if self.in_invariant { &[] } else { &self.extra_types },
            favourite: if self.topics.is_empty() { None } else { Some(self.favourite) },
            has_parameter: self.has_parameter(),
            nesting: 0,
        }
    }

    fn has_parameter(&self) -> bool {
        self.scope.slots.iter().any(Type::is_parameter)
    }

    pub(super) fn any_type(&self, random: &mut Rng) -> Type {
        Type::random('A', self.choices(), random)
    }

    /// An expression that is part of no other.
    pub(super) fn root(&mut self, scope: Scope, ty: &Type, depth: u32, seed: u64) -> String {
        (self.scope, self.root_depth) = (scope, depth);
        self.expression(ty, depth, seed).expect("each type of `main` has a leaf")
    }

    /// A rule whose first holes are filled with `slots`.
    pub(super) fn applied_to_slots(
        &mut self,
        rule: &Rule,
        bindings: Bindings,
        slots: Vec<Type>,
        random: Rng,
    ) -> String {
        let operands = (0..slots.len()).map(|position| reference(&slots, position)).collect();
        self.scope.slots = slots;
        self.root_depth = 3;
        let mut expansion = Expansion { operands, ..Expansion::new(bindings, 2, random) };
        self.expand(&rule.template, &mut expansion).expect("each operand has a leaf")
    }

    fn expression(&mut self, ty: &Type, depth: u32, seed: u64) -> Option<String> {
        let mut random = Rng::with_seed(seed);
        // A program with topics is deeper, and has more leaves at the bottom to make up for it.
        let odds = if self.topics.is_empty() || depth > 1 { 6 } else { 2 };
        let stops = random.u32(..odds) == 0 && depth < self.root_depth;
        let leaf_random = random.fork();
        if depth == 0 || stops || ty.head == "Unit" || self.edits.pruned.contains(&seed) {
            return self.leaf(ty, leaf_random);
        }
        let branch = self.attempt(|writer| {
            writer.branches.push(seed);
            writer.branch(ty, depth, random)
        });
        branch.or_else(|| self.leaf(ty, leaf_random))
    }

    /// Undoes what `write` did if it gives nothing.
    fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let (scope, module) = (self.scope.clone(), self.module);
        let (functions, calls) = (self.functions.len(), self.calls.len());
        let (branches, places) = (self.branches.len(), self.places.len());
        let text = write(self);
        if text.is_none() {
            (self.scope, self.module) = (scope, module);
            self.functions.truncate(functions);
            self.calls.truncate(calls);
            self.branches.truncate(branches);
            self.places.truncate(places);
        }
        text
    }

    fn branch(&mut self, ty: &Type, depth: u32, mut random: Rng) -> Option<String> {
        let rules = &self.grammar.rules;
        // A function value or a clause adds no depth, so that its body has some left.
        let depth = match ty.head.as_str() {
            "Fn" | "Clause" => depth.min(2),
            _ => depth - 1,
        };
        let repeats = random.u32(..4) == 0;
        if let Some(call) = self.known_call(ty).filter(|_| repeats) {
            let mut expansion = Expansion::new(call.bindings, depth, random);
            expansion.name = call.name;
            return self.expand(&rules[call.rule].template, &mut expansion);
        }
        let (rule, bindings) = self.choose(rules, ty, &mut random)?;
        let mut expansion = Expansion::new(bindings, depth, random);
        if !rules[rule].declarations.is_empty() {
            self.declare(rule, &mut expansion)?;
        }
        self.expand(&rules[rule].template, &mut expansion)
    }

    fn leaf(&mut self, ty: &Type, mut random: Rng) -> Option<String> {
        let slots = &self.scope.slots;
        let fitting = (0..slots.len()).filter(|&at| slots[at].fits(ty, &mut Bindings::new()));
        let fitting: Vec<usize> = fitting.collect();
        let slot = random.choice(fitting).map(|position| reference(slots, position));
        if slot.is_some() && random.u32(..4) > 0 {
            return slot;
        }
        let leaves = &self.grammar.leaves;
        let written = (0..MAX_LEAF_ATTEMPTS).find_map(|_| {
            let (rule, bindings) = self.choose(leaves, ty, &mut random)?;
            let mut expansion = Expansion::new(bindings, 0, random.fork());
            self.attempt(|writer| writer.expand(&leaves[rule].template, &mut expansion))
        });
        written.or(slot)
    }

    fn choose(&self, rules: &[Rule], ty: &Type, random: &mut Rng) -> Option<(usize, Bindings)> {
        let (mut total, mut chosen) = (0, None);
        let reaches_outward = random.u32(..3) == 0;
        for (position, rule) in rules.iter().enumerate() {
            let mut bindings = Bindings::new();
            if self.applies(rule, ty, reaches_outward, &mut bindings) {
                let weight = rule.weight * if rule.topic.is_some() { TOPIC_FACTOR } else { 1 };
                total += weight;
                if random.u32(..total) < weight {
                    chosen = Some((position, bindings));
                }
            }
        }
        chosen
    }

    /// An operation reaches the innermost instance of its effect. A call may need any, and takes
    /// the outermost if it `reaches_outward`.
    fn applies(
        &self,
        rule: &Rule,
        ty: &Type,
        reaches_outward: bool,
        bindings: &mut Bindings,
    ) -> bool {
        let mut is_available = |needed: &Type| {
            let mut instances = self.scope.effects.iter().filter(|it| it.head == needed.head);
            let instance = if reaches_outward && !rule.declarations.is_empty() {
                instances.next()
            } else {
                instances.next_back()
            };
            instance.is_some_and(|effect| needed.is_exactly(effect, bindings))
        };
        rule.topic.is_none_or(|topic| self.has_topic(topic))
            && (!rule.needs_parameter || self.has_parameter())
            && rule.effects.iter().all(&mut is_available)
            && rule.result.fits(ty, bindings)
    }

    /// Notes a place, and says whether it is the one to mutate.
    fn mutates(&mut self, mutation: MutationKind, seed: u64) -> bool {
        let place = MutationSite { mutation, seed };
        self.places.push(place);
        self.edits.mutated == Some(place)
    }
}
