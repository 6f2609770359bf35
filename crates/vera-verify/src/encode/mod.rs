//! Turns a typed function into a problem for the solver, by running it on symbolic values.
//!
//! One rule keeps this sound: every fact is true of each execution that has come this far without
//! trapping. So a fact is guarded by the path condition, and a check becomes a fact only after its
//! own goal is raised.
//!
//! The encoder reads the contracts of callees, and bodies only of specification functions. It never
//! calls the solver; whether such a function terminates is asked of the caller.
//!
//! # Notation
//!
//! A comment above each case gives its proof rule, where `pc` is the path condition:
//!
//! | Rule | Method | Meaning |
//! |---|---|---|
//! | `assume P` | `assume` | `pc ==> P` becomes a fact |
//! | `define P` | `define` | `P` becomes a fact on every path; it only gives a symbol its meaning |
//! | `assert P` | `assert_then_assume` | `pc ==> P` becomes a goal, and then a fact |
//! | `enter v : T` | `narrow` | asserts the `Nat`s and refinements of `T` of the value `v` |
//! | `fresh T` | `fresh_value` | a new constant, of which the type `T` is assumed |
//! | `havoc T` | `havoc` | the same, but without the `Nat`s and refinements of `T` |
//!
//! Start reading at `subjects`, and then at `expr`. `vera verify --dump-smt2 DIR` shows the result.

mod arithmetic;
mod arrays;
mod builtin_facts;
mod builtins;
mod calls;
mod cases;
mod closure_identity;
mod closures;
mod collections;
mod compare;
mod conjuncts;
mod constants;
mod control;
mod conversions;
mod data;
mod descent;
mod domains;
mod effects;
mod effort;
mod encoding;
mod evaluation;
mod expr;
mod facts;
mod field_types;
mod handlers;
mod induction;
mod inputs;
mod joins;
mod marks;
mod measure_claims;
mod modular;
mod narrowing;
mod numbers;
mod optional;
mod patterns;
mod premises;
mod quantifiers;
mod sequences;
mod sizes;
mod specification;
mod strings;
mod subjects;
mod substitution;
mod symbols;
mod tried_hints;
mod triggers;
mod typing;
mod unknowns;
mod versions;
mod widths;

use std::sync::Arc;

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{DataId, FunctionId};
use vera_smt::{Abort, FunctionRef, Goal, Problem, Term};
use vera_types::Ty;
use vera_types::core::{Code, ExprId, LocalId};

pub(crate) use self::descent::RecursiveCall;
pub(crate) use self::encoding::{
    DescentAttempt, Diagnosis, Encoding, Integers, Purpose, Unfolding,
};
pub(crate) use self::facts::FactOrigin;
pub(crate) use self::inputs::{Observed, Probe};
pub(crate) use self::premises::{PremiseSet, premise_problem};
pub(crate) use self::sizes::{Sizing, has_children_in_collections};
use self::specification::Specification;
pub(crate) use self::tried_hints::{MAX_TRIED_HINTS, TriedHint, TriedHints};
use crate::limit::{Limit, MAX_EXPANSION_DEPTH, MAX_EXPANSIONS};
use crate::obligation::{Fidelity, ListingOrder, Subject};
use crate::sorts::Sorts;
use crate::terms::{TRUE, Terms};
use crate::{Db, Dependency};

/// Says whether a recursive function is proved to terminate, or why the solver could not tell.
pub(crate) type Terminates = fn(&dyn Db, FunctionId) -> Result<bool, Abort>;

pub(crate) fn encode(
    db: &dyn Db,
    subject: Subject,
    purpose: Purpose,
    terminates: Terminates,
    candidates: &[(FunctionId, FunctionId)],
) -> Encoding {
    let mut encoder = run(db, subject, purpose, terminates, candidates, Specification::default());
    // Each run knows more specification functions from its start, and there are finitely many.
    while let Some(specification) = encoder.specification.for_another_run() {
        encoder = run(db, subject, purpose, terminates, candidates, specification);
    }
    let Encoder { terms, sorts, facts, goals, mut output, .. } = encoder;
    output.dependencies.extend(sorts.data.iter().copied().map(Dependency::Data));
    let (facts, origins) = facts.finish();
    let mut problem = Problem {
        sorts: sorts.finish(),
        functions: terms.functions,
        nodes: terms.nodes,
        facts,
        goals,
    };
    effort::spare_float_circuits(&mut problem, &output.checks);
    Encoding { problem: Arc::new(problem), origins, ..output }
}

