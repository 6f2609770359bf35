//! Checks that a problem is well formed. Every later pass relies on it, and so does soundness: Z3
//! would coerce some ill-sorted terms in silence.

use std::rc::Rc;

use crate::{Node, Op, Problem, Sort, SortDecl, SortRef, Term};

/// Why a problem cannot be put to the solver. Always a fault of whoever built it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MalformedProblem {
    #[error("ill-sorted problem: sort {0} is not declared")]
    UnknownSort(u32),
    #[error("ill-sorted problem: data sort {0} has no finite value")]
    EmptySort(usize),
    #[error("ill-sorted problem: term {0} is used before it is defined")]
    UnknownTerm(u32),
    #[error("ill-sorted problem: term {term} applies {op:?} to {operands:?}")]
    Operands { term: usize, op: Op, operands: Vec<Sort> },
    #[error("ill-sorted problem: term {0} is not a Boolean")]
    NotBoolean(u32),
    #[error("ill-sorted problem: term {0} has a variable that no quantifier binds")]
    Unbound(u32),
    #[error("ill-sorted problem: quantifier {0} does not list distinct variables")]
    Binder(usize),
    #[error("ill-sorted problem: a trigger of quantifier {0} is no call or misses a variable")]
    Trigger(usize),
    #[error("ill-sorted problem: goal {0} sees too many facts, or fewer than the goal before")]
    Facts(usize),
    #[error("the problem has no goal {0}")]
    UnknownGoal(usize),
}

/// A variable is known by its number and its sort together.
pub(crate) type Variable = (u32, Sort);

/// What is known of each term of a well-formed problem.
#[derive(Default)]
pub(crate) struct TermSorts {
    sorts: Vec<Sort>,
    free: Vec<Option<Rc<[Variable]>>>,
}

pub(crate) fn check(problem: &Problem) -> Result<TermSorts, MalformedProblem> {
    check_declarations(problem)?;
    let mut sorted = TermSorts::default();
    for node in &problem.nodes {
        sorted.add(problem, node)?;
    }
    problem.facts.iter().try_for_each(|&fact| sorted.formula(fact))?;
    let mut seen = 0;
    for (index, goal) in problem.goals.iter().enumerate() {
        if goal.facts < seen || goal.facts as usize > problem.facts.len() {
            return Err(MalformedProblem::Facts(index));
        }
        seen = goal.facts;
        sorted.formula(goal.claim)?;
        goal.opposite().map_or(Ok(()), |opposite| sorted.formula(opposite))?;
        goal.observe.iter().try_for_each(|&term| sorted.closed(term))?;
    }
    Ok(sorted)
}

fn check_declarations(problem: &Problem) -> Result<(), MalformedProblem> {
    for function in &problem.functions {
        let mut sorts = function.params.iter().chain([&function.result]);
        sorts.try_for_each(|&sort| declared(problem, sort))?;
    }
    for declaration in &problem.sorts {
        if let SortDecl::Data(constructors) = declaration {
            constructors.iter().flatten().try_for_each(|&sort| declared(problem, sort))?;
        }
    }

    let mut inhabited = vec![false; problem.sorts.len()];
    let mut open: Vec<usize> = (0..problem.sorts.len()).collect();
    while let Some(&first) = open.first() {
        let before = open.len();
        open.retain(|&index| {
            let has_value = |sort: &Sort| match sort {
                Sort::Declared(sort) => inhabited[sort.0 as usize],
                Sort::Bool | Sort::Int | Sort::Float | Sort::String => true,
            };
            inhabited[index] = match &problem.sorts[index] {
                SortDecl::Opaque => true,
                SortDecl::Data(all) => all.iter().any(|fields| fields.iter().all(has_value)),
            };
            !inhabited[index]
        });
        if open.len() == before {
            return Err(MalformedProblem::EmptySort(first));
        }
    }
    Ok(())
}

fn declared(problem: &Problem, sort: Sort) -> Result<(), MalformedProblem> {
    match sort {
        Sort::Declared(SortRef(index)) if index as usize >= problem.sorts.len() => {
            Err(MalformedProblem::UnknownSort(index))
        }
        _ => Ok(()),
    }
}

impl TermSorts {
    pub(crate) fn sort(&self, term: Term) -> Sort {
        self.sorts[term.index()]
    }

    /// The variables that occur free in a term.
    pub(crate) fn free(&self, term: Term) -> &[Variable] {
        self.free[term.index()].as_deref().unwrap_or_default()
    }

    fn add(&mut self, problem: &Problem, node: &Node) -> Result<(), MalformedProblem> {
        let mut free = None;
        for child in node.children() {
            let below =
                self.free.get(child.index()).ok_or(MalformedProblem::UnknownTerm(child.0))?;
            free = union(free, below);
        }
        let sort = match node {
            Node::Bool(_) => Sort::Bool,
            Node::Int(_) => Sort::Int,
            Node::Float(_) => Sort::Float,
            Node::String(_) => Sort::String,
            &Node::Variable { id, sort } => {
                declared(problem, sort)?;
                free = Some([(id, sort)].into());
                sort
            }
            Node::Apply(op, operands) => {
                let operands: Vec<Sort> = operands.iter().map(|&it| self.sort(it)).collect();
                let term = self.sorts.len();
                let result = result_sort(problem, *op, &operands);
                result.ok_or(MalformedProblem::Operands { term, op: *op, operands })?
            }
            Node::Forall { variables, triggers, body } => {
                let bound = self.binder(problem, variables, triggers)?;
                self.boolean(*body)?;
                let outer = free.iter().flat_map(|it| it.iter()).filter(|it| !bound.contains(it));
                free = Some(outer.copied().collect::<Rc<[_]>>()).filter(|it| !it.is_empty());
                Sort::Bool
            }
        };
        self.sorts.push(sort);
        self.free.push(free);
        Ok(())
    }

