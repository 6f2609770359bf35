//! To a built-in that only calls them, two pure closures with the same code and the same captured values are one.
//! So a fold, a filter or a sort that is written twice gives one result.
//!
//! That holds only of a closure that goes nowhere else, because a generic `==` can tell which
//! expression made it.

use std::mem::{Discriminant, discriminant};

use indexmap::IndexSet;
use vera_hir::FunctionId;
use vera_smt::Term;
use vera_types::core::{
    ArithmeticOp, Callee, Closure, CompareOp, Domain, ExprKind, Literal, LocalId, LogicOp, Pat,
    PatId, Quantifier, Statement,
};
use vera_types::{Builtin, Ty};

use super::symbols::Uninterpreted;
use super::{Encoder, Frame, SymbolicValue, triggers};

/// The code of a closure, free of where it is written.
#[derive(Default, PartialEq)]
pub(super) struct ClosureShape(Vec<Part>);

#[derive(PartialEq)]
enum Part {
    /// With the number of its children.
    Expr(Discriminant<ExprKind>, usize),
    /// With the number of its children.
    Pattern(Discriminant<Pat>, usize),
    Statement(Discriminant<Statement>),
    Callee(Discriminant<Callee>),
    /// Numbered in the order of binding.
    Bound(usize),
    /// Numbered in the order of first use.
    Captured(usize),
    Type(Ty),
    Literal(Literal),
    Arithmetic(ArithmeticOp, Domain),
    Compare(CompareOp),
    Logic(LogicOp),
    Quantifier(Quantifier),
    Constructor(u32),
    Function(FunctionId),
    Builtin(Builtin),
}

/// Whether the built-in does nothing with its last argument but call it.
pub(super) fn only_calls_its_function(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        ArrayAll
            | ArrayAny
            | ArrayFilter
            | ArrayFind
            | ArrayFold
            | ArrayMap
            | ArrayMapi
            | ArraySortBy
            | OptionAndThen
            | OptionMap
            | ResultMap
    )
}

impl<'db> Encoder<'db> {
    /// The term of a pure closure of the type `ty` that is written as the argument of such a built-in.
    pub(super) fn closure_term(&mut self, frame: &Frame<'db>, closure: &Closure, ty: &Ty) -> Term {
        let sort = self.sort(ty);
        let Some((mut shape, captured)) = describe(frame, closure) else { return self.fresh(sort) };
        let representatives = &mut self.sorts.representatives;
        for part in &mut shape.0 {
            match part {
                Part::Type(ty) => *ty = representatives.ty(self.db, ty.clone()),
                Part::Function(callee) => *callee = representatives.function(self.db, *callee),
                _ => {}
            }
        }
        let known = self.closure_shapes.iter().position(|known| *known == shape);
        let position = known.unwrap_or_else(|| {
            self.closure_shapes.push(shape);
            self.closure_shapes.len() - 1
        });
        let term = self.symbol_of(Uninterpreted::Closure(position), &captured, ty);
        // The term will be part of triggers.
        if triggers::is_matchable(&self.terms, term) {
            term
        } else if self.terms.free_variables(term) == 0 {
            self.named(term, sort)
        } else {
            self.fresh(sort)
        }
    }
}

/// The shape and the captured values, unless the closure's result may depend on anything else.
fn describe<'f>(
    frame: &'f Frame<'_>,
    closure: &Closure,
) -> Option<(ClosureShape, Vec<&'f SymbolicValue>)> {
    if !frame.replaced.is_empty() {
        return None;
    }
    let mut writer =
        ShapeWriter { frame, parts: Vec::new(), bound: IndexSet::new(), captured: IndexSet::new() };
    writer.signature(closure)?;
    let mut only_called = Vec::new();
    // An expression comes before its children, so each local is bound before it is used.
    for id in frame.code.descendants(closure.body) {
        let expr = &frame.code.exprs[id];
        match &expr.kind {
            ExprKind::Call { callee: Callee::Builtin(builtin), args }
                if only_calls_its_function(*builtin) =>
            {
                only_called.extend(args.last().map(|(arg, _)| *arg));
            }
            ExprKind::Closure(_) if !only_called.contains(&id) => return None,
            _ => {}
        }
        writer.parts.push(Part::Expr(discriminant(&expr.kind), expr.kind.children().len()));
        writer.ty(&expr.ty);
        writer.expr(&expr.kind)?;
    }
    let captured = writer.captured.iter().map(|&local| frame.locals.get(local));
    let captured: Vec<&SymbolicValue> = captured.collect::<Option<_>>()?;
    writer.parts.extend(captured.iter().map(|value| Part::Type(value.ty.clone())));
    Some((ClosureShape(writer.parts), captured))
}

