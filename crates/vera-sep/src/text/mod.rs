//! The text syntax: one query, or a file of predicates, lemmas and checks.

mod lemmas;
mod lexer;
mod parser;

use std::borrow::Borrow;
use std::ops::Range;

use indexmap::IndexSet;

use self::lemmas::ProvedLemmas;
use self::lexer::{Kind, Token, tokens};
use self::parser::{Parsed, Parser, Signatures};
use crate::dependencies::{MAX_DEFINITIONS, is_strictly_positive, reachable};
use crate::error::{InputError, InputErrorKind};
use crate::formula::{Definition, Entailment, EntailmentProblem, Formula, PredicateCall};
use crate::{EntailmentAnswer, EntailmentVerdict, UnknownReason};

const BUILTINS: &str = include_str!("builtins.sl");

/// Validated definitions, and the claims made about them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    definitions: Vec<Definition>,
    claims: Vec<Claim>,
}

/// A lemma or a check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// A lemma always has one.
    pub name: Option<String>,
    /// Whether later claims may use it, once it is proved.
    pub is_lemma: bool,
    /// Of the entailment, in bytes.
    pub range: Range<usize>,
    entailment: Entailment,
}

impl Document {
    /// Reads a `.sl` file. An error in one item does not hide those in the others.
    pub fn parse(source: &str) -> Result<Document, Vec<InputError>> {
        let (builtins, own) = (tokens(BUILTINS), tokens(source));
        let mut reader = Reader::default();
        reader.read(&builtins);
        reader.read(&own);
        reader.errors.sort_by_key(|error| error.range.start);
        if reader.errors.is_empty() { Ok(reader.document) } else { Err(reader.errors) }
    }

    /// Reads `P |- Q` as a document with one check.
    pub fn parse_query(source: &str) -> Result<Document, InputError> {
        let (builtins, own) = (tokens(BUILTINS), tokens(source));
        let mut reader = Reader::default();
        reader.read(&builtins);
        reader.entailment(Parser::new(&own), None, false)?;
        Ok(reader.document)
    }

    /// In the order written.
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// Answers the claims in order. Each may use the earlier lemmas that `solve` found valid.
    ///
    /// Where those are many, a claim is first asked with some of them. If that leaves it undecided,
    /// `solve` is called on it again, with them all.
    pub fn solve_each<A: Borrow<EntailmentAnswer>>(
        &self,
        mut solve: impl FnMut(&Claim, EntailmentProblem) -> A,
    ) -> Vec<A> {
        let mut proved = ProvedLemmas::default();
        let mut answers = Vec::new();
        for (position, claim) in self.claims.iter().enumerate() {
            let used = reachable(&self.definitions, claim.entailment.predicates());
            let lemmas = proved.about(&used);
            let first_choice = lemmas.first_choice();
            let mut answer = solve(claim, self.problem(claim, &used, &first_choice));
            if first_choice.len() < lemmas.count() && may_need_more_lemmas(answer.borrow()) {
                answer = solve(claim, self.problem(claim, &used, &lemmas.all()));
            }
            if claim.is_lemma && matches!(answer.borrow().verdict, EntailmentVerdict::Valid(_)) {
                proved.add(position, claim.entailment.predicates());
            }
            answers.push(answer);
        }
        answers
    }

    /// Holds only the predicates that are `used`, and the claims at the positions `lemmas`.
    fn problem(
        &self,
        claim: &Claim,
        used: &IndexSet<usize>,
        lemmas: &[usize],
    ) -> EntailmentProblem {
        let renumbered = |claim: &Claim| Entailment {
            variables: claim.entailment.variables.clone(),
            left: renumber(&claim.entailment.left, used),
            right: renumber(&claim.entailment.right, used),
        };
        let definitions = used.iter().map(|&predicate| &self.definitions[predicate]);
        EntailmentProblem {
            definitions: definitions
                .map(|d| Definition { body: renumber(&d.body, used), ..d.clone() })
                .collect(),
            lemmas: (lemmas.iter())
                .map(|&position| &self.claims[position])
                .map(|lemma| (lemma.name.clone().unwrap_or_default(), renumbered(lemma)))
                .collect(),
            goal: renumbered(claim),
        }
    }
}

