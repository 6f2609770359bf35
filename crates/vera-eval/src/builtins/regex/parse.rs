//! Reads a pattern into a tree in which every flag has been applied. What Python refuses is
//! refused.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::char_set::{Alphabet, Category, CharSet, Member};
use super::error::RegexError;
use super::scanner::{InputKind, Scanner};

const MAX_PATTERN_BYTES: usize = 100_000;
const MAX_NESTING: usize = 200;

/// The upper bound of `*` and `+`.
pub(super) const UNBOUNDED: usize = usize::MAX;

pub(super) struct Pattern {
    pub(super) root: RegexNode,
    pub(super) groups: Groups,
    /// Whether a back-reference or a conditional makes matching depend on what was captured.
    pub(super) reads_captures: bool,
}

/// The capturing groups, which are numbered from 1.
#[derive(Default)]
pub(super) struct Groups {
    pub(super) count: usize,
    names: FxHashMap<String, usize>,
}

impl Groups {
    /// Of a name, or of a number in digits, which may be above the count.
    pub(super) fn number_of(&self, name: &str) -> Option<usize> {
        self.names.get(name).copied().or_else(|| name.parse().ok())
    }
}

pub(super) enum RegexNode {
    Set(Rc<CharSet>),
    Anchor(Anchor),
    Sequence(Vec<RegexNode>),
    Alternatives(Vec<RegexNode>),
    Capture {
        group: usize,
        body: Box<RegexNode>,
    },
    Repeat {
        body: Box<RegexNode>,
        min: usize,
        max: usize,
        is_greedy: bool,
    },
    Atomic(Box<RegexNode>),
    /// The body is matched from `behind` characters back, which is 0 for a look-ahead.
    LookAround {
        body: Box<RegexNode>,
        behind: usize,
        is_negated: bool,
    },
    BackReference {
        group: usize,
        width: Width,
        ignore_case: Option<Alphabet>,
    },
    Conditional {
        group: usize,
        then: Box<RegexNode>,
        otherwise: Box<RegexNode>,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    TextStart,
    TextEnd,
    /// `$`: the end, or just before a newline that ends the text.
    LastLineEnd,
    LineStart,
    LineEnd,
    WordBoundary(Alphabet),
    NotWordBoundary(Alphabet),
}

/// The fewest and the most characters that something can match.
#[derive(Clone, Copy, Default)]
pub(super) struct Width {
    pub(super) min: usize,
    max: usize,
}

impl Width {
    fn then(self, next: Width) -> Width {
        Width { min: self.min.saturating_add(next.min), max: self.max.saturating_add(next.max) }
    }

    fn or(self, other: Width) -> Width {
        Width { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl RegexNode {
    pub(super) fn width(&self) -> Width {
        match self {
            RegexNode::Set(_) => Width { min: 1, max: 1 },
            RegexNode::Anchor(_)
            | RegexNode::LookAround { .. }
            | RegexNode::Repeat { max: 0, .. } => Width::default(),
            RegexNode::Sequence(nodes) => {
                nodes.iter().map(RegexNode::width).fold(Width::default(), Width::then)
            }
            RegexNode::Alternatives(nodes) => {
                nodes.iter().map(RegexNode::width).reduce(Width::or).unwrap_or_default()
            }
            RegexNode::Capture { body, .. } | RegexNode::Atomic(body) => body.width(),
            RegexNode::Repeat { body, min, max, .. } => {
                let once = body.width();
                Width { min: once.min.saturating_mul(*min), max: once.max.saturating_mul(*max) }
            }
            RegexNode::BackReference { width, .. } => *width,
            RegexNode::Conditional { then, otherwise, .. } => then.width().or(otherwise.width()),
        }
    }
}

pub(super) fn parse(pattern: &str) -> Result<Pattern, RegexError> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(RegexError::Limit { limit: MAX_PATTERN_BYTES, unit: "bytes in the pattern" });
    }
    let mut parser = RegexParser {
        scanner: Scanner::new(InputKind::Pattern, pattern),
        flags: Flags::default(),
        depth: 0,
        groups: Groups::default(),
        closed_groups: FxHashMap::default(),
        groups_before_look_behind: None,
        highest_group_read: 0,
    };
    parser.global_flags()?;
    let root = parser.alternatives()?;
    if parser.scanner.peek().is_some() {
        return Err(parser.scanner.error("a `)` closes no group"));
    }
    if parser.highest_group_read > parser.groups.count {
        return Err(parser.scanner.error("a conditional names no group"));
    }
    Ok(Pattern { root, groups: parser.groups, reads_captures: parser.highest_group_read > 0 })
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multiline: bool,
    dot_matches_newline: bool,
    verbose: bool,
    alphabet: Alphabet,
}

struct RegexParser<'a> {
    scanner: Scanner<'a>,
    flags: Flags,
    depth: usize,
    groups: Groups,
    closed_groups: FxHashMap<usize, Width>,
    /// Inside a look-behind, how many groups were opened before the outermost one.
    groups_before_look_behind: Option<usize>,
    highest_group_read: usize,
}

impl RegexParser<'_> {
    /// Groups such as `(?i)`, which may stand only at the start.
    fn global_flags(&mut self) -> Result<(), RegexError> {
        let mut all_letters = String::new();
        loop {
            self.skip_comments()?;
            let start = self.scanner;
            let opens_group = self.scanner.eat("(?");
            let letters = self.flag_letters();
            if !opens_group || letters.is_empty() || !self.scanner.is_at(")") {
                self.scanner = start;
                return self.set_flags(&all_letters, true);
            }
            self.scanner.next();
            all_letters += &letters;
            self.flags.verbose |= letters.contains('x');
        }
    }

