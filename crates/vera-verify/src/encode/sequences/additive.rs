//! Recognises code that adds up something for each element of a sequence.
//!
//! Each expression gets a [`Role`], and the code is a sum only if every expression has one. What is
//! added may depend on the element and on values that never change, but not on the index, on other
//! elements or on the sum so far.

use rustc_hash::FxHashMap;
use vera_hir::FunctionId;
use vera_types::core::{
    ArithmeticOp, Body, Callee, Closure, Code, CompareOp, Domain, ExprId, ExprKind, Literal,
    LocalId, Pat, Statement,
};
use vera_types::{Builtin, Ty};

/// `f(s, n) = if done { base } else { f(the rest) + weight(the next element) }`. Parameters are
/// named by their positions.
pub(super) struct RecursiveSum {
    pub(super) sequence: usize,
    /// The parameter that steps through the indices, unless the sequence itself is shortened.
    pub(super) counter: Option<usize>,
    /// The parameters that the weight depends on.
    pub(super) read: Vec<usize>,
    /// A call that returns has summed from the first of these up to, and without, the second.
    pub(super) range: [Bound; 2],
    pub(super) base: i64,
    pub(super) addend: Addend,
    /// The branch that recurs.
    pub(super) step: ExprId,
    /// Where that reads the next element.
    pub(super) elements: Vec<ExprId>,
    /// Where it recurs.
    pub(super) calls: Vec<ExprId>,
}

/// An integer that is a constant away from another.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bound {
    pub(super) origin: Origin,
    pub(super) offset: i128,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Zero,
    /// The length of the sequence.
    Length,
    Parameter(usize),
}

impl Bound {
    const ZERO: Bound = Bound { origin: Origin::Zero, offset: 0 };
    const LENGTH: Bound = Bound { origin: Origin::Length, offset: 0 };

    fn parameter(position: usize) -> Bound {
        Bound { origin: Origin::Parameter(position), offset: 0 }
    }

    fn plus(self, offset: i128) -> Bound {
        Bound { offset: self.offset + offset, ..self }
    }
}

/// The least and the greatest value of what is added, where constants show them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Addend(Option<(i128, i128)>);

impl Addend {
    const ANY: Addend = Addend(None);
    const ZERO: Addend = Addend(Some((0, 0)));

    pub(super) fn is_count(self) -> bool {
        self.0.is_some_and(|(least, greatest)| least >= 0 && greatest <= 1)
    }

    fn plus(self, other: Addend) -> Addend {
        Addend(self.0.zip(other.0).map(|(a, b)| (a.0 + b.0, a.1 + b.1)))
    }

