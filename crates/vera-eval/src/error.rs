//! Why an operator or a built-in gave no value.
//!
//! These errors name no place in the program and hold no value, so they are small enough for every
//! instruction to return. The machine adds the place when it turns one into a `Stop`.

/// Why an operation on values gave none. The machine adds the place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpError {
    Failed(Check),
    Exhausted(Resource),
    Cancelled,
    /// `json_stringify` met a NaN or an infinity.
    NonFiniteJson,
    /// `show` met a map, a set or a function.
    NotShowable,
    /// The arguments are not of the types that the operation takes.
    IllTyped,
}

/// What the machine checks. Each is one of the verifier's kinds of obligation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    IntOverflow,
    NatSub,
    DivZero,
    IndexBounds,
    FloatToIntDomain,
    Assert,
    Invariant,
    CallPre,
    Ensures,
    NatBind,
    RefineBind,
    Decreases,
}

impl Check {
    /// The name of the verifier's kind of obligation.
    pub fn as_str(self) -> &'static str {
        match self {
            Check::IntOverflow => "int_overflow",
            Check::NatSub => "nat_sub",
            Check::DivZero => "div_zero",
            Check::IndexBounds => "index_bounds",
            Check::FloatToIntDomain => "float_to_int_domain",
            Check::Assert => "assert",
            Check::Invariant => "invariant",
            Check::CallPre => "call_pre",
            Check::Ensures => "ensures",
            Check::NatBind => "nat_bind",
            Check::RefineBind => "refine_bind",
            Check::Decreases => "decreases",
        }
    }
}

/// What a run can run out of. [`Limits`](crate::Limits) has the amounts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Fuel,
    Stack,
    Memory,
    /// The levels of a document that `md_render` follows.
    MarkdownDepth,
    /// The bytes of a result that is shown as Vera text.
    ResultText,
}
