//! Restates a problem with strings as an opaque sort, known by their lengths and bytes.
//!
//! Each axiom is true of SMT-LIB's strings, so a proof carries over. A model does not.

use rustc_hash::FxHashSet;

use super::operations;
use super::rewrite::Rewriter;
use crate::formula::{Formula, FormulaWriter, write_formulas};
use crate::sorts;
use crate::{Node, Op, Problem, Sort, SortDecl, SortRef, Term};

/// Each byte of a literal up to this length is a term, on which quantifiers are instantiated.
const MAX_SPELLED_BYTES: usize = 16;
/// The level of the axioms that lead from the bytes of an operand to those of a result.
const BACKWARD: u8 = 1;

/// What stands for the sort of strings and for its operations.
#[derive(Clone, Copy)]
struct Vocabulary {
    sort: Sort,
    length: Op,
    byte: Op,
    concat: Op,
    substring: Op,
    contains: Op,
    starts_with: Op,
    ends_with: Op,
    /// Equality, where it may have to be proved from the bytes.
    equal: Op,
    /// Tells the literals apart.
    number: Op,
    /// A place in the order of strings. No integers can be given to all strings in order, but a
    /// proof mentions only finitely many.
    rank: Op,
}

pub(super) fn restate(problem: &Problem) -> Problem {
    let mut rewriter = Rewriter::new(problem);
    let strings = declare(&mut rewriter);
    let to_prove = equalities_to_prove(problem);
    let mut literals = Vec::new();
    rewriter.rewrite(problem, |rewriter, term, node| match node {
        Node::String(bytes) => {
            let constant = rewriter.declare(&[], strings.sort);
            let constant = rewriter.add(Node::Apply(constant, Box::default()));
            literals.push((constant, bytes));
            constant
        }
        Node::Variable { id, sort: Sort::String } => {
            rewriter.add(Node::Variable { id, sort: strings.sort })
        }
        Node::Apply(Op::Equal, operands) if to_prove.contains(&term) => {
            rewriter.add(Node::Apply(strings.equal, operands))
        }
        Node::Apply(op, operands) => strings.operation(rewriter, op, operands),
        other => rewriter.add(other),
    });

    // A literal may be in the problem twice, so its number follows from its bytes.
    literals.sort_by(|left, right| left.1.cmp(&right.1));
    for (number, same) in (0..).zip(literals.chunk_by(|left, right| left.1 == right.1)) {
        let first = same[0].0;
        state(&mut rewriter, |w| strings.literal(w, w.term(first), number, &same[0].1));
        state(&mut rewriter, |w| {
            same[1..].iter().map(|(other, _)| w.term(*other).equals(w.term(first))).collect()
        });
    }
    let used: FxHashSet<Op> = operations(problem).collect();
    strings.state_axioms(&mut rewriter, &used);
    if used.contains(&Op::StringLess) || used.contains(&Op::StringLessOrEqual) {
        strings.state_order(&mut rewriter, &literals);
    }
    rewriter.finish()
}

fn declare(rewriter: &mut Rewriter) -> Vocabulary {
    let problem = &mut rewriter.problem;
    let sort = Sort::Declared(SortRef(problem.sorts.len() as u32));
    problem.sorts.push(SortDecl::Opaque);
    let in_functions = problem
        .functions
        .iter_mut()
        .flat_map(|function| function.params.iter_mut().chain([&mut function.result]));
    let constructors = problem.sorts.iter_mut().filter_map(|declaration| match declaration {
        SortDecl::Data(constructors) => Some(constructors),
        SortDecl::Opaque => None,
    });
    for each in in_functions.chain(constructors.flatten().flatten()) {
        if *each == Sort::String {
            *each = sort;
        }
    }
    Vocabulary {
        sort,
        length: rewriter.declare(&[sort], Sort::Int),
        byte: rewriter.declare(&[sort, Sort::Int], Sort::Int),
        concat: rewriter.declare(&[sort, sort], sort),
        substring: rewriter.declare(&[sort, Sort::Int, Sort::Int], sort),
        contains: rewriter.declare(&[sort, sort], Sort::Bool),
        starts_with: rewriter.declare(&[sort, sort], Sort::Bool),
        ends_with: rewriter.declare(&[sort, sort], Sort::Bool),
        equal: rewriter.declare(&[sort, sort], Sort::Bool),
        number: rewriter.declare(&[sort], Sort::Int),
        rank: rewriter.declare(&[sort], Sort::Int),
    }
}

