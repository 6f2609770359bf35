//! Type-checking codes for arrays, bindings, closures and contract forms.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "typecheck";

pub(super) const E160: CatalogueEntry =
    CatalogueEntry::listed("Array index must be Int or Nat", "0.0.43").explained(
        "Array elements are found by integer position, counted from 0.",
        "Use an `Int` or `Nat` index, converting with `byte_to_int` or `float_to_int` if need be.",
        "Chapter 4, Section 4.12.2 \"Array Indexing\"",
    );

pub(super) const E161: CatalogueEntry =
    CatalogueEntry::listed("Cannot index non-array type", "0.0.43").explained(
        "Only arrays can be indexed with `[...]`.",
        "Use `string_char_code` or `string_slice` on a string, `map_get` on a map, and `match` or \
     a destructuring `let` on a tuple.",
        "Chapter 4, Section 4.12.2 \"Array Indexing\"",
    );

pub(super) const E162: CatalogueEntry =
    CatalogueEntry::listed("Array literal element type mismatch", "0.2.3").explained(
        "All the elements of an array have one type, which the first element sets.",
        "Convert this element, or hold mixed values in a `Tuple` or a data type.",
        "Chapter 4, Section 4.12.1 \"Array Literals\"",
    );

pub(super) const E163: CatalogueEntry =
    CatalogueEntry::listed("Result reference does not name the return type", "0.2.3").explained(
        "The result is read under the return type's name exactly as the signature writes it.",
        "Use that name: `@Nat.result` for a function that returns `@Nat`, and the alias's own \
     name for an alias.",
        "Chapter 3, Section 3.6 \"The @result Reference\"",
    );

pub(super) const E170: CatalogueEntry =
    CatalogueEntry::listed("Let binding type mismatch", "0.0.43").explained(
        "A `let` binds its value at the type it declares, with no conversion.",
        "Change the declared type or convert the value. A new type changes which slots read the \
     binding, so check the indices after it.",
        "Chapter 4, Section 4.7 \"Let Bindings\"",
    );

pub(super) const E171: CatalogueEntry =
    CatalogueEntry::listed("Anonymous function body type mismatch", "0.0.43").explained(
        "A closure returns its body's last expression, which must have the declared return type.",
        "Change that expression, or the type after the closure's `->`.",
        "Chapter 5, Section 5.7 \"Anonymous Functions (Closures)\"",
    );

pub(super) const E172: CatalogueEntry = CatalogueEntry::listed("Assert requires Bool", "0.0.43")
    .explained(
        "An assertion is either met or not, so it is a `Bool`.",
        "Write a condition, such as `assert(@Int.0 > 0)`.",
        "Chapter 6, Section 6.2.5 \"Assertions (assert)\"",
    );

pub(super) const E173: CatalogueEntry = CatalogueEntry::listed("Assume requires Bool", "0.0.43")
    .explained(
        "An assumption is a fact to be trusted, so it is a `Bool`.",
        "Write a condition, such as `assume(@Int.0 > 0)`.",
        "Chapter 6, Section 6.2.6 \"Assumptions (assume)\"",
    );

pub(super) const E174: CatalogueEntry = CatalogueEntry::listed("old() outside ensures", "0.0.43")
    .explained(
        "`old` compares the state before a call with the state after it, which only a \
     postcondition can do.",
        "Move the condition into `ensures`. In a body, read the state with `get(())`.",
        "Chapter 7, Section 7.9.2 \"State in Contracts\"",
    );

pub(super) const E175: CatalogueEntry = CatalogueEntry::listed("new() outside ensures", "0.0.43")
    .explained(
        "`new` is the state once the call has returned, which only a postcondition can see.",
        "Move the condition into `ensures`. In a body, read the state with `get(())`.",
        "Chapter 7, Section 7.9.2 \"State in Contracts\"",
    );

pub(super) const E176: CatalogueEntry = CatalogueEntry::listed("Unknown expression type", "0.0.43")
    .explained(
        "The checker could give this no type, as when a type grows past its limit on size.",
        "Wrap a large part of the type in a `data` declaration, which is not expanded as an alias \
     is.",
        "Chapter 4, Section 4.1 \"Overview\"",
    );

pub(super) const E177: CatalogueEntry =
    CatalogueEntry::listed("old()/new() names an effect the row does not declare", "0.2.0")
        .explained(
            "A function has a state before and after only for an effect in its own row.",
            "Add the effect, with the same type argument, to `effects(<...>)`, or name one that is \
     there.",
            "Chapter 7, Section 7.9.2 \"State in Contracts\"",
        );

pub(super) const E178: CatalogueEntry =
    CatalogueEntry::listed("Bare call to a where-helper from outside its parent", "0.2.0")
        .explained(
            "A `where` helper belongs to the function that declares it, and is not in scope \
     elsewhere.",
            "Move the helper to the top level as a `private fn`, or call its parent.",
            "Chapter 5, Section 5.6.2 \"Mutual Recursion\"",
        );

