//! What each function of a module says and does, and which of them may be given clauses.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use vera_hir::{Db, FunctionId, Module, Name, outline};
use vera_types::core::{Clause, Contract, LocalId};
use vera_types::{Ty, body, contract, cycle, declarations, is_ghost};

use crate::read::{Call, Findings, Reader};
use crate::term::{Head, Role, Term, Variable};

pub(crate) struct Program {
    /// Those of the module in order, and then those of other modules that they call.
    functions: IndexMap<FunctionId, Function>,
    /// How many are the module's own.
    own: usize,
}

pub(crate) struct Function {
    pub(crate) id: FunctionId,
    pub(crate) params: Vec<Variable>,
    pub(crate) result: Variable,
    /// Empty unless the result is a tuple.
    pub(crate) parts: Vec<Variable>,
    pub(crate) requires: Vec<Term>,
    pub(crate) ensures: Vec<Term>,
    pub(crate) body: Option<Term>,
    pub(crate) findings: Findings,
    /// All that its contract and its body call.
    callees: Vec<FunctionId>,
    pub(crate) is_recursive: bool,
    /// Whether it has an `ensures` other than `true`.
    pub(crate) has_postcondition: bool,
    has_precondition: bool,
    is_helper: bool,
    /// Whether it may be given a `requires`, which narrows what it claims.
    pub(crate) may_be_narrowed: bool,
}

impl Program {
    pub(crate) fn read(db: &dyn Db, module: Module) -> Self {
        Self::read_without(db, module, &FxHashSet::default())
    }

    pub(crate) fn read_without(
        db: &dyn Db,
        module: Module,
        left_out: &FxHashSet<FunctionId>,
    ) -> Self {
        let read = |id: &FunctionId| Some((*id, Function::read(db, *id)?));
        let declared =
            declarations(db, module).functions.iter().filter(|it| !left_out.contains(it));
        let mut functions: IndexMap<_, _> = declared.filter_map(read).collect();
        let own = functions.len();
        let callees =
            functions.values().flat_map(|it| &it.callees).filter(|it| it.module(db) != module);
        functions
            .extend(Vec::from_iter(IndexSet::<_>::from_iter(callees).into_iter().filter_map(read)));

        let mut program = Self { functions, own };
        for position in 0..own {
            let function = &program.functions[position];
            let callers = Vec::from_iter(
                program.callers(function.id).filter(|it| !cycle(db, function.id).contains(&it.id)),
            );
            let is_public = function.id.parent(db).is_none()
                && outline(db, module)
                    .function(function.id.name(db))
                    .is_some_and(|it| it.is_public());
            let is_helper = !is_public && !is_ghost(db, function.id) && !callers.is_empty();
            // Otherwise a `requires` could excuse a fault in what the user has claimed of it.
            let serves_a_wider_claim =
                callers.iter().any(|it| it.params.iter().any(|it| it.ty != Ty::Unit));
            let may_be_narrowed = match (function.has_postcondition, function.has_precondition) {
                (false, false) => true,
                (true, _) if !function.is_recursive => false,
                _ => serves_a_wider_claim,
            };
            let function = &mut program.functions[position];
            (function.is_helper, function.may_be_narrowed) =
                (is_helper, is_helper && may_be_narrowed);
        }
        program
    }

    pub(crate) fn get(&self, id: FunctionId) -> Option<&Function> {
        self.functions.get(&id)
    }

