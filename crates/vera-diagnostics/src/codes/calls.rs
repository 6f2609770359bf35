//! Type-checking codes for calls of functions, constructors and operations.

use super::entry::CatalogueEntry;

pub(super) const PHASE: &str = "typecheck";

pub(super) const E200: CatalogueEntry = CatalogueEntry::listed("Unresolved function", "0.0.43")
    .explained(
        "A bare call must name a `where` helper, a function of this file, an imported or built-in \
     function, or an operation in scope.",
        "Correct the name, or declare or import the function. `vera builtins` lists the built-in \
     ones. Call a function value with `apply_fn`, and use `resume` only in a handler clause.",
        "Chapter 4, Section 4.11 \"Function Application\"",
    );

pub(super) const E201: CatalogueEntry = CatalogueEntry::listed("Wrong argument count", "0.0.43")
    .explained(
        "A call gives exactly one argument for each parameter. A pipe supplies the first.",
        "Add or remove arguments to match the signature. A `@Unit` parameter takes `()`.",
        "Chapter 4, Section 4.11 \"Function Application\"",
    );

pub(super) const E202: CatalogueEntry = CatalogueEntry::listed("Argument type mismatch", "0.0.43")
    .explained(
        "Each argument must have its parameter's type; nothing is converted silently.",
        "Convert the argument, or check the order of the arguments: slot `.0` is the most recent \
     binding of its type, not the first.",
        "Chapter 4, Section 4.11 \"Function Application\"",
    );

pub(super) const E203: CatalogueEntry =
    CatalogueEntry::listed("Effect operation wrong argument count", "0.0.43").explained(
        "An operation takes exactly the arguments that its declaration lists.",
        "Add or remove arguments to match. A `Unit` parameter takes `()`, as in `get(())`.",
        "Chapter 7, Section 7.4 \"Performing Effects\"",
    );

pub(super) const E204: CatalogueEntry =
    CatalogueEntry::listed("Effect operation argument type mismatch", "0.0.43").explained(
        "Each argument of an operation must have the type that the effect declares for it.",
        "Convert the argument, as in `IO.print(to_string(@Int.0))`, or change the effect's type \
     argument.",
        "Chapter 7, Section 7.4 \"Performing Effects\"",
    );

pub(super) const E205: CatalogueEntry =
    CatalogueEntry::listed("Conflicting type argument inference", "0.1.0").explained(
        "In one call a type parameter stands for one type, and these arguments ask for different \
     ones.",
        "Make the arguments agree, or give the function a separate type parameter for each.",
        "Chapter 5, Section 5.9 \"Generic Functions\"",
    );

pub(super) const E206: CatalogueEntry =
    CatalogueEntry::listed("Generic type parameter instantiated at Unit", "0.1.0").explained(
        "The function reads a value of its type parameter, and a zero-size type such as `Unit` \
     has no value to read.",
        "Pass a type that carries a value, or write a separate function for the `Unit` case.",
        "Chapter 2, Section 2.7 \"Parametric Polymorphism\"",
    );

pub(super) const E207: CatalogueEntry = CatalogueEntry::listed("Non-literal SQL argument", "0.1.7")
    .explained(
        "SQL text built from run-time values allows injection, so it must be made of literals \
     alone.",
        "Put a `?` in the SQL for each value, and pass the values in the parameter array.",
        "Chapter 9, Section 9.5.7 \"DB\"",
    );

pub(super) const E208: CatalogueEntry =
    CatalogueEntry::listed("SQL placeholder count mismatch", "0.1.7").explained(
        "Each `?` in the SQL takes one element of the parameter array, in order.",
        "Make the number of parameters equal to the number of placeholders.",
        "Chapter 9, Section 9.5.7 \"DB\"",
    );

pub(super) const E209: CatalogueEntry =
    CatalogueEntry::listed("Unsupported SQL placeholder syntax", "0.1.7").explained(
        "Parameters are bound by position only.",
        "Replace each named or numbered placeholder with a plain `?`, and order the parameters to \
     match.",
        "Chapter 9, Section 9.5.7 \"DB\"",
    );

pub(super) const E210: CatalogueEntry = CatalogueEntry::listed("Unknown constructor", "0.0.43")
    .explained(
        "No data type in scope has a constructor of this name.",
        "Correct the name, or declare or import the data type that has it.",
        "Chapter 4, Section 4.11.1 \"Constructor Application\"",
    );

pub(super) const E211: CatalogueEntry = CatalogueEntry::listed("Constructor is nullary", "0.0.43")
    .explained(
        "This constructor has no fields.",
        "Write it without arguments, as in `None`.",
        "Chapter 4, Section 4.11.1 \"Constructor Application\"",
    );

pub(super) const E212: CatalogueEntry =
    CatalogueEntry::listed("Constructor wrong field count", "0.0.43").explained(
        "A constructor takes exactly one argument for each field.",
        "Add or remove arguments to match its declaration.",
        "Chapter 4, Section 4.11.1 \"Constructor Application\"",
    );

