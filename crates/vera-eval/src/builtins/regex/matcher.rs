//! A backtracking matcher that remembers where each choice has failed, and does not try it there
//! again. That makes a search linear in the text for most patterns. The limits bound the others.

use std::ops::Range;

use super::char_set::{Alphabet, Category, CharSet, lowercase};
use super::compile::{CompiledRegex, Instruction, Memo, SetRepeat, capture_registers};
use super::error::RegexError;
use super::parse::{Anchor, UNBOUNDED};
use crate::meter::Meter;

/// One call may take `MAX_STEPS`, and `MAX_STEPS_PER_BYTE` more for each byte of its text.
const MAX_STEPS: usize = 50_000_000;
const MAX_STEPS_PER_BYTE: usize = 1_000;

const MAX_FRAMES: usize = 10_000_000;

/// Past it, failures are no longer remembered, which costs only time.
const MAX_MEMO_BYTES: usize = 32 << 20;

/// How many steps pass between two checks of the limits and the meter.
const STEPS_PER_CHECK: usize = 4096;

pub(super) struct Matcher<'a> {
    program: &'a CompiledRegex,
    text: &'a str,
    meter: &'a Meter<'a>,
    keeps_captures: bool,
    registers: Vec<Option<usize>>,
    stack: Vec<Backtrack>,
    failures: FailedStates,
    steps: usize,
    steps_paid: usize,
    /// Where the next search starts.
    start: usize,
    /// Where the last match was, if it was empty. The next may start there, but not be empty too.
    last_empty_match: Option<usize>,
}

/// The address of an instruction, and a byte offset in the text.
#[derive(Clone, Copy)]
struct MatchState {
    address: usize,
    position: usize,
}

/// What to do when everything after it has failed.
#[derive(Clone, Copy)]
enum Backtrack {
    Resume(MatchState),
    RememberFailure(MatchState),
    Restore {
        register: usize,
        value: Option<usize>,
    },
    /// A greedy run that ends at `end` gives a character back, unless it is at its `shortest`.
    Shorten {
        end: MatchState,
        shortest: usize,
    },
    /// A lazy run that ends at `end` takes one more character. It has `taken` beyond its minimum.
    Lengthen {
        end: MatchState,
        taken: usize,
    },
}

impl<'a> Matcher<'a> {
    pub(super) fn new(program: &'a CompiledRegex, text: &'a str, meter: &'a Meter<'a>) -> Self {
        Matcher {
            program,
            text,
            meter,
            keeps_captures: program.reads_captures,
            registers: vec![None; program.register_count],
            stack: Vec::new(),
            failures: FailedStates::default(),
            steps: 0,
            steps_paid: 0,
            start: 0,
            last_empty_match: None,
        }
    }

    /// Makes [`Matcher::captured`] work for every pattern.
    pub(super) fn with_captures(self) -> Self {
        Matcher { keeps_captures: true, ..self }
    }

    /// The first match that does not overlap those already given.
    pub(super) fn next_match(&mut self) -> Result<Option<Range<usize>>, RegexError> {
        self.forget_last_match();
        for position in self.start..=self.text.len() {
            let next_byte = self.text.as_bytes().get(position);
            let may_start = next_byte.is_none_or(|&it| self.program.first_bytes[usize::from(it)]);
            if !may_start || !self.text.is_char_boundary(position) {
                continue;
            }
            if let Some(end) = self.run(MatchState { address: 0, position })? {
                self.start = end;
                self.last_empty_match = if end == position { Some(end) } else { None };
                return Ok(Some(position..end));
            }
        }
        Ok(None)
    }

