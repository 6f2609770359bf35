//! Type-checking codes for functions, types, operators and names.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "typecheck";

pub(super) const E120: CatalogueEntry = CatalogueEntry::listed("Data invariant not Bool", "0.0.43")
    .explained(
        "An invariant is a condition that every value of the type meets, so it is a `Bool`.",
        "Turn the expression into a comparison or another Boolean condition.",
        "Chapter 2, Section 2.4.1 \"ADT Invariants\"",
    );

pub(super) const E121: CatalogueEntry =
    CatalogueEntry::listed("Function body type mismatch", "0.0.43").explained(
        "A function returns its body's last expression, which must have the declared return type.",
        "Change the last expression, convert it (for example with `to_string` or `int_to_float`), \
     or change the return type.",
        "Chapter 5, Section 5.2 \"Function Declaration Syntax\"",
    );

pub(super) const E122: CatalogueEntry =
    CatalogueEntry::listed("Pure function performs effects", "0.0.43").explained(
        "`effects(pure)` promises callers and the verifier that the function only computes a \
     value.",
        "Declare the effects it performs, as in `effects(<IO>)`, handle them inside it with \
     `handle`, or remove the effectful calls.",
        "Chapter 5, Section 5.5 \"Effect Declaration\"",
    );

pub(super) const E123: CatalogueEntry =
    CatalogueEntry::listed("Precondition predicate not Bool", "0.0.43").explained(
        "A precondition is either met or not, so it is a `Bool`.",
        "Write a condition, such as `requires(@Int.0 > 0)`, or `requires(true)` if there is none.",
        "Chapter 6, Section 6.2.1 \"Preconditions (requires)\"",
    );

pub(super) const E124: CatalogueEntry =
    CatalogueEntry::listed("Postcondition predicate not Bool", "0.0.43").explained(
        "A postcondition is either met or not, so it is a `Bool`.",
        "Write a condition, such as `ensures(@Int.result >= 0)`, or `ensures(true)` if there is \
     none.",
        "Chapter 6, Section 6.2.2 \"Postconditions (ensures)\"",
    );

pub(super) const E125: CatalogueEntry =
    CatalogueEntry::listed("Call-site effect mismatch", "0.0.54").explained(
        "A function may perform only the effects in its own row, and a call performs those of its \
     callee.",
        "Add the missing effect to the caller's `effects(<...>)`, or put the call inside a \
     `handle` that has a clause for each of its operations.",
        "Chapter 7, Section 7.8 \"Effect Subtyping\"",
    );

pub(super) const E126: CatalogueEntry =
    CatalogueEntry::listed("Refinement predicate not Bool", "0.1.0").explained(
        "A refinement's predicate picks out the values that belong to the type, so it is a `Bool`.",
        "Write a condition after the bar, as in `{ @Int | @Int.0 > 0 }`.",
        "Chapter 2, Section 2.6 \"Refinement Types\"",
    );

pub(super) const E127: CatalogueEntry =
    CatalogueEntry::listed("Decreases measure not well-founded", "0.1.9").explained(
        "A measure shows termination only if it cannot shrink for ever. Integers bounded below and \
     data types qualify; floats, strings, Booleans, arrays and functions do not.",
        "Use an `Int`, a `Nat` or a data value that gets smaller at each recursive call, such as \
     `array_length(@Array<Int>.0)` in place of the array.",
        "Chapter 5, Section 5.6.1 \"Decreases Clauses\"",
    );

pub(super) const E128: CatalogueEntry =
    CatalogueEntry::listed("Quantifier bound not an integer", "0.1.10").explained(
        "A quantifier ranges over the integers from 0 up to, and not including, its bound.",
        "Give an `Int` or `Nat` as the second argument. For an array, use `array_length(...)` and \
     index it in the predicate.",
        "Chapter 6, Section 6.3.3 \"Quantified Expressions\"",
    );

