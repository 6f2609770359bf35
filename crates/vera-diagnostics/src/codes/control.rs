//! Type-checking codes for `if`, `match` and `handle`.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "typecheck";

pub(super) const E300: CatalogueEntry = CatalogueEntry::listed("If condition not Bool", "0.0.43")
    .explained(
        "An `if` chooses by a `Bool`; no other value counts as true or false.",
        "Write a condition, such as `@Int.0 != 0`.",
        "Chapter 4, Section 4.8 \"Conditional Expressions\"",
    );

pub(super) const E301: CatalogueEntry =
    CatalogueEntry::listed("If branches incompatible types", "0.0.43").explained(
        "An `if` is one expression with one type, whichever branch runs.",
        "Convert one branch, or wrap both in a common type such as `Option` or `Result`.",
        "Chapter 4, Section 4.8 \"Conditional Expressions\"",
    );

pub(super) const E302: CatalogueEntry = CatalogueEntry::listed("Match arm type mismatch", "0.0.43")
    .explained(
        "A `match` is one expression with one type, whichever arm runs.",
        "Give this arm the type of the arms before it, or wrap them all in a common type.",
        "Chapter 4, Section 4.9 \"Match Expressions\"",
    );

pub(super) const E310: CatalogueEntry = CatalogueEntry::listed("Unreachable match arm", "0.0.43")
    .explained(
        "Arms are tried in order, and an earlier one already takes every value.",
        "Delete this arm, or move it above the `_` or binding pattern.",
        "Chapter 4, Section 4.9.3 \"Redundancy\"",
    );

pub(super) const E311: CatalogueEntry =
    CatalogueEntry::listed("Non-exhaustive match (ADT)", "0.0.43").explained(
        "A `match` must have an arm for every value, including each case inside nested patterns.",
        "Add arms for the missing cases, or end with `_ -> ...`.",
        "Chapter 4, Section 4.9.2 \"Exhaustiveness\"",
    );

pub(super) const E312: CatalogueEntry =
    CatalogueEntry::listed("Non-exhaustive match (Bool)", "0.0.43").explained(
        "A `match` on a `Bool` must cover both values.",
        "Add the missing `true` or `false` arm, or end with `_ -> ...`.",
        "Chapter 4, Section 4.9.2 \"Exhaustiveness\"",
    );

pub(super) const E313: CatalogueEntry =
    CatalogueEntry::listed("Non-exhaustive match (infinite type)", "0.0.43").explained(
        "Literal patterns can never list every value of this type.",
        "End with `_ -> ...`, or with a binding pattern such as `@Int -> ...`.",
        "Chapter 4, Section 4.9.2 \"Exhaustiveness\"",
    );

pub(super) const E314: CatalogueEntry =
    CatalogueEntry::listed("Pattern cannot match the scrutinee's type", "0.2.0").explained(
        "The pattern describes a value of another type, so it could never match.",
        "Use a literal, constructor or binding of the value's own type, or match on another \
     value.",
        "Chapter 4, Section 4.9.1 \"Patterns\"",
    );

pub(super) const E320: CatalogueEntry =
    CatalogueEntry::listed("Unknown constructor in pattern", "0.0.43").explained(
        "No data type in scope has a constructor of this name.",
        "Correct the name, or declare or import the data type that has it.",
        "Chapter 4, Section 4.9.1 \"Patterns\"",
    );

pub(super) const E321: CatalogueEntry =
    CatalogueEntry::listed("Pattern constructor wrong arity", "0.0.43").explained(
        "A constructor pattern has exactly one sub-pattern for each field.",
        "Add or remove sub-patterns to match the declaration; in a `match`, `_` skips a field.",
        "Chapter 4, Section 4.9.1 \"Patterns\"",
    );

pub(super) const E322: CatalogueEntry =
    CatalogueEntry::listed("Unknown nullary constructor in pattern", "0.0.43").explained(
        "A capitalised name in a pattern is a constructor, and no data type in scope has this one.",
        "Correct the name, or declare or import its data type. To bind the value, write its type \
     after `@`, as in `@Int`.",
        "Chapter 4, Section 4.9.1 \"Patterns\"",
    );

