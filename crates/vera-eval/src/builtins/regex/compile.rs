//! Turns the tree of a pattern into instructions for the backtracking matcher.

use std::rc::Rc;

use super::char_set::{Alphabet, CharSet};
use super::error::RegexError;
use super::parse::{Anchor, Groups, Pattern, RegexNode, UNBOUNDED};

/// A group under a counted quantifier is compiled once for each iteration, and each copy counts.
const MAX_PARTS: usize = 200_000;

/// Stands for a target until the code there has been emitted.
const PENDING: usize = usize::MAX;

pub(super) struct CompiledRegex {
    pub(super) instructions: Vec<Instruction>,
    pub(super) groups: Groups,
    pub(super) reads_captures: bool,
    /// Two for the ends of each group's capture, and then one for each loop that can turn empty.
    pub(super) register_count: usize,
    /// For each byte, whether a match may start at it.
    pub(super) first_bytes: [bool; 256],
}

/// Control goes on to the next instruction, unless one says otherwise or fails.
pub(super) enum Instruction {
    Set(Rc<CharSet>),
    Anchor(Anchor),
    SetRepeat(SetRepeat),
    /// Tries `first`, and `second` if all that follows from it fails.
    Split {
        first: usize,
        second: usize,
        memo: Memo,
    },
    Jump(usize),
    /// Saves the position as one end of a capture.
    Capture {
        register: usize,
    },
    /// Saves the position at which an iteration of a loop starts.
    StartIteration {
        register: usize,
    },
    /// As in Python, an iteration that matched nothing counts, and is the loop's last.
    EndIteration {
        register: usize,
        exit: usize,
    },
    /// Its body follows it, through an `Accept`.
    Atomic {
        next: usize,
    },
    /// Its body follows it, through an `Accept`.
    LookAround {
        behind: usize,
        is_negated: bool,
        next: usize,
    },
    BackReference {
        group: usize,
        ignore_case: Option<Alphabet>,
    },
    IfCaptured {
        group: usize,
        otherwise: usize,
    },
    Accept,
}

/// One set under a quantifier. The characters that it matches are its *run*.
pub(super) struct SetRepeat {
    pub(super) set: Rc<CharSet>,
    pub(super) min: usize,
    pub(super) max: usize,
    pub(super) is_greedy: bool,
    pub(super) memo: Memo,
}

/// When the failure of a choice at one position holds for every way of getting there.
#[derive(Clone, Copy)]
pub(super) enum Memo {
    Never,
    Always,
    /// Once the iteration whose start is in this register has matched something. Until then, the
    /// iteration may prove to be the last, and so have a different future.
    AfterProgress {
        register: usize,
    },
}

/// The registers that hold the start and the end of a group's capture.
pub(super) fn capture_registers(group: usize) -> [usize; 2] {
    [2 * group - 2, 2 * group - 1]
}

pub(super) fn compile(pattern: Pattern) -> Result<CompiledRegex, RegexError> {
    let Pattern { root, groups, reads_captures } = pattern;
    let mut compiler = RegexCompiler {
        instructions: Vec::new(),
        register_count: 2 * groups.count,
        parts: 0,
        memo: if reads_captures { Memo::Never } else { Memo::Always },
    };
    compiler.node(&root)?;
    compiler.emit(Instruction::Accept);
    let RegexCompiler { instructions, register_count, .. } = compiler;
    let first_bytes = first_bytes(&instructions);
    Ok(CompiledRegex { instructions, groups, reads_captures, register_count, first_bytes })
}

struct RegexCompiler {
    instructions: Vec<Instruction>,
    register_count: usize,
    parts: usize,
    /// For the choices that are being emitted.
    memo: Memo,
}

impl RegexCompiler {
    fn here(&self) -> usize {
        self.instructions.len()
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        self.instructions.push(instruction);
        self.here() - 1
    }

    /// Makes the pending target of each of these instructions the next one to be emitted.
    fn resolve(&mut self, addresses: &[usize]) {
        let here = self.here();
        for &address in addresses {
            match &mut self.instructions[address] {
                Instruction::Split { first: target @ PENDING, .. }
                | Instruction::Split { second: target, .. }
                | Instruction::Jump(target)
                | Instruction::EndIteration { exit: target, .. }
                | Instruction::Atomic { next: target }
                | Instruction::LookAround { next: target, .. }
                | Instruction::IfCaptured { otherwise: target, .. } => *target = here,
                _ => {}
            }
        }
    }

