//! SL-COMP's dialect of SMT-LIB. The logic's name and every `set-info` are skipped unread,
//! as are the commands that only ask for output.

mod sexp;
mod signature;
mod terms;

use std::cell::Cell;
use std::ops::Range;

use self::sexp::{Form, Sexp};
use self::signature::{Parameters, Signature, Sort, Symbol};
use self::terms::{Lowerer, Scope};
use crate::dependencies::{MAX_DEFINITIONS, is_strictly_positive};
use crate::error::{InputError, InputErrorKind};
use crate::formula::{Definition, Entailment, EntailmentProblem, Formula};
use crate::overflow::without_overflow;

/// How many terms a script may expand to, beside one for each of its bytes.
const MAX_EXPANSION: usize = 2_000_000;

type Parsed<T> = Result<T, InputError>;

/// A validated script.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    definitions: Vec<Definition>,
    variables: Vec<String>,
    assertions: Vec<Formula>,
    /// Where each `check-sat` is, and how many assertions come before it.
    checks: Vec<(Range<usize>, usize)>,
}

impl Script {
    /// Reads a script up to its `exit`, and stops at the first error.
    pub fn parse(source: &str) -> Result<Script, InputError> {
        let commands = sexp::read(source)?;
        let mut reader =
            Reader { room: Cell::new(MAX_EXPANSION + source.len()), ..Reader::default() };
        for command in &commands {
            if matches!(command.application()?, ("exit", [])) {
                break;
            }
            let result = without_overflow(|| reader.command(command));
            result.unwrap_or_else(|| Err(command.error(InputErrorKind::Overflow)))?;
        }
        if reader.script.checks.is_empty() {
            let end = source.trim_end().len();
            return Err(InputErrorKind::Expected("a `check-sat` command").at(end..end));
        }
        Ok(reader.script)
    }

    /// For each `check-sat`, its place and an entailment that is valid just if the answer is
    /// `unsat`.
    pub fn problems(&self) -> impl Iterator<Item = (Range<usize>, EntailmentProblem)> {
        self.checks.iter().map(|(range, count)| (range.clone(), self.problem(*count)))
    }

    fn problem(&self, assertions: usize) -> EntailmentProblem {
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for conjunct in self.assertions[..assertions].iter().flat_map(Formula::conjuncts) {
            match conjunct {
                Formula::Not(denied) => right.push((**denied).clone()),
                other => left.push(other.clone()),
            }
        }
        let right = if right.len() == 1 { right.swap_remove(0) } else { Formula::Or(right) };
        let goal =
            Entailment { variables: self.variables.clone(), left: Formula::And(left), right };
        let is_used = !goal.predicates().is_empty();
        let definitions = if is_used { self.definitions.clone() } else { Vec::new() };
        EntailmentProblem { definitions, lemmas: Vec::new(), goal }
    }
}

#[derive(Default)]
struct Reader<'a> {
    script: Script,
    signature: Signature<'a>,
    room: Cell<usize>,
}

impl<'a> Reader<'a> {
    fn command(&mut self, command: &'a Sexp<'a>) -> Parsed<()> {
        match command.application()? {
            ("set-logic" | "set-info" | "set-option", _) => {}
            // Only `check-sat` prints, so that each line of the output is an answer.
            ("get-model" | "get-proof" | "get-assertions" | "get-assignment", [])
            | ("get-unsat-core" | "get-unsat-assumptions", [])
            | ("get-value" | "get-info" | "get-option", [_])
            | ("echo", [_, ..]) => {}
            ("declare-sort", [name, arity @ ..])
                if matches!(arity, [] | [_]) && arity.iter().all(is_zero) =>
            {
                self.signature.declare_sort(name, Sort::Declared(name.symbol()?))?;
            }
            ("define-sort", [name, none, sort]) if none.list()?.is_empty() => {
                self.signature.declare_sort(name, self.signature.sort(sort)?)?;
            }
            ("declare-datatype", [name, cases]) => self.signature.declare_record(name, cases)?,
            ("declare-datatypes", [names, bodies]) => {
                for (head, cases) in matched(names, bodies)? {
                    let (name, arity) = head.pair()?;
                    if !is_zero(arity) {
                        return Err(arity.error(InputErrorKind::Expected("the arity 0")));
                    }
                    self.signature.declare_record(name, cases)?;
                }
            }
            ("declare-heap", pairs @ [_, ..]) if self.signature.heaps.is_empty() => {
                pairs.iter().try_for_each(|pair| self.signature.declare_heap(pair))?;
            }
            ("declare-const", [name, sort]) => self.constant(name, sort)?,
            ("declare-fun", [name, none, sort]) if none.list()?.is_empty() => {
                self.constant(name, sort)?;
            }
            ("define-fun", [name, parameters, result, body]) => {
                let parameters = self.signature.parameters(parameters.list()?)?;
                self.abbreviation(name, parameters, result, body)?;
            }
            ("define-const", [name, result, body]) => {
                self.abbreviation(name, Vec::new(), result, body)?
            }
            ("define-fun-rec", [head @ .., body]) => self.predicates(&[(head, body)])?,
            ("define-funs-rec", [heads, bodies]) => {
                let group = matched(heads, bodies)?.map(|(head, body)| Ok((head.list()?, body)));
                self.predicates(&group.collect::<Parsed<Vec<_>>>()?)?;
            }
            ("assert", [term]) => {
                let mut lowerer =
                    Lowerer::new(&self.signature, &self.room, &mut self.script.variables, false);
                self.script.assertions.push(lowerer.formula(term, &Scope::default())?);
                self.declare_names(term)?;
            }
            ("check-sat", []) => {
                self.script.checks.push((command.range.clone(), self.script.assertions.len()));
            }
            (name, _) => {
                let what = format!("the command `{name}` in this form or place");
                return Err(command.error(InputErrorKind::Unsupported(what)));
            }
        }
        Ok(())
    }

