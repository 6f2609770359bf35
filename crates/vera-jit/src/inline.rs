//! Chooses the calls that are replaced by their callee's ops.
//!
//! Inlined code only reads and computes. So it borrows every value from its caller, and needs no
//! window and no frame. Where it cannot go on, it *gives up*: the outermost call is made after all, and
//! repeats the work. That also inlines just the base case of a recursive function.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use vera_eval::native::{Address, Kind, Op, Program};
use vera_types::Builtin;
use vera_types::core::ArithmeticOp;

use crate::analysis::{Kinds, Region};

/// The most ops that are looked at for one outermost call, and the most that a callee may have.
const MAX_OPS_PER_CALL: usize = 160;
/// Once a region has inlined so many ops, its other calls stay calls.
const MAX_OPS_PER_REGION: usize = 1_000;
/// The most ops of a callee that gives up on some ordinary path, since they are then wasted.
const MAX_PARTIAL_OPS: usize = 16;
/// The most closures that are tried at one `Apply`.
const MAX_CLOSURES: usize = 2;

/// What is emitted for one region.
pub(crate) struct Plan {
    pub(crate) region: Region,
    /// The kinds of the registers on entry, and before each op.
    pub(crate) parameters: Kinds,
    pub(crate) kinds_at: FxHashMap<Address, Kinds>,
    /// The ops that are emitted. Inlined code gives up where it would go to another.
    pub(crate) ops: BTreeSet<Address>,
    /// What is inlined at each call.
    pub(crate) callees: FxHashMap<Address, Vec<Callee>>,
}

pub(crate) struct Callee {
    /// At an `Apply`, the code that the closure must have.
    pub(crate) closure: Option<u32>,
    pub(crate) plan: Plan,
    /// Whether it gives up anywhere but on the way to a trap.
    pub(crate) is_partial: bool,
}

impl Plan {
    /// For a function of native code, whose first registers have these kinds on entry.
    pub(crate) fn new(program: &Program, region: Region, parameters: &[Kind]) -> Plan {
        let mut plan = Plan::empty(program, region, parameters);
        plan.ops.extend(plan.region.flows.keys());
        let mut inlined = 0;
        for &at in plan.ops.iter().filter(|&&at| !repeats(program, at, plan.region.entry)) {
            let mut planner = Planner { program, ops_left: MAX_OPS_PER_CALL, callers: Vec::new() };
            let callees = planner.callees(at);
            inlined += callees.iter().map(|callee| callee.plan.size()).sum::<usize>();
            if inlined > MAX_OPS_PER_REGION {
                break;
            }
            if !callees.is_empty() {
                plan.callees.insert(at, callees);
            }
        }
        plan
    }

    fn empty(program: &Program, region: Region, parameters: &[Kind]) -> Plan {
        let parameters = Kinds::starting_with(parameters);
        let kinds_at = region.kinds(program, parameters);
        Plan { region, parameters, kinds_at, ops: BTreeSet::new(), callees: FxHashMap::default() }
    }

    /// The number of ops, with those of what it inlines.
    fn size(&self) -> usize {
        self.ops.len() + self.callees.values().flatten().map(|it| it.plan.size()).sum::<usize>()
    }

    /// Leaves out the ops from which no return is reached. Inlined code jumps only forwards.
    fn keep_paths_that_return(&mut self) {
        for at in std::mem::take(&mut self.ops).into_iter().rev() {
            let mut successors = self.region.flows[&at].successors(at).peekable();
            if successors.peek().is_none() || successors.any(|next| self.ops.contains(&next)) {
                self.ops.insert(at);
            }
        }
        self.callees.retain(|at, _| self.ops.contains(at));
    }
}

/// The search below one outermost call.
struct Planner<'a> {
    program: &'a Program,
    ops_left: usize,
    /// The entries of the callees that are being inlined.
    callers: Vec<Address>,
}

