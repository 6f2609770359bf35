//! Writes problems for tests, with no sharing and no checks.

use std::cell::RefCell;

use vera_smt::*;

#[derive(Default)]
pub(crate) struct Builder(pub(crate) RefCell<Problem>);

impl Builder {
    pub(crate) fn node(&self, node: Node) -> Term {
        let nodes = &mut self.0.borrow_mut().nodes;
        nodes.push(node);
        Term(nodes.len() as u32 - 1)
    }

    pub(crate) fn int(&self, value: i128) -> Term {
        self.node(Node::Int(value))
    }

    pub(crate) fn op(&self, op: Op, operands: &[Term]) -> Term {
        self.node(Node::Apply(op, operands.into()))
    }

    pub(crate) fn equal(&self, left: Term, right: Term) -> Term {
        self.op(Op::Equal, &[left, right])
    }

    pub(crate) fn not(&self, term: Term) -> Term {
        self.op(Op::Not, &[term])
    }

    pub(crate) fn less(&self, left: Term, right: Term) -> Term {
        self.op(Op::Less, &[left, right])
    }

    pub(crate) fn between(&self, least: i128, term: Term, most: i128) -> Term {
        let above = self.op(Op::LessOrEqual, &[self.int(least), term]);
        self.op(Op::And, &[above, self.op(Op::LessOrEqual, &[term, self.int(most)])])
    }

    pub(crate) fn sort(&self, declaration: SortDecl) -> SortRef {
        let sorts = &mut self.0.borrow_mut().sorts;
        sorts.push(declaration);
        SortRef(sorts.len() as u32 - 1)
    }

    /// A sort with the constructors `Nil` and `Cons(element, list)`.
    pub(crate) fn list(&self, element: Sort) -> SortRef {
        let own = Sort::Declared(SortRef(self.0.borrow().sorts.len() as u32));
        self.sort(SortDecl::Data(vec![vec![], vec![element, own]]))
    }

    pub(crate) fn function(&self, params: &[Sort], result: Sort) -> Op {
        let functions = &mut self.0.borrow_mut().functions;
        functions.push(FunctionDecl { params: params.to_vec(), result });
        Op::Function(FunctionRef(functions.len() as u32 - 1))
    }

    pub(crate) fn constant(&self, sort: Sort) -> Term {
        self.op(self.function(&[], sort), &[])
    }

    pub(crate) fn fact(&self, fact: Term) {
        self.0.borrow_mut().facts.push(fact);
    }

    pub(crate) fn goal(&self, claim: Term) {
        self.ask(claim, None, Effort::Full, &[]);
    }

    pub(crate) fn ask(
        &self,
        claim: Term,
        opposite: Option<Term>,
        effort: Effort,
        observe: &[Term],
    ) {
        let question =
            opposite.map_or(Question::Valid, |opposite| Question::ValidOrOpposite { opposite });
        let mut problem = self.0.borrow_mut();
        let facts = problem.facts.len() as u32;
        problem.goals.push(Goal { facts, claim, question, effort, observe: observe.to_vec() });
    }

    pub(crate) fn problem(&self) -> Problem {
        self.0.borrow().clone()
    }
}