    /// What a group, numbered from 1, holds in the last match.
    pub(super) fn captured(&self, group: usize) -> Option<&'a str> {
        let [start, end] = capture_registers(group).map(|register| self.registers[register]);
        self.text.get(start?..end?)
    }

    /// Runs to an `Accept`, and gives the position there. A failure leaves the stack as it was.
    fn run(&mut self, mut state: MatchState) -> Result<Option<usize>, RegexError> {
        let base = self.stack.len();
        loop {
            self.count_step()?;
            if self.accepts(state) {
                return Ok(Some(state.position));
            }
            let next = match self.execute(state)? {
                Some(next) => Some(next),
                None => self.backtrack(base),
            };
            let Some(next) = next else { return Ok(None) };
            state = next;
        }
    }

    fn accepts(&self, state: MatchState) -> bool {
        let instructions = &self.program.instructions;
        let ends_pattern = state.address + 1 == instructions.len();
        matches!(instructions[state.address], Instruction::Accept)
            && !(ends_pattern && self.last_empty_match == Some(state.position))
    }

    /// The state after one instruction, or `None` if it fails.
    #[inline]
    fn execute(&mut self, state: MatchState) -> Result<Option<MatchState>, RegexError> {
        let MatchState { address, position } = state;
        let advance = |position| MatchState { address: address + 1, position };
        let jump = |address| MatchState { address, position };
        let next = advance(position);
        Ok(match self.program.instructions[address] {
            Instruction::Set(ref set) => self.after(set, position).map(advance),
            Instruction::Anchor(anchor) => self.is_at(anchor, position).then_some(next),
            Instruction::SetRepeat(ref run) => self.start_run(run, state).map(advance),
            Instruction::Split { memo, .. } if self.has_failed(memo, state) => None,
            Instruction::Split { first, second, memo } => {
                if self.applies(memo, position) {
                    self.stack.push(Backtrack::RememberFailure(state));
                }
                self.stack.push(Backtrack::Resume(jump(second)));
                Some(jump(first))
            }
            Instruction::Jump(target) => Some(jump(target)),
            Instruction::Capture { .. } if !self.keeps_captures => Some(next),
            Instruction::Capture { register } | Instruction::StartIteration { register } => {
                self.stack.push(Backtrack::Restore { register, value: self.registers[register] });
                self.registers[register] = Some(position);
                Some(next)
            }
            Instruction::EndIteration { register, exit } => {
                Some(if self.registers[register] == Some(position) { jump(exit) } else { next })
            }
            Instruction::Atomic { next: address } => {
                self.run_atomically(next)?.map(|position| MatchState { address, position })
            }
            Instruction::LookAround { behind, is_negated, next } => {
                let end = match self.before(position, behind) {
                    Some(start) => self.run_atomically(advance(start))?,
                    None => None,
                };
                let holds = end.is_some() != is_negated;
                if holds { Some(jump(next)) } else { None }
            }
            Instruction::BackReference { group, ignore_case } => {
                self.after_capture(group, ignore_case, position).map(advance)
            }
            Instruction::IfCaptured { group, otherwise } => {
                Some(if self.captured(group).is_some() { next } else { jump(otherwise) })
            }
            // It would have been a second empty match in one place.
            Instruction::Accept => None,
        })
    }

    /// Runs a nested body, and drops the choices that it left untried. Its captures stay.
    fn run_atomically(&mut self, body: MatchState) -> Result<Option<usize>, RegexError> {
        let base = self.stack.len();
        let end = self.run(body)?;
        self.steps += self.stack.len() - base;
        let is_choice = |frame: &mut Backtrack| !matches!(frame, Backtrack::Restore { .. });
        self.stack.extract_if(base.., is_choice).for_each(drop);
        Ok(end)
    }

    /// The latest untried choice above `base` on the stack.
    fn backtrack(&mut self, base: usize) -> Option<MatchState> {
        while self.stack.len() > base {
            let end_of_run = match self.stack.pop()? {
                Backtrack::Resume(state) => return Some(state),
                Backtrack::RememberFailure(state) => {
                    self.failures.insert(state);
                    None
                }
                Backtrack::Restore { register, value } => {
                    self.registers[register] = value;
                    None
                }
                Backtrack::Shorten { end, shortest } => self.shorten(end, shortest),
                Backtrack::Lengthen { end, taken } => self.lengthen(end, taken),
            };
            if let Some(end) = end_of_run {
                return Some(MatchState { address: end.address + 1, ..end });
            }
        }
        None
    }

    /// Drops the frames of a match that succeeded, and undoes its captures.
    fn forget_last_match(&mut self) {
        for frame in self.stack.drain(..).rev() {
            if let Backtrack::Restore { register, value } = frame {
                self.registers[register] = value;
            }
        }
    }

    /// Where a run ends on its first try.
    ///
    /// The future of a bounded run depends on where it started, so a failure is remembered there.
    /// An unbounded one that is past its minimum has the same future wherever it started, so a
    /// failure is remembered at each position that it reached.
    fn start_run(&mut self, run: &SetRepeat, state: MatchState) -> Option<usize> {
        let MatchState { address, mut position } = state;
        if run.max != UNBOUNDED && self.applies(run.memo, position) {
            if self.failures.contains(state) {
                return None;
            }
            self.stack.push(Backtrack::RememberFailure(state));
        }
        for _ in 0..run.min {
            self.steps += 1;
            position = self.after(&run.set, position)?;
        }
        let shortest = position;
        let mut end = MatchState { address, position };
        if run.max == UNBOUNDED && self.has_failed(run.memo, end) {
            return None;
        }
        if run.is_greedy {
            for _ in run.min..run.max {
                let Some(longer) = self.longer(run, end) else { break };
                end = longer;
            }
            self.stack.push(Backtrack::Shorten { end, shortest });
        } else {
            self.stack.push(Backtrack::Lengthen { end, taken: 0 });
        }
        Some(end.position)
    }

    /// The end of a run with one more character, unless that is known to fail.
    #[inline]
    fn longer(&mut self, run: &SetRepeat, end: MatchState) -> Option<MatchState> {
        self.steps += 1;
        let longer = MatchState { position: self.after(&run.set, end.position)?, ..end };
        let has_failed = run.max == UNBOUNDED && self.has_failed(run.memo, longer);
        if has_failed { None } else { Some(longer) }
    }

    fn shorten(&mut self, end: MatchState, shortest: usize) -> Option<MatchState> {
        self.remember_failed_run(self.repeat_at(end), end);
        if end.position == shortest {
            return None;
        }
        let end = MatchState { position: self.before(end.position, 1)?, ..end };
        self.stack.push(Backtrack::Shorten { end, shortest });
        Some(end)
    }

    fn lengthen(&mut self, mut end: MatchState, taken: usize) -> Option<MatchState> {
        let run = self.repeat_at(end);
        let longer = if taken < run.max - run.min { self.longer(run, end) } else { None };
        if let Some(end) = longer {
            self.stack.push(Backtrack::Lengthen { end, taken: taken + 1 });
            return longer;
        }
        self.remember_failed_run(run, end);
        for _ in 0..taken {
            end.position = self.before(end.position, 1)?;
            self.remember_failed_run(run, end);
        }
        None
    }

    fn repeat_at(&self, state: MatchState) -> &'a SetRepeat {
        match &self.program.instructions[state.address] {
            Instruction::SetRepeat(run) => run,
            _ => unreachable!("only a repeated set is shortened or lengthened"),
        }
    }

    fn remember_failed_run(&mut self, run: &SetRepeat, end: MatchState) {
        if run.max == UNBOUNDED && self.applies(run.memo, end.position) {
            self.failures.insert(end);
        }
    }

    fn applies(&self, memo: Memo, position: usize) -> bool {
        match memo {
            Memo::Never => false,
            Memo::Always => true,
            Memo::AfterProgress { register } => self.registers[register] != Some(position),
        }
    }

    fn has_failed(&self, memo: Memo, state: MatchState) -> bool {
        self.applies(memo, state.position) && self.failures.contains(state)
    }

    /// The position after the next character, if that is in `set`.
    #[inline]
    fn after(&self, set: &CharSet, position: usize) -> Option<usize> {
        let character = self.text[position..].chars().next()?;
        set.contains(character).then(|| position + character.len_utf8())
    }

    /// The position `count` characters back.
    fn before(&mut self, mut position: usize, count: usize) -> Option<usize> {
        for _ in 0..count {
            self.steps += 1;
            position = self.text.floor_char_boundary(position.checked_sub(1)?);
        }
        Some(position)
    }

    /// The position after a repetition of what a group captured.
    fn after_capture(
        &mut self,
        group: usize,
        ignore_case: Option<Alphabet>,
        position: usize,
    ) -> Option<usize> {
        let fold = |character| ignore_case.map_or(character, |it| lowercase(character, it));
        let mut rest = self.text[position..].chars();
        for expected in self.captured(group)?.chars() {
            self.steps += 1;
            if fold(rest.next()?) != fold(expected) {
                return None;
            }
        }
        Some(self.text.len() - rest.as_str().len())
    }

    fn is_at(&self, anchor: Anchor, position: usize) -> bool {
        let (before, after) = self.text.split_at(position);
        let is_boundary = |alphabet| {
            let is_word = |character| Category::Word.contains(character, alphabet);
            before.ends_with(is_word) != after.starts_with(is_word)
        };
        match anchor {
            Anchor::TextStart => before.is_empty(),
            Anchor::TextEnd => after.is_empty(),
            Anchor::LastLineEnd => after.is_empty() || after == "\n",
            Anchor::LineStart => before.is_empty() || before.ends_with('\n'),
            Anchor::LineEnd => after.is_empty() || after.starts_with('\n'),
            Anchor::WordBoundary(alphabet) => is_boundary(alphabet),
            // Python 3.11 finds neither kind in an empty text.
            Anchor::NotWordBoundary(alphabet) => !self.text.is_empty() && !is_boundary(alphabet),
        }
    }

    #[inline]
    fn count_step(&mut self) -> Result<(), RegexError> {
        self.steps += 1;
        if self.steps - self.steps_paid < STEPS_PER_CHECK { Ok(()) } else { self.check_limits() }
    }

    #[cold]
    fn check_limits(&mut self) -> Result<(), RegexError> {
        // A step costs the fuel of one byte that is read.
        self.meter.scan(self.steps - self.steps_paid)?;
        self.steps_paid = self.steps;
        self.meter.grow(self.stack.len() * size_of::<Backtrack>() + self.failures.bytes)?;
        let max_steps =
            self.text.len().saturating_mul(MAX_STEPS_PER_BYTE).saturating_add(MAX_STEPS);
        if self.steps > max_steps {
            return Err(RegexError::Limit { limit: max_steps, unit: "steps of matching" });
        }
        if self.stack.len() > MAX_FRAMES {
            return Err(RegexError::Limit { limit: MAX_FRAMES, unit: "places to backtrack to" });
        }
        Ok(())
    }
}

/// The states from which no `Accept` can be reached: for each address, a bit for each position.
#[derive(Default)]
struct FailedStates {
    rows: Vec<Vec<u8>>,
    bytes: usize,
}

impl FailedStates {
    #[inline]
    fn contains(&self, state: MatchState) -> bool {
        let byte = self.rows.get(state.address).and_then(|row| row.get(state.position / 8));
        byte.is_some_and(|byte| byte & (1 << (state.position % 8)) != 0)
    }

    #[inline]
    fn insert(&mut self, state: MatchState) {
        if self.rows.len() <= state.address {
            self.rows.resize(state.address + 1, Vec::new());
        }
        let (row, index) = (&mut self.rows[state.address], state.position / 8);
        if row.len() <= index {
            let bytes = self.bytes + index + 1 - row.len();
            if bytes > MAX_MEMO_BYTES {
                return;
            }
            self.bytes = bytes;
            row.resize(index + 1, 0);
        }
        row[index] |= 1 << (state.position % 8);
    }
}