fn state(
    rewriter: &mut Rewriter,
    write: impl for<'w> FnOnce(FormulaWriter<'w>) -> Vec<Formula<'w>>,
) {
    let facts = write_formulas(|node| rewriter.add(node), write);
    rewriter.problem.facts.extend(facts);
}

/// The equations of strings that are not simply given.
fn equalities_to_prove(problem: &Problem) -> FxHashSet<Term> {
    let mut found = FxHashSet::default();
    let Ok(sorted) = sorts::check(problem) else { return found };
    // For each term: whether a proof may be given it, and whether a proof may have to show it.
    let mut uses = vec![(false, false); problem.nodes.len()];
    problem.facts.iter().for_each(|fact| uses[fact.index()].0 = true);
    let goal = &problem.goals[0];
    goal.opposite().into_iter().chain([goal.claim]).for_each(|claim| uses[claim.index()].1 = true);
    for (index, node) in problem.nodes.iter().enumerate().rev() {
        let (is_given, is_shown) = uses[index];
        for (position, child) in node.children().enumerate() {
            let (given, shown) = match (node, position) {
                (Node::Apply(Op::Not | Op::Implies, _), 0) => (is_shown, is_given),
                (Node::Apply(Op::And | Op::Or | Op::Implies | Op::Optional { .. }, _), _)
                | (Node::Forall { .. }, _) => (is_given, is_shown),
                _ => (true, true),
            };
            uses[child.index()].0 |= given;
            uses[child.index()].1 |= shown;
        }
        if let Node::Apply(Op::Equal, operands) = node
            && is_shown
            && sorted.sort(operands[0]) == Sort::String
        {
            found.insert(Term(index as u32));
        }
    }
    found
}

impl Vocabulary {
    fn operation(self, rewriter: &mut Rewriter, op: Op, operands: Box<[Term]>) -> Term {
        let mut apply = |op, operands: &[Term]| rewriter.add(Node::Apply(op, operands.into()));
        match op {
            Op::StringLength => apply(self.length, &operands),
            Op::StringCodeAt => apply(self.byte, &operands),
            Op::StringSubstring => apply(self.substring, &operands),
            Op::StringContains => apply(self.contains, &operands),
            Op::StringStartsWith => apply(self.starts_with, &operands),
            Op::StringEndsWith => apply(self.ends_with, &operands),
            Op::StringConcat => operands[1..]
                .iter()
                .fold(operands[0], |first, &next| apply(self.concat, &[first, next])),
            Op::StringLess | Op::StringLessOrEqual => {
                let ranks = [operands[0], operands[1]].map(|text| apply(self.rank, &[text]));
                apply(if op == Op::StringLess { Op::Less } else { Op::LessOrEqual }, &ranks)
            }
            _ => apply(op, &operands),
        }
    }

