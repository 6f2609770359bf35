//! Builds Z3's terms for a problem: each once, and only when asked for.

use std::cell::Cell;
use std::fmt::Display;

use vera_smt_ir::{FunctionRef, Node, Op, Problem, Sort, SortRef, Term};
use z3_sys::*;

use super::context::{Error, Handles, c_string, checked};
use super::sort_table::{SortTable, Z3Constructor};

pub(super) struct Terms<'a> {
    pub(super) problem: &'a Problem,
    pub(super) sort_table: &'a SortTable,
    handles: Handles,
    built: Vec<Option<Z3_ast>>,
    functions: Vec<Cell<Option<Z3_func_decl>>>,
}

impl<'a> Terms<'a> {
    pub(super) fn new(problem: &'a Problem, sort_table: &'a SortTable) -> Terms<'a> {
        Terms {
            problem,
            sort_table,
            handles: Handles::new(&sort_table.handles.context),
            built: vec![None; problem.nodes.len()],
            functions: vec![Cell::new(None); problem.functions.len()],
        }
    }

    pub(super) fn get(&mut self, root: Term) -> Result<Z3_ast, Error> {
        self.get_with(root, |_| true, |terms, term| terms.build(term))
    }

    /// Builds `root` with `build`. The children of a node are built first, if `enters` accepts it.
    pub(super) fn get_with(
        &mut self,
        root: Term,
        enters: impl Fn(&Node) -> bool,
        mut build: impl FnMut(&Self, Term) -> Result<Z3_ast, Error>,
    ) -> Result<Z3_ast, Error> {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            if self.built[term.index()].is_none() {
                let node = self.problem.node(term);
                let waiting = pending.len();
                if enters(node) {
                    let missing = |child: &Term| self.built[child.index()].is_none();
                    pending.extend(node.children().rev().filter(missing));
                }
                if pending.len() > waiting {
                    continue;
                }
                self.built[term.index()] = Some(build(self, term)?);
            }
            pending.pop();
        }
        checked(self.built[root.index()])
    }

    /// Builds a term whose children are already built.
    pub(super) fn build(&self, term: Term) -> Result<Z3_ast, Error> {
        match self.problem.node(term) {
            Node::Bool(true) => self.apply(Op::And, &[]),
            Node::Bool(false) => self.apply(Op::Or, &[]),
            Node::Int(value) => self.int(*value),
            Node::Float(bits) => self.float(*bits),
            Node::String(bytes) => self.string(bytes),
            Node::Variable { id, sort } => {
                self.uninterpreted(format_args!("x{id}"), &[], self.sort_table.sort(*sort)?)
            }
            Node::Apply(op, operands) => self.apply(*op, &self.all(operands)?),
            Node::Forall { variables, triggers, body } => self.forall(variables, triggers, *body),
        }
    }

    pub(super) fn all(&self, terms: &[Term]) -> Result<Vec<Z3_ast>, Error> {
        checked(terms.iter().map(|term| self.built[term.index()]).collect())
    }

    pub(super) fn int(&self, value: i128) -> Result<Z3_ast, Error> {
        let sort = self.sort_table.sort(Sort::Int)?;
        self.handles.term(match i64::try_from(value) {
            // SAFETY: the sort is held.
            Ok(small) => unsafe { Z3_mk_int64(self.raw(), small, sort) },
            // SAFETY: the sort is held, and the C string outlives the call.
            Err(_) => unsafe { Z3_mk_numeral(self.raw(), c_string(value)?.as_ptr(), sort) },
        })
    }

    fn float(&self, bits: u64) -> Result<Z3_ast, Error> {
        let c = self.raw();
        // SAFETY: the sort is held before it is used.
        let part = |shift: u32, width: u32| unsafe {
            let sort = self.handles.sort(Z3_mk_bv_sort(c, width))?;
            self.handles.term(Z3_mk_unsigned_int64(c, (bits >> shift) & ((1 << width) - 1), sort))
        };
        // SAFETY: the three parts are held.
        self.handles.term(unsafe { Z3_mk_fpa_fp(c, part(63, 1)?, part(52, 11)?, part(0, 52)?) })
    }

    fn string(&self, bytes: &[u8]) -> Result<Z3_ast, Error> {
        // As code points, in which Z3 looks for no escapes.
        let codes: Vec<u32> = bytes.iter().map(|&byte| byte.into()).collect();
        let count = codes.len() as u32;
        // SAFETY: the count is the length of `codes`.
        self.handles.term(unsafe { Z3_mk_u32string(self.raw(), count, codes.as_ptr()) })
    }

    /// Applies the function that is known by its name and sorts alone.
    pub(super) fn uninterpreted(
        &self,
        name: impl Display,
        operands: &[Z3_ast],
        result: Z3_sort,
    ) -> Result<Z3_ast, Error> {
        let params = operands.iter().map(|&operand| self.sort_of(operand));
        let function = self.declare(name, &params.collect::<Result<Vec<_>, _>>()?, result)?;
        let count = operands.len() as u32;
        // SAFETY: the function and the operands are held, and the count is their number.
        self.handles.term(unsafe { Z3_mk_app(self.raw(), function, count, operands.as_ptr()) })
    }

    pub(super) fn sort_of(&self, term: Z3_ast) -> Result<Z3_sort, Error> {
        // SAFETY: the term is held.
        checked(unsafe { Z3_get_sort(self.raw(), term) })
    }

    fn function(&self, function: FunctionRef) -> Result<Z3_func_decl, Error> {
        let index = function.0 as usize;
        if let Some(known) = self.functions[index].get() {
            return Ok(known);
        }
        let declaration = &self.problem.functions[index];
        let params = declaration.params.iter().map(|&sort| self.sort_table.sort(sort));
        let params = params.collect::<Result<Vec<_>, _>>()?;
        let result = self.sort_table.sort(declaration.result)?;
        let declared = self.declare(format_args!("f{index}"), &params, result)?;
        self.functions[index].set(Some(declared));
        Ok(declared)
    }

    fn declare(
        &self,
        name: impl Display,
        params: &[Z3_sort],
        result: Z3_sort,
    ) -> Result<Z3_func_decl, Error> {
        let name = self.handles.context.symbol(name)?;
        let count = params.len() as u32;
        // SAFETY: the sorts are held, and the count is the length of `params`.
        let made = unsafe { Z3_mk_func_decl(self.raw(), name, count, params.as_ptr(), result) };
        self.handles.function(made)
    }

    fn constructor(&self, sort: SortRef, constructor: u32) -> &Z3Constructor {
        &self.sort_table.constructors(sort)[constructor as usize]
    }

    pub(super) fn apply(&self, op: Op, x: &[Z3_ast]) -> Result<Z3_ast, Error> {
        let c = self.raw();
        let (count, all) = (x.len() as u32, x.as_ptr());
        // SAFETY: the context is alive.
        let nearest = || self.handles.term(unsafe { Z3_mk_fpa_rne(c) });
        // SAFETY: the operands and functions are held, and so is each term made on the way. `all`
        // points to `count` operands. Z3 reports an operand of the wrong sort as an error.
        let made = unsafe {
            match op {
                Op::Function(function) => Z3_mk_app(c, self.function(function)?, count, all),
                Op::Construct { sort, constructor } => {
                    Z3_mk_app(c, self.constructor(sort, constructor).make, count, all)
                }
                Op::Is { sort, constructor } => {
                    Z3_mk_app(c, self.constructor(sort, constructor).test, count, all)
                }
                Op::Field { sort, constructor, field } => {
                    let fields = &self.constructor(sort, constructor).fields;
                    Z3_mk_app(c, fields[field as usize], count, all)
                }
                Op::And if x.is_empty() => Z3_mk_true(c),
                Op::Or if x.is_empty() => Z3_mk_false(c),
                Op::And | Op::Or | Op::Add | Op::Multiply | Op::StringConcat if x.len() == 1 => {
                    Some(x[0])
                }
                Op::Optional { .. } => Some(x[0]),
                Op::Not => Z3_mk_not(c, x[0]),
                Op::And => Z3_mk_and(c, count, all),
                Op::Or => Z3_mk_or(c, count, all),
                Op::Implies => Z3_mk_implies(c, x[0], x[1]),
                Op::Ite => Z3_mk_ite(c, x[0], x[1], x[2]),
                Op::Equal => Z3_mk_eq(c, x[0], x[1]),
                Op::Add => Z3_mk_add(c, count, all),
                Op::Subtract => Z3_mk_sub(c, count, all),
                Op::Multiply => Z3_mk_mul(c, count, all),
                Op::Divide => Z3_mk_div(c, x[0], x[1]),
                Op::Modulo => Z3_mk_mod(c, x[0], x[1]),
                Op::Less => Z3_mk_lt(c, x[0], x[1]),
                Op::LessOrEqual => Z3_mk_le(c, x[0], x[1]),
                Op::FloatAdd => Z3_mk_fpa_add(c, nearest()?, x[0], x[1]),
                Op::FloatSubtract => Z3_mk_fpa_sub(c, nearest()?, x[0], x[1]),
                Op::FloatMultiply => Z3_mk_fpa_mul(c, nearest()?, x[0], x[1]),
                Op::FloatDivide => Z3_mk_fpa_div(c, nearest()?, x[0], x[1]),
                Op::FloatSqrt => Z3_mk_fpa_sqrt(c, nearest()?, x[0]),
                Op::FloatNegate => Z3_mk_fpa_neg(c, x[0]),
                Op::FloatTruncate => {
                    Z3_mk_fpa_round_to_integral(c, self.handles.term(Z3_mk_fpa_rtz(c))?, x[0])
                }
                Op::FloatEqual => Z3_mk_fpa_eq(c, x[0], x[1]),
                Op::FloatLess => Z3_mk_fpa_lt(c, x[0], x[1]),
                Op::FloatLessOrEqual => Z3_mk_fpa_leq(c, x[0], x[1]),
                Op::FloatIsNan => Z3_mk_fpa_is_nan(c, x[0]),
                Op::FloatIsInfinite => Z3_mk_fpa_is_infinite(c, x[0]),
                Op::FloatIsNegative => Z3_mk_fpa_is_negative(c, x[0]),
                Op::StringLength => Z3_mk_seq_length(c, x[0]),
                Op::StringConcat => Z3_mk_seq_concat(c, count, all),
                Op::StringSubstring => Z3_mk_seq_extract(c, x[0], x[1], x[2]),
                Op::StringCodeAt => {
                    Z3_mk_string_to_code(c, self.handles.term(Z3_mk_seq_at(c, x[0], x[1]))?)
                }
                Op::StringContains => Z3_mk_seq_contains(c, x[0], x[1]),
                Op::StringStartsWith => Z3_mk_seq_prefix(c, x[1], x[0]),
                Op::StringEndsWith => Z3_mk_seq_suffix(c, x[1], x[0]),
                Op::StringLess => Z3_mk_str_lt(c, x[0], x[1]),
                Op::StringLessOrEqual => Z3_mk_str_le(c, x[0], x[1]),
            }
        };
        self.handles.term(made)
    }

    fn forall(
        &self,
        variables: &[Term],
        triggers: &[Box<[Term]>],
        body: Term,
    ) -> Result<Z3_ast, Error> {
        let c = self.raw();
        // SAFETY: each variable is held.
        let variables = self.all(variables)?.into_iter().map(|it| unsafe { Z3_to_app(c, it) });
        let variables: Vec<Z3_app> = checked(variables.collect())?;
        let pattern = |trigger: &[Term]| {
            let terms = self.all(trigger)?;
            // SAFETY: the terms are held, and the count is their number.
            self.handles.pattern(unsafe { Z3_mk_pattern(c, terms.len() as u32, terms.as_ptr()) })
        };
        let patterns = triggers.iter().map(|it| pattern(it)).collect::<Result<Vec<_>, _>>()?;
        // The weight that SMT-LIB input gets. With none, a matching loop would never be cut off.
        let weight = 1;
        // SAFETY: the variables, patterns and body are held, and each count is the length of its
        // array.
        self.handles.term(unsafe {
            Z3_mk_forall_const(
                c,
                weight,
                variables.len() as u32,
                variables.as_ptr(),
                patterns.len() as u32,
                patterns.as_ptr(),
                checked(self.built[body.index()])?,
            )
        })
    }

    fn raw(&self) -> Z3_context {
        self.handles.context.raw()
    }
}
