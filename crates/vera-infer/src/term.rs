//! Expressions whose variables have identities and not indices, so that they can move between functions.

use vera_hir::{FunctionId, Name};
use vera_types::Ty;
use vera_types::core::Quantifier;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub(crate) head: Head,
    pub(crate) args: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Head {
    Variable(Variable),
    Int(i64),
    /// Any other constant, as it is written.
    Literal(String),
    /// An operator as it is written, with one operand or two.
    Operator(&'static str),
    Function(FunctionId),
    /// A built-in or a constructor.
    Named(Name),
    Index,
    Array,
    If,
    /// The operands are the bound and the body.
    Quantifier(Quantifier, Variable),
    /// With its result type, as it is written.
    Closure(Vec<Variable>, String),
    /// The operands are the scrutinee and the arms. Each pattern is text, with what it binds.
    Match(Vec<(String, Vec<Variable>)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    pub(crate) role: Role,
    pub(crate) slot: Name,
    pub(crate) ty: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Parameter(FunctionId, usize),
    Result(FunctionId),
    /// A part of a result that is a tuple.
    Part(FunctionId, usize),
    /// Numbered within the code that it was read from.
    Bound(u32),
}

impl Variable {
    /// The index of a quantifier that no code has written.
    pub(crate) fn index() -> Variable {
        Variable { role: Role::Bound(u32::MAX), slot: Name::new("Nat"), ty: Ty::Nat }
    }

    pub(crate) fn term(&self) -> Term {
        Term::new(Head::Variable(self.clone()), [])
    }

    pub(crate) fn is_result(&self) -> bool {
        matches!(self.role, Role::Result(_) | Role::Part(..))
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.ty.unrefined(), Ty::Int | Ty::Nat)
    }

    /// The name of a built-in on arrays or on strings, whichever this is.
    pub(crate) fn sequence_builtin(&self, operation: &str) -> Option<Head> {
        let family = match self.ty.unrefined() {
            Ty::Array(_) => "array",
            Ty::String => "string",
            _ => return None,
        };
        Some(Head::Named(Name::new(format!("{family}_{operation}"))))
    }

    pub(crate) fn length(&self) -> Option<Term> {
        Some(Term::new(self.sequence_builtin("length")?, [self.term()]))
    }

    /// Itself if it is an integer, or else its length.
    pub(crate) fn number(&self) -> Option<Term> {
        if self.is_integer() { Some(self.term()) } else { self.length() }
    }

    /// Whether a claim about the one may make sense of the other.
    pub(crate) fn is_like(&self, other: &Variable) -> bool {
        are_alike(&self.ty, &other.ty)
    }
}

fn are_alike(one: &Ty, other: &Ty) -> bool {
    match (one.unrefined(), other.unrefined()) {
        (Ty::Param(..), _) | (_, Ty::Param(..)) | (Ty::Int | Ty::Nat, Ty::Int | Ty::Nat) => true,
        (Ty::Data(one, _), Ty::Data(other, _)) if one != other => false,
        (one, other) => {
            std::mem::discriminant(one) == std::mem::discriminant(other)
                && one
                    .components()
                    .zip(other.components())
                    .all(|(one, other)| are_alike(one, other))
        }
    }
}

impl Term {
    pub(crate) fn new(head: Head, args: impl IntoIterator<Item = Term>) -> Term {
        Term { head, args: args.into_iter().collect() }
    }

    pub(crate) fn int(value: i64) -> Term {
        Term::new(Head::Int(value), [])
    }

    pub(crate) fn with(&self, operator: &'static str, right: &Term) -> Term {
        Term::new(Head::Operator(operator), [self.clone(), right.clone()])
    }

    pub(crate) fn plus(&self, offset: i64) -> Term {
        match offset {
            0 => self.clone(),
            1.. => self.with("+", &Term::int(offset)),
            _ => self.with("-", &Term::int(-offset)),
        }
    }

    pub(crate) fn forall(index: Variable, bound: Term, body: Term) -> Term {
        Term::new(Head::Quantifier(Quantifier::Forall, index), [bound, body])
    }

    /// As a person would write it. It takes no account of NaN, which the runs then show.
    pub(crate) fn negated(&self) -> Term {
        const OPPOSITES: [[&str; 2]; 3] = [["==", "!="], ["<", ">="], [">", "<="]];
        match (&self.head, &self.args[..]) {
            (Head::Operator("!"), [operand]) => operand.clone(),
            (Head::Operator("&&"), [left, right]) => left.negated().with("||", &right.negated()),
            (Head::Operator("||"), [left, right]) => left.negated().with("&&", &right.negated()),
            (Head::Quantifier(quantifier, index), [bound, body]) => {
                let other = if *quantifier == Quantifier::Forall {
                    Quantifier::Exists
                } else {
                    Quantifier::Forall
                };
                Term::new(Head::Quantifier(other, index.clone()), [bound.clone(), body.negated()])
            }
            (Head::Operator(operator), [left, right])
                if let Some(pair) = OPPOSITES.iter().find(|it| it.contains(operator)) =>
            {
                left.with(pair[usize::from(pair[0] == *operator)], right)
            }
            _ => Term::new(Head::Operator("!"), [self.clone()]),
        }
    }

    /// The two operands, if this is `operator`.
    pub(crate) fn operands(&self, operator: &'static str) -> Option<(&Term, &Term)> {
        match &self.args[..] {
            [left, right] if self.head == Head::Operator(operator) => Some((left, right)),
            _ => None,
        }
    }

    pub(crate) fn conjuncts(&self) -> Vec<&Term> {
        self.operands("&&")
            .map_or(vec![self], |(left, right)| [left.conjuncts(), right.conjuncts()].concat())
    }

    pub(crate) fn as_variable(&self) -> Option<&Variable> {
        if let Head::Variable(variable) = &self.head { Some(variable) } else { None }
    }

    /// Itself and every term in it, outer ones first.
    pub(crate) fn parts(&self) -> Vec<&Term> {
        let (mut found, mut next) = (vec![self], 0);
        while let Some(&term) = found.get(next) {
            found.extend(&term.args);
            next += 1;
        }
        found
    }

    pub(crate) fn size(&self) -> usize {
        1 + self.args.iter().map(Term::size).sum::<usize>()
    }

    pub(crate) fn contains(&self, part: &Term) -> bool {
        self == part || self.args.iter().any(|arg| arg.contains(part))
    }

    pub(crate) fn reads_result(&self) -> bool {
        self.as_variable().is_some_and(Variable::is_result)
            || self.args.iter().any(Term::reads_result)
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.parts()
            .into_iter()
            .filter_map(|it| if let Head::Function(id) = it.head { Some(id) } else { None })
    }

    /// The variables that the operand at `position` binds.
    pub(crate) fn binders(&self, position: usize) -> &[Variable] {
        match &self.head {
            Head::Quantifier(_, index) if position == 1 => std::slice::from_ref(index),
            Head::Closure(params, _) => params,
            Head::Match(patterns) if position > 0 => &patterns[position - 1].1,
            _ => &[],
        }
    }

    /// Each once, in the order in which they are read.
    pub(crate) fn free_variables(&self) -> Vec<Variable> {
        let mut found = Vec::from_iter(self.as_variable().cloned());
        for (position, arg) in self.args.iter().enumerate() {
            for variable in arg.free_variables() {
                if !found.contains(&variable) && !self.binders(position).contains(&variable) {
                    found.push(variable);
                }
            }
        }
        found
    }

    /// Replaces the outermost parts for which `replacement` gives a term.
    pub(crate) fn rewrite(&self, replacement: &impl Fn(&Term) -> Option<Term>) -> Term {
        replacement(self).unwrap_or_else(|| {
            Term::new(self.head.clone(), self.args.iter().map(|it| it.rewrite(replacement)))
        })
    }

    pub(crate) fn replace(&self, old: &Term, new: &Term) -> Term {
        self.rewrite(&|part| (part == old).then(|| new.clone()))
    }

    /// Puts all the `values` in place of their `variables` at once.
    pub(crate) fn substitute(&self, variables: &[Variable], values: &[Term]) -> Term {
        self.rewrite(&|part| {
            values.get(variables.iter().position(|it| Some(it) == part.as_variable())?).cloned()
        })
    }
}