pub(super) const E323: CatalogueEntry = CatalogueEntry::listed("Empty tuple pattern", "0.0.188")
    .explained(
        "A tuple has at least one component, and its pattern lists them all.",
        "Give one sub-pattern for each component, as in `Tuple(@Int, _)`.",
        "Chapter 4, Section 4.9.1 \"Patterns\"",
    );

pub(super) const E330: CatalogueEntry =
    CatalogueEntry::listed("Unknown effect in handler", "0.0.43").explained(
        "A handler must name an effect that is built in or declared in this file.",
        "Correct the name, or declare the effect.",
        "Chapter 7, Section 7.5.1 \"Handler Syntax\"",
    );

pub(super) const E331: CatalogueEntry =
    CatalogueEntry::listed("Handler state type mismatch", "0.0.43").explained(
        "A handler's initial state must have the type declared for it.",
        "Convert the initial value, or change the type before the `=`.",
        "Chapter 7, Section 7.5.1 \"Handler Syntax\"",
    );

pub(super) const E332: CatalogueEntry =
    CatalogueEntry::listed("Effect has no such operation", "0.0.43").explained(
        "Each clause of a handler implements one operation of the effect it handles.",
        "Rename the clause to one of that effect's operations, or delete it.",
        "Chapter 7, Section 7.5.1 \"Handler Syntax\"",
    );

pub(super) const E333: CatalogueEntry =
    CatalogueEntry::listed("Handler with-state but no state declaration", "0.0.43").explained(
        "`with` replaces the handler's state, and this handler declares none.",
        "Declare the state, as in `handle[State<Int>](@Int = 0)`, or remove the `with`.",
        "Chapter 7, Section 7.5.2 \"Handler Semantics\"",
    );

pub(super) const E334: CatalogueEntry =
    CatalogueEntry::listed("State update type name mismatch", "0.0.43").explained(
        "`with` replaces the handler's one state, so it names that state's type.",
        "After `with`, write the type exactly as the handler's state declares it.",
        "Chapter 7, Section 7.5.2 \"Handler Semantics\"",
    );

pub(super) const E335: CatalogueEntry =
    CatalogueEntry::listed("State update expression type mismatch", "0.0.43").explained(
        "The value after `with` becomes the handler's state, so it must have the state's type.",
        "Convert the value, or change the state's type.",
        "Chapter 7, Section 7.5.2 \"Handler Semantics\"",
    );

pub(super) const E336: CatalogueEntry =
    CatalogueEntry::listed("Handler state diverges from the State<T> cell type", "0.1.10")
        .explained(
            "The state of a `State<T>` handler is the cell that `get` and `put` use, so its type \
     is exactly `T`, refinement included.",
            "Write the same type in both places, as in `handle[State<Nat>](@Nat = 0)`.",
            "Chapter 7, Section 7.5.1 \"Handler Syntax\"",
        );

pub(super) const E337: CatalogueEntry =
    CatalogueEntry::listed("Builtin effect handler type-argument arity", "0.1.10").explained(
        "`State` and `Exn` each take exactly one type argument.",
        "Give one, as in `handle[State<Int>]` or `handle[Exn<String>]`. Several pieces of \
     state fit in one data type.",
        "Chapter 7, Section 7.5.1 \"Handler Syntax\"",
    );

pub(super) const E338: CatalogueEntry =
    CatalogueEntry::listed("Unknown effect in an effect row", "0.2.0").explained(
        "Each entry of a row is the bare name of a built-in effect, an effect declared in this \
     file, or a type parameter.",
        "Correct the name, drop its qualifier, or declare the effect here. `vera effects` lists \
     the built-in ones.",
        "Chapter 7, Section 7.3.1 \"Syntax\"",
    );

pub(super) const E339: CatalogueEntry =
    CatalogueEntry::listed("Handler-clause State operation code generation cannot lower", "0.2.0");

pub(super) const E340: CatalogueEntry =
    CatalogueEntry::listed("Code generation cannot lower this construct", "0.2.3");