struct ShapeWriter<'a, 'db> {
    frame: &'a Frame<'db>,
    parts: Vec<Part>,
    bound: IndexSet<LocalId>,
    captured: IndexSet<LocalId>,
}

impl ShapeWriter<'_, '_> {
    fn ty(&mut self, ty: &Ty) {
        self.parts.push(Part::Type(self.frame.ty(ty)));
    }

    fn bind(&mut self, local: LocalId) {
        let (number, _) = self.bound.insert_full(local);
        self.parts.extend([Part::Bound(number), Part::Type(self.frame.local_ty(local))]);
    }

    fn signature(&mut self, closure: &Closure) -> Option<()> {
        closure.params.iter().for_each(|&param| self.bind(param));
        self.ty(&closure.result);
        closure.effects.is_pure().then_some(())
    }

    /// Writes all of an expression but its children.
    fn expr(&mut self, kind: &ExprKind) -> Option<()> {
        match kind {
            ExprKind::Literal(literal) => self.parts.push(Part::Literal(literal.clone())),
            ExprKind::Local(local) => self.parts.push(match self.bound.get_index_of(local) {
                Some(number) => Part::Bound(number),
                None => Part::Captured(self.captured.insert_full(*local).0),
            }),
            ExprKind::Arithmetic { op, domain, .. } => {
                self.parts.push(Part::Arithmetic(*op, *domain));
            }
            ExprKind::Compare { op, .. } => self.parts.push(Part::Compare(*op)),
            ExprKind::Logic { op, .. } => self.parts.push(Part::Logic(*op)),
            ExprKind::Construct { constructor, .. } => {
                self.parts.push(Part::Constructor(*constructor));
            }
            ExprKind::Call { callee, args } => {
                self.callee(callee)?;
                args.iter().for_each(|(_, ty)| self.ty(ty));
            }
            ExprKind::Closure(closure) => self.signature(closure)?,
            ExprKind::Match { arms, .. } => arms.iter().for_each(|arm| self.pattern(arm.pattern)),
            ExprKind::Block { statements, .. } => {
                for statement in statements {
                    self.parts.push(Part::Statement(discriminant(statement)));
                    if let Statement::Let { pattern, .. } = statement {
                        self.pattern(*pattern);
                    }
                }
            }
            ExprKind::Quantify { quantifier, index, result, .. } => {
                self.parts.push(Part::Quantifier(*quantifier));
                self.bind(*index);
                self.ty(result);
            }
            ExprKind::Interpolate(_)
            | ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Index { .. }
            | ExprKind::Array(_)
            | ExprKind::Tuple(_)
            | ExprKind::Apply { .. }
            | ExprKind::If { .. }
            | ExprKind::Assert(_)
            | ExprKind::Assume(_) => {}
            ExprKind::Hole
            | ExprKind::Old(_)
            | ExprKind::New(_)
            | ExprKind::Handle(_)
            | ExprKind::Resume { .. } => return None,
        }
        Some(())
    }

    fn callee(&mut self, callee: &Callee) -> Option<()> {
        self.parts.push(Part::Callee(discriminant(callee)));
        match callee {
            Callee::Function { function, type_args } => {
                self.parts.push(Part::Function(*function));
                type_args.iter().for_each(|ty| self.ty(ty));
            }
            Callee::Builtin(builtin) => self.parts.push(Part::Builtin(*builtin)),
            Callee::Compare | Callee::Hash | Callee::Show => {}
            Callee::Operation { .. }
            | Callee::UserOperation { .. }
            | Callee::AbilityOperation { .. } => return None,
        }
        Some(())
    }

    fn pattern(&mut self, id: PatId) {
        let pattern = &self.frame.code.pats[id];
        let children: &[PatId] = match pattern {
            Pat::Tuple(fields) | Pat::Constructor { fields, .. } => fields,
            Pat::Wildcard | Pat::Bind(_) | Pat::Literal(_) => &[],
        };
        self.parts.push(Part::Pattern(discriminant(pattern), children.len()));
        match pattern {
            Pat::Bind(local) => self.bind(*local),
            Pat::Literal(literal) => self.parts.push(Part::Literal(literal.clone())),
            Pat::Constructor { constructor, .. } => {
                self.parts.push(Part::Constructor(*constructor))
            }
            Pat::Wildcard | Pat::Tuple(_) => {}
        }
        children.iter().for_each(|&child| self.pattern(child));
    }
}
