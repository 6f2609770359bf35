//! Code-generation codes. All but four are limits of the reference's back end.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "codegen";

pub(super) const E600: CatalogueEntry =
    CatalogueEntry::listed("Unsupported parameter type", "0.0.43");

pub(super) const E601: CatalogueEntry = CatalogueEntry::listed("Unsupported return type", "0.0.43");

pub(super) const E602: CatalogueEntry =
    CatalogueEntry::listed("Unsupported body expression type", "0.0.43");

pub(super) const E604: CatalogueEntry =
    CatalogueEntry::listed("Unsupported state effect type", "0.0.43");

pub(super) const E605: CatalogueEntry =
    CatalogueEntry::listed("Unsupported state type parameter", "0.0.43");

pub(super) const E607: CatalogueEntry =
    CatalogueEntry::listed("State with unsupported operations", "0.0.43");

pub(super) const E612: CatalogueEntry =
    CatalogueEntry::listed("Exn with unsupported type", "0.0.62");

pub(super) const E613: CatalogueEntry =
    CatalogueEntry::listed("Type does not satisfy ability constraint", "0.0.90").explained(
        "A generic function may be used only at types that have the abilities its `forall` \
     demands.",
        "Call it at a type that has the ability, or drop the constraint and pass the operation \
     as a function argument.",
        "Chapter 9, Section 9.8 \"Abilities\"",
    );

pub(super) const E614: CatalogueEntry =
    CatalogueEntry::listed("Program contains typed holes", "0.0.105").explained(
        "A hole has a type and no value, so a program that holds one can be checked and not run.",
        "Replace each `?` with an expression; `vera check` gives its type.",
        "Chapter 4, Section 4.17 \"Typed Holes\"",
    );

pub(super) const E615: CatalogueEntry =
    CatalogueEntry::listed("Cannot interpolate value of unknown type", "0.0.142");

pub(super) const E616: CatalogueEntry =
    CatalogueEntry::listed("Cannot infer closure return type for call_indirect", "0.0.142");

pub(super) const E617: CatalogueEntry =
    CatalogueEntry::listed("Refinement predicate not compilable to runtime guard", "0.0.174");

pub(super) const E618: CatalogueEntry =
    CatalogueEntry::listed("Nested refinement base unsupported", "0.0.188");

pub(super) const E619: CatalogueEntry =
    CatalogueEntry::listed("Cannot infer type argument for ability-constrained parameter", "0.1.0");

pub(super) const E620: CatalogueEntry =
    CatalogueEntry::listed("Function dropped: skipped callee or no function table", "0.1.9");

pub(super) const E622: CatalogueEntry =
    CatalogueEntry::listed("Cannot infer a generic call's type argument", "0.2.0").explained(
        "A proof and a run must agree on every type argument, so the code around a generic call \
     has to decide each one that matters.",
        "Bind the result of the generic call with a `let` that states its type.",
        "Chapter 2, Section 2.7 \"Parametric Polymorphism\"",
    );

pub(super) const E699: CatalogueEntry =
    CatalogueEntry::listed("Internal compiler error", "0.0.145").explained(
        "The toolchain could not finish its work on this input, so it has no verdict on it.",
        "Report the message with the smallest program that causes it.",
        "Chapter 0, Section 0.5 \"Diagnostics as Instructions\"",
    );
