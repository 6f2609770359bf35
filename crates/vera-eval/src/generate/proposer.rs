//! Proposes whole inputs for a function: given ones, random ones, and variations of those that the
//! function accepted.

use fastrand::Rng;
use vera_hir::{Db, FunctionId};
use vera_types::core::{Code, ExprKind, Literal, Pat};
use vera_types::{Ty, body, contract};

use super::{Generator, shrink};
use crate::Value;

/// How many of the functions that a contract names are read for their constants.
const MAX_HELPERS: usize = 8;
/// What a character of an accepted string may be changed to.
const REPLACEMENTS: &[u8] = b"0123456789abzAZ -._";

/// The same seed and the same requests give the same inputs.
pub struct Proposer<'db> {
    db: &'db dyn Db,
    /// One for each value of an input.
    types: Vec<Ty>,
    generator: Generator<'db>,
    random: Rng,
    /// The given inputs that are still to be proposed, last first.
    given: Vec<Vec<Value>>,
    accepted: Vec<Vec<Value>>,
    /// The favoured numbers that may be the codes of characters.
    characters: Vec<u8>,
}

impl<'db> Proposer<'db> {
    /// Each input has a value of each of `types`.
    pub fn new(db: &'db dyn Db, types: &[Ty], seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let generator = Generator::new(db, random.u64(..));
        let types = types.to_vec();
        Proposer {
            db,
            types,
            generator,
            random,
            given: Vec::new(),
            accepted: Vec::new(),
            characters: Vec::new(),
        }
    }

    /// Favours the constants that `function` and the helpers in its contract mention, near which
    /// its behaviour is likely to change.
    pub fn favour_constants_of(&mut self, function: FunctionId) {
        let db = self.db;
        let contract_code = contract(db, function).as_ref().map(|it| &it.code);
        let body_code = |function| body(db, function).as_ref().map(|it| &it.code);
        let mut specifications = Vec::from_iter(contract_code);
        let mut helpers = Vec::new();
        let mut next = 0;
        while let Some(&code) = specifications.get(next) {
            for call in code.calls() {
                if helpers.len() < MAX_HELPERS && !helpers.contains(&call.callee) {
                    helpers.push(call.callee);
                    specifications.extend(body_code(call.callee));
                }
            }
            next += 1;
        }
        for code in specifications.into_iter().chain(body_code(function)) {
            constants(code).for_each(|constant| self.generator.favour(&constant));
            let bytes = constants(code).filter_map(|it| u8::try_from(it.as_int()?).ok());
            self.characters.extend(bytes.filter(|&it| it == b' ' || it.is_ascii_graphic()));
        }
    }

    /// These inputs come next, and their values are favoured from now on.
    pub fn give(&mut self, mut inputs: Vec<Vec<Value>>) {
        inputs.retain(|values| values.len() == self.types.len());
        inputs.reverse();
        inputs.iter().flatten().for_each(|value| self.generator.favour(value));
        self.given = inputs;
    }

    /// Later proposals may vary this input.
    pub fn note_accepted(&mut self, input: &[Value]) {
        self.accepted.push(input.to_vec());
    }

    /// `size` and `accepts` are as for [`Generator::value_guided`]. `None` if this attempt gave
    /// nothing.
    pub fn propose(
        &mut self,
        size: u32,
        accepts: &mut dyn FnMut(&Value, &Ty) -> bool,
    ) -> Option<Vec<Value>> {
        if let Some(input) = self.given.pop() {
            return Some(input);
        }
        if !self.accepted.is_empty() && self.random.u32(..3) == 0 {
            return self.vary(size, accepts);
        }
        self.types.iter().map(|ty| self.generator.value_guided(ty, size, accepts)).collect()
    }

    /// An accepted input with one value changed is likelier to be accepted than a new one.
    fn vary(
        &mut self,
        size: u32,
        accepts: &mut dyn FnMut(&Value, &Ty) -> bool,
    ) -> Option<Vec<Value>> {
        let mut values = self.random.choice(&self.accepted)?.clone();
        let position = self.random.choice(0..values.len())?;
        let (value, ty) = (values.get_mut(position)?, self.types.get(position)?);
        *value = match (self.random.u32(..4), value.as_bytes()) {
            (0, _) => self.random.choice(shrink(self.db, value, ty))?,
            (1, Some(text)) if !self.characters.is_empty() => {
                let added = (0..=size / 4).filter_map(|_| self.random.choice(&self.characters));
                Value::string(Vec::from_iter(text.iter().chain(added).copied()))
            }
            // A precondition on a string often fixes its length and only some of its characters.
            (1 | 2, Some(text @ [_, ..])) => {
                let mut text = text.to_vec();
                let changed = self.random.usize(..text.len());
                text[changed] = *self.random.choice(REPLACEMENTS)?;
                Value::string(text)
            }
            _ => self.generator.value_guided(ty, size, accepts)?,
        };
        Some(values)
    }
}

fn constants(code: &Code) -> impl Iterator<Item = Value> {
    let in_expressions = code.exprs.values().filter_map(|expr| match &expr.kind {
        ExprKind::Literal(literal) => Some(literal),
        _ => None,
    });
    let in_patterns = code.pats.values().filter_map(|pattern| match pattern {
        Pat::Literal(literal) => Some(literal),
        _ => None,
    });
    in_expressions.chain(in_patterns).filter_map(|literal| match literal {
        Literal::Int(int) => Some(Value::Int(*int)),
        Literal::Float(bits) => Some(Value::Float(f64::from_bits(*bits))),
        Literal::String(text) => Some(Value::string(text.as_bytes())),
        Literal::Bool(_) | Literal::Unit => None,
    })
}
