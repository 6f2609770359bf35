//! Codes that are always warnings.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "warning";

pub(super) const W001: CatalogueEntry = CatalogueEntry::listed("Typed hole", "0.0.105").explained(
    "`?` stands for an expression that is yet to be written. The rest can be checked, but the \
     hole cannot be run.",
    "Replace it with an expression of the expected type.",
    "Chapter 4, Section 4.17 \"Typed Holes\"",
);

pub(super) const W002: CatalogueEntry =
    CatalogueEntry::listed("Async argument evaluates eagerly", "0.0.192").explained(
        "Only `Http` and `Async` effects may overlap with other work, so this argument runs to its \
     end at once, in program order.",
        "Move the other effects out of `async(...)`, or drop `async` and `await` if running in \
     order is what is meant.",
        "Chapter 9, Section 9.5.4 \"Async\"",
    );

pub(super) const W003: CatalogueEntry =
    CatalogueEntry::listed("Unverified assumption (assume statement)", "0.2.0").explained(
        "An assumption is trusted and never checked. If it is false, the proofs that use it are \
     worthless.",
        "Where possible, use `assert` to have it proved or checked, or `requires` to have callers \
     establish it.",
        "Chapter 6, Section 6.2.6 \"Assumptions (assume)\"",
    );

pub(super) const W004: CatalogueEntry =
    CatalogueEntry::listed("Emitted runtime check not matched by an obligation record", "0.2.1");

pub(super) const W005: CatalogueEntry =
    CatalogueEntry::listed("Runtime checks not reconciled: the program holds typed holes", "0.2.5");

pub(super) const W006: CatalogueEntry =
    CatalogueEntry::listed("Binding is never read, and an older one is", "0.2.5").explained(
        "Each binding moves the older ones of its type up by one index. Where the new one is never \
     read, an index is likely to be off by one.",
        "Lower the index if the new binding is meant. Otherwise write `_` in the pattern, drop the \
     `let`, or give the binding a label that starts with `_`.",
        "Chapter 3, Section 3.4 \"Reference Resolution\"",
    );
