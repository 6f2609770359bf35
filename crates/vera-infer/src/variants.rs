//! The ways in which a claim about a whole computation becomes one about a part of it.

use itertools::{Itertools, iproduct};
use vera_hir::Name;
use vera_types::Ty;
use vera_types::core::Quantifier;

use crate::program::{Function, Program};
use crate::term::{Head, Term, Variable};

/// Each with what it adds to the cost of `claim`, which reads only the helper's variables.
pub(crate) fn of(program: &Program, helper: &Function, claim: &Term) -> Vec<(usize, Term)> {
    let mut found = over_ranges(helper, claim);
    found.extend(over_prefixes(helper, claim).into_iter().map(|it| (1, it)));
    found.extend(with_accumulators(program, helper, claim).into_iter().map(|it| (1, it)));
    found.extend(one_step_ahead(helper, claim).into_iter().map(|it| (2, it)));
    if matches!(claim.head, Head::Quantifier(..) | Head::Function(_)) && !claim.reads_result() {
        let claims = Vec::from_iter([(0, claim.clone())].into_iter().chain(found.clone()));
        let flags =
            [&helper.result].into_iter().chain(helper.moving()).filter(|it| it.ty == Ty::Bool);
        for (flag, (cost, claim)) in iproduct!(flags.map(Variable::term), &claims) {
            let decided = [
                flag.with("==", claim),
                flag.with("==>", claim),
                flag.negated().with("==>", claim),
            ];
            found.extend(decided.map(|it| (cost + 1, it)));
        }
    }
    found
}

/// A loop that follows a recurrence holds its next value too.
fn one_step_ahead(helper: &Function, claim: &Term) -> Vec<Term> {
    let Some((held, value)) =
        claim.operands("==").filter(|it| matches!(it.1.head, Head::Function(_)))
    else {
        return Vec::new();
    };
    let counters = helper.moving().filter(|it| it.is_integer()).map(Variable::term);
    let shifted = |counter: Term| held.with("==", &value.replace(&counter, &counter.plus(1)));
    counters.filter(|it| value.contains(it)).map(shifted).collect()
}

/// A loop that returns its state keeps its invariant in the result.
pub(crate) fn of_final_state(helper: &Function, invariant: &Term) -> Option<Term> {
    let state = Vec::from_iter(helper.moving().filter(|it| invariant.contains(&it.term())));
    if state.is_empty() || invariant.reads_result() {
        return None;
    }
    let returned =
        |param: &&Variable| helper.results().filter(|it| it.is_like(param)).exactly_one().ok();
    let results = state.iter().map(returned).collect::<Option<Vec<_>>>()?;
    let replace = |term: Term, (param, result): (&&Variable, &&Variable)| {
        term.replace(&param.term(), &result.term())
    };
    results.iter().all_unique().then(|| state.iter().zip(&results).fold(invariant.clone(), replace))
}

/// A quantifier over the indices that are done, that are left, or that lie between or outside two others.
fn over_ranges(helper: &Function, claim: &Term) -> Vec<(usize, Term)> {
    if let Some((premise, conclusion)) = claim.operands("==>") {
        return over_ranges(helper, conclusion)
            .into_iter()
            .map(|(cost, it)| (cost, premise.with("==>", &it)))
            .collect();
    }
    let (Head::Quantifier(quantifier, index), [bound, body]) = (&claim.head, &claim.args[..])
    else {
        return Vec::new();
    };
    let over = |bound: &Term, guard: Option<Term>| {
        let connective = if *quantifier == Quantifier::Forall { "==>" } else { "&&" };
        let body = guard.map_or(body.clone(), |guard| guard.with(connective, body));
        Term::new(claim.head.clone(), [bound.clone(), body])
    };
    let (index, counters) = (
        index.term(),
        helper.moving().filter(|it| it.is_integer()).map(Variable::term).collect_vec(),
    );
    let sequences = claim.free_variables().into_iter().filter_map(|it| it.length());

    let mut found =
        Vec::from_iter(counters.iter().cloned().chain(sequences).map(|end| (0, over(&end, None))));
    for counter in &counters {
        found.push((1, over(&counter.plus(1), None)));
        found.extend(["<=", "<"].map(|order| (1, over(bound, Some(counter.with(order, &index))))));
    }
    let integers = helper.params.iter().filter(|it| it.is_integer()).map(Variable::term);
    for (start, end) in iproduct!(integers, &counters).filter(|(start, end)| start != *end) {
        found.push((2, over(end, Some(start.with("<=", &index)))));
        if counters.contains(&start) {
            found.extend(["<=", "<"].map(|order| {
                (2, over(bound, Some(index.with("<", &start).with("||", &end.with(order, &index)))))
            }));
        }
    }
    found
}

