//! Turns the core into terms. Each `let` is replaced by its value, so that a term reads only parameters.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use vera_hir::{Db, FunctionId, Name};
use vera_types::core::{
    ArithmeticOp, Callee, Code, CompareOp, ExprId, ExprKind, Literal, LocalId, LogicOp, Pat, PatId,
    Statement,
};
use vera_types::{Builtin, data_def};

use crate::term::{Head, Role, Term, Variable};

/// Each `let` that is replaced can double a term.
const MAX_TERM_SIZE: usize = 200;

/// A call in a body.
pub(crate) struct Call {
    pub(crate) callee: FunctionId,
    /// `None` for one that reads what a pattern has bound, or has an effect.
    pub(crate) args: Vec<Option<Term>>,
    /// What is known to hold when it is made.
    pub(crate) path: Vec<Term>,
}

/// What a walk over a body has found.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) calls: Vec<Call>,
    /// What its assertions, indices and divisions need, each with its path.
    pub(crate) checks: Vec<(Vec<Term>, Term)>,
    /// Of each `if`.
    pub(crate) conditions: Vec<Term>,
}

pub(crate) struct Reader<'a> {
    db: &'a dyn Db,
    code: &'a Code,
    values: FxHashMap<LocalId, Term>,
    path: Vec<Term>,
    pub(crate) findings: Findings,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        db: &'a dyn Db,
        code: &'a Code,
        locals: impl IntoIterator<Item = (LocalId, Term)>,
    ) -> Self {
        Self {
            db,
            code,
            values: locals.into_iter().collect(),
            path: Vec::new(),
            findings: Findings::default(),
        }
    }

    /// `None` if a contract could not say it. Its parts are walked all the same.
    pub(crate) fn term(&mut self, id: ExprId) -> Option<Term> {
        let kind = &self.code.exprs[id].kind;
        let (head, args) = match kind {
            ExprKind::Local(local) => return self.values.get(local).cloned(),
            ExprKind::Block { statements, value } => {
                statements.iter().for_each(|statement| self.statement(statement));
                return self.term(*value);
            }
            &ExprKind::If { condition, then, otherwise } => {
                let condition = self.term(condition);
                self.findings.conditions.extend(condition.clone());
                let then = self.under(condition.clone(), then);
                let otherwise = self.under(condition.as_ref().map(Term::negated), otherwise);
                (Some(Head::If), vec![condition, then, otherwise])
            }
            &ExprKind::Logic { op, left, right } => {
                let left = self.term(left);
                let passed =
                    if op == LogicOp::Or { left.as_ref().map(Term::negated) } else { left.clone() };
                (self.head(kind), vec![left, self.under(passed, right)])
            }
            _ => (
                self.head(kind),
                kind.children().into_iter().map(|child| self.term(child)).collect(),
            ),
        };
        self.note(kind, &args);
        let term = Term::new(head?, args.into_iter().collect::<Option<Vec<_>>>()?);
        Some(term).filter(|term| term.size() <= MAX_TERM_SIZE)
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Discard(value) => _ = self.term(value),
            Statement::Let { pattern, value } => {
                if let (Some(value), Pat::Bind(local)) =
                    (self.term(value), &self.code.pats[pattern])
                {
                    self.values.insert(*local, value);
                }
            }
        }
    }

    fn under(&mut self, condition: Option<Term>, id: ExprId) -> Option<Term> {
        let outer = self.path.len();
        self.path.extend(condition.iter().flat_map(Term::conjuncts).cloned());
        let term = self.term(id);
        self.path.truncate(outer);
        term
    }

    fn note(&mut self, kind: &ExprKind, args: &[Option<Term>]) {
        let inside = |sequence: &Term, length: &'static str, index: &Term| {
            let length = Term::new(Head::Named(Name::new(length)), [sequence.clone()]);
            vec![Term::int(0).with("<=", index), index.with("<", &length)]
        };
        let needed = match (kind, args) {
            (ExprKind::Call { callee: Callee::Function { function, .. }, .. }, _) => {
                return self.findings.calls.push(Call {
                    callee: *function,
                    args: args.to_vec(),
                    path: self.path.clone(),
                });
            }
            (ExprKind::Assert(_), [Some(condition)]) => vec![condition.clone()],
            (ExprKind::Index { .. }, [Some(array), Some(index)]) => {
                inside(array, "array_length", index)
            }
            (
                ExprKind::Call { callee: Callee::Builtin(Builtin::StringCharCode), .. },
                [Some(text), Some(index)],
            ) => inside(text, "string_length", index),
            (
                ExprKind::Arithmetic { op: ArithmeticOp::Divide | ArithmeticOp::Remainder, .. },
                [_, Some(divisor)],
            ) => {
                vec![divisor.with("!=", &Term::int(0))]
            }
            _ => return,
        };
        self.findings.checks.extend(needed.into_iter().map(|it| (self.path.clone(), it)));
    }

    /// It also binds the variables that the operands may read.
    fn head(&mut self, kind: &ExprKind) -> Option<Head> {
        let named = |name: &str| Head::Named(Name::new(name));
        Some(match kind {
            ExprKind::Literal(Literal::Int(value)) => Head::Int(*value),
            ExprKind::Literal(other) => Head::Literal(literal(other)?),
            ExprKind::Not(_) => Head::Operator("!"),
            ExprKind::Negate(_) => Head::Operator("-"),
            ExprKind::Arithmetic { op, .. } => Head::Operator(match op {
                ArithmeticOp::Add => "+",
                ArithmeticOp::Subtract => "-",
                ArithmeticOp::Multiply => "*",
                ArithmeticOp::Divide => "/",
                ArithmeticOp::Remainder => "%",
            }),
            ExprKind::Compare { op, .. } => Head::Operator(match op {
                CompareOp::Equal => "==",
                CompareOp::NotEqual => "!=",
                CompareOp::Less => "<",
                CompareOp::LessOrEqual => "<=",
                CompareOp::Greater => ">",
                CompareOp::GreaterOrEqual => ">=",
            }),
            ExprKind::Logic { op, .. } => Head::Operator(match op {
                LogicOp::And => "&&",
                LogicOp::Or => "||",
                LogicOp::Implies => "==>",
            }),
            ExprKind::Index { .. } => Head::Index,
            ExprKind::Array(_) => Head::Array,
            ExprKind::Tuple(_) => named("Tuple"),
            ExprKind::Construct { data, constructor, fields } => {
                let name = &data_def(self.db, *data).constructors.get(*constructor as usize)?.name;
                if fields.is_empty() { Head::Literal(name.to_string()) } else { named(name) }
            }
            ExprKind::Call { callee: Callee::Function { function, .. }, .. } => {
                Head::Function(*function)
            }
            ExprKind::Call { callee: Callee::Builtin(builtin), .. } => named(builtin.name()),
            ExprKind::Apply { .. } => named("apply_fn"),
            ExprKind::Quantify { quantifier, index, .. } => {
                Head::Quantifier(*quantifier, self.bind(*index))
            }
            ExprKind::Closure(closure) => {
                let params = closure.params.iter().map(|&param| self.bind(param)).collect();
                Head::Closure(params, closure.result.display(self.db))
            }
            ExprKind::Match { arms, .. } => {
                let pattern = |arm: &vera_types::core::Arm| {
                    let mut bound = Vec::new();
                    self.pattern(arm.pattern, &mut bound).map(|text| (text, bound))
                };
                Head::Match(arms.iter().map(pattern).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn bind(&mut self, id: LocalId) -> Variable {
        let local = &self.code.locals[id];
        let variable = Variable {
            role: Role::Bound(id.into_raw().into()),
            slot: local.slot.clone(),
            ty: local.ty.clone(),
        };
        self.values.insert(id, variable.term());
        variable
    }

    fn pattern(&mut self, id: PatId, bound: &mut Vec<Variable>) -> Option<String> {
        let (name, parts) = match &self.code.pats[id] {
            Pat::Wildcard => return Some("_".to_owned()),
            Pat::Literal(value) => return literal(value),
            Pat::Bind(local) => {
                bound.push(self.bind(*local));
                return Some(format!("@{}", self.code.locals[*local].slot));
            }
            Pat::Tuple(parts) => ("Tuple", parts),
            Pat::Constructor { data, constructor, fields } => (
                data_def(self.db, *data).constructors.get(*constructor as usize)?.name.as_str(),
                fields,
            ),
        };
        let parts =
            parts.iter().map(|&part| self.pattern(part, bound)).collect::<Option<Vec<_>>>()?;
        Some(if parts.is_empty() {
            name.to_owned()
        } else {
            format!("{name}({})", parts.iter().format(", "))
        })
    }
}

/// `None` for one that takes escapes or an exponent to write.
fn literal(literal: &Literal) -> Option<String> {
    let is_plain = |it: char| matches!(it, ' '..='~') && !matches!(it, '"' | '\\');
    match literal {
        Literal::Int(value) => Some(value.to_string()),
        Literal::Bool(value) => Some(value.to_string()),
        Literal::Unit => Some("()".to_owned()),
        Literal::Float(bits) => {
            Some(format!("{:?}", f64::from_bits(*bits))).filter(|it| !it.contains('e'))
        }
        Literal::String(text) => text.chars().all(is_plain).then(|| format!("\"{text}\"")),
    }
}
