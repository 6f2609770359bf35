//! Codes for text that does not parse, and imports that do not resolve.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "parse";

pub(super) const E001: CatalogueEntry = CatalogueEntry::listed("Missing contract block", "0.0.43")
    .explained(
        "A named function states its contract, then its effects, and only then its body. Here the \
     body starts before both are given.",
        "Between the signature and the `{`, write at least one contract clause and then the \
     effects, for example `requires(true) ensures(true) effects(pure)`.",
        "Chapter 5, Section 5.2 \"Function Declaration Syntax\"",
    );

pub(super) const E002: CatalogueEntry = CatalogueEntry::listed("Missing effect clause", "0.0.43")
    .explained(
        "Effects are never inferred: every function, closure and function type says which ones it \
     may perform.",
        "Add `effects(pure)`, or a row such as `effects(<IO>)`. In a named function it follows the \
     contract clauses; in a closure or a function type it follows the signature directly.",
        "Chapter 5, Section 5.5 \"Effect Declaration\"",
    );

pub(super) const E003: CatalogueEntry =
    CatalogueEntry::listed("Malformed slot reference", "0.0.43").explained(
        "Values have no names. They are read by type and position, as `@Type.index`.",
        "Write `@`, the type, a dot and an index, as in `@Int.0`; in `ensures`, `@Int.result` is \
     the returned value.",
        "Chapter 3, Section 3.1 \"Overview\"",
    );

pub(super) const E004: CatalogueEntry = CatalogueEntry::listed("Missing closing brace", "0.0.43")
    .explained(
        "Every block ends with a `}` that matches its `{`.",
        "Add the missing `}` after the block's result expression.",
        "Chapter 4, Section 4.10 \"Block Expressions\"",
    );

pub(super) const E005: CatalogueEntry = CatalogueEntry::listed("Unexpected token", "0.0.43")
    .explained(
        "The grammar allows nothing of this kind here. The mistake is at this token or just before \
     it.",
        "Write what the message says was expected. Common causes: a missing `;` after a statement, \
     a `;` after a block's result, a trailing comma, `if` without `then { } else { }`, a named \
     variable where a slot such as `@Int.0` belongs, or an unclosed bracket.",
        "Chapter 10, Section 10.3 \"Parser Grammar\"",
    );

pub(super) const E006: CatalogueEntry = CatalogueEntry::listed("Unexpected character", "0.0.43")
    .explained(
        "Outside strings and comments, only ASCII names, numbers and the language's own operators \
     may appear.",
        "Remove the character, or close the string. Comments start with `--`, strings use plain \
     double quotes, conjunction is `&&`, and types are written `@Int`, never after a colon.",
        "Chapter 1, Section 1.5 \"Operators and Punctuation\"",
    );

pub(super) const E007: CatalogueEntry = CatalogueEntry::listed("Internal parser error", "0.0.43");

pub(super) const E008: CatalogueEntry =
    CatalogueEntry::listed("Module-qualified call uses dot instead of ::", "0.0.44").explained(
        "Dots separate the parts of a module's path; `::` separates the path from the \
     function.",
        "Replace the last dot with `::`, as in `vera.math::magnitude(1)`.",
        "Chapter 8, Section 8.5.3 \"Module-Qualified Calls\"",
    );

pub(super) const E009: CatalogueEntry =
    CatalogueEntry::listed("Invalid string escape sequence", "0.0.67").explained(
        "In a string, a backslash starts one of `\\\\`, `\\\"`, `\\n`, `\\t`, `\\r`, `\\0`, \
     `\\u{hex}`, or an interpolation `\\(expression)`.",
        "Write `\\\\` for a backslash itself. An interpolation holds exactly one expression and no \
     string literal: bind anything more with `let` first, and interpolate the slot.",
        "Chapter 1, Section 1.6 \"Literals\"",
    );

pub(super) const E010: CatalogueEntry = CatalogueEntry::listed("Unhandled grammar rule", "0.0.43");

