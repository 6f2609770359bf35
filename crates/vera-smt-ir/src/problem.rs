//! What is asked of the solver. Everything is numbered, so no user's name can reach it.

use serde::{Deserialize, Serialize};

/// The goals of one function, over shared declarations, terms and facts.
///
/// Goals share a growing list of facts, so a problem is linear in the size of the code. Each goal
/// can still be cut out as a script that declares only what it uses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    /// Data sorts may refer to each other in any order.
    pub sorts: Vec<SortDecl>,
    /// Indexed by [`FunctionRef`].
    pub functions: Vec<FunctionDecl>,
    /// A node refers only to earlier nodes.
    pub nodes: Vec<Node>,
    /// Booleans that goals may assume.
    pub facts: Vec<Term>,
    /// In order of [`Goal::facts`], never decreasing.
    pub goals: Vec<Goal>,
}

/// One claim to decide.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Goal {
    /// How many of the problem's facts, from the first, the claim may use.
    pub facts: u32,
    /// A Boolean.
    pub claim: Term,
    /// Whether anything else is asked if the claim does not follow.
    pub question: Question,
    /// How much of the budget the goal may take.
    pub effort: Effort,
    /// Terms whose values are wanted with a refutation.
    pub observe: Vec<Term>,
}

/// Whether a failed claim is followed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    /// Does the claim follow from the facts?
    Valid,
    /// The same; and if it does not, does `opposite` follow? Values are observed only if it does.
    ValidOrOpposite { opposite: Term },
}

/// How much of the budget a goal may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Effort {
    /// Decide only the decidable abstraction of the goal.
    Quick,
    /// Go on to the goal itself, on a small share of the budget.
    Modest,
    /// Go on to the goal itself, on the whole budget.
    Full,
    /// Try only the abstraction, on the smallest share. The outcome is `Proved` or `Unknown`. This
    /// is for a claim that is expected not to follow, whose model may be very hard to find.
    Minimal,
}

/// An index into [`Problem::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Term(pub u32);

/// An index into [`Problem::sorts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SortRef(pub u32);

/// An index into [`Problem::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FunctionRef(pub u32);

/// The type of a term. Integers are unbounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sort {
    Bool,
    Int,
    /// IEEE 754 binary64.
    Float,
    /// One character for each byte.
    String,
    Declared(SortRef),
}

/// A sort of the problem's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SortDecl {
    /// Nothing is known of its values.
    Opaque,
    /// The field sorts of each constructor. The sort must have a finite value.
    Data(Vec<Vec<Sort>>),
}

/// An uninterpreted function, or with no parameters a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionDecl {
    pub params: Vec<Sort>,
    pub result: Sort,
}

/// A term, over terms before it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    Bool(bool),
    Int(i128),
    /// The bits of the value.
    Float(u64),
    String(Box<[u8]>),
    /// Occurs only under a `Forall` that lists it.
    Variable {
        id: u32,
        sort: Sort,
    },
    Apply(Op, Box<[Term]>),
    /// Each trigger is a set of terms that together mention every variable. With none, the solver
    /// chooses.
    Forall {
        variables: Box<[Term]>,
        triggers: Box<[Box<[Term]>]>,
        body: Term,
    },
}

/// An operation. Constructors and fields are numbered as in their [`SortDecl`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Function(FunctionRef),
    Construct {
        sort: SortRef,
        constructor: u32,
    },
    Is {
        sort: SortRef,
        constructor: u32,
    },
    Field {
        sort: SortRef,
        constructor: u32,
        field: u32,
    },
    Not,
    And,
    Or,
    Implies,
    Ite,
    /// Identity, under which NaN equals itself and the two zeros differ.
    Equal,
    Add,
    Subtract,
    Multiply,
    /// Euclidean, as in SMT-LIB.
    Divide,
    /// Euclidean, as in SMT-LIB.
    Modulo,
    Less,
    LessOrEqual,
    /// Float arithmetic rounds to nearest, ties to even.
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatSqrt,
    FloatNegate,
    /// To a whole float, toward zero.
    FloatTruncate,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
    FloatIsNan,
    FloatIsInfinite,
    FloatIsNegative,
    StringLength,
    StringConcat,
    /// The string, a start and a length.
    StringSubstring,
    /// The code of the character at an index of a string.
    StringCodeAt,
    /// The whole string comes first in these three.
    StringContains,
    StringStartsWith,
    StringEndsWith,
    StringLess,
    StringLessOrEqual,
    /// A fact that few proofs need, and that may slow the others. It means its operand, and may be
    /// taken for `true` instead. Those of a lower level are tried first, and levels start at 1.
    Optional {
        level: u8,
    },
}
