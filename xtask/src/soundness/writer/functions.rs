//! Declares the functions that rules call: generic or not, here or in an imported module.

use fastrand::Rng;

use super::templates::Expansion;
use super::{Scope, Writer};
use crate::soundness::grammar::{Rule, variables};
use crate::soundness::sources::USER_EFFECTS;
use crate::soundness::types::{Bindings, PARAMETER, Type, admits_parameter};

/// The topics in which a function may be made generic.
const GENERIC_TOPICS: [&str; 3] = ["closures", "generics", "modules"];

/// A use of a rule whose functions are declared.
#[derive(Clone)]
pub(super) struct GeneratedCall {
    pub(super) rule: usize,
    /// Only those that the declarations depend on.
    pub(super) bindings: Bindings,
    pub(super) name: String,
    module: usize,
}

impl Writer<'_> {
    /// Declares `holds`, which is the invariant of `Box` and the refinement of `Held`.
    pub(in crate::soundness) fn write_invariant(&mut self, seed: u64) {
        (self.module, self.in_invariant) = (self.module_count() - 1, true);
        let scope = Scope { slots: vec![Type::parse(PARAMETER)], ..Scope::default() };
        let body = self.root(scope, &Type::parse("Bool"), 2, seed);
        self.add_function(&format!(
            "fn holds(@{PARAMETER} -> @Bool) requires(true) ensures(true) effects(pure) {{ {body} }}"
        ));
        (self.scope, self.module, self.in_invariant) = (Scope::default(), 0, false);
    }

    /// An earlier call that can be made again, to give a `ty`.
    pub(super) fn known_call(&self, ty: &Type) -> Option<GeneratedCall> {
        self.calls.iter().find_map(|call| {
            let rule = &self.grammar.rules[call.rule];
            let is_visible =
                call.module == self.module || call.module > self.module && is_importable(rule);
            let is_typed = self.has_parameter() || !mention_parameter(&call.bindings);
            let mut bindings = call.bindings.clone();
            let applies = is_visible && is_typed && self.applies(rule, ty, false, &mut bindings);
            if applies { Some(GeneratedCall { bindings, ..call.clone() }) } else { None }
        })
    }

    /// Declares the functions of a rule, and names them in the expansion of its `call`.
    pub(super) fn declare(&mut self, position: usize, call: &mut Expansion) -> Option<()> {
        let rule = &self.grammar.rules[position];
        self.names += 1;
        call.name = format!("f{}", self.names);
        for variable in variables(&rule.template) {
            let variable = Type::parse(&variable.to_string());
            variable.instantiate(&mut call.bindings, self.choices(), &mut call.random);
        }
        let declarations = rule.declarations.concat();
        let mentioned = variables(&declarations);
        let mut shared = call.bindings.clone();
        shared.retain(|(variable, _)| mentioned.contains(variable));

        // A function has one type parameter, which cannot be both its caller's and its own.
        let inherits_parameter = mention_parameter(&shared);
        let declares_parameter = declarations.contains(PARAMETER);
        if inherits_parameter && declares_parameter {
            return None;
        }
        let mut random = call.random.fork();
        let may_be_generic = GENERIC_TOPICS.iter().any(|topic| self.has_topic(topic));
        let mut own = shared.clone();
        if may_be_generic && !inherits_parameter && !declares_parameter && random.bool() {
            own = generalised(&shared, &mut random);
            free_the_parameter(&mut shared, &own);
        }

        let (outer_scope, outer_module) = (std::mem::take(&mut self.scope), self.module);
        if is_importable(rule) {
            self.module = random.usize(self.module..self.module_count());
        }
        let mut expansion = Expansion::new(own, call.depth, random);
        expansion.name.clone_from(&call.name);
        for declaration in &rule.declarations {
            self.scope = Scope::default();
            let text = self.expand(&with_contract_marked(declaration), &mut expansion)?;
            self.add_function(&text);
        }
        let (name, module) = (call.name.clone(), self.module);
        self.calls.push(GeneratedCall { rule: position, bindings: shared, name, module });
        (self.scope, self.module) = (outer_scope, outer_module);
        Some(())
    }

    fn add_function(&mut self, text: &str) {
        let visibility = if self.module == 0 { "private" } else { "public" };
        let quantifier =
            if text.contains(PARAMETER) { format!("forall<{PARAMETER}> ") } else { String::new() };
        self.functions.push((self.module, format!("{visibility} {quantifier}{text}\n")));
    }
}

/// Marks what lies between the signature and the row as a predicate.
fn with_contract_marked(declaration: &str) -> String {
    let (signature, rest) =
        declaration.split_once(" requires(").expect("a function has a contract");
    let (contract, rest) = rest.split_once(" effects(").expect("a function has a row");
    format!("{signature} [[!{{predicate}}requires({contract}]] effects({rest}")
}

fn mention_parameter(bindings: &Bindings) -> bool {
    bindings.iter().any(|(_, ty)| ty.mentions(PARAMETER))
}

fn is_importable(rule: &Rule) -> bool {
    rule.effects.iter().all(|effect| !USER_EFFECTS.contains(&effect.head.as_str()))
}

/// The bindings, with the type parameter in place of one type that occurs in them.
fn generalised(bindings: &Bindings, random: &mut Rng) -> Bindings {
    let open = bindings.iter().filter(|(variable, _)| admits_parameter(*variable));
    let parts: Vec<&Type> = open.flat_map(|(_, ty)| ty.abstractable_parts()).collect();
    let Some(part) = random.choice(parts) else { return bindings.clone() };
    let abstracted = |(variable, ty): &(char, Type)| {
        (*variable, if admits_parameter(*variable) { ty.abstracted(part) } else { ty.clone() })
    };
    bindings.iter().map(abstracted).collect()
}

/// Lets later calls choose another type for a variable that alone became the type parameter.
fn free_the_parameter(shared: &mut Bindings, own: &Bindings) {
    let generic: Vec<_> = own.iter().filter(|(_, ty)| ty.mentions(PARAMETER)).collect();
    if let [(only, ty)] = generic[..]
        && ty.is_parameter()
    {
        shared.retain(|(variable, _)| variable != only);
    }
}
