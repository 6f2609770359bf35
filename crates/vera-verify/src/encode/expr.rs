//! The one exhaustive pass over expressions.

use vera_hir::Site;
use vera_smt::{Sort, Term};
use vera_types::Ty;
use vera_types::core::{Callee, Code, Expr, ExprId, ExprKind, Literal, Statement};

use super::cases::MAX_CHAIN_LENGTH;
use super::evaluation::is_worth_running;
use super::facts::RuntimeCheck;
use super::{Encoder, FactOrigin, Frame, Mode, SymbolicValue};
use crate::limit::{Limit, MAX_STRING_BYTES};
use crate::obligation::{CheckKind, CheckTarget, Fidelity};
use crate::terms::FALSE;
use crate::type_structure;

impl<'db> Encoder<'db> {
    pub(super) fn eval(&mut self, frame: &mut Frame<'db>, id: ExprId) -> SymbolicValue {
        if let Some((_, value)) = frame.replaced.iter().find(|(replaced, _)| *replaced == id) {
            return value.clone();
        }
        let may_be_run = self.context.in_specification && !self.context.is_known_to_pass;
        self.at_width(frame, id, |encoder, frame| {
            if may_be_run && is_worth_running(frame.code, id) {
                encoder.run_and_encode(frame, id)
            } else {
                encoder.encode_expression(frame, id)
            }
        })
    }

