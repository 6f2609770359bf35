//! Fills in the marks of one template. `grammar.rs` explains them.

use std::collections::VecDeque;

use fastrand::Rng;

use super::{MutationKind, Writer};
use crate::soundness::grammar::MARKS;
use crate::soundness::types::{Bindings, Type};

/// The effects that a mutant may perform without leave.
const STRAY_EFFECTS: [&str; 5] = ["State<V>", "Exn<V>", "IO", "Random", "Ask"];

/// One use of a rule.
pub(super) struct Expansion {
    pub(super) bindings: Bindings,
    pub(super) name: String,
    pub(super) depth: u32,
    pub(super) random: Rng,
    /// What the first holes are filled with.
    pub(super) operands: VecDeque<String>,
}

impl Expansion {
    pub(super) fn new(bindings: Bindings, depth: u32, random: Rng) -> Expansion {
        Expansion { bindings, name: String::new(), depth, random, operands: VecDeque::new() }
    }
}

impl Writer<'_> {
    pub(super) fn expand(&mut self, template: &str, expansion: &mut Expansion) -> Option<String> {
        let chosen = self.with_choices_made(template, expansion);
        self.fill(&chosen, expansion)
    }

    fn with_choices_made(&mut self, template: &str, expansion: &mut Expansion) -> String {
        let random = &mut expansion.random;
        let text = replace_choices(template, ("?(", ")?"), |count| random.usize(..count));
        let text = replace_choices(&text, ("$(", ")$"), |count| {
            let (seed, wrong) = (random.u64(..), random.usize(1..count));
            if self.mutates(MutationKind::Alternative, seed) { wrong } else { 0 }
        });
        text.replace("REVEAL", "\n--@ reveal NAME\n")
            .replace("FUEL", "\n--@ reveal NAME fuel 4\n")
            .replace("GHOST", "\n--@ ghost\n")
            .replace("NAME", &expansion.name)
    }

    fn fill(&mut self, template: &str, expansion: &mut Expansion) -> Option<String> {
        let mut rest = template;
        let (mut text, mut repeated, mut outer) = (String::new(), String::new(), Vec::new());
        while let Some(mark) = rest.chars().next() {
            let after = &rest[mark.len_utf8()..];
            let argument = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            if let Some((written, after)) = argument.filter(|_| MARKS.contains(mark)) {
                let filled = self.mark(mark, written, expansion)?;
                text += &filled;
                if mark == '=' {
                    repeated = filled;
                }
                rest = after;
            } else if let Some(inside) = rest.strip_prefix("*(") {
                let (count, part, after) = repetition(inside).expect("a repetition is closed");
                text += &self.fill(part, expansion)?.repeat(count);
                rest = after;
            } else if let Some(after) = rest.strip_prefix("[[") {
                outer.push(self.scope.clone());
                rest = after;
            } else if let Some(after) = rest.strip_prefix("]]") {
                self.scope = outer.pop().expect("a scope is opened before it is closed");
                rest = after;
            } else if let Some(after) = rest.strip_prefix("&&") {
                text += "&&";
                rest = after;
            } else {
                text += if mark == '&' { &repeated } else { &rest[..mark.len_utf8()] };
                rest = after;
            }
        }
        Some(text)
    }

    fn mark(&mut self, mark: char, written: &str, expansion: &mut Expansion) -> Option<String> {
        let Expansion { bindings, random, .. } = expansion;
        let ty = Type::parse(written).instantiate(bindings, self.choices(), random);
        if self.in_invariant && (ty.mentions("Box") || ty.mentions("Held")) {
            return None;
        }
        if self.scope.in_predicate && (ty.mentions("Action") || ty.mentions("Risk")) {
            return None;
        }
        let seed = random.u64(..);
        match mark {
            '#' | '=' => {
                expansion.operands.pop_front().or_else(|| self.hole(ty, expansion.depth, seed))
            }
            '_' => self.hole(ty, 0, seed),
            '^' => Some(self.written_type(ty, seed).to_string()),
            '/' => {
                let respells = self.has_topic("aliases") && seed.is_multiple_of(3);
                let ty = if respells { ty.respelled() } else { ty };
                Some(self.written_type(ty, seed).to_string())
            }
            '%' => {
                let ty = self.written_type(ty, seed);
                let binder = format!("@{ty}");
                self.scope.slots.push(ty);
                Some(binder)
            }
            '!' => {
                self.permit(ty, seed);
                Some(String::new())
            }
            _ => {
                self.scope.slots.push(ty);
                Some(String::new())
            }
        }
    }

    fn hole(&mut self, ty: Type, depth: u32, seed: u64) -> Option<String> {
        let mut random = Rng::with_seed(!seed);
        if ty.head != "Statement" && self.mutates(MutationKind::Expression, seed) {
            let other = ty.near_miss(self.choices(), &mut random);
            let mutant = self.attempt(|writer| writer.expression(&other, depth, seed));
            return mutant.or_else(|| self.expression(&ty, depth, seed));
        }
        if depth > 0 && self.mutates(MutationKind::Row, seed) {
            let effect = Type::parse(STRAY_EFFECTS[random.usize(..STRAY_EFFECTS.len())]);
            let effect = effect.instantiate(&mut Bindings::new(), self.choices(), &mut random);
            self.scope.effects.push(effect);
        }
        self.expression(&ty, depth, seed)
    }

    fn written_type(&mut self, ty: Type, seed: u64) -> Type {
        if self.mutates(MutationKind::WrittenType, seed) {
            return ty.near_miss(self.choices(), &mut Rng::with_seed(seed));
        }
        ty
    }

    fn permit(&mut self, effect: Type, seed: u64) {
        let is_predicate = effect.head == "predicate";
        self.scope.in_predicate |= is_predicate;
        match (is_predicate || effect.head == "pure", self.mutates(MutationKind::Row, seed)) {
            (true, false) => self.scope.effects.clear(),
            (true, true) => {}
            (false, false) => self.scope.effects.push(effect),
            (false, true) => {
                let other = effect.with_other_argument(self.choices(), &mut Rng::with_seed(seed));
                self.scope.effects.push(other);
            }
        }
    }
}

/// Replaces each list of alternatives by the one that `choose` picks, given how many there are.
fn replace_choices(
    template: &str,
    (open, close): (&str, &str),
    mut choose: impl FnMut(usize) -> usize,
) -> String {
    let (mut text, mut rest) = (String::new(), template);
    // Where in `text` each open list starts.
    let mut starts = Vec::new();
    while let Some(next) = rest.chars().next() {
        if let Some(after) = rest.strip_prefix(close)
            && let Some(start) = starts.pop()
        {
            let list = text.split_off(start);
            let choices: Vec<&str> = list.split(" ~ ").collect();
            text += choices[choose(choices.len())];
            rest = after;
        } else if let Some(after) = rest.strip_prefix(open) {
            starts.push(text.len());
            rest = after;
        } else {
            text.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    assert!(starts.is_empty(), "a choice is not closed in {template}");
    text
}

/// The count, the repeated part, and what follows it.
fn repetition(inside: &str) -> Option<(usize, &str, &str)> {
    let (count, inside) = inside.split_once(' ')?;
    let (part, after) = inside.split_once(")*")?;
    Some((count.parse().ok()?, part, after))
}