    fn or(self, other: Addend) -> Addend {
        Addend(self.0.zip(other.0).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Depends only on the element, and on values that never change.
    Weight(Addend),
    /// The sum of the other elements, plus a weight.
    Sum(Addend),
    /// A constant, or one away from the counter or from the length.
    Position(Bound),
    Sequence,
    Slice(Bound, Bound),
}

impl Role {
    fn as_weight(self) -> Option<Addend> {
        match self {
            Role::Weight(addend) => Some(addend),
            Role::Position(Bound { origin: Origin::Zero, offset }) => {
                Some(Addend(Some((offset, offset))))
            }
            Role::Sum(_) | Role::Position(_) | Role::Sequence | Role::Slice(..) => None,
        }
    }

    /// The role of a choice between two branches.
    fn or(self, other: Role) -> Option<Role> {
        match (self, other) {
            (Role::Sum(left), Role::Sum(right)) => Some(Role::Sum(left.or(right))),
            _ => Some(Role::Weight(self.as_weight()?.or(other.as_weight()?))),
        }
    }
}

/// What the step of a fold adds to its accumulator, if that is all that it does.
pub(super) fn of_step(code: &Code, step: &Closure) -> Option<Addend> {
    let accumulator = *step.params.first()?;
    if !is_integer(&code.locals[accumulator].ty) || !is_integer(&step.result) {
        return None;
    }
    let mut analysis = Analysis::new(code, None);
    analysis.locals.insert(accumulator, Role::Sum(Addend::ZERO));
    match analysis.role(step.body)? {
        Role::Sum(addend) => Some(addend),
        _ => None,
    }
}

pub(super) fn of_function(
    function: FunctionId,
    type_args: &[Ty],
    body: &Body,
) -> Option<RecursiveSum> {
    let positions = |test: fn(&Ty) -> bool| {
        (0..body.params.len()).filter(move |&at| test(&body.code.locals[body.params[at]].ty))
    };
    positions(|ty| matches!(ty.unrefined(), Ty::Array(_) | Ty::String)).find_map(|sequence| {
        let mut counters = positions(is_integer).map(Some).chain([None]);
        counters.find_map(|counter| {
            recursive_sum(
                Recursion { function, type_args, params: &body.params, sequence, counter },
                body,
            )
        })
    })
}

fn is_integer(ty: &Ty) -> bool {
    matches!(ty.unrefined(), Ty::Int | Ty::Nat)
}

/// A guess at how a function goes through a sequence.
#[derive(Clone, Copy)]
struct Recursion<'a> {
    function: FunctionId,
    type_args: &'a [Ty],
    params: &'a [LocalId],
    sequence: usize,
    counter: Option<usize>,
}

fn recursive_sum(recursion: Recursion<'_>, body: &Body) -> Option<RecursiveSum> {
    let code = &body.code;
    let ExprKind::If { condition, then, otherwise } = code.exprs[body.root].kind else {
        return None;
    };
    let (base, step, is_done_if) = match (&code.exprs[then].kind, &code.exprs[otherwise].kind) {
        (ExprKind::Literal(Literal::Int(base)), _) => (*base, otherwise, true),
        (_, ExprKind::Literal(Literal::Int(base))) => (*base, then, false),
        _ => return None,
    };
    let mut analysis = Analysis::new(code, Some(recursion));
    analysis.locals.insert(body.params[recursion.sequence], Role::Sequence);
    let moving = recursion.counter.map_or(Bound::LENGTH, Bound::parameter);
    if let Some(counter) = recursion.counter {
        analysis.locals.insert(body.params[counter], Role::Position(moving));
    }
    let (op, limit) = analysis.test(condition, moving)?;
    let Role::Sum(addend) = analysis.role(step)? else { return None };

    let is_done = if is_done_if { op } else { negation(op) };
    let (index, next) = (analysis.index?, analysis.next?);
    let last_below = || match is_done {
        CompareOp::Equal | CompareOp::LessOrEqual => Some(limit),
        CompareOp::Less => Some(limit.plus(-1)),
        _ => None,
    };
    let range = match next {
        Role::Position(next) if index.origin == moving.origin && next == moving.plus(-1) => {
            [last_below()?, moving].map(|bound| bound.plus(index.offset + 1))
        }
        Role::Position(next) if index.origin == moving.origin && next == moving.plus(1) => {
            let end = match is_done {
                CompareOp::Equal | CompareOp::GreaterOrEqual => limit,
                CompareOp::Greater => limit.plus(1),
                _ => return None,
            };
            [moving, end].map(|bound| bound.plus(index.offset))
        }
        Role::Slice(start, end) if last_below()? == Bound::ZERO => {
            let last = Bound::LENGTH.plus(-1);
            let drops_first =
                (index, start, end) == (Bound::ZERO, Bound::ZERO.plus(1), Bound::LENGTH);
            let drops_last = (index, start, end) == (last, Bound::ZERO, last);
            (drops_first || drops_last).then_some([Bound::ZERO, Bound::LENGTH])?
        }
        _ => return None,
    };
    let Analysis { elements, calls, read, .. } = analysis;
    let read = (0..body.params.len()).filter(|&at| read.contains(&body.params[at])).collect();
    let Recursion { sequence, counter, .. } = recursion;
    Some(RecursiveSum { sequence, counter, read, range, base, addend, step, elements, calls })
}

fn negation(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Equal => CompareOp::NotEqual,
        CompareOp::NotEqual => CompareOp::Equal,
        CompareOp::Less => CompareOp::GreaterOrEqual,
        CompareOp::LessOrEqual => CompareOp::Greater,
        CompareOp::Greater => CompareOp::LessOrEqual,
        CompareOp::GreaterOrEqual => CompareOp::Less,
    }
}