/// The claim of a sequence, up to a counter.
fn over_prefixes(helper: &Function, claim: &Term) -> Vec<Term> {
    let mut found = Vec::new();
    let sequences = helper.fixed().filter(|it| claim.contains(&it.term())).collect_vec();
    for (sequence, counter) in
        iproduct!(sequences, helper.moving().filter(|it| it.is_integer()).collect_vec())
    {
        let (Some(length), Some(slice)) = (sequence.length(), sequence.sequence_builtin("slice"))
        else {
            continue;
        };
        if claim.contains(&length) {
            found.push(claim.replace(&length, &counter.term()));
        } else if !matches!(claim.head, Head::Quantifier(..)) {
            found.push(claim.replace(
                &sequence.term(),
                &Term::new(slice, [sequence.term(), Term::int(0), counter.term()]),
            ));
        }
    }
    found
}

/// `f(result) == whole` becomes `f(result) == whole + f(accumulator)` and `f(accumulator) + rest == whole`,
/// and the same for other ways to combine.
fn with_accumulators(program: &Program, helper: &Function, claim: &Term) -> Vec<Term> {
    let (given, whole) = match claim.operands("==") {
        Some((left, right)) if left.reads_result() && !right.reads_result() => (left, right),
        Some((left, right)) if right.reads_result() && !left.reads_result() => (right, left),
        _ => return Vec::new(),
    };
    let mut found = Vec::new();
    for (result, accumulator) in iproduct!(helper.results(), helper.moving().collect_vec()) {
        if !given.contains(&result.term())
            || !result.is_like(accumulator)
            || claim.contains(&accumulator.term())
        {
            continue;
        }
        let so_far = given.replace(&result.term(), &accumulator.term());
        let mut combiners = Vec::new();
        if given.as_variable().is_none_or(Variable::is_integer) {
            combiners.extend(["+", "*"].map(Head::Operator));
            for (rest, operator) in iproduct!(
                helper.moving().filter(|it| it.is_integer() && *it != accumulator),
                ["+", "*"]
            ) {
                let rests = [&so_far, given]
                    .map(|part| part.with(operator, &rest.term()).with("==", whole));
                found.extend(rests);
            }
        }
        if given.as_variable().is_some() {
            let is_combiner = |it: &&Function| {
                it.params.len() == 2
                    && it.params.iter().chain([&it.result]).all(|it| it.is_like(result))
            };
            combiners
                .extend(program.functions().filter(is_combiner).map(|it| Head::Function(it.id)));
            combiners.extend(result.sequence_builtin("concat"));
        }
        for combiner in combiners {
            let orders = [[so_far.clone(), whole.clone()], [whole.clone(), so_far.clone()]];
            let count = if matches!(combiner, Head::Operator(_)) { 1 } else { 2 };
            found.extend(
                orders
                    .into_iter()
                    .take(count)
                    .map(|operands| given.with("==", &Term::new(combiner.clone(), operands))),
            );
        }
    }
    found
}

/// What a loop over a counter has made sure of at each index: the conditions under which it goes on, and
/// the element that it appends.
pub(crate) fn of_loop(helper: &Function) -> Vec<Term> {
    let (index, mut found) = (Variable::index(), Vec::new());
    for call in helper.own_calls() {
        let passed = || {
            helper
                .params
                .iter()
                .zip(&call.args)
                .filter_map(|(param, arg)| Some((param, arg.as_ref()?)))
        };
        for (counter, _) in passed().filter(|(param, arg)| **arg == param.term().plus(1)) {
            let counter = counter.term();
            let at_index = |term: &Term| term.replace(&counter, &index.term());
            let end_in = |condition: &'_ Term| {
                condition.operands("<").filter(|it| *it.0 == counter).map(|it| it.1.clone())
            };
            let end = call.path.iter().find_map(end_in).unwrap_or(counter.clone());
            for condition in
                call.path.iter().filter(|it| it.contains(&counter) && end_in(it).is_none())
            {
                found.push(Term::forall(index.clone(), end.clone(), at_index(condition)));
            }
            for (param, arg) in
                passed().filter(|(_, arg)| arg.head == Head::Named(Name::new("array_append")))
            {
                let (Some(length), [_, element]) = (param.length(), &arg.args[..]) else {
                    continue;
                };
                let stored = Term::new(Head::Index, [param.term(), index.term()]);
                found.push(Term::forall(
                    index.clone(),
                    length,
                    stored.with("==", &at_index(element)),
                ));
            }
        }
    }
    found
}