    fn length(self, text: Formula<'_>) -> Formula<'_> {
        text.apply(self.length, &[])
    }

    fn byte<'w>(self, text: Formula<'w>, index: Formula<'w>) -> Formula<'w> {
        text.apply(self.byte, &[index])
    }

    fn literal<'w>(
        self,
        w: FormulaWriter<'w>,
        text: Formula<'w>,
        number: i128,
        bytes: &[u8],
    ) -> Vec<Formula<'w>> {
        let table: Vec<Formula<'w>> = bytes.iter().map(|&byte| w.int(byte.into())).collect();
        let length = bytes.len() as i128;
        let [i] = w.variables(Sort::Int);
        let at_any = i.indexes(length).implies(self.byte(text, i).equals(i.look_up(&table)));
        let mut facts = vec![
            self.length(text).equals(length),
            text.apply(self.number, &[]).equals(number),
            w.forall(&[i], &[&[self.byte(text, i)]], at_any),
        ];
        if bytes.len() <= MAX_SPELLED_BYTES {
            let spelled = (0..).zip(table).map(|(i, byte)| self.byte(text, w.int(i)).equals(byte));
            facts.extend(spelled);
        }
        facts
    }

    fn state_axioms(self, rewriter: &mut Rewriter, used: &FxHashSet<Op>) {
        let mut witness = || rewriter.declare(&[self.sort, self.sort], Sort::Int);
        let [difference, in_prefix, in_suffix, occurrence] = std::array::from_fn(|_| witness());
        state(rewriter, |w| self.equality(w, difference));
        if used.contains(&Op::StringConcat) {
            state(rewriter, |w| self.concatenation(w));
        }
        if used.contains(&Op::StringSubstring) {
            state(rewriter, |w| self.substring(w));
        }
        if used.contains(&Op::StringStartsWith) {
            state(rewriter, |w| self.affix(w, self.starts_with, in_prefix));
        }
        if used.contains(&Op::StringEndsWith) {
            state(rewriter, |w| self.affix(w, self.ends_with, in_suffix));
        }
        if used.contains(&Op::StringContains) {
            state(rewriter, |w| self.containment(w, occurrence));
        }
    }

    fn equality(self, w: FormulaWriter<'_>, difference: Op) -> Vec<Formula<'_>> {
        let [s, t] = w.variables(self.sort);
        let [i] = w.variables(Sort::Int);
        let (length, byte) = (self.length(s), self.byte(s, i));
        let equal = s.apply(self.equal, &[t]);
        let d = s.apply(difference, &[t]);
        let differ = !length.equals(self.length(t))
            | d.indexes(length) & !self.byte(s, d).equals(self.byte(t, d));
        vec![
            w.forall(&[s], &[&[length]], length.at_least(0)),
            w.forall(&[s, i], &[&[byte]], byte.between(-1, 255)),
            w.forall(&[s, t], &[&[equal]], equal.equals(s.equals(t)) & (equal | differ)),
        ]
    }

    fn concatenation(self, w: FormulaWriter<'_>) -> Vec<Formula<'_>> {
        let [s, t] = w.variables(self.sort);
        let [i] = w.variables(Sort::Int);
        let (n, m) = (self.length(s), self.length(t));
        let both = s.apply(self.concat, &[t]);
        let in_first = i.indexes(n).implies(self.byte(both, i).equals(self.byte(s, i)));
        let in_second = (i - n).indexes(m).implies(self.byte(both, i).equals(self.byte(t, i - n)));
        let from_second = i.indexes(m).implies(self.byte(both, i + n).equals(self.byte(t, i)));
        vec![
            w.forall(&[s, t], &[&[both]], self.length(both).equals(n + m)),
            w.forall(&[s, t, i], &[&[self.byte(both, i)]], in_first & in_second),
            w.forall(&[s, t, i], &[&[both, self.byte(s, i)]], in_first).optional(BACKWARD),
            w.forall(&[s, t, i], &[&[both, self.byte(t, i)]], from_second).optional(BACKWARD),
        ]
    }

    fn substring(self, w: FormulaWriter<'_>) -> Vec<Formula<'_>> {
        let [s] = w.variables(self.sort);
        let [start, count, i, j] = w.variables(Sort::Int);
        let n = self.length(s);
        let part = s.apply(self.substring, &[start, count]);
        let m = self.length(part);
        let fits = (start + count).at_most(n);
        let length =
            (start.between(0, n) & count.at_least(0)).choose(fits.choose(count, n - start), 0);
        let forward = i.indexes(m).implies(self.byte(part, i).equals(self.byte(s, start + i)));
        let backward =
            (i - start).indexes(m).implies(self.byte(part, i - start).equals(self.byte(s, i)));
        let inner = part.apply(self.substring, &[i, j]);
        let nested = (start.at_least(0) & i.at_least(0) & (i + j).at_most(count))
            .implies(inner.equals(s.apply(self.substring, &[start + i, j])));
        let whole = (start.equals(0) & count.at_least(n)).implies(part.equals(s));
        vec![
            w.forall(&[s, start, count], &[&[part]], m.equals(length)),
            w.forall(&[s, start, count, i], &[&[self.byte(part, i)]], forward),
            w.forall(&[s, start, count, i], &[&[part, self.byte(s, i)]], backward)
                .optional(BACKWARD),
            w.forall(&[s, start, count, i, j], &[&[inner]], nested).optional(BACKWARD),
            w.forall(&[s, start, count], &[&[part]], whole).optional(BACKWARD),
        ]
    }

    /// `relation` is `starts_with` or `ends_with`.
    fn affix(self, w: FormulaWriter<'_>, relation: Op, difference: Op) -> Vec<Formula<'_>> {
        let [s, part] = w.variables(self.sort);
        let (n, m) = (self.length(s), self.length(part));
        let offset = if relation == self.starts_with { w.int(0) } else { n - m };
        let holds = s.apply(relation, &[part]);
        let d = s.apply(difference, &[part]);
        let differs = d.indexes(m) & !self.byte(part, d).equals(self.byte(s, offset + d));
        let mut facts = self.occurs_at(w, holds, [s, part], offset);
        facts.push(w.forall(&[s, part], &[&[holds]], holds | n.less(m) | differs));
        facts
    }

    fn containment(self, w: FormulaWriter<'_>, occurrence: Op) -> Vec<Formula<'_>> {
        let [s, part] = w.variables(self.sort);
        let [i] = w.variables(Sort::Int);
        let holds = s.apply(self.contains, &[part]);
        let mut facts = self.occurs_at(w, holds, [s, part], s.apply(occurrence, &[part]));
        let is_byte =
            self.length(part).equals(1) & self.byte(part, w.int(0)).equals(self.byte(s, i));
        let has_byte = (i.indexes(self.length(s)) & is_byte).implies(holds);
        facts.push(w.forall(&[s, part, i], &[&[holds, self.byte(s, i)]], has_byte));
        facts
    }

    /// Where `holds`, the bytes of `part` are those of `s` from `offset` on.
    fn occurs_at<'w>(
        self,
        w: FormulaWriter<'w>,
        holds: Formula<'w>,
        [s, part]: [Formula<'w>; 2],
        offset: Formula<'w>,
    ) -> Vec<Formula<'w>> {
        let [i] = w.variables(Sort::Int);
        let m = self.length(part);
        let fits = offset.at_least(0) & (offset + m).at_most(self.length(s));
        let agree = |i: Formula<'w>| {
            (holds & i.indexes(m)).implies(self.byte(part, i).equals(self.byte(s, offset + i)))
        };
        vec![
            w.forall(&[s, part], &[&[holds]], holds.implies(fits)),
            w.forall(&[s, part, i], &[&[holds, self.byte(part, i)]], agree(i)),
            w.forall(&[s, part, i], &[&[holds, self.byte(s, i)]], agree(i - offset))
                .optional(BACKWARD),
        ]
    }

    /// The order is total. `literals` are in that order.
    fn state_order(self, rewriter: &mut Rewriter, literals: &[(Term, Box<[u8]>)]) {
        let inverse = rewriter.declare(&[Sort::Int], self.sort);
        state(rewriter, |w| {
            let [s] = w.variables(self.sort);
            let rank = s.apply(self.rank, &[]);
            let mut facts = vec![w.forall(&[s], &[&[rank]], rank.apply(inverse, &[]).equals(s))];
            for pair in literals.windows(2) {
                let [low, high] =
                    w.terms([pair[0].0, pair[1].0]).map(|it| it.apply(self.rank, &[]));
                facts.push(low.at_most(high));
            }
            facts
        });
    }
}