    fn flag_letters(&mut self) -> String {
        let mut letters = String::new();
        while self.scanner.peek().is_some_and(|letter| "aimsux".contains(letter)) {
            letters.extend(self.scanner.next());
        }
        letters
    }

    fn set_flags(&mut self, letters: &str, is_on: bool) -> Result<(), RegexError> {
        if letters.contains('a') && letters.contains('u') {
            return Err(self.scanner.error("the flags `a` and `u` exclude each other"));
        }
        for letter in letters.chars() {
            match letter {
                'i' => self.flags.ignore_case = is_on,
                'm' => self.flags.multiline = is_on,
                's' => self.flags.dot_matches_newline = is_on,
                'x' => self.flags.verbose = is_on,
                'a' if is_on => self.flags.alphabet = Alphabet::Ascii,
                'u' if is_on => self.flags.alphabet = Alphabet::Unicode,
                _ => return Err(self.scanner.error("the flags `a` and `u` cannot be turned off")),
            }
        }
        Ok(())
    }

    /// Skips `(?#...)`, and under the flag `x` also white space and comments that start with `#`.
    fn skip_comments(&mut self) -> Result<(), RegexError> {
        loop {
            match self.scanner.peek() {
                Some(' ' | '\t'..='\r') if self.flags.verbose => _ = self.scanner.next(),
                Some('#') if self.flags.verbose => _ = self.scanner.skip_through('\n')?,
                Some('(') if self.scanner.is_at("(?#") => {
                    let is_closed = self.scanner.skip_through(')')?;
                    if !is_closed {
                        return Err(self.scanner.error("a comment is not closed"));
                    }
                }
                _ => return Ok(()),
            }
        }
    }

    fn alternatives(&mut self) -> Result<RegexNode, RegexError> {
        let mut branches = vec![self.sequence()?];
        while self.scanner.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(only_or(branches, RegexNode::Alternatives))
    }

    fn sequence(&mut self) -> Result<RegexNode, RegexError> {
        let mut nodes = Vec::new();
        loop {
            self.skip_comments()?;
            if matches!(self.scanner.peek(), None | Some('|' | ')')) {
                return Ok(only_or(nodes, RegexNode::Sequence));
            }
            if let Some(anchor) = self.anchor() {
                nodes.push(RegexNode::Anchor(anchor));
            } else {
                let atom = self.atom()?;
                nodes.push(self.repeated(atom)?);
            }
        }
    }