    fn constant(&mut self, name: &Sexp<'a>, sort: &Sexp<'a>) -> Parsed<()> {
        let mut lowerer =
            Lowerer::new(&self.signature, &self.room, &mut self.script.variables, false);
        let value = lowerer.fresh(name.symbol()?, self.signature.sort(sort)?, name)?;
        self.signature.declare(name, Symbol::Constant(value))
    }

    fn abbreviation(
        &mut self,
        name: &Sexp<'a>,
        parameters: Parameters<'a>,
        result: &Sexp<'a>,
        body: &'a Sexp<'a>,
    ) -> Parsed<()> {
        let variables = &mut self.script.variables;
        let declared = variables.len();
        let mut lowerer = Lowerer::new(&self.signature, &self.room, variables, false);
        let scope = lowerer.bind(&parameters, &Scope::default(), name)?;
        lowerer.check(body, self.signature.sort(result)?, &scope)?;
        variables.truncate(declared);
        self.signature.declare(name, Symbol::Macro { parameters, body })
    }

    /// Makes the `a` of each `(! term :named a)` an abbreviation for later commands. Under a binder
    /// the term could mean something else than outside, so there the name is only a label.
    fn declare_names(&mut self, term: &'a Sexp<'a>) -> Parsed<()> {
        match term.application() {
            Ok(("let" | "exists" | "forall", _)) | Err(_) => Ok(()),
            Ok(("!", [body, attributes @ ..])) => {
                for pair in attributes.windows(2).filter(|pair| pair[0].symbol() == Ok(":named")) {
                    self.signature
                        .declare(&pair[1], Symbol::Macro { parameters: Vec::new(), body })?;
                }
                self.declare_names(body)
            }
            Ok((_, args)) => args.iter().try_for_each(|arg| self.declare_names(arg)),
        }
    }

    /// Predicates that may call each other, as their heads and bodies.
    fn predicates(&mut self, group: &[(&'a [Sexp<'a>], &'a Sexp<'a>)]) -> Parsed<()> {
        let first = self.script.definitions.len();
        let mut declared = Vec::new();
        for (number, &(head, body)) in (first..).zip(group) {
            let [name, parameters, result] = head else {
                return Err(
                    body.error(InputErrorKind::Expected("a name, parameters and a sort first"))
                );
            };
            if self.signature.sort(result)? != Sort::Bool {
                return Err(result.error(InputErrorKind::Expected("the sort Bool")));
            }
            if number == MAX_DEFINITIONS {
                return Err(name.error(InputErrorKind::TooManyDefinitions));
            }
            let parameters = self.signature.parameters(parameters.list()?)?;
            declared.push((name, parameters.clone(), body));
            self.signature.declare(name, Symbol::Predicate { number, parameters })?;
        }
        for (name, parameters, body) in &declared {
            let mut variables = Vec::new();
            let mut lowerer = Lowerer::new(&self.signature, &self.room, &mut variables, true);
            let scope = lowerer.bind(parameters, &Scope::default(), name)?;
            let arity = variables.len();
            let body = Lowerer::new(&self.signature, &self.room, &mut variables, true)
                .formula(body, &scope)?;
            let name = name.symbol()?.into();
            self.script.definitions.push(Definition { name, arity, variables, body });
        }
        for (number, (name, ..)) in (first..).zip(&declared) {
            if !is_strictly_positive(&self.script.definitions, number) {
                return Err(name.error(InputErrorKind::NotPositive(name.symbol()?.into())));
            }
        }
        Ok(())
    }
}

fn is_zero(sexp: &Sexp) -> bool {
    matches!(sexp.form, Form::Numeral("0"))
}

/// Pairs up two lists of the same length.
fn matched<'a>(
    heads: &'a Sexp<'a>,
    bodies: &'a Sexp<'a>,
) -> Parsed<impl Iterator<Item = (&'a Sexp<'a>, &'a Sexp<'a>)>> {
    if heads.list()?.len() != bodies.list()?.len() {
        return Err(bodies.error(InputErrorKind::Expected("one body for each name")));
    }
    Ok(heads.list()?.iter().zip(bodies.list()?))
}