fn run<'db>(
    db: &'db dyn Db,
    subject: Subject,
    purpose: Purpose,
    terminates: Terminates,
    candidates: &'db [(FunctionId, FunctionId)],
    specification: Specification,
) -> Encoder<'db> {
    let mut encoder = Encoder {
        db,
        purpose,
        terminates,
        candidates,
        terms: Terms::new(),
        sorts: Sorts::default(),
        symbols: FxHashMap::default(),
        facts: facts::Facts::default(),
        goals: Vec::new(),
        output: Encoding::default(),
        path: PathState { condition: TRUE, fidelity: Fidelity::Core, cells: Vec::new() },
        context: Context {
            mode: Mode::Assert,
            function: subject.function(db),
            in_specification: false,
            in_builtin_definition: false,
            max_fidelity: Fidelity::Core,
            depth: 0,
            resumes: false,
            is_known_to_pass: false,
            is_unbounded: false,
            ignores_overflow: false,
            must_return: false,
            unchecked: Vec::new(),
        },
        listing_order: ListingOrder::Requires,
        expansions: 0,
        handlers: Vec::new(),
        closures: FxHashMap::default(),
        arrays: FxHashMap::default(),
        sequences: sequences::Sequences::default(),
        closure_shapes: Vec::new(),
        constants: FxHashMap::default(),
        collections: collections::Collections::default(),
        builtin_uses: builtin_facts::BuiltinUses::default(),
        specification,
        conjuncts: conjuncts::WrittenConjuncts::default(),
        results: unknowns::CallResults::default(),
        signature_data: FxHashSet::default(),
        search: inputs::InputSearch::default(),
        descent: descent::Descent::default(),
        induction: induction::Induction::default(),
        modular: modular::Modular::default(),
        square_roots: Vec::new(),
        has_marks: false,
        runs: evaluation::Runs::default(),
        returned_calls: Vec::new(),
    };
    encoder.subject(subject);
    encoder
}

/// The state of one symbolic run. Each file of this module adds the methods for one construct.
struct Encoder<'db> {
    db: &'db dyn Db,
    purpose: Purpose,
    terminates: Terminates,
    /// The pairs of [`Candidates`](crate::Candidates). There are none in a real proof.
    candidates: &'db [(FunctionId, FunctionId)],
    terms: Terms,
    sorts: Sorts,
    symbols: FxHashMap<symbols::Symbol, FunctionRef>,
    facts: facts::Facts,
    goals: Vec<Goal>,
    output: Encoding,
    path: PathState,
    context: Context,
    listing_order: ListingOrder,
    /// How many of those have been opened for the current statement.
    expansions: u32,
    /// Outermost first.
    handlers: Vec<effects::ActiveHandler<'db>>,
    closures: FxHashMap<Term, closures::KnownClosure<'db>>,
    /// The elements of array literals.
    arrays: FxHashMap<Term, Arc<[Term]>>,
    sequences: sequences::Sequences,
    /// The code of each closure so far, without repeats.
    closure_shapes: Vec<closure_identity::ClosureShape>,
    /// The values of constants that the solver cannot hold.
    constants: FxHashMap<Term, vera_eval::Value>,
    collections: collections::Collections,
    builtin_uses: builtin_facts::BuiltinUses<'db>,
    specification: Specification,
    conjuncts: conjuncts::WrittenConjuncts,
    results: unknowns::CallResults,
    /// The data types that the subject's signature mentions, at any depth.
    signature_data: FxHashSet<DataId>,
    search: inputs::InputSearch,
    descent: descent::Descent,
    induction: induction::Induction<'db>,
    modular: modular::Modular,
    /// The terms that have been multiplied by themselves, the latest last.
    square_roots: Vec<Term>,
    /// Whether some quantifier is instantiated on marked numbers.
    has_marks: bool,
    runs: evaluation::Runs,
    /// In a comparison, each call that the old precondition makes, and when it does.
    returned_calls: Vec<(calls::SymbolicCall, Term)>,
}

/// What differs from branch to branch.
#[derive(Clone)]
struct PathState {
    /// True exactly when execution is here.
    condition: Term,
    /// Of the conditions that lead here.
    fidelity: Fidelity,
    /// The `State` cells in scope, outermost first.
    cells: Vec<effects::Cell>,
}

