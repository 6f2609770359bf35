//! Codes that are always warnings.

use super::CodeInfo;

const PHASE: &str = "warning";

pub(super) static CODES: &[CodeInfo] = &[
    CodeInfo::listed("W001", PHASE, "Typed hole", "0.0.105").explained(
        "`?` stands for an expression that is yet to be written. The rest can be checked, but the \
         hole cannot be run.",
        "Replace it with an expression of the expected type.",
        "Chapter 4, Section 4.17 \"Typed Holes\"",
    ),
    CodeInfo::listed("W002", PHASE, "Async argument evaluates eagerly", "0.0.192").explained(
        "Only `Http` and `Async` effects may overlap with other work, so this argument runs to its \
         end at once, in program order.",
        "Move the other effects out of `async(...)`, or drop `async` and `await` if running in \
         order is what is meant.",
        "Chapter 9, Section 9.5.4 \"Async\"",
    ),
    CodeInfo::listed("W003", PHASE, "Unverified assumption (assume statement)", "0.2.0").explained(
        "An assumption is trusted and never checked. If it is false, the proofs that use it are \
         worthless.",
        "Where possible, use `assert` to have it proved or checked, or `requires` to have callers \
         establish it.",
        "Chapter 6, Section 6.2.6 \"Assumptions (assume)\"",
    ),
    CodeInfo::listed(
        "W004",
        PHASE,
        "Emitted runtime check not matched by an obligation record",
        "0.2.1",
    ),
    CodeInfo::listed(
        "W005",
        PHASE,
        "Runtime checks not reconciled: the program holds typed holes",
        "0.2.5",
    ),
];
