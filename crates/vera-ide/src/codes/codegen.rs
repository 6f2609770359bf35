//! Code-generation codes. All but four are limits of the reference's back end.

use super::CodeInfo;

const PHASE: &str = "codegen";

pub(super) static CODES: &[CodeInfo] = &[
    CodeInfo::listed("E600", PHASE, "Unsupported parameter type", "0.0.43"),
    CodeInfo::listed("E601", PHASE, "Unsupported return type", "0.0.43"),
    CodeInfo::listed("E602", PHASE, "Unsupported body expression type", "0.0.43"),
    CodeInfo::listed("E604", PHASE, "Unsupported state effect type", "0.0.43"),
    CodeInfo::listed("E605", PHASE, "Unsupported state type parameter", "0.0.43"),
    CodeInfo::listed("E607", PHASE, "State with unsupported operations", "0.0.43"),
    CodeInfo::listed("E612", PHASE, "Exn with unsupported type", "0.0.62"),
    CodeInfo::listed("E613", PHASE, "Type does not satisfy ability constraint", "0.0.90")
        .explained(
            "A generic function may be used only at types that have the abilities its `forall` \
             demands.",
            "Call it at a type that has the ability, or drop the constraint and pass the operation \
             as a function argument.",
            "Chapter 9, Section 9.8 \"Abilities\"",
        ),
    CodeInfo::listed("E614", PHASE, "Program contains typed holes", "0.0.105").explained(
        "A hole has a type and no value, so a program that holds one can be checked and not run.",
        "Replace each `?` with an expression; `vera check` gives its type.",
        "Chapter 4, Section 4.17 \"Typed Holes\"",
    ),
    CodeInfo::listed("E615", PHASE, "Cannot interpolate value of unknown type", "0.0.142"),
    CodeInfo::listed(
        "E616",
        PHASE,
        "Cannot infer closure return type for call_indirect",
        "0.0.142",
    ),
    CodeInfo::listed(
        "E617",
        PHASE,
        "Refinement predicate not compilable to runtime guard",
        "0.0.174",
    ),
    CodeInfo::listed("E618", PHASE, "Nested refinement base unsupported", "0.0.188"),
    CodeInfo::listed(
        "E619",
        PHASE,
        "Cannot infer type argument for ability-constrained parameter",
        "0.1.0",
    ),
    CodeInfo::listed(
        "E620",
        PHASE,
        "Function dropped: skipped callee or no function table",
        "0.1.9",
    ),
    CodeInfo::listed("E622", PHASE, "Cannot infer a generic call's type argument", "0.2.0").explained(
        "A proof and a run must agree on every type argument, so the code around a generic call \
         has to decide each one that matters.",
        "Bind the result of the generic call with a `let` that states its type.",
        "Chapter 2, Section 2.7 \"Parametric Polymorphism\"",
    ),
    CodeInfo::listed("E699", PHASE, "Internal compiler error", "0.0.145").explained(
        "The toolchain could not finish its work on this input, so it has no verdict on it.",
        "Report the message with the smallest program that causes it.",
        "Chapter 0, Section 0.5 \"Diagnostics as Instructions\"",
    ),
];
