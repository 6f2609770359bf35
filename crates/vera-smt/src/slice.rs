//! Cuts one goal out of its problem.
//!
//! The slice declares only what the goal uses and numbers everything by first use, so it is the
//! same whatever else the problem holds.

use rustc_hash::FxHashMap;

use crate::sorts::Variable;
use crate::{
    FunctionDecl, FunctionRef, Goal, Model, Node, Op, Outcome, Problem, Question, SolverValue,
    Sort, SortDecl, SortRef, Term,
};

/// A problem of `goal` alone, over the terms of `whole`, in which `given` is one more fact. Its
/// sorts are numbered afresh.
pub fn isolate(whole: &Problem, goal: &Goal, given: Option<Term>) -> Problem {
    Slice::given(whole, goal, given).problem
}

pub(crate) struct Slice {
    /// Has one goal, which sees every fact.
    pub(crate) problem: Problem,
    /// What the whole problem calls each sort.
    original_sorts: Vec<SortRef>,
}

impl Slice {
    pub(crate) fn new(whole: &Problem, goal: &Goal) -> Slice {
        Slice::given(whole, goal, None)
    }

    fn given(whole: &Problem, goal: &Goal, given: Option<Term>) -> Slice {
        let mut builder = SliceBuilder {
            whole,
            slice: Slice { problem: Problem::default(), original_sorts: Vec::new() },
            terms: vec![None; whole.nodes.len()],
            sorts: FxHashMap::default(),
            functions: FxHashMap::default(),
            variables: FxHashMap::default(),
        };
        let facts = whole.facts_of(goal).iter().copied().chain(given);
        let facts: Vec<Term> = facts.map(|fact| builder.term(fact)).collect();
        let goal = Goal {
            facts: facts.len() as u32,
            claim: builder.term(goal.claim),
            question: match goal.opposite() {
                Some(it) => Question::ValidOrOpposite { opposite: builder.term(it) },
                None => Question::Valid,
            },
            effort: goal.effort,
            observe: goal.observe.iter().map(|&term| builder.term(term)).collect(),
        };
        builder.declare_sorts();
        let mut slice = builder.slice;
        slice.problem.facts = facts;
        slice.problem.goals = vec![goal];
        slice
    }

    /// Puts an outcome of the slice in terms of the whole problem.
    pub(crate) fn restore(&self, mut outcome: Outcome) -> Outcome {
        if let Outcome::Refuted(Model(values)) | Outcome::OppositeProved(Model(values)) =
            &mut outcome
        {
            let mut pending: Vec<&mut SolverValue> = values.iter_mut().collect();
            while let Some(value) = pending.pop() {
                if let SolverValue::Data { sort, fields, .. } = value {
                    *sort = self.original_sorts[sort.0 as usize];
                    pending.extend(fields);
                }
            }
        }
        outcome
    }
}

struct SliceBuilder<'a> {
    whole: &'a Problem,
    slice: Slice,
    terms: Vec<Option<Term>>,
    sorts: FxHashMap<SortRef, SortRef>,
    functions: FxHashMap<FunctionRef, FunctionRef>,
    variables: FxHashMap<Variable, u32>,
}

impl SliceBuilder<'_> {
    fn term(&mut self, root: Term) -> Term {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            if self.terms[term.index()].is_none() {
                let node = self.whole.node(term);
                let waiting = pending.len();
                pending.extend(node.children().rev().filter(|it| self.terms[it.index()].is_none()));
                if pending.len() > waiting {
                    continue;
                }
                let node = self.node(node);
                self.terms[term.index()] = Some(Term(self.slice.problem.nodes.len() as u32));
                self.slice.problem.nodes.push(node);
            }
            pending.pop();
        }
        self.copied(root)
    }

    fn copied(&self, term: Term) -> Term {
        self.terms[term.index()].expect("children are copied first")
    }

    fn all_copied(&self, terms: &[Term]) -> Box<[Term]> {
        terms.iter().map(|&term| self.copied(term)).collect()
    }

    fn node(&mut self, node: &Node) -> Node {
        match node {
            Node::Bool(_) | Node::Int(_) | Node::Float(_) | Node::String(_) => node.clone(),
            &Node::Variable { id, sort } => {
                let next = self.variables.len() as u32;
                let id = *self.variables.entry((id, sort)).or_insert(next);
                Node::Variable { id, sort: self.sort(sort) }
            }
            Node::Apply(op, operands) => Node::Apply(self.op(*op), self.all_copied(operands)),
            Node::Forall { variables, triggers, body } => Node::Forall {
                variables: self.all_copied(variables),
                triggers: triggers.iter().map(|trigger| self.all_copied(trigger)).collect(),
                body: self.copied(*body),
            },
        }
    }

    fn op(&mut self, mut op: Op) -> Op {
        match &mut op {
            Op::Function(function) => *function = self.function(*function),
            Op::Construct { sort, .. } | Op::Is { sort, .. } | Op::Field { sort, .. } => {
                *sort = self.sort_ref(*sort);
            }
            _ => {}
        }
        op
    }

    fn function(&mut self, function: FunctionRef) -> FunctionRef {
        if let Some(&known) = self.functions.get(&function) {
            return known;
        }
        let original = &self.whole.functions[function.0 as usize];
        let params = original.params.iter().map(|&sort| self.sort(sort)).collect();
        let declaration = FunctionDecl { params, result: self.sort(original.result) };
        let renamed = FunctionRef(self.functions.len() as u32);
        self.slice.problem.functions.push(declaration);
        self.functions.insert(function, renamed);
        renamed
    }

    fn sort(&mut self, sort: Sort) -> Sort {
        match sort {
            Sort::Declared(sort) => Sort::Declared(self.sort_ref(sort)),
            Sort::Bool | Sort::Int | Sort::Float | Sort::String => sort,
        }
    }

    fn sort_ref(&mut self, sort: SortRef) -> SortRef {
        let originals = &mut self.slice.original_sorts;
        *self.sorts.entry(sort).or_insert_with(|| {
            originals.push(sort);
            SortRef(originals.len() as u32 - 1)
        })
    }

    /// Declaring a sort may bring in more, through its fields.
    fn declare_sorts(&mut self) {
        while let Some(&sort) = self.slice.original_sorts.get(self.slice.problem.sorts.len()) {
            let mut declaration = self.whole.sorts[sort.0 as usize].clone();
            if let SortDecl::Data(constructors) = &mut declaration {
                constructors.iter_mut().flatten().for_each(|field| *field = self.sort(*field));
            }
            self.slice.problem.sorts.push(declaration);
        }
    }
}