    fn anchor(&mut self) -> Option<Anchor> {
        let Flags { multiline, alphabet, .. } = self.flags;
        let anchors = [
            ("^", if multiline { Anchor::LineStart } else { Anchor::TextStart }),
            ("$", if multiline { Anchor::LineEnd } else { Anchor::LastLineEnd }),
            ("\\A", Anchor::TextStart),
            ("\\Z", Anchor::TextEnd),
            ("\\b", Anchor::WordBoundary(alphabet)),
            ("\\B", Anchor::NotWordBoundary(alphabet)),
        ];
        let (spelling, anchor) = anchors.into_iter().find(|it| self.scanner.is_at(it.0))?;
        self.scanner.eat(spelling);
        Some(anchor)
    }

    fn atom(&mut self) -> Result<RegexNode, RegexError> {
        let start = self.scanner;
        if self.quantifier()?.is_some() {
            return Err(start.error("a quantifier has nothing to repeat"));
        }
        match self.scanner.next() {
            Some('(') => self.group(),
            Some('[') => self.class(),
            Some('.') if self.flags.dot_matches_newline => Ok(self.set(&[], true)),
            Some('.') => Ok(self.set(&[Member::single('\n')], true)),
            Some('\\') => match self.scanner.group_number() {
                Some(group) => self.back_reference(Some(group)),
                None => self.escape().map(|member| self.set(&[member], false)),
            },
            Some(literal) => Ok(self.set(&[Member::single(literal)], false)),
            None => Err(start.error("the pattern ends early")),
        }
    }

    fn set(&self, members: &[Member], is_negated: bool) -> RegexNode {
        let Flags { ignore_case, alphabet, .. } = self.flags;
        RegexNode::Set(Rc::new(CharSet::new(members, is_negated, ignore_case, alphabet)))
    }

    /// `atom` under the quantifier that follows it, if one does.
    fn repeated(&mut self, atom: RegexNode) -> Result<RegexNode, RegexError> {
        self.skip_comments()?;
        let Some((min, max)) = self.quantifier()? else { return Ok(atom) };
        let repeat =
            |body, is_greedy| RegexNode::Repeat { body: Box::new(body), min, max, is_greedy };
        Ok(if self.scanner.eat("?") {
            repeat(atom, false)
        } else if self.scanner.eat("+") {
            // Python does not go back into an earlier iteration either, even to reach the minimum.
            let iteration =
                if let RegexNode::Set(_) = atom { atom } else { RegexNode::Atomic(Box::new(atom)) };
            RegexNode::Atomic(Box::new(repeat(iteration, true)))
        } else {
            repeat(atom, true)
        })
    }

    /// The bounds of a quantifier. Where there is none, as at a plain brace, nothing is consumed.
    fn quantifier(&mut self) -> Result<Option<(usize, usize)>, RegexError> {
        let mut ahead = self.scanner;
        let bounds = match ahead.next() {
            Some('?') => (0, 1),
            Some('*') => (0, UNBOUNDED),
            Some('+') => (1, UNBOUNDED),
            Some('{') if !ahead.is_at("}") => {
                let min = ahead.digits(10, usize::MAX);
                let max = if ahead.eat(",") { ahead.digits(10, usize::MAX) } else { min };
                if ahead.next() != Some('}') {
                    return Ok(None);
                }
                (self.bound(min, 0)?, self.bound(max, UNBOUNDED)?)
            }
            _ => return Ok(None),
        };
        if bounds.0 > bounds.1 {
            return Err(self.scanner.error("a quantifier's minimum is above its maximum"));
        }
        self.scanner = ahead;
        Ok(Some(bounds))
    }

    fn bound(&self, digits: &str, default: usize) -> Result<usize, RegexError> {
        match digits.parse::<u32>() {
            Ok(bound) if bound < u32::MAX => Ok(bound as usize),
            _ if digits.is_empty() => Ok(default),
            _ => Err(self.scanner.error("a quantifier's bound is too large")),
        }
    }

    /// After `[`. A class does not nest, and a `]` that comes first is a member.
    fn class(&mut self) -> Result<RegexNode, RegexError> {
        let is_negated = self.scanner.eat("^");
        let mut members = Vec::new();
        while members.is_empty() || !self.scanner.is_at("]") {
            let first = self.class_member()?;
            if !self.scanner.is_at("-") || self.scanner.is_at("-]") {
                members.push(first);
                continue;
            }
            self.scanner.next();
            match (first, self.class_member()?) {
                (Member::Range(first, _), Member::Range(_, last)) if first <= last => {
                    members.push(Member::Range(first, last));
                }
                _ => return Err(self.scanner.error("a range needs two characters in order")),
            }
        }
        self.scanner.next();
        Ok(self.set(&members, is_negated))
    }

