//! Compiles one routine of the core, for one list of type arguments, to the machine's code.
//!
//! Every check that is not removed is compiled in, except that a value is not tested for a type that it
//! is known to have. Registers are handed out like a stack, and a local's register is written only once.
//!
//! | Module | What it compiles |
//! |---|---|
//! | `functions` | Contracts, measures, predicates and closures |
//! | `expressions`, `control`, `calls` | Values; branches and patterns; calls |
//! | `traversals` | The built-ins that take a function |
//! | `guards` | The check where a value enters a type. `types` says where none is needed |
//! | `handlers` | `handle` and `resume` |
//! | `unbounded` | The integers of ghost code |
//! | `audit` | The extra checks of an auditing evaluator |
//!
//! To debug it, print `program.ops` at the end of `compile`. `program.sites` has the place of each.

mod audit;
mod calls;
mod control;
mod expressions;
mod functions;
mod guards;
mod handlers;
mod traversals;
pub(crate) mod types;
mod unbounded;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vera_hir::{Db, FunctionId, Site};
use vera_types::Ty;
use vera_types::core::{Code, CompareOp, Expr, ExprId, LocalId};

use self::handlers::ClauseContext;
use crate::native::Kind;
use crate::program::{Address, Op, Program, Register, Routine, WindowOwner, add};
use crate::{CheckId, Unsupported, Value};

/// Compiles `routine`, and gives its entry.
pub(crate) fn compile(db: &dyn Db, program: &mut Program, routine: u32) -> Address {
    let entry = program.ops.len() as Address;
    let no_code = Code::default();
    let wanted = program.routines.get(routine).clone();
    let mut compiler = Compiler::new(db, program, &no_code);
    compiler.window(0, |compiler| match wanted {
        Routine::Function { function, type_args, traced, checks_precondition } => {
            (compiler.type_args, compiler.scope.traced) = (type_args, traced);
            compiler.function(function, checks_precondition);
        }
        Routine::Refinement(refinement, type_args) => {
            compiler.type_args = type_args;
            compiler.predicate(vera_types::predicate(db, refinement).as_ref());
        }
        Routine::Invariant(data, type_args) => {
            compiler.type_args = type_args;
            compiler.predicate(vera_types::invariant(db, data).as_ref());
        }
        Routine::Guard(ty, level) => compiler.guard(&ty, level),
    });
    debug_assert_eq!(program.ops.len(), program.sites.len());
    program.entries[routine as usize] = Some(entry);
    entry
}

/// Compiles one expression, as a routine whose parameters are the locals that are free in it.
pub(crate) fn compile_expression(
    db: &dyn Db,
    program: &mut Program,
    (code, id): (&Code, ExprId),
    type_args: &[Ty],
    locals: &[LocalId],
) -> Address {
    let mut compiler = Compiler { type_args: type_args.into(), ..Compiler::new(db, program, code) };
    compiler.window(locals.len() as u32, |compiler| {
        compiler.bind_params(locals);
        let result = compiler.allocate(1);
        compiler.expr(id, result);
        compiler.emit(Op::Return { from: result });
    })
}

struct Compiler<'a> {
    db: &'a dyn Db,
    program: &'a mut Program,
    code: &'a Code,
    type_args: Arc<[Ty]>,
    /// Whose body this is. A call on that function's cycle passes on the history of measures.
    body_of: Option<FunctionId>,
    /// The site of the ops that are being emitted.
    site: Option<Site>,
    scope: FunctionScope,
}

/// What belongs to one function or closure.
#[derive(Default)]
struct FunctionScope {
    variables: FxHashMap<Variable, Register>,
    /// The first free register.
    top: Register,
    /// The highest that `top` has been in this window.
    max_top: Register,
    /// In a closure, the register that holds the closure itself, and what it captures.
    closure: Register,
    captured: Vec<Variable>,
    /// The effects of the handlers whose bodies enclose this point.
    handled: Vec<u32>,
    clause: Option<ClauseContext>,
    traced: bool,
    /// The owner of the window that is being compiled. Only an audit reads it.
    owner: WindowOwner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Variable {
    Local(LocalId),
    /// The measures that the chain of recursive calls has had so far.
    History,
    /// The cell of this `State` effect, before the body and after it.
    Old(u32),
    New(u32),
}

/// What becomes of the value of an expression. Branches hand it down.
#[derive(Clone, Copy)]
enum Destination<'s> {
    Register(Register),
    /// It enters this type at this site and is returned, so a call may be a tail call.
    Return(&'s Ty, Site),
    /// It ends a handler's clause.
    Clause,
}

/// Jumps whose target is not yet known.
type Jumps = Vec<Address>;

impl<'a> Compiler<'a> {
    fn new(db: &'a dyn Db, program: &'a mut Program, code: &'a Code) -> Self {
        let scope = FunctionScope::default();
        Compiler { db, program, code, type_args: Arc::default(), body_of: None, site: None, scope }
    }