/// Whose code is being run, and why.
#[derive(Clone)]
struct Context {
    mode: Mode,
    function: Option<FunctionId>,
    /// Whether a function called here is a specification function.
    in_specification: bool,
    /// Whether this is the definition of a built-in, whose calls the user has not written.
    in_builtin_definition: bool,
    /// The best fidelity that a slot has here.
    max_fidelity: Fidelity,
    /// How many contracts, predicates and definitions are open.
    depth: u32,
    /// Whether this is a clause run at its operation, so that `resume` gives that its result.
    resumes: bool,
    /// Whether the code has been run on the only values that it can have, and passed its checks.
    is_known_to_pass: bool,
    /// Whether the innermost expression is ghost code whose integer may exceed 64 bits.
    is_unbounded: bool,
    /// Whether all integers may exceed 64 bits, in callees too.
    ignores_overflow: bool,
    /// Whether the checks inside callees and predicates are obligations too.
    must_return: bool,
    /// Types of which a value may be at hand whose invariant is still to be checked.
    unchecked: Vec<DataId>,
}

/// What becomes of a check that the code makes at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The subject's own code: it is an obligation, and then a fact.
    Assert,
    /// Code known to have run to its end: it is a fact.
    Assume,
    /// Code that may not have run: it is a condition on what is learned after it.
    Guard,
}

/// A term that stands for a value of the program.
#[derive(Clone, Debug)]
struct SymbolicValue {
    term: Term,
    /// The type that it is known to have, which may be less than the checker gave it.
    ty: Ty,
    fidelity: Fidelity,
}

impl SymbolicValue {
    fn new(term: Term, ty: Ty, fidelity: Fidelity) -> SymbolicValue {
        SymbolicValue { term, ty, fidelity }
    }

    /// The same value, believed no further than `fidelity`.
    fn limited_to(self, fidelity: Fidelity) -> SymbolicValue {
        SymbolicValue { fidelity: self.fidelity.limited_to(fidelity), ..self }
    }
}

fn lowest_fidelity<'a>(values: impl IntoIterator<Item = &'a SymbolicValue>) -> Fidelity {
    values.into_iter().map(|value| value.fidelity).fold(Fidelity::Core, Fidelity::limited_to)
}

/// One run of a contract, body or predicate.
#[derive(Clone)]
struct Frame<'db> {
    code: &'db Code,
    type_args: Arc<[Ty]>,
    locals: ArenaMap<LocalId, SymbolicValue>,
    /// The cells that `old` reads.
    entry: Vec<effects::Cell>,
    /// Those that `new` reads, which no handler in the clause itself hides.
    exit: Vec<effects::Cell>,
    /// Expressions that are not run, each with the value that it is taken to have.
    replaced: Vec<(ExprId, SymbolicValue)>,
}

impl<'db> Frame<'db> {
    fn new(
        code: &'db Code,
        type_args: &Arc<[Ty]>,
        params: &[LocalId],
        args: &[SymbolicValue],
    ) -> Self {
        let locals = params.iter().copied().zip(args.iter().cloned()).collect();
        Frame {
            code,
            type_args: type_args.clone(),
            locals,
            entry: Vec::new(),
            exit: Vec::new(),
            replaced: Vec::new(),
        }
    }

    fn ty(&self, ty: &Ty) -> Ty {
        ty.substitute(&self.type_args)
    }

    fn local_ty(&self, local: LocalId) -> Ty {
        self.ty(&self.code.locals[local].ty)
    }
}

impl Encoder<'_> {
    /// Notes that less is known from here on, so that the checks which stay open can say why.
    fn reach_limit(&mut self, limit: Limit) {
        self.output.limit = Some(limit);
    }

    /// Runs `work` in a changed context.
    fn with<T>(
        &mut self,
        change: impl FnOnce(&mut Context),
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.context.clone();
        change(&mut self.context);
        let result = work(self);
        self.context = outer;
        result
    }

    /// Runs code that is not the subject's own and leaves the path as it was, unless too much
    /// has been opened already.
    fn expand<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.context.depth == 0 {
            self.expansions = 0;
        }
        if self.context.depth >= MAX_EXPANSION_DEPTH {
            self.reach_limit(Limit::ExpansionDepth);
            return None;
        }
        if self.expansions >= MAX_EXPANSIONS {
            self.reach_limit(Limit::Expansions);
            return None;
        }
        self.expansions += 1;
        let (path, is_inexact) = (self.path.clone(), self.facts.is_inexact);
        // A quantifier may stop early, so what is under it may not have run.
        let mode = if self.facts.is_quantified() { Mode::Guard } else { mode };
        let enter = |context: &mut Context| {
            context.mode = mode;
            context.depth += 1;
            context.max_fidelity = Fidelity::Core;
        };
        let result = self.with(enter, work);
        (self.path, self.facts.is_inexact) = (path, is_inexact);
        Some(result)
    }
}