    fn node(&mut self, node: &RegexNode) -> Result<(), RegexError> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            let unit = "parts in the pattern, with its repeated groups written out";
            return Err(RegexError::Limit { limit: MAX_PARTS, unit });
        }
        match *node {
            RegexNode::Set(ref set) => _ = self.emit(Instruction::Set(Rc::clone(set))),
            RegexNode::Anchor(anchor) => _ = self.emit(Instruction::Anchor(anchor)),
            RegexNode::Sequence(ref nodes) => nodes.iter().try_for_each(|node| self.node(node))?,
            RegexNode::Alternatives(ref branches) => self.alternatives(branches)?,
            RegexNode::Capture { group, ref body } => {
                let [start, end] = capture_registers(group);
                self.emit(Instruction::Capture { register: start });
                self.node(body)?;
                self.emit(Instruction::Capture { register: end });
            }
            RegexNode::Repeat { max: 0, .. } => {}
            RegexNode::Repeat { ref body, min, max, is_greedy } => {
                self.repeat(body, min, max, is_greedy)?
            }
            RegexNode::Atomic(ref body) => {
                self.nested(Instruction::Atomic { next: PENDING }, body)?
            }
            RegexNode::LookAround { ref body, behind, is_negated } => {
                self.nested(Instruction::LookAround { behind, is_negated, next: PENDING }, body)?;
            }
            RegexNode::BackReference { group, ignore_case, .. } => {
                self.emit(Instruction::BackReference { group, ignore_case });
            }
            RegexNode::Conditional { group, ref then, ref otherwise } => {
                let test = self.emit(Instruction::IfCaptured { group, otherwise: PENDING });
                self.node(then)?;
                let exit = self.emit(Instruction::Jump(PENDING));
                self.resolve(&[test]);
                self.node(otherwise)?;
                self.resolve(&[exit]);
            }
        }
        Ok(())
    }

    fn nested(&mut self, head: Instruction, body: &RegexNode) -> Result<(), RegexError> {
        let head = self.emit(head);
        self.node(body)?;
        self.emit(Instruction::Accept);
        self.resolve(&[head]);
        Ok(())
    }

    fn alternatives(&mut self, branches: &[RegexNode]) -> Result<(), RegexError> {
        let Some((last, others)) = branches.split_last() else { return Ok(()) };
        let mut exits = Vec::new();
        for (index, branch) in others.iter().enumerate() {
            // The later splits are reached only through the first, so its memo serves them all.
            let memo = if index == 0 { self.memo } else { Memo::Never };
            let first = self.here() + 1;
            let split = self.emit(Instruction::Split { first, second: PENDING, memo });
            self.node(branch)?;
            exits.push(self.emit(Instruction::Jump(PENDING)));
            self.resolve(&[split]);
        }
        self.node(last)?;
        self.resolve(&exits);
        Ok(())
    }

    fn repeat(
        &mut self,
        body: &RegexNode,
        min: usize,
        max: usize,
        is_greedy: bool,
    ) -> Result<(), RegexError> {
        if let RegexNode::Set(set) = body {
            let run = SetRepeat { set: Rc::clone(set), min, max, is_greedy, memo: self.memo };
            self.emit(Instruction::SetRepeat(run));
            return Ok(());
        }
        for _ in 0..min {
            self.node(body)?;
        }
        let can_be_empty = body.width().min == 0;
        let (start, mut exits) = (self.here(), Vec::new());
        let optional_copies = if max == UNBOUNDED { 1 } else { max - min };
        for _ in 0..optional_copies {
            let iteration = self.here() + 1;
            let (first, second) =
                if is_greedy { (iteration, PENDING) } else { (PENDING, iteration) };
            exits.push(self.emit(Instruction::Split { first, second, memo: self.memo }));
            if can_be_empty {
                exits.push(self.possibly_empty_iteration(body)?);
            } else {
                self.node(body)?;
            }
        }
        if max == UNBOUNDED {
            self.emit(Instruction::Jump(start));
        }
        self.resolve(&exits);
        Ok(())
    }

    /// Gives the address of the instruction that leaves the loop after an empty iteration.
    fn possibly_empty_iteration(&mut self, body: &RegexNode) -> Result<usize, RegexError> {
        let (register, outer_memo) = (self.register_count, self.memo);
        self.register_count += 1;
        if !matches!(outer_memo, Memo::Never) {
            self.memo = Memo::AfterProgress { register };
        }
        self.emit(Instruction::StartIteration { register });
        self.node(body)?;
        self.memo = outer_memo;
        Ok(self.emit(Instruction::EndIteration { register, exit: PENDING }))
    }
}

/// Follows every path up to the first character that it consumes. It may allow too much.
fn first_bytes(instructions: &[Instruction]) -> [bool; 256] {
    let mut allowed: [bool; 256] = std::array::from_fn(|byte| byte >= 0x80);
    let mut allow = |set: &CharSet| {
        for byte in 0..0x80u8 {
            allowed[usize::from(byte)] |= set.contains(byte.into());
        }
    };
    let mut is_seen = vec![false; instructions.len()];
    let mut pending = vec![0];
    while let Some(address) = pending.pop() {
        if is_seen[address] {
            continue;
        }
        is_seen[address] = true;
        match instructions[address] {
            Instruction::Set(ref set) => allow(set),
            Instruction::SetRepeat(ref run) => {
                allow(&run.set);
                if run.min == 0 {
                    pending.push(address + 1);
                }
            }
            Instruction::Split { first, second, .. } => pending.extend([first, second]),
            Instruction::Jump(next) | Instruction::LookAround { next, .. } => pending.push(next),
            Instruction::EndIteration { exit: other, .. }
            | Instruction::IfCaptured { otherwise: other, .. } => {
                pending.extend([address + 1, other])
            }
            Instruction::Anchor(_)
            | Instruction::Capture { .. }
            | Instruction::StartIteration { .. }
            | Instruction::Atomic { .. } => pending.push(address + 1),
            Instruction::BackReference { .. } | Instruction::Accept => return [true; 256],
        }
    }
    allowed
}