pub(super) const E011: CatalogueEntry =
    CatalogueEntry::listed("Circular import detected", "0.0.184").explained(
        "A module is checked after the modules it imports, so imports cannot form a cycle.",
        "Move the declarations that both modules need into a third module, and import that from \
     each.",
        "Chapter 8, Section 8.6.3 \"Circular Import Detection\"",
    );

pub(super) const E012: CatalogueEntry =
    CatalogueEntry::listed("Cannot resolve import (no file found)", "0.0.184").explained(
        "`import a.b;` names the file `a/b.vera`, looked for beside the importing file, then \
     beside the entry file, and then in the project's root. None exists.",
        "Correct the module path, or create the file in one of those places. If the root is \
     wrong, give the file a `module` line that names its folders.",
        "Chapter 8, Section 8.6.1 \"Path Mapping\"",
    );

pub(super) const E013: CatalogueEntry =
    CatalogueEntry::listed("Error parsing imported module", "0.0.184").explained(
        "The imported file was found but could not be parsed, so its declarations cannot be relied \
     on.",
        "Run `vera check` on the imported file and mend the errors it reports.",
        "Chapter 8, Section 8.6.5 \"Resolution Errors\"",
    );

pub(super) const E020: CatalogueEntry =
    CatalogueEntry::listed("Unterminated block comment", "0.1.6").explained(
        "`{-` always opens a comment, and such comments nest, so each `{-` needs its own `-}`.",
        "Close the comment with `-}`. If a block that starts with a minus sign was meant, add a \
     space: `{ -1 }`.",
        "Chapter 1, Section 1.3 \"Comments\"",
    );

pub(super) const E021: CatalogueEntry =
    CatalogueEntry::listed("Unterminated annotation comment", "0.1.6").explained(
        "A comment opened by `/*` runs to the next `*/`, and there is none.",
        "Close the comment with `*/`.",
        "Chapter 1, Section 1.3 \"Comments\"",
    );

pub(super) const E023: CatalogueEntry =
    CatalogueEntry::listed("Annotation comments do not nest", "0.1.6").explained(
        "A `/*` comment ends at the first `*/`, so it cannot hold another.",
        "Remove the inner `/*`, or use `{- -}`, which nests.",
        "Chapter 1, Section 1.3 \"Comments\"",
    );

pub(super) const E030: CatalogueEntry =
    CatalogueEntry::listed("old() argument is not an effect reference", "0.1.9").explained(
        "`old` names an effect's state before the call. It takes no expression: parameters \
     never change, so they need no `old`.",
        "Write `old(State<Int>)` for the earlier state, or read the parameter directly, as \
     `@Int.0`.",
        "Chapter 7, Section 7.9.2 \"State in Contracts\"",
    );

pub(super) const E031: CatalogueEntry =
    CatalogueEntry::listed("new() argument is not an effect reference", "0.1.9").explained(
        "`new` names an effect's state after the call. It takes no expression.",
        "Write `new(State<Int>)` for the final state, or `@Int.result` for the returned value.",
        "Chapter 7, Section 7.9.2 \"State in Contracts\"",
    );

pub(super) const E032: CatalogueEntry =
    CatalogueEntry::listed("Contract clause after the effects clause", "0.2.0").explained(
        "`requires`, `ensures` and `decreases` belong between a named function's signature and its \
     `effects(...)`, and nowhere else.",
        "Move the clause above `effects(...)`. If it is there already, close the bracket left open \
     just before it. Inside a body, use `assert(...)`.",
        "Chapter 5, Section 5.2 \"Function Declaration Syntax\"",
    );

pub(super) const E040: CatalogueEntry =
    CatalogueEntry::listed("Pipe's right operand is not a call", "0.2.1").explained(
        "A pipe passes its left side as the first argument of the call on its right, so the right \
     side must be a call.",
        "Write the stage with its parentheses, as in `@Int.0 |> abs()` or `1 |> Some()`. To \
     compute with a pipe's result, put the whole pipe in parentheses: `(@Int.0 |> abs()) + 1`.",
        "Chapter 4, Section 4.11.2 \"Pipe Operator\"",
    );