pub(super) const E129: CatalogueEntry =
    CatalogueEntry::listed("Non-regular recursion in a data declaration", "0.2.0").explained(
        "A recursive field that wraps or reorders the type's parameters would make one type \
     stand for endlessly many.",
        "In the recursive field, pass the parameters unchanged and in order, as in `List<T>` \
     inside `List<T>`; put the wrapping in a separate field or type.",
        "Chapter 2, Section 2.4 \"Algebraic Data Types (ADTs)\"",
    );

pub(super) const E130: CatalogueEntry =
    CatalogueEntry::listed("Unresolved slot reference", "0.0.43").explained(
        "`@T.n` is the binding of type `T` that is `n` places back from the most recent one, and \
     there are not that many in scope. An alias counts as its own name, not as the type it \
     stands for.",
        "Lower the index, spell the type as its binding does, or bind the value with `let` first. \
     `vera check --explain-slots` lists each function's slots.",
        "Chapter 3, Section 3.4 \"Reference Resolution\"",
    );

pub(super) const E131: CatalogueEntry =
    CatalogueEntry::listed("Result ref outside ensures", "0.0.43").explained(
        "The result exists only once the function has returned, so only `ensures` can read it.",
        "Move the condition into `ensures`, or read a parameter or a `let` binding, such as \
     `@Int.0`.",
        "Chapter 3, Section 3.6 \"The @result Reference\"",
    );

pub(super) const E132: CatalogueEntry = CatalogueEntry::listed("Cyclic type alias", "0.0.149")
    .explained(
        "An alias is replaced by its definition, which never ends if the definition leads back to \
     the alias.",
        "Break the cycle, or declare the recursive type with `data`.",
        "Chapter 2, Section 2.6.3 \"Type Aliases with Refinements\"",
    );

pub(super) const E133: CatalogueEntry =
    CatalogueEntry::listed("Type alias arity mismatch", "0.0.148").explained(
        "An alias takes exactly one type argument for each of its parameters.",
        "Give as many type arguments as the alias declares, and none if it declares none.",
        "Chapter 2, Section 2.7 \"Parametric Polymorphism\"",
    );

pub(super) const E134: CatalogueEntry =
    CatalogueEntry::listed("Type does not take type arguments", "0.0.188").explained(
        "This type has no parameters, so type arguments mean nothing to it.",
        "Remove the `<...>`.",
        "Chapter 2, Section 2.2 \"Primitive Types\"",
    );

pub(super) const E135: CatalogueEntry = CatalogueEntry::listed(
    "Array/Map/Set with a zero-size element, key, or value type",
    "0.1.0",
)
.explained(
    "A collection cannot store a type that has no representation, such as `Unit`; nor can a \
     data type without parameters take type arguments.",
    "Store a type that carries a value, or keep a `Nat` if only the count matters. On a data \
     type without parameters, remove the `<...>`.",
    "Chapter 2, Section 2.2.2 \"Zero-size types are declaration-only\"",
);

pub(super) const E136: CatalogueEntry = CatalogueEntry::listed("Unknown type name", "0.2.0")
    .explained(
        "A type name must be built in, declared in this file, imported, or a type parameter in \
     scope.",
        "Correct the spelling, declare the type, add it to an import, or introduce it with \
     `forall<T>`. Aliases cannot be imported: declare them again.",
        "Chapter 2, Section 2.1 \"Overview\"",
    );

pub(super) const E137: CatalogueEntry = CatalogueEntry::listed(
    "Recursive function declares neither decreases nor Diverge",
    "0.2.0",
)
.explained(
    "Contracts are sound only for calls that end, so each function on a call cycle must show \
     that it ends or admit that it may not.",
    "Add `decreases(measure)` with a value that shrinks at each recursive call, or add \
     `Diverge` to the effects: `effects(<Diverge>)`.",
    "Chapter 5, Section 5.6 \"Recursive Functions\"",
);

pub(super) const E138: CatalogueEntry =
    CatalogueEntry::listed("Contract calls back into its own function", "0.2.0").explained(
        "Checking this contract would call the function again, and so check the same contract \
     again without end.",
        "State the property without the call, or through a separate function whose contract \
     and body do not lead back to this one.",
        "Chapter 6, Section 6.3 \"Contract Predicate Language\"",
    );

