//! Turns a typed function into a problem for the solver, by running it on symbolic values.
//!
//! One rule keeps this sound: every fact is true of each execution that has come this far without
//! trapping. So a fact is guarded by the condition under which its place is reached, and a check
//! becomes a fact only after it is raised.
//!
//! Reads the contracts of callees, and bodies only of specification functions. Never calls the
//! solver, except to ask whether such a function terminates.

mod arithmetic;
mod arrays;
mod builtins;
mod calls;
mod cases;
mod closures;
mod collections;
mod compare;
mod conjuncts;
mod constants;
mod control;
mod data;
mod descent;
mod domains;
mod effects;
mod expr;
mod facts;
mod field_types;
mod handlers;
mod inputs;
mod narrowing;
mod numbers;
mod patterns;
mod premises;
mod quantifiers;
mod specification;
mod strings;
mod subjects;
mod symbols;
mod triggers;
mod typing;

use std::sync::Arc;

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{DataId, FunctionId, Site};
use vera_smt::{Abort, FunctionRef, Goal, Problem, Term};
use vera_types::Ty;
use vera_types::core::{Code, LocalId};

use self::descent::Edge;
pub(crate) use self::facts::Origin;
pub(crate) use self::inputs::{Observed, Probe};
pub(crate) use self::premises::{Ask, premise_problem};
use self::specification::Specification;
use crate::limit::{Limit, MAX_EXPANSION_DEPTH, MAX_EXPANSIONS};
use crate::obligation::{Check, Fidelity, Stage, Subject};
use crate::sorts::Sorts;
use crate::terms::{TRUE, Terms};
use crate::{Db, Dependency};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// A goal for every obligation but termination.
    Checks,
    /// Goals for the calls on the function's cycle, which see none of the cycle's postconditions.
    Descent { unfold_recursive: bool },
    /// Goals that tell why the check at this position is not proved.
    Explain { check: usize, by: Means },
    /// Goals whose models are varied inputs that meet the premises.
    Samples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Means {
    /// Goals without quantifiers, whose models are inputs on which the check may fail.
    Inputs,
    /// A goal for each conjunct of the claim.
    Conjuncts,
    /// The same goal, with recursive definitions unfolded this deep.
    Fuel(u32),
}

impl Purpose {
    fn seeks_inputs(self) -> bool {
        matches!(self, Purpose::Explain { by: Means::Inputs, .. } | Purpose::Samples)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Encoding {
    pub(crate) problem: Arc<Problem>,
    /// One for each fact of the problem.
    pub(crate) origins: Vec<Origin>,
    pub(crate) checks: Vec<Check>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) premises: Premises,
    /// With repeats.
    pub(crate) dependencies: Vec<Dependency>,
    /// Every `assume`.
    pub(crate) assumptions: Vec<Site>,
    /// The parameters, and then the cells of the effect row.
    pub(crate) inputs: Vec<Observed>,
    /// The results of the calls before the explained check.
    pub(crate) calls: Vec<(Site, FunctionId, Observed)>,
    /// The goals whose models are counterexamples, the smallest first.
    pub(crate) attempts: Vec<usize>,
    /// The goal that the check fails whenever it is reached; `None` if it plainly does.
    pub(crate) always_fails: Option<usize>,
    /// Each conjunct of the explained claim, with its goal.
    pub(crate) conjuncts: Vec<(Site, Option<usize>)>,
    /// Whether a definition was kept back because of the purpose.
    pub(crate) withheld_definitions: bool,
    /// The last limit that was reached.
    pub(crate) limit: Option<Limit>,
    /// Set if a definition is missing because the proof of its termination was aborted.
    pub(crate) abort: Option<Abort>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Premises {
    /// Where a contradiction is reported.
    pub(crate) site: Option<Site>,
    /// The goal that is proved if all the facts together are contradictory.
    pub(crate) screen: Option<usize>,
    /// Whether the author's premises are in the core fragment.
    pub(crate) core: bool,
    /// If they are also non-linear: that some argument is not small.
    pub(crate) non_linear: Option<Term>,
}

/// Says whether a recursive function is proved to terminate, or why the solver could not tell.
pub(crate) type Terminates = fn(&dyn Db, FunctionId) -> Result<bool, Abort>;

pub(crate) fn encode(
    db: &dyn Db,
    subject: Subject,
    purpose: Purpose,
    terminates: Terminates,
) -> Encoding {
    let mut encoder = run(db, subject, purpose, terminates, Specification::default());
    // Each run knows more specification functions from its start, and there are finitely many.
    while let Some(specification) = encoder.specification.again() {
        encoder = run(db, subject, purpose, terminates, specification);
    }
    let Encoder { terms, sorts, facts, goals, mut output, .. } = encoder;
    output.dependencies.extend(sorts.data.iter().copied().map(Dependency::Data));
    let (facts, origins) = facts.finish();
    let problem = Problem {
        sorts: sorts.finish(),
        functions: terms.functions,
        nodes: terms.nodes,
        facts,
        goals,
    };
    Encoding { problem: Arc::new(problem), origins, ..output }
}

fn run(
    db: &dyn Db,
    subject: Subject,
    purpose: Purpose,
    terminates: Terminates,
    specification: Specification,
) -> Encoder<'_> {
    let mut encoder = Encoder {
        db,
        purpose,
        terminates,
        terms: Terms::new(),
        sorts: Sorts::default(),
        symbols: FxHashMap::default(),
        facts: facts::Facts::default(),
        goals: Vec::new(),
        output: Encoding::default(),
        path: Path { reach: TRUE, fidelity: Fidelity::Core, cells: Vec::new() },
        context: Context {
            mode: Mode::Check,
            function: subject.function(db),
            in_specification: false,
            floor: Fidelity::Core,
            depth: 0,
            resumes: false,
            unchecked: Vec::new(),
        },
        stage: Stage::Requires,
        expansions: 0,
        handlers: Vec::new(),
        closures: FxHashMap::default(),
        arrays: FxHashMap::default(),
        constants: FxHashMap::default(),
        collections: FxHashMap::default(),
        specification,
        conjuncts: conjuncts::Written::default(),
        signature_data: FxHashSet::default(),
        search: inputs::Search::default(),
        descent: descent::Descent::default(),
    };
    encoder.subject(subject);
    encoder
}

struct Encoder<'db> {
    db: &'db dyn Db,
    purpose: Purpose,
    terminates: Terminates,
    terms: Terms,
    sorts: Sorts,
    symbols: FxHashMap<symbols::Symbol, FunctionRef>,
    facts: facts::Facts,
    goals: Vec<Goal>,
    output: Encoding,
    path: Path,
    context: Context,
    stage: Stage,
    expansions: u32,
    /// Outermost first.
    handlers: Vec<effects::Installed<'db>>,
    closures: FxHashMap<Term, closures::Known<'db>>,
    /// The elements of array literals.
    arrays: FxHashMap<Term, Arc<[Term]>>,
    /// The values of constants that the solver cannot hold.
    constants: FxHashMap<Term, vera_eval::Value>,
    /// How each map or set was made from another.
    collections: FxHashMap<Term, collections::Source>,
    specification: Specification,
    conjuncts: conjuncts::Written,
    /// The data types that the subject's signature mentions, at any depth.
    signature_data: FxHashSet<DataId>,
    search: inputs::Search,
    descent: descent::Descent,
}

