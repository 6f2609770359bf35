//! Codes of `vera test`.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "test";

pub(super) const E700: CatalogueEntry =
    CatalogueEntry::listed("Contract violation during testing", "0.0.47").explained(
        "Run on an input that meets its precondition, the function broke a contract or trapped.",
        "Repeat the failure with `vera run --fn` and the arguments shown; then mend the body, or \
     rule the input out with `requires`.",
        "Chapter 0, Section 0.5.6 \"Contract-Driven Testing\"",
    );

pub(super) const E701: CatalogueEntry =
    CatalogueEntry::listed("Cannot generate test inputs", "0.0.47").explained(
        "No inputs could be generated for this function, so it was not tested.",
        "Simplify its `requires`, or test it through a public function that takes primitive values \
     and builds the arguments.",
        "Chapter 0, Section 0.5.6 \"Contract-Driven Testing\"",
    );

pub(super) const E702: CatalogueEntry = CatalogueEntry::listed("Test execution error", "0.0.47")
    .explained(
        "No trial of the function finished, so the test says nothing about its contract.",
        "Mend the cause that the message names, prove the contract so that it needs no trial, or \
     test the other functions with `--fn`.",
        "Chapter 0, Section 0.5.6 \"Contract-Driven Testing\"",
    );

pub(super) const E703: CatalogueEntry =
    CatalogueEntry::listed("Tier 1 proof refuted by a test run", "0.2.1").explained(
        "A clause that was proved failed when the function ran, so something that the proof \
     trusted is false.",
        "Check each `assume` on the path against the failing input. If they all hold, report the \
     program as a fault in the verifier.",
        "Chapter 0, Section 0.5.6 \"Contract-Driven Testing\"",
    );
