//! Rewrites a `match` that has literals inside its patterns, since the reference drops those.
//!
//! Each such literal becomes a binding, and its arm becomes an `if` that compares the binding. The
//! bindings have aliases of their own, so no slot moves.

use vera_syntax::{SyntaxKind as K, SyntaxNode};

use super::splice::{Fragment, Splices};

/// What a module needs if any `match` in it is rewritten.
pub(super) const ALIASES: &str =
    "\ntype ErasedString = String;\ntype ErasedBool = Bool;\ntype ErasedInt = Int;\n";

struct Arm {
    pattern: SyntaxNode,
    body: SyntaxNode,
    /// In the order written.
    literals: Vec<SyntaxNode>,
}

/// The matched value is bound to `alias`, unless it is a slot. Says whether the alias was needed.
pub(super) fn rewrite_match(splices: &mut Splices, node: &SyntaxNode, alias: &str) -> Option<bool> {
    let scrutinee = node.first_child()?;
    let arms = node.children().filter(|it| it.kind() == K::MatchArm);
    let mut arms = arms.map(|arm| Arm::of(&arm)).collect::<Option<Vec<_>>>()?;
    for literal in arms.iter().flat_map(|arm| &arm.literals) {
        splices.replace(literal.text_range(), [Fragment::Text(binding(literal).to_owned())]);
    }
    // The arms cover every value, so the last one matches whatever reaches it.
    arms.last_mut()?.literals.clear();

    let needs_alias = scrutinee.kind() != K::SlotRef;
    let value = if needs_alias { format!("@{alias}.0") } else { scrutinee.to_string() };
    let opening = || Fragment::Text(format!("match {value} {{ "));
    let plain = || arms.iter().filter(|arm| arm.literals.is_empty());
    let mut text = vec!["{ ".into()];
    if needs_alias {
        text.extend([Fragment::Text(format!("let @{alias} = ")), source(&scrutinee), "; ".into()]);
    }
    for (position, arm) in arms.iter().enumerate().filter(|(_, it)| !it.literals.is_empty()) {
        text.extend(["if ".into(), opening()]);
        for earlier in arms[..position].iter().filter(|it| it.literals.is_empty()) {
            text.extend([source(&earlier.pattern), " -> false, ".into()]);
        }
        text.extend([source(&arm.pattern), Fragment::Text(format!(" -> {}", arm.comparison()))]);
        text.extend(arm.may_fail().then(|| ", _ -> false".into()));
        text.extend([" } then { ".into(), opening()]);
        // No other arm is reached here, but a `match` must cover every value.
        text.extend(listed([arm].into_iter().chain(plain().filter(|_| arm.may_fail()))));
        text.push(" } } else { ".into());
    }
    text.push(opening());
    text.extend(listed(plain()));
    text.push(Fragment::Text(" }".repeat(arms.len() - plain().count() + 2)));
    splices.replace(node.text_range(), text);
    Some(needs_alias)
}

impl Arm {
    fn of(node: &SyntaxNode) -> Option<Arm> {
        let pattern = node.first_child()?;
        let inner = pattern.descendants().skip(1);
        let literals = inner.filter(|it| it.kind() == K::LiteralPattern).collect();
        Some(Arm { pattern, body: node.last_child()?, literals })
    }

    /// Whether its pattern can fail once its literals are bindings.
    fn may_fail(&self) -> bool {
        let mut constructors =
            self.pattern.descendants().filter(|it| it.kind() == K::ConstructorPattern);
        constructors.any(|it| it.first_token().is_none_or(|name| name.text() != "Tuple"))
    }

    fn comparison(&self) -> String {
        let compare = |(position, literal): (usize, &SyntaxNode)| {
            let later = &self.literals[position + 1..];
            let index = later.iter().filter(|it| binding(it) == binding(literal)).count();
            format!("{}.{index} == {literal}", binding(literal))
        };
        Vec::from_iter(self.literals.iter().enumerate().map(compare)).join(" && ")
    }
}

fn binding(literal: &SyntaxNode) -> &'static str {
    match literal.to_string().as_str() {
        "true" | "false" => "@ErasedBool",
        text if text.starts_with('"') => "@ErasedString",
        _ => "@ErasedInt",
    }
}

fn listed<'a>(arms: impl Iterator<Item = &'a Arm>) -> impl Iterator<Item = Fragment> {
    arms.flat_map(|arm| [", ".into(), source(&arm.pattern), " -> ".into(), source(&arm.body)])
        .skip(1)
}

fn source(node: &SyntaxNode) -> Fragment {
    Fragment::Source(node.text_range())
}