/// What differs from branch to branch.
#[derive(Clone)]
struct Path {
    /// True exactly when execution is here.
    reach: Term,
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
    /// The best fidelity that a slot has here.
    floor: Fidelity,
    depth: u32,
    /// Whether this is a clause run at its operation, so that `resume` gives that its result.
    resumes: bool,
    /// Types of which a value may be at hand whose invariant is still to be checked.
    unchecked: Vec<DataId>,
}

/// What becomes of a check that the code makes at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The subject's own code: it is an obligation, and then a fact.
    Check,
    /// Code known to have run to its end: it is a fact.
    Trust,
    /// Code that may not have run: it is a condition on what is learned after it.
    Ask,
}

/// A symbolic value.
#[derive(Clone, Debug)]
struct Val {
    term: Term,
    /// The type that it is known to have, which may be less than the checker gave it.
    ty: Ty,
    fidelity: Fidelity,
}

impl Val {
    fn new(term: Term, ty: Ty, fidelity: Fidelity) -> Val {
        Val { term, ty, fidelity }
    }

    fn at_best(self, fidelity: Fidelity) -> Val {
        Val { fidelity: self.fidelity.max(fidelity), ..self }
    }
}

fn worst<'a>(values: impl IntoIterator<Item = &'a Val>) -> Fidelity {
    values.into_iter().map(|value| value.fidelity).max().unwrap_or(Fidelity::Core)
}

/// One run of a contract, body or predicate.
#[derive(Clone)]
struct Frame<'db> {
    code: &'db Code,
    type_args: Arc<[Ty]>,
    locals: ArenaMap<LocalId, Val>,
    /// The cells that `old` reads.
    entry: Vec<effects::Cell>,
    /// Those that `new` reads, which no handler in the clause itself hides.
    exit: Vec<effects::Cell>,
}

impl<'db> Frame<'db> {
    fn new(code: &'db Code, type_args: &Arc<[Ty]>, params: &[LocalId], args: &[Val]) -> Self {
        let locals = params.iter().copied().zip(args.iter().cloned()).collect();
        Frame { code, type_args: type_args.clone(), locals, entry: Vec::new(), exit: Vec::new() }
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
        let (path, tainted) = (self.path.clone(), self.facts.tainted);
        // A quantifier may stop early, so what is under it may not have run.
        let mode = if self.facts.is_quantified() { Mode::Ask } else { mode };
        let enter = |context: &mut Context| {
            context.mode = mode;
            context.depth += 1;
            context.floor = Fidelity::Core;
        };
        let result = self.with(enter, work);
        (self.path, self.facts.tainted) = (path, tainted);
        Some(result)
    }
}
