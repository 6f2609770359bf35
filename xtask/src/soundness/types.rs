//! The types that programs use, and the patterns over them that rules are written with.

use std::fmt;

use fastrand::Rng;

/// A capital letter alone is a variable, and stands for a type of its [class](Type::random).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) head: String,
    pub(super) args: Vec<Type>,
}

/// Each is written into a program that mentions it.
pub(super) const DECLARATIONS: &[(&str, &str)] = &[
    ("Pos", "type Pos = { @Int | @Int.0 > 0 };"),
    ("Digit", "type Digit = { @Nat | @Nat.0 < 10 };"),
    ("List", "private data List<T> { Nil, Cons(T, List<T>) }"),
    (
        "Span",
        "private data Span invariant(match @Span.0 { MkSpan(@Int, @Int) -> @Int.1 <= @Int.0 }) \
         { MkSpan(Int, Int) }",
    ),
];

const INTEGERS: &[&str] = &["Int", "Int", "Int", "Int", "Int", "Nat", "Nat", "Pos", "Digit"];
const CELLS: &[&str] = &["Int", "Int", "Int", "Nat", "Pos", "Bool"];
const KEYS: &[&str] = &["Int", "Int", "Int", "Nat", "String", "Bool", "Float64"];
const ORDERED: &[&str] = &["Int", "Nat", "Byte", "Float64", "String", "String"];
const EQUATABLE: &[&str] = &[
    "Int",
    "Int",
    "Nat",
    "Bool",
    "Byte",
    "String",
    "Float64",
    "Span",
    "Option<Int>",
    "Option<Float64>",
    "List<Int>",
    "List<Float64>",
];
#[rustfmt::skip]
const ANY: &[&str] = &[
    "N", "N", "N", "N", "N", "N", "N", "N", "Bool", "Bool", "Bool", "Byte", "Float64", "String",
    "Span", "Array<N>", "Array<N>", "Array<A>", "Option<A>", "List<N>", "Tuple<A, N>",
    "Result<N, A>", "Map<K, N>", "Set<K>",
];

pub(super) type Bindings = Vec<(char, Type)>;

impl Type {
    pub(super) fn parse(text: &str) -> Type {
        let (head, args) = text.split_once('<').unwrap_or((text, ""));
        let args = args.trim_end().strip_suffix('>').map(Type::parse_list);
        Type { head: head.trim().to_owned(), args: args.unwrap_or_default() }
    }

    pub(super) fn parse_list(text: &str) -> Vec<Type> {
        let mut depth = 0;
        let is_separator = |letter| {
            depth += i32::from(letter == '<') - i32::from(letter == '>');
            letter == ',' && depth == 0
        };
        text.split(is_separator).map(Type::parse).collect()
    }

    fn variable(&self) -> Option<char> {
        self.head.parse().ok()
    }

    /// `N` is an integer type, `V` one for a cell, `K` a key, `O` ordered, `E` has `==`.
    fn class(variable: char) -> Option<&'static [&'static str]> {
        match variable {
            'N' => Some(INTEGERS),
            'V' => Some(CELLS),
            'K' => Some(KEYS),
            'O' => Some(ORDERED),
            'E' => Some(EQUATABLE),
            _ => None,
        }
    }

    pub(super) fn random(variable: char, random: &mut Rng) -> Type {
        let class = Type::class(variable).unwrap_or(ANY);
        Type::parse(class[random.usize(..class.len())]).instantiate(&mut Vec::new(), random)
    }

    /// Replaces each variable, choosing a type for one that has none yet.
    pub(super) fn instantiate(&self, bindings: &mut Bindings, random: &mut Rng) -> Type {
        let Some(variable) = self.variable() else {
            let args = self.args.iter().map(|arg| arg.instantiate(bindings, random)).collect();
            return Type { head: self.head.clone(), args };
        };
        if let Some((_, known)) = bindings.iter().find(|(bound, _)| *bound == variable) {
            return known.clone();
        }
        let chosen = Type::random(variable, random);
        bindings.push((variable, chosen.clone()));
        chosen
    }

    /// Whether the checker lets a value of this pattern stand where `wanted` is expected.
    pub(super) fn fits(&self, wanted: &Type, bindings: &mut Bindings) -> bool {
        let Some(variable) = self.variable() else {
            let is_integer = |ty: &Type| INTEGERS.contains(&ty.head.as_str());
            return (self.head == wanted.head || is_integer(self) && is_integer(wanted))
                && self.args.len() == wanted.args.len()
                && self.args.iter().zip(&wanted.args).all(|(arg, want)| arg.fits(want, bindings));
        };
        if let Some((_, known)) = bindings.iter().find(|(bound, _)| *bound == variable) {
            return known.fits(wanted, &mut Vec::new());
        }
        bindings.push((variable, wanted.clone()));
        match Type::class(variable) {
            Some(class) => class.contains(&wanted.to_string().as_str()),
            None => !matches!(wanted.head.as_str(), "Fn" | "Statement"),
        }
    }

    /// What follows the `@` in a reference to a binding of this type.
    pub(super) fn slot(&self) -> String {
        if self.head == "Fn" { self.head.clone() } else { self.to_string() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let args: Vec<String> = self.args.iter().map(Type::to_string).collect();
        match (self.head.as_str(), &args[..]) {
            (head, []) => out.write_str(head),
            ("Fn", [params @ .., result]) => {
                write!(out, "fn({} -> {result}) effects(pure)", params.join(", "))
            }
            (head, args) => write!(out, "{head}<{}>", args.join(", ")),
        }
    }
}