    fn class_member(&mut self) -> Result<Member, RegexError> {
        match self.scanner.next() {
            Some('\\') => self.escape(),
            Some(literal) => Ok(Member::single(literal)),
            None => Err(self.scanner.error("a `[` is not closed")),
        }
    }

    /// After a backslash, an escape that stands for a character or a category.
    fn escape(&mut self) -> Result<Member, RegexError> {
        if let Some(character) = self.scanner.control_or_octal()? {
            return Ok(Member::single(character));
        }
        let letter = self.scanner.escaped()?;
        let category = |category| Member::Category { category, is_negated: letter.is_uppercase() };
        match letter {
            'd' | 'D' => Ok(category(Category::Digit)),
            's' | 'S' => Ok(category(Category::Space)),
            'w' | 'W' => Ok(category(Category::Word)),
            'x' => self.hexadecimal(2),
            'u' => self.hexadecimal(4),
            'U' => self.hexadecimal(8),
            'N' if self.scanner.is_at("{") => {
                self.scanner.next();
                let character = unicode_names2::character(self.scanner.name('}')?);
                let unknown = || self.scanner.error("no character has this name");
                character.map(Member::single).ok_or_else(unknown)
            }
            _ if letter.is_ascii_alphanumeric() => Err(self.scanner.error("unknown escape")),
            _ => Ok(Member::single(letter)),
        }
    }

    fn hexadecimal(&mut self, count: usize) -> Result<Member, RegexError> {
        let digits = self.scanner.digits(16, count);
        match u32::from_str_radix(digits, 16) {
            Ok(code) if digits.len() == count && code <= char::MAX.into() => {
                Ok(Member::single(code))
            }
            _ => Err(self.scanner.error("a hexadecimal escape is incomplete or too large")),
        }
    }

    /// After `(`.
    fn group(&mut self) -> Result<RegexNode, RegexError> {
        if self.depth == MAX_NESTING {
            return Err(RegexError::Limit { limit: MAX_NESTING, unit: "nested groups" });
        }
        let outer_flags = self.flags;
        self.depth += 1;
        let node = if self.scanner.eat("?") { self.extension()? } else { self.capture()? };
        self.depth -= 1;
        self.flags = outer_flags;
        Ok(node)
    }

    /// The rest of a group, with its `)`.
    fn body(&mut self) -> Result<RegexNode, RegexError> {
        let body = self.alternatives()?;
        self.expect(")", "a `(` is not closed")?;
        Ok(body)
    }

    fn expect(&mut self, text: &str, otherwise: &'static str) -> Result<(), RegexError> {
        if self.scanner.eat(text) { Ok(()) } else { Err(self.scanner.error(otherwise)) }
    }

    fn capture(&mut self) -> Result<RegexNode, RegexError> {
        self.groups.count += 1;
        let group = self.groups.count;
        let body = Box::new(self.body()?);
        self.closed_groups.insert(group, body.width());
        Ok(RegexNode::Capture { group, body })
    }

    /// After `(?`.
    fn extension(&mut self) -> Result<RegexNode, RegexError> {
        if self.scanner.eat("P<") {
            self.named_capture()
        } else if self.scanner.eat("P=") {
            let name = self.scanner.name(')')?;
            self.back_reference(self.groups.names.get(name).copied())
        } else if self.scanner.eat("=") {
            Ok(RegexNode::LookAround { body: Box::new(self.body()?), behind: 0, is_negated: false })
        } else if self.scanner.eat("!") {
            Ok(RegexNode::LookAround { body: Box::new(self.body()?), behind: 0, is_negated: true })
        } else if self.scanner.eat("<=") {
            self.look_behind(false)
        } else if self.scanner.eat("<!") {
            self.look_behind(true)
        } else if self.scanner.eat(">") {
            Ok(RegexNode::Atomic(Box::new(self.body()?)))
        } else if self.scanner.eat("(") {
            self.conditional()
        } else {
            self.scoped_flags()?;
            self.body()
        }
    }