/// The same comparison with its operands exchanged.
fn converse(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Equal | CompareOp::NotEqual => op,
        CompareOp::Less => CompareOp::Greater,
        CompareOp::LessOrEqual => CompareOp::GreaterOrEqual,
        CompareOp::Greater => CompareOp::Less,
        CompareOp::GreaterOrEqual => CompareOp::LessOrEqual,
    }
}

struct Analysis<'a> {
    code: &'a Code,
    recursion: Option<Recursion<'a>>,
    /// A local that is not here is a weight.
    locals: FxHashMap<LocalId, Role>,
    /// Those others that were read.
    read: Vec<LocalId>,
    /// The one index at which the sequence is read.
    index: Option<Bound>,
    /// What every recursive call passes as the counter or, if there is none, as the sequence.
    next: Option<Role>,
    elements: Vec<ExprId>,
    calls: Vec<ExprId>,
}

impl<'a> Analysis<'a> {
    fn new(code: &'a Code, recursion: Option<Recursion<'a>>) -> Analysis<'a> {
        Analysis {
            code,
            recursion,
            locals: FxHashMap::default(),
            read: Vec::new(),
            index: None,
            next: None,
            elements: Vec::new(),
            calls: Vec::new(),
        }
    }

    /// Reads a condition as `moving op limit`, where the limit never changes.
    fn test(&mut self, condition: ExprId, moving: Bound) -> Option<(CompareOp, Bound)> {
        let ExprKind::Compare { op, left, right } = self.code.exprs[condition].kind else {
            return None;
        };
        let is_equation = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        let is_empty_text =
            self.code.exprs[right].kind == ExprKind::Literal(Literal::String("".into()));
        if is_equation && is_empty_text && self.role(left)? == Role::Sequence {
            return (moving == Bound::LENGTH).then_some((op, Bound::ZERO));
        }
        match (self.bound(left)?, self.bound(right)?) {
            (left, right) if left.origin == right.origin => None,
            (left, limit) if left == moving => Some((op, limit)),
            (limit, right) if right == moving => Some((converse(op), limit)),
            _ => None,
        }
    }

    fn bound(&mut self, id: ExprId) -> Option<Bound> {
        if let ExprKind::Local(local) = self.code.exprs[id].kind
            && is_integer(&self.code.locals[local].ty)
        {
            return self.recursion?.params.iter().position(|&it| it == local).map(Bound::parameter);
        }
        self.position(id)
    }

    fn position(&mut self, id: ExprId) -> Option<Bound> {
        match self.role(id)? {
            Role::Position(bound) => Some(bound),
            _ => None,
        }
    }

    fn weight(&mut self, id: ExprId) -> Option<Addend> {
        self.role(id)?.as_weight()
    }

    fn role(&mut self, id: ExprId) -> Option<Role> {
        let kind = &self.code.exprs[id].kind;
        match kind {
            ExprKind::Literal(Literal::Int(value)) => {
                Some(Role::Position(Bound::ZERO.plus((*value).into())))
            }
            ExprKind::Local(local) => Some(self.locals.get(local).copied().unwrap_or_else(|| {
                self.read.push(*local);
                Role::Weight(Addend::ANY)
            })),
            ExprKind::Arithmetic { op, domain: Domain::Int | Domain::Nat, left, right } => {
                arithmetic(*op, self.role(*left)?, self.role(*right)?)
            }
            ExprKind::Index { array, index } => self.element(id, *array, *index),
            ExprKind::Call { callee: Callee::Builtin(builtin), args } => {
                let args: Vec<ExprId> = args.iter().map(|(arg, _)| *arg).collect();
                self.builtin(id, *builtin, &args)
            }
            ExprKind::Call { callee: Callee::Function { function, type_args }, args }
                if self.recursion.is_some_and(|it| it.function == *function) =>
            {
                self.recursive_call(id, type_args, args)
            }
            ExprKind::If { condition, then, otherwise } => {
                self.weight(*condition)?;
                self.role(*then)?.or(self.role(*otherwise)?)
            }
            ExprKind::Match { scrutinee, arms } => {
                self.weight(*scrutinee)?;
                let first = self.role(arms.first()?.body)?;
                arms[1..].iter().try_fold(first, |role, arm| role.or(self.role(arm.body)?))
            }
            ExprKind::Block { statements, value } => {
                statements.iter().try_for_each(|statement| self.statement(statement))?;
                self.role(*value)
            }
            ExprKind::Hole
            | ExprKind::Old(_)
            | ExprKind::New(_)
            | ExprKind::Handle(_)
            | ExprKind::Resume { .. } => None,
            _ => self.of_weights(&kind.children()),
        }
    }

    /// The role of any pure operation on these operands.
    fn of_weights(&mut self, operands: &[ExprId]) -> Option<Role> {
        operands.iter().try_for_each(|&operand| self.weight(operand).map(drop))?;
        Some(Role::Weight(Addend::ANY))
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        let (Statement::Let { value, .. } | Statement::Discard(value)) = statement;
        if let Statement::Let { pattern, .. } = statement
            && let Pat::Bind(local) = self.code.pats[*pattern]
        {
            let role = self.role(*value)?;
            self.locals.insert(local, role);
            return Some(());
        }
        self.weight(*value).map(drop)
    }

    fn element(&mut self, id: ExprId, of: ExprId, index: ExprId) -> Option<Role> {
        let role = self.role(of)?;
        if role != Role::Sequence {
            role.as_weight()?;
            return self.of_weights(&[index]);
        }
        let index = self.position(index)?;
        self.elements.push(id);
        (*self.index.get_or_insert(index) == index).then_some(Role::Weight(Addend::ANY))
    }

    fn builtin(&mut self, id: ExprId, builtin: Builtin, args: &[ExprId]) -> Option<Role> {
        if let (Builtin::StringCharCode, &[text, index]) = (builtin, args) {
            return self.element(id, text, index);
        }
        let roles: Vec<Role> = args.iter().map(|&arg| self.role(arg)).collect::<Option<_>>()?;
        match (builtin, &roles[..]) {
            (Builtin::ArrayLength | Builtin::StringLength, [Role::Sequence]) => {
                Some(Role::Position(Bound::LENGTH))
            }
            (
                Builtin::ArraySlice | Builtin::StringSlice,
                &[Role::Sequence, Role::Position(start), Role::Position(end)],
            ) => Some(Role::Slice(start, end)),
            _ => {
                roles.iter().all(|it| it.as_weight().is_some()).then_some(Role::Weight(Addend::ANY))
            }
        }
    }

    fn recursive_call(
        &mut self,
        id: ExprId,
        type_args: &[Ty],
        args: &[(ExprId, Ty)],
    ) -> Option<Role> {
        let recursion = self.recursion?;
        let passed = type_args.iter().map(|ty| ty.substitute(recursion.type_args));
        if !passed.eq(recursion.type_args.iter().cloned()) {
            return None;
        }
        let moving = recursion.counter.unwrap_or(recursion.sequence);
        for (position, (&param, (arg, _))) in recursion.params.iter().zip(args).enumerate() {
            if position == moving {
                let next = self.role(*arg)?;
                if *self.next.get_or_insert(next) != next {
                    return None;
                }
            } else if self.code.exprs[*arg].kind != ExprKind::Local(param) {
                return None;
            }
        }
        self.calls.push(id);
        Some(Role::Sum(Addend::ZERO))
    }
}

fn arithmetic(op: ArithmeticOp, left: Role, right: Role) -> Option<Role> {
    let constant = |role| match role {
        Role::Position(Bound { origin: Origin::Zero, offset }) => Some(offset),
        _ => None,
    };
    Some(match (op, left, right, constant(left), constant(right)) {
        (ArithmeticOp::Add, Role::Position(bound), _, _, Some(offset))
        | (ArithmeticOp::Add, _, Role::Position(bound), Some(offset), _) => {
            Role::Position(bound.plus(offset))
        }
        (ArithmeticOp::Subtract, Role::Position(bound), _, _, Some(offset)) => {
            Role::Position(bound.plus(-offset))
        }
        (ArithmeticOp::Add, Role::Sum(sum), other, ..)
        | (ArithmeticOp::Add, other, Role::Sum(sum), ..) => Role::Sum(sum.plus(other.as_weight()?)),
        (ArithmeticOp::Subtract, Role::Sum(_), other, ..) => {
            other.as_weight()?;
            Role::Sum(Addend::ANY)
        }
        _ => {
            left.as_weight().and(right.as_weight())?;
            Role::Weight(Addend::ANY)
        }
    })
}
