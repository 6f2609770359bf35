//! Lays generated functions out in files, with the declarations that they mention.

use std::fmt;

/// The modules of a program that has several. Each imports all those after it.
pub(super) const MODULES: [&str; 3] = ["main", "near", "far"];

/// The effects that programs declare. Like aliases, they cannot be imported.
pub(super) const USER_EFFECTS: [&str; 2] = ["Ask", "Store"];

/// Each is written into every module that mentions it, or into the last if it is a data type.
/// One may mention those after it.
const DECLARATIONS: &[(&str, &str)] = &[
    ("Ask", "effect Ask { op ask(Int -> Int); op pick(Nat -> Pos); op quit(Int -> Never); }"),
    ("Store", "effect Store<T> { op load(Unit -> T); op save(T -> Unit); }"),
    ("Pos", "type Pos = { @Int | @Int.0 > 0 };"),
    ("Plus", "type Plus = { @Int | @Int.0 > 0 };"),
    ("Whole", "type Whole = Int;"),
    ("Digit", "type Digit = { @Nat | @Nat.0 < 10 };"),
    ("Held", "type Held<T> = { @T | holds(@T.0) };"),
    ("Step", "type Step<T, U> = fn(T -> U) effects(pure);"),
    ("Thunk", "type Thunk<T> = fn(Unit -> T) effects(pure);"),
    ("Action", "type Action<T, U> = fn(Unit -> U) effects(<State<T>>);"),
    ("Risk", "type Risk<T, U> = fn(Unit -> U) effects(<Exn<T>>);"),
    ("List", "data List<T> { Nil, Cons(T, List<T>) }"),
    ("Tree", "data Tree<T> { Bare, Tip(T), Fork(Tree<T>, Tree<T>) }"),
    ("Box", "data Box<T> invariant(match @Box<T>.0 { MkBox(@T) -> holds(@T.0) }) { MkBox(T) }"),
    (
        "Span",
        "data Span invariant(match @Span.0 { MkSpan(@Int, @Int) -> @Int.1 <= @Int.0 }) \
         { MkSpan(Int, Int) }",
    ),
];

/// The path and the text of each file of a program, the entry first.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Sources(pub(super) Vec<(String, String)>);

impl Sources {
    /// `code` has the functions of each of the first few [`MODULES`].
    pub(super) fn new(code: &[String]) -> Sources {
        let names = &MODULES[..code.len()];
        let everything = code.concat();
        let file = |(position, own): (usize, &String)| {
            let (name, imported) = (names[position], &names[position + 1..]);
            let mut text = if position > 0 { format!("module {name};\n") } else { String::new() };
            text.extend(imported.iter().map(|other| format!("import {other};\n")));
            for (mention, declaration) in DECLARATIONS {
                if !declaration.starts_with("data") {
                    if own.contains(mention) || text.contains(mention) {
                        text += &format!("{declaration}\n");
                    }
                } else if imported.is_empty() && everything.contains(mention) {
                    text += &format!("public {declaration}\n");
                }
            }
            (format!("/{name}.vera"), text + own)
        };
        Sources(code.iter().enumerate().map(file).collect())
    }

    pub(super) fn size(&self) -> usize {
        self.0.iter().map(|(_, text)| text.len()).sum()
    }
}

impl fmt::Display for Sources {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (path, text) in &self.0 {
            writeln!(out, "-- file: {}", path.trim_start_matches('/'))?;
            out.write_str(text)?;
        }
        Ok(())
    }
}