/// A failure of the solver is an error, which a second attempt must not hide.
fn may_need_more_lemmas(answer: &EntailmentAnswer) -> bool {
    matches!(&answer.verdict, EntailmentVerdict::Unknown(reason) if !matches!(reason, UnknownReason::Solver(_)))
}

fn renumber(formula: &Formula, used: &IndexSet<usize>) -> Formula {
    formula.map_atoms(&mut |atom| match atom {
        Formula::Call(call) => {
            let predicate = used.get_index_of(&call.predicate).expect("`used` is closed");
            Formula::Call(PredicateCall { predicate, args: call.args.clone() })
        }
        other => other.clone(),
    })
}

#[derive(Default)]
struct Reader<'a> {
    document: Document,
    signatures: Signatures<'a>,
    errors: Vec<InputError>,
}

impl<'a> Reader<'a> {
    /// Reads heads before bodies, so that order does not matter. Earlier names may be shadowed.
    fn read(&mut self, tokens: &'a [Token<'a>]) {
        let first = self.document.definitions.len();
        let (mut bodies, mut claims) = (Vec::new(), Vec::new());
        for item in tokens.split_inclusive(|token| token.text == ";") {
            let mut parser = Parser::new(item);
            if parser.eat("pred") {
                match self.head(&mut parser, first) {
                    Ok(name) => bodies.push((parser, name)),
                    Err(error) => self.errors.push(error),
                }
            } else if parser.peek(0).kind != Kind::End {
                claims.push(parser);
            }
        }
        for (offset, (parser, _)) in bodies.iter_mut().enumerate() {
            let body = parser.expect(":=", "`:=`").and_then(|()| parser.formula(&self.signatures));
            let definition = &mut self.document.definitions[first + offset];
            match body.and_then(|body| parser.finish().map(|()| body)) {
                Ok(body) => definition.body = body,
                Err(error) => self.errors.push(error),
            }
            definition.variables = std::mem::take(&mut parser.variables);
        }
        for (offset, (_, name)) in bodies.iter().enumerate() {
            if !is_strictly_positive(&self.document.definitions, first + offset) {
                self.errors
                    .push(InputErrorKind::NotPositive(name.text.into()).at(name.range.clone()));
            }
        }
        let mut names = IndexSet::new();
        for parser in claims {
            if let Err(error) = self.claim(parser, &mut names) {
                self.errors.push(error);
            }
        }
    }

    fn head(&mut self, parser: &mut Parser<'a>, first: usize) -> Parsed<&'a Token<'a>> {
        let name = parser.name("the predicate's name")?;
        let arity = parser.parameters()?;
        let number = self.document.definitions.len();
        if self.signatures.get(name.text).is_some_and(|&(earlier, _)| earlier >= first) {
            return Err(InputErrorKind::Duplicate(name.text.into()).at(name.range.clone()));
        }
        if number - first == MAX_DEFINITIONS {
            return Err(InputErrorKind::TooManyDefinitions.at(name.range.clone()));
        }
        self.signatures.insert(name.text, (number, arity));
        let (variables, body) = (Vec::new(), Formula::FALSE);
        self.document.definitions.push(Definition {
            name: name.text.into(),
            arity,
            variables,
            body,
        });
        Ok(name)
    }

    fn claim(&mut self, mut parser: Parser<'a>, names: &mut IndexSet<&'a str>) -> Parsed<()> {
        let is_lemma = parser.eat("lemma");
        if !is_lemma {
            parser.expect("check", "`pred`, `lemma` or `check`")?;
        }
        let mut name = None;
        if is_lemma || parser.peek(1).text == ":" {
            let token = parser.name("a name")?;
            parser.expect(":", "`:`")?;
            let is_new = names.insert(token.text);
            if !is_new {
                return Err(InputErrorKind::Duplicate(token.text.into()).at(token.range.clone()));
            }
            name = Some(token.text.to_owned());
        }
        self.entailment(parser, name, is_lemma)
    }

    fn entailment(
        &mut self,
        mut parser: Parser,
        name: Option<String>,
        is_lemma: bool,
    ) -> Parsed<()> {
        let start = parser.peek(0).range.start;
        let entailment = parser.entailment(&self.signatures)?;
        self.document.claims.push(Claim { name, is_lemma, range: parser.since(start), entailment });
        Ok(())
    }
}
