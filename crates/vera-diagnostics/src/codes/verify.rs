//! Codes for obligations that are refuted, or left to run time.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "verify";

pub(super) const E500: CatalogueEntry =
    CatalogueEntry::listed("Postcondition verified false", "0.0.43").explained(
        "For some input that meets the precondition, the result does not provably meet the \
     postcondition. A call is known only by its callee's contract.",
        "Follow the counterexample through the body. Mend the body, rule the input out with \
     `requires`, strengthen the `ensures` of a callee, or weaken this clause if it claims too \
     much.",
        "Chapter 6, Section 6.2.2 \"Postconditions (ensures)\"",
    );

pub(super) const E501: CatalogueEntry =
    CatalogueEntry::listed("Call-site precondition violation", "0.0.43").explained(
        "A caller must establish its callee's precondition, and what is known at this call does \
     not.",
        "Guard the call with an `if`, add the condition to the caller's own `requires`, or pass \
     arguments that meet it.",
        "Chapter 6, Section 6.4.2 \"Call Site Verification\"",
    );

pub(super) const E502: CatalogueEntry = CatalogueEntry::listed(
    "@Nat subtraction underflow obligation not discharged",
    "0.0.127",
)
.explained(
    "Subtracting one `Nat` from a smaller one traps, and nothing here shows that the left side \
     is large enough.",
    "Require or test that the left operand is at least the right one, or convert with \
     `nat_to_int` first if the difference may be negative.",
    "Chapter 6, Section 6.4.3 \"Primitive Operation Safety\"",
);

pub(super) const E503: CatalogueEntry =
    CatalogueEntry::listed("@Nat binding-site narrowing may be negative", "0.0.172").explained(
        "A value becomes a `Nat` here, and it may be negative.",
        "Require or test that it is `>= 0` (before `@Nat.0 - 1`, that `@Nat.0 > 0`), or make \
     the target an `Int`.",
        "Chapter 2, Section 2.2.1 \"Int and Nat compatibility\"",
    );

pub(super) const E504: CatalogueEntry =
    CatalogueEntry::listed("@Nat narrowing unverified and not runtime-guarded", "0.0.172");

pub(super) const E505: CatalogueEntry = CatalogueEntry::listed(
    "Refinement predicate may be violated at narrowing site",
    "0.0.174",
)
.explained(
    "A value takes a refined type here, and may not meet that type's predicate.",
    "Establish the predicate first, with `requires`, an `if`, or the `ensures` of the function \
     that made the value; or use the unrefined type.",
    "Chapter 2, Section 2.6.4 \"Predicate Verification\"",
);

pub(super) const E506: CatalogueEntry = CatalogueEntry::listed(
    "Refinement narrowing not statically verified (Tier-3)",
    "0.0.174",
)
.explained(
    "The verifier could neither prove nor refute that this value meets the refinement, so it \
     is checked at run time.",
    "For a proof, test the predicate with an `if` first, or state it in the contract of the \
     function that makes the value.",
    "Chapter 2, Section 2.6.5 \"Runtime Guards\"",
);

pub(super) const E507: CatalogueEntry =
    CatalogueEntry::listed("Assertion verified false", "0.0.179").explained(
        "The assertion is false whenever this point is reached, so it would always trap.",
        "Correct the assertion or the code before it. Check its slot indices: each `let` of a type \
     moves the earlier ones up by one.",
        "Chapter 6, Section 6.2.5 \"Assertions (assert)\"",
    );

pub(super) const E520: CatalogueEntry = CatalogueEntry::listed(
    "Cannot verify contract (generic function with no concrete instantiation)",
    "0.0.43",
)
.explained(
    "The contract of this generic function was not proved for its type parameters, so it is \
     checked at run time.",
    "For a proof, state the contract in terms that hold for every type, or write the function \
     for a concrete type.",
    "Chapter 5, Section 5.9 \"Generic Functions\"",
);

pub(super) const E521: CatalogueEntry =
    CatalogueEntry::listed("Cannot verify precondition (undecidable)", "0.0.43").explained(
        "The precondition uses something that the verifier does not model, so it is checked at \
     run time and does not help proofs.",
        "For a proof, restate it with arithmetic, comparisons, constructors and pure \
     functions, and put any other part in a clause of its own.",
        "Chapter 6, Section 6.8 \"Summary of Verification Tiers\"",
    );

pub(super) const E522: CatalogueEntry =
    CatalogueEntry::listed("Cannot verify postcondition (body undecidable)", "0.0.43").explained(
        "The body computes its result in a way that the verifier does not model, so the \
     postcondition is checked at run time.",
        "For a proof, move that part into a function whose `ensures` says what is needed, or \
     test its result with an `if`.",
        "Chapter 6, Section 6.8 \"Summary of Verification Tiers\"",
    );

pub(super) const E523: CatalogueEntry = CatalogueEntry::listed(
    "Cannot verify postcondition (expression undecidable)",
    "0.0.43",
)
.explained(
    "The postcondition could not be decided as it is written, so it is checked at run time.",
    "For a proof, restate it with arithmetic, comparisons, constructors and pure functions, \
     and put any other part in a clause of its own.",
    "Chapter 6, Section 6.8 \"Summary of Verification Tiers\"",
);