pub(super) const E213: CatalogueEntry =
    CatalogueEntry::listed("Constructor field type mismatch", "0.0.43").explained(
        "Each argument of a constructor must have its field's type.",
        "Convert the argument, or put the arguments in the order of the fields.",
        "Chapter 4, Section 4.11.1 \"Constructor Application\"",
    );

pub(super) const E214: CatalogueEntry =
    CatalogueEntry::listed("Unknown nullary constructor", "0.0.43").explained(
        "A capitalised name in an expression is a constructor, and no data type in scope has this \
     one.",
        "Correct the name, or declare or import its data type. To read a value of a type, write a \
     slot such as `@Int.0`.",
        "Chapter 4, Section 4.11.1 \"Constructor Application\"",
    );

pub(super) const E215: CatalogueEntry =
    CatalogueEntry::listed("Constructor requires arguments", "0.0.43").explained(
        "This constructor has fields, and is not a value until they are given.",
        "Supply the arguments, as in `Some(1)`. To pass it as a function, wrap it in a closure.",
        "Chapter 4, Section 4.11.1 \"Constructor Application\"",
    );

pub(super) const E216: CatalogueEntry = CatalogueEntry::listed("Empty tuple type", "0.0.188")
    .explained(
        "A tuple has at least one component.",
        "Give its components, or write `()` for the value that holds nothing.",
        "Chapter 2, Section 2.3.1 \"Tuple Types\"",
    );

pub(super) const E217: CatalogueEntry =
    CatalogueEntry::listed("Bare effect operation must be qualified or handled", "0.1.7")
        .explained(
            "Outside a handler for their effect, only `get`, `put` and `throw` may be called by \
     their bare names.",
            "Qualify the operation with its effect, as in `IO.print(...)`.",
            "Chapter 7, Section 7.4 \"Performing Effects\"",
        );

pub(super) const E220: CatalogueEntry =
    CatalogueEntry::listed("Unresolved qualified call", "0.0.43").explained(
        "`Name.op(...)` must name an effect or ability in scope and one of its operations.",
        "Correct either name; `vera effects` lists the built-in operations. A module's function is \
     called as `module::name(...)`.",
        "Chapter 7, Section 7.4 \"Performing Effects\"",
    );

pub(super) const E230: CatalogueEntry = CatalogueEntry::listed("Module not found", "0.0.43")
    .explained(
        "A qualified call can reach only a module that this file imports.",
        "Add `import path;` at the top of the file, or correct the path.",
        "Chapter 8, Section 8.5.3 \"Module-Qualified Calls\"",
    );

pub(super) const E231: CatalogueEntry =
    CatalogueEntry::listed("Function not imported from module", "0.0.43").explained(
        "An import with a list brings in only the names listed, for qualified calls too.",
        "Add the function to the import's list, or drop the list to import every public name.",
        "Chapter 8, Section 8.3.2 \"Selective Import\"",
    );

pub(super) const E232: CatalogueEntry =
    CatalogueEntry::listed("Function is private in module", "0.0.43").explained(
        "A private function can be called only inside its own module.",
        "Mark it `public` there, or call a public function that uses it.",
        "Chapter 8, Section 8.4 \"Visibility\"",
    );

pub(super) const E233: CatalogueEntry =
    CatalogueEntry::listed("Function not found in module", "0.0.43").explained(
        "The module has no top-level function of this name.",
        "Correct the name or the module path, or add a public function to the module.",
        "Chapter 8, Section 8.5.3 \"Module-Qualified Calls\"",
    );

pub(super) const E240: CatalogueEntry =
    CatalogueEntry::listed("Ability operation wrong argument count", "0.0.90").explained(
        "An ability's operation takes exactly the arguments that its declaration lists.",
        "Add or remove arguments to match: `eq` and `compare` take two, `hash` and `show` one.",
        "Chapter 9, Section 9.8 \"Abilities\"",
    );

pub(super) const E241: CatalogueEntry =
    CatalogueEntry::listed("Ability operation argument type mismatch", "0.0.90").explained(
        "Each argument of an ability's operation must have the declared type, with one type \
     for each type parameter.",
        "Convert the argument; the two arguments of `eq` or `compare` must have the same type.",
        "Chapter 9, Section 9.8 \"Abilities\"",
    );

pub(super) const E242: CatalogueEntry =
    CatalogueEntry::listed("Ord ability operation on non-orderable type", "0.1.0").explained(
        "Only `Int`, `Nat`, `Byte`, `Float64` and `String` have an order; it is not derived \
     for data types.",
        "Compare an orderable part or key of the values, or write a comparison function with \
     `match`.",
        "Chapter 9, Section 9.8.1 \"Built-in Abilities\"",
    );

pub(super) const E243: CatalogueEntry =
    CatalogueEntry::listed("Eq ability operation on non-Eq-derivable type", "0.1.0").explained(
        "Equality is not defined for functions, arrays, maps, sets, tuples or `Decimal`, nor \
     for data that holds one.",
        "Compare the components or elements one by one, or use the type's own function, such \
     as `decimal_eq`.",
        "Chapter 9, Section 9.8.2 \"ADT Auto-Derivation\"",
    );