pub(super) const E140: CatalogueEntry =
    CatalogueEntry::listed("Arithmetic requires numeric operands", "0.0.43").explained(
        "Arithmetic operators work on numbers only.",
        "Convert the operand to `Int`, `Nat` or `Float64`. Join strings with `string_concat` or \
     interpolation, not with `+`.",
        "Chapter 4, Section 4.4 \"Arithmetic Expressions\"",
    );

pub(super) const E141: CatalogueEntry =
    CatalogueEntry::listed("Arithmetic requires matching numeric types", "0.0.43").explained(
        "Numbers are never converted silently: only `Int` and `Nat` mix.",
        "Convert one side, with `int_to_float`, `float_to_int` or `byte_to_int`. Write a float \
     literal with its point, as `1.0`.",
        "Chapter 4, Section 4.4 \"Arithmetic Expressions\"",
    );

pub(super) const E142: CatalogueEntry =
    CatalogueEntry::listed("Cannot compare incompatible types", "0.0.43").explained(
        "Both sides of a comparison must have the same type; only `Int` and `Nat` mix.",
        "Convert one side. An integer literal is an `Int`, so compare a `Byte` through \
     `byte_to_int`, and a `Float64` with `1.0`.",
        "Chapter 4, Section 4.5 \"Comparison Expressions\"",
    );

pub(super) const E143: CatalogueEntry =
    CatalogueEntry::listed("Ordering requires orderable operands", "0.0.43").explained(
        "Only `Int`, `Nat`, `Byte`, `Float64` and `String` have an order.",
        "Compare an orderable part or key of the values, or use `==` if equality is enough.",
        "Chapter 4, Section 4.5 \"Comparison Expressions\"",
    );

pub(super) const E144: CatalogueEntry =
    CatalogueEntry::listed("Logical operand not Bool (left)", "0.0.43").explained(
        "`&&`, `||` and `==>` join conditions, and no other value counts as true or false.",
        "Make the left operand a `Bool`, for example `@Int.0 != 0`.",
        "Chapter 4, Section 4.6 \"Logical Expressions\"",
    );

pub(super) const E145: CatalogueEntry =
    CatalogueEntry::listed("Logical operand not Bool (right)", "0.0.43").explained(
        "`&&`, `||` and `==>` join conditions, and no other value counts as true or false.",
        "Make the right operand a `Bool`, for example `@Int.0 != 0`.",
        "Chapter 4, Section 4.6 \"Logical Expressions\"",
    );

pub(super) const E146: CatalogueEntry = CatalogueEntry::listed("Unary not requires Bool", "0.0.43")
    .explained(
        "`!` negates a condition, and binds more tightly than any comparison.",
        "Apply it to a `Bool`, with parentheses round a comparison: `!(@Int.0 == 0)`.",
        "Chapter 4, Section 4.6 \"Logical Expressions\"",
    );

pub(super) const E147: CatalogueEntry =
    CatalogueEntry::listed("Unary negate requires numeric", "0.0.43").explained(
        "Unary `-` negates a number.",
        "Apply it to an `Int`, `Nat` or `Float64`; negate a `Bool` with `!`.",
        "Chapter 4, Section 4.4 \"Arithmetic Expressions\"",
    );

pub(super) const E148: CatalogueEntry =
    CatalogueEntry::listed("Non-convertible type in string interpolation", "0.0.76").explained(
        "An interpolation turns only strings, numbers, bytes and Booleans into text.",
        "Convert the value to a `String` first, with `show` or a function of your own, or \
     interpolate its fields.",
        "Chapter 4, Section 4.13.1 \"String Interpolation\"",
    );