pub(super) const E524: CatalogueEntry =
    CatalogueEntry::listed("Cannot verify postcondition (timeout)", "0.0.43").explained(
        "The solver reached its limit without an answer, so the postcondition is checked at run \
     time. It may still be true or false.",
        "Add `assert`s as intermediate steps, split the clause or the function, or avoid \
     multiplying unknowns together.",
        "Chapter 6, Section 6.4.4 \"SMT Solver Integration\"",
    );

pub(super) const E525: CatalogueEntry =
    CatalogueEntry::listed("Cannot verify termination metric", "0.0.43").explained(
        "The measure was not shown to shrink and stay non-negative at each recursive call, so it \
     is checked at run time.",
        "Choose a measure that every recursive call lowers, and bound it below with `requires` or \
     a base case. Remove the clause from a function that is not recursive.",
        "Chapter 5, Section 5.6.1 \"Decreases Clauses\"",
    );

pub(super) const E526: CatalogueEntry =
    CatalogueEntry::listed("Division or modulo by zero", "0.0.177").explained(
        "Integer `/` and `%` trap on a zero divisor, and this one may be zero.",
        "Require or test that the divisor is not zero, or give it a refined type such as `{ @Int | \
     @Int.0 != 0 }`.",
        "Chapter 6, Section 6.4.3 \"Primitive Operation Safety\"",
    );

pub(super) const E527: CatalogueEntry =
    CatalogueEntry::listed("Array index out of bounds", "0.0.177").explained(
        "This index is outside the array whenever it is reached, so it would always trap.",
        "Keep the index at least 0 and below `array_length(...)`; the last element is at the \
     length minus one.",
        "Chapter 6, Section 6.4.3 \"Primitive Operation Safety\"",
    );

pub(super) const E528: CatalogueEntry = CatalogueEntry::listed("Arithmetic overflow", "0.0.181")
    .explained(
        "This operation leaves the signed 64-bit range whenever it is reached, so it would always \
     trap.",
        "Use smaller operands, reorder the computation, or compute with `Float64` or `Decimal`.",
        "Chapter 6, Section 6.4.3 \"Primitive Operation Safety\"",
    );

pub(super) const E529: CatalogueEntry = CatalogueEntry::listed(
    "Float-to-integer truncation domain (NaN, infinity, or out of i64 range)",
    "0.0.183",
)
.explained(
    "A float that is NaN, infinite or beyond the 64-bit range has no integer value, so \
     converting it traps.",
    "Test it with `float_is_nan` and `float_is_infinite`, and bound it, for example with \
     `float_clamp`, before the conversion.",
    "Chapter 6, Section 6.4.3 \"Primitive Operation Safety\"",
);

pub(super) const E532: CatalogueEntry =
    CatalogueEntry::listed("Cannot verify call-site precondition (undecidable)", "0.1.0")
        .explained(
            "The callee's precondition could be neither proved nor refuted at this call, so it is \
     checked at run time.",
            "For a proof, guard the call with an `if` on the same condition, or add it to the \
     caller's `requires`.",
            "Chapter 6, Section 6.4.2 \"Call Site Verification\"",
        );

pub(super) const E533: CatalogueEntry = CatalogueEntry::listed(
    "Instantiated handler state diverges from the State<T> cell type",
    "0.1.10",
)
.explained(
    "With this call's type arguments, the handler's declared state differs from the `T` of its \
     `State<T>` cell.",
    "Declare the state with the effect's own type argument, as in `handle[State<T>](@T = \
     ...)`.",
    "Chapter 7, Section 7.5.1 \"Handler Syntax\"",
);

pub(super) const E534: CatalogueEntry =
    CatalogueEntry::listed("Contract holds only from a disclosed fact", "0.2.0");

pub(super) const E535: CatalogueEntry = CatalogueEntry::listed(
    "Cannot statically verify assertion (runtime-checked)",
    "0.2.0",
)
.explained(
    "The assertion was not proved, nor shown always to fail, so it is checked at run time. The \
     code after it relies on it.",
    "For a proof, supply the missing fact with `requires`, a callee's `ensures`, or a smaller \
     `assert` before this one.",
    "Chapter 6, Section 6.2.5 \"Assertions (assert)\"",
);

pub(super) const E538: CatalogueEntry = CatalogueEntry::listed(
    "Premise set unsatisfiable (no call can reach the body)",
    "0.2.0",
)
.explained(
    "No input meets the function's `requires` and `assume`s together. Anything follows from a \
     contradiction, so its proofs would mean nothing.",
    "Find the conditions that exclude each other, and correct or remove one.",
    "Chapter 6, Section 6.2.1 \"Preconditions (requires)\"",
);

pub(super) const E539: CatalogueEntry = CatalogueEntry::listed(
    "Premise set contradictory beyond the author's premises",
    "0.2.0",
)
.explained(
    "The function's premises contradict a derived fact, such as a callee's `ensures`, so its \
     proofs would mean nothing and are withheld.",
    "Compare each `requires` and `assume` with the contracts and types that the function \
     relies on, and correct the one that is wrong.",
    "Chapter 6, Section 6.4.1 \"Verification Condition (VC) Generation\"",
);