    /// What stands between `(?` and the body in `(?:...)` or `(?i-s:...)`.
    fn scoped_flags(&mut self) -> Result<(), RegexError> {
        let turned_on = self.flag_letters();
        self.set_flags(&turned_on, true)?;
        if self.scanner.eat("-") {
            let turned_off = self.flag_letters();
            if turned_off.is_empty() || turned_off.contains(|letter| turned_on.contains(letter)) {
                return Err(self.scanner.error("a `-` needs flags that were not just turned on"));
            }
            self.set_flags(&turned_off, false)?;
        } else if !turned_on.is_empty() && self.scanner.is_at(")") {
            return Err(self.scanner.error("flags for the whole pattern must come first"));
        }
        self.expect(":", "unknown flag or kind of group")
    }

    fn named_capture(&mut self) -> Result<RegexNode, RegexError> {
        let name = self.scanner.name('>')?;
        let is_identifier = name
            .starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
            && name.chars().all(unicode_ident::is_xid_continue);
        if !is_identifier {
            return Err(self.scanner.error("a group's name is not an identifier"));
        }
        if self.groups.names.contains_key(name) {
            return Err(self.scanner.error("two groups have one name"));
        }
        self.groups.names.insert(name.to_owned(), self.groups.count + 1);
        self.capture()
    }

    fn look_behind(&mut self, is_negated: bool) -> Result<RegexNode, RegexError> {
        let outer = self.groups_before_look_behind;
        self.groups_before_look_behind = outer.or(Some(self.groups.count));
        let body = Box::new(self.body()?);
        self.groups_before_look_behind = outer;
        let width = body.width();
        if width.min != width.max {
            return Err(self.scanner.error("a look-behind needs a fixed width"));
        }
        Ok(RegexNode::LookAround { body, behind: width.min, is_negated })
    }

    fn back_reference(&mut self, group: Option<usize>) -> Result<RegexNode, RegexError> {
        let group = self.read_group(group)?;
        let not_closed = || self.scanner.error("a back-reference must follow its group");
        let width = *self.closed_groups.get(&group).ok_or_else(not_closed)?;
        let ignore_case = if self.flags.ignore_case { Some(self.flags.alphabet) } else { None };
        Ok(RegexNode::BackReference { group, width, ignore_case })
    }

    /// After `(?(`.
    fn conditional(&mut self) -> Result<RegexNode, RegexError> {
        let name = self.scanner.name(')')?;
        let group = self.read_group(self.groups.number_of(name))?;
        // Python's answer there depends on what a failed branch has left behind.
        if group <= self.groups.count && !self.closed_groups.contains_key(&group) {
            return Err(self.scanner.error("a conditional cannot test a group that holds it"));
        }
        let then = self.sequence()?;
        let otherwise =
            if self.scanner.eat("|") { self.sequence()? } else { RegexNode::Sequence(Vec::new()) };
        self.expect(")", "a conditional must close after one or two branches")?;
        Ok(RegexNode::Conditional { group, then: Box::new(then), otherwise: Box::new(otherwise) })
    }

    /// Notes that matching reads this group's capture.
    fn read_group(&mut self, group: Option<usize>) -> Result<usize, RegexError> {
        let unknown = || self.scanner.error("there is no such group");
        let group = group.filter(|&number| number > 0).ok_or_else(unknown)?;
        let is_out_of_reach = |before| group > before || !self.closed_groups.contains_key(&group);
        if self.groups_before_look_behind.is_some_and(is_out_of_reach) {
            return Err(self.scanner.error("a look-behind can refer only to a group before it"));
        }
        self.highest_group_read = self.highest_group_read.max(group);
        Ok(group)
    }
}

/// The node if there is just one, else all of them under `combine`.
fn only_or(nodes: Vec<RegexNode>, combine: fn(Vec<RegexNode>) -> RegexNode) -> RegexNode {
    <[RegexNode; 1]>::try_from(nodes).map_or_else(combine, |[only]| only)
}