    /// Those of the module.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.values().take(self.own)
    }

    /// The private functions that others call.
    pub(crate) fn helpers(&self) -> impl Iterator<Item = &Function> {
        self.functions().filter(|it| it.is_helper)
    }

    /// The other functions that call it, directly or not, the nearest first.
    pub(crate) fn callers(&self, id: FunctionId) -> impl Iterator<Item = &Function> {
        let mut found = IndexSet::from([id]);
        let mut next = 0;
        while let Some(&callee) = found.get_index(next) {
            next += 1;
            found.extend(self.functions().filter(|it| it.calls(callee)).map(|it| it.id));
        }
        found.into_iter().skip(1).map(|id| &self.functions[&id])
    }

    pub(crate) fn reaches(&self, caller: FunctionId, callee: FunctionId) -> bool {
        self.callers(callee).any(|it| it.id == caller)
    }

    /// The parameters of callers that are passed on, unchanged, as `param`.
    pub(crate) fn origins(&self, param: &Variable) -> IndexSet<Variable> {
        let mut found = IndexSet::from([param.clone()]);
        let mut next = 0;
        while let Some(&Variable { role, .. }) = found.get_index(next) {
            next += 1;
            let Role::Parameter(callee, position) = role else { continue };
            let calls =
                self.functions().filter(|it| it.id != callee).flat_map(|it| &it.findings.calls);
            let args = calls
                .filter(|call| call.callee == callee)
                .filter_map(|call| call.args.get(position)?.as_ref());
            found.extend(args.filter_map(Term::as_variable).cloned());
        }
        found
    }
}

impl Function {
    fn read(db: &dyn Db, id: FunctionId) -> Option<Self> {
        let (contract, body) = (contract(db, id).as_ref()?, body(db, id).as_ref()?);
        let Contract { code, .. } = contract;
        let variable = |role, local: LocalId| Variable {
            role,
            slot: code.locals[local].slot.clone(),
            ty: code.locals[local].ty.clone(),
        };
        let params = Vec::from_iter(
            contract
                .params
                .iter()
                .enumerate()
                .map(|(at, &it)| variable(Role::Parameter(id, at), it)),
        );
        let result = variable(Role::Result(id), contract.result);
        let part = |(position, ty): (usize, &Ty)| Variable {
            role: Role::Part(id, position),
            slot: Name::new(ty.display(db)),
            ty: ty.clone(),
        };
        let parts = if let Ty::Tuple(types) = result.ty.unrefined() {
            types.iter().enumerate().map(part).collect()
        } else {
            Vec::new()
        };

        let values = || params.iter().chain([&result]).map(Variable::term);
        let mut reader = Reader::new(
            db,
            code,
            contract.params.iter().copied().chain([contract.result]).zip(values()),
        );
        let mut conditions = |clauses: &[Clause]| {
            let mut terms =
                Vec::from_iter(clauses.iter().map(|clause| reader.term(clause.condition)));
            terms.retain(|it| {
                it.as_ref().is_none_or(|it| it.head != Head::Literal("true".to_owned()))
            });
            (!terms.is_empty(), Vec::from_iter(terms.into_iter().flatten()))
        };
        let ((has_precondition, requires), (has_postcondition, ensures)) =
            (conditions(&contract.requires), conditions(&contract.ensures));
        let mut reader = Reader::new(db, &body.code, body.params.iter().copied().zip(values()));
        Some(Self {
            id,
            body: reader.term(body.root),
            findings: reader.findings,
            callees: code.calls().chain(body.code.calls()).map(|call| call.callee).collect(),
            is_recursive: !cycle(db, id).is_empty(),
            is_helper: false,
            may_be_narrowed: false,
            params,
            result,
            parts,
            requires,
            ensures,
            has_postcondition,
            has_precondition,
        })
    }

    pub(crate) fn calls(&self, callee: FunctionId) -> bool {
        self.callees.contains(&callee)
    }

    pub(crate) fn own_calls(&self) -> impl Iterator<Item = &Call> {
        self.findings.calls.iter().filter(|call| call.callee == self.id)
    }

    /// Whether some call of the function by itself changes this parameter.
    pub(crate) fn moves(&self, param: &Variable) -> bool {
        let Role::Parameter(_, position) = param.role else { return false };
        self.own_calls().any(|call| call.args[position] != Some(param.term()))
    }

    pub(crate) fn moving(&self) -> impl Iterator<Item = &Variable> {
        self.params.iter().filter(|it| self.moves(it))
    }

    pub(crate) fn fixed(&self) -> impl Iterator<Item = &Variable> {
        self.params.iter().filter(|it| !self.moves(it))
    }

    /// The result, and its parts.
    pub(crate) fn results(&self) -> impl Iterator<Item = &Variable> {
        [&self.result].into_iter().chain(&self.parts)
    }
}