pub(super) const E179: CatalogueEntry = CatalogueEntry::listed(
    "Quantifier predicate is not a function of the index to Bool",
    "0.2.0",
)
.explained(
    "A quantifier applies its function to each index and reads the answer as true or false.",
    "Give it one plain `@Int` or `@Nat` parameter and a `@Bool` result: `fn(@Nat -> @Bool) \
     effects(pure) { ... }`. Put any restriction on the index in the body, with `==>` or `&&`.",
    "Chapter 6, Section 6.3.3 \"Quantified Expressions\"",
);

pub(super) const E180: CatalogueEntry =
    CatalogueEntry::listed("Unknown ability in constraint", "0.0.90").explained(
        "A constraint must name an ability that is in scope.",
        "Use `Eq`, `Ord`, `Hash` or `Show`, or declare the ability.",
        "Chapter 9, Section 9.8 \"Abilities\"",
    );

pub(super) const E181: CatalogueEntry =
    CatalogueEntry::listed("Constraint references undeclared type variable", "0.0.90").explained(
        "A constraint restricts one of the type parameters of its own `forall`.",
        "Add the parameter to the list, as in `forall<T where Eq<T>>`, or correct its name.",
        "Chapter 2, Section 2.7.1 \"Type Constraints\"",
    );

pub(super) const E182: CatalogueEntry =
    CatalogueEntry::listed("Slot reference to a zero-size type", "0.1.5").explained(
        "A value of a zero-size type, such as `Unit`, is not stored, so there is no slot to read.",
        "Write `()` in place of the slot reference.",
        "Chapter 2, Section 2.2.2 \"Zero-size types are declaration-only\"",
    );

pub(super) const E183: CatalogueEntry =
    CatalogueEntry::listed("Let binding of a zero-size type", "0.1.5").explained(
        "A value of a zero-size type, such as `Unit`, could never be read back.",
        "Drop the `let` and keep the expression as a statement: `put(5);`.",
        "Chapter 2, Section 2.2.2 \"Zero-size types are declaration-only\"",
    );

pub(super) const E184: CatalogueEntry =
    CatalogueEntry::listed("Name declared twice in one namespace", "0.2.0").explained(
        "Within one namespace a name has one declaration; there is no overloading.",
        "Rename or delete the second declaration.",
        "Chapter 8, Section 8.5 \"Name Resolution\"",
    );

pub(super) const E185: CatalogueEntry = CatalogueEntry::listed(
    "Declaration takes a built-in ability's name or operation",
    "0.2.0",
)
.explained(
    "`Eq`, `Ord`, `Hash` and `Show` and their operations are built in, and have one meaning \
     everywhere.",
    "Delete the declaration and use the built-in ability, or choose other names.",
    "Chapter 9, Section 9.8.1 \"Built-in Abilities\"",
);

pub(super) const E186: CatalogueEntry =
    CatalogueEntry::listed("Quantifier index type is not Int or Nat", "0.2.0").explained(
        "A quantifier ranges over integer indices, not over arbitrary values.",
        "Make the first argument `@Int` or `@Nat`, and index the collection inside the predicate.",
        "Chapter 6, Section 6.3.3 \"Quantified Expressions\"",
    );

pub(super) const E187: CatalogueEntry =
    CatalogueEntry::listed("Contract predicate performs an effect", "0.2.5").explained(
        "A contract may be proved and never run, so running it must change nothing and must end.",
        "Call only pure functions in it. Perform the effect in the body and bind its result with \
     `let`; in `ensures`, speak of state with `old` and `new`.",
        "Chapter 7, Section 7.9.1 \"Pure Contracts\"",
    );

pub(super) const E190: CatalogueEntry = CatalogueEntry::listed("Malformed proof hint", "0.2.5")
    .explained(
        "Inside a function, a comment that starts with `--@` steers its proof, so a mistake in one \
     must not pass in silence.",
        "Write `--@ ghost`, `--@ hide f`, `--@ reveal f` or `--@ reveal f fuel N` inside the \
     function, or put a space after `--` to make it a plain comment.",
        "Chapter 1, Section 1.3 \"Comments\"",
    );

pub(super) const E191: CatalogueEntry =
    CatalogueEntry::listed("Proof hint names an unknown function", "0.2.5").explained(
        "A hint names a function of the program as a call at that place would.",
        "Correct the name, import the function, or qualify it as `module::name`. Built-in \
     functions take no hints.",
        "Chapter 8, Section 8.5 \"Name Resolution\"",
    );

pub(super) const E192: CatalogueEntry =
    CatalogueEntry::listed("Ghost function called from executable code", "0.2.5").explained(
        "A function with the hint `ghost` exists for proofs. Its integers are unbounded, so no \
     value of the program may depend on it.",
        "Call it only in a contract, a predicate, an `assert` or a lemma. Otherwise mark the \
     caller `--@ ghost` too, or remove the hint from the callee.",
        "Chapter 6, Section 6.2 \"Contract Forms\"",
    );

pub(super) const E193: CatalogueEntry =
    CatalogueEntry::listed("Ghost function has effects", "0.2.5").explained(
        "A function with the hint `ghost` is called from specifications, which must be pure.",
        "Declare it `effects(pure)`, or remove the hint.",
        "Chapter 6, Section 6.2 \"Contract Forms\"",
    );