pub(super) const E540: CatalogueEntry = CatalogueEntry::listed(
    "Premise satisfiability not established (Tier 1 withheld)",
    "0.2.0",
)
.explained(
    "The solver could not tell whether any input meets the function's premises, so proofs that \
     rest on them are withheld.",
    "Simplify the non-linear `requires` and `assume` conditions, or bound their variables.",
    "Chapter 6, Section 6.4.4 \"SMT Solver Integration\"",
);

pub(super) const E541: CatalogueEntry =
    CatalogueEntry::listed("Runtime-check claim not matched by an emitted check", "0.2.1");

pub(super) const E550: CatalogueEntry =
    CatalogueEntry::listed("Data invariant may be violated at construction", "0.2.5").explained(
        "Every value of a type with an `invariant` must meet it, even one that is taken apart \
     at once, because all other code relies on it.",
        "Correct the fields, or add a `requires` or a branch from which the invariant follows.",
        "Chapter 6, Section 6.2.3 \"Invariants (invariant)\"",
    );

pub(super) const E551: CatalogueEntry =
    CatalogueEntry::listed("Cannot verify data invariant (runtime-checked)", "0.2.5").explained(
        "The invariant is neither proved nor refuted for this construction, so it is checked \
     when the value is built.",
        "State what the fields meet in a `requires` or an `assert`, or call a lemma first.",
        "Chapter 6, Section 6.2.3 \"Invariants (invariant)\"",
    );

pub(super) const E560: CatalogueEntry =
    CatalogueEntry::listed("Check left to run time under --strict", "0.2.5").explained(
        "Under `--strict` every check must be proved, so that no run can stop at one. \
         `--deny` asks \
     the same of the kinds that it names.",
        "Rule out the failing input with a `requires`, a branch or a narrower type. If there is \
     none, help the proof with an `assert` or a lemma.",
        "Chapter 6, Section 6.4.3 \"Primitive Operation Safety\"",
    );

pub(super) const E561: CatalogueEntry = CatalogueEntry::listed(
    "Assumption under --deny assume",
    "0.2.5",
)
.explained(
    "An `assume` is believed without proof, so a false one makes false claims pass.",
    "Move the condition into a `requires`, test it with a branch, or prove it with an `assert`.",
    "Chapter 6, Section 6.2.6 \"Assumptions (assume)\"",
);

pub(super) const E570: CatalogueEntry =
    CatalogueEntry::listed("Cannot verify operation's safety (timeout)", "0.2.5").explained(
        "The solver reached its limit without an answer, so the operation is checked at run time. \
     It may still fail there.",
        "Test the operands with an `if`, state what is needed in a `requires`, or avoid \
     multiplying unknowns together.",
        "Chapter 6, Section 6.4.4 \"SMT Solver Integration\"",
    );

pub(super) const E571: CatalogueEntry = CatalogueEntry::listed("The solver failed", "0.2.5")
    .explained(
        "Three solver processes in a row died, hung or could not start. That says nothing about \
     the claim and is not remembered, so the next run asks again.",
        "Run it again. If it fails the same way, look for a limit on memory or on processes, or \
     lower `--jobs`.",
        "Chapter 6, Section 6.4.4 \"SMT Solver Integration\"",
    );

pub(super) const E572: CatalogueEntry =
    CatalogueEntry::listed("Cannot verify operation's safety (limit)", "0.2.5").explained(
        "The code is past one of the verifier's limits, so the operation is checked at run time. \
     It may still fail there.",
        "Split the function or the value that the message names, or test the operands \
         with an `if`.",
        "Chapter 6, Section 6.4.4 \"SMT Solver Integration\"",
    );

pub(super) const E580: CatalogueEntry =
    CatalogueEntry::listed("Termination metric fails to decrease", "0.2.5").explained(
        "A run on this input makes a recursive call at which the measure does not fall, or is \
         negative. That run traps.",
        "Choose a measure that this call lowers, such as the distance to a bound, or add the base \
         case or the `requires` that keeps it at or above zero.",
        "Chapter 5, Section 5.6.1 \"Decreases Clauses\"",
    );

pub(super) const E581: CatalogueEntry =
    CatalogueEntry::listed("Operation can fail at run time", "0.2.5").explained(
        "The language leaves an index or a conversion to a run-time check unless it always fails. \
         A run on this input traps there.",
        "Rule the input out with a `requires`, or test the operand with an `if`.",
        "Chapter 6, Section 6.4.3 \"Primitive Operation Safety\"",
    );

pub(super) const E590: CatalogueEntry = CatalogueEntry::listed("Broken promise", "0.2.5").explained(
    "Callers and their proofs rely on what a public function promised. A promise counts as kept \
     only if that is proved.",
    "Restore the promise, and mend the code so that it holds. If the change is meant, have a \
     person approve it.",
    "Chapter 6, Section 6.2 \"Contract Forms\"",
);
