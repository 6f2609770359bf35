//! Draws clauses for a helper from what is claimed and checked around it.
//!
//! A *template* is a condition from anywhere in the module. Its variables are replaced by the helper's own in
//! each likely way, and `variants` then makes more of each.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use vera_types::Ty;

use crate::program::{Function, Program};
use crate::term::{Head, Term, Variable};
use crate::variants;

/// How many predicates within each other are opened.
const MAX_UNFOLDINGS: usize = 3;
/// The costs of a template's replacements add up to at most this.
const MAX_COST: usize = 2;
const MAX_VARIABLES: usize = 5;
const MAX_INSTANCES: usize = 48;

/// The likeliest come first.
pub(crate) fn clauses(program: &Program, helper: &Function) -> Vec<Term> {
    let mut templates = Templates { program, helper, found: IndexMap::new() };
    templates.gather();
    let origins = Vec::from_iter(helper.params.iter().map(|param| program.origins(param)));
    let mut ranked = Vec::new();
    for (template, &base) in &templates.found {
        for (cost, instance) in instances(helper, &origins, template) {
            let more = variants::of(program, helper, &instance);
            ranked.extend(
                [(0, instance)]
                    .into_iter()
                    .chain(more)
                    .map(|(extra, term)| (base + cost + extra, term)),
            );
        }
    }
    let at_the_end =
        |(cost, term): &(usize, Term)| Some((cost + 1, variants::of_final_state(helper, term)?));
    ranked.extend(ranked.iter().filter_map(at_the_end).collect_vec());
    // An exact account of the body proves whatever can be proved, but says least of why.
    let body = helper.body.iter().filter(|_| !helper.is_recursive);
    ranked.extend(body.map(|body| (MAX_COST, helper.result.term().with("==", body))));

    let callers =
        IndexSet::<_>::from_iter(program.callers(helper.id).map(|it| it.id).chain([helper.id]));
    ranked.retain(|(_, term)| term.functions().all(|it| !callers.contains(&it)));
    ranked.sort_by_cached_key(|(cost, term)| (*cost, term.size()));
    ranked.into_iter().map(|(_, term)| term).collect()
}

struct Templates<'a> {
    program: &'a Program,
    helper: &'a Function,
    /// Each with its cost, which is higher the less likely it is.
    found: IndexMap<Term, usize>,
}