    pub(super) fn encode_expression(
        &mut self,
        frame: &mut Frame<'db>,
        id: ExprId,
    ) -> SymbolicValue {
        let expr = &frame.code.exprs[id];
        let (ty, site) = (frame.ty(&expr.ty), expr.site);
        match &expr.kind {
            // c:  the constant itself
            ExprKind::Literal(literal) => self.literal(literal, &ty),
            // ? : T  is  fresh T
            ExprKind::Hole => self.fresh_value(&ty, Fidelity::Unmodelled),
            // x:  the value that was bound, with the type that was established for it
            ExprKind::Local(local) => {
                let value = frame.locals.get(*local).expect("a valid core binds each slot first");
                value.clone().limited_to(self.context.max_fidelity)
            }
            // "\(a)\(b)"  is  show(a) ++ show(b)
            ExprKind::Interpolate(parts) => self.interpolate(frame, parts),
            // !a:  the negation of a
            ExprKind::Not(operand) => {
                let operand = self.eval_as(frame, *operand, &Ty::Bool);
                SymbolicValue::new(self.terms.not(operand.term), Ty::Bool, operand.fidelity)
            }
            // -a:  assert MIN <= -a <= MAX, unless a is a float
            ExprKind::Negate(operand) => {
                let operand = self.eval_as(frame, *operand, &ty);
                self.negate(&operand, site)
            }
            // a + b:  assert MIN <= a + b <= MAX, and likewise for - and *
            // a - b on Nats:  assert b <= a
            // a / b and a % b:  assert b != 0;  for /, assert !(a == MIN && b == -1)
            ExprKind::Arithmetic { op, domain, left, right } => {
                self.arithmetic(frame, *op, *domain, [*left, *right], site)
            }
            // a == b:  identity, except that floats compare as IEEE 754 says, at any depth
            ExprKind::Compare { op, left, right } => {
                let (left, right) = (self.eval(frame, *left), self.eval(frame, *right));
                self.compare(*op, left, right)
            }
            // a && b and a ==> b:  b runs under pc && a
            // a || b:  b runs under pc && !a
            ExprKind::Logic { op, left, right } => self.logic(frame, *op, *left, *right),
            // a[i]:  assert 0 <= i < length(a);  assume element(a, i) has the type of the elements
            ExprKind::Index { array, index } => {
                let array = self.eval(frame, *array);
                let index = self.eval_as(frame, *index, &Ty::Int);
                self.index(&array, &index, &ty, site)
            }
            // [a, b] : Array<T>:  enter a : T;  enter b : T;  define its length and elements
            ExprKind::Array(elements) => self.array_literal(frame, elements, &ty),
            // Tuple(a, b) : Tuple<S, T>:  enter a : S;  enter b : T
            ExprKind::Tuple(fields) => self.construction(frame, ty, 0, fields, site),
            // C(a):  enter a : the type of its field;  assert invariant(C(a))
            ExprKind::Construct { constructor, fields, .. } => {
                self.construction(frame, ty, *constructor, fields, site)
            }
            // f(a):  enter a : the type of its parameter;  then see `call`
            ExprKind::Call { callee, args } => {
                let value = self.call(frame, callee, args, ty, site);
                self.after_call(frame.code, id, value)
            }
            // apply_fn(f, a):  enter a : the type of its parameter;  then see `apply`
            ExprKind::Apply { function, args } => {
                let value = self.application(frame, *function, args, &ty);
                self.after_call(frame.code, id, value)
            }
            // fn(x : S -> T) { b }:  in isolation, with x = fresh S, enter b : T;  the value is fresh
            ExprKind::Closure(closure) => self.closure(frame, closure),
            // if c then a else b:  a runs under pc && c, and b under pc && !c;  the value is
            // ite(c, a, b), and pc is the disjunction of the conditions that the branches end in
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(frame, *condition, [*then, *otherwise], &ty)
            }
            // match v { p -> a, q -> b }:  a runs under pc && v is p;  the last arm runs under
            // the negation of the others, with assume v is q, since a match is exhaustive
            ExprKind::Match { scrutinee, arms } => self.matching(frame, *scrutinee, arms, &ty),
            // let x : T = a; b:  enter a : T;  then b, with x = a
            ExprKind::Block { statements, value } => {
                for statement in statements {
                    self.statement(frame, statement);
                }
                self.eval(frame, *value)
            }
            // assert(c):  assert c
            ExprKind::Assert(condition) => self.assertion(frame, *condition, site),
            // assume(c):  assume c, in the subject's own code only
            ExprKind::Assume(condition) => self.assumption(frame, *condition, site),
            // forall(n, fn(i) { b }):  the checks of b are raised for a fresh i with 0 <= i < n;
            // the value is the quantified formula, or havoc Bool if b performs an effect
            ExprKind::Quantify { quantifier, bound, index, body, result } => {
                self.quantify(frame, *quantifier, *bound, *index, *body, &frame.ty(result))
            }
            // old(State<T>):  the cell on entry;  assume it has the type T
            ExprKind::Old(effect) => {
                self.state_in(&frame.entry, &effect.substitute(&frame.type_args), &ty)
            }
            // new(State<T>):  the cell on return;  assume it has the type T
            ExprKind::New(effect) => {
                self.state_in(&frame.exit, &effect.substitute(&frame.type_args), &ty)
            }
            // handle[E] { clauses } in { b }:  see `handle`
            ExprKind::Handle(handler) => self.handle(frame, handler, &ty),
            // resume(v):  enter v : the operation's result type;  then see `resume`
            ExprKind::Resume { value, expected } => {
                let expected = frame.ty(expected);
                let value = self.eval_into(frame, *value, &expected);
                self.resume(value, &ty)
            }
        }
    }

    /// `Never` has no values, so what follows a call that gives one is not reached.
    ///
    /// A hole that nothing gives a type is a `Never` too, and the code after `same(?)` must not
    /// look proved. So in code with a hole, only an operation counts.
    fn after_call(&mut self, code: &Code, call: ExprId, value: SymbolicValue) -> SymbolicValue {
        let Expr { kind, ty, .. } = &code.exprs[call];
        if *ty.unrefined() != Ty::Never {
            return value;
        }
        let is_operation = matches!(
            kind,
            ExprKind::Call { callee: Callee::Operation { .. } | Callee::UserOperation { .. }, .. }
        );
        if is_operation || !code.has_hole {
            self.path.condition = FALSE;
        }
        value
    }

    /// Evaluates to the sort of `ty`, with no claim that the value has that type.
    pub(super) fn eval_as(&mut self, frame: &mut Frame<'db>, id: ExprId, ty: &Ty) -> SymbolicValue {
        let value = self.eval(frame, id);
        self.coerce(value, ty)
    }

    /// Evaluates a value that enters the declared type `ty`.
    pub(super) fn eval_into(
        &mut self,
        frame: &mut Frame<'db>,
        id: ExprId,
        ty: &Ty,
    ) -> SymbolicValue {
        let value = self.eval(frame, id);
        self.narrow(value, ty, frame.code.exprs[id].site)
    }

    /// Evaluates every argument before checking any, as a call does.
    pub(super) fn arguments(
        &mut self,
        frame: &mut Frame<'db>,
        args: impl Iterator<Item = (ExprId, Ty)>,
    ) -> Vec<SymbolicValue> {
        let evaluated: Vec<_> = args.map(|(id, ty)| (self.eval(frame, id), ty, id)).collect();
        evaluated
            .into_iter()
            .map(|(value, ty, id)| self.narrow(value, &ty, frame.code.exprs[id].site))
            .collect()
    }

    /// Evaluates a contract clause, predicate or assertion.
    pub(super) fn condition(&mut self, frame: &mut Frame<'db>, id: ExprId) -> SymbolicValue {
        self.with(
            |context| context.in_specification = true,
            |encoder| encoder.eval_as(frame, id, &Ty::Bool),
        )
    }

    pub(super) fn literal(&mut self, literal: &Literal, ty: &Ty) -> SymbolicValue {
        let (term, ty) = match literal {
            Literal::Int(value) if *ty.unrefined() == Ty::Byte => {
                (self.terms.int(*value), Ty::Byte)
            }
            Literal::Int(value) if *value >= 0 => (self.terms.int(*value), Ty::Nat),
            Literal::Int(value) => (self.terms.int(*value), Ty::Int),
            Literal::Float(bits) => (self.terms.float(f64::from_bits(*bits)), Ty::Float),
            Literal::Bool(value) => (self.terms.bool(*value), Ty::Bool),
            Literal::String(text) if text.len() > MAX_STRING_BYTES => {
                self.reach_limit(Limit::StringLength);
                return self.havoc(&Ty::String);
            }
            Literal::String(text) => (self.terms.string(text.as_bytes()), Ty::String),
            Literal::Unit => return self.unit(),
        };
        SymbolicValue::new(term, ty, Fidelity::Core)
    }

    pub(super) fn statement(&mut self, frame: &mut Frame<'db>, statement: &Statement) {
        match statement {
            Statement::Let { pattern, value: written } => {
                let mut value = self.eval(frame, *written);
                if is_input(frame.code, *written) {
                    value.fidelity = Fidelity::Input;
                }
                self.bind(frame, *pattern, value, *written);
            }
            Statement::Discard(value) => {
                self.eval(frame, *value);
            }
        }
    }

    fn assertion(&mut self, frame: &mut Frame<'db>, id: ExprId, site: Site) -> SymbolicValue {
        let condition = self.condition(frame, id);
        self.assert_then_assume(RuntimeCheck {
            target: CheckTarget::Code(frame.code.exprs[id].site),
            ..RuntimeCheck::at(site, CheckKind::Assert, condition.term, condition.fidelity)
        });
        self.note_premise_fidelity(condition.fidelity);
        self.unit()
    }

    /// Believed in the subject's own code alone, where it draws a warning. It is not checked at
    /// run time, so it says nothing of code that has merely run.
    fn assumption(&mut self, frame: &mut Frame<'db>, id: ExprId, site: Site) -> SymbolicValue {
        if self.context.mode == Mode::Assert {
            let condition = self.condition(frame, id);
            self.assume_promise(condition.term, FactOrigin::Premise);
            self.note_premise_fidelity(condition.fidelity);
            self.output.premises.core &= condition.fidelity == Fidelity::Core;
            self.output.assumptions.push(site);
        }
        self.unit()
    }

    fn interpolate(&mut self, frame: &mut Frame<'db>, parts: &[ExprId]) -> SymbolicValue {
        // Z3 flattens every prefix of a chain, so a long one is joined by halves.
        if parts.len() > MAX_CHAIN_LENGTH {
            let (left, right) = parts.split_at(parts.len() / 2);
            let [left, right] = [left, right].map(|half| self.interpolate(frame, half));
            let text = self.concatenate(left.term, right.term);
            return SymbolicValue::new(text, Ty::String, left.fidelity.limited_to(right.fidelity));
        }
        let mut text: Term = self.terms.string(b"");
        let mut fidelity = Fidelity::Modelled;
        for &part in parts {
            let value = self.eval(frame, part);
            let shown = self.show(&value, frame.code.exprs[part].site);
            text = self.concatenate(text, shown.term);
            fidelity = fidelity.limited_to(shown.fidelity);
        }
        SymbolicValue::new(text, Ty::String, fidelity)
    }

    /// A condition of which nothing is known.
    pub(super) fn fresh_condition(&mut self) -> Term {
        self.fresh(Sort::Bool)
    }

    /// Gives two operands one sort, that of the one whose type has no `Never` in it.
    pub(super) fn align(
        &mut self,
        left: SymbolicValue,
        right: SymbolicValue,
    ) -> (SymbolicValue, SymbolicValue) {
        if type_structure::erase(&left.ty).any(&mut |ty| matches!(ty, Ty::Unknown | Ty::Never)) {
            (self.coerce(left, &right.ty), right)
        } else {
            let right = self.coerce(right, &left.ty);
            (left, right)
        }
    }
}

/// Whether the value comes straight from effect operations.
fn is_input(code: &Code, id: ExprId) -> bool {
    match &code.exprs[id].kind {
        ExprKind::Tuple(parts) => parts.iter().all(|&part| is_input(code, part)),
        kind => matches!(kind, ExprKind::Call { callee: Callee::Operation { .. }, .. }),
    }
}
