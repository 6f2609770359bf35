//! Shows that numeric arguments can be met, without building the heap: it unfolds productions, and
//! takes any number of turns of a loop at once where each turn adds constants to the parameters.

use super::fixpoint::Production;
use super::{Theory, arithmetic};
use crate::arith;
use crate::clauses::{Heap, instantiate};
use crate::formula::PredicateCall;
use crate::term::{Literal, Relation, Term, Var};

const MAX_UNFOLDINGS: usize = 40;

/// Whether some derivation of each call, at its base pair, surely satisfies the literals.
pub(super) fn exists(
    theory: &Theory,
    literals: &[Literal],
    calls: &[(PredicateCall, usize)],
    fresh: usize,
) -> bool {
    (calls.len()..=calls.len() + MAX_UNFOLDINGS)
        .any(|limit| derive(theory, literals, calls, fresh, limit))
}

fn derive(
    theory: &Theory,
    literals: &[Literal],
    calls: &[(PredicateCall, usize)],
    fresh: usize,
    limit: usize,
) -> bool {
    if limit < calls.len() || !theory.meter.spend(20) {
        return false;
    }
    let Some(((call, pair), others)) = calls.split_last() else {
        return arith::is_satisfiable(literals, theory.meter) == Some(true);
    };
    let mut outlook = literals.to_vec();
    if !calls.iter().all(|(call, pair)| theory.add_invariant(call, *pair, &mut outlook))
        || arith::refutes(&outlook, theory.meter)
    {
        return false;
    }
    let yields = |p: &&Production| (p.predicate, p.pair) == (call.predicate, *pair);
    theory.fixpoint.productions.iter().filter(yields).any(|production| {
        let rule = &theory.system.rules(call)[production.rule];
        let body = accelerate(production, rule, call, fresh)
            .unwrap_or_else(|| instantiate(rule, call, fresh, false));
        let literals = [literals, &arithmetic(&body, &[])].concat();
        let fresh = fresh.max(body.next_index());
        let premises = body.calls.into_iter().zip(production.premises.iter().copied());
        let calls: Vec<_> = others.iter().cloned().chain(premises).collect();
        derive(theory, &literals, &calls, fresh, limit - 1)
    })
}

/// The arithmetic of one or more turns. A convex guard that holds on the first and the last turn
/// holds on those between.
fn accelerate(
    production: &Production,
    rule: &Heap,
    call: &PredicateCall,
    fresh: usize,
) -> Option<Heap> {
    let [inner] = &rule.calls[..] else { return None };
    let guards = arithmetic(rule, &[]);
    let is_convex = |guard: &Literal| {
        guard.relation != Relation::Unequal
            && guard.term.vars().all(|v| v.index() < call.args.len())
    };
    let is_loop = inner.predicate == call.predicate && production.premises == [production.pair];
    if !is_loop || !guards.iter().all(is_convex) {
        return None;
    }
    let turns = Term::from(Var::new(fresh).numeric(true));
    let (mut last, mut after) = (call.args.clone(), call.args.clone());
    for (index, arg) in inner.args.iter().enumerate() {
        if arg.as_var().is_some_and(|var| !var.is_numeric()) {
            continue;
        }
        let stride = (arg - &Var::new(index).numeric(true).into()).as_constant()?;
        last[index].add_scaled(&turns.plus(-1), stride);
        after[index].add_scaled(&turns, stride);
    }
    let mut pure = vec![Literal::less(&Term::nil(), &turns)];
    for args in [&call.args, &last] {
        pure.extend(guards.iter().map(|guard| guard.map(|var| args[var.index()].clone())));
    }
    let calls = vec![PredicateCall { predicate: call.predicate, args: after }];
    Some(Heap { pure, calls, ..Heap::default() })
}