pub(super) const E149: CatalogueEntry =
    CatalogueEntry::listed("Integer literal out of range for its target type", "0.0.183")
        .explained(
            "`Int` is a signed 64-bit integer, `Nat` runs from 0 to 9223372036854775807, and \
     `Byte` from 0 to 255.",
            "Use a literal within the range, or a type that can hold it, such as `Float64` or \
     `Decimal`.",
            "Chapter 4, Section 4.2 \"Literals\"",
        );

pub(super) const E150: CatalogueEntry =
    CatalogueEntry::listed("Cannot import private declaration", "0.0.184").explained(
        "Only a module's `public` top-level declarations can be imported.",
        "Mark the declaration `public` in its module, moving a `where` helper to the top level \
     first, or remove it from the import list.",
        "Chapter 8, Section 8.4 \"Visibility\"",
    );

pub(super) const E151: CatalogueEntry =
    CatalogueEntry::listed("Function redefines a built-in", "0.0.185").explained(
        "Built-in and prelude functions are always in scope, and their names have one meaning \
     everywhere.",
        "Delete this function and call the built-in one, or rename it and its calls.",
        "Chapter 9, Section 9.6 \"Built-in Functions\"",
    );

pub(super) const E152: CatalogueEntry =
    CatalogueEntry::listed("Effect redeclares a built-in effect", "0.1.9").explained(
        "A built-in effect needs no declaration: naming it in a row brings its operations into \
     scope.",
        "Delete the `effect` declaration, or rename it if a different effect is meant.",
        "Chapter 7, Section 7.7 \"Built-in Effects\"",
    );

pub(super) const E153: CatalogueEntry =
    CatalogueEntry::listed("Function name is reserved", "0.1.9").explained(
        "The language reserves this word, so it cannot name a function.",
        "Rename the function and its calls.",
        "Chapter 1, Section 1.4 \"Keywords\"",
    );

pub(super) const E154: CatalogueEntry =
    CatalogueEntry::listed("Name is reserved for the prelude", "0.1.9").explained(
        "Names made of `Vera` and then a capital or a digit belong to the prelude's own \
     declarations.",
        "Choose a name without that prefix.",
        "Chapter 9, Section 9.1.2 \"Standard Prelude\"",
    );

pub(super) const E155: CatalogueEntry =
    CatalogueEntry::listed("Bare function name supplied by two imports", "0.1.12").explained(
        "Two imported modules supply a function of this name, so a bare call could mean \
     either.",
        "List names in the imports so that only one supplies it, or declare a function of that \
     name here and reach the imported ones as `module::name(...)`.",
        "Chapter 8, Section 8.5.1 \"Bare Calls\"",
    );

pub(super) const E156: CatalogueEntry =
    CatalogueEntry::listed("Bare data type name supplied by two imports", "0.1.12").explained(
        "Two imported modules supply a data type of this name, and they are different types.",
        "List names in the imports so that only one supplies it, or rename one of the types.",
        "Chapter 8, Section 8.5 \"Name Resolution\"",
    );

pub(super) const E157: CatalogueEntry =
    CatalogueEntry::listed("Bare constructor name supplied by two imports", "0.1.12").explained(
        "Two imported modules supply a constructor of this name, and a constructor cannot be \
     qualified.",
        "List names in the imports so that only one of the two types comes in, or rename one \
     of the constructors.",
        "Chapter 8, Section 8.5.4 \"Constructor Resolution\"",
    );

pub(super) const E158: CatalogueEntry =
    CatalogueEntry::listed("Declaration takes a reserved built-in type name", "0.2.0").explained(
        "The names of built-in and prelude types have one meaning everywhere.",
        "Delete the declaration and use the built-in type, or rename it.",
        "Chapter 9, Section 9.1.2 \"Standard Prelude\"",
    );

pub(super) const E159: CatalogueEntry =
    CatalogueEntry::listed("Two data declarations share a constructor name", "0.2.0").explained(
        "A constructor's name alone decides which type it builds, so two types in one file \
     cannot share it.",
        "Rename one of the constructors, with its calls and patterns.",
        "Chapter 2, Section 2.4 \"Algebraic Data Types (ADTs)\"",
    );
