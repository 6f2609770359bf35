//! A proof as people read it.

use std::fmt;

/// Steps are numbered from 1. Each follows from the next one at its own depth, or else from those
/// indented under it.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Proof {
    /// The first is the claim itself.
    pub steps: Vec<ProofStep>,
}

/// An entailment, and the rule that reduces it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ProofStep {
    /// How many branchings lie above it.
    pub depth: usize,
    /// In the text syntax.
    pub goal: String,
    /// The rule, in words.
    pub reason: String,
}

impl Proof {
    pub(crate) fn single(goal: String, reason: impl Into<String>) -> Proof {
        Proof { steps: vec![ProofStep { depth: 0, goal, reason: reason.into() }] }
    }

    pub(crate) fn push(&mut self, depth: usize, goal: String, reason: String) {
        self.steps.push(ProofStep { depth, goal, reason });
    }

    pub(crate) fn append_indented(&mut self, other: Proof) {
        self.steps.extend(
            other.steps.into_iter().map(|step| ProofStep { depth: step.depth + 1, ..step }),
        );
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = self.steps.len().to_string().len();
        for (number, ProofStep { depth, goal, reason }) in (1..).zip(&self.steps) {
            let indent = 2 * depth;
            writeln!(f, "{number:width$}. {:indent$}{goal}", "")?;
            writeln!(f, "{:width$}  {:indent$}  -- {reason}", "", "")?;
        }
        Ok(())
    }
}
