//! The limits past which the verifier knows less. A check that one of them may have left open
//! says so, since no change of a contract would prove it.

use std::fmt;

use crate::CheckKind;

/// How deep contracts, predicates and definitions may be opened within each other.
pub(crate) const MAX_EXPANSION_DEPTH: u32 = 24;
/// How many of them may be opened for one statement of the subject.
pub(crate) const MAX_EXPANSIONS: u32 = 3_000;
/// The solver is slow on long strings, so a longer literal is an unknown value.
pub(crate) const MAX_STRING_BYTES: usize = 2_000;
/// Past this many elements, a literal's later ones are known only at constant indices.
pub(crate) const MAX_STATED_ELEMENTS: usize = 500;
/// How many parts of a value are looked at where it enters a type.
pub(crate) const MAX_NARROWED_PARTS: u32 = 500;
/// How many values one comparison takes apart.
pub(crate) const MAX_COMPARED_PARTS: u32 = 64;
/// A built-in is not run on a constant, or to a result, that has more parts.
pub(crate) const MAX_CONSTANT_PARTS: u32 = 200;
/// Nor is a specification run on a constant that has more than these.
pub(crate) const MAX_INPUT_PARTS: u32 = 1_000;
/// How many calls and turns of loops one run of a specification on constants may take.
pub(crate) const MAX_EVALUATION_FUEL: u64 = 1_000_000;
/// How many all the runs for one subject may take.
pub(crate) const MAX_EVALUATION_FUEL_IN_ALL: u64 = 4_000_000;
/// How many earlier versions of a map or set one question looks through.
pub(crate) const MAX_COLLECTION_VERSIONS: usize = 100;
/// How many quantifiers may be open at once.
pub(crate) const MAX_QUANTIFIER_DEPTH: u32 = 16;
/// Past this many sorts in a problem, a data type is left opaque.
pub(crate) const MAX_SORTS: usize = 2_000;
/// So is one that is written with more types than this. Both stop types that grow as they recur.
pub(crate) const MAX_DATATYPE_SIZE: usize = 1_000;
/// Past this many instantiations, a generic function has only its verdicts for every type.
pub(crate) const MAX_INSTANCES: usize = 32;
/// So has one that is given a larger type argument. Both stop generics that instantiate each other
/// without end.
pub(crate) const MAX_TYPE_ARGUMENT_SIZE: usize = 64;
/// Each explanation runs the whole subject again, so only its first failures get one, and a search
/// for an input that fails them.
pub(crate) const MAX_EXPLAINED_FAILURES: usize = 20;

/// Counts the open checks of one subject for which a failing input is sought. Claims are counted
/// apart from the checks that only draw a warning, so that those cannot crowd out an error.
#[derive(Default)]
pub(crate) struct SearchAllowance {
    claims: usize,
    warnings: usize,
    overflows: usize,
}

impl SearchAllowance {
    pub(crate) fn has_room_for(&mut self, kind: CheckKind) -> bool {
        *self.count(kind) < MAX_EXPLAINED_FAILURES
    }

    pub(crate) fn spend(&mut self, kind: CheckKind) {
        *self.count(kind) += 1;
    }

    fn count(&mut self, kind: CheckKind) -> &mut usize {
        match kind {
            CheckKind::IntOverflow => &mut self.overflows,
            _ if kind.warns_if_it_can_fail() => &mut self.warnings,
            _ => &mut self.claims,
        }
    }
}

/// A limit that the verifier reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    /// Contracts, predicates and definitions were nested too deep.
    ExpansionDepth,
    /// One statement needed too many contracts, predicates, definitions and handler clauses.
    Expansions,
    /// A string was too long.
    StringLength,
    /// An array literal was too long.
    ArrayLiteral,
    /// A value that enters a type had too many parts.
    NarrowedParts,
    /// The operands of a comparison had too many parts.
    ComparedParts,
    /// A constant had too many parts for a built-in to be run on it.
    ConstantParts,
    /// A map or set had been changed too many times.
    CollectionVersions,
    /// Quantifiers were nested too deep.
    QuantifierDepth,
    /// A function used too many data types, or one that is too large.
    DataTypes,
    /// A generic function had too many instantiations, or too large a type argument.
    Instances,
    /// A function had too many open checks for a failing input to be sought for each.
    ExplainedFailures,
    /// A specification took too long to run on constants.
    EvaluationFuel,
}

impl fmt::Display for Limit {
    /// A noun phrase that follows "the limit of".
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::ExpansionDepth => {
                write!(out, "{MAX_EXPANSION_DEPTH} contracts or definitions within each other")
            }
            Limit::Expansions => {
                write!(out, "{MAX_EXPANSIONS} contracts, definitions or clauses for one statement")
            }
            Limit::StringLength => write!(out, "{MAX_STRING_BYTES} bytes in a string constant"),
            Limit::ArrayLiteral => {
                write!(out, "{MAX_STATED_ELEMENTS} elements in an array literal")
            }
            Limit::NarrowedParts => {
                write!(out, "{MAX_NARROWED_PARTS} parts in a value that enters a type")
            }
            Limit::ComparedParts => write!(out, "{MAX_COMPARED_PARTS} parts in a comparison"),
            Limit::ConstantParts => {
                write!(
                    out,
                    "{MAX_CONSTANT_PARTS} parts in a constant that a built-in takes or gives"
                )
            }
            Limit::EvaluationFuel => {
                write!(out, "{MAX_EVALUATION_FUEL} steps to run a specification on constants")
            }
            Limit::CollectionVersions => {
                write!(out, "{MAX_COLLECTION_VERSIONS} changes to a map or set")
            }
            Limit::QuantifierDepth => write!(out, "{MAX_QUANTIFIER_DEPTH} nested quantifiers"),
            Limit::DataTypes => write!(
                out,
                "{MAX_SORTS} data types in a function, each written with {MAX_DATATYPE_SIZE} types"
            ),
            Limit::ExplainedFailures => write!(
                out,
                "{MAX_EXPLAINED_FAILURES} open checks in a function for which it seeks a failing input"
            ),
            Limit::Instances => write!(
                out,
                "{MAX_INSTANCES} instantiations of a generic function, with type arguments of \
                 {MAX_TYPE_ARGUMENT_SIZE} types"
            ),
        }
    }
}