impl Planner<'_> {
    /// What to inline at an op. Nothing, unless it is a call.
    fn callees(&mut self, at: Address) -> Vec<Callee> {
        let program = self.program;
        match program.ops[at as usize] {
            Op::Call { routine, count, .. } => {
                let entry = program.entries[routine as usize];
                Vec::from_iter(entry.and_then(|entry| self.callee(entry, count)))
            }
            Op::Apply { ty, count, .. } => {
                let seen = program.applied.get(&at).filter(|seen| seen.len() <= MAX_CLOSURES);
                let inlined = seen.into_iter().flatten().filter_map(|&code| {
                    let callee =
                        self.callee(program.closures[code as usize].entry_for(ty), count + 1);
                    Some(Callee { closure: Some(code), ..callee? })
                });
                inlined.collect()
            }
            _ => Vec::new(),
        }
    }

    fn callee(&mut self, entry: Address, argument_count: u32) -> Option<Callee> {
        let program = self.program;
        let parameters = program.parameters.get(&entry)?;
        if parameters.len() != argument_count as usize || self.callers.contains(&entry) {
            return None;
        }
        let region = Region::new(program, entry, MAX_OPS_PER_CALL)?;
        let mut plan = Plan::empty(program, region, parameters);
        self.callers.push(entry);
        self.add_reachable_ops(&mut plan);
        self.callers.pop();
        plan.keep_paths_that_return();

        let is_partial = plan.ops.iter().any(|&at| self.may_give_up(&plan, at));
        let is_worthwhile = !is_partial || plan.size() <= MAX_PARTIAL_OPS;
        (plan.ops.contains(&entry) && is_worthwhile).then_some(Callee {
            closure: None,
            plan,
            is_partial,
        })
    }

    /// Adds the ops that are reached through nothing but ops which can be inlined.
    fn add_reachable_ops(&mut self, plan: &mut Plan) {
        let mut pending = BTreeSet::from([plan.region.entry]);
        while self.ops_left > 0
            && let Some(at) = pending.pop_first()
        {
            self.ops_left -= 1;
            let callees = self.callees(at);
            if !callees.is_empty() {
                plan.callees.insert(at, callees);
            } else if !only_computes(self.program.ops[at as usize], plan.kinds_at[&at]) {
                continue;
            }
            plan.ops.insert(at);
            pending.extend(plan.region.flows[&at].successors(at));
        }
    }

    /// Whether an ordinary run can give up at this op, or just after it.
    fn may_give_up(&self, plan: &Plan, at: Address) -> bool {
        let callees = plan.callees.get(&at).map_or(&[][..], Vec::as_slice);
        let closures_seen = self.program.applied.get(&at).map_or(0, |seen| seen.len());
        let mut successors = plan.region.flows[&at].successors(at);
        callees.len() < closures_seen
            || callees.iter().any(|callee| callee.is_partial)
            || successors
                .any(|next| !plan.ops.contains(&next) && !traps(self.program.ops[next as usize]))
    }
}

/// Whether the op has instructions that write no memory, if its registers have these kinds.
fn only_computes(op: Op, kinds: Kinds) -> bool {
    use Builtin::*;
    match op {
        Op::Enter { .. }
        | Op::Int { .. }
        | Op::Constant { .. }
        | Op::Copy { .. }
        | Op::Not { .. }
        | Op::IntArithmetic { .. }
        | Op::NatSubtract { .. }
        | Op::Index { .. }
        | Op::Field { .. }
        | Op::Captured { .. }
        | Op::Jump { .. }
        | Op::JumpIf { .. }
        | Op::JumpIfInts { .. }
        | Op::JumpUnlessTag { .. }
        | Op::JumpIfTyped { .. }
        | Op::Return { .. } => true,
        Op::Negate { from, .. } | Op::RequireNatural { from } => kinds[from] != Kind::Any,
        Op::FloatArithmetic { op, .. } => op != ArithmeticOp::Remainder,
        Op::Compare { left, right, .. } => kinds[left] != Kind::Any && kinds[left] == kinds[right],
        Op::Builtin { builtin, .. } => matches!(
            builtin,
            ArrayLength
                | StringLength
                | StringCharCode
                | NatToInt
                | Abs
                | Min
                | Max
                | IntToFloat
                | Sqrt
        ),
        _ => false,
    }
}

/// Whether the op is a tail call of `entry`, which is emitted as a jump.
fn repeats(program: &Program, at: Address, entry: Address) -> bool {
    matches!(program.ops[at as usize], Op::Call { to: None, routine, .. } if program.entries[routine as usize] == Some(entry))
}

fn traps(op: Op) -> bool {
    matches!(
        op,
        Op::Fail { .. } | Op::FailPrecondition | Op::FailBinding { .. } | Op::Unsupported { .. }
    )
}