    fn binder(
        &self,
        problem: &Problem,
        variables: &[Term],
        triggers: &[Box<[Term]>],
    ) -> Result<Vec<Variable>, MalformedProblem> {
        let quantifier = self.sorts.len();
        let mut bound = Vec::new();
        for &variable in variables {
            match *problem.node(variable) {
                Node::Variable { id, sort } if !bound.contains(&(id, sort)) => {
                    bound.push((id, sort));
                }
                _ => return Err(MalformedProblem::Binder(quantifier)),
            }
        }
        if bound.is_empty() {
            return Err(MalformedProblem::Binder(quantifier));
        }
        for trigger in triggers {
            let is_call = |&term: &Term| matches!(problem.node(term), Node::Apply(..));
            let mentioned = |variable| trigger.iter().any(|&it| self.free(it).contains(variable));
            if !trigger.iter().all(is_call) || !bound.iter().all(mentioned) {
                return Err(MalformedProblem::Trigger(quantifier));
            }
        }
        Ok(bound)
    }

    fn formula(&self, term: Term) -> Result<(), MalformedProblem> {
        self.closed(term)?;
        self.boolean(term)
    }

    fn boolean(&self, term: Term) -> Result<(), MalformedProblem> {
        if self.sort(term) == Sort::Bool {
            Ok(())
        } else {
            Err(MalformedProblem::NotBoolean(term.0))
        }
    }

    fn closed(&self, term: Term) -> Result<(), MalformedProblem> {
        match self.free.get(term.index()) {
            None => Err(MalformedProblem::UnknownTerm(term.0)),
            Some(Some(_)) => Err(MalformedProblem::Unbound(term.0)),
            Some(None) => Ok(()),
        }
    }
}

fn union(left: Option<Rc<[Variable]>>, right: &Option<Rc<[Variable]>>) -> Option<Rc<[Variable]>> {
    match (left, right) {
        (None, right) => right.clone(),
        (Some(left), Some(right)) if right.iter().any(|it| !left.contains(it)) => {
            let added = right.iter().filter(|it| !left.contains(it));
            Some(left.iter().chain(added).copied().collect())
        }
        (left, _) => left,
    }
}

fn result_sort(problem: &Problem, op: Op, operands: &[Sort]) -> Option<Sort> {
    use Sort::{Bool, Float, Int, String};
    let takes = |params: &[Sort], result| if operands == params { Some(result) } else { None };
    let at_least = |count, sort| {
        let fits = operands.len() >= count && operands.iter().all(|&it| it == sort);
        if fits { Some(sort) } else { None }
    };
    let fields = |sort: SortRef, constructor: u32| match problem.sorts.get(sort.0 as usize)? {
        SortDecl::Data(constructors) => constructors.get(constructor as usize),
        SortDecl::Opaque => None,
    };
    match op {
        Op::Function(function) => {
            let function = problem.functions.get(function.0 as usize)?;
            takes(&function.params, function.result)
        }
        Op::Construct { sort, constructor } => {
            takes(fields(sort, constructor)?, Sort::Declared(sort))
        }
        Op::Is { sort, constructor } => {
            fields(sort, constructor).and(takes(&[Sort::Declared(sort)], Bool))
        }
        Op::Field { sort, constructor, field } => {
            takes(&[Sort::Declared(sort)], *fields(sort, constructor)?.get(field as usize)?)
        }
        Op::Not | Op::Optional { .. } => takes(&[Bool], Bool),
        Op::And | Op::Or => at_least(0, Bool),
        Op::Implies => takes(&[Bool, Bool], Bool),
        Op::Ite => operands.last().and_then(|&sort| takes(&[Bool, sort, sort], sort)),
        Op::Equal => operands.last().and_then(|&sort| takes(&[sort, sort], Bool)),
        Op::Add | Op::Multiply => at_least(1, Int),
        Op::Subtract | Op::Divide | Op::Modulo => takes(&[Int, Int], Int),
        Op::Less | Op::LessOrEqual => takes(&[Int, Int], Bool),
        Op::FloatAdd | Op::FloatSubtract | Op::FloatMultiply | Op::FloatDivide => {
            takes(&[Float, Float], Float)
        }
        Op::FloatSqrt | Op::FloatNegate | Op::FloatTruncate => takes(&[Float], Float),
        Op::FloatEqual | Op::FloatLess | Op::FloatLessOrEqual => takes(&[Float, Float], Bool),
        Op::FloatIsNan | Op::FloatIsInfinite | Op::FloatIsNegative => takes(&[Float], Bool),
        Op::StringLength => takes(&[String], Int),
        Op::StringConcat => at_least(1, String),
        Op::StringSubstring => takes(&[String, Int, Int], String),
        Op::StringCodeAt => takes(&[String, Int], Int),
        Op::StringContains
        | Op::StringStartsWith
        | Op::StringEndsWith
        | Op::StringLess
        | Op::StringLessOrEqual => takes(&[String, String], Bool),
    }
}