impl Templates<'_> {
    fn gather(&mut self) {
        let (program, helper) = (self.program, self.helper);
        for function in [helper].into_iter().chain(program.callers(helper.id)) {
            function
                .ensures
                .iter()
                .chain(&function.requires)
                .for_each(|clause| self.add(clause, 0, 0));
            let mut checks = function.findings.checks.clone();
            for call in &function.findings.calls {
                let Some(callee) = program.get(call.callee) else { continue };
                if function.id != helper.id
                    && (call.callee == helper.id || program.reaches(call.callee, helper.id))
                {
                    call.path.iter().for_each(|condition| self.add(condition, 1, 0));
                }
                // An argument that cannot be written stays a variable, which is then replaced like any other.
                let args = call
                    .args
                    .iter()
                    .zip(&callee.params)
                    .map(|(arg, param)| arg.clone().unwrap_or(param.term()));
                let args = args.collect_vec();
                checks.extend(
                    callee
                        .requires
                        .iter()
                        .map(|it| (call.path.clone(), it.substitute(&callee.params, &args))),
                );
            }
            for (path, check) in checks {
                self.add(&check, 1, 0);
                let guard = path.into_iter().reduce(|all, next| all.with("&&", &next));
                guard
                    .filter(|_| function.id == helper.id)
                    .inspect(|guard| self.insert(guard.with("==>", &check), 2));
            }
        }
        variants::of_loop(helper).iter().for_each(|template| self.add(template, 1, 0));

        // A predicate that is claimed of an element may hold of the value that becomes one.
        let mentioned = IndexSet::<_>::from_iter(self.found.keys().flat_map(Term::functions));
        for predicate in mentioned
            .into_iter()
            .filter_map(|it| program.get(it))
            .filter(|it| it.result.ty == Ty::Bool)
        {
            self.insert(
                Term::new(
                    Head::Function(predicate.id),
                    predicate.params.iter().map(Variable::term),
                ),
                1,
            );
        }
    }

    /// Adds a condition, and those that it is made of.
    fn add(&mut self, condition: &Term, cost: usize, depth: usize) {
        let helper = self.helper;
        let condition = condition
            .rewrite(&|it| (it.head == Head::Function(helper.id)).then(|| helper.result.term()));
        for conjunct in condition.conjuncts() {
            self.insert(conjunct.clone(), cost);
            let is_condition = |term: &Term| match &term.head {
                Head::Function(id) => {
                    self.program.get(*id).is_some_and(|it| it.result.ty == Ty::Bool)
                }
                head => {
                    matches!(head, Head::Quantifier(..) | Head::Operator("&&" | "||" | "!" | "==>"))
                }
            };
            let parts = match (&conjunct.head, &conjunct.args[..]) {
                (Head::Match(_) | Head::If, [_, arms @ ..]) => arms.to_vec(),
                (Head::Operator("==>"), [premise, conclusion]) => [premise]
                    .into_iter()
                    .filter(|it| is_condition(it))
                    .chain([conclusion])
                    .cloned()
                    .collect(),
                (Head::Operator("==" | "||" | "!"), operands) => {
                    operands.iter().filter(|it| is_condition(it)).cloned().collect()
                }
                (Head::Quantifier(..), _) => {
                    self.insert(conjunct.negated(), cost + 1);
                    Vec::new()
                }
                (Head::Function(id), args) if depth < MAX_UNFOLDINGS => {
                    let predicate = self.program.get(*id).filter(|it| !it.is_recursive);
                    let body = predicate
                        .and_then(|it| Some(it.body.as_ref()?.substitute(&it.params, args)));
                    body.inspect(|body| self.add(body, cost + 1, depth + 1));
                    Vec::new()
                }
                _ => Vec::new(),
            };
            parts.iter().for_each(|part| self.add(part, cost, depth));
        }
    }

    fn insert(&mut self, template: Term, cost: usize) {
        let known = self.found.entry(template).or_insert(cost);
        *known = cost.min(*known);
    }
}

/// The template with the helper's variables in place of its own, each way with its cost. `origins` has
/// those of each parameter.
fn instances(
    helper: &Function,
    origins: &[IndexSet<Variable>],
    template: &Term,
) -> Vec<(usize, Term)> {
    let variables = template.free_variables();
    if variables.is_empty() || variables.len() > MAX_VARIABLES {
        return Vec::new();
    }
    let choices = |variable: &Variable| {
        let is_passed = origins.iter().any(|it| it.contains(variable));
        let params = helper.params.iter().zip(origins).map(|(param, origins)| {
            let cost = match (origins.contains(variable), helper.moves(param)) {
                (true, _) => 0,
                (false, moves) => usize::from(is_passed) + usize::from(!moves),
            };
            (cost, param)
        });
        let results = helper.results().map(|result| (usize::from(is_passed), result));
        results.chain(params).filter(|(_, own)| own.is_like(variable)).collect_vec()
    };
    let ways = variables.iter().map(choices).multi_cartesian_product();
    let ways = ways.map(|way| way.into_iter().unzip::<_, _, Vec<usize>, Vec<&Variable>>());
    let ways = ways.map(|(costs, own)| (costs.into_iter().sum::<usize>(), own));
    let likely = ways
        .filter(|(cost, own)| *cost <= MAX_COST && own.iter().all_unique())
        .sorted_by_key(|it| it.0);
    let instance = |own: Vec<&Variable>| {
        template.substitute(&variables, &own.into_iter().map(Variable::term).collect_vec())
    };
    likely.take(MAX_INSTANCES).map(|(cost, own)| (cost, instance(own))).collect()
}