    fn expr_node(&self, id: ExprId) -> &'a Expr {
        &self.code.exprs[id]
    }

    fn ty(&self, ty: &Ty) -> Ty {
        ty.substitute(&self.type_args)
    }

    fn local_ty(&self, local: LocalId) -> Ty {
        self.ty(&self.code.locals[local].ty)
    }

    fn here(&self) -> Address {
        self.program.ops.len() as Address
    }

    fn emit(&mut self, op: Op) -> Address {
        self.program.sites.push(self.site);
        if let Some(owners) = &mut self.program.audit {
            owners.push(self.scope.owner.clone());
        }
        add(&mut self.program.ops, op)
    }

    /// Notes the type of what the last op gives.
    fn expect(&mut self, ty: &Ty) {
        self.program.results.insert(self.here() - 1, Kind::of(&self.ty(ty)));
    }

    /// Notes what the window that has just been opened is called with.
    fn declare_parameters(&mut self, kinds: Vec<Kind>) {
        self.program.parameters.insert(self.here() - 1, kinds);
    }

    fn is_removed(&self, check: CheckId) -> bool {
        self.program.removed.contains(&check)
    }

    fn at<T>(&mut self, site: Site, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.site.replace(site);
        let result = work(self);
        self.site = outer;
        result
    }

    fn emit_at(&mut self, site: Site, op: Op) {
        self.at(site, |compiler| compiler.emit(op));
    }

    /// Makes the jumps lead here.
    fn patch_jumps(&mut self, jumps: impl IntoIterator<Item = Address>) {
        let here = self.here();
        for jump in jumps {
            match &mut self.program.ops[jump as usize] {
                Op::Jump { target }
                | Op::JumpIf { target, .. }
                | Op::JumpIfInts { target, .. }
                | Op::JumpUnlessTag { target, .. }
                | Op::JumpIfTyped { target, .. }
                | Op::JumpUnlessCheckingAssumptions { target }
                | Op::StartRequest { target, .. }
                | Op::Advance { target, .. } => *target = here,
                other => unreachable!("{other:?} is not a forward jump"),
            }
        }
    }

    fn jump(&mut self) -> Address {
        self.emit(Op::Jump { target: 0 })
    }

    fn jump_if(&mut self, condition: Register, is: bool) -> Address {
        self.emit(Op::JumpIf { condition, is, target: 0 })
    }

    /// The first of `count` new registers.
    fn allocate(&mut self, count: u32) -> Register {
        let first = self.scope.top;
        self.scope.top += count;
        self.scope.max_top = self.scope.max_top.max(self.scope.top);
        first
    }

    /// Frees the registers that `work` allocates.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.scope.top;
        let result = work(self);
        self.scope.top = top;
        result
    }

    /// Compiles code that runs in a window of its own, with `filled` registers given.
    fn window(&mut self, filled: u32, work: impl FnOnce(&mut Self)) -> Address {
        let outer = (self.scope.top, self.scope.max_top);
        (self.scope.top, self.scope.max_top) = (filled, filled);
        let outer_owner = std::mem::take(&mut self.scope.owner);
        let entry = self.emit(Op::Enter { registers: 0 });
        work(self);
        self.scope.owner = outer_owner;
        self.program.ops[entry as usize] = Op::Enter { registers: self.scope.max_top };
        self.program.max_window_size = self.program.max_window_size.max(self.scope.max_top);
        (self.scope.top, self.scope.max_top) = outer;
        entry
    }

    fn constant(&mut self, to: Register, value: Value) {
        let op = match value {
            Value::Int(value) => Op::Int { to, value },
            other => Op::Constant { to, constant: add(&mut self.program.constants, other) },
        };
        self.emit(op);
    }

    /// Emits an op that ends the run. Code that no run reaches may be unsupported.
    fn emit_unsupported(&mut self, reason: Unsupported) {
        let reason = add(&mut self.program.unsupported, reason);
        self.emit(Op::Unsupported { reason });
    }

    fn emit_unsupported_if_unit(&mut self, value: Register, reason: Unsupported) {
        let unit = self.allocate(1);
        self.constant(unit, Value::Unit);
        self.emit(Op::Compare { op: CompareOp::Equal, to: unit, left: value, right: unit });
        let has_value = self.jump_if(unit, false);
        self.emit_unsupported(reason);
        self.patch_jumps([has_value]);
    }

    fn load(&mut self, to: Register, variable: Variable) {
        let scope = &mut self.scope;
        let op = match scope.variables.get(&variable) {
            Some(&from) => Op::Copy { to, from },
            None => {
                let index = match scope.captured.iter().position(|&known| known == variable) {
                    Some(position) => position as u32,
                    None => add(&mut scope.captured, variable),
                };
                Op::Captured { to, closure: scope.closure, index }
            }
        };
        self.emit(op);
    }

    fn trace(&mut self, site: Site, event: crate::program::TraceKind, from: Register) {
        if self.scope.traced {
            self.emit_at(site, Op::Trace { event, from });
        }
    }
}
